package checkout

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"

	"benchpub/internal/scrub"
)

// Git runs git in one folder.
type Git struct {
	Dir string
	// Env adds NAME=value pairs to the environment.
	Env []string
	// Stdin is the command's input, if it reads one.
	Stdin io.Reader
}

// Run returns git's output without its last line break. An error holds git's own message, less any secret, and
// wraps the *exec.ExitError.
func (g Git) Run(ctx context.Context, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir, cmd.Stdin = g.Dir, g.Stdin
	// A prompt would hang a CI job, and an optional lock could fail the user's own git command.
	cmd.Env = append(append(os.Environ(), "GIT_TERMINAL_PROMPT=0", "GIT_OPTIONAL_LOCKS=0", "LC_ALL=C"), g.Env...)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if errors.Is(err, exec.ErrNotFound) {
		return "", fmt.Errorf("git is needed here; install it and put it on PATH: %w", err)
	}
	if err != nil {
		message := strings.TrimSuffix(fmt.Sprintf("git %s: %s", args[0], strings.TrimSpace(stderr.String())), ": ")
		return "", fmt.Errorf("%s (%w)", scrub.Secrets(message), err)
	}
	return strings.TrimRight(string(out), "\r\n"), nil
}

// Top returns the root of the working tree.
func (g Git) Top(ctx context.Context) (string, error) {
	return g.Run(ctx, "rev-parse", "--show-toplevel")
}

// Commit resolves a branch, tag or hash. A branch that exists only on origin, as in most CI checkouts, is found too.
func (g Git) Commit(ctx context.Context, ref string) (string, error) {
	if _, err := g.Run(ctx, "rev-parse", "--git-dir"); err != nil {
		return "", err
	}
	for _, name := range []string{ref, "origin/" + ref} {
		if hash, err := g.Run(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", name+"^{commit}"); err == nil {
			return hash, nil
		}
	}
	return "", fmt.Errorf("git knows no commit named %q; check the spelling, "+
		"or fetch it (in GitHub Actions, check out with fetch-depth: 0)", ref)
}

// DeepenAdvice says how to get the commits that a shallow clone lacks.
const DeepenAdvice = "run git fetch --unshallow (in GitHub Actions, check out with fetch-depth: 0)"

// MergeBase returns the commit at which HEAD left ref.
func (g Git) MergeBase(ctx context.Context, ref string) (string, error) {
	return g.MergeBaseOf(ctx, ref, "HEAD")
}

// MergeBaseOf returns the commit at which tip left ref.
func (g Git) MergeBaseOf(ctx context.Context, ref, tip string) (string, error) {
	commit, err := g.Commit(ctx, ref)
	if err != nil {
		return "", err
	}
	base, err := g.Run(ctx, "merge-base", commit, tip)
	if err != nil {
		return "", fmt.Errorf("%.12s and %s share no commit; if this clone is shallow, %s", tip, ref, DeepenAdvice)
	}
	return base, nil
}

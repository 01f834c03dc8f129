package publish

import (
	"context"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"benchpub/internal/atomicfile"
	"benchpub/internal/units"
)

const (
	// raceTime is how long a push goes on losing to others. Each loss means that another job got through.
	raceTime = 30 * time.Minute
	// lockRetries allows for a push that finds the branch locked by one that has yet to land.
	lockRetries = 5
)

// Outcome is what an update did, or would do.
type Outcome struct {
	// Changes lists each changed file after its status letter: A, M or D.
	Changes []string
	// Commit is empty when nothing was pushed.
	Commit   string
	Warnings []string
}

// Update lets edit change the published folder, and pushes the result as one
// commit with the message that edit returns. When another push gets in first,
// it fetches that and edits again.
func (c *Clone) Update(ctx context.Context, dryRun bool, edit func() (message string, err error)) (*Outcome, error) {
	deadline := time.Now().Add(raceTime)
	for attempt, locked := 1, 0; ; attempt++ {
		message, err := edit()
		if err != nil {
			return nil, c.Explain(err)
		}
		outcome, tree, err := c.stage(ctx)
		if err != nil || dryRun || len(outcome.Changes) == 0 {
			return outcome, err
		}
		if outcome.Commit, err = c.commit(ctx, tree, message); err != nil {
			return nil, err
		}
		_, refused := c.git.Run(ctx, "push", "--quiet", "--", c.url, outcome.Commit+":"+c.ref())
		if refused == nil {
			return outcome, nil
		}
		select {
		case <-time.After(rand.N(time.Duration(min(attempt, 20)) * 300 * time.Millisecond)):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
		base := c.head
		if err := c.fetch(ctx); err != nil {
			return nil, err
		}
		if c.head == base {
			locked++
		}
		if c.head == base && (locked > lockRetries || !strings.Contains(refused.Error(), "lock")) || time.Now().After(deadline) {
			return nil, fmt.Errorf("the push to %s failed, "+
				"and the branch is as it was (on GitHub Actions the job needs contents: write): %w", c.remote.Branch, refused)
		}
	}
}

func (c *Clone) stage(ctx context.Context) (outcome *Outcome, tree string, err error) {
	add := []string{"add", "--all", "--force", "--", c.remote.Dir}
	if !c.Exists() {
		// On a branch that is already there, this would switch off someone else's Jekyll site.
		if err := atomicfile.Write(filepath.Join(c.git.Dir, ".nojekyll"), nil); err != nil {
			return nil, "", err
		}
		add = append(add, ".nojekyll")
	}
	if _, err := c.git.Run(ctx, add...); err != nil {
		return nil, "", err
	}
	if tree, err = c.git.Run(ctx, "write-tree"); err != nil {
		return nil, "", err
	}
	diff := []string{"diff", "--cached", "--name-status", "--no-renames", "--no-color"}
	if c.Exists() {
		diff = append(diff, c.head)
	}
	changes, err := c.git.Run(ctx, diff...)
	if err != nil {
		return nil, "", err
	}
	listing, err := c.git.Run(ctx, "ls-tree", "-r", "--long", tree)
	outcome = &Outcome{Warnings: sizeWarnings(listing)}
	if changes != "" {
		outcome.Changes = strings.Split(changes, "\n")
	}
	return outcome, tree, err
}

func (c *Clone) commit(ctx context.Context, tree, message string) (string, error) {
	git, args := c.git, []string{"commit-tree", tree, "-m", message}
	if c.Exists() {
		args = append(args, "-p", c.head)
	}
	if sign, _ := git.Run(ctx, "config", "--bool", "commit.gpgsign"); sign == "true" {
		args = append(args, "--gpg-sign")
	}
	// With no identity set, git would make one from the user and host names, and publish those.
	if _, err := git.Run(ctx, "-c", "user.useConfigOnly=true", "var", "GIT_COMMITTER_IDENT"); err != nil {
		args = append([]string{"-c", "user.name=benchpub", "-c", "user.email=benchpub@noreply.invalid"}, args...)
	}
	return git.Run(ctx, args...)
}

// GitHub Pages serves at most 1 GB, and GitHub refuses a file over 100 MB. The warnings come at half.
const (
	siteWarningBytes = 500e6
	fileWarningBytes = 50e6
)

// sizeWarnings reads the output of ls-tree --long.
func sizeWarnings(listing string) (warnings []string) {
	total := 0.0
	for line := range strings.Lines(listing) {
		facts, name, _ := strings.Cut(strings.TrimSpace(line), "\t")
		size, _ := strconv.ParseFloat(facts[strings.LastIndexByte(facts, ' ')+1:], 64)
		total += size
		if size > fileWarningBytes {
			warnings = append(warnings, fmt.Sprintf("%s is %s, and GitHub refuses files over 100 MB", name, units.Format(size, units.Bytes)))
		}
	}
	if total > siteWarningBytes {
		warnings = append(warnings, fmt.Sprintf("the branch holds %s, and GitHub Pages serves at most 1 GB: "+
			"thin old runs with benchpub prune --published", units.Format(total, units.Bytes)))
	}
	return warnings
}

// Package publish keeps runs and their site in one folder of a git branch. It
// works in a scratch clone, never in the user's checkout, and never forces a push.
package publish

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"benchpub/internal/atomicfile"
	"benchpub/internal/checkout"
	"benchpub/internal/process"
)

// resultsDir holds the stored runs within the published folder.
const resultsDir = "results"

// Remote is a folder on a branch.
type Remote struct {
	// Repo is a URL, a path, or the name of one of the current checkout's remotes.
	Repo   string
	Branch string
	Dir    string
}

// Clone holds the newest commit of the branch, with only the published folder checked out.
type Clone struct {
	remote Remote
	url    string
	git    checkout.Git
	remove func()
	// head is empty while the branch does not exist.
	head string
}

// Open fetches the branch into a scratch folder, which Close removes.
func Open(ctx context.Context, remote Remote) (*Clone, error) {
	c, err := newClone(ctx, remote)
	if err != nil {
		return nil, err
	}
	if err := c.fetch(ctx); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// remoteName is the repository's within the scratch clone. A partial fetch by URL would write that, with any password, to a file.
const remoteName = "published"

func newClone(ctx context.Context, remote Remote) (*Clone, error) {
	remote.Dir = path.Clean(filepath.ToSlash(remote.Dir))
	if !filepath.IsLocal(remote.Dir) || slices.Contains(strings.Split(strings.ToLower(remote.Dir), "/"), ".git") {
		return nil, fmt.Errorf("the folder %q must lie within the branch: use a name such as bench, or . for its top", remote.Dir)
	}
	here := checkout.Git{Dir: "."}
	if _, err := here.Run(ctx, "check-ref-format", "refs/heads/"+remote.Branch); err != nil {
		return nil, fmt.Errorf("%q cannot be a branch's name: %w", remote.Branch, err)
	}
	url, err := resolveRepo(ctx, here, remote.Repo)
	if err != nil {
		return nil, err
	}
	scratch, remove, err := process.TempDir("benchpub-publish-")
	if err != nil {
		return nil, err
	}
	c := &Clone{remote: remote, url: url, remove: remove, git: checkout.Git{Dir: scratch, Env: environment(ctx, here, scratch, url)}}
	if _, err = c.git.Run(ctx, "init", "--quiet", "--template="); err == nil {
		// The branch's own attributes must not rewrite line endings or run filters on our files.
		err = atomicfile.Write(filepath.Join(scratch, ".git", "info", "attributes"), []byte("* -text -filter -ident -working-tree-encoding\n"))
	}
	if err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

func resolveRepo(ctx context.Context, here checkout.Git, repo string) (string, error) {
	if url, err := here.Run(ctx, "remote", "get-url", "--push", "--", repo); err == nil {
		repo = url
		if top, err := here.Top(ctx); err == nil && !filepath.IsAbs(url) && !strings.Contains(url, ":") {
			repo = filepath.Join(top, url)
		}
	}
	if _, err := os.Stat(repo); err == nil {
		return filepath.Abs(repo)
	}
	if !strings.Contains(repo, ":") || strings.HasPrefix(repo, "-") {
		return "", fmt.Errorf("%q is not a URL, a folder or a remote of this checkout: name the repository with --repo", repo)
	}
	return repo, nil
}

// environment gives the scratch clone the credentials and identity of the
// user's checkout, where CI services put them. They pass through the
// environment, so they are in no file and on no command line.
func environment(ctx context.Context, here checkout.Git, scratch, url string) []string {
	settings := [][2]string{
		{"core.symlinks", "false"}, // a link on the branch must not lead out of the clone
		{"core.fsmonitor", "false"}, {"core.sparseCheckout", "false"}, {"gc.auto", "0"}, {"maintenance.auto", "false"},
		// The clone is thrown away, and the largest files are compressed already.
		{"fetch.unpackLimit", "1"}, {"core.looseCompression", "1"}, {"core.fsync", "none"},
		{"remote." + remoteName + ".url", url},
	}
	if filepath.IsAbs(url) || strings.HasPrefix(url, "file://") {
		// Hosts allow a partial fetch, but by default a repository on this disk does not.
		settings = append(settings, [2]string{"remote." + remoteName + ".uploadpack", "git -c uploadpack.allowFilter=true upload-pack"})
	}
	const keys = `^(http|credential|url|user|gpg)\.|^core\.sshcommand$|^commit\.gpgsign$`
	listed, _ := here.Run(ctx, "config", "--null", "--show-scope", "--get-regexp", keys)
	fields := strings.Split(listed, "\x00")
	for pair := range slices.Chunk(fields[:len(fields)&^1], 2) {
		key, value, hasValue := strings.Cut(pair[1], "\n")
		if !hasValue {
			value = "true"
		}
		if pair[0] != "system" && pair[0] != "global" { // the clone reads those itself
			settings = append(settings, [2]string{key, value})
		}
	}
	// GitLab's runner rewrites its server's address to one with the job's token, which may fetch but not push.
	// A rule for pushes takes precedence over that, and so leaves them to the user's credential helper.
	if strings.Contains(listed, "gitlab-ci-token:") && !strings.Contains(url, "gitlab-ci-token:") {
		settings = append(settings, [2]string{"url." + url + ".pushInsteadOf", url})
	}
	gitDir := filepath.Join(scratch, ".git")
	env := []string{
		// Named outright, because a git hook that runs us sets them to the user's checkout.
		"GIT_DIR=" + gitDir, "GIT_WORK_TREE=" + scratch, "GIT_INDEX_FILE=" + filepath.Join(gitDir, "index"),
		"GIT_LITERAL_PATHSPECS=1", fmt.Sprint("GIT_CONFIG_COUNT=", len(settings)),
	}
	for i, setting := range settings {
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", i, setting[0]), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", i, setting[1]))
	}
	return env
}

// Close removes the scratch folder.
func (c *Clone) Close() { c.remove() }

// Exists reports whether the branch does.
func (c *Clone) Exists() bool { return c.head != "" }

// Site returns the published folder.
func (c *Clone) Site() string { return filepath.Join(c.git.Dir, filepath.FromSlash(c.remote.Dir)) }

// Results returns the published results folder.
func (c *Clone) Results() string { return filepath.Join(c.Site(), resultsDir) }

// Explain rewrites an error to name files as BRANCH:PATH, since the scratch folder will be gone when it is read.
func (c *Clone) Explain(err error) error {
	if err == nil || !strings.Contains(err.Error(), c.git.Dir) {
		return err
	}
	return errors.New(strings.ReplaceAll(err.Error(), c.git.Dir+string(filepath.Separator), c.remote.Branch+":"))
}

func (c *Clone) ref() string { return "refs/heads/" + c.remote.Branch }

// remoteHead tells a branch that is absent from one that cannot be reached,
// so that a failure never passes for an empty history.
func (c *Clone) remoteHead(ctx context.Context) (string, error) {
	listed, err := c.git.Run(ctx, "ls-remote", "--exit-code", "--", c.url, c.ref())
	if exit, ok := errors.AsType[*exec.ExitError](err); err != nil && (!ok || exit.ExitCode() != 2) {
		return "", fmt.Errorf("cannot reach the repository: %w", err)
	}
	for line := range strings.Lines(listed) {
		if hash, ref, _ := strings.Cut(strings.TrimSpace(line), "\t"); ref == c.ref() {
			return hash, nil
		}
	}
	return "", nil
}

// fetchHead fetches the branch's newest commit, and makes it the index.
func (c *Clone) fetchHead(ctx context.Context, options ...string) (err error) {
	if c.head, err = c.remoteHead(ctx); err != nil {
		return err
	}
	if !c.Exists() {
		_, err = c.git.Run(ctx, "read-tree", "--empty")
		return err
	}
	fetch := slices.Concat([]string{"fetch", "--quiet", "--no-tags", "--depth=1"}, options, []string{"--", remoteName, c.ref()})
	if _, err := c.git.Run(ctx, fetch...); err != nil {
		return err
	}
	if c.head, err = c.git.Run(ctx, "rev-parse", "FETCH_HEAD"); err != nil {
		return err
	}
	_, err = c.git.Run(ctx, "read-tree", "--reset", c.head)
	return err
}

// fetch makes the clone hold the branch as it is now, and nothing else.
func (c *Clone) fetch(ctx context.Context) error {
	if err := c.fetchHead(ctx); err != nil {
		return err
	}
	if !c.Exists() {
		return c.clean(ctx)
	}
	// Git would quietly replace a file, link or submodule that stands where a folder of ours goes.
	for dir := path.Join(c.remote.Dir, resultsDir); dir != "."; dir = path.Dir(dir) {
		if entry, _ := c.git.Run(ctx, "ls-tree", c.head, "--", dir); entry != "" && !strings.HasPrefix(entry, "040000") {
			return fmt.Errorf("%s on branch %s is not a folder, and benchpub did not write it: choose another --dir", dir, c.remote.Branch)
		}
	}
	files, err := c.git.Run(ctx, "ls-files", "-z", "--", c.remote.Dir)
	if err != nil {
		return err
	}
	if err := c.clean(ctx); err != nil {
		return err
	}
	fromList := c.git
	fromList.Stdin = strings.NewReader(files)
	_, err = fromList.Run(ctx, "checkout-index", "--force", "--index", "-z", "--stdin")
	return err
}

func (c *Clone) clean(ctx context.Context) error {
	_, err := c.git.Run(ctx, "clean", "-qfdx")
	return err
}

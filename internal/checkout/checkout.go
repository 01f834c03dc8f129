// Package checkout tells which source code is being measured, from git and from the CI service's environment.
package checkout

import (
	"context"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"benchpub/internal/scrub"
	"benchpub/schemas"
)

// Detached is the branch of a commit that is on none. An empty name would put it into the main branch's history.
const Detached = "detached"

// Describe reports on the checkout that holds dir, leaving empty what cannot be known. Changes in dir's "results"
// folder, or in the further results folders given, do not make it dirty.
func Describe(dir string, getenv func(string) string, results ...string) schemas.Origin {
	ctx, git, origin := context.Background(), Git{Dir: dir}, fromCI(getenv)
	head, err := git.Run(ctx, "log", "-1", "--no-show-signature", "--format=%H %ct")
	if err != nil {
		return origin
	}
	commit, stamp, _ := strings.Cut(head, " ")
	seconds, _ := strconv.ParseInt(stamp, 10, 64)
	// A job may have checked out something other than the commit that started it.
	if origin.Branch == "" || origin.PullRequest == 0 && origin.Commit != commit {
		origin.Branch = branch(ctx, git)
	}
	origin.Commit, origin.CommitTime = commit, time.Unix(seconds, 0).UTC()
	origin.DirtyFiles = dirtyFiles(ctx, git, InCI(getenv), append(results, "results"))
	origin.Dirty = origin.DirtyFiles != ""
	if origin.Repository == "" {
		remote, _ := git.Run(ctx, "config", "--get", "remote.origin.url")
		origin.Repository = scrub.Repository(WebURL(remote))
	}
	return origin
}

// branch names HEAD's branch. A detached HEAD belongs to the main branch if that holds it, else to any that does.
func branch(ctx context.Context, git Git) string {
	if name, err := git.Run(ctx, "symbolic-ref", "--quiet", "HEAD"); err == nil {
		return branchName(name)
	}
	refs, _ := git.Run(ctx, "for-each-ref", "--contains", "HEAD", "--format=%(refname)", "refs/heads", "refs/remotes/origin")
	var holders []string
	for ref := range strings.FieldsSeq(refs) {
		if name := branchName(ref); name != "HEAD" {
			holders = append(holders, name)
		}
	}
	defaultRef, _ := git.Run(ctx, "symbolic-ref", "--quiet", "refs/remotes/origin/HEAD")
	for _, name := range slices.Concat([]string{branchName(defaultRef), "main", "master"}, holders) {
		if slices.Contains(holders, name) {
			return name
		}
	}
	return Detached
}

func branchName(ref string) string {
	return strings.TrimPrefix(strings.TrimPrefix(ref, "refs/heads/"), "refs/remotes/origin/")
}

// within reports whether path lies in folder, which may be relative to dir.
func within(dir, folder, path string) bool {
	dir, _ = filepath.Abs(dir)
	// Git reports real paths.
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	if !filepath.IsAbs(folder) {
		folder = filepath.Join(dir, folder)
	}
	// A results folder that holds the sources must not hide their changes.
	separator := string(filepath.Separator)
	folder = filepath.Clean(folder) + separator
	return strings.HasPrefix(path, folder) && !strings.HasPrefix(dir+separator, folder)
}

// WebURL turns a remote's address into the repository's web address, without credentials. A local path gives "".
func WebURL(remote string) string {
	if !strings.Contains(remote, "://") {
		// The scp form, [user@]host:path. A single letter is a Windows drive.
		host, path, found := strings.Cut(remote, ":")
		if !found || len(host) < 2 || strings.Contains(host, "/") {
			return ""
		}
		remote = "ssh://" + host + "/" + strings.TrimPrefix(path, "/")
	}
	u, err := url.Parse(remote)
	if err != nil || u.Hostname() == "" || u.Scheme == "file" {
		return ""
	}
	web := url.URL{Scheme: u.Scheme, Host: u.Host, Path: strings.TrimSuffix(strings.TrimRight(u.Path, "/"), ".git")}
	if u.Scheme != "http" && u.Scheme != "https" {
		web.Scheme, web.Host = "https", u.Hostname()
	}
	return web.String()
}

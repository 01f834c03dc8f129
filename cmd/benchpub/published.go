package main

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"benchpub/internal/store"
	"benchpub/site/publish"
)

// Where publish pushes unless told otherwise.
const (
	defaultRepo   = "origin"
	defaultBranch = "gh-pages"
	defaultDir    = "bench"
)

// publishedFlags let a command work on the published runs in place of the local ones.
type publishedFlags struct {
	wanted bool
	remote publish.Remote
}

func (f *publishedFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVar(&f.wanted, "published", false, "use the runs on the published branch, in place of the results folder")
	flags.StringVar(&f.remote.Repo, "repo", "", "with --published, the repository's `URL` or remote (default: as for publish)")
	flags.StringVar(&f.remote.Branch, "published-branch", "", "with --published, the `branch` (default: as for publish)")
	flags.StringVar(&f.remote.Dir, "published-dir", "", "with --published, the `folder` on it (default: as for publish)")
}

// publishedRemote returns the branch that the flags, or else the [publish] table, name.
func (a *app) publishedRemote(f publishedFlags) publish.Remote {
	table, _ := a.config.Flags["publish"].(map[string]any)
	configured := func(key string) string {
		value, _ := table[key].(string)
		return value
	}
	return publish.Remote{
		Repo:   cmp.Or(f.remote.Repo, configured("repo"), defaultRepo),
		Branch: cmp.Or(f.remote.Branch, configured("branch"), defaultBranch),
		Dir:    cmp.Or(f.remote.Dir, configured("dir"), defaultDir),
	}
}

// withHistory calls use while the history is the one that the flags name.
func (a *app) withHistory(ctx context.Context, f publishedFlags, use func() error) error {
	if !f.wanted {
		return use()
	}
	ctx, stop := interruptible(ctx)
	defer stop()
	remote := a.publishedRemote(f)
	clone, err := publish.OpenReader(ctx, remote)
	if err != nil {
		return err
	}
	defer clone.Close()
	if !clone.Exists() {
		a.warn(fmt.Sprintf("the repository has no branch %s: nothing has been published there", remote.Branch))
	}
	a.published, a.stored = clone, nil
	defer func() { a.published, a.stored = nil, nil }()
	return clone.Explain(use())
}

// fetchPublished completes the folder of a run or a release, if it is the published branch's.
func (a *app) fetchPublished(dir string) error {
	if a.published == nil {
		return nil
	}
	return a.published.Fetch(dir)
}

// listRuns opens the runs of a results folder, which may be the published branch's.
func (a *app) listRuns(results string) ([]*store.Run, error) {
	if a.published != nil && results == a.published.Results() {
		return a.published.Runs()
	}
	return store.List(results)
}

package main

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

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

// openPublished fetches the branch that the flags, or else the [publish] table, name.
func (a *app) openPublished(ctx context.Context, f publishedFlags) (*publish.Clone, publish.Remote, error) {
	table, _ := a.config.Flags["publish"].(map[string]any)
	configured := func(key string) string {
		value, _ := table[key].(string)
		return value
	}
	remote := publish.Remote{
		Repo:   cmp.Or(f.remote.Repo, configured("repo"), defaultRepo),
		Branch: cmp.Or(f.remote.Branch, configured("branch"), defaultBranch),
		Dir:    cmp.Or(f.remote.Dir, configured("dir"), defaultDir),
	}
	clone, err := publish.Open(ctx, remote)
	return clone, remote, err
}

// withHistory calls use while the history is the one that the flags name.
func (a *app) withHistory(ctx context.Context, f publishedFlags, use func() error) error {
	if !f.wanted {
		return use()
	}
	ctx, stop := interruptible(ctx)
	defer stop()
	clone, remote, err := a.openPublished(ctx, f)
	if err != nil {
		return err
	}
	defer clone.Close()
	if !clone.Exists() {
		a.warn(fmt.Sprintf("the repository has no branch %s: nothing has been published there", remote.Branch))
	}
	a.published, a.stored = clone.Results(), nil
	defer func() { a.published, a.stored = "", nil }()
	return clone.Explain(use())
}

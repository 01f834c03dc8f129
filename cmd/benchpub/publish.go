package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"benchpub/internal/phrase"
	"benchpub/site/publish"
)

func publishCommand(a *app) *cobra.Command {
	var f siteFlags
	var remote publish.Remote
	var options publish.Options
	cmd := &cobra.Command{
		Use:   "publish",
		Short: "Add the local runs to a branch and rebuild its site",
		Long: `Add the local runs and releases to a git branch and rebuild the site there, in one commit.

It uses your git and its credentials, away from your checkout. It touches nothing outside
--dir, never forces a push, and starts again when another job pushes first.`,
		Example: `  benchpub publish --dry-run
  benchpub publish --repo git@github.com:owner/name.git --release v1.2.0`,
		Args: argumentCount(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if options.Site, err = a.siteOptions(&f); err != nil {
				return err
			}
			ctx, stop := interruptible(cmd.Context())
			defer stop()
			options.Commit = taggedCommit(ctx, options.Release)
			clone, err := publish.Open(ctx, remote)
			if err != nil {
				return err
			}
			defer clone.Close()
			outcome, err := clone.Publish(ctx, options)
			if err == nil {
				a.reportPush(outcome, remote)
			}
			return err
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&remote.Repo, "repo", defaultRepo, "the repository's `URL`, folder or remote")
	flags.StringVar(&remote.Branch, "branch", defaultBranch, "the `branch`, which is created if need be")
	flags.StringVar(&remote.Dir, "dir", defaultDir, "the `folder` on that branch")
	flags.StringVar(&options.Release, "release", "", "also freeze the release with this `NAME`, or add this job to it")
	flags.BoolVar(&options.Force, "force", false, "replace a published release of the same name")
	flags.BoolVar(&options.DryRun, "dry-run", false, "list the files that would change, and push nothing")
	f.judgingFlags.add(cmd)
	commandLineOnly(cmd, "force")
	return cmd
}

func (a *app) reportPush(outcome *publish.Outcome, remote publish.Remote) {
	a.warn(outcome.Warnings...)
	files := phrase.Count(len(outcome.Changes), "file")
	switch {
	case len(outcome.Changes) == 0:
		fmt.Fprintf(a.stderr, "%s is up to date.\n", remote.Branch)
	case outcome.Commit == "":
		for _, change := range outcome.Changes {
			fmt.Fprintln(a.stdout, change)
		}
		fmt.Fprintf(a.stderr, "Would change %s on %s. Nothing was pushed.\n", files, remote.Branch)
	default:
		fmt.Fprintf(a.stderr, "Changed %s on %s.\n", files, remote.Branch)
		fmt.Fprintln(a.stdout, outcome.Commit)
	}
}

package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"benchpub/internal/phrase"
	"benchpub/internal/store"
	"benchpub/site/publish"
	"benchpub/transform/trend"
)

type pruneFlags struct {
	site      siteFlags
	published publishedFlags
	days      int
	dryRun    bool
}

func pruneCommand(a *app) *cobra.Command {
	var f pruneFlags
	cmd := &cobra.Command{
		Use:   "prune --older-than DAYS",
		Short: "Thin out old runs",
		Long: `Remove old runs, and print their ids. Releases and their runs stay, as do each series' last run of
every week and, for up to half of the rest, the runs that show where a series changed.`,
		Example: `  benchpub prune --older-than 180 --dry-run
  benchpub prune --older-than 365 --published`,
		Args: argumentCount(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if f.days < 1 || f.days > 36500 {
				return errors.New("say which runs are old with --older-than DAYS, from 1 to 36500")
			}
			removed, err := a.prune(cmd.Context(), &f)
			if err != nil {
				return err
			}
			for _, run := range removed {
				fmt.Fprintln(a.stdout, run.Manifest.ID)
			}
			verb := "Removed"
			if f.dryRun {
				verb = "Would remove"
			}
			fmt.Fprintf(a.stderr, "%s %s.\n", verb, phrase.Count(len(removed), "run"))
			return nil
		},
	}
	cmd.Flags().IntVar(&f.days, "older-than", 0, "thin the runs that are older than this many `DAYS`")
	cmd.Flags().BoolVar(&f.dryRun, "dry-run", false, "list the runs, and remove none")
	f.published.add(cmd)
	f.site.judgingFlags.add(cmd)
	return cmd
}

func (a *app) prune(ctx context.Context, f *pruneFlags) (removed []*store.Run, err error) {
	if !f.published.wanted {
		return a.thin(a.results, f)
	}
	options, err := a.siteOptions(&f.site)
	if err != nil {
		return nil, err
	}
	ctx, stop := interruptible(ctx)
	defer stop()
	remote := a.publishedRemote(f.published)
	clone, err := publish.Open(ctx, remote)
	if err != nil {
		return nil, err
	}
	defer clone.Close()
	if !clone.Exists() {
		return nil, fmt.Errorf("the repository has no branch %s to prune", remote.Branch)
	}
	_, err = clone.Update(ctx, f.dryRun, func() (_ string, err error) {
		if removed, err = a.thin(clone.Results(), f); err != nil {
			return "", err
		}
		_, err = clone.Build(options)
		return "Thin out old benchmark runs", err
	})
	return removed, err
}

func (a *app) thin(results string, f *pruneFlags) ([]*store.Run, error) {
	_, trends, err := a.trends(results, trend.Options{})
	if err != nil {
		return nil, err
	}
	releases, err := store.Releases(results)
	if err != nil {
		return nil, err
	}
	var released []string
	for _, release := range releases {
		released = append(released, release.RunIDs()...)
	}
	pruned, err := store.Pruned(results)
	if err != nil {
		return nil, err
	}
	old, err := trends.Thin(time.Now().AddDate(0, 0, -f.days), released, pruned)
	if err != nil || f.dryRun {
		return old, err
	}
	return old, store.Prune(results, old)
}

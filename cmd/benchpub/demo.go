package main

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"benchpub/collect/demo"
	"benchpub/collect/host"
	"benchpub/collect/measure"
	"benchpub/internal/store"
	"benchpub/site"
	"benchpub/site/page"
	"benchpub/site/text"
	"benchpub/transform/judge"
)

func demoCommand(a *app) *cobra.Command {
	var f siteFlags
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Show a history, a caught regression and a release, with nothing to install",
		Long: `Measure a toy project through a short history, as the action would, and print the page to open.

One pull request makes a benchmark slower and is caught. It is merged all the same, and shows in
the trend and in the next release. The commits are made up, and the timings real. Whatever the
verdict, it exits 0. Its runs never enter a real history and are never published.`,
		Example: `  benchpub demo
  benchpub demo --results demo/results --out demo/site`,
		Args: argumentCount(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			d := &demonstration{app: a, now: time.Now()}
			if d.site, err = a.siteOptions(&f); err != nil {
				return err
			}
			d.rounds = measure.Options{Results: a.results, Host: host.Describe(), Demo: true, Log: io.Discard}
			if err := f.steer(&d.rounds); err != nil {
				return err
			}
			ctx, stop := interruptible(cmd.Context())
			defer stop()
			return d.run(ctx)
		},
	}
	f.add(cmd)
	return cmd
}

type demonstration struct {
	*app
	site   site.Options
	rounds measure.Options
	now    time.Time
	// release is the last one frozen.
	release string
}

func (d *demonstration) run(ctx context.Context) error {
	earlier, _ := store.List(d.results) // the build names those that cannot be read
	earlier = slices.DeleteFunc(earlier, func(run *store.Run) bool { return !run.Manifest.Demo })
	if err := store.Prune(d.results, earlier); err != nil {
		return err
	}
	fmt.Fprintf(d.stderr, "Measuring %d merges of a toy project, each beside the one before it.\n", demo.Commits)
	for commit := range demo.Commits {
		if commit == demo.SlowCommit {
			if err := d.pullRequest(ctx, commit); err != nil {
				return err
			}
		}
		if err := d.merge(ctx, commit); err != nil {
			return err
		}
	}
	if err := d.buildSite(d.site); err != nil {
		return err
	}
	fmt.Fprintln(d.stderr, "Open:")
	fmt.Fprintln(d.stdout, filepath.Join(d.site.Out, page.HomePath))
	return nil
}

func (d *demonstration) pullRequest(ctx context.Context, commit int) error {
	options := d.rounds
	options.Origin = demo.Origin(commit, d.now)
	options.Origin.Branch, options.Origin.PullRequest = "allow-spaces", 1
	run, err := measure.Run(ctx, demo.Plan(commit, commit-1), options)
	if err != nil {
		return err
	}
	analysis, err := (&judge.Judge{Rules: d.site.Compare}).Targets(run)
	if err != nil {
		return err
	}
	fmt.Fprint(d.stderr, "\nA pull request lets the parser take spaces too. benchpub check would say:\n\n")
	err = text.Comparison(d.stderr, analysis, text.Options{})
	fmt.Fprint(d.stderr, "\nIt is merged all the same, so the trend and the next release show it.\n")
	return err
}

// merge measures a commit of the main branch. A release's is measured beside the last release's.
func (d *demonstration) merge(ctx context.Context, commit int) error {
	const firstRelease, lastRelease = 4, demo.Commits - 1
	options, base := d.rounds, max(commit-1, 0)
	if commit == lastRelease {
		base = firstRelease
	}
	options.Origin = demo.Origin(commit, d.now)
	run, err := measure.Run(ctx, demo.Plan(commit, base), options)
	name := map[int]string{firstRelease: "before-demo", lastRelease: "demo"}[commit]
	if err != nil || name == "" {
		return err
	}
	name, again := demoRelease(d.results, name)
	frozen, err := site.Freeze(d.site, site.ReleaseOptions{Name: name, Runs: []string{run.Dir}, Against: d.release, Force: again})
	if err != nil {
		return err
	}
	d.release = name
	fmt.Fprintf(d.stderr, "Froze the release %s.\n", frozen.Dir)
	return nil
}

// demoRelease finds a free name for a release, and says whether an earlier demo has it. A real release is never replaced.
func demoRelease(results, wanted string) (name string, again bool) {
	releases, _ := store.Releases(results) // one that cannot be read is not replaced either, and Freeze says why
	name = wanted
	for n := 2; ; n++ {
		at := slices.IndexFunc(releases, func(r *store.Release) bool { return r.Name == name })
		if at < 0 || releases[at].Demo {
			return name, at >= 0
		}
		name = wanted + "-" + strconv.Itoa(n)
	}
}

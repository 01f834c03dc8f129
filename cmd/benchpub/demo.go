package main

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"benchpub/collect/measure"
	"benchpub/collect/memory"
	"benchpub/internal/store"
	"benchpub/site"
	"benchpub/site/page"
	"benchpub/site/text"
	"benchpub/transform/judge"
)

// demoRounds is the time that the demo gives to repeated rounds.
const demoRounds = 8 * time.Second

func demoCommand(a *app) *cobra.Command {
	var f siteFlags
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Measure, judge and build a site, with nothing to install",
		Long: `Run the whole pipeline, and print the page to open.

It measures the embedded memory palace with and without its vector index, compares the two,
freezes a release and builds the site. Whatever the verdict, it exits 0. Its runs and its
release never enter a history and are never published.`,
		Example: `  benchpub demo
  benchpub demo --results demo/results --out demo/site`,
		Args: argumentCount(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			options, err := a.siteOptions(&f)
			if err != nil {
				return err
			}
			run, err := a.measureDemo(cmd.Context(), &f.judgingFlags)
			if err == nil {
				err = a.showDemo(run, options)
			}
			return err
		},
	}
	f.add(cmd)
	return cmd
}

func (a *app) measureDemo(ctx context.Context, judging *judgingFlags) (*store.Run, error) {
	options := measure.Options{Label: "demo", Demo: true, Seed: 42, MaxTime: demoRounds}
	if err := judging.steer(&options); err != nil {
		return nil, err
	}
	ctx, stop := interruptible(ctx)
	defer stop()
	fmt.Fprintln(a.stderr, "Measuring a memory of 1,000 drawers, searched by brute force and through an index.")
	targets := []string{"scan=embedded:search=brute_force", "indexed=embedded"}
	return a.collect(ctx, memorySuite(&memory.Options{Profile: "small", Samples: 100}), targets, nil, options)
}

func (a *app) showDemo(run *store.Run, options site.Options) error {
	analysis, err := (&judge.Judge{Rules: options.Compare}).Targets(run)
	if err != nil {
		return err
	}
	fmt.Fprintln(a.stderr)
	if err := text.Comparison(a.stderr, analysis, text.Options{}); err != nil {
		return err
	}
	fmt.Fprint(a.stderr, "The two sides really differ, so expect regressions: an index costs time to insert into, and some recall.\n\n")
	name, again := demoRelease(a.results)
	release, err := site.Freeze(options, site.ReleaseOptions{Name: name, Runs: []string{run.Dir}, Force: again})
	if err == nil {
		err = a.buildSite(options)
	}
	if err != nil {
		return err
	}
	fmt.Fprintf(a.stderr, "The run is %s, and its frozen release %s. Open:\n", run.Dir, release.Dir)
	fmt.Fprintln(a.stdout, filepath.Join(options.Out, page.HomePath))
	return nil
}

// demoRelease names the release to freeze, and says whether an earlier demo has that name. A real release is never replaced.
func demoRelease(results string) (name string, again bool) {
	releases, _ := store.Releases(results) // one that cannot be read is not replaced either, and Freeze says why
	name = "demo"
	for n := 2; ; n++ {
		at := slices.IndexFunc(releases, func(r *store.Release) bool { return r.Name == name })
		if at < 0 || releases[at].Demo {
			return name, at >= 0
		}
		name = "demo-" + strconv.Itoa(n)
	}
}

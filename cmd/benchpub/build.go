package main

import (
	"fmt"
	"path/filepath"
	"runtime/debug"

	"github.com/spf13/cobra"

	"benchpub/internal/phrase"
	"benchpub/site"
	"benchpub/site/page"
)

// siteFlags are what the commands that build the site share.
type siteFlags struct {
	judgingFlags
	out       string
	keepGoing bool
}

func (f *siteFlags) add(cmd *cobra.Command) {
	f.judgingFlags.add(cmd)
	cmd.Flags().StringVar(&f.out, "out", "public", "the site's `folder`")
	cmd.Flags().BoolVar(&f.keepGoing, "keep-going", false, "leave out a run or release that cannot be read, rather than fail")
}

func (a *app) siteOptions(f *siteFlags) (options site.Options, err error) {
	options = site.Options{Results: a.results, Out: f.out, Config: a.config.Sections, KeepGoing: f.keepGoing, Graph: readGraph}
	options.Compare.ThresholdsName = f.thresholds
	options.Compare.Judging, err = f.judging()
	return options, err
}

// buildSite builds, and says on standard error what that did.
func (a *app) buildSite(options site.Options) error {
	// A build keeps little and discards much, so collecting less often costs little memory.
	defer debug.SetGCPercent(debug.SetGCPercent(200))
	result, err := site.Build(options)
	if err != nil {
		return err
	}
	a.warn(result.Warnings...)
	if result.Runs == 0 {
		a.warn(options.Results + " holds no run: store one with collect or import")
	}
	fmt.Fprintf(a.stderr, "Built %s and %s: %d of %s written, %d removed.\n",
		phrase.Count(result.Runs, "run"), phrase.Count(result.Releases, "release"), result.Written,
		phrase.Count(result.Files, "file"), result.Removed)
	return nil
}

func buildCommand(a *app) *cobra.Command {
	var f siteFlags
	cmd := &cobra.Command{
		Use:   "build",
		Short: "Build the site from all stored runs and releases",
		Long: `Build the site from all stored runs and releases, and print its first page.

The site opens from disk and under any sub-path. A build rewrites only the pages that
changed, removes only files that it wrote, and on an error leaves the last site whole.`,
		Example: `  benchpub build
  benchpub build --out docs/bench --budget 5`,
		Args: argumentCount(0, 0),
		RunE: func(*cobra.Command, []string) error {
			options, err := a.siteOptions(&f)
			if err == nil {
				err = a.buildSite(options)
			}
			if err == nil {
				fmt.Fprintln(a.stdout, filepath.Join(f.out, page.HomePath))
			}
			return err
		},
	}
	f.add(cmd)
	return cmd
}

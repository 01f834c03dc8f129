package main

import (
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"benchpub/internal/phrase"
	"benchpub/internal/store"
	"benchpub/site"
	"benchpub/site/frozen"
	"benchpub/site/page"
)

// zipBeside is the value of a bare --zip.
const zipBeside = "NAME.zip"

func releaseCommand(a *app) *cobra.Command {
	var f siteFlags
	var release site.ReleaseOptions
	var zip string
	cmd := &cobra.Command{
		Use:   "release NAME [RUN...]",
		Short: "Freeze a site of this release against the one before",
		Long: `Freeze a complete site of the results as of the tag NAME, or else of HEAD, or of the runs named,
judged against the release before. Run again for the same commit, it adds the jobs that it lacks.

It is stored beside the runs, in releases/NAME, with its own assets, records and checksums,
and copied into the site. No later build changes it. Its first page is printed.`,
		Example: `  benchpub release v1.2.0
  benchpub release v1.2.1 results/20270102T153000Z-7f3a09c1 --zip=benchmarks.zip`,
		Args: argumentCount(1, -1),
		RunE: func(cmd *cobra.Command, args []string) error {
			options, err := a.siteOptions(&f)
			if err != nil {
				return err
			}
			release.Name, release.Commit = args[0], taggedCommit(cmd.Context(), args[0])
			if release.Runs, err = a.runFolders(args[1:]); err != nil {
				return err
			}
			if zip == zipBeside {
				zip = release.Name + ".zip"
			}
			return a.release(options, release, zip)
		},
	}
	f.add(cmd)
	flags := cmd.Flags()
	flags.StringVar(&release.Against, "previous", "", "compare with this `release`, rather than the one before in version order")
	flags.BoolVar(&release.Force, "force", false, "replace a release of this name")
	flags.StringVar(&zip, "zip", "", "also pack the release as one zip `file`")
	flags.Lookup("zip").NoOptDefVal = zipBeside
	commandLineOnly(cmd, "force")
	return cmd
}

func (a *app) runFolders(names []string) ([]string, error) {
	var dirs []string
	for _, name := range names {
		dir, label, err := a.locate(name)
		switch {
		case filepath.Ext(name) == ".zip":
			return nil, fmt.Errorf("%s is not a run; to name the zip, write --zip=%[1]s", name)
		case err != nil:
			named, err := a.named(name, err)
			if err != nil {
				return nil, err
			}
			for _, run := range named.Runs {
				dirs = append(dirs, run.Dir)
			}
			continue
		case label != "" || !store.IsRun(dir):
			return nil, fmt.Errorf("%s is not a stored run, and a release takes whole ones: benchpub import stores a file", name)
		}
		dirs = append(dirs, dir)
	}
	return dirs, nil
}

func (a *app) release(options site.Options, release site.ReleaseOptions, zip string) error {
	stored, err := site.Freeze(options, release)
	if err != nil {
		return err
	}
	a.warn(stored.Warnings...)
	switch stored.Added {
	case 0:
		fmt.Fprintf(a.stderr, "%s already holds every job of its commit, and is unchanged; --force replaces it.\n", stored.Dir)
	case len(stored.Runs):
		fmt.Fprintf(a.stderr, "Froze %s. %s.\n", stored.Dir, stored.Headline)
	default:
		fmt.Fprintf(a.stderr, "Added %s to %s. %s.\n", phrase.Count(stored.Added, "run"), stored.Dir, stored.Headline)
	}
	if zip != "" {
		if err := frozen.Zip(stored.Release, zip); err != nil {
			return err
		}
		fmt.Fprintln(a.stderr, "Packed", zip)
	}
	if err := a.buildSite(options); err != nil {
		return fmt.Errorf("the release is stored, but the site was not built: %w", err)
	}
	fmt.Fprintln(a.stdout, filepath.Join(options.Out, page.ReleasePath(stored.Name, page.HomePath)))
	return nil
}

package publish

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"benchpub/internal/store"
	"benchpub/site"
)

// Options say what to publish.
type Options struct {
	// Site has the local results folder and the site's settings; its Out is not used.
	Site site.Options
	// Release, if set, is frozen or completed. Commit is the one that it tags, if git knows that.
	Release, Commit string
	// Force replaces the published release named Release or, without that, each that has the name of a local one.
	Force  bool
	DryRun bool
}

// Publish adds the local runs and releases to the branch, and rebuilds its site.
func (c *Clone) Publish(ctx context.Context, options Options) (*Outcome, error) {
	options.Site.Publishing = true
	defer site.HoldReleases(options.Site.Results)()
	local, err := ReadLocal(options.Site.Results)
	if err != nil {
		return nil, err
	}
	if len(local.Runs)+len(local.Releases) == 0 && !c.hasRuns() {
		return nil, errors.New(strings.Join(append(local.LeftOut,
			options.Site.Results+" holds no finished run to publish (the demo's never are): collect or import one first"), "\n"))
	}
	var warnings []string
	outcome, err := c.Update(ctx, options.DryRun, func() (string, error) {
		added, adding, err := c.Add(local, options)
		if err != nil {
			return "", err
		}
		frozen, freezing, err := c.freeze(options, local)
		if err != nil {
			return "", err
		}
		if frozen {
			added = append(added, "release "+options.Release)
		}
		building, err := c.Build(options.Site)
		warnings = slices.Concat(local.LeftOut, adding, freezing, building)
		return commitMessage(added), err
	})
	if err != nil {
		return nil, err
	}
	outcome.Warnings = append(warnings, outcome.Warnings...)
	return outcome, nil
}

func (c *Clone) hasRuns() bool {
	runs, err := store.List(c.Results())
	return len(runs) > 0 || err != nil
}

// Build rebuilds the branch's site from the branch's runs. One that cannot be read is an error.
func (c *Clone) Build(options site.Options) (warnings []string, err error) {
	options.Results, options.Out, options.KeepGoing = c.Results(), c.Site(), false
	options.Publishing = true
	result, err := site.Build(options)
	return result.Warnings, err
}

// freeze adds this job's runs to the release. A job that is run again finds its part there, and changes nothing.
func (c *Clone) freeze(options Options, local Local) (frozen bool, warnings []string, err error) {
	if options.Release == "" {
		return false, nil, nil
	}
	release := site.ReleaseOptions{Name: options.Release, Commit: options.Commit, Force: options.Force}
	published, _ := store.List(c.Results()) // Freeze names those that cannot be read
	for _, run := range local.Runs {
		release.Brought = append(release.Brought, publishedID(published, run))
	}
	options.Site.Results = c.Results()
	done, err := site.Freeze(options.Site, release)
	if err != nil {
		return false, nil, err
	}
	return done.Added > 0, done.Warnings, nil
}

func commitMessage(added []string) string {
	switch len(added) {
	case 0:
		return "Rebuild the benchmark site"
	case 1:
		return "Add benchmark results: " + added[0]
	}
	return fmt.Sprintf("Add benchmark results: %s and %d more", added[len(added)-1], len(added)-1)
}

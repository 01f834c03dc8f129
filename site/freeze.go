package site

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"benchpub/internal/natural"
	"benchpub/internal/store"
	"benchpub/internal/suggest"
	"benchpub/schemas"
	"benchpub/site/frozen"
	"benchpub/transform/history"
)

const stagingPrefix = ".tmp-"

// ReleaseOptions say what a release holds.
type ReleaseOptions struct {
	Name string
	// Runs are the folders of its runs; none means the results as of its commit.
	Runs []string
	// Commit is the one that is tagged Name, if any is. Else the release is of the checkout's, or of its runs'.
	Commit string
	// Brought names the runs that the caller has just added to a history that other jobs share.
	Brought []string
	// Against names the release to compare with; by default, the one before in version order.
	Against string
	Force   bool
}

// Frozen is what Freeze did.
type Frozen struct {
	*store.Release
	// Added counts the runs that the release did not hold before.
	Added    int
	Warnings []string
}

// Freeze stores a complete site of some runs, judged against the release before, in the results folder. A release that
// is there already, for the same commit, gains the jobs that it lacks. It does not use options.Out: Build copies it there.
func Freeze(options Options, release ReleaseOptions) (*Frozen, error) {
	if err := checkReleaseName(release.Name); err != nil {
		return nil, err
	}
	all, err := store.List(options.Results)
	if err != nil && !options.KeepGoing {
		return nil, err
	}
	dir := filepath.Join(options.Results, store.ReleasesDir, release.Name)
	if err := os.MkdirAll(filepath.Dir(dir), 0o777); err != nil {
		return nil, err
	}
	unlock, err := lockReleases(options.Results)
	if err != nil {
		return nil, err
	}
	defer unlock()
	f := freezer{Release: schemas.Release{SchemaVersion: schemas.ReleaseVersion, Name: release.Name}}
	if f.existing, err = existingRelease(dir, release.Force); err != nil {
		return nil, err
	}
	h := options.History(all)
	plan, err := planRelease(h, release, f.existing, options)
	if err != nil {
		return nil, err
	}
	runs, added := plan.Runs, len(plan.Runs)
	if f.existing != nil {
		held, missing, err := completion(h, f.existing, plan, options.Publishing)
		if err != nil || len(missing) == 0 {
			return &Frozen{Release: f.existing}, err
		}
		runs, added, release.Against = append(held, missing...), len(missing), f.existing.Previous
	}
	f.Commit, f.Demo = plan.Commit, slices.ContainsFunc(runs, func(run *store.Run) bool { return run.Manifest.Demo })
	if f.existing == nil || release.Against != "" {
		if f.previous, err = previousRelease(options, release, f.Demo); err != nil {
			return nil, err
		}
	}
	options.Out = filepath.Join(filepath.Dir(dir), stagingPrefix+rand.Text())
	defer os.RemoveAll(options.Out)
	if err := f.build(options, runs, h); err != nil {
		return nil, err
	}
	return &Frozen{&store.Release{Dir: dir, Release: f.Release}, added, append(plan.Warnings, f.leftOut...)}, replaceFolder(options.Out, dir)
}

// planRelease opens the named runs, or else finds those of the release's commit.
func planRelease(h *history.History, release ReleaseOptions, existing *store.Release, options Options) (plan history.Release, err error) {
	var named []*store.Run
	for _, dir := range release.Runs {
		run, err := store.Open(dir)
		if err != nil {
			return plan, err
		}
		if run.Manifest.Status != schemas.RunFinished {
			return plan, fmt.Errorf("%s is %s, and a release takes only finished runs", run.Dir, run.Manifest.Status)
		}
		named = append(named, run)
	}
	switch {
	case len(named) > 0:
		plan = h.ReleaseOf(release.Commit, named)
	case len(release.Brought) > 0:
		plan, err = h.ReleaseFrom(cmp.Or(release.Commit, h.NewestCommit(release.Brought, h.Graph.Head)), release.Brought)
	case existing != nil && options.Publishing:
		plan, err = h.ReleaseAt(ReleaseCommit(existing))
	default:
		plan, err = h.ReleaseAt(cmp.Or(release.Commit, h.Graph.Head))
	}
	if err == nil && len(plan.Runs) == 0 {
		err = fmt.Errorf("%s holds no finished run to release: collect or import one first", options.Results)
	}
	return plan, err
}

// previousRelease returns nil for a first release. A real one never follows the demo's.
func previousRelease(options Options, release ReleaseOptions, demo bool) (previous *store.Release, err error) {
	releases, err := store.Releases(options.Results)
	if err != nil && !options.KeepGoing && !release.Force {
		return nil, err
	}
	var names []string
	for _, other := range releases {
		if other.Name == release.Name || other.Demo != demo {
			continue
		}
		names = append(names, other.Name)
		if other.Name == release.Against || release.Against == "" && natural.CompareVersions(other.Name, release.Name) < 0 {
			previous = other
		}
	}
	if release.Against != "" && previous == nil {
		return nil, suggest.Unknown("release", release.Against, names)
	}
	if previous == nil {
		return nil, nil
	}
	return previous, frozen.Read(previous, func(string, []byte) error { return nil })
}

// replaceFolder moves staged to dir. If that is cut short, lockReleases puts the old one back.
func replaceFolder(staged, dir string) error {
	aside := filepath.Join(filepath.Dir(dir), asidePrefix+filepath.Base(dir))
	if err := os.Rename(dir, aside); err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	if err := os.Rename(staged, dir); err != nil {
		_ = os.Rename(aside, dir)
		return err
	}
	return os.RemoveAll(aside)
}

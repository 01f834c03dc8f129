package site

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"benchpub/internal/store"
	"benchpub/schemas"
	"benchpub/site/frozen"
	"benchpub/site/page"
	"benchpub/transform/history"
)

// ErrReleaseExists is returned for a release that is already frozen from other code, unless Force is set.
var ErrReleaseExists = errors.New("a release is frozen: to replace it, add --force")

// existingRelease opens the release that is to be completed. It is nil for a free name, or one that is to be
// replaced. A name that only letter case tells from another's is refused.
func existingRelease(dir string, force bool) (*store.Release, error) {
	entries, err := os.ReadDir(filepath.Dir(dir))
	name, taken := filepath.Base(dir), false
	for _, entry := range entries {
		if entry.Name() != name && strings.EqualFold(entry.Name(), name) {
			return nil, fmt.Errorf("release %s exists, and some file systems cannot tell it from %s: choose another name", entry.Name(), name)
		}
		taken = taken || entry.Name() == name
	}
	if err != nil || !taken || force {
		return nil, err
	}
	release, err := store.OpenRelease(dir)
	if err != nil {
		return nil, err
	}
	return release, frozen.Read(release, func(string, []byte) error { return nil })
}

// ReleaseCommit returns the commit that a release is of. One of format version 1 names it only in its runs.
func ReleaseCommit(release *store.Release) string {
	runs, _ := release.OpenRuns() // a damaged release is refused when it is read
	if release.Commit != "" || len(runs) == 0 {
		return release.Commit
	}
	return runs[len(runs)-1].Manifest.Commit
}

// completion returns the runs that a release holds, and those of a plan that it lacks. With
// no commit to show that they are of the same code, runs can join it only beside what it has.
func completion(h *history.History, release *store.Release, plan history.Release, publishing bool) (held, missing []*store.Run, err error) {
	exists := fmt.Errorf("%s exists, and %w", release.Dir, ErrReleaseExists)
	commit := ReleaseCommit(release)
	if commit != plan.Commit && !history.SameCommit(commit, plan.Commit) {
		return nil, nil, fmt.Errorf("%s exists for other code than commit %s, and %w", release.Dir, history.Short(plan.Commit), ErrReleaseExists)
	}
	if held, err = release.OpenRuns(); err != nil {
		return nil, nil, err
	}
	plan.Runs = slices.DeleteFunc(slices.Clone(plan.Runs), func(run *store.Run) bool {
		return slices.Contains(release.RunIDs(), run.Manifest.ID)
	})
	missing, err = h.Missing(held, plan)
	if err == nil && commit == "" && (len(missing) < len(plan.Runs) || len(missing) == 0 && !publishing) {
		return nil, nil, exists
	}
	return held, missing, err
}

// frozenRun returns what the release that is being completed says of a run, if it holds it.
func (f *freezer) frozenRun(id string) (run schemas.ReleaseRun, held bool) {
	if f.existing == nil {
		return run, false
	}
	at := slices.Index(f.existing.RunIDs(), id)
	if at < 0 {
		return run, false
	}
	run = f.existing.Runs[at]
	if run.Verdict == "" && len(f.existing.Runs) == 1 { // format version 1 has only the release's
		run.Verdict, run.Headline = f.existing.Verdict, strings.TrimSuffix(f.existing.Headline, ", against "+f.existing.Previous)
	}
	return run, true
}

// restoreFrozen puts back every page and record of a run that was frozen, which other rules, a longer
// history or a later benchpub might have made differently. Only the lists and overviews are new.
func (f *freezer) restoreFrozen(dir string) error {
	if f.existing == nil {
		return nil
	}
	return frozen.Read(f.existing, func(name string, data []byte) error {
		folder, _, _ := strings.Cut(name, "/")
		target := filepath.Join(dir, filepath.FromSlash(name))
		_, absent := os.Stat(target)
		runFolders := []string{"records", path.Dir(page.RunsPath), path.Dir(page.ComparePath)}
		ofARun := slices.Contains(runFolders, folder) && path.Base(name) != "index.html"
		if !ofARun && (absent == nil || name == frozen.SumsFile) {
			return nil
		}
		return errors.Join(os.MkdirAll(filepath.Dir(target), 0o777), os.WriteFile(target, data, 0o666))
	})
}

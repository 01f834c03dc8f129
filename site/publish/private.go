package publish

import (
	"fmt"
	"path/filepath"
	"slices"

	"benchpub/internal/store"
	"benchpub/schemas"
)

const privateRelease = "since an earlier version froze it with text that is now withheld as private: " +
	"freeze its runs again with release --force, or list harmless words under [private] keep"

// packAll packs the runs that an earlier version left on the branch as JSONL. They are packed
// as they are read, which takes out any private text. Their figures do not change.
func (c *Clone) packAll() (warnings []string, err error) {
	runs, _ := store.List(c.Results()) // the build names those that cannot be read
	rewritten := 0
	for _, run := range runs {
		if run.IsPacked() {
			continue
		}
		if private, _ := store.HoldsPrivate(run.Dir); private {
			rewritten++
		}
		if err := savePacked(run.Dir, run); err != nil {
			return nil, err
		}
	}
	if rewritten > 0 {
		warnings = append(warnings, fmt.Sprintf("text that may be private was taken out of %d of the published runs; "+
			"the branch's earlier commits still hold it, so change any password that a command or a failure showed", rewritten))
	}
	releases, _ := store.Releases(c.Results())
	for _, release := range releases {
		if holdsPrivate(release) {
			warnings = append(warnings, fmt.Sprintf("the published release %s may show secrets, %s", release.Name, privateRelease))
		}
	}
	return warnings, nil
}

// savePacked packs an opened run in dir, and keeps none of its records.
func savePacked(dir string, run *store.Run) error {
	loaded := *run
	if err := loaded.Load(); err != nil {
		return err
	}
	return store.SavePacked(dir, &loaded)
}

// holdsPrivate reports whether a release has such a run, and so pages that cannot be cleaned.
func holdsPrivate(release *store.Release) bool {
	return slices.ContainsFunc(release.Runs, func(run schemas.ReleaseRun) bool {
		private, _ := store.HoldsPrivate(filepath.Join(release.Dir, run.Records)) // a damaged release is refused when it is read
		return private
	})
}

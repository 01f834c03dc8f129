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

// withholdPrivate rewrites the branch's runs of format version 1 that hold private text. Their figures do not change.
func (c *Clone) withholdPrivate() (warnings []string, err error) {
	runs, _ := store.List(c.Results()) // the build names those that cannot be read
	rewritten := 0
	for _, run := range runs {
		if run.Manifest.SchemaVersion != 1 {
			continue
		}
		if private, _ := store.HoldsPrivate(run.Dir); !private {
			continue
		}
		if err := rewrite(run); err != nil {
			return nil, err
		}
		rewritten++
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

func rewrite(run *store.Run) error {
	if err := run.Load(); err != nil {
		return err
	}
	files, err := run.Files()
	for name, data := range files {
		if err == nil {
			err = write(filepath.Join(run.Dir, name), data)
		}
	}
	return err
}

// holdsPrivate reports whether a release has such a run, and so pages that cannot be cleaned.
func holdsPrivate(release *store.Release) bool {
	return slices.ContainsFunc(release.Runs, func(run schemas.ReleaseRun) bool {
		private, _ := store.HoldsPrivate(filepath.Join(release.Dir, run.Records)) // a damaged release is refused when it is read
		return private
	})
}

package site

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"benchpub/internal/store"
	"benchpub/site/frozen"
	"benchpub/site/output"
	"benchpub/site/page"
	"benchpub/site/slug"
)

// asidePrefix names a release that is being replaced, until its successor is in place.
const asidePrefix = ".replaced-"

// lockReleases keeps others from changing the stored releases, and first
// finishes what a release --force that was killed left half done.
func lockReleases(results string) (unlock func(), err error) {
	dir := filepath.Join(results, store.ReleasesDir)
	if unlock, err = output.Lock(filepath.Join(dir, ".lock")); err != nil {
		return nil, err
	}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		name, aside := strings.CutPrefix(entry.Name(), asidePrefix)
		if _, err := os.Stat(filepath.Join(dir, name)); aside && err != nil {
			_ = os.Rename(filepath.Join(dir, entry.Name()), filepath.Join(dir, name))
		} else if aside || strings.HasPrefix(name, stagingPrefix) {
			os.RemoveAll(filepath.Join(dir, entry.Name()))
		}
	}
	return unlock, nil
}

// HoldReleases keeps the stored releases as they are for a reader, until it calls done.
func HoldReleases(results string) (done func()) {
	// Where the lock cannot be had, the folder is missing or read-only, and nothing is changing it.
	if unlock, err := lockReleases(results); err == nil {
		return unlock
	}
	return func() {}
}

// copyReleases puts each stored release in the site as it was frozen.
func (b *builder) copyReleases(skipped map[string]bool) (releases []*store.Release, warnings []string, err error) {
	defer HoldReleases(b.Results)()
	if releases, err = store.Releases(b.Results); err != nil && b.KeepGoing {
		warnings = append(warnings, "left out: "+err.Error())
	} else if err != nil {
		return nil, nil, unreadable{"", err}
	}
	releases = slices.DeleteFunc(releases, func(release *store.Release) bool { return skipped[release.Dir] })
	return releases, warnings, each(releases, b.copyRelease)
}

func (b *builder) copyRelease(release *store.Release) error {
	key, err := hashFiles(filepath.Join(release.Dir, frozen.SumsFile))
	if err != nil {
		return unreadable{release.Dir, frozen.Damaged{Release: release, Cause: err}}
	}
	if err := checkReleaseName(release.Name); err != nil {
		return unreadable{release.Dir, err}
	}
	name := "release/" + release.Name
	if b.out.Keep(name, key) {
		return nil
	}
	unit := b.out.Make(name, key)
	err = frozen.Read(release, func(file string, data []byte) error {
		return unit.Write(page.ReleasePath(release.Name, file), data, nil)
	})
	if errors.As(err, new(frozen.Damaged)) {
		return unreadable{release.Dir, err}
	}
	return err
}

// checkReleaseName holds a name to what is safe as a folder on every system and under Jekyll.
func checkReleaseName(name string) error {
	const alphanumeric = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	wellSpelt := strings.Trim(name, alphanumeric+"._+-") == "" && strings.Trim(name, "._+-") == name
	if name == "" || len(name) > 100 || !wellSpelt || slug.Reserved(name) {
		return fmt.Errorf("%.120q cannot name a release's folder: use up to 100 letters, digits and . _ + -, "+
			"with a letter or digit at each end, such as v1.2.0", name)
	}
	return nil
}

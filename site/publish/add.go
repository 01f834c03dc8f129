package publish

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"benchpub/internal/checkout"
	"benchpub/internal/store"
	"benchpub/schemas"
	"benchpub/site"
	"benchpub/site/frozen"
	"benchpub/transform/history"
	"benchpub/transform/profile"
)

// Local is what a results folder has to publish.
type Local struct {
	Runs     []*store.Run
	Releases []*store.Release
	// LeftOut says what stays behind, and why.
	LeftOut []string
}

// ReadLocal lists the finished runs and the releases of a results folder, but for the demo's.
func ReadLocal(results string) (local Local, err error) {
	runs, err := store.List(results)
	if err != nil {
		return local, err
	}
	for _, run := range runs {
		switch m := &run.Manifest; {
		case m.Demo:
		case m.Status != schemas.RunFinished:
			local.LeftOut = append(local.LeftOut, fmt.Sprintf("%s is %s, and is not published", run.Dir, m.Status))
		case m.ShardCount > 1 && len(m.Shards) == 1:
			local.LeftOut = append(local.LeftOut, run.Dir+" is one shard, and is not published: merge joins shards into a run that is")
		default:
			local.Runs = append(local.Runs, run)
		}
	}
	local.Releases, err = store.Releases(results)
	local.Releases = slices.DeleteFunc(local.Releases, func(release *store.Release) bool { return release.Demo })
	return local, err
}

// Add copies in the runs and releases that the branch lacks, and names them.
// With Force, a local release takes the place of another of its name: only the one named Release, if that is set.
func (c *Clone) Add(local Local, options Options) (added, warnings []string, err error) {
	pruned, err := store.Pruned(c.Results())
	if err != nil {
		return nil, nil, err
	}
	if warnings, err = c.packAll(); err != nil {
		return nil, nil, err
	}
	slices.Sort(pruned)
	published, _ := store.List(c.Results()) // the build names those that cannot be read
	var fresh []*store.Run
	// A machine that keeps years of runs would otherwise read them all, twice, each time that it publishes one.
	const mostChecked = 100_000
	unchecked := 0
	for _, run := range local.Runs {
		unchecked += run.Manifest.Records
	}
	for _, run := range local.Runs {
		unchecked -= run.Manifest.Records
		_, gone := slices.BinarySearch(pruned, run.Manifest.ID)
		if gone || publishedID(published, run) != run.Manifest.ID {
			continue
		}
		isNew, err := c.addRun(run, unchecked < mostChecked)
		if err != nil {
			return nil, nil, err
		}
		if isNew {
			added, fresh = append(added, run.Manifest.ID), append(fresh, run)
		}
	}
	warnings = append(warnings, history.New(append(published, fresh...), checkout.Graph{}, nil).Warnings(fresh)...)
	for _, release := range local.Releases {
		isNew, err := c.addRelease(release, options)
		if left, ok := errors.AsType[leftOut](err); ok {
			warnings = append(warnings, string(left))
		} else if err != nil {
			return nil, nil, err
		}
		if isNew {
			added = append(added, "release "+release.Name)
		}
	}
	return added, warnings, nil
}

// publishedID returns the id that a run has on the branch, which is another where a retried job has imported its file again.
func publishedID(published []*store.Run, run *store.Run) string {
	id := run.Manifest.ID
	for _, other := range published {
		if other.Manifest.ID == run.Manifest.ID {
			return other.Manifest.ID
		}
		if history.SameRun(other, run) {
			id = other.Manifest.ID
		}
	}
	return id
}

// addRun publishes a run as it is read, since its files may hold private text. Check says to hold one that is there already against it.
func (c *Clone) addRun(local *store.Run, check bool) (isNew bool, err error) {
	dir := filepath.Join(c.Results(), local.Manifest.ID)
	if !store.IsRun(dir) {
		if err := savePacked(dir, local); err != nil {
			return false, err
		}
		return true, profile.Copy(local.Dir, dir)
	}
	if !check {
		return false, nil
	}
	run, err := store.Read(local.Dir)
	if err != nil {
		return false, err
	}
	published, err := store.Read(dir)
	if err == nil && !slices.EqualFunc(run.Records, published.Records, sameFigures) {
		err = fmt.Errorf("the branch has other records for run %s, and a stored run never changes: restore or remove %s",
			run.Manifest.ID, local.Dir)
	}
	return false, err
}

// sameFigures leaves text aside, since what is withheld of it depends on the job's secrets and settings.
func sameFigures(a, b schemas.Record) bool {
	return a.Status == b.Status && a.Unit == b.Unit && slices.Compare(a.Values, b.Values) == 0
}

// leftOut is the error for a release that stays behind, while the rest is published.
type leftOut string

func (l leftOut) Error() string { return string(l) }

func (c *Clone) addRelease(release *store.Release, options Options) (isNew bool, err error) {
	dir := filepath.Join(c.Results(), store.ReleasesDir, release.Name)
	entries, _ := os.ReadDir(filepath.Dir(dir))
	for _, entry := range entries {
		if entry.Name() != release.Name && strings.EqualFold(entry.Name(), release.Name) {
			return false, fmt.Errorf("the branch has release %s, and some file systems cannot tell it from %s: remove %s, and choose another name",
				entry.Name(), release.Name, release.Dir)
		}
	}
	if _, err := os.Lstat(dir); err == nil {
		sums, err := os.ReadFile(filepath.Join(release.Dir, frozen.SumsFile))
		if err != nil || holds(filepath.Join(dir, frozen.SumsFile), sums) {
			return false, err
		}
		conflict := fmt.Sprintf("the branch has another release %s, and a release is frozen: remove %s, or replace the branch's with --force",
			release.Name, release.Dir)
		if !options.Force {
			return c.complete(release, options, errors.New(conflict))
		}
		if options.Release != "" && options.Release != release.Name {
			return false, leftOut(conflict + " and no --release")
		}
	}
	if holdsPrivate(release) {
		return false, leftOut(fmt.Sprintf("release %s is not published, %s", release.Name, privateRelease))
	}
	if err := os.RemoveAll(dir); err != nil {
		return false, err
	}
	return true, frozen.Read(release, func(name string, data []byte) error { return write(filepath.Join(dir, name), data) })
}

// complete adds a local release's jobs to the branch's release of that name, if both are of one commit.
func (c *Clone) complete(local *store.Release, options Options, conflict error) (changed bool, err error) {
	release := site.ReleaseOptions{Name: local.Name, Commit: site.ReleaseCommit(local)}
	if release.Commit == "" {
		return false, conflict
	}
	for _, run := range local.Runs {
		release.Runs = append(release.Runs, filepath.Join(local.Dir, run.Records))
	}
	options.Site.Results = c.Results()
	done, err := site.Freeze(options.Site, release)
	if errors.Is(err, site.ErrReleaseExists) {
		return false, conflict
	} else if err != nil {
		return false, err
	}
	if !slices.ContainsFunc(local.RunIDs(), func(id string) bool { return !slices.Contains(done.RunIDs(), id) }) {
		return done.Added > 0, nil
	}
	return done.Added > 0, leftOut(fmt.Sprintf("the branch froze release %s from other runs of its commit, and keeps their figures",
		local.Name))
}

// holds reports whether a file has the given text, however git has ended its lines.
func holds(path string, data []byte) bool {
	stored, err := os.ReadFile(path)
	return err == nil && bytes.Equal(stored, bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")))
}

// write need not be atomic: nothing in the scratch clone counts until it is pushed.
func write(path string, data []byte) error {
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, data, 0o666))
}

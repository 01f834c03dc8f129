package site

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/cespare/xxhash/v2"

	"benchpub/internal/pack"
	"benchpub/internal/store"
	"benchpub/site/page"
	"benchpub/transform/history"
)

// stored is a run as a build knows it: its manifest and its medians. Its records are read only for files that must be made.
type stored struct {
	*store.Run
	// hash changes with the run, and with whatever changes every page.
	hash   string
	listed page.Listed
	// wholePage says that its page is rendered here, and not by the viewer. judged says that its comparison is.
	wholePage, judged bool
	// profiled says that it has profiles, which only a whole page shows.
	profiled bool
	previous *stored
	// baseline finds what it is judged against.
	baseline func() ([]history.Source, error)
}

// unreadable is the error of a run or release that KeepGoing can leave out.
type unreadable struct {
	dir string
	error
}

// asUnreadable marks the history's error for a run as one that KeepGoing can leave out.
func asUnreadable(err error) error {
	if u, ok := errors.AsType[history.Unreadable](err); ok {
		return unreadable{u.Run.Dir, u.Err}
	}
	return err
}

// runDirs lists the folders in results that may hold a run.
func runDirs(results string) ([]string, error) {
	entries, err := os.ReadDir(results)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var dirs []string
	for _, entry := range entries {
		if !entry.Type().IsRegular() && !strings.HasPrefix(entry.Name(), ".") {
			dirs = append(dirs, filepath.Join(results, entry.Name()))
		}
	}
	return dirs, nil
}

// open returns the runs in some folders, oldest first, with only their manifests.
func (b *builder) open(dirs []string) ([]*stored, error) {
	runs := make([]*stored, len(dirs))
	for i, dir := range dirs {
		runs[i] = &stored{Run: &store.Run{Dir: dir}}
	}
	if err := each(runs, b.identify); err != nil {
		return nil, err
	}
	runs = slices.DeleteFunc(runs, func(s *stored) bool { return s.hash == "" })
	slices.SortStableFunc(runs, func(a, b *stored) int {
		return cmp.Or(a.Manifest.StartedAt.Compare(b.Manifest.StartedAt), cmp.Compare(a.Manifest.ID, b.Manifest.ID))
	})
	runs = slices.CompactFunc(runs, func(a, b *stored) bool { return a.hash == b.hash }) // a copied folder
	dirOf := make(map[string]string, len(runs))
	for _, s := range runs {
		if other, taken := dirOf[s.Manifest.ID]; taken {
			return nil, unreadable{s.Dir, fmt.Errorf("%s and %s are different runs with one id: remove one", other, s.Dir)}
		}
		dirOf[s.Manifest.ID] = s.Dir
	}
	return runs, nil
}

// identify leaves the hash empty for a folder that is not a run.
func (b *builder) identify(s *stored) error {
	run, err := store.Open(s.Dir)
	if err != nil && !store.IsRun(s.Dir) {
		return nil
	} else if err != nil {
		return unreadable{s.Dir, err}
	}
	figures := store.RecordsFile
	if run.IsPacked() {
		figures = pack.MediansFile
	}
	profiles := store.ProfileFiles(s.Dir)
	s.profiled = len(profiles) > 0
	sum, err := hashFiles(append(profiles, filepath.Join(s.Dir, store.ManifestFile), filepath.Join(s.Dir, figures))...)
	if err != nil {
		return unreadable{s.Dir, cmp.Or(run.Load(), err)}
	}
	run.Folder = b.folder
	s.Run, s.hash, s.listed.Manifest = run, hash(sum, b.salt), &run.Manifest
	return nil
}

var hashBuffers = sync.Pool{New: func() any { return new([32 << 10]byte) }}

func hashFiles(paths ...string) (string, error) {
	buffer := hashBuffers.Get().(*[32 << 10]byte)
	defer hashBuffers.Put(buffer)
	digest := xxhash.New()
	for _, path := range paths {
		file, err := os.Open(path)
		if err != nil {
			return "", err
		}
		// The wrapper hides File.WriteTo, which would allocate a buffer of its own.
		_, err = io.CopyBuffer(digest, struct{ io.Reader }{file}, buffer[:])
		if file.Close(); err != nil {
			return "", err
		}
	}
	return strconv.FormatUint(digest.Sum64(), 36), nil
}

// load reads and validates the whole run, as a copy.
func (s *stored) load() (*store.Run, error) {
	run := *s.Run
	if err := run.Load(); err != nil {
		return nil, unreadable{s.Dir, err}
	}
	return &run, nil
}

func storeRuns(all []*stored) []*store.Run {
	runs := make([]*store.Run, len(all))
	for i, s := range all {
		runs[i] = s.Run
	}
	return runs
}

// among returns those of all that runs names, in the order of runs.
func among(all []*stored, runs []*store.Run) []*stored {
	byRun := make(map[*store.Run]*stored, len(all))
	for _, s := range all {
		byRun[s.Run] = s
	}
	found := make([]*stored, len(runs))
	for i, run := range runs {
		found[i] = byRun[run]
	}
	return found
}

func hashes(runs []*stored) []string {
	sums := make([]string, len(runs))
	for i, s := range runs {
		sums[i] = s.hash
	}
	return sums
}

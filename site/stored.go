package site

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/cespare/xxhash/v2"
	"github.com/go-json-experiment/json"

	"benchpub/internal/pack"
	"benchpub/internal/store"
	"benchpub/schemas"
	"benchpub/site/output"
	"benchpub/site/page"
	"benchpub/site/slug"
	"benchpub/transform/history"
)

// stored is a run as a build knows it. A finished run never changes, so while
// its hash holds, its memo stands in for reading it.
type stored struct {
	// Run has only an outline of the manifest and, once the memo is known, its medians.
	*store.Run
	memo
	listed   page.Listed
	previous *stored
	// baseline finds what it is judged against.
	baseline func() ([]history.Source, error)
}

// memo is what a build remembers of a run.
type memo struct {
	Hash    string            `json:"hash"`
	Outline *schemas.Manifest `json:"outline"`
	Summary page.Summary      `json:"summary"`
	// Shape names the cells that Medians, eight bytes each, are of.
	Shape   string `json:"shape,omitempty"`
	Medians []byte `json:"medians,omitempty"`
}

func runUnit(dir string) string { return "run/" + slug.Run(filepath.Base(dir)) }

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

// open returns the runs in some folders, oldest first, with their medians.
func (b *builder) open(dirs []string) ([]*stored, error) {
	runs := make([]*stored, len(dirs))
	for i, dir := range dirs {
		runs[i] = &stored{Run: &store.Run{Dir: dir}}
	}
	if err := each(runs, b.identify); err != nil {
		return nil, err
	}
	runs = slices.DeleteFunc(runs, func(s *stored) bool { return s.Outline == nil })
	slices.SortStableFunc(runs, func(a, b *stored) int {
		return cmp.Or(a.Manifest.StartedAt.Compare(b.Manifest.StartedAt), cmp.Compare(a.Manifest.ID, b.Manifest.ID))
	})
	runs = slices.CompactFunc(runs, func(a, b *stored) bool { return a.Hash == b.Hash }) // a copied folder
	dirOf := make(map[string]string, len(runs))
	for _, s := range runs {
		if other, taken := dirOf[s.Manifest.ID]; taken {
			return nil, unreadable{s.Dir, fmt.Errorf("%s and %s are different runs with one id: remove one", other, s.Dir)}
		}
		dirOf[s.Manifest.ID] = s.Dir
	}
	return runs, each(runs, b.digest)
}

// identify leaves the outline nil for a folder that is not a run.
func (b *builder) identify(s *stored) error {
	sum, err := hashFiles(filepath.Join(s.Dir, store.ManifestFile), filepath.Join(s.Dir, store.RecordsFile))
	if err != nil && !store.IsRun(s.Dir) {
		return nil
	}
	sum = hash(sum, b.salt)
	if err != nil || json.Unmarshal(b.out.Memo(runUnit(s.Dir)), &s.memo) != nil || s.Hash != sum || s.Outline == nil || len(s.Outline.Targets) == 0 {
		run, openErr := store.Open(s.Dir)
		if err := cmp.Or(openErr, err); err != nil {
			return unreadable{s.Dir, err}
		}
		s.memo = memo{Hash: sum, Outline: outline(&run.Manifest)}
	}
	s.Manifest = *s.Outline
	s.listed.Manifest = &s.Manifest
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

// outline keeps what lists, histories and leaderboards need of a manifest.
func outline(whole *schemas.Manifest) *schemas.Manifest {
	m := *whole
	m.Cases, m.Findings, m.Notes, m.References, m.Leaderboard, m.Progress = nil, nil, nil, nil, nil, nil
	m.Targets, m.Shards, m.Views, m.Dataset.Facts, m.Judging = nil, nil, nil, nil, schemas.Judging{}
	for _, t := range whole.Targets {
		target := schemas.Target{Label: t.Label, Engine: t.Engine, Version: t.Version}
		if commit := t.Facts["commit"]; commit != "" {
			target.Facts = map[string]string{"commit": commit}
		}
		m.Targets = append(m.Targets, target)
	}
	for _, shard := range whole.Shards {
		h := shard.Host
		m.Shards = append(m.Shards, schemas.Shard{Index: shard.Index, Host: schemas.Host{CPU: h.CPU, OS: h.OS, Arch: h.Arch, Cores: h.Cores, MemoryBytes: h.MemoryBytes}})
	}
	for _, view := range whole.Views {
		if view.Kind == schemas.ViewTrend {
			m.Views = append(m.Views, schemas.View{Kind: view.Kind, Metric: view.Metric})
		}
	}
	return &m
}

// load reads and validates the whole run.
func (s *stored) load() (*store.Run, error) {
	run, err := store.Read(s.Dir)
	if err != nil {
		return nil, unreadable{s.Dir, err}
	}
	return run, nil
}

// shape is the cells of a run, without their values. Most runs share one.
type shape struct {
	Cases []schemas.Case `json:"cases"`
	Cells *pack.Cells    `json:"cells"`
}

// shapes holds the shapes of a build, by name.
type shapes struct {
	mutex sync.Mutex
	known map[string]*shape
}

// find returns a shape that this build or the last has seen, or else takes it from describe, which may be nil.
func (all *shapes) find(out *output.Folder, name string, describe func() *shape) *shape {
	all.mutex.Lock()
	defer all.mutex.Unlock()
	if s := all.known[name]; s != nil {
		return s
	}
	s, unit := new(shape), "shape/"+name
	if !out.Keep(unit, name) || json.Unmarshal(out.Memo(unit), s) != nil {
		if describe == nil {
			return nil
		}
		s = describe()
		_ = remember(out.Make(unit, name), s) // it holds nothing that JSON refuses
	}
	if all.known == nil {
		all.known = map[string]*shape{}
	}
	all.known[name] = s
	return s
}

// digest gives a run its medians: from its memo, or else by reading it.
func (b *builder) digest(s *stored) error {
	if s.Shape != "" && b.restore(s) {
		return nil
	}
	run, err := store.Open(s.Dir)
	if err == nil {
		run.Folder = b.folder
		err = run.LoadMedians()
	}
	if err != nil {
		return unreadable{s.Dir, err}
	}
	s.memo.Medians = make([]byte, 0, 8*len(run.Medians.Values))
	for _, median := range run.Medians.Values {
		s.memo.Medians = binary.LittleEndian.AppendUint64(s.memo.Medians, math.Float64bits(median))
	}
	var cases []schemas.Case
	for _, c := range run.Manifest.Cases {
		if c.WorkloadHash != "" || len(c.Policy) > 0 {
			cases = append(cases, schemas.Case{Name: c.Name, Suite: c.Suite, Target: c.Target, WorkloadHash: c.WorkloadHash, Policy: c.Policy})
		}
	}
	s.Shape = hash(run.Medians.Cells.Path(), fmt.Sprint(cases))
	b.shapes.find(b.out, s.Shape, func() *shape { return &shape{cases, run.Medians.Cells} })
	b.restore(s)
	return nil
}

// restore gives a run the medians that its memo describes, and reports whether the memo was whole.
func (b *builder) restore(s *stored) bool {
	shape := b.shapes.find(b.out, s.Shape, nil)
	if shape == nil || shape.Cells == nil || len(s.memo.Medians) != 8*len(shape.Cells.Records) {
		return false
	}
	values := make([]float64, len(shape.Cells.Records))
	for i := range values {
		values[i] = math.Float64frombits(binary.LittleEndian.Uint64(s.memo.Medians[8*i:]))
	}
	s.Manifest.Cases, s.Run.Medians = shape.Cases, &pack.Medians{Cells: shape.Cells, Values: values}
	return true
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
		sums[i] = s.Hash
	}
	return sums
}

package history

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"
	"golang.org/x/sync/errgroup"

	"benchpub/internal/pack"
	"benchpub/internal/store"
	"benchpub/schemas"
)

// DefaultTarget is the target of results that name none.
const DefaultTarget = "default"

// index numbers cells and series, so that a run is a list of numbers, and most runs share one list.
type index struct {
	// A cell is what is measured. A series is a cell measured in one way.
	cells  map[cellName]int32
	series map[seriesName]int32
	// described holds each series, with no points.
	described []Series
	shapes    map[shapeName]*shape
	byRun     map[runName]*shape
	// asked holds the cells of a candidate that is not among the runs.
	asked []*schemas.Record
}

type cellName struct{ key, platform, target, cell string }

// seriesName changes with the dataset, workload, policy or unit, so that nothing is judged across one.
type seriesName struct {
	cell int32
	work string
}

// runName stands for a run and its copies, and keeps none of their records alive.
type runName struct {
	medians *pack.Medians
	key     string
}

func newIndex() index {
	return index{
		cells: map[cellName]int32{}, series: map[seriesName]int32{},
		shapes: map[shapeName]*shape{}, byRun: map[runName]*shape{},
	}
}

type shapeName struct {
	cells    *pack.Cells
	manifest uint64
}

// shape gives the cell and the series of each of a run's records, or none for one that delivers no point.
type shape struct {
	cells, series []int32
	// hasBase says that the run also measured another commit. It skips what is the same on both sides.
	hasBase bool
}

const none = -1

// delivers reports whether a record with this median is a point. A failure is one, since it is how the commit did.
func (s *shape) delivers(record int, measured bool) bool {
	return s.cells[record] != none && (measured || !s.hasBase)
}

// Unreadable is the error of a run whose records cannot be read.
type Unreadable struct {
	Run *store.Run
	Err error
}

func (u Unreadable) Error() string { return u.Err.Error() }
func (u Unreadable) Unwrap() error { return u.Err }

func loadMedians(run *store.Run) error {
	if err := run.LoadMedians(); err != nil {
		return Unreadable{run, err}
	}
	return nil
}

// shapes reads the medians of all runs of a line, on all cores.
func (l *Line) shapes() ([]*shape, error) {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, run := range l.Runs {
		group.Go(func() error { return loadMedians(run) })
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	shapes := make([]*shape, len(l.Runs))
	for i, run := range l.Runs {
		shapes[i] = l.history.shapeOf(run)
	}
	return shapes, nil
}

// shapeOf takes a run that has its medians.
func (h *History) shapeOf(run *store.Run) *shape {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	x, own := &h.index, runName{run.Medians, run.Manifest.Key}
	if s := x.byRun[own]; s != nil {
		return s
	}
	m, digest := &run.Manifest, xxhash.New()
	targets := SeriesTargets(m)
	fmt.Fprint(digest, m.Key, "\x00", h.Platform(m), "\x00", runWork(m), targets, caseWork(m))
	name := shapeName{run.Medians.Cells, digest.Sum64()}
	if x.shapes[name] == nil {
		x.shapes[name] = h.newShape(m, run.Medians.Cells.Records, targets)
	}
	x.byRun[own] = x.shapes[name]
	return x.byRun[own]
}

// SeriesTargets maps the labels of a run's targets to those of their series. A target that was built from another
// commit, as a base is, has none. The working tree's is the same as that of an import.
func SeriesTargets(m *schemas.Manifest) map[string]string {
	targets := make(map[string]string, len(m.Targets))
	for _, target := range m.Targets {
		if len(m.Targets) == 1 || target.Label != "base" || target.Facts["commit"] == "" {
			targets[target.Label] = target.Label
		}
	}
	if len(targets) == 1 && targets["head"] != "" {
		targets["head"] = DefaultTarget
	}
	if len(m.Targets) <= 1 {
		targets[""] = cmp.Or(targets[strings.Join(m.Labels(), "")], DefaultTarget)
	}
	return targets
}

func runWork(m *schemas.Manifest) string { return m.Dataset.Hash + "\x00" + m.WorkloadHash }

// caseWork holds how each case was measured, by its name and target, where the manifest says.
func caseWork(m *schemas.Manifest) map[[2]string]string {
	work := map[[2]string]string{}
	for i := range m.Cases {
		c := &m.Cases[i]
		policy := m.SeriesPolicy(c)
		if c.WorkloadHash != "" || len(policy) > 0 {
			work[[2]string{c.Name, c.Target}] = c.WorkloadHash + fmt.Sprint(policy)
		}
	}
	return work
}

// newShape needs the mutex.
func (h *History) newShape(m *schemas.Manifest, records []*schemas.Record, targets map[string]string) *shape {
	x := &h.index
	s := &shape{cells: slices.Repeat([]int32{none}, len(records)), series: slices.Repeat([]int32{none}, len(records))}
	s.hasBase = slices.ContainsFunc(m.Targets, func(t schemas.Target) bool { return targets[t.Label] == "" })
	platform, cases := h.Platform(m), caseWork(m)
	heirs := findSuccessors(records, func() []*schemas.Record { return h.newestRecords(m) })
	for i, r := range h.currentRecords(m, heirs.records(records)) {
		target := heirs.of(targets[r.Target])
		if target == "" || r.IsTimeline() {
			continue
		}
		s.cells[i] = number(x.cells, cellName{m.Key, platform, target, r.CellKey()})
		work := cmp.Or(cases[[2]string{records[i].Case, r.Target}], cases[[2]string{records[i].Case}])
		work = strings.Join([]string{r.Unit, r.Detail().Basis, runWork(m), work}, "\x00")
		s.series[i] = number(x.series, seriesName{s.cells[i], work})
		if int(s.series[i]) == len(x.described) {
			x.described = append(x.described, Series{})
		}
		x.described[s.series[i]] = Series{
			SeriesID: schemas.SeriesID{
				Key: m.Key, Suite: r.Suite, Target: target, Platform: platform,
				Case: r.Case, Params: r.Params, Metric: r.Metric, Unit: r.Unit,
			},
			Better: r.Better, Gated: r.Gates(),
		}
	}
	return s
}

func number[K comparable](numbers map[K]int32, key K) int32 {
	n, known := numbers[key]
	if !known {
		n = int32(len(numbers))
		numbers[key] = n
	}
	return n
}

// counts returns how many cells and series have been numbered.
func (h *History) counts() (cells, series int) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	return len(h.index.cells), len(h.index.series)
}

package driver

import (
	"context"
	"errors"
	"iter"
	"math"
	"slices"
	"sync"

	"benchpub/collect/vector/dataset"
	"benchpub/collect/vector/exact"
)

// ExactName is the target that scans every row in this process.
const ExactName = "exact"

func exactDialect() *Dialect {
	return &Dialect{
		Name: ExactName, BuildModes: []BuildMode{Incremental}, ScanModes: []string{ScanStrict}, Metrics: dataset.Metrics(),
		MaxM: math.MaxInt, MaxDim: dataset.MaxDim, MaxWidth: math.MaxInt,
		RowsPerSecond: map[BuildMode]float64{Incremental: 1e7},
	}
}

// Exact is a Database in memory. It has no index, and ignores M and the search width.
type Exact struct {
	memoryNotes
	mu   sync.RWMutex
	set  *dataset.Set
	rows []dataset.Row
}

// NewExact returns an empty database for rows of the set, whose vectors it shares.
func NewExact(set *dataset.Set) *Exact { return &Exact{set: set, memoryNotes: memoryNotes{}} }

func (e *Exact) Dialect() *Dialect                       { return exactDialect() }
func (e *Exact) Info(context.Context) (Info, error)      { return Info{}, nil }
func (e *Exact) BuildIndex(context.Context, Index) error { return nil }
func (e *Exact) Settle(context.Context) (int, error)     { return len(e.rows), nil }
func (e *Exact) Remove(ctx context.Context) error        { return e.Drop(ctx) }
func (e *Exact) Ping(context.Context) error              { return nil }
func (e *Exact) Close()                                  {}

func (e *Exact) Create(ctx context.Context, _ Index, _ BuildMode) error { return e.Drop(ctx) }

func (e *Exact) Drop(context.Context) error {
	e.rows = nil
	return nil
}

func (e *Exact) Insert(_ context.Context, _ Index, rows iter.Seq[dataset.Row]) error {
	for row := range rows {
		if int(row.ID) >= e.set.Rows {
			row.Vector = slices.Clone(row.Vector)
		}
		e.mu.Lock()
		e.rows = append(e.rows, row)
		e.mu.Unlock()
	}
	return nil
}

func (e *Exact) Delete(_ context.Context, ids []int32) error {
	ids = slices.Sorted(slices.Values(ids))
	e.mu.Lock()
	defer e.mu.Unlock()
	e.rows = slices.DeleteFunc(e.rows, func(row dataset.Row) bool {
		_, found := slices.BinarySearch(ids, row.ID)
		return found
	})
	return nil
}

func (e *Exact) IndexBytes(context.Context, Index) (int64, error) {
	return 0, errors.New("an exact scan has no index")
}

func (e *Exact) TableBytes(context.Context, Index) (int64, error) {
	return 0, errors.New("an exact scan keeps nothing on disk")
}

func (e *Exact) Searcher(context.Context) (Searcher, error) { return &exactSearcher{db: e}, nil }

type exactSearcher struct {
	db     *Exact
	search Search
}

func (s *exactSearcher) Prepare(_ context.Context, search Search) error {
	s.search = search
	return nil
}

func (s *exactSearcher) Search(_ context.Context, query []float32, ids []int32) ([]int32, error) {
	s.db.mu.RLock()
	defer s.db.mu.RUnlock()
	matching := func(yield func(dataset.Row) bool) {
		for _, row := range s.db.rows {
			if s.search.Filter.Keeps(row) && !yield(row) {
				return
			}
		}
	}
	return exact.Search(ids, matching, s.search.Metric, query, s.search.K), nil
}

// Explain has nothing to warn of: scanning is what this target is for.
func (s *exactSearcher) Explain(context.Context, []float32) (Plan, error) {
	return Plan{UsesIndex: true, Summary: "exact scan"}, nil
}

func (s *exactSearcher) Close() {}

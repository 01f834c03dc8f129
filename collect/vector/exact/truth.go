package exact

import (
	"context"
	"crypto/sha256"
	"fmt"
	"math"
	"os"
	"slices"

	"github.com/go-json-experiment/json"

	"benchpub/collect/vector/dataset"
	"benchpub/internal/atomicfile"
	"benchpub/internal/cache"
)

// Truth knows the right answers to a table's queries under one filter.
type Truth struct {
	table  *dataset.Table
	filter dataset.Filter
	// Want is the length of a full answer: k, or fewer when fewer rows pass the filter.
	Want int
	// Neighbours holds each query's nearest ids.
	Neighbours [][]int32
	// reach is, for each query, the distance up to which a row counts as a neighbour.
	reach []float64
}

// NewTruth computes the right answers, or, unless afresh, reads them from the cache,
// where they are kept under a hash of all that decides them.
func NewTruth(ctx context.Context, table *dataset.Table, filter dataset.Filter, k int, afresh bool) (*Truth, error) {
	const edition = 1 // Raise it when tags or churn change their meaning.
	path, err := cache.Dir("truth", fmt.Sprintf("%x.json", sha256.Sum256(fmt.Appendln(nil, edition, table.Key(filter), k))))
	if err != nil {
		return nil, err
	}
	truth := &Truth{table: table, filter: filter}
	for range table.Select(filter) {
		truth.Want++
		if truth.Want == k {
			break
		}
	}
	if cached, err := os.ReadFile(path); !afresh && err == nil && json.Unmarshal(cached, &truth.Neighbours) == nil && truth.measureReach() {
		return truth, nil
	}
	if truth.Neighbours, err = SearchAll(ctx, table.Select(filter), table.Metric, table.Test, k); err != nil {
		return nil, err
	}
	if !truth.measureReach() {
		return nil, fmt.Errorf("%s: some distances cannot be computed in single precision; rescale the vectors", table.Name)
	}
	encoded, err := json.Marshal(truth.Neighbours)
	if err != nil {
		return nil, err
	}
	return truth, atomicfile.Write(path, encoded)
}

// measureReach reports whether Neighbours fits the table.
func (t *Truth) measureReach() bool {
	if len(t.Neighbours) != t.table.Queries {
		return false
	}
	t.reach = make([]float64, t.table.Queries)
	scratch := make([]float32, t.table.Dim)
	for query, ids := range t.Neighbours {
		farthest := math.Inf(-1)
		for _, id := range ids {
			row, found := t.table.Lookup(id, t.filter, scratch)
			if !found {
				return false
			}
			farthest = max(farthest, t.table.Metric.Distance(t.table.Test.Row(query), row.Vector))
		}
		if len(ids) != t.Want {
			return false
		}
		t.reach[query] = farthest + tolerance(t.table.Metric, farthest)
	}
	return true
}

// tolerance lets ties count. It is ann-benchmarks' 0.001, but shrinks with distances
// below 1: on data of a small scale, a fixed one would make every row a neighbour.
// An inner product has no zero for a perfect match to scale by, so it is allowed only the rounding of single precision.
func tolerance(metric dataset.Metric, distance float64) float64 {
	const rounding = 1e-14
	if metric == dataset.InnerProduct {
		return 1e-5*math.Abs(distance) + rounding
	}
	return 0.001*min(1, distance) + rounding
}

// Hits counts the ids of an answer that are as near as the k-th true neighbour; recall is that over Want.
// An answer that no search could rightly give, however approximate, is an error.
func (t *Truth) Hits(query int, ids []int32) (int, error) {
	if len(ids) > t.Want {
		return 0, fmt.Errorf("query %d returned %d rows, and at most %d can be right", query, len(ids), t.Want)
	}
	hits := 0
	var scratch []float32
	for i, id := range ids {
		if slices.Contains(ids[:i], id) {
			return 0, fmt.Errorf("query %d returned row %d twice", query, id)
		}
		if slices.Contains(t.Neighbours[query], id) {
			hits++
			continue
		}
		if scratch == nil && int(id) >= t.table.Rows {
			scratch = make([]float32, t.table.Dim)
		}
		row, found := t.table.Lookup(id, t.filter, scratch)
		if !found {
			return 0, fmt.Errorf("query %d returned row %d, which is deleted, filtered out or was never loaded", query, id)
		}
		if t.table.Metric.Distance(t.table.Test.Row(query), row.Vector) <= t.reach[query] {
			hits++
		}
	}
	return hits, nil
}

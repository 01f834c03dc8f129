package exact

import (
	"crypto/sha256"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"benchpub/collect/vector/dataset"
)

func tableOf(metric dataset.Metric, dim int, rows, queries []float32) *dataset.Table {
	return dataset.NewTable(&dataset.Set{
		Shape: dataset.Shape{Metric: metric, Rows: len(rows) / dim, Queries: len(queries) / dim, Dim: dim},
		Train: dataset.Matrix{Dim: dim, Data: rows}, Test: dataset.Matrix{Dim: dim, Data: queries},
		Hash: fmt.Sprint(metric, dim, sha256.Sum256(dataset.AppendFloats(dataset.AppendFloats(nil, rows), queries))),
	})
}

func truthOf(t *testing.T, table *dataset.Table, filter dataset.Filter, k int) *Truth {
	t.Helper()
	truth, err := NewTruth(t.Context(), table, filter, k, false)
	if err != nil {
		t.Fatal(err)
	}
	return truth
}

func TestBothScansAgreeWithSorting(t *testing.T) {
	t.Setenv("BENCHPUB_CACHE", t.TempDir())
	random := rand.New(rand.NewPCG(5, 6))
	for trial := range 63 {
		metric := dataset.Metric(dataset.Metrics()[trial/21])
		dim, k := []int{2, 31, 32, 100, 257, 784, 7000}[trial%7], 1+random.IntN(12)
		// Far from the origin, distances through dot products would lose the neighbours.
		offset := map[bool]float32{true: 1000}[metric == dataset.Euclidean]
		floats := func(vectors int) []float32 {
			data := make([]float32, vectors*dim)
			for i := range data {
				data[i] = offset + float32(random.NormFloat64())
			}
			return data
		}
		table := tableOf(metric, dim, floats(1+random.IntN(200)), floats(1+random.IntN(5))).Churned(25 * random.IntN(2))
		filter := []dataset.Filter{{}, {Kind: dataset.Uncorrelated, Percent: 3}, {Kind: dataset.Correlated, Percent: 50}}[trial%3]
		truth := truthOf(t, table, filter, k)
		for query := range table.Queries {
			distanceOf := map[int32]float64{}
			var sorted []float64
			for row := range table.Select(filter) {
				distanceOf[row.ID] = metric.Distance(table.Test.Row(query), row.Vector)
				sorted = append(sorted, distanceOf[row.ID])
			}
			slices.Sort(sorted)
			for _, ids := range [][]int32{truth.Neighbours[query], Search(nil, table.Select(filter), metric, table.Test.Row(query), k)} {
				if len(ids) != min(k, len(sorted)) {
					t.Fatalf("trial %d: %d ids for k=%d among %d rows", trial, len(ids), k, len(sorted))
				}
				for rank, id := range ids {
					if math.Abs(distanceOf[id]-sorted[rank]) > 1e-6*(1+math.Abs(sorted[rank])) {
						t.Fatalf("trial %d: rank %d is at %v, not %v", trial, rank, distanceOf[id], sorted[rank])
					}
				}
			}
		}
	}
}

func TestScoring(t *testing.T) {
	t.Setenv("BENCHPUB_CACHE", t.TempDir())
	for _, scale := range []float32{1e-6, 1, 1e6} {
		// Rows 1 and 2 tie for second place.
		table := tableOf(dataset.Euclidean, 1, []float32{scale, 2 * scale, -2 * scale, 2.01 * scale, 9 * scale}, []float32{0})
		truth := truthOf(t, table, dataset.Filter{Kind: dataset.Uncorrelated, Percent: 4}, 2)
		for _, c := range []struct {
			ids   []int32
			hits  int
			wrong string
		}{
			{[]int32{0, 1}, 2, ""}, {[]int32{2, 0}, 2, ""}, {[]int32{0, 3}, 1, ""}, {[]int32{1}, 1, ""}, {nil, 0, ""},
			{[]int32{0, 0}, 0, "twice"}, {[]int32{0, 4}, 0, "filtered out"}, {[]int32{77}, 0, "never loaded"},
			{[]int32{-1}, 0, "never loaded"}, {[]int32{0, 1, 2}, 0, "at most 2"},
		} {
			hits, err := truth.Hits(0, c.ids)
			if hits != c.hits || (err == nil) != (c.wrong == "") || err != nil && !strings.Contains(err.Error(), c.wrong) {
				t.Errorf("scale %g, answer %v: %d hits, %v", scale, c.ids, hits, err)
			}
		}
	}
}

func TestInnerProductsFavourLongVectors(t *testing.T) {
	t.Setenv("BENCHPUB_CACHE", t.TempDir())
	truth := truthOf(t, tableOf(dataset.InnerProduct, 1, []float32{1, 9, 9, 8.999, -20}, []float32{1}), dataset.Filter{}, 1)
	for id, want := range []int{0, 1, 1, 0, 0} {
		if hits, err := truth.Hits(0, []int32{int32(id)}); hits != want || err != nil {
			t.Errorf("row %d: %d hits, %v", id, hits, err)
		}
	}
}

func TestTruthIsCachedByContent(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("BENCHPUB_CACHE", dir)
	table := tableOf(dataset.Euclidean, 1, []float32{1, 2, 3}, []float32{0})
	truthOf(t, table, dataset.Filter{}, 1)
	files, _ := filepath.Glob(filepath.Join(dir, "truth", "*"))
	for cached, want := range map[string]int32{"[[2]]": 2, "[[2": 0, "[[9]]": 0, "[[1,2]]": 0} {
		if err := os.WriteFile(files[0], []byte(cached), 0o644); err != nil {
			t.Fatal(err)
		}
		if got := truthOf(t, table, dataset.Filter{}, 1).Neighbours[0][0]; got != want {
			t.Errorf("with %s cached, the neighbour is %d", cached, got)
		}
	}
	if got := truthOf(t, tableOf(dataset.Euclidean, 1, []float32{4, 2, 3}, []float32{0}), dataset.Filter{}, 1).Neighbours[0][0]; got != 1 {
		t.Errorf("other data of the same shape gave %d", got)
	}
}

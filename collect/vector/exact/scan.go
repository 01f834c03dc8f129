// Package exact finds true nearest neighbours by scanning every row, and scores answers against them.
package exact

import (
	"context"
	"iter"
	"math"
	"runtime"
	"slices"
	"sync"

	"github.com/tphakala/simd/f32"

	"benchpub/collect/vector/dataset"
)

const (
	// lanes is the width of the SIMD loop, to which vectors are padded, and kernelRows the rows that it takes at once.
	lanes      = 16
	kernelRows = 4
	// A tile of rows stays in the first-level cache while a block of queries streams from the second.
	tileFloats  = 7 << 10
	blockFloats = 200 << 10
)

type neighbour struct {
	id       int32
	distance float32
}

// nearest keeps the k nearest rows seen, nearest first.
type nearest struct {
	found []neighbour
	// bound is the distance that a row must beat.
	bound float32
}

func newNearest(k int) nearest { return nearest{make([]neighbour, 0, k), float32(math.Inf(1))} }

func (n *nearest) add(id int32, distance float32) {
	k := cap(n.found)
	n.found = n.found[:min(len(n.found), k-1)]
	at := len(n.found)
	for at > 0 && n.found[at-1].distance > distance {
		at--
	}
	n.found = slices.Insert(n.found, at, neighbour{id, distance})
	if len(n.found) == k {
		n.bound = n.found[k-1].distance
	}
}

func (n *nearest) appendIDs(ids []int32) []int32 {
	for _, found := range n.found {
		ids = append(ids, found.id)
	}
	return ids
}

// Search appends the ids of the k rows nearest to one query, on one thread.
func Search(ids []int32, rows iter.Seq[dataset.Row], metric dataset.Metric, query []float32, k int) []int32 {
	best := newNearest(k)
	for row := range rows {
		var distance float32
		switch metric {
		case dataset.Angular:
			distance = -f32.DotProduct(query, row.Vector) / float32(math.Sqrt(float64(f32.SumOfSquares(row.Vector))))
		case dataset.InnerProduct:
			distance = -f32.DotProduct(query, row.Vector)
		default:
			distance = f32.EuclideanDistance(query, row.Vector)
		}
		if distance < best.bound {
			best.add(row.ID, distance)
		}
	}
	return best.appendIDs(ids)
}

// SearchAll returns the ids of the k nearest rows for every query, nearest first, using every core.
func SearchAll(ctx context.Context, rows iter.Seq[dataset.Row], metric dataset.Metric, queries dataset.Matrix, k int) ([][]int32, error) {
	count, workers := queries.Len(), min(queries.Len(), runtime.GOMAXPROCS(0))
	blocks := workers * (1 + len(queries.Data)/blockFloats/workers)
	answers := make([][]int32, count)
	var running sync.WaitGroup
	for worker := range workers {
		running.Go(func() {
			for block := worker; block < blocks; block += workers {
				first, end := count*block/blocks, count*(block+1)/blocks
				part := newBatch(metric, queries.Dim, end-first)
				for i := first; i < end; i++ {
					part.add(int32(i), queries.Row(i))
				}
				for i, best := range scan(ctx, rows, part, k) {
					answers[first+i] = best.appendIDs(nil)
				}
			}
		})
	}
	running.Wait()
	return answers, context.Cause(ctx)
}

// A batch is copies of a few vectors, packed for the SIMD kernel. Angular ones are
// scaled to unit length, where the Euclidean order is the angular one.
type batch struct {
	metric dataset.Metric
	width  int
	data   []float32
	ids    []int32
	// halves holds a little under half of each squared length.
	halves []float32
}

func newBatch(metric dataset.Metric, dim, capacity int) *batch {
	width := (dim + lanes - 1) / lanes * lanes
	return &batch{metric, width, make([]float32, capacity*width), make([]int32, 0, capacity), make([]float32, 0, capacity)}
}

func (b *batch) vector(i int) []float32 { return b.data[i*b.width:][:b.width] }

func (b *batch) add(id int32, vector []float32) {
	padded := b.vector(len(b.ids))
	copy(padded, vector)
	if b.metric == dataset.Angular {
		f32.Scale(padded, padded, float32(1/math.Sqrt(float64(f32.SumOfSquares(padded)))))
	}
	// The margin is the most that rounding can move a sum of this many products, with the few operations after it.
	margin := float32(b.width+8) / (1 << 23)
	b.ids, b.halves = append(b.ids, id), append(b.halves, f32.SumOfSquares(padded)*(1-margin)/2)
}

func scan(ctx context.Context, rows iter.Seq[dataset.Row], queries *batch, k int) []nearest {
	best := make([]nearest, len(queries.ids))
	for i := range best {
		best[i] = newNearest(k)
	}
	tile := newBatch(queries.metric, queries.width, max(1, tileFloats/queries.width/kernelRows)*kernelRows)
	products := make([]float32, cap(tile.ids))
	for row := range rows {
		tile.add(row.ID, row.Vector)
		if len(tile.ids) == cap(tile.ids) {
			compare(best, queries, tile, products)
			tile.ids, tile.halves = tile.ids[:0], tile.halves[:0]
			if ctx.Err() != nil {
				break
			}
		}
	}
	compare(best, queries, tile, products)
	return best
}

// compare uses dot products, which are quick, only to rule rows out, unless they are the distance. They lose near
// neighbours to cancellation, so a row that may be one has its differences squared directly.
func compare(best []nearest, queries, tile *batch, products []float32) {
	for q := range best {
		query, best := queries.vector(q), &best[q]
		f32.DotProductStrided(products, tile.data, query, len(tile.ids), tile.width, tile.width)
		if queries.metric == dataset.InnerProduct {
			for r, id := range tile.ids {
				if -products[r] < best.bound {
					best.add(id, -products[r])
				}
			}
			continue
		}
		room := best.bound*best.bound/2 - queries.halves[q]
		for r, half := range tile.halves {
			if half-products[r] > room {
				continue
			}
			if distance := f32.EuclideanDistance(query, tile.vector(r)); distance < best.bound {
				best.add(tile.ids[r], distance)
			}
		}
	}
}

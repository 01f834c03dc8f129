// Package hnsw is a hierarchical navigable small world index (Malkov and
// Yashunin) over unit vectors. The same vectors in the same order give the same graph.
package hnsw

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/tphakala/simd/f32"

	"benchpub/collect/memory/queue"
)

// M is the number of links that a new vector gets. The bottom layer holds up to twice as many.
const M = 16

// Links lists a vector's neighbours in each layer that it is in, from the bottom.
type Links [][]int32

// Index finds the vectors with the greatest dot product. It is not safe for concurrent use.
type Index struct {
	vectors [][]float32
	links   []Links
	entry   int32

	// A vector has been seen in this search when its mark equals epoch.
	marks          []uint32
	epoch          uint32
	frontier, best queue.Min
}

// Restore rebuilds an index from what Links returned, refusing links that lead nowhere.
func Restore(vectors [][]float32, links []Links) (*Index, error) {
	x := &Index{vectors: vectors, links: links, marks: make([]uint32, len(links))}
	for id, layers := range links {
		if len(layers) == 0 {
			return nil, fmt.Errorf("vector %d is in no layer of the index", id)
		}
		if len(layers) > len(links[x.entry]) {
			x.entry = int32(id)
		}
		for layer, neighbours := range layers {
			for _, n := range neighbours {
				if n < 0 || int(n) >= len(links) || len(links[n]) <= layer {
					return nil, fmt.Errorf("vector %d links to %d, which is not in layer %d of the index", id, n, layer)
				}
			}
		}
	}
	return x, nil
}

// Links returns a vector's links, which the caller must not change.
func (x *Index) Links(id int32) Links { return x.links[id] }

// Add indexes a vector under the next id, choosing its links from the width nearest that a search finds.
func (x *Index) Add(vector []float32, width int) {
	id := int32(len(x.vectors))
	top := topLayer(id)
	x.vectors, x.links, x.marks = append(x.vectors, vector), append(x.links, make(Links, top+1)), append(x.marks, 0)
	if id == 0 {
		return
	}
	entryTop := len(x.links[x.entry]) - 1
	nearest := x.descend(vector, top)
	for layer := min(top, entryTop); layer >= 0; layer-- {
		nearest = x.searchLayer(vector, nearest[0], width, layer)
		x.links[id][layer] = x.diverse(nearest, M)
		for _, neighbour := range x.links[id][layer] {
			x.linkBack(neighbour, id, layer)
		}
	}
	if top > entryTop {
		x.entry = id
	}
}

// topLayer draws from a stream seeded by the id, so a restored index grows as the original would.
func topLayer(id int32) int {
	uniform := 1 - rand.New(rand.NewPCG(uint64(id), M)).Float64()
	return int(-math.Log(uniform) / math.Log(M))
}

// Search returns up to width vectors near the query, the nearest first, keyed by similarity.
func (x *Index) Search(query []float32, width int) []queue.Item {
	if len(x.vectors) == 0 {
		return nil
	}
	return x.searchLayer(query, x.descend(query, 0)[0], width, 0)
}

func (x *Index) similar(query []float32, id int32) queue.Item {
	return queue.Item{Key: float64(f32.DotProduct(query, x.vectors[id])), ID: id}
}

// descend walks greedily through the layers above the given one.
func (x *Index) descend(query []float32, to int) []queue.Item {
	nearest := []queue.Item{x.similar(query, x.entry)}
	for layer := len(x.links[x.entry]) - 1; layer > to; layer-- {
		nearest = x.searchLayer(query, nearest[0], 1, layer)
	}
	return nearest
}

func (x *Index) searchLayer(query []float32, start queue.Item, width, layer int) []queue.Item {
	x.epoch++
	if x.epoch == 0 {
		clear(x.marks)
		x.epoch = 1
	}
	x.marks[start.ID] = x.epoch
	// The frontier's keys are negated, to pop the most similar.
	x.frontier, x.best = append(x.frontier[:0], queue.Item{Key: -start.Key, ID: start.ID}), append(x.best[:0], start)
	for len(x.frontier) > 0 && -x.frontier[0].Key >= x.best[0].Key {
		for _, n := range x.links[x.frontier.Pop().ID][layer] {
			if x.marks[n] == x.epoch {
				continue
			}
			x.marks[n] = x.epoch
			if item := x.similar(query, n); x.best.Keep(item, width) {
				x.frontier.Push(queue.Item{Key: -item.Key, ID: n})
			}
		}
	}
	return x.best.Descending()
}

// diverse keeps each candidate, nearest first, that is nearer to the centre
// than to any already kept. That spends links on different directions.
func (x *Index) diverse(candidates []queue.Item, limit int) []int32 {
	kept := make([]int32, 0, limit)
	for _, c := range candidates {
		if !slices.ContainsFunc(kept, func(k int32) bool { return x.similar(x.vectors[c.ID], k).Key > c.Key }) {
			kept = append(kept, c.ID)
			if len(kept) == limit {
				break
			}
		}
	}
	return kept
}

func (x *Index) linkBack(from, to int32, layer int) {
	limit := M
	if layer == 0 {
		limit = 2 * M
	}
	links := append(x.links[from][layer], to)
	if len(links) > limit {
		var candidates queue.Min
		for _, n := range links {
			candidates.Push(x.similar(x.vectors[from], n))
		}
		links = x.diverse(candidates.Descending(), limit)
	}
	x.links[from][layer] = links
}

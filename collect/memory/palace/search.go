package palace

import (
	"context"

	"github.com/tphakala/simd/f32"

	"benchpub/collect/memory/queue"
)

// boost is the most by which pheromones raise a score. Left uncapped, a
// much-used drawer would bury better matches for every query.
const boost = 0.3

// Search returns up to k drawers, the best first, using the index if there is one.
func (p *Palace) Search(ctx context.Context, query string, k int) ([]int, error) {
	return p.search(ctx, query, k, p.index != nil)
}

// Scan is Search by brute force.
func (p *Palace) Scan(ctx context.Context, query string, k int) ([]int, error) {
	return p.search(ctx, query, k, false)
}

func (p *Palace) search(ctx context.Context, query string, k int, indexed bool) ([]int, error) {
	vectors, err := p.embedder.Embed(ctx, query)
	if err != nil {
		return nil, err
	}
	// Twice as many candidates as results give the pheromones something to choose from.
	var candidates []queue.Item
	if indexed {
		candidates = p.index.Search(vectors[0], max(p.options.SearchWidth, 2*k))
	} else {
		candidates = p.nearest(vectors[0], 2*k)
	}
	var best queue.Min
	for _, c := range candidates[:min(len(candidates), 2*k)] {
		if c.Key >= p.options.Threshold {
			c.Key *= 1 + boost*min(p.nodes[p.drawers[c.ID]].Exploitation, 1)
			best.Keep(c, k)
		}
	}
	return best.IDs(), nil
}

func (p *Palace) nearest(query []float32, count int) []queue.Item {
	var best queue.Min
	for i, id := range p.drawers {
		best.Keep(queue.Item{Key: p.cosine(id, query), ID: int32(i)}, count)
	}
	return best.Descending()
}

func (p *Palace) cosine(id int32, with []float32) float64 {
	return float64(f32.DotProduct(p.nodes[id].vector, with))
}

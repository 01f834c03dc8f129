package hnsw

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tphakala/simd/f32"

	"benchpub/collect/memory/queue"
)

func TestSearchFindsWhatAScanFinds(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	random := func() []float32 {
		v := make([]float32, 16)
		for i := range v {
			v[i] = float32(rng.NormFloat64())
		}
		f32.Normalize(v, v)
		return v
	}
	var index Index
	for range 3000 {
		index.Add(random(), 100)
	}
	hits := 0
	for range 100 {
		query := random()
		var exact queue.Min
		for id := range index.vectors {
			exact.Keep(index.similar(query, int32(id)), 10)
		}
		for _, item := range index.Search(query, 50)[:10] {
			if slices.Contains(exact, item) {
				hits++
			}
		}
	}
	if hits < 980 {
		t.Errorf("found %d of the 1000 true neighbours", hits)
	}
	for id, layers := range index.links {
		if len(layers[0]) == 0 || len(layers[0]) > 2*M {
			t.Fatalf("vector %d has %d links", id, len(layers[0]))
		}
	}
}

func TestRestoreRefusesLinksThatLeadNowhere(t *testing.T) {
	for _, links := range [][]Links{{{{1}}, {}}, {{{2}}, {{0}}}, {{{1}, {1}}, {{0}}}} {
		if _, err := Restore(make([][]float32, 2), links); err == nil {
			t.Errorf("accepted %v", links)
		}
	}
}

package checkout

import (
	"slices"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"benchpub/internal/testkit/property"
)

func TestOnlyKeepsAncestryAndItsOrder(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		graph := Graph{Commits: map[string]Commit{"0": {}}}
		var kept []string
		for i := 1; i < 25; i++ {
			parent := rapid.Map(rapid.IntRange(0, i-1), strconv.Itoa)
			graph.Commits[strconv.Itoa(i)] = Commit{Parents: rapid.SliceOfNDistinct(parent, 0, min(i, 2), rapid.ID).Draw(t, "parents")}
			if rapid.Bool().Draw(t, "kept") {
				kept = append(kept, strconv.Itoa(i))
			}
		}
		only := graph.Only(kept)
		for _, tip := range kept {
			want := slices.DeleteFunc(graph.Ancestors(tip), func(hash string) bool { return !slices.Contains(kept, hash) })
			if got := only.Ancestors(tip); !slices.Equal(got, want) {
				t.Fatalf("the ancestors of %s are %v, want %v", tip, got, want)
			}
			for _, hash := range kept {
				if only.FirstParents(tip)[hash] != graph.FirstParents(tip)[hash] {
					t.Fatalf("%s changed its place among the first parents of %s", hash, tip)
				}
			}
		}
	})
}

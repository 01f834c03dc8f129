package queue

import (
	"cmp"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"benchpub/internal/testkit/property"
)

func TestKeepGivesTheGreatestInOrder(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		limit := rapid.IntRange(1, 20).Draw(t, "limit")
		var q Min
		want := []Item{}
		for i, key := range rapid.SliceOf(rapid.IntRange(-5, 5)).Draw(t, "keys") {
			item := Item{float64(key), int32(i)}
			q.Keep(item, limit)
			want = append(want, item)
		}
		slices.SortFunc(want, func(a, b Item) int { return cmp.Or(cmp.Compare(b.Key, a.Key), cmp.Compare(b.ID, a.ID)) })
		if got := q.Descending(); !slices.Equal(got, want[:min(limit, len(want))]) {
			t.Fatalf("got %v, want the first %d of %v", got, limit, want)
		}
	})
}

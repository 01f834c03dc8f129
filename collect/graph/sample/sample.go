// Package sample keeps a bounded, even sample of a stream, which does not depend on the order of its items.
package sample

import (
	"cmp"
	"slices"

	"github.com/cespare/xxhash/v2"
)

// A Sample holds the Size items whose keys have the lowest hashes. Items with the same key count once.
type Sample[T any] struct {
	Size    int
	entries []entry[T]
}

type entry[T any] struct {
	hash uint64
	item T
}

// Add offers one item.
func (s *Sample[T]) Add(key string, item T) {
	s.entries = append(s.entries, entry[T]{xxhash.Sum64String(key), item})
	if len(s.entries) >= 2*s.Size {
		s.trim()
	}
}

func (s *Sample[T]) trim() {
	slices.SortFunc(s.entries, func(a, b entry[T]) int { return cmp.Compare(a.hash, b.hash) })
	s.entries = slices.CompactFunc(s.entries, func(a, b entry[T]) bool { return a.hash == b.hash })
	s.entries = s.entries[:min(len(s.entries), s.Size)]
}

// Items returns the sample, in the order of the hashes.
func (s *Sample[T]) Items() []T {
	s.trim()
	items := make([]T, len(s.entries))
	for i, e := range s.entries {
		items[i] = e.item
	}
	return items
}

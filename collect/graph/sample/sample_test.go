package sample

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
)

func TestTheSampleIsTheSameInAnyOrderAndWithRepeats(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, count := range []int{0, 7, 20, 1000} {
		a, b := Sample[int]{Size: 20}, Sample[int]{Size: 20}
		for i, shuffled := range random.Perm(count) {
			a.Add(strconv.Itoa(i), i)
			b.Add(strconv.Itoa(shuffled), shuffled)
			b.Add(strconv.Itoa(shuffled), shuffled)
		}
		if !slices.Equal(a.Items(), b.Items()) || len(a.Items()) != min(count, 20) {
			t.Errorf("of %d: %v and %v", count, a.Items(), b.Items())
		}
	}
}

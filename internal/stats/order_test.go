package stats

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestMedianAgreesWithSorting(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for trial := range 2000 {
		values, distinct := make([]float64, 1+random.IntN(300)), 1+random.IntN(1<<(trial%12))
		for i := range values {
			values[i] = float64(random.IntN(distinct))
		}
		sorted := slices.Sorted(slices.Values(values))
		for _, p := range []float64{0, 0.1, 0.9, 1} {
			if got, want := Select(slices.Clone(values), p), Quantile(sorted, p); got != want {
				t.Fatalf("the quantile %v of %v is %v, not %v", p, values, want, got)
			}
		}
		if want := Quantile(sorted, 0.5); Median(values) != want || Median(sorted) != want {
			t.Fatalf("the median of %v is %v, not %v", values, want, Median(values))
		}
	}
}

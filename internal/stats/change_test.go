package stats

import "testing"

func TestPercentChange(t *testing.T) {
	for _, c := range []struct{ before, after, want float64 }{{2, 3, 50}, {4, 1, -75}, {-2, -1, 50}} {
		if got := PercentChange(c.before, c.after); got == nil || *got != c.want {
			t.Errorf("%v to %v: got %v, want %v", c.before, c.after, got, c.want)
		}
	}
	for _, pair := range [][2]float64{{0, 1}, {0, 0}, {1e-300, 1e300}} {
		if got := PercentChange(pair[0], pair[1]); got != nil {
			t.Errorf("%v: got %v, want none", pair, *got)
		}
	}
}

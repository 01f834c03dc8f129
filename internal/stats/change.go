package stats

import "math"

// IsFinite reports whether x is neither infinite nor NaN.
func IsFinite(x float64) bool { return !math.IsInf(x, 0) && !math.IsNaN(x) }

// PercentChange is how far after lies from before, in percent of before's size. It is nil where that is no finite number.
func PercentChange(before, after float64) *float64 {
	change := 100 * (after - before) / math.Abs(before)
	if !IsFinite(change) {
		return nil
	}
	return &change
}

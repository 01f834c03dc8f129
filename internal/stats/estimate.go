package stats

import "math"

// Variance is an estimated variance. DF, its degrees of freedom, says how well
// it is known: the fewer, the further a result must stand out from it.
type Variance struct{ Value, DF float64 }

// Known returns a variance that is assumed rather than estimated.
func Known(value float64) Variance { return Variance{value, math.Inf(1)} }

// Plus returns the variance of a sum of independent errors, with Satterthwaite's degrees of freedom.
func (v Variance) Plus(w Variance) Variance {
	switch {
	case w.Value == 0 && v.DF > 0:
		return v
	case v.Value == 0:
		return w
	}
	sum := v.Value + w.Value
	p, q := v.Value/sum, w.Value/sum
	return Variance{sum, 1 / (p*p/v.DF + q*q/w.DF)}
}

// Estimate is a location with the variance of its error.
type Estimate struct {
	Center float64
	Error  Variance
}

// TrimmedMean averages sorted values without the given share at each end. Its
// error comes from the winsorized variance, as in Yuen's test; with a share of
// zero it is Student's. One value has no known error.
func TrimmedMean(sorted []float64, share float64) Estimate {
	cut := int(share * float64(len(sorted)))
	kept := sorted[cut : len(sorted)-cut]
	center, _ := moments(kept, kept[0], kept[len(kept)-1])
	if len(kept) < 2 {
		return Estimate{Center: center}
	}
	_, squares := moments(sorted, kept[0], kept[len(kept)-1])
	n := float64(len(kept))
	if squares < n*sameValue*sameValue {
		squares = 0
	}
	return Estimate{center, Variance{squares / (n * (n - 1)), n - 1}}
}

// Autocorrelation returns the correlation of each value with the next, after all are clamped to a range.
// It is zero for values that are all the same.
func Autocorrelation(values []float64, low, high float64) float64 {
	mean, squares := moments(values, low, high)
	if squares == 0 {
		return 0
	}
	products, previous := 0.0, 0.0
	for _, x := range values {
		distance := min(max(x, low), high) - mean
		products, previous = products+distance*previous, distance
	}
	return products / squares
}

// sameValue is the distance within which values of about one differ only by floating-point error.
const sameValue = 1e-12

// Step returns the smallest gap between sorted values of about one, infinite if
// all are equal, and whether some are tied, as they are when rounded to that step.
func Step(sorted []float64) (step float64, tied bool) {
	step = math.Inf(1)
	for i := 1; i < len(sorted); i++ {
		if gap := sorted[i] - sorted[i-1]; gap < sameValue {
			tied = true
		} else {
			step = min(step, gap)
		}
	}
	return step, tied
}

// Package stats holds the estimators and distributions behind verdicts. It
// knows nothing of records or budgets. No function accepts NaN.
package stats

import (
	"math"
	"slices"
)

// Median returns the middle of values, which it leaves alone; NaN when there are none.
func Median(values []float64) float64 {
	var few [64]float64
	return Select(append(few[:0], values...), 0.5)
}

// Select is Quantile for values in any order, which it changes.
func Select(values []float64, p float64) float64 {
	const fasterToSort = 12
	if len(values) <= fasterToSort {
		slices.Sort(values)
		return Quantile(values, p)
	}
	// Only the two around the quantile need their places.
	above := min(int(p*float64(len(values)-1))+1, len(values)-1)
	selectNth(values, above)
	greatest := 0
	for i, value := range values[:above] {
		if value > values[greatest] {
			greatest = i
		}
	}
	values[greatest], values[above-1] = values[above-1], values[greatest]
	return Quantile(values, p)
}

// selectNth is Hoare's quickselect: it puts the n-th least value at n, with none greater before it.
func selectNth(values []float64, n int) {
	for low, high := 0, len(values)-1; low < high; {
		a, b, c := values[low], values[n], values[high]
		pivot := max(min(a, b), min(max(a, b), c))
		i, j := low, high
		for i <= j {
			for values[i] < pivot {
				i++
			}
			for values[j] > pivot {
				j--
			}
			if i <= j {
				values[i], values[j] = values[j], values[i]
				i, j = i+1, j-1
			}
		}
		if j < n {
			low = i
		}
		if n < i {
			high = j
		}
	}
}

// Quantile interpolates linearly between sorted values, for p from 0 to 1; NaN when there are none.
func Quantile(sorted []float64, p float64) float64 {
	if len(sorted) == 0 {
		return math.NaN()
	}
	rank := p * float64(len(sorted)-1)
	below := int(rank)
	if float64(below) == rank {
		return sorted[below]
	}
	return sorted[below] + (rank-float64(below))*(sorted[below+1]-sorted[below])
}

// MeanStddev returns the mean and the sample standard deviation, which is zero for one value.
func MeanStddev(values []float64) (mean, stddev float64) {
	mean, squares := moments(values, math.Inf(-1), math.Inf(1))
	return mean, math.Sqrt(squares / float64(max(len(values)-1, 1)))
}

// moments returns the mean of the values, each clamped to a range, and their
// summed squared distance from it. Equal values give exactly zero.
func moments(values []float64, low, high float64) (mean, squares float64) {
	if len(values) == 0 {
		return math.NaN(), 0
	}
	origin := min(max(values[0], low), high)
	for _, x := range values {
		mean += min(max(x, low), high) - origin
	}
	mean = origin + mean/float64(len(values))
	for _, x := range values {
		distance := min(max(x, low), high) - mean
		squares += distance * distance
	}
	return mean, squares
}

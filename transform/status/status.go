// Package status says how a project stands after its history: which regressions are still open, and how it has moved overall.
package status

import (
	"cmp"
	"math"
	"slices"

	"benchpub/internal/budget"
	"benchpub/internal/stats"
	"benchpub/schemas"
	"benchpub/transform/trend"
)

// Regression is a step for the worse that has not been made good.
type Regression struct {
	// Change is the step, but its After and DeltaPct are those of the series as it is now.
	schemas.Change
	// Worsening is the logarithm of how many times worse the series is. It is infinite from or to zero.
	Worsening float64
}

// Open returns the open regression of each live series that has one, worst first.
func Open(series []*trend.Series) []Regression {
	var open []Regression
	for _, s := range series {
		if regression, found := openIn(s); found && !s.Ended {
			open = append(open, regression)
		}
	}
	slices.SortStableFunc(open, func(a, b Regression) int { return cmp.Compare(b.Worsening, a.Worsening) })
	return open
}

// worsening is the logarithm of how many times worse after is than before.
func worsening(before, after float64, better schemas.Direction) float64 {
	if before == after {
		return 0
	}
	change := math.Log1p(max(-1, (after-before)/math.Abs(before)))
	if better == schemas.Higher {
		return -change
	}
	return change
}

// isOpen reports whether the series never came back from its step i: to within half of the step, and within the default budget.
func isOpen(s *trend.Series, i int) bool {
	step := s.Changes[i]
	margin := min(worsening(step.Before, step.After, s.Better)/2, math.Log1p(budget.DefaultPct/100))
	cameBack := func(later schemas.Change) bool { return worsening(step.Before, later.After, s.Better) <= margin }
	return step.Verdict == schemas.CellRegressed && !slices.ContainsFunc(s.Changes[i+1:], cameBack)
}

// openIn measures from the first open step that is not dwarfed by another, so that 5% long ago is not blamed for 1000× last month.
func openIn(s *trend.Series) (regression Regression, found bool) {
	const dwarfed = 4
	size := func(step schemas.Change) float64 { return worsening(step.Before, step.After, s.Better) }
	var steps []schemas.Change
	largest := 0.0
	for i, step := range s.Changes {
		if isOpen(s, i) {
			steps, largest = append(steps, step), max(largest, size(step))
		}
	}
	steps = slices.DeleteFunc(steps, func(step schemas.Change) bool { return size(step) < largest/dwarfed })
	if len(steps) == 0 {
		return regression, false
	}
	regression = Regression{Change: steps[0]}
	regression.After = s.Changes[len(s.Changes)-1].After
	regression.DeltaPct = stats.PercentChange(regression.Before, regression.After)
	regression.Worsening = worsening(regression.Before, regression.After, s.Better)
	return regression, true
}

package table

import (
	"fmt"
	"math"
	"strings"

	"benchpub/collect/importer/draft"
)

// isSummary spots the cell that marks a row as a statistic of the rounds around it.
func isSummary(cell string) bool {
	return !startsWithDigit(cell) && (isStatistic(cell) || isOneOf(cell, "mean average avg median geomean total sum count all summary"))
}

// IsTotal reports whether a row's name is one that people give to the sum of the rows above it.
func IsTotal(name string) bool {
	switch strings.ToLower(strings.TrimSuffix(name, ":")) {
	case "total", "totals", "grand total", "subtotal", "overall", "aggregated", "geomean", "geometric mean":
		return true
	}
	return false
}

// SumsUp reports, with a warning, whether a row only sums up those above it. Give it every row's name and one of its figures.
// Benchmarks are named "sum" and "mean" too, so under such a name the figure must bear that out.
func (r *Rows) SumsUp(name, cell string) bool {
	value, _, err := r.Figure(cell)
	equals := func(expected float64) bool {
		tolerance := 0.002 * math.Abs(value)
		if digits, _ := splitFigure(cell); draft.Rounded(value, digits) != nil && strings.ContainsAny(digits, ".,") {
			tolerance = draft.Rounded(value, digits).Resolution / 2
		}
		return err == nil && math.Abs(value-expected) <= tolerance
	}
	isTotal := false
	switch name := strings.TrimSuffix(name, ":"); {
	case len(name) > len("geometric mean") || r.summed == 0:
	case IsTotal(name):
		isTotal = r.anyTotal || err != nil || equals(r.sum)
	case isOneOf(name, "sum all"):
		isTotal = r.summed > 1 && equals(r.sum)
	case isOneOf(name, "mean average avg"):
		isTotal = r.summed > 1 && equals(r.sum/float64(r.summed))
	}
	if isTotal && len(r.run.Warnings) == 0 {
		warning := fmt.Sprintf("%s:%d: the row %q sums up others, and was left out: rename it if it is a benchmark", r.run.File, r.Line, name)
		r.run.Warnings = append(r.run.Warnings, warning)
	}
	if !isTotal && err == nil {
		r.sum, r.summed = r.sum+value, r.summed+1
	}
	return isTotal
}

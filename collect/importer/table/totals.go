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

// totals adds up a table's first metric.
type totals struct {
	sum  float64
	rows int
}

// isTotal spots a row that sums up those above it. Benchmarks are named "sum"
// and "mean" too, so under such a name the row's figure must bear that out.
func (r *reader) isTotal(row []string, name string) bool {
	column := r.at[roleValue]
	if column < 0 {
		column = r.metrics[0].index
	}
	value, _, err := r.Figure(row[column])
	equals := func(expected float64) bool {
		tolerance := 0.002 * math.Abs(value)
		if digits, _ := splitFigure(row[column]); draft.Rounded(value, digits) != nil && strings.ContainsAny(digits, ".,") {
			tolerance = draft.Rounded(value, digits).Resolution / 2
		}
		return err == nil && r.totals.rows > 1 && math.Abs(value-expected) <= tolerance
	}
	isTotal := r.totals.rows > 0 && IsTotal(name)
	switch strings.ToLower(strings.TrimSuffix(name, ":")) {
	case "sum", "all":
		isTotal = equals(r.totals.sum)
	case "mean", "average", "avg":
		isTotal = equals(r.totals.sum / float64(r.totals.rows))
	}
	if isTotal && len(r.run.Warnings) == 0 {
		warning := fmt.Sprintf("%s:%d: the row %q sums up others, and was left out: rename it if it is a benchmark", r.run.File, r.Line, name)
		r.run.Warnings = append(r.run.Warnings, warning)
	}
	if !isTotal && err == nil {
		r.totals = totals{r.totals.sum + value, r.totals.rows + 1}
	}
	return isTotal
}

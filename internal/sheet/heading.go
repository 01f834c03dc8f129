// Package sheet lays records out as a wide CSV table that is safe to open in a
// spreadsheet, and holds the conventions by which that table reads back.
package sheet

import (
	"slices"
	"strings"

	"benchpub/schemas"
)

// ParamPrefix marks a parameter's column whose name alone would read as something else.
const ParamPrefix = "param:"

// Missing is the cell of a round that failed. An empty cell is no round at all.
const Missing = "null"

// StatusOf heads the column that gives, in a row with a status, the metric that has no result.
const StatusOf = "status_of"

// FlagSuffix follows "exact", "context" or "paired" in the heading of a column that lists the row's
// metrics of that kind. It is there for metrics whose records differ, so that their heading cannot say.
const FlagSuffix = "_metrics"

const listSeparator = "; "

// Lists reports whether a cell of such a column has the metric.
func Lists(cell, metric string) bool {
	return cell != "" && strings.Contains(listSeparator+cell+listSeparator, listSeparator+metric+listSeparator)
}

var flagNames = [...]string{"exact", "context", "paired"}

// leadingColumns come before the parameters and metrics, and trailingColumns after them.
var (
	leadingColumns  = [...]string{"run", "suite", "target", "case", "round", "at", "digest"}
	trailingColumns = [...]string{"status", StatusOf, "reason", "exact" + FlagSuffix, "context" + FlagSuffix, "paired" + FlagSuffix}
)

// IsFixed reports whether a heading is that of a column other than a parameter or metric.
func IsFixed(heading string) bool {
	heading = strings.ToLower(heading)
	return slices.Contains(leadingColumns[:], heading) || slices.Contains(trailingColumns[:], heading)
}

// Metric is what a metric's heading says, as in "time (s, lower)" or "allocs (count, lower, exact)".
type Metric struct {
	Name, Unit             string
	Better                 schemas.Direction
	Exact, Context, Paired bool
}

// flags are in the order of flagNames.
func (m *Metric) flags() [3]*bool { return [...]*bool{&m.Exact, &m.Context, &m.Paired} }

// Heading spells the metric as a column's heading.
func (m Metric) Heading() string {
	parts := []string{m.Unit, string(m.Better)}
	for i, flag := range m.flags() {
		if *flag {
			parts = append(parts, flagNames[i])
		}
	}
	return m.Name + " (" + strings.Join(parts, ", ") + ")"
}

// ParseHeading reads what Heading wrote.
func ParseHeading(heading string) (m Metric, ok bool) {
	rest, closed := strings.CutSuffix(heading, ")")
	for closed && m.Better == "" {
		comma := strings.LastIndex(rest, ", ")
		if comma < 0 {
			return m, false
		}
		word := strings.ToLower(rest[comma+2:])
		rest = rest[:comma]
		if i := slices.Index(flagNames[:], word); i >= 0 {
			*m.flags()[i] = true
		} else if m.Better.UnmarshalText([]byte(word)) != nil {
			return m, false
		}
	}
	// The name and the unit may hold parentheses of their own.
	depth := 0
	for i := len(rest) - 1; closed && i > 1; i-- {
		switch {
		case rest[i] == ')':
			depth++
		case rest[i] == '(' && depth > 0:
			depth--
		case rest[i] == '(' && rest[i-1] == ' ':
			m.Name, m.Unit = rest[:i-1], rest[i+1:]
			return m, m.Unit != ""
		}
	}
	return m, false
}

// Escape keeps a spreadsheet from running text as a formula, by the leading
// apostrophe that marks text there. It also protects space at either end.
func Escape(text string) string {
	if text == "" || strings.ContainsAny(text[:1], "=+-@'") || strings.TrimSpace(text) != text {
		return "'" + text
	}
	return text
}

// Unescape undoes Escape, and takes the space off any other cell.
func Unescape(cell string) string {
	if text, marked := strings.CutPrefix(cell, "'"); marked && Escape(text) == cell {
		return text
	}
	return strings.TrimSpace(cell)
}

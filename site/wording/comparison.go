// Package wording spells the parts of an analysis as plain text, so that every
// rendering says them alike. What it returns still has to be escaped.
package wording

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"benchpub/internal/budget"
	"benchpub/internal/phrase"
	"benchpub/internal/units"
	"benchpub/schemas"
	"benchpub/transform/compare"
	"benchpub/transform/rank"
)

// None stands where there is no value.
const None = "–"

// Value spells a measurement that may be absent.
func Value(value *float64, unit string) string {
	if value == nil {
		return None
	}
	return units.Format(*value, unit)
}

// Change spells a cell's change: in points for a score, else in percent.
func Change(c *schemas.Cell) string {
	switch {
	case showsRatio(c):
		return rank.Times(oriented(c, c.Ratio.Value))
	case c.DeltaPct != nil:
		return change(c, *c.DeltaPct)
	case c.Measured() && c.Baseline != nil && *c.Baseline == 0:
		return "from zero"
	}
	return None
}

func showsRatio(c *schemas.Cell) bool {
	return c.Ratio != nil && (c.Guard == nil || c.Guard.Points == nil)
}

// oriented turns a ratio over where that makes it read as "2× faster".
func oriented(c *schemas.Cell, ratio float64) float64 {
	if c.Ratio.Value < 1 && (c.Verdict == schemas.CellFaster || c.Verdict == schemas.CellSlower) {
		return 1 / ratio
	}
	return ratio
}

func change(c *schemas.Cell, pct float64) string {
	if c.Guard != nil && c.Guard.Points != nil && c.Baseline != nil {
		return strings.TrimSuffix(units.FormatChange(pct**c.Baseline), "%") + " pt"
	}
	return units.FormatChange(pct)
}

// Interval spells the bounds on a cell's change.
func Interval(c *schemas.Cell) string {
	switch {
	case c.DeltaLowPct == nil || c.DeltaHighPct == nil:
		return None
	case c.Method == schemas.MethodBudget:
		return "exact"
	case showsRatio(c):
		low, high := oriented(c, c.Ratio.Low), oriented(c, c.Ratio.High)
		return rank.Times(min(low, high)) + " to " + rank.Times(max(low, high))
	case c.DeltaPct != nil && (c.Guard == nil || c.Guard.Points == nil):
		return units.FormatBounds(*c.DeltaPct, *c.DeltaLowPct, *c.DeltaHighPct)
	}
	return change(c, *c.DeltaLowPct) + " to " + change(c, *c.DeltaHighPct)
}

// Guard spells a cell's limits: "15% and 500 µs", "1 pt, at least 96.6%".
func Guard(c *schemas.Cell) string {
	text, g := number(c.BudgetPct)+"%", c.Guard
	if g == nil {
		return text
	}
	if g.Points != nil {
		text = number(*g.Points) + " pt"
	}
	if g.Floor > 0 {
		text += " and " + units.Format(g.Floor, c.Unit)
	}
	if g.Min != nil {
		text += ", at least " + units.Format(*g.Min, c.Unit)
	}
	if g.Max != nil {
		text += ", at most " + units.Format(*g.Max, c.Unit)
	}
	if g.Goal != nil {
		text += ", goal " + units.Format(g.Goal.Value, c.Unit) + " " + outcome(g.Goal)
	}
	return text
}

func outcome(goal *schemas.Goal) string {
	if goal.Met {
		return "met"
	}
	return "missed"
}

func number(x float64) string { return strconv.FormatFloat(x, 'g', 6, 64) }

// Deviation spells one side's standard deviation: "14.1 µs (0.7%) in 6 samples".
func Deviation(s schemas.Spread, unit string) string {
	if s.N < 2 {
		return "only " + phrase.Count(int(s.N), "sample")
	}
	return fmt.Sprintf("%s (%.1f%%) in %d samples", units.Format(s.Stddev, unit), 100*s.CV, s.N)
}

// Verdict spells a cell's verdict.
func Verdict(verdict schemas.CellVerdict) string {
	return strings.ReplaceAll(string(verdict), "_", " ")
}

// CellVerdict spells the verdict on a cell. A rival's size or score is better or worse, not faster or slower.
func CellVerdict(c *schemas.Cell) string {
	switch speed := units.IsSpeed(c.Unit); {
	case c.Verdict == schemas.CellFaster && !speed:
		return "better"
	case c.Verdict == schemas.CellSlower && !speed:
		return "worse"
	case c.Verdict == schemas.CellAdded && c.Guard != nil && c.Guard.Goal != nil:
		return "goal " + outcome(c.Guard.Goal)
	}
	return Verdict(c.Verdict)
}

// OtherCPU warns that the sides ran on different CPU models, or is empty.
func OtherCPU(a *schemas.Analysis) string {
	if !a.OtherCPU {
		return ""
	}
	return "The sides ran on different CPUs, so counts are judged, but a change that all timings share may be the machine's."
}

// Threshold spells what a rule sets.
func Threshold(t schemas.Threshold) string {
	var parts []string
	if t.BudgetPct != nil {
		parts = append(parts, number(*t.BudgetPct)+"%")
	}
	if t.FloorMs != nil {
		parts = append(parts, "and any change under "+units.Format(*t.FloorMs/1000, "s"))
	}
	if t.BudgetPoints != nil {
		parts = append(parts, number(*t.BudgetPoints)+" pt for scores")
	}
	if t.Min != "" {
		parts = append(parts, "at least "+t.Min)
	}
	if t.Max != "" {
		parts = append(parts, "at most "+t.Max)
	}
	if t.Gate != nil && *t.Gate {
		parts = append(parts, "gated")
	} else if t.Gate != nil {
		parts = append(parts, "not gated")
	}
	return strings.Join(parts, ", ")
}

// Gate spells the rules of a comparison other than its thresholds.
func Gate(a *schemas.Analysis) string {
	var rules []string
	if metrics := a.GatedMetrics(); metrics != "" {
		rules = append(rules, "a change in "+strings.ReplaceAll(metrics, ",", " or ")+" can fail the comparison")
	}
	if a.Gate.BudgetProfile != budget.Strict {
		rules = append(rules, "budgets from the profile "+a.Gate.BudgetProfile)
	}
	if a.Gate.DivergencePolicy == compare.DivergenceAdvisory {
		rules = append(rules, "an answer that differs does not fail it")
	}
	if a.Gate.Strict {
		rules = append(rules, "both sides must be known to do the same work")
	}
	return strings.Join(rules, "; ")
}

// Elapsed spells the time that the caller says the work took, or is empty.
func Elapsed(a *schemas.Analysis) string {
	if a.ElapsedSecs == nil {
		return ""
	}
	const year = 365 * 24 * 3600
	return time.Duration(min(*a.ElapsedSecs, year) * float64(time.Second)).Round(100 * time.Millisecond).String()
}

// Side lists what is known of a side beyond its label.
func Side(s *schemas.Side) []string {
	var facts []string
	for _, target := range s.Targets {
		if target.Version != "" {
			facts = append(facts, cmp.Or(target.Engine, target.Label)+" "+target.Version)
		}
	}
	if s.Commit != "" {
		commit := fmt.Sprintf("commit %.10s", s.Commit)
		if s.Dirty {
			commit += " with changes"
		}
		facts = append(facts, commit)
	}
	for _, fact := range []string{s.Host.CPU, s.Note} {
		if fact != "" {
			facts = append(facts, fact)
		}
	}
	return facts
}

// Target names a cell's candidate where the analysis has several, and is otherwise empty.
func Target(a *schemas.Analysis, label string) string {
	if len(a.Candidate.Targets) > 1 || len(a.Baseline.Targets) > 1 {
		return label
	}
	return ""
}

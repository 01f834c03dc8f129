package markdown

import (
	"fmt"
	"slices"

	"benchpub/internal/phrase"
	"benchpub/internal/units"
	"benchpub/schemas"
	"benchpub/site/wording"
	"benchpub/transform/compare"
)

// detailedCases is the most benchmarks whose spread, other figures and query are shown.
const detailedCases = 5

// fold returns what is not shown at first. Its parts claim their room in the order of their worth, and not of their place.
func (r *report) fold(shown []*schemas.Cell) string {
	sides := r.fit(r.sides())
	if r.Verdict == schemas.VerdictNotComparable || wording.SameCode(r.Analysis) {
		return sides
	}
	rules := r.thresholds()
	means := r.geomeans()
	details := r.details(shown)
	sameCounts := 0
	rest := r.WorstFirst(func(c *schemas.Cell) bool {
		if c.Context || slices.Contains(shown, c) {
			return false
		}
		// The headline counts these, and in a large project they are most.
		if c.ReasonCode == schemas.ReasonIdentical {
			return false
		}
		// Go reports two of these for every benchmark, and they would bury its time.
		if c.Verdict == schemas.CellUnchanged && !units.IsSpeed(c.Unit) && c.Worsening() == 0 {
			sameCounts++
			return false
		}
		return true
	})
	same := ""
	if sameCounts > 0 {
		same = r.fit(fmt.Sprintf("Counts and sizes that are exactly as before: %d.\n\n", sameCounts))
	}
	return r.rows(rest) + same + means + details + sides + rules
}

func (r *report) geomeans() string {
	return r.list("", len(r.Geomeans), func(i int) string {
		m := r.Geomeans[i]
		name := phrase.Join(": ", wording.Target(r.Analysis, m.CandidateTarget), compare.MetricName(m.Metric))
		values := units.Format(m.Baseline, m.Unit) + " → " + units.Format(m.Candidate, m.Unit)
		return fmt.Sprintf("- Geometric mean of %s, over %d benchmarks: %s (%s)\n", Clip(name, nameLength), m.Cells, Clip(values, nameLength), units.FormatChange(m.DeltaPct))
	})
}

// details gives, for the benchmarks that decide the verdict, how their calls varied, the figures that are not gated, and a query.
func (r *report) details(shown []*schemas.Cell) (text string) {
	noteOn := r.CaseNotes()
	var named []string
	for _, c := range shown {
		name := r.table.Name(c)
		if c.Effect == "" || len(named) == detailedCases || slices.Contains(named, name) {
			continue
		}
		named = append(named, name)
		lines := append(r.deviations(shown, name), r.otherFigures(c)...)
		text += r.list("**"+Clip(name, nameLength)+"**\n\n", len(lines), func(i int) string { return "- " + Clip(lines[i], proseLength) + "\n" })
		if query := noteOn(c).Query; query != "" {
			text += r.fit("A query of " + Clip(name, nameLength) + ":\n\n" + Preformatted(phrase.Clip(query, queryLength)) + "\n\n")
		}
	}
	return text
}

// deviations spells how the samples varied, for each of a benchmark's metrics that did.
func (r *report) deviations(shown []*schemas.Cell, name string) (lines []string) {
	for _, c := range shown {
		if !c.Measured() || c.BaselineSpread.Stddev+c.CandidateSpread.Stddev == 0 || r.table.Name(c) != name {
			continue
		}
		before, after := wording.Deviation(c.BaselineSpread, c.Unit), wording.Deviation(c.CandidateSpread, c.Unit)
		lines = append(lines, "standard deviation of "+compare.MetricName(c.Metric)+": "+before+" → "+after)
	}
	return lines
}

// otherFigures spells the context cells of the same benchmark, such as its tails and throughput.
func (r *report) otherFigures(of *schemas.Cell) (lines []string) {
	for i := range r.Cells {
		c := &r.Cells[i]
		if !c.Context || c.Case != of.Case || c.Baseline == nil && c.Candidate == nil || r.table.Name(c) != r.table.Name(of) {
			continue
		}
		line := fmt.Sprintf("%s (not gated): %s → %s", compare.MetricName(c.Metric), wording.Value(c.Baseline, c.Unit), wording.Value(c.Candidate, c.Unit))
		if c.DeltaPct != nil {
			line += " (" + wording.Change(c) + ")"
		}
		lines = append(lines, line)
	}
	return lines
}

func (r *report) sides() string {
	line := func(title, text string) string {
		if text == "" {
			return ""
		}
		return "- **" + title + ":** " + Clip(text, proseLength) + "\n"
	}
	before, after := wording.SideTitles(r.Analysis)
	baseline, candidate := wording.SideLines(r.Analysis)
	return line(before, baseline) + line(after, candidate) +
		line("Settings that differ", wording.SettingsThatDiffer(r.Analysis)) +
		line("CPUs", wording.OtherCPU(r.Analysis)) + line("Rules", wording.Gate(r.Analysis)) + line("Time taken", wording.Elapsed(r.Analysis)) + "\n"
}

func (r *report) thresholds() string {
	if r.Rivals {
		return ""
	}
	const heading = "A benchmark regresses when it is worse by more than is allowed, and noise cannot explain that. Allowed:\n\n"
	hasScores := slices.ContainsFunc(r.Cells, func(c schemas.Cell) bool { return c.Guard != nil && c.Guard.Points != nil })
	return r.list(heading, len(r.Gate.Thresholds), func(i int) string {
		t := r.Gate.Thresholds[i]
		if !hasScores && t.BudgetPct != nil {
			t.BudgetPoints = nil
		}
		if i == 0 { // the default
			t.Scope = "any benchmark"
		}
		return "- " + Clip(t.Scope, nameLength) + ": " + Clip(wording.Threshold(t), nameLength) + "\n"
	})
}

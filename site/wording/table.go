package wording

import (
	"cmp"
	"fmt"
	"slices"

	"benchpub/internal/phrase"
	"benchpub/schemas"
	"benchpub/transform/compare"
)

// Matters reports whether a cell belongs in a short report: it decides the verdict, or it changed. Between rivals all do.
func Matters(a *schemas.Analysis, c *schemas.Cell) bool {
	changed := []schemas.CellVerdict{schemas.CellImproved, schemas.CellAccepted}
	hasGoal := c.Guard != nil && (c.Guard.Goal != nil || c.Baseline == nil && (c.Guard.Min != nil || c.Guard.Max != nil))
	return c.Effect != "" || hasGoal || !c.Context && (a.Rivals || slices.Contains(changed, c.Verdict))
}

// Table spells cells as rows, in the same columns for the terminal and for Markdown.
type Table struct {
	analysis *schemas.Analysis
	names    compare.Names
}

// NewTable prepares to spell an analysis's cells.
func NewTable(a *schemas.Analysis) Table { return Table{a, compare.NamesOf(a)} }

// Name is a cell's benchmark.
func (t Table) Name(c *schemas.Cell) string { return t.names.Of(c) }

// Heading names the columns: two of text, then figures, then the result.
func (t Table) Heading() []string {
	a := t.analysis
	interval := fmt.Sprintf("%.4g%% interval", a.ConfidencePct)
	if a.Rivals {
		return []string{"Benchmark", "Metric", cmp.Or(a.Baseline.Label, "Baseline"), cmp.Or(a.Candidate.Label, "Candidate"), "Ratio", interval, "Tie within", "Result"}
	}
	return []string{"Benchmark", "Metric", "Before", "After", "Change", interval, "Allowed", "Result"}
}

// Row spells one cell, without its reason.
func (t Table) Row(c *schemas.Cell) []string {
	result := Result(c)
	if c.Context {
		result += " (not gated)"
	}
	return []string{t.Name(c), c.Metric, Value(c.Baseline, c.Unit), Value(c.Candidate, c.Unit), Change(c), Interval(c), Guard(c), result}
}

// Result spells a cell's verdict for someone who has not read the manual.
func Result(c *schemas.Cell) string {
	switch {
	case c.ReasonCode == schemas.ReasonIdentical:
		return "same code"
	case c.Verdict == schemas.CellInconclusive && c.Effect != "":
		return "worth a look"
	}
	return cmp.Or(plainResults[c.Verdict], CellVerdict(c))
}

var plainResults = map[schemas.CellVerdict]string{
	schemas.CellInconclusive: "undecided", schemas.CellDiverged: "different answer", schemas.CellNotApplicable: "not judged",
}

// SideTitles name the two sides alike in every rendering.
func SideTitles(a *schemas.Analysis) (baseline, candidate string) {
	if a.Rivals {
		return "Baseline", "Compared with it"
	}
	return "Before", "After"
}

// SideLines spell both sides. The labels of a check's, base and head, would only repeat their titles.
func SideLines(a *schemas.Analysis) (baseline, candidate string) {
	if a.Reproduce != "" {
		return phrase.Join(" · ", Side(&a.Baseline)...), phrase.Join(" · ", Side(&a.Candidate)...)
	}
	return labelled(&a.Baseline), labelled(&a.Candidate)
}

func labelled(s *schemas.Side) string {
	return phrase.Join(" · ", slices.Insert(Side(s), 0, s.Label)...)
}

// ToAccept returns the lines of a commit's message that would accept all of an analysis's regressions that can be:
// one for each benchmark or, where that would be a long list, one for them all.
func ToAccept(a *schemas.Analysis) (trailers []string) {
	const mostLines, mostBytes = 10, 1500
	if a.Baseline.Commit == "" || a.Baseline.Commit == a.Candidate.Commit && a.Reproduce == "" {
		return nil
	}
	size := 0
	for _, c := range a.WorstFirst(func(c *schemas.Cell) bool { return c.Effect != "" && compare.Acceptable(c) }) {
		trailer := schemas.AcceptTrailer + ": " + c.Case
		if slices.Contains(trailers, trailer) {
			continue
		}
		trailers, size = append(trailers, trailer), size+len(trailer)
		if len(trailers) > mostLines || size > mostBytes {
			return []string{schemas.AcceptTrailer + ": *"}
		}
	}
	return trailers
}

// SameCode reports whether nothing was measured, because both sides run the same code.
func SameCode(a *schemas.Analysis) bool {
	return len(a.Cells) > 0 && !slices.ContainsFunc(a.Cells, func(c schemas.Cell) bool { return c.ReasonCode != schemas.ReasonIdentical })
}

package compare

import (
	"slices"
	"strings"

	"benchpub/schemas"
)

const mostOffenders = 5

// Summarize gives an analysis in brief.
func Summarize(a *schemas.Analysis) *schemas.Summary {
	s := &schemas.Summary{
		SchemaVersion: schemas.SummaryVersion, Verdict: a.Verdict, OverallVerdict: a.Verdict, Headline: a.Headline,
		BaselineLabel: a.Baseline.Label, CandidateLabel: a.Candidate.Label, Slug: a.Slug,
		BudgetProfile: a.Gate.BudgetProfile, DivergencePolicy: a.Gate.DivergencePolicy, GatedMetric: a.GatedMetrics(),
		ElapsedSecs: a.ElapsedSecs, Counts: a.Counts, RegressedCells: a.Counts[schemas.CellRegressed], Warnings: a.Warnings,
		SensitivityPct: a.SensitivityPct, PerTier: []schemas.TierTotals{}, DivergedOps: []string{}, WorstOffenders: []schemas.Offender{},
	}
	if a.Verdict == schemas.VerdictNotComparable {
		s.NotComparableReason = strings.TrimPrefix(a.Headline, notComparable)
	}
	noteOn := a.CaseNotes()
	counts := map[caseKey]schemas.Counts{}
	for _, cells := range a.ByCase() {
		tally := schemas.Counts{}
		for i := range cells {
			if cell := &cells[i]; !cell.Context {
				tally[cell.Verdict]++
				if cell.Measured() {
					s.ComparableCells++
				}
			}
		}
		counts[caseKey{cells[0].Suite, cells[0].Case}] = tally
		if tally[schemas.CellDiverged] > 0 {
			s.DivergedOps = append(s.DivergedOps, cells[0].Case)
		}
		countCase(&s.Totals, tally)
		if tier := noteOn(&cells[0]).Tier; tier != "" {
			at := slices.IndexFunc(s.PerTier, func(t schemas.TierTotals) bool { return t.Tier == tier })
			if at < 0 {
				at, s.PerTier = len(s.PerTier), append(s.PerTier, schemas.TierTotals{Tier: tier})
			}
			countCase(&s.PerTier[at].Counts, tally)
		}
	}
	slices.SortFunc(s.PerTier, func(x, y schemas.TierTotals) int { return strings.Compare(x.Tier, y.Tier) })
	for _, cell := range a.WorstFirst(func(c *schemas.Cell) bool { return c.Effect == schemas.VerdictRegressed }) {
		key := caseKey{cell.Suite, cell.Case}
		if tally, unlisted := counts[key]; unlisted && len(s.WorstOffenders) < mostOffenders {
			delete(counts, key)
			s.WorstOffenders = append(s.WorstOffenders, schemas.Offender{
				Op: cell.Case, Suite: cell.Suite, Tier: noteOn(cell).Tier,
				Diverged: tally[schemas.CellDiverged] > 0, RegressedCells: tally[schemas.CellRegressed],
				Metric: cell.Metric, Verdict: cell.Verdict, DeltaPct: cell.DeltaPct,
			})
		}
	}
	return s
}

// countCase files a case under the worst verdict of its cells. One that passes
// in part is a pass, though it was added or skipped in another.
func countCase(t *schemas.Totals, tally schemas.Counts) {
	for _, bucket := range [...]struct {
		verdict schemas.CellVerdict
		count   *int
	}{
		{schemas.CellDiverged, &t.Diverged}, {schemas.CellRegressed, &t.Regressed}, {schemas.CellFailed, &t.Failed},
		{schemas.CellInconclusive, &t.Inconclusive}, {schemas.CellRemoved, &t.Removed}, {schemas.CellNotApplicable, &t.NotApplicable},
		{schemas.CellImproved, &t.Pass}, {schemas.CellUnchanged, &t.Pass}, {schemas.CellAccepted, &t.Pass},
		{schemas.CellFaster, &t.Pass}, {schemas.CellSlower, &t.Pass}, {schemas.CellTied, &t.Pass},
		{schemas.CellAdded, &t.Added}, {schemas.CellSkipped, &t.Skipped},
	} {
		if tally[bucket.verdict] > 0 {
			*bucket.count++
			return
		}
	}
}

package compare

import (
	"fmt"
	"slices"
	"strings"

	"benchpub/internal/phrase"
	"benchpub/internal/units"
	"benchpub/schemas"
)

// rivals reports whether a matchup sets different engines side by side, with no gate asked for.
func (c *comparison) rivals(m matchup) bool {
	judging := c.judging()
	gated := judging.BudgetPct != nil || judging.Thresholds != ""
	return !gated && m.baseline != nil && m.candidate != nil && differ(m.baseline.Engine, m.candidate.Engine)
}

// ranked reports whether the run's leaderboard ranks a record, as it does a speed at equal recall.
func (c *comparison) ranked(r *schemas.Record) bool {
	board := c.candidate.Manifest.Leaderboard
	return board != nil && c.Gate.GatedMetric == "" && slices.Contains(board.Metrics, r.Metric) && board.Selects(r.Case, r.Params)
}

// bestFigures returns the ranked figures that are derived from a sweep of settings, where a gate holds different engines to them.
func (c *comparison) bestFigures() (figures []pair) {
	for _, p := range c.pairs {
		m := c.matchups[p.matchup]
		if m.baseline == nil || m.candidate == nil || !differ(m.baseline.Engine, m.candidate.Engine) || c.rivals(m) {
			continue
		}
		if p.record().Context && c.ranked(p.record()) {
			figures = append(figures, p)
		}
	}
	return figures
}

// gatedAtBest reports whether one of those figures stands for a pair: the pair is in its case, or is one of the settings
// that it was chosen from. The pair is then context, since one setting is not the same work in two engines.
func gatedAtBest(p pair, figures []pair) bool {
	r := p.record()
	return slices.ContainsFunc(figures, func(figure pair) bool {
		best := figure.record()
		chosenFrom := len(best.Params) > 0 && r.Unit == best.Unit && r.Params.Contains(best.Params)
		return figure.matchup == p.matchup && (r.Case == best.Case || chosenFrom)
	})
}

// judgeRivals restates the cells between rivals: only an answer can fail them. Where
// the run has a ranking, the same cells count here as there, so that the two agree.
func (c *comparison) judgeRivals() {
	for i, m := range c.matchups {
		if !c.rivals(m) {
			continue
		}
		c.Rivals = true
		byRanking := slices.ContainsFunc(c.pairs, func(p pair) bool { return int(p.matchup) == i && c.ranked(p.record()) })
		for j, p := range c.pairs {
			cell := &c.Cells[j]
			answerAtFault := cell.Verdict == schemas.CellDiverged || outcomeOf(p.candidate) == wrong
			switch {
			case int(p.matchup) != i, cell.ReasonCode == schemas.ReasonMissedTarget:
			case answerAtFault && outcomeOf(p.baseline) == wrong && !cell.Context:
				cell.Effect = schemas.VerdictRegressed
			case !answerAtFault:
				if byRanking {
					cell.Context = !c.ranked(p.record())
				}
				restate(cell, p)
			}
		}
	}
}

func restate(cell *schemas.Cell, p pair) {
	doubtful := cell.Effect != "" && (!cell.Measured() || cell.Verdict == schemas.CellFailed || cell.ReasonCode == schemas.ReasonFailedCalls)
	// A rival skips what it lacks, and had nothing to drop.
	doubtful = doubtful && cell.Verdict != schemas.CellSkipped
	cell.Effect = ""
	if doubtful {
		settle(cell, cell.Verdict, schemas.VerdictAdvisory, cell.Reason)
	}
	if doubtful || !cell.Measured() {
		return
	}
	bounded := cell.DeltaLowPct != nil
	if bounded && *cell.Baseline > 0 && *cell.Candidate > 0 {
		cell.Ratio = &schemas.Ratio{Value: 1 + *cell.DeltaPct/100, Low: max(1+*cell.DeltaLowPct/100, 0), High: 1 + *cell.DeltaHighPct/100}
	}
	apart := cell.Verdict != schemas.CellInconclusive || bounded && *cell.DeltaLowPct**cell.DeltaHighPct > 0
	switch {
	case cell.Verdict == schemas.CellUnchanged:
		cell.Verdict = schemas.CellTied
	case !apart:
		cell.Reason = withSettings(cell, p)
		return
	case cell.Worsening() > 0:
		cell.Verdict = schemas.CellSlower
	default:
		cell.Verdict = schemas.CellFaster
	}
	cell.Reason, cell.ReasonCode = "", ""
	cell.Reason = withSettings(cell, p)
}

// withSettings puts before a cell's reason the settings at which each side reached a derived figure.
func withSettings(cell *schemas.Cell, p pair) string {
	before, after := p.baseline.Detail().Reason, p.candidate.Detail().Reason
	if before == "" || after == "" {
		return cell.Reason
	}
	return strings.TrimSuffix(fmt.Sprintf("%s %s; %s %s; %s", cell.BaselineTarget, before, cell.CandidateTarget, after, cell.Reason), "; ")
}

// standings spells how each rival did: "neo4j against falkordb is slower in 10 results, tied in 2".
func (c *comparison) standings() string {
	var parts []string
	for i, m := range c.matchups {
		if !c.rivals(m) {
			continue
		}
		counts, speed := schemas.Counts{}, true
		for j := range c.Cells {
			if cell := &c.Cells[j]; int(c.pairs[j].matchup) == i && !cell.Context && cell.Measured() {
				counts[cell.Verdict]++
				speed = speed && units.IsSpeed(cell.Unit)
			}
		}
		words := [...]string{"faster", "slower", "tied", "undecided"}
		if !speed {
			words[0], words[1] = "better", "worse"
		}
		var outcomes []string
		for k, verdict := range [...]schemas.CellVerdict{schemas.CellFaster, schemas.CellSlower, schemas.CellTied, schemas.CellInconclusive} {
			if counts[verdict] > 0 {
				outcomes = append(outcomes, words[k]+" in "+phrase.Count(counts[verdict], "result"))
			}
		}
		names := [...]string{m.candidate.Label, m.baseline.Label}
		if names[0] == names[1] {
			names = [...]string{m.candidate.Engine, m.baseline.Engine}
		}
		if len(outcomes) > 0 {
			parts = append(parts, fmt.Sprintf("%.80s against %.80s is %s", names[0], names[1], strings.Join(outcomes, ", ")))
		}
	}
	if most := 3; len(parts) > most {
		parts = append(parts[:most], fmt.Sprintf("and %d more", len(parts)-most))
	}
	return strings.Join(parts, "; ")
}

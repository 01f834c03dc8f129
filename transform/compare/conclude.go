package compare

import (
	"math"
	"slices"
	"strings"

	"benchpub/internal/stats"
	"benchpub/schemas"
)

// conclude rolls the cells up into the overall verdict.
func (c *comparison) conclude(refusal string) {
	c.Counts = schemas.Counts{}
	var sensitivities []float64
	var judged, failing, doubtful int
	for i := range c.Cells {
		cell := &c.Cells[i]
		if c.isJudged(cell) {
			judged++
		}
		if cell.Context {
			continue
		}
		c.Counts[cell.Verdict]++
		if cell.SensitivityPct != nil && cell.Method != schemas.MethodBudget {
			sensitivities = append(sensitivities, *cell.SensitivityPct)
		}
		switch cell.Effect {
		case schemas.VerdictRegressed:
			failing++
		case schemas.VerdictAdvisory:
			doubtful++
		}
	}
	c.SensitivityPct = c.medianSensitivity(sensitivities)
	if refusal == "" && judged == 0 && failing+len(c.faults) == 0 {
		refusal = c.refuseUnjudged()
	}
	switch {
	case refusal != "":
		c.Verdict, c.Headline = schemas.VerdictNotComparable, notComparable+strings.TrimSuffix(refusal, ".")+"."
		return
	case failing+len(c.faults) > 0:
		c.Verdict = schemas.VerdictRegressed
	case doubtful+len(c.doubts) > 0 || judged == 0:
		c.Verdict = schemas.VerdictAdvisory
	default:
		c.Verdict = schemas.VerdictPass
	}
	c.Headline = c.headline(judged)
	c.Geomeans = geomeans(c.Cells)
}

func (c *comparison) isJudged(cell *schemas.Cell) bool {
	if c.alone() {
		return cell.Candidate != nil && (hasTarget(*cell) || hasGoal(*cell))
	}
	return !cell.Context && (cell.Measured() || cell.ReasonCode == schemas.ReasonIdentical)
}

// refuseUnjudged says why nothing could be judged among cells that both sides measured. It is empty if there are none.
func (c *comparison) refuseUnjudged() string {
	var first *schemas.Cell
	for i, p := range c.pairs {
		cell := &c.Cells[i]
		if cell.Verdict == schemas.CellDiverged && !cell.Context {
			return ""
		}
		shared := p.measured() || cell.Verdict == schemas.CellNotApplicable && p.baseline != nil
		if shared && (first == nil || first.Context && !cell.Context) {
			first = cell
		}
	}
	switch {
	case first == nil:
		return ""
	case first.Verdict == schemas.CellNotApplicable:
		return "nothing can be judged. " + NamesOf(c.Analysis).Sentence(first)
	}
	return "the sides share only figures that do not gate, such as " + NamesOf(c.Analysis).subject(first) + "; --gated-metric chooses one"
}

// medianSensitivity is that of the cells with noise, since counts would flatter a report. Without any, it is the counts'.
func (c *comparison) medianSensitivity(noisy []float64) *float64 {
	if len(noisy) > 0 {
		return new(stats.Median(noisy))
	}
	var exact []float64
	for i := range c.Cells {
		if cell := &c.Cells[i]; !cell.Context && cell.SensitivityPct != nil {
			exact = append(exact, *cell.SensitivityPct)
		}
	}
	return finite(stats.Median(exact))
}

const notComparable = "Not comparable: "

// geomeans covers only gated cells that were judged, so that adding, removing or failing one moves nothing.
func geomeans(all []schemas.Cell) []schemas.Geomean {
	var means []schemas.Geomean
	index := map[schemas.Geomean]int{}
	for i := range all {
		cell := &all[i]
		if cell.Context || !cell.Measured() || *cell.Baseline <= 0 || *cell.Candidate <= 0 {
			continue
		}
		key := schemas.Geomean{CandidateTarget: cell.CandidateTarget, Metric: cell.Metric, Unit: cell.Unit, Better: cell.Better}
		at, found := index[key]
		if !found {
			at, index[key], means = len(means), len(means), append(means, key)
		}
		means[at].Cells++
		means[at].Baseline += math.Log(*cell.Baseline)
		means[at].Candidate += math.Log(*cell.Candidate)
	}
	for i := range means {
		m := &means[i]
		m.Baseline = min(math.Exp(m.Baseline/float64(m.Cells)), math.MaxFloat64)
		m.Candidate = min(math.Exp(m.Candidate/float64(m.Cells)), math.MaxFloat64)
		m.DeltaPct = min(100*(m.Candidate/m.Baseline-1), math.MaxFloat64)
	}
	return slices.DeleteFunc(means, func(m schemas.Geomean) bool { return m.Cells < 2 })
}

package compare

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"benchpub/internal/stats"
	"benchpub/internal/units"
	"benchpub/schemas"
)

// conclude rolls the cells up into the overall verdict.
func (c *comparison) conclude(refusal string) {
	c.Counts = schemas.Counts{}
	failing, doubtful := schemas.Counts{}, schemas.Counts{}
	var sensitivities []float64
	judged := 0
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
			failing[cell.Verdict]++
		case schemas.VerdictAdvisory:
			doubtful[cell.Verdict]++
		}
	}
	c.SensitivityPct = c.medianSensitivity(sensitivities)
	if refusal == "" && judged == 0 && len(failing)+len(c.faults) == 0 {
		refusal = c.refuseUnjudged()
	}
	var reason string
	switch {
	case refusal != "":
		c.Verdict, c.Headline = schemas.VerdictNotComparable, notComparable+strings.TrimSuffix(refusal, ".")+"."
		return
	case len(failing) > 0:
		worst := c.WorstFirst(func(cell *schemas.Cell) bool { return cell.Effect == schemas.VerdictRegressed })[0]
		c.Verdict, reason = schemas.VerdictRegressed, c.tally(failing)+"; the worst is "+offence(worst)
	case len(c.faults) > 0:
		c.Verdict, reason = schemas.VerdictRegressed, c.faults[0]
	case len(c.doubts) > 0:
		c.Verdict, reason = schemas.VerdictAdvisory, cmp.Or(c.standings(), "no regression was found")+", but "+c.doubts[0]
	case judged == 0:
		c.Verdict, reason = schemas.VerdictAdvisory, join("no cell could be judged", c.tally(doubtful))
	case len(doubtful) > 0:
		c.Verdict, reason = schemas.VerdictAdvisory, cmp.Or(c.standings(), "no regression was found")+", but "+c.doubtsAmongCells(doubtful)
	default:
		c.Verdict, reason = schemas.VerdictPass, c.whyPass(judged)
	}
	c.Headline = c.headline(reason)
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
		return "no cell can be judged, such as " + offence(first)
	}
	return "no cell that the sides share is gated, such as " + title(first) + "; --gated-metric chooses one"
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

func (c *comparison) doubtsAmongCells(doubtful schemas.Counts) string {
	looks := c.WorstFirst(func(cell *schemas.Cell) bool { return cell.Effect != "" && cell.Verdict == schemas.CellInconclusive })
	switch {
	case len(looks) == 0:
		return c.tally(doubtful)
	case looks[0].ReasonCode == schemas.ReasonSlowRounds:
		return c.tally(doubtful) + "; " + title(looks[0]) + " is far slower in some rounds"
	case looks[0].ReasonCode == schemas.ReasonFailedCalls || looks[0].DeltaPct == nil:
		return c.tally(doubtful)
	}
	return fmt.Sprintf("%s; the furthest over its budget is %s, at %s", c.tally(doubtful), title(looks[0]), units.FormatChange(*looks[0].DeltaPct))
}

func (c *comparison) whyPass(judged int) string {
	if standings := c.standings(); standings != "" {
		return standings
	}
	if c.alone() {
		targets := len(c.WorstFirst(func(cell *schemas.Cell) bool { return cell.Candidate != nil && hasTarget(*cell) }))
		if targets == 0 {
			return ""
		}
		return "every absolute target is met, in " + cells(targets)
	}
	reason := "no regression in " + cells(judged-c.Counts[schemas.CellAccepted])
	if improved := c.Counts[schemas.CellImproved]; improved > 0 {
		reason += fmt.Sprintf(", and %d improved", improved)
	}
	return reason + c.sensitivity()
}

func (c *comparison) headline(reason string) string {
	verdict := strings.ToUpper(string(c.Verdict[:1])) + string(c.Verdict[1:])
	if c.OtherCPU {
		verdict += ", on different CPUs"
	}
	if accepted := c.Counts[schemas.CellAccepted]; accepted > 0 {
		reason = join(reason, cells(accepted)+" regressed and accepted")
	}
	return verdict + ": " + strings.TrimSuffix(join(reason, c.goals()), ".") + "."
}

func join(first, second string) string {
	if first == "" || second == "" {
		return first + second
	}
	return first + "; " + second
}

const notComparable = "Not comparable: "

func cells(count int) string {
	if count == 1 {
		return "1 cell"
	}
	return fmt.Sprintf("%d cells", count)
}

// tally spells some of the gated cells: "2 of 40 cells regressed, 1 failed".
func (c *comparison) tally(counts schemas.Counts) string {
	total := 0
	for _, count := range c.Counts {
		total += count
	}
	var parts []string
	for _, verdict := range schemas.CellVerdicts() {
		count := counts[verdict]
		if count == 0 {
			continue
		}
		phrase, be := string(verdict), "are "
		if count == 1 {
			be = "is "
		}
		switch verdict {
		case schemas.CellInconclusive:
			phrase = be + phrase
		case schemas.CellRemoved:
			phrase = be + "gone"
		case schemas.CellNotApplicable:
			phrase = "could not be judged"
		}
		if parts == nil {
			phrase = "of " + cells(total) + " " + phrase
		}
		parts = append(parts, fmt.Sprintf("%d %s", count, phrase))
	}
	return strings.Join(parts, ", ")
}

func title(cell *schemas.Cell) string { return fmt.Sprintf("%.200s %.80s", cell.Name(), cell.Metric) }

func offence(cell *schemas.Cell) string {
	name := title(cell)
	switch {
	case cell.Reason != "":
		return fmt.Sprintf("%s (%.200s)", name, cell.Reason)
	case cell.DeltaPct != nil:
		return name + ", at " + units.FormatChange(*cell.DeltaPct)
	}
	return fmt.Sprintf("%s, from %s to %s", name, units.Format(*cell.Baseline, cell.Unit), units.Format(*cell.Candidate, cell.Unit))
}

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
		m.Baseline, m.Candidate = min(math.Exp(m.Baseline/float64(m.Cells)), math.MaxFloat64), min(math.Exp(m.Candidate/float64(m.Cells)), math.MaxFloat64)
		m.DeltaPct = min(100*(m.Candidate/m.Baseline-1), math.MaxFloat64)
	}
	return slices.DeleteFunc(means, func(m schemas.Geomean) bool { return m.Cells < 2 })
}

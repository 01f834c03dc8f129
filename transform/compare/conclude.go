package compare

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"benchpub/internal/units"
	"benchpub/schemas"
)

// conclude rolls the cells up into the overall verdict.
func (c *comparison) conclude(refusal string) {
	c.Counts = schemas.Counts{}
	failing, doubtful := schemas.Counts{}, schemas.Counts{}
	judged := 0
	for i := range c.Cells {
		cell := &c.Cells[i]
		if cell.Guard != nil && cell.Candidate != nil && hasGoal(*cell) && c.alone() || !cell.Context && cell.Measured() {
			judged++
		}
		if cell.Context {
			continue
		}
		c.Counts[cell.Verdict]++
		switch cell.Effect {
		case schemas.VerdictRegressed:
			failing[cell.Verdict]++
		case schemas.VerdictAdvisory:
			doubtful[cell.Verdict]++
		}
	}
	switch {
	case refusal != "":
		c.Verdict, c.Headline = schemas.VerdictNotComparable, notComparable+refusal
	case len(failing) > 0:
		worst := c.WorstFirst(func(cell *schemas.Cell) bool { return cell.Effect == schemas.VerdictRegressed })[0]
		c.Verdict, c.Headline = schemas.VerdictRegressed, fmt.Sprintf("Regressed: %s; the worst is %s", c.tally(failing), offence(worst))
	case len(c.faults) > 0:
		c.Verdict, c.Headline = schemas.VerdictRegressed, "Regressed: "+c.faults[0]
	case len(c.doubts) > 0:
		c.Verdict, c.Headline = schemas.VerdictAdvisory, "Advisory: no regression was found, but "+c.doubts[0]
	case judged == 0:
		c.Verdict, c.Headline = schemas.VerdictAdvisory, "Advisory: no cell could be judged"
		if delete(doubtful, schemas.CellNotApplicable); len(doubtful) > 0 {
			c.Headline += "; " + c.tally(doubtful)
		}
	case len(doubtful) > 0:
		c.Verdict, c.Headline = schemas.VerdictAdvisory, "Advisory: no regression was found, but "+c.tally(doubtful)
		if over := c.WorstFirst(undecidedOverBudget); len(over) > 0 {
			c.Headline += fmt.Sprintf("; the furthest over its budget is %s, at %s", title(over[0]), units.FormatChange(*over[0].DeltaPct))
		}
	case c.alone():
		c.Verdict, c.Headline = schemas.VerdictPass, fmt.Sprintf("Pass: every absolute target is met, in %s", cells(judged))
	default:
		c.Verdict, c.Headline = schemas.VerdictPass, "Pass: no regression in "+cells(judged)
		if improved := c.Counts[schemas.CellImproved]; improved > 0 {
			c.Headline += fmt.Sprintf(", and %d improved", improved)
		}
	}
	if accepted := c.Counts[schemas.CellAccepted]; accepted > 0 {
		c.Headline += fmt.Sprintf("; %s regressed and accepted", cells(accepted))
	}
	c.Headline = strings.TrimSuffix(c.Headline, ".") + "."
	c.Geomeans = geomeans(c.Cells)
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

func undecidedOverBudget(cell *schemas.Cell) bool {
	return cell.Effect != "" && cell.Verdict == schemas.CellInconclusive && cell.DeltaPct != nil && cell.Worsening() > 0 && math.Abs(*cell.DeltaPct) > cell.BudgetPct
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

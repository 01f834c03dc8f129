package compare

import (
	"slices"
	"strings"

	"benchpub/internal/budget"
	"benchpub/schemas"
)

// notRecorded is the status of a record that stands in for a gated metric. It is never stored.
const notRecorded schemas.Status = "not_recorded"

// addMissingGatedCells makes sure that a case that lacks the chosen metric, on
// one side or both, is seen to be unjudged. No other metric takes its place.
func (c *comparison) addMissingGatedCells() {
	if c.Gate.GatedMetric == "" {
		return
	}
	pairs := make([]pair, 0, len(c.pairs))
	c.eachCase(func(start, end int) {
		cells := c.pairs[start:end]
		chosen := slices.ContainsFunc(cells, func(p pair) bool { return c.budgets.Selects(p.record().Metric) })
		first := len(pairs)
		pairs = append(pairs, cells...)
		if !chosen {
			pairs = append(pairs, c.standIns(cells)...)
			return
		}
		shared := map[string]bool{}
		for _, p := range cells {
			if p.measured() {
				shared[p.candidate.Params.Key()] = true
			}
		}
		for i := range cells {
			p := &pairs[first+i]
			if r := p.record(); c.budgets.Selects(r.Metric) && shared[r.Params.Key()] {
				if p.baseline == nil {
					p.baseline = unrecorded(r, r.Metric)
				} else if p.candidate == nil {
					p.candidate = unrecorded(r, r.Metric)
				}
			}
		}
	})
	c.pairs = pairs
}

// standIns gives a case without the chosen metric a cell for it in each parameter set.
// Where the case failed or is on one side only, that outcome is the cell's.
func (c *comparison) standIns(cells []pair) []pair {
	metric, _, _ := strings.Cut(c.Gate.GatedMetric, ",")
	seen := map[string]bool{}
	var added []pair
	for _, p := range cells {
		r := p.record()
		if !r.Gates() || seen[r.Params.Key()] {
			continue
		}
		seen[r.Params.Key()] = true
		for _, side := range [...]**schemas.Record{&p.baseline, &p.candidate} {
			if had := *side; had != nil {
				if *side = unrecorded(r, metric); !had.OK() {
					(*side).Status, (*side).Extra = had.Status, had.Extra
				}
			}
		}
		added = append(added, p)
	}
	return added
}

func unrecorded(like *schemas.Record, metric string) *schemas.Record {
	return &schemas.Record{
		Suite: like.Suite, Case: like.Case, Params: like.Params, Metric: metric, Unit: like.Unit, Better: like.Better,
		Status: notRecorded,
	}
}

// warnOfClocks names, for each gated metric that could not be read, another that could.
func (c *comparison) warnOfClocks() {
	type trouble struct {
		metric, problem, other string
		cases                  []string
	}
	var troubles []*trouble
	c.eachCase(func(start, end int) {
		cells := c.Cells[start:end]
		for i := range cells {
			cell := &cells[i]
			if cell.Context || cell.ReasonCode != schemas.ReasonBelowResolution && cell.ReasonCode != schemas.ReasonNotRecorded {
				continue
			}
			problem := "was not recorded"
			if cell.ReasonCode == schemas.ReasonBelowResolution {
				problem = "is below its clock's resolution"
			}
			at := slices.IndexFunc(troubles, func(t *trouble) bool { return t.metric == cell.Metric && t.problem == problem })
			if at < 0 {
				at, troubles = len(troubles), append(troubles, &trouble{metric: cell.Metric, problem: problem})
			}
			t := troubles[at]
			if t.cases = append(t.cases, cell.Case); t.other == "" {
				t.other = otherClock(cell, cells)
			}
		}
	})
	for _, t := range troubles {
		remedy := ""
		if t.other != "" {
			remedy = "; to gate on " + t.other + " alone, pass --gated-metric " + budget.Spelling(t.other)
		}
		c.warn("%s %s, so it was not judged, in %s%s", t.metric, t.problem, someOf(slices.Compact(t.cases)), remedy)
	}
}

// otherClock finds the judged metric that is most like a cell's: the same statistic if there is one.
func otherClock(cell *schemas.Cell, sameCase []schemas.Cell) (metric string) {
	statistic := cell.Metric[strings.LastIndexByte(cell.Metric, '_')+1:]
	for i := range sameCase {
		other := &sameCase[i]
		if !other.Measured() || other.Unit != cell.Unit || other.Metric == cell.Metric {
			continue
		}
		if strings.HasSuffix(other.Metric, statistic) {
			return other.Metric
		}
		if metric == "" {
			metric = other.Metric
		}
	}
	return metric
}

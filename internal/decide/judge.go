package decide

import (
	"sync"

	"benchpub/internal/budget"
	"benchpub/schemas"
)

// Judge tells adaptive rounds when to stop. It is safe for concurrent use.
type Judge struct {
	Budgets *budget.Budgets
	mutex   sync.Mutex
	weigher Weigher
	decider Decider
}

// Gates reports whether the record can decide a verdict.
func (j *Judge) Gates(record *schemas.Record) bool { return j.Budgets.For(record).Gates }

// Decided reports whether more rounds could no longer help two records of one run, in a report of this many
// gated cells. It holds the cell to what it shows alone, so the report, which knows more, agrees.
func (j *Judge) Decided(baseline, candidate *schemas.Record, cells int) bool {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	c := j.cell(baseline, candidate)
	if c == nil {
		return true
	}
	c.Adaptive, c.Gates, j.decider.tests = true, false, float64(cells)
	j.decider.Test([]*Cell{c})
	// Rounds are wasted once their own error is small beside the budget, or beside what they cannot shrink.
	const enough = 20
	futile := c.Rounds >= enough && c.sampling.Value < max(c.lasting, square(c.half.high)/10)/10
	return futile || j.decider.Decide(c).Verdict != schemas.CellInconclusive
}

// Suspects reports whether a cell is over its budget, and worse than noise alone makes one cell in ten.
func (j *Judge) Suspects(baseline, candidate *schemas.Record) bool {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	c := j.cell(baseline, candidate)
	return c != nil && c.isWorse() && !c.budget.holds(at(c.Change)) && j.decider.beyond(c, span{}, falseLooks)
}

// cell returns nil for records that cannot be judged.
func (j *Judge) cell(baseline, candidate *schemas.Record) *Cell {
	if len(baseline.Values.Present()) == 0 || len(candidate.Values.Present()) == 0 {
		return nil
	}
	c := &Cell{Evidence: j.weigher.Weigh(baseline, candidate, true)}
	if c.Obstacle != "" {
		return nil
	}
	c.Limit(j.Budgets.For(candidate))
	return c
}

package compare

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"benchpub/internal/central"
	"benchpub/internal/decide"
	"benchpub/internal/stats"
	"benchpub/schemas"
)

// judge fills in the cells. When the comparison is refused they get values but no verdict.
func (c *comparison) judge(refused bool) (err error) {
	c.addMissingGatedCells()
	c.Cells = make([]schemas.Cell, len(c.pairs))
	trials := make([]trial, 0, len(c.pairs))
	decider := &decide.Decider{TrustBudget: c.budgets.FromFile}
	var weigher decide.Weigher
	best := c.bestFigures()
	c.eachCase(func(start, end int) {
		diverged := divergences(c.pairs[start:end])
		mismatch := c.mismatches[[2]int32{c.pairs[start].matchup, c.pairs[start].position}]
		if refused {
			mismatch = "the sides are not comparable"
		}
		for i := start; i < end; i++ {
			cell, p := &c.Cells[i], c.pairs[i]
			err = cmp.Or(err, c.describe(cell, p))
			if gatedAtBest(p, best) {
				cell.Context = !c.ranked(p.record())
			}
			switch {
			case p.identical():
				settle(cell, schemas.CellUnchanged, "", "both sides run the same code")
				cell.ReasonCode = schemas.ReasonIdentical
			case c.alone() && outcomeOf(p.candidate) == measured:
				settle(cell, schemas.CellAdded, "", "")
			case !p.measured():
				judgeOutcome(cell, p)
			case mismatch != "":
				refuse(cell, schemas.ReasonOtherWork, mismatch)
			case len(diverged) > 0 && diverged[cell.Params.Key()] != "":
				cell.DeltaPct = plainChange(cell)
				settle(cell, schemas.CellDiverged, c.divergenceEffect(), diverged[cell.Params.Key()])
			default:
				t := trial{i, decide.Cell{Evidence: weigher.Weigh(p.baseline, p.candidate, c.sameRun)}}
				if !c.admit(&t) {
					continue
				}
				if t.Exact {
					c.record(&t, decider.Count(&t.Cell))
				} else {
					trials = append(trials, t)
				}
			}
		}
		countWrongAnswer(c.Cells[start:end], c.pairs[start:end])
	})
	c.decide(decider, trials)
	for i, p := range c.pairs {
		checkFailedCalls(&c.Cells[i], p)
		checkGoals(&c.Cells[i])
	}
	c.judgeRivals()
	c.warnOfDirections()
	c.warnOfClocks()
	return err
}

// countWrongAnswer makes a wrong answer count in a case whose speed is only context.
func countWrongAnswer(cells []schemas.Cell, pairs []pair) {
	at := slices.IndexFunc(pairs, func(p pair) bool { return outcomeOf(p.candidate) == wrong })
	if at >= 0 && !slices.ContainsFunc(cells, func(c schemas.Cell) bool { return c.Effect == schemas.VerdictRegressed }) {
		cells[at].Context, cells[at].Effect = false, schemas.VerdictRegressed
	}
}

func (c *comparison) divergenceEffect() schemas.Verdict {
	if c.Gate.DivergencePolicy == DivergenceAdvisory {
		return schemas.VerdictAdvisory
	}
	return schemas.VerdictRegressed
}

// settle gives a cell its verdict, and its effect unless it is context.
func settle(cell *schemas.Cell, verdict schemas.CellVerdict, effect schemas.Verdict, reason string) {
	cell.Verdict, cell.Reason, cell.ReasonCode = verdict, reason, ""
	if !cell.Context {
		cell.Effect = effect
	}
}

func (c *comparison) describe(cell *schemas.Cell, p pair) (err error) {
	r, m := p.record(), c.matchups[p.matchup]
	limits := c.budgets.For(r)
	*cell = schemas.Cell{
		Suite: r.Suite, Case: r.Case, Params: r.Params, Metric: r.Metric, Unit: r.Unit, Better: r.Better,
		BudgetPct: limits.Pct, Context: !limits.Gates,
	}
	if m.baseline != nil {
		cell.BaselineTarget = m.baseline.Label
	}
	if m.candidate != nil {
		cell.CandidateTarget = m.candidate.Label
	}
	cell.Baseline, cell.BaselineSpread = summarize(p.baseline, r.Unit)
	cell.Candidate, cell.CandidateSpread = summarize(p.candidate, r.Unit)
	if limits.Floor > 0 || limits.Min != nil || limits.Max != nil || limits.Goal != nil {
		cell.Guard, err = c.guardOf(cell, limits, r)
	}
	return err
}

// summarize gives no value for a record in another unit than its cell's, which would be misread.
func summarize(r *schemas.Record, unit string) (*float64, schemas.Spread) {
	if r == nil || !r.OK() || r.Unit != unit {
		return nil, schemas.Spread{}
	}
	values := r.Values.Present()
	spread := schemas.Spread{Rounds: int32(len(values)), N: int64(len(values))}
	if d := r.Extra; d != nil && d.Calls > 0 && (d.Stddev > 0 || len(values) == 1) {
		spread.N, spread.Stddev, spread.CV = d.Calls, d.Stddev, float32(d.CV)
	} else if mean, stddev := stats.MeanStddev(values); stats.IsFinite(stddev) {
		if spread.Stddev = stddev; mean != 0 {
			spread.CV = float32(min(stddev/math.Abs(mean), math.MaxFloat32))
		}
	}
	return new(central.Value(r)), spread
}

// plainChange is that between the figures shown, for a cell that gets no estimate.
func plainChange(cell *schemas.Cell) *float64 {
	switch {
	case cell.Baseline == nil || cell.Candidate == nil:
		return nil
	case *cell.Candidate == *cell.Baseline:
		return new(0.0)
	}
	return finite(100 * ((*cell.Candidate - *cell.Baseline) / math.Abs(*cell.Baseline)))
}

// admit reports whether a trial can be judged. If so it gets its budget, and if not its cell is settled.
func (c *comparison) admit(t *trial) bool {
	cell, p := &c.Cells[t.index], c.pairs[t.index]
	before, after := p.baseline, p.candidate
	switch code := t.Obstacle; {
	case code == schemas.ReasonOtherUnit:
		refuse(cell, code, fmt.Sprintf("the units differ: %s, then %s", before.Unit, after.Unit))
	case code == schemas.ReasonOtherDirection:
		refuse(cell, code, fmt.Sprintf("%s is better in the baseline, but %s in the candidate", before.Better, after.Better))
	case code == schemas.ReasonOtherBasis:
		was, is := cmp.Or(before.Detail().Basis, "unstated"), cmp.Or(after.Detail().Basis, "unstated")
		refuse(cell, code, fmt.Sprintf("the sizes measure different things: %s, then %s", was, is))
	case code == schemas.ReasonBelowResolution:
		refuse(cell, code, "below its clock's resolution")
	case cell.Better == schemas.Neither:
		cell.DeltaPct = plainChange(cell)
		refuse(cell, schemas.ReasonNoDirection, "neither direction is known to be better")
	default:
		if limits := c.budgets.For(after); t.Limit(limits) {
			budgetInPoints(cell, limits.Points)
		}
		return true
	}
	return false
}

func refuse(cell *schemas.Cell, code schemas.ReasonCode, reason string) {
	settle(cell, schemas.CellNotApplicable, schemas.VerdictAdvisory, reason)
	cell.ReasonCode = code
}

func budgetInPoints(cell *schemas.Cell, points float64) {
	if cell.Guard == nil {
		cell.Guard = new(schemas.Guard)
	}
	cell.Guard.Points = &points
	if *cell.Baseline != 0 {
		cell.BudgetPct = min(points / *cell.Baseline, math.MaxFloat32)
	}
}

// warnOfDirections lists the cells that would gate if it were known which way is better.
func (c *comparison) warnOfDirections() {
	var names []string
	for i := range c.Cells {
		if cell := &c.Cells[i]; cell.ReasonCode == schemas.ReasonNoDirection && !c.pairs[i].candidate.Context {
			names = append(names, Names{}.subject(cell))
		}
	}
	if len(names) > 0 {
		c.warn("not judged, since neither direction is known to be better: %s; say which under [directions] in benchpub.toml", someOf(names))
	}
}

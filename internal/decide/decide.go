package decide

import (
	"math"
	"slices"

	"benchpub/internal/budget"
	"benchpub/internal/stats"
	"benchpub/schemas"
)

const (
	// Confidence is how often a cell's interval holds its true change.
	Confidence = 0.95
	// falseAlarms and falseLooks are a report's chances that noise makes it regress, or ask for a look.
	falseAlarms, falseLooks = 0.01, 0.1
	// misses is the chance that a slowdown of a cell's sensitivity is not found.
	misses = 0.1
	// A wild machine's rounds differ by a quarter. That is believed as firmly as wildDF more rounds would be.
	wildRound, wildDF = 0.25, 4
)

// Cell is a cell that was measured on both sides.
type Cell struct {
	Evidence
	noise noise
	// luck is how far the baseline lies from its usual level.
	luck float64
	// budget is the range of changes that are allowed, and half that of half the budget.
	budget, half span
	// Gates says that the cell counts towards the report's verdict.
	Gates bool
	// found says that the change is beyond the budget and the noise, and suspect that it is so at the laxer rate.
	found, suspect bool
}

// Limit gives the cell its budget, and reports whether that is in points.
func (c *Cell) Limit(limits budget.Limits) (inPoints bool) {
	inPoints = c.kind == score && !limits.ByPct
	within := func(share float64) span {
		up := math.Abs(c.Baseline) * (limits.Pct / 100)
		down := up
		if inPoints {
			up, down = limits.Points/100, limits.Points/100
		} else if limits.Pct >= 100 { // nothing falls by 150%, so such a budget is read as the same factor downwards
			down = math.Abs(c.Baseline) * (limits.Pct / (100 + limits.Pct))
		}
		up, down = share*max(up, limits.Floor), share*max(down, limits.Floor)
		if c.Logarithmic() {
			return span{math.Log1p(-min(down/c.Baseline, 1)), math.Log1p(up / c.Baseline)}
		}
		return span{-down / c.unit, up / c.unit}
	}
	c.budget, c.half, c.Gates = within(1), within(0.5), limits.Gates
	return inPoints
}

// Decision is the verdict on a cell. Its figures are on the working scale, and infinite where noise has no bound.
type Decision struct {
	Verdict schemas.CellVerdict
	Method  schemas.Method
	// Low and High bound the change, and Sensitivity is the change for the worse that would be found nine times in ten.
	Low, High, Sensitivity float64
	// Look asks a person to look at an inconclusive cell. Need is what would decide it, and Rounds about how many in all.
	Look   bool
	Need   schemas.ReasonCode
	Rounds int
}

// Decider judges the cells of one report: first Learn for each group, then Test, then Decide for each cell. It serves one goroutine.
type Decider struct {
	// TrustBudget lets the budget decide alone where there is one value a side and no history.
	TrustBudget bool
	// tests counts the gated cells that noise could push over their budget.
	tests   float64
	student stats.Student
}

// margins returns how far noise takes a cell's change, one way, with the given chance: without the machine's drift, and with it.
func (d *Decider) margins(c *Cell, chance float64) (own, all float64) {
	n, tail := &c.noise, d.student.Tail(chance)
	// A variance from few rounds is so unsure that assuming like cells' noise, or a wild machine's, can give the tighter bound.
	sampling := tail.Margin(c.sampling)
	if sampling > 0 {
		wild := stats.Variance{Value: square(wildRound) / float64(c.Rounds), DF: wildDF}
		sampling = min(sampling, tail.Margin(c.sampling.Moderated(wild)), tail.Margin(c.sampling.Moderated(n.prior)))
	}
	squares := square(sampling) + square(tail.Margin(n.drift, stats.Known(c.lasting)))
	return math.Sqrt(squares), math.Sqrt(squares + square(tail.Margin(n.machine)))
}

// interval bounds a cell's true change, each end failing with the given chance. The change is read twice: as measured, where the
// machine's drift is part of the error, and beside like cells, where their common shift may be the machine's or the code's.
func (d *Decider) interval(c *Cell, chance float64) span {
	own, all := d.margins(c, chance)
	low, high := c.noise.alone.low-all, c.noise.alone.high+all
	if c.noise.peers {
		low, high = max(low, c.noise.beside.low-own), min(high, c.noise.beside.high+own)
	}
	return span{c.Change + low, c.Change + high}
}

// alarmChance is a cell's share of the false alarms, given the number of cells that are found with it. It is divided among
// the bounds that the interval takes the best of. Adaptive rounds spend it over their looks, the early ones getting most.
func (d *Decider) alarmChance(c *Cell, found int) float64 {
	chance := falseAlarms * float64(max(found, 1)) / max(d.tests, 1)
	if c.Paired {
		chance /= 3
	} else if c.noise.peers || c.noise.recorded {
		chance /= 2
	}
	if c.Adaptive {
		chance /= math.Ceil(8 * square(math.Log1p(float64(c.Rounds))))
	}
	return chance
}

// lookChance is likewise. Default noise is wide enough to need no dividing.
func (d *Decider) lookChance(c *Cell, found int) float64 {
	chance := falseLooks * float64(max(found, 1)) / max(d.tests, 1)
	if c.Paired || c.noise.recorded {
		chance /= 3
	}
	return chance
}

// Count judges an exact cell, which needs no others.
func (d *Decider) Count(c *Cell) Decision {
	c.found = !c.budget.holds(at(c.Change))
	return d.Decide(c)
}

// Test finds the changes that are over their budget and, with the report's confidence, over half of it.
func (d *Decider) Test(cells []*Cell) {
	var worse, better []*Cell
	for _, c := range cells {
		if c.isTest() {
			d.tests++
		}
		switch {
		case c.budget.holds(at(c.Change)):
		case c.isWorse():
			worse = append(worse, c)
		default:
			better = append(better, c)
		}
	}
	for _, side := range [...][]*Cell{worse, better} {
		for _, c := range stepUp(side, func(c *Cell, found int) bool { return d.beyond(c, c.half, d.alarmChance(c, found)) }) {
			c.found = true
		}
	}
	for _, c := range stepUp(worse, func(c *Cell, found int) bool { return d.beyond(c, span{}, d.lookChance(c, found)) }) {
		c.suspect = true
	}
}

// stepUp is Benjamini and Hochberg's procedure: the largest set of cells that all pass at the chance that their number allows.
func stepUp(cells []*Cell, passes func(c *Cell, found int) bool) []*Cell {
	cells = slices.Clone(cells)
	for before := -1; before != len(cells); {
		before = len(cells)
		found := 0
		for _, c := range cells {
			if c.isTest() {
				found++
			}
		}
		cells = slices.DeleteFunc(cells, func(c *Cell) bool { return !passes(c, found) })
	}
	return cells
}

func (d *Decider) beyond(c *Cell, bar span, chance float64) bool {
	bounds := d.interval(c, chance)
	return bounds.low > bar.high || bounds.high < bar.low
}

// isTest reports whether noise could make the report regress through this cell.
func (c *Cell) isTest() bool {
	return c.Gates && c.sampling.Value+c.lasting+c.noise.drift.Value+c.noise.machine.Value > 0
}

func (c *Cell) isWorse() bool { return c.Change*float64(c.worse) > 0 }

// Decide gives a tested cell its verdict.
func (d *Decider) Decide(c *Cell) Decision {
	chance := (1 - Confidence) / 2
	if c.Adaptive {
		chance /= math.Ceil(math.Log1p(float64(c.Rounds)))
	}
	bounds := d.interval(c, chance)
	decision := Decision{Verdict: schemas.CellInconclusive, Method: c.method(), Low: bounds.low, High: bounds.high}
	switch {
	case c.found && c.isWorse():
		decision.Verdict = schemas.CellRegressed
	case c.hasSlowRounds():
		decision.Look, decision.Need = true, schemas.ReasonSlowRounds
	case c.found:
		decision.Verdict = schemas.CellImproved
	case c.budget.holds(bounds):
		decision.Verdict = schemas.CellUnchanged
	default:
		decision.Look = c.suspect || c.isWorse() && c.twofold() && !c.budget.holds(at(c.Change))
		decision.Need, decision.Rounds = d.need(c, chance)
	}
	decision.Sensitivity = d.sensitivity(c, decision.Verdict)
	return decision
}

func (c *Cell) method() schemas.Method {
	switch {
	case c.Paired:
		return schemas.MethodPaired
	case c.noise.recorded:
		return schemas.MethodHistory
	case c.Exact || c.Single && c.noise.drift.Value == 0:
		return schemas.MethodBudget
	}
	return schemas.MethodUnpaired
}

// hasSlowRounds reports whether rounds that trimming ignores have doubled the mean cost, beyond what they do in any like baseline.
func (c *Cell) hasSlowRounds() bool {
	excess := float64(c.stalls[1] / max(c.stalls[0], c.noise.stalls, 1))
	return excess >= 2 && math.Log(excess/2) >= -float64(c.worse)*c.Change
}

// twofold reports whether one side is twice as bad as the other. A score is also so when it misses twice as much.
func (c *Cell) twofold() bool {
	if c.Logarithmic() {
		return math.Abs(c.Change) >= math.Ln2-rounding
	}
	apart := func(a, b float64) bool { return math.Abs(a-b) >= min(math.Abs(a), math.Abs(b))*(1-rounding) }
	candidate := c.Baseline + c.Change*c.unit
	return apart(c.Baseline, candidate) || c.kind == score && c.worse < 0 && apart(1-c.Baseline, 1-candidate)
}

// sensitivity is the least change that the rule would find, plus what one report in ten loses to noise
// in the change, and in the estimate of that noise.
func (d *Decider) sensitivity(c *Cell, verdict schemas.CellVerdict) float64 {
	least, half := c.budget.high, c.half.high
	if c.worse < 0 {
		least, half = -c.budget.low, -c.half.low
	}
	lostAlone, lost := d.margins(c, misses)
	own, alarm := d.margins(c, d.alarmChance(c, 1))
	if c.noise.peers {
		alarm = own
	}
	if c.noise.otherCPU {
		lost = lostAlone
	}
	// Adaptive rounds that stopped by themselves would have gone on for a change over the budget.
	if !c.Adaptive || verdict == schemas.CellInconclusive {
		df := max(c.sampling.DF, c.noise.drift.DF, 1)
		least, lost = max(least, half+alarm), lost+own*d.student.Tail(misses).Critical(df)/math.Sqrt(df)
	}
	return float64(c.worse) * (least + lost)
}

// need works out what would decide a cell if its change stayed as it is.
func (d *Decider) need(c *Cell, chance float64) (schemas.ReasonCode, int) {
	room := min(c.budget.high-c.Change, c.Change-c.budget.low)
	if room < 0 {
		room, chance = max(c.Change-c.half.high, c.half.low-c.Change), d.alarmChance(c, 1)
	}
	tail := d.student.Tail(chance)
	blocked := c.lasting > 0 && tail.Margin(stats.Known(c.lasting)) >= room
	switch {
	case c.noise.otherCPU:
		return schemas.NeedsSameMachine, 0
	case blocked && c.clocked:
		return schemas.NeedsFinerClock, 0
	case c.noise.alone.low < c.noise.alone.high && !c.budget.holds(c.noise.alone):
		return schemas.NeedsNewBaseline, 0
	case !c.Paired:
		return schemas.NeedsInterleaving, 0
	case blocked:
		return schemas.NeedsRestarts, 0
	}
	for factor := 1.5; factor < 100; factor *= 1.5 {
		if tail.Margin(stats.Variance{Value: c.sampling.Value / factor, DF: c.sampling.DF * factor}, stats.Known(c.lasting)) < room {
			return schemas.NeedsRounds, int(math.Ceil(factor * float64(c.Rounds)))
		}
	}
	return schemas.NeedsOtherBudget, 0
}

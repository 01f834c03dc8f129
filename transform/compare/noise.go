package compare

import (
	"fmt"
	"math"

	"benchpub/internal/decide"
	"benchpub/internal/stats"
	"benchpub/schemas"
)

// trial is a cell that has noise, and awaits what the others say of it.
type trial struct {
	index int
	decide.Cell
}

// likeness groups the cells whose noise is alike.
type likeness struct {
	matchup             int32
	suite, metric, unit string
	paired, single      bool
}

// decide gives each trial its verdict, in the light of the others and of the history.
func (c *comparison) decide(decider *decide.Decider, trials []trial) {
	all := make([]*decide.Cell, 0, len(trials))
	for _, group := range c.groups(trials) {
		first := len(all)
		for _, t := range group {
			all = append(all, &t.Cell)
		}
		decider.Learn(all[first:], c.OtherCPU, c.past(group))
	}
	decider.Test(all)
	for i := range trials {
		c.record(&trials[i], decider.Decide(&trials[i].Cell))
	}
}

// groups gathers like cells. One that is not judged by its ratio has no like.
func (c *comparison) groups(trials []trial) [][]*trial {
	var groups [][]*trial
	index := map[likeness]int{}
	for i := range trials {
		t, cell := &trials[i], &c.Cells[trials[i].index]
		if !t.Logarithmic() {
			groups = append(groups, []*trial{t})
			continue
		}
		key := likeness{c.pairs[t.index].matchup, cell.Suite, cell.Metric, cell.Unit, t.Paired, t.Single}
		at, found := index[key]
		if !found {
			at, index[key] = len(groups), len(groups)
			groups = append(groups, nil)
		}
		groups[at] = append(groups[at], t)
	}
	return groups
}

// record writes a decision into its cell.
func (c *comparison) record(t *trial, d decide.Decision) {
	cell := &c.Cells[t.index]
	cell.Method, cell.DeltaPct = d.Method, finite(t.Percent(t.Change))
	cell.SensitivityPct = finite(math.Abs(t.Percent(d.Sensitivity)))
	if math.IsInf(d.Sensitivity, 0) {
		cell.SensitivityPct = nil
	}
	if low, high := t.Percent(d.Low), t.Percent(d.High); stats.IsFinite(high-low) && (t.Exact || d.Method != schemas.MethodBudget) {
		if t.Baseline > 0 && cell.DeltaPct != nil && *cell.DeltaPct >= -100 {
			low = max(low, -100) // neither side is below zero
		}
		cell.DeltaLowPct, cell.DeltaHighPct = &low, &high
	}
	if d.Method == schemas.MethodBudget {
		spellExactly(cell)
	}
	switch {
	case d.Verdict == schemas.CellRegressed:
		settle(cell, d.Verdict, schemas.VerdictRegressed, "")
	case d.Look:
		settle(cell, d.Verdict, schemas.VerdictAdvisory, c.remedy(t, d))
	case d.Verdict == schemas.CellInconclusive:
		settle(cell, d.Verdict, "", c.remedy(t, d))
	default:
		settle(cell, d.Verdict, "", "")
	}
	cell.ReasonCode = d.Need
}

// spellExactly gives a change that has no noise without the rounding of logarithms, which turns 50% into 49.9999999999999%.
func spellExactly(cell *schemas.Cell) {
	change := stats.PercentChange(*cell.Baseline, *cell.Candidate)
	if change == nil {
		return
	}
	cell.DeltaPct = change
	if cell.DeltaLowPct != nil {
		cell.DeltaLowPct, cell.DeltaHighPct = change, change
	}
}

// finite is absent for a figure that JSON cannot hold.
func finite(x float64) *float64 {
	if !stats.IsFinite(x) {
		return nil
	}
	return &x
}

// remedy names the flag or command that would decide a cell.
func (c *comparison) remedy(t *trial, d decide.Decision) string {
	switch d.Need {
	case schemas.NeedsInterleaving:
		if c.sameRun && c.candidate.Manifest.Check != nil {
			return "so few rounds can differ by this much; " + c.interleaver() + " would decide it"
		}
		return "separate runs can differ by this much; " + c.interleaver() + " would decide it"
	case schemas.NeedsSameMachine:
		return "the CPUs differ; " + c.interleaver() + " would decide it"
	case schemas.NeedsNewBaseline:
		return "the baseline is far from its own history; " + c.interleaver() + " would decide it"
	case schemas.NeedsRestarts:
		return "two processes of one server can differ by this much; a wider --budget, or rounds on restarted servers, would decide it"
	case schemas.NeedsFinerClock:
		return "its clock's step is too coarse for its budget; longer calls, or another clock as --gated-metric, would decide it"
	case schemas.NeedsOtherBudget:
		return "too near its budget for its noise; another --budget would decide it"
	case schemas.ReasonSlowRounds:
		more := c.repeater(t, 4*int(t.Rounds))
		if !t.Logarithmic() {
			return "some of the candidate's rounds are far worse than its median; " + more + " would show whether they recur"
		}
		return "some of the candidate's rounds are so slow that its mean has doubled; " + more + " would show whether they recur"
	}
	return fmt.Sprintf("%d rounds are too few; %s would decide it", t.Rounds, c.repeater(t, d.Rounds))
}

// interleaver names the command that measures these two sides in turn.
func (c *comparison) interleaver() string {
	switch {
	case c.candidate.Manifest.Source == "" && len(c.candidate.Manifest.Cases) > 0 && !c.sameRun:
		return "one benchpub collect " + c.candidate.Manifest.Suite + " with a --target for each side"
	case c.sameRun && c.candidate.Manifest.Check != nil:
		return "a check of more rounds"
	case c.sameRun:
		return "measuring the sides in turn, in many rounds,"
	}
	return "benchpub check, which measures both sides in turn,"
}

// repeater says how to get more rounds.
func (c *comparison) repeater(t *trial, rounds int) string {
	switch {
	case !t.Paired:
		return c.interleaver()
	case t.Adaptive:
		return fmt.Sprintf("a longer --max-time, for about %d rounds,", rounds)
	case c.candidate.Manifest.Source == "":
		return fmt.Sprintf("--rounds %d", rounds)
	}
	return fmt.Sprintf("about %d rounds", rounds)
}

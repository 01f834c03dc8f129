package trend

import (
	"cmp"
	"math"

	"benchpub/internal/budget"
	"benchpub/internal/store"
	"benchpub/schemas"
	"benchpub/transform/history"
	"benchpub/transform/judge"
)

// A run of check measured an earlier commit beside its own. Its step is that paired result, whatever machines measured
// its neighbours, and needs no later runs to bear it out.

// pairing is what one such run found.
type pairing struct {
	base string
	// cells holds those that were judged, by their identity. It is nil for a run with no other commit as its base.
	cells map[string]*schemas.Cell
}

func cellKey(suite, name string, params schemas.Params, metric string) string {
	return (&schemas.Record{Suite: suite, Case: name, Params: params, Metric: metric}).CellKey()
}

// pairings judges each run that has a base, at half its budget: a step is worth a mark before it is worth a red check.
func pairings(runs []*store.Run, options Options) ([]pairing, error) {
	all := make([]pairing, len(runs))
	for i, run := range runs {
		all[i].base = history.BaseCommit(&run.Manifest)
		if all[i].base == "" || history.SameCommit(all[i].base, run.Manifest.Commit) {
			continue
		}
		loaded, err := history.Load(run)
		if err != nil {
			return nil, err
		}
		// The run's own thresholds are set aside. Acceptances are applied to the steps later.
		loaded = new(*loaded)
		loaded.Manifest.Judging.Thresholds, loaded.Manifest.Accepted = "", nil
		budgetPct := max(options.MinChangePct, *cmp.Or(run.Manifest.Judging.BudgetPct, new(float64(budget.DefaultPct)))/2)
		j := judge.Judge{Renames: options.Renames}
		j.Rules.Judging = schemas.Judging{BudgetPct: &budgetPct}
		analysis, err := j.Targets(loaded)
		if err != nil {
			return nil, history.Unreadable{Run: run, Err: err}
		}
		all[i].cells = map[string]*schemas.Cell{}
		for _, cell := range analysis.Cells {
			if cell.Measured() && !cell.Context {
				all[i].cells[cellKey(cell.Suite, cell.Case, cell.Params, cell.Metric)] = &cell
			}
		}
	}
	return all, nil
}

// boundary is a step between a point and the one before it, or an earlier one.
type boundary struct {
	at, from int
	shift    schemas.Shift
}

// pairedSteps returns the steps that the series' own runs measured.
func (f *fit) pairedSteps(runs []*store.Run, pairings []pairing) (steps []boundary) {
	for at := 1; at < len(f.Runs); at++ {
		cell := f.pairedCell(pairings, at)
		if cell == nil || cell.Verdict != schemas.CellRegressed && cell.Verdict != schemas.CellImproved {
			continue
		}
		from := f.baseOf(runs, pairings, at)
		if s, isNew := f.beyond(steps, boundary{at, from, schemas.Shift{}}, cell); isNew {
			steps = append(steps, s)
		}
	}
	return steps
}

// beyond takes out of a cell's change the known steps since its base, which a tag's run or a second merge has measured again.
func (f *fit) beyond(known []boundary, s boundary, cell *schemas.Cell) (_ boundary, isNew bool) {
	s.shift = f.shift(*cell.Baseline, *cell.Candidate)
	s.shift.DeltaPct, s.shift.Verdict = cell.DeltaPct, cell.Verdict
	explained, last := 1.0, -1
	for _, earlier := range known {
		if earlier.at <= s.from {
			continue
		}
		if earlier.shift.DeltaPct == nil || cell.DeltaLowPct == nil {
			return s, false
		}
		explained, last = explained*(1+*earlier.shift.DeltaPct/100), earlier.at
	}
	if last < 0 {
		return s, true
	}
	rest := func(pct float64) float64 { return 100 * ((1+pct/100)/explained - 1) }
	low, high := rest(*cell.DeltaLowPct), rest(*cell.DeltaHighPct)
	s.from, s.shift = last, f.shift(*cell.Candidate/(1+rest(*cell.DeltaPct)/100), *cell.Candidate)
	return s, low*high > 0 && min(math.Abs(low), math.Abs(high)) > cell.BudgetPct
}

// pairedCell returns a point's change from its run's base, or nil.
func (f *fit) pairedCell(pairings []pairing, at int) *schemas.Cell {
	cells := pairings[f.Runs[at]].cells
	if cells == nil {
		return nil
	}
	return cells[cellKey(f.Suite, f.Case, f.Params, f.Metric)]
}

// baseOf returns the point of the commit that a point was measured beside, or the one before it if that was pruned.
func (f *fit) baseOf(runs []*store.Run, pairings []pairing, at int) int {
	for from := at - 1; from >= 0; from-- {
		if history.SameCommit(runs[f.Runs[from]].Manifest.Commit, pairings[f.Runs[at]].base) {
			return from
		}
	}
	return at - 1
}

// pairedCreep adds up the paired changes from the last point back to start, and holds what no step explains against their noise.
// It returns nil if that is no creep.
func (f *fit) pairedCreep(runs []*store.Run, pairings []pairing, start int) *schemas.Shift {
	var total, variance float64
	at := len(f.Runs) - 1
	for ; at > start; at = f.baseOf(runs, pairings, at) {
		cell := f.pairedCell(pairings, at)
		if cell == nil || cell.DeltaLowPct == nil || *cell.DeltaLowPct <= -100 {
			break
		}
		const errorsInInterval = 4
		total += math.Log1p(*cell.DeltaPct / 100)
		variance += math.Pow((math.Log1p(*cell.DeltaHighPct/100)-math.Log1p(*cell.DeltaLowPct/100))/errorsInInterval, 2)
	}
	unexplained := total
	for i, change := range f.Changes {
		if f.Stretches[i+1].From > at && change.DeltaPct != nil && size(change.Shift) >= creepPct {
			unexplained -= math.Log1p(*change.DeltaPct / 100)
		}
	}
	now := f.Values[len(f.Values)-1]
	shift, rest := f.shift(now/math.Exp(total), now), f.shift(now/math.Exp(unexplained), now)
	isWorse := func(s schemas.Shift) bool { return s.Verdict == schemas.CellRegressed && size(s) >= creepPct }
	if now <= 0 || !isWorse(shift) || !isWorse(rest) || math.Abs(unexplained) <= creepErrors*math.Sqrt(variance) {
		return nil
	}
	return &shift
}

package trend

import (
	"cmp"
	"math"
	"slices"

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
	// moved holds the cells that changed, by their identity.
	moved map[string]*schemas.Cell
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
		// An empty file of thresholds sets aside the run's own. Acceptances are applied to the steps later.
		loaded = new(*loaded)
		loaded.Manifest.Accepted = nil
		budgetPct := max(options.MinChangePct, *cmp.Or(run.Manifest.Judging.BudgetPct, new(float64(budget.DefaultPct)))/2)
		j := judge.Judge{Renames: options.Renames}
		j.Rules.Judging = schemas.Judging{BudgetPct: &budgetPct, Thresholds: "\n"}
		analysis, err := j.Targets(loaded)
		if err != nil {
			return nil, history.Unreadable{Run: run, Err: err}
		}
		all[i].moved = map[string]*schemas.Cell{}
		for _, cell := range analysis.Cells {
			if cell.Measured() && (cell.Verdict == schemas.CellRegressed || cell.Verdict == schemas.CellImproved) {
				all[i].moved[cellKey(cell.Suite, cell.Case, cell.Params, cell.Metric)] = &cell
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
	key := ""
	for at := 1; at < len(f.Runs); at++ {
		p := pairings[f.Runs[at]]
		if len(p.moved) == 0 {
			continue
		}
		key = cmp.Or(key, cellKey(f.Suite, f.Case, f.Params, f.Metric))
		cell := p.moved[key]
		if cell == nil {
			continue
		}
		from := slices.IndexFunc(f.Runs[:at], func(run int32) bool { return history.SameCommit(runs[run].Manifest.Commit, p.base) })
		if from < 0 {
			from = at - 1 // its run was pruned
		}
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

// Package judge is the one way to a verdict. It finds the baseline, applies
// renames and gathers the history, and then has package compare judge the cells.
package judge

import (
	"errors"
	"slices"

	"benchpub/internal/store"
	"benchpub/schemas"
	"benchpub/transform/compare"
	"benchpub/transform/history"
)

// Judge gives verdicts under one set of rules.
type Judge struct {
	// Rules holds the budgets and acceptances.
	Rules   compare.Options
	Results string
	Renames history.Renames
	Machine string
	Warn    func(...string)
}

// Pair judges a candidate against a baseline.
func (j *Judge) Pair(baseline, candidate *store.Run) (*schemas.Analysis, error) {
	j.Renames.Apply(baseline)
	j.Renames.Apply(candidate)
	return compare.Runs(baseline, candidate, j.rules(baseline, candidate))
}

// Targets judges each of a run's targets against its first.
func (j *Judge) Targets(run *store.Run) (*schemas.Analysis, error) {
	return compare.Targets(run, j.rules(run, run))
}

func (j *Judge) rules(baseline, candidate *store.Run) compare.Options {
	rules := j.Rules
	rules.History = compare.NewHistory(func() []*store.Run {
		stored, err := store.List(j.Results)
		runs := slices.DeleteFunc(compare.Precedents(stored, baseline, candidate, j.Machine), func(run *store.Run) bool {
			fault := run.Load()
			err = errors.Join(err, fault)
			return fault != nil
		})
		if err != nil {
			j.Warn("the history is incomplete: " + err.Error())
		}
		return runs
	})
	return rules
}

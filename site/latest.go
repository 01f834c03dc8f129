package site

import (
	"cmp"
	"slices"

	"benchpub/internal/store"
	"benchpub/transform/history"
)

// results returns the results as of the last commit that speaks for some runs, oldest first.
func (b *builder) results(runs []*stored) ([]history.Result, error) {
	results, err := b.past.Speaking(storeRuns(runs)).Results()
	return results, asUnreadable(err)
}

// telling picks the run that stands for some: of each job's latest, the one with the gravest verdict. It is nil for no runs.
func (b *builder) telling(runs []*stored) (*stored, error) {
	results, err := b.results(runs)
	if err != nil || len(runs) == 0 {
		return nil, err
	}
	current := history.RunsOf(slices.DeleteFunc(results, func(result history.Result) bool { return !result.Current }))
	if len(current) == 0 { // no run measured anything
		current = []*store.Run{runs[len(runs)-1].Run}
	}
	return slices.MaxFunc(reversed(among(runs, current)), func(x, y *stored) int {
		a, _ := x.listed.Verdict()
		c, _ := y.listed.Verdict()
		return cmp.Compare(a.Verdict.Gravity(), c.Verdict.Gravity())
	}), nil
}

func reversed[T any](items []T) []T {
	items = slices.Clone(items)
	slices.Reverse(items)
	return items
}

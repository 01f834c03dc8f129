// Package trend finds where a history changed: lasting steps, and slow creep.
//
// Each series is fitted, on a log scale, with flat levels by dynamic programming. A step must improve the likelihood by
// a factor of e⁶ times the number of runs, and no single run can supply half of that. The first fit assumes heavy-tailed
// noise, and two more use the shape of what the last left over. Steps that a slope explains better are left to the creep check.
//
// Timings from several machines are first put on the latest one, and the runs before and after a move to new machines are
// searched apart. Where three or more series stray together in a run, the median of the others is taken out and the fit
// is made again.
package trend

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"benchpub/internal/checkout"
	"benchpub/internal/store"
	"benchpub/schemas"
	"benchpub/transform/history"
)

// DefaultMinChangePct is the smallest step that is reported.
const DefaultMinChangePct = 1.0

// Options say which history is searched, and for what.
type Options struct {
	// Branch is empty for the main one.
	Branch  string
	Renames history.Renames
	// Graph orders the runs whose commits it knows.
	Graph checkout.Graph
	// MinChangePct is the smallest step to report; zero means DefaultMinChangePct.
	MinChangePct float64
	// Release names the last release, and Released is the place in the history
	// (see history.When) of its newest run. Creep is measured from there.
	Release  string
	Released time.Time
}

// Since returns the options with creep measured from the last of some releases.
func (o Options) Since(releases []*store.Release) Options {
	if last := store.LastRelease(releases); last != nil {
		o.Release, o.Released = last.Name, last.Time
	}
	return o
}

// Trends is a searched history.
type Trends struct {
	Report schemas.Trend
	// Runs are those of the history, on every machine, oldest first.
	Runs []*store.Run
	// Series are in the order of their first appearance, ended ones included.
	Series []*Series

	history *history.History
}

// Analyze searches the history among the stored runs. It reads the records of those that have none loaded.
func Analyze(stored []*store.Run, options Options) (*Trends, error) {
	options.MinChangePct = cmp.Or(options.MinChangePct, DefaultMinChangePct)
	h := history.New(stored, options.Graph, options.Renames)
	line := h.Branch(options.Branch)
	t := &Trends{Runs: line.Runs, history: h}
	var err error
	if t.Series, err = gather(line); err != nil {
		return nil, err
	}
	paired, err := pairings(t.Runs, options)
	if err != nil {
		return nil, err
	}
	search(t.Series, t.Runs, paired, options)
	t.explain()
	t.report(stored, options)
	return t, nil
}

func (t *Trends) report(stored []*store.Run, options Options) {
	report := &t.Report
	*report = schemas.Trend{SchemaVersion: schemas.TrendVersion, Branch: cmp.Or(options.Branch, t.history.MainBranch()), Runs: len(t.Runs)}
	longest := 0
	for _, s := range t.Series {
		if s.Ended {
			report.Ended = append(report.Ended, s.SeriesID)
			continue
		}
		report.Series++
		if s.Platform != "" && !slices.Contains(report.Platforms, s.Platform) {
			report.Platforms = append(report.Platforms, s.Platform)
		}
		report.Changes, longest = append(report.Changes, s.Changes...), max(longest, len(s.Values))
		if s.Creep != nil {
			report.Creep = append(report.Creep, *s.Creep)
		}
	}
	position := make(map[string]int, len(t.Runs))
	for i, run := range t.Runs {
		position[run.Manifest.ID] = i
	}
	slices.SortStableFunc(report.Changes, func(a, b schemas.Change) int {
		return cmp.Or(position[b.Run]-position[a.Run], cmp.Compare(size(b.Shift), size(a.Shift)))
	})
	slices.SortStableFunc(report.Creep, func(a, b schemas.Creep) int { return cmp.Compare(size(b.Shift), size(a.Shift)) })
	if left := len(stored) - len(t.Runs); left > 0 {
		report.Warnings = append(report.Warnings, fmt.Sprintf(
			"%d of the %d stored runs are not in this history: they are unfinished, or from another branch, a pull request, "+
				"a tree with uncommitted changes or the demo.", left, len(stored)))
	}
	if longest < fewestRuns && !slices.ContainsFunc(t.Runs, func(run *store.Run) bool { return history.BaseCommit(&run.Manifest) != "" }) {
		report.Warnings = append(report.Warnings,
			fmt.Sprintf("Finding a change takes %d commits' runs of a series, and the longest has %d.", fewestRuns, longest))
	}
}

func size(shift schemas.Shift) float64 {
	if shift.DeltaPct == nil {
		return math.Inf(1)
	}
	return math.Abs(*shift.DeltaPct)
}

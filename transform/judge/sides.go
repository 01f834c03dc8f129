package judge

import (
	"cmp"
	"fmt"
	"slices"

	"benchpub/internal/store"
	"benchpub/internal/suggest"
	"benchpub/schemas"
	"benchpub/transform/history"
)

// Side is a loaded run, or else the results that the name of a release or commit stands for.
type Side struct {
	Run *store.Run

	Name, Commit string
	Runs         []*store.Run
}

// AtCommit returns the results as of a commit.
func AtCommit(h *history.History, name, commit string) (Side, error) {
	results, err := h.AsOf(commit).Results()
	if err == nil && len(results) == 0 {
		err = fmt.Errorf("%s is commit %s, and no clean run of it or an ancestor is stored: add --published, or store one", name, history.Short(commit))
	}
	return Side{Name: name, Commit: commit, Runs: history.RunsOf(results)}, err
}

// AtRelease returns a release's own copies of its runs.
func AtRelease(release *store.Release) (Side, error) {
	runs, err := release.OpenRuns()
	return Side{Name: release.Name, Commit: release.Commit, Runs: runs}, err
}

// Only narrows named results to one key.
func (s Side) Only(key string) (Side, error) {
	var keys []string
	s.Runs = slices.DeleteFunc(slices.Clone(s.Runs), func(run *store.Run) bool {
		keys = append(keys, cmp.Or(run.Manifest.Key, "default"))
		return run.Manifest.Key != key
	})
	if len(s.Runs) == 0 {
		return s, fmt.Errorf("%s: %w", s.Name, suggest.Unknown("key", key, keys))
	}
	return s, nil
}

// Note says where named results come from, if that is not all from their own commit.
func (s Side) Note() string {
	for _, run := range s.Runs {
		if commit := run.Manifest.Commit; s.Commit != "" && commit != "" && !history.SameCommit(commit, s.Commit) {
			return fmt.Sprintf("%s is commit %s, and takes results from as far back as %s.", s.Name, history.Short(s.Commit), history.Short(commit))
		}
	}
	return ""
}

// Whole returns a side as one loaded run.
func (j *Judge) Whole(side Side) (*store.Run, error) {
	if side.Run != nil {
		return side.Run, nil
	}
	runs, err := j.combine(side)
	if err != nil {
		return nil, err
	}
	return runs[0], nil
}

func (j *Judge) combine(sides ...Side) (runs []*store.Run, err error) {
	h, _ := j.History() // these runs are open, whatever others are not
	var sets [][]*store.Run
	for _, side := range sides {
		sets = append(sets, side.Runs)
	}
	if slices.ContainsFunc(sets, func(set []*store.Run) bool { return len(set) > 1 }) {
		runs, err = h.Combine(sets...)
	}
	// A single run stays whole, with all its targets.
	for i := 0; len(runs) < len(sets) && err == nil; i++ {
		var run *store.Run
		run, err = history.Load(sets[i][0])
		runs = append(runs, run)
	}
	if err != nil {
		return nil, err
	}
	for i, run := range runs {
		run.Manifest.Label = sides[i].Name
	}
	return runs, nil
}

// Sides judges one side against another. Beside a run, named results are narrowed to that run's series.
func (j *Judge) Sides(baseline, candidate Side) (analysis *schemas.Analysis, err error) {
	runs := []*store.Run{baseline.Run, candidate.Run}
	switch {
	case baseline.Run == nil && candidate.Run == nil:
		if slices.EqualFunc(baseline.Runs, candidate.Runs, history.SameRun) {
			return nil, NoBaseline(fmt.Sprintf("%s and %s have the same results, since nothing was measured between them", baseline.Name, candidate.Name))
		}
		runs, err = j.combine(baseline, candidate)
	case baseline.Run == nil:
		runs[0], err = j.narrow(baseline, candidate.Run)
	case candidate.Run == nil:
		runs[1], err = j.narrow(candidate, baseline.Run)
	}
	if err != nil {
		return nil, err
	}
	if analysis, err = j.Pair(runs[0], runs[1]); err != nil {
		return nil, err
	}
	analysis.Baseline.Note, analysis.Candidate.Note = baseline.Note(), candidate.Note()
	return analysis, nil
}

func (j *Judge) narrow(named Side, other *store.Run) (*store.Run, error) {
	h, _ := j.History() // as in combine
	sources, err := h.Order(named.Runs).Sources(other)
	if err != nil {
		return nil, err
	}
	if len(sources) == 0 {
		// A lone run is compared whatever its label, as it would be by its id.
		if len(named.Runs) == 1 {
			return j.Whole(named)
		}
		return nil, NoBaseline(named.Name + " has none of the other side's benchmarks for its key, target and platform: name the job with --key")
	}
	run, err := h.Baseline(sources, other)
	if err == nil {
		run.Manifest.Label = named.Name
	}
	return run, err
}

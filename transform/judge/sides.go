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
		err = fmt.Errorf("%s is commit %s, and no clean run of it or an ancestor is stored: add --published, or store one",
			name, history.Short(commit))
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
			return fmt.Sprintf("%s is commit %s, and takes results from as far back as %s.",
				s.Name, history.Short(s.Commit), history.Short(commit))
		}
	}
	return ""
}

// Whole returns a side as one loaded run.
func (j *Judge) Whole(side Side) (*store.Run, error) {
	if side.Run != nil {
		return side.Run, nil
	}
	h, _ := j.History() // these runs are open, whatever others are not
	run, err := h.Combine(side.Runs)
	if err == nil {
		run.Manifest.Label = side.Name
	}
	return run, err
}

// Sides judges one side against another. Beside a run, named results are narrowed to that run's series.
func (j *Judge) Sides(baseline, candidate Side) (analysis *schemas.Analysis, err error) {
	named := baseline.Run == nil && candidate.Run == nil
	switch {
	case named && slices.EqualFunc(baseline.Runs, candidate.Runs, history.SameRun):
		err = NoBaseline(baseline.Name + " and " + candidate.Name + " have the same results, since nothing was measured between them")
	case named && len(baseline.Runs)+len(candidate.Runs) > 2:
		analysis, err = j.byJob(baseline, candidate)
	default:
		analysis, err = j.asPair(baseline, candidate)
	}
	if err != nil {
		return nil, err
	}
	analysis.Baseline.Note, analysis.Candidate.Note = baseline.Note(), candidate.Note()
	return analysis, nil
}

func (j *Judge) asPair(baseline, candidate Side) (*schemas.Analysis, error) {
	before, err := j.narrow(baseline, candidate.Run)
	if err != nil {
		return nil, err
	}
	after, err := j.narrow(candidate, baseline.Run)
	if err != nil {
		return nil, err
	}
	return j.Pair(before, after)
}

func (j *Judge) narrow(named Side, other *store.Run) (*store.Run, error) {
	if named.Run != nil || other == nil {
		return j.Whole(named)
	}
	h, _ := j.History() // as in Whole
	sources, err := h.Order(named.Runs).Sources(other)
	if err != nil {
		return nil, err
	}
	if len(sources) == 0 {
		// A lone run is compared whatever its label, as it would be by its id.
		if len(named.Runs) == 1 {
			return j.Whole(named)
		}
		return nil, NoBaseline(named.Name + " has none of those benchmarks for that key, target and platform: name the job with --key")
	}
	run, err := h.Baseline(sources, other)
	if err == nil {
		run.Manifest.Label = named.Name
	}
	return run, err
}

package history

import (
	"cmp"
	"fmt"
	"slices"

	"benchpub/internal/store"
	"benchpub/schemas"
)

// Release is the runs that a release is to hold.
type Release struct {
	// Commit is the code that is released. It is empty where no run names one.
	Commit   string
	Runs     []*store.Run
	Warnings []string
}

// ReleaseAt returns the results as of a commit. Where that is not known, or has none, it takes the latest that there are.
func (h *History) ReleaseAt(commit string) (Release, error) {
	line := &Line{history: h}
	if commit != "" {
		line = h.AsOf(commit)
	}
	if len(line.Runs) == 0 {
		line = h.Speaking(slices.DeleteFunc(slices.Clone(h.Runs), func(run *store.Run) bool {
			return run.Manifest.Status != schemas.RunFinished || run.Manifest.PullRequest != 0
		}))
	}
	results, err := line.Results()
	release := h.ReleaseOf(commit, RunsOf(results))
	for _, run := range h.Runs {
		if m := &run.Manifest; m.Dirty && SameCommit(m.Commit, release.Commit) && !slices.Contains(release.Runs, run) && !m.Demo {
			release.Warnings = append(release.Warnings, fmt.Sprintf("run %s is left out, because its code was not the commit's", m.ID))
		}
	}
	return release, err
}

// ReleaseOf describes a release of some runs. Without a commit, it is of the last of theirs.
func (h *History) ReleaseOf(commit string, runs []*store.Run) Release {
	release := Release{Commit: commit, Runs: h.Order(runs).Runs}
	if len(runs) > 0 {
		release.Commit = cmp.Or(commit, h.Commit(release.Runs[len(runs)-1]))
	}
	for _, run := range release.Runs {
		switch m := &run.Manifest; {
		case m.Dirty:
			release.Warnings = append(release.Warnings, fmt.Sprintf("run %s measured code with uncommitted changes", m.ID))
		case m.Commit != "" && release.Commit != "" && !SameCommit(m.Commit, release.Commit):
			release.Warnings = append(release.Warnings,
				fmt.Sprintf("run %s is of commit %s, and the release of %s", m.ID, Short(m.Commit), Short(release.Commit)))
		}
	}
	return release
}

// ReleaseFrom is ReleaseAt for a job that brings some runs, given by id, to a history that others add to as well.
// Another job's run of an earlier commit is left out, since its run of this one may be on its way, and what is frozen stays.
func (h *History) ReleaseFrom(commit string, brought []string) (Release, error) {
	whole, err := h.ReleaseAt(commit)
	own := slices.DeleteFunc(slices.Clone(whole.Runs), func(run *store.Run) bool {
		return !slices.Contains(brought, run.Manifest.ID) && run.Manifest.Commit != "" && !SameCommit(run.Manifest.Commit, whole.Commit)
	})
	if len(own) == len(whole.Runs) || len(own) == 0 {
		return whole, err
	}
	release := h.ReleaseOf(whole.Commit, own)
	release.Warnings = append(release.Warnings, fmt.Sprintf("%d other job(s) have no run of commit %s yet, and each joins the release "+
		"when it publishes. To take their last earlier runs, run publish --release again with no runs of its own",
		len(whole.Runs)-len(own), Short(whole.Commit)))
	return release, err
}

// NewestCommit returns the last commit that some runs, given by id, measured: up to head if they have any there.
func (h *History) NewestCommit(ids []string, head string) string {
	given := setOf(ids)
	line := h.Ancestors(head).Where(func(run *store.Run) bool { return given[run.Manifest.ID] })
	if len(line.Runs) == 0 {
		line = h.Speaking(slices.DeleteFunc(slices.Clone(h.Runs), func(run *store.Run) bool { return !given[run.Manifest.ID] }))
	}
	if len(line.Runs) == 0 {
		return ""
	}
	return h.Commit(line.Runs[len(line.Runs)-1])
}

// Missing returns those of a release's runs that complete one which already holds some. A run of the
// release's commit is wanted unless it repeats one of that commit, and any other unless it repeats any.
func (h *History) Missing(held []*store.Run, release Release) ([]*store.Run, error) {
	elsewhere := func(run *store.Run) bool { return !SameCommit(run.Manifest.Commit, release.Commit) }
	here := func(run *store.Run) bool { return !elsewhere(run) }
	own, err := h.adding(slices.DeleteFunc(slices.Clone(held), elsewhere), slices.DeleteFunc(slices.Clone(release.Runs), elsewhere))
	if err != nil {
		return nil, err
	}
	earlier, err := h.adding(slices.Concat(held, own), slices.DeleteFunc(slices.Clone(release.Runs), here))
	return append(earlier, own...), err
}

// adding returns those of more that have a point which none of held has: that of another series, or of another named machine.
func (h *History) adding(held, more []*store.Run) (added []*store.Run, err error) {
	all := &Line{Runs: slices.Concat(held, more), history: h}
	shapes, err := all.shapes()
	if err != nil {
		return nil, err
	}
	taken := map[point]bool{}
	for index, run := range all.Runs {
		adds, machine := false, run.Manifest.MachineName()
		for _, id := range shapes[index].series {
			adds = adds || id != none && !taken[point{id, machine}]
			taken[point{id, machine}] = true
		}
		if adds && index >= len(held) {
			added = append(added, run)
		}
	}
	return added, nil
}

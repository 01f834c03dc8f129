package judge

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"benchpub/internal/checkout"
	"benchpub/internal/phrase"
	"benchpub/internal/store"
	"benchpub/schemas"
	"benchpub/transform/history"
)

// Base is where a candidate's code left a branch.
type Base struct {
	// Ref is the branch as the user named it, and Commit the merge base.
	Ref, Commit string
}

// NoBaseline is the error for a candidate none of whose series has a point yet.
type NoBaseline string

func (n NoBaseline) Error() string { return string(n) }

// Against judges a loaded candidate against the results as of a merge base. Now dates the baseline.
func (j *Judge) Against(base Base, candidate *store.Run, now time.Time) (*schemas.Analysis, error) {
	h, err := j.History()
	if err != nil {
		return nil, err
	}
	line, self := h.Ancestors(base.Commit), h.Stored(candidate)
	find := line.Sources
	if self.Dir != "" {
		find = line.Where(func(run *store.Run) bool { return !history.SameRun(run, self) }).Nearest
		if candidate, err = history.Load(self); err != nil {
			return nil, err
		}
	}
	sources, err := find(candidate)
	if err != nil {
		return nil, err
	}
	if len(sources) == 0 {
		return nil, explainAbsence(h, base, candidate)
	}
	analysis, err := j.From(h, sources, candidate, describe(h, base, sources, now))
	if err == nil && analysis.Baseline.Label == history.DefaultTarget {
		analysis.Baseline.Label = base.Ref
	}
	return analysis, err
}

// describe says which runs were used, and how old they are.
func describe(h *history.History, base Base, sources []history.Source, now time.Time) string {
	first := sources[0].Run
	m, place := &first.Manifest, "the merge base with "+base.Ref
	skipped, earlier := h.Graph.Ancestors(base.Commit), map[string]bool{}
	for _, commit := range h.Graph.Ancestors(h.Commit(first)) {
		earlier[commit] = true
	}
	skipped = slices.DeleteFunc(skipped, func(commit string) bool { return earlier[commit] })
	if len(skipped) > 0 {
		place = fmt.Sprintf("%s before %s", phrase.Count(len(skipped), "commit"), place)
	}
	note := fmt.Sprintf("The baseline is run %s of commit %s, %s. It is %s old.",
		m.ID, history.Short(m.Commit), place, age(now.Sub(m.StartedAt)))
	if len(sources) > 1 {
		note += fmt.Sprintf(" Some benchmarks come from %s, each from the nearest that has it.", phrase.Count(len(sources)-1, "other run"))
	}
	if reason := dirtyAt(h, skipped, m); reason != "" {
		note += " A nearer run was left out because " + reason + "."
	}
	return note
}

// dirtyAt says why the last run of a job at one of some commits is not clean, if it is for its changed files.
func dirtyAt(h *history.History, commits []string, job *schemas.Manifest) string {
	for _, run := range slices.Backward(h.Runs) {
		m := &run.Manifest
		if m.Dirty && m.ID != job.ID && m.Key == job.Key && m.Suite == job.Suite && slices.Contains(commits, h.Commit(run)) {
			return "its code was not the commit's: " + cmp.Or(m.DirtyFiles, "it had uncommitted changes")
		}
	}
	return ""
}

func explainAbsence(h *history.History, base Base, candidate *store.Run) error {
	want := &candidate.Manifest
	problem := fmt.Sprintf("none of the %d stored runs is a clean run of these benchmarks at %s, the merge base with %s, or at an ancestor",
		len(h.Runs), history.Short(base.Commit), base.Ref)
	// A shallow clone is at fault only if the job has runs that it cannot place.
	unplaced := h.Branch("").Where(func(run *store.Run) bool { return !history.SameRun(run, candidate) })
	if sources, _ := unplaced.Sources(candidate); h.Graph.Shallow && len(sources) > 0 {
		return fmt.Errorf("%s that this shallow clone has: %s", problem, checkout.DeepenAdvice)
	}
	if reason := dirtyAt(h, h.Graph.Ancestors(base.Commit), want); reason != "" {
		return NoBaseline(problem + ": one was left out because " + reason)
	}
	line := h.Ancestors(base.Commit)
	isItself := func(run *store.Run) bool { return history.SameRun(run, candidate) }
	isEarlier := func(run *store.Run) bool { return sameJob(h, &run.Manifest, want) && !isItself(run) }
	hasEarlier := slices.ContainsFunc(line.Runs, isEarlier)
	if !hasEarlier && slices.ContainsFunc(line.Runs, isItself) {
		return NoBaseline(problem + ", but for this run itself: compare a later run with it, or store an earlier one from that branch")
	}
	keys := otherKeys(line, candidate)
	if len(keys) > 0 {
		return NoBaseline(fmt.Sprintf("%s: its key is %q, and theirs are %q; give --key, or store a run with this one first",
			problem, cmp.Or(want.Key, "default"), keys))
	}
	if hasEarlier {
		return NoBaseline(problem + ": the runs there have other benchmarks. If these were renamed, or their package was, " +
			"add that to [renames] in benchpub.toml; otherwise store one from that branch first")
	}
	return NoBaseline(problem + ": store one from that branch first, or add --published to use the published runs")
}

func sameJob(h *history.History, a, b *schemas.Manifest) bool {
	return a.Key == b.Key && a.Suite == b.Suite && h.Platform(a) == h.Platform(b)
}

// otherKeys lists the keys under which a line has a candidate's benchmarks.
func otherKeys(line *history.Line, candidate *store.Run) (keys []string) {
	tried := map[string]bool{candidate.Manifest.Key: true}
	for _, run := range line.Runs {
		key := run.Manifest.Key
		if tried[key] {
			continue
		}
		tried[key] = true
		rekeyed := *candidate
		rekeyed.Manifest.Key = key
		if sources, _ := line.Sources(&rekeyed); len(sources) > 0 {
			keys = append(keys, cmp.Or(key, "default"))
		}
	}
	return keys
}

func age(d time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case d >= 2*day:
		return phrase.Count(int(d/day), "day")
	case d >= 2*time.Hour:
		return phrase.Count(int(d/time.Hour), "hour")
	case d >= time.Minute:
		return phrase.Count(int(d/time.Minute), "minute")
	}
	return "less than a minute"
}

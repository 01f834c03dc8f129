// Package judge is the one way to a verdict. It finds the baseline, applies
// renames and gathers the history, and then has package compare judge the cells.
// So the same pair gets the same verdict in every command and on every page.
package judge

import (
	"cmp"

	"benchpub/internal/abridged"
	"benchpub/internal/decide"
	"benchpub/internal/store"
	"benchpub/schemas"
	"benchpub/transform/compare"
	"benchpub/transform/history"
)

// Judge gives verdicts under one set of rules. Only Rules need be set.
type Judge struct {
	// Rules holds the budgets and acceptances.
	Rules   compare.Options
	Renames history.Renames
	// History is called only when it is needed. With an error it still gives the runs that could be opened.
	History func() (*history.History, error)
	// Machine, if set, narrows the runs that give the noise.
	Machine string
	// Warn is told of stored runs that the noise had to do without.
	Warn func(...string)
}

// Pair judges a loaded candidate against a loaded baseline.
func (j *Judge) Pair(baseline, candidate *store.Run) (*schemas.Analysis, error) {
	if measuredBeside(candidate, baseline) {
		return j.Targets(candidate)
	}
	baseline, candidate = j.inCommonNames(baseline, candidate)
	subject := baseline
	if baseline.Dir == "" && baseline.Manifest.Key != candidate.Manifest.Key {
		subject = new(*baseline)
		subject.Manifest.Key = cmp.Or(baseline.Manifest.Key, candidate.Manifest.Key)
	}
	return compare.Runs(j.Renames.Apply(baseline), j.Renames.Apply(candidate), j.rules(subject, baseline, candidate))
}

// measuredBeside reports whether a candidate's own run also measured a baseline's commit. Those paired rounds
// say more than any separate run can.
func measuredBeside(candidate, baseline *store.Run) bool {
	before, after := &baseline.Manifest, &candidate.Manifest
	isOtherCode := !history.SameCommit(before.Commit, after.Commit)
	return isOtherCode && !before.Dirty && before.Key == after.Key && history.SameCommit(history.BaseCommit(after), before.Commit)
}

// Targets judges each of a loaded run's targets against its first, with the causes that a check stored.
func (j *Judge) Targets(run *store.Run) (*schemas.Analysis, error) {
	renamed := j.Renames.Apply(run)
	rules := j.Rules
	rules.MoreAccepted = j.accepted(history.BaseCommit(&run.Manifest), run)
	analysis, err := compare.Targets(renamed, rules)
	if err == nil && run.Manifest.Check != nil {
		attachCauses(analysis, run, renamed)
	}
	return analysis, err
}

// From judges a loaded candidate against the baseline that some sources make. Note says how they were chosen.
func (j *Judge) From(h *history.History, sources []history.Source, candidate *store.Run, note string) (*schemas.Analysis, error) {
	if len(sources) > 0 && measuredBeside(candidate, sources[0].Run) {
		return j.Targets(candidate)
	}
	candidate = history.WithoutBase(candidate)
	baseline, err := h.Baseline(sources, candidate)
	if err != nil {
		return nil, err
	}
	rules := j.rules(candidate, baseline, candidate)
	rules.BaselineNote = note
	baseline, candidate = j.inCommonNames(baseline, candidate)
	return compare.Runs(j.Renames.Apply(baseline), j.Renames.Apply(candidate), rules)
}

// inCommonNames completes each side's names from the other's, where a tool or an older format left part of them out.
func (j *Judge) inCommonNames(baseline, candidate *store.Run) (*store.Run, *store.Run) {
	baseline, candidate = inFullNames(history.InNamesOf(candidate, baseline), candidate)
	return j.Renames.InPackagesOf(candidate, baseline), j.Renames.InPackagesOf(baseline, candidate)
}

// inFullNames lets a table that a tool printed meet the same tool's other files.
func inFullNames(baseline, candidate *store.Run) (*store.Run, *store.Run) {
	expand := func(run, other *store.Run) *store.Run {
		if !abridged.IsSource(run.Manifest.Source) {
			return run
		}
		expanded := *run
		expanded.Records = abridged.Expand(run.Records, other.Records)
		return &expanded
	}
	return expand(baseline, candidate), expand(candidate, baseline)
}

// rules adds the history: the points of subject's series that came before the candidate.
func (j *Judge) rules(subject, baseline, candidate *store.Run) compare.Options {
	rules := j.Rules
	rules.MoreAccepted = j.accepted(baseline.Manifest.Commit, candidate)
	if j.History == nil {
		return rules
	}
	rules.History = compare.NewHistory(func() []*store.Run {
		h, err := j.History()
		if err != nil {
			j.leaveOut(err)
		}
		line := h.Lineage(h.Stored(candidate))
		if len(line.Runs) < decide.FewestRuns { // naming a large file's series costs more than judging them
			return nil
		}
		if j.Machine != "" {
			line = line.Where(func(run *store.Run) bool { return run.Manifest.Machine == j.Machine })
		}
		return line.Past(subject, decide.MostRuns, j.leaveOut)
	})
	return rules
}

// accepted returns a look-up of what was accepted between a commit and a candidate, or nil if there can be none.
func (j *Judge) accepted(baseline string, candidate *store.Run) func() []schemas.Acceptance {
	if j.History == nil || baseline == "" {
		return nil
	}
	return func() []schemas.Acceptance {
		h, _ := j.History() // a run that cannot be opened accepts nothing
		return h.Accepted(baseline, candidate)
	}
}

func (j *Judge) leaveOut(err error) {
	if j.Warn != nil {
		j.Warn("the history is incomplete: " + err.Error())
	}
}

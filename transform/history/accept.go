package history

import (
	"slices"

	"benchpub/internal/store"
	"benchpub/schemas"
)

// Accepted returns what was accepted after a baseline's commit and up to a candidate's: by those commits' trailers,
// and by their stored runs, which also know a pull request's labels.
func (h *History) Accepted(baseline string, candidate *store.Run) []schemas.Acceptance {
	accepted := slices.Clone(candidate.Manifest.Accepted)
	declared := func(run *store.Run) bool { return len(run.Manifest.Accepted) > 0 && Clean(&run.Manifest) }
	_, known := h.Graph.Commits[baseline]
	if !known || len(h.Graph.Accepted) == 0 && !slices.ContainsFunc(h.Runs, declared) {
		return accepted
	}
	tip := h.Commit(candidate)
	if tip == "" && candidate.Dir == "" {
		tip = h.Graph.Head
	}
	earlier, between := setOf(h.Graph.Ancestors(baseline)), map[string]bool{}
	for _, commit := range h.Graph.Ancestors(tip) {
		if !earlier[commit] {
			between[commit], accepted = true, append(accepted, h.Graph.Accepted[commit]...)
		}
	}
	for _, run := range h.Runs {
		// A tag's run repeats what was accepted since the last release, which may be before the baseline.
		base := BaseCommit(&run.Manifest)
		if declared(run) && between[h.Commit(run)] && (base == "" || base == baseline || between[base]) {
			accepted = append(accepted, run.Manifest.Accepted...)
		}
	}
	return accepted
}

// BaseCommit returns the commit that a run measured beside its own, or "".
func BaseCommit(m *schemas.Manifest) string {
	if len(m.Targets) != 2 || m.Targets[0].Label != "base" {
		return ""
	}
	return m.Targets[0].Facts["commit"]
}

// IsChange reports whether a run measured a commit beside its base. Those are a before and an after, not rivals to rank.
func IsChange(m *schemas.Manifest) bool { return BaseCommit(m) != "" }

package history

import (
	"cmp"
	"slices"
	"strings"

	"benchpub/internal/checkout"
	"benchpub/internal/store"
	"benchpub/schemas"
)

// SameRun reports whether two stored runs are one. A retried job imports its file again under
// a later time, but the rest of an import's id comes from its content.
func SameRun(a, b *store.Run) bool {
	x, y := &a.Manifest, &b.Manifest
	if x.ID == y.ID {
		return true
	}
	_, content, dated := strings.Cut(x.ID, "Z-")
	return dated && x.Source != "" && x.Source == y.Source && x.Commit != "" && x.Commit == y.Commit && x.Key == y.Key &&
		x.Records == y.Records && strings.HasSuffix(y.ID, "Z-"+content)
}

// Stored returns the run that a file was imported as at its commit, or the checkout's, and any other run as it is.
func (h *History) Stored(file *store.Run) *store.Run {
	m := &file.Manifest
	if file.Dir != "" {
		return file
	}
	for _, run := range slices.Backward(h.Runs) {
		other := &run.Manifest
		alike := other.Source == m.Source && other.Dirty == m.Dirty && other.Records == len(file.Records) && h.mayShare(other, m)
		if !alike || !SameCommit(other.Commit, cmp.Or(m.Commit, h.Graph.Head)) {
			continue
		}
		if loadMedians(run) == nil && loadMedians(file) == nil && slices.Compare(run.Medians.Values, file.Medians.Values) == 0 {
			return run
		}
	}
	return file
}

// FindCommit returns the commit that a hash abbreviates, among those that were measured.
func (h *History) FindCommit(hash string) (commit string, found bool) {
	for _, run := range h.Runs {
		if SameCommit(hash, run.Manifest.Commit) {
			return h.Commit(run), true
		}
	}
	return "", false
}

// Collisions returns the other clean runs of a run's commit that deliver to some series that it does.
// Nothing tells a second job from a re-run there, and the later replaces the earlier.
func (h *History) Collisions(run *store.Run) (others []*store.Run) {
	m := &run.Manifest
	if !Clean(m) {
		return nil
	}
	rivals := slices.DeleteFunc(slices.Clone(h.Runs), func(other *store.Run) bool {
		o := &other.Manifest
		return !SameCommit(o.Commit, m.Commit) || !Clean(o) || SameRun(other, run) || !h.mayShare(o, m) || !sameOccasion(o, m)
	})
	if len(rivals) == 0 || loadMedians(run) != nil {
		return nil
	}
	own := map[int32]bool{}
	for _, id := range h.shapeOf(run).series {
		own[id] = id != none
	}
	return slices.DeleteFunc(rivals, func(other *store.Run) bool {
		return loadMedians(other) != nil || !slices.ContainsFunc(h.shapeOf(other).series, func(id int32) bool { return own[id] })
	})
}

// sameOccasion reports whether one event may have started two runs of a commit. A tag measures its merge's commit again,
// but against the last release, and often on no branch.
func sameOccasion(a, b *schemas.Manifest) bool {
	bases := [2]string{BaseCommit(a), BaseCommit(b)}
	if bases[0] != "" && bases[1] != "" && !SameCommit(bases[0], bases[1]) {
		return false
	}
	return (a.Branch == checkout.Detached) == (b.Branch == checkout.Detached)
}

// Warnings says why runs that have just been stored will not count as their owner may expect.
func (h *History) Warnings(runs []*store.Run) (warnings []string) {
	var dirty, colliding string
	for _, run := range runs {
		m := &run.Manifest
		if m.Dirty && !m.Demo && m.PullRequest == 0 && len(m.Targets) == 1 {
			dirty = "run " + m.ID + " is no baseline and stays out of the history, because its code was not the commit's: " +
				cmp.Or(m.DirtyFiles, "it had uncommitted changes")
		}
		if others := h.Collisions(run); len(others) > 0 {
			colliding = "runs " + others[0].Manifest.ID + " and " + m.ID + " measured the same benchmarks at commit " + Short(m.Commit) +
				", and share one history. That is right for a re-run; if they are different jobs, give each its own --key"
		}
	}
	return slices.DeleteFunc([]string{dirty, colliding}, func(warning string) bool { return warning == "" })
}

// Package history says which stored runs belong together, in what order, and
// what the results are as of a commit. docs/history.md gives the rules.
//
// A series is the unit, and a run only delivers points to series. Nothing here
// runs git: ancestry is given as data. A run is read only when it is needed.
package history

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"time"

	"benchpub/internal/checkout"
	"benchpub/internal/store"
	"benchpub/schemas"
)

// History is a set of stored runs, and what git knows of their commits. It serves any number of
// goroutines, once the runs have their medians.
type History struct {
	// Runs are all of them, clean or not, the first begun first.
	Runs    []*store.Run
	Graph   checkout.Graph
	Renames Renames

	// hashes holds the full hash of each commit that some run abbreviates.
	hashes map[string]string
	// platforms holds, for each job that has named one, the platform of its runs that name none.
	platforms map[keyAndSuite]string
	main      func() *Line

	mutex sync.Mutex
	index index
}

type keyAndSuite struct{ key, suite string }

// New takes runs with or without their records.
func New(runs []*store.Run, graph checkout.Graph, renames Renames) *History {
	h := &History{Runs: slices.Clone(runs), Graph: graph, Renames: renames, index: newIndex()}
	store.Sort(h.Runs)
	h.expandCommits()
	h.findPlatforms()
	h.main = sync.OnceValue(h.mainLine)
	return h
}

// Commits lists the commits of some runs, for checkout.Git.Graph.
func Commits(runs []*store.Run) []string {
	commits := make([]string, len(runs))
	for i, run := range runs {
		commits[i] = run.Manifest.Commit
	}
	return commits
}

// shortCommit is the length to which commits are abbreviated, and the least by which they are matched.
const shortCommit = 7

// Short abbreviates a commit.
func Short(commit string) string { return commit[:min(len(commit), shortCommit)] }

// SameCommit reports whether two hashes, either of which may be abbreviated, name one commit.
func SameCommit(a, b string) bool {
	return a != "" && Short(a) == Short(b) && (strings.HasPrefix(a, b) || strings.HasPrefix(b, a))
}

func (h *History) expandCommits() {
	const fullLength = 40
	abbreviated := map[string][]string{}
	for _, commit := range Commits(h.Runs) {
		if len(commit) >= shortCommit && len(commit) < fullLength {
			abbreviated[Short(commit)] = append(abbreviated[Short(commit)], commit)
		}
	}
	h.hashes = map[string]string{}
	expand := func(full string) {
		for _, commit := range abbreviated[Short(full)] {
			if len(full) >= fullLength && strings.HasPrefix(full, commit) {
				h.hashes[commit] = max(h.hashes[commit], full)
			}
		}
	}
	for _, commit := range Commits(h.Runs) {
		expand(commit)
	}
	for commit := range h.Graph.Commits {
		expand(commit)
	}
}

// Commit returns a run's commit, in full where that is known.
func (h *History) Commit(run *store.Run) string {
	return cmp.Or(h.hashes[run.Manifest.Commit], run.Manifest.Commit)
}

// findPlatforms lets a history go on when its files begin to name their platform, as after a move from
// another tool: the runs that name none belong with the first to be named, unless two were at once.
func (h *History) findPlatforms() {
	h.platforms = map[keyAndSuite]string{}
	firstCommit := map[keyAndSuite]string{}
	for _, run := range h.Runs {
		m := &run.Manifest
		job, platform := keyAndSuite{m.Key, m.Suite}, m.MeasuredOn()
		if platform == "" || !Clean(m) {
			continue
		}
		if first, named := h.platforms[job]; !named {
			h.platforms[job], firstCommit[job] = platform, m.Commit
		} else if first != platform && SameCommit(firstCommit[job], m.Commit) {
			h.platforms[job] = ""
		}
	}
}

// Platform returns the platform of a run's series.
func (h *History) Platform(m *schemas.Manifest) string {
	assumed, named := h.platforms[keyAndSuite{m.Key, m.Suite}]
	if !named {
		return ""
	}
	return cmp.Or(m.MeasuredOn(), assumed)
}

// Clean reports whether a run may enter a history: it is whole, and measured
// committed code outside a pull request.
func Clean(m *schemas.Manifest) bool {
	return m.Status == schemas.RunFinished && !m.Demo && !m.Dirty && m.PullRequest == 0 && !m.Truncated && len(m.MissingShards()) == 0
}

// When dates the code that a run measured. Code is no younger than its commit, nor than
// a run of it, so taking the earlier undoes either clock's being ahead.
func When(m *schemas.Manifest) time.Time {
	if !m.CommitTime.IsZero() && m.CommitTime.Before(m.StartedAt) {
		return m.CommitTime
	}
	return m.StartedAt
}

// MainBranch names the main branch: main or master, or else, where every run
// names some other branch, the one with most runs.
func (h *History) MainBranch() string {
	counts, busiest := map[string]int{}, ""
	for _, run := range h.Runs {
		branch := run.Manifest.Branch
		if !Clean(&run.Manifest) || branch == checkout.Detached {
			continue
		}
		counts[branch]++
		if counts[branch] > counts[busiest] {
			busiest = branch
		}
	}
	switch {
	case counts["main"] > 0:
		return "main"
	case counts["master"] > 0:
		return "master"
	case counts[""] == 0 && busiest != "":
		return busiest
	case h.Graph.Tips["main"] == nil && h.Graph.Tips["master"] != nil:
		return "master"
	}
	return "main"
}

package history

import (
	"cmp"
	"slices"
	"time"

	"benchpub/internal/store"
	"benchpub/schemas"
)

// Line is some runs in the order of their code, the oldest first.
type Line struct {
	// Runs of one commit come together, the first begun first.
	Runs []*store.Run

	history *History
	// starts holds the index in Runs of each commit's first, and times its date.
	starts []int
	times  []time.Time
}

// commit is the runs of one commit. A run that names none is a commit of its own.
type commit struct {
	hash string
	runs []*store.Run
	time time.Time
}

func byTime(a, b *commit) int {
	return cmp.Or(a.time.Compare(b.time), a.runs[0].Manifest.StartedAt.Compare(b.runs[0].Manifest.StartedAt))
}

// Order lines up any runs: by ancestry, and by time where git does not know their commits.
func (h *History) Order(runs []*store.Run) *Line { return h.order(runs, "") }

// order puts the runs of tip, if given, last.
func (h *History) order(runs []*store.Run, tip string) *Line {
	commits := h.byCommit(runs)
	slices.SortStableFunc(commits, byTime)
	byHash, tips := map[string]*commit{}, []string{tip}
	var placed, unplaced []*commit
	for _, c := range commits {
		if _, known := h.Graph.Commits[c.hash]; known {
			byHash[c.hash] = c
		} else {
			unplaced = append(unplaced, c)
		}
	}
	// The measured commits follow the main tips, for those that no tip leads to.
	if tip == "" && !h.Graph.Shallow {
		tips = slices.Clone(h.Graph.Tips[h.MainBranch()])
	} else if h.Graph.Shallow {
		tips = nil
	}
	for _, c := range commits {
		tips = append(tips, c.hash)
	}
	for _, hash := range h.Graph.Ancestors(tips...) {
		if c := byHash[hash]; c != nil {
			placed = append(placed, c)
		}
	}
	// No commit is younger than one that descends from it.
	for i := len(placed) - 2; i >= 0; i-- {
		if placed[i].time.After(placed[i+1].time) {
			placed[i].time = placed[i+1].time
		}
	}
	line := &Line{history: h}
	var last *commit
	for len(placed)+len(unplaced) > 0 {
		next := &placed
		if len(placed) == 0 || len(unplaced) > 0 && byTime(unplaced[0], placed[0]) < 0 {
			next = &unplaced
		}
		if c := (*next)[0]; tip != "" && c.hash == tip {
			last = c
		} else {
			line.add(c)
		}
		*next = (*next)[1:]
	}
	if last != nil {
		line.add(last)
	}
	return line
}

func (h *History) byCommit(runs []*store.Run) (commits []*commit) {
	runs = slices.Clone(runs)
	store.Sort(runs)
	byHash := map[string]*commit{}
	for _, run := range runs {
		hash, when := h.Commit(run), When(&run.Manifest)
		c := byHash[hash]
		if c == nil || hash == "" {
			c = &commit{hash: hash, time: when}
			byHash[hash], commits = c, append(commits, c)
		}
		c.runs = append(c.runs, run)
		if when.Before(c.time) {
			c.time = when
		}
	}
	return commits
}

func (l *Line) add(c *commit) {
	l.starts, l.times, l.Runs = append(l.starts, len(l.Runs)), append(l.times, c.time), append(l.Runs, c.runs...)
}

// at returns the runs of the commit at some place in the line.
func (l *Line) at(place int) []*store.Run {
	if place == len(l.starts)-1 {
		return l.Runs[l.starts[place]:]
	}
	return l.Runs[l.starts[place]:l.starts[place+1]]
}

// placeOf returns the place of the commit of a run, which is found by its id.
func (l *Line) placeOf(id string) (place int, found bool) {
	index := slices.IndexFunc(l.Runs, func(run *store.Run) bool { return run.Manifest.ID == id })
	place, _ = slices.BinarySearch(l.starts, index+1)
	return place - 1, index >= 0
}

// Where returns the line with only the runs that keep accepts.
func (l *Line) Where(keep func(*store.Run) bool) *Line {
	kept := &Line{history: l.history}
	for place := range l.starts {
		runs := slices.DeleteFunc(slices.Clone(l.at(place)), func(run *store.Run) bool { return !keep(run) })
		if len(runs) > 0 {
			kept.add(&commit{runs: runs, time: l.times[place]})
		}
	}
	return kept
}

// clean returns the clean runs that keep accepts. Until a real run is stored, the demo's stand in, to show a history.
func (h *History) clean(keep func(m *schemas.Manifest, commit string) bool) (runs []*store.Run) {
	onlyDemo := !slices.ContainsFunc(h.Runs, func(run *store.Run) bool { return !run.Manifest.Demo })
	for _, run := range h.Runs {
		m := &run.Manifest
		counts := Clean(m) || onlyDemo && m.Status == schemas.RunFinished && m.PullRequest == 0
		if counts && keep(m, h.Commit(run)) {
			runs = append(runs, run)
		}
	}
	return runs
}

// Branch returns the clean runs of a branch. An empty name is the main one's.
func (h *History) Branch(name string) *Line {
	if name == "" || name == h.MainBranch() {
		return h.main()
	}
	return h.Order(h.clean(func(m *schemas.Manifest, _ string) bool { return m.Branch == name }))
}

// mainLine takes the runs that name the main branch or none, but for those of commits that it has since dropped, and
// the runs of any commit that it has been at, such as a tag's.
func (h *History) mainLine() *Line {
	name := h.MainBranch()
	tips := h.Graph.Tips[name]
	own, dropped := h.Graph.FirstParents(tips...), h.dropped(tips)
	return h.Order(h.clean(func(m *schemas.Manifest, commit string) bool {
		return own[commit] || cmp.Or(m.Branch, name) == name && !dropped[commit]
	}))
}

// dropped finds the commits that are neither before a tip nor after it. Those after count, since a clone's tips may be stale.
func (h *History) dropped(tips []string) map[string]bool {
	if h.Graph.Shallow || len(tips) == 0 {
		return nil
	}
	dropped, later := map[string]bool{}, setOf(tips)
	for _, hash := range h.Graph.Ancestors(h.commits()...) {
		later[hash] = later[hash] || slices.ContainsFunc(h.Graph.Commits[hash].Parents, func(parent string) bool { return later[parent] })
		dropped[hash] = !later[hash]
	}
	for _, hash := range h.Graph.Ancestors(tips...) {
		dropped[hash] = false
	}
	return dropped
}

func (h *History) commits() []string {
	commits := make([]string, len(h.Runs))
	for i, run := range h.Runs {
		commits[i] = h.Commit(run)
	}
	return commits
}

func setOf(names []string) map[string]bool {
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[name] = true
	}
	return set
}

// Ancestors returns the clean runs of a commit, and of those that git says it descends from.
func (h *History) Ancestors(tip string) *Line { return h.UpTo(tip, time.Time{}) }

// UpTo adds to a commit's Ancestors the main branch's runs that git cannot place, up to some time.
func (h *History) UpTo(tip string, until time.Time) *Line {
	ancestors, main := setOf(h.Graph.Ancestors(tip)), h.MainBranch()
	_, tipKnown := h.Graph.Commits[tip]
	return h.order(h.clean(func(m *schemas.Manifest, commit string) bool {
		_, known := h.Graph.Commits[commit]
		unplaced := !known || !tipKnown || h.Graph.Shallow
		return ancestors[commit] || tip != "" && commit == tip || unplaced && cmp.Or(m.Branch, main) == main && !When(m).After(until)
	}), tip)
}

// AsOf is UpTo a commit's own time.
func (h *History) AsOf(tip string) *Line {
	until := h.Graph.Commits[tip].Time
	for _, run := range h.Runs {
		if until.IsZero() && h.Commit(run) == tip {
			until = When(&run.Manifest)
		}
	}
	return h.UpTo(tip, until)
}

// endOfTime is later than any run.
var endOfTime = time.Date(10000, 1, 1, 0, 0, 0, 0, time.UTC)

// Before returns the clean runs of the code that a run's own code came from, and the earlier ones of its own commit.
// A run that is not stored, and names no commit, is of the checkout.
func (h *History) Before(run *store.Run) *Line {
	m, main := &run.Manifest, h.main()
	if run.Dir == "" {
		return h.UpTo(cmp.Or(h.Commit(run), h.Graph.Head), endOfTime)
	}
	if place, found := main.placeOf(m.ID); found {
		end := main.starts[place] + slices.IndexFunc(main.at(place), func(other *store.Run) bool { return other.Manifest.ID == m.ID })
		if end > main.starts[place] {
			place++
		}
		return &Line{Runs: main.Runs[:end], history: h, starts: main.starts[:place], times: main.times[:place]}
	}
	return h.UpTo(h.Commit(run), When(m)).Where(func(other *store.Run) bool {
		return other.Manifest.ID != m.ID && (h.Commit(other) != h.Commit(run) || m.Dirty || other.Manifest.StartedAt.Before(m.StartedAt))
	})
}

// Speaking returns those of some runs that best speak for the project: the main branch's or, where
// it has none of them, whole ones over others, those outside a pull request, and real ones over the demo's.
func (h *History) Speaking(runs []*store.Run) *Line {
	given := make(map[*store.Run]bool, len(runs))
	for _, run := range runs {
		given[run] = true
	}
	if line := h.main().Where(func(run *store.Run) bool { return given[run] }); len(line.Runs) > 0 {
		return line
	}
	for _, lesser := range []func(*store.Run) bool{
		func(run *store.Run) bool { return run.Manifest.Status != schemas.RunFinished },
		func(run *store.Run) bool { return run.Manifest.PullRequest != 0 },
		func(run *store.Run) bool { return run.Manifest.Demo },
	} {
		if better := slices.DeleteFunc(slices.Clone(runs), lesser); len(better) > 0 {
			runs = better
		}
	}
	return h.Order(runs)
}

package compare

import (
	"math"
	"slices"
	"sync"
	"time"

	"benchpub/internal/decide"
	"benchpub/internal/stats"
	"benchpub/internal/store"
	"benchpub/transform/history"
)

// History is the stored runs of one branch on one machine, indexed by cell on
// first use. One serves any number of comparisons, also at once: each sees only
// the runs that come before its candidate.
type History struct{ index func() *historyIndex }

type historyIndex struct {
	ids     map[string]int
	started []time.Time
	series  map[seriesKey]*decide.Past
}

// seriesKey has no target for runs with only one, whose label is often a file's name.
type seriesKey struct{ target, cell, unit string }

// NewHistory takes a function that gives the runs, in the order of history.Select, with their
// records. It is called at most once, and only if some cell needs a history.
func NewHistory(load func() []*store.Run) *History {
	return &History{sync.OnceValue(func() *historyIndex {
		index := &historyIndex{ids: map[string]int{}, series: map[seriesKey]*decide.Past{}}
		for _, run := range load() {
			index.add(run)
		}
		return index
	})}
}

func (h *historyIndex) add(run *store.Run) {
	position := len(h.started)
	h.ids[run.Manifest.ID], h.started = position, append(h.started, history.When(&run.Manifest))
	for i := range run.Records {
		r := &run.Records[i]
		if !r.OK() || r.IsTimeline() {
			continue
		}
		level := stats.Median(r.Values.Present())
		if !(level > 0) {
			continue
		}
		key := seriesKey{cell: r.CellKey(), unit: r.Unit}
		if len(run.Manifest.Targets) > 1 {
			key.target = r.Target
		}
		s := h.series[key]
		if s == nil {
			s = new(decide.Past)
			h.series[key] = s
		}
		s.Add(position, math.Log(level))
	}
}

// before counts the runs that precede a candidate. All precede one that is not stored.
func (h *historyIndex) before(candidate *store.Run) int {
	if position, found := h.ids[candidate.Manifest.ID]; found {
		return position
	}
	if candidate.Dir == "" {
		return len(h.started)
	}
	count, _ := slices.BinarySearchFunc(h.started, history.When(&candidate.Manifest).Add(1), time.Time.Compare)
	return count
}

// through counts the runs up to a baseline, itself included. It is zero for one
// that has no place before the end: a file, or a run later than the candidate.
func (h *historyIndex) through(baseline *store.Run, end int) int {
	count := h.before(baseline)
	if _, found := h.ids[baseline.Manifest.ID]; found {
		count++
	} else if baseline.Dir == "" {
		return 0
	}
	if count > end {
		return 0
	}
	return count
}

// records returns what the history says of each cell of a crowd, or nil where it has no say.
func (c *comparison) records(decider *decide.Decider, crowd []*trial, evidence []*decide.Evidence) []*decide.Record {
	if first := crowd[0]; c.options.History == nil || first.Paired || !first.Logarithmic() {
		return nil
	}
	h := c.options.History.index()
	end := h.before(c.candidate)
	if end < decide.FewestRuns {
		return nil
	}
	pasts := make([]decide.Past, len(crowd))
	for i, t := range crowd {
		r := c.pairs[t.cell].baseline
		s := h.series[seriesKey{r.Target, r.CellKey(), r.Unit}]
		if s == nil {
			s = h.series[seriesKey{"", r.CellKey(), r.Unit}]
		}
		if s != nil {
			pasts[i] = s.Before(end)
		}
	}
	return decider.Records(evidence, pasts, h.through(c.baseline, end), end)
}

package compare

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"benchpub/internal/central"
	"benchpub/internal/decide"
	"benchpub/internal/pack"
	"benchpub/internal/store"
	"benchpub/schemas"
)

// History is the runs that came before a candidate, oldest first, indexed by cell on first use.
// Where they include the candidate, it and those after it are left out.
type History struct {
	index func() *historyIndex
}

type historyIndex struct {
	ids      map[string]int
	machines []string
	// levels holds the logarithm of each series' figure in each run, or NaN.
	levels map[seriesKey][]float64
	// ofCells holds the levels of each of cells, which most runs share.
	cells   *pack.Cells
	ofCells [][]float64
}

// seriesKey has no target for runs with only one, whose label is often a file's name.
type seriesKey struct{ target, cell, unit string }

// NewHistory takes a function that gives the runs with their records, or else their medians.
// It is called at most once, and only if some cell needs a history.
func NewHistory(load func() []*store.Run) *History {
	return &History{index: sync.OnceValue(func() *historyIndex {
		runs := load()
		h := &historyIndex{ids: map[string]int{}, levels: map[seriesKey][]float64{}}
		for _, run := range runs {
			h.add(run, len(runs))
		}
		return h
	})}
}

func (h *historyIndex) add(run *store.Run, runs int) {
	position := len(h.machines)
	h.ids[run.Manifest.ID], h.machines = position, append(h.machines, machineOf(&run.Manifest))
	note := func(levels []float64, level float64) {
		if level > 0 {
			levels[position] = math.Log(level)
		}
	}
	for i := range run.Records {
		if r := &run.Records[i]; r.OK() && !r.IsTimeline() {
			note(h.levelsOf(r, run, runs), central.Value(r))
		}
	}
	if run.Records != nil || run.Medians == nil {
		return
	}
	if h.cells != run.Medians.Cells {
		h.cells, h.ofCells = run.Medians.Cells, nil
		for _, r := range h.cells.Records {
			h.ofCells = append(h.ofCells, h.levelsOf(r, run, runs))
		}
	}
	for i, level := range run.Medians.Values {
		note(h.ofCells[i], level)
	}
}

func (h *historyIndex) levelsOf(r *schemas.Record, run *store.Run, runs int) []float64 {
	key := seriesKey{cell: r.CellKey(), unit: r.Unit}
	if len(run.Manifest.Targets) > 1 {
		key.target = r.Target
	}
	if h.levels[key] == nil {
		h.levels[key] = slices.Repeat([]float64{math.NaN()}, runs)
	}
	return h.levels[key]
}

func machineOf(m *schemas.Manifest) string { return cmp.Or(m.Host().CPU, m.Machine) }

// past returns what the history holds of some like cells.
func (c *comparison) past(group []*trial) decide.History {
	if first := group[0]; c.options.History == nil || first.Paired || !first.Logarithmic() {
		return decide.History{}
	}
	h := c.options.History.index()
	end, through := len(h.machines), 0
	if position, found := h.ids[c.candidate.Manifest.ID]; found {
		end = position
	}
	if position, found := h.ids[c.baseline.Manifest.ID]; found {
		through = position + 1
	}
	if end < decide.FewestRuns {
		return decide.History{}
	}
	start := max(end-decide.MostRuns, 0)
	past := decide.History{Machines: h.machines[start:end], From: machineOf(&c.baseline.Manifest), To: machineOf(&c.candidate.Manifest)}
	if through > start && through <= end {
		past.Through = through - start
	}
	for _, t := range group {
		r := c.pairs[t.index].baseline
		levels := h.levels[seriesKey{r.Target, r.CellKey(), r.Unit}]
		if levels == nil {
			levels = h.levels[seriesKey{"", r.CellKey(), r.Unit}]
		}
		if levels != nil {
			levels = slices.Clone(levels[start:end])
		}
		past.Levels = append(past.Levels, levels)
	}
	return past
}

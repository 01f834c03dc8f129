package history

import (
	"cmp"
	"math"
	"slices"

	"benchpub/internal/store"
	"benchpub/schemas"
)

// mostLookedBack is how many of its job's commits are searched for a series that the nearest lack.
const mostLookedBack = 100

// Source is a run, and those of its records that a baseline takes from it.
type Source struct {
	Run *store.Run
	// Records are indexes into the run's.
	Records []int
}

// subject returns the shape of a run as the line's series know it. Where the run names no target, and the line
// knows its job under just one, it is of that one.
func (l *Line) subject(run *store.Run) (*shape, error) {
	if err := loadMedians(run); err != nil {
		return nil, err
	}
	h, m := l.history, &run.Manifest
	if !slices.ContainsFunc(h.Runs, func(other *store.Run) bool { return other.Manifest.ID == m.ID }) {
		h.mutex.Lock()
		h.index.asked = run.Medians.Cells.Records
		h.mutex.Unlock()
	}
	if len(m.Targets) != 1 || m.Targets[0].Label != DefaultTarget {
		return h.shapeOf(run), nil
	}
	labels := l.targets(m)
	if len(labels) != 1 || labels[0] == DefaultTarget {
		return h.shapeOf(run), nil
	}
	h.mutex.Lock()
	defer h.mutex.Unlock()
	return h.newShape(m, run.Medians.Cells.Records, map[string]string{DefaultTarget: labels[0], "": labels[0]}), nil
}

// targets lists the targets of the series that a run of one target may share with the line, until it finds the run's own.
func (l *Line) targets(m *schemas.Manifest) (labels []string) {
	for _, run := range slices.Backward(l.Runs) {
		if slices.Contains(labels, SeriesTargets(m)[""]) {
			break
		}
		if !l.history.mayShare(&run.Manifest, m) {
			continue
		}
		for _, label := range SeriesTargets(&run.Manifest) {
			if !slices.Contains(labels, label) {
				labels = append(labels, label)
			}
		}
	}
	return labels
}

// Unlabelled returns a loaded run of one target as if it named none.
func Unlabelled(run *store.Run) *store.Run {
	if len(run.Manifest.Targets) != 1 {
		return run
	}
	return gather(run, []part{{Source{run, indexes(len(run.Records))}, func(string) string { return DefaultTarget }}})
}

// WithoutBase returns a loaded run without a target that was built from another commit.
func WithoutBase(run *store.Run) *store.Run {
	targets := SeriesTargets(&run.Manifest)
	if !slices.ContainsFunc(run.Manifest.Labels(), func(label string) bool { return targets[label] == "" }) {
		return run
	}
	own := slices.DeleteFunc(indexes(len(run.Records)), func(i int) bool { return targets[run.Records[i].Target] == "" })
	return gather(run, []part{{Source{run, own}, func(target string) string { return target }}})
}

// Sources finds the last point of each of a candidate's series, and reads no further back than that takes. The run
// that gives most comes first. Runs on the candidate's dataset win over nearer ones that cannot be compared with it.
func (l *Line) Sources(candidate *store.Run) ([]Source, error) {
	l = l.withoutPeersOf(&candidate.Manifest)
	subject, err := l.subject(candidate)
	if err != nil {
		return nil, err
	}
	// Most often the last commit has one run, of the very same series.
	if last := len(l.starts) - 1; last >= 0 && len(l.at(last)) == 1 && !subject.hasBase {
		if run := l.at(last)[0]; run.Medians != nil && l.history.shapeOf(run) == subject {
			return []Source{{run, indexes(len(subject.cells))}}, nil
		}
	}
	sources, err := l.sources(candidate, subject, true)
	if len(sources) == 0 && err == nil {
		sources, err = l.sources(candidate, subject, false)
	}
	return sources, err
}

// withoutPeersOf leaves out the named machines that measure the same commits as a run's own does. They are
// no pool, and one that has finished a commit first must not stand in for another.
func (l *Line) withoutPeersOf(m *schemas.Manifest) *Line {
	name, peers := m.MachineName(), map[string]bool{}
	own := func(run *store.Run) bool { return run.Manifest.Machine == name && l.history.mayShare(&run.Manifest, m) }
	for place := range l.starts {
		if runs := l.at(place); name != "" && len(runs) > 1 && slices.ContainsFunc(runs, own) {
			for _, run := range runs {
				if other := run.Manifest.MachineName(); other != name && other != "" && l.history.mayShare(&run.Manifest, m) {
					peers[other] = true
				}
			}
		}
	}
	if len(peers) == 0 {
		return l
	}
	return l.Where(func(run *store.Run) bool { return !peers[run.Manifest.Machine] })
}

func (l *Line) sources(candidate *store.Run, subject *shape, sameWork bool) (sources []Source, err error) {
	h, want := l.history, &candidate.Manifest
	own := make(map[int32]bool, len(subject.cells))
	for _, cell := range subject.cells {
		if cell != none {
			own[cell] = true
		}
	}
	taken, missing := make(map[int32]bool, len(own)), len(own)
	for place, looked := len(l.starts)-1, 0; place >= 0 && missing > 0 && looked < mostLookedBack; place-- {
		var runs []*store.Run
		for _, run := range slices.Backward(l.at(place)) {
			if m := &run.Manifest; !h.mayShare(m, want) || (runWork(m) == runWork(want)) != sameWork {
				continue
			}
			if err := loadMedians(run); err != nil {
				return nil, err
			}
			if slices.ContainsFunc(h.shapeOf(run).cells, func(cell int32) bool { return own[cell] }) {
				runs = append(runs, run)
			}
		}
		// The latest of the commit's runs counts, but one on the candidate's machine, or of just its cells, is better.
		slices.SortStableFunc(runs, func(a, b *store.Run) int {
			return cmp.Or(
				truthFirst(a.Manifest.Machine == want.Machine, b.Manifest.Machine == want.Machine),
				truthFirst(a.Manifest.Host().CPU == want.Host().CPU, b.Manifest.Host().CPU == want.Host().CPU),
				truthFirst(slices.Equal(h.shapeOf(a).cells, subject.cells), slices.Equal(h.shapeOf(b).cells, subject.cells)),
			)
		})
		for _, source := range h.take(runs, func(cell int32) bool { return own[cell] }, taken) {
			sources, missing = append(sources, source), missing-len(source.Records)
		}
		looked += min(len(runs), 1)
	}
	slices.SortStableFunc(sources, func(a, b Source) int { return len(b.Records) - len(a.Records) })
	// What else those runs measured is what the candidate has removed, unless its commit's other runs have that.
	for _, run := range h.Runs {
		m := &run.Manifest
		sibling := candidate.Dir != "" && Clean(want) && Clean(m) && SameCommit(m.Commit, want.Commit) && h.mayShare(m, want)
		if sibling && !slices.Contains(l.Runs, run) && loadMedians(run) == nil {
			h.take([]*store.Run{run}, func(cell int32) bool { return !own[cell] }, taken)
		}
	}
	for i := range sources {
		for _, rest := range h.take([]*store.Run{sources[i].Run}, func(cell int32) bool { return !own[cell] }, taken) {
			sources[i].Records = append(sources[i].Records, rest.Records...)
		}
		slices.Sort(sources[i].Records)
	}
	return sources, nil
}

func truthFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

// take gives each wanted cell that is not yet taken to the first of some runs that measured it, or else to the first in which it failed.
func (h *History) take(runs []*store.Run, wanted func(cell int32) bool, taken map[int32]bool) []Source {
	sources := make([]Source, len(runs))
	for _, failures := range []bool{false, true} {
		for at, run := range runs {
			s := h.shapeOf(run)
			for i, cell := range s.cells {
				measured := !math.IsNaN(run.Medians.Values[i])
				if measured != failures && s.delivers(i, measured) && wanted(cell) && !taken[cell] {
					taken[cell], sources[at] = true, Source{run, append(sources[at].Records, i)}
				}
			}
		}
	}
	return slices.DeleteFunc(sources, func(source Source) bool { return source.Run == nil })
}

// Previous finds the sources of what a stored run is held against when nothing else is named: the results as of the
// commit before its own. With none, it takes the earlier runs of its commit, or failing those of any code.
func (h *History) Previous(run *store.Run) ([]Source, error) {
	if run.Manifest.Demo {
		return h.begunBefore(run).Sources(run)
	}
	line := h.Before(run)
	sources, err := line.Nearest(run)
	switch {
	case err != nil:
		return nil, err
	case len(sources) == 0:
		return h.begunBefore(run).Sources(run)
	}
	// As in the rule that ends a series, a run of half its job's benchmarks or fewer was filtered, and has removed none.
	var runs []*store.Run
	size := 0
	for _, source := range sources {
		runs, size = append(runs, source.Run), size+len(source.Records)
	}
	if Clean(&run.Manifest) && 2*len(run.Medians.Values) <= size {
		return line.Sparing(sources, run, runs)
	}
	return sources, nil
}

// Sparing leaves out of a candidate's sources what it lacks and some other runs have, so that it is not taken to have removed that.
func (l *Line) Sparing(sources []Source, candidate *store.Run, others []*store.Run) ([]Source, error) {
	subject, err := l.subject(candidate)
	if err != nil {
		return nil, err
	}
	spared := map[int32]bool{}
	for _, run := range others {
		if err := loadMedians(run); err != nil {
			return nil, err
		}
		for _, cell := range l.history.shapeOf(run).cells {
			spared[cell] = true
		}
	}
	for _, cell := range subject.cells {
		spared[cell] = false
	}
	kept := make([]Source, len(sources))
	for i, source := range sources {
		cells := l.history.shapeOf(source.Run).cells
		kept[i] = Source{source.Run, slices.DeleteFunc(slices.Clone(source.Records), func(record int) bool { return spared[cells[record]] })}
	}
	return kept, nil
}

// Nearest is Sources for a run that is part of the history. Another run of its own code serves only where no earlier code's does.
func (l *Line) Nearest(run *store.Run) ([]Source, error) {
	beneath := l.beneath(run)
	sources, err := beneath.Sources(run)
	if len(sources) > 0 || err != nil || beneath == l {
		return sources, err
	}
	return l.Sources(run)
}

// beneath leaves out the runs of the very code that a run measured.
func (l *Line) beneath(run *store.Run) *Line {
	m, last := &run.Manifest, len(l.starts)-1
	if last < 0 || m.Dirty || !SameCommit(m.Commit, l.at(last)[0].Manifest.Commit) {
		return l
	}
	return &Line{Runs: l.Runs[:l.starts[last]], history: l.history, starts: l.starts[:last], times: l.times[:last]}
}

// begunBefore serves runs that have no history, such as local experiments. An experiment is never a clean run's baseline.
func (h *History) begunBefore(run *store.Run) *Line {
	line := &Line{history: h}
	if _, onMain := h.main().placeOf(run.Manifest.ID); onMain {
		return line
	}
	for _, other := range h.Runs {
		m := &other.Manifest
		if m.ID == run.Manifest.ID {
			break
		}
		if m.Status == schemas.RunFinished && m.PullRequest == 0 && m.Demo == run.Manifest.Demo {
			line.add(&commit{runs: []*store.Run{other}, time: m.StartedAt})
		}
	}
	return line
}

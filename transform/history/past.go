package history

import (
	"cmp"
	"math"
	"slices"

	"benchpub/internal/pack"
	"benchpub/internal/store"
)

// Lineage is Before without the side branches that were merged on the way. Their commits were work in progress,
// and what they broke and mended says nothing of the noise.
func (h *History) Lineage(run *store.Run) *Line {
	main := h.MainBranch()
	tips := append([]string{cmp.Or(h.Commit(run), h.Graph.Head)}, h.Graph.Tips[main]...)
	direct := h.Graph.FirstParents(tips...)
	return h.Before(run).Where(func(other *store.Run) bool {
		branch := cmp.Or(other.Manifest.Branch, main)
		return branch == main || branch == run.Manifest.Branch || direct[h.Commit(other)]
	})
}

// Past returns the line's latest runs that measured some of a side's series, oldest first, with only their medians.
// These follow the side's own records, under their current names. A run that cannot be read is left out, and reported.
func (l *Line) Past(side *store.Run, most int, report func(error)) []*store.Run {
	h := l.history
	named := side
	// A file's target is named after the file.
	if m := &side.Manifest; side.Dir == "" && len(m.Targets) == 1 && !slices.Contains(l.targets(m), SeriesTargets(m)[""]) {
		named = Unlabelled(side)
	}
	subject, err := l.subject(named)
	if err != nil {
		report(err)
		return nil
	}
	records, recordOf := h.Renames.records(pointers(side.Records)), make(map[int32]int, len(subject.series))
	for i, id := range subject.series {
		if id != none {
			recordOf[id] = i
		}
	}
	cells := &pack.Cells{Records: records}
	var past []*store.Run
	for _, run := range slices.Backward(l.Runs) {
		if len(past) == most {
			break
		}
		if !h.mayShare(&side.Manifest, &run.Manifest) {
			continue
		}
		if err := loadMedians(run); err != nil {
			report(err)
			continue
		}
		var values []float64
		for i, id := range h.shapeOf(run).series {
			at, found := recordOf[id]
			if !found || math.IsNaN(run.Medians.Values[i]) {
				continue
			}
			if values == nil {
				values = slices.Repeat([]float64{math.NaN()}, len(records))
			}
			values[at] = run.Medians.Values[i]
		}
		if values != nil {
			points := &store.Run{Dir: run.Dir, Manifest: run.Manifest, Medians: &pack.Medians{Cells: cells, Values: values}}
			points.Manifest.Targets, past = side.Manifest.Targets, append(past, points)
		}
	}
	slices.Reverse(past)
	return past
}

package trend

import (
	"cmp"
	"slices"
	"time"

	"benchpub/internal/store"
	"benchpub/transform/history"
)

const (
	// pointsInLevel are kept between two changes, and pointsBeside on each side of one, so that it is found again.
	pointsInLevel = 6
	pointsBeside  = 4
)

// Thin picks the stored runs, begun before the cutoff, that can go. Each series of each branch keeps its last point
// of every week, and the pinned runs stay. Of the main branch's others, those that show where a series changed stay
// too, the largest change first, up to half of them or enough for one change. Removed holds the ids that earlier
// thinnings took, so that thinning again goes no further.
func (t *Trends) Thin(cutoff time.Time, pinned, removed []string) ([]*store.Run, error) {
	kept, err := t.weekly()
	if err != nil {
		return nil, err
	}
	for _, id := range pinned {
		kept[id] = true
	}
	stays := func(run *store.Run) bool { return kept[run.Manifest.ID] || !run.Manifest.StartedAt.Before(cutoff) }
	spare := max((len(removed)+len(slices.DeleteFunc(slices.Clone(t.Runs), stays)))/2, 2*pointsInLevel)
	keep := func(points []int32) {
		for _, index := range points {
			if run := t.Runs[index]; spare > 0 && !stays(run) {
				kept[run.Manifest.ID] = true
				spare--
			}
		}
	}
	steps, lastRemoved := t.stepsBySize(), ""
	if len(removed) > 0 {
		lastRemoved = slices.Max(removed)
	}
	for _, step := range steps {
		keep([]int32{step.before[0], step.after[0]})
	}
	for _, step := range steps {
		for _, level := range [][]int32{step.before, step.after} {
			going := slices.DeleteFunc(slices.Clone(level), func(index int32) bool { return stays(t.Runs[index]) })
			keep(going[:min(max(pointsInLevel-len(level)+len(going), 0), len(going))])
		}
	}
	for _, step := range steps {
		keep(step.before[:min(len(step.before), pointsBeside)])
		keep(step.after[:min(len(step.after), pointsBeside)])
	}
	// A thinned history shows fewer steps than the whole did, so what was kept for the others must not go now. Ids begin with their time.
	for index, run := range t.Runs {
		if run.Manifest.ID < lastRemoved {
			keep([]int32{int32(index)})
		}
	}
	return slices.DeleteFunc(slices.Clone(t.history.Runs), stays), nil
}

// weekly returns the ids of the runs that give some series of some branch its last point of a week.
func (t *Trends) weekly() (map[string]bool, error) {
	lines, seen := []*history.Line{t.history.Branch("")}, map[string]bool{"": true, t.history.MainBranch(): true}
	onMain := map[*store.Run]bool{}
	for _, run := range lines[0].Runs {
		onMain[run] = true
	}
	for _, run := range t.history.Runs {
		if branch := run.Manifest.Branch; !seen[branch] {
			seen[branch] = true
			lines = append(lines, t.history.Branch(branch).Where(func(run *store.Run) bool { return !onMain[run] }))
		}
	}
	kept := map[string]bool{}
	for _, line := range lines {
		runs, err := line.Weekly()
		if err != nil {
			return nil, err
		}
		for _, run := range runs {
			kept[run.Manifest.ID] = true
		}
	}
	return kept, nil
}

// step is a change, with the points of the levels on its two sides, the nearest first.
type step struct {
	size          float64
	before, after []int32
}

func (t *Trends) stepsBySize() (steps []step) {
	for _, s := range t.Series {
		for i, change := range s.Changes {
			was, is := s.Stretches[i], s.Stretches[i+1]
			before := slices.Clone(s.Runs[was.From:was.To])
			slices.Reverse(before)
			steps = append(steps, step{size(change.Shift), before, s.Runs[is.From:is.To]})
		}
	}
	slices.SortStableFunc(steps, func(a, b step) int { return cmp.Compare(b.size, a.size) })
	return steps
}

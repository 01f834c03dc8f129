package trend

import (
	"math"
	"slices"
	"sort"

	"benchpub/internal/stats"
	"benchpub/internal/store"
	"benchpub/schemas"
	"benchpub/transform/history"
)

// leastNoise, as a share of the level, stands in for the noise of a series that repeats exactly.
const leastNoise = 0.001

// workingScale returns the values on a scale where noise does not grow with
// the level, and where a difference is about a share of the level.
func workingScale(values []float64) []float64 {
	lowest, highest := slices.Min(values), slices.Max(values)
	scaled := make([]float64, len(values))
	for i, value := range values {
		if lowest > 0 {
			scaled[i] = math.Log(value)
		} else if value != 0 {
			scaled[i] = value / max(-lowest, highest)
		}
	}
	return scaled
}

func (f *fit) findChanges(runs []*store.Run, paired []pairing, minPct float64) {
	edges := bounds(f.steps, len(f.Values))
	steps := f.pairedSteps(runs, paired)
	for i, at := range f.steps {
		shift, seen := f.measure(edges[i], at, at, edges[i+2])
		wasMeasured := paired[f.Runs[at]].cells != nil
		if seen && !wasMeasured && shift.Before != shift.After && size(shift) >= minPct {
			steps = append(steps, boundary{at, at - 1, shift})
		}
	}
	slices.SortFunc(steps, func(a, b boundary) int { return a.at - b.at })
	kept := []int{0}
	for _, step := range steps {
		previous, first := &runs[f.Runs[step.from]].Manifest, &runs[f.Runs[step.at]].Manifest
		change := schemas.Change{
			SeriesID: f.SeriesID, Shift: step.shift, Run: first.ID, Commit: first.Commit, Time: history.When(first),
			PreviousRun: previous.ID, PreviousCommit: previous.Commit,
		}
		if first.Repository != "" && first.Commit != "" && previous.Commit != "" {
			change.URL = first.Repository + "/compare/" + previous.Commit + "..." + first.Commit
		}
		f.Changes, kept = append(f.Changes, change), append(kept, step.at)
	}
	for i, to := range append(kept[1:], len(f.Values)) {
		stretch := Stretch{From: kept[i], To: to}
		stretch.Low, stretch.Level, stretch.High = band(f.Values[stretch.From:to])
		f.Stretches = append(f.Stretches, stretch)
	}
}

// measure gives the shift from one range of points to another, as measured on the machine that has most points in both.
// It is not seen if no machine has, or if that machine does not bear the fit out: then only the runner differs.
func (f *fit) measure(from, to, laterFrom, laterTo int) (shift schemas.Shift, seen bool) {
	before, after := f.Values[from:to], f.Values[laterFrom:laterTo]
	if f.machines != nil {
		before, after = nil, nil
		for _, machine := range slices.Compact(slices.Sorted(slices.Values(f.machines[laterFrom:laterTo]))) {
			was, is := f.valuesOn(machine, from, to), f.valuesOn(machine, laterFrom, laterTo)
			if min(len(was), len(is)) > min(len(before), len(after)) {
				before, after = was, is
			}
		}
	}
	shift = f.shift(stats.Median(before), stats.Median(after))
	fitted := stats.Median(f.levels[laterFrom:laterTo]) - stats.Median(f.levels[from:to])
	if shift.Before > 0 && shift.After > 0 && slices.Min(f.Values) > 0 {
		return shift, math.Log(shift.After/shift.Before)/fitted > 0.5
	}
	return shift, len(before) > 0
}

func (f *fit) valuesOn(machine string, from, to int) (values []float64) {
	for i := from; i < to; i++ {
		if f.machines[i] == machine {
			values = append(values, f.Values[i])
		}
	}
	return values
}

func (s *Series) shift(before, after float64) schemas.Shift {
	shift := schemas.Shift{Before: before, After: after, Verdict: schemas.CellImproved}
	if (after > before) == (s.Better == schemas.Lower) {
		shift.Verdict = schemas.CellRegressed
	}
	shift.DeltaPct = stats.PercentChange(before, after)
	return shift
}

const (
	// creepPct is how much worse a series must have got, apart from steps of that size.
	creepPct = 5.0
	// creepWindow is the most runs that give the level at each end.
	creepWindow = 9
	// creepErrors is how many standard errors the two levels must be apart.
	creepErrors = 4
)

// findCreep holds the series' present level against its level at the last release, or at its start.
func (f *fit) findCreep(runs []*store.Run, paired []pairing, options Options) {
	creep := schemas.Creep{SeriesID: f.SeriesID, Release: options.Release}
	start := sort.Search(len(f.Runs), func(i int) bool { return history.When(&runs[f.Runs[i]].Manifest).After(options.Released) }) - 1
	if start < 0 {
		start, creep.Release = 0, ""
	}
	first := &runs[f.Runs[start]].Manifest
	creep.Since, creep.SinceTime = first.ID, history.When(first)
	if paired[f.Runs[len(f.Runs)-1]].cells != nil {
		if shift := f.pairedCreep(runs, paired, start); shift != nil {
			creep.Shift, f.Creep = *shift, &creep
		}
		return
	}
	window := min((len(f.Values)-start)/3, creepWindow)
	if window < 2 {
		return
	}
	// Each window is centred on its end as far as there are runs, and stays clear of steps.
	stretchOf := func(i int) Stretch {
		return f.Stretches[slices.IndexFunc(f.Stretches, func(stretch Stretch) bool { return i < stretch.To })]
	}
	from := max(start-window/2, stretchOf(start).From)
	to, now := min(from+window, stretchOf(start).To), max(len(f.Values)-window, stretchOf(len(f.Values)-1).From)
	var seen bool
	creep.Shift, seen = f.measure(from, to, now, len(f.Values))
	if !seen || creep.Before <= 0 || creep.After <= 0 || creep.Verdict != schemas.CellRegressed || size(creep.Shift) < creepPct {
		return
	}
	unexplained := creep.After
	for i, change := range f.Changes {
		if f.Stretches[i+1].From > start && size(change.Shift) >= creepPct && change.After > 0 {
			unexplained *= change.Before / change.After
		}
	}
	const errorOfMedian = 1.253
	noise := noiseScale(f.levels[from:]) * errorOfMedian * math.Sqrt(1/float64(to-from)+1/float64(len(f.Values)-now))
	fitted := stats.Median(f.levels[now:]) - stats.Median(f.levels[from:to])
	rest := f.shift(creep.Before, unexplained)
	standsOut := math.Abs(fitted+math.Log(unexplained/creep.After)) > creepErrors*noise
	if rest.Verdict == schemas.CellRegressed && size(rest) >= creepPct && standsOut {
		f.Creep = &creep
	}
}

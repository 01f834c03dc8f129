package trend

import (
	"math"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"benchpub/internal/decide"
	"benchpub/internal/stats"
	"benchpub/internal/store"
	"benchpub/internal/units"
)

// A fit is a series being searched. As in package decide, a point is the sum of the
// code's level, its machine's offset, what all series share in its run, and its own noise.
type fit struct {
	*Series
	// levels are the values on the working scale, with what is known of the other terms taken out.
	levels []float64
	// machines names each point's runner. It is nil where they are all one, or make no difference.
	machines []string
	steps    []int
}

// search finds the changes and the creep of every series.
func search(series []*Series, runs []*store.Run, paired []pairing, options Options) {
	machines := make([]string, len(runs))
	for i, run := range runs {
		machines[i] = run.Manifest.Machine + "\x00" + run.Manifest.Host().CPU
	}
	fits := make([]*fit, len(series))
	like := map[[2]string][]*fit{}
	for i, s := range series {
		fits[i] = &fit{Series: s}
		if s.dependsOnSpeed() && slices.Min(s.Values) > 0 {
			like[[2]string{s.Metric, s.Unit}] = append(like[[2]string{s.Metric, s.Unit}], fits[i])
		}
	}
	inParallel(fits, func(f *fit) { f.start(machines) })
	for _, peers := range like {
		strays := straysByRun(peers, len(runs))
		inParallel(peers, func(f *fit) { f.takeOutShared(strays) })
	}
	inParallel(fits, func(f *fit) {
		f.findChanges(runs, paired, options.MinChangePct)
		f.findCreep(runs, paired, options)
	})
}

func inParallel(fits []*fit, work func(*fit)) {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, f := range fits {
		group.Go(func() error {
			work(f)
			return nil
		})
	}
	_ = group.Wait()
}

func (s *Series) dependsOnSpeed() bool {
	return s.Unit != units.Bytes && s.Unit != units.Count && s.Unit != units.Ratio
}

// start puts the series on its latest machine, and finds its steps.
func (f *fit) start(machines []string) {
	f.levels = workingScale(f.Values)
	latest := machines[f.Runs[len(f.Runs)-1]]
	if f.dependsOnSpeed() && slices.ContainsFunc(f.Runs, func(run int32) bool { return machines[run] != latest }) {
		for _, run := range f.Runs {
			f.machines = append(f.machines, machines[run])
		}
		decide.ToMachine(f.levels, f.machines, latest)
	}
	f.divide()
}

// divide finds the steps between the moves from one machine to another. The offset at a move rests on two runs, and its
// error would be taken for a step nearby. The moves themselves stay as steps that no machine has seen both sides of.
func (f *fit) divide() {
	f.steps = nil
	edges := bounds(moves(f.machines), len(f.levels))
	for i, to := range edges[1:] {
		from := edges[i]
		if from > 0 {
			f.steps = append(f.steps, from)
		}
		for _, step := range findSteps(f.levels[from:to], len(f.levels)) {
			f.steps = append(f.steps, from+step)
		}
	}
}

// moves returns the points at which all earlier machines are left for good, or a machine begins or ends its only spell.
// A spell within another machine's makes none if it is too short to be a level.
func moves(machines []string) (points []int) {
	type use struct{ first, last, runs int }
	uses := map[string]use{}
	for i, machine := range machines {
		u := uses[machine]
		if u.runs == 0 {
			u.first = i
		}
		uses[machine] = use{u.first, i, u.runs + 1}
	}
	const shortestLevel = fewestRuns / 2
	isOneSpell := func(u use) bool { return u.runs >= shortestLevel && u.runs == u.last-u.first+1 }
	reach := 0 // the last run of any machine so far
	for i := 1; i < len(machines); i++ {
		before, after := uses[machines[i-1]], uses[machines[i]]
		reach = max(reach, before.last)
		if before != after && (reach < i || isOneSpell(before) || isOneSpell(after)) {
			points = append(points, i)
		}
	}
	return points
}

// strays returns each point's distance from the level between its steps.
func (f *fit) strays() []float64 {
	strays, edges := slices.Clone(f.levels), bounds(f.steps, len(f.levels))
	for i, end := range edges[1:] {
		level := stats.Median(f.levels[edges[i]:end])
		for j := edges[i]; j < end; j++ {
			strays[j] -= level
		}
	}
	return strays
}

// straysByRun returns, for each run, the sorted strays of the series that it measured.
func straysByRun(peers []*fit, runs int) [][]float64 {
	byRun := make([][]float64, runs)
	for _, f := range peers {
		for i, stray := range f.strays() {
			byRun[f.Runs[i]] = append(byRun[f.Runs[i]], stray)
		}
	}
	for _, strays := range byRun {
		slices.Sort(strays)
	}
	return byRun
}

// takeOutShared subtracts the median stray of the other series in each run, and searches again. A change
// that all series share is in their levels, so it stays. A series that does not follow the others is left alone.
func (f *fit) takeOutShared(byRun [][]float64) {
	if len(f.levels) < fewestRuns {
		return
	}
	calmed := slices.Clone(f.levels)
	for i, own := range f.strays() {
		if strays := byRun[f.Runs[i]]; len(strays) >= decide.FewestPeers {
			calmed[i] -= medianWithout(strays, own)
		}
	}
	const worthwhile = 0.8
	if roughness(calmed) < worthwhile*roughness(f.levels) {
		f.levels = calmed
		f.divide()
	}
}

// roughness is the mean distance between neighbours. Unlike their median, it sees a machine that is only now and then slow.
func roughness(values []float64) (sum float64) {
	for i := range values[1:] {
		sum += min(math.Abs(values[i+1]-values[i]), math.Ln2)
	}
	return sum / float64(len(values)-1)
}

// medianWithout returns the median of sorted values, less one of them.
func medianWithout(sorted []float64, own float64) float64 {
	other := func(i int) float64 {
		if sorted[i] >= own {
			return sorted[i+1]
		}
		return sorted[i]
	}
	return (other((len(sorted)-2)/2) + other((len(sorted)-1)/2)) / 2
}

package decide

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"benchpub/internal/stats"
)

const (
	// FewestRuns is the shortest history from which noise is learnt, and MostRuns the longest.
	FewestRuns, MostRuns = 5, 100
	// FewestPeers is the fewest series whose median tells the machine's speed in a past run.
	FewestPeers = 3
	// fewestSwitches is how often a history must have gone between two CPU models to know their difference.
	fewestSwitches = 3
	// usualRuns is the number of runs whose median is a usual level.
	usualRuns = 5
	// nearerSide undoes the bias of taking the shorter of a run's two distances from its neighbours.
	nearerSide = 1.2
	// lightestDF gives the lightest tails that a history is believed to have.
	lightestDF = 30
)

// History is what earlier runs measured of some like cells, oldest first.
type History struct {
	// Machines names each run's CPU model. From and To are those of the baseline and the candidate.
	Machines []string
	From, To string
	// Levels[cell][run] is the logarithm of a median, or NaN. A cell with no past may have no row. Learning overwrites them.
	Levels [][]float64
	// Through counts the runs up to the baseline, itself included. It is zero where the baseline has no place.
	Through int
}

// recallDrift replaces the assumed noise of each cell that has enough of a past.
func (d *Decider) recallDrift(all []*Cell, h History) {
	var cells []*Cell
	var residuals [][]float64
	for i, levels := range h.Levels {
		if all[i].place(levels, h) {
			cells, residuals = append(cells, all[i]), append(residuals, residualsOf(levels))
		}
	}
	if len(cells) == 0 {
		return
	}
	drifts, machine := d.split(cells, residuals)
	shift := shiftOf(cells, func(c *Cell) float64 { return c.Change })
	usualShift := shiftOf(cells, func(c *Cell) float64 { return c.Change + c.luck })
	for i, c := range cells {
		n := noise{stalls: c.noise.stalls, drift: drifts[i], machine: machine, peers: len(cells) >= FewestPeers, recorded: true}
		if h.Through < 2 { // with no usual level the reference is one run, which doubles the variance
			n.drift.Value, n.machine.Value = 2*n.drift.Value, 2*n.machine.Value
		}
		// A baseline that is within ordinary noise of the usual level gives way to it, and one twice as far does not (Hampel).
		ordinary := d.student.Tail(0.05).Margin(n.drift, n.machine)
		yielded := max(min(math.Abs(c.luck), 2*ordinary-math.Abs(c.luck)), 0)
		n.alone = at(c.luck).with(at(math.Copysign(yielded, c.luck)))
		n.beside = at(0).with(at(c.luck)).with(shift.from(0)).with(usualShift.from(c.luck))
		// The history holds the usual sampling error, so only an excess counts.
		c.noise, c.sampling.Value = n, max(c.sampling.Value-2*n.drift.Value, 0)
	}
}

// place reports whether a cell's past can speak for it. If so, it puts the past and the baseline on the candidate's
// CPU model, and finds how far the baseline lies from the usual level.
func (c *Cell) place(levels []float64, h History) bool {
	if len(present(levels)) < FewestRuns {
		return false
	}
	offset, to := 0.0, h.Machines[cmp.Or(h.Through, len(levels))-1]
	if c.noise.otherCPU {
		var switches int
		offset, switches = offsetOf(levels, h.Machines, h.From, h.To)
		if switches < fewestSwitches {
			return false
		}
		to = h.To
	}
	ToMachine(levels, h.Machines, to)
	c.Change -= offset
	past, baseline := present(levels[:h.Through]), math.Log(c.Baseline)+offset
	if len(past) < 2 {
		return true
	}
	// A level that the run before confirms is no luck, but a recent change.
	if luck := baseline - stats.Median(past[max(len(past)-usualRuns, 0):]); math.Abs(baseline-past[len(past)-2]) > math.Abs(luck)/4 {
		c.luck = luck
	}
	return true
}

// split divides the residuals into what each cell does alone and what all share. Too few cells keep both as their own.
func (d *Decider) split(cells []*Cell, residuals [][]float64) (drifts []stats.Variance, machine stats.Variance) {
	shared := 0.0
	if cells[0].kind == timing {
		shared = machineDrift
	}
	if len(cells) >= FewestPeers {
		speeds := sharedBy(residuals)
		for _, series := range residuals {
			floats.Sub(series, speeds)
		}
		machine, shared = d.fit([][]float64{speeds}, []float64{shared}, false)[0], 0
	}
	assumed := make([]float64, len(cells))
	for i, c := range cells {
		assumed[i] = math.Hypot(c.defaultDrift(), shared)
	}
	return d.fit(residuals, assumed, !cells[0].Single), machine
}

// fit gives each series of residuals a t distribution that has its 90th percentile. Its tails cover all but a twentieth of its own
// runs, and of the runs' furthest series (Westfall and Young's maximum), since spikes are too rare for one series to show them all.
func (d *Decider) fit(residuals [][]float64, assumed []float64, sampled bool) []stats.Variance {
	fitted, sizes := make([]stats.Variance, len(residuals)), make([][]float64, len(residuals))
	for i, series := range residuals {
		scale, count := d.scaleOf(series)
		scale = pool(assumed[i], scale, count)
		fitted[i], sizes[i] = stats.Variance{Value: square(scale), DF: max(count/2, driftDF)}, series
		for run, x := range series {
			sizes[i][run] = 0
			if scale > 0 && !math.IsNaN(x) {
				sizes[i][run] = math.Abs(x) / scale
			}
		}
	}
	runs := len(residuals[0])
	rank := (runs + 19) / 20
	// Real tails end sooner than t's do, so what was seen is put at a tenth of its frequency.
	rare, percentile90 := d.student.Tail(float64(rank)/float64(10*runs*len(residuals))), d.student.Tail(0.05)
	stretch := func(df float64) float64 { return percentile90.Critical(lightestDF) / percentile90.Critical(df) }
	cover := func(df float64, sizes []float64, rank int) float64 {
		slices.Sort(sizes)
		for df > 1 && rare.Critical(df)*stretch(df) < sizes[runs-rank] {
			df *= 0.9
		}
		return df
	}
	// One value can be anything, but an excursion of a run's median may be a regression that was reverted, or a flaky benchmark.
	// Then only what also happened to other series, at other times, can be expected of any.
	lentRank, counts := rank, func(int, int) bool { return true }
	if sampled {
		lentRank, counts = max(rank-1, 1), apartFromLargest(sizes)
	}
	furthest := make([]float64, runs)
	for i, series := range sizes {
		for run, size := range series {
			if counts(i, run) {
				furthest[run] = max(furthest[run], size)
			}
		}
	}
	lent := cover(lightestDF, furthest, lentRank)
	for i := range fitted {
		fitted[i].DF = min(fitted[i].DF, cover(lent, sizes[i], rank))
		fitted[i].Value *= square(stretch(fitted[i].DF))
	}
	return fitted
}

// apartFromLargest returns a test of whether a size is in neither the series nor the runs of the largest excursion.
func apartFromLargest(sizes [][]float64) func(series, run int) bool {
	worst, at := 0, 0
	for i, series := range sizes {
		if run := floats.MaxIdx(series); series[run] > sizes[worst][at] {
			worst, at = i, run
		}
	}
	return func(series, run int) bool {
		// An excursion of three runs or more is a level, and leaves no residual.
		during := run >= at-1 && run <= at+1 && sizes[worst][run] >= sizes[worst][at]/2
		return series != worst && !during
	}
}

// scaleOf estimates a standard deviation from the residuals' 90th percentile, and never from the largest, which may be a spike.
func (d *Decider) scaleOf(residuals []float64) (scale, count float64) {
	sizes := present(residuals)
	for i := range sizes {
		sizes[i] = math.Abs(sizes[i])
	}
	slices.Sort(sizes)
	rank, count := min(9*(len(sizes)+1)/10, len(sizes)-1), float64(len(sizes))
	return nearerSide * sizes[rank-1] / d.student.Tail((1-float64(rank)/(count+1))/2).Critical(lightestDF), count
}

// residualsOf returns how far each level strayed from the usual one before it or the usual one after it, whichever is less.
// A change that stayed is near one of them, so only what came and went counts as noise. The last level may be either, and gets NaN.
func residualsOf(levels []float64) []float64 {
	values, residuals := present(levels), slices.Repeat([]float64{math.NaN()}, len(levels))
	usual := make([]float64, len(values)+usualRuns) // the median of the values before each index
	for i := range usual {
		usual[i] = stats.Median(values[max(i-usualRuns, 0):min(i, len(values))])
	}
	i := 0
	for run, level := range levels {
		if math.IsNaN(level) || i == len(values)-1 {
			continue
		}
		residuals[run] = level - usual[i+1+usualRuns]
		if before := level - usual[i]; math.Abs(before) < math.Abs(residuals[run]) {
			residuals[run] = before
		}
		i++
	}
	return residuals
}

// sharedBy returns each run's median over the series, or zero where too few have a value.
func sharedBy(residuals [][]float64) []float64 {
	shared := make([]float64, len(residuals[0]))
	var column []float64
	for run := range shared {
		column = column[:0]
		for _, series := range residuals {
			if !math.IsNaN(series[run]) {
				column = append(column, series[run])
			}
		}
		if len(column) >= FewestPeers {
			shared[run] = stats.Median(column)
		}
	}
	return shared
}

// offsetOf is what going from one machine to another adds to a level: the median
// difference wherever the series switches between the two, which few real changes disturb.
func offsetOf(levels []float64, machines []string, from, to string) (offset float64, switches int) {
	var differences []float64
	last := -1
	for run, machine := range machines {
		if math.IsNaN(levels[run]) || machine != from && machine != to {
			continue
		}
		if last >= 0 && machines[last] != machine {
			difference := levels[run] - levels[last]
			if machine == from {
				difference = -difference
			}
			differences = append(differences, difference)
		}
		last = run
	}
	return stats.Median(differences), len(differences)
}

// ToMachine changes each level to what one machine would have measured, where the series has been on it.
func ToMachine(levels []float64, machines []string, to string) {
	offsets := map[string]float64{to: 0}
	for run, machine := range machines {
		if _, known := offsets[machine]; !known {
			offsets[machine], _ = offsetOf(levels, machines, machine, to)
		}
		if offset := offsets[machine]; !math.IsNaN(offset) {
			levels[run] += offset
		}
	}
}

func present(values []float64) []float64 { return slices.DeleteFunc(slices.Clone(values), math.IsNaN) }

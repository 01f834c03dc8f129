package decide

import (
	"math"
	"slices"

	"benchpub/internal/stats"
)

// The noise between two separate runs, as logarithms of ratios, where nothing better is known.
const (
	// machineDrift is the standard deviation of what all timings share: a machine whose speed varies by 5% a run.
	machineDrift = 0.05 * math.Sqrt2
	// cellDrift is the scale of what one cell does alone, and driftDF gives it the heavy tails of real histories.
	cellDrift, driftDF = 0.025, 3
	// scoreDrift replaces it for a score, which no neighbour disturbs.
	scoreDrift = 0.0035
	// mostCellDrift is the most that cells can raise it to. A wider scatter comes from cells that really changed.
	mostCellDrift = 0.04
	// otherCPUDrift replaces both on another CPU model, which suits some code better than other.
	otherCPUDrift = 0.1
	// defaultWeight is how many cells, or earlier runs, a default counts for.
	defaultWeight = 2
	// cellsPerDF is how many cells it takes to add a degree of freedom to driftDF.
	cellsPerDF = 30
	// fewestLenders is the fewest cells that lend each other their variance.
	fewestLenders = 8
)

// span is a range of changes on the working scale.
type span struct{ low, high float64 }

func at(x float64) span { return span{x, x} }

// from takes a shift from x. Each end takes the shift that excuses it less, so the ends may cross.
func (s span) from(x float64) span { return span{x - s.low, x - s.high} }

func (s span) with(t span) span { return span{min(s.low, t.low), max(s.high, t.high)} }

func (s span) holds(t span) bool { return t.low >= s.low-rounding && t.high <= s.high+rounding }

// noise is what is known of a cell's noise from outside its own records. The zero value suits paired rounds.
type noise struct {
	// prior is what the sampling errors of like cells have in common.
	prior stats.Variance
	// drift is what the cell does alone between runs, and machine what all cells do together.
	drift, machine stats.Variance
	// alone holds the cell's readings, less its Change: against the baseline, and against its usual level.
	// Beside adds those that are left when the shift of like cells is taken out.
	alone, beside   span
	peers, recorded bool
	otherCPU        bool
	// stalls is the largest stall factor among like cells' baselines.
	stalls float32
}

// Learn finds the noise of like cells: those of one metric and unit on one pair of targets, all paired or all not,
// and all logarithmic unless there is only one. The history may be empty.
func (d *Decider) Learn(cells []*Cell, otherCPU bool, history History) {
	variances, stalls := make([]stats.Variance, len(cells)), float32(1)
	for i, c := range cells {
		variances[i], stalls = c.sampling, max(stalls, c.stalls[0])
	}
	var prior stats.Variance
	if len(cells) >= fewestLenders {
		prior = stats.FitPrior(variances)
	}
	for _, c := range cells {
		c.noise = noise{stalls: stalls}
		if c.Paired {
			c.noise.prior = prior
		} else {
			c.sampling = c.sampling.Moderated(prior)
		}
	}
	if cells[0].Paired {
		return
	}
	d.assumeDrift(cells, otherCPU)
	d.recallDrift(cells, history)
}

// assumeDrift moves the default drift towards what the cells' scatter shows, as in Efron's empirical null.
func (d *Decider) assumeDrift(cells []*Cell, otherCPU bool) {
	shift := shiftOf(cells, func(c *Cell) float64 { return c.Change })
	shown, weight := d.scatter(cells, shift), float64(max(len(cells)-2, 0))
	for _, c := range cells {
		n := &c.noise
		assumed, most := c.defaultDrift(), mostCellDrift
		if c.Single { // the sampling error is unknown, and is taken to be as much again
			assumed, most = 2*assumed, 2*most
		}
		if c.kind == timing {
			n.machine, n.otherCPU = stats.Known(square(machineDrift)), otherCPU
		}
		switch {
		case n.otherCPU:
			assumed, most, n.machine = otherCPUDrift, otherCPUDrift, stats.Known(math.Inf(1))
		case assumed == 0, c.Single && d.TrustBudget:
			n.machine = stats.Variance{}
			continue
		}
		n.drift = stats.Variance{Value: square(pool(assumed, min(math.Sqrt(shown.Value), most), weight)), DF: shown.DF}
		n.beside, n.peers = at(0).with(shift.from(0)), len(cells) > 1
	}
}

// scatter returns what sampling leaves unexplained of the cells' distances from their shift.
// Many cells lighten its tails, as far as all but the furthest of them allow.
func (d *Decider) scatter(cells []*Cell, shift span) stats.Variance {
	const squaredMedian = 0.4549 // of a standard normal variable
	distance := func(c *Cell) float64 { return math.Abs(c.Change - (shift.low+shift.high)/2) }
	k, values := len(cells), make([]float64, len(cells))
	for i, c := range cells {
		values[i] = square(distance(c))/squaredMedian - c.sampling.Value
	}
	v := stats.Variance{Value: max(stats.Median(values), 0), DF: min(driftDF+float64(k/cellsPerDF), lightestDF/3)}
	for i, c := range cells {
		values[i] = distance(c) / math.Sqrt(v.Value+c.sampling.Value)
	}
	slices.Sort(values)
	for v.DF > driftDF && values[k-2] > d.student.Tail(1.5/float64(k)).Critical(v.DF) {
		v.DF--
	}
	return v
}

func (e *Evidence) defaultDrift() float64 {
	return [...]float64{timing: cellDrift, memory: cellDrift, score: scoreDrift, steady: 0}[e.kind]
}

func pool(assumed, shown, weight float64) float64 {
	return (defaultWeight*assumed + weight*shown) / (defaultWeight + weight)
}

// shiftOf returns what the cells share: their median or, for an even number, the two in the middle.
func shiftOf(cells []*Cell, change func(*Cell) float64) span {
	changes := make([]float64, len(cells))
	for i, c := range cells {
		changes[i] = change(c)
	}
	slices.Sort(changes)
	return span{changes[(len(changes)-1)/2], changes[len(changes)/2]}
}

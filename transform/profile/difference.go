// Package profile turns recordings of both sides into the causes of a regression, a pprof file and a flame graph.
package profile

import (
	"cmp"
	"math"
	"slices"

	"benchpub/internal/stacks"
	"benchpub/internal/stats"
	"benchpub/internal/units"
	"benchpub/schemas"
)

const (
	// falseNames is the chance that sampling alone gets any function named.
	falseNames = 0.02
	// roundsChance is the same for one function and the differences between processes.
	roundsChance = 0.025
	// waitingChance is the chance of finding more waiting where there is none.
	waitingChance = 0.005
	// leastShare is the part of the whole growth below which a function is not worth naming.
	leastShare = 0.03
	mostCauses = 10
)

// Waiting stands for the time in which a CPU profiler saw nothing: sleeping, blocking, and for some the kernel.
const Waiting = "(waiting)"

// Totals are a cell's figures for one operation. Head is Base plus the estimated change, which Margin may overstate.
type Totals struct {
	Base, Head, Margin float64
	Unit               string
}

// TotalsOf reports false for a cell that is neither a time, a rate of operations, nor what Go allocates.
func TotalsOf(cell *schemas.Cell) (Totals, bool) {
	if cell.Baseline == nil || cell.Candidate == nil {
		return Totals{}, false
	}
	base, head := *cell.Baseline, *cell.Candidate
	if cell.Metric == "bytes_per_op" || cell.Metric == "allocs_per_op" {
		return Totals{Base: base, Head: head, Unit: cell.Unit}, true
	}
	if cell.Unit != units.Seconds && cell.Unit != "ops/s" || cell.DeltaPct == nil || base <= 0 || head <= 0 {
		return Totals{}, false
	}
	ratio, least := 1+*cell.DeltaPct/100, 1+*cmp.Or(cell.DeltaLowPct, cell.DeltaPct)/100
	if cell.Unit != units.Seconds {
		base, head = 1/base, 1/head
		ratio, least = 1/ratio, 1/(1+*cmp.Or(cell.DeltaHighPct, cell.DeltaPct)/100)
	}
	// The paired ratio is truer than that of the medians. Neither side may come out above what was measured.
	base = min(base, head/ratio)
	return Totals{Base: base, Head: base * ratio, Margin: base * (ratio - least), Unit: units.Seconds}, ratio > 1
}

// A Difference is both sides' recordings, scaled to one operation.
//
// A profile gives only each stack's share of the time, since profiling slows a program, and so does a neighbour.
// The totals that the shares divide come from the timed rounds.
type Difference struct {
	Totals
	rounds []stacks.Round
	exact  bool
	// scales turn each recording's values into the unit, and waited is what its samples leave out.
	scales, waited [][2]float64
	// mayWait is the share of the head's time that seems to be more waiting, where that is not certain.
	mayWait float64
	// ambiguous are the names that several files define.
	ambiguous map[string]bool
}

// Compare needs at least one round.
func Compare(rounds []stacks.Round, totals Totals) *Difference {
	d := &Difference{Totals: totals, rounds: rounds, exact: rounds[0][stacks.Head].Exact, ambiguous: ambiguousNames(rounds)}
	d.scales, d.waited = make([][2]float64, len(rounds)), make([][2]float64, len(rounds))
	waits := !d.exact && d.testWaiting()
	// A side that is far faster may have no sample in some rounds, and the others then stand for those.
	var sampled [2]float64
	for _, round := range rounds {
		for side, recording := range round {
			sampled[side] += min(recording.Total(), 1) / float64(len(rounds))
		}
	}
	for i, round := range rounds {
		for side, recording := range round {
			if d.exact {
				d.scales[i][side] = 1
				continue
			}
			// Set-up that the profile includes is added to the total, so that it comes out equal on both sides.
			total := [2]float64{d.Base, d.Head}[side] / recording.Timed
			if waits {
				d.waited[i][side] = total * (1 - recording.Busy)
			}
			if count := recording.Total(); count > 0 {
				d.scales[i][side] = (total - d.waited[i][side]) / count / sampled[side]
			}
		}
	}
	return d
}

// testWaiting reports whether most of the growth is time out of the profiler's sight. On a busy machine both
// sides wait for a core, which explains nothing, so waiting is otherwise left out.
func (d *Difference) testWaiting() bool {
	const floor = 0.01
	drops := make([]float64, len(d.rounds))
	for i, round := range d.rounds {
		drops[i] = math.Log((round[stacks.Base].Busy + floor) / (round[stacks.Head].Busy + floor))
	}
	drop, spread := stats.MeanStddev(drops)
	n := float64(len(drops))
	if drop < math.Log(d.Head/d.Base)/2 {
		return false
	}
	certain := n > 1 && drop > new(stats.Student).Tail(waitingChance).Critical(n-1)*spread/math.Sqrt(n)
	if !certain {
		d.mayWait = 1 - math.Exp(-drop)
	}
	return certain
}

func ambiguousNames(rounds []stacks.Round) map[string]bool {
	ambiguous := map[string]bool{}
	for side := range rounds[0] {
		files := map[string]string{}
		for _, round := range rounds {
			for _, sample := range round[side].Samples {
				for _, frame := range sample.Frames {
					file, seen := files[frame.Function]
					if seen && file != frame.File {
						ambiguous[frame.Function] = true
					}
					files[frame.Function] = frame.File
				}
			}
		}
	}
	return ambiguous
}

// identity is the same for a function on both sides, also if the change moved it to another file.
func (d *Difference) identity(frame stacks.Frame) string {
	if d.ambiguous[frame.Function] {
		return frame.Function + "\x00" + frame.File
	}
	return frame.Function
}

// Samples counts the head's samples.
func (d *Difference) Samples() (count float64) {
	for _, round := range d.rounds {
		count += round[stacks.Head].Total()
	}
	return count
}

// each visits every stack with its value for one operation: the base's first, so that the head's frames come last.
func (d *Difference) each(visit func(round, side int, frames []stacks.Frame, value float64)) {
	for side := range d.rounds[0] {
		for i, round := range d.rounds {
			for _, sample := range round[side].Samples {
				visit(i, side, sample.Frames, sample.Value*d.scales[i][side])
			}
			if waited := d.waited[i][side]; waited > 0 {
				visit(i, side, []stacks.Frame{{Function: Waiting}}, waited)
			}
		}
	}
}

// Causes returns the functions whose own time grew by more than the profile's noise, most first.
func (d *Difference) Causes() []schemas.FunctionTime { return d.grown(innermost, 1) }

// LibraryCalls does the same for the time that each of the project's functions spends in other people's code.
func (d *Difference) LibraryCalls() []schemas.FunctionTime { return d.grown(libraryCaller, 1) }

// Settled reports whether more rounds would add nothing: most of the growth lies in functions far beyond the noise.
func (d *Difference) Settled() bool {
	const leastRounds, explained, clearly = 3, 0.8, 2
	if d.exact {
		return len(d.rounds) > 1
	}
	if len(d.rounds) < leastRounds || d.mayWait > 0 {
		return false
	}
	growth := 0.0
	for _, cause := range d.grown(innermost, clearly) {
		growth += cause.Candidate - cause.Baseline
	}
	return growth >= explained*(d.Head-d.Base)
}

func innermost(frames []stacks.Frame) (stacks.Frame, bool) { return frames[len(frames)-1], true }

func libraryCaller(frames []stacks.Frame) (stacks.Frame, bool) {
	for i, frame := range slices.Backward(frames) {
		if frame.Own {
			return frame, i < len(frames)-1
		}
	}
	return stacks.Frame{}, false
}

// A function has its value on each side in each round.
type function struct {
	frame  stacks.Frame
	values [2][]float64
}

func (f *function) mean(side int) float64 {
	mean, _ := stats.MeanStddev(f.values[side])
	return mean
}

// grown charges each stack to one function, and keeps those whose growth is some multiple of its margin.
func (d *Difference) grown(charge func([]stacks.Frame) (stacks.Frame, bool), margins float64) (causes []schemas.FunctionTime) {
	functions := map[string]*function{}
	d.each(func(round, side int, frames []stacks.Frame, value float64) {
		frame, charged := charge(frames)
		if !charged {
			return
		}
		f := functions[d.identity(frame)]
		if f == nil {
			f = &function{values: [2][]float64{make([]float64, len(d.rounds)), make([]float64, len(d.rounds))}}
			functions[d.identity(frame)] = f
		}
		f.frame = frame
		f.values[side][round] += value
	})
	least := leastShare * (d.Head - d.Base)
	var candidates []*function
	for _, f := range functions {
		if f.mean(stacks.Head) > least {
			candidates = append(candidates, f)
		}
	}
	noise := d.noise(len(candidates), margins)
	for _, f := range candidates {
		base, head := f.mean(stacks.Base), f.mean(stacks.Head)
		if head-base > max(least, noise(f)) {
			causes = append(causes, schemas.FunctionTime{
				Function: f.frame.Function, File: f.frame.File, Line: f.frame.Line, Changed: f.frame.Changed, Baseline: base, Candidate: head,
			})
		}
	}
	slices.SortFunc(causes, schemas.FunctionTime.Compare)
	return causes[:min(len(causes), mostCauses)]
}

// noise returns the growth that chance gives one of so many functions. Its share of the samples is binomial, unless it
// differs more than that from process to process, as under a JIT compiler. The doubt in the totals comes on top,
// and is not multiplied, since no further round would lessen it.
func (d *Difference) noise(functions int, margins float64) func(*function) float64 {
	student, n := new(stats.Student), float64(len(d.rounds))
	sampling, rounds := student.Tail(falseNames/float64(max(functions, 1))), student.Tail(roundsChance)
	var counts, totals [2]float64
	for i, round := range d.rounds {
		for side, recording := range round {
			counts[side] += recording.Total()
			totals[side] += recording.Total() * d.scales[i][side] / n
		}
	}
	return func(f *function) float64 {
		var binomial float64
		var between stats.Variance
		for side, values := range f.values {
			mean, spread := stats.MeanStddev(values)
			if n > 1 {
				between = between.Plus(stats.Variance{Value: spread * spread / n, DF: n - 1})
			}
			switch {
			case d.exact || f.frame.Function == Waiting:
			case counts[side] == 0: // The head has samples, or there would be no function. In the base it may take any share.
				binomial += d.Base * d.Base / 4
			default:
				// One sample is added each way, since seeing none does not show that there are none.
				share := (mean/totals[side]*counts[side] + 1) / (counts[side] + 2)
				binomial += totals[side] * totals[side] * share * (1 - share) / counts[side]
			}
		}
		margin := margins * max(sampling.Margin(stats.Known(binomial)), rounds.Margin(between))
		if d.exact {
			return margin
		}
		return math.Hypot(margin, d.Margin*min(f.mean(stacks.Head)/d.Head, 1)) + d.mayWait*f.mean(stacks.Head)
	}
}

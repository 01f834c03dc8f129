// Package decide holds the model of noise and the rule that gives verdicts. Adaptive rounds, compare,
// rank and trend share it. docs/verdicts.md gives the formula, and the reason for each term.
package decide

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"benchpub/internal/stats"
	"benchpub/internal/units"
	"benchpub/schemas"
)

const (
	// trimming is the share of rounds that Yuen's test ignores at each end.
	trimming = 0.2
	// processBias is the standard deviation of the speed of one long-lived server process.
	processBias = 0.02
	// coarsestStep is the coarsest clock that tied rounds are put down to, as a share of the reading.
	coarsestStep = 0.2
	// vast bounds the working scale, so that its squares stay finite.
	vast = 1e50
	// rounding lets a change of exactly the budget pass.
	rounding = 1e-9
)

// kind says which sources of noise can reach a figure.
type kind int8

const (
	timing kind = iota // anything that may depend on the machine's speed
	memory             // differs between runs, but not with the machine's speed
	score              // lies between 0 and 1, and is budgeted in points
	steady             // a count or a file's size
)

// Evidence is what two records say of their change, before any budget.
type Evidence struct {
	// Baseline is the baseline's median. Change is on the working scale: the logarithm
	// of the ratio or, where some value is not positive, the difference in multiples of unit.
	Baseline, Change float64
	unit             float64
	// sampling is the error that more rounds would shrink, and lasting the variance that they would not.
	sampling stats.Variance
	lasting  float64
	// stalls is each side's mean cost over its median.
	stalls [2]float32
	// Rounds counts those of the side that has fewer.
	Rounds int32
	// Obstacle, if set, keeps the records from being judged.
	Obstacle schemas.ReasonCode
	// Single says that the records hold no estimate of their noise.
	Single, Paired, Adaptive, Exact bool
	// clocked says that most of the lasting noise is a clock's.
	clocked bool
	kind    kind
	// worse is the sign of a change for the worse.
	worse int8
}

// Weigher turns pairs of records into evidence. It reuses its memory, so it serves one goroutine.
type Weigher struct{ baseline, candidate, changes []float64 }

// Weigh takes two records that hold measurements.
func (w *Weigher) Weigh(baseline, candidate *schemas.Record, sameRun bool) Evidence {
	w.baseline, w.candidate = sorted(w.baseline, baseline.Values.Present()), sorted(w.candidate, candidate.Values.Present())
	before, after := stats.Quantile(w.baseline, 0.5), stats.Quantile(w.candidate, 0.5)
	e := Evidence{Baseline: before, Rounds: int32(min(len(w.baseline), len(w.candidate))), worse: 1}
	if candidate.Better == schemas.Higher {
		e.worse = -1
	}
	least, most := min(w.baseline[0], w.candidate[0]), max(last(w.baseline), last(w.candidate))
	counted, constant := baseline.Exact && candidate.Exact, isConstant(w.baseline) && isConstant(w.candidate)
	e.kind = kindOf(candidate, counted, least >= 0 && most <= 1)
	if least <= 0 || e.kind == score {
		e.unit = math.Abs(cmp.Or(before, after, 1))
	}
	e.Change, e.Obstacle = e.scaled(after)-e.scaled(before), obstacle(baseline, candidate, min(before, after))
	if constant && (counted || e.kind == steady && e.Rounds > 1) {
		e.Exact = true
		return e
	}
	if !counted {
		e.lasting = e.lastingNoise(baseline, before, sameRun) + e.lastingNoise(candidate, after, sameRun)
	}
	for i, side := range [...][]float64{w.baseline, w.candidate} {
		e.stalls[i] = e.stallFactor(side)
	}
	e.Paired = sameRun && baseline.Paired && candidate.Paired && w.pair(&e, baseline.Values, candidate.Values)
	e.Adaptive = e.Paired && (baseline.Adaptive || candidate.Adaptive)
	e.Single = !e.Paired && len(w.baseline)+len(w.candidate) < 4
	if !e.Paired && !e.Single {
		w.separate(&e)
	}
	return e
}

func kindOf(r *schemas.Record, counted, fractions bool) kind {
	names := func(word string) bool {
		return strings.Contains(strings.ToLower(r.Metric), word) || strings.Contains(strings.ToLower(r.Case), word)
	}
	switch {
	case fractions && (r.Unit == units.Ratio || strings.HasPrefix(r.Metric, "recall") && r.Unit != units.Seconds):
		return score
	case counted:
		return steady
	case r.Unit != units.Bytes:
		return timing
	case r.Detail().Basis != "" || names("per_op") || names("mem") || names("rss") || names("heap"):
		return memory
	}
	return steady
}

func obstacle(baseline, candidate *schemas.Record, least float64) schemas.ReasonCode {
	before, after := baseline.Detail(), candidate.Detail()
	switch {
	case baseline.Unit != candidate.Unit:
		return schemas.ReasonOtherUnit
	case baseline.Better != candidate.Better:
		return schemas.ReasonOtherDirection
	case before.Basis != after.Basis:
		return schemas.ReasonOtherBasis
	case baseline.Exact && candidate.Exact:
		return ""
	case least >= 0 && least < max(before.Resolution, after.Resolution)*(1-rounding), least == 0 && candidate.Unit == units.Seconds:
		return schemas.ReasonBelowResolution
	}
	return ""
}

// lastingNoise adds Sheppard's variance for a clock's step to the bias of the processes that served the rounds.
func (e *Evidence) lastingNoise(r *schemas.Record, median float64, sameRun bool) (variance float64) {
	if r.Extra != nil && median > 0 {
		variance = square(r.Extra.Resolution/median) / 12
		e.clocked = e.clocked || variance > square(processBias) || variance > 0 && r.Extra.Instances == 0
	}
	if r.Extra != nil && r.Extra.Instances > 0 && sameRun && e.kind != score {
		variance += square(processBias) / float64(r.Extra.Instances)
	}
	return variance
}

// stallFactor shows what trimming hides. The worst round counts as the second worst, since one is no pattern.
func (e *Evidence) stallFactor(sorted []float64) float32 {
	// An allocator's strays, averaged over few calls, are no pattern either.
	if len(sorted) < 4 || !e.Logarithmic() && e.kind == memory {
		return 1
	}
	median, sum := stats.Quantile(sorted, 0.5), 0.0
	for _, value := range sorted {
		switch {
		case !e.Logarithmic():
			value = min(max(value, sorted[1]), sorted[len(sorted)-2])
			sum += 1 + min(max(float64(e.worse)*(value-median)/e.unit, 0), math.MaxInt32)
		case e.worse > 0:
			sum += min(value, sorted[len(sorted)-2]) / median
		default:
			sum += median / max(value, sorted[1])
		}
	}
	return float32(sum / float64(len(sorted)))
}

// pair applies Yuen's test to the rounds that both sides finished, and reports whether there were enough.
func (w *Weigher) pair(e *Evidence, baseline, candidate schemas.Values) bool {
	w.changes = w.changes[:0]
	for i := range min(len(baseline), len(candidate)) {
		if change := e.scaled(candidate[i]) - e.scaled(baseline[i]); !math.IsNaN(change) {
			w.changes = append(w.changes, change)
		}
	}
	if len(w.changes) < 2 {
		return false
	}
	w.baseline = sorted(w.baseline, w.changes)
	n, estimate := float64(len(w.changes)), stats.TrimmedMean(w.baseline, trimming)
	e.Rounds, e.Change, e.sampling = int32(n), estimate.Center, estimate.Error
	cut := int(trimming * n)
	least, most := w.baseline[cut], w.baseline[len(w.baseline)-1-cut]
	// Ties make rounds look steadier than they are, so the error of rounding two readings is added. That leaves out
	// allocations that stay at zero but for the runtime's strays, whose budget of nothing no error would fit.
	staysZero := e.Baseline == 0 && least == 0 && most == 0 && (e.kind == memory || e.kind == steady)
	if step, tied := stats.Step(w.baseline); tied && !staysZero {
		step = min(step, coarsestStep, max(-w.baseline[0], last(w.baseline)))
		e.sampling.Value += 2 * square(step) / 12 / (e.sampling.DF + 1)
	}
	// Correlated rounds count as fewer (Bartlett). Few rounds can hide their correlation, so it is taken higher by about
	// its error; they also show a high one by chance, so it is capped.
	seen := stats.Autocorrelation(w.changes, least, most)
	likely := min(max(seen+1.25/math.Sqrt(n), 0), n/(n+5))
	e.sampling.Value *= (1 + likely) / (1 - likely)
	e.sampling.DF *= 1 - min(max(seen+1/n, 0), likely)
	return true
}

// separate gives the error of the difference of two medians, from Yuen's variance and Welch's degrees of freedom.
func (w *Weigher) separate(e *Evidence) {
	const medianOverTrimmed = 1.4 // the ratio of their variances under normal noise
	sides := [...][]float64{w.baseline, w.candidate}
	for i, side := range sides {
		for j, value := range side {
			side[j] = e.scaled(value)
		}
		v := stats.TrimmedMean(side, trimming).Error
		v.Value *= medianOverTrimmed
		if len(sides[1-i]) == 1 { // a lone value is taken to be as noisy as those of the other side
			v.Value *= float64(1 + len(side))
		}
		e.sampling = e.sampling.Plus(v)
	}
}

// Logarithmic reports whether Change is the logarithm of a ratio.
func (e *Evidence) Logarithmic() bool { return e.unit == 0 }

func (e *Evidence) scaled(value float64) float64 {
	if e.Logarithmic() {
		return math.Log(value)
	}
	return min(max(value/e.unit, -vast), vast)
}

// Percent turns a change on the working scale into a percentage of the baseline. It is not finite for a change from zero.
func (e *Evidence) Percent(change float64) float64 {
	switch {
	case e.Logarithmic():
		return 100 * math.Expm1(change)
	case change == 0:
		return 0
	}
	return 100 * change * (e.unit / math.Abs(e.Baseline))
}

func sorted(buffer, values []float64) []float64 {
	buffer = append(buffer[:0], values...)
	slices.Sort(buffer)
	return buffer
}

func last(sorted []float64) float64 { return sorted[len(sorted)-1] }

func isConstant(sorted []float64) bool { return sorted[0] == last(sorted) }

func square(x float64) float64 { return x * x }

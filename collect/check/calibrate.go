package check

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"benchpub/collect/importer/draft"
	"benchpub/collect/measure"
	"benchpub/internal/units"
	"benchpub/schemas"
)

// mostIterations is Go's own limit. It bounds the count of a benchmark that takes no time.
const mostIterations = 1e9

// calibrate settles how benchmarks run, from a round that is not counted: the first way that works on every side, and
// as many iterations as take the slower side the round's time. Left to calibrate in each process, a harness picks
// different counts, and that alone moves a short benchmark by up to a quarter.
func (r *rounds) calibrate(ctx context.Context, benchmarks []*benchmark) error {
	ways, sides := r.harness.Run, benchmarks[0].live
	for _, b := range benchmarks {
		b.how, b.count = &ways[0], cmp.Or(r.roundCount, b.count)
	}
	needsCount := ways[0].counts() && slices.ContainsFunc(benchmarks, func(b *benchmark) bool { return b.count == 0 })
	if r.roundCount > 0 || len(ways) == 1 && !needsCount {
		return nil
	}
	var best map[*Side][]reading
	fewest := math.MaxInt
	for i := 0; i < len(ways) && fewest > 0; i++ {
		trial, failures, err := r.try(ctx, sides, benchmarks, &ways[i])
		if err != nil {
			return err
		}
		if failures < fewest {
			best, fewest = trial, failures
			for _, b := range benchmarks {
				b.how = &ways[i]
			}
		}
	}
	for i, b := range benchmarks {
		var slowest float64
		for s, readings := range best {
			slowest = max(slowest, secondsEach(readings[i].outcome))
			if readings[i].err != nil {
				b.readings[s] = []reading{readings[i]}
			}
		}
		b.count = r.countFor(slowest)
	}
	return nil
}

// try runs benchmarks one way on every side, and counts the failures. A way that outlasts its patience on one side is
// worse than any that does not.
func (r *rounds) try(ctx context.Context, sides []*Side, benchmarks []*benchmark, how *Invocation) (map[*Side][]reading, int, error) {
	timeout := r.options.Timeout
	if how.Patience > 0 {
		timeout = time.Duration(how.Patience) * r.roundTime
	}
	trial, failures := map[*Side][]reading{}, 0
	for _, s := range sides {
		readings, err := r.runBatch(ctx, s, benchmarks, how, timeout)
		if err != nil {
			return nil, 0, err
		}
		for _, read := range readings {
			if how.Patience > 0 && measure.HasStatus(read.err, schemas.StatusTimeout) {
				return nil, math.MaxInt, nil
			}
			if read.err != nil && !measure.HasStatus(read.err, schemas.StatusSkipped) {
				failures++
			}
		}
		trial[s] = readings
	}
	return trial, failures, nil
}

// countFor returns the iterations that fill a round, or zero if an iteration's time is not known.
func (w *Workspace) countFor(secondsEach float64) int {
	if secondsEach <= 0 {
		return 0
	}
	return int(min(math.Ceil(w.roundTime.Seconds()/secondsEach), mostIterations))
}

func secondsEach(outcome measure.Outcome) (seconds float64) {
	for _, read := range outcome.Readings {
		if read.Name == draft.Time && read.Unit == units.Seconds && read.Value > seconds {
			seconds = read.Value
		}
	}
	return seconds
}

package check

import (
	"context"
	"slices"
	"time"

	"benchpub/collect/measure"
	"benchpub/schemas"
)

// A benchmark is what a harness can run by itself. It may report several parameter sets.
type benchmark struct {
	program, name string
	params        schemas.Params
	metrics       []measure.Metric
	identical     bool

	// live are the sides that have it, and on which it has not failed.
	live []*Side
	// how and count are settled before its first round, for all sides alike. Without a count it runs for a time.
	how   *Invocation
	count int
	// readings wait here from the process that took them until their rounds ask for them.
	readings map[*Side][]reading
	// soloTime is how long its last process took on a side that ran alone, or zero unless it was self-contained there.
	soloTime map[*Side]time.Duration
	// conflicts says that its batch once failed while the sides alternated.
	conflicts bool
	overlap   overlap
}

// A reading is one round of a benchmark on one side.
type reading struct {
	outcome measure.Outcome
	err     error
}

func (b *benchmark) takeReading(s *Side) reading {
	waiting := b.readings[s]
	b.readings[s] = waiting[1:]
	if len(waiting) == 1 {
		delete(b.readings, s)
	}
	return waiting[0]
}

// rounds runs benchmarks as the plan's steps ask for them.
type rounds struct {
	*Workspace
	// round counts from zero, and ahead is the number that are sure to be played, with this one.
	round, ahead int
	// begun says that a benchmark was measured in this round, so the next to enrol starts another.
	begun bool
	// batches hold the benchmarks that take part in this round, by the process that they share.
	batches []*batch
	batchOf map[*benchmark]*batch
}

type batch struct {
	benchmarks []*benchmark
	begun      bool
}

// canAlternate reports whether all its benchmarks can, and none has a reading for this round already.
func (b *batch) canAlternate() bool {
	return !slices.ContainsFunc(b.benchmarks, func(b *benchmark) bool { return !b.canAlternate() || len(b.readings) > 0 })
}

// enrol puts a benchmark into this round. It shares a process only with those that run on the same sides, so that
// both sides' processes do the same work, and that agree on whether the sides can alternate.
func (r *rounds) enrol(b *benchmark, ahead int) {
	if r.begun {
		r.round++
		r.begun, r.batches = false, nil
		clear(r.batchOf)
	}
	r.ahead = ahead
	for _, open := range slices.Backward(r.batches) {
		first := open.benchmarks[0]
		if len(open.benchmarks) >= r.harness.Batch || first.program != b.program {
			break
		}
		isAlike := slices.Equal(first.live, b.live) && first.canAlternate() == b.canAlternate()
		if isAlike || len(r.options.Command) > 0 {
			open.benchmarks, r.batchOf[b] = append(open.benchmarks, b), open
			return
		}
	}
	r.batchOf[b] = &batch{benchmarks: []*benchmark{b}}
	r.batches = append(r.batches, r.batchOf[b])
}

// measure gives one round of b on one side. A side that lacks b reads nothing, which makes it added or removed.
func (r *rounds) measure(ctx context.Context, b *benchmark, s *Side) (measure.Outcome, error) {
	r.begun = true
	if !slices.Contains(b.live, s) {
		return measure.Outcome{}, nil
	}
	if err := r.fill(ctx, b, s); err != nil {
		return measure.Outcome{}, measure.Lost("%w", err)
	}
	read := b.takeReading(s)
	if read.err != nil {
		b.live = slices.DeleteFunc(slices.Clone(b.live), func(other *Side) bool { return other == s })
	}
	return read.outcome, read.err
}

// fill runs b's batch on the side, unless that has been done in this round.
func (r *rounds) fill(ctx context.Context, b *benchmark, s *Side) error {
	if b.how == nil {
		if err := r.calibrate(ctx, r.batchOf[b].benchmarks); err != nil {
			return err
		}
	}
	if batch := r.batchOf[b]; !batch.begun {
		batch.begun = true
		if batch.canAlternate() {
			if err := r.alternate(ctx, s, batch.benchmarks); err != nil {
				return err
			}
		}
	}
	if _, done := b.readings[s]; done {
		return nil
	}
	waiting := slices.DeleteFunc(slices.Clone(r.batchOf[b].benchmarks), func(other *benchmark) bool {
		_, done := other.readings[s]
		return done || !slices.Contains(other.live, s)
	})
	readings, err := r.runBatch(ctx, s, waiting, b.how, r.options.Timeout)
	for i, read := range readings {
		waiting[i].readings[s] = []reading{read}
	}
	return err
}

func (r *rounds) newJob(s *Side, benchmarks []*benchmark, how *Invocation, timeout time.Duration) job {
	first := benchmarks[0]
	j := job{
		program: s.program(first.program), command: slices.Concat(how.Command, how.Timed), pattern: r.harness.List.pattern(first.name),
		counts: map[string]int{}, round: r.round, timeout: timeout,
	}
	if first.count > 0 && how.counts() {
		j.command = slices.Concat(how.Command, how.Counted)
	}
	for _, b := range benchmarks {
		j.counts[b.name] = b.count
	}
	return j
}

// runBatch runs benchmarks in one process. If that dies, those that it left get a process each, so that one's crash
// does not fail the others.
func (r *rounds) runBatch(
	ctx context.Context, s *Side, benchmarks []*benchmark, how *Invocation, timeout time.Duration,
) ([]reading, error) {
	j := r.newJob(s, benchmarks, how, timeout)
	j.watched = true
	start := time.Now()
	res, err := s.run(ctx, j)
	if err != nil {
		return nil, err
	}
	took, byCase, contained := time.Since(start), res.byCase(), selfContained(s.scratch("activity"))
	canSplit := len(benchmarks) > 1 && len(r.options.Command) == 0
	readings := make([]reading, len(benchmarks))
	for i, b := range benchmarks {
		readings[i], b.soloTime[s] = res.reading(b, byCase), 0
		// With a time in place of a count, the timer starts more often than it will in later rounds.
		canOverlap := b.count > 0 && b.overlap.noteSolo(s, s.lastInterval(), readings[i].outcome)
		if (contained[b.name] || canOverlap) && readings[i].err == nil {
			b.soloTime[s] = took
		}
		if canSplit && len(byCase[b.name]) == 0 {
			alone, err := r.runBatch(ctx, s, []*benchmark{b}, how, timeout)
			if err != nil {
				return nil, err
			}
			readings[i] = alone[0]
		}
	}
	return readings, nil
}

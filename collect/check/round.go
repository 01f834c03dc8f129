package check

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"time"

	"benchpub/collect/importer"
	"benchpub/collect/importer/draft"
	"benchpub/collect/measure"
	"benchpub/internal/scrub"
	"benchpub/internal/stats"
	"benchpub/internal/units"
	"benchpub/schemas"
)

// mostIterations is Go's own limit. It bounds the count of a benchmark that takes no time.
const mostIterations = 1e9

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
	// readings wait here from the process that took them until the round asks for them.
	readings map[*Side]reading
}

// A reading is one round of a benchmark on one side.
type reading struct {
	outcome measure.Outcome
	err     error
}

// rounds runs benchmarks as the plan's steps ask for them.
type rounds struct {
	*Workspace
	round int
	// batches hold the benchmarks that take part in this round, by the process that they share.
	batches []*batch
	batchOf map[*benchmark]*batch
}

type batch struct{ benchmarks []*benchmark }

// enrol puts a benchmark into this round. It shares a process only with those that run on the same sides, so that
// both sides' processes do the same work.
func (r *rounds) enrol(b *benchmark, round int) {
	if round != r.round || r.batchOf == nil {
		r.round, r.batches, r.batchOf = round, nil, map[*benchmark]*batch{}
	}
	for _, open := range slices.Backward(r.batches) {
		first := open.benchmarks[0]
		if len(open.benchmarks) >= r.harness.Batch || first.program != b.program {
			break
		}
		if slices.Equal(first.live, b.live) || len(r.options.Command) > 0 {
			open.benchmarks, r.batchOf[b] = append(open.benchmarks, b), open
			return
		}
	}
	r.batchOf[b] = &batch{[]*benchmark{b}}
	r.batches = append(r.batches, r.batchOf[b])
}

// measure gives one round of b on one side. A side that lacks b reads nothing, which makes it added or removed.
func (r *rounds) measure(ctx context.Context, b *benchmark, s *Side) (measure.Outcome, error) {
	if !slices.Contains(b.live, s) {
		return measure.Outcome{}, nil
	}
	if err := r.fill(ctx, b, s); err != nil {
		return measure.Outcome{}, measure.Lost("%w", err)
	}
	read := b.readings[s]
	delete(b.readings, s)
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
	if _, done := b.readings[s]; done {
		return nil
	}
	waiting := slices.DeleteFunc(slices.Clone(r.batchOf[b].benchmarks), func(other *benchmark) bool {
		_, done := other.readings[s]
		return done || !slices.Contains(other.live, s)
	})
	readings, err := r.runBatch(ctx, s, waiting, b.how, r.options.Timeout)
	for i, read := range readings {
		waiting[i].readings[s] = read
	}
	return err
}

// runBatch runs benchmarks in one process. If that dies, those that it left get a process each, so that one's crash
// does not fail the others.
func (r *rounds) runBatch(ctx context.Context, s *Side, benchmarks []*benchmark, how *Invocation, timeout time.Duration) ([]reading, error) {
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
	res, err := s.run(ctx, j)
	if err != nil {
		return nil, err
	}
	byCase := res.byCase()
	canSplit := len(benchmarks) > 1 && len(r.options.Command) == 0
	readings := make([]reading, len(benchmarks))
	for i, b := range benchmarks {
		readings[i] = res.reading(b, byCase)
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

// calibrate settles how benchmarks run, from a round that is not counted: the first way that works on every side, and
// as many iterations as take the slower side the round's time. Left to calibrate in each process, a harness picks
// different counts, and that alone moves a short benchmark by up to a quarter.
func (r *rounds) calibrate(ctx context.Context, benchmarks []*benchmark) error {
	ways, sides := r.harness.Run, benchmarks[0].live
	for _, b := range benchmarks {
		b.how, b.count = &ways[0], cmp.Or(r.roundCount, b.count)
	}
	isSettled := func(b *benchmark) bool { return b.count > 0 || !ways[0].counts() }
	if r.roundCount > 0 || len(ways) == 1 && !slices.ContainsFunc(benchmarks, func(b *benchmark) bool { return !isSettled(b) }) {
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
				b.readings[s] = readings[i]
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

func (r result) byCase() map[string][]schemas.Record {
	byCase := map[string][]schemas.Record{}
	for _, record := range r.records {
		byCase[record.Case] = append(byCase[record.Case], record)
	}
	return byCase
}

// explained reports whether some benchmark's failure accounts for that of the process.
func (r result) explained() bool {
	return slices.ContainsFunc(r.records, func(record schemas.Record) bool { return record.Status == schemas.StatusFailed })
}

// reading picks one benchmark's figures from a process's results.
func (r result) reading(b *benchmark, byCase map[string][]schemas.Record) (read reading) {
	// What befell a parent befell its sub-benchmarks.
	for parent := b.name; strings.Contains(parent, "/") && len(byCase[b.name]) == 0; {
		parent = parent[:strings.LastIndexByte(parent, '/')]
		for _, record := range byCase[parent] {
			if !record.OK() {
				return reading{err: failureOf(record)}
			}
		}
	}
	records := byCase[b.name]
	if records == nil { // An import withholds a secret that is part of a name.
		records = byCase[scrub.Name(b.name)]
	}
	_, timedOut := errors.AsType[*measure.Failure](r.err)
	switch {
	case timedOut && len(records) == 0:
		return reading{err: r.err}
	case r.err != nil && (len(records) == 0 || !r.explained()):
		return reading{err: r.failure()}
	case len(records) == 0:
		return reading{err: errors.New("it gave no result")}
	case !slices.ContainsFunc(records, func(record schemas.Record) bool { return record.OK() }):
		return reading{err: failureOf(records[0])}
	}
	for _, record := range records {
		if !record.IsTimeline() {
			read.outcome.Readings = append(read.outcome.Readings, readingOf(record))
			read.outcome.Digest = cmp.Or(read.outcome.Digest, record.Digest)
		}
	}
	return read
}

// readingOf makes one round of all that a process sampled. It takes their median, which a burst of other work moves least.
func readingOf(record schemas.Record) measure.Reading {
	detail := record.Detail()
	read := measure.Reading{Metric: metricOf(record), Params: record.Params, Errors: detail.Errors, Timeouts: detail.Timeouts}
	if record.Target != "" && record.Target != importer.DefaultTarget {
		read.Params = read.Params.With("target", record.Target)
	}
	if !record.OK() {
		read.Err = failureOf(record)
	}
	read.Value = schemas.Missing()
	if values := record.Values.Present(); len(values) > 0 {
		read.Value = stats.Median(values)
	}
	return read
}

func metricOf(record schemas.Record) measure.Metric {
	detail := record.Detail()
	return measure.Metric{
		Name: record.Metric, Unit: record.Unit, Better: record.Better, Exact: record.Exact, Context: record.Context,
		Basis: detail.Basis, Resolution: detail.Resolution, Goal: detail.Goal,
	}
}

func failureOf(record schemas.Record) error {
	detail := record.Detail()
	return &measure.Failure{Status: record.Status, Cause: detail.Cause, Err: errors.New(cmp.Or(detail.Reason, string(record.Status)))}
}

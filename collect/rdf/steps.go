package rdf

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"benchpub/collect/measure"
	"benchpub/collect/rdf/answer"
	"benchpub/collect/rdf/sparql"
	"benchpub/internal/units"
	"benchpub/schemas"
)

const (
	scaleParam       = "scale"
	phaseParam       = "phase"
	concurrencyParam = "concurrency"
	timeName         = "time"
	memoryName       = "peak_memory"
)

func timeMetric() measure.Metric {
	return measure.Metric{Name: timeName, Unit: units.Seconds, Better: schemas.Lower}
}

func memoryMetric() measure.Metric {
	return measure.Metric{Name: memoryName, Unit: units.Bytes, Better: schemas.Lower, Context: true, Basis: "process_tree_rss"}
}

func readCase(format sparql.Format) string  { return "read_" + format.Name }
func writeCase(format sparql.Format) string { return "write_" + format.Name }

type step = measure.Step[*session]

// newStep makes a step that records the time and the memory of what run does.
func newStep(name string, params schemas.Params, run func(context.Context, *session) (measure.Outcome, error)) step {
	return step{
		Case: name, Params: params, Metrics: []measure.Metric{timeMetric(), memoryMetric()},
		Run: func(ctx context.Context, s *session, _ int) (measure.Outcome, error) { return run(ctx, s) },
	}
}

func (c cost) outcome(digest string) measure.Outcome {
	took := timeMetric().Of(c.took.Seconds())
	took.Basis = c.basis
	memory := memoryMetric().Of(float64(c.peak))
	if c.peak == 0 {
		memory.Err = measure.Unsupported("the memory of a running server is measured only with --server-pid or --server-cgroup")
	}
	return measure.Outcome{Readings: []measure.Reading{took, memory}, Digest: digest}
}

func readStep(data *dataset, format sparql.Format) step {
	return newStep(readCase(format), data.params, func(ctx context.Context, s *session) (none measure.Outcome, _ error) {
		if err := s.startParser(ctx, format); err != nil {
			return none, err
		}
		spent, err := s.load(ctx, format)
		if err != nil {
			return none, err
		}
		if spent.took == 0 {
			return none, measure.Unsupported("it has no load step, and reads the file when it is queried")
		}
		return spent.outcome(""), s.checkSize(ctx)
	})
}

// startParser reads a file with no triples, so that a parser that is set up on first use is not counted as loading.
func (s *session) startParser(ctx context.Context, format sparql.Format) error {
	path := filepath.Join(s.scratch, "empty"+format.Extension)
	if err := os.WriteFile(path, []byte("# no triples\n"), 0o644); err != nil {
		return err
	}
	_, err := s.read(ctx, path, format)
	return err
}

func (s *session) checkSize(ctx context.Context) error {
	_, got, err := s.query(ctx, sparql.Count())
	if err != nil {
		return fmt.Errorf("counting what was read: %w", err)
	}
	switch size, err := got.Count(); {
	case err != nil:
		return measure.WrongAnswer("counting what was read: %w", err)
	case size < s.data.fewest || size > s.data.most:
		return measure.WrongAnswer("the store holds %d triples, expected %d", size, s.data.fewest)
	}
	return nil
}

// writeStep writes in one format what was read in another, or the same.
func writeStep(data *dataset, format, source sparql.Format) step {
	return newStep(writeCase(format), data.params, func(ctx context.Context, s *session) (none measure.Outcome, _ error) {
		if s.asked == nil && s.server == nil {
			_, s.loadFailure = s.load(ctx, source)
		}
		if s.loadFailure != nil && s.server == nil {
			return none, fmt.Errorf("loading the data: %w", s.loadFailure)
		}
		path := filepath.Join(s.scratch, "written"+format.Extension)
		defer os.Remove(path)
		spent, err := s.do(ctx, func(ctx context.Context) (time.Duration, error) { return s.store.Write(ctx, path, format) })
		if err != nil {
			return none, err
		}
		want, err := data.fingerprint()
		if err != nil {
			return none, err
		}
		got, err := fingerprintOf(path)
		if err != nil {
			return none, measure.WrongAnswer("the written file: %w", err)
		}
		if err := want.Check(got); err != nil {
			return none, measure.WrongAnswer("the written file: %w%s", err, data.contrast(path))
		}
		return spent.outcome(want.Digest()), nil
	})
}

func coldStep(data *dataset, e *exercise) step {
	return newStep(e.name, data.params.With(phaseParam, "cold"), func(ctx context.Context, s *session) (measure.Outcome, error) {
		if s.asked[e.name] {
			if _, err := s.load(ctx, data.queryFormat()); err != nil {
				return measure.Outcome{}, fmt.Errorf("loading the data: %w", err)
			}
		}
		spent, digest, err := s.call(ctx, e, 0)
		return spent.outcome(digest), err
	})
}

// warmStep gives the median of its calls. The cold call, if there was one, is their warm-up.
func warmStep(data *dataset, e *exercise) step {
	return newStep(e.name, data.params.With(phaseParam, "warm"), func(ctx context.Context, s *session) (none measure.Outcome, _ error) {
		if !s.asked[e.name] {
			if _, _, err := s.call(ctx, e, 0); err != nil {
				return none, err
			}
		}
		calls := new(measure.Distribution)
		var outcome measure.Outcome
		var peak int64
		for call := range s.options.Samples {
			spent, digest, err := s.call(ctx, e, call+1)
			if err != nil {
				return none, err
			}
			if e.poll != nil && call > 0 && digest != outcome.Digest {
				return none, measure.WrongAnswer("the answer changed between calls")
			}
			calls.Add(spent.took)
			peak = max(peak, spent.peak)
			outcome = cost{peak: peak, basis: spent.basis}.outcome(digest)
		}
		outcome.Readings[0].Value, outcome.Readings[0].Calls = calls.Percentiles(50)[0], calls
		return outcome, nil
	})
}

// call runs an exercise once, and checks its answer outside the timer.
func (s *session) call(ctx context.Context, e *exercise, number int) (spent cost, digest string, err error) {
	query, check := e.ask(number)
	spent, got, err := s.run(ctx, e, query)
	if err == nil {
		digest, err = check(s.target, got)
	}
	switch {
	case query.Describes:
		spent.basis = fmt.Sprintf("a description of %d triples", len(got.Rows))
	case query.Varies != "":
		spent.basis = fmt.Sprintf("an answer of %d rows", len(got.Rows))
	}
	if err != nil && query.Form == sparql.Update && measure.HasStatus(err, schemas.StatusFailed) {
		err = fmt.Errorf("after the update: %w", err)
	}
	return spent, digest, err
}

func (s *session) run(ctx context.Context, e *exercise, query sparql.Query) (spent cost, got answer.Answer, err error) {
	key := s.data.name + " " + e.name
	if err := s.target.recurring[key]; err != nil {
		return spent, got, err
	}
	s.asked[e.name] = true
	if query.Form == sparql.Update {
		spent, got, err = s.change(ctx, e, query)
	} else {
		spent, got, err = s.query(ctx, query)
	}
	return spent, got, s.target.remember(key, err)
}

// change runs an update on the data as it was read, and returns its effect.
func (s *session) change(ctx context.Context, e *exercise, update sparql.Query) (spent cost, effect answer.Answer, err error) {
	if s.changed {
		err = e.undo(ctx, s)
	}
	if err == nil {
		spent, err = s.update(ctx, update)
	}
	if err == nil {
		s.changed = true
		_, effect, err = s.query(ctx, e.effect)
	}
	return spent, effect, err
}

const (
	concurrentCase = "concurrent_lookup"
	// Each client makes these calls in a round.
	concurrentWarmup, concurrentSamples = 10, 100
)

// concurrentStep has several clients of a server ask the lookup at once, each for other orders.
func concurrentStep(data *dataset, lookup *exercise, clients int) step {
	run := func(ctx context.Context, s *session, _ int) (measure.Outcome, error) {
		if s.server == nil {
			return measure.Outcome{}, measure.Unsupported("a library's runner takes one query at a time")
		}
		workers := make([]measure.Worker, clients)
		for i := range workers {
			workers[i] = s.worker(lookup, i*(concurrentWarmup+concurrentSamples))
		}
		load, err := measure.ClosedLoop{Warmup: concurrentWarmup, Samples: concurrentSamples, Timeout: s.options.Timeout}.Run(ctx, workers)
		if err != nil {
			return measure.Outcome{}, err
		}
		return measure.Outcome{Readings: load.Readings()}, nil
	}
	return step{
		Case: concurrentCase, Params: data.params.With(concurrencyParam, clients),
		Metrics: append(measure.LatencyMetrics("total"), measure.Throughput()), Run: run,
	}
}

func (s *session) worker(e *exercise, firstCall int) measure.Worker {
	var query sparql.Query
	var check checker
	var result sparql.Result
	return measure.Worker{
		Before: func(_ context.Context, call int) error {
			query, check = e.ask(firstCall + call)
			return nil
		},
		Call: func(ctx context.Context, _ int) (err error) {
			_, result, err = s.server.Query(ctx, query)
			return err
		},
		After: func(int) error {
			got, err := result(context.Background())
			if err == nil {
				_, err = check(s.target, got)
			}
			return err
		},
	}
}

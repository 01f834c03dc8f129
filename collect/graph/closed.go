package graph

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"benchpub/collect/graph/driver"
	"benchpub/collect/graph/shape"
	"benchpub/collect/graph/workload"
	"benchpub/collect/measure"
	"benchpub/internal/units"
	"benchpub/schemas"
)

// A level is one op at one concurrency and state of the plan cache.
type level struct {
	*suite
	op          *workload.Op
	policy      shape.Policy
	concurrency int
	cache       string
}

// A script says what the workers of a level send, and checks what comes back. Only query and check are required.
type script struct {
	before func(ctx context.Context, worker, call int) error
	query  func(worker, call int) driver.Query
	check  func(worker, call int, reply driver.Reply, stats driver.Stats) error
}

func (l level) step() measure.Step[*subject] {
	run := l.measureRead
	switch l.op.Kind {
	case shape.Scratch:
		run = l.measureScratch
	case shape.Write:
		run = l.measureWrite
	}
	total := measure.LatencyMetrics("total")
	for i := range total {
		total[i] = l.markQueueing(total[i])
	}
	return measure.Step[*subject]{
		Case: l.op.Name, Params: schemas.Params{}.With("concurrency", l.concurrency).With("cache", l.cache),
		Metrics: slices.Concat(measure.LatencyMetrics("server"), total, []measure.Metric{measure.Throughput()}),
		Run: func(ctx context.Context, s *subject, _ int) (measure.Outcome, error) {
			outcome, err := run(ctx, s)
			if err != nil {
				s.hangUp() // a reply may still be on its way
			}
			return outcome, classify(err)
		},
	}
}

// classify records a timeout that the server enforced. The work has stopped, so the session can stay.
func classify(err error) error {
	if refusal, refused := errors.AsType[*driver.Refusal](err); refused && refusal.TimedOut {
		return &measure.Failure{Status: schemas.StatusTimeout, Err: err}
	}
	return err
}

// depth is the number of calls in flight on each connection. A write's checks and resets need it to be one.
func (l level) depth() int {
	if l.op.Writes() {
		return 1
	}
	return l.options.PipelineDepth
}

// markQueueing keeps a time that includes waiting in a pipeline from being judged against one that does not.
func (l level) markQueueing(metric measure.Metric) measure.Metric {
	if depth := l.depth(); depth > 1 && strings.HasPrefix(metric.Name, "total_") {
		metric.Context, metric.Basis = true, fmt.Sprintf("pipeline depth %d", depth)
	}
	return metric
}

func (l level) loop() measure.ClosedLoop {
	perLane := func(calls int) int { return (calls + l.depth() - 1) / l.depth() }
	return measure.ClosedLoop{Warmup: perLane(*l.policy.Warmup), Samples: perLane(l.policy.Samples), Timeout: l.policy.ClientDeadline()}
}

// calls is the number that each worker makes, warm-up included.
func (l level) calls() int { return l.loop().Warmup + l.loop().Samples }

// drive measures one round.
func (l level) drive(ctx context.Context, s *subject, sc script) ([]measure.Reading, error) {
	if l.depth() > 1 && !s.server.Pipelines {
		return nil, measure.Unsupported("%s's driver cannot pipeline: use --pipeline-depth 1", s.server.Engine)
	}
	conns, err := s.connections(ctx, l.concurrency)
	if err != nil {
		return nil, err
	}
	var misses atomic.Int64
	workers := make([]measure.Worker, l.concurrency*l.depth())
	for i := range workers {
		workers[i] = l.worker(s, conns[i/l.depth()], i, sc, &misses)
		s.tokens += l.calls()
	}
	load, err := l.loop().Run(ctx, workers)
	if err != nil {
		return nil, err
	}
	readings := load.Readings()
	for i := range readings {
		readings[i].Metric = l.markQueueing(readings[i].Metric)
		if strings.HasPrefix(readings[i].Name, "server_") {
			readings[i].Resolution = s.server.ClockSeconds
		}
	}
	if !s.server.ReportsCache {
		if l.cache == shape.Uncached && !s.server.ForcesPlanning {
			s.report("cache_unverified", false, "The server does not say whether a plan came from its cache, so the uncached runs "+
				"are not verified. To leave them out, give --cache cached.")
		}
		return readings, nil
	}
	return l.checkCache(readings, misses.Load(), load.Total.Count())
}

func (l level) worker(s *subject, conn driver.Conn, index int, sc script, misses *atomic.Int64) measure.Worker {
	var send driver.Call
	var reply driver.Reply
	var stats driver.Stats
	firstToken, warmup := s.tokens, l.loop().Warmup
	worker := measure.Worker{
		Before: func(ctx context.Context, call int) error {
			query := sc.query(index, call)
			query.Timeout = l.policy.ServerTimeout()
			if l.cache == shape.Uncached {
				query.Text = s.server.DefeatCache(query.Text, fmt.Sprintf("co%s_%d", l.nonce, firstToken+call))
			}
			send = conn.Prepare(query)
			if sc.before != nil {
				return sc.before(ctx, index, call)
			}
			return nil
		},
		Call: func(ctx context.Context, _ int) (err error) {
			reply, err = send(ctx)
			return err
		},
		After: func(call int) error {
			stats = reply.Stats()
			if call >= warmup && !stats.Cached {
				misses.Add(1)
			}
			return sc.check(index, call, reply, stats)
		},
		ServerTime: func() (time.Duration, bool) { return stats.Time, stats.Time >= 0 },
	}
	if unwatched := worker.Call; s.monitor != nil {
		worker.Call = func(ctx context.Context, call int) error {
			start := time.Now()
			err := unwatched(ctx, call)
			s.monitor.Observe(s.Label, l.op.Name, index, time.Since(start), err)
			return err
		}
	}
	return worker
}

// checkCache holds the server's own flag against the state that the level claims to measure.
func (l level) checkCache(readings []measure.Reading, misses, calls int64) ([]measure.Reading, error) {
	rate := float64(misses) / float64(calls)
	readings = append(readings, measure.Metric{Name: "cache_miss_rate", Unit: units.Ratio, Better: schemas.Neither, Context: true}.Of(rate))
	// Without a warm-up, each worker's first call may miss.
	astray := misses - int64(l.concurrency*l.depth())
	if l.cache == shape.Uncached {
		astray = calls - misses
	}
	if astray*10 > calls {
		return readings, measure.Invalid("%s of the %s calls missed the plan cache", units.Format(rate, units.Ratio), l.cache)
	}
	return readings, nil
}

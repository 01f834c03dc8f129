package graph

import (
	"context"
	"fmt"
	"math"
	"time"

	"benchpub/collect/fleet"
	"benchpub/collect/graph/monitor"
	"benchpub/collect/graph/shape"
	"benchpub/collect/graph/workload"
	"benchpub/collect/measure"
	"benchpub/schemas"
)

type noSession struct{}

func (noSession) Close() error { return nil }

// planSimulation offers a query file to workers that only sleep, which shows what rate this client can hold. No engine is contacted.
func (s *suite) planSimulation(ctx context.Context) (*measure.Plan, error) {
	_, shapes, err := s.choose()
	if err != nil {
		return nil, err
	}
	s.people = shape.Population{Users: defaultNodes, IDs: make([]int64, defaultNodes)}
	for i := range s.people.IDs {
		s.people.IDs[i] = int64(i + 1)
	}
	if err := s.openQueries(ctx, shapes); err != nil {
		return nil, err
	}
	target := &measure.Target{Label: shape.SimulatedCase}
	target.Describe(func(info *schemas.Target) { info.Engine = shape.SimulatedCase })
	s.servers = new(servers)
	if s.servers.fleet, err = fleet.Pin(s.options.Fleet); err != nil {
		return nil, err
	}
	if s.servers.monitor, err = s.listen(); err != nil {
		return nil, err
	}
	c, sleep := s.schedule(shape.SimulatedCase), time.Duration(*s.options.Simulate*float64(time.Millisecond))
	if s.options.Parallel == 0 { // enough that a sleep which overruns does not limit the rate
		c.parallel = max(c.parallel, int(min(math.Ceil(8*c.rate*sleep.Seconds()), shape.MaxConcurrency)))
	}
	entry := c.entry()
	entry.Policy["simulate_ms"] = fmt.Sprint(*s.options.Simulate)
	s.manifest.Cases, s.manifest.Views, s.manifest.Notes = []schemas.Case{entry}, mixedViews(shape.SimulatedCase)[:2], nil
	stage := measure.Stage[noSession]{
		Name: "simulation", Stateless: true,
		Open: func(context.Context, *measure.Target) (noSession, error) { return noSession{}, nil },
		Steps: []measure.Step[noSession]{{
			Case: shape.SimulatedCase, Params: c.params(), Rounds: max(s.request.Rounds, 1),
			Run: func(ctx context.Context, _ noSession, _ int) (measure.Outcome, error) {
				load, err := c.offer(ctx, c.sleepers(sleep, s.servers.monitor), func(int) bool { return false })
				if err != nil {
					return measure.Outcome{}, err
				}
				return measure.Outcome{Readings: c.readings(load)}, nil
			},
		}},
	}
	return &measure.Plan{
		Manifest: s.manifest, Targets: []*measure.Target{target}, Stages: []measure.AnyStage{stage}, Close: s.close,
		Derive: func(records []schemas.Record) []schemas.Record {
			c.judgePace(records, target)
			return nil
		},
	}, nil
}

func (c schedule) sleepers(sleep time.Duration, m *monitor.Monitor) []measure.OpenWorker[workload.Request] {
	workers := make([]measure.OpenWorker[workload.Request], c.parallel)
	for i := range workers {
		timer := time.NewTimer(sleep)
		workers[i].Call = func(ctx context.Context, _ workload.Request) error {
			timer.Reset(sleep)
			select {
			case <-timer.C:
			case <-ctx.Done():
			}
			return ctx.Err()
		}
		workers[i].After = func(_ context.Context, request workload.Request, latency time.Duration, err error) error {
			m.Observe(shape.SimulatedCase, c.Shapes[request.Shape].Name, i, latency, err)
			return nil
		}
	}
	return workers
}

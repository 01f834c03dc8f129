package vector

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strings"
	"time"

	"benchpub/collect/measure"
	"benchpub/collect/vector/best"
	"benchpub/collect/vector/dataset"
	"benchpub/collect/vector/driver"
	"benchpub/collect/vector/exact"
	"benchpub/schemas"
)

// Cases beside those that are named as a phase.
const (
	caseEqualRecall = "equal_recall"
	caseOpenLoop    = "concurrency_open_loop"
	caseChurnWrites = "churn_writes"
	caseMemory      = "server_memory"
)

// Parameters that views and derived metrics refer to.
const (
	paramClients = "clients"
	paramChurn   = "churn_fraction"
	paramWidth   = "ef_search"
)

// listSteps returns the chosen phases for this index, in the order that needs the fewest builds.
func (st *stage) listSteps() []step {
	swept, operated := slices.Contains(st.Profile.M, st.index.M), slices.Contains(st.Profile.OpsM, st.index.M) && !st.isVariant()
	var steps []step
	for _, phase := range []struct {
		name    string
		applies bool
		steps   func() []step
	}{
		{phaseBuild, true, st.buildSteps},
		{phaseRecall, swept, st.recallSteps},
		{phaseConcurrency, operated, st.concurrencySteps},
		{phaseFiltered, operated, st.filteredSteps},
		{phaseChurn, operated, st.churnSteps},
	} {
		if phase.applies && st.phases[phase.name] {
			steps = append(steps, phase.steps()...)
		}
	}
	if len(steps) == 0 {
		return nil
	}
	timeline := func(_ context.Context, s *session, _ int) (measure.Outcome, error) { return s.measureMemory() }
	metrics := []measure.Metric{memory, peakMemory.AsContext()}
	return append(steps, step{Case: caseMemory, Params: st.params, Metrics: metrics, Rounds: 1, Run: timeline})
}

// buildSteps end with bulk, so that each engine is left with the index of its usual mode.
func (st *stage) buildSteps() []step {
	var steps []step
	for _, mode := range []driver.BuildMode{driver.Incremental, driver.Bulk} {
		steps = append(steps, step{
			Case: phaseBuild, Params: st.params.With("build_mode", string(mode)), Metrics: buildMetrics(mode), Rounds: st.Profile.Builds,
			Run: func(ctx context.Context, s *session, round int) (measure.Outcome, error) {
				return s.measureBuild(ctx, mode, round)
			},
		})
	}
	return steps
}

// A design makes the trial of one round, given that round's queries.
type design func(context.Context, *session, span) (trial, error)

// searchStep makes a step of the trials that design returns. Only the given metrics gate.
func (st *stage) searchStep(name string, params schemas.Params, gated []measure.Metric, design design) step {
	metrics := slices.Concat([]measure.Metric{qps, recall, shortResults}, measure.LatencyMetrics("latency"))
	for i := range metrics {
		metrics[i].Context = !slices.Contains(gated, metrics[i])
	}
	_, swept := params.Get(paramWidth)
	return step{
		Case: name, Params: params, Metrics: metrics, MostRounds: st.workload.Queries / st.roundQueries(0).count,
		Run: func(ctx context.Context, s *session, round int) (measure.Outcome, error) {
			t, err := design(ctx, s, st.roundQueries(round))
			if err != nil {
				return measure.Outcome{}, err
			}
			outcome, err := s.measureTrial(ctx, name, t)
			for i, reading := range outcome.Readings {
				outcome.Readings[i].Context = !slices.Contains(gated, reading.Metric)
			}
			if !swept && err == nil {
				outcome.Readings = append(outcome.Readings, chosenWidth.Of(float64(t.search.Width)))
			}
			return outcome, err
		},
	}
}

func (st *stage) recallSteps() []step {
	var steps []step
	for _, width := range st.Profile.EFSearch {
		steps = append(steps, st.searchStep(phaseRecall, st.params.With(paramWidth, width), []measure.Metric{qps, recall},
			func(_ context.Context, s *session, queries span) (trial, error) {
				return s.oneClient(s.search(width), queries, st.Profile.Queries), nil
			}))
	}
	for _, floor := range st.Profile.RecallFloors {
		steps = append(steps, st.equalRecallStep(floor))
	}
	if len(steps) == 0 || st.isVariant() || st.index.M != st.Profile.M[0] {
		return steps
	}
	const rounds = 3
	return append(steps, step{
		Case: phaseRecall, Params: st.params.Without("m"), Metrics: []measure.Metric{exactScanQPS}, Rounds: rounds, Run: exactScan,
	})
}

// equalRecallStep times each engine at its own least width that reaches a recall. The sweep's widths double, so an
// engine's nearest point in it can do twice the work needed. Every round repeats the queries that chose the width,
// and so has exactly that recall.
func (st *stage) equalRecallStep(floor float64) step {
	equal := st.searchStep(caseEqualRecall, st.params.With(best.Floor, floor), []measure.Metric{qps},
		func(ctx context.Context, s *session, _ span) (trial, error) {
			search, reached, err := s.atRecall(ctx, floor)
			if err == nil && reached < floor {
				err = measure.Skipped("recall is only %.3f at the widest search", reached)
			}
			return s.oneClient(search, s.calibrationSpan(), 1), err
		})
	equal.MostRounds = 0
	return equal
}

// exactScan times the reference line: one thread of this process reading every row, with no index and no server.
func exactScan(ctx context.Context, s *session, _ int) (measure.Outcome, error) {
	table := s.data.table
	var ids []int32
	load, err := measure.ClosedLoop{Warmup: 1, Samples: 3, Duration: seconds(0.02)}.Run(ctx, []measure.Worker{{
		Call: func(_ context.Context, call int) error {
			ids = exact.Search(ids[:0], table.Select(dataset.Filter{}), table.Metric, table.Test.Row(call%table.Queries), s.Profile.K)
			return nil
		},
	}})
	if err != nil {
		return measure.Outcome{}, err
	}
	return measure.Outcome{Readings: []measure.Reading{exactScanQPS.Of(load.Rate())}}, nil
}

func (st *stage) atTarget() schemas.Params {
	return st.params.With("target_recall", st.Profile.TargetRecall)
}

func (st *stage) concurrencySteps() []step {
	var steps []step
	for _, clients := range st.Profile.Clients {
		steps = append(steps, st.searchStep(phaseConcurrency, st.atTarget().With(paramClients, clients), []measure.Metric{qps},
			func(ctx context.Context, s *session, queries span) (trial, error) {
				return s.manyClients(ctx, queries, clients)
			}))
	}
	if len(steps) == 0 || st.Profile.OfferedLoad == 0 {
		return steps
	}
	clients := min(slices.Max(st.Profile.Clients), 8)
	params := st.atTarget().With(paramClients, clients).With("offered_load", st.Profile.OfferedLoad)
	return append(steps, st.searchStep(caseOpenLoop, params, nil, func(ctx context.Context, s *session, queries span) (trial, error) {
		t, err := s.manyClients(ctx, queries, clients)
		t.run = st.onSchedule(t.run)
		return t, err
	}))
}

// onSchedule finds the top rate with a closed loop, then offers a share of it whether or not the server keeps
// up. Latency then includes the queueing that a closed loop, whose clients wait their turn, cannot see.
func (st *stage) onSchedule(closed loop) loop {
	return func(ctx context.Context, workers []measure.Worker) (*measure.Load, error) {
		top, err := closed(ctx, workers)
		if err != nil {
			return nil, err
		}
		open := measure.OpenLoop[struct{}]{Rate: top.Rate() * st.Profile.OfferedLoad, Timeout: seconds(st.Profile.TimeoutSeconds)}
		left := max(1, int(open.Rate*st.Profile.WindowSeconds))
		open.Next = func() (_ struct{}, class string, err error) {
			left--
			if left < 0 {
				err = io.EOF
			}
			return struct{}{}, "", err
		}
		var clients []measure.OpenWorker[struct{}]
		for _, worker := range workers {
			call := warmupCalls + int(top.Total.Count())/len(workers)
			clients = append(clients, measure.OpenWorker[struct{}]{
				Call:  func(ctx context.Context, _ struct{}) error { call++; return worker.Call(ctx, call) },
				After: func(_ context.Context, _ struct{}, _ time.Duration, err error) error { return err },
			})
		}
		load, err := open.Run(ctx, clients)
		if err != nil {
			return nil, err
		}
		return &measure.Load{Total: load.Latency, Window: max(load.Window, load.Planned)}, nil
	}
}

// manyClients share out the whole pool, from the round's queries on, for a fixed time.
func (s *session) manyClients(ctx context.Context, queries span, clients int) (trial, error) {
	search, err := s.atTargetRecall(ctx)
	closed := measure.ClosedLoop{Warmup: warmupCalls, Duration: seconds(s.Profile.WindowSeconds), Timeout: seconds(s.Profile.TimeoutSeconds)}
	return trial{search: search, queries: span{queries.first, s.data.Queries}, clients: clients, run: closed.Run}, err
}

func (st *stage) filteredSteps() []step {
	var steps []step
	for _, filter := range st.filters() {
		for _, scan := range st.Profile.IterativeScan {
			params := st.atTarget().With("filter", string(filter.Kind)).With("selectivity", float64(filter.Percent)/100).With("iterative_scan", scan)
			gated := []measure.Metric{qps, recall}
			if scan == driver.ScanOff {
				gated = nil // It is known to come up short, and is measured to show by how much.
			}
			steps = append(steps, st.searchStep(phaseFiltered, params, gated, func(ctx context.Context, s *session, queries span) (trial, error) {
				name, modes := s.db.Dialect().Name, s.db.Dialect().ScanModes
				switch {
				case len(modes) == 0:
					return trial{}, measure.Unsupported("%s cannot filter", name)
				case !slices.Contains(modes, scan):
					return trial{}, measure.Unsupported("%s has no such mode, and scans as %s", name, strings.Join(modes, " or "))
				}
				search, err := s.atTargetRecall(ctx)
				search.Filter, search.Scan = filter, scan
				return s.oneClient(search, queries, st.Profile.Queries), err
			}))
		}
	}
	return steps
}

// churnSteps search the index as it was built, and then after each round of replacement.
func (st *stage) churnSteps() []step {
	if len(st.Profile.ChurnPct) == 0 {
		return nil
	}
	var steps []step
	levels := append([]int{0}, st.Profile.ChurnPct...)
	for i, percent := range levels {
		params := st.atTarget().With(paramChurn, float64(percent)/100)
		if i > 0 {
			steps = append(steps, step{
				Case: caseChurnWrites, Params: params, Metrics: churnMetrics(), Rounds: 1,
				Run: func(ctx context.Context, s *session, _ int) (measure.Outcome, error) {
					return s.measureChurn(ctx, levels[i-1], percent)
				},
			})
		}
		gated := []measure.Metric{qps, recall}
		steps = append(steps, st.searchStep(phaseChurn, params, gated, func(ctx context.Context, s *session, queries span) (trial, error) {
			search, err := s.churnSearch(ctx)
			t := s.oneClient(search, queries, st.Profile.Queries)
			t.churnPct = percent
			return t, err
		}))
	}
	return steps
}

// example returns a search like those of a case, for the manifest, if it has any.
func (st *stage) example(name string) (search driver.Search, shown bool) {
	search = driver.Search{Metric: cmp.Or(st.QueryMetric, st.index.Metric), K: st.Profile.K, ForceIndex: st.Profile.ForceIndex}
	if name == phaseFiltered {
		search.Filter = st.filters()[0]
	}
	return search, name != phaseBuild && name != caseMemory && name != caseChurnWrites
}

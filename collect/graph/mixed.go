package graph

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cespare/xxhash/v2"

	"benchpub/collect/graph/answer"
	"benchpub/collect/graph/driver"
	"benchpub/collect/graph/shape"
	"benchpub/collect/graph/workload"
	"benchpub/collect/measure"
	"benchpub/schemas"
)

// A schedule is how the query file is offered.
type schedule struct {
	*workload.Survey
	name     string
	rate     float64
	parallel int
	policy   shape.Policy
}

func (s *suite) schedule(name string) schedule {
	defaults := s.profile.Mix
	return schedule{
		Survey: s.queries, name: name, rate: cmp.Or(s.options.Rate, defaults.Rate), parallel: cmp.Or(s.options.Parallel, defaults.Parallel),
		policy: s.options.Policy.Over(shape.Policy{ServerTimeoutMS: defaults.TimeoutMS}.Over(shape.Policy{})),
	}
}

func (c schedule) params() schemas.Params {
	return schemas.Params{}.With("parallel", c.parallel).With("mps", c.rate)
}

// checked reports whether answers are fixed. Beside writes they depend on the order in which requests arrive.
func (c schedule) checked() bool { return c.WriteRatio == 0 }

func (c schedule) entry() schemas.Case {
	return schemas.Case{Name: c.name, WorkloadHash: c.Hash, Policy: map[string]string{
		"queries": strconv.FormatInt(c.Queries, 10), "write_ratio": fmt.Sprint(c.WriteRatio),
		"server_timeout_ms": strconv.Itoa(c.policy.ServerTimeoutMS), "client_deadline_ms": strconv.Itoa(c.policy.ClientDeadlineMS),
	}}
}

// offer streams the file through the workers, passing over the shapes that skip accepts.
func (c schedule) offer(ctx context.Context, workers []measure.OpenWorker[workload.Request], skip func(shape int) bool) (
	*measure.OpenLoad, error,
) {
	stream, err := workload.OpenStream(c.Path)
	if err != nil {
		return nil, err
	}
	defer stream.Close()
	loop := measure.OpenLoop[workload.Request]{Rate: c.rate, Timeout: c.policy.ClientDeadline()}
	loop.Next = func() (workload.Request, string, error) {
		request, err := stream.Next()
		for err == nil && skip(request.Shape) {
			request, err = stream.Next()
		}
		if err != nil {
			return request, "", err
		}
		return request, stream.Shapes[request.Shape].Name, nil
	}
	return loop.Run(ctx, workers)
}

func (s *suite) mixedStep() measure.Step[*subject] {
	c := s.schedule(shape.MixedCase)
	entry := c.entry()
	if s.data == nil {
		entry.WorkloadHash = ""
	}
	s.manifest.Cases = append(s.manifest.Cases, entry)
	step := measure.Step[*subject]{
		Case: shape.MixedCase, Params: c.params(), Metrics: append(measure.LatencyMetrics("total"), measure.Throughput(), c.errorRate()),
		Run: func(ctx context.Context, subject *subject, _ int) (measure.Outcome, error) {
			defer subject.hangUp()
			round := &mixedRound{schedule: c, subject: subject, answers: make([]atomic.Uint64, len(c.Shapes))}
			outcome, err := round.run(ctx)
			if wrong, isWrong := errors.AsType[*wrongRequest](err); isWrong {
				sh := c.Shapes[wrong.Shape]
				err = fmt.Errorf("%s: %w", sh.Name, s.wrongAnswer(ctx, subject, sh, wrong.Params, wrong.Error()))
			}
			return outcome, err
		},
	}
	// One pass says all that there is to say of a single target.
	if s.request.Rounds == 0 {
		step.Rounds = s.profile.Mix.Rounds
		if len(s.request.Targets) == 1 {
			step.Rounds = 1
		}
	}
	return step
}

// A mixedRound is one pass over the file on one target.
type mixedRound struct {
	schedule
	subject *subject
	// queries has an entry for each shape of the file, and missing says why a server cannot run one.
	queries []func(shape.Params) driver.Query
	missing map[string]error
	// answers sums, for each shape, a hash of each request's number and answer, so the order of the replies does not matter.
	answers    []atomic.Uint64
	firstError sync.Once
}

func (m *mixedRound) run(ctx context.Context) (outcome measure.Outcome, err error) {
	s := m.subject
	if err := m.setUp(ctx); err != nil {
		return outcome, classify(err)
	}
	if _, err := s.connections(ctx, m.parallel); err != nil {
		return outcome, err
	}
	m.warmUp(ctx)
	workers := make([]measure.OpenWorker[workload.Request], m.parallel)
	for i := range workers {
		workers[i] = m.worker(i)
	}
	usage := watchUsage(s.engine.Sampler)
	load, err := m.offer(ctx, workers, func(shape int) bool { return m.queries[shape] == nil })
	if err != nil {
		return outcome, err
	}
	outcome.Readings = append(m.readings(load), usage()...)
	outcome.Readings = append(outcome.Readings, m.perQuery(load, m.missing)...)
	switch failed := load.Errors + load.Timeouts; {
	case failed == load.Latency.Count():
		return outcome, errors.New("no request succeeded")
	case !m.checked() || m.Answered && s.oracleFitsAll():
		return outcome, nil
	case failed > 0 && len(s.subjects) > 1:
		outcome.Readings[0].Err = measure.Invalid("%d requests failed, so the answers cannot be compared with the other targets'", failed)
	case failed == 0:
		outcome.Digest = m.digest(ctx)
	}
	return outcome, nil
}

func (m *mixedRound) digest(ctx context.Context) string {
	sums := make([]uint64, len(m.answers))
	var total uint64
	for i := range sums {
		sums[i] = m.answers[i].Load()
		total += sums[i]
	}
	m.compareMix(ctx, sums)
	return answer.Digest([]uint64{total})
}

// oracleFitsAll reports whether every target holds just the graph that the file's answers were computed from.
func (f *servers) oracleFitsAll() bool {
	return f.social && !slices.ContainsFunc(f.subjects, func(s *subject) bool { return s.foreign })
}

func (m *mixedRound) setUp(ctx context.Context) error {
	s := m.subject
	if err := s.restore(ctx); err != nil {
		return err
	}
	m.queries, m.missing = make([]func(shape.Params) driver.Query, len(m.Shapes)), map[string]error{}
	for i, sh := range m.Shapes {
		if err := s.lackedByAny(ctx, sh); err != nil {
			m.missing[sh.Name] = err
			s.reportOn(shape.MixedCase, "mix_incomplete", false, "%s was left out of the mix, since %v.", sh.Name, err)
			continue
		}
		locate, err := s.locator(ctx, sh)
		if err != nil {
			return err
		}
		text, err := s.setUp(ctx, sh)
		if err != nil {
			return err
		}
		m.queries[i] = func(params shape.Params) driver.Query {
			return driver.Query{Text: text.Query, Params: locate(params), Write: sh.Kind == shape.Write, Timeout: m.policy.ServerTimeout()}
		}
	}
	if !m.checked() {
		s.reportOn(shape.MixedCase, "answers_unchecked", false, "Beside concurrent writes no answer is fixed, so only errors are checked.")
	}
	return nil
}

// lackedByAny says why a shape cannot run on one of the targets. It is then left out on all, so that they do the same work.
func (f *servers) lackedByAny(ctx context.Context, sh *shape.Shape) error {
	for _, s := range f.subjects {
		if s.server == nil || !s.ready {
			continue
		}
		if _, asked := s.lacks[sh]; !asked {
			_, err := s.locator(ctx, sh)
			s.lacks[sh] = cmp.Or(err, s.checkCapability(ctx, sh, sh.In(s.server.Engine)))
		}
		if errors.As(s.lacks[sh], new(*measure.Failure)) {
			return measure.Skipped("on %s %w", s.Label, s.lacks[sh])
		}
	}
	return nil
}

// warmUp plans each read, and repeats them for a moment, so that neither planning nor a JVM's compiling opens the run with a backlog.
func (m *mixedRound) warmUp(ctx context.Context) {
	const mostPasses, patience = 20, time.Second
	worker, start := m.worker(0), time.Now()
	for pass := 0; pass < mostPasses && time.Since(start) < patience; pass++ {
		for _, request := range m.Examples {
			if m.queries[request.Shape] != nil && !m.Shapes[request.Shape].Writes() {
				// A query that fails here fails again in the run, where it is counted.
				_, _ = measure.Timed(ctx, m.policy.ClientDeadline(), func(ctx context.Context) error { return worker.Call(ctx, request) })
			}
		}
	}
}

func (m *mixedRound) worker(index int) measure.OpenWorker[workload.Request] {
	s := m.subject
	var reply driver.Reply
	var tally answer.Tally
	return measure.OpenWorker[workload.Request]{
		Call: func(ctx context.Context, request workload.Request) (err error) {
			reply, err = s.conns[index].Prepare(m.queries[request.Shape](request.Params))(ctx)
			return classify(err)
		},
		After: func(ctx context.Context, request workload.Request, latency time.Duration, err error) error {
			sh := m.Shapes[request.Shape]
			s.monitor.Observe(s.Label, sh.Name, index, latency, err)
			if err != nil {
				return m.survive(ctx, index, sh.Name, err)
			} else if !m.checked() {
				return nil
			}
			tally.Rule = sh.Rule
			if err := reply.Rows(ctx, tally.Add); err != nil {
				return err
			}
			return m.check(request, tally.Take().String())
		},
	}
}

// A wrongRequest ends a round. Its rows are looked up once the workers have stopped, since they cannot share the oracle.
type wrongRequest struct{ workload.Request }

func (w *wrongRequest) Error() string {
	return fmt.Sprintf("request %d was answered wrongly", w.Number)
}

func (m *mixedRound) check(request workload.Request, got string) error {
	if request.Answer != "" && request.Answer != got && m.subject.social && !m.subject.foreign {
		return &wrongRequest{request}
	}
	m.answers[request.Shape].Add(xxhash.Sum64String(strconv.FormatInt(request.Number, 10) + " " + got))
	return nil
}

// survive notes a failed call and replaces a connection that it may have broken. If that fails, the server is gone.
func (m *mixedRound) survive(ctx context.Context, index int, name string, cause error) error {
	s := m.subject
	m.firstError.Do(func() {
		s.reportOn(shape.MixedCase, "failed_calls", true,
			"Some requests failed or timed out, and count as taking the whole deadline. The first was %s: %v", name, cause)
	})
	if driver.Refused(cause) {
		return nil
	}
	conn, err := s.server.Dial(ctx)
	if err != nil {
		return s.unreachable(ctx, fmt.Errorf("it stopped answering during the mixed run: %w", err))
	}
	s.conns[index].Close()
	s.conns[index] = conn
	return nil
}

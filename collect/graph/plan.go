// Package graph is the suite for Cypher databases. It measures single queries
// in a closed loop over a sweep of concurrency, and a mix of them in an open
// loop at a fixed rate, on FalkorDB, Neo4j and Memgraph alike.
package graph

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"time"

	"benchpub/collect/graph/driver"
	"benchpub/collect/graph/monitor"
	"benchpub/collect/graph/oracle"
	"benchpub/collect/graph/own"
	"benchpub/collect/graph/shape"
	"benchpub/collect/graph/workload"
	"benchpub/collect/measure"
	"benchpub/internal/units"
	"benchpub/schemas"
)

const suiteName = "graph"

// Options are the flags of collect graph.
type Options struct {
	Profile string
	Data
	Selection
	Servers
	Mix
	// Policy holds the flags that override the profile's.
	Policy        shape.Policy
	PipelineDepth int
	ResetEvery    int
	// Recording is a bundle to replay, in place of Data and Selection.
	Recording     string
	RequireOracle bool
	MetricsListen string
}

// A suite is one run being planned and measured.
type suite struct {
	options Options
	request measure.Request
	profile *Profile
	servers *servers
	work    *workload.Workload
	// own is the user's graph, and data whichever graph is loaded. It is nil when servers are measured as they are.
	own    *own.Graph
	data   driver.Data
	people shape.Population
	oracle *oracle.Oracle
	// nonce keeps this run's scratch label and cache tokens apart from any other's.
	nonce    string
	manifest schemas.Manifest
	// queries is the mixed run's file, if there is one; scratch is its folder when we drew it.
	queries *workload.Survey
	scratch string
}

func newSuite(request measure.Request, options Options) (_ *suite, err error) {
	s := &suite{options: options, request: request, work: new(workload.Workload), nonce: fmt.Sprintf("%012x", rand.Uint64()>>16)}
	s.manifest = schemas.Manifest{Suite: suiteName, Notes: []string{"graph/method", "graph/asymmetries"}}
	s.profile, s.manifest.Profile, err = Profiles().Load(options.Profile)
	return s, err
}

// Plan turns the options into the stages of a run.
func Plan(ctx context.Context, request measure.Request, options Options) (plan *measure.Plan, err error) {
	if err := options.check(); err != nil {
		return nil, err
	}
	s, err := newSuite(request, options)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, s.close())
		}
	}()
	if options.Simulate != nil {
		return s.planSimulation(ctx)
	}
	if s.servers, err = newServers(request, options.Servers); err != nil {
		return nil, err
	}
	if err = s.prepare(ctx); err != nil {
		return nil, err
	}
	if s.servers.monitor, err = s.listen(); err != nil {
		return nil, err
	}
	stages := s.stages()
	s.manifest.Views, s.manifest.Leaderboard = s.views(), s.leaderboard()
	return &measure.Plan{
		Manifest: s.manifest, Targets: request.Targets, Stages: stages, Derive: s.derive, Close: s.close,
		MaxTime: time.Duration(s.profile.MaxSeconds * float64(time.Second)),
	}, nil
}

func (o Options) check() error {
	const deepest, widest = 128, 1_000_000_000
	switch {
	case o.PipelineDepth < 1 || o.PipelineDepth > deepest:
		return fmt.Errorf("--pipeline-depth must be from 1 to %d", deepest)
	case o.ResetEvery < 1 || o.ResetEvery > widest:
		return fmt.Errorf("--reset-every must be from 1 to %d", widest)
	case o.Own.Given() && o.Simulate != nil:
		return errors.New("--simulate contacts no engine, and so loads no graph: leave out --nodes-file")
	case o.RequireOracle && o.Recording == "":
		return errors.New("--require-oracle applies to a bundle: add --recording")
	case o.Recording != "" && (o.Selects() || o.ShapesFile != "" || o.Data.chosen() || o.Mix.chosen()):
		return errors.New("--recording brings its own graph and operations: leave out the flags that choose a dataset, " +
			"shapes or a mixed run")
	}
	return errors.Join(o.Policy.Check(), o.Mix.check())
}

func (s *suite) close() (err error) {
	if s.scratch != "" {
		err = os.RemoveAll(s.scratch)
	}
	if s.servers != nil {
		err = errors.Join(err, s.servers.release())
	}
	return err
}

func (s *suite) listen() (*monitor.Monitor, error) {
	if s.options.MetricsListen == "" {
		return nil, nil
	}
	m, err := monitor.Listen(s.options.MetricsListen)
	if err == nil {
		fmt.Fprintln(s.request.Log, "serving metrics at", m.URL)
	}
	return m, err
}

func (s *suite) find(code, format string, args ...any) {
	s.manifest.Findings = append(s.manifest.Findings, schemas.Finding{Code: code, Message: fmt.Sprintf(format, args...)})
}

// stages puts the reads first, since they need the graph exactly as it was loaded.
func (s *suite) stages() (stages []measure.AnyStage) {
	var reads, writes []measure.Step[*subject]
	if s.servers.loads() || slices.ContainsFunc(s.servers.subjects, (*subject).Sampled) {
		reads = append(reads, loadStep())
	}
	for _, op := range s.work.Ops {
		if steps := s.sweep(op); op.Writes() {
			writes = append(writes, steps...)
		} else {
			reads = append(reads, steps...)
		}
	}
	stages = append(stages, s.stage("reads", reads), s.stage("writes", writes))
	if s.queries != nil {
		stages = append(stages, s.stage("mixed run", []measure.Step[*subject]{s.mixedStep()}))
	}
	return stages
}

func (s *suite) stage(name string, steps []measure.Step[*subject]) measure.Stage[*subject] {
	// A restart costs about as much as a few steps, so several share each.
	const stepsPerRestart = 20
	stage := measure.Stage[*subject]{
		Name: name, Steps: steps,
		Open: func(ctx context.Context, target *measure.Target) (*subject, error) {
			return s.servers.subjectOf(target).open(ctx)
		},
		Reopen: func(target *measure.Target) bool { return s.servers.subjectOf(target).restarts() },
	}
	if slices.ContainsFunc(s.servers.subjects, (*subject).restarts) {
		stage.Batch = stepsPerRestart
	}
	return stage
}

// sweep returns an op's steps and enters its case in the manifest.
func (s *suite) sweep(op *workload.Op) (steps []measure.Step[*subject]) {
	policy := s.policyOf(op, shape.Cached)
	entry := schemas.Case{Name: op.Name, Policy: policy.Describe(), Tier: op.Tier, Query: op.Example(), Explanation: op.Explanation}
	if len(op.Commands[0]) > 0 && !op.DrawsOwnData(s.people) {
		entry.Query = "CYPHER " + op.Commands[0].String() + " " + entry.Query
	}
	if s.data != nil {
		entry.WorkloadHash = op.Hash()
	}
	if op.Outcomes != nil {
		entry.Policy["oracle_verified"] = strconv.Itoa(len(op.Outcomes))
	}
	if op.Kind == shape.Scratch {
		entry.Policy["reset_every"] = strconv.Itoa(s.options.ResetEvery)
	}
	for _, cache := range policy.CacheModes() {
		inState := s.policyOf(op, cache)
		if inState.Samples != policy.Samples {
			entry.Policy[cache+"_samples"] = strconv.Itoa(inState.Samples)
		}
		for _, concurrency := range policy.Concurrency {
			steps = append(steps, level{s, op, inState, concurrency, cache}.step())
		}
	}
	s.manifest.Cases = append(s.manifest.Cases, entry)
	return steps
}

// memoryMetric is on one basis for every engine: the resident size of its processes.
func memoryMetric(name string) measure.Metric {
	return measure.Metric{Name: name, Unit: units.Bytes, Better: schemas.Lower, Context: true, Basis: "resident"}
}

func loadStep() measure.Step[*subject] {
	loadTime := measure.Metric{Name: "load_time", Unit: units.Seconds, Better: schemas.Lower, Context: true}
	return measure.Step[*subject]{
		Case: shape.LoadCase, Rounds: 1, Metrics: []measure.Metric{loadTime},
		Run: func(_ context.Context, s *subject, _ int) (outcome measure.Outcome, _ error) {
			if s.loads() {
				outcome.Readings = append(outcome.Readings, loadTime.Of(s.loadTime.Seconds()))
			}
			if s.Sampled() {
				outcome.Readings = append(outcome.Readings, memoryMetric("memory").Of(float64(s.engine.Sampler.Now().Memory)))
			}
			return outcome, nil
		},
	}
}

// corpus is the number of parameter sets of a shape. A write gets one for each call, since a repeat may find nothing left to do.
func (s *suite) corpus(sh *shape.Shape, usual int) int {
	if s.options.Corpus > 0 || sh.Kind != shape.Write {
		return cmp.Or(s.options.Corpus, usual)
	}
	policy := s.profile.policyFor(sh, s.options.Policy)
	return min(max(usual, *policy.Warmup+policy.Samples), shape.MaxCorpus)
}

// policyOf cuts a built-in write's calls to its commands, where --corpus, a bundle or a small graph leaves it too few.
func (s *suite) policyOf(op *workload.Op, cache string) shape.Policy {
	policy := s.profile.policyIn(cache, op.Shape, s.options.Policy)
	calls := *policy.Warmup + policy.Samples
	if op.BuiltIn && op.Kind == shape.Write && calls > len(op.Commands) {
		policy.Warmup = new(*policy.Warmup * len(op.Commands) / calls)
		policy.Samples = len(op.Commands) - *policy.Warmup
	}
	return policy
}

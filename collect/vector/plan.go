// Package vector is the suite that measures HNSW search in databases and libraries: recall against
// throughput, the cost of a build, concurrency, filters and churn. docs/vector.md is its manual.
//
// A stage is one index: a dataset, a resource pass and an M. Its steps are that index's phases, with churn last.
package vector

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"benchpub/collect/fleet"
	"benchpub/collect/host"
	"benchpub/collect/measure"
	"benchpub/collect/vector/best"
	"benchpub/collect/vector/dataset"
	"benchpub/collect/vector/driver"
	"benchpub/internal/process"
	"benchpub/schemas"
)

// Options are the suite's own choices.
type Options struct {
	Profile *Profile
	// Phases are names from PhaseNames; none means all.
	Phases []string
	// ResourcePass, if set, overrides the profile's.
	ResourcePass string
	dataset.Reading
	// QueryMetric, if set, is searched with whatever the index was built for.
	QueryMetric dataset.Metric
	Mirror      string
	// Force computes ground truth again.
	Force bool
	// DryRun writes the estimate to Out, and returns no plan.
	DryRun bool
	Out    io.Writer
	// March is by target label.
	March map[string]string
	Fleet fleet.Flags
}

// The phases, which are also the names of cases.
const (
	phaseRecall      = best.Case
	phaseBuild       = "build"
	phaseConcurrency = "concurrency"
	phaseFiltered    = "filtered"
	phaseChurn       = "churn"
)

// PhaseNames lists the values of --phases: the phases, then names for groups of them.
func PhaseNames() []string {
	return []string{phaseRecall, phaseBuild, phaseConcurrency, phaseFiltered, phaseChurn, "ann", "ops", "both"}
}

func choosePhases(chosen []string) (map[string]bool, error) {
	all := PhaseNames()[:5]
	groups := map[string][]string{"ann": all[:1], "ops": all[1:], "both": all}
	if len(chosen) == 0 {
		chosen = all
	}
	err := names("phase", PhaseNames(), &chosen)
	phases := map[string]bool{}
	for _, name := range chosen {
		for _, phase := range append(groups[name], name) {
			phases[phase] = true
		}
	}
	return phases, err
}

// A suite is what all stages of a run share.
type suite struct {
	Options
	request   measure.Request
	phases    map[string]bool
	targets   []*target
	workloads []*workload
	passes    []*resources
	stages    []*stage
	machine   machine
	shelf     shelf
	engines   *fleet.Fleet
	started   time.Time
	// interrupted reports whether the user has stopped the run.
	interrupted func() bool
	// embedded makes the exact target's database.
	embedded func(*dataset.Set) driver.Database
}

// A stage is one index.
type stage struct {
	*suite
	name     string
	workload *workload
	pass     *resources
	index    driver.Index
	params   schemas.Params
	steps    []step
	// opened says that some target has been opened for it.
	opened bool
}

// isVariant says that the index differs from the usual one by an option that only some engines have.
func (st *stage) isVariant() bool { return st.index.EFConstruction != 0 || st.index.Storage != "" }

type step = measure.Step[*session]

// Plan prints an estimate, fetches and checks the datasets, and returns the work to measure.
func Plan(ctx context.Context, request measure.Request, options Options) (plan *measure.Plan, err error) {
	engines, err := fleet.New(request, fleetSuite(), options.Fleet)
	if err != nil {
		return nil, err
	}
	defer func() {
		if plan == nil {
			err = errors.Join(err, engines.Close())
		}
	}()
	s, err := newSuite(ctx, request, options, engines)
	if err != nil {
		return nil, err
	}
	if options.DryRun {
		s.writeEstimate(options.Out)
		return nil, nil
	}
	s.writeEstimate(request.Log)
	return s.plan(ctx)
}

func newSuite(ctx context.Context, request measure.Request, options Options, engines *fleet.Fleet) (*suite, error) {
	s := &suite{
		Options: options, request: request, engines: engines, interrupted: func() bool { return ctx.Err() != nil },
		embedded: func(set *dataset.Set) driver.Database { return driver.NewExact(set) },
	}
	var phaseErr, targetErr error
	s.phases, phaseErr = choosePhases(options.Phases)
	s.targets, targetErr = newTargets(engines, options)
	err := errors.Join(phaseErr, targetErr, s.Profile.Check())
	if err != nil {
		return nil, err
	}
	if len(s.Profile.Datasets) == 0 {
		return nil, errors.New("the profile lists no dataset; name one with --datasets")
	}
	s.Seed = request.Seed
	if s.workloads, err = findWorkloads(s.Profile, s.Reading); err != nil {
		return nil, err
	}
	s.machine = machine{host.Describe(), process.AllowedCPUs(), host.PerformanceCores()}
	s.choosePasses()
	for _, w := range s.workloads {
		for _, pass := range s.passes {
			s.addStages(w, pass)
		}
	}
	if len(s.stages) == 0 {
		return nil, fmt.Errorf("the profile %s has nothing to measure in those phases", s.Profile.Name)
	}
	for _, t := range s.targets {
		if t.isRunner() { // It has yet to say what it can do.
			continue
		}
		if err := t.checkIndexes(s.stages, t.dialect); err != nil {
			return nil, fmt.Errorf("target %s: %w", t.Label, err)
		}
	}
	return s, nil
}

func (s *suite) choosePasses() {
	managed := 0
	for _, t := range s.targets {
		if t.Managed() {
			managed++
		}
	}
	chosen := cmp.Or(s.ResourcePass, s.Profile.ResourcePass)
	if chosen != tuned {
		s.passes = append(s.passes, resolve(normalized, &s.Profile.Normalized, s.machine, managed, s.engines))
	}
	if chosen != normalized {
		s.passes = append(s.passes, resolve(tuned, &s.Profile.Tuned, s.machine, managed, s.engines))
	}
	if managed > 0 || s.ResourcePass != "" {
		return
	}
	// Running servers keep their own resources, so the passes become one, which builds the indexes of both.
	var merged Pass
	for _, pass := range s.passes {
		merged.EFConstruction = slices.Compact(slices.Sorted(slices.Values(slices.Concat(merged.EFConstruction, pass.EFConstruction))))
		merged.StorageEngines = slices.Compact(slices.Sorted(slices.Values(slices.Concat(merged.StorageEngines, pass.StorageEngines))))
	}
	s.passes = []*resources{{Pass: &merged, name: asConfigured}}
}

// addStages adds an index for each M, and the pass's variants of those that some target can build.
func (s *suite) addStages(w *workload, pass *resources) {
	for _, m := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(s.Profile.M, s.Profile.OpsM)))) {
		index := driver.Index{Metric: w.Metric, Dim: w.Dim, M: m}
		params := schemas.Params{}.With("dataset", w.Name).With("resource_pass", pass.name).With("m", m)
		s.addStage(w, pass, index, params)
		addVariant := func(variant driver.Index, name string, value any) {
			builds := func(t *target) bool {
				_, err := t.indexFor(&stage{index: variant}, t.dialect)
				return err == nil
			}
			if slices.Contains(s.Profile.M, m) && slices.ContainsFunc(s.targets, builds) {
				s.addStage(w, pass, variant, params.With(name, value))
			}
		}
		for _, value := range pass.EFConstruction {
			addVariant(driver.Index{Metric: w.Metric, Dim: w.Dim, M: m, EFConstruction: value}, "ef_construction", value)
		}
		for _, value := range pass.StorageEngines {
			addVariant(driver.Index{Metric: w.Metric, Dim: w.Dim, M: m, Storage: value}, "storage_engine", value)
		}
	}
}

func (s *suite) addStage(w *workload, pass *resources, index driver.Index, params schemas.Params) {
	st := &stage{suite: s, name: params.String(), workload: w, pass: pass, index: index, params: params}
	st.steps = st.listSteps()
	if len(st.steps) > 0 {
		s.stages = append(s.stages, st)
	}
}

func (s *suite) plan(ctx context.Context) (*measure.Plan, error) {
	s.shelf = shelf{k: s.Profile.K, questions: s.questions(), log: s.request.Log}
	// All are read now, so that a bad file is found before hours of building. The first is read last, and stays.
	for _, w := range slices.Backward(s.workloads) {
		if total := s.machine.MemoryBytes; total > 0 && w.Bytes() > total {
			return nil, fmt.Errorf("%s takes %s in memory, and this machine has %s; load less with --rows",
				w.Name, size(w.Bytes()), size(total))
		}
		if err := w.fetch(ctx, s.Mirror, s.request.Log); err != nil {
			return nil, err
		}
		if _, err := s.shelf.load(ctx, w, s.Force); err != nil {
			return nil, err
		}
	}
	s.started = time.Now()
	plan := &measure.Plan{
		Manifest: s.manifest(), Targets: s.request.Targets, MinRounds: s.Profile.Rounds, MaxTime: seconds(s.Profile.MaxSeconds),
		Derive: derive, Close: s.engines.Close,
	}
	for _, st := range s.stages {
		plan.Stages = append(plan.Stages, measure.Stage[*session]{Name: st.name, Open: st.open, Steps: st.steps, Exclusive: st.pass.exclusive})
	}
	return plan, nil
}

// questions lists those that the chosen phases ask.
func (s *suite) questions() []question {
	questions := []question{{}}
	if s.phases[phaseFiltered] {
		for _, filter := range s.filters() {
			questions = append(questions, question{filter: filter})
		}
	}
	if s.phases[phaseChurn] {
		for _, percent := range s.Profile.ChurnPct {
			questions = append(questions, question{churnPct: percent})
		}
	}
	return questions
}

func (s *suite) filters() []dataset.Filter {
	var filters []dataset.Filter
	for _, kind := range s.Profile.Filters {
		for _, percent := range s.Profile.SelectivityPct {
			filters = append(filters, dataset.Filter{Kind: dataset.FilterKind(kind), Percent: percent})
		}
	}
	return filters
}

func seconds(n float64) time.Duration { return time.Duration(n * float64(time.Second)) }

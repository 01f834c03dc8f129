package rdf

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"benchpub/collect/fleet"
	"benchpub/collect/measure"
	"benchpub/collect/rdf/shop"
	"benchpub/collect/rdf/sparql"
	"benchpub/internal/suggest"
)

const (
	suiteName = "rdf"
	// Engines that hold more triples than this take turns with the whole machine, rather than interleave.
	mostSharedTriples = 2_000_000
)

type stage = measure.Stage[*session]

// suite is what the sessions of one run share.
type suite struct {
	options Options
	profile *Profile
	seed    uint64
	fleet   *fleet.Fleet
	targets []*target
	// scratch holds the data, and what engines write.
	scratch  string
	datasets []*dataset
	queries  []ownQuery
}

// Plan checks the options, the targets and the user's files, and lists the work.
func Plan(request measure.Request, options Options) (_ *measure.Plan, err error) {
	u := &suite{options: options, seed: request.Seed}
	if err := options.check(); err != nil {
		return nil, err
	}
	if u.profile, u.options.Profile, err = Profiles().Load(options.Profile); err != nil {
		return nil, err
	}
	u.options.Restart = cmp.Or(options.Restart, u.profile.Restart)
	if u.fleet, err = fleet.New(request, fleetSuite(), options.Fleet); err != nil {
		return nil, err
	}
	for _, member := range u.fleet.Members {
		u.targets = append(u.targets, &target{Member: member, recurring: map[string]error{}})
	}
	var remove func()
	if u.scratch, remove, err = u.fleet.TempDir("rdf-data"); err != nil {
		return nil, errors.Join(err, u.fleet.Close())
	}
	plan := &measure.Plan{Targets: request.Targets, MaxTime: time.Duration(u.profile.MaxSeconds * float64(time.Second))}
	plan.Close = func() error {
		remove()
		return u.fleet.Close()
	}
	if err := u.fill(plan); err != nil {
		return nil, errors.Join(err, plan.Close())
	}
	return plan, nil
}

func (u *suite) fill(plan *measure.Plan) (err error) {
	if u.queries, err = readQueries(u.options.Queries); err != nil {
		return err
	}
	if err := u.findDatasets(); err != nil {
		return err
	}
	if err := u.checkCases(); err != nil {
		return err
	}
	var cases []string
	for _, data := range u.datasets {
		for _, s := range append(u.fileStages(data), u.queryStages(data)...) {
			s.Steps = slices.DeleteFunc(s.Steps, func(s step) bool { return !u.selected(s.Case) })
			if len(s.Steps) == 0 {
				continue
			}
			s.Batch, s.Exclusive = len(s.Steps), data.most > mostSharedTriples
			s.Reopen = func(given *measure.Target) bool { return u.target(given).Managed() }
			plan.Stages = append(plan.Stages, s)
			for _, step := range s.Steps {
				cases = append(cases, step.Case)
			}
		}
	}
	plan.Manifest, err = u.manifest(cases)
	return err
}

func (u *suite) findDatasets() error {
	if u.options.Data != "" {
		data, err := ownDataset(u.options.Data, u.scratch)
		u.datasets = []*dataset{data}
		return err
	}
	graphs, err := u.options.graphs(u.profile, u.seed)
	for _, graph := range graphs {
		u.datasets = append(u.datasets, generatedDataset(graph, u.scratch))
	}
	return err
}

func (u *suite) target(given *measure.Target) *target {
	return u.targets[slices.IndexFunc(u.targets, func(t *target) bool { return t.Target == given })]
}

func (u *suite) exercises(data *dataset) (exercises []*exercise) {
	if data.graph != nil && u.queries == nil {
		return builtInExercises(data.graph)
	}
	for _, query := range u.queries {
		exercises = append(exercises, query.exercise(data))
	}
	return exercises
}

// fileStages read each format into an empty store, and write it out again.
func (u *suite) fileStages(data *dataset) (stages []stage) {
	for _, format := range allFormats() {
		steps := []step{writeStep(data, format, data.queryFormat())}
		if slices.Contains(data.formats, format) {
			steps = []step{readStep(data, format), writeStep(data, format, format)}
		}
		stages = append(stages, stage{
			Name: data.name + " " + format.Name, Steps: steps,
			Open: func(ctx context.Context, given *measure.Target) (*session, error) {
				return u.open(ctx, u.target(given), data)
			},
		})
	}
	return stages
}

// queryStages give each query an engine of its own, unless they are to share one for a round.
func (u *suite) queryStages(data *dataset) (stages []stage) {
	var shared []*exercise
	for _, e := range u.exercises(data) {
		if e.name == shop.Lookup && len(u.options.Concurrency) > 0 {
			s := u.queryStage(data, concurrentCase, nil)
			for _, clients := range slices.Compact(slices.Sorted(slices.Values(u.options.Concurrency))) {
				s.Steps = append(s.Steps, concurrentStep(data, e, clients))
			}
			stages = append(stages, s)
		}
		switch {
		case !u.selected(e.name):
		case u.options.Restart == RestartRound && e.repeatable():
			shared = append(shared, e)
		default:
			stages = append(stages, u.queryStage(data, e.name, []*exercise{e}))
		}
	}
	return append([]stage{u.queryStage(data, "queries", shared)}, stages...)
}

func (u *suite) queryStage(data *dataset, name string, exercises []*exercise) stage {
	s := stage{Name: data.name + " " + name}
	s.Open = func(ctx context.Context, given *measure.Target) (*session, error) {
		for _, e := range exercises {
			if e.poll != nil {
				e.poll.take(ctx, u, e)
			}
		}
		return u.openLoaded(ctx, u.target(given), data)
	}
	for _, e := range exercises {
		s.Steps = append(s.Steps, coldStep(data, e))
		if e.repeatable() {
			s.Steps = append(s.Steps, warmStep(data, e))
		}
	}
	return s
}

// names reports whether a --case is the case's name, or its first words.
func names(chosen, name string) bool {
	return strings.HasPrefix(name+"_", strings.ToLower(chosen)+"_")
}

func (u *suite) selected(name string) bool {
	if len(u.options.Cases) > 0 && name != concurrentCase {
		return slices.ContainsFunc(u.options.Cases, func(chosen string) bool { return names(chosen, name) })
	}
	return u.options.Extended || u.queries != nil || !isExtended(name)
}

func isExtended(name string) bool {
	return slices.ContainsFunc(shop.Questions(), func(q shop.Question) bool { return q.Name == name && q.Extended })
}

func (u *suite) checkCases() error {
	data := u.datasets[0]
	valid := []string{writeCase(sparql.Turtle), writeCase(sparql.NTriples)}
	for _, format := range data.formats {
		valid = append(valid, readCase(format))
	}
	for _, e := range u.exercises(data) {
		valid = append(valid, e.name)
	}
	for _, chosen := range u.options.Cases {
		if !slices.ContainsFunc(valid, func(name string) bool { return names(chosen, name) }) {
			return suggest.Unknown("case", chosen, valid)
		}
	}
	return nil
}

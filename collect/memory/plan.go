package memory

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"benchpub/collect/measure"
	"benchpub/collect/memory/corpus"
	"benchpub/schemas"
)

const suiteName = "memory"

// Plan checks the options and the targets, and says what to measure.
func Plan(request measure.Request, options Options) (*measure.Plan, error) {
	if err := options.resolve(); err != nil {
		return nil, err
	}
	engines, subjects, err := parseTargets(request, &options)
	if err != nil {
		return nil, err
	}
	plan := &measure.Plan{Targets: request.Targets, Close: engines.Close}
	plan.Manifest = schemas.Manifest{Suite: suiteName, Profile: options.Profile}
	switch {
	case options.LongMemEval != "":
		err = planLongMemEval(plan, subjects, &options, request.Seed)
	case options.Corpus != "":
		err = planOwnCorpus(plan, subjects, &options, request.Seed)
	default:
		err = planPalace(plan, subjects, &options, request.Seed)
	}
	if err != nil {
		return nil, errors.Join(err, engines.Close())
	}
	return plan, nil
}

// workload is a corpus and everything that is asked of it.
type workload struct {
	*Options
	corpus          *corpus.Corpus
	scored, warming []corpus.Question
	pairs           []corpus.Pair
}

// session is one target, holding the corpus.
type session struct {
	store
	target   *measure.Target
	loadTime time.Duration
	subject  subject
	// restarted is a second server, for a target that finds paths only after a restart.
	restarted *session
}

func (s *session) Close() error {
	if s.restarted != nil {
		_ = s.restarted.Close()
	}
	return s.store.Close()
}

type step = measure.Step[*session]

func planPalace(plan *measure.Plan, subjects map[*measure.Target]subject, options *Options, seed uint64) error {
	shape, err := options.shape()
	if err != nil {
		return err
	}
	w := &workload{Options: options, corpus: corpus.Generate(shape, seed)}
	w.scored, w.warming = w.corpus.Questions(options.Queries)
	w.pairs = w.corpus.Pairs(options.Pairs)

	var steps []step
	// A server cannot forget its pheromones, nor always its drawers, so the steps that leave some come last.
	for _, part := range []struct {
		name  string
		steps []step
	}{
		{"recall", []step{w.recallStep(unboosted), w.baselineStep()}},
		{"pathfinding", []step{w.pathfindingStep(cold), w.pathfindingStep(warm)}},
		{"throughput", append(w.searchSteps(), w.navigateSteps()...)},
		{"recall", []step{w.recallStep(boosted)}},
		{"throughput", w.writeSteps()},
	} {
		if slices.Contains(options.Parts, part.name) {
			steps = append(steps, part.steps...)
		}
	}
	w.describePalace(&plan.Manifest)
	plan.Manifest.Views = palaceViews("Recall on a synthetic corpus", embedders(plan.Targets))
	w.addStage(plan, subjects, steps)
	return nil
}

func (w *workload) addStage(plan *measure.Plan, subjects map[*measure.Target]subject, steps []step) {
	stage := measure.Stage[*session]{Name: "palace", Steps: steps}
	stage.Open = func(ctx context.Context, target *measure.Target) (*session, error) {
		return w.open(ctx, target, subjects[target])
	}
	// Embedded targets share this process, so none has a process's bias of its own.
	stage.Stateless = !slices.ContainsFunc(plan.Targets, func(t *measure.Target) bool {
		_, isServer := subjects[t].(*serverSubject)
		return isServer
	})
	plan.Stages = []measure.AnyStage{stage}
	w.describeCases(&plan.Manifest, steps)
}

// open loses a target that cannot take the palace, whatever went wrong: nothing else could be measured on it.
func (w *workload) open(ctx context.Context, target *measure.Target, s subject) (*session, error) {
	st, err := s.open(ctx)
	if err != nil {
		return nil, lost(err)
	}
	start := time.Now()
	if err := st.fill(ctx, w.corpus); err != nil {
		_ = st.Close()
		return nil, lost(fmt.Errorf("loading the palace: %w", err))
	}
	return &session{store: st, target: target, loadTime: time.Since(start), subject: s}, nil
}

// lost gives a target up, unless it only ran out of memory, which is recorded as that.
func lost(err error) error {
	if measure.HasCause(err, schemas.CauseOutOfMemory) {
		return err
	}
	return measure.Lost("%w", err)
}

func (w *workload) describePalace(m *schemas.Manifest) {
	shape := w.corpus.Shape
	m.Dataset = schemas.Dataset{Name: "synthetic palace, " + shape.Name, Hash: w.corpus.Hash(), Facts: map[string]string{
		"seed": strconv.FormatUint(w.corpus.Seed, 10), "drawers": strconv.Itoa(shape.Drawers),
		"wings": strconv.Itoa(shape.Wings), "rooms": strconv.Itoa(shape.Rooms), "closets": strconv.Itoa(shape.Closets),
		"halls": strconv.Itoa(len(w.corpus.Halls)), "tunnels": strconv.Itoa(len(w.corpus.Tunnels)),
		"scored questions": strconv.Itoa(len(w.scored)), "warming questions": strconv.Itoa(len(w.warming)),
		"path pairs": strconv.Itoa(len(w.pairs)),
	}}
	m.Notes = []string{"memory/synthetic", "memory/asymmetries"}
	m.References = []schemas.Reference{
		mempalaceReference(false, "Published for LongMemEval, which is real text and has about 50 sessions to choose from. "+
			"This corpus is synthetic."),
		{
			Label: "STAN_X v8", Metric: "success_rate", Value: successGoal, Unit: "ratio",
			Note: "Quoted by GraphPalace. Its graph and pairs are not published.",
		},
	}
}

func (w *workload) describeCases(m *schemas.Manifest, steps []step) {
	// By speed, the memory that recalls least would lead. Not every server can boost.
	m.Leaderboard = &schemas.Leaderboard{
		Metrics: []string{"recall_at_10", "mrr"}, Where: params("query_type", "all").With("ranking", unboosted),
	}

	questions, pairs := hashOf(w.scored, w.warming), hashOf(w.pairs)
	loop := map[string]string{"samples": strconv.Itoa(w.Samples), "warmup": strconv.Itoa(w.Warmup)}
	swarm := map[string]string{"swarm_cycles": strconv.Itoa(w.SwarmCycles)}
	known := map[string][]schemas.Case{
		"recall":             {{Name: "recall", WorkloadHash: questions, Query: w.scored[0].Text}},
		"pathfinding":        {{Name: "pathfinding", WorkloadHash: pairs, Policy: swarm}, {Name: byDistance, WorkloadHash: pairs, Policy: swarm}},
		"search":             {{Name: "search", WorkloadHash: questions, Policy: loop, Query: w.scored[0].Text}},
		"search_brute_force": {{Name: "search_brute_force", WorkloadHash: questions, Policy: loop, Query: w.scored[0].Text}},
		"navigate":           {{Name: "navigate", WorkloadHash: pairs, Policy: loop}},
		"decay":              {{Name: "decay", WorkloadHash: m.Dataset.Hash, Policy: loop}},
		"insert":             {{Name: "insert", WorkloadHash: hashOf(w.spare(0)), Policy: loop}},
	}
	for _, s := range steps {
		if slices.ContainsFunc(m.Cases, func(c schemas.Case) bool { return c.Name == s.Case }) {
			continue
		}
		m.Cases = append(m.Cases, known[s.Case]...)
		if known[s.Case] == nil {
			m.Cases = append(m.Cases, schemas.Case{Name: s.Case, WorkloadHash: m.Dataset.Hash})
		}
	}
}

func hashOf(values ...any) string {
	return fmt.Sprintf("sha256:%x", sha256.Sum256(fmt.Append(nil, values...)))
}

func params(name string, value any) schemas.Params { return schemas.Params{}.With(name, value) }

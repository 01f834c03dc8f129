package memory

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strconv"

	"benchpub/collect/measure"
	"benchpub/collect/memory/corpus"
	"benchpub/collect/memory/longmemeval"
	"benchpub/collect/memory/score"
	"benchpub/schemas"
)

// The two ways of scoring LongMemEval are two cases, measured in one pass.
const officialCase, mempalaceCase = "longmemeval_official", "longmemeval_mempalace"

// MemPalace's published figure is for the whole of this file.
const publishedFile, publishedQuestions = "longmemeval_s_cleaned.json", 500

// exam is a LongMemEval file. It is read once to check it, and again for each target.
type exam struct {
	*Options
	seed uint64
	// published says that this is the data behind MemPalace's figure.
	published bool
}

// candidate is a target that gets an empty store for each question.
type candidate struct{ subject }

func (candidate) Close() error { return nil }

func planLongMemEval(plan *measure.Plan, subjects map[*measure.Target]subject, options *Options, seed uint64) (err error) {
	e, m := &exam{Options: options, seed: seed}, &plan.Manifest
	if err := e.describe(m); err != nil {
		return err
	}
	m.Views = longMemEvalViews(embedders(plan.Targets))
	plan.Stages = []measure.AnyStage{measure.Stage[candidate]{
		Name: "LongMemEval", Stateless: true,
		Open: func(_ context.Context, target *measure.Target) (candidate, error) {
			return candidate{subjects[target]}, nil
		},
		Steps: []measure.Step[candidate]{{
			Case: mempalaceCase, Params: params("query_type", "all").With("ranking", unboosted),
			Metrics: metricsOf(e.mempalaceScorers()), Rounds: 1, Run: e.sit,
		}},
	}}
	return nil
}

// each visits the first --queries questions.
func (e *exam) each(visit func(longmemeval.Question) error) error {
	left := e.Queries
	for q, err := range longmemeval.Read(e.LongMemEval) {
		if err != nil || left == 0 {
			return err
		}
		if err := visit(q); err != nil {
			return err
		}
		left--
	}
	return nil
}

func (e *exam) describe(m *schemas.Manifest) error {
	sum := sha256.New()
	var questions, official, sessions int
	err := e.each(func(q longmemeval.Question) error {
		fmt.Fprintln(sum, q)
		questions, sessions, official = questions+1, sessions+len(q.Sessions), official+min(len(q.OfficialEvidence), 1)
		return nil
	})
	if err != nil {
		return err
	}
	name, hash := filepath.Base(e.LongMemEval), fmt.Sprintf("sha256:%x", sum.Sum(nil))
	m.Dataset = schemas.Dataset{Name: "LongMemEval, " + name, Hash: hash, Facts: map[string]string{
		"questions": strconv.Itoa(questions), "officially scored questions": strconv.Itoa(official), "sessions": strconv.Itoa(sessions),
	}}
	m.Cases = []schemas.Case{{Name: officialCase, WorkloadHash: hash}, {Name: mempalaceCase, WorkloadHash: hash}}
	m.Notes = []string{"memory/asymmetries"}
	e.published = name == publishedFile && questions == publishedQuestions
	note := "Published for all 500 questions of " + publishedFile + ", which is recognised by its name and that number."
	m.References = []schemas.Reference{mempalaceReference(e.published, note)}
	return nil
}

func (e *exam) mempalaceScorers() []scorer {
	return withGoal(append(hitScorers(), at("ndcg_retrieved", score.Ranking.RetrievedNDCG, 10)...), "recall_at_5", e.goal(recallGoal))
}

func officialScorers() []scorer {
	return append(at("recall_all", score.Ranking.All, 1, 3, 5, 10), at("ndcg", score.Ranking.OfficialNDCG, 5, 10)...)
}

func (e *exam) sit(ctx context.Context, c candidate, _ int) (outcome measure.Outcome, err error) {
	rng := rand.New(rand.NewPCG(e.seed, recallStream))
	all, official := map[string][]answer{}, map[string][]answer{}
	err = e.each(func(q longmemeval.Question) error {
		s, err := c.open(ctx)
		if err != nil {
			return measure.Lost("%w", err)
		}
		defer s.Close()
		if err := s.Add(ctx, sessionDrawers(q)...); err != nil {
			return fmt.Errorf("question %s: %w", q.ID, err)
		}
		searchers := baselines(q.Sessions, rng)
		searchers[unboosted] = s.Search
		for ranking, search := range searchers {
			a, err := ask(ctx, search, q.Text, q.Type, q.Evidence)
			if err != nil {
				return fmt.Errorf("question %s: %w", q.ID, err)
			}
			all[ranking] = append(all[ranking], a)
			a.Evidence = q.OfficialEvidence
			if len(a.Evidence) > 0 {
				official[ranking] = append(official[ranking], a)
			}
		}
		return nil
	})
	for _, ranking := range slices.Backward(slices.Sorted(maps.Keys(all))) {
		for _, reading := range scoreAnswers(official[ranking], officialScorers(), ranking) {
			reading.Case = officialCase
			outcome.Readings = append(outcome.Readings, reading)
		}
		outcome.Readings = append(outcome.Readings, scoreAnswers(all[ranking], e.mempalaceScorers(), ranking)...)
	}
	return outcome, err
}

func sessionDrawers(q longmemeval.Question) []corpus.Drawer {
	drawers := make([]corpus.Drawer, len(q.Sessions))
	for i, text := range q.Sessions {
		drawers[i] = corpus.Drawer{Text: text, Wing: "history", Room: "sessions", Closet: "general", Source: "conversation", Importance: 0.5}
	}
	return drawers
}

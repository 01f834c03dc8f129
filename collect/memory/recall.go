package memory

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"benchpub/collect/measure"
	"benchpub/collect/memory/corpus"
	"benchpub/collect/memory/palace"
	"benchpub/collect/memory/score"
	"benchpub/schemas"
)

// recallGoal is MemPalace's published score, which GraphPalace's benchmark takes as its target.
const recallGoal = 0.966

func mempalaceReference(comparable bool, note string) schemas.Reference {
	return schemas.Reference{
		Label: "MemPalace on LongMemEval", Metric: "recall_at_5", Value: recallGoal, Unit: "ratio", Comparable: comparable, Note: note,
	}
}

func (w *workload) scorers() []scorer {
	scorers := append(hitScorers(), at("recall_all", score.Ranking.All, 5, 10)...)
	if w.Corpus != "" { // The goal was set for other data.
		return scorers
	}
	return withGoal(scorers, "recall_at_10", w.goal(recallGoal))
}

// recallStep runs once: the same questions on the same palace score the same every time.
func (w *workload) recallStep(ranking string) step {
	return step{
		Case: "recall", Params: params("query_type", "all").With("ranking", ranking), Metrics: metricsOf(w.scorers()), Rounds: 1,
		Run: func(ctx context.Context, s *session, _ int) (measure.Outcome, error) {
			s.cool()
			if ranking == boosted {
				if err := w.warmUp(ctx, s); err != nil {
					return measure.Outcome{}, err
				}
			}
			answers, err := askAll(ctx, s.Search, w.scored)
			if err != nil {
				return measure.Outcome{}, err
			}
			w.checkAgainstChance(s.target, answers)
			var cost []measure.Reading
			if ranking == unboosted {
				cost, err = w.indexCost(ctx, s, answers)
			}
			return measure.Outcome{Readings: append(scoreAnswers(answers, w.scorers(), ranking), cost...)}, err
		},
	}
}

func askAll(ctx context.Context, search searcher, questions []corpus.Question) ([]answer, error) {
	answers := make([]answer, len(questions))
	for i, q := range questions {
		var err error
		if answers[i], err = ask(ctx, search, q.Text, q.Type, q.Evidence); err != nil || ctx.Err() != nil {
			return nil, errors.Join(err, ctx.Err())
		}
	}
	return answers, nil
}

// warmUp asks the questions that are never scored, and rewards each right drawer that the target found.
func (w *workload) warmUp(ctx context.Context, s *session) error {
	if err := s.Reinforce(ctx); err != nil {
		return err
	}
	for questions := range slices.Chunk(w.warming, palace.DecayEvery) {
		answers, err := askAll(ctx, s.Search, questions)
		if err != nil {
			return err
		}
		for _, a := range answers {
			useful := slices.DeleteFunc(a.Found, func(drawer int) bool { return !slices.Contains(a.Evidence, drawer) })
			if err := s.Reinforce(ctx, useful...); err != nil {
				return err
			}
		}
		if err := s.Decay(ctx); err != nil {
			return err
		}
	}
	return nil
}

// checkAgainstChance reports a target whose searches, however quick, are worth nothing.
func (w *workload) checkAgainstChance(target *measure.Target, answers []answer) {
	chance := 0.0
	for _, a := range answers {
		chance += min(float64(score.Depth*len(a.Evidence))/float64(len(w.corpus.Drawers)), 1) / float64(len(answers))
	}
	recall := meanOf(measure.Metric{}, answers, func(a answer) float64 { return a.Any(score.Depth) })
	if *recall.Low <= chance && recall.Value < 1 {
		message := fmt.Sprintf("Recall at 10 is no better than the %.1f%% of guessing, so the speed of its searches means nothing.", 100*chance)
		target.Report(schemas.Finding{Code: "recall_at_chance", Case: "recall", Message: message, Severe: true})
	}
}

// baselineStep gives every target the same readings, so that they can be shown beside it.
func (w *workload) baselineStep() step {
	var outcome measure.Outcome
	return step{
		Case: "recall", Params: params("query_type", "all").With("ranking", lexicalBaseline), Rounds: 1,
		Run: func(ctx context.Context, _ *session, _ int) (measure.Outcome, error) {
			if outcome.Readings != nil {
				return outcome, nil
			}
			texts := make([]string, len(w.corpus.Drawers))
			for i, drawer := range w.corpus.Drawers {
				texts[i] = drawer.Text
			}
			searchers := baselines(texts, rand.New(rand.NewPCG(w.corpus.Seed, recallStream)))
			for _, ranking := range []string{lexicalBaseline, randomBaseline} {
				answers, err := askAll(ctx, searchers[ranking], w.scored)
				if err != nil {
					return measure.Outcome{}, err
				}
				outcome.Readings = append(outcome.Readings, scoreAnswers(answers, w.scorers(), ranking)...)
			}
			return outcome, nil
		},
	}
}

// recallStream keeps the random baseline's draws apart from those that made the corpus.
const recallStream = 1 << 63

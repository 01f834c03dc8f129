package memory

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"benchpub/collect/measure"
	"benchpub/collect/memory/score"
	"benchpub/internal/units"
	"benchpub/schemas"
)

// The values of the parameter ranking.
const (
	unboosted       = "unboosted"
	boosted         = "boosted"
	withoutIndex    = "without_index"
	lexicalBaseline = "lexical_baseline"
	randomBaseline  = "random_baseline"
)

// searcher ranks documents for a query.
type searcher func(ctx context.Context, query string, k int) ([]int, error)

// baselines returns the rankings that involve no target, by name.
func baselines(documents []string, rng *rand.Rand) map[string]searcher {
	bm25 := score.NewBM25(documents)
	return map[string]searcher{
		lexicalBaseline: func(_ context.Context, query string, k int) ([]int, error) { return bm25.Search(query, k), nil },
		randomBaseline: func(_ context.Context, _ string, k int) ([]int, error) {
			return score.Random(rng, len(documents), k), nil
		},
	}
}

// answer is one question's ranking, and how long it took.
type answer struct {
	score.Ranking
	queryType string
	took      time.Duration
}

func ask(ctx context.Context, search searcher, query, queryType string, evidence []int) (a answer, err error) {
	a.queryType, a.Evidence = queryType, evidence
	a.took, err = measure.Timed(ctx, 0, func(ctx context.Context) (err error) {
		a.Found, err = search(ctx, query, score.Depth)
		return err
	})
	return a, err
}

// A scorer is one retrieval metric.
type scorer struct {
	measure.Metric
	of func(score.Ranking) float64
}

func ratio(name string) measure.Metric {
	return measure.Metric{Name: name, Unit: units.Ratio, Better: schemas.Higher, Exact: true}
}

func count(name string, better schemas.Direction) measure.Metric {
	return measure.Metric{Name: name, Unit: units.Count, Better: better, Exact: true, Context: true}
}

// at gives NAME_at_K for each k.
func at(name string, of func(score.Ranking, int) float64, ks ...int) (scorers []scorer) {
	for _, k := range ks {
		scorers = append(scorers, scorer{ratio(fmt.Sprintf("%s_at_%d", name, k)), func(r score.Ranking) float64 { return of(r, k) }})
	}
	return scorers
}

// hitScorers count any one piece of evidence as a hit.
func hitScorers() []scorer {
	mrr := scorer{ratio("mrr"), func(r score.Ranking) float64 { return r.ReciprocalRank(score.Depth) }}
	precision := at("precision", score.Ranking.Precision, score.Depth)[0]
	precision.Context = true
	return append(at("recall", score.Ranking.Any, 1, 3, 5, 10), mrr, precision)
}

func withGoal(scorers []scorer, name string, goal *float64) []scorer {
	scorers[slices.IndexFunc(scorers, func(s scorer) bool { return s.Name == name })].Goal = goal
	return scorers
}

func metricsOf(scorers []scorer) (metrics []measure.Metric) {
	for _, s := range scorers {
		metrics = append(metrics, s.Metric)
	}
	return metrics
}

// scoreAnswers reads the scores of all the answers, and of each type of query.
// Only a target's own score over all of them gates: a type has too few questions.
func scoreAnswers(answers []answer, scorers []scorer, ranking string) (readings []measure.Reading) {
	groups := map[string][]answer{}
	for _, a := range answers {
		groups["all"] = append(groups["all"], a)
		if a.queryType != "" && a.queryType != "all" {
			groups[a.queryType] = append(groups[a.queryType], a)
		}
	}
	isTarget := ranking == unboosted || ranking == boosted
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		group := []measure.Reading{count("queries", schemas.Neither).Of(float64(len(groups[name])))}
		for _, s := range scorers {
			group = append(group, meanOf(s.Metric, groups[name], func(a answer) float64 { return s.of(a.Ranking) }))
		}
		if isTarget {
			group = append(group, latencyOf(groups[name], func(a answer) time.Duration { return a.took })...)
		}
		readings = append(readings, label(group, params("query_type", name).With("ranking", ranking), isTarget && name == "all")...)
	}
	return readings
}

// meanOf reads the mean of a score from 0 to 1, with its interval.
func meanOf[T any](metric measure.Metric, items []T, of func(T) float64) measure.Reading {
	scores := make([]float64, len(items))
	for i, item := range items {
		scores[i] = of(item)
	}
	mean, low, high := score.Mean(scores)
	return measure.Reading{Metric: metric, Value: mean, Low: &low, High: &high}
}

// latencyOf reads times that were taken only once, and so are context.
func latencyOf[T any](items []T, took func(T) time.Duration) []measure.Reading {
	var calls measure.Distribution
	for _, item := range items {
		calls.Add(took(item))
	}
	readings := calls.Readings("total")
	return label([]measure.Reading{readings[0], readings[len(readings)-1]}, nil, false)
}

// label gives readings their parameters. Unless they gate, they become context and lose their goals.
func label(readings []measure.Reading, with schemas.Params, gates bool) []measure.Reading {
	for i := range readings {
		readings[i].Params = with
		if !gates {
			readings[i].Context, readings[i].Goal = true, nil
		}
	}
	return readings
}

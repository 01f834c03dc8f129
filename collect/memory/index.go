package memory

import (
	"context"
	"fmt"
	"io"
	"slices"

	"benchpub/collect/measure"
	"benchpub/collect/memory/score"
	"benchpub/schemas"
)

// The metrics that set an index against a scan of the same vectors.
const (
	indexOverlap = "index_overlap_at_10"
	indexLoss    = "recall_lost_to_index"
)

// indexCost asks the questions again without the index, where a target can, which tells what the index misses from
// what the embedder does.
func (w *workload) indexCost(ctx context.Context, s *session, indexed []answer) ([]measure.Reading, error) {
	p, isEmbedded := s.store.(embedded)
	if !isEmbedded || p.options.BruteForce {
		return nil, nil
	}
	scanned, err := askAll(ctx, p.Scan, w.scored)
	if err != nil {
		return nil, err
	}
	var lost, shared, results float64
	for i, exact := range scanned {
		lost += (exact.Any(score.Depth) - indexed[i].Any(score.Depth)) / float64(len(scanned))
		for _, drawer := range exact.Found {
			shared, results = shared+score.Of(slices.Contains(indexed[i].Found, drawer)), results+1
		}
	}
	const noticeable = 0.01
	if lost >= noticeable {
		s.target.Report(schemas.Finding{Code: "index_costs_recall", Case: "recall", Message: fmt.Sprintf(
			"Its index costs %.1f points of recall at 10, against a scan. Raise its search_width to get them back.", 100*lost)})
	}
	loss := ratio(indexLoss)
	loss.Better = schemas.Lower
	readings := []measure.Reading{loss.Of(lost)}
	if results > 0 {
		readings = append(readings, ratio(indexOverlap).Of(shared/results))
	}
	return append(label(readings, nil, false), scoreAnswers(scanned, w.scorers(), withoutIndex)...), nil
}

// WriteIndexCost prints, for each target that has an index and can do without, the recall that it has either way.
func WriteIndexCost(out io.Writer, labels []string, records []schemas.Record) {
	for _, target := range labels {
		percent := func(metric, ranking string) (float64, bool) {
			where := params("query_type", "all").With("ranking", ranking)
			i := slices.IndexFunc(records, func(r schemas.Record) bool {
				return r.Target == target && r.Metric == metric && r.OK() && r.Params.Contains(where)
			})
			if i < 0 {
				return 0, false
			}
			return 100 * records[i].Values[0], true
		}
		with, _ := percent("recall_at_10", unboosted)
		without, _ := percent("recall_at_10", withoutIndex)
		if overlap, measured := percent(indexOverlap, unboosted); measured {
			fmt.Fprintf(out, "%s: recall at 10 is %.1f%% with its index and %.1f%% without; the index finds %.1f%% of a scan's first ten\n",
				target, with, without, overlap)
		}
	}
}

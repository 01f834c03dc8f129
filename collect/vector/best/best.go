// Package best finds each target's best QPS at a recall, which is how vector
// engines are ranked: a speed means nothing beside one at another recall.
package best

import (
	"fmt"
	"slices"
	"sync"

	"benchpub/internal/stats"
	"benchpub/schemas"
)

// The names of a recall sweep's records, and of those derived from them.
const (
	Case   = "recall_qps"
	Recall = "recall"
	QPS    = "qps"
	Metric = "best_qps"
	// Floor is the parameter that gives the least recall, and Width the metric that gives the search width chosen for it.
	Floor = "min_recall"
	Width = "ef_search"
)

// A point is one setting of the sweep. Its recall is nil unless it is valid.
type point struct{ qps, recall *schemas.Record }

// AtRecalls gives, for each target and floor, the fastest measured point at or above that recall. Nothing is
// interpolated. The choice is over the parameters named as settings; any others, such as a dataset, are kept apart.
func AtRecalls(records []schemas.Record, floors []float64, settings ...string) []schemas.Record {
	var derived []schemas.Record
	for _, sweep := range sweeps(records) {
		for len(sweep) > 0 {
			shared := sweep[0].qps.Params.Without(settings...)
			alike := func(p point) bool { return p.qps.Params.Contains(shared) }
			group := slices.DeleteFunc(slices.Clone(sweep), func(p point) bool { return !alike(p) })
			for _, floor := range floors {
				derived = append(derived, fastest(group, shared, floor))
			}
			sweep = slices.DeleteFunc(sweep, alike)
		}
	}
	return derived
}

// sweeps returns the points of each target on each dataset.
func sweeps(records []schemas.Record) (all [][]point) {
	recallOf := recallFinder(records)
	index := map[[2]any]int{}
	for i := range records {
		if r := &records[i]; r.Case == Case && r.Metric == QPS && r.Status != schemas.StatusUnsupported {
			dataset, _ := r.Params.Get("dataset")
			at, seen := index[[2]any{r.Target, dataset.Value}]
			if !seen {
				at, index[[2]any{r.Target, dataset.Value}], all = len(all), len(all), append(all, nil)
			}
			all[at] = append(all[at], point{r, recallOf(i)})
		}
	}
	return all
}

// recallFinder finds the valid recall of the point whose QPS is at an index. It is usually the record before.
func recallFinder(records []schemas.Record) func(qps int) *schemas.Record {
	isRecall := func(r *schemas.Record) bool { return r.Case == Case && r.Metric == Recall && measured(r) }
	all := sync.OnceValue(func() map[[2]string]*schemas.Record {
		recalls := map[[2]string]*schemas.Record{}
		for i := range records {
			if r := &records[i]; isRecall(r) {
				recalls[[2]string{r.Target, r.Params.Key()}] = r
			}
		}
		return recalls
	})
	return func(qps int) *schemas.Record {
		r, before := &records[qps], &records[max(qps-1, 0)]
		if isRecall(before) && before.Target == r.Target && slices.Equal(before.Params, r.Params) {
			return before
		}
		return all()[[2]string{r.Target, r.Params.Key()}]
	}
}

func fastest(group []point, shared schemas.Params, floor float64) schemas.Record {
	best := unreached(group[0].qps, shared.With(Floor, floor))
	for _, p := range group {
		if measured(p.qps) && p.recall != nil && median(p.recall) >= floor-1e-9 && (!best.OK() || median(p.qps) > median(&best)) {
			best.Status, best.Values = schemas.StatusOK, p.qps.Values
			best.Extra.Reason = describe(p.qps.Params.Without("dataset", "resource_pass"), p.recall)
		}
	}
	return best
}

// unreached is the record of a target until one of its points is found to qualify.
func unreached(from *schemas.Record, params schemas.Params) schemas.Record {
	floor, _ := params.Get(Floor)
	return schemas.Record{
		Run: from.Run, Suite: from.Suite, Target: from.Target, Case: Case, Params: params,
		Metric: Metric, Unit: from.Unit, Better: schemas.Higher, Context: true, Status: schemas.StatusSkipped, Values: schemas.Values{},
		Extra: &schemas.Detail{Reason: "no valid point reached a recall of " + floor.Text()},
	}
}

func describe(settings schemas.Params, recall *schemas.Record) string {
	return fmt.Sprintf("at %s, with a recall of %.3f", settings, median(recall))
}

func measured(record *schemas.Record) bool { return record.OK() && len(record.Values.Present()) > 0 }

func median(record *schemas.Record) float64 { return stats.Median(record.Values.Present()) }

// Leaderboard ranks by the derived records, once for each dataset and resource pass.
func Leaderboard() *schemas.Leaderboard {
	return &schemas.Leaderboard{
		Metrics: []string{Metric}, Tabs: "dataset", Toggle: "resource_pass", Memory: "peak_memory",
		Opening: schemas.Params{}.With("resource_pass", "normalized"),
	}
}

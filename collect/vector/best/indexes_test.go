package best

import (
	"fmt"
	"slices"
	"testing"

	"benchpub/schemas"
)

func TestTheFastestIndexWinsAndOnlyOneIndexIsPaired(t *testing.T) {
	var records []schemas.Record
	add := func(target string, floor float64, m int, qps float64, status schemas.Status) {
		params := schemas.Params{}.With("dataset", "d").With("m", m).With(Floor, floor)
		for metric, value := range map[string]float64{QPS: qps, Recall: floor + 0.001, Width: float64(100 / m)} {
			records = append(records, schemas.Record{
				Target: target, Case: "equal", Params: params, Metric: metric, Status: status, Values: schemas.Values{value}, Paired: true,
			})
		}
	}
	add("a", 0.9, 8, 500, schemas.StatusOK)
	add("a", 0.9, 16, 400, schemas.StatusOK)
	add("b", 0.9, 8, 300, schemas.StatusOK)
	add("b", 0.9, 16, 900, schemas.StatusInvalid)
	add("a", 0.99, 8, 100, schemas.StatusOK)
	add("b", 0.99, 8, 100, schemas.StatusOK)
	add("b", 0.99, 16, 200, schemas.StatusOK)
	add("c", 0.99, 8, 0, schemas.StatusSkipped)
	var got []string
	for _, r := range OverIndexes(records, "equal", "m") {
		got = append(got, fmt.Sprint(r.Target, " ", r.Params, " ", r.Values, " ", r.Paired, " ", r.Detail().Reason))
	}
	want := []string{
		"a dataset=d min_recall=0.9 [500] true at ef_search=12 m=8, with a recall of 0.901",
		"b dataset=d min_recall=0.9 [300] true at ef_search=12 m=8, with a recall of 0.901",
		"a dataset=d min_recall=0.99 [100] false at ef_search=12 m=8, with a recall of 0.991",
		"b dataset=d min_recall=0.99 [200] false at ef_search=6 m=16, with a recall of 0.991",
		"c dataset=d min_recall=0.99 [] false no valid point reached a recall of 0.99",
	}
	if !slices.Equal(got, want) {
		t.Errorf("%q", got)
	}
}

package budget

import (
	"testing"

	"benchpub/schemas"
)

func TestAConcurrencyLevelIsAlsoANumberOfClients(t *testing.T) {
	b, err := New(schemas.Judging{Thresholds: "[op.concurrency]\nbudget_pct = 15\nconcurrency = { 32 = 40 }"}, "t.toml")
	if err != nil {
		t.Fatal(err)
	}
	for clients, want := range map[int]float64{4: 15, 32: 40} {
		record := &schemas.Record{Case: "concurrency", Metric: "qps", Better: schemas.Higher, Params: schemas.Params{}.With("clients", clients)}
		if got := b.For(record).Pct; got != want {
			t.Errorf("%d clients have a budget of %v", clients, got)
		}
	}
}

package measure

import (
	"testing"
	"time"

	"benchpub/internal/central"
	"benchpub/schemas"
)

func TestAPercentileIsOfAllCallsAndNotTheMedianOfRounds(t *testing.T) {
	step := &Step[Session]{Case: "q"}
	rounds := &tally{target: new(Target), byKey: map[string]*series{}}
	// One round in five stalls on a tenth of its calls, which are 2% of all.
	for round := range 5 {
		calls := new(Distribution)
		for call := range 100 {
			took := time.Millisecond
			if round == 2 && call < 10 {
				took = 9 * time.Millisecond
			}
			calls.Add(took)
		}
		rounds.add(step, round, Outcome{Readings: calls.Readings("total")}, nil)
	}
	var records []schemas.Record
	for _, s := range rounds.series {
		record := rounds.record(s, 5)
		s.calls.describe(record.Extra)
		records = append(records, record)
	}
	p50, p99 := &records[0], &records[3]
	if central.Value(p99) != 0.009 || central.Value(p50) != 0.001 || p99.Values[0] != 0.001 {
		t.Errorf("p50 is %v, and p99 %v from the rounds %v", central.Value(p50), central.Value(p99), p99.Values)
	}
	if p50.Extra.Calls != 500 || p99.Extra.Calls != 0 {
		t.Errorf("the calls are counted as %d and %d", p50.Extra.Calls, p99.Extra.Calls)
	}
}

package check

import (
	"fmt"
	"testing"

	"benchpub/schemas"
)

func TestEachRoundOfAJobGetsItsOwnValue(t *testing.T) {
	whole := result{records: []schemas.Record{
		{Case: "whole", Status: schemas.StatusOK, Values: schemas.Values{1, 2}},
		{Case: "short", Status: schemas.StatusOK, Values: schemas.Values{3}},
		{Case: "broken", Status: schemas.StatusFailed},
	}}
	var got string
	for _, round := range whole.split(2) {
		for _, record := range round.records {
			got += fmt.Sprint(record.Case, record.Values)
		}
	}
	if want := "whole[1]broken[]whole[2]broken[]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

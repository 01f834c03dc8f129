package status

import (
	"fmt"
	"math"
	"testing"

	"benchpub/schemas"
	"benchpub/transform/trend"
)

// stepping returns a series of times with one point at each level, from some run on.
func stepping(first int, levels ...float64) *trend.Series {
	s := new(trend.Series)
	s.Unit, s.Better, s.Values = "s", schemas.Lower, levels
	for i, level := range levels {
		s.Runs = append(s.Runs, int32(first+i))
		if i == 0 {
			continue
		}
		change := schemas.Change{Shift: schemas.Shift{Before: levels[i-1], After: level, Verdict: schemas.CellImproved}}
		if level > levels[i-1] {
			change.Verdict = schemas.CellRegressed
		}
		s.Changes = append(s.Changes, change)
	}
	return s
}

func TestARegressionIsOpenUntilTheSeriesComesBack(t *testing.T) {
	for _, c := range []struct {
		levels []float64
		want   string
	}{
		{[]float64{1, 2, 1.05}, ""}, {[]float64{100, 104, 101}, ""}, {[]float64{100, 104}, "100 to 104"},
		{[]float64{1, 1000, 950}, "1 to 950"}, {[]float64{1, 1000, 20}, "1 to 20"}, {[]float64{1, 2, 4}, "1 to 4"},
		{[]float64{1, 1.05, 900}, "1.05 to 900"}, {[]float64{1, 0.5, 1}, "0.5 to 1"}, {[]float64{1, 3, 0.9, 1.5}, "0.9 to 1.5"},
		{[]float64{0, 7}, "0 to 7"},
	} {
		got := ""
		for _, open := range Open([]*trend.Series{stepping(0, c.levels...)}) {
			got += fmt.Sprint(open.Before, " to ", open.After)
		}
		if got != c.want {
			t.Errorf("%v: got %q, want %q", c.levels, got, c.want)
		}
	}
}

func TestTheWorstComesFirstAndEndedSeriesAreLeftOut(t *testing.T) {
	ended := stepping(0, 1, 100)
	ended.Ended = true
	if open := Open([]*trend.Series{stepping(0, 1, 2), ended, stepping(0, 1, 3)}); len(open) != 2 || open[0].After != 3 {
		t.Errorf("got %+v", open)
	}
}

func TestOnlyChangesMoveTheOverallIndex(t *testing.T) {
	rate := stepping(0, 8, 8, 8, 2)
	rate.Unit, rate.Better = "ops/s", schemas.Higher
	// A benchmark of another size joins at run 1. At run 3 one of the two gets four times worse.
	overall := NewOverall([]*trend.Series{rate, stepping(1, 500, 500, 500)}, 4)
	for i, want := range []float64{1, 1, 1, 2} {
		if math.Abs(overall.Values[i]-want) > 1e-9 {
			t.Fatalf("got %v", overall.Values)
		}
	}
}

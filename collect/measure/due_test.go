package measure

import (
	"context"
	"math"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

// newTimedLab makes cases that share rounds, each of which takes a second on the test's own clock.
func newTimedLab(cases ...string) *lab {
	l := newLab(cases...)
	l.stage.Batch = len(cases)
	l.behave = func(context.Context, string, string, int) error {
		time.Sleep(time.Second / 2)
		return nil
	}
	return l
}

func TestSuspectsGetMostOfTheTimeButNotAll(t *testing.T) {
	const never = math.MaxInt
	for name, c := range map[string]struct {
		favour bool
		judge  decideAfter
		want   []int
	}{
		"not favoured":         {false, decideAfter{"x": never, "y": never, "suspect": never}, []int{40, 40, 40}},
		"favoured":             {true, decideAfter{"x": never, "y": never, "suspect": never}, []int{10, 10, 98}},
		"favoured and decided": {true, decideAfter{"x": never, "y": never, "suspect": 12}, []int{54, 54, 12}},
	} {
		synctest.Test(t, func(t *testing.T) {
			l := newTimedLab("x", "y", "suspect")
			l.stage.FavourSuspects = c.favour
			_, err := l.run(t.Context(), t, Options{Judge: c.judge, MaxTime: 2 * time.Minute})
			if got := []int{l.count("x a"), l.count("y b"), l.count("suspect a")}; err != nil || !slices.Equal(got, c.want) {
				t.Errorf("%s: rounds %v, want %v; error %v", name, got, c.want, err)
			}
		})
	}
}

func TestEveryAnnouncedRoundIsPlayed(t *testing.T) {
	for name, c := range map[string]struct {
		options Options
		want    []int
	}{
		"the minimum":      {Options{Judge: decideAfter{}}, []int{6, 5, 4, 3, 2, 1}},
		"a little more":    {Options{Judge: decideAfter{"x": 7}}, []int{6, 5, 4, 3, 2, 1, 2, 1}},
		"a fixed number":   {Options{Rounds: 8}, []int{6, 5, 4, 3, 2, 1, 2, 1}},
		"one":              {Options{Rounds: 1}, []int{1}},
		"too little time":  {Options{Judge: decideAfter{"x": 99}, MaxTime: time.Second}, []int{1, 1, 1, 1}},
		"time for so many": {Options{Judge: decideAfter{"x": 99}, MaxTime: 5 * time.Second}, []int{1, 4, 3, 2, 1}},
	} {
		synctest.Test(t, func(t *testing.T) {
			var got []int
			l := newTimedLab("x")
			l.stage.RoundsAtOnce = 6
			l.stage.Steps[0].Due = func(rounds int) { got = append(got, rounds) }
			if _, err := l.run(t.Context(), t, c.options); err != nil || !slices.Equal(got, c.want) || l.count("x a") != len(got) {
				t.Errorf("%s: announced %v, want %v; error %v", name, got, c.want, err)
			}
		})
	}
}

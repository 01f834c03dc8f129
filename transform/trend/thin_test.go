package trend

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"benchpub/internal/store"
	"benchpub/schemas"
)

// stepping makes four runs a day of some cases, of which case k gets 30% faster at run first + k × every.
func stepping(count, cases, first, every int) []*store.Run {
	random := rand.New(rand.NewPCG(5, 6))
	runs := make([]*store.Run, count)
	for i := range runs {
		runs[i] = &store.Run{Manifest: schemas.Manifest{
			ID: fmt.Sprintf("r%03d", i), Status: schemas.RunFinished, Origin: schemas.Origin{Commit: fmt.Sprint("c", i)},
			StartedAt: time.Date(2025, 1, 1, 6*i, 0, 0, 0, time.UTC),
		}}
		for k := range cases {
			level := 100 * (1 + 0.005*random.NormFloat64())
			if i >= first+k*every {
				level *= 0.7
			}
			record := schemas.Record{Case: fmt.Sprint(k), Metric: "time", Unit: "s", Better: schemas.Lower, Values: schemas.Values{level}}
			runs[i].Records = append(runs[i].Records, record)
		}
	}
	return runs
}

// thinned returns the runs that stay, and the commits at which they are then found to change.
func thinned(t *testing.T, runs []*store.Run, removed []string) (kept []*store.Run, commits []string) {
	trends, err := Analyze(runs, Options{})
	if err != nil {
		t.Fatal(err)
	}
	old, err := trends.Thin(time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC), nil, removed)
	if err != nil {
		t.Fatal(err)
	}
	kept = slices.DeleteFunc(slices.Clone(runs), func(run *store.Run) bool { return slices.Contains(old, run) })
	if trends, err = Analyze(kept, Options{}); err != nil {
		t.Fatal(err)
	}
	for _, change := range slices.Backward(trends.Report.Changes) {
		commits = append(commits, change.PreviousCommit+".."+change.Commit)
	}
	return kept, commits
}

func TestThinningKeepsEveryStepWhereItWas(t *testing.T) {
	kept, commits := thinned(t, stepping(112, 8, 7, 14), nil)
	if got, want := fmt.Sprint(commits), "[c6..c7 c20..c21 c34..c35 c48..c49 c62..c63 c76..c77 c90..c91 c104..c105]"; got != want || len(kept) > 60 {
		t.Errorf("%d runs stay, with the steps %s; want %s", len(kept), got, want)
	}
}

func TestThinningAgainGoesNoFurther(t *testing.T) {
	// The steps of a noisy history are not all found again among the runs that stay.
	runs, random := stepping(300, 8, 20, 35), rand.New(rand.NewPCG(7, 8))
	for _, run := range runs {
		for _, record := range run.Records {
			record.Values[0] *= math.Exp(0.15 * random.NormFloat64())
		}
	}
	kept, _ := thinned(t, runs, nil)
	var removed []string
	for _, run := range runs {
		if !slices.Contains(kept, run) {
			removed = append(removed, run.Manifest.ID)
		}
	}
	if again, _ := thinned(t, kept, removed); len(again) != len(kept) {
		t.Errorf("thinning again went from %d runs to %d", len(kept), len(again))
	}
}

func TestThinningMakesRoomThoughSomeSeriesStepsAtEveryRun(t *testing.T) {
	if kept, _ := thinned(t, stepping(120, 100, 10, 1), nil); len(kept) > 65 {
		t.Errorf("%d of 120 runs stay", len(kept))
	}
}

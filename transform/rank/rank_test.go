package rank

import (
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"benchpub/internal/store"
	"benchpub/schemas"
	"benchpub/transform/view"
)

// race makes a run of the targets a, b, … from a row of times for each. Every
// figure has ten rounds that lie within 2% of it.
func race(times ...[]float64) *store.Run {
	run := &store.Run{}
	for i, row := range times {
		label := string(rune('a' + i))
		run.Manifest.Targets = append(run.Manifest.Targets, schemas.Target{Label: label})
		for c, time := range row {
			record := schemas.Record{Target: label, Case: fmt.Sprint("q", c), Metric: "time", Unit: "s", Better: schemas.Lower}
			for round := range 10 {
				record.Values = append(record.Values, time*(1+float64((round+i)%5-2)/100))
			}
			run.Records = append(run.Records, record)
		}
	}
	return run
}

func boardOf(run *store.Run) *Board {
	table := view.NewTable(run)
	return Main(table, Boards(table))
}

func places(b *Board) string {
	var parts []string
	for _, e := range b.Entries {
		parts = append(parts, fmt.Sprint(e.Rank, e.Target))
	}
	return strings.Join(parts, " ")
}

// plain leaves out a headline's interval.
func plain(headline string) string {
	return regexp.MustCompile(` \(.*× to .*×\)`).ReplaceAllString(headline, "")
}

func TestInterleavedRoundsGiveATieOrALeadWithItsInterval(t *testing.T) {
	for factor, want := range map[float64]string{1.001: "a and b are tied (", 1.05: "a is 1.05× faster than b (1.0"} {
		run := race([]float64{1}, []float64{factor})
		for i := range run.Records {
			r, base := &run.Records[i], []float64{1, factor}[i]
			r.Paired, r.Values = true, nil
			for round := range 20 {
				r.Values = append(r.Values, base*(1+0.01*math.Sin(float64(round*(2+i)))))
			}
		}
		board := boardOf(run)
		first, second := board.Entries[0], board.Entries[1]
		if !strings.HasPrefix(board.Headline(), want) || !(second.Low < second.Score && second.Score < second.High) || (first.High > second.Low) != first.Tied {
			t.Errorf("%q, %+v", board.Headline(), board.Entries)
		}
	}
}

func TestRanking(t *testing.T) {
	for _, c := range []struct {
		name             string
		run              *store.Run
		change           func(records []schemas.Record)
		places, headline string
	}{
		{"by geometric mean", race([]float64{1, 800}, []float64{0.125, 1600}), nil, "1b 2a", "b is 2.00× faster than a"},
		{"too close for separate samples", race([]float64{1, 2}, []float64{1.005, 2}), nil, "1a 1b", "The lead is undecided between a and b"},
		{"a shared lead", race([]float64{9}, []float64{1}, []float64{1.005}), nil, "1b 1c 3a", "The lead is undecided between b and c"},
		{"a rate", race([]float64{100}, []float64{300}), func(r []schemas.Record) {
			r[0].Unit, r[0].Better, r[1].Unit, r[1].Better = "ops/s", schemas.Higher, "ops/s", schemas.Higher
		}, "1b 2a", "b is 3.00× faster than a"},
		{"one value a side", race([]float64{1}, []float64{1.1}), func(r []schemas.Record) {
			r[0].Values, r[1].Values = schemas.Values{1}, schemas.Values{1.1}
		}, "1a 1b", "The lead is undecided between a and b"},
		{"two rounds far apart", race([]float64{1}, []float64{3}), func(r []schemas.Record) {
			r[0].Values, r[1].Values = schemas.Values{0.8, 1.2}, schemas.Values{3.6, 2.4}
		}, "1a 2b", "a is 3.00× faster than b"},
		{"scores whose intervals overlap", race([]float64{0.92}, []float64{0.87}, []float64{0.45}), func(r []schemas.Record) {
			for i, score := range []float64{0.92, 0.87, 0.45} {
				low, high := score-0.06, score+0.06
				r[i].Values, r[i].Unit, r[i].Better, r[i].Exact = schemas.Values{score}, "ratio", schemas.Higher, true
				r[i].Edit().Low, r[i].Edit().High = &low, &high
			}
		}, "1a 1b 3c", "The lead is undecided between a and b"},
		{"a timeout", race([]float64{1, 1}, []float64{50, 50}), func(r []schemas.Record) {
			r[1].Status = schemas.StatusTimeout
		}, "1b 2a", "b leads by completing 2 of 2 cells, against 1 for a"},
		{"a gap that does not inflate the lead", race([]float64{1, 1}, []float64{3, 1}), func(r []schemas.Record) {
			r[3].Status = schemas.StatusUnsupported
		}, "1a 2b", "a is 3.00× faster than b, and completes more cells"},
		{"counts beside times", race([]float64{1, 100}, []float64{2, 1}), func(r []schemas.Record) {
			r[1].Unit, r[3].Unit = "count", "count"
		}, "1a 2b", "a is 2.00× faster than b"},
		{"an odd answer", race([]float64{1}, []float64{2}, []float64{4}), func(r []schemas.Record) {
			r[0].Digest, r[1].Digest, r[2].Digest = "odd", "usual", "usual"
		}, "1b 2c 3a", "b leads 3 targets, 2.00× faster than c"},
		{"answers with no majority", race([]float64{1, 2}, []float64{100, 1}), func(r []schemas.Record) {
			r[0].Digest, r[2].Digest = "one", "other"
		}, "1b 2a", "b is 2.00× faster than a"},
	} {
		if c.change != nil {
			c.change(c.run.Records)
		}
		if board := boardOf(c.run); places(board) != c.places || plain(board.Headline()) != c.headline {
			t.Errorf("%s: got %s, %q", c.name, places(board), board.Headline())
		}
	}
}

func TestFailingOrSkippingNeverHelps(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	statuses := []schemas.Status{schemas.StatusFailed, schemas.StatusTimeout, schemas.StatusSkipped, schemas.StatusUnsupported, schemas.StatusInvalid}
	for trial := range 3000 {
		times, cases := make([][]float64, 2+random.IntN(4)), 2+random.IntN(4)
		for i := range times {
			for range cases {
				times[i] = append(times[i], math.Exp(3*random.NormFloat64()))
			}
		}
		run := race(times...)
		for i := range run.Records {
			if run.Records[i].Digest = "usual"; random.IntN(8) == 0 {
				run.Records[i].Digest = "odd"
			}
			if random.IntN(6) == 0 {
				run.Records[i].Status = statuses[random.IntN(len(statuses))]
			}
		}
		victim := &run.Records[random.IntN(len(run.Records))]
		before := boardOf(run)
		victim.Status = statuses[random.IntN(len(statuses))]
		after := boardOf(run)
		if before == nil || after == nil {
			continue
		}
		position := func(b *Board) int {
			return slices.IndexFunc(b.Entries, func(e Entry) bool { return e.Target == victim.Target })
		}
		if position(after) < position(before) {
			t.Fatalf("trial %d: failing %s took %s from %s to %s", trial, victim.Case, victim.Target, places(before), places(after))
		}
	}
}

func TestAZeroKeepsScoresFinite(t *testing.T) {
	board := boardOf(race([]float64{0, 1}, []float64{5, 1}))
	if score := board.Entries[1].Score; places(board) != "1a 2b" || !(score > 1 && score < 10) {
		t.Errorf("got %s with %g", places(board), score)
	}
}

func TestEachTabAndToggleHasItsBoard(t *testing.T) {
	run := race([]float64{1, 1, 9, 9, 1}, []float64{2, 2, 1, 1, 1})
	run.Manifest.Leaderboard = &schemas.Leaderboard{Tabs: "scale", Toggle: "phase"}
	for i := range run.Records {
		params := schemas.Params{}.With("scale", []int{1000, 1000, 20, 20, 20}[i%5])
		if i%5 < 4 {
			params = params.With("phase", []string{"cold", "warm"}[i%5%2])
		}
		run.Records[i].Params = params
	}
	var got []string
	for _, board := range Boards(view.NewTable(run)) {
		got = append(got, fmt.Sprint(board.Params, " ", board.Cells, " ", places(&board)))
	}
	want := []string{"phase=cold scale=20 2 1b 2a", "phase=warm scale=20 2 1b 2a", "phase=cold scale=1000 1 1a 2b", "phase=warm scale=1000 1 1a 2b"}
	if main := boardOf(run).Params.String(); !slices.Equal(got, want) || main != "phase=warm scale=1000" {
		t.Errorf("got %q, opening on %s", got, main)
	}
}

func TestMemoryIsComparedWithinOneBasis(t *testing.T) {
	run := race([]float64{1}, []float64{2}, []float64{4})
	run.Manifest.Leaderboard = &schemas.Leaderboard{Memory: "peak"}
	for i, basis := range []string{"rss", "heap", "rss"} {
		run.Records = append(run.Records, schemas.Record{
			Target: run.Manifest.Targets[i].Label, Case: "q0", Metric: "peak", Unit: "bytes", Better: schemas.Lower, Context: true,
			Values: schemas.Values{[]float64{300, 1, 100}[i]}, Extra: &schemas.Detail{Basis: basis},
		})
	}
	board := boardOf(run)
	for i, want := range []float64{3, 0, 1} {
		if got := board.Entries[i].Memory; got.Ratio != want {
			t.Errorf("%s has %+v, want the ratio %g", board.Entries[i].Target, got, want)
		}
	}
	if charts := board.Tradeoffs(); len(charts) != 1 || len(charts[0].Lines) != 2 {
		t.Errorf("want one chart of the two that share a basis, got %+v", charts)
	}
}

func TestOneEngineOnSeveralMachines(t *testing.T) {
	on := func(machine, dataset string, times ...float64) *store.Run {
		run := race(times)
		run.Manifest.Machine, run.Manifest.Dataset.Hash = machine, dataset
		return run
	}
	runs := []*store.Run{on("intel", "new", 1, 1), on("intel", "new", 6, 6), on("power", "old", 1, 1), on("graviton", "new", 2, 2)}
	combined := Combine(Entrants(runs))
	if got := plain(boardOf(combined).Headline()); got != "a on graviton is 3.00× faster than a on intel" || combined.Manifest.Findings[0].Code != "separate_runs" {
		t.Errorf("got %q, %+v", got, combined.Manifest.Findings)
	}
	runs[1].Manifest.Cases = []schemas.Case{{Name: "q0", WorkloadHash: "easy"}}
	runs[3].Manifest.Cases = []schemas.Case{{Name: "q0", WorkloadHash: "hard"}}
	if records := Combine(Entrants(runs)).Records; len(records) != 3 {
		t.Errorf("a case that was done another way was kept: %+v", records)
	}
	runs[1].Records[1].Context = true
	if targets := Combine(Entrants(runs)).Manifest.Targets; len(targets) != 1 {
		t.Errorf("an entrant that shares no ranked cell was kept: %+v", targets)
	}
}

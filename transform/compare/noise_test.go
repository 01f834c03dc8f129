package compare

import (
	"fmt"
	"strings"
	"testing"

	"benchpub/internal/budget"
	"benchpub/internal/decide"
	"benchpub/internal/store"
	"benchpub/internal/testkit/simulate"
	"benchpub/schemas"
)

func firstBy(factor float64) func(int) float64 {
	return func(cell int) float64 {
		if cell == 0 {
			return factor
		}
		return 1
	}
}

func judgeAt(t *testing.T, pct float64) (*decide.Judge, Options) {
	t.Helper()
	options := Options{Judging: schemas.Judging{BudgetPct: &pct}}
	budgets, err := budget.New(options.Judging, "")
	if err != nil {
		t.Fatal(err)
	}
	return &decide.Judge{Budgets: budgets}, options
}

func TestOneThreefoldSlowdownAmongTenThousand(t *testing.T) {
	m := simulate.Machine{Rand: simulate.Seeded(1), Noise: simulate.Heavy, Sigma: 0.05, Factor: firstBy(3)}
	a := judged(t, m.Run("a", 10_000, 6, false), m.Run("b", 10_000, 6, true), Options{})
	if a.Cells[0].Verdict != schemas.CellRegressed || a.Counts[schemas.CellRegressed] != 1 {
		t.Errorf("the cell is %s, among %v", a.Cells[0].Verdict, a.Counts)
	}
}

// Rounds that look correlated by chance can leave it undecided, but never let it pass.
func TestSixteenfoldSlowdownInFewNoisyRounds(t *testing.T) {
	judge, options := judgeAt(t, 10)
	found := 0
	for seed := range uint64(10) {
		m := simulate.Machine{Rand: simulate.Seeded(seed), Noise: simulate.Heavy, Sigma: 0.15, Factor: firstBy(16)}
		a, _ := Targets(m.Interleaved(300, 10, judge), options)
		if a.Cells[0].Effect == "" {
			t.Errorf("seed %d: the cell is %s, among %v", seed, a.Cells[0].Verdict, a.Counts)
		}
		if a.Cells[0].Verdict == schemas.CellRegressed && a.Counts[schemas.CellRegressed] == 1 {
			found++
		}
	}
	if found < 9 {
		t.Errorf("it alone regressed in %d of 10 reports", found)
	}
}

func TestAdaptiveRoundsFindASmallChangeAndStopOnlyWhenDecided(t *testing.T) {
	const trials, mostRounds = 100, 800
	judge, options := judgeAt(t, 2)
	for factor, want := range map[float64][2]int{1: {0, 1}, 1.05: {95, trials}} {
		m, found := simulate.Machine{Rand: simulate.Seeded(1), Noise: simulate.Heavy, Sigma: 0.08, Factor: firstBy(factor)}, 0
		for range trials {
			a, _ := Targets(m.Interleaved(1, mostRounds, judge), options)
			if cell := a.Cells[0]; cell.Verdict == schemas.CellRegressed {
				found++
			} else if cell.Verdict == schemas.CellInconclusive && cell.CandidateSpread.Rounds < mostRounds {
				t.Fatalf("stopped undecided after %d rounds", cell.CandidateSpread.Rounds)
			}
		}
		if found < want[0] || found > want[1] {
			t.Errorf("a factor of %g regressed in %d of %d trials", factor, found, trials)
		}
	}
}

func TestUnchangedCodeRarelyRegressesAndIntervalsCover(t *testing.T) {
	const reports, cells = 200, 20
	_, options := judgeAt(t, 2)
	for name, noise := range map[string]simulate.Noise{"heavy": simulate.Heavy, "spiky": simulate.Spiky, "tied": simulate.Tied} {
		m, alarms, missed := simulate.Machine{Rand: simulate.Seeded(1), Noise: noise, Sigma: 0.05}, 0, 0
		for range reports / 2 {
			paired, _ := Targets(m.Interleaved(cells, 8, nil), options)
			for _, a := range []*schemas.Analysis{paired, judged(t, m.Run("a", cells, 8, false), m.Run("b", cells, 8, true), options)} {
				alarms += min(a.Counts[schemas.CellRegressed], 1)
				for _, c := range a.Cells {
					if *c.DeltaLowPct > 0 || *c.DeltaHighPct < 0 {
						missed++
					}
				}
			}
		}
		if alarms > reports/100 || missed > reports*cells/20 {
			t.Errorf("%s: %d of %d reports regress, and %d of %d intervals miss", name, alarms, reports, missed, reports*cells)
		}
	}
}

func TestDriftIsLearntFromTheOtherCells(t *testing.T) {
	for name, c := range map[string]struct {
		drift       float64
		factor      func(int) float64
		least, most int
	}{
		"drift alone":       {0.06, nil, 0, 0},
		"one real change":   {0.02, firstBy(1.5), 1, 1},
		"every cell slower": {0.02, func(int) float64 { return 1.5 }, 190, 200},
		"half of them":      {0.005, func(cell int) float64 { return 1 + 0.5*float64(cell%2) }, 100, 100},
	} {
		m := simulate.Machine{Rand: simulate.Seeded(1), Noise: simulate.Normal, Sigma: 0.005, Drift: simulate.Normal, DriftSigma: c.drift, Factor: c.factor}
		a := judged(t, m.Run("a", 200, 10, false), m.Run("b", 200, 10, true), Options{})
		if found := a.Counts[schemas.CellRegressed]; found < c.least || found > c.most {
			t.Errorf("%s: %v", name, a.Counts)
		}
	}
}

func TestASmallCrowdDoesNotHideLargeChanges(t *testing.T) {
	for name, factors := range map[string][]float64{
		"all changed, each its own way": {1.9, 0.5, 0.7, 0.8, 0.9, 1, 1.1, 1.2, 1.3, 1.5},
		"all changed alike":             {1.5, 1.5, 1.5, 1.5, 1.5, 1.5, 1.5, 1.5},
	} {
		m := simulate.Machine{Rand: simulate.Seeded(1), Noise: simulate.Normal, Sigma: 0.03, Factor: func(cell int) float64 { return factors[cell] }}
		if a := judged(t, m.Run("a", len(factors), 6, false), m.Run("b", len(factors), 6, true), Options{}); a.Cells[0].Verdict != schemas.CellRegressed {
			t.Errorf("%s: %v", name, a.Counts)
		}
	}
}

func TestSpikesOfOtherCellsAreNoise(t *testing.T) {
	m := simulate.Machine{Rand: simulate.Seeded(1), Noise: simulate.Spiky, Sigma: 0.02}
	var past []*store.Run
	for i := range 10 {
		past = append(past, m.Run(fmt.Sprint(i), 100, 1, false))
	}
	options := Options{History: NewHistory(func() []*store.Run { return past })}
	if a := judged(t, past[9], m.Run("same", 100, 1, true), options); a.Verdict == regressed {
		t.Errorf("unchanged code: %v", a.Counts)
	}
	m.Factor = func(int) float64 { return 3 }
	if a := judged(t, past[9], m.Run("slower", 100, 1, true), options); a.Counts[schemas.CellRegressed] < 75 {
		t.Errorf("every cell slower: %v", a.Counts)
	}
}

func TestValuesAtZero(t *testing.T) {
	errors := func(values string) *store.Run {
		return runOf(t, values, `"metric":"errors","unit":"count","values":`+values)
	}
	a := judged(t, errors("[0,0,0,0,0]"), errors("[0,0,500,0,530]"), Options{})
	if a.Verdict != schemas.VerdictAdvisory || !strings.Contains(a.Headline, "(errors) is far worse some of the time") {
		t.Errorf("errors in two rounds of five: %s", a.Headline)
	}
	for before, after := range map[string]string{"[0,0,0,0,0]": "[0,1,0,1,0]", "[0,400,0,450,0]": "[0,0,500,0,530]"} {
		if a := judged(t, errors(before), errors(after), Options{}); a.Verdict != schemas.VerdictPass {
			t.Errorf("%s, then %s: %s", before, after, a.Headline)
		}
	}
	if low := *judged(t, errors("[100,104,96]"), errors("[0,0,0]"), Options{}).Cells[0].DeltaLowPct; low != -100 {
		t.Errorf("a fall to zero may be one of %g%%", low)
	}
}

func TestAnExactChangeIsExact(t *testing.T) {
	count := func(n int) *store.Run {
		return runOf(t, fmt.Sprint(n), fmt.Sprintf(`"unit":"count","exact":true,"values":[%d]`, n))
	}
	verdicts := map[int]schemas.CellVerdict{150: "regressed", 111: "regressed", 110: "unchanged", 90: "unchanged", 89: "improved"}
	for after, want := range verdicts {
		cell := judged(t, count(100), count(after), Options{}).Cells[0]
		if change := float64(after - 100); cell.Verdict != want || *cell.DeltaPct != change || *cell.DeltaLowPct != change {
			t.Errorf("100 to %d is %s, by %v%%", after, cell.Verdict, *cell.DeltaPct)
		}
	}
}

func TestRoundsCannotAverageOutOneProcess(t *testing.T) {
	judge, options := judgeAt(t, 2)
	for instances, want := range map[int]schemas.CellVerdict{1: schemas.CellInconclusive, 50: schemas.CellRegressed} {
		run := simulate.Machine{Rand: simulate.Seeded(1), Noise: simulate.Normal, Sigma: 0.005, Factor: firstBy(1.04)}.Interleaved(1, 50, nil)
		for i := range run.Records {
			run.Records[i].Edit().Instances = instances
		}
		if a, _ := Targets(run, options); a.Cells[0].Verdict != want || !judge.Decided(&run.Records[0], &run.Records[1], 1) {
			t.Errorf("%d processes: %s (%s), or rounds go on", instances, a.Cells[0].Verdict, a.Cells[0].Reason)
		}
	}
}

func TestHistory(t *testing.T) {
	calm := []float64{100, 101, 99.2, 100.4, 99.5, 100.9, 99, 100.2, 100.6, 99.7}
	wild := []float64{100, 160, 70, 130, 90, 190, 80, 110, 150, 75}
	for _, c := range []struct {
		name string
		// The candidate is the last level, and the baseline this many runs before it.
		levels []float64
		back   int
		want   schemas.CellVerdict
	}{
		{"a small step on a calm machine", append(calm, 115), 1, "regressed"},
		{"no step", append(calm, 101), 1, "unchanged"},
		{"a doubling on a wild machine", append(wild, 160), 1, "inconclusive"},
		{"a lucky baseline", append(calm, 50, 100), 1, "inconclusive"},
		{"an improvement undone", append(calm, 50, 50.3, 100), 1, "regressed"},
		{"an earlier step is not noise", append(calm, 200, 201, 199, 200.5, 235), 1, "regressed"},
		{"a step long after the baseline", append(calm, 130, 131, 129, 130.5, 130, 131, 129.4, 130, 130.2), 12, "regressed"},
	} {
		t.Run(c.name, func(t *testing.T) {
			var runs []*store.Run
			for i, level := range append(c.levels, 1, 1000, 1, 1000) {
				runs = append(runs, runOf(t, fmt.Sprint("run", i), fmt.Sprintf(`"values":[%g]`, level)))
			}
			// The candidate is in the history, and so are later runs, which must have no say.
			last := len(c.levels) - 1
			cell := judged(t, runs[last-c.back], runs[last], Options{History: NewHistory(func() []*store.Run { return runs })}).Cells[0]
			if cell.Verdict != c.want || cell.Method != schemas.MethodHistory {
				t.Errorf("%s by %s (%s), want %s", cell.Verdict, cell.Method, cell.Reason, c.want)
			}
		})
	}
}

func TestTheMachinesSpeedIsTakenOut(t *testing.T) {
	m := simulate.Machine{Rand: simulate.Seeded(1), Noise: simulate.Normal, Sigma: 0.01, Factor: firstBy(1.5)}
	var runs []*store.Run
	for i := range 42 {
		run, speed := m.Run(fmt.Sprint(i), 12, 1, i == 41), simulate.Normal(m.Rand, 0.12)
		for _, record := range run.Records {
			if i < 40 {
				record.Values[0] *= speed
			}
		}
		runs = append(runs, run)
	}
	a := judged(t, runs[40], runs[41], Options{History: NewHistory(func() []*store.Run { return runs })})
	if a.Counts[schemas.CellRegressed] != 1 || !strings.Contains(a.Headline, "case0") {
		t.Error(a.Headline)
	}
}

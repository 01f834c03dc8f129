package trend

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"benchpub/internal/store"
	"benchpub/internal/testkit/property"
	"benchpub/schemas"
	"benchpub/transform/history"
)

func day(i int) time.Time { return time.Date(2026, 1, 1+i, 0, 0, 0, 0, time.UTC) }

// noisy makes n runs of one case at level(i), with 1% noise.
func noisy(n int, level func(i int) float64) []*store.Run {
	random := rand.New(rand.NewPCG(1, 2))
	runs := make([]*store.Run, n)
	for i := range runs {
		runs[i] = &store.Run{
			Manifest: schemas.Manifest{ID: fmt.Sprint("r", i), Status: schemas.RunFinished, StartedAt: day(i), Origin: schemas.Origin{Commit: fmt.Sprint("c", i)}},
			Records: []schemas.Record{{
				Case: "x", Metric: "time", Unit: "s", Better: schemas.Lower, Values: schemas.Values{level(i) * (1 + 0.01*random.NormFloat64())},
			}},
		}
	}
	return runs
}

func stepAt(at int, before, after float64) func(int) float64 {
	return func(i int) float64 {
		if i < at {
			return before
		}
		return after
	}
}

func analyze(t *testing.T, runs []*store.Run, options Options) schemas.Trend {
	t.Helper()
	trends, err := Analyze(runs, options)
	if err != nil {
		t.Fatal(err)
	}
	return trends.Report
}

func found(report schemas.Trend) string {
	var parts []string
	for _, c := range report.Changes {
		parts = append(parts, fmt.Sprintf("%s..%s %s", c.PreviousCommit, c.Commit, c.Verdict))
	}
	for _, c := range report.Creep {
		parts = append(parts, fmt.Sprintf("creep since %s%s", c.Since, c.Release))
	}
	for _, id := range report.Ended {
		parts = append(parts, "ended "+id.Case)
	}
	return fmt.Sprint(parts)
}

func TestWhatIsFound(t *testing.T) {
	ramp := func(i int) float64 { return 1 + 0.003*float64(i) }
	from30 := func(edit func(*store.Run)) func([]*store.Run) {
		return func(runs []*store.Run) {
			for _, run := range runs[30:] {
				edit(run)
			}
		}
	}
	rename := from30(func(r *store.Run) { r.Records[0].Case = "y" })
	for name, c := range map[string]struct {
		level   func(int) float64
		edit    func([]*store.Run)
		options Options
		want    string
	}{
		"a step":               {level: stepAt(30, 1, 1.08), want: "[c29..c30 regressed]"},
		"a recent step":        {level: stepAt(57, 1, 0.5), want: "[c56..c57 improved]"},
		"a step too recent":    {level: stepAt(58, 1, 2), want: "[]"},
		"a step from zero":     {level: stepAt(30, 0, 1), want: "[c29..c30 regressed]"},
		"a step under a limit": {level: stepAt(30, 1, 0.9), options: Options{MinChangePct: 20}, want: "[]"},
		"spikes":               {level: func(i int) float64 { return 1 + 9*float64(i%20/19) }, want: "[]"},
		"creep":                {level: ramp, want: "[creep since r0]"},
		"creep since release":  {level: ramp, options: Options{Release: "v1", Released: day(20)}, want: "[creep since r20v1]"},
		"creep before release": {level: func(i int) float64 { return ramp(min(i, 40)) }, options: Options{Release: "v1", Released: day(45)}, want: "[]"},
		"pull requests":        {level: stepAt(30, 1, 2), edit: from30(func(r *store.Run) { r.Manifest.PullRequest = 7 }), want: "[]"},
		"another workload":     {level: stepAt(30, 1, 2), edit: from30(func(r *store.Run) { r.Manifest.Cases = []schemas.Case{{Name: "x", WorkloadHash: "h"}} }), want: "[ended x]"},
		"an undeclared rename": {level: stepAt(30, 1, 2), edit: rename, want: "[ended x]"},
		"a declared rename":    {level: stepAt(30, 1, 2), edit: rename, options: Options{Renames: history.Renames{"x": "y"}}, want: "[c29..c30 regressed]"},
		"failures":             {level: stepAt(30, 1, 0), edit: from30(func(r *store.Run) { r.Records[0].Status = schemas.StatusFailed }), want: "[]"},
	} {
		runs := noisy(60, c.level)
		if c.edit != nil {
			c.edit(runs)
		}
		if got := found(analyze(t, runs, c.options)); got != c.want {
			t.Errorf("%s: found %s, want %s", name, got, c.want)
		}
	}
}

// pool makes runs of some cases on runners whose CPU and speed are given by run, all under one machine name.
func pool(n, cases int, cpu func(run int) string, level func(run, c int) float64) []*store.Run {
	random, runs := rand.New(rand.NewPCG(5, 6)), noisy(n, func(int) float64 { return 1 })
	for i, run := range runs {
		run.Manifest.Machine, run.Manifest.Shards = "hosted", []schemas.Shard{{Host: schemas.Host{CPU: cpu(i)}}}
		record := run.Records[0]
		run.Records = nil
		for c := range cases {
			record.Case, record.Values = fmt.Sprint("x", c), schemas.Values{level(i, c) * (1 + 0.01*random.NormFloat64())}
			run.Records = append(run.Records, record)
		}
	}
	return runs
}

func TestTheRunnerIsNoChange(t *testing.T) {
	speeds := map[string]float64{"a": 1, "b": 1.3, "c": 0.8}
	for name, cpu := range map[string]func(int) string{
		"a mixed pool": func(i int) string { return string("abc"[i*i%7%3]) },
		"long spells":  func(i int) string { return string("ab"[i/8%2]) },
		"two moves":    func(i int) string { return string("abc"[i/21]) },
	} {
		for want, level := range map[string]func(int) float64{"[]": stepAt(0, 1, 1), "[c29..c30 regressed]": stepAt(30, 1, 1.08)} {
			report := analyze(t, pool(60, 1, cpu, func(run, _ int) float64 { return speeds[cpu(run)] * level(run) }), Options{})
			if got := found(report); got != want || len(report.Changes) > 0 && math.Abs(*report.Changes[0].DeltaPct-8) > 2 {
				t.Errorf("%s: found %s, want %s: %+v", name, got, want, report.Changes)
			}
		}
	}
}

func TestAMoveToAnotherMachineInventsNoStep(t *testing.T) {
	for name, cpu := range map[string]func(int) string{
		"for good":      func(i int) string { return string("ab"[i/30]) },
		"and back":      func(i int) string { return string("aba"[(i+4)/17%3]) },
		"between pools": func(i int) string { return string("abcd"[i/30*2+i%2]) },
	} {
		var wrong []string
		for seed := range uint64(10) {
			random, speeds := rand.New(rand.NewPCG(seed, 8)), make([]float64, 60)
			for i := range speeds {
				speeds[i] = math.Exp(0.04*random.NormFloat64() + 0.3*float64(cpu(i)[0]-'a'))
			}
			runs := pool(60, 8, cpu, func(run, c int) float64 { return speeds[run] * stepAt(40, 1, []float64{1.2, 1}[min(c, 1)])(run) })
			if got := found(analyze(t, runs, Options{})); got != "[c39..c40 regressed]" {
				wrong = append(wrong, got)
			}
		}
		// Among eighty series, chance may give one a step.
		if len(wrong) > 1 {
			t.Errorf("%s: found %s", name, wrong)
		}
	}
}

func TestWhatAllSeriesShareInARunIsTakenOut(t *testing.T) {
	random, speeds := rand.New(rand.NewPCG(7, 8)), make([]float64, 60)
	for i := range speeds {
		speeds[i] = math.Exp(0.15 * random.NormFloat64())
	}
	oneCPU := func(int) string { return "a" }
	one := pool(60, 6, oneCPU, func(run, c int) float64 { return speeds[run] * stepAt(30, 1, []float64{1.08, 1}[min(c, 1)])(run) })
	if got := found(analyze(t, one, Options{})); got != "[c29..c30 regressed]" {
		t.Errorf("a step of half the machine's noise: found %s", got)
	}
	all := pool(60, 6, oneCPU, func(run, _ int) float64 { return speeds[run] * stepAt(30, 1, 3)(run) })
	if got := analyze(t, all, Options{}).Changes; len(got) != 6 {
		t.Errorf("a step in every series: found %d", len(got))
	}
}

func TestAStepThatEndsANoisyEraIsPlacedAtItsEnd(t *testing.T) {
	level := func(i int) float64 {
		if i >= 20 {
			return 38
		}
		return []float64{60, 60, 60, 60, 60, 60, 60, 60, 76, 68}[i%10] + float64(i/10*(i%10/8)*9)
	}
	if got := found(analyze(t, noisy(80, level), Options{})); got != "[c19..c20 improved]" {
		t.Errorf("found %s", got)
	}
}

func TestHigherIsBetterAndTheSizeIsRight(t *testing.T) {
	runs := noisy(40, stepAt(20, 100, 80))
	for _, run := range runs {
		run.Records[0].Better = schemas.Higher
	}
	changes := analyze(t, runs, Options{}).Changes
	if len(changes) != 1 || changes[0].Verdict != schemas.CellRegressed || math.Abs(*changes[0].DeltaPct+20) > 1 {
		t.Errorf("got %+v", changes)
	}
}

func TestNoiseAloneRarelyHasSteps(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for name, draw := range map[string]func() float64{
		"normal":      random.NormFloat64,
		"heavy tails": func() float64 { return random.NormFloat64() / random.NormFloat64() },
		"two moods":   func() float64 { return random.NormFloat64() + 20*float64(random.IntN(3)/2) },
		"ties":        func() float64 { return math.Round(0.4 * random.NormFloat64()) },
	} {
		const trials = 300
		alarms := 0
		for range trials {
			values := make([]float64, 20+random.IntN(200))
			for i := range values {
				values[i] = draw() / 100
			}
			alarms += min(len(findSteps(values, len(values))), 1)
		}
		if alarms > trials/100 {
			t.Errorf("%s: %d of %d series have a step", name, alarms, trials)
		}
	}
}

func TestStepsAreOrderedAndWithinAnySeries(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		values := rapid.SliceOfN(rapid.Float64(), 1, 80).Draw(t, "values")
		edges := bounds(findSteps(workingScale(values), len(values)), len(values))
		if !slices.IsSorted(edges) || len(slices.Compact(slices.Clone(edges))) != len(edges) {
			t.Fatalf("edges %v", edges)
		}
	})
}

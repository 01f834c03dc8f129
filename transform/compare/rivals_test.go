package compare

import (
	"math"
	"strings"
	"testing"

	"benchpub/internal/store"
	"benchpub/internal/testkit/simulate"
	"benchpub/schemas"
)

// engines interleaves two engines on cases that are 100 times slower, twice as fast, the same, and too noisy to tell.
func engines() *store.Run {
	factors := []float64{100, 0.5, 1, 1}
	m := simulate.Machine{Rand: simulate.Seeded(1), Noise: simulate.Normal, Sigma: 0.01, Factor: func(cell int) float64 { return factors[cell] }}
	run := m.Interleaved(len(factors), 10, nil)
	run.Manifest.Targets[0].Engine, run.Manifest.Targets[1].Engine = "falkordb", "neo4j"
	for round := range run.Records[7].Values {
		run.Records[7].Values[round] *= math.Exp(0.5 - float64(round%2))
	}
	return run
}

func targets(t *testing.T, run *store.Run, options Options) *schemas.Analysis {
	t.Helper()
	analysis, err := Targets(run, options)
	if err != nil {
		t.Fatal(err)
	}
	return analysis
}

func TestRivalsAreFasterOrSlower(t *testing.T) {
	a := targets(t, engines(), Options{})
	const want = "Pass: b against a is faster in 1 result, slower in 1 result, tied in 1 result, undecided in 1 result."
	if ratio := a.Cells[0].Ratio; !a.Rivals || a.Headline != want || !(95 < ratio.Low && ratio.Low < ratio.Value && ratio.Value < ratio.High && ratio.High < 105) {
		t.Errorf("%s %+v", a.Headline, ratio)
	}
	for name, judging := range map[string]schemas.Judging{"budget": {BudgetPct: new(10.0)}, "thresholds file": {Thresholds: "[default]"}} {
		if a := targets(t, engines(), Options{Judging: judging}); a.Verdict != regressed || a.Rivals {
			t.Errorf("with a %s: %s", name, a.Headline)
		}
	}
}

func TestOnlyAnAnswerFailsRivals(t *testing.T) {
	wrongAnswer := func(r *schemas.Record) { r.Status, r.Edit().Cause = schemas.StatusInvalid, schemas.CauseWrongAnswer }
	for name, c := range map[string]struct {
		edit func(first, second *schemas.Record)
		want schemas.Verdict
	}{
		"a timeout":           {func(_, r *schemas.Record) { r.Status = schemas.StatusTimeout }, advisory},
		"the second skips":    {func(_, r *schemas.Record) { r.Status = schemas.StatusSkipped }, pass},
		"the first skips":     {func(r, _ *schemas.Record) { r.Status = schemas.StatusSkipped }, pass},
		"the second is wrong": {func(_, r *schemas.Record) { wrongAnswer(r) }, regressed},
		"the first is wrong":  {func(r, _ *schemas.Record) { wrongAnswer(r) }, regressed},
		"they differ":         {func(a, b *schemas.Record) { a.Digest, b.Digest = "x", "y" }, regressed},
	} {
		run := engines()
		c.edit(&run.Records[0], &run.Records[1])
		if a := targets(t, run, Options{}); a.Verdict != c.want {
			t.Errorf("%s: %s", name, a.Headline)
		}
	}
}

func TestRivalsAreJudgedOnWhatTheRunRanks(t *testing.T) {
	run := engines()
	run.Manifest.Leaderboard = &schemas.Leaderboard{Metrics: []string{"best"}}
	for i, settings := range []string{"at ef=8", "at ef=64"} {
		r := &run.Records[2+i]
		r.Metric, r.Context, r.Edit().Reason = "best", true, settings
	}
	if a := targets(t, run, Options{}); a.Headline != "Pass: b against a is faster in 1 result." || a.Cells[1].Reason != "a at ef=8; b at ef=64" {
		t.Errorf("%s (%s)", a.Headline, a.Cells[1].Reason)
	}
}

func TestEnginesMeetAtTheirBestAlsoUnderAGateOrUndecided(t *testing.T) {
	run := engines()
	run.Manifest.Leaderboard = &schemas.Leaderboard{Metrics: []string{"best"}}
	for i := range run.Records {
		r := &run.Records[i]
		r.Case, r.Params = "sweep", schemas.Params{}.With("cell", i/2)
		if i >= 2 { // The first cell, which is 100 times slower, is at one setting.
			r.Metric, r.Context, r.Edit().Reason = "best", true, "at ef="+r.Target
		}
	}
	gated := targets(t, run, Options{Judging: schemas.Judging{BudgetPct: new(10.0)}})
	if gated.Verdict == regressed || !gated.Cells[0].Context || gated.Cells[1].Context {
		t.Error(gated.Headline)
	}
	undecided := targets(t, run, Options{}).Cells[3]
	if undecided.Verdict != schemas.CellInconclusive || !strings.HasPrefix(undecided.Reason, "a at ef=a; b at ef=b; ") {
		t.Errorf("%s: %s", undecided.Verdict, undecided.Reason)
	}
}

func TestAGateDoesNotCountTheSettingsBehindABestFigure(t *testing.T) {
	run := engines()
	run.Manifest.Leaderboard = &schemas.Leaderboard{Metrics: []string{"best"}}
	floor := schemas.Params{}.With("min_recall", 0.9)
	for i := range 2 {
		setting, best := &run.Records[i], &run.Records[2+i]
		setting.Params = floor.With("m", 6)
		best.Params, best.Metric, best.Context = floor, "best", true
	}
	gated := targets(t, run, Options{Judging: schemas.Judging{BudgetPct: new(10.0)}})
	if gated.Verdict == regressed || !gated.Cells[0].Context || gated.Cells[1].Context || gated.Cells[2].Context {
		t.Error(gated.Headline)
	}
}

func TestAGoalGatesOnlyOnRequest(t *testing.T) {
	run := runOf(t, "a", `"goal":0.966,`+recall+"[0.9]", `"case":"other","goal":0.5,`+recall+"[0.9]")
	a := targets(t, run, Options{})
	if a.Headline != "Pass: The suite's own goals are met in 1 of 2 results." || a.Cells[0].Guard.Goal.Met || !a.Cells[1].Guard.Goal.Met {
		t.Error(a.Headline)
	}
	if a := targets(t, run, Options{GateGoals: true}); a.Verdict != regressed || a.Cells[0].ReasonCode != schemas.ReasonMissedTarget {
		t.Error(a.Headline)
	}
}

func TestPairedCellsShowWhatWasMeasured(t *testing.T) {
	run := simulate.NewRun("r", "a", "b")
	for label, values := range map[string]string{"a": "[1,1,1,1,1,1,1,9,9]", "b": "[2,2,2,2,1.3,1.3,1.3,18,18]"} {
		run.Records = append(run.Records, runOf(t, label, `"paired":true,"values":`+values).Records...)
	}
	if cell := targets(t, run, Options{}).Cells[0]; *cell.Baseline != 1 || *cell.Candidate != 2 || math.Abs(*cell.DeltaPct-76.8) > 0.1 {
		t.Errorf("%g to %g, by %g%%", *cell.Baseline, *cell.Candidate, *cell.DeltaPct)
	}
}

func TestAdviceNamesWhatWasNotJustDone(t *testing.T) {
	m := simulate.Machine{Rand: simulate.Seeded(1), Noise: simulate.Normal, Sigma: 0.1}
	judge, options := judgeAt(t, 10)
	collected := m.Run("b", 1, 6, true)
	collected.Manifest.Suite, collected.Manifest.Cases = "graph", []schemas.Case{{Name: "case0"}}
	for want, a := range map[string]*schemas.Analysis{
		"--rounds ":                  targets(t, m.Interleaved(1, 6, nil), options),
		"--max-time":                 targets(t, m.Interleaved(1, 6, judge), options),
		"benchpub check":             judged(t, m.Run("a", 1, 6, false), m.Run("b", 1, 6, true), options),
		"one benchpub collect graph": judged(t, m.Run("a", 1, 6, false), collected, options),
	} {
		if cell := a.Cells[0]; !strings.Contains(cell.Reason, want) || cell.SensitivityPct == nil || *a.SensitivityPct != *cell.SensitivityPct {
			t.Errorf("%q does not name %q, or the sensitivity is missing", cell.Reason, want)
		}
	}
}

func TestAnAcceptedRegressionFailsNothing(t *testing.T) {
	options := Options{Accepted: []schemas.Acceptance{{Pattern: "q", Reason: "worth it"}}}
	a := judged(t, runOf(t, "a", anchor, steady), runOf(t, "b", anchor, muchSlower), options)
	if a.Verdict != pass || a.Cells[1].Verdict != schemas.CellAccepted || !strings.Contains(a.Headline, "accepted") {
		t.Error(a.Headline)
	}
	if a := judged(t, runOf(t, "a", anchor, steady), runOf(t, "b", anchor, `"status":"failed"`), options); a.Verdict != regressed {
		t.Errorf("a failure was accepted: %s", a.Headline)
	}
}

func TestCellsWithNoDirectionAreNamed(t *testing.T) {
	unknown := `"better":"neither",` + steady
	if a := judged(t, runOf(t, "a", unknown), runOf(t, "b", unknown), Options{}); a.Verdict != refused || !strings.Contains(a.Warnings[0], "[directions]") {
		t.Errorf("%s %q", a.Headline, a.Warnings)
	}
}

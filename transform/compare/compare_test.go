package compare

import (
	stdjson "encoding/json"
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"pgregory.net/rapid"

	"benchpub/internal/store"
	"benchpub/internal/testkit/property"
	"benchpub/internal/testkit/simulate"
	"benchpub/schemas"
)

const (
	pass      = schemas.VerdictPass
	advisory  = schemas.VerdictAdvisory
	regressed = schemas.VerdictRegressed
	refused   = schemas.VerdictNotComparable
)

// runOf makes a run from records, each given as the JSON members that differ from a timing's.
func runOf(t *testing.T, label string, records ...string) *store.Run {
	t.Helper()
	run := simulate.NewRun(label, label)
	for _, members := range records {
		record := schemas.Record{Target: label, Case: "q", Metric: "time", Unit: "s", Better: schemas.Lower}
		if members == "" {
			continue
		}
		if err := json.Unmarshal([]byte("{"+members+"}"), &record); err != nil {
			t.Fatal(err)
		}
		run.Records = append(run.Records, record)
	}
	return run
}

func judged(t *testing.T, baseline, candidate *store.Run, options Options) *schemas.Analysis {
	t.Helper()
	analysis, err := Runs(baseline, candidate, options)
	if err != nil {
		t.Fatal(err)
	}
	return analysis
}

const (
	steady     = `"values":[100,101,99,100.5,99.5,100]`
	slower     = `"values":[130,131,129,130.5,129.5,130]`
	muchSlower = `"values":[150,151,149,150.5,149.5,150]`
	anchor     = `"case":"anchor",` + steady
	count      = `"metric":"allocs","unit":"allocs","exact":true,"values":`
	score      = `"metric":"recall_at_10","unit":"ratio","better":"higher","values":`
	recall     = `"exact":true,` + score
	rate       = `"unit":"ops/s","better":"higher",`
)

func TestCellVerdicts(t *testing.T) {
	for _, c := range []struct {
		name, baseline, candidate, thresholds string
		cell                                  schemas.CellVerdict
		overall                               schemas.Verdict
	}{
		{"same", steady, steady, "", "unchanged", pass},
		{"slower", steady, slower, "", "regressed", regressed},
		{"faster", slower, steady, "", "improved", pass},
		{"throughput falls", rate + muchSlower, rate + steady, "", "regressed", regressed},
		{"throughput rises", rate + steady, rate + muchSlower, "", "improved", pass},
		{"noisy", `"values":[60,140,100,80,120]`, `"values":[75,160,115,90,140]`, "", "inconclusive", pass},
		{"one outlier", steady, `"values":[100,101,99,100.5,99.5,900]`, "", "unchanged", pass},
		{"context", `"context":true,` + steady, `"context":true,` + slower, "", "regressed", pass},
		{"no direction", `"better":"neither",` + steady, `"better":"neither",` + slower, "", "not_applicable", pass},
		{"under the floor", steady, slower, "[default]\nfloor_ms = 50000", "unchanged", pass},
		{"budget over 100%", `"values":[10]`, `"values":[1]`, "[default]\nbudget_pct = 150", "improved", pass},

		{"one value, within", `"values":[100]`, `"values":[110]`, "", "inconclusive", pass},
		{"one value, over", `"values":[100]`, `"values":[130]`, "", "inconclusive", advisory},
		{"one value, doubled", `"values":[100]`, `"values":[200]`, "", "regressed", regressed},
		{"one value, halved rate", rate + `"values":[100]`, rate + `"values":[50]`, "", "regressed", regressed},
		{"one value, below zero", rate + `"values":[-10]`, rate + `"values":[-13]`, "", "inconclusive", advisory},
		{"one score, a few more misses", score + "[0.95]", score + "[0.92]", "", "inconclusive", advisory},
		{"one score, twice the misses", score + "[0.95]", score + "[0.90]", "", "regressed", regressed},
		{"a time named recall", `"metric":"recall_latency","values":[0.001]`, `"metric":"recall_latency","values":[0.005]`, "", "regressed", regressed},
		{"one value, with a file", `"values":[100]`, `"values":[111]`, "[default]", "regressed", regressed},
		{"one value, at the budget", `"values":[0.3]`, `"values":[0.33]`, "[default]", "unchanged", pass},
		{"one value against many", steady, `"values":[150]`, "", "regressed", regressed},
		{"two values, tenfold", `"values":[100,120]`, `"values":[1000,1300]`, "", "regressed", regressed},

		{"count over", count + "[10]", count + "[12]", "", "regressed", regressed},
		{"count from zero", count + "[0,0,0]", count + "[1,1,1]", "", "regressed", regressed},
		{"count to zero", count + "[3]", count + "[0]", "", "improved", pass},
		{"count stays zero", count + "[0]", count + "[0]", "", "unchanged", pass},
		{"count flickers", count + "[0,1,0,1,0]", count + "[1,0,1,0,1]", "", "inconclusive", advisory},
		{"errors from zero", `"unit":"count","values":[0,0,0]`, `"unit":"count","values":[501,509,503]`, "", "regressed", regressed},
		{"a file grows", `"unit":"bytes","values":[1000]`, `"unit":"bytes","values":[1120]`, "", "regressed", regressed},
		{"memory grows", `"metric":"peak_rss","unit":"bytes","values":[1000]`, `"metric":"peak_rss","unit":"bytes","values":[1250]`, "", "inconclusive", advisory},
		{"huge values", rate + `"values":[1e308,1.01e308,1.02e308,1e308]`, rate + `"values":[1e307,1.01e307,1.02e307,1e307]`, "", "regressed", regressed},
		{"a fifth of the rounds", steady, `"values":[100,101,5000,100,102,98,100,5000,99,100]`, "", "inconclusive", advisory},
		{"one side has no direction", steady, `"better":"neither",` + muchSlower, "", "regressed", regressed},
		{"the same code", `"status":"skipped","cause":"identical"`, `"status":"skipped","cause":"identical"`, "", "unchanged", pass},
		{"timing from zero", `"values":[0,0,0]`, steady, "", "not_applicable", advisory},
		{"timing to zero", steady, `"values":[0,0,0]`, "", "not_applicable", advisory},
		{"below resolution", `"resolution":200,` + steady, slower, "", "not_applicable", advisory},
		{"one step of a clock", `"resolution":1,"values":[2,2,2,2,2,2]`, `"resolution":1,"values":[3,3,3,3,3,3]`, "", "inconclusive", advisory},
		{"recall loses two points", recall + "[0.97]", recall + "[0.95]", "", "regressed", regressed},
		{"recall loses one point", recall + "[0.97]", recall + "[0.96]", "", "unchanged", pass},
		{"recall under a loose budget", recall + "[0.97]", recall + "[0.95]", "[op.q]\nbudget_pct = 50", "regressed", regressed},
		{"recall under its own budget", recall + "[0.97]", recall + "[0.95]", "[metric.\"recall*\"]\nbudget_points = 3", "unchanged", pass},
		{"other unit", `"unit":"bytes",` + steady, steady, "", "not_applicable", advisory},
		{"other basis", `"basis":"rss",` + steady, `"basis":"heap",` + slower, "", "not_applicable", advisory},

		{"goal missed", recall + "[0.96]", `"goal":0.966,` + recall + "[0.96]", "", "unchanged", pass},
		{"goal met", recall + "[0.966]", `"goal":0.966,` + recall + "[0.966]", "", "unchanged", pass},
		{"goal on context", "", `"context":true,` + steady, "[metric.time]\nmax = \"50ms\"\n[[rule]]\ncase = \"anchor\"\nmetric = \"time\"\nmax = 200", "regressed", regressed},
		{"goal on nothing", steady, steady, "[metric.tme]\nmax = 1", "unchanged", advisory},

		{"added", "", steady, "", "added", pass},
		{"removed", steady, "", "", "removed", advisory},
		{"newly failed", steady, `"status":"failed"`, "", "failed", regressed},
		{"failed as a whole", `"params":{"n":1},` + steady, `"metric":"any","status":"timeout"`, "", "failed", regressed},
		{"still failing", `"status":"failed"`, `"status":"failed"`, "", "failed", advisory},
		{"fixed", `"status":"failed"`, steady, "", "not_applicable", advisory},
		{"invalid", steady, `"status":"invalid"`, "", "not_applicable", advisory},
		{"newly skipped", steady, `"metric":"any","status":"skipped"`, "", "skipped", advisory},
		{"not measured as the same code", steady, `"status":"skipped","cause":"identical"`, "", "skipped", pass},
		{"still skipped", `"status":"skipped"`, `"status":"skipped"`, "", "skipped", pass},
		{"no longer skipped", `"status":"skipped"`, steady, "", "skipped", pass},
		{"unsupported", steady, `"metric":"any","status":"unsupported"`, "", "skipped", pass},
		{"wrong answer", steady, `"status":"invalid","cause":"wrong_answer"`, "", "diverged", regressed},
		{"wrong answer in context", `"context":true,` + steady, `"context":true,"status":"invalid","cause":"wrong_answer"`, "", "diverged", regressed},
		{"faster but different", `"digest":"a",` + slower, `"digest":"b",` + steady, "", "diverged", regressed},
		{"digest on one side", `"digest":"a",` + steady, steady, "", "diverged", regressed},
		{"faster by failing", slower, `"values":[100,101,99,null,100,100]`, "", "inconclusive", advisory},
		{"mostly failing", slower, `"values":[100,null,null,null,100,101]`, "", "failed", regressed},
	} {
		t.Run(c.name, func(t *testing.T) {
			a := judged(t, runOf(t, "a", anchor, c.baseline), runOf(t, "b", anchor, c.candidate), Options{Judging: schemas.Judging{Thresholds: c.thresholds}})
			if cell := a.Cells[1]; len(a.Cells) != 2 || cell.Verdict != c.cell || a.Verdict != c.overall {
				t.Errorf("%d cells, %s (%s), overall %s; want %s, overall %s", len(a.Cells), cell.Verdict, cell.Reason, a.Verdict, c.cell, c.overall)
			} else if cell.Verdict == schemas.CellInconclusive && (cell.ReasonCode == "" || !strings.Contains(cell.Reason, " would ")) {
				t.Errorf("the reason %q gives no remedy", cell.Reason)
			}
		})
	}
}

func TestGuards(t *testing.T) {
	type manifests = [2]*schemas.Manifest
	policy := func(m manifests) {
		m[0].Cases, m[1].Cases = []schemas.Case{{Name: "q", Policy: map[string]string{"samples": "5"}}}, []schemas.Case{{Name: "q", Policy: map[string]string{"samples": "9"}}}
	}
	benchTimes := func(before, after string) func(manifests) {
		return func(m manifests) {
			m[0].Cases = []schemas.Case{{Name: "q", Policy: map[string]string{schemas.PolicyBenchTime: before}}}
			m[1].Cases = []schemas.Case{{Name: "q", Policy: map[string]string{schemas.PolicyBenchTime: after}}}
		}
	}
	hashed := func(m manifests) { m[0].WorkloadHash, m[1].WorkloadHash = "h", "h" }
	for _, c := range []struct {
		name, candidate string
		edit            func(manifests)
		options         Options
		want            schemas.Verdict
		says            string
	}{
		{"dataset", slower, func(m manifests) { m[0].Dataset.Hash, m[1].Dataset.Hash = "x", "y" }, Options{}, refused, "datasets differ"},
		{"whole workload", slower, func(m manifests) { m[0].WorkloadHash = "x" }, Options{}, refused, "workloads differ"},
		{"one case's policy", slower, policy, Options{}, advisory, "samples 5 → 9"},
		{"shorter rounds", steady, benchTimes("100ms", "50ms"), Options{}, pass, ""},
		{"a count for a time", steady, benchTimes("100ms", "1x"), Options{}, advisory, "benchtime 100ms → 1x"},
		{"policy under one hash", slower, func(m manifests) { policy(m); hashed(m) }, Options{}, refused, "samples 5 → 9"},
		{"strict policy", steady, policy, Options{Strict: true}, refused, "samples 5 → 9"},
		{"strict without a hash", steady, func(manifests) {}, Options{Strict: true}, refused, "no workload hash"},
		{"strict answers", `"digest":"b",` + steady, hashed, Options{Strict: true}, refused, "answers differ"},
		{"strict match", steady, hashed, Options{Strict: true}, pass, ""},
		{"advisory divergence", `"digest":"b",` + slower, hashed, Options{DivergencePolicy: DivergenceAdvisory}, advisory, "answer"},
		{"wrong under any policy", `"status":"invalid","cause":"wrong_answer"`, hashed, Options{DivergencePolicy: DivergenceAdvisory}, regressed, "wrong answer"},
		{"cut short", steady, func(m manifests) { m[1].Truncated = true }, Options{}, advisory, "cut short"},
		{"only one log has its end", steady, func(m manifests) { m[0].Unended = true }, Options{}, advisory, "the baseline's log lacks"},
		{"neither log has its end", steady, func(m manifests) { m[0].Unended, m[1].Unended = true, true }, Options{}, pass, ""},
		{"interrupted", steady, func(m manifests) { m[1].Status = schemas.RunInterrupted }, Options{}, advisory, "did not finish"},
		{"missing shard", steady, func(m manifests) { m[1].ShardCount, m[1].Shards = 2, []schemas.Shard{{Index: 1}} }, Options{}, regressed, "shard 2 of 2"},
		{"version", steady, func(m manifests) { m[0].Targets[0].Version, m[1].Targets[0].Version = "1", "2" }, Options{}, pass, "versions differ"},
		{"cpu", steady, func(m manifests) {
			m[0].Shards, m[1].Shards = []schemas.Shard{{Host: schemas.Host{CPU: "x"}}}, []schemas.Shard{{Host: schemas.Host{CPU: "y"}}}
		}, Options{}, pass, "CPUs differ"},
	} {
		t.Run(c.name, func(t *testing.T) {
			baseline, candidate := runOf(t, "a", anchor, steady), runOf(t, "b", anchor, c.candidate)
			c.edit(manifests{&baseline.Manifest, &candidate.Manifest})
			a := judged(t, baseline, candidate, c.options)
			if said := a.Headline + strings.Join(a.Warnings, "\n"); a.Verdict != c.want || !strings.Contains(said, c.says) {
				t.Errorf("%s: %s; want %s, saying %q", a.Verdict, said, c.want, c.says)
			}
		})
	}
}

func TestNoOtherClockStandsIn(t *testing.T) {
	server, total := `"metric":"server_p50",`, `"metric":"total_p50",`
	options := Options{Judging: schemas.Judging{GatedMetric: "server-ms"}}
	for name, sides := range map[string][2]string{
		"missing on one side":  {server + steady, ""},
		"missing on both":      {"", ""},
		"below its resolution": {server + `"resolution":0.001,"values":[0,0,0]`, server + `"values":[0,0,0]`},
	} {
		a := judged(t, runOf(t, "a", sides[0], total+steady), runOf(t, "b", sides[1], total+slower), options)
		if a.Verdict != refused || a.Counts[schemas.CellNotApplicable] != 1 || !strings.Contains(strings.Join(a.Warnings, ""), "--gated-metric total-ms") {
			t.Errorf("%s: %s %v %q", name, a.Verdict, a.Counts, a.Warnings)
		}
	}
	if a := judged(t, runOf(t, "a", total+steady), runOf(t, "b", total+`"status":"failed"`), options); a.Verdict != regressed {
		t.Errorf("a failure was hidden by the choice of metric: %s", a.Headline)
	}
}

func TestASideShowsItsTargetsOwnCommit(t *testing.T) {
	run := simulate.Machine{Rand: simulate.Seeded(1), Noise: simulate.Normal, Sigma: 0.01}.Interleaved(1, 5, nil)
	run.Manifest.Commit, run.Manifest.Dirty, run.Manifest.Targets[0].Facts = "head", true, map[string]string{"commit": "base"}
	if a, _ := Targets(run, Options{}); a.Baseline.Commit != "base" || a.Baseline.Dirty || a.Candidate.Commit != "head" {
		t.Errorf("%+v against %+v", a.Candidate.Origin, a.Baseline.Origin)
	}
}

func TestGeomeanCoversOnlySharedCells(t *testing.T) {
	a := judged(t, runOf(t, "a", anchor, steady, `"case":"gone","values":[1e6]`), runOf(t, "b", anchor, steady), Options{})
	if len(a.Geomeans) != 1 || a.Geomeans[0].Cells != 2 || a.Geomeans[0].DeltaPct != 0 {
		t.Errorf("got %+v", a.Geomeans)
	}
}

func TestARunIsJudgedUnderItsOwnBudgetUnlessTold(t *testing.T) {
	run := simulate.Machine{Rand: simulate.Seeded(1), Noise: simulate.Normal, Sigma: 0.005, Factor: func(int) float64 { return 1.05 }}.Interleaved(1, 30, nil)
	run.Manifest.Judging.BudgetPct = new(2.0)
	own, _ := Targets(run, Options{})
	told, _ := Targets(run, Options{Judging: schemas.Judging{BudgetPct: new(8.0)}})
	a, _ := run.Only("a")
	b, _ := run.Only("b")
	if picked := judged(t, a, b, Options{}); own.Verdict != regressed || told.Verdict != pass || !reflect.DeepEqual(picked.Cells, own.Cells) {
		t.Errorf("under its own budget %s, under another %s, with its targets picked %s", own.Verdict, told.Verdict, picked.Verdict)
	}
}

// Whatever the values, the analysis can be written, fits its schema, reads back with encoding/json, and is consistent.
func TestAnyValuesGiveASoundAnalysis(t *testing.T) {
	value := rapid.OneOf(rapid.Float64Range(0.5, 3), rapid.SampledFrom([]float64{0, 1, 1, 2, -1, 1e-300, 1e300, math.NaN()}))
	property.Check(t, func(t *rapid.T) {
		run := simulate.NewRun("r", "a", "b")
		paired, adaptive, exact := rapid.Bool().Draw(t, "paired"), rapid.Bool().Draw(t, "adaptive"), rapid.Bool().Draw(t, "exact")
		unit := rapid.SampledFrom([]string{"s", "ratio", "bytes"}).Draw(t, "unit")
		for cell := range rapid.IntRange(1, 9).Draw(t, "cells") {
			for _, target := range run.Manifest.Labels() {
				values := schemas.Values(rapid.SliceOfN(value, 1, 7).Draw(t, "values"))
				if len(values.Present()) == 0 {
					values[0] = 1
				}
				run.Records = append(run.Records, schemas.Record{Target: target, Case: string(rune('a' + cell)), Metric: "m", Unit: unit,
					Better: schemas.Lower, Values: values, Paired: paired, Adaptive: adaptive, Exact: exact})
			}
		}
		a, err := Targets(run, Options{})
		if err != nil {
			t.Fatal(err)
		}
		roundTrip(t, a, schemas.AnalysisSchema, new(schemas.Analysis))
		roundTrip(t, Summarize(a), schemas.SummarySchema, new(schemas.Summary))
		for _, c := range a.Cells {
			if c.DeltaLowPct != nil && !(*c.DeltaLowPct <= *c.DeltaPct && *c.DeltaPct <= *c.DeltaHighPct) || c.Verdict == schemas.CellRegressed && c.DeltaPct != nil && *c.DeltaPct <= 0 {
				t.Fatalf("inconsistent: %+v", c)
			}
		}
	})
}

func roundTrip(t *rapid.T, value any, schema schemas.Schema, into any) {
	data, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	if faults := schemas.Validate(schema, data); faults != nil {
		t.Fatal(faults)
	}
	if err := stdjson.Unmarshal(data, into); err != nil {
		t.Fatal(err)
	}
}

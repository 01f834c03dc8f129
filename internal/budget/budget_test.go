package budget

import (
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"benchpub/internal/testkit/property"
	"benchpub/schemas"
)

const thresholds = `
[default]
metric = "p50"
budget_pct = 12
floor_ms = 0.5

[op."expand_*"]
budget_pct = 20

[op.expand_1_hop]
budget_pct = 15
concurrency = { 32 = 40.0 }

[op.flaky]
gate = false

[metric.allocs]
budget_pct = 0

[metric.p99]
max = "50 ms"

[[rule]]
case = "search"
params = { ef = 64 }
metric = "recall*"
min = 0.966

[cross-engine.default]
budget_pct = 150
`

func record(name, metric, unit string, params ...any) *schemas.Record {
	r := &schemas.Record{Case: name, Metric: metric, Unit: unit, Better: schemas.Lower}
	for i := 0; i < len(params); i += 2 {
		r.Params = r.Params.With(params[i].(string), params[i+1])
	}
	return r
}

func load(t *testing.T, judging schemas.Judging) *Budgets {
	t.Helper()
	b, err := New(judging, "t.toml")
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func TestEachLimitComesFromItsStrongestRule(t *testing.T) {
	b := load(t, schemas.Judging{Thresholds: thresholds})
	for _, c := range []struct {
		record     *schemas.Record
		pct, floor float64
	}{
		{record("other", "p50", "s"), 12, 0.0005},
		{record("other", "rss", "bytes"), 12, 0},
		{record("expand_hops_5", "p50", "s"), 20, 0.0005},
		{record("expand_1_hop", "p50", "s", "concurrency", 8), 15, 0.0005},
		{record("expand_1_hop", "p50", "s", "concurrency", "32"), 40, 0.0005},
		{record("expand_1_hop", "allocs", "allocs", "concurrency", 32), 0, 0},
	} {
		if got := b.For(c.record); got.Pct != c.pct || got.Floor != c.floor || !got.Gates {
			t.Errorf("%s %s %s: got %+v, want %g%% and %g", c.record.Case, c.record.Params, c.record.Metric, got, c.pct, c.floor)
		}
	}
	if b.For(record("flaky", "p50", "s")).Gates {
		t.Error("gate = false was ignored")
	}
	if got := b.For(record("any", "p99", "s")).Max; got == nil || *got != (Bound{0.05, "s"}) {
		t.Errorf("max is %v", got)
	}
	if b.For(record("search", "recall_at_10", "ratio", "ef", 64)).Min == nil || b.For(record("search", "recall_at_10", "ratio", "ef", 16)).Min != nil {
		t.Error("the rule's parameters were not followed")
	}
}

func TestProfilesAndTheFlag(t *testing.T) {
	if got := load(t, schemas.Judging{Thresholds: thresholds, BudgetProfile: CrossEngine}).For(record("expand_1_hop", "p50", "s")); got.Pct != 150 || got.Floor != 0 {
		t.Errorf("cross-engine inherited from strict: %+v", got)
	}
	b := load(t, schemas.Judging{Thresholds: thresholds, BudgetPct: new(3.0)})
	if b.For(record("other", "p50", "s")).Pct != 3 || b.For(record("expand_1_hop", "p50", "s")).Pct != 15 {
		t.Error("--budget must replace the default, and only that")
	}
}

func TestGatedMetricAloneGates(t *testing.T) {
	b := load(t, schemas.Judging{GatedMetric: "total-ms"})
	total := record("q", "total_p50", "s")
	if total.Context = true; !b.For(total).Gates || b.For(record("q", "server_p50", "s")).Gates {
		t.Error("total-ms must gate total_p50 and nothing else")
	}
}

func TestFaultsAreRefusedWithTheirCause(t *testing.T) {
	for text, want := range map[string]string{
		"[default]\nbudget_pc = 5":                      `t.toml:2: unknown key "budget_pc"; did you mean "budget_pct"?`,
		"[defaults]\nbudget_pct = 5":                    `did you mean "default"?`,
		"[default]\nbudget_pct = -1":                    "[default]: budget_pct must be",
		"[op.a]\nfloor_ms = nan":                        "[op.a]: floor_ms must be",
		"[op.a]\nconcurrency = { 0 = 5 }":               `level "0"`,
		"[op.a]\nconcurrency = { 8 = inf }":             "budget_pct must be",
		"[default]\nmetric = \"p99\"":                   `can only be "p50"`,
		"[metric.p99]\nmax = \"soon\"":                  "max must be a number",
		"[[rule]]\nmin = 1":                             "need a metric",
		"[cross-engine.default]\nbudget_pct = -1":       "in cross-engine",
		"[cross-engine.op.a]\nconcurency = { 1 = 5.0 }": `did you mean "concurrency"?`,
	} {
		if _, err := New(schemas.Judging{Thresholds: text}, "t.toml"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
	for _, text := range []string{"", "[default]\nbudget_pct = 5"} {
		if _, err := New(schemas.Judging{Thresholds: text, BudgetProfile: CrossEngine}, "t.toml"); err == nil {
			t.Errorf("%q: a missing profile fell back", text)
		}
	}
}

func TestPatternsAgreeWithRegularExpressions(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		p, name := rapid.StringMatching(`[ab*/\[]{1,6}`).Draw(t, "pattern"), rapid.StringMatching(`[ab/\[]{0,6}`).Draw(t, "name")
		want := regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(p), `\*`, ".*") + "$").MatchString(name)
		if pattern(p).matches(name) != want {
			t.Fatalf("want %v", want)
		}
	})
}

package vector

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"benchpub/collect/fleet"
	"benchpub/collect/measure"
	"benchpub/collect/vector/best"
	"benchpub/collect/vector/dataset"
	"benchpub/collect/vector/driver"
	"benchpub/internal/stats"
	"benchpub/internal/store"
	"benchpub/schemas"
)

// flawed is the exact scan with its answers, its plan or its row count spoilt.
type flawed struct {
	*driver.Exact
	answer   func(search driver.Search, ids []int32) []int32
	scans    bool
	losesRow bool
}

func (f flawed) Settle(ctx context.Context) (int, error) {
	rows, err := f.Exact.Settle(ctx)
	if f.losesRow {
		rows--
	}
	return rows, err
}

func (f flawed) Searcher(ctx context.Context) (driver.Searcher, error) {
	searcher, err := f.Exact.Searcher(ctx)
	return &flawedSearcher{Searcher: searcher, flaws: f}, err
}

type flawedSearcher struct {
	driver.Searcher
	flaws  flawed
	search driver.Search
}

func (s *flawedSearcher) Prepare(ctx context.Context, search driver.Search) error {
	s.search = search
	search.K *= 2
	return s.Searcher.Prepare(ctx, search)
}

// Search lets the flaw choose from twice as many neighbours as were asked for.
func (s *flawedSearcher) Search(ctx context.Context, query []float32, ids []int32) ([]int32, error) {
	nearest, err := s.Searcher.Search(ctx, query, nil)
	if s.flaws.answer == nil {
		return append(ids, nearest[:min(len(nearest), s.search.K)]...), err
	}
	return append(ids, s.flaws.answer(s.search, nearest)...), err
}

func (s *flawedSearcher) Explain(context.Context, []float32) (driver.Plan, error) {
	return driver.Plan{UsesIndex: !s.flaws.scans}, nil
}

func builtIn(t *testing.T, name string) *Profile {
	t.Helper()
	p, _, err := Profiles().Load(name)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// suiteOf plans a run, which starts and connects to nothing.
func suiteOf(t *testing.T, options Options, specs ...string) (*suite, error) {
	t.Helper()
	t.Setenv("BENCHPUB_CACHE", t.TempDir())
	targets, _ := measure.ParseTargets(specs)
	request := measure.Request{Targets: targets, Log: io.Discard}
	engines, err := fleet.New(request, fleetSuite(), options.Fleet)
	if err != nil {
		t.Fatal(err)
	}
	return newSuite(t.Context(), request, options, engines)
}

func collect(t *testing.T, flaws flawed, phases ...string) *store.Run {
	t.Helper()
	p := builtIn(t, "dev")
	p.Datasets, p.M, p.EFSearch, p.Clients = []string{"clustered-400x8-angular"}, p.OpsM, []int{10, 20, 40}, []int{1, 3}
	p.Queries, p.QueryPool, p.Rounds, p.WindowSeconds, p.SelectivityPct, p.IterativeScan = 5, 20, 2, 0.002, []int{1, 50}, []string{driver.ScanStrict}
	s, err := suiteOf(t, Options{Profile: p, Phases: phases}, "exact")
	if err != nil {
		t.Fatal(err)
	}
	s.embedded = func(set *dataset.Set) driver.Database {
		flaws.Exact = driver.NewExact(set)
		return flaws
	}
	plan, err := s.plan(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	run, err := measure.Run(t.Context(), plan, measure.Options{Results: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	return run
}

// each visits the records of a case and metric, of which there must be so many.
func each(t *testing.T, run *store.Run, name, metric string, count int, holds func(r *schemas.Record) bool) {
	t.Helper()
	for _, r := range run.Records {
		if r.Case == name && r.Metric == metric {
			if count--; !holds(&r) {
				t.Errorf("%s %s %s: %s %v %s", name, r.Params, metric, r.Status, r.Values, r.Detail().Reason)
			}
		}
	}
	if count != 0 {
		t.Errorf("%s %s: %d records too few", name, metric, count)
	}
}

func is(value float64) func(*schemas.Record) bool {
	return func(r *schemas.Record) bool { return r.OK() && stats.Median(r.Values.Present()) == value }
}

func has(status schemas.Status, reason string) func(*schemas.Record) bool {
	return func(r *schemas.Record) bool { return r.Status == status && strings.Contains(r.Detail().Reason, reason) }
}

func requireFinding(t *testing.T, run *store.Run, code string) {
	t.Helper()
	if !slices.ContainsFunc(run.Manifest.Findings, func(f schemas.Finding) bool { return f.Code == code }) {
		t.Errorf("no %s among %v", code, run.Manifest.Findings)
	}
}

func TestExactAnswersHaveFullRecallInEveryPhase(t *testing.T) {
	run := collect(t, flawed{})
	// The 1% filters keep 4 rows, fewer than k, and those 4 are a full answer.
	for name, count := range map[string]int{phaseRecall: 3, phaseConcurrency: 2, caseOpenLoop: 1, phaseFiltered: 4, phaseChurn: 3} {
		each(t, run, name, recall.Name, count, is(1))
	}
	each(t, run, phaseChurn, recallDrift.Name, 3, is(0))
	each(t, run, phaseBuild, indexSize.Name, 2, has(schemas.StatusUnsupported, ""))
	requireFinding(t, run, "recall_above_target")
}

func TestEnginesAreComparedAtTheWidthThatReachesTheTarget(t *testing.T) {
	run := collect(t, flawed{answer: func(search driver.Search, ids []int32) []int32 {
		if search.Width < 27 {
			return ids[2:12]
		}
		return ids[:10]
	}}, phaseRecall, phaseConcurrency)
	each(t, run, phaseConcurrency, chosenWidth.Name, 2, is(27))
	each(t, run, phaseRecall, recall.Name, 3, func(r *schemas.Record) bool {
		return is(0.8)(r) != r.Params.Contains(schemas.Params{}.With(paramWidth, 40))
	})
	each(t, run, phaseRecall, best.Metric, 3, has(schemas.StatusOK, "at ef_search=27 m=6, with a recall of 1.000"))
}

func TestATargetOutOfReachIsInvalid(t *testing.T) {
	run := collect(t, flawed{answer: func(_ driver.Search, ids []int32) []int32 { return ids[5:15] }}, phaseConcurrency)
	each(t, run, phaseConcurrency, qps.Name, 2, has(schemas.StatusInvalid, "recall is 0.500 at the widest"))
	requireFinding(t, run, "recall_not_reached")
}

func TestInvalidPointsAreNeverTheBest(t *testing.T) {
	for code, flaws := range map[string]flawed{
		"index_not_used": {scans: true},
		"short_result":   {answer: func(_ driver.Search, ids []int32) []int32 { return ids[:9] }},
	} {
		run := collect(t, flaws, phaseRecall)
		each(t, run, phaseRecall, qps.Name, 3, has(schemas.StatusInvalid, ""))
		each(t, run, phaseRecall, best.Metric, 3, has(schemas.StatusSkipped, "no valid point"))
		requireFinding(t, run, code)
	}
}

func TestWrongAnswersGetNoSpeed(t *testing.T) {
	wrong := func(reason string) func(*schemas.Record) bool {
		return func(r *schemas.Record) bool {
			return has(schemas.StatusFailed, reason)(r) && r.Detail().Cause == schemas.CauseWrongAnswer && len(r.Values.Present()) == 0
		}
	}
	run := collect(t, flawed{answer: func(search driver.Search, ids []int32) []int32 {
		if search.Filter.Kind == dataset.Uncorrelated {
			return []int32{99}
		}
		return ids[:min(len(ids), 10)]
	}}, phaseFiltered)
	each(t, run, phaseFiltered, qps.Name, 4, func(r *schemas.Record) bool {
		return wrong("filtered out")(r) == r.Params.Contains(schemas.Params{}.With("filter", "uncorrelated"))
	})
	each(t, collect(t, flawed{losesRow: true}, phaseRecall), phaseRecall, qps.Name, 3, wrong("holds 399 rows"))
}

func TestProfilesPrintAsFilesThatReadBack(t *testing.T) {
	for _, name := range Profiles().Names {
		want := builtIn(t, name)
		var text bytes.Buffer
		path := filepath.Join(t.TempDir(), name+".toml")
		if err := Profiles().Print(&text, name); err != nil {
			t.Fatal(name, err)
		}
		if err := os.WriteFile(path, text.Bytes(), 0o644); err != nil {
			t.Fatal(err)
		}
		if got, _, err := Profiles().Load(path); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s read back as %+v, %v", name, got, err)
		}
		if want.Normalized.Settings["mariadb"]["innodb_doublewrite"] != "0" {
			t.Errorf("%s lost the settings that it starts from", name)
		}
	}
}

func TestPassesAreFittedToTheMachine(t *testing.T) {
	p := builtIn(t, "main")
	count := func(n int) (cpus []int) {
		for cpu := range n {
			cpus = append(cpus, cpu)
		}
		return cpus
	}
	large := machine{schemas.Host{Cores: 32, PhysicalCores: 16, MemoryBytes: 100 << 30, SIMD: []string{"avx512f"}}, count(32), count(16)}
	small := machine{schemas.Host{Cores: 4, PhysicalCores: 4, MemoryBytes: 10 << 30, Hybrid: true}, count(4), count(3)}
	dev, two := builtIn(t, "dev"), machine{schemas.Host{Cores: 2, PhysicalCores: 2, MemoryBytes: 4 << 30}, count(2), count(2)}
	none, given := new(fleet.Fleet), &fleet.Fleet{ServerCPUs: []int{0, 1, 2}, ClientCPUs: []int{3}, Memory: 9 << 30}
	for _, c := range []struct {
		got                     *resources
		server, client, threads int
		memory                  int64
		findings                string
	}{
		{resolve(normalized, &p.Normalized, large, 2, none), 8, 4, 1, 16 << 30, ""},
		{resolve(tuned, &p.Tuned, large, 2, none), 28, 4, 8, 60 << 30, "shared_cores"},
		{resolve(normalized, &p.Normalized, small, 2, none), 2, 1, 1, 4 << 30, "clamped"},
		{resolve(tuned, &p.Tuned, machine{Host: small.Host}, 2, none), 0, 0, 4, 6 << 30, "shared_cores clamped"},
		{resolve(normalized, &p.Normalized, small, 2, given), 3, 1, 1, 9 << 30, ""},
		{resolve(normalized, &dev.Normalized, two, 2, none), 1, 1, 1, 1 << 30, ""},
		{resolve(tuned, &dev.Tuned, two, 2, none), 1, 1, 1, 2 << 30, ""},
	} {
		r := c.got
		overlap := slices.ContainsFunc(r.serverCPUs, func(cpu int) bool { return slices.Contains(r.clientCPUs, cpu) })
		if len(r.serverCPUs) != c.server || len(r.clientCPUs) != c.client || overlap || r.buildThreads != c.threads || r.memory != c.memory || codes(r.findings) != c.findings {
			t.Errorf("%+v", *r)
		}
	}
	mariaDB := []*target{{dialect: driver.Lookup("mariadb")}}
	got := codes(machineFindings(large, mariaDB)) + "|" + codes(machineFindings(small, mariaDB)) + "|" + codes(machineFindings(two, nil))
	if got != "|hybrid_cores no_avx512|" {
		t.Error(got)
	}
}

func codes(findings []schemas.Finding) string {
	var all []string
	for _, finding := range findings {
		all = append(all, finding.Code)
	}
	return strings.Join(all, " ")
}

func TestRunningServersBuildTheProfilesIndexes(t *testing.T) {
	p := builtIn(t, "dev")
	p.M, p.Normalized.EFConstruction, p.Tuned.EFConstruction = p.OpsM, []int{100}, []int{100, 200}
	s, err := suiteOf(t, Options{Profile: p}, "postgres://127.0.0.1/bench")
	if err != nil {
		t.Fatal(err)
	}
	var efforts []int
	for _, st := range s.stages {
		efforts = append(efforts, st.index.EFConstruction)
	}
	if !slices.Equal(efforts, []int{0, 100, 200}) || s.stages[2].pass.name != asConfigured {
		t.Errorf("the indexes have ef_construction %v", efforts)
	}
}

func TestAnIndexIsFittedToItsEngineOrRefusedAtOnce(t *testing.T) {
	for _, c := range []struct{ dataset, precision, target, set, want string }{
		{"100x1536-angular", autoPrecision, "pgvector", "", "single 64"},
		{"100x3072-angular", autoPrecision, "pgvector", "", "half 64"},
		{"100x3072-angular", autoPrecision, "mariadb", "", "single "},
		{"100x8-angular", halfPrecision, "mariadb", "", "single "},
		{"100x8-angular", autoPrecision, "postgres://127.0.0.1/b", "precision=half ef_construction=90", "half 90"},
		{"100x3072-angular", singlePrecision, "pgvector", "", "at most 2000 dimensions in single precision, and 4000 with --precision half"},
		{"100x4096-angular", autoPrecision, "pgvector", "", "at most 4000 dimensions, even in half precision"},
		{"100x8-inner_product", autoPrecision, "mariadb", "", "mariadb has no inner_product distance"},
		{"100x8-angular", autoPrecision, "mariadb", "ef_construction=90", "mariadb has no ef_construction"},
		{"100x8-angular", autoPrecision, "postgres://127.0.0.1/b", "work_mem=1GB", "a running server takes only"},
	} {
		p := builtIn(t, "dev")
		p.Datasets, p.Precision = []string{"clustered-" + c.dataset}, c.precision
		s, err := suiteOf(t, Options{Profile: p, Fleet: fleet.Flags{Settings: strings.Fields(c.set)}}, c.target)
		got := fmt.Sprint(err)
		if err == nil {
			settings := s.targets[0].indexSettings(s.stages, s.targets[0].dialect)
			got = settings["precision"] + " " + settings["ef_construction"]
		}
		if err == nil && got != c.want || !strings.Contains(got, c.want) {
			t.Errorf("%+v: %s", c, got)
		}
	}
}

package importer

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"benchpub/internal/testkit"
	"benchpub/internal/textfile"
	"benchpub/schemas"
)

func readCorpus(t *testing.T, path string) *Result {
	t.Helper()
	result, err := ReadPath(testkit.Corpus(t, path), Options{})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestEveryResultFileOfTheCorpusImports(t *testing.T) {
	// These are real outputs that hold no result.
	empty := []string{
		"bencher--bench-zero.txt", "go--benchshort.jsonl", "manifest.json",
		"google--test4_run.json", "google--test4_run0.json", "google--test4_run1.json", "scope_plot--missing.json",
	}
	for pattern, format := range map[string]string{
		"benchmarkdotnet/*": "benchmarkdotnet", "benchstat/*.txt": "go", "go-text/*.*": "go", "go-text/nightly/*": "go", "go-json/*": "go-json",
		"cargo-criterion/*.txt": "cargo", "cargo-criterion/criterion-dir": "criterion", "changepoints/tigerbeetle/*": "nyrkio",
		"falkordb/synthetic-report/*": "falkordb-report", "falkordb/ui-summary/*": "falkordb-summary", "gab-custom/*": "gab", "gab-data-js/*": "gab-history", "histories/*": "gab-history",
		"google-benchmark/*": "google-benchmark", "hyperfine/*": "hyperfine", "jmh/*": "jmh", "k6/*": "k6", "pytest-benchmark/*": "pytest",
	} {
		paths, _ := filepath.Glob(testkit.Corpus(t, pattern))
		if len(paths) == 0 {
			t.Errorf("no file matches %s", pattern)
		}
		for _, path := range paths {
			result, err := ReadPath(path, Options{})
			if (err != nil) != slices.Contains(empty, filepath.Base(path)) {
				t.Errorf("%s: %v", path, err)
			} else if err == nil {
				if source := result.Runs[0].Manifest.Source; source != format || result.Faults != nil && !strings.Contains(path, "boa--") {
					t.Errorf("%s is read as %s, with the faults %q", path, source, result.Faults)
				}
				requireValid(t, result.Runs[0])
				for _, private := range []string{"build-host", "bench-host", "/home/", "@example"} {
					if text, _ := json.Marshal(result.Runs[0]); strings.Contains(string(text), private) {
						t.Errorf("%s keeps %q", path, private)
					}
				}
			}
		}
	}
}

// at follows a path such as "benchmarks/0/real_time" through a JSON file of the corpus.
func at(t *testing.T, file, path string) float64 {
	t.Helper()
	data, err := textfile.ReadFile(testkit.Corpus(t, file))
	var value any
	if err != nil || json.Unmarshal([]byte(strings.TrimPrefix(string(data), "window.BENCHMARK_DATA =")), &value) != nil {
		t.Fatal(file, err)
	}
	for step := range strings.SplitSeq(path, "/") {
		if list, isList := value.([]any); isList {
			index, _ := strconv.Atoi(step)
			value = list[index]
		} else {
			value = value.(map[string]any)[step]
		}
	}
	return value.(float64)
}

func TestCorpusValuesAreThoseOfTheFiles(t *testing.T) {
	for _, want := range []struct {
		file, cell string
		rounds     int
		// The first round is factor times the number at path, or with no path the factor itself.
		path   string
		factor float64
	}{
		{"go-text/perf--suffixarray.bench", "BenchmarkNew/text=opticks/size=100K/bits=32 pkg=index/suffixarray time s lower", 10, "", 4052123e-9},
		{"go-text/gab--go_fiber_duplicate_names_output.txt", "BenchmarkAppendMsgitem pkg=github.com/gofiber/fiber/v3/middleware/csrf throughput bytes/s higher", 1, "", 2678.46e6},
		{"go-text/nightly/Go1.17-opt.20220106T213210.txt", "BenchmarkEthereum_storage build-user-ns/op s lower", 25, "", 27.724431},
		{"go-json/go--bench.jsonl", "BenchmarkFoo time s lower", 1, "", 0},
		{"cargo-criterion/bencher--bench-issue_390.txt", "bleu::benchmark::bench_batch_bleu time s lower", 1, "", 13967756.30e-9},
		{"cargo-criterion/bencher--criterion-many.txt", "file time s lower", 1, "", 323.90e-12},
		{"cargo-criterion/bencher--criterion-dogfood.txt", "Adapter::Magic (Rust) time s lower", 1, "", 14.726e-6},
		{"google-benchmark/gab--googlecpp_output.json", "fib_10 time s lower", 1, "benchmarks/0/real_time", 1e-9},
		{"google-benchmark/scope_plot--NUMA_Memcpy.json", "NUMA_Memcpy_GPUToHost/8/0/0/manual_time bytes_per_second bytes/s higher", 5, "benchmarks/0/bytes_per_second", 1},
		{"pytest-benchmark/gab--pytest_output.json", "bench.py::test_fib_10 time s lower", 1, "benchmarks/0/stats/median", 1},
		{"jmh/gab--jmh_output_2.json", "org.openjdk.jmh.samples.JMHSample_01_HelloWorld.wellHelloThere paramA=17 paramB=33 throughput ops/s higher", 3, "0/primaryMetric/rawData/0/0", 1},
		{"jmh/scala-serialization--7728de7.json", "com.komanov.serialization.jmh.BooPickleBenchmark.both_events_1k threads=2 time s lower", 5, "0/primaryMetric/rawData/0/0", 1e-9},
		{"hyperfine/bencher--hyperfine-one.json", "sleep 0.01 time s lower", 214, "results/0/times/0", 1},
		{"benchmarkdotnet/bencher--dot_net-memory.json", "BenchmarkDotNet.Samples.Memory.AllocEmptyList time s lower", 3, "Benchmarks/0/Statistics/OriginalValues/0", 1e-9},
		{"benchmarkdotnet/bencher--dot_net-two.json", "BenchmarkDotNet.Samples.Intro.IntroJsonExport.Sleep10 time s lower", 1, "Benchmarks/0/Statistics/Median", 1e-9},
		{"k6/k6-reporter--simple.json", "http_req_duration p95 s lower", 1, "metrics/http_req_duration/values/p(95)", 1e-3},
		{"gab-custom/gab--customSmallerIsBetter_output2.json", "Binary file time s lower", 1, "3/value", 1e-9},
		{"gab-data-js/hyper--data.js", "hello_world_16 time s lower", 1, "entries/pipeline/0/benches/0/value", 1e-9},
		{"gab-data-js/canoto--data.js", "BenchmarkTag/1 time s lower", 10, "entries/My Project Go Benchmark/0/benches/0/value", 1e-9},
		{"changepoints/tigerbeetle/nyrkio--tigerbeetle.json", "load_accepted throughput tx/s higher", 1, "184/metrics/0/value", 1},
		{"falkordb/synthetic-report/sample-replay-report-e5a9b21.json", "expand_1_hop cache=uncached concurrency=4 server_p50 s lower", 1, "operations/expand_1_hop/levels/1/uncached/metrics/server_ms/median", 1e-3},
		{"falkordb/ui-summary/neo4j_vs_falkordb_1769529319.json", "aggregate_age mps=200 nodes=1632803 parallel=10 latency_p50 s lower", 1, "runs/0/result/histogram_for_type/aggregate_age/4", 1e-3},
		{"falkordb/ui-summary/neo4j_vs_falkordb_1769529319.json", "mixed mps=200 nodes=1632803 parallel=10 latency_p99 s lower", 1, "", 292.86e-3},
	} {
		value := want.factor
		if want.path != "" {
			value *= at(t, want.file, want.path)
		}
		records := readCorpus(t, want.file).Runs[0].Records
		i := slices.IndexFunc(records, func(r schemas.Record) bool {
			return strings.Replace(strings.Join([]string{r.Case, r.Params.String(), r.Metric, r.Unit, string(r.Better)}, " "), "  ", " ", 1) == want.cell
		})
		if i < 0 {
			t.Errorf("%s has no %s", want.file, want.cell)
		} else if got := records[i].Values; len(got) != want.rounds || !near(got[0], value) {
			t.Errorf("%s: %s has %d rounds from %v, want %d from %v", want.file, want.cell, len(got), got[0], want.rounds, value)
		}
	}
}

func TestCriterionSamplesAgreeWithItsOwnCSV(t *testing.T) {
	raw, err := os.ReadFile(testkit.Corpus(t, "cargo-criterion/criterion-dir/Fibonacci/Iterative/new/raw.csv"))
	if err != nil {
		t.Fatal(err)
	}
	samples := readCorpus(t, "cargo-criterion/criterion-dir").Runs[0].Records[0].Detail().Samples
	rows := strings.Fields(string(raw))[1:]
	for i, row := range rows {
		cells := strings.Split(row, ",")
		nanos, _ := strconv.ParseFloat(cells[3], 64)
		iterations, _ := strconv.ParseFloat(cells[4], 64)
		if len(samples) != len(rows) || !near(samples[i], nanos/iterations/1e9) {
			t.Fatalf("sample %d of %d disagrees with %s", i, len(samples), row)
		}
	}
}

func TestHyperHistoryHasARunForEachEntry(t *testing.T) {
	runs := readCorpus(t, "gab-data-js/hyper--data.js").Runs
	first := runs[0].Manifest
	if len(runs) != 879 || first.Commit != "af96ddf008540ca4799381efb16a74af4dc3db28" || first.StartedAt.UnixMilli() != 1605571384450 {
		t.Errorf("%d runs, the first %+v", len(runs), first)
	}
}

func TestBoaHistoryLosesOnlyItsNamelessEntries(t *testing.T) {
	result := readCorpus(t, "histories/boa--data.js")
	last := result.Runs[len(result.Runs)-1]
	if len(result.Runs) != 84 || len(last.Records) != 30 || last.Manifest.Suite != "cargo" || !strings.Contains(result.Faults[0], "no name") {
		t.Errorf("%d runs, the last with %d records of %s; faults %q", len(result.Runs), len(last.Records), last.Manifest.Suite, result.Faults)
	}
}

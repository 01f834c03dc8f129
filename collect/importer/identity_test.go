package importer

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"benchpub/internal/testkit/property"
	"benchpub/schemas"
)

// gated spells the records that could decide a verdict.
func gated(t rapid.TB, text string) (lines []string) {
	t.Helper()
	for _, r := range readText(t, text, Options{}).Runs[0].Records {
		if r.Gates() {
			lines = append(lines, fmt.Sprint(r.Case, " ", r.Params, " ", r.Metric, " ", r.Values))
		}
	}
	return lines
}

func requireAlike(t rapid.TB, texts ...string) {
	t.Helper()
	want := gated(t, texts[0])
	for _, text := range texts[1:] {
		if got := gated(t, text); !slices.Equal(got, want) {
			t.Fatalf("%q from\n%s\nbut %q from\n%s", got, text, want, texts[0])
		}
	}
}

func TestGoogleBenchmarkGivesTheSameRoundsInEachFormat(t *testing.T) {
	names := rapid.SampledFrom([]string{"BM_a", "BM_a_mean", "BM_a_median", "BM_a_stddev", "BM_a_cv", "BM_b<int, 2>/8", "BM_mean"})
	property.Check(t, func(t *rapid.T) {
		var rows []string
		csv, console := "name,iterations,real_time,cpu_time,time_unit\n", "Benchmark   Time   CPU   Iterations\n"
		write := func(name string, iterations, time int, members string) {
			rows = append(rows, fmt.Sprintf(`{"name":%q,%s,"real_time":%d,"time_unit":"ns"}`, name, members, time))
			csv += fmt.Sprintf("%q,%d,%d,1,ns\n", name, iterations, time)
			console += fmt.Sprintf("%s   %d ns   1 ns   %d\n", name, time, iterations)
		}
		repetitions := rapid.IntRange(1, 3).Draw(t, "repetitions")
		for family, name := range rapid.SliceOfN(names, 1, 6).Draw(t, "names") {
			members := fmt.Sprintf(`"family_index":%d,"run_name":%q,"run_type":`, family, name)
			for range repetitions {
				write(name, 1000+family, rapid.IntRange(100, 999).Draw(t, "time"), members+`"iteration"`)
			}
			for _, aggregate := range []string{"mean", "median", "stddev", "cv"} {
				if repetitions > 1 {
					write(name+"_"+aggregate, repetitions, 5, members+`"aggregate"`)
				}
			}
		}
		requireAlike(t, `{"benchmarks":[`+strings.Join(rows, ",")+"]}", csv, console)
	})
}

func TestJMHGivesTheSameScoresInEachFormat(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		var rows []string
		csv := "Benchmark,Mode,Threads,Samples,Score,Score Error (99.9%),Unit,Param: kind\n"
		console := fmt.Sprintf("%-12s%12s%8s  Cnt  Score  Error  Units\n", "Benchmark", "(kind)", "Mode")
		for i, kind := range rapid.SliceOfN(rapid.SampledFrom([]string{"16", "two words", "avgt", "é", "1.50"}), 1, 4).Draw(t, "kinds") {
			mode := rapid.SampledFrom([]string{"thrpt", "avgt", "sample", "ss"}).Draw(t, "mode")
			name, score := "B.run"+strconv.Itoa(i), float64(rapid.IntRange(1, 1e7).Draw(t, "score"))/1e3
			unit := map[bool]string{true: "ops/ms", false: "us/op"}[mode == "thrpt"]
			rows = append(rows, fmt.Sprintf(`{"benchmark":%q,"mode":%q,"params":{"kind":%q},"primaryMetric":{"score":%v,"scoreUnit":%q}}`,
				name, mode, kind, score, unit))
			csv += fmt.Sprintf("%s,%s,1,5,%f,NaN,%s,%s\n", name, mode, score, unit, kind)
			margin := rapid.SampledFrom([]string{"5  %.3f ± 0.100", "2  %.3f", "%.3f"}).Draw(t, "margin")
			console += fmt.Sprintf("%-12s%12s%8s    "+margin+"  %s\n", name, kind, mode, score, unit)
		}
		requireAlike(t, "["+strings.Join(rows, ",")+"]", csv, console)
	})
}

func TestBenchmarkDotNetGivesTheSameCellsInEachFormat(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		var rows []string
		csv, markdown := "Method,Job,Runtime,Size,Mean,Allocated\n", "| Method | Job | Runtime | Size | Mean | Allocated |\n|--|--|--|--|--|--|\n"
		id := rapid.StringMatching(`Job-[A-Z]{6}`)
		runtimes := rapid.IntRange(1, 3).Draw(t, "runtimes")
		for _, size := range rapid.SliceOfNDistinct(rapid.IntRange(1, 99), 1, 3, rapid.ID).Draw(t, "sizes") {
			for runtime := range runtimes {
				mean, kilobytes := rapid.IntRange(1, 999).Draw(t, "mean"), rapid.IntRange(0, 3).Draw(t, "kilobytes")
				rows = append(rows, fmt.Sprintf(`{"DisplayInfo":"C.Run: %s(Runtime=.NET %d) [Size=%[3]d]","Method":"Run","Parameters":"Size=%[3]d",`+
					`"Statistics":{"Mean":%d},"Memory":{"BytesAllocatedPerOperation":%d}}`, id.Draw(t, "id"), runtime, size, mean, 1024*kilobytes))
				csv += fmt.Sprintf("Run,%s,.NET %d,%d,%d.0 ns,%d KB\n", id.Draw(t, "id"), runtime, size, mean, kilobytes)
				allocated := strings.Replace(strconv.Itoa(kilobytes)+" KB", "0 KB", "-", 1)
				markdown += fmt.Sprintf("| **Run** | %s | .NET %d | %d | **%d.0 ns** | %s |\n", id.Draw(t, "id"), runtime, size, mean, allocated)
			}
		}
		requireAlike(t, `{"HostEnvironmentInfo":{},"Benchmarks":[`+strings.Join(rows, ",")+"]}", csv, markdown)
	})
}

func TestAPrefixOnEveryLineChangesNothing(t *testing.T) {
	logs := []string{
		"goos: linux\npkg: ex/a\nBenchmarkGet-4 \t 10 \t 100 ns/op\nPASS\npkg: ex/b\nBenchmarkGet-4 \t 10 \t 900 ns/op\nPASS\n",
		"running 1 test\ntest parse ... bench:   100 ns/iter (+/- 1)\ntest result: ok. 0 passed\n",
		"Benchmarking parse: Warming up for 3.0000 s\nparse   time:   [1.0 ms 1.1 ms 1.2 ms]\n",
		"Benchmark   Time   CPU   Iterations\nBM_a   120 ns   119 ns   5000\n",
		"Benchmark  Mode  Cnt  Score   Error  Units\nB.run      avgt    5  1.250 ± 0.100  us/op\n",
		"BenchmarkDotNet v0.14.0, Ubuntu\n| Method | Mean |\n|---|---|\n| Run | 12 ns |\n",
	}
	for _, prefix := range []string{
		"[CI/bench]   | ", "api:bench: ", "[12:00:0N] :\t [Step 1/2] ", "3: ", "      +bench | ", `Step #1 - "bench": `, "Jan 04 18:55:5N ",
		"2027-01-02T10:00:0N.1234567Z ", "2027-01-02T10:00:0NZ api:bench: ", "web-1  | ", "#8 1.N ",
	} {
		for _, log := range logs {
			prefixed := ""
			for i, line := range slices.Collect(strings.Lines(log)) {
				prefixed += strings.Replace(prefix, "N", strconv.Itoa(i), 1) + line
			}
			requireAlike(t, log, prefixed)
		}
	}
}

func TestNumbersNeverChangeWhatAColumnIs(t *testing.T) {
	headings := rapid.SampledFrom([]string{"entropy", "threads", "param:keys", "metric:loss", "ignore:pid", "run", "score", "rss_mb", "error"})
	number := rapid.SampledFrom([]string{"1", "120", "120.5", "0.25", "1000.0", "3e6"})
	property.Check(t, func(t *rapid.T) {
		header := rapid.SliceOfNDistinct(headings, 1, 4, rapid.ID).Draw(t, "header")
		shape := func() string {
			row := rapid.SliceOfN(number, len(header), len(header)).Draw(t, "row")
			text := "name," + strings.Join(header, ",") + ",time_ms\npack," + strings.Join(row, ",") + ",5\n"
			result, err := Read(strings.NewReader(text), "input", Options{})
			if err != nil {
				question, _, _ := strings.Cut(err.Error(), ", which holds")
				return question
			}
			var names []string
			for _, r := range result.Runs[0].Records {
				names = append(names, r.Metric)
				for _, p := range r.Params {
					names = append(names, p.Name)
				}
			}
			return strings.Join(names, " ")
		}
		if first, second := shape(), shape(); first != second || strings.Contains(first, "what is") != slices.Contains(header, "entropy") {
			t.Fatalf("%q, and then %q", first, second)
		}
	})
}

func TestManyCellsStayApartAndFindTheirRounds(t *testing.T) {
	const cases = 20_000
	var table strings.Builder
	table.WriteString("name,threads,time (s)\n")
	for round := range 2 {
		for i := range cases {
			fmt.Fprintf(&table, "c%d,%d,%d\n", i/4, i%4, i+round)
		}
	}
	records := readText(t, table.String(), Options{}).Runs[0].Records
	for i, r := range records {
		if len(records) != cases || !slices.Equal(r.Values, schemas.Values{float64(i), float64(i + 1)}) {
			t.Fatalf("record %d of %d has %v", i, len(records), r.Values)
		}
	}
}

func TestAnOutputThatIsNotReadNamesTheWayToOneThatIs(t *testing.T) {
	for text, want := range map[string]string{
		"Benchmark 1: sleep 1\n  Time (mean ± σ):  1.0 s ± 0.1 s    [User: 1 ms, System: 1 ms]\n":                   "--export-json",
		"goos: linux\ngoarch: amd64\n  │ old.txt │\n  │ sec/op │\nGet-4   100.0n ± 1%\n":                            "benchstat",
		"Name (time in ns)   Min   Max   Median   IQR   Outliers\ntest_load   126.6857 (1.0)   29,309.2857 (1.0)\n": "--benchmark-json",
		"iteration_duration...: avg=1.2ms min=1ms med=1.1ms\n":                                                      "--summary-export",
		"metric_name,timestamp,metric_value,check\niteration_duration,1799089283,1.2,\n":                            "--summary-export",
		`{"type":"Metric","data":{"name":"iterations","type":"counter","contains":"default"}}`:                      "--summary-export",
		"group,function,value,sample_measured_value,unit,iteration_count\nfib,rec,,1200.0,ns,10\n":                  "target/criterion",
		`{"mean":{"confidence_interval":{"confidence_level":0.95},"point_estimate":3}}`:                             "target/criterion",
		"Target,Target_Namespace,Target_Type,Measurement_Nanoseconds\nC.Run,Ns,C,120\n":                             "--exporters",
		"Running 10s test @ http://127.0.0.1:8080\n  Latency   1.20ms  0.3ms\nRequests/sec:  9000.00\n":             "wrk",
	} {
		if _, err := Read(strings.NewReader(text), "input", Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestPytestIDsLoseTheirSecretsAlikeInEachFormat(t *testing.T) {
	json := `{"machine_info":{},"benchmarks":[{"fullname":"t.py::test_login[frob-x7Kq]","params":{"codec":"frob","password":"x7Kq"},` +
		`"stats":{"median":2}}]}`
	requireAlike(t, json, "name,param:codec,param:password,median,iqr,outliers\nt.py::test_login[frob-x7Kq],frob,x7Kq,2,0,0;0\n")
	if got := gated(t, json)[0]; !strings.HasPrefix(got, "t.py::test_login[frob-[hidden:") {
		t.Errorf("got %q", got)
	}
}

func TestMicrosecondsSurviveALegacyCodePage(t *testing.T) {
	log := func(unit string) string {
		return strings.ReplaceAll("Benchmarking parse: Analyzing\nparse   time:   [1.0 us 1.1 us 1.2 us]\n", "us", unit)
	}
	requireAlike(t, log("µs"), log("\xb5s"), log("┬╡s"), log("Âµs"))
}

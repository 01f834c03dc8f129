package importer

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"pgregory.net/rapid"

	"benchpub/internal/stats"
	"benchpub/internal/testkit/property"
	"benchpub/schemas"
)

// timing is a benchmark that each of a tool's formats must give back.
type timing struct {
	name  string
	nanos float64
}

// layout writes timings as a tool does. In item, %[1]s is the name, and %[2] to %[5] the time
// in nanoseconds, milliseconds and seconds, and its inverse.
type layout struct{ format, head, item, separator, tail string }

func (l layout) write(timings []timing) string {
	var items []string
	for _, t := range timings {
		items = append(items, fmt.Sprintf(l.item, t.name, t.nanos, t.nanos/1e6, t.nanos/1e9, 1e9/t.nanos))
	}
	return l.head + strings.Join(items, l.separator) + l.tail
}

func toolLayouts() [][]layout {
	rule := func(of string) string { return strings.Repeat(of, 79) + "\n" }
	return [][]layout{
		{
			{"vitest", `{"files":[{"filepath":"/a/x.bench.ts","groups":[{"fullName":"x.bench.ts > all","benchmarks":[`,
				`{"name":%[1]q,"median":%[3]v,"mean":9}`, ",", "]}]}]}"},
			{"vitest", `{"testResults":[{"name":"/b/x.bench.ts","assertionResults":[{"title":"all","benchmarks":[{"tasks":[`,
				`{"name":%[1]q,"latency":{"p50":%[3]v,"mean":9}}`, ",", "]}]}]}]}"},
		},
		{
			{"tinybench", "[", `{"name":%[1]q,"result":{"period":9,"latency":{"p50":%[3]v,"mean":9}}}`, ",", "]"},
			{"tinybench", "[", `{"Task name":%[1]q,"Latency avg (ns)":"9 ± 1%%","Latency med (ns)":"%[2]v ± 1"}`, ",", "]"},
			{"tinybench-table", "│ (index) │ Task name │ Latency med (ns) │\n", "│ 0 │ '%[1]s' │ '%[2]v ± 1' │\n", "", "└─┘\n"},
		},
		{
			{"benchmarkjs", "", "%[1]s x %[5]f ops/sec ±1.00%% (9 runs sampled)\n", "", ""},
			{"benchmarkjs-json", "[", `{"name":%[1]q,"hz":%[5]v,"stats":{"rme":1},"times":{"period":9}}`, ",", "]"},
		},
		{
			{"catch2", "<Catch2TestRun name=\"t\">\n<TestCase name=\"all\">",
				`<BenchmarkResults name=%[1]q><mean value="%[2]v"/></BenchmarkResults>`, "\n", "</TestCase></Catch2TestRun>"},
			{"catch2-console", rule("-") + "all\n" + rule("-") + "t.cpp:1\n" + rule(".") +
				"benchmark name  samples  iterations  estimated\n" + rule("-"),
				"printed\n%[1]s   100   5   9 ms\n  %[2]v ns  1 ns  9 s\n  1 ns  1 ns  1 ns\n\n", "", "All tests passed\n"},
		},
		{
			{"nanobench", `{"results":[`, `{"title":"all","name":%[1]q,"unit":"op","batch":1,"median(elapsed)":%[4]v}`, ",", "]}"},
			{"nanobench-csv", "title;name;unit;batch;elapsed\n", "all;%[1]q;op;1;%[4]v\n", "", ""},
			{"nanobench-console", "| ns/op | op/s | err% | total | all\n", "| %[2]f | %[5]f | 1%% | 1 | `%[1]s`\n", "", ""},
		},
		{{"deno", `{"runtime":"","cpu":"","benches":[`,
			`{"origin":"file:///x.ts","name":%[1]q,"results":[{"ok":{"avg":%[2]v}}]}`, ",", "]}"}},
		{{"mitata", `{"benchmarks":[`, `{"alias":"","runs":[{"name":%[1]q,"stats":{"p50":%[2]v,"avg":9}}]}`, ",", "]}"}},
		{{"pyperf", `{"version":"1.0","benchmarks":[`, `{"metadata":{"name":%[1]q},"runs":[{"values":[%[4]v]}]}`, ",", "]}"}},
		{{"codspeed", `{"creator":{"name":""},"instrument":{"type":"walltime"},"benchmarks":[`,
			`{"uri":%[1]q,"stats":{"median_ns":%[2]v}}`, ",", "]}"}},
	}
}

func TestEachBenchmarkKeepsItsTimeAndIdentityInEveryFormatOfItsTool(t *testing.T) {
	draw := rapid.Custom(func(t *rapid.T) timing {
		name := rapid.SampledFrom([]string{"a", "a #2", "b x 2", "sort 10 20", "5 ns", "é (x)", "a::b", "1,5"}).Draw(t, "name")
		return timing{name, float64(rapid.IntRange(1, 999999).Draw(t, "nanos"))}
	})
	property.Check(t, func(t *rapid.T) {
		timings := rapid.SliceOfN(draw, 1, 5).Draw(t, "timings")
		for _, layouts := range toolLayouts() {
			var first []string
			for _, l := range layouts {
				text := l.write(timings)
				run := readText(t, text, Options{}).Runs[0]
				if run.Manifest.Source != l.format || len(run.Records) != len(timings) {
					t.Fatalf("read as %s, with %d records:\n%s", run.Manifest.Source, len(run.Records), text)
				}
				var cells []string
				for i, r := range run.Records {
					want := timings[i].nanos / 1e9
					if r.Better == schemas.Higher {
						want = 1 / want
					}
					if len(r.Values) != 1 || !near(r.Values[0], want) || !strings.Contains(r.Case, timings[i].name) {
						t.Fatalf("%q has %v, want %v, from\n%s", r.Case, r.Values, want, text)
					}
					cells = append(cells, r.CellKey())
				}
				if first == nil {
					first = cells
				} else if !slices.Equal(cells, first) {
					t.Fatalf("%s gives %q, and %s %q", l.format, cells, layouts[0].format, first)
				}
			}
		}
	})
}

// loadTests writes the same requests in each load tool's formats. Times are in milliseconds.
func loadTests(good, bad []float64) map[string]string {
	all := slices.Sorted(slices.Values(slices.Concat(good, bad)))
	at := func(percent int) float64 { return all[min(len(all)*percent/100, len(all)-1)] }
	files := map[string]string{"hey-csv": "response-time,DNS+dialup,status-code\n", "jmeter": "timeStamp,elapsed,label,success\n"}
	counts := map[float64]int{}
	for i, time := range slices.Concat(good, bad) {
		files["hey-csv"] += fmt.Sprintf("%v,0,%d\n", time/1000, map[bool]int{true: 200, false: 503}[i < len(good)])
		files["jmeter"] += fmt.Sprintf("1700000000000,%v,a,%t\n", time, i < len(good))
		counts[time]++
	}
	var histogram []string
	for time, count := range counts {
		histogram = append(histogram, fmt.Sprintf(`"%v":%d`, time, count))
	}
	files["locust"] = fmt.Sprintf(`[{"name":"a","num_requests":%d,"num_failures":%d,"response_times":{%s}}]`,
		len(all), len(bad), strings.Join(histogram, ","))
	files["locust-csv"] = fmt.Sprintf("Type,Name,Request Count,Failure Count,Median Response Time,Max Response Time,66%%,75%%\n"+
		"GET,a,%d,%d,%v,%v,%v,%v\n", len(all), len(bad), at(50), at(100), at(66), at(75))
	files["hey"] = fmt.Sprintf("Summary:\nTotal: 1 secs\nSlowest: %v secs\nResponse time histogram:\nLatency distribution:\n"+
		"50%% in %v secs\n75%% in %v secs\nStatus code distribution:\n[200] %d responses\n[503] %d responses\n",
		at(100)/1000, at(50)/1000, at(75)/1000, len(good), len(bad))
	return files
}

func TestFailedRequestsNeverMakeALoadTestFaster(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		// Evenly spread times, between whose percentiles a straight line is right to within a step or two.
		good := make([]float64, rapid.IntRange(50, 100).Draw(t, "good"))
		for i := range good {
			good[i] = float64(100 + i)
		}
		bad := slices.Repeat([]float64{1}, rapid.IntRange(0, 120).Draw(t, "bad"))
		for format, text := range loadTests(good, bad) {
			run := readText(t, text, Options{}).Runs[0]
			time, success := run.Records[0], run.Records[1]
			if run.Manifest.Source != format || !near(success.Values[0], float64(len(good))/float64(len(good)+len(bad))) {
				t.Fatalf("read as %s, with a success rate of %v:\n%s", run.Manifest.Source, success.Values, text)
			}
			if len(bad) >= len(good) {
				if time.Status != schemas.StatusFailed {
					t.Fatalf("%s: half failed, and the status is %s", format, time.Status)
				}
			} else if math.Abs(time.Values[0]*1000-stats.Median(good)) > 2 || time.Detail().Errors != int64(len(bad)) {
				t.Fatalf("%s: got %v with %d errors, want %v ms", format, time.Values, time.Detail().Errors, stats.Median(good))
			}
		}
	})
}

func TestDivanTreeIsReadWithoutItsIndentation(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		log := "root  fastest │ slowest │ median │ mean │ samples │ iters\n"
		var want []string
		var grow func(path, indent string)
		grow = func(path, indent string) {
			names := rapid.SliceOfNDistinct(rapid.SampledFrom([]string{"a", "a  b", "a  c", "3 ns"}), 1, 3, rapid.ID).Draw(t, "names")
			for i, name := range names {
				branch, below := "├─ ", "│  "
				if i == len(names)-1 {
					branch, below = "╰─ ", "   "
				}
				if strings.Count(path, "::") < 3 && rapid.Bool().Draw(t, "group") {
					log += indent + branch + name + "    │  │  │  │  │\n"
					grow(path+"::"+name, indent+below)
					continue
				}
				want = append(want, path+"::"+name)
				log += fmt.Sprintf("%s%s%s  1 ns │ 9 s │ %d s │ 9 s │ 1 │ 1\n", indent, branch, name, len(want))
				log += indent + below + "  1 MB/s │ 1 MB/s │ 1 MB/s │ 1 MB/s │  │\n"
			}
		}
		grow("root", "")
		run := readText(t, log, Options{}).Runs[0]
		var got []string
		for i, r := range run.Records {
			if slices.Equal(r.Values, schemas.Values{float64(i + 1)}) {
				got = append(got, r.Case)
			}
		}
		if !slices.Equal(got, want) || run.Manifest.Truncated {
			t.Fatalf("got %q from\n%s", got, log)
		}
	})
}

// A tool that is killed leaves its output cut at any byte.
func TestOutputCutAnywhereGivesNoWrongValue(t *testing.T) {
	for format, name := range map[string]string{
		"benchmarkjs": "out.txt", "tinybench-table": "v3.txt", "catch2-console": "ctest.txt", "nanobench-console": "out.txt",
		"cargo": "harnesses/again.txt", "pgbench": "connect.txt", "hey": "ok.txt",
	} {
		// A name with backticks of its own can be cut to another that is valid.
		text, _, _ := strings.Cut(sample(t, format, name), "`a|b")
		whole := map[string]schemas.Values{}
		for _, r := range readText(t, text, Options{}).Runs[0].Records {
			whole[r.CellKey()] = r.Values
		}
		for end := range len(text) {
			result, err := Read(strings.NewReader(text[:end]), "input", Options{Format: format})
			if err != nil {
				continue
			}
			for _, r := range result.Runs[0].Records {
				if r.OK() && !slices.Equal(r.Values, whole[r.CellKey()]) {
					t.Errorf("%s cut after %q: %s of %q is %v", format, text[max(end-40, 0):end], r.Metric, r.Case, r.Values)
				}
			}
		}
	}
}

func TestJSONThatALogMerelyPrintsIsNotItsResult(t *testing.T) {
	log := "starting\n" + `{"name":"setting","value":3}` + strings.Repeat("\nwaiting", 60) + "\nBenchmarkA 1 2 ns/op\n"
	if source := readText(t, log, Options{}).Runs[0].Manifest.Source; source != "go" {
		t.Errorf("read as %s", source)
	}
}

func TestToolsContinueTheirHistoryFromTheAction(t *testing.T) {
	for tool, c := range map[string]struct{ bench, format, sample string }{
		"benchmarkjs": {`{"name":"Array#join","value":43000,"range":"±1.2%","unit":"ops/sec"}`, "benchmarkjs", "out.txt"},
		"catch2":      {`{"name":"fib 10","value":0.2,"range":"± 19","unit":"us"}`, "catch2", "out.xml"},
		"julia":       {`{"name":"arrays/sort","value":3700,"unit":"ns"}`, "julia", "median.json"},
	} {
		history := fmt.Sprintf(`window.BENCHMARK_DATA = {"entries":{"All":[{"date":1,"tool":%q,"benches":[%s]}]}}`, tool, c.bench)
		past := readText(t, history, Options{}).Runs[0].Records[0]
		continues := func(r schemas.Record) bool {
			return r.CellKey() == past.CellKey() && r.Unit == past.Unit && r.Better == past.Better
		}
		if !slices.ContainsFunc(readText(t, sample(t, c.format, c.sample), Options{}).Runs[0].Records, continues) {
			t.Errorf("%s: nothing continues %q in %s", tool, past.CellKey(), past.Unit)
		}
	}
}

func TestManualListsEveryFormat(t *testing.T) {
	manual, err := os.ReadFile("../../docs/formats.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range Formats() {
		if !strings.Contains(string(manual), "`"+name+"`") {
			t.Errorf("docs/formats.md lacks %s", name)
		}
	}
}

func sample(t *testing.T, format, name string) string {
	files := inputs(t, format)
	return string(files[slices.IndexFunc(files, func(f txtar.File) bool { return f.Name == name })].Data)
}

package importer

import (
	"errors"
	"regexp"
	"sync"

	"benchpub/collect/importer/draft"
)

// lookalikes are outputs of known tools that are not read, and could pass for a table or for
// another tool's file. Each is refused with the way to a file that is read.
func lookalikes() []format {
	refuse := func(what, remedy string) func(*draft.Input) error {
		return func(in *draft.Input) error {
			return in.Wrap(errors.New("it is " + what + ", which benchpub does not read: " + remedy))
		}
	}
	byLine := func(pattern, what, remedy string) format {
		// Most commands never get this far, and need not wait for the compiler.
		compiled := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("^(?:" + pattern + ")") })
		return format{hint: func(line []byte) bool { return compiled().Match(line) }, read: refuse(what, remedy)}
	}
	byKeys := func(keys, what, remedy string) format {
		return format{keys: []string{keys}, read: refuse(what, remedy)}
	}
	const k6 = "run k6 with --summary-export out.json"
	const criterion = "name the folder target/criterion, or save what cargo bench prints"
	const own = "write its figures as a table, as in case,metric,unit,value"
	const locust = "name the file PREFIX_stats.csv that locust --csv PREFIX writes"
	const jmeter = "run jmeter with -l results.jtl -Jjmeter.save.saveservice.output_format=csv"
	return []format{
		byLine(`Time \((?:mean|abs) |Benchmark #?1: `, "hyperfine's console output", "run hyperfine with --export-json out.json"),
		byLine(`│.* vs base +│`, "benchstat's summary", "name the files that benchstat read"),
		byLine(`Name \(time in \S+\) `, "pytest-benchmark's console table", "run pytest with --benchmark-json out.json"),
		byLine(`(?:\S+ )?(?:http_req|iteration)_duration\.\.\.`, "k6's console summary", k6),
		byLine(`metric_name[,;\t]timestamp[,;\t]metric_value`, "k6's CSV of single samples", k6),
		byKeys("type+data/contains", "k6's JSON of single samples", k6),
		byKeys("results/metrics/contains", "k6's machine-readable summary", k6+" --new-machine-readable-summary=false"),
		byLine(`group[,;\t]function[,;\t]value[,;\t]`, "one of Criterion's raw.csv files", criterion),
		byKeys("mean/confidence_interval", "one of Criterion's estimates.json files", criterion),
		byKeys("reason+report_directory", "cargo-criterion's JSON", criterion),
		byLine(`Target[,;\t]Target_Namespace[,;\t]`, "BenchmarkDotNet's CSV of single measurements", "run it with --exporters fulljson"),
		byLine(`name +hz +min +max +mean `, "vitest's console table",
			"run vitest bench with --reporter=json --outputFile=out.json, or before vitest 5 with --outputJson out.json"),
		byKeys("latency/moe+throughput/moe", "tinybench's statistics without the names of their tasks",
			"write JSON.stringify(bench.table()), or run vitest bench with --reporter=json --outputFile=out.json"),
		byLine(`benchmark +avg \(min`, "mitata's console table", "call run({format: 'json'})"),
		byLine(`\|? ?benchmark[ |]+time(?:/iter)? \(avg\)`, "the console table of deno bench or an early mitata",
			"run deno bench --json, or call mitata 1 with run({format: 'json'})"),
		byKeys("0/stats/rme", "a whole suite of benchmark.js", "write JSON.stringify(suite.map(b => b))"),
		byLine(`(?:.+: )?Mean \+- std dev: `, "pyperf's console output", "run it with -o out.json"),
		byLine(`· Running \d+ total benchmarks`, "asv's console output", "name its folder of results, or one file in it"),
		byKeys("metadata/catch2-version", "Catch2's JSON, with no benchmarks in it", "run the tests with -r xml -o out.xml"),
		byKeys("benchmark_exe+callgrind_summary", "JSON of an early iai-callgrind", "save what cargo bench prints"),
		byLine(`BenchmarkTools\.Trial`, "BenchmarkTools' console output", `call BenchmarkTools.save("out.json", results)`),
		byLine(`Timestamp[,;\t]User Count[,;\t]`, "Locust's history", locust),
		byLine(`Method[,;\t]Name[,;\t]Error[,;\t]Occurrences`, "Locust's list of failures", locust),
		byLine(`Type +Name +# reqs `, "Locust's console table", locust),
		byLine(`<testResults version=`, "JMeter's XML", jmeter),
		byLine(`Label[,;\t]# Samples[,;\t]`, "JMeter's summary table", jmeter),
		byLine(`summary = +\d+ in `, "JMeter's console summary", jmeter),
		byKeys("Total/medianResTime", "the statistics of JMeter's dashboard", jmeter),
		byLine(`(?:Γöé|â”‚|\?) \(index\) `, "a console table with garbled lines", draft.EncodingRemedy),
		byLine(`Running \S+ test @ `, "wrk's report", own),
		byLine(`This is ApacheBench`, "ApacheBench's report", own),
		byKeys("latencies/50th+status_codes", "vegeta's report", own),
	}
}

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
	return []format{
		byLine(`Time \((?:mean|abs) |Benchmark #?1: `, "hyperfine's console output", "run hyperfine with --export-json out.json"),
		byLine(`Name \(time in \S+\) `, "pytest-benchmark's console table", "run pytest with --benchmark-json out.json"),
		byLine(`(?:\S+ )?(?:http_req|iteration)_duration\.\.\.`, "k6's console summary", k6),
		byLine(`metric_name[,;\t]timestamp[,;\t]metric_value`, "k6's CSV of single samples", k6),
		byKeys("type+data/contains", "k6's JSON of single samples", k6),
		byKeys("results/metrics/contains", "k6's machine-readable summary", k6+", and without --new-machine-readable-summary"),
		byLine(`group[,;\t]function[,;\t]value[,;\t]`, "one of Criterion's raw.csv files", criterion),
		byKeys("mean/confidence_interval", "one of Criterion's estimates.json files", criterion),
		byKeys("reason+report_directory", "cargo-criterion's JSON", criterion),
		byLine(`Target[,;\t]Target_Namespace[,;\t]`, "BenchmarkDotNet's CSV of single measurements", "run it with --exporters fulljson"),
		byLine(`Running \S+ test @ `, "wrk's report", own),
		byLine(`This is ApacheBench`, "ApacheBench's report", own),
		byKeys("latencies/50th+status_codes", "vegeta's report", own),
	}
}

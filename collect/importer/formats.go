// Package importer reads other tools' results into runs. A format is one reader
// in a sub-package and one row of the table in this file.
package importer

import (
	"bufio"
	"bytes"
	"errors"

	"benchpub/collect/importer/action"
	"benchpub/collect/importer/bencher"
	"benchpub/collect/importer/cpp"
	"benchpub/collect/importer/draft"
	"benchpub/collect/importer/falkor"
	"benchpub/collect/importer/gobench"
	"benchpub/collect/importer/harness"
	"benchpub/collect/importer/js"
	"benchpub/collect/importer/julia"
	"benchpub/collect/importer/load"
	"benchpub/collect/importer/python"
	"benchpub/collect/importer/rust"
	"benchpub/collect/importer/table"
	"benchpub/collect/importer/upstream"
	"benchpub/internal/store"
	"benchpub/schemas"
)

// A format is recognised by any of shape, keys, line, head and folder. One with none must be named.
type format struct {
	name string
	read func(*draft.Input) error
	// keys are paths of member names, arrays left out, any of which marks a JSON
	// document or first line as this format. Paths joined by + must all be there.
	keys []string
	// shape reports whether JSON that starts so is this format, whose member names are all the user's.
	shape func([]byte) bool
	// line reports whether a cleaned line marks a log as this format.
	line func([]byte) bool
	// hint is like line, but counts only where no line of the whole log marks a format.
	hint func([]byte) bool
	// head reports whether a file that starts so is this format, if no early line marks another.
	head func([]byte) bool
	// folder reports whether a folder is in this format.
	folder func(path string) bool
	// history marks a file of past runs.
	history bool
}

func formats() []format {
	return []format{
		{name: "jsonl", read: readRecords, keys: []string{"case+metric", "case+values", "metric+values"}, line: isRecord},
		{name: "csv", read: table.Read, head: table.Recognise},
		{name: "go-json", read: gobench.ReadEvents, keys: []string{"Action"}, line: gobench.IsEvent},
		{name: "go", read: gobench.ReadText, line: gobench.IsLine, hint: gobench.IsBuildFailure},
		{name: "cargo", read: rust.ReadLog, line: rust.IsLine},
		{name: "criterion", read: rust.ReadFolder, folder: rust.IsFolder},
		{name: "google-benchmark", read: harness.ReadGoogle, keys: []string{
			"context/mhz_per_cpu+benchmarks", "benchmarks/real_time", "benchmarks/run_type",
		}},
		{name: "google-benchmark-csv", read: harness.ReadGoogleCSV, line: harness.IsGoogleHeader},
		{name: "google-benchmark-console", read: harness.ReadGoogleConsole, line: harness.IsGoogleConsole},
		{name: "pytest", read: harness.ReadPytest, keys: []string{
			"machine_info+benchmarks", "benchmarks/fullname+benchmarks/stats", "benchmarks/stats/median+benchmarks/stats/rounds",
		}},
		{name: "pytest-csv", read: harness.ReadPytestCSV, line: harness.IsPytestHeader},
		{name: "jmh", read: harness.ReadJMH, keys: []string{"jmhVersion", "primaryMetric"}},
		{name: "jmh-csv", read: harness.ReadJMHCSV, line: harness.IsJMHHeader},
		{name: "jmh-console", read: harness.ReadJMHConsole, line: harness.IsJMHConsole},
		{name: "hyperfine", read: harness.ReadHyperfine, keys: []string{"results/command", "metadata/hyperfine_version"}},
		{name: "hyperfine-targets", read: harness.ReadHyperfineTargets},
		{name: "hyperfine-csv", read: harness.ReadHyperfineCSV, line: harness.IsHyperfineHeader},
		{name: "hyperfine-markdown", read: harness.ReadHyperfineMarkdown, line: harness.IsHyperfineMarkdown},
		{name: "benchmarkdotnet", read: harness.ReadDotNet, keys: []string{"HostEnvironmentInfo", "Benchmarks/Statistics"}},
		{name: "benchmarkdotnet-csv", read: harness.ReadDotNetCSV, line: harness.IsDotNetCSV},
		{name: "benchmarkdotnet-markdown", read: harness.ReadDotNetMarkdown, line: harness.IsDotNetMarkdown},
		{name: "k6", read: harness.ReadK6, keys: []string{
			"root_group", "metrics/iterations", "metrics/iteration_duration", "metrics/http_req_duration",
		}},
		{name: "vitest", read: js.ReadVitest, keys: []string{"files/filepath+files/groups", "testResults/assertionResults"}},
		{name: "tinybench", read: js.ReadTinybench, keys: []string{"Task name", "Task Name", "result/period", "result/state+result/runtime"}},
		{name: "tinybench-table", read: js.ReadTinybenchTable, line: js.IsTinybenchHeader},
		{name: "benchmarkjs", read: js.ReadBenchmarkJS, line: js.IsBenchmarkJSLine},
		{name: "benchmarkjs-json", read: js.ReadBenchmarkJSON, keys: []string{"stats/rme+times/period"}},
		{name: "mitata", read: js.ReadMitata, keys: []string{"benchmarks/alias", "layout/types+benchmarks"}},
		{name: "deno", read: js.ReadDeno, keys: []string{"runtime+cpu+benches"}},
		{name: "asv", read: python.ReadASV, keys: []string{"commit_hash+results"}},
		{name: "asv-results", read: python.ReadASVFolder, folder: python.IsASVFolder, history: true},
		{name: "pyperf", read: python.ReadPyperf, keys: []string{"benchmarks/runs/values", "benchmarks/runs/warmups"}},
		{name: "codspeed", read: python.ReadCodspeed, keys: []string{"creator/name+instrument/type"}},
		{name: "catch2", read: cpp.ReadCatchXML, line: cpp.IsCatchXML},
		{name: "catch2-console", read: cpp.ReadCatchConsole, line: cpp.IsCatchHeader},
		{name: "nanobench", read: cpp.ReadNanobench, keys: []string{"results/median(elapsed)"}},
		{name: "nanobench-csv", read: cpp.ReadNanobenchCSV, line: cpp.IsNanobenchCSV},
		{name: "nanobench-console", read: cpp.ReadNanobenchConsole, line: cpp.IsNanobenchHeader},
		{name: "julia", read: julia.Read, keys: []string{"Julia+BenchmarkTools"}},
		{name: "bencher", read: bencher.Read, shape: bencher.Recognise},
		{name: "locust", read: load.ReadLocust, keys: []string{"num_requests+num_failures"}},
		{name: "locust-csv", read: load.ReadLocustCSV, line: load.IsLocustHeader},
		{name: "jmeter", read: load.ReadJMeter, line: load.IsJMeterHeader},
		{name: "hey", read: load.ReadHey, line: load.IsHeyLine},
		{name: "hey-csv", read: load.ReadHeyCSV, line: load.IsHeyHeader},
		{name: "pgbench", read: load.ReadPgbench, line: load.IsPgbenchLine},
		{name: "clickbench", read: harness.ReadClickBench, keys: []string{"system+result", "load_time+result"}},
		{name: "gab", read: action.ReadCustom(""), keys: []string{"name+value"}},
		{name: "gab-smaller", read: action.ReadCustom(schemas.Lower)},
		{name: "gab-bigger", read: action.ReadCustom(schemas.Higher)},
		{name: "gab-history", read: action.ReadHistory, keys: []string{"lastUpdate+entries", "repoUrl+entries"},
			line: action.IsHistory, history: true},
		{name: "nyrkio", read: action.ReadNyrkio, keys: []string{"timestamp+metrics/name"}, history: true},
		{name: "falkordb-report", read: falkor.ReadSynthetic, keys: []string{"meta+operations"}},
		{name: "falkordb-summary", read: falkor.ReadSummary, keys: []string{"runs/vendor", "unrealstic"}},
		{name: "falkordb-results", read: falkor.ReadFolder, folder: falkor.IsFolder},
		{name: "trainmarks", read: upstream.ReadTrainmarks, keys: []string{"framework+operation"}},
		{name: "vector-bench", read: upstream.ReadVectorBench, keys: []string{"engine+phase"}, folder: upstream.IsVectorBench},
		{name: "ann-benchmarks", read: upstream.ReadANN, line: upstream.IsANNHeader},
		{name: "gp-bench", read: upstream.ReadGPBench, keys: []string{
			"recall/mrr", "recall/recall_at_10", "pathfinding/success_rate", "throughput/ops_per_sec",
		}},
	}
}

// Formats lists the names that Options.Format takes.
func Formats() []string {
	var names []string
	for _, f := range formats() {
		names = append(names, f.name)
	}
	return names
}

// isRecord lets a file whose first line is broken get that line's faults.
func isRecord(line []byte) bool {
	return bytes.HasPrefix(line, []byte("{")) && bytes.HasSuffix(line, []byte("}")) &&
		bytes.Contains(line, []byte(`"case"`)) && bytes.Contains(line, []byte(`"values"`))
}

func readRecords(in *draft.Input) error {
	text := bufio.NewReader(in.Text)
	if head, _ := text.Peek(2); bytes.HasPrefix(head, []byte("[")) || string(head) == "{\n" || string(head) == "{\r" {
		return in.Wrap(errors.New("records go one to a line, with no array around them: convert it with jq -c '[.] | flatten[]'"))
	}
	records, err := store.ReadRecords(text, in.Name)
	run := in.NewRun("")
	run.Verbatim = true
	// Merged in place, as the kept records never outnumber those read.
	run.Records = records[:0]
	for _, record := range records {
		run.Add(record)
	}
	return err
}

package importer

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

// Whatever it is given, a reader must refuse it or give runs that could be stored.

func FuzzJSONL(f *testing.F)            { fuzzFile(f, "jsonl", "jsonl") }
func FuzzCSV(f *testing.F)              { fuzzFile(f, "csv", "csv") }
func FuzzGoText(f *testing.F)           { fuzzFile(f, "go", "go") }
func FuzzGoEvents(f *testing.F)         { fuzzFile(f, "go-json", "go-json") }
func FuzzCargo(f *testing.F)            { fuzzFile(f, "cargo", "cargo") }
func FuzzCriterion(f *testing.F)        { fuzzFolder(f, "criterion", "criterion") }
func FuzzGoogle(f *testing.F)           { fuzzFile(f, "google-benchmark", "google-benchmark") }
func FuzzGoogleCSV(f *testing.F)        { fuzzFile(f, "google-benchmark-csv", "google-benchmark-csv") }
func FuzzPytest(f *testing.F)           { fuzzFile(f, "pytest", "pytest") }
func FuzzJMH(f *testing.F)              { fuzzFile(f, "jmh", "jmh") }
func FuzzHyperfine(f *testing.F)        { fuzzFile(f, "hyperfine", "hyperfine") }
func FuzzHyperfineCSV(f *testing.F)     { fuzzFile(f, "hyperfine-csv", "hyperfine-csv") }
func FuzzHyperfineTargets(f *testing.F) { fuzzFile(f, "hyperfine-targets", "hyperfine") }
func FuzzDotNet(f *testing.F)           { fuzzFile(f, "benchmarkdotnet", "benchmarkdotnet") }
func FuzzGoogleConsole(f *testing.F) {
	fuzzFile(f, "google-benchmark-console", "google-benchmark-console")
}
func FuzzPytestCSV(f *testing.F)        { fuzzFile(f, "pytest-csv", "pytest-csv") }
func FuzzJMHCSV(f *testing.F)           { fuzzFile(f, "jmh-csv", "jmh-csv") }
func FuzzJMHConsole(f *testing.F)       { fuzzFile(f, "jmh-console", "jmh-console") }
func FuzzHyperfineMD(f *testing.F)      { fuzzFile(f, "hyperfine-markdown", "hyperfine-markdown") }
func FuzzDotNetCSV(f *testing.F)        { fuzzFile(f, "benchmarkdotnet-csv", "benchmarkdotnet-csv") }
func FuzzDotNetMD(f *testing.F)         { fuzzFile(f, "benchmarkdotnet-markdown", "benchmarkdotnet-markdown") }
func FuzzK6(f *testing.F)               { fuzzFile(f, "k6", "k6") }
func FuzzVitest(f *testing.F)           { fuzzFile(f, "vitest", "vitest") }
func FuzzTinybench(f *testing.F)        { fuzzFile(f, "tinybench", "tinybench") }
func FuzzTinybenchTable(f *testing.F)   { fuzzFile(f, "tinybench-table", "tinybench-table") }
func FuzzBenchmarkJS(f *testing.F)      { fuzzFile(f, "benchmarkjs", "benchmarkjs") }
func FuzzBenchmarkJSON(f *testing.F)    { fuzzFile(f, "benchmarkjs-json", "benchmarkjs-json") }
func FuzzMitata(f *testing.F)           { fuzzFile(f, "mitata", "mitata") }
func FuzzDeno(f *testing.F)             { fuzzFile(f, "deno", "deno") }
func FuzzASV(f *testing.F)              { fuzzFile(f, "asv", "asv") }
func FuzzPyperf(f *testing.F)           { fuzzFile(f, "pyperf", "pyperf") }
func FuzzCodspeed(f *testing.F)         { fuzzFile(f, "codspeed", "codspeed") }
func FuzzCatchXML(f *testing.F)         { fuzzFile(f, "catch2", "catch2") }
func FuzzCatchConsole(f *testing.F)     { fuzzFile(f, "catch2-console", "catch2-console") }
func FuzzNanobench(f *testing.F)        { fuzzFile(f, "nanobench", "nanobench") }
func FuzzNanobenchCSV(f *testing.F)     { fuzzFile(f, "nanobench-csv", "nanobench-csv") }
func FuzzNanobenchConsole(f *testing.F) { fuzzFile(f, "nanobench-console", "nanobench-console") }
func FuzzJulia(f *testing.F)            { fuzzFile(f, "julia", "julia") }
func FuzzBencher(f *testing.F)          { fuzzFile(f, "bencher", "bencher") }
func FuzzLocust(f *testing.F)           { fuzzFile(f, "locust", "locust") }
func FuzzLocustCSV(f *testing.F)        { fuzzFile(f, "locust-csv", "locust-csv") }
func FuzzJMeter(f *testing.F)           { fuzzFile(f, "jmeter", "jmeter") }
func FuzzHey(f *testing.F)              { fuzzFile(f, "hey", "hey") }
func FuzzHeyCSV(f *testing.F)           { fuzzFile(f, "hey-csv", "hey-csv") }
func FuzzPgbench(f *testing.F)          { fuzzFile(f, "pgbench", "pgbench") }
func FuzzASVResults(f *testing.F)       { fuzzFolder(f, "asv-results", "results") }
func FuzzClickBench(f *testing.F)       { fuzzFile(f, "clickbench", "clickbench") }
func FuzzActionCustom(f *testing.F)     { fuzzFile(f, "gab", "gab") }
func FuzzActionHistory(f *testing.F)    { fuzzFile(f, "gab-history", "gab-history") }
func FuzzNyrkio(f *testing.F)           { fuzzFile(f, "nyrkio", "nyrkio") }
func FuzzFalkorReport(f *testing.F)     { fuzzFile(f, "falkordb-report", "falkordb-report") }
func FuzzFalkorSummary(f *testing.F)    { fuzzFile(f, "falkordb-summary", "falkordb-summary") }
func FuzzFalkorResults(f *testing.F)    { fuzzFolder(f, "falkordb-results", "Results") }
func FuzzTrainmarks(f *testing.F)       { fuzzFile(f, "trainmarks", "trainmarks") }
func FuzzVectorBench(f *testing.F)      { fuzzFolder(f, "vector-bench", "run") }
func FuzzANN(f *testing.F)              { fuzzFile(f, "ann-benchmarks", "ann-benchmarks") }
func FuzzGPBench(f *testing.F)          { fuzzFile(f, "gp-bench", "gp-bench") }

func FuzzDetection(f *testing.F) {
	var all []string
	for _, format := range recognisable() {
		all = append(all, format.name)
	}
	fuzzFile(f, "", all...)
}

func inputs(t testing.TB, format string) []txtar.File {
	archive, _ := samples(t, format)
	return slices.DeleteFunc(archive.Files, func(file txtar.File) bool { return strings.HasSuffix(file.Name, ".want") })
}

func fuzzFile(f *testing.F, format string, seedFormats ...string) {
	for _, seeds := range seedFormats {
		for _, file := range inputs(f, seeds) {
			f.Add(file.Data)
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		result, err := Read(bytes.NewReader(data), "input", Options{Format: format})
		describe(t, result, err)
	})
}

// fuzzFolder replaces one file of a sample folder at a time.
func fuzzFolder(f *testing.F, format, folder string) {
	files, dir := inputs(f, format), f.TempDir()
	if err := txtar.Write(&txtar.Archive{Files: files}, dir); err != nil {
		f.Fatal(err)
	}
	for i, file := range files {
		f.Add(uint8(i), file.Data)
	}
	f.Fuzz(func(t *testing.T, which uint8, data []byte) {
		file := files[int(which)%len(files)]
		write := func(data []byte) {
			if err := os.WriteFile(filepath.Join(dir, file.Name), data, 0o644); err != nil {
				t.Fatal(err)
			}
		}
		write(data)
		defer write(file.Data)
		result, err := ReadPath(filepath.Join(dir, folder), Options{Format: format})
		describe(t, result, err)
	})
}

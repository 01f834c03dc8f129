package importer

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"benchpub/internal/sheet"
	"benchpub/internal/testkit/property"
	"benchpub/internal/textfile"
	"benchpub/schemas"
)

func readText(t rapid.TB, text string, options Options) *Result {
	t.Helper()
	result, err := Read(strings.NewReader(text), "input", options)
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return result
}

func drawRecord(t *rapid.T) schemas.Record {
	awkward := []string{"a", "b c", "=1+1", "-2", "+x", "@sum", "'q", " pad ", "x,y", `"`, "l1\nl2", "007", "8", "1,234", "failed", "# c", "null", "f(x)", "é"}
	name := rapid.SampledFrom(awkward)
	r := schemas.Record{
		Suite: "s", Target: name.Draw(t, "target"), Case: name.Draw(t, "case"), Metric: name.Draw(t, "metric"),
		Unit:   rapid.SampledFrom([]string{"s", "bytes", "ops/s", "a (b)"}).Draw(t, "unit"),
		Better: rapid.SampledFrom([]schemas.Direction{schemas.Lower, schemas.Higher, schemas.Neither}).Draw(t, "better"),
		Exact:  rapid.Bool().Draw(t, "exact"), Context: rapid.Bool().Draw(t, "context"), Digest: rapid.SampledFrom([]string{"", "sha256:aa"}).Draw(t, "digest"),
		Status: rapid.SampledFrom([]schemas.Status{"ok", "ok", "ok", "failed", "timeout", "skipped", "unsupported", "invalid"}).Draw(t, "status"),
	}
	for _, param := range rapid.SliceOfN(rapid.SampledFrom(append(awkward, "case", "value", "time (s, lower)", "param:x")), 0, 2).Draw(t, "params") {
		r.Params = r.Params.With(param, rapid.SampledFrom([]any{"", "x", "-y", "007", "1.50", 8.0, -0.5, true}).Draw(t, "value"))
	}
	value := rapid.OneOf(rapid.Float64Range(-1e300, 1e300), rapid.SampledFrom([]float64{1.234, 12.345, schemas.Missing()}))
	if r.Values = rapid.SliceOfN(value, 0, 3).Draw(t, "values"); r.OK() {
		r.Values = append(r.Values, 1.234)
	} else if r.Status == schemas.StatusSkipped || r.Status == schemas.StatusUnsupported {
		r.Values = nil
	}
	if len(r.Values) > 0 && r.OK() && rapid.Bool().Draw(t, "timeline") {
		r.Edit().At = schemas.Values{0, 0.5, 1, 1.5}[:len(r.Values)]
	}
	return r
}

func TestExportedCSVImportsToTheSameRecords(t *testing.T) {
	spell := func(records []schemas.Record) (lines []string) {
		for _, r := range records {
			lines = append(lines, fmt.Sprintf("%q %v %v", []any{r.Target, r.CellKey(), r.Unit, r.Better, r.Status, r.Digest}, []any{r.Values, r.Detail().At}, []bool{r.Exact, r.Context}))
		}
		slices.Sort(lines)
		return lines
	}
	property.Check(t, func(t *rapid.T) {
		records := rapid.SliceOfNDistinct(rapid.Custom(drawRecord), 1, 6, func(r schemas.Record) string { return r.Target + "\x00" + r.CellKey() }).Draw(t, "records")
		var table bytes.Buffer
		if err := sheet.Write(&table, records); err != nil {
			t.Fatal(err)
		}
		got, want := spell(readText(t, table.String(), Options{}).Runs[0].Records), spell(records)
		if !slices.Equal(got, want) {
			t.Fatalf("got\n%s\nwant\n%s\nfrom\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"), &table)
		}
	})
}

func TestGoCasesAndMachineDoNotDependOnTheCoreCount(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		names := append(rapid.SliceOfDistinct(rapid.StringMatching(`Benchmark[A-C](/(size|n=1)(-[1-9][0-9]?)?)?`), rapid.ID).Draw(t, "names"), "BenchmarkZ")
		var machines []string
		for _, suffix := range []string{"", "-2", "-8", "-64"} {
			// On one core, "size" beside "size-4" is also what -cpu 1,4 prints.
			if suffix == "" && slices.ContainsFunc(names, func(name string) bool { return strings.HasSuffix(name, "size") || strings.HasSuffix(name, "=1") }) {
				continue
			}
			log := "cpu: Test CPU\n"
			for _, name := range names {
				log += name + suffix + " \t 10 \t 5 ns/op\n"
			}
			run := readText(t, log, Options{}).Runs[0]
			var cases []string
			for _, r := range run.Records {
				cases = append(cases, r.Case+r.Params.String())
			}
			if machines = append(machines, run.Manifest.Machine); !slices.Equal(cases, names) || machines[0] != run.Manifest.Machine {
				t.Fatalf("cases %q on machines %q from\n%s", cases, machines, log)
			}
		}
	})
}

func TestGoLogCutAnywhereGivesNoWrongValue(t *testing.T) {
	const line = "BenchmarkA-8 \t 1000 \t 1234 ns/op \t 64 B/op \t 12 allocs/op\n"
	const log = "goos: linux\n" + line + line
	want := map[string]float64{"time": 1234e-9, "bytes_per_op": 64, "allocs_per_op": 12}
	for end := len(log) - len(line) + len("BenchmarkA"); end < len(log)-1; end++ {
		run := readText(t, log[:end], Options{}).Runs[0]
		if !run.Manifest.Truncated {
			t.Errorf("%q is not marked as cut short", log[:end])
		}
		for _, r := range run.Records {
			if !slices.Equal(r.Values, schemas.Values{want[r.Metric]}) {
				t.Errorf("%q gives %s %v", log[:end], r.Metric, r.Values)
			}
		}
	}
	if readText(t, strings.TrimSpace(log), Options{}).Runs[0].Manifest.Truncated {
		t.Error("whole lines without a PASS or a last newline are marked as cut short")
	}
}

func TestGoReaderAllocatesNothingForFurtherRounds(t *testing.T) {
	allocations := func(rounds int) float64 {
		var log strings.Builder
		for i := range 200 {
			log.WriteString(strings.Repeat(fmt.Sprintf("BenchmarkCase%d-8 \t 10 \t 5.5 ns/op \t 64 B/op \t 1 allocs/op\n", i), rounds))
		}
		return testing.AllocsPerRun(2, func() { readText(t, log.String(), Options{Format: "go"}) })
	}
	if few, many := allocations(2), allocations(20); many > few+50 {
		t.Errorf("%v allocations for 2 rounds, but %v for 20", few, many)
	}
}

func TestDirectionsApplyByNameOrPatternAndTheLongestWins(t *testing.T) {
	options := Options{Directions: map[string]string{"*": "neither", "hit*": "higher", "BenchmarkB:hits": "lower"}}
	var got []schemas.Direction
	for _, r := range readText(t, "BenchmarkA 1 2 ns/op 3 hits\nBenchmarkB 1 3 hits\n", options).Runs[0].Records {
		got = append(got, r.Better)
	}
	if want := []schemas.Direction{schemas.Neither, schemas.Higher, schemas.Lower}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestHyperfineCommandsCanBeTargets(t *testing.T) {
	run := readText(t, `{"results":[{"command":"a","times":[1,2]},{"command":"b","times":[3]},{"command":"a","times":[4]}]}`, Options{Format: "hyperfine-targets"}).Runs[0]
	if labels := run.Manifest.Labels(); !slices.Equal(labels, []string{"a", "b", "a #2"}) || run.Records[0].CellKey() != run.Records[1].CellKey() {
		t.Errorf("targets %q with %+v", labels, run.Records)
	}
}

func TestTableInALegacyEncodingIsRefused(t *testing.T) {
	if _, err := Read(strings.NewReader("name,time (\xb5s)\nparse,12\n"), "input", Options{}); err == nil || !strings.Contains(err.Error(), "input:1: the row is not UTF-8") {
		t.Error(err)
	}
}

// endless repeats one byte for ever, so a reader that ignores a limit never returns.
type endless byte

func (e endless) Read(into []byte) (int, error) {
	into[0] = byte(e)
	for n := 1; n < len(into); n *= 2 {
		copy(into[n:], into[:n])
	}
	return len(into), nil
}

func TestInputPastALimitIsRefused(t *testing.T) {
	for start, want := range map[string]string{
		strings.Repeat("[", 300): "deeper than the limit of 200",
		`{"context":{},"benchmarks":[{"x":` + strings.Repeat("[", 300): "deeper than the limit of 200",
		"Benchmark" + strings.Repeat("A", 5000) + " 1 2 ns/op\n":       "4 KiB",
		`[{"name":"` + strings.Repeat("a", 5000) + `","value":1}]`:     "4 KiB",
		"case,time (s)\n" + strings.Repeat("a", 5000) + ",1\n":         "4 KiB",
	} {
		if _, err := Read(strings.NewReader(start), "input", Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %.200v, want %q", start, err, want)
		}
	}
	for _, start := range []string{"BenchmarkA 1 2 ns/op\n", "case,time (s)\na,1\n"} {
		if _, err := Read(io.MultiReader(strings.NewReader(start), endless('x')), "input", Options{Format: map[byte]string{'c': "csv"}[start[0]]}); !errors.Is(err, textfile.ErrLineTooLong) {
			t.Errorf("%q and an endless line: %v", start, err)
		}
	}
}

func near(a, b float64) bool { return math.Abs(a-b) <= 1e-9*math.Abs(b) }

package rdf

import (
	"cmp"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/kballard/go-shellquote"

	"benchpub/collect/fleet"
	"benchpub/collect/measure"
	"benchpub/collect/rdf/shop"
	"benchpub/internal/process"
	"benchpub/schemas"
)

// outcomes holds a run's records of time, by "target case phase".
type outcomes struct {
	records  map[string]schemas.Record
	manifest schemas.Manifest
	err      error
}

// collect measures runners that are labelled with their faults.
func collect(t *testing.T, options Options, rounds int, faults ...string) outcomes {
	t.Helper()
	t.Setenv("BENCHPUB_CACHE", t.TempDir())
	var specs []string
	for _, fault := range faults {
		specs = append(specs, fault+"="+fleet.RunnerPrefix+shellquote.Join(os.Args[0], "runner", fault))
	}
	targets, err := measure.ParseTargets(specs)
	if err != nil {
		t.Fatal(err)
	}
	options.Profile, options.Samples = "dev", 2
	options.Timeout, options.Fleet.MemoryMB = cmp.Or(options.Timeout, time.Minute), cmp.Or(options.Fleet.MemoryMB, 4096)
	plan, err := Plan(measure.Request{Targets: targets, Seed: testSeed, Log: io.Discard}, options)
	if err != nil {
		t.Fatal(err)
	}
	run, err := measure.Run(t.Context(), plan, measure.Options{Results: t.TempDir(), Rounds: rounds, Log: io.Discard})
	found := outcomes{map[string]schemas.Record{}, run.Manifest, err}
	for _, record := range run.Records {
		if phase, _ := record.Params.Get(phaseParam); record.Metric == timeName {
			text, _ := phase.Value.(string)
			found.records[strings.TrimSpace(record.Target+" "+record.Case+" "+text)] = record
		}
	}
	return found
}

// expect checks a cell's status and cause, as "failed wrong_answer", and that only an ok one has a time.
func (o outcomes) expect(t *testing.T, cell, outcome, reason string) {
	t.Helper()
	record := o.records[cell]
	detail := record.Detail()
	got := strings.TrimSpace(string(record.Status) + " " + string(detail.Cause))
	if got != outcome || !strings.Contains(detail.Reason, reason) || len(record.Values.Present()) > 0 != (outcome == "ok") {
		t.Errorf("%s is %q (%s) with %v, want %q (%s)", cell, got, detail.Reason, record.Values, outcome, reason)
	}
}

func TestARightEngineIsTimedInEveryRound(t *testing.T) {
	run := collect(t, Options{}, 2, "none")
	if run.err != nil || len(run.records) != 4+2*6 {
		t.Fatalf("%d cells, error %v", len(run.records), run.err)
	}
	for cell, record := range run.records {
		run.expect(t, cell, "ok", "")
		if len(record.Values.Present()) != 2 || record.Detail().Instances != 2 || record.Digest == "" && !strings.Contains(cell, "read") {
			t.Errorf("%s has %v from %d processes, digest %q", cell, record.Values, record.Detail().Instances, record.Digest)
		}
	}
}

func TestEachKindOfFailureIsToldApartAndTheRunGoesOn(t *testing.T) {
	run := collect(t, Options{Cases: []string{"q3", "q6"}}, 1, "truncates",
		"ignores-update", "errs", "declines", "chatters", "exhausts-heap")
	for _, phase := range []string{" cold", " warm"} {
		const q3, q6 = " q3_join_3_entities", " q6_delete_insert"
		run.expect(t, "truncates"+q3+phase, "failed wrong_answer", "49 rows, expected 50")
		run.expect(t, "ignores-update"+q6+phase, "failed wrong_answer", "after the update")
		run.expect(t, "errs"+q3+phase, "failed", "no such function")
		run.expect(t, "declines"+q3+phase, "unsupported", "no ORDER BY")
		run.expect(t, "chatters"+q3+phase, "failed", "send other output to standard error")
		run.expect(t, "exhausts-heap"+q3+phase, "failed out_of_memory", "Java heap space")
		for _, label := range []string{"truncates", "errs", "declines", "chatters", "exhausts-heap"} {
			run.expect(t, label+q6+phase, "ok", "")
		}
	}
	if run.err != nil {
		t.Error(run.err)
	}
}

func TestALostTripleFailsReadingAndWriting(t *testing.T) {
	run := collect(t, Options{Cases: []string{"read_turtle", "write_ntriples"}}, 1, "loses-triple")
	run.expect(t, "loses-triple read_turtle", "failed wrong_answer", "holds 9799 triples, expected 9800")
	run.expect(t, "loses-triple write_ntriples", "failed wrong_answer", "9799 triples, expected 9800; it lacks (")
}

func TestAHungEngineIsKilled(t *testing.T) {
	pidFile := filepath.Join(t.TempDir(), "pid")
	t.Setenv("HUNG_PID_FILE", pidFile)
	run := collect(t, Options{Cases: []string{"q3", "q4"}, Timeout: 3 * time.Second}, 1, "hangs")
	run.expect(t, "hangs q3_join_3_entities cold", "timeout", "no answer within 3s")
	run.expect(t, "hangs q3_join_3_entities warm", "timeout", "no answer within 3s")
	run.expect(t, "hangs q4_optional_aggregation warm", "ok", "")
	text, _ := os.ReadFile(pidFile)
	pid, err := strconv.Atoi(string(text))
	if _, gone := process.Find(pid); err != nil || gone == nil || run.err != nil {
		t.Errorf("process %q is not known to have gone; the run ended with %v", text, run.err)
	}
}

func TestACrashedRunnerFailsTheRunButNotTheOthers(t *testing.T) {
	run := collect(t, Options{Cases: []string{"q2", "q3", "q4"}}, 1, "crashes", "none")
	run.expect(t, "crashes q2_customer_orders warm", "ok", "")
	run.expect(t, "crashes q3_join_3_entities cold", "failed lost", "segmentation fault in the join")
	run.expect(t, "none q4_optional_aggregation warm", "ok", "")
	if run.err == nil || run.manifest.Status != schemas.RunFailed {
		t.Errorf("the run is %s, with error %v", run.manifest.Status, run.err)
	}
}

func TestAnEngineIsStoppedAtItsMemoryLimit(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("memory is not sampled")
	}
	run := collect(t, Options{Cases: []string{"q3", "q4"}, Fleet: fleet.Flags{MemoryMB: 250}}, 1, "grows")
	run.expect(t, "grows q3_join_3_entities cold", "failed out_of_memory", "--memory-mb")
	run.expect(t, "grows q4_optional_aggregation cold", "ok", "")

	run = collect(t, Options{Cases: []string{"q1"}, Fleet: fleet.Flags{MemoryMB: 1}}, 1, "starts-slowly")
	run.expect(t, "starts-slowly q1_count cold", "failed out_of_memory", "--memory-mb")
}

func TestOwnQueriesAreCheckedBetweenEngines(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{"Top Orders.rq": shop.Questions()[2].Text, "nothing.rq": "SELECT * { ?s <x:none> ?o }"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	options := Options{Queries: []string{dir}, Cases: []string{"top", "nothing"}}
	outvoted := collect(t, options, 1, "truncates", "none", "ignores-update")
	outvoted.expect(t, "truncates top_orders cold", "failed wrong_answer",
		"going by none and ignores-update: 49 rows, expected 50; it lacks (")
	outvoted.expect(t, "none top_orders warm", "ok", "")

	split := collect(t, options, 1, "truncates", "none")
	if split.records["truncates top_orders warm"].Digest == split.records["none top_orders warm"].Digest {
		t.Error("different answers have one digest")
	}
	shown := func(f schemas.Finding) bool {
		return strings.Contains(f.Message, " rows, expected ") && strings.Contains(f.Message, " (")
	}
	if !slices.ContainsFunc(split.manifest.Findings, shown) {
		t.Errorf("no row is shown among %v", split.manifest.Findings)
	}
	for _, code := range []string{"answers_differ", "empty_answer"} {
		if !slices.ContainsFunc(split.manifest.Findings, func(f schemas.Finding) bool { return f.Code == code }) {
			t.Errorf("no %s among %v", code, split.manifest.Findings)
		}
	}
}

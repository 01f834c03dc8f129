package measure

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"benchpub/internal/store"
	"benchpub/schemas"
)

var timeMetric = Metric{Name: "time", Unit: "s", Better: schemas.Lower}

// lab is a suite whose targets do as a test says, and which logs what they were asked.
type lab struct {
	stage  Stage[*bench]
	events []string
	open   int
	// behave may fail a round.
	behave func(ctx context.Context, target, name string, round int) error
}

type bench struct {
	lab   *lab
	label string
	dead  bool
}

func (b *bench) Close() error {
	b.lab.open--
	return nil
}

var errDead = errors.New("connection to redis://ann:hunter2@db.corp.example:1 closed")

func (b *bench) Alive(context.Context) error {
	if b.dead {
		return errDead
	}
	return nil
}

func newLab(cases ...string) *lab {
	l := &lab{behave: func(context.Context, string, string, int) error { return nil }}
	l.stage.Open = func(_ context.Context, target *Target) (*bench, error) {
		l.open++
		l.events = append(l.events, "open "+target.Label)
		return &bench{lab: l, label: target.Label}, nil
	}
	for _, name := range cases {
		run := func(ctx context.Context, b *bench, round int) (Outcome, error) {
			l.events = append(l.events, name+" "+b.label)
			err := l.behave(ctx, b.label, name, round)
			b.dead = errors.Is(err, errDead)
			return Outcome{Readings: []Reading{timeMetric.Of(float64(round + 1))}, Digest: "same"}, err
		}
		l.stage.Steps = append(l.stage.Steps, Step[*bench]{Case: name, Metrics: []Metric{timeMetric}, Run: run})
	}
	return l
}

func (l *lab) count(event string) int {
	return len(slices.DeleteFunc(slices.Clone(l.events), func(e string) bool { return e != event }))
}

// run measures targets a and b, and returns the run as read back from disk.
func (l *lab) run(ctx context.Context, t *testing.T, options Options) (*store.Run, error) {
	t.Helper()
	if options.Results == "" {
		options.Results = t.TempDir()
	}
	targets, _ := ParseTargets([]string{"a=one", "b=two"})
	run, err := Run(ctx, &Plan{Manifest: schemas.Manifest{Suite: "lab"}, Targets: targets, Stages: []AnyStage{l.stage}}, options)
	if l.open != 0 {
		t.Errorf("%d sessions were left open", l.open)
	}
	if run == nil {
		return nil, err
	}
	stored, readErr := store.Read(run.Dir)
	if readErr != nil {
		t.Fatal(readErr)
	}
	return stored, err
}

func outcomes(run *store.Run) string {
	var lines []string
	for _, r := range run.Records {
		lines = append(lines, strings.Join(strings.Fields(fmt.Sprintf("%s %s %s %s %v", r.Case, r.Target, r.Status, r.Detail().Cause, []float64(r.Values))), " "))
	}
	return strings.Join(lines, "; ")
}

func expect(t *testing.T, run *store.Run, status schemas.RunStatus, want string) {
	t.Helper()
	if got := outcomes(run); got != want || run.Manifest.Status != status {
		t.Errorf("got  %s: %s\nwant %s: %s", run.Manifest.Status, got, status, want)
	}
}

func TestRoundsAreInterleavedInBalancedSeededOrder(t *testing.T) {
	orders := map[string]bool{}
	for _, seed := range []uint64{1, 1, 2} {
		l := newLab("x")
		run, err := l.run(t.Context(), t, Options{Rounds: 20, Seed: seed})
		if err != nil || !run.Records[0].Paired || run.Records[0].Adaptive || run.Records[0].Detail().Instances != 1 {
			t.Fatalf("%v, %+v", err, run.Records[0])
		}
		aFirst := 0
		for pair := range slices.Chunk(l.events[2:], 2) {
			if pair[0] == pair[1] {
				t.Fatalf("a round ran %v", pair)
			}
			if pair[0] == "x a" {
				aFirst++
			}
		}
		if aFirst != 10 {
			t.Errorf("a went first in %d of 20 rounds", aFirst)
		}
		orders[strings.Join(l.events, "")] = true
	}
	if len(orders) != 2 {
		t.Errorf("two seeds gave %d orders", len(orders))
	}
}

func TestFailuresAreRecordedAndNeverRetried(t *testing.T) {
	l := newLab("wrong", "lacks", "slow", "fine")
	l.stage.Steps[2].Timeout = time.Nanosecond
	l.behave = func(ctx context.Context, target, name string, round int) error {
		switch {
		case name == "wrong" && target == "b" && round == 1:
			return WrongAnswer("3, not 4")
		case name == "lacks" && target == "a":
			return Unsupported("no such thing")
		case name == "slow":
			<-ctx.Done()
		}
		return nil
	}
	run, err := l.run(t.Context(), t, Options{Rounds: 3})
	expect(t, run, schemas.RunFinished, "wrong a ok [1 2 3]; wrong b failed wrong_answer [1 NaN NaN]; lacks a unsupported []; lacks b ok [1 2 3]; "+
		"slow a timeout [NaN]; slow b timeout [NaN]; fine a ok [1 2 3]; fine b ok [1 2 3]")
	if err != nil || l.count("wrong b") != 2 || l.count("open a") != 2 {
		t.Errorf("error %v, events %q", err, l.events)
	}
}

func TestLostTargetFailsTheRunWhichThenResumes(t *testing.T) {
	options := Options{Rounds: 2, Results: t.TempDir()}
	l := newLab("x", "y", "z")
	l.behave = func(_ context.Context, target, name string, _ int) error {
		if target == "b" && name == "y" {
			return errDead
		}
		return nil
	}
	run, err := l.run(t.Context(), t, options)
	expect(t, run, schemas.RunFailed, "x a ok [1 2]; x b ok [1 2]; y a ok [1 2]; y b failed lost [NaN NaN]; z a ok [1 2]; z b failed lost [NaN NaN]")
	if reason := run.Records[3].Detail().Reason; err == nil || strings.Contains(reason, "hunter2") || strings.Contains(reason, "corp") {
		t.Errorf("error %v, stored reason %q", err, reason)
	}

	options.Resume = true
	if _, err := newLab("x", "other").run(t.Context(), t, options); err == nil || !strings.Contains(err.Error(), "other options") {
		t.Errorf("resuming another plan gave %v", err)
	}
	l = newLab("x", "y", "z")
	run, err = l.run(t.Context(), t, options)
	expect(t, run, schemas.RunFinished, "x a ok [1 2]; x b ok [1 2]; y a ok [1 2]; y b ok [1 2]; z a ok [1 2]; z b ok [1 2]")
	if err != nil || l.count("x a") != 0 {
		t.Errorf("error %v, events %q", err, l.events)
	}
}

func TestInterruptKeepsFinishedCells(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	l := newLab("x", "y")
	l.behave = func(ctx context.Context, _, name string, round int) error {
		if name == "y" && round == 1 {
			interrupt()
		}
		return ctx.Err()
	}
	run, err := l.run(ctx, t, Options{Rounds: 2})
	expect(t, run, schemas.RunInterrupted, "x a ok [1 2]; x b ok [1 2]")
	if !errors.Is(err, ErrInterrupted) {
		t.Errorf("got %v", err)
	}
}

// decideAfter needs as many rounds of a case as its map says.
type decideAfter map[string]int

func (decideAfter) Gates(r *schemas.Record) bool { return r.Gates() }

func (d decideAfter) Decided(baseline, _ *schemas.Record, _ int) bool {
	return len(baseline.Values) >= d[baseline.Case]
}

func (decideAfter) Suspects(baseline, _ *schemas.Record) bool { return baseline.Case == "suspect" }

func TestAdaptiveRoundsGoToUndecidedCells(t *testing.T) {
	l := newLab("easy", "hard")
	l.stage.Batch, l.stage.Reopen = 2, func(target *Target) bool { return target.Label == "a" }
	run, _ := l.run(t.Context(), t, Options{Judge: decideAfter{"hard": 9}, MaxTime: time.Hour})
	var got []int
	for _, r := range run.Records {
		got = append(got, len(r.Values), r.Detail().Instances)
	}
	if want := []int{6, 6, 6, 1, 9, 9, 9, 1}; !slices.Equal(got, want) || !run.Records[0].Adaptive {
		t.Errorf("rounds and instances are %v, want %v", got, want)
	}
	run, _ = newLab("never").run(t.Context(), t, Options{Judge: decideAfter{"never": math.MaxInt}, MaxTime: time.Nanosecond})
	if rounds := len(run.Records[0].Values); rounds != fewestRounds {
		t.Errorf("%d rounds with no time for any", rounds)
	}
}

func TestExclusiveStageRunsOneTargetAtATime(t *testing.T) {
	l := newLab("x", "y")
	l.stage.Exclusive = true
	l.behave = func(context.Context, string, string, int) error {
		if l.open != 1 {
			t.Errorf("%d sessions are open", l.open)
		}
		return nil
	}
	if run, _ := l.run(t.Context(), t, Options{}); len(run.Records) != 4 || run.Records[0].Paired {
		t.Error(outcomes(run))
	}
}

func TestShardsSplitCasesAndKeepTargetsTogether(t *testing.T) {
	for index, want := range []string{"x a ok [1]; x b ok [1]; z a ok [1]; z b ok [1]", "y a ok [1]; y b ok [1]"} {
		run, _ := newLab("x", "y", "z").run(t.Context(), t, Options{Rounds: 1, Shard: Shard{index + 1, 2}})
		expect(t, run, schemas.RunFinished, want)
		if missing := run.Manifest.MissingShards(); !slices.Equal(missing, []int{2 - index}) {
			t.Errorf("missing shards %v", missing)
		}
	}
}

func TestDefaultLabelsHoldNoURLOrArgument(t *testing.T) {
	targets, err := ParseTargets([]string{"falkordb", "falkordb", "neo4j://ann:pw@db:7687?a=b", "/home/ann/bin/tool --key=1", "falkordb-2=neo4j@5.26.30"})
	var labels []string
	for _, target := range targets {
		labels = append(labels, target.Label)
	}
	if want := []string{"falkordb", "falkordb-3", "neo4j", "tool", "falkordb-2"}; err != nil || !slices.Equal(labels, want) {
		t.Errorf("got %q, %v", labels, err)
	}
}

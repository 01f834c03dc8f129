package fleet

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
	"os"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/kballard/go-shellquote"

	"benchpub/collect/engine"
	"benchpub/collect/measure"
	"benchpub/schemas"
)

// TestMain lets the test binary stand in for an engine, which meets its end when it is sent a byte.
func TestMain(m *testing.M) {
	if len(os.Args) != 3 || os.Args[1] != "engine" {
		os.Exit(m.Run())
	}
	if _, err := os.Stdin.Read(make([]byte, 1)); err != nil {
		return
	}
	switch os.Args[2] {
	case "grows":
		ballast := bytes.Repeat([]byte{1}, 300<<20)
		time.Sleep(time.Hour)
		runtime.KeepAlive(ballast)
	case "exhausts-heap":
		fmt.Fprintln(os.Stderr, "java.lang.OutOfMemoryError: Java heap space")
	}
	os.Exit(3)
}

func newFleet(t *testing.T, flags Flags, specs ...string) (*Fleet, error) {
	t.Helper()
	t.Setenv("BENCHPUB_CACHE", t.TempDir())
	targets, err := measure.ParseTargets(specs)
	if err != nil {
		t.Fatal(err)
	}
	suite := Suite{
		Name: "graph", Runners: true, OwnNames: []string{"inside"},
		CheckURL: func(*url.URL) error { return nil },
		Resolve:  func(given *measure.Target) (*engine.Recipe, bool, error) { return nil, given.Spec == "inside", nil },
	}
	return New(measure.Request{Targets: targets, Log: io.Discard}, suite, flags)
}

func TestAFlagReachesItsLabelOrAllThatItSuits(t *testing.T) {
	flags := Flags{Settings: []string{"A=1", "b:B=x:y"}, PIDs: []string{strconv.Itoa(os.Getpid())}, MemoryMB: 100}
	f, err := newFleet(t, flags, "a=falkordb", "b=neo4j", "c=bolt://127.0.0.1:1", "inside", "stdio:runner")
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range []map[string]string{{"A": "1"}, {"A": "1", "B": "x:y"}, {}, {}, {}} {
		m := f.Members[i]
		if !maps.Equal(m.Settings, want) || m.Sampled() == (m.Label == "inside") || m.Attached() != (m.Label == "c") {
			t.Errorf("%s has %v, sampled %v", m.Label, m.Settings, m.Sampled())
		}
	}
	options := f.Members[0].launchOptions(engine.Options{Memory: 1, Settings: map[string]string{"A": "0", "C": "3"}})
	if options.Memory != 100<<20 || !maps.Equal(options.Settings, map[string]string{"A": "1", "C": "3"}) {
		t.Errorf("the flags did not win over the suite's defaults: %+v", options)
	}
}

func TestBadTargetsAndFlagsAreRefused(t *testing.T) {
	for _, c := range []struct {
		flags       Flags
		specs, want string
	}{
		{Flags{}, "", "falkordb, neo4j, inside, stdio:COMMAND"},
		{Flags{}, "insid", `did you mean "inside"`},
		{Flags{}, "pgvector", "unknown graph engine"},
		{Flags{}, "memgraph", "engine compose memgraph"},
		{Flags{}, "stdio:'open", "quotes closed"},
		{Flags{Settings: []string{"A=1"}}, "bolt://127.0.0.1:1", "does not apply to bolt"},
		{Flags{Settings: []string{"x:A=1"}}, "falkordb", `unknown target "x"`},
		{Flags{PIDs: []string{"falkordb=1"}}, "falkordb", "always sampled"},
		{Flags{PIDs: []string{"one"}}, "bolt://127.0.0.1:1", "not a process id"},
	} {
		if _, err := newFleet(t, c.flags, strings.Fields(c.specs)...); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q: got %v, want %s", c.specs, err, c.want)
		}
	}
}

func TestADeathIsToldByItsCauseAlsoAfterARestart(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("memory is not sampled")
	}
	for fault, want := range map[string]schemas.Cause{
		"grows": schemas.CauseOutOfMemory, "exhausts-heap": schemas.CauseOutOfMemory, "crashes": schemas.CauseLost,
	} {
		f, err := newFleet(t, Flags{MemoryMB: 200}, RunnerPrefix+shellquote.Join(os.Args[0], "engine", fault))
		if err != nil {
			t.Fatal(err)
		}
		e, err := f.Members[0].Open(t.Context(), engine.Options{})
		if err != nil {
			t.Fatal(err)
		}
		defer e.Close()
		for range 2 {
			refusal := errors.New("no such function")
			if err := e.Diagnose(t.Context(), refusal); !errors.Is(err, refusal) {
				t.Errorf("%s: a live engine's error became %v", fault, err)
			}
			_, err = e.Do(t.Context(), time.Minute, func(context.Context) error {
				_, _ = e.Instance.Stdin().WriteString("x")
				<-e.Instance.Done()
				return io.EOF
			})
			if !measure.HasCause(err, want) {
				t.Errorf("%s: got %v, want %s", fault, err, want)
			}
			if err := e.Restart(t.Context()); err != nil {
				t.Fatal(err)
			}
		}
	}
}

package history

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"benchpub/internal/checkout"
	"benchpub/internal/store"
	"benchpub/internal/testkit/property"
	"benchpub/schemas"
)

// runOn makes a run of its own commit on some day, with that day as the value of each case.
func runOn(day int, cases ...string) *store.Run {
	run := &store.Run{Dir: fmt.Sprint(day, cases), Manifest: schemas.Manifest{
		ID: fmt.Sprint(day, cases), Status: schemas.RunFinished, StartedAt: time.Date(2026, 1, day, 0, 0, 0, 0, time.UTC),
		Origin: schemas.Origin{Commit: fmt.Sprintf("%07d", day)}, Targets: []schemas.Target{{Label: DefaultTarget}},
	}}
	for _, name := range cases {
		run.Records = append(run.Records, schemas.Record{
			Target: DefaultTarget, Case: name, Metric: "time", Unit: "s", Better: schemas.Lower, Values: schemas.Values{float64(day)},
		})
	}
	return run
}

func on(system string, run *store.Run) *store.Run {
	run.Manifest.ID += system
	run.Manifest.Shards = []schemas.Shard{{Index: 1, Host: schemas.Host{OS: system, Arch: "x86_64"}}}
	return run
}

func seriesOf(t *testing.T, runs ...*store.Run) string {
	series, err := New(runs, checkout.Graph{}, nil).Branch("").Series()
	if err != nil {
		t.Fatal(err)
	}
	var parts []string
	for _, s := range series {
		part := strings.TrimSpace(fmt.Sprint(s.Platform, " ", s.Case, s.Values))
		if s.Ended {
			part += " ended"
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, "; ")
}

func TestWhichPointsFormASeries(t *testing.T) {
	again := func(after time.Duration) *store.Run {
		run := runOn(9, "a")
		run.Manifest.Commit, run.Manifest.StartedAt = "0000002", runOn(2).Manifest.StartedAt.Add(after)
		return run
	}
	checked := runOn(2, "a", "a")
	checked.Manifest.Targets = []schemas.Target{{Label: "base", Facts: map[string]string{"commit": "0000001"}}, {Label: "head"}}
	checked.Records[0].Target, checked.Records[0].Values, checked.Records[1].Target = "base", schemas.Values{99}, "head"
	for name, c := range map[string]struct {
		runs []*store.Run
		want string
	}{
		"a retry":               {[]*store.Run{runOn(1, "a"), runOn(2, "a"), again(time.Hour)}, "a[1 9]"},
		"a nightly run":         {[]*store.Run{runOn(1, "a"), runOn(2, "a"), again(24 * time.Hour)}, "a[1 2 9]"},
		"a late re-run":         {[]*store.Run{runOn(2, "a"), runOn(3, "a"), again(100 * time.Hour)}, "a[9 3]"},
		"both sides of a check": {[]*store.Run{runOn(1, "a"), checked}, "a[1 2]"},
		"a platform named at last": {
			[]*store.Run{runOn(1, "a"), on("Ubuntu 24.04", runOn(2, "a")), on("linux", runOn(3, "a"))},
			"linux/amd64 a[1 2 3]",
		},
		"two systems": {
			[]*store.Run{on("linux", runOn(1, "a")), on("Windows 11", runOn(1, "a"))},
			"windows/amd64 a[1]; linux/amd64 a[1]",
		},
		"a filtered run":      {[]*store.Run{runOn(1, "a", "b", "c"), runOn(2, "a")}, "a[1 2]; b[1]; c[1]"},
		"a removed benchmark": {[]*store.Run{runOn(1, "a", "b", "c"), runOn(2, "a", "b")}, "a[1 2]; b[1 2]; c[1] ended"},
		"a job that runs seldom": {
			[]*store.Run{runOn(1, "a"), runOn(2, "b"), runOn(3, "b"), runOn(4, "b"), runOn(5, "b")},
			"a[1]; b[2 3 4 5]",
		},
		"a job that was retired": {
			[]*store.Run{runOn(1, "a"), runOn(40, "b"), runOn(41, "b"), runOn(42, "b")},
			"a[1] ended; b[40 41 42]",
		},
		"a name that was masked": {
			[]*store.Run{runOn(1, "Hash/password=***"), runOn(2, "Hash/password=short")},
			"Hash/password=short[1 2]",
		},
		"a mask that fits too many": {[]*store.Run{runOn(1, "k=***"), runOn(2, "k=a", "k=b")}, "k=***[1]; k=a[2]; k=b[2]"},
	} {
		if got := seriesOf(t, c.runs...); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestABaselineReadsOnlyTheRunsThatItNeeds(t *testing.T) {
	var runs []*store.Run
	for day := range 20 {
		other := runOn(day, "a", "b", "c")
		other.Manifest.ID, other.Manifest.Key = other.Manifest.ID+"other", "other"
		runs = append(runs, runOn(day, "a", "b", "c"), other)
	}
	runs = append(runs, runOn(20, "a"))
	sources, err := New(runs, checkout.Graph{}, nil).Branch("").Sources(runOn(21, "a", "b", "c"))
	read := slices.DeleteFunc(runs, func(run *store.Run) bool { return run.Medians == nil })
	if err != nil || len(sources) != 2 || len(read) != 2 {
		t.Errorf("%d runs were read for %d sources: %v", len(read), len(sources), err)
	}
}

func TestACaseSkippedAsUnchangedKeepsItsLastPoint(t *testing.T) {
	whole, checked := runOn(1, "a", "b"), runOn(2, "a", "b")
	checked.Manifest.Targets = []schemas.Target{{Label: "base", Facts: map[string]string{"commit": "0000001"}}, {Label: "head"}}
	checked.Records[0].Target, checked.Records[1].Target = "head", "head"
	checked.Records[1].Status, checked.Records[1].Values = schemas.StatusSkipped, nil
	results, err := New([]*store.Run{whole, checked}, checkout.Graph{}, nil).Branch("").Results()
	if err != nil || !slices.Equal(results, []Result{{whole, false}, {checked, true}}) {
		t.Errorf("got %v, %v", results, err)
	}
}

func TestANamedMachineStandsInOnlyWithinAPool(t *testing.T) {
	named := func(machine string, day int) *store.Run {
		run := runOn(day, "a")
		run.Manifest.ID, run.Manifest.Machine = fmt.Sprint(machine, day), machine
		return run
	}
	for want, runs := range map[string][]*store.Run{
		"slow2": {named("fast", 1), named("slow", 2)},
		"fast1": {named("fast", 1), named("slow", 1), named("slow", 2)},
	} {
		sources, err := New(runs, checkout.Graph{}, nil).Branch("").Sources(named("fast", 3))
		if err != nil || len(sources) != 1 || sources[0].Run.Manifest.ID != want {
			t.Errorf("got %v, %v; want %s", sources, err, want)
		}
	}
}

func TestAFilteredRunRemovesNothing(t *testing.T) {
	whole := runOn(1, "a", "b", "c")
	for name, c := range map[string]struct {
		runs []*store.Run
		want int
	}{
		"most of the job":        {[]*store.Run{whole, runOn(2, "a", "b")}, 3},
		"beside a whole run":     {[]*store.Run{whole, runOn(2, "a", "b", "c"), runOn(2, "a", "b")}, 2},
		"under half of the job":  {[]*store.Run{whole, runOn(2, "a")}, 1},
		"others in place of two": {[]*store.Run{whole, runOn(2, "a", "d", "e")}, 3},
	} {
		sources, err := New(c.runs, checkout.Graph{}, nil).Previous(c.runs[len(c.runs)-1])
		if err != nil || len(sources) != 1 || len(sources[0].Records) != c.want {
			t.Errorf("%s: got %v, %v; want %d records", name, sources, err, c.want)
		}
	}
}

func TestAMergedSideBranchIsNoNoise(t *testing.T) {
	runs := []*store.Run{runOn(1, "a"), runOn(2, "a"), runOn(3, "a"), runOn(4, "a"), runOn(5, "a"), runOn(6, "a")}
	graph := checkout.Graph{Commits: map[string]checkout.Commit{}, Tips: map[string][]string{"main": {"0000004"}}}
	for i, c := range []struct {
		branch  string
		parents []string
	}{
		{"main", nil}, {"side", []string{"0000001"}}, {"main", []string{"0000001", "0000002"}},
		{checkout.Detached, []string{"0000003"}}, {"topic", []string{"0000004"}}, {"topic", []string{"0000005"}},
	} {
		runs[i].Manifest.Branch, graph.Commits[runs[i].Manifest.Commit] = c.branch, checkout.Commit{Parents: c.parents}
	}
	if got, want := New(runs, graph, nil).Lineage(runs[5]).Runs, slices.Concat(runs[:1], runs[2:5]); !slices.Equal(got, want) {
		t.Errorf("got the commits %q, want %q", Commits(got), Commits(want))
	}
}

func TestAShallowCloneOrdersByCommitTime(t *testing.T) {
	old, tip, rerun := runOn(1, "a"), runOn(2, "a"), runOn(9, "a")
	rerun.Manifest.Commit, rerun.Manifest.CommitTime = "0000000", old.Manifest.StartedAt.Add(-time.Hour)
	graph := checkout.Graph{Shallow: true, Head: "0000000", Commits: map[string]checkout.Commit{"0000000": {Time: rerun.Manifest.CommitTime}}}
	h := New([]*store.Run{old, tip, rerun}, graph, nil)
	if !slices.Equal(h.Branch("").Runs, []*store.Run{rerun, old, tip}) || !slices.Equal(h.AsOf("0000000").Runs, []*store.Run{rerun}) {
		t.Error("a re-run of an old commit took a later one's place")
	}
}

func TestRenames(t *testing.T) {
	renames := Renames{"Old": "New", "New/big": "Huge", "ex/p": "ex/p/v2", "codec::json": "json", "x": "y", "y": "x"}
	for name, want := range map[string]string{
		"Old": "New", "Old/small": "New/small", "Old[1]": "New[1]", "Older": "Older", "Old/big/1": "Huge/1",
		"ex/p/sub": "ex/p/v2/sub", "ex/p/v2/sub": "ex/p/v2/sub", "codec::json::parse": "json::parse", "x": "x",
	} {
		if got := renames.Current(name); got != want {
			t.Errorf("%s became %s, not %s", name, got, want)
		}
	}
}

func TestRenamesNeverMakeTwoRecordsOne(t *testing.T) {
	name := rapid.StringMatching(`[ab](/[ab]){0,2}`)
	property.Check(t, func(t *rapid.T) {
		renames := Renames(rapid.MapOf(name, name).Draw(t, "renames"))
		run := runOn(1, rapid.SliceOfDistinct(name, rapid.ID).Draw(t, "cases")...)
		names := map[string]bool{}
		for _, record := range renames.Apply(run).Records {
			names[record.Case] = true
		}
		if len(names) != len(run.Records) {
			t.Fatalf("%d cases became %v", len(run.Records), names)
		}
	})
}

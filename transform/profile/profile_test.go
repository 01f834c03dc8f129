package profile

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"benchpub/internal/stacks"
	"benchpub/internal/testkit/property"
	"benchpub/schemas"
)

func own(names ...string) (frames []stacks.Frame) {
	for _, name := range names {
		frames = append(frames, stacks.Frame{Function: name, File: "lib.go", Line: 1, Own: true})
	}
	return frames
}

// sampled draws from functions with these times, each of which differs from process to process by a share.
func sampled(random *rand.Rand, times []float64, samples int, jitter float64) *stacks.Recording {
	r := &stacks.Recording{Busy: 1, Timed: 1}
	var bounds []float64
	total := 0.0
	for i, time := range times {
		total += time * math.Exp(jitter*random.NormFloat64())
		bounds = append(bounds, total)
		r.Samples = append(r.Samples, stacks.Sample{Frames: own("main", fmt.Sprint("f", i))})
	}
	for range samples {
		i, _ := slices.BinarySearch(bounds, random.Float64()*total)
		r.Samples[i].Value++
	}
	return r
}

// The counts are those of Go's profiler in the default time, which is the slowest sampler.
func TestOneOfTenIsNamedAndTheOthersAreNot(t *testing.T) {
	const trials = 400
	for _, jitter := range []float64{0, 0.15} {
		random := rand.New(rand.NewPCG(1, 2))
		var first, wrong int
		for range trials {
			base := slices.Repeat([]float64{1}, 10)
			head := slices.Replace(slices.Clone(base), 3, 4, 3)
			totals := Totals{Base: 10, Head: 12 + 0.1*random.NormFloat64(), Margin: 0.2, Unit: "s"}
			var rounds []stacks.Round
			for len(rounds) < 8 && (rounds == nil || !Compare(rounds, totals).Settled()) {
				rounds = append(rounds, stacks.Round{sampled(random, base, 67, jitter), sampled(random, head, 80, jitter)})
			}
			causes := Compare(rounds, totals).Causes()
			if len(causes) > 0 && causes[0].Function == "f3" {
				first++
			}
			if slices.ContainsFunc(causes, func(f schemas.FunctionTime) bool { return f.Function != "f3" }) {
				wrong++
			}
		}
		t.Logf("jitter %g: first in %d of %d, another named in %d", jitter, first, trials, wrong)
		if first < trials*98/100 || wrong > trials*4/100 {
			t.Fail()
		}
	}
}

func TestWhatDiffersBetweenProcessesIsNotNamed(t *testing.T) {
	// A compiler inlines f into g in some processes, while h grows.
	split := func(f, g, h float64) *stacks.Recording {
		return &stacks.Recording{Busy: 1, Timed: 1, Samples: []stacks.Sample{
			{Frames: own("f"), Value: f}, {Frames: own("g"), Value: g}, {Frames: own("h"), Value: h},
		}}
	}
	rounds := []stacks.Round{
		{split(1000, 0, 1000), split(0, 1000, 2000)}, {split(0, 1000, 1000), split(0, 1000, 2000)}, {split(1000, 0, 1000), split(1000, 0, 2000)},
	}
	if causes := Compare(rounds, Totals{Base: 2, Head: 3}).Causes(); len(causes) != 1 || causes[0].Function != "h" {
		t.Errorf("causes: %+v", causes)
	}
}

func repeated(base, head *stacks.Recording) []stacks.Round {
	return slices.Repeat([]stacks.Round{{base, head}}, 3)
}

func expectCauses(t *testing.T, causes []schemas.FunctionTime, want string) {
	t.Helper()
	got := ""
	for _, f := range causes {
		got += fmt.Sprintf("%s %.3g %.3g;", f.Function, f.Baseline, f.Candidate)
	}
	if got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWaitingAndSetUpAreNotBlamedOnFunctions(t *testing.T) {
	work := []stacks.Sample{{Frames: own("work"), Value: 500}}
	totals := Totals{Base: 1, Head: 2, Unit: "s"}
	base := &stacks.Recording{Samples: work, Busy: 1, Timed: 1}
	expectCauses(t, Compare(repeated(base, &stacks.Recording{Samples: work, Busy: 0.5, Timed: 1}), totals).Causes(), "(waiting) 0 1;")

	// One round cannot show that it is waiting, nor that it is not.
	expectCauses(t, Compare(repeated(base, &stacks.Recording{Samples: work, Busy: 0.45, Timed: 1})[:1], totals).Causes(), "")

	starved := &stacks.Recording{Samples: work, Busy: 0.3, Timed: 1}
	expectCauses(t, Compare(repeated(starved, starved), totals).Causes(), "work 1 2;")

	withSetUp := func(work float64) *stacks.Recording {
		samples := []stacks.Sample{{Frames: own("setUp"), Value: 3000}, {Frames: own("work"), Value: work}}
		return &stacks.Recording{Samples: samples, Busy: 1, Timed: work / (3000 + work)}
	}
	expectCauses(t, Compare(repeated(withSetUp(1000), withSetUp(2000)), totals).Causes(), "work 1 2;")

	unseen := &stacks.Recording{Timed: 1}
	expectCauses(t, Compare(repeated(unseen, unseen), totals).Causes(), "")
	expectCauses(t, Compare(repeated(&stacks.Recording{Busy: 1, Timed: 1}, base), Totals{Base: 1, Head: 900}).Causes(), "work 0 900;")
}

func TestGrowthSpreadOverALibraryIsChargedToItsCaller(t *testing.T) {
	base := &stacks.Recording{Samples: []stacks.Sample{{Frames: own("main", "parse"), Value: 100}}, Busy: 1, Timed: 1}
	head := &stacks.Recording{Samples: slices.Clone(base.Samples), Busy: 1, Timed: 1}
	for i := range 100 {
		head.Samples = append(head.Samples, stacks.Sample{Frames: append(own("main", "parse"), stacks.Frame{Function: fmt.Sprint("lib", i)}), Value: 1})
	}
	d := Compare(repeated(base, head), Totals{Base: 1, Head: 2, Unit: "s"})
	expectCauses(t, d.Causes(), "")
	expectCauses(t, d.LibraryCalls(), "parse 0 1;")
}

func TestAMovedFunctionIsTheSameAndANamesakeIsNot(t *testing.T) {
	at := func(name, file string, value float64) stacks.Sample {
		return stacks.Sample{Frames: []stacks.Frame{{Function: name, File: file}}, Value: value}
	}
	base := &stacks.Recording{Exact: true, Samples: []stacks.Sample{at("moved", "a.js", 5), at("parse", "a.js", 1), at("parse", "b.js", 2)}}
	head := &stacks.Recording{Exact: true, Samples: []stacks.Sample{at("moved", "c.js", 5), at("parse", "a.js", 1), at("parse", "b.js", 4)}}
	expectCauses(t, Compare(repeated(base, head), Totals{Base: 8, Head: 10}).Causes(), "parse 2 4;")
}

func TestARateBecomesATime(t *testing.T) {
	cell := &schemas.Cell{Unit: "ops/s", Baseline: new(100.0), Candidate: new(50.0), DeltaPct: new(-50.0), DeltaHighPct: new(-37.5)}
	totals, ok := TotalsOf(cell)
	if got := fmt.Sprintf("%.3g %.3g %.3g %s", totals.Base, totals.Head, totals.Margin, totals.Unit); !ok || got != "0.01 0.02 0.004 s" {
		t.Errorf("%s, %v", got, ok)
	}
}

func TestAStoredProfileKeepsItsTotalsAndIsSmall(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		count, depth := rapid.IntRange(1, 60).Draw(t, "stacks"), rapid.IntRange(1, 150).Draw(t, "depth")
		var round stacks.Round
		for side := range round {
			round[side] = &stacks.Recording{Busy: 1, Timed: 1}
			for range count {
				var names []string
				for range 1 + random.IntN(depth) {
					names = append(names, fmt.Sprint("f", random.IntN(20)))
				}
				round[side].Samples = append(round[side].Samples, stacks.Sample{Frames: own(names...), Value: 1 + 100*random.Float64()})
			}
		}
		base := math.Pow(10, rapid.Float64Range(-10, 2).Draw(t, "magnitude"))
		d := Compare([]stacks.Round{round}, Totals{Base: base, Head: 2 * base, Unit: "s"})
		data, err := d.Encode()
		if err != nil || len(data) > 50_000 {
			t.Fatalf("%d bytes: %v", len(data), err)
		}
		stored, err := Decode(data)
		if err != nil {
			t.Fatal(err)
		}
		if got := stored.Root.Values; math.Abs(got[0]/base-1) > 0.01 || math.Abs(got[1]/base-2) > 0.02 || !slices.Equal(stored.Causes, d.Causes()) {
			t.Fatalf("totals %v of %g, causes %v", got, base, stored.Causes)
		}
		if _, err := Decode(data[:random.IntN(len(data))]); err == nil {
			t.Fatal("a file that was cut short is read")
		}
	})
}

func TestWorstCountsBenchmarks(t *testing.T) {
	var subjects []Subject
	for _, s := range [][3]string{{"a", "time", "s"}, {"b", "time", "s"}, {"a", "cpu_time", "s"}, {"c", "time", "s"}, {"a", "bytes", "bytes"}} {
		subjects = append(subjects, Subject{Cell: &schemas.Cell{Case: s[0], Metric: s[1], Verdict: schemas.CellRegressed}, Totals: Totals{Unit: s[2]}})
	}
	subjects[1].Cell.Verdict = schemas.CellAccepted
	got := ""
	for _, s := range slices.Concat(Worst(subjects, 2)...) {
		got += s.Cell.Case + " " + s.Cell.Metric + ";"
	}
	if got != "a bytes;a time;c time;" {
		t.Error(got)
	}
}

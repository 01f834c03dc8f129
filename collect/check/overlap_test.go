package check

import (
	"bytes"
	"go/build"
	"os"
	"path/filepath"
	"testing"
	"time"

	"benchpub/collect/importer/gobench"
	"benchpub/collect/measure"
)

func TestOnlyAnUninterruptedIntervalLetsASideOverlap(t *testing.T) {
	outcome := func(unit string) measure.Outcome {
		return measure.Outcome{Readings: []measure.Reading{{Metric: measure.Metric{Name: gobench.MetricOf(unit).Name}}}}
	}
	for name, c := range map[string]struct {
		ran  time.Duration
		unit string
		want bool
	}{
		"computes":       {50 * time.Millisecond, "ns/op", true},
		"sets its bytes": {50 * time.Millisecond, "MB/s", true},
		"slept":          {0, "ns/op", false},
		"over at once":   {time.Millisecond, "ns/op", false},
		"its own metric": {50 * time.Millisecond, "rows/s", false},
	} {
		if got := new(overlap).noteSolo(&Side{}, interval{3, c.ran}, outcome(c.unit)); got != c.want {
			t.Errorf("%s: can overlap is %v", name, got)
		}
	}
}

func TestOverlappingEndsWhenItsRoundsKeepBeingRunAgain(t *testing.T) {
	const usual = 40 * time.Millisecond
	for name, c := range map[string]struct {
		odd    interval
		every  int
		futile bool
	}{
		"a rare sleep":             {interval{3, 0}, 50, false},
		"a sleep in every fifth":   {interval{3, 0}, 5, true},
		"another interval is last": {interval{4, usual}, 1, true},
	} {
		o, s := new(overlap), new(Side)
		o.noteSolo(s, interval{3, usual}, measure.Outcome{})
		for round := 1; round <= 100 && !o.isFutile(); round++ {
			last, isOdd := interval{3, usual}, round%c.every == 0
			if isOdd {
				last = c.odd
			}
			if o.holds(map[*Side]interval{s: last}) == isOdd {
				t.Errorf("%s: round %d holds is %v", name, round, isOdd)
			}
		}
		if o.isFutile() != c.futile {
			t.Errorf("%s: futile is %v", name, o.isFutile())
		}
	}
}

func TestTheHooksSuitThisGoAndAddNoLine(t *testing.T) {
	library := filepath.Join(build.Default.GOROOT, "src")
	hooked := applyHooks(library, clockHooks)
	if len(hooked) != 3 {
		t.Fatalf("%d files are hooked", len(hooked))
	}
	for name, text := range hooked {
		source, _ := os.ReadFile(filepath.Join(library, name))
		if !bytes.Contains(text, []byte("Benchpub")) || bytes.Count(text, []byte("\n")) != bytes.Count(source, []byte("\n")) {
			t.Errorf("%s has no call, or other lines", name)
		}
	}
	if applyHooks(library, []hook{{"time/time.go", `^func Now\(`, "", 2}}) != nil {
		t.Error("a library that differs is hooked all the same")
	}
}

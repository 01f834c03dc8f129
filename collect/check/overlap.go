package check

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"benchpub/collect/importer/gobench"
	"benchpub/collect/measure"
)

// A Go benchmark cannot be stopped between two iterations to give the other side a turn. So where its timed interval
// keeps one thread busy, both sides run that interval at once on one CPU, and the kernel alternates them.
// The clock in drivers/gotesting charges each with its own thread's time, and says in every round whether that was all of it.

// An interval is the stretch from a start of a benchmark's timer to its stop.
type interval struct {
	// start counts the timer's starts in the process, since set-up comes between the earlier ones.
	start int
	// ran is its thread's time, or zero if the thread slept, had help or looked at the time.
	ran time.Duration
}

// lastInterval reads the clock's report of the side's last job.
func (s *Side) lastInterval() (last interval) {
	text, _ := os.ReadFile(s.scratch("intervals"))
	for line := range strings.Lines(string(text)) {
		_, _ = fmt.Sscan(line, &last.start, &last.ran)
	}
	return last
}

// clockEnv tells the clock what a job wants of it.
func (s *Side) clockEnv(j job) []string {
	if !j.program.hasClock || !j.watched && j.sharedStart == 0 {
		return nil
	}
	return []string{
		"BENCHPUB_INTERVALS=" + s.scratch("intervals"), "BENCHPUB_TURNS=" + j.turns, "BENCHPUB_SHARED_START=" + strconv.Itoa(j.sharedStart),
	}
}

// An overlap is what is known of running one benchmark's intervals at once.
type overlap struct {
	// start says which of each side's starts begins an interval that was once uninterrupted when the side ran alone.
	start map[*Side]int
	// rounds counts those that were tried so. Those in which a side was interrupted are run again.
	rounds, interrupted int
}

// noteSolo takes a counted round that a side ran alone, and reports whether the side can overlap.
// One uninterrupted round shows that, since on a busy machine the runtime itself interrupts many.
func (o *overlap) noteSolo(s *Side, last interval, outcome measure.Outcome) bool {
	// The kernel would not switch within less.
	const shortest = 5 * time.Millisecond
	if last.ran < shortest || slices.ContainsFunc(outcome.Readings, isCustom) {
		return o.start[s] > 0
	}
	if o.start == nil {
		o.start = map[*Side]int{}
	}
	o.start[s] = last.start
	return true
}

// isCustom reports whether the benchmark worked a figure out itself, which it may have done from the time of day.
func isCustom(read measure.Reading) bool {
	isFrom := func(unit string) bool { return gobench.MetricOf(unit).Name == read.Name }
	return !slices.ContainsFunc([]string{"ns/op", "MB/s", "B/op", "allocs/op"}, isFrom)
}

// holds takes the sides' intervals from a round in which they overlapped, and reports whether its readings stand.
func (o *overlap) holds(intervals map[*Side]interval) bool {
	o.rounds++
	for s, last := range intervals {
		if last.ran == 0 || last.start != o.start[s] {
			o.interrupted++
			return false
		}
	}
	return true
}

// isFutile reports whether too many rounds are run again, which would hide a wait that comes in only some of them.
func (o *overlap) isFutile() bool { return o.interrupted > 1+o.rounds/20 }

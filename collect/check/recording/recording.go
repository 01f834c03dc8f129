// Package recording reads what profilers write.
package recording

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"benchpub/internal/stacks"
)

// The names of functions that have none of their own.
const (
	Unnamed = "(unnamed)"
	Loop    = "(benchmark loop)"
)

// A Source tells a reader what the recording itself does not.
type Source struct {
	// Values is the sample type to read from a pprof file.
	Values string
	// Hertz is the rate of sampling, and Seconds how long the benchmark ran.
	Hertz, Seconds float64
	// Home is the folder of the binaries that the project built.
	Home string
	// Run runs a program, and returns what it printed.
	Run func(argv ...string) (string, error)
}

// Raw is a recording of a whole process. Its frames have the profiler's paths, and the lines that were running.
type Raw struct {
	Samples []stacks.Sample
	// period is the seconds that a sample stands for, or zero if the samples cover all of the time.
	period float64
	// seconds is the time that the recording spans. If it is zero, times holds the moment of each sample.
	seconds float64
	times   []float64
}

// Read reads a recording in one of the formats pprof, stacks, perf and jfr.
func Read(format, data string, source Source) (*Raw, error) {
	readers := map[string]func(string, Source) (*Raw, error){"pprof": readPprof, "stacks": readStacks, "perf": readPerf, "jfr": readJFR}
	if readers[format] == nil {
		return nil, fmt.Errorf("%q is no format of profiles", format)
	}
	return readers[format](data, source)
}

// readStacks reads what benchpub's own drivers write.
func readStacks(data string, _ Source) (*Raw, error) {
	raw := new(Raw)
	return raw, json.Unmarshal([]byte(data), &raw.Samples, json.MatchCaseInsensitiveNames(true), jsontext.AllowInvalidUTF8(true))
}

// Focus leaves out the harness. Of the frames that match, the innermost decides: a stack is cut below one that is
// timed, and dropped for one that is not. TimedSeconds is how long the benchmark's timer ran, if not throughout.
func (r *Raw) Focus(timed, untimed *regexp.Regexp, timedSeconds float64) *stacks.Recording {
	focused := &stacks.Recording{Busy: 1, Timed: 1}
	var times []float64
	for i, sample := range r.Samples {
		sample.Frames = focus(sample.Frames, timed, untimed)
		if len(sample.Frames) == 0 || sample.Value <= 0 {
			continue
		}
		focused.Samples = append(focused.Samples, sample)
		if r.times != nil {
			times = append(times, r.times[i])
		}
	}
	seconds := r.seconds
	if len(times) > 0 {
		seconds = slices.Max(times) - slices.Min(times) + r.period
	}
	// A recording that had time for only a few samples cannot show waiting.
	const leastPeriods = 10
	if r.period > 0 && seconds > 0 && cmp.Or(timedSeconds, seconds) > leastPeriods*r.period {
		focused.Busy = min(focused.Total()*r.period/seconds, 1)
	}
	if sampled := min(focused.Total()*r.period, seconds); timedSeconds > 0 && sampled > timedSeconds {
		focused.Timed = timedSeconds / sampled
	}
	return focused
}

func focus(frames []stacks.Frame, timed, untimed *regexp.Regexp) []stacks.Frame {
	for i, frame := range slices.Backward(frames) {
		isTimed := timed != nil && timed.MatchString(frame.Function)
		switch {
		case isTimed && i == len(frames)-1:
			return []stacks.Frame{{Function: Loop}}
		case isTimed:
			return frames[i+1:]
		case untimed != nil && untimed.MatchString(frame.Function):
			return nil
		}
	}
	return frames
}

// PerOperation returns what a recording counted beyond one of so many fewer operations.
func PerOperation(long, short *stacks.Recording, operations int) *stacks.Recording {
	samples := map[string]stacks.Sample{}
	add := func(r *stacks.Recording, sign float64) {
		for _, sample := range r.Samples {
			key := fmt.Sprint(sample.Frames)
			samples[key] = stacks.Sample{Frames: sample.Frames, Value: samples[key].Value + sign*sample.Value}
		}
	}
	add(long, 1)
	add(short, -1)
	exact := &stacks.Recording{Exact: true, Busy: 1, Timed: 1}
	for _, key := range slices.Sorted(maps.Keys(samples)) {
		if sample := samples[key]; sample.Value > 0 {
			sample.Value /= float64(operations)
			exact.Samples = append(exact.Samples, sample)
		}
	}
	return exact
}

// withoutBrackets removes what stands between an opening and its closing letter, such as the arguments of a generic.
func withoutBrackets(name string, opening, closing byte) string {
	var kept []byte
	depth := 0
	for i := range len(name) {
		switch {
		case name[i] == opening:
			depth++
		case name[i] == closing && depth > 0:
			depth--
		case depth == 0:
			kept = append(kept, name[i])
		}
	}
	return string(kept)
}

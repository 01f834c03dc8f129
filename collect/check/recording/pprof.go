package recording

import (
	"slices"
	"strings"

	pprof "github.com/google/pprof/profile"

	"benchpub/internal/stacks"
)

func readPprof(data string, source Source) (*Raw, error) {
	p, err := pprof.ParseData([]byte(data))
	if err != nil {
		return nil, err
	}
	index, err := p.SampleIndexByName(source.Values)
	if err != nil {
		return nil, err
	}
	raw := &Raw{seconds: float64(p.DurationNanos) / 1e9}
	if p.PeriodType != nil && p.PeriodType.Unit == "nanoseconds" {
		raw.period = float64(p.Period) / 1e9
	}
	for _, sample := range p.Sample {
		var frames []stacks.Frame
		for _, location := range slices.Backward(sample.Location) {
			for _, line := range slices.Backward(location.Line) {
				frames = append(frames, stacks.Frame{Function: goName(line.Function.Name), File: line.Function.Filename, Line: int(line.Line)})
			}
		}
		// The scheduler's signal interrupts a function, and the time is that function's.
		if i := slices.IndexFunc(frames, func(f stacks.Frame) bool { return f.Function == "runtime.asyncPreempt" }); i > 0 {
			frames = frames[:i]
		}
		raw.Samples = append(raw.Samples, stacks.Sample{Frames: frames, Value: float64(sample.Value[index])})
	}
	return raw, nil
}

// goName spells a function as source code does, without the import path, which may name a private host.
func goName(name string) string {
	name = withoutBrackets(name, '[', ']')
	return strings.ReplaceAll(name[strings.LastIndexByte(name, '/')+1:], "%2e", ".")
}

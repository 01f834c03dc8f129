// Package stacks holds what a profiler saw, in one form for every language.
package stacks

// A Frame is one call on a stack.
type Frame struct {
	Function string
	// File is the path from the checkout's root if Own is set, and Line is then where the function is defined.
	File string
	Line int
	// Own says that the function is the project's, and Changed that its code differs from the base's.
	Own, Changed bool
}

// A Sample is a stack, from the outermost call inwards, with how often it was seen or what it allocated.
type Sample struct {
	Frames []Frame
	Value  float64
}

// A Recording is the profile of one process that ran one benchmark.
type Recording struct {
	Samples []Sample
	// Exact says that every event was counted, and that values are for one operation.
	Exact bool
	// Busy is the share of the elapsed time that the samples cover. It is 1 for a profiler that also sees waiting.
	Busy float64
	// Timed is the share of the sampled time that the benchmark's timer ran for. It is 1 where set-up was left out.
	Timed float64
}

// Total adds up the samples.
func (r *Recording) Total() (total float64) {
	for _, sample := range r.Samples {
		total += sample.Value
	}
	return total
}

// A Round is a recording of the base, and one of the head that was made next to it.
type Round [2]*Recording

// The sides of a Round.
const (
	Base = iota
	Head
)

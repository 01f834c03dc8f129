package vector

import (
	"cmp"
	"fmt"
	"slices"

	"benchpub/collect/engine"
	"benchpub/collect/measure"
	"benchpub/schemas"
)

const (
	// atLimit is the share of its memory from which an engine is taken to have been held back by it.
	atLimit = 0.98
	// timelinePoints bounds what is stored of a stage that takes hours.
	timelinePoints = 600
)

// notePeak returns the most memory that the engine has held since the sampler's peak was reset.
func (s *session) notePeak() int64 {
	used := s.engine.Sampler.Peak()
	s.peak = max(s.peak, used)
	if s.target.Managed() && float64(used) >= atLimit*float64(s.pass.memory) {
		s.target.Report(schemas.Finding{Code: "memory_at_limit", Severe: true, Message: fmt.Sprintf(
			"In the %s pass the engine reached its %s of memory, and may have used more than the others. Give more with --memory-mb.",
			s.pass.name, size(s.pass.memory))})
	}
	return used
}

// measureMemory returns the stage's samples, timed from the start of the run, and the most that the engine held in it:
// searching with many clients can take more than building.
func (s *session) measureMemory() (measure.Outcome, error) {
	sampler := s.engine.Sampler
	if sampler == nil {
		return measure.Outcome{}, s.unwatched()
	}
	samples := append(sampler.Timeline(), sampler.Now())
	var peaks []engine.Sample
	for stretch := range slices.Chunk(samples, 1+len(samples)/timelinePoints) {
		peaks = append(peaks, slices.MaxFunc(stretch, func(a, b engine.Sample) int { return cmp.Compare(a.Memory, b.Memory) }))
	}
	if s.target.Managed() { // It runs for this stage only, and a chart must not bridge the time until its next.
		peaks = slices.Concat([]engine.Sample{{}}, peaks, []engine.Sample{{At: samples[len(samples)-1].At}})
	}
	timeline := memory.Of(0)
	for _, peak := range peaks {
		at := s.sampled.Sub(s.started) + peak.At
		timeline.At = append(timeline.At, float64(at.Milliseconds())/1000)
		timeline.Timeline = append(timeline.Timeline, float64(peak.Memory))
	}
	s.notePeak()
	most := max(float64(s.peak), slices.Max(timeline.Timeline))
	return measure.Outcome{Readings: []measure.Reading{timeline, peakMemory.AsContext().Of(most)}}, nil
}

func (s *session) unwatched() error {
	if !s.target.Attached() {
		return measure.Unsupported("the exact scan has no server")
	}
	return measure.Unsupported("the server's memory and CPU are not known; if it is on this machine, give --server-pid or --server-cgroup")
}

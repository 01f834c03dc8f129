package engine

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"benchpub/internal/process"
)

// SampleInterval is the time between two points of a timeline.
const SampleInterval = 250 * time.Millisecond

// A Sample is what an engine used at one moment.
type Sample struct {
	// At and CPU count from the sampler's start.
	At, CPU time.Duration
	// Memory is the resident size of its process tree, in bytes, with shared memory counted once.
	Memory int64
}

// A Sampler follows an engine's CPU and memory until Stop. Its methods are safe for concurrent use.
type Sampler struct {
	read func() (process.Usage, error)
	// resetHighWater is nil for a process that is not ours, whose high-water mark we leave alone and do not use.
	resetHighWater func()
	stop           func()

	mu       sync.Mutex
	started  time.Time
	cpu      time.Duration // the last reading's
	last     Sample
	peak     int64
	timeline []Sample
}

// Sample starts a sampler that follows the instance across restarts.
func (in *Instance) Sample() *Sampler {
	var watched *life
	var tree *process.Tree
	current := func() *process.Tree {
		if now := in.current.Load(); now != watched {
			watched = now
			tree, _ = process.NewTree(now.PID()) // A dead engine shows as a failed reading.
		}
		return tree
	}
	s, _ := newSampler(func() (process.Usage, error) { return current().Usage() }, func() { current().ResetHighWater() })
	return s
}

// SampleAttached starts a sampler for a server on this machine that someone else started: by the id of its main
// process, or else by the folder of its cgroup. With neither it returns nil.
func SampleAttached(pid int, cgroup string) (*Sampler, error) {
	read := func() (process.Usage, error) { return process.CgroupUsage(cgroup) }
	switch {
	case pid != 0:
		tree, err := process.NewTree(pid)
		if err != nil {
			return nil, fmt.Errorf("sample the server: %w", err)
		}
		read = tree.Usage
	case cgroup == "":
		return nil, nil
	}
	s, err := newSampler(read, nil)
	if err != nil {
		s.Stop()
		return nil, fmt.Errorf("sample the server: %w", err)
	}
	return s, nil
}

func newSampler(read func() (process.Usage, error), resetHighWater func()) (*Sampler, error) {
	done := make(chan struct{})
	s := &Sampler{read: read, resetHighWater: resetHighWater, stop: sync.OnceFunc(func() { close(done) }), started: time.Now()}
	first, err := read()
	s.cpu = first.CPU
	s.ResetPeak()
	if err == nil {
		s.timeline = []Sample{s.last}
	}
	go s.follow(done)
	return s, err
}

func (s *Sampler) follow(done <-chan struct{}) {
	ticker := time.NewTicker(SampleInterval)
	defer ticker.Stop()
	for {
		select {
		case <-done:
			return
		case <-ticker.C:
			s.addPoint()
		}
	}
}

func (s *Sampler) addPoint() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.update() {
		return
	}
	s.timeline = append(s.timeline, s.last)
}

// update takes a reading. A failed one leaves a gap in the timeline, never a zero.
func (s *Sampler) update() bool {
	use, err := s.read()
	if err != nil {
		return false
	}
	// The count falls back when the engine restarts.
	s.last = Sample{At: time.Since(s.started), CPU: s.last.CPU + max(0, use.CPU-s.cpu), Memory: use.Memory}
	s.cpu, s.peak = use.CPU, max(s.peak, use.Memory)
	if s.resetHighWater != nil {
		s.peak = max(s.peak, use.HighWater)
	}
	return true
}

// Now takes a reading. If the engine has gone, it returns the last one.
func (s *Sampler) Now() Sample {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.update()
	return s.last
}

// Peak returns the most memory in use since the start or the last ResetPeak, in bytes; 0 means unknown. For an
// engine that we started on Linux, it includes one process's peaks between readings.
func (s *Sampler) Peak() int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.update()
	return s.peak
}

// ResetPeak starts Peak afresh from what is in use now.
func (s *Sampler) ResetPeak() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.resetHighWater != nil {
		s.resetHighWater()
	}
	s.peak = 0
	s.update()
}

// Timeline returns the points so far, SampleInterval apart.
func (s *Sampler) Timeline() []Sample {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.timeline)
}

// Stop ends the timeline. It may be called again, and on nil.
func (s *Sampler) Stop() {
	if s != nil {
		s.stop()
	}
}

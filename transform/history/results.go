package history

import (
	"math"
	"slices"
	"time"

	"benchpub/internal/store"
)

const (
	// missedTurns is how many of its usual turns a series, or a job, may miss before it has ended.
	missedTurns = 3
	// A job that ran at every commit, for steadyTurns or more, has ended once it misses that many.
	steadyTurns = 10
	// shortestRetirement is the least time for which any other that has ended was idle.
	shortestRetirement = 30 * 24 * time.Hour
)

// A job is the series that come in runs together, and a turn is a commit at which it ran.
type job struct {
	// places and sizes give each turn's commit, and the number of series that it measured.
	places, sizes []int
}

// life is when a series was measured.
type life struct {
	job *job
	// first and last count the job's turns, and turns those that the series took.
	first, last, turns int
	// lastPoint is the place of its last point. A turn in which it was skipped as unchanged gives none.
	lastPoint int
	ended     bool
}

// jobsOf returns the job of each cell, by joining those of every run.
func (l *Line) jobsOf(shapes []*shape) func(cell int32) *job {
	count, _ := l.history.counts()
	parent := make([]int32, count)
	for cell := range parent {
		parent[cell] = int32(cell)
	}
	root := func(cell int32) int32 {
		for parent[cell] != cell {
			parent[cell] = parent[parent[cell]]
			cell = parent[cell]
		}
		return cell
	}
	joined := map[*shape]bool{}
	for _, s := range shapes {
		if joined[s] {
			continue
		}
		joined[s] = true
		first := int32(none)
		for _, cell := range s.cells {
			if first == none {
				first = cell
			} else if cell != none {
				parent[root(cell)] = root(first)
			}
		}
	}
	jobs := make([]job, count)
	return func(cell int32) *job { return &jobs[root(cell)] }
}

// lives follows every series through the line. One that the line lacks has no job.
func (l *Line) lives(shapes []*shape) []life {
	jobOf := l.jobsOf(shapes)
	_, count := l.history.counts()
	lives := make([]life, count)
	for place, start := range l.starts {
		for offset, run := range l.at(place) {
			s := shapes[start+offset]
			if s.hasBase && !slices.ContainsFunc(run.Medians.Values, func(value float64) bool { return !math.IsNaN(value) }) {
				continue
			}
			for i, id := range s.series {
				if id == none {
					continue
				}
				if lives[id].job == nil {
					lives[id].job = jobOf(s.cells[i])
				}
				lives[id].take(place)
				if s.delivers(i, !math.IsNaN(run.Medians.Values[i])) {
					lives[id].lastPoint = place
				}
			}
		}
	}
	retired := map[*job]bool{}
	for i := range lives {
		f := &lives[i]
		if f.job == nil {
			continue
		}
		if _, known := retired[f.job]; !known {
			retired[f.job] = l.retired(f.job)
		}
		f.ended = retired[f.job] || f.removed()
	}
	return lives
}

func (f *life) take(place int) {
	j := f.job
	if len(j.places) == 0 || j.places[len(j.places)-1] != place {
		j.places, j.sizes = append(j.places, place), append(j.sizes, 0)
	}
	turn := len(j.places) - 1
	if f.turns == 0 {
		f.first = turn
	} else if f.last == turn {
		return
	}
	f.last, f.turns = turn, f.turns+1
	j.sizes[turn]++
}

// removed tells a benchmark that its job no longer has from one that a filtered run left out, or that is run now and
// then. One that never missed a turn is gone once the job runs most of the others without it.
func (f *life) removed() bool {
	later := f.job.sizes[f.last+1:]
	usualGap := float64(f.last-f.first+1) / float64(f.turns)
	if usualGap == 1 && slices.ContainsFunc(later, func(size int) bool { return 2*size > f.job.sizes[f.last] }) {
		return true
	}
	return float64(len(later)) >= missedTurns*usualGap
}

// retired reports whether the project has long gone on without a job.
func (l *Line) retired(j *job) bool {
	// Not the last commit's time, which a single wrong clock could set.
	now, last := len(l.times)-missedTurns, j.places[len(j.places)-1]
	if now <= last {
		return false
	}
	if len(j.places) >= steadyTurns && last-j.places[0] < len(j.places) && len(l.times)-last > steadyTurns {
		return true
	}
	allowed := shortestRetirement
	for i, place := range j.places[1:] {
		allowed = max(allowed, missedTurns*l.times[place].Sub(l.times[j.places[i]]))
	}
	// One clock that is behind must not end a job, so its last run is dated by the latest.
	return !slices.ContainsFunc(l.at(last), func(run *store.Run) bool {
		return l.times[now].Sub(run.Manifest.StartedAt) <= allowed || l.times[now].Sub(run.Manifest.CommitTime) <= allowed
	})
}

// point is what only one run of a commit can deliver.
type point struct {
	series  int32
	machine string
}

// Result is a run that holds the last point of some live series.
type Result struct {
	*store.Run
	// Current says that its job has not run at a later commit. If it has, that run left some series out.
	Current bool
}

// Results returns the runs that hold each live series' last point, in the line's order: the results as of its end.
// Of a commit's runs the latest counts, unless it failed, and each named machine has its own.
func (l *Line) Results() ([]Result, error) {
	shapes, err := l.shapes()
	if err != nil {
		return nil, err
	}
	lives, taken := l.lives(shapes), map[point]bool{}
	held := make([]*Result, len(l.Runs))
	for _, failures := range []bool{false, true} {
		place := len(l.starts) - 1
		for index, run := range slices.Backward(l.Runs) {
			if index < l.starts[place] {
				place--
			}
			machine := run.Manifest.MachineName()
			for i, id := range shapes[index].series {
				measured := !math.IsNaN(run.Medians.Values[i])
				if measured == failures || !shapes[index].delivers(i, measured) {
					continue
				}
				f, p := &lives[id], point{id, machine}
				if !f.ended && f.lastPoint == place && !taken[p] {
					taken[p], held[index] = true, &Result{run, place == f.job.places[len(f.job.places)-1]}
				}
			}
		}
	}
	var results []Result
	for _, result := range held {
		if result != nil {
			results = append(results, *result)
		}
	}
	return results, nil
}

// RunsOf lists the runs of some results.
func RunsOf(results []Result) []*store.Run {
	runs := make([]*store.Run, len(results))
	for i, result := range results {
		runs[i] = result.Run
	}
	return runs
}

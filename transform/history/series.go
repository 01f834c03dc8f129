package history

import (
	"math"
	"slices"
	"time"

	"benchpub/internal/store"
	"benchpub/schemas"
)

// Series is one cell of one target, for one key and platform, on whatever machines measured it.
// A change of dataset, workload or policy starts another, so that none is judged across one.
type Series struct {
	schemas.SeriesID
	Better schemas.Direction
	Gated  bool
	// Runs holds an index into the line's Runs for each of Values, which are medians over rounds.
	Runs   []int32
	Values []float64
	// Ended says that it is no longer measured.
	Ended bool
}

// Series returns the line's gated series that have a measurement, in the order of their first. A commit gives each
// one point: a re-run replaces the run before it.
func (l *Line) Series() ([]*Series, error) {
	shapes, err := l.shapes()
	if err != nil {
		return nil, err
	}
	lives := l.lives(shapes)
	l.history.mutex.Lock()
	series := slices.Clone(l.history.index.described[:len(lives)])
	l.history.mutex.Unlock()
	var all []*Series
	for place, start := range l.starts {
		for offset, run := range l.at(place) {
			index := start + offset
			replaces := l.replaced(place, offset)
			for i, id := range shapes[index].series {
				value := run.Medians.Values[i]
				if id == none || !series[id].Gated || math.IsNaN(value) {
					continue
				}
				s := &series[id]
				if s.Runs == nil {
					s.Runs, s.Values = make([]int32, 0, lives[id].turns), make([]float64, 0, lives[id].turns)
					s.Ended, s.Machine, all = lives[id].ended, run.Manifest.Machine, append(all, s)
				}
				for at := len(s.Runs) - 1; at >= 0 && int(s.Runs[at]) >= start; at-- {
					if replaces[int(s.Runs[at])-start] {
						s.Runs, s.Values = slices.Delete(s.Runs, at, at+1), slices.Delete(s.Values, at, at+1)
					}
				}
				if s.Machine != run.Manifest.Machine {
					s.Machine = ""
				}
				s.Runs, s.Values = append(s.Runs, int32(index)), append(s.Values, value)
			}
		}
	}
	return all, nil
}

// scheduledGap is how far apart two runs of a commit must begin to be a schedule's, and not a retry.
const scheduledGap = 20 * time.Hour

// replaced says which of the earlier runs of a commit the one at some offset is a re-run of.
// The nightly runs of a branch that stands still are not re-runs, since each tells of its own day.
func (l *Line) replaced(place, offset int) []bool {
	runs := l.at(place)
	started := runs[offset].Manifest.StartedAt
	atTip := place == len(l.starts)-1 || started.Before(l.at(place + 1)[0].Manifest.StartedAt)
	replaced := make([]bool, offset)
	for i, earlier := range runs[:offset] {
		scheduled := atTip && started.Sub(earlier.Manifest.StartedAt) >= scheduledGap
		replaced[i] = setupOf(earlier) == setupOf(runs[offset]) && !scheduled
	}
	return replaced
}

// setupOf tells apart the runs of one commit that were meant to differ: by a machine's name, or an engine's version.
func setupOf(run *store.Run) string {
	setup := run.Manifest.MachineName()
	for _, target := range run.Manifest.Targets {
		if target.Version != "" {
			setup += "\x00" + target.Version
		}
	}
	return setup
}

// Weekly returns the runs that give each series its last point of each week, on each named machine.
func (l *Line) Weekly() (kept []*store.Run, err error) {
	shapes, err := l.shapes()
	if err != nil {
		return nil, err
	}
	type period struct {
		year, week int
		machine    string
	}
	_, count := l.history.counts()
	// For each series: 0 if it has no run yet, 1 for one that failed, 2 for a measurement.
	filled := map[period][]byte{}
	for index, run := range slices.Backward(l.Runs) {
		p := period{machine: run.Manifest.MachineName()}
		p.year, p.week = run.Manifest.StartedAt.UTC().ISOWeek()
		if filled[p] == nil {
			filled[p] = make([]byte, count)
		}
		states, needed := filled[p], false
		for i, id := range shapes[index].series {
			state := byte(2)
			if math.IsNaN(run.Medians.Values[i]) {
				state = 1
			}
			if shapes[index].delivers(i, state == 2) && states[id] < state {
				states[id], needed = state, true
			}
		}
		if needed {
			kept = append(kept, run)
		}
	}
	return kept, nil
}

// mayShare tells from their manifests whether two runs can have a series in common.
func (h *History) mayShare(a, b *schemas.Manifest) bool {
	return a.Key == b.Key && (a.Suite == b.Suite || a.Suite == "" || b.Suite == "") && h.Platform(a) == h.Platform(b)
}

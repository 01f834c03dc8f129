package check

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"benchpub/internal/process"
)

// canAlternate reports whether both sides' processes may be alive at once while b is measured.
func (b *benchmark) canAlternate() bool {
	return !b.conflicts && !b.overlap.isFutile() && len(b.live) == 2 && b.soloTime[b.live[0]] > 0 && b.soloTime[b.live[1]] > 0
}

// alternate measures a batch in one process for each side, which take turns of a few milliseconds, beginning with first.
// Both then meet the same machine, whose speed changes within the time that an interpreter takes to start.
// It keeps no reading unless all succeed, since a failure may come from the other process's holding a port or a lock.
func (r *rounds) alternate(ctx context.Context, first *Side, benchmarks []*benchmark) error {
	sides := slices.Clone(benchmarks[0].live)
	if sides[0] != first {
		slices.Reverse(sides)
	}
	results, err := r.runInTurns(ctx, sides, benchmarks)
	if err != nil {
		return err
	}
	failed, intervals := false, map[*Side]interval{}
	for i, res := range results {
		intervals[sides[i]] = sides[i].lastInterval()
		for _, round := range res.split(r.ahead) {
			byCase := round.byCase()
			for _, b := range benchmarks {
				read := round.reading(b, byCase)
				b.readings[sides[i]] = append(b.readings[sides[i]], read)
				failed = failed || read.err != nil
			}
		}
	}
	if failed {
		for _, b := range benchmarks {
			clear(b.readings)
			b.conflicts = true
		}
	} else if b := benchmarks[0]; b.overlap.start != nil && !b.overlap.holds(intervals) {
		clear(b.readings)
	}
	return nil
}

func (r *rounds) runInTurns(ctx context.Context, sides []*Side, benchmarks []*benchmark) ([]result, error) {
	// A process's leftovers are ended with its group, which must spare the other side.
	second, err := process.NewGroup()
	if err != nil {
		return nil, err
	}
	defer second.Close()
	groups := []*process.Group{r.group, second}
	takers := make([]*turnTaker, len(sides))
	for i, s := range sides {
		if takers[i], err = newTurnTaker(filepath.Join(s.home, "turns"), groups[i]); err != nil {
			return nil, err
		}
		defer takers[i].remove()
	}
	results, errs := make([]result, len(sides)), make([]error, len(sides))
	var running sync.WaitGroup
	for i, s := range sides {
		j := r.newJob(s, benchmarks, benchmarks[0].how, r.turnsTimeout(benchmarks))
		j.group, j.turns = groups[i], takers[i].dir
		j.rounds, j.leads = r.ahead, i == 0
		j.sharedStart = benchmarks[0].overlap.start[s]
		running.Go(func() {
			defer takers[i].leave()
			results[i], errs[i] = s.run(ctx, j)
		})
		if j.sharedStart > 0 { // It has no driver to hold it back before the project's code runs.
			takers[i].await()
		}
	}
	grantTurns(takers)
	running.Wait()
	return results, cmp.Or(errs...)
}

// turnsTimeout ends the wait of one process for a lock that the other holds, well before --timeout would.
func (r *rounds) turnsTimeout(benchmarks []*benchmark) time.Duration {
	const factor, margin = 3, 5 * time.Second
	var longest time.Duration
	for _, b := range benchmarks {
		longest = max(longest, b.soloTime[b.live[0]]+b.soloTime[b.live[1]])
	}
	return factor*longest*time.Duration(r.ahead) + margin
}

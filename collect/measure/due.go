package measure

import (
	"cmp"
	"iter"
	"slices"
	"time"

	"benchpub/schemas"
)

// A Judge tells adaptive rounds when to stop, and where they are needed most.
type Judge interface {
	// Gates reports whether the record can decide a verdict.
	Gates(record *schemas.Record) bool
	// Decided reports whether more rounds could no longer help a cell, in a report of this many gated cells.
	Decided(baseline, candidate *schemas.Record, cells int) bool
	// Suspects reports whether a cell seems to be over its budget.
	Suspects(baseline, candidate *schemas.Record) bool
}

const (
	// fewestRounds are measured even when --max-time is too short for them. With three, one of two targets would
	// go first more often, and on a busy machine a cell can lose all three by chance.
	fewestRounds = 4
	// mostRounds keeps a very quick step from filling memory with rounds.
	mostRounds = 20_000
	// After the first few rounds the judge is asked each time their number has grown by a tenth.
	lookGrowth = 10
	// Rounds that are played at once add at most a third, since the first of them might have been enough.
	aheadGrowth = 3
	// extraShare is the most of a batch's time that goes on extra rounds. The rest lets other suspects show.
	extraShare = 0.75
)

// due returns the trials to measure next. Suspects get extra rounds, since only they can still change the verdict.
func (b *batch) due() (trials []*trial, extra bool) {
	suspects := slices.DeleteFunc(slices.Clone(b.trials), func(t *trial) bool { return !t.suspect })
	hasTime := b.spentOnExtra.Seconds() < extraShare*b.spent.Seconds()
	if hasTime && len(suspects) > 0 && len(suspects) < len(b.trials) {
		return suspects, true
	}
	return b.trials, false
}

// roundsAtOnce returns how many rounds of the trials to play before the judge is next asked.
func (b *batch) roundsAtOnce(trials []*trial) int {
	rounds := b.pass.stage.RoundsAtOnce
	for _, t := range trials {
		wanted := max(b.minRounds-t.rounds, t.rounds/aheadGrowth)
		if fixed := b.fixedRounds(t); fixed > 0 {
			wanted = fixed - t.rounds
		}
		rounds = min(rounds, wanted)
	}
	switch {
	case b.options.Rounds > 0:
	case b.roundTime > 0:
		rounds = min(rounds, int((b.allowance-b.spent)/b.roundTime))
	case b.options.MaxTime > 0: // It may be too short even for the minimum.
		rounds = 1
	}
	return max(rounds, 1)
}

// charge accounts for the time that some rounds took.
func (b *batch) charge(took time.Duration, rounds int, extra bool) {
	b.spent += took
	if extra {
		b.spentOnExtra += took
	} else {
		b.roundTime = took / time.Duration(rounds)
	}
}

// fixedRounds returns a trial's number of rounds, or zero when they are adaptive.
func (b *batch) fixedRounds(t *trial) int {
	if t.step.Rounds > 0 {
		return t.step.Rounds
	}
	if b.options.Rounds > 0 {
		return b.options.Rounds
	}
	if len(b.seats) < 2 || b.options.Judge == nil {
		return b.minRounds
	}
	return 0
}

func (b *batch) finished(t *trial) bool {
	if !slices.ContainsFunc(t.tallies, func(tally *tally) bool { return tally.failure == nil }) {
		return true
	}
	outOfTime := b.spent+b.roundTime > b.allowance
	limitedByUser := b.options.MaxTime > 0 && b.options.Rounds == 0 && t.step.Rounds == 0
	if limitedByUser && outOfTime && t.rounds >= fewestRounds {
		return true
	}
	if fixed := b.fixedRounds(t); fixed > 0 {
		return t.rounds >= fixed
	}
	if t.rounds < b.minRounds {
		return false
	}
	if outOfTime || t.rounds >= cmp.Or(t.step.MostRounds, mostRounds) {
		return true
	}
	if t.rounds < t.nextLook {
		return false
	}
	t.nextLook = t.rounds + max(t.rounds/lookGrowth, 1)
	return b.look(t)
}

// look asks the judge whether all of a trial's cells are decided, and notes whether one that is not is suspect.
func (b *batch) look(t *trial) (decided bool) {
	judge := b.options.Judge
	decided, t.suspect = true, false
	for baseline, candidate := range b.gatedPairs(t) {
		if judge.Decided(baseline, candidate, b.cells) {
			continue
		}
		if !b.pass.stage.FavourSuspects {
			return false
		}
		if judge.Suspects(baseline, candidate) {
			t.suspect = true
			return false
		}
		decided = false
	}
	return decided
}

// gatedPairs yields the first target's record and each other's, for every gated cell that both have measured.
func (b *batch) gatedPairs(t *trial) iter.Seq2[*schemas.Record, *schemas.Record] {
	return func(yield func(baseline, candidate *schemas.Record) bool) {
		first := t.tallies[0]
		for _, s := range first.series {
			baseline := b.record(t, first, s)
			if !baseline.OK() || !b.options.Judge.Gates(&baseline) {
				continue
			}
			for _, other := range t.tallies[1:] {
				match := other.byKey[s.key]
				if match == nil {
					continue
				}
				candidate := b.record(t, other, match)
				if candidate.OK() && !yield(&baseline, &candidate) {
					return
				}
			}
		}
	}
}

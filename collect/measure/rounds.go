package measure

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"benchpub/schemas"
)

// A Judge tells adaptive rounds when to stop.
type Judge interface {
	// Gates reports whether the record can decide a verdict.
	Gates(record *schemas.Record) bool
	// Decided reports whether more rounds could no longer help a cell, in a report of this many gated cells.
	Decided(baseline, candidate *schemas.Record, cells int) bool
}

const (
	// fewestRounds are measured even when --max-time is too short for them. With three, one of two targets would
	// go first more often, and on a busy machine a cell can lose all three by chance.
	fewestRounds = 4
	// mostRounds keeps a very quick step from filling memory with rounds.
	mostRounds = 20_000
	// After the first few rounds the judge is asked each time their number has grown by a tenth.
	lookGrowth = 10
)

// A trial is a step being measured.
type trial struct {
	step     *Step[Session]
	tallies  []*tally // one for each seat
	order    order
	rounds   int
	nextLook int
}

// A batch is the trials that share rounds.
type batch struct {
	*runner
	pass      *pass
	seats     []*seat
	trials    []*trial
	allowance time.Duration // its share of the run's time
	spent     time.Duration
}

func (r *runner) runPass(ctx context.Context, p *pass) error {
	seats := make([]*seat, len(p.targets))
	for i, target := range p.targets {
		seats[i] = &seat{target: target, stage: p.stage, failure: r.lost[target]}
		defer seats[i].close()
	}
	for steps := range slices.Chunk(p.steps, p.stage.Batch) {
		b := &batch{runner: r, pass: p, seats: seats}
		repeated := countRepeated(steps)
		b.allowance = r.timeLeft * time.Duration(repeated) / time.Duration(max(r.repeatedLeft, 1))
		for _, step := range steps {
			b.trials = append(b.trials, b.newTrial(step))
		}
		if err := b.run(ctx); err != nil {
			return err
		}
		r.repeatedLeft -= repeated
		if repeated > 0 {
			r.timeLeft = max(r.timeLeft-b.spent, 0)
		}
	}
	return nil
}

// countRepeated counts the steps that share the run's time.
func countRepeated(steps []*Step[Session]) (count int) {
	for _, step := range steps {
		if step.Rounds == 0 {
			count++
		}
	}
	return count
}

func (b *batch) newTrial(step *Step[Session]) *trial {
	t := &trial{step: step, order: order{random: b.random}}
	for _, seat := range b.seats {
		t.tallies = append(t.tallies, &tally{target: seat.target, byKey: map[string]*series{}})
	}
	return t
}

func (b *batch) run(ctx context.Context) error {
	for _, seat := range b.seats {
		if seat.opened == 0 { // the first opening is preparation, and not charged to the rounds
			if b.pass.stage.Name != "" {
				b.progress.prepare(fmt.Sprintf("%s: preparing %s", b.pass.stage.Name, seat.target.Label))
			}
			seat.open(ctx)
		}
	}
	if b.progress.done == 0 { // installing and loading say nothing of the time that is left
		b.progress.start = time.Now()
	}
	for len(b.trials) > 0 {
		start := time.Now()
		together := 0
		for _, t := range b.trials {
			if t.step.Due != nil {
				t.step.Due(t.rounds)
				together++
			}
		}
		for _, t := range b.trials {
			activity := stepName(t.step)
			if together > 1 { // They may share a process, and the first would be named for all the time it takes.
				activity = fmt.Sprintf("%d benchmarks", together)
			}
			if err := b.playRound(ctx, t, activity); err != nil {
				return err
			}
		}
		for _, seat := range b.seats {
			if reopen := b.pass.stage.Reopen; reopen != nil && reopen(seat.target) {
				seat.close()
			}
		}
		took := time.Since(start)
		b.spent += took
		if err := b.storeFinished(b.spent+took > b.allowance); err != nil {
			return err
		}
	}
	return nil
}

func (b *batch) playRound(ctx context.Context, t *trial, activity string) error {
	if !t.step.Silent {
		b.progress.show(fmt.Sprintf("%s, round %d", activity, t.rounds+1), b.share(t))
	}
	// All are opened first, so that none is measured straight after its own loading while another is not.
	turn := t.order.next(t.rounds, len(b.seats))
	for _, i := range turn {
		if t.tallies[i].failure == nil {
			b.seats[i].open(ctx)
		}
	}
	for _, i := range turn {
		seat, tally := b.seats[i], t.tallies[i]
		if tally.failure != nil {
			continue
		}
		outcome, failure := seat.run(ctx, t.step, t.rounds)
		if err := ctx.Err(); err != nil {
			return err
		}
		tally.add(t.step, t.rounds, outcome, failure)
		if tally.lastSession != seat.opened {
			tally.sessions, tally.lastSession = tally.sessions+1, seat.opened
		}
		b.noteFailure(seat, t.step, tally.failure)
	}
	t.rounds++
	return nil
}

func stepName(step *Step[Session]) string {
	if len(step.Params) == 0 {
		return step.Case
	}
	return step.Case + " " + step.Params.String()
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

// share estimates how many steps' worth of the batch's unfinished work is done.
func (b *batch) share(t *trial) float64 {
	rounds := float64(t.rounds) + float64(slices.Index(b.trials, t))/float64(len(b.trials))
	done := rounds / float64(b.minRounds)
	if fixed := b.fixedRounds(t); fixed > 0 {
		done = rounds / float64(fixed)
	} else if b.allowance > 0 {
		done = min(done, float64(b.spent)/float64(b.allowance))
	}
	return min(done, 1) * float64(len(b.trials))
}

func (b *batch) finished(t *trial, outOfTime bool) bool {
	if !slices.ContainsFunc(t.tallies, func(tally *tally) bool { return tally.failure == nil }) {
		return true
	}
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
	t.nextLook = t.rounds + t.rounds/lookGrowth
	return b.decided(t)
}

// decided reports whether every gated cell is, between the first target and each other.
func (b *batch) decided(t *trial) bool {
	judge, first := b.options.Judge, t.tallies[0]
	for _, s := range first.series {
		baseline := b.record(t, first, s)
		if !baseline.OK() || !judge.Gates(&baseline) {
			continue
		}
		for _, other := range t.tallies[1:] {
			if match := other.byKey[s.key]; match != nil {
				if candidate := b.record(t, other, match); candidate.OK() && !judge.Decided(&baseline, &candidate, b.cells) {
					return false
				}
			}
		}
	}
	return true
}

func (b *batch) record(t *trial, tally *tally, s *series) schemas.Record {
	record := tally.record(s, t.rounds)
	record.Run, record.Suite = b.journal.Run.Manifest.ID, b.journal.Run.Manifest.Suite
	if !record.IsTimeline() {
		record.Paired, record.Adaptive = len(b.seats) > 1 && t.step.Rounds != 1, b.fixedRounds(t) == 0
		if !b.pass.stage.Stateless && !record.Exact {
			record.Extra.Instances = tally.sessions
		}
	}
	return record
}

// storeFinished stores the trials that need no more rounds, and drops them from the batch.
func (b *batch) storeFinished(outOfTime bool) error {
	var records []schemas.Record
	var keys []string
	b.trials = slices.DeleteFunc(b.trials, func(t *trial) bool {
		if !b.finished(t, outOfTime) {
			return false
		}
		for _, tally := range t.tallies {
			if tally.failure != nil {
				tally.cover(t.step, t.tallies)
			}
			for _, s := range tally.series {
				record := b.record(t, tally, s)
				s.calls.describe(record.Extra)
				records = append(records, record)
			}
		}
		keys = append(keys, b.pass.key(t.step))
		return true
	})
	if len(keys) == 0 {
		return nil
	}
	return b.store(keys, records)
}

package measure

import (
	"context"
	"fmt"
	"slices"
	"time"

	"benchpub/schemas"
)

// A trial is a step being measured.
type trial struct {
	step     *Step[Session]
	tallies  []*tally // one for each seat
	order    order
	rounds   int
	nextLook int
	suspect  bool // at its last look
}

// A batch is the trials that share rounds.
type batch struct {
	*runner
	pass      *pass
	seats     []*seat
	trials    []*trial
	allowance time.Duration // its share of the run's time
	spent     time.Duration
	// spentOnExtra is the part that went on suspects alone, and roundTime what a round of all trials last took.
	spentOnExtra, roundTime time.Duration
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
		trials, extra := b.due()
		start, rounds := time.Now(), b.roundsAtOnce(trials)
		for left := rounds; left > 0; left-- {
			if err := b.playAll(ctx, trials, left); err != nil {
				return err
			}
		}
		b.charge(time.Since(start), rounds, extra)
		if err := b.storeFinished(); err != nil {
			return err
		}
	}
	return nil
}

// playAll plays one round of each trial, which is the first of so many that are sure to be played.
func (b *batch) playAll(ctx context.Context, trials []*trial, rounds int) error {
	together := 0
	for _, t := range trials {
		if t.step.Due != nil {
			t.step.Due(rounds)
			together++
		}
	}
	for _, t := range trials {
		activity := stepName(t.step)
		if together > 1 { // They may share a process, and the first would be named for all the time it takes.
			activity = fmt.Sprintf("%d benchmarks", together)
		}
		b.showRounds(t, activity, rounds)
		if err := b.playRound(ctx, t); err != nil {
			return err
		}
	}
	for _, seat := range b.seats {
		if reopen := b.pass.stage.Reopen; reopen != nil && reopen(seat.target) {
			seat.close()
		}
	}
	return nil
}

func (b *batch) showRounds(t *trial, activity string, rounds int) {
	switch {
	case t.step.Silent:
	case rounds > 1:
		b.progress.show(fmt.Sprintf("%s, rounds %d to %d", activity, t.rounds+1, t.rounds+rounds), b.share(t))
	default:
		b.progress.show(fmt.Sprintf("%s, round %d", activity, t.rounds+1), b.share(t))
	}
}

func (b *batch) playRound(ctx context.Context, t *trial) error {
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
func (b *batch) storeFinished() error {
	var records []schemas.Record
	var keys []string
	b.trials = slices.DeleteFunc(b.trials, func(t *trial) bool {
		if !b.finished(t) {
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

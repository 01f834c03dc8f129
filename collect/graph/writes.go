package graph

import (
	"context"
	"fmt"
	"slices"

	"benchpub/collect/graph/answer"
	"benchpub/collect/graph/driver"
	"benchpub/collect/graph/shape"
	"benchpub/collect/measure"
)

// measureWrite starts from the pristine graph, so each round and target has the same effects, which are its digest.
func (l level) measureWrite(ctx context.Context, s *subject) (outcome measure.Outcome, err error) {
	ref := s.references[l.op.Shape]
	if ref == nil {
		ref = &reference{err: s.engine.Diagnose(ctx, l.verifyOutcomes(ctx, s))}
		s.references[l.op.Shape] = ref
	}
	if ref.err != nil {
		return outcome, ref.err
	}
	query, err := l.startPristine(ctx, s)
	if err != nil {
		return outcome, err
	}
	var portable []answer.Effects
	idle := 0
	outcome.Readings, err = l.drive(ctx, s, script{
		query: func(_, call int) driver.Query { return query(l.op.Commands[call%len(l.op.Commands)]) },
		check: func(_, call int, _ driver.Reply, stats driver.Stats) error {
			portable = append(portable, stats.Portable())
			if stats.Effects == (answer.Effects{}) {
				idle++
			}
			return l.checkOutcome(s, call, stats.Effects)
		},
	})
	if err != nil {
		return outcome, err
	}
	if l.op.Rule.Check != answer.Unchecked {
		outcome.Digest = answer.Digest(portable)
	}
	if ref.digest == "" && outcome.Digest != "" {
		ref.digest, ref.effects = outcome.Digest, portable
		l.compareWrites(s)
	}
	switch {
	case idle == len(portable):
		s.reportOn(l.op.Name, "always_empty", true, "No command changed anything, so the time is not that of a write.")
	case 10*idle > len(portable):
		s.reportOn(l.op.Name, "idle_writes", false,
			"%d of a round's %d calls changed nothing, so the time is only partly that of a write. "+
				"Give each call parameters of its own, with a larger corpus.", idle, len(portable))
	}
	return outcome, nil
}

// startPristine restores the graph and returns a function that makes the op's queries.
func (l level) startPristine(ctx context.Context, s *subject) (func(shape.Params) driver.Query, error) {
	if err := s.restore(ctx); err != nil {
		return nil, err
	}
	locate, err := s.locator(ctx, l.op.Shape)
	if err != nil {
		return nil, err
	}
	text, err := s.setUp(ctx, l.op.Shape)
	return func(params shape.Params) driver.Query {
		return driver.Query{Text: text.Query, Params: locate(params), Write: true}
	}, err
}

// observe runs the op's commands in order on the pristine graph, untimed, and returns their effects.
func (l level) observe(ctx context.Context, s *subject) (effects []answer.Effects, err error) {
	query, err := l.startPristine(ctx, s)
	if err != nil {
		return nil, err
	}
	conns, err := s.connections(ctx, 1)
	if err != nil {
		return nil, err
	}
	for i, params := range l.op.Commands {
		reply, err := send(ctx, l.policy, conns[0], query(params))
		if err != nil {
			return nil, fmt.Errorf("command %d%s: %w", i+1, naming(params), err)
		}
		effects = append(effects, reply.Stats().Effects)
	}
	return effects, nil
}

func (l level) verifyOutcomes(ctx context.Context, s *subject) error {
	if l.op.Outcomes == nil {
		return nil
	}
	effects, err := l.observe(ctx, s)
	for i := 0; err == nil && i < len(effects); i++ {
		err = l.checkOutcome(s, i, effects[i])
	}
	return err
}

func (l level) checkOutcome(s *subject, command int, got answer.Effects) error {
	if command >= len(l.op.Outcomes) {
		return nil
	}
	want := l.op.Outcomes[command]
	if s.server.Engine != l.work.OracleEngine {
		got, want = got.Portable(), want.Portable()
	}
	if got != want {
		return measure.WrongAnswer("command %d%s had the effect %s, where the oracle recorded %s",
			command+1, naming(l.op.Commands[command]), got, want)
	}
	return nil
}

// recordOutcomes fills in the op's oracle, once a second pass has shown that its effects repeat.
func (l level) recordOutcomes(ctx context.Context, s *subject) (err error) {
	if l.op.Outcomes, err = l.observe(ctx, s); err != nil {
		return err
	}
	if err := l.verifyOutcomes(ctx, s); err != nil {
		return fmt.Errorf("its effects do not repeat: %w; if that is expected, give the shape random = true", err)
	}
	if !slices.ContainsFunc(l.op.Outcomes, func(e answer.Effects) bool { return e != answer.Effects{} }) {
		fmt.Fprintf(s.log, "warning: no command of %s changed anything\n", l.op.Name)
	}
	return nil
}

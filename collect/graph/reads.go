package graph

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"

	"benchpub/collect/graph/answer"
	"benchpub/collect/graph/driver"
	"benchpub/collect/graph/oracle"
	"benchpub/collect/graph/shape"
	"benchpub/collect/measure"
)

// A reference is a target's answer to each command of an op, taken once and untimed.
type reference struct {
	commands []shape.Params
	answers  []answer.Fingerprint
	// effects replaces both for a write: they are those of its first round's calls.
	effects []answer.Effects
	digest  string
	err     error
}

// recheckedCommands is the most that are asked again at the highest concurrency.
const recheckedCommands = 256

func (l level) measureRead(ctx context.Context, s *subject) (measure.Outcome, error) {
	text, err := s.setUp(ctx, l.op.Shape)
	if err != nil {
		return measure.Outcome{}, err
	}
	ref := s.references[l.op.Shape]
	if ref == nil {
		ref = new(reference)
		ref.err = s.engine.Diagnose(ctx, l.takeReference(ctx, s, text.Query, ref))
		s.references[l.op.Shape] = ref
		if ref.err == nil {
			l.compareReads(ctx, s)
		}
	}
	if ref.err != nil {
		return measure.Outcome{Digest: ref.digest}, ref.err
	}
	// Every round and target makes the same calls, so that rounds are replicates.
	command := func(worker, call int) int { return (worker*l.calls() + call) % len(ref.commands) }
	tallies := slices.Repeat([]answer.Tally{{Rule: l.op.Rule}}, l.concurrency*l.depth())
	readings, err := l.drive(ctx, s, script{
		query: func(worker, call int) driver.Query {
			return driver.Query{Text: text.Query, Params: ref.commands[command(worker, call)]}
		},
		check: func(worker, call int, reply driver.Reply, _ driver.Stats) error {
			if err := reply.Rows(ctx, tallies[worker].Add); err != nil {
				return err
			}
			return ref.check(command(worker, call), tallies[worker].Take(), l.concurrency)
		},
	})
	return measure.Outcome{Readings: readings, Digest: ref.digest}, err
}

func (r *reference) check(command int, got answer.Fingerprint, concurrency int) error {
	if got == r.answers[command] {
		return nil
	}
	return measure.WrongAnswer("at a concurrency of %d, the answer%s changed: %s",
		concurrency, naming(r.commands[command]), got.Differ(r.answers[command]))
}

func naming(params shape.Params) string {
	if len(params) == 0 {
		return ""
	}
	return " for " + params.String()
}

// takeReference asks every command on one connection and holds the answers against the oracle's, then asks again on the most.
func (l level) takeReference(ctx context.Context, s *subject, query string, ref *reference) error {
	locate, err := s.locator(ctx, l.op.Shape)
	if err != nil {
		return err
	}
	conns, err := s.connections(ctx, slices.Max(l.policy.Concurrency))
	if err != nil {
		return err
	}
	var wrong error
	for _, params := range l.op.Commands {
		tally := &answer.Tally{Rule: l.op.Rule}
		expected, known := l.oracleFor(s).Answer(l.op.Shape, params)
		if expected.Among != nil {
			tally.Members = map[uint64]bool{}
		}
		ref.commands = append(ref.commands, locate(params))
		got, err := ask(ctx, l.policy, conns[0], query, locate(params), tally)
		if err != nil {
			return fmt.Errorf("the query%s: %w", naming(params), err)
		}
		ref.answers = append(ref.answers, got)
		if fault := expected.Fault(got, tally.Members); known && fault != "" && wrong == nil {
			wrong = l.wrongAnswer(ctx, s, l.op.Shape, params, fault)
		}
	}
	if l.op.Rule.Check == answer.Unchecked {
		return nil
	}
	ref.digest = answer.Digest(ref.answers)
	if !slices.ContainsFunc(ref.answers, func(a answer.Fingerprint) bool { return a.Rows > 0 }) {
		s.reportOn(l.op.Name, "always_empty", true, "Every command returned no rows, so the time is that of finding nothing.")
	}
	if wrong != nil || len(conns) == 1 {
		return wrong
	}
	return l.recheck(ctx, conns, query, ref)
}

func (l level) oracleFor(s *subject) *oracle.Oracle {
	if s.foreign {
		return nil
	}
	return l.oracle
}

func (l level) recheck(ctx context.Context, conns []driver.Conn, query string, ref *reference) error {
	group, ctx := errgroup.WithContext(ctx)
	for first, conn := range conns {
		group.Go(func() (err error) {
			tally := &answer.Tally{Rule: l.op.Rule}
			for i := first; err == nil && i < max(min(len(ref.commands), recheckedCommands), len(conns)); i += len(conns) {
				var got answer.Fingerprint
				if got, err = ask(ctx, l.policy, conn, query, ref.commands[i%len(ref.commands)], tally); err == nil {
					err = ref.check(i%len(ref.commands), got, len(conns))
				}
			}
			return err
		})
	}
	return group.Wait()
}

// send makes one call that is not measured, under a policy's timeouts.
func send(ctx context.Context, policy shape.Policy, conn driver.Conn, query driver.Query) (reply driver.Reply, err error) {
	query.Timeout = policy.ServerTimeout()
	_, err = measure.Timed(ctx, policy.ClientDeadline(), func(ctx context.Context) (err error) {
		reply, err = conn.Prepare(query)(ctx)
		return err
	})
	return reply, err
}

func ask(ctx context.Context, policy shape.Policy, conn driver.Conn, query string, params shape.Params, tally *answer.Tally) (
	answer.Fingerprint, error,
) {
	reply, err := send(ctx, policy, conn, driver.Query{Text: query, Params: params})
	if err == nil {
		err = reply.Rows(ctx, tally.Add)
	}
	if err == nil && reply.Stats().Effects != (answer.Effects{}) {
		err = fmt.Errorf(`a read changed the graph (%s): give the shape kind = "write"`, reply.Stats().Effects)
	}
	return tally.Take(), err
}

// locator returns a function that turns the positions among a shape's parameters into this server's internal ids.
func (s *subject) locator(ctx context.Context, sh *shape.Shape) (func(shape.Params) shape.Params, error) {
	if len(sh.InternalIDs) == 0 {
		return func(params shape.Params) shape.Params { return params }, nil
	}
	first, err := s.server.FirstInternalID(ctx)
	if errors.Is(err, driver.ErrScatteredIDs) {
		err = measure.Unsupported("%w", err)
	}
	return func(params shape.Params) shape.Params {
		located := maps.Clone(params)
		for _, name := range sh.InternalIDs {
			if position, given := params[name].(int64); given {
				located[name] = first + position
			}
		}
		return located
	}, err
}

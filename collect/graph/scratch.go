package graph

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"benchpub/collect/graph/answer"
	"benchpub/collect/graph/driver"
	"benchpub/collect/graph/shape"
	"benchpub/collect/measure"
)

// scratchLabel stands for the run's own label in a scratch shape.
const scratchLabel = "BenchScratch"

// bands gives each worker of a scratch write keys of its own, which it uses once between two resets.
type bands struct {
	level
	label string
	conns []driver.Conn
}

func (b bands) first(worker int) int64 { return int64(worker) * int64(b.options.ResetEvery) }

// used is the number of a band's keys that a round reaches.
func (b bands) used() int { return min(b.options.ResetEvery, b.calls()) }

func (b bands) key(worker, call int) int64 { return b.first(worker) + int64(call%b.used()) }

// reset empties a worker's band, and fills it for a write that needs its nodes to be there.
func (b bands) reset(ctx context.Context, worker int) error {
	statements := []string{"MATCH (n:" + b.label + " {id: id}) DETACH DELETE n"}
	if b.op.Populated {
		statements = append(statements, "CREATE (:"+b.label+" {id: id})")
	}
	band := shape.Params{"first": b.first(worker), "last": b.key(worker, b.used()-1)}
	for _, statement := range statements {
		query := driver.Query{Text: "UNWIND range($first, $last) AS id " + statement, Params: band, Write: true}
		if _, err := send(ctx, b.policy, b.conns[worker], query); err != nil {
			return fmt.Errorf("resetting the scratch nodes: %w", err)
		}
	}
	return nil
}

func (l level) measureScratch(ctx context.Context, s *subject) (outcome measure.Outcome, err error) {
	b := bands{level: l, label: scratchLabel + "_" + l.nonce}
	if b.conns, err = s.connections(ctx, l.concurrency); err != nil {
		return outcome, err
	}
	defer func() { err = errors.Join(err, b.cleanUp(ctx, s, err != nil)) }()
	// Without an index, the time would be that of scanning the band.
	err = s.server.CreateIndexes(ctx, b.name(s.server.ScratchIndex))
	for worker := 0; err == nil && worker < l.concurrency; worker++ {
		err = b.reset(ctx, worker)
	}
	if err == nil {
		outcome.Readings, err = l.drive(ctx, s, b.script(strings.ReplaceAll(l.op.In(s.server.Engine).Query, scratchLabel, b.label)))
	}
	return outcome, err
}

func (b bands) name(statement string) string {
	return strings.ReplaceAll(statement, "{label}", b.label)
}

func (b bands) script(query string) script {
	want := b.op.Expect
	return script{
		before: func(ctx context.Context, worker, call int) error {
			if call == 0 || call%b.used() != 0 || want == (answer.Effects{}) {
				return nil
			}
			return b.reset(ctx, worker)
		},
		query: func(worker, call int) driver.Query {
			return driver.Query{Text: query, Params: shape.Params{"id": b.key(worker, call), "next": b.key(worker, call+1)}, Write: true}
		},
		check: func(_, _ int, _ driver.Reply, stats driver.Stats) error {
			// Engines disagree on whether a new node's properties count as set.
			got := stats.Effects
			if got.Portable() != want.Portable() || want.NodesCreated == 0 && got.PropertiesSet != want.PropertiesSet {
				return measure.WrongAnswer("the server reported %s instead of %s", got, want)
			}
			return nil
		},
	}
}

// cleanUp goes on after Ctrl-C, and after an error uses a new connection, since the old may be broken.
func (b bands) cleanUp(ctx context.Context, s *subject, failed bool) (err error) {
	failed = failed || ctx.Err() != nil
	if failed {
		err = s.connect(context.WithoutCancel(ctx))
	}
	ctx = context.WithoutCancel(ctx)
	if err == nil {
		err = errors.Join(s.server.DeleteNodes(ctx, b.label), s.server.Write(ctx, nil, b.name(s.server.DropScratchIndex)))
	}
	if err != nil && !s.Managed() {
		s.report("cleanup_failed", true, "Nodes labelled %s may remain on the server: %v", b.label, err)
	}
	return err
}

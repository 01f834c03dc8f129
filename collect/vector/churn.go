package vector

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"benchpub/collect/measure"
	"benchpub/collect/vector/driver"
)

// reach brings the table to the state that a step needs, which after the step before is usually no work.
func (s *session) reach(ctx context.Context, churnPct int) error {
	if err := s.target.unbuildable[s.stage]; err != nil {
		return err
	}
	if usual := s.db.Dialect().UsualMode(); s.state.Mode != usual || s.state.ChurnPct > churnPct {
		if s.phases[phaseBuild] {
			s.target.Say("no finished index is left for %s, so it is built again, untimed", s.name)
		}
		if _, err := s.build(ctx, usual); err != nil {
			return err
		}
	}
	if s.state.ChurnPct < churnPct {
		return s.change(ctx, tableState{s.state.Mode, churnPct}, s.replacement(ctx, churnPct, figures{}))
	}
	return nil
}

// replacement returns the work of deleting rows and inserting new ones until that share of the table has been replaced.
func (s *session) replacement(ctx context.Context, churnPct int, into figures) func() error {
	deleted, inserted := s.data.table.Churned(churnPct).Since(s.data.table.Churned(s.state.ChurnPct))
	return func() error {
		deleting, err := measure.Timed(ctx, 0, func(ctx context.Context) error { return s.db.Delete(ctx, deleted) })
		if err != nil {
			return err
		}
		inserting, err := measure.Timed(ctx, 0, func(ctx context.Context) error { return s.db.Insert(ctx, s.index, inserted) })
		into[deleteRate.Name], into[insertRate.Name], s.warm = rate(len(deleted), deleting), rate(len(deleted), inserting), false
		return err
	}
}

// churnSearch is the search of the churn phase, on an engine that can take part in it.
func (s *session) churnSearch(ctx context.Context) (driver.Search, error) {
	if dialect := s.db.Dialect(); dialect.NoDelete {
		return driver.Search{}, measure.Unsupported("%s cannot delete rows from its index", dialect.Name)
	}
	search, err := s.atTargetRecall(ctx)
	search.Scan = s.completeScan()
	return search, err
}

// measureChurn replaces rows while one client goes on searching, where the engine takes a second.
func (s *session) measureChurn(ctx context.Context, fromPct, toPct int) (measure.Outcome, error) {
	changed, err := s.once(ctx, fmt.Sprint("churn ", toPct), func() (figures, error) {
		search, err := s.churnSearch(ctx)
		if err == nil {
			err = s.prepare(ctx, search, fromPct, 1)
		}
		if err != nil {
			return nil, err
		}
		changed := figures{}
		replace := s.replacement(ctx, toPct, changed)
		if s.db.Dialect().OneClient {
			return changed, s.change(ctx, tableState{s.state.Mode, toPct}, replace)
		}
		return changed, s.change(ctx, tableState{s.state.Mode, toPct}, func() error {
			var group errgroup.Group
			var calls measure.Distribution
			finished, start := make(chan struct{}), time.Now()
			group.Go(func() error { return s.readUntil(ctx, finished, fromPct, toPct, &calls) })
			err := replace()
			close(finished)
			if err = errors.Join(err, group.Wait()); err != nil {
				s.closeClients()
				return err
			}
			changed[readerQPS.Name], changed[readerP99.Name] = rate(int(calls.Count()), time.Since(start)), calls.Percentiles(99)[0]
			return nil
		})
	})
	alone := measure.Unsupported("a runner takes one client at a time")
	return changed.outcome(churnMetrics(), map[string]error{readerQPS.Name: alone, readerP99.Name: alone}), err
}

func churnMetrics() []measure.Metric {
	return []measure.Metric{deleteRate, insertRate, readerQPS, readerP99}
}

// readUntil searches at least once. The right answers move meanwhile, so it only checks that each row was there before or is after.
func (s *session) readUntil(ctx context.Context, finished <-chan struct{}, fromPct, toPct int, calls *measure.Distribution) error {
	before, after := s.data.table.Churned(fromPct), s.data.table.Churned(toPct)
	var ids []int32
	for query := 0; ; query++ {
		took, err := measure.Timed(ctx, 0, func(ctx context.Context) (err error) {
			ids, err = s.clients[0].Search(ctx, s.data.table.Test.Row(query%s.data.Queries), ids[:0])
			return err
		})
		if err != nil {
			return err
		}
		if i := slices.IndexFunc(ids, func(id int32) bool { return !before.Holds(id) && !after.Holds(id) }); i >= 0 {
			return measure.WrongAnswer("a search during churn returned row %d, which was deleted earlier or never loaded", ids[i])
		}
		calls.Add(took)
		select {
		case <-finished:
			return nil
		default:
		}
	}
}

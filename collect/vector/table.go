package vector

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"golang.org/x/sync/errgroup"

	"benchpub/collect/measure"
	"benchpub/collect/vector/dataset"
	"benchpub/collect/vector/driver"
)

// tableState is kept in the database beside the table, so that a resumed run knows what it has found.
// The zero value is a table that is missing or half changed.
type tableState struct {
	Mode     driver.BuildMode `json:"mode"`
	ChurnPct int              `json:"churn_pct"`
}

const stateNote = "state"

// figures are measurements by metric name.
type figures map[string]float64

func (s *session) recollect(ctx context.Context, name string, into any) error {
	note, err := s.db.Note(ctx, name)
	if err != nil || note == "" {
		return err
	}
	return json.Unmarshal([]byte(note), into)
}

func (s *session) remember(ctx context.Context, name string, value any) error {
	note, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return s.db.SetNote(ctx, name, string(note))
}

// once does slow work unless an earlier sitting of the run has. A step is stored only when every
// target has finished it, so without this a resumed run would repeat one target's finished build.
func (s *session) once(ctx context.Context, name string, work func() (figures, error)) (figures, error) {
	var done figures
	if err := s.recollect(ctx, name, &done); err != nil || done != nil {
		return done, err
	}
	done, err := work()
	if err != nil {
		return nil, err
	}
	return done, s.remember(ctx, name, done)
}

// change takes the table to a new state, and checks that no row was lost on the way.
func (s *session) change(ctx context.Context, to tableState, work func() error) error {
	s.state = tableState{}
	if err := s.remember(ctx, stateNote, s.state); err != nil {
		return err
	}
	if err := work(); err != nil {
		return err
	}
	rows, err := s.db.Settle(ctx)
	if err != nil {
		return err
	} else if rows != s.data.Rows {
		return measure.WrongAnswer("the table holds %d rows, not the %d that were written", rows, s.data.Rows)
	}
	s.state = to
	return s.remember(ctx, stateNote, to)
}

func (s *session) build(ctx context.Context, mode driver.BuildMode) (figures, error) {
	built := figures{}
	err := s.change(ctx, tableState{Mode: mode}, func() error {
		if err := s.restart(ctx); err != nil {
			return err
		}
		s.used, s.warm = true, false
		clear(s.recalls)
		if err := s.db.Create(ctx, s.index, mode); err != nil {
			return err
		}
		return s.load(ctx, mode, built)
	})
	if err != nil && mode == s.db.Dialect().UsualMode() {
		s.target.unbuildable[s.stage] = recurring(fmt.Errorf("the index could not be built: %w", s.engine.Diagnose(ctx, err)))
	}
	return built, err
}

// recurring returns an error that later steps record as it was, but for which no session is opened again.
func recurring(err error) error {
	if failure, ok := errors.AsType[*measure.Failure](err); ok {
		return &measure.Failure{Status: failure.Status, Cause: failure.Cause, Err: err}
	}
	return err
}

// load times the rows and their index. Build time is both, so that it means the same in either mode.
func (s *session) load(ctx context.Context, mode driver.BuildMode, built figures) error {
	var cpu, indexing time.Duration
	sampler := s.engine.Sampler
	if sampler != nil {
		sampler.ResetPeak()
		cpu = sampler.Now().CPU
	}
	ingest, err := measure.Timed(ctx, 0, func(ctx context.Context) error {
		return s.db.Insert(ctx, s.index, s.narrated(s.data.table.Select(dataset.Filter{})))
	})
	if err == nil && mode == driver.Bulk {
		indexing, err = measure.Timed(ctx, 0, func(ctx context.Context) error { return s.db.BuildIndex(ctx, s.index) })
		built[indexTime.Name] = indexing.Seconds()
	}
	built[ingestTime.Name], built[buildTime.Name] = ingest.Seconds(), (ingest + indexing).Seconds()
	built[ingestRate.Name] = rate(s.data.Rows, ingest)
	if sampler != nil {
		built[peakMemory.Name], built[buildCPU.Name] = float64(s.notePeak()), (sampler.Now().CPU - cpu).Seconds()
	}
	return err
}

// narrated says now and then how far a load has got.
func (s *session) narrated(rows iter.Seq[dataset.Row]) iter.Seq[dataset.Row] {
	const interval = 30 * time.Second
	return func(yield func(dataset.Row) bool) {
		last, lastID := time.Now(), int32(0)
		for row := range rows {
			if row.ID%100 == 0 && time.Since(last) > interval {
				s.target.Say("%d of %d rows sent, now at %.0f a second", row.ID, s.data.Rows, rate(int(row.ID-lastID), time.Since(last)))
				last, lastID = time.Now(), row.ID
			}
			if !yield(row) {
				return
			}
		}
	}
}

func rate(count int, took time.Duration) float64 { return float64(count) / max(took, 1).Seconds() }

func (s *session) measureBuild(ctx context.Context, mode driver.BuildMode, round int) (measure.Outcome, error) {
	dialect := s.db.Dialect()
	if !slices.Contains(dialect.BuildModes, mode) {
		return measure.Outcome{}, measure.Unsupported("%s has no %s build", dialect.Name, mode)
	} else if mode != dialect.UsualMode() && !s.Profile.EveryBuildMode {
		return measure.Outcome{}, measure.Unsupported("the profile builds %s in %s mode only", dialect.Name, dialect.UsualMode())
	}
	absent := map[string]error{peakMemory.Name: s.unwatched(), buildCPU.Name: s.unwatched()}
	built, err := s.once(ctx, fmt.Sprint("build ", mode, round), func() (figures, error) {
		built, err := s.build(ctx, mode)
		if err != nil {
			return nil, err
		}
		sizes := map[string]func(context.Context, driver.Index) (int64, error){
			indexSize.Name: s.db.IndexBytes, tableSize.Name: s.db.TableBytes,
		}
		for name, lookUp := range sizes {
			if bytes, err := lookUp(ctx, s.index); err == nil {
				built[name] = float64(bytes)
			} else {
				absent[name] = measure.Unsupported("the size is not known: %w", err)
			}
		}
		return built, nil
	})
	return built.outcome(buildMetrics(mode), absent), err
}

func buildMetrics(mode driver.BuildMode) []measure.Metric {
	metrics := []measure.Metric{buildTime, ingestTime, ingestRate, buildCPU, peakMemory, indexSize, tableSize}
	if mode == driver.Bulk {
		metrics = append(metrics, indexTime)
	}
	return metrics
}

// outcome gives a figure that is missing its reason, never a zero.
func (f figures) outcome(metrics []measure.Metric, absent map[string]error) (outcome measure.Outcome) {
	for _, metric := range metrics {
		value, known := f[metric.Name]
		reading := metric.Of(value)
		if !known {
			reading.Err = absent[metric.Name]
			if reading.Err == nil {
				reading.Err = measure.Unsupported("the server did not report it")
			}
		}
		outcome.Readings = append(outcome.Readings, reading)
	}
	return outcome
}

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

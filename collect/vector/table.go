package vector

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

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

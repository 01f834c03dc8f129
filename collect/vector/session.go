package vector

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"benchpub/collect/fleet"
	"benchpub/collect/host"
	"benchpub/collect/measure"
	"benchpub/collect/runner"
	"benchpub/collect/vector/driver"
	"benchpub/schemas"
)

// A session is one target during one stage.
type session struct {
	*stage
	target *target
	// index is the stage's, as this target builds it.
	index   driver.Index
	data    *loaded
	engine  *fleet.Engine
	db      driver.Database
	clients []driver.Searcher
	state   tableState
	// sampled is when the engine's sampler began, and peak the most memory that it has seen.
	sampled time.Time
	peak    int64
	// recalls are those of the present index, by search width.
	recalls map[int]float64
	// used says that the engine has built something since it started, and warm that it has answered queries since.
	used, warm bool
}

func (st *stage) open(ctx context.Context, given *measure.Target) (*session, error) {
	s := &session{stage: st, target: st.targets[slices.Index(st.request.Targets, given)], recalls: map[int]float64{}}
	_, err := s.target.indexFor(st, s.target.dialect)
	if err != nil {
		return nil, measure.Unsupported("%w", err)
	}
	if s.data, err = st.shelf.load(ctx, st.workload, false); err != nil {
		return nil, err
	}
	if st.pass.exclusive {
		checkLoad(s.target)
	} else if !st.opened && st != st.stages[0] { // The run's start has a check of its own.
		checkLoad(st.targets...)
	}
	st.opened = true
	if err := s.start(ctx); err != nil {
		return nil, err
	}
	err = s.connect(ctx)
	if err == nil {
		err = s.fitIndex()
	}
	if err == nil {
		err = s.describe(ctx)
	}
	if err == nil {
		err = s.recollect(ctx, stateNote, &s.state)
	}
	if err != nil {
		err = s.engine.Diagnose(ctx, err)
		_ = s.Close()
		return nil, err
	}
	return s, nil
}

// checkLoad tells the targets that are about to be measured if the machine is busy.
func checkLoad(targets ...*target) {
	if host.Describe().CompetingLoad < measure.BusyCores {
		return
	}
	const message = "Other work kept the machine busy during the run, which makes timings noisier. Stop it, and measure again."
	for _, t := range targets {
		t.ReportShared(schemas.Finding{Code: "competing_load", Message: message})
	}
}

// key is the same when a run is resumed, so that it finds its data again.
func (s *session) key() string { return s.target.Run + "\x00" + s.target.Label + "\x00" + s.name }

// keepsData says that a resumed run can use the table of an engine that we start.
func (s *session) keepsData() bool { return s.target.Managed() && !s.target.isRunner() }

func (s *session) start(ctx context.Context) (err error) {
	if err := s.engines.PinClient(s.pass.clientCPUs); err != nil {
		return err
	}
	options := s.pass.engineOptions(s.target.dialect.Name)
	if s.keepsData() {
		options.Keep = s.key()
	}
	s.engine, err = s.target.Open(ctx, options)
	s.sampled = time.Now()
	return err
}

func (s *session) connect(ctx context.Context) error {
	var db driver.Database
	var err error
	switch address := s.engine.URL(); {
	case s.target.isRunner():
		db, err = s.connectRunner(ctx)
	case address != nil:
		db, err = driver.Open(ctx, address, driver.TableName(s.key()))
	default:
		db = s.embedded(s.data.table.Set)
	}
	if err != nil {
		return fmt.Errorf("cannot use the engine: %w", err)
	}
	s.db = db
	return nil
}

func (s *session) connectRunner(ctx context.Context) (db driver.Database, err error) {
	const startTimeout = 5 * time.Minute
	process := s.engine.Instance
	settings := s.pass.engineOptions(s.target.dialect.Name).Settings
	maps.Copy(settings, s.target.Settings)
	for name, value := range settings {
		if settings[name], err = process.Expand(value); err != nil {
			return nil, err
		}
	}
	conn := runner.New(process.Stdin(), process.Stdout(), process.Kill)
	_, err = measure.Timed(ctx, startTimeout, func(ctx context.Context) (err error) {
		db, err = driver.OpenRunner(ctx, conn, s.target.dialect.Name, settings)
		return err
	})
	return db, err
}

// fitIndex checks the run's indexes again, now that the engine has said what it is.
func (s *session) fitIndex() (err error) {
	const largestHalf = 65504
	if err := s.target.checkIndexes(s.stages, s.db.Dialect()); err != nil {
		return err
	}
	if s.index, err = s.target.indexFor(s.stage, s.db.Dialect()); err != nil {
		return measure.Unsupported("%w", err)
	}
	if largest := s.data.table.Largest; s.index.Half && largest > largestHalf {
		return fmt.Errorf("%s holds numbers as large as %g, and half precision ends at %d; scale the vectors down",
			s.data.Name, largest, largestHalf)
	}
	return nil
}

// describe stores the settings that the engine says it has, under the pass's name.
func (s *session) describe(ctx context.Context) error {
	reported, err := s.db.Info(ctx)
	if err != nil {
		return err
	}
	var started schemas.Target
	s.engine.Describe(&started)
	if s.target.Managed() {
		maps.Copy(started.Settings, s.pass.describe())
	} else if s.target.Attached() {
		const message = "This server was already running, so it keeps its own cores, memory and durability. " +
			"Give the servers that you compare the same, and keep them off the client's cores."
		s.target.Report(schemas.Finding{Code: "limits_not_enforced", Message: message})
	}
	maps.Copy(started.Settings, reported.Settings)
	maps.Copy(started.Settings, s.target.indexSettings(s.stages, s.db.Dialect()))
	maps.Copy(started.Facts, reported.Facts)
	if s.target.march != "" {
		started.Facts["march"] = s.target.march
	}
	s.target.Describe(func(info *schemas.Target) {
		info.Engine, info.Version = s.db.Dialect().Name, cmp.Or(reported.Version, started.Version)
		maps.Copy(info.Facts, started.Facts)
		for key, value := range started.Settings {
			info.Settings[s.pass.name+"."+key] = value
		}
	})
	return nil
}

// restart gives a build an engine whose memory holds nothing of the one before.
func (s *session) restart(ctx context.Context) error {
	s.closeClients()
	if err := s.db.Drop(ctx); err != nil || !s.target.Managed() || !s.used {
		return err
	}
	s.db.Close()
	s.notePeak()
	err := s.engine.Restart(ctx)
	if err == nil {
		err = s.connect(ctx)
	}
	if err != nil {
		return measure.Lost("%w", err)
	}
	return nil
}

// Alive tells a failed call from a dead engine.
func (s *session) Alive(ctx context.Context) error { return s.engine.Diagnose(ctx, s.db.Ping(ctx)) }

func (s *session) closeClients() {
	for _, client := range s.clients {
		client.Close()
	}
	s.clients = nil
}

// Close removes our table from an attached server. An engine of ours keeps its data only for an interrupted run.
func (s *session) Close() (err error) {
	s.closeClients()
	if s.db != nil && !s.target.Managed() {
		ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
		defer cancel()
		if err = s.db.Remove(ctx); err != nil {
			err = fmt.Errorf("%w; remove the table with benchpub collect vector --clean --target URL", err)
		}
	}
	if s.db != nil {
		s.db.Close()
	}
	if s.keepsData() && s.interrupted() {
		s.engine.Suspend()
		s.target.Say("its data is kept for --resume; benchpub engine clean removes it")
	} else {
		s.engine.Close()
	}
	return err
}

package rdf

import (
	"context"
	"errors"
	"fmt"
	"time"

	"benchpub/collect/engine"
	"benchpub/collect/fleet"
	"benchpub/collect/measure"
	"benchpub/collect/rdf/answer"
	"benchpub/collect/rdf/endpoint"
	"benchpub/collect/rdf/library"
	"benchpub/collect/rdf/sparql"
	"benchpub/collect/runner"
	"benchpub/schemas"
)

// store is either driver. Each operation returns the time that the engine took.
type store interface {
	Read(ctx context.Context, path string, format sparql.Format) (time.Duration, error)
	Write(ctx context.Context, path string, format sparql.Format) (time.Duration, error)
	Update(ctx context.Context, update sparql.Query) (time.Duration, error)
	Query(ctx context.Context, query sparql.Query) (time.Duration, sparql.Result, error)
}

// leastPatience is allowed for starting and for cleaning up, however short the timeout of an operation is.
const leastPatience = time.Minute

// A session is a new process of an engine, or our own graph on a running server.
type session struct {
	*suite
	target *target
	data   *dataset
	store  store
	engine *fleet.Engine
	// server is nil for a library.
	server *endpoint.Endpoint

	// asked holds the queries that have run since the data was read, and is nil until it has been.
	asked map[string]bool
	// loadFailure is why the data could not be read.
	loadFailure error
	// changed says that an update has run on the data.
	changed bool
}

// open gives an empty store.
func (u *suite) open(ctx context.Context, t *target, data *dataset) (_ *session, err error) {
	if err := data.prepare(); err != nil {
		return nil, err
	}
	s := &session{suite: u, target: t, data: data}
	// A runner's heap is sized from the limit.
	if s.engine, err = t.Open(ctx, engine.Options{Memory: u.fleet.MemoryLimit}); err != nil {
		return nil, err
	}
	t.Describe(s.engine.Describe)
	if _, err = measure.Timed(ctx, s.patience(), s.connect); err == nil {
		return s, nil
	}
	defer s.engine.Kill()
	if death := s.engine.Alive(ctx); death != nil {
		return nil, death
	}
	return nil, measure.Lost("%v", err) //nolint:errorlint // whatever kind it was, the target is out of reach
}

// openLoaded gives a store that has read the data.
func (u *suite) openLoaded(ctx context.Context, t *target, data *dataset) (*session, error) {
	if err := t.recurring[readKey(data, data.queryFormat())]; err != nil {
		return nil, fmt.Errorf("loading the data: %w", err)
	}
	s, err := u.open(ctx, t, data)
	if err != nil {
		return nil, err
	}
	if _, err := s.load(ctx, data.queryFormat()); err != nil {
		if !errors.As(err, new(*measure.Failure)) && s.Alive(ctx) == nil {
			err = &measure.Failure{Status: schemas.StatusFailed, Err: err}
		}
		return nil, errors.Join(fmt.Errorf("loading the data: %w", err), s.Close())
	}
	return s, nil
}

func (s *session) patience() time.Duration { return max(s.options.Timeout, leastPatience) }

func (s *session) connect(ctx context.Context) error {
	if !s.target.isServer() {
		process := s.engine.Instance
		connected, err := library.Connect(ctx, runner.New(process.Stdin(), process.Stdout(), process.Kill))
		s.store = connected
		s.target.describeLibrary(connected.Identity)
		return err
	}
	address, err := endpoint.ParseAddress(s.engine.URL())
	if err != nil {
		return err
	}
	options := endpoint.Options{Graph: s.target.graph(), Timeout: s.options.Timeout, Owned: s.target.Managed()}
	server, err := endpoint.Connect(ctx, address, options)
	if err == nil {
		s.store, s.server = server, server
		s.target.describeServer(server)
	}
	return err
}

// Alive tells a failed call from a server that has gone.
func (s *session) Alive(ctx context.Context) error {
	if s.target.Managed() {
		return s.engine.Err()
	}
	return s.server.Alive(ctx)
}

// Close stops our engine, or removes our graph from someone else's, also after Ctrl-C.
func (s *session) Close() error {
	if s.server != nil {
		defer s.server.Disconnect()
	}
	s.engine.Kill() // its data is thrown away, so there is nothing to wait for
	if s.target.Managed() {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), s.patience())
	defer cancel()
	return s.server.Clear(ctx)
}

// cost is what one operation took. Its peak is zero where memory is not measured.
type cost struct {
	took time.Duration
	peak int64
	// basis is set where engines may rightly do different work. Only times with the same one are compared.
	basis string
}

// do carries out one operation under the timeout, and tells the kinds of failure apart.
func (s *session) do(ctx context.Context, operation func(context.Context) (time.Duration, error)) (spent cost, err error) {
	spent.peak, err = s.engine.Do(ctx, s.options.Timeout, func(ctx context.Context) (err error) {
		spent.took, err = operation(ctx)
		return err
	})
	return spent, err
}

func readKey(data *dataset, format sparql.Format) string { return data.name + " read " + format.Name }

func (s *session) read(ctx context.Context, path string, format sparql.Format) (cost, error) {
	return s.do(ctx, func(ctx context.Context) (time.Duration, error) { return s.store.Read(ctx, path, format) })
}

// load reads the data into an empty store.
func (s *session) load(ctx context.Context, format sparql.Format) (cost, error) {
	if err := s.target.recurring[readKey(s.data, format)]; err != nil {
		return cost{}, err
	}
	// Only a session on a running server outlives a round.
	if s.asked != nil && s.server != nil {
		if _, err := measure.Timed(ctx, s.patience(), s.server.Clear); err != nil {
			return cost{}, err
		}
	}
	s.asked, s.changed = map[string]bool{}, false
	spent, err := s.read(ctx, s.data.path(format), format)
	s.loadFailure = err
	return spent, s.target.remember(readKey(s.data, format), err)
}

func (s *session) update(ctx context.Context, update sparql.Query) (cost, error) {
	return s.do(ctx, func(ctx context.Context) (time.Duration, error) { return s.store.Update(ctx, update) })
}

func (s *session) query(ctx context.Context, query sparql.Query) (spent cost, got answer.Answer, err error) {
	var result sparql.Result
	spent, err = s.do(ctx, func(ctx context.Context) (took time.Duration, err error) {
		took, result, err = s.store.Query(ctx, query)
		return took, err
	})
	if err != nil {
		return spent, got, err
	}
	_, err = s.do(ctx, func(ctx context.Context) (_ time.Duration, err error) {
		got, err = result(ctx)
		return 0, err
	})
	return spent, got, err
}

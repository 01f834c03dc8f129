package graph

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"benchpub/collect/graph/driver"
	"benchpub/collect/graph/shape"
	"benchpub/collect/measure"
)

// graphState is what we know of the graph on a server.
type graphState struct {
	// ready says that the graph has been loaded or inspected, and dirty that we have changed it since.
	ready, dirty bool
	// borrowed says that the graph is ours, on a running server that did not have one, and goes at the end.
	borrowed bool
	// foreign says that there are other nodes beside the graph, which the oracle knows nothing of.
	foreign bool
	census  driver.Census
	// prepared lists the shapes whose setup has run.
	prepared []*shape.Shape
	loadTime time.Duration
}

// loads reports whether we put the graph on the servers, and so may also change and restore it.
func (f *servers) loads() bool { return f.loading.Data != nil && !f.NoLoad }

func (s *subject) provideGraph(ctx context.Context) (err error) {
	if s.ready {
		return nil
	}
	if s.loads() {
		if err = s.claim(ctx); err == nil {
			err = s.load(ctx)
		}
	} else {
		err = s.inspect(ctx)
	}
	if err != nil {
		return err
	}
	s.ready = true
	if s.loading.Data != nil {
		s.foreign, err = s.server.HoldsOtherNodes(ctx, s.loading.Data.Census().Nodes)
		if s.foreign {
			s.report("other_nodes", false,
				"The database holds other nodes beside the graph, so its answers are compared with the other targets' only.")
		}
	}
	return err
}

// claim makes sure, just before the first load, that it destroys nothing without permission.
func (s *subject) claim(ctx context.Context) error {
	if s.Managed() || s.Generate {
		return nil
	}
	held, err := s.server.HoldsGraph(ctx)
	if err != nil {
		return err
	} else if held {
		return fmt.Errorf("%s is already there: add --generate to replace it, or --no-load if it is the same dataset", s.graphName())
	} else if !s.temporary {
		return s.errNoGraph()
	}
	s.borrowed = true
	return nil
}

func (s *subject) graphName() string {
	if s.server.Engine == shape.FalkorDB {
		return fmt.Sprintf("the graph %q", s.Graph)
	}
	return "the database's graph"
}

func (s *subject) errNoGraph() error {
	return fmt.Errorf("%s does not exist: name another with --graph, or create it with --generate or benchpub graph load", s.graphName())
}

func (s *subject) load(ctx context.Context) error {
	const reportEvery = 10 * time.Second
	loading, start := s.loading, time.Now()
	reported := start
	loading.Progress = func(share float64) {
		if time.Since(reported) > reportEvery {
			reported = time.Now()
			fmt.Fprintf(s.log, "loading the graph into %s: %.0f%%\n", s.Label, 100*share)
		}
	}
	s.dirty = true
	if err := errors.Join(s.tearDown(ctx), s.server.Load(ctx, loading)); err != nil {
		return err
	}
	s.dirty, s.loadTime = false, time.Since(start)
	return nil
}

// restore gives the next step the pristine graph.
func (s *subject) restore(ctx context.Context) error {
	if !s.dirty {
		return nil
	}
	return s.load(ctx)
}

// inspect looks at a graph that we did not load.
func (s *subject) inspect(ctx context.Context) error {
	held, err := s.server.HoldsGraph(ctx)
	if err != nil {
		return err
	} else if !held {
		return s.errNoGraph()
	}
	if s.loading.Data != nil {
		return s.verifyHeld(ctx)
	}
	s.census, err = s.server.Census(ctx)
	if driver.Refused(err) {
		return nil // its ids or ages are not numbers, which only the shapes that use them mind
	} else if err != nil {
		return err
	}
	for _, other := range s.subjects {
		if other.ready && other.census != s.census {
			s.report("graphs_differ", true, "It holds %s, but %s holds %s.", s.census, other.Label, other.census)
		}
	}
	return nil
}

// verifyHeld holds the server's graph against the dataset that --no-load says it is.
func (s *subject) verifyHeld(ctx context.Context) error {
	got, err := s.loading.Data.Count(ctx, s.server)
	switch want := s.loading.Data.Census(); {
	case err != nil:
		return err
	case got.Nodes != want.Nodes || got.Edges != want.Edges:
		return fmt.Errorf("--no-load: %s has %s, but the dataset has %s; load it with the same options, or use --generate",
			s.graphName(), got, want)
	case got != want:
		s.report("graphs_differ", true, "It holds %s, but the dataset has %s.", got, want)
	}
	return nil
}

// setUp returns a shape in the server's dialect, ready to run, or says why it cannot run there.
func (s *subject) setUp(ctx context.Context, sh *shape.Shape) (text shape.Text, err error) {
	text = sh.In(s.server.Engine)
	if slices.Contains(s.prepared, sh) {
		return text, nil
	}
	if err := s.checkCapability(ctx, sh, text); err != nil {
		return text, err
	}
	s.prepared = append(s.prepared, sh)
	s.dirty = s.dirty || changesGraph(sh)
	if sh.Kind == shape.Algorithm { // a killed run may have left its projection
		err = s.server.Write(ctx, nil, text.Teardown)
	}
	return text, errors.Join(err, s.server.Write(ctx, nil, text.Setup))
}

// changesGraph reports whether a shape needs a graph that we may restore. An algorithm's setup only makes a copy in memory.
func changesGraph(sh *shape.Shape) bool {
	prepares := func(engine string) bool { return sh.In(engine).Setup+sh.In(engine).Teardown != "" }
	return sh.Kind == shape.Write || sh.Kind != shape.Algorithm && slices.ContainsFunc(shape.Engines(), prepares)
}

func (s *subject) checkCapability(ctx context.Context, sh *shape.Shape, text shape.Text) error {
	if text.Query == "" {
		return measure.Unsupported("the shape has no query for %s", s.server.Engine)
	}
	if text.Requires != "" {
		if present, err := s.server.HasProcedure(ctx, text.Requires); err != nil {
			return err
		} else if !present {
			return measure.Skipped("the server lacks the procedure %s", text.Requires)
		}
	}
	if sh.Profile == shape.FixtureDependent && (!s.loads() || !s.social) {
		if present, err := s.server.HasSearchIndexes(ctx); err != nil {
			return err
		} else if !present {
			return measure.Skipped("the graph has no full-text and vector indexes: load it with --query-profile %s", shape.FixtureDependent)
		}
	}
	return nil
}

func (s *subject) tearDown(ctx context.Context) (err error) {
	for _, sh := range s.prepared {
		err = errors.Join(err, s.server.Write(ctx, nil, sh.In(s.server.Engine).Teardown))
	}
	s.prepared = nil
	return err
}

// leaveAsPromised leaves a running server with its pristine graph, or with none where we borrowed it or the first load failed.
func (s *subject) leaveAsPromised(ctx context.Context) error {
	if !s.dirty && !s.borrowed && len(s.prepared) == 0 {
		return nil
	}
	err := s.connect(ctx)
	switch {
	case err != nil && !s.dirty && !s.borrowed:
		return nil // the lost target has been reported, and its graph is as it was
	case err != nil:
	case s.borrowed || !s.ready:
		err = errors.Join(s.tearDown(ctx), s.server.DropGraph(ctx, s.loading.Data))
	case s.dirty:
		fmt.Fprintf(s.log, "restoring the graph of %s\n", s.Label)
		err = s.load(ctx)
	default:
		err = s.tearDown(ctx)
	}
	if err != nil {
		return fmt.Errorf("the benchmark's graph could not be restored or removed: %w", err)
	}
	return nil
}

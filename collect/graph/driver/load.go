package driver

import (
	"context"
	"fmt"
	"time"

	"benchpub/collect/graph/shape"
)

// Data is a graph that can be put on a server: Social or Own.
type Data interface {
	// Census is what Count must find once the graph is loaded.
	Census() Census
	// Count takes the census of what a server holds in the graph's place.
	Count(ctx context.Context, s *Server) (Census, error)
	// fill creates the graph and its indexes.
	fill(ctx context.Context, l *loader) error
	// extent returns the quoted labels of the graph's nodes, and the statements that drop its indexes.
	extent(d *Dialect) (labels, dropIndexes []string)
}

// Loading says what to load and how.
type Loading struct {
	Data      Data
	BatchSize int
	// Search adds the full-text and vector indexes to a Social graph.
	Search bool
	// Progress, if set, is told the share of the rows that has been sent.
	Progress func(share float64)
}

type loader struct {
	Loading
	server *Server
	sent   int
}

// send runs a statement on one batch of $rows.
func (l *loader) send(ctx context.Context, statement string, rows []any) error {
	if err := l.server.Write(ctx, shape.Params{"rows": rows}, statement); err != nil {
		return err
	}
	l.sent += len(rows)
	if size := l.Data.Census(); l.Progress != nil {
		l.Progress(float64(l.sent) / float64(size.Nodes+size.Edges))
	}
	return nil
}

// Load replaces the graph, waits for its indexes, and verifies what the server then holds.
func (s *Server) Load(ctx context.Context, l Loading) error {
	if err := s.DropGraph(ctx, l.Data); err != nil {
		return fmt.Errorf("removing the earlier graph: %w", err)
	}
	if err := l.Data.fill(ctx, &loader{Loading: l, server: s}); err != nil {
		return fmt.Errorf("loading the graph: %w", err)
	}
	got, err := l.Data.Count(ctx, s)
	if want := l.Data.Census(); err == nil && got != want {
		return fmt.Errorf("after loading, the server holds %s, not the %s that were sent", got, want)
	}
	return err
}

// CreateIndexes runs the statements and waits until the indexes, which build in the background, can be used.
func (s *Server) CreateIndexes(ctx context.Context, statements ...string) error {
	if err := s.Write(ctx, nil, statements...); err != nil || s.CountPendingIndexes == "" || len(statements) == 0 {
		return err
	}
	for pause := time.Millisecond; ; pause = min(2*pause, time.Second/4) {
		var pending int64
		if err := s.Numbers(ctx, s.CountPendingIndexes, &pending); err != nil || pending == 0 {
			return err
		}
		time.Sleep(pause)
	}
}

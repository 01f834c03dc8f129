package measure

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"benchpub/schemas"
)

// Worker is one client of a loop, with a connection of its own. Its functions
// get the worker's call number, which counts from zero through warm-up and
// measurement alike. Only Call is required, and only Call is timed.
type Worker struct {
	Before func(ctx context.Context, call int) error
	// Call sends one request and reads the whole reply. It never retries.
	Call func(ctx context.Context, call int) error
	// After checks the reply.
	After func(call int) error
	// ServerTime returns the time that the server reported for the last call, if it did.
	ServerTime func() (time.Duration, bool)
}

// ClosedLoop has each worker send its next call when its last has finished.
type ClosedLoop struct {
	// Warmup calls are made by each worker, and discarded, before any measures.
	Warmup int
	// Each worker measures until it has made Samples calls and Duration has passed.
	Samples  int
	Duration time.Duration
	// Timeout, if set, bounds each call.
	Timeout time.Duration
}

// Load is what a loop measured.
type Load struct {
	// Total is the time that each call took as the client saw it, and Server as the server did.
	Total, Server Distribution
	// Window runs from the shared start to the last finish.
	Window time.Duration
}

// Throughput is the metric for the rate that a loop achieved.
func Throughput() Metric {
	return Metric{Name: "throughput", Unit: "ops/s", Better: schemas.Higher, Context: true}
}

// Rate returns the completed calls per second.
func (l *Load) Rate() float64 { return float64(l.Total.Count()) / max(l.Window, 1).Seconds() }

// Readings returns the LatencyMetrics of "server", where it was reported, and "total", and the Throughput.
func (l *Load) Readings() []Reading {
	return append(append(l.Server.Readings("server"), l.Total.Readings("total")...), Throughput().Of(l.Rate()))
}

// Run drives the workers at once. The first error ends the loop, since a failed call is never a fast one.
func (c ClosedLoop) Run(ctx context.Context, workers []Worker) (*Load, error) {
	var warming sync.WaitGroup
	warming.Add(len(workers))
	sharedStart := sync.OnceValue(time.Now)
	loads := make([]Load, len(workers))
	group, ctx := errgroup.WithContext(ctx)
	for i, worker := range workers {
		group.Go(func() error {
			var discarded Load
			err := c.drive(ctx, worker, 0, &discarded, func(calls int) bool { return calls < c.Warmup })
			warming.Done()
			if err != nil {
				return err
			}
			warming.Wait()
			start := sharedStart()
			err = c.drive(ctx, worker, c.Warmup, &loads[i], func(calls int) bool {
				return calls < max(c.Samples, 1) || c.Duration > 0 && time.Since(start) < c.Duration
			})
			loads[i].Window = time.Since(start)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	pooled := new(Load)
	for i := range loads {
		pooled.Total.Merge(&loads[i].Total)
		pooled.Server.Merge(&loads[i].Server)
		pooled.Window = max(pooled.Window, loads[i].Window)
	}
	return pooled, nil
}

func (c ClosedLoop) drive(ctx context.Context, worker Worker, first int, load *Load, more func(calls int) bool) error {
	watch := newStopwatch(ctx, c.Timeout)
	defer watch.stop()
	for call := first; more(call - first); call++ {
		if err := ctx.Err(); err != nil {
			return err
		}
		if worker.Before != nil {
			if err := worker.Before(ctx, call); err != nil {
				return err
			}
		}
		took, err := watch.time(func(ctx context.Context) error { return worker.Call(ctx, call) })
		if err == nil && worker.After != nil {
			err = worker.After(call)
		}
		if err != nil {
			return err
		}
		load.Total.Add(took)
		if worker.ServerTime != nil {
			if took, reported := worker.ServerTime(); reported {
				load.Server.Add(took)
			}
		}
	}
	return nil
}

package measure

import (
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"
	"golang.org/x/sync/errgroup"

	"benchpub/schemas"
)

// OpenLoop sends request k when it is due, k/Rate seconds after the start,
// whether or not the earlier ones have been answered. Latency runs from that
// moment, so time spent waiting behind a slow server counts.
type OpenLoop[Request any] struct {
	// Rate is in requests per second.
	Rate float64
	// Timeout, if set, bounds each call. A call that fails counts as taking at least this long.
	Timeout time.Duration
	// Next returns each request and the class that it is counted under, then io.EOF.
	Next func() (request Request, class string, err error)
}

// OpenWorker is one client of an open loop, with a connection of its own.
type OpenWorker[Request any] struct {
	// Call sends one request and reads the whole reply. An error is counted, and the loop goes on.
	Call func(ctx context.Context, request Request) error
	// After, if set, runs outside the timer with Call's error. An error from it ends the loop.
	After func(ctx context.Context, request Request, latency time.Duration, err error) error
}

// Served is what became of some requests.
type Served struct {
	Latency          Distribution
	Errors, Timeouts int64
}

// OpenLoad is what an open loop measured. Its size does not grow with the number of requests.
type OpenLoad struct {
	Served
	// Classes keep two significant digits, since there may be many.
	Classes map[string]*Served
	// Lag is how long each request waited though it was due and a worker was free: the client's own delay.
	Lag Distribution
	// ByWorker counts each worker's calls.
	ByWorker []int64
	// Planned is the length of the schedule. LastSent and Window run from its start to the last request and the last reply.
	Planned, LastSent, Window time.Duration

	mu sync.Mutex
}

// Rate returns the successful calls per second.
func (l *OpenLoad) Rate() float64 {
	return float64(l.Latency.Count()-l.Errors-l.Timeouts) / max(l.Window, l.Planned, 1).Seconds()
}

type dueRequest[Request any] struct {
	request Request
	class   string
	due     time.Time
}

// Run drives the workers until the requests run out. None is dropped: a late one is sent at once.
func (o OpenLoop[Request]) Run(ctx context.Context, workers []OpenWorker[Request]) (*OpenLoad, error) {
	// The lead lets the workers start before the first request is due.
	const lead, queuedPerWorker = 10 * time.Millisecond, 20
	load := &OpenLoad{Classes: map[string]*Served{}, ByWorker: make([]int64, len(workers))}
	queue := make(chan dueRequest[Request], queuedPerWorker*len(workers))
	start := time.Now().Add(lead)
	group, ctx := errgroup.WithContext(ctx)
	for i, worker := range workers {
		group.Go(func() error { return o.serve(ctx, i, worker, queue, start, load) })
	}
	group.Go(func() (err error) {
		defer close(queue)
		load.Planned, err = o.dispatch(ctx, queue, start)
		return err
	})
	return load, group.Wait()
}

func (o OpenLoop[Request]) dispatch(ctx context.Context, queue chan<- dueRequest[Request], start time.Time) (time.Duration, error) {
	alarm, err := newAlarm()
	if err != nil {
		return 0, err
	}
	defer alarm.close()
	for k := int64(0); ; k++ {
		offset := time.Duration(float64(k) / o.Rate * float64(time.Second))
		request, class, err := o.Next()
		if errors.Is(err, io.EOF) {
			return offset, nil
		} else if err != nil {
			return 0, err
		}
		due := start.Add(offset)
		// Short sleeps keep a slow schedule from delaying Ctrl-C.
		for wait := time.Until(due); wait > 0 && ctx.Err() == nil; wait = time.Until(due) {
			alarm.sleep(min(wait, 100*time.Millisecond))
		}
		select {
		case queue <- dueRequest[Request]{request, class, due}:
		case <-ctx.Done():
			return 0, ctx.Err()
		}
	}
}

func (o OpenLoop[Request]) serve(
	ctx context.Context, index int, worker OpenWorker[Request], queue <-chan dueRequest[Request], start time.Time, load *OpenLoad,
) error {
	free, watch := start, newStopwatch(ctx, o.Timeout)
	defer watch.stop()
	for next := range queue {
		sent := time.Now()
		_, err := watch.time(func(ctx context.Context) error { return worker.Call(ctx, next.request) })
		answered := time.Now()
		if ctx.Err() != nil {
			return ctx.Err()
		}
		latency := answered.Sub(next.due)
		if err != nil {
			latency = max(latency, o.Timeout)
		}
		load.mu.Lock()
		load.count(next.class, latency, err)
		load.Lag.Add(min(sent.Sub(next.due), sent.Sub(free)))
		load.ByWorker[index]++
		load.LastSent, load.Window = max(load.LastSent, sent.Sub(start)), max(load.Window, answered.Sub(start))
		load.mu.Unlock()
		if worker.After != nil {
			if err := worker.After(ctx, next.request, latency, err); err != nil {
				return err
			}
		}
		free = time.Now()
	}
	return nil
}

func (l *OpenLoad) count(class string, latency time.Duration, err error) {
	if l.Classes[class] == nil {
		l.Classes[class] = &Served{Latency: Distribution{histogram: hdrhistogram.New(1, int64(longestCall), 2)}}
	}
	for _, served := range [...]*Served{&l.Served, l.Classes[class]} {
		served.Latency.Add(latency)
		if err == nil {
			continue
		}
		if classify(err).Status == schemas.StatusTimeout {
			served.Timeouts++
		} else {
			served.Errors++
		}
	}
}

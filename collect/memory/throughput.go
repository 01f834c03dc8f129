package memory

import (
	"bytes"
	"context"
	"crypto/sha256"
	"runtime"
	"slices"
	"time"

	"benchpub/collect/measure"
	"benchpub/collect/memory/corpus"
	"benchpub/collect/memory/palace"
	"benchpub/collect/memory/score"
	"benchpub/internal/units"
	"benchpub/schemas"
)

// The speeds that GraphPalace's benchmark sets as targets: seconds a call, but for insertGoal.
const (
	insertGoal                    = 1000 // drawers a second, for a store in memory
	indexedGoal, bruteForceGoal   = 0.05, 0.2
	cachedGoal, uncachedGoal      = 0.2, 0.5
	decayGoal, decayEdges         = 0.5, 10_000
	exportGoal, importGoal        = 5, 10
	exportDrawers                 = 100_000
	shortestRound, trailsToExport = 10 * time.Millisecond, 100
)

// timedStep makes a step of a closed loop.
func timedStep(name string, with schemas.Params, run func(ctx context.Context, s *session, round int) ([]measure.Reading, error)) step {
	return step{
		Case: name, Params: with, Metrics: append(measure.LatencyMetrics("total"), measure.Throughput()),
		Run: func(ctx context.Context, s *session, round int) (measure.Outcome, error) {
			readings, err := run(ctx, s, round)
			return measure.Outcome{Readings: readings}, err
		},
	}
}

// timeCalls runs one client. The first reading is the median, which has the goal.
func timeCalls(
	ctx context.Context, loop measure.ClosedLoop, goal *float64, call func(ctx context.Context, call int) error,
) ([]measure.Reading, error) {
	load, err := loop.Run(ctx, []measure.Worker{{Call: call}})
	if err != nil {
		return nil, err
	}
	readings := load.Readings()
	readings[0].Goal = goal
	return readings, nil
}

func (w *workload) loop() measure.ClosedLoop {
	return measure.ClosedLoop{Warmup: w.Warmup, Samples: w.Samples, Duration: shortestRound}
}

// nth cycles through as many items as a round is sure to reach, so that a quick target gets the same mix as a slow one.
func nth[T any](items []T, samples, call int) T { return items[call%min(len(items), samples)] }

// searchSteps, like navigateSteps, leave the store as it was.
func (w *workload) searchSteps() []step {
	load := measure.Metric{Name: "throughput", Unit: "drawers/s", Better: schemas.Higher, Context: true}
	memory := measure.Metric{Name: "peak_memory", Unit: units.Bytes, Better: schemas.Lower, Basis: "resident", Context: true}
	return []step{
		{Case: "load", Metrics: []measure.Metric{load}, Rounds: 1, Run: func(_ context.Context, s *session, _ int) (measure.Outcome, error) {
			readings := []measure.Reading{load.Of(float64(len(w.corpus.Drawers)) / s.loadTime.Seconds())}
			if server, isServer := s.store.(served); isServer && server.PeakMemory() > 0 {
				readings = append(readings, memory.Of(float64(server.PeakMemory())))
			}
			return measure.Outcome{Readings: readings}, nil
		}},
		timedStep("search", nil, func(ctx context.Context, s *session, _ int) ([]measure.Reading, error) {
			if p, isEmbedded := s.store.(embedded); isEmbedded && p.options.BruteForce {
				return w.timeSearch(ctx, s, s.Search, bruteForceGoal)
			}
			return w.timeSearch(ctx, s, s.Search, indexedGoal)
		}),
		timedStep("search_brute_force", nil, func(ctx context.Context, s *session, _ int) ([]measure.Reading, error) {
			p, err := s.reference("searching without its index")
			if err != nil {
				return nil, err
			}
			return w.timeSearch(ctx, s, p.Scan, bruteForceGoal)
		}),
	}
}

func (w *workload) navigateSteps() []step {
	return []step{
		timedStep("navigate", params("cache", "uncached"), w.timeNavigate),
		timedStep("navigate", params("cache", "cached"), w.timeCachedNavigate),
	}
}

func (w *workload) writeSteps() []step {
	insert := timedStep("insert", nil, w.timeInsert)
	insert.Metrics[len(insert.Metrics)-1] = insertRate()
	return []step{timedStep("decay", nil, w.timeDecay), timedStep("export", nil, w.timeExport), timedStep("import", nil, w.timeImport), insert}
}

func (w *workload) timeSearch(ctx context.Context, s *session, search searcher, goal float64) ([]measure.Reading, error) {
	s.cool()
	results := 0
	readings, err := timeCalls(ctx, w.loop(), w.goal(goal), func(ctx context.Context, call int) error {
		found, err := search(ctx, nth(w.scored, w.Samples, call).Text, score.Depth)
		results += len(found)
		return err
	})
	if err == nil && results == 0 {
		err = measure.Invalid("every search came back empty")
	}
	return readings, err
}

// joinable returns the pairs of a round that the target finds a route for, since giving up is no way to be quick.
func (w *workload) joinable(ctx context.Context, s *session) (joined []corpus.Pair, err error) {
	s.cool()
	for _, pair := range w.pairs[:min(len(w.pairs), w.Samples)] {
		route, err := s.Navigate(ctx, pair.From, pair.To)
		if err != nil {
			return nil, err
		}
		if route.Found {
			joined = append(joined, pair)
		}
	}
	if len(joined) == 0 {
		return nil, measure.Invalid("no route was found, so there is nothing to time")
	}
	return joined, nil
}

func (w *workload) timeNavigate(ctx context.Context, s *session, _ int) ([]measure.Reading, error) {
	s, err := w.forPaths(ctx, s)
	if err != nil {
		return nil, err
	}
	pairs, err := w.joinable(ctx, s)
	if err != nil {
		return nil, err
	}
	return timeCalls(ctx, w.loop(), w.goal(uncachedGoal), func(ctx context.Context, call int) error {
		pair := pairs[call%len(pairs)]
		_, err := s.Navigate(ctx, pair.From, pair.To)
		return err
	})
}

func (w *workload) timeCachedNavigate(ctx context.Context, s *session, _ int) ([]measure.Reading, error) {
	p, err := s.reference("caching routes")
	if err != nil {
		return nil, err
	}
	pairs, err := w.joinable(ctx, s)
	if err != nil {
		return nil, err
	}
	loop := w.loop()
	loop.Warmup = len(pairs) // which fills the cache
	return timeCalls(ctx, loop, w.goal(cachedGoal), func(_ context.Context, call int) error {
		pair := pairs[call%len(pairs)]
		p.Palace.Navigate(pair.From, pair.To)
		return nil
	})
}

// layTrails leaves the same pheromones every time, to be decayed or exported.
func layTrails(p embedded) {
	p.Cool()
	for i := range trailsToExport {
		p.Palace.Reinforce(i * p.size() / trailsToExport)
	}
}

// sizedGoal holds for up to the stated size, and grows in proportion beyond it.
func (w *workload) sizedGoal(seconds float64, size, stated int) *float64 {
	return w.goal(seconds * max(float64(size)/float64(stated), 1))
}

func (w *workload) timeDecay(ctx context.Context, s *session, _ int) ([]measure.Reading, error) {
	edges := len(w.corpus.Drawers) // the fewest that a server can have
	if p, isEmbedded := s.store.(embedded); isEmbedded {
		layTrails(p)
		_, _, edges = p.Size()
	}
	return timeCalls(ctx, w.loop(), w.sizedGoal(decayGoal, edges, decayEdges), func(ctx context.Context, _ int) error { return s.Decay(ctx) })
}

// timeWhole times an operation on the whole palace, which may take seconds. It
// first collects the garbage of other targets, which share this process.
func (w *workload) timeWhole(ctx context.Context, goal float64, work func() error) ([]measure.Reading, error) {
	runtime.GC()
	loop := measure.ClosedLoop{Samples: 1, Duration: shortestRound}
	return timeCalls(ctx, loop, w.sizedGoal(goal, len(w.corpus.Drawers), exportDrawers), func(context.Context, int) error { return work() })
}

type byteCounter int

func (c *byteCounter) Write(data []byte) (int, error) {
	*c += byteCounter(len(data))
	return len(data), nil
}

func (w *workload) timeExport(ctx context.Context, s *session, _ int) ([]measure.Reading, error) {
	p, err := s.reference("exporting the palace")
	if err != nil {
		return nil, err
	}
	layTrails(p)
	var written byteCounter
	readings, err := w.timeWhole(ctx, exportGoal, func() error {
		written = 0
		return p.Export(&written)
	})
	size := measure.Metric{Name: "size", Unit: units.Bytes, Better: schemas.Lower, Exact: true, Context: true, Basis: "json"}
	return append(readings, size.Of(float64(written))), err
}

func (w *workload) timeImport(ctx context.Context, s *session, round int) ([]measure.Reading, error) {
	p, err := s.reference("importing a palace")
	if err != nil {
		return nil, err
	}
	layTrails(p)
	var exported bytes.Buffer
	exported.Grow(p.size() << 12) // a drawer with 384 dimensions takes a little less
	if err := p.Export(&exported); err != nil {
		return nil, err
	}
	var imported *palace.Palace
	readings, err := w.timeWhole(ctx, importGoal, func() (err error) {
		imported, err = p.Import(bytes.NewReader(exported.Bytes()))
		return err
	})
	if err == nil && round == 0 && !exportsAs(imported, exported.Bytes()) {
		err = measure.WrongAnswer("the imported palace differs from the one that was exported")
	}
	return readings, err
}

func exportsAs(p *palace.Palace, want []byte) bool {
	got, sum := sha256.New(), sha256.Sum256(want)
	return p.Export(got) == nil && slices.Equal(got.Sum(nil), sum[:])
}

func insertRate() measure.Metric {
	return measure.Metric{Name: "throughput", Unit: "drawers/s", Better: schemas.Higher}
}

func (w *workload) spare(round int) []corpus.Drawer { return w.corpus.Spare(round, w.Warmup+w.Samples) }

// timeInsert adds new drawers one at a time, starting every round from the palace as it was loaded.
func (w *workload) timeInsert(ctx context.Context, s *session, round int) (readings []measure.Reading, err error) {
	rate, spare := insertRate(), w.spare(round)
	if _, inMemory := s.store.(embedded); inMemory {
		rate.Goal = w.goal(insertGoal)
	}
	err = s.borrow(ctx, func(into store) error {
		runtime.GC()
		return addDistinct(into, len(spare), func() (err error) {
			loop := measure.ClosedLoop{Warmup: w.Warmup, Samples: w.Samples}
			readings, err = timeCalls(ctx, loop, nil, func(ctx context.Context, call int) error { return into.Add(ctx, spare[call]) })
			return err
		})
	})
	if err != nil {
		return nil, err
	}
	readings[len(readings)-1].Metric = rate
	return readings, nil
}

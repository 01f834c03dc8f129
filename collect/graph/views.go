package graph

import (
	"slices"

	"benchpub/collect/graph/shape"
	"benchpub/schemas"
)

func (s *suite) views() []schemas.View {
	views := s.closedViews()
	if s.queries != nil {
		views = append(views, mixedViews(shape.MixedCase)...)
	}
	return append(views, schemas.Section("Resources", []string{shape.LoadCase},
		schemas.View{
			Kind: schemas.ViewBars, Title: "Memory after loading", Metric: "memory",
			Caption: "The resident size of the server's processes, on the same basis for every engine. " +
				"A JVM's includes heap that it has claimed but not filled.",
		},
		schemas.View{Kind: schemas.ViewBars, Title: "Time to load", Metric: "load_time", Caption: "Indexes and verification included."},
	)...)
}

// opening is the plainest level that the run measures, which its page opens on.
func (s *suite) opening() schemas.Params {
	lowest := shape.MaxConcurrency
	for _, op := range s.work.Ops {
		lowest = min(lowest, s.profile.policyFor(op.Shape, s.options.Policy).Concurrency[0])
	}
	return schemas.Params{}.With("concurrency", lowest)
}

func (s *suite) closedViews() []schemas.View {
	cases := func(keep func(shape.Policy) bool) []string {
		return s.work.Shapes().Where(func(sh *shape.Shape) bool { return keep(s.profile.policyFor(sh, s.options.Policy)) }).Names()
	}
	all := s.work.Shapes().Names()
	views := schemas.Section("One query at a time", all,
		schemas.View{Kind: schemas.ViewBars, Title: "Median latency", AllCases: true, Metric: "total_p50",
			Caption: "From sending a query to reading its last row."},
		schemas.View{Kind: schemas.ViewBars, Title: "Throughput", AllCases: true, Metric: "throughput",
			Caption: "As achieved by a client that checks every answer."},
		schemas.View{
			Kind: schemas.ViewScatter, Title: "Latency against throughput",
			XMetric: "throughput", Metric: "total_p50", Along: "concurrency", Mark: "knee",
			Cases: cases(func(p shape.Policy) bool { return len(p.Concurrency) > 1 }),
			Caption: "One point for each concurrency. The knee is the lowest that reaches 90% of the peak throughput; " +
				"a sweep that never saturates has none.",
		},
		schemas.View{Kind: schemas.ViewPercentiles, Title: "Percentiles", Where: s.opening(),
			Metrics: []string{"total_p50", "total_p90", "total_p95", "total_p99"}},
		schemas.View{
			Kind: schemas.ViewBars, Title: "Cached against uncached plans", Metric: "total_p50", Along: "cache", Where: s.opening(),
			Cases:   cases(func(p shape.Policy) bool { return p.Cache == shape.Both }),
			Caption: "The difference is the cost of compiling the query.",
		},
	)
	// A view without cases would take in all of them.
	return slices.DeleteFunc(views, func(v schemas.View) bool { return len(v.Cases) == 0 })
}

// mixedViews begins with the two that need no server.
func mixedViews(name string) []schemas.View {
	const section = "Mixed run"
	whole := []string{name}
	_, percentiles := perQueryMetrics()
	return []schemas.View{
		{
			Kind: schemas.ViewPercentiles, Section: section, Title: "Latency under a fixed rate",
			Cases: whole, Metrics: []string{"total_p50", "total_p95", "total_p99"},
			Caption: "From the moment each request was due, so waiting counts. A failed request counts as the whole deadline.",
		},
		{Kind: schemas.ViewBars, Section: section, Title: "Achieved rate", Cases: whole, Metric: "throughput",
			Caption: "Successful requests only."},
		{Kind: schemas.ViewPercentiles, Section: section, Title: "Percentiles of each query",
			Cases: []string{shape.PerQueryCase}, Metrics: percentiles},
		{Kind: schemas.ViewBars, Section: section, Title: "Peak memory", Cases: whole, Metric: "peak_memory",
			Caption: "The resident size of the server's processes."},
		{Kind: schemas.ViewTimeline, Section: section, Title: "Server CPU", Cases: whole, Metric: "cpu_timeline",
			Caption: "During the last round."},
		{Kind: schemas.ViewTimeline, Section: section, Title: "Server memory",
			Cases: whole, Metric: "memory_timeline", Caption: "Resident size during the last round."},
	}
}

// leaderboard ranks by the one clock that every engine has. A mixed run has no concurrency, and so is ranked only when it is alone.
func (s *suite) leaderboard() *schemas.Leaderboard {
	memory := "memory"
	if len(s.work.Ops) == 0 {
		memory = "peak_memory"
	}
	return &schemas.Leaderboard{
		Metrics: []string{"total_p50"}, Tabs: "concurrency", Toggle: "cache", Memory: memory,
		Opening: s.opening().With("cache", shape.Cached),
	}
}

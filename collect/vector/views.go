package vector

import (
	"slices"

	"benchpub/collect/vector/best"
	"benchpub/schemas"
)

// views lists the report's charts. Each is drawn once for every dataset and resource pass that has its data.
func views(twoPasses bool) []schemas.View {
	type view = schemas.View
	const bars, curve, scatter = schemas.ViewBars, schemas.ViewCurve, schemas.ViewScatter
	byMode, byScan := slices.Concat([]string{"build_mode"}, indexParams()[1:]), []string{"iterative_scan"}
	frontier := view{
		Kind: scatter, Metric: qps.Name, XMetric: recall.Name, Along: paramWidth, Across: indexParams(),
		Frontier: true, LogY: true, Level: exactScanQPS.Name,
	}
	whole, zoomed, passes := frontier, frontier, frontier
	whole.Title = "Recall against QPS"
	whole.Caption = "Each line joins an engine's best settings of M and search width. Loose points are beaten by another, or invalid."
	zoomed.Title, zoomed.MinX = "Recall against QPS, from 0.85", 0.85
	passes.Title, passes.Series, passes.Level = "Frontier by resource pass", []string{"resource_pass"}, ""

	all := slices.Concat(
		schemas.Section("Recall and throughput", []string{phaseRecall}, whole, zoomed,
			view{
				Kind: bars, Title: "Best QPS at a recall", Metric: best.Metric, Along: "min_recall",
				Caption: "Each engine's fastest index, at the least width that reaches each recall.",
			},
			view{
				Kind: schemas.ViewPercentiles, Title: "Latency by search width",
				Metrics: []string{"latency_p50", "latency_p95", "latency_p99"}, Along: paramWidth, LogX: true, LogY: true,
			},
		),
		schemas.Section("Build", []string{phaseBuild},
			view{
				Kind: bars, Title: "Build time", Metric: buildTime.Name, Along: "m", Series: byMode,
				Caption: "From the first row sent until the index is complete, in either mode.",
			},
			view{
				Kind: bars, Title: "Ingest rate", Metric: ingestRate.Name, Along: "m", Series: byMode,
				Caption: "In bulk mode this is the load alone, before there is an index.",
			},
			view{Kind: bars, Title: "Peak server memory", Metric: peakMemory.Name, Along: "m", Series: byMode},
			view{
				Kind: bars, Title: "Index size", Metric: indexSize.Name, Along: "m", Series: byMode,
				Caption: "InnoDB grows its files by several MiB at a time, which hides the size of a small index.",
			},
			view{Kind: bars, Title: "Index and table on disk", Metrics: []string{indexSize.Name, tableSize.Name}, Along: "m", Series: byMode},
		),
		schemas.Section("Concurrency", []string{phaseConcurrency},
			view{
				Kind: curve, Title: "QPS by clients", Metric: qps.Name, Along: paramClients, LogX: true,
				Caption: "Each engine searches at the least width that gives it the target recall.",
			},
			view{Kind: curve, Title: "p99 latency by clients", Metric: "latency_p99", Along: paramClients, LogX: true, LogY: true},
			view{
				Kind: curve, Title: "Scaling efficiency", Metric: efficiency.Name, Along: paramClients, LogX: true,
				Caption: "QPS over clients times the QPS of one client.",
			},
			view{Kind: curve, Title: "Recall by clients", Metric: recall.Name, Along: paramClients, LogX: true},
		),
		schemas.Section("Concurrency", []string{caseOpenLoop},
			view{Kind: schemas.ViewPercentiles, Title: "Latency with queueing", Metrics: []string{"latency_p50", "latency_p95", "latency_p99"},
				Caption: "Queries arrive on a schedule, and are timed from when they were due."},
		),
		schemas.Section("Filtered search", []string{phaseFiltered},
			view{
				Kind: curve, Title: "Filtered recall", Metric: recall.Name, Along: "selectivity", Series: byScan, LogX: true,
				Caption: "Loose points had short results.",
			},
			view{Kind: curve, Title: "Filtered QPS", Metric: qps.Name, Along: "selectivity", Series: byScan, LogX: true, LogY: true},
		),
		schemas.Section("Churn", []string{phaseChurn},
			view{Kind: curve, Title: "Recall after churn", Metric: recall.Name, Along: paramChurn},
			view{Kind: curve, Title: "QPS after churn", Metric: qps.Name, Along: paramChurn},
			view{Kind: curve, Title: "Throughput kept after churn", Metric: throughputKept.Name, Along: paramChurn},
		),
	)
	if twoPasses {
		all = append(all, schemas.Section("Normalized against tuned", []string{phaseRecall}, passes,
			view{Kind: bars, Title: "Best QPS by resource pass", Metric: best.Metric, Along: "min_recall", Series: passes.Series})...)
	}
	return append(all, schemas.Section("Memory", []string{caseMemory}, view{
		Kind: schemas.ViewTimeline, Title: "Server memory over the run", Metric: memory.Name,
		Across:  slices.Concat(indexParams(), []string{"dataset", "resource_pass"}),
		Caption: "A server that benchpub starts is started afresh for every build, and is at zero while it is stopped.",
	})...)
}

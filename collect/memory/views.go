package memory

import (
	"cmp"
	"strings"

	"benchpub/schemas"
)

func palaceViews(recallTitle, embedders string) []schemas.View {
	everyQuery, everyPair := params("query_type", "all"), params("scope", "all")
	recall := section(recallTitle, embedders, []string{"recall"},
		schemas.View{
			Title: "Recall at 10, beside the baselines", Metric: "recall_at_10", Where: everyQuery, Along: "ranking",
			Caption: "The gap between unboosted and without_index is what the index costs.",
		},
		schemas.View{
			Kind: schemas.ViewPercentiles, Title: "Recall by depth", Where: everyQuery.With("ranking", unboosted),
			Metrics: []string{"recall_at_1", "recall_at_3", "recall_at_5", "recall_at_10"},
		},
		schemas.View{Title: "Mean reciprocal rank", Metric: "mrr", Where: everyQuery, Along: "ranking"},
		schemas.View{Title: "Recall at 10 by type of question", Metric: "recall_at_10", Where: params("ranking", unboosted), Along: "query_type"},
		schemas.View{
			Title: "All the evidence in the top 10", Metric: "recall_all_at_10", Where: params("ranking", unboosted), Along: "query_type",
		},
		schemas.View{
			Title: "Recall at 10 by type, with pheromones", Metric: "recall_at_10",
			Where: params("ranking", boosted), Along: "query_type",
		},
	)
	states := []string{"state"}
	paths := section("Pathfinding", embedders, []string{"pathfinding"},
		schemas.View{Title: "Routes found", Caption: "Of the pairs that can be joined.", Metric: "success_rate", Along: "scope", Series: states},
		schemas.View{
			Title: "Routes that are the cheapest", Metric: "cheapest_rate", Where: everyPair, Along: "state",
			Caption: "Checked against Dijkstra's algorithm.",
		},
		schemas.View{
			Kind: schemas.ViewCurve, Title: "Nodes expanded by distance", Cases: []string{byDistance},
			Metric: "nodes_expanded", Along: "distance", Series: states,
		},
		schemas.View{
			Kind: schemas.ViewCurve, Title: "Time by distance", Cases: []string{byDistance},
			Metric: "total_p50", Along: "distance", Series: states,
		},
	)
	speed := section("Throughput", embedders, nil,
		schemas.View{Title: "Drawers stored per second", Cases: []string{"load", "insert"}, AllCases: true, Metric: "throughput", LogY: true},
		schemas.View{
			Kind: schemas.ViewPercentiles, Title: "Search latency", Cases: []string{"search"},
			Metrics: []string{"total_p50", "total_p90", "total_p99"}, LogY: true,
		},
		schemas.View{Title: "Finding a route", Cases: []string{"navigate"}, Metric: "total_p50", Along: "cache"},
		schemas.View{
			Title: "Passes over the whole palace", Cases: []string{"search_brute_force", "decay", "export", "import"},
			AllCases: true, Metric: "total_p50", LogY: true,
		},
	)
	return append(append(recall, paths...), speed...)
}

func longMemEvalViews(embedders string) (views []schemas.View) {
	for _, scoring := range []struct{ name, title, metric, words string }{
		{officialCase, "LongMemEval, scored the official way", "recall_all_at_5", "All the evidence in the top 5"},
		{mempalaceCase, "LongMemEval, scored MemPalace's way", "recall_at_5", "Any evidence in the top 5"},
	} {
		views = append(views, section(scoring.title, embedders, []string{scoring.name},
			schemas.View{
				Title: scoring.words + ", beside the baselines", Metric: scoring.metric,
				Where: params("query_type", "all"), Along: "ranking",
			},
			schemas.View{
				Title: scoring.words + ", by type of question", Metric: scoring.metric,
				Where: params("ranking", unboosted), Along: "query_type",
			},
		)...)
	}
	return views
}

// section names the embedders under each view, which is of bars unless it says otherwise.
func section(title, embedders string, cases []string, views ...schemas.View) []schemas.View {
	for i := range views {
		view := &views[i]
		view.Kind, view.Caption = cmp.Or(view.Kind, schemas.ViewBars), strings.TrimSpace(view.Caption+" "+embedders)
	}
	return schemas.Section(title, cases, views...)
}

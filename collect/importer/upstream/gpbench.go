package upstream

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"benchpub/collect/importer/draft"
	"benchpub/internal/units"
	"benchpub/schemas"
)

// gpReport takes both the report that gp-bench writes and the one that its manual shows.
type gpReport struct {
	Timestamp   any            `json:"timestamp"`
	Version     string         `json:"graphpalace_version"`
	Scale       string         `json:"scale"`
	Recall      map[string]any `json:"recall"`
	Pathfinding map[string]any `json:"pathfinding"`
	SameWing    map[string]any `json:"pathfinding_same_wing"`
	CrossWing   map[string]any `json:"pathfinding_cross_wing"`
	// Throughput is a list of operations, or in the manual an object of figures.
	Throughput jsontext.Value `json:"throughput"`
}

// ReadGPBench reads the report of GraphPalace's gp-bench.
func ReadGPBench(in *draft.Input) error {
	var report gpReport
	if err := in.JSON(&report); err != nil {
		return err
	}
	run := in.NewRun("memory")
	run.Manifest.StartedAt = draft.ParseTime(draft.Text(report.Timestamp))
	run.AddTarget(schemas.Target{Engine: "graphpalace", Version: report.Version})
	run.Manifest.Dataset = schemas.Dataset{Name: report.Scale}
	run.Manifest.Dataset.Facts = draft.Facts(report.Recall, "num_drawers", "num_queries", "total_queries")
	c := run.Case("recall", nil)
	if report.Scale != "" {
		c = c.With("scale", report.Scale)
	}
	ranking := map[string]any{"true": "boosted", "false": "unboosted"}[draft.Text(report.Recall["pheromone_boosted"])]
	addFigures(withMember(c, "ranking", ranking), report.Recall, recallFigures(report.Recall))
	c.Name = "pathfinding"
	addFigures(withMember(c, "state", report.Pathfinding["pheromone_state"]), report.Pathfinding, pathFigures())
	addFigures(c.With("pairs", "same_wing"), report.SameWing, pathFigures())
	addFigures(c.With("pairs", "cross_wing"), report.CrossWing, pathFigures())
	if err := addThroughput(in, c, report.Throughput); err != nil {
		return in.Wrap(fmt.Errorf("throughput: %w", err))
	}
	return nil
}

func withMember(c draft.Case, name string, value any) draft.Case {
	if value == nil {
		return c
	}
	return c.With(name, draft.Text(value))
}

func addFigures(c draft.Case, object map[string]any, figures []figure) {
	for _, f := range figures {
		if value, isNumber := object[f.member].(float64); isNumber {
			c.Add(f.metric, nil, value)
		}
	}
}

func score(name string) figure { return figure{name, draft.Higher(name, units.Ratio).AsExact()} }

func recallFigures(object map[string]any) []figure {
	var figures []figure
	for _, name := range draft.Keys(object) {
		if strings.HasPrefix(name, "recall_at_") {
			f := score(name)
			f.metric.Context = name != "recall_at_10" && object["recall_at_10"] != nil
			figures = append(figures, f)
		}
	}
	return append(figures, score("mrr"),
		figure{"avg_latency_ms", draft.Lower("latency_mean", "ms")},
		figure{"p99_latency_ms", draft.Lower("latency_p99", "ms").AsContext()})
}

func pathFigures() []figure {
	return []figure{
		score("success_rate"),
		{"avg_time_us", draft.Lower("latency_mean", "us")},
		{"avg_latency_ms", draft.Lower("latency_mean", "ms")},
		{"avg_cost", draft.Lower("path_cost", "cost").AsContext()},
		{"avg_iterations", draft.Lower("nodes_expanded", units.Count).AsContext()},
		{"avg_path_length", draft.Lower("path_length", units.Count).AsContext()},
	}
}

type gpOperation struct {
	Name string       `json:"operation"`
	Rate draft.Number `json:"ops_per_sec"`
}

func addThroughput(in *draft.Input, c draft.Case, section jsontext.Value) error {
	rate := draft.Higher(draft.Throughput, "ops/s")
	if section.Kind() == '[' {
		names := map[string]string{"insert_drawer": "insert", "pheromone_decay_cycle": "decay", "export_json": "export"}
		return json.Unmarshal(section, new(draft.Elements(in, func(operation *gpOperation) error {
			c.Name = cmp.Or(names[operation.Name], operation.Name)
			c.Optional(rate, operation.Rate.Value())
			return nil
		})))
	}
	if section.Kind() != '{' {
		return nil
	}
	var figures map[string]any
	err := json.Unmarshal(section, &figures)
	for _, member := range draft.Keys(figures) {
		var found bool
		if c.Name, found = strings.CutSuffix(member, "_per_sec"); found {
			addFigures(c, figures, []figure{{member, rate}})
		} else if c.Name, found = strings.CutSuffix(member, "_ms"); found {
			addFigures(c, figures, []figure{{member, draft.Lower(draft.Time, "ms")}})
		}
	}
	return err
}

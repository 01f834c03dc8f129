package view

import (
	"cmp"
	"strings"

	"benchpub/schemas"
)

// engineNames spells engines as their makers do. A test holds it to the recipes.
var engineNames = map[string]string{
	"alisql": "AliSQL", "blazegraph": "Blazegraph", "comunica": "Comunica", "falkordb": "FalkorDB", "graphdb": "GraphDB",
	"jena": "Apache Jena", "maplib": "maplib", "maplib-disk": "maplib on disk", "mariadb": "MariaDB", "memgraph": "Memgraph",
	"mempalace": "MemPalace", "neo4j": "Neo4j", "oxigraph": "Oxigraph", "oxigraph-disk": "Oxigraph on disk", "pgvector": "pgvector",
	"qlever": "QLever", "rdf4j": "Eclipse RDF4J", "rdflib": "RDFLib", "tentris": "Tentris", "virtuoso": "Virtuoso",
}

// EngineName returns an engine's own spelling, or else the text as it is.
func EngineName(engine string) string { return cmp.Or(engineNames[engine], engine) }

// TargetName is what a reader sees for a target: its label, with the engine's own spelling where the label is only that.
func TargetName(target *schemas.Target) string {
	rest, found := strings.CutPrefix(target.Label, target.Engine)
	if !found || target.Engine == "" || rest != "" && rest[0] != ' ' {
		return target.Label
	}
	return EngineName(target.Engine) + rest
}

// Name returns the TargetName of a label.
func (t *Table) Name(label string) string {
	for i := range t.Manifest.Targets {
		if target := &t.Manifest.Targets[i]; target.Label == label {
			return TargetName(target)
		}
	}
	return label
}

// plainMetrics says the suites' terms of art in plain words.
var plainMetrics = map[string]string{
	"qps": "queries a second", "best_qps": "best queries a second", "exact_scan_qps": "queries a second without an index",
	"reader_qps": "readers' queries a second", "mrr": "mean reciprocal rank", "knee": "levels off",
}

// plainFamilies does the same for what percentiles are taken of.
var plainFamilies = map[string]string{"total": "time", "server": "time in the server", "reader": "readers' time"}

// Metric spells a metric's name for a stranger: "total_p50" is "median time".
func Metric(name string) string {
	family, percentile, ok := splitPercentile(name)
	if !ok || family == "" {
		return cmp.Or(plainMetrics[name], Words(name))
	}
	if percentile == "p50" {
		percentile = "median"
	}
	return percentile + " " + cmp.Or(plainFamilies[family], Words(family))
}

package view

import (
	"testing"

	"benchpub/schemas"
)

func TestReadersSeePlainNames(t *testing.T) {
	for name, want := range map[string]string{
		"total_p50": "median time", "server_p99_9": "p99.9 time in the server", "best_qps": "best queries a second", "load_time": "load time", "p99": "p99",
	} {
		if got := Metric(name); got != want {
			t.Errorf("%s reads %q, want %q", name, got, want)
		}
	}
	for label, want := range map[string]string{"neo4j": "Neo4j", "neo4j on arm": "Neo4j on arm", "old": "old", "neo4j2": "neo4j2"} {
		if got := TargetName(&schemas.Target{Label: label, Engine: "neo4j"}); got != want {
			t.Errorf("%s reads %q, want %q", label, got, want)
		}
	}
}

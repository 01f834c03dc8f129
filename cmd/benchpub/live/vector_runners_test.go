//go:build live

package live

import (
	"bytes"
	"math/rand/v2"
	"strings"
	"testing"

	"codeberg.org/sbinet/npyio/npy"
	"gonum.org/v1/gonum/mat"

	"benchpub/internal/stats"
	"benchpub/internal/testkit"
	"benchpub/schemas"
)

// writeEmbeddings saves vectors of unequal lengths, on which the three distances give different neighbours.
func writeEmbeddings(t *testing.T, dir string) {
	random, rows := rand.New(rand.NewPCG(1, 2)), mat.NewDense(640, 16, nil)
	rows.Apply(func(row, _ int, _ float64) float64 { return random.NormFloat64() * (1 + float64(row%7)/7) }, rows)
	var file bytes.Buffer
	if err := npy.Write(&file, rows); err != nil {
		t.Fatal(err)
	}
	testkit.WriteFile(t, dir, "own.npy", file.String())
}

func TestVectorLibrariesBesideSQLOnOwnData(t *testing.T) {
	testkit.Tool(t, "python3")
	dir := t.TempDir()
	writeEmbeddings(t, dir)
	profile := strings.NewReplacer("FORCE", "true\nclients = [1, 2]\nwindow_seconds = 0.02\nrecall_floors = [0.9]",
		"[1]", "[50]", `["strict_order"]`, `["off", "strict_order"]`, "0.05", "1.0").Replace(vectorProfile)
	testkit.WriteFile(t, dir, "small.toml", profile)

	for _, c := range []struct{ metric, precision, phases string }{
		{"dot", "half", "both"}, {"angular", "single", "ann"}, {"euclidean", "single", "ann"},
	} {
		run, _ := collectVector(t, dir, vectorArgs("--datasets", "own.npy", "--metric", c.metric, "--precision", c.precision,
			"--phases", c.phases, "--rounds", "1", "--target", "pgvector", "--target", "faiss",
			"--target", "lancedb", "--set", "lancedb:threads=2")...)
		if facts := run.Manifest.Dataset.Facts["own"]; !strings.HasPrefix(facts, "600 rows and 40 queries") {
			t.Errorf("the data is %s", facts)
		}
		for _, r := range run.Records {
			if r.Status == schemas.StatusFailed || r.Status == schemas.StatusTimeout {
				t.Errorf("%+v, %s %s %s: %s", c, r.Target, r.Case, r.Params, r.Detail().Reason)
			}
		}
		recallHolds := func(target, name string, params ...string) {
			t.Helper()
			if recall := stats.Median(vectorRecords(t, run, target, name, "recall", schemas.StatusOK, params...)[0].Values); recall < 0.85 {
				t.Errorf("%+v: %s has a recall of %v in %s", c, target, recall, name)
			}
		}
		for _, target := range run.Manifest.Targets {
			recallHolds(target.Label, "recall_qps")
			vectorRecords(t, run, target.Label, "recall_qps", "best_qps", schemas.StatusOK)
			if target.Settings["normalized.precision"] != c.precision ||
				target.Label == "lancedb" && target.Settings["normalized.threads"] != "2" {
				t.Errorf("%s has the settings %v", target.Label, target.Settings)
			}
			if c.phases == "both" {
				vectorRecords(t, run, target.Label, "build", "index_size", schemas.StatusOK)
				vectorRecords(t, run, target.Label, "build", "peak_memory", schemas.StatusOK)
			}
		}
		if c.phases == "both" {
			recallHolds("lancedb", "filtered", "iterative_scan=strict_order")
			recallHolds("faiss", "filtered", "iterative_scan=off")
			recallHolds("lancedb", "churn", "churn_fraction=0.1")
			vectorRecords(t, run, "faiss", "churn", "qps", schemas.StatusUnsupported)
			vectorRecords(t, run, "faiss", "concurrency", "qps", schemas.StatusUnsupported, "clients=2")
			vectorRecords(t, run, "faiss", "concurrency", "engine_p50", schemas.StatusOK, "clients=1")
		}
	}

	run, _ := collectVector(t, dir, vectorArgs("--target", "lancedb", "--query-metric", "euclidean", "--phases", "ann", "--rounds", "1")...)
	requireVectorFinding(t, run, "lancedb", "index_not_used")
}

//go:build bench

package bench

import (
	"context"
	"fmt"
	"io"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"benchpub/collect/engine"
	"benchpub/collect/measure"
	"benchpub/collect/vector/dataset"
	"benchpub/collect/vector/driver"
	"benchpub/collect/vector/exact"
	"benchpub/internal/stats"
	"benchpub/internal/testkit"
)

const vectorBenchData = "clustered-60000x784-euclidean"

func vectorCheck(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func vectorTable(b *testing.B, name string, queries int) *dataset.Table {
	b.Helper()
	source, err := dataset.Open(name, dataset.Reading{Seed: 42})
	vectorCheck(b, err)
	source.Shape = source.Limit(0, queries)
	set, err := source.Load()
	vectorCheck(b, err)
	return dataset.NewTable(set)
}

func vectorFile(b *testing.B, data []byte) string {
	b.Helper()
	return testkit.WriteFile(b, b.TempDir(), "file", string(data))
}

// BenchmarkVectorGroundTruth finds the 10 nearest of 60,000 × 784 rows for 1,000 queries, on every core. The goal is x-numpy at most 3.
func BenchmarkVectorGroundTruth(b *testing.B) {
	const k, rounds = 10, 3
	python := testkit.Tool(b, "python3")
	if exec.Command(python, "-c", "import numpy").Run() != nil {
		testkit.Missing(b, "NumPy is not installed")
	}
	b.Setenv("BENCHPUB_CACHE", b.TempDir())
	table := vectorTable(b, vectorBenchData, 1000)
	rows, queries := vectorFile(b, dataset.AppendFloats(nil, table.Train.Data)), vectorFile(b, dataset.AppendFloats(nil, table.Test.Data))
	var ours, theirs []float64
	var agreeing int
	for range rounds {
		start := time.Now()
		truth, err := exact.NewTruth(b.Context(), table, dataset.Filter{}, k, true)
		ours = append(ours, time.Since(start).Seconds())
		vectorCheck(b, err)

		out, err := exec.Command(python, "testdata/neighbours.py", rows, queries, strconv.Itoa(table.Dim), strconv.Itoa(k)).Output()
		vectorCheck(b, err)
		printed, took, ids := strings.NewReader(strings.ReplaceAll(string(out), "\n", " ")), 0.0, make([]int32, k)
		_, err = fmt.Fscan(printed, &took)
		vectorCheck(b, err)
		theirs = append(theirs, took)
		for query := range table.Queries {
			for i := range ids {
				_, err = fmt.Fscan(printed, &ids[i])
				vectorCheck(b, err)
			}
			hits, err := truth.Hits(query, ids)
			vectorCheck(b, err)
			agreeing += hits
		}
	}
	b.ReportMetric(stats.Median(ours), "s")
	b.ReportMetric(stats.Median(theirs), "numpy-s")
	b.ReportMetric(stats.Median(ours)/stats.Median(theirs), "x-numpy")
	b.ReportMetric(float64(agreeing)/float64(rounds*k*table.Queries), "agreement")
}

// BenchmarkVectorLoadMemory gives a run's peak memory in copies of its 179 MiB of vectors, beyond that of a run on few rows. The goal is 1.
func BenchmarkVectorLoadMemory(b *testing.B) {
	b.Setenv("BENCHPUB_CACHE", b.TempDir())
	peak := func(rows int) float64 {
		return float64(testkit.PeakBytes(b, testkit.Command(b, b.TempDir(), "collect", "vector", "--target", "exact", "--phases", "build",
			"--datasets", vectorBenchData, "--rows", strconv.Itoa(rows), "--no-report")))
	}
	b.ReportMetric((peak(60_000)-peak(100))/(59_900*784*4), "copies")
}

// BenchmarkVectorQPS runs one prepared search on one pgvector index, with our client and with pgbench in turn. The
// search is narrow, so that the clients' own cost shows. The goal is x-pgbench at least 0.9.
func BenchmarkVectorQPS(b *testing.B) {
	ctx, table := b.Context(), vectorTable(b, "clustered-5000x128-euclidean", 1)
	manager, err := engine.NewManager(io.Discard)
	vectorCheck(b, err)
	recipe, _ := engine.Lookup("pgvector")
	server, err := manager.Start(ctx, recipe, engine.Options{})
	vectorCheck(b, err)
	defer server.Stop()
	address, _ := url.Parse(server.URL())
	name, index := driver.TableName("bench"), driver.Index{Metric: table.Metric, Dim: table.Dim, M: 16}
	db, err := driver.Open(ctx, address, name)
	vectorCheck(b, err)
	defer db.Close()
	vectorCheck(b, db.Create(ctx, index, driver.Bulk))
	vectorCheck(b, db.Insert(ctx, index, table.Select(dataset.Filter{})))
	vectorCheck(b, db.BuildIndex(ctx, index))
	_, err = db.Settle(ctx)
	vectorCheck(b, err)

	search, query := driver.Search{Metric: table.Metric, K: 10, Width: 10, ForceIndex: true}, table.Test.Row(0)
	_, sql := db.Dialect().SearchSQL(name, search)
	// With the vector written into its prepared statement, pgbench sends and parses less than we do.
	script := vectorFile(b, []byte(strings.Replace(sql, "$1", "'"+strings.ReplaceAll(fmt.Sprint(query), " ", ",")+"'", 1)))
	installed, _ := server.Expand("{install}")
	pgbench, _ := filepath.Glob(filepath.Join(installed, "*", "bin", "pgbench"))
	if len(pgbench) == 0 {
		b.Fatal("no pgbench in ", installed)
	}
	for _, clients := range []int{1, 8} {
		b.Run(fmt.Sprint("clients=", clients), func(b *testing.B) {
			workers := make([]measure.Worker, clients)
			for i := range workers {
				client, err := db.Searcher(ctx)
				vectorCheck(b, err)
				defer client.Close()
				vectorCheck(b, client.Prepare(ctx, search))
				var ids []int32
				workers[i].Call = func(ctx context.Context, _ int) (err error) {
					ids, err = client.Search(ctx, query, ids)
					return err
				}
			}
			var ours, ratios []float64
			for range 7 {
				load, err := measure.ClosedLoop{Warmup: 10, Duration: time.Second, Timeout: time.Minute}.Run(ctx, workers)
				vectorCheck(b, err)
				ours, ratios = append(ours, load.Rate()), append(ratios, load.Rate()/pgbenchRate(b, pgbench[0], script, server.URL(), clients))
			}
			b.ReportMetric(stats.Median(ours), "queries/s")
			b.ReportMetric(stats.Median(ratios), "x-pgbench")
		})
	}
}

func pgbenchRate(b *testing.B, program, script, address string, clients int) (rate float64) {
	b.Helper()
	cmd := exec.Command(program, "-n", "-M", "prepared", "-T", "1", "-c", strconv.Itoa(clients), "-j", strconv.Itoa(min(clients, 2)), "-f", script, address)
	cmd.Env = append(os.Environ(), "PGOPTIONS=-c hnsw.ef_search=10 -c jit=off -c enable_sort=off")
	result := testkit.Exec(b, cmd)
	_, after, _ := strings.Cut(result.Stdout, "tps = ")
	if _, err := fmt.Sscan(after, &rate); err != nil || result.Code != 0 {
		b.Fatal(result.Stdout, result.Stderr)
	}
	return rate
}

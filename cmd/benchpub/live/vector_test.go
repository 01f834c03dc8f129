//go:build live

package live

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"benchpub/collect/engine"
	"benchpub/internal/stats"
	"benchpub/internal/store"
	"benchpub/internal/testkit"
	"benchpub/schemas"
	"benchpub/site/wording"
	"benchpub/transform/rank"
	"benchpub/transform/view"
)

// vectorProfile is one small index, on the metric that the dev profile does not use.
const vectorProfile = `
datasets = ["clustered-1200x16-angular"]
m = [8]
ops_m = [8]
ef_search = [100]
every_build_mode = false
queries = 20
query_pool = 40
selectivity_pct = [1]
filters = ["uncorrelated"]
iterative_scan = ["strict_order"]
churn_pct = [10]
resource_pass = "normalized"
force_index = FORCE
[normalized]
memory_gb = 0.05
settings.mariadb.innodb_log_file_size = "16M"
[tuned]
memory_gb = 1.0
ef_construction = [100]
settings.mariadb.innodb_log_file_size = "16M"
`

func vectorFolder(t *testing.T, forceIndex bool) string {
	t.Helper()
	dir := t.TempDir()
	profile := strings.Replace(vectorProfile, "FORCE", strconv.FormatBool(forceIndex), 1)
	testkit.WriteFile(t, dir, "small.toml", profile)
	return dir
}

func vectorArgs(args ...string) []string {
	return append([]string{"collect", "vector", "--profile", "small.toml", "--no-report"}, args...)
}

func collectVector(t *testing.T, dir string, args ...string) (*store.Run, testkit.Result) {
	t.Helper()
	result := testkit.Run(t, dir, 0, args...)
	return storedRun(t, dir, result), result
}

// vectorRecords returns a target's records of a case and metric that have the given status and parameters. There must be one.
func vectorRecords(t *testing.T, run *store.Run, target, name, metric string, status schemas.Status, params ...string) []schemas.Record {
	t.Helper()
	records := slices.DeleteFunc(slices.Clone(run.Records), func(r schemas.Record) bool {
		spelt := strings.Fields(r.Params.String())
		return r.Target != target || r.Case != name || r.Metric != metric || r.Status != status ||
			slices.ContainsFunc(params, func(param string) bool { return !slices.Contains(spelt, param) })
	})
	if len(records) == 0 {
		t.Fatalf("%s has no %s record of %s %s %v", target, status, name, metric, params)
	}
	return records
}

func requireVectorFinding(t *testing.T, run *store.Run, target, code string) {
	t.Helper()
	if !slices.ContainsFunc(run.Manifest.Findings, func(f schemas.Finding) bool { return f.Target == target && f.Code == code }) {
		t.Errorf("%s has no %s among %v", target, code, run.Manifest.Findings)
	}
}

func TestVectorDevProfile(t *testing.T) {
	dir := t.TempDir()
	run, _ := collectVector(t, dir, "collect", "vector", "--profile", "dev", "--target", "pgvector", "--target", "mariadb")
	testkit.Run(t, dir, 0, "validate", run.Dir)
	for _, record := range run.Records {
		if record.Status == schemas.StatusFailed || record.Status == schemas.StatusTimeout {
			t.Errorf("%s %s %s: %s", record.Target, record.Case, record.Params, record.Detail().Reason)
		}
	}
	for _, target := range run.Manifest.Targets {
		for _, pass := range []string{"normalized", "tuned"} {
			measured := func(name, metric string, params ...string) float64 {
				t.Helper()
				return stats.Median(vectorRecords(t, run, target.Label, name, metric, schemas.StatusOK, append(params, "resource_pass="+pass)...)[0].Values)
			}
			narrow, wide := measured("recall_qps", "recall", "m=6", "ef_search=10"), measured("recall_qps", "recall", "m=12", "ef_search=160")
			equal, churned := measured("concurrency", "recall", "clients=32"), measured("churn", "recall", "churn_fraction=0.25")
			filtered := measured("filtered", "recall", "selectivity=0.1", "iterative_scan=strict_order")
			if narrow > 0.9 || wide < 0.98 || equal < 0.92 || equal > 0.985 || churned < 0.85 || filtered < 0.8 {
				t.Errorf("%s, %s: recalls of %v, %v, %v, %v and %v", target.Label, pass, narrow, wide, equal, churned, filtered)
			}
			timeline := vectorRecords(t, run, target.Label, "server_memory", "memory", schemas.StatusOK, "resource_pass="+pass)[0].Values
			if least := min(measured("build", "index_size"), measured("build", "peak_memory"), slices.Max(timeline)); least < 2000*48*2 {
				t.Errorf("%s, %s: a size of %v bytes cannot hold the vectors", target.Label, pass, least)
			}
			for _, floor := range []float64{0.9, 0.95, 0.99} {
				if got := measured("equal_recall", "recall", "m=6", fmt.Sprint("min_recall=", floor)); got < floor || got > floor+0.02 {
					t.Errorf("%s, %s: timed at a recall of %v for %v", target.Label, pass, got, floor)
				}
			}
			measured("churn_writes", "reader_qps")
			measured("concurrency_open_loop", "latency_p99")
			if target.Settings[pass+".memory_mb"] == "" {
				t.Errorf("%s lacks the %s pass's settings: %v", target.Label, pass, target.Settings)
			}
		}
	}

	vectorRecords(t, run, "pgvector", "filtered", "qps", schemas.StatusInvalid, "selectivity=0.1", "iterative_scan=off")
	requireVectorFinding(t, run, "pgvector", "short_result")

	// Engines are ranked at equal recall, and neither is charged for the other's options.
	table := view.NewTable(run)
	board := rank.Main(table, rank.Boards(table))
	if board.Cells != 3 || board.Entries[1].Gaps[view.Unsupported] > 0 {
		t.Errorf("the leaderboard is %+v", board)
	}
	for _, entry := range board.Entries {
		timelines := vectorRecords(t, run, entry.Target, "server_memory", "memory", schemas.StatusOK, "resource_pass=normalized")
		for _, timeline := range timelines {
			if charted := slices.Max(timeline.Values); entry.Memory.Value < charted {
				t.Errorf("%s is ranked with %v bytes, and charted with %v", entry.Target, entry.Memory.Value, charted)
			}
		}
	}
	compared := testkit.Run(t, dir, 0, "compare", run.Dir).Stdout
	if strings.Count(compared, "best_qps") != 6 || strings.Contains(compared, "recall_qps ef_search") || !strings.Contains(compared, "mariadb at ef_") {
		t.Errorf("the rivals are not compared at equal recall, with their settings:\n%s", compared)
	}
	for _, finding := range wording.Findings(table) {
		if finding.Severe {
			t.Errorf("a severe finding: %+v", finding)
		}
	}

	report, err := os.ReadFile(filepath.Join(dir, "results", "reports", run.Manifest.ID+".html"))
	if err != nil {
		t.Fatal(err)
	}
	for _, chart := range append(run.Manifest.Views, schemas.View{Title: "Where the vector engines differ"}) {
		if !strings.Contains(string(report), chart.Title) {
			t.Errorf("the report lacks %q", chart.Title)
		}
	}
}

func TestVectorTunedVariants(t *testing.T) {
	run, _ := collectVector(t, vectorFolder(t, true), vectorArgs("--target", "pgvector", "--target", "mariadb",
		"--resource-pass", "tuned", "--phases", "build,ann", "--rounds", "1")...)
	for _, c := range [][3]string{{"pgvector", "mariadb", "ef_construction=100"}, {"mariadb", "pgvector", "storage_engine=MyISAM"}} {
		vectorRecords(t, run, c[0], "build", "index_size", schemas.StatusOK, c[2])
		vectorRecords(t, run, c[0], "recall_qps", "recall", schemas.StatusOK, c[2])
		vectorRecords(t, run, c[1], "recall_qps", "recall", schemas.StatusUnsupported, c[2])
	}
}

// startVectorRun starts a run with rounds enough to outlast the test, and returns once its builds are stored.
func startVectorRun(t *testing.T, dir string, args ...string) (*exec.Cmd, *store.Run) {
	t.Helper()
	cmd := testkit.Command(t, dir, vectorArgs(append(args, "--phases", "build,ann", "--rounds", "1000000")...)...)
	cmd.Stderr = t.Output()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Process.Kill(); _ = cmd.Wait() })
	for deadline := time.Now().Add(5 * time.Minute); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		if runs, _ := store.List(filepath.Join(dir, "results")); len(runs) == 1 && len(runs[0].Manifest.Progress.Steps) >= 2 {
			run, err := store.Read(runs[0].Dir)
			if err != nil {
				t.Fatal(err)
			}
			return cmd, run
		}
	}
	t.Fatal("the builds did not finish")
	return nil, nil
}

func TestVectorKilledRunResumesWithoutBuildingAgain(t *testing.T) {
	dir, targets := vectorFolder(t, true), []string{"--target", "pgvector", "--target", "mariadb"}
	cmd, before := startVectorRun(t, dir, targets...)
	_ = cmd.Process.Kill()
	_ = cmd.Wait()

	after, result := collectVector(t, dir, vectorArgs(append(targets, "--phases", "build,ann", "--rounds", "2", "--resume")...)...)
	if after.Manifest.ID != before.Manifest.ID || strings.Contains(result.Stderr, "built again") {
		t.Errorf("%s did not go on from %s:\n%s", after.Manifest.ID, before.Manifest.ID, result.Stderr)
	}
	for _, target := range after.Manifest.Labels() {
		was, is := vectorRecords(t, before, target, "build", "build_time", schemas.StatusOK), vectorRecords(t, after, target, "build", "build_time", schemas.StatusOK)
		recall := vectorRecords(t, after, target, "recall_qps", "recall", schemas.StatusOK)[0].Values
		if len(is) != 1 || !slices.Equal(was[0].Values, is[0].Values) || stats.Median(recall) < 0.9 {
			t.Errorf("%s: built in %v, then %v, with a recall of %v", target, was, is, recall)
		}
	}
	requireVectorFinding(t, after, "mariadb", "memory_at_limit") // It cannot run in the profile's 50 MiB.
}

func TestVectorAttachedServers(t *testing.T) {
	manager, err := engine.NewManager(io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	var targets, watched []string
	labels := []string{"pgvector", "mariadb"}
	for _, name := range labels {
		recipe, _ := engine.Lookup(name)
		server, err := manager.Start(t.Context(), recipe, engine.Options{})
		if err != nil {
			t.Fatal(err)
		}
		defer server.Stop()
		targets, watched = append(targets, "--target", name+"="+server.URL()), append(watched, "--server-pid", name+"="+strconv.Itoa(server.PID()))
	}
	// clean returns the number of tables that --clean removes.
	clean := func(t *testing.T) int {
		t.Helper()
		return strings.Count(testkit.Run(t, t.TempDir(), 0, append([]string{"collect", "vector", "--clean"}, targets...)...).Stdout, "benchpub_")
	}
	requireNothingToClean := func(t *testing.T) {
		t.Helper()
		if removed := clean(t); removed > 0 {
			t.Errorf("--clean removed %d tables", removed)
		}
	}

	t.Run("a mismatched distance is caught", func(t *testing.T) {
		run, _ := collectVector(t, vectorFolder(t, true), vectorArgs(append(targets, "--query-metric", "euclidean", "--phases", "ann,build")...)...)
		for _, target := range labels {
			vectorRecords(t, run, target, "recall_qps", "qps", schemas.StatusInvalid)
			vectorRecords(t, run, target, "recall_qps", "best_qps", schemas.StatusSkipped, "min_recall=0.9")
			vectorRecords(t, run, target, "build", "peak_memory", schemas.StatusUnsupported)
			requireVectorFinding(t, run, target, "index_not_used")
			requireVectorFinding(t, run, target, "limits_not_enforced")
		}
		requireNothingToClean(t)
	})
	t.Run("a planner that prefers a scan is caught", func(t *testing.T) {
		run, _ := collectVector(t, vectorFolder(t, false), vectorArgs(slices.Concat(targets, watched, []string{"--phases", "build,filtered", "--rounds", "1"})...)...)
		vectorRecords(t, run, "pgvector", "filtered", "qps", schemas.StatusInvalid)
		requireVectorFinding(t, run, "pgvector", "index_not_used")
		vectorRecords(t, run, "mariadb", "build", "peak_memory", schemas.StatusOK)
	})
	t.Run("the profile's further indexes are built", func(t *testing.T) {
		dir := t.TempDir()
		testkit.WriteFile(t, dir, "small.toml", strings.NewReplacer("FORCE", "true", `"normalized"`, `"both"`).Replace(vectorProfile))
		run, _ := collectVector(t, dir, vectorArgs(append(targets, "--phases", "build")...)...)
		vectorRecords(t, run, "pgvector", "build", "build_time", schemas.StatusOK, "ef_construction=100", "resource_pass=as_configured")
	})
	t.Run("vectors too long for single precision are halved", func(t *testing.T) {
		long := []string{"--datasets", "clustered-120x3072-angular", "--phases", "ann", "--rounds", "1", "--queries", "4"}
		run, _ := collectVector(t, vectorFolder(t, true), vectorArgs(append(targets, long...)...)...)
		for _, target := range labels {
			vectorRecords(t, run, target, "recall_qps", "best_qps", schemas.StatusOK, "min_recall=0.95")
		}
		requireVectorFinding(t, run, "pgvector", "half_precision")
	})
	t.Run("Ctrl-C removes the table", func(t *testing.T) {
		cmd, _ := startVectorRun(t, vectorFolder(t, true), targets...)
		_ = cmd.Process.Signal(os.Interrupt)
		_ = cmd.Wait()
		requireNothingToClean(t)
	})
	t.Run("clean spares a live run and removes a killed one", func(t *testing.T) {
		cmd, _ := startVectorRun(t, vectorFolder(t, true), targets...)
		requireNothingToClean(t)
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		// A server takes a moment to notice that its client has gone.
		for removed, deadline := 0, time.Now().Add(time.Minute); removed < len(labels); removed += clean(t) {
			if time.Now().After(deadline) {
				t.Fatalf("--clean removed %d tables", removed)
			}
		}
		requireNothingToClean(t)
	})
}

//go:build live

package live

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"benchpub/internal/testkit"
	"benchpub/schemas"
)

func TestGraphTwoManagedServersShowNoRegression(t *testing.T) {
	dir := t.TempDir()
	run := collectGraph(t, dir, 0, "--profile dev --target a=falkordb --target b=falkordb --rounds 8 --samples 5 --warmup 2 --nodes 200 --corpus 16 --server-timeout-ms 120000"+oneThread)
	run.requireAgreement(10)
	verdictsOf(t, 0, run.Dir)
	for _, record := range run.find("match_by_index", "cache_miss_rate") {
		if mode, _ := record.Params.Get("cache"); (record.Values[0] == 1) != (mode.Value == "uncached") {
			t.Errorf("%s: miss rate %v", record.Params, record.Values)
		}
	}
	if got := run.find("match_by_index", "server_p50")[0]; got.Detail().Instances != 8 || got.Detail().Calls != 40 || !got.Paired {
		t.Errorf("want 40 paired calls on 8 processes, got %+v", got.Detail())
	}
	for _, cell := range [][2]string{{"expand_1_hop", "knee"}, {"expand_1_hop", "compilation_time"}, {"load", "memory"}, {"mixed", "cpu_timeline"}, {"mixed_query", "latency_p10"}} {
		run.find(cell[0], cell[1])
	}
	if target := run.Manifest.Targets[0]; target.Settings["CACHE_SIZE"] != "25" || target.Version != "4.16.3" || !run.hasFinding("identical_versions") {
		t.Errorf("target %+v, findings %v", target, run.Manifest.Findings)
	}
}

func TestGraphFindsADroppedIndexAndAChangedEdge(t *testing.T) {
	dir, a, b := t.TempDir(), startFalkor(t), startFalkor(t)
	both := fmt.Sprintf(" --target a=%s --target b=%s", a.address, b.address)
	testkit.Run(t, dir, 0, strings.Fields("graph load"+both)...)

	b.write("benchpub", "MATCH (a:User {id: 1234})-[e:Friend]->(:User {id: 1235}), (c:User {id: 7}) DELETE e CREATE (a)-[:Friend {bench_capacity: 1}]->(c)")
	for _, mode := range []string{"", " --no-load"} {
		run := collectGraph(t, dir, 0, "--op expand_1_hop,match_by_index --concurrency 1 --cache cached"+both+quickGraph+mode)
		verdicts := verdictsOf(t, 1, run.Dir)
		if verdicts["expand_1_hop"][0] != schemas.CellDiverged || slices.Contains(verdicts["match_by_index"], schemas.CellDiverged) || !run.hasFinding("graphs_differ") {
			t.Errorf("with one edge changed%s: %v", mode, verdicts)
		}
		shown := run.find("expand_1_hop", "total_p50")[1].Detail().Reason
		if mode == "" {
			shown = run.findingOn("expand_1_hop", "answers_differ")
		}
		if !strings.Contains(shown, "id=1234") || !strings.Contains(shown, "only b has [7]") || !strings.Contains(shown, "has [1235]") {
			t.Errorf("with%s the difference is shown as %q", mode, shown)
		}
		if hashed := run.Manifest.Cases[0].WorkloadHash != ""; hashed != (mode != "") {
			t.Errorf("workload hash %q with%s", run.Manifest.Cases[0].WorkloadHash, mode)
		}
	}

	mixed := collectGraph(t, dir, 0, "--no-load --op expand_1_hop --queries 2000 --mps 5000"+both+quickGraph).find("mixed", "total_p50")[1]
	if reason := mixed.Detail().Reason; !strings.Contains(reason, "id=1234") || !strings.Contains(reason, "only b has [7]") {
		t.Errorf("the mixed run shows the difference as %q", reason)
	}

	// On this many users the scan takes a hundred times as long as the lookup, which no noise hides.
	testkit.Run(t, dir, 0, strings.Fields("graph load --generate --nodes 20000 --edges 20000"+both)...)
	b.write("benchpub", "DROP INDEX FOR (n:User) ON (n.id)")
	run := collectGraph(t, dir, 0, "--op match_by_index --concurrency 1 --cache cached --rounds 10 --samples 15 --server-timeout-ms 120000"+both)
	if verdicts := verdictsOf(t, 1, run.Dir); !slices.Contains(verdicts["match_by_index"], schemas.CellRegressed) {
		t.Errorf("with the index dropped: %v", verdicts)
	}
}

// startCollect runs collect graph in the background and returns a function that waits for it.
func startCollect(t *testing.T, dir, args string) (*exec.Cmd, func() testkit.Result) {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := testkit.Command(t, dir, strings.Fields("collect graph "+args)...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Process.Kill() })
	return cmd, func() testkit.Result {
		_ = cmd.Wait()
		return testkit.Result{Stdout: stdout.String(), Stderr: stderr.String(), Code: cmd.ProcessState.ExitCode()}
	}
}

// awaitMetric scrapes a run until its page holds the text, and returns that page.
func awaitMetric(t *testing.T, address, text string) string {
	t.Helper()
	for deadline := time.Now().Add(3 * time.Minute); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		if reply, err := http.Get("http://" + address + "/metrics"); err == nil {
			page, _ := io.ReadAll(reply.Body)
			if reply.Body.Close(); strings.Contains(string(page), text) {
				return string(page)
			}
		}
	}
	t.Fatalf("/metrics never showed %s", text)
	return ""
}

func freeGraphPort(t *testing.T) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().String()
}

func TestGraphServerKilledMidRunKeepsFinishedCells(t *testing.T) {
	dir, server, metrics := t.TempDir(), startFalkor(t), freeGraphPort(t)
	writeShapes(t, dir, "[[shape]]\nname = 'match_by_index'\npolicy = { samples = 100_000_000 }\n")
	_, wait := startCollect(t, dir, fmt.Sprintf("--target doomed=%s --generate --nodes 200 --shapes shapes.toml --op return_const,match_by_index,aggregate_count "+
		"--concurrency 1 --cache cached --server-pid %d --metrics-listen %s%s", server.address, server.PID(), metrics, quickGraph))
	page := awaitMetric(t, metrics, `benchpub_operations_total{target="doomed",query="match_by_index"}`)
	for _, name := range []string{"redis_connected_clients{", `redis_commands_total{target="doomed",cmd="graph.ro_query"}`, "benchpub_server_resident_bytes{", "benchpub_response_seconds_bucket{"} {
		if !strings.Contains(page, name) {
			t.Errorf("/metrics lacks %s", name)
		}
	}
	server.Kill()
	result := wait()
	run := readGraphRun(t, dir, result)
	if result.Code != 2 || !strings.Contains(result.Stderr, "target doomed was lost") {
		t.Errorf("exit %d\n%s", result.Code, result.Stderr)
	}
	if kept, lost := run.find("return_const", "total_p50")[0], run.find("aggregate_count", "total_p50")[0]; !kept.OK() || lost.Detail().Cause != schemas.CauseLost {
		t.Errorf("kept %s, lost %s", kept.Status, lost.Status)
	}
}

func TestGraphUnreachableServerLetsTheOthersFinish(t *testing.T) {
	run := collectGraph(t, t.TempDir(), 2, "--op return_const --nodes 50 --target gone=falkor://"+freeGraphPort(t)+" --target falkordb"+quickGraph)
	for _, record := range run.find("return_const", "total_p50") {
		if record.OK() != (record.Target == "falkordb") {
			t.Errorf("%s: %s", record.Target, record.Status)
		}
	}
}

const scratchWrites = " --op create_node,merge_miss,create_edge,set_property,delete_node,merge_hit --reset-every 4 --concurrency 1,3"

func TestGraphLeavesARunningServersDataAlone(t *testing.T) {
	const password = "correct-horse-9"
	dir, server, metrics := t.TempDir(), startFalkor(t, "--requirepass", password), freeGraphPort(t)
	bare := " --target " + server.address
	server.address = strings.Replace(server.address, "://", "://:"+password+"@", 1)
	server.write("mine", "CREATE (:User {id: 5, age: 40})-[:Friend]->(:User {id: 9, age: 20}), (:Invoice {id: 70})")
	before := server.content("mine")

	if denied := collectGraph(t, dir, 2, "--op return_const"+bare); !strings.Contains(denied.stderr, "FALKORDB_PASSWORD") {
		t.Error(denied.stderr)
	}
	run := collectGraph(t, dir, 0, "--graph mine --target "+server.address+scratchWrites+quickGraph)
	run.requireAgreement(6)
	if stored, _ := os.ReadFile(filepath.Join(run.Dir, "manifest.json")); strings.Contains(string(stored)+run.stderr, password) {
		t.Error("the password was stored or printed")
	}
	t.Setenv("FALKORDB_PASSWORD", password)
	collectGraph(t, dir, 0, "--graph mine --tier core --pipeline-depth 3 --concurrency 2"+bare+quickGraph).requireAgreement(6)
	for _, refused := range []string{"collect graph --repo-writes", "collect graph --write-ratio 0.5", "graph load"} {
		if result := testkit.Run(t, dir, 2, strings.Fields(refused+" --graph mine"+bare)...); !strings.Contains(result.Stderr, "--generate") {
			t.Error(result.Stderr)
		}
	}
	collectGraph(t, dir, 0, "--op expand_1_hop --nodes 50"+bare+quickGraph).requireAgreement(1)
	if held, err := server.on("benchpub").HoldsGraph(t.Context()); held || err != nil {
		t.Errorf("the borrowed graph was left behind (%v)", err)
	}

	cmd, wait := startCollect(t, dir, "--graph mine --op create_edge --reset-every 50 --samples 100000000 --metrics-listen "+metrics+bare)
	awaitMetric(t, metrics, `query="create_edge"`)
	_ = cmd.Process.Signal(os.Interrupt)
	if result := wait(); result.Code != 2 {
		t.Errorf("exit %d after Ctrl-C", result.Code)
	}
	if after, indexes := server.content("mine"), server.read("mine", "CALL db.indexes() YIELD label RETURN label"); after != before || indexes != "[]" {
		t.Errorf("the graph changed from %s to %.300s, with indexes %s", before, after, indexes)
	}
}

func TestGraphReplaysABundleTwiceWithoutDivergence(t *testing.T) {
	dir, server := t.TempDir(), startFalkor(t)
	testkit.Run(t, dir, 0, strings.Fields("graph record reads --repo-reads full --repo-algorithms --nodes 300 --degrees skewed --corpus 12")...)
	const replay = "--recording reads --rounds 1 --samples 3 --warmup 1 --concurrency 1,4 --cache uncached --server-timeout-ms 120000 --target "
	first, second := collectGraph(t, dir, 0, replay+server.address), collectGraph(t, dir, 0, replay+server.address)
	verdicts := verdictsOf(t, 0, first.Dir, second.Dir, "--fail-on", "never")
	if len(verdicts) != 54 {
		t.Errorf("%d cases", len(verdicts))
	}
	// About once in forty loads, FalkorDB really does answer this with more rows than its index holds.
	delete(verdicts, "vector_query_nodes_smoke")
	for name, cells := range verdicts {
		lacking := name == "algo_max_flow_single_pair" || name == "algo_harmonic_summary"
		if slices.Contains(cells, schemas.CellDiverged) || slices.Contains(cells, schemas.CellFailed) || slices.Contains(cells, schemas.CellSkipped) != lacking {
			t.Errorf("%s: %v", name, cells)
		}
	}
	if reason := first.find("algo_max_flow_single_pair", "total_p50")[0].Detail().Reason; !strings.Contains(reason, "algo.maxFlow") {
		t.Errorf("skipped because %q", reason)
	}
}

// raggedGraph has what Pokec has and a generated graph lacks: gaps in its ids, missing ages, edges both ways, dead ends and islands.
func raggedGraph() string {
	const users, step = 100, 97
	var text strings.Builder
	random := rand.New(rand.NewPCG(1, 1))
	for _, i := range random.Perm(users) {
		fmt.Fprintf(&text, "CREATE (:User {id: %d, gender: 'man', age: %s});\n", i*step/2, []string{"null", "0", "17", "30"}[random.IntN(4)])
	}
	for range 200 {
		ends := []int{random.IntN(users/2) * step / 2, random.IntN(users-10) * step / 2}
		for range 1 + random.IntN(2) {
			fmt.Fprintf(&text, "MATCH (n:User {id: %d}), (m:User {id: %d}) CREATE (n)-[e: Friend]->(m);\n", ends[0], ends[1])
			slices.Reverse(ends)
		}
	}
	return text.String()
}

func TestGraphNewerFalkorRunsEveryReadAndAlgorithmOnARaggedGraph(t *testing.T) {
	dir := t.TempDir()
	testkit.WriteFile(t, dir, "users.cypher", raggedGraph())
	collectGraph(t, dir, 0, "--repo-algorithms --repo-reads full --dataset-file users.cypher --concurrency 1 --target falkordb@4.22.1"+quickGraph+oneThread).requireAgreement(54)
}

func TestGraphWriteOracleAndRestore(t *testing.T) {
	dir, server := t.TempDir(), startFalkor(t)
	testkit.Run(t, dir, 0, strings.Fields("graph record writes --repo-writes --nodes 60 --corpus 20 --oracle "+server.address)...)
	testkit.Run(t, dir, 0, strings.Fields("graph load --recording writes --target "+server.address)...)
	pristine := server.content("benchpub")
	run := collectGraph(t, dir, 0, "--recording writes --require-oracle --generate --target "+server.address+quickGraph)
	run.requireAgreement(10)
	if attested := slices.DeleteFunc(run.Manifest.Cases, func(c schemas.Case) bool { return c.Policy["oracle_verified"] != "20" }); len(attested) != 9 {
		t.Errorf("%d shapes were verified, want 9", len(attested))
	}
	if server.content("benchpub") != pristine || run.hasFinding("always_empty") {
		t.Errorf("the graph was not restored, or a write did nothing: %v", run.Manifest.Findings)
	}

	// The second command fails, after the first has changed the graph.
	writeShapes(t, dir, `[[shape]]
name = "breaks"
kind = "write"
query = "MATCH (n:User {id: 1}) SET n.turn = coalesce(n.turn, 0) + 1 RETURN 1 / (2 - n.turn)"
[[shape]]
name = "dice"
kind = "write"
query = "UNWIND range(0, toInteger(rand() * 50)) AS i CREATE (:User {id: -1})"`)
	run = collectGraph(t, dir, 0, "--shapes shapes.toml --op breaks --nodes 60 --generate --target "+server.address+quickGraph)
	if got := run.find("breaks", "total_p50")[0]; got.Status != schemas.StatusFailed || server.content("benchpub") != pristine {
		t.Errorf("a failing write was %s, or its graph was not restored", got.Status)
	}
	result := testkit.Run(t, dir, 2, strings.Fields("graph record dice --shapes shapes.toml --op dice --nodes 60 --corpus 20 --generate --oracle "+server.address)...)
	if !strings.Contains(result.Stderr, "do not repeat") || server.content("benchpub") != pristine {
		t.Error(result.Stderr)
	}
}

func TestGraphRecordsErrorsTimeoutsAndEmptyAnswers(t *testing.T) {
	dir, server := t.TempDir(), startFalkor(t)
	writeShapes(t, dir, failsMidStream+`
[[shape]]
name = "endless"
query = "MATCH (a), (b), (c), (d), (e) WHERE a.id + b.id + c.id + d.id = e.id RETURN count(*)"
policy = { server_timeout_ms = 20, client_deadline_ms = 120000 }
[[shape]]
name = "nothing"
params = { text = ['a "quoted" \ word'], x = [2.0] }
query = "MATCH (n:User) WHERE n.gender = $text AND n.age = $x RETURN n"`)
	target := " --shapes shapes.toml --nodes 200 --target " + server.address
	run := collectGraph(t, dir, 0, "--concurrency 1"+target+quickGraph)
	requireMidStreamFailure(run)
	if slow, empty := run.find("endless", "total_p50")[0], run.find("nothing", "total_p50")[0]; slow.Status != schemas.StatusTimeout || !empty.OK() || !run.hasFinding("always_empty") {
		t.Errorf("endless: %s; nothing: %s; findings: %v", slow.Status, empty.Status, run.Manifest.Findings)
	}

	run = collectGraph(t, dir, 0, "--op fails_late,match_by_index --algo-max-flow --queries 60 --mps 1000 --server-timeout-ms 120000"+target)
	p50, p99 := run.find("mixed", "total_p50")[0].Detail(), run.find("mixed", "total_p99")[0].Values[0]
	if p50.Errors == 0 || p50.Errors == p50.Calls || p99 < 120 || !run.hasFinding("failed_calls") || !run.hasFinding("mix_incomplete") {
		t.Errorf("%d errors in %d calls, p99 %v, findings %v", p50.Errors, p50.Calls, p99, run.Manifest.Findings)
	}
}

func TestGraphMixedRunWithWritesRestoresTheGraph(t *testing.T) {
	dir, server := t.TempDir(), startFalkor(t)
	const data = " --nodes 100 --seed 3"
	testkit.Run(t, dir, 0, strings.Fields("graph load --target "+server.address+data)...)
	pristine := server.content("benchpub")
	testkit.Run(t, dir, 0, strings.Fields("graph queries mix.jsonl --queries 400 --write-ratio 0.3 --algo-pagerank --query-profile fixture-dependent"+data)...)
	run := collectGraph(t, dir, 0, "--queries-file mix.jsonl --mps 2000 --parallel 4 --generate --server-timeout-ms 120000 --target "+server.address+data)
	if got := run.find("mixed", "total_p50")[0].Detail(); got.Calls != 400 || got.Errors+got.Timeouts != 0 || server.content("benchpub") != pristine {
		t.Errorf("%d calls, %d errors, findings %v; or the graph was not restored", got.Calls, got.Errors, run.Manifest.Findings)
	}
}

func TestGraphAMixThatNewlyFailsSomeRequestsRegresses(t *testing.T) {
	dir, a, b := t.TempDir(), startFalkor(t), startFalkor(t)
	const users = "UNWIND range(1, 10) AS id CREATE (:User {id: id, age: id - %d})"
	a.write("benchpub", fmt.Sprintf(users, 0))
	b.write("benchpub", fmt.Sprintf(users, 1))
	writeShapes(t, dir, "[[shape]]\nname = 'share'\nparams = { id = 'user' }\nquery = 'MATCH (n:User {id: $id}) RETURN 0 / n.age'")
	run := collectGraph(t, dir, 0, fmt.Sprintf("--shapes shapes.toml --queries 50 --target a=%s --target b=%s%s", a.address, b.address, quickGraph))
	verdictsOf(t, 1, run.Dir)
	if rates := run.find("mixed", "error_rate"); rates[0].Values[0] != 0 || rates[1].Values[0] != 0.1 || !rates[1].Gates() {
		t.Errorf("%+v", rates)
	}
}

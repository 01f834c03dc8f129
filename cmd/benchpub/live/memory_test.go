//go:build live

package live

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"benchpub/collect/engine"
	"benchpub/internal/process"
	"benchpub/internal/store"
	"benchpub/internal/testkit"
	"benchpub/schemas"
)

// serveMiniLM starts the real model behind a local endpoint. MemPalace's installation has the libraries that it needs.
func serveMiniLM(t *testing.T) (address string) {
	testkit.Tool(t, "python3")
	recipe, err := engine.Lookup("mempalace")
	if err != nil {
		t.Fatal(err)
	}
	manager, err := engine.NewManager(io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	installed, err := manager.Install(t.Context(), recipe)
	if err != nil {
		t.Fatal(err)
	}
	var log strings.Builder
	cmd := exec.Command(filepath.Join(installed, "venv", "bin", "python"), "testdata/embed_server.py")
	cmd.Env, cmd.Stderr = append(os.Environ(), "HF_HUB_DISABLE_TELEMETRY=1"), &log
	out, err := cmd.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	server, err := process.Start(cmd, process.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { server.Stop(os.Kill, 0) })
	if address, err = bufio.NewReader(out).ReadString('\n'); err != nil {
		testkit.Missing(t, "all-MiniLM-L6-v2 could not be served (%v): %s", server.Err(), log.String())
	}
	return strings.TrimSpace(address)
}

func TestMemoryWithMiniLMAndMemPalace(t *testing.T) {
	const model = "all-MiniLM-L6-v2"
	dir := t.TempDir()
	result := testkit.Run(t, dir, 0, "collect", "memory", "--profile", "dev", "--seed", "7", "--rounds", "2", "--samples", "5",
		"--target", "embedded", "--target", "mempalace", "--embedder", serveMiniLM(t), "--embedding-model", model)
	run := storedRun(t, dir, result)
	measured, recall := map[string]bool{}, map[string]schemas.Detail{}
	for _, r := range run.Records {
		if r.Detail().Model != model || !r.OK() && (r.Target == "embedded" || r.Status != schemas.StatusUnsupported) {
			t.Fatalf("%s: %s %s is %s (%s), by %q", r.Target, r.Case, r.Metric, r.Status, r.Detail().Reason, r.Detail().Model)
		}
		measured[r.Target+" "+r.Case] = measured[r.Target+" "+r.Case] || r.OK()
		if r.Metric == "recall_at_10" && r.OK() {
			recall[r.Target+" "+r.Params.String()] = r.Detail()
		}
	}
	for name, want := range map[string]bool{"recall": true, "search": true, "insert": true, "pathfinding": false, "decay": false, "export": false} {
		if measured["mempalace "+name] != want {
			t.Errorf("MemPalace's %s should be measured: %v", name, want)
		}
	}
	for _, target := range run.Manifest.Labels() {
		own, chance := recall[target+" query_type=all ranking=unboosted"], recall[target+" query_type=all ranking=random_baseline"]
		if *own.Low <= *chance.High {
			t.Errorf("%s recalls %v to %v, and guessing up to %v", target, *own.Low, *own.High, *chance.High)
		}
	}
}

// requireRecall checks a target's unboosted recall at 10.
func requireRecall(t *testing.T, run *store.Run, target string, least float64) {
	t.Helper()
	recall := vectorRecords(t, run, target, "recall", "recall_at_10", schemas.StatusOK, "query_type=all", "ranking=unboosted")
	if recall[0].Values[0] < least {
		t.Errorf("%s recalls %v", target, recall[0].Values)
	}
}

func TestMemoryServerOnTheOfficialPythonSDK(t *testing.T) {
	dir := t.TempDir()
	python := filepath.Join(dir, "venv", "bin", "python")
	for _, command := range [][]string{
		{testkit.Tool(t, "python3"), "-m", "venv", filepath.Join(dir, "venv")},
		{python, "-m", "pip", "install", "--quiet", "--no-compile", "mcp==2.4.1"},
	} {
		if output, err := exec.Command(command[0], command[1:]...).CombinedOutput(); err != nil {
			testkit.Missing(t, "the MCP SDK could not be installed (%v): %s", err, output)
		}
	}
	testkit.WriteFile(t, dir, "server.py", `
import json
from mcp.server.mcpserver import MCPServer

app, notes = MCPServer("notes"), []

@app.tool()
def remember(text: str) -> str:
    notes.append(text)
    return json.dumps({"results": [{"id": len(notes) - 1}]})

@app.tool()
def recall(query: str) -> list[dict]:
    return [{"id": i} for i, note in enumerate(notes) if query in note]

app.run()
`)
	testkit.WriteFile(t, dir, "sdk.toml", `command = ["venv/bin/python", "server.py"]
embedder = "none"
add = { tool = "remember", arguments = { text = "{text}" }, id = "results.0.id" }
search = { tool = "recall", arguments = { query = "{query}" }, id = "id" }
`)
	testkit.WriteFile(t, dir, "own.jsonl", `{"id": "a", "text": "red apple"}
{"id": "b", "text": "blue sky"}
{"question": "sky", "evidence": "b"}
`)
	result := testkit.Run(t, dir, 0, "collect", "memory", "--corpus", "own.jsonl", "--parts", "recall", "--target", "sdk=sdk.toml")
	requireRecall(t, storedRun(t, dir, result), "sdk", 1)
}

// GraphPalace has no package, so this runs only where someone has put it on the PATH.
func TestMemoryWithGraphPalace(t *testing.T) {
	if _, err := exec.LookPath("graphpalace"); err != nil {
		t.Skip(err)
	}
	dir := t.TempDir()
	run := storedRun(t, dir, testkit.Run(t, dir, 0, "collect", "memory", "--profile", "dev", "--rounds", "1", "--target", "graphpalace"))
	requireRecall(t, run, "graphpalace", 0.1)
	across := vectorRecords(t, run, "graphpalace", "pathfinding", "success_rate", schemas.StatusOK, "scope=across_wings")
	if across[0].Values[0] < 0.9 {
		t.Errorf("it joins %v of the pairs across wings", across[0].Values)
	}
	for _, r := range run.Records {
		if !r.OK() && r.Status != schemas.StatusUnsupported {
			t.Errorf("%s %s is %s: %s", r.Case, r.Metric, r.Status, r.Detail().Reason)
		}
	}
}

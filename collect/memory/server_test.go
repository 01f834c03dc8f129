package memory

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/kballard/go-shellquote"

	"benchpub/collect/measure"
	"benchpub/collect/memory/score"
	runs "benchpub/internal/store"
	"benchpub/schemas"
)

const mockFlag = "-mock-graphpalace"

func TestMain(m *testing.M) {
	if len(os.Args) == 4 && os.Args[1] == mockFlag {
		(&mock{fault: os.Args[2], saved: filepath.Join(os.Args[3], "saved")}).serve()
		return
	}
	os.Exit(m.Run())
}

// mock answers as GraphPalace does. It searches with the lexical baseline, and misbehaves as told.
type mock struct {
	fault string
	// saved marks data from an earlier process, without which there are no tunnels.
	saved   string
	tunnels bool
	texts   []string
	index   *score.BM25
}

func (m *mock) serve() {
	_, missing := os.Stat(m.saved)
	m.tunnels = missing == nil
	_ = os.WriteFile(m.saved, nil, 0o600)
	out := json.NewEncoder(os.Stdout)
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		var request struct {
			ID     any
			Method string
			Params struct {
				Name, Cursor string
				Arguments    map[string]any
			}
		}
		_ = json.Unmarshal(lines.Bytes(), &request)
		var result any
		switch request.Method {
		case "initialize":
			fmt.Println(`{"jsonrpc":"2.0","method":"notifications/message"}` + "\n" + `{"jsonrpc":"2.0","id":"p","method":"ping"}`)
			result = json.RawMessage(`{"serverInfo":{"version":"0.1.0"}}`)
		case "notifications/initialized":
			fmt.Println(`{"jsonrpc":"2.0","id":null,"error":{"code":-32601,"message":"Method not found"}}`)
			continue
		case "tools/list":
			result = json.RawMessage(`{"tools":[{"name":"add_drawer"},{"name":"search"}],"nextCursor":"more"}`)
			if request.Params.Cursor == "more" {
				result = json.RawMessage(`{"tools":[{"name":"delete_drawer"},{"name":"navigate"},{"name":"pheromone_deposit"},{"name":"decay_now"}]}`)
			}
		case "tools/call":
			text := m.tool(request.Params.Name, request.Params.Arguments)
			result = map[string]any{"content": []any{map[string]any{"type": "text", "text": text}}, "isError": strings.HasPrefix(text, "No ")}
		default:
			continue
		}
		_ = out.Encode(map[string]any{"jsonrpc": "2.0", "id": request.ID, "result": result})
	}
}

func (m *mock) tool(name string, arguments map[string]any) string {
	switch name {
	case "add_drawer":
		if m.texts, m.index = append(m.texts, arguments["content"].(string)), nil; m.fault == "one id" {
			return `{"drawer_id":"same"}`
		}
		return fmt.Sprintf(`{"drawer_id":"d%d"}`, len(m.texts)-1)
	case "search":
		return m.search(arguments["query"].(string), int(arguments["k"].(float64)))
	case "navigate":
		from, to := arguments["from_id"].(string), arguments["to_id"].(string)
		if from > to || !m.tunnels {
			return "No path found from " + from
		} else if m.fault == "strays" {
			to = "elsewhere"
		}
		return fmt.Sprintf(`{"path":[%q,"closet",%q],"total_cost":1.5,"nodes_expanded":4}`, from, to)
	}
	return "{}"
}

func (m *mock) search(query string, k int) string {
	if m.fault == "not empty" || len(m.texts) > 0 {
		switch m.fault {
		case "dies":
			fmt.Fprintln(os.Stderr, "out of drawers")
			os.Exit(3)
		case "grows":
			ballast := strings.Repeat("x", 300<<20)
			time.Sleep(time.Hour)
			return ballast
		case "hangs":
			time.Sleep(time.Hour)
		case "babbles":
			fmt.Println("Loading model...")
		case "prose":
			return "I found three memories."
		case "invents", "not empty":
			return `{"results":[{"drawer_id":"ghost"}]}`
		case "forgets":
			return `{"results":[]}`
		}
	}
	if m.index == nil {
		m.index = score.NewBM25(m.texts)
	}
	var results []string
	for _, drawer := range m.index.Search(query, k) {
		results = append(results, fmt.Sprintf(`{"drawer_id":"d%d"}`, drawer))
	}
	return `{"results":[` + strings.Join(results, ",") + `]}`
}

func collect(t *testing.T, options Options, specs ...string) (*runs.Run, error) {
	t.Helper()
	targets, err := measure.ParseTargets(specs)
	if err != nil {
		t.Fatal(err)
	}
	options.Profile = "dev"
	plan, err := Plan(measure.Request{Targets: targets, Seed: 7, Log: io.Discard}, options)
	if err != nil {
		t.Fatal(err)
	}
	return measure.Run(t.Context(), plan, measure.Options{Results: t.TempDir(), Rounds: 2, Log: io.Discard})
}

func mockSpec(t *testing.T, fault string) string {
	t.Setenv("BENCHPUB_CACHE", t.TempDir())
	return "graphpalace:" + shellquote.Join(os.Args[0], mockFlag, fault, "{scratch}")
}

// find takes parameters spelt as NAME=VALUE.
func find(t *testing.T, run *runs.Run, name, metric string, with ...string) *schemas.Record {
	t.Helper()
	for i, r := range run.Records {
		has := strings.Fields(r.Params.String())
		if r.Case == name && r.Metric == metric && !slices.ContainsFunc(with, func(p string) bool { return !slices.Contains(has, p) }) {
			return &run.Records[i]
		}
	}
	t.Fatalf("no record of %s %s %v", name, metric, with)
	return nil
}

func TestAServerIsScoredOnWhatItReturns(t *testing.T) {
	run, err := collect(t, Options{}, mockSpec(t, "none"))
	if err != nil {
		t.Fatal(err)
	}
	for _, ranking := range []string{unboosted, boosted} {
		got, want := find(t, run, "recall", "mrr", "query_type=all", "ranking="+ranking), find(t, run, "recall", "mrr", "query_type=all", "ranking="+lexicalBaseline)
		if !slices.Equal(got.Values, want.Values) {
			t.Errorf("%s scores %v, but the same search in this process %v", ranking, got.Values, want.Values)
		}
	}
	if success := find(t, run, "pathfinding", "success_rate", "scope=all", "state=cold").Values[0]; success < 0.3 || success > 0.7 {
		t.Errorf("about half its paths fail, but its success is %v", success)
	}
	for _, r := range run.Records {
		cell := r.Case + " " + r.Params.String()
		lacks := slices.Contains([]string{"export ", "import ", "search_brute_force ", "navigate cache=cached"}, cell) || strings.Contains(cell, "warm")
		if lacks != (r.Status == schemas.StatusUnsupported) || !lacks && !r.OK() {
			t.Errorf("%s is %s: %s", cell, r.Status, r.Detail().Reason)
		}
	}
	if run.Manifest.Targets[0].Version != "0.1.0" {
		t.Errorf("described as %+v", run.Manifest.Targets[0])
	}
}

func TestAServerThatMisbehavesFailsClearly(t *testing.T) {
	for _, c := range []struct {
		fault, part, name, metric string
		status                    schemas.Status
		reason                    string
		lost                      bool
	}{
		{"dies", "recall", "recall", "mrr", schemas.StatusFailed, "died (exit status 3); its last output: out of drawers", true},
		{"babbles", "recall", "recall", "mrr", schemas.StatusFailed, `other than JSON-RPC to its standard output: "Loading model..."`, true},
		{"not empty", "recall", "recall", "mrr", schemas.StatusFailed, "already holds memories", true},
		{"one id", "recall", "recall", "mrr", schemas.StatusFailed, "100 different drawers were added, but were given 1 new", true},
		{"hangs", "recall", "recall", "mrr", schemas.StatusTimeout, "search: no answer within 2s", false},
		{"grows", "recall", "recall", "mrr", schemas.StatusFailed, "out of memory: it grew past the limit of 200 MiB", false},
		{"prose", "recall", "recall", "mrr", schemas.StatusFailed, `no usable field "results": I found three`, false},
		{"invents", "recall", "recall", "mrr", schemas.StatusFailed, `never stored: "ghost"`, false},
		{"strays", "pathfinding", "pathfinding", "success_rate", schemas.StatusFailed, "to elsewhere", false},
		{"forgets", "throughput", "search", "total_p50", schemas.StatusInvalid, "every search came back empty", false},
	} {
		t.Run(c.fault, func(t *testing.T) {
			options := Options{Parts: []string{c.part}}
			if c.fault == "grows" && runtime.GOOS == "windows" {
				t.Skip("memory is not sampled")
			} else if c.fault == "grows" {
				options.Fleet.MemoryMB = 200
			} else if c.fault == "hangs" {
				options.Timeout = 2 * time.Second
			}
			run, err := collect(t, options, mockSpec(t, c.fault), "embedded")
			if r := find(t, run, c.name, c.metric); r.Status != c.status || !strings.Contains(r.Detail().Reason, c.reason) || (err != nil) != c.lost {
				t.Errorf("recorded as %s: %s; the run's error is %v", r.Status, r.Detail().Reason, err)
			}
			if slices.ContainsFunc(run.Records, func(r schemas.Record) bool { return r.Target == "embedded" && !r.OK() }) {
				t.Error("the other target was not finished")
			}
		})
	}
}

package memory

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"benchpub/collect/memory/mcp"
	runs "benchpub/internal/store"
	"benchpub/schemas"
)

func TestScoresRepeatAndEveryRecordNamesItsEmbedder(t *testing.T) {
	var scores [2][]string
	for i := range scores {
		run, err := collect(t, Options{}, "embedded")
		if err != nil {
			t.Fatal(err)
		}
		for _, r := range run.Records {
			if !r.OK() || !strings.HasPrefix(r.Detail().Model, "lexical") {
				t.Fatalf("%s %s is %s, by %q", r.Case, r.Metric, r.Status, r.Detail().Model)
			}
			if !slices.ContainsFunc(run.Manifest.Cases, func(c schemas.Case) bool { return c.Name == r.Case && c.WorkloadHash != "" }) {
				t.Fatalf("%s has no workload hash", r.Case)
			}
			if r.Exact {
				scores[i] = append(scores[i], fmt.Sprint(r.CellKey(), r.Values))
			}
		}
	}
	if len(scores[0]) < 100 || !slices.Equal(scores[0], scores[1]) {
		t.Errorf("%d scores, which differ between runs", len(scores[0]))
	}
}

func TestUnreachablePairsAreNotFailures(t *testing.T) {
	options := Options{Structure: "30x1x1x2", Parts: []string{"pathfinding"}}
	run, _ := collect(t, options, "embedded")
	all := []string{"scope=all", "state=cold"}
	if apart, success := find(t, run, "pathfinding", "unreachable_pairs", all...), find(t, run, "pathfinding", "success_rate", all...); apart.Values[0] < 50 || success.Values[0] != 1 {
		t.Errorf("%v unreachable pairs, success %v", apart.Values, success.Values)
	}
	run, _ = collect(t, options, "embedded:max_iterations=3")
	if success := find(t, run, "pathfinding", "success_rate", all...); success.Values[0] >= 1 {
		t.Error("a search that gave up counts as a success")
	}
}

func TestRecallAtChanceIsAFinding(t *testing.T) {
	for spec, want := range map[string]bool{"embedded": false, "embedded:threshold=0.99": true} {
		run, _ := collect(t, Options{Parts: []string{"recall"}}, spec)
		if got := slices.ContainsFunc(run.Manifest.Findings, func(f schemas.Finding) bool { return f.Code == "recall_at_chance" }); got != want {
			t.Errorf("%s has the findings %v", spec, run.Manifest.Findings)
		}
	}
}

// Each question asks for "red apple". Its sessions rank in the order given, and its answers are those marked.
func TestLongMemEvalWorkedOnPaper(t *testing.T) {
	question := func(id, answers, saidBy string) string {
		return fmt.Sprintf(`{"question_id":%q,"question_type":"multi-session","question":"red apple","answer_session_ids":[%s],
			"haystack_session_ids":["first","second","last"],"haystack_sessions":[
			[{"role":"user","content":"red apple"},{"role":%[3]q,"content":"red","has_answer":true}],
			[{"role":"user","content":"green apple tree","has_answer":true}],[{"role":"user","content":"blue sky"}]]}`, id, answers, saidBy)
	}
	file := filepath.Join(t.TempDir(), "longmemeval_s_cleaned.json")
	questions := []string{
		question("one", `"first"`, "user"), question("two", `"first","second"`, "user"), question("late", `"second"`, "user"),
		question("assistant", `"first"`, "assistant"), question("skipped_abs", `"first"`, "user"),
	}
	if err := os.WriteFile(file, []byte("["+strings.Join(questions, ",")+"]"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, spec := range []string{"embedded", mockSpec(t, "none")} {
		run, err := collect(t, Options{LongMemEval: file}, spec)
		if err != nil {
			t.Fatal(err)
		}
		for cell, want := range map[[2]string]float64{
			{officialCase, "queries"}: 3, {officialCase, "recall_all_at_1"}: 1.0 / 3, {officialCase, "recall_all_at_3"}: 1, {officialCase, "ndcg_at_5"}: 1,
			{mempalaceCase, "queries"}: 5, {mempalaceCase, "recall_at_1"}: 4.0 / 5, {mempalaceCase, "mrr"}: 4.5 / 5,
		} {
			if got := find(t, run, cell[0], cell[1], "query_type=all", "ranking=unboosted").Values[0]; math.Abs(got-want) > 1e-9 {
				t.Errorf("%.11s: %v is %v, want %v", spec, cell, got, want)
			}
		}
		if run.Manifest.References[0].Comparable {
			t.Error("five questions are called comparable with the published 500")
		}
	}
}

func TestBuiltInPresetsLoad(t *testing.T) {
	for _, name := range mcp.PresetNames() {
		if preset, err := mcp.LoadPreset(name); err != nil {
			t.Error(err)
		} else if _, err := recipeFor(preset, "", ""); err != nil {
			t.Error(err)
		}
	}
}

func TestWhatTheIndexCostsIsTheGapToAScan(t *testing.T) {
	options := Options{Scale: "small", Queries: 100, Parts: []string{"recall"}}
	scan, _ := collect(t, options, "embedded:search=brute_force")
	options.Fleet.Settings = []string{"build_width=2", "search_width=1"}
	poor, _ := collect(t, options, "embedded")
	recall := func(run *runs.Run, metric, ranking string) float64 {
		return find(t, run, "recall", metric, "query_type=all", "ranking="+ranking).Values[0]
	}
	exact, indexed := recall(scan, "recall_at_10", unboosted), recall(poor, "recall_at_10", unboosted)
	without, lost := recall(poor, "recall_at_10", withoutIndex), recall(poor, indexLoss, unboosted)
	if without != exact || lost < 0.02 || math.Abs(lost-(exact-indexed)) > 1e-9 || recall(poor, indexOverlap, unboosted) > 0.8 {
		t.Errorf("a scan recalls %v and the index %v, which is recorded as %v and a loss of %v", exact, indexed, without, lost)
	}
	if !slices.ContainsFunc(poor.Manifest.Findings, func(f schemas.Finding) bool { return f.Code == "index_costs_recall" }) {
		t.Errorf("the findings are %v", poor.Manifest.Findings)
	}
}

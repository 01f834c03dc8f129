package site

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"benchpub/internal/checkout"
	"benchpub/internal/store"
	"benchpub/internal/testkit/fixture"
	"benchpub/schemas"
	"benchpub/site/page"
)

// checked returns what check stores for the commit at some place in a history: its timings, beside the same ones of its parent.
func checked(index int) *store.Run {
	run, parent := fixture.Run(1, index, 3, "head"), fixture.Run(1, index-1, 3, "base")
	base := schemas.Target{Label: "base", Facts: map[string]string{"commit": parent.Manifest.Commit}}
	run.Manifest.Targets = []schemas.Target{base, {Label: "head"}}
	for _, record := range fixture.Run(1, index, 3, "base").Records {
		record.Run = run.Manifest.ID
		run.Records = append(run.Records, record)
	}
	return run
}

func lacks(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q is in:\n%.3000s", part, text)
		}
	}
}

func TestACommitAndItsBaseAreJudgedAndNotRanked(t *testing.T) {
	imported, run := fixture.Run(1, 1, 3, "default"), checked(2)
	fixture.Slow(&store.Run{Records: run.Records[:3]}, "case_1", 4.02)
	files := newProject(t, imported, run).build()
	for _, path := range []string{page.HomePath, runPage(run), page.RunsPath} {
		contains(t, files[path], "case_1 is 4 times as slow")
		lacks(t, files[path], "podium", `id="leaderboard"`, "faster than")
	}
	report, _, err := MarkdownReport(run, "")
	if err != nil {
		t.Fatal(err)
	}
	contains(t, report, "is 4 times as slow")
	lacks(t, report, "faster than")
	contains(t, files[page.TargetsPath(run.Manifest.ID)], "<b>4.02×</b>")
	contains(t, files[page.NavStylePath], page.LeaderboardsPath, page.ReleasesPath)
}

func TestJobsAreRankedWithoutTheirBases(t *testing.T) {
	gcc, clang := checked(2), checked(2)
	gcc.Manifest.Key, clang.Manifest.Key = "gcc", "clang"
	clang.Manifest.ID += "b"
	for i := range clang.Records {
		clang.Records[i].Run = clang.Manifest.ID
	}
	files := newProject(t, gcc, clang).build()
	contains(t, files["leaderboards/parse.html"], `data-column="gcc"`, `data-column="clang"`)
	lacks(t, files["leaderboards/parse.html"], "base (", "head (")
	lacks(t, files[page.NavStylePath], page.LeaderboardsPath)
}

func TestRivalsAreNoBeforeAndAfter(t *testing.T) {
	run := fixture.Run(1, 0, 2, "oxigraph", "rdflib")
	run.Manifest.Findings = []schemas.Finding{{Code: "odd", Target: "rdflib", Case: "case_1", Message: "Its answer has another type."}}
	html := newProject(t, run).build()[page.TargetsPath(run.Manifest.ID)]
	contains(t, html, "<b>RDFLib · case_1:</b> Its answer")
	contains(t, html, "<h1>RDFLib against Oxigraph is slower", ">Oxigraph</button>", ">RDFLib</button>")
	lacks(t, html, ">Before<", ">After<", ">Allowed<")
}

func TestAnAcceptedRegressionKeepsItsReasonAndIsNotOpen(t *testing.T) {
	runs := nightly(16)
	for _, run := range runs[10:] {
		fixture.Slow(run, "case_1", 2)
	}
	runs[10].Manifest.Accepted = []schemas.Acceptance{{Pattern: "case_1", Reason: "it checks its input"}}
	graph := lineOf(runs)
	p := newProject(t)
	p.Graph = func([]string) checkout.Graph { return graph }
	p.release("v1", runs[:10]...)
	p.release("v2", runs[10:]...)
	files := p.build()
	contains(t, files[page.HomePath], "<h1>No regression is open")
	inRelease := page.ReleasePath("v2", page.JudgedPath(runs[15].Manifest.ID))
	for _, path := range []string{page.HomePath, page.TrendsPath, page.JudgedPath(runs[10].Manifest.ID), inRelease} {
		contains(t, files[path], "accepted", "it checks its input")
		lacks(t, files[path], `id="open"`)
	}
	lacks(t, files[page.NavStylePath], page.ReleasesPath)
}

// lineOf returns the graph in which each run's commit follows the one before.
func lineOf(runs []*store.Run) checkout.Graph {
	graph := checkout.Graph{Commits: map[string]checkout.Commit{}}
	var parents []string
	for _, run := range runs {
		graph.Head = run.Manifest.Commit
		graph.Commits[graph.Head] = checkout.Commit{Parents: parents, Time: run.Manifest.StartedAt}
		parents = []string{graph.Head}
	}
	return graph
}

func TestTheViewerHonoursATrailerAndPublishesNoSecretOfIt(t *testing.T) {
	runs := nightly(8)
	for _, run := range runs[4:] {
		fixture.Slow(run, "case_1", 2)
	}
	graph := lineOf(runs)
	graph.Accepted = map[string][]schemas.Acceptance{
		runs[4].Manifest.Commit: {{Pattern: "case_1", Reason: "it logs in with password=hunter2"}},
		runs[7].Manifest.Commit: {{Pattern: "case_2", Reason: "not yet measured"}},
	}
	p := newProject(t, slices.Concat(runs[:4], runs[5:7])...) // neither commit has a run
	p.Graph = func([]string) checkout.Graph { return graph }
	p.build()
	v, _ := p.viewer()
	analysis, err := v.Compare(runs[2].Manifest.ID, runs[6].Manifest.ID)
	if err != nil {
		t.Fatal(err)
	}
	contains(t, analysis.Headline, "Pass: ", "accepted: it logs in")
	lacks(t, fmt.Sprint(graph.Only([]string{runs[6].Manifest.Commit})), "hunter2", "not yet measured")
}

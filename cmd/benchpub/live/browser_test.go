//go:build live

package live

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"testing"

	"benchpub/internal/store"
	"benchpub/internal/testkit"
	"benchpub/internal/testkit/fixture"
	"benchpub/schemas"
)

// TestBrowser builds a site with every kind of page, chart and control, and
// has the scripts of templates/browser use it from disk and under a sub-path.
func TestBrowser(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	testkit.Run(t, dir, 0, "init")
	var nightly []*store.Run
	for index := range 16 {
		run := fixture.Run(1, index, 3, "app")
		if index >= 10 {
			fixture.Slow(run, "case_1", 2)
		}
		if nightly = append(nightly, run); index == 15 {
			fixture.Slow(fixture.Slow(run, "case_2", 1200), "case_0", 0.7)
		}
		if fixture.Save(t, dir, run); index%5 == 0 && index > 0 {
			testkit.Run(t, dir, 0, "release", fmt.Sprint("v1.", index))
		}
	}
	contest, onArm := contestRun(), fixture.Run(1, 14, 3, "arm app")
	onArm.Manifest.Machine = "arm"
	fixture.Save(t, dir, contest, onArm)
	const about = "# About\n[Trends](../trends/)\n```trend\nlimit = 2\n```\n```leaderboard\nsuite = 'contest'\n```\n"
	testkit.WriteFile(t, dir, "content/about.md", about)
	testkit.Run(t, dir, 0, "build")
	testkit.Run(t, dir, 0, "report", contest.Dir, "--out", "report.html")
	testkit.WriteFile(t, dir, "comparison.html", testkit.Run(t, dir, 1, "compare", nightly[14].Dir, nightly[15].Dir, "--format", "html").Stdout)

	charts, cells := fixture.Charted(fixture.Run(1, 0, 200, "a", "b")), fixture.Run(1, 1, 10_000, "a", "b")
	fixture.Save(t, t.TempDir(), charts, cells)
	testkit.Run(t, dir, 0, "report", charts.Dir, "--out", "charts.html")
	testkit.WriteFile(t, dir, "cells.html", testkit.Run(t, dir, 1, "compare", cells.Dir, "--budget", "10", "--format", "html").Stdout)

	// The viewer must give these, in the browser.
	pairs := [][2]string{
		{nightly[2].Manifest.ID, nightly[15].Manifest.ID}, {"v1.5", "v1.10"}, {nightly[3].Manifest.Commit[:7], nightly[8].Manifest.Commit[:7]},
	}
	for _, pair := range pairs {
		html := testkit.Run(t, dir, 0, "compare", pair[0], pair[1], "--format", "html", "--fail-on", "never").Stdout
		testkit.WriteFile(t, dir, "pairs/"+pair[0]+" "+pair[1]+".html", html)
	}
	buildKeptRuns(t, filepath.Join(dir, "kept"))
	buildImportedRuns(t, filepath.Join(dir, "imported"))

	server := httptest.NewServer(http.StripPrefix("/some/path", http.FileServer(http.Dir(dir))))
	defer server.Close()
	args := []string{dir, server.URL + "/some/path/", contest.Manifest.ID, nightly[15].Manifest.ID}
	t.Run("Controls", func(t *testing.T) { t.Log(testkit.Browser(t, "site.test.js", args...)) })
	t.Run("Chromium", func(t *testing.T) { t.Log(testkit.Browser(t, "visitor.test.js", args...)) })
	t.Run("Firefox", func(t *testing.T) { t.Log(testkit.Firefox(t, "visitor.test.js", args...)) })
}

// buildKeptRuns builds a site whose oldest runs have no whole page.
func buildKeptRuns(t *testing.T, dir string) {
	for index := range 102 {
		fixture.Save(t, dir, fixture.Run(1, index, 2, "a", "b"))
	}
	testkit.Run(t, dir, 0, "build")
}

// buildImportedRuns builds a site with one regression, and with nothing to rank and no release.
func buildImportedRuns(t *testing.T, dir string) {
	for index := range 16 {
		run := fixture.Run(1, index, 3, "default")
		if index >= 10 {
			fixture.Slow(run, "case_1", 2)
		}
		fixture.Save(t, dir, run)
	}
	testkit.Run(t, dir, 0, "build")
}

// contestRun has six engines at two scales, cold and warm. Four of them each lack a figure for another reason.
func contestRun() *store.Run {
	run := fixture.Run(1, 20, 14, "a", "b", "c", "d", "e", "f")
	m := &run.Manifest
	m.Suite, m.Notes = "contest", []string{"rdf/asymmetries"}
	m.Targets[0].Groups, m.Targets[1].Groups = []string{"embedded"}, []string{"embedded"}
	m.Cases = []schemas.Case{{Name: "case_1", Query: "SELECT 1", Explanation: "The simplest query."}}
	m.Leaderboard = &schemas.Leaderboard{Metrics: []string{"time"}, Tabs: "scale", Toggle: "phase", Memory: "memory"}
	m.Views = []schemas.View{
		{Kind: schemas.ViewBars, Title: "Time", Metric: "time", LogY: true},
		{Kind: schemas.ViewCurve, Section: "Growth", Title: "By scale", Metric: "time", Along: "scale", Series: []string{"phase"}, Cases: []string{"case_1"}},
		{Kind: schemas.ViewTimeline, Section: "Growth", Title: "Load", Metric: "cpu"},
	}
	gaps := map[string]schemas.Record{
		"c": {Status: schemas.StatusUnsupported}, "d": {Status: schemas.StatusTimeout},
		"e": {Status: schemas.StatusFailed, Extra: &schemas.Detail{Reason: "connection refused"}},
		"f": {Status: schemas.StatusFailed, Extra: &schemas.Detail{Cause: schemas.CauseWrongAnswer}},
	}
	timings := run.Records
	fixture.Slow(&store.Run{Records: timings[5*14:]}, "case_0", 2) // so that a plot of the worst changes has it
	run.Records = nil
	for _, record := range timings {
		if record.Suite = m.Suite; record.Case == "case_0" {
			record.Case = "</script><b>__f__{b}__f__"
			memory, cpu := record, record
			memory.Metric, memory.Unit, memory.Context, memory.Values = "memory", "bytes", true, schemas.Values{record.Values[0] * 1e14}
			cpu.Metric, cpu.Unit, cpu.Values, cpu.Extra = "cpu", "ratio", schemas.Values{0.2, 0.9, 0.4}, &schemas.Detail{At: schemas.Values{0, 1, 2}}
			run.Records = append(run.Records, memory, cpu)
		}
		for i, phase := range []string{"cold", "warm", "cold", "warm"} {
			scaled := record
			scaled.Params, scaled.Values = schemas.Params{}.With("phase", phase).With("scale", []int{10, 1000}[i/2]), slices.Clone(record.Values)
			for round := range scaled.Values {
				scaled.Values[round] *= []float64{3, 1, 300, 100}[i]
			}
			if record.Case == "case_2" && i == 3 {
				scaled.Status, scaled.Extra = gaps[record.Target].Status, gaps[record.Target].Extra
			}
			run.Records = append(run.Records, scaled)
			if record.Case == "case_1" && i == 0 {
				scaled.Metric, scaled.Context = "total_p99", true
				run.Records = append(run.Records, scaled)
			}
		}
	}
	return run
}

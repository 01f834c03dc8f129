package site

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"benchpub/internal/store"
	"benchpub/internal/testkit"
	"benchpub/internal/testkit/fixture"
	"benchpub/schemas"
	"benchpub/site/output"
	"benchpub/site/page"
	"benchpub/site/viewer"
)

func runPage(run *store.Run) string { return page.RunPath(run.Manifest.ID, ".html") }

func TestASiteWithNoRuns(t *testing.T) {
	contains(t, newProject(t).build()[page.HomePath], "No results yet")
}

func TestTheSameResultsGiveTheSameBytesAnywhere(t *testing.T) {
	runs := func() []*store.Run { return append(nightly(9), fixture.Run(1, 20, 3, "a", "b", "c")) }
	if different := changed(newProject(t, runs()...).build(), newProject(t, runs()...).build()); different != nil {
		t.Errorf("two folders differ in %q", different)
	}
}

func TestARunRewritesOnlyWhatItAffects(t *testing.T) {
	runs := nightly(9)
	p := newProject(t, runs[:8]...)
	before := p.build()
	if result, err := Build(p.Options); err != nil || result.Written != 0 {
		t.Errorf("with nothing new: %+v, %v", result, err)
	}
	p.save(runs[8])
	result, _ := Build(p.Options)
	different := changed(before, p.build())
	if result.Written != len(different)-1 {
		t.Errorf("wrote %d files, and beside the ledger these changed: %q", result.Written, different)
	}
	overviews := []string{output.LedgerFile, page.HomePath, page.IndexPath, page.RunsPath, page.ComparePath, viewer.CatalogPath}
	for _, name := range different {
		if !strings.Contains(name, runs[8].Manifest.ID) && !strings.HasPrefix(name, "trends/") && !strings.HasPrefix(name, "badges/") && !slices.Contains(overviews, name) {
			t.Errorf("%s changed", name)
		}
	}
}

// Each call of build sets the site beside one made from nothing.
func TestNoChangeLeavesAStalePage(t *testing.T) {
	runs := nightly(8)
	for _, run := range runs {
		run.Manifest.Views = []schemas.View{{Kind: schemas.ViewTrend, Title: "So far", Metric: "time"}}
	}
	p := newProject(t, runs[2:]...)
	last := p.build()
	for i, change := range []func(){
		func() { p.save(runs[0]) },
		func() { os.RemoveAll(runs[4].Dir) },
		func() { p.save(fixture.Run(1, 9, 3, "rival")) },
		func() { p.Config.Site.Title = "Another" },
		func() { p.Compare.Judging.BudgetPct = new(0.1) },
		func() { p.Config.Renames = map[string]string{"case_0": "first"} },
		func() { p.Config.Site.JudgedRuns = new(uint(1)) },
		func() { p.page("about.md", "# About") },
	} {
		change()
		files := p.build()
		if changed(last, files) == nil {
			t.Errorf("change %d had no effect", i)
		}
		last = files
	}
}

func TestACorruptRunIsNamedAndLeavesTheSiteWhole(t *testing.T) {
	for _, file := range []string{store.RecordsFile, store.ManifestFile} {
		runs := nightly(4)
		p := newProject(t, runs[:3]...)
		before := p.build()
		p.save(runs[3])
		testkit.WriteFile(t, runs[1].Dir, file, "{broken")
		_, err := Build(p.Options)
		p.refuses(err, filepath.Join(runs[1].Dir, file), "--keep-going")
		if different := changed(before, testkit.Tree(t, p.Out)); different != nil {
			t.Errorf("a failed build changed %q", different)
		}
		p.KeepGoing = true
		result, err := Build(p.Options)
		if files := p.build(); err != nil || result.Runs != 3 || len(result.Warnings) != 1 || files[runPage(runs[1])] != "" {
			t.Errorf("keeping going: %+v, %v", result, err)
		}
	}
}

const hostile = `</script><b>__f__alert(1)__f__{{.}}"'&`

func hostileRun(index int) *store.Run {
	run := fixture.Run(1, index, 2, hostile+"1", hostile+"2")
	m := &run.Manifest
	m.Suite, m.Label, m.Machine, m.Dataset.Name, m.Repository = hostile, hostile, hostile, hostile, "javascript:alert(1)"
	m.Targets[0].Version, m.Targets[0].Groups, m.Targets[0].Facts = hostile, []string{hostile}, map[string]string{hostile: hostile}
	m.Cases = []schemas.Case{{Name: hostile + "case_0", Query: hostile, Explanation: hostile, Tier: hostile}}
	m.Findings, m.Leaderboard = []schemas.Finding{{Code: "odd", Message: hostile}}, &schemas.Leaderboard{Tabs: hostile}
	for i := range run.Records {
		r := &run.Records[i]
		r.Suite, r.Case, r.Metric, r.Unit, r.Params = hostile, hostile+r.Case, hostile, hostile, schemas.Params{}.With(hostile, hostile+r.Case)
	}
	run.Records[0].Status, run.Records[0].Extra = schemas.StatusFailed, &schemas.Detail{Reason: hostile}
	return run
}

func TestUsersTextStaysText(t *testing.T) {
	p := newProject(t, hostileRun(0), hostileRun(1))
	p.Config.Site.Title = hostile
	p.page("about.md", "```table\n```\n```chart\n```\n```leaderboard\n```\n"+hostile)
	files := p.build()
	report, err := Report(hostileRun(0), p.Config)
	text, charts, markdownErr := MarkdownReport(hostileRun(0), "charts")
	if err != nil || markdownErr != nil || len(charts) == 0 {
		t.Fatal(err, markdownErr, len(charts))
	}
	files["report.html"], files["report.md"] = string(report), text
	for _, chart := range charts {
		files[chart.Path] = string(chart.Data)
	}
	for name, text := range files {
		kind := filepath.Ext(name)
		if slices.Contains([]string{".html", ".md", ".js"}, kind) && (strings.Contains(text, "</script><b>") || strings.Contains(text, `="javascript:`)) {
			t.Errorf("%s holds markup from a user", name)
		}
		if kind == ".svg" || kind == ".xml" {
			if err := xml.Unmarshal([]byte(text), new(struct{})); err != nil {
				t.Errorf("%s: %v", name, err)
			}
		}
	}
	contains(t, files[runPage(hostileRun(1))], "&lt;/script&gt;&lt;b&gt;")
}

func TestCasesThatDifferInCaseGetTheirOwnPages(t *testing.T) {
	runs := nightly(2)
	for _, run := range runs {
		run.Records[0].Case, run.Records[1].Case, run.Records[2].Case = "Parse", "parse", "../../index"
	}
	pages := map[string]bool{}
	for name := range newProject(t, runs...).build() {
		if strings.HasPrefix(name, "trends/") && strings.HasSuffix(name, ".html") {
			pages[strings.ToLower(name)] = true
		}
	}
	if len(pages) != 4 {
		t.Errorf("want three cases and their list, got %v", pages)
	}
}

func TestARegressionReachesTheHomePageFeedBadgeAndIndex(t *testing.T) {
	runs := nightly(16)
	for _, run := range runs[10:] {
		fixture.Slow(run, "case_1", 2)
	}
	fixture.Slow(runs[15], "case_2", 3)
	p := newProject(t, runs...)
	p.Config.Site.BaseURL = "https://example.com/bench"
	files := p.build()
	contains(t, files[page.HomePath], "regressed", "https://example.com/project/compare/"+runs[9].Manifest.Commit)
	contains(t, files["badges/status.svg"], "regressed")
	contains(t, files[page.FeedPath], "1 series regressed", "case_1", "https://example.com/bench/"+runPage(runs[15]))
	var index struct {
		Changes []struct{ Case, Run string }
		Runs    []struct{ Verdict, Page, Records string }
	}
	if err := json.Unmarshal([]byte(files[page.IndexPath]), &index); err != nil {
		t.Fatal(err)
	}
	if got, want := fmt.Sprint(index.Changes), "[{case_1 "+runs[10].Manifest.ID+"}]"; got != want {
		t.Errorf("the index has the changes %s, want %s", got, want)
	}
	if last := index.Runs[15]; last.Verdict != "regressed" || files[last.Page] == "" || strings.Count(files[last.Records], "\n") != 3 {
		t.Errorf("the index ends in %+v", last)
	}
}

func TestAPullRequestDoesNotSpeakForTheProject(t *testing.T) {
	runs := nightly(3)
	fixture.Slow(runs[2], "case_0", 5).Manifest.PullRequest = 7
	files := newProject(t, runs...).build()
	contains(t, files[page.JudgedPath(runs[2].Manifest.ID)], "regressed")
	if strings.Contains(files["badges/status.svg"]+files[page.FeedPath], "egressed") {
		t.Error("its regression reached the badge or the feed")
	}
}

func TestEnginesMeasuredApartKeepLooksOfTheirOwn(t *testing.T) {
	var runs []*store.Run
	for i := range 8 {
		runs = append(runs, fixture.Run(1, i, 1, fmt.Sprint("engine", i)))
	}
	files, engineOf := newProject(t, runs...).build(), map[string]string{}
	for _, run := range runs {
		column := regexp.MustCompile(`(look\d+)" data-column="` + run.Manifest.Targets[0].Label).FindStringSubmatch(files[runPage(run)])
		contains(t, files["leaderboards/parse.html"], column[0])
		if engineOf[column[1]] != "" {
			t.Errorf("%s and %s look alike", column[0], engineOf[column[1]])
		}
		engineOf[column[1]] = column[0]
	}
}

func TestARunsPageKeepsItsOrder(t *testing.T) {
	run := fixture.Run(1, 0, 2, "a", "b")
	run.Manifest.Notes = []string{"vector/asymmetries"}
	order := regexp.MustCompile(`(?s)<h1>a is [\d.]+× faster than b \([\d.]+× to [\d.]+×\)</h1>.*id="leaderboard".*id="tables".*class="plot.*id="asymmetries".*id="environment"`)
	if html := newProject(t, run).build()[runPage(run)]; !order.MatchString(html) {
		t.Errorf("not in order:\n%s", html)
	}
}

func TestTheGridHasOnlyWhatItsTabRanks(t *testing.T) {
	run := fixture.Run(1, 0, 3, "a", "b")
	run.Manifest.Leaderboard = &schemas.Leaderboard{Metrics: []string{"time"}, Tabs: "clients"}
	for i := range run.Records {
		if clients := i % 3; clients > 0 {
			run.Records[i].Params = schemas.Params{}.With("clients", clients)
		}
	}
	grid := regexp.MustCompile(`id="grid".*?</section>`).FindString(newProject(t, run).build()[runPage(run)])
	contains(t, grid, ">case_1<", ">case_2<")
	lacks(t, grid, ">case_0<")
}

func TestALoneLineAmongRivalsIsNamed(t *testing.T) {
	run := fixture.Run(1, 0, 3, "a", "b")
	run.Manifest.Views = []schemas.View{{Kind: schemas.ViewCurve, Title: "By size", Metric: "time", Along: "size"}}
	for i := range run.Records {
		r := &run.Records[i]
		r.Case, r.Params = "churn", schemas.Params{}.With("size", i%3)
		if r.Target == "a" {
			r.Status, r.Values = schemas.StatusUnsupported, nil
		}
	}
	legend := regexp.MustCompile(`class="plain legend">.*?</ul>`).FindString(newProject(t, run).build()[runPage(run)])
	contains(t, legend, `data-target="b"`)
}

package site

import (
	"path"
	"slices"
	"strings"
	"testing"

	"benchpub/internal/store"
	"benchpub/internal/testkit"
	"benchpub/internal/testkit/fixture"
	"benchpub/schemas"
	"benchpub/site/page"
)

// secondJob returns an import of other benchmarks at the commit of a run, a little after it.
func secondJob(first *store.Run, index int) *store.Run {
	run := fixture.Run(2, index, 3, "app")
	m := &run.Manifest
	m.ID, m.Commit, m.Source, first.Manifest.Source = first.Manifest.ID+"b", first.Manifest.Commit, "jsonl", "jsonl"
	for i := range run.Records {
		run.Records[i].Case = "other_" + run.Records[i].Case
	}
	return run
}

func twoJobs(commits int) (first, second []*store.Run) {
	first = nightly(commits)
	for index, run := range first {
		second = append(second, secondJob(run, index))
	}
	return first, second
}

func TestAnEmbedFindsItsJobWhicheverRanLast(t *testing.T) {
	first, second := twoJobs(3)
	first[2].Manifest.Key, first[1].Manifest.Key, first[0].Manifest.Key = "quick", "quick", "quick"
	p := newProject(t, slices.Concat(first, second)...)
	p.page("one.md", "```chart\ncase = 'case_1'\n```\n```table\ncase = 'case_1'\n```")
	p.page("keyed.md", "```table\nkey = 'quick'\n```")
	p.page("both.md", "```table\n```")
	p.page("then.md", "```table\ncase = 'case_1'\nrun = '"+first[0].Manifest.Commit[:8]+"'\n```")
	files := p.build()
	contains(t, files["pages/one.html"], ">case_1")
	contains(t, files["pages/both.html"], ">case_1", ">other_case_1")
	contains(t, files["pages/then.html"], ">case_1")
	if strings.Contains(files["pages/keyed.html"], "other_case") {
		t.Error("a key's table has another job's cases")
	}
}

func TestTheBadgeTellsOfEveryJobAndOfNoExperiment(t *testing.T) {
	first, second := twoJobs(8)
	fixture.Slow(first[7], "case_0", 5)
	p := newProject(t, slices.Concat(first, second)...)
	contains(t, p.build()["badges/status.svg"], "regressed")
	experiment := fixture.Run(1, 9, 3, "app")
	experiment.Manifest.Dirty = true
	p.save(experiment)
	contains(t, p.build()["badges/status.svg"], "regressed")
}

func TestAFilteredRunRemovesNothing(t *testing.T) {
	runs := nightly(3)
	filter := func(run *store.Run, keep ...string) {
		run.Records = slices.DeleteFunc(run.Records, func(r schemas.Record) bool { return !slices.Contains(keep, r.Case) })
	}
	filter(runs[2], "case_0")
	p := newProject(t)
	p.release("v1", runs[0])
	if release := p.release("v2", runs[1], runs[2]); release.Verdict != schemas.VerdictPass {
		t.Errorf("the release is %s: %s", release.Verdict, release.Headline)
	}
	if page := p.build()[page.JudgedPath(runs[2].Manifest.ID)]; page == "" || strings.Contains(page, "is gone") {
		t.Error("the filtered run is not judged, or has removed the other cases")
	}

	runs = nightly(2)
	filter(runs[1], "case_0", "case_1")
	contains(t, newProject(t, runs...).build()[page.JudgedPath(runs[1].Manifest.ID)], "is gone")
}

func TestAJobCompletesAReleaseAndChangesNothingFrozen(t *testing.T) {
	first, second := twoJobs(2)
	p := newProject(t)
	p.release("v1", first[0], second[0])
	p.save(fixture.Slow(first[1], "case_0", 3))
	begun, err := Freeze(p.Options, ReleaseOptions{Name: "v2", Brought: []string{first[1].Manifest.ID}})
	if err != nil || len(begun.Runs) != 1 || begun.Verdict != schemas.VerdictRegressed {
		t.Fatalf("the first job froze %+v, %v", begun, err)
	}
	before := testkit.Tree(t, begun.Dir)

	// Neither a re-run nor a budget that would pass may change what the first job froze.
	rerun := fixture.Run(3, 5, 3, "app")
	rerun.Manifest.Commit, p.Compare.Judging.BudgetPct = first[1].Manifest.Commit, new(900.0)
	whole := p.release("v2", second[1], rerun)
	if want := []string{first[1].Manifest.ID, second[1].Manifest.ID}; !slices.Equal(whole.RunIDs(), want) || whole.Verdict != schemas.VerdictRegressed {
		t.Errorf("got %+v, want the runs %q, regressed", whole.Release, want)
	}
	after := testkit.Tree(t, whole.Dir)
	for _, name := range changed(before, after) {
		if _, frozen := before[name]; frozen && strings.Contains(name, first[1].Manifest.ID) || path.Dir(name) == "assets" {
			t.Errorf("%s changed", name)
		}
	}
	checkLinks(t, after)
	contains(t, after[page.JudgedPath(second[1].Manifest.ID)], "other_case_0")
	if again := p.release("v2"); changed(after, testkit.Tree(t, again.Dir)) != nil {
		t.Error("freezing a whole release again changed it")
	}
}

package site

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"benchpub/internal/store"
	"benchpub/internal/testkit/fixture"
	"benchpub/site/page"
	"benchpub/site/viewer"
	"benchpub/transform/history"
	"benchpub/transform/judge"
)

// viewer reads the built site as a page does, and counts the files that it loads.
func (p *project) viewer() (*viewer.Viewer, chan string) {
	loaded := make(chan string, 10_000)
	return viewer.New(func(path string) ([]byte, error) {
		loaded <- path
		return os.ReadFile(filepath.Join(p.Out, path))
	}), loaded
}

func TestTheViewerGivesTheJudgesAnalysis(t *testing.T) {
	runs := nightly(30)
	for i, run := range runs {
		if i >= 20 {
			fixture.Slow(run, "case_1", 1.25)
		}
		if i%3 == 0 { // a second job, which does not run at every commit
			other := fixture.Run(2, i, 2, "other")
			other.Manifest.Key, other.Manifest.Commit = "arm", run.Manifest.Commit
			runs = append(runs, other)
		}
	}
	p := newProject(t, runs...)
	p.Compare.Judging.BudgetPct = new(7.0)
	frozen, err := Freeze(p.Options, ReleaseOptions{Name: "v1", Runs: []string{runs[4].Dir}})
	if err != nil {
		t.Fatal(err)
	}
	os.RemoveAll(runs[4].Dir) // so that only the release has it
	p.build()

	stored, _ := store.List(p.Results)
	side := func(h *history.History, name string) (side judge.Side, err error) {
		if name == "v1" {
			return judge.AtRelease(frozen.Release)
		}
		if commit, found := h.FindCommit(name); found {
			return judge.AtCommit(h, name, commit)
		}
		side.Run, err = store.Read(filepath.Join(p.Results, name))
		return side, err
	}
	names := []string{"v1", runs[2].Manifest.ID, runs[19].Manifest.ID, runs[25].Manifest.ID}
	names = append(names, runs[10].Manifest.Commit[:7], runs[29].Manifest.Commit[:7])
	v, _ := p.viewer()
	verdicts := map[string]bool{}
	for _, base := range names {
		for _, candidate := range slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == base }) {
			h := p.History(stored)
			before, _ := side(h, base)
			after, _ := side(h, candidate)
			want, err := (&judge.Judge{Rules: p.Compare, History: func() (*history.History, error) { return h, nil }}).Sides(before, after)
			got, viewerErr := v.Compare(base, candidate)
			if err != nil || viewerErr != nil || !reflect.DeepEqual(got, want) {
				t.Fatalf("%s against %s: %v, %v\n got %+v\nwant %+v", candidate, base, viewerErr, err, got, want)
			}
			verdicts[string(got.Verdict)] = true
		}
	}
	if !verdicts["pass"] || !verdicts["regressed"] {
		t.Errorf("the pairs gave only %v", verdicts)
	}
	_, err = v.Compare("nothing", "v1")
	p.refuses(err, "nothing")
}

func TestOldRunsAreKeptOncePacked(t *testing.T) {
	var runs []*store.Run
	for index := range 130 {
		runs = append(runs, fixture.Run(1, index, 2, "app"))
	}
	p := newProject(t, runs[:129]...)
	before := p.build()
	p.save(runs[129])
	files := p.build()
	if different := changed(before, files); len(different) > 22 {
		t.Errorf("one more run changed %d files: %q", len(different), different)
	}
	contains(t, files[runPage(runs[129])], "case_1")
	if old := files[runPage(runs[0])]; strings.Contains(old, "case_1") || !strings.Contains(old, "data-viewer") {
		t.Errorf("the oldest run's page is:\n%s", old)
	}
	var index struct{ Runs []struct{ Packed string } }
	if err := json.Unmarshal([]byte(files[page.IndexPath]), &index); err != nil {
		t.Fatal(err)
	}
	folder, name, _ := strings.Cut(index.Runs[0].Packed, "/")
	v, loaded := p.viewer()
	for _, format := range []string{"jsonl", "csv"} {
		got, err := v.Answer(viewer.Request{Run: viewer.Place{Folder: folder, Name: name}, Format: format})
		if want := files[page.RunPath(runs[0].Manifest.ID, "."+format)]; err != nil || string(got) != want || want == "" {
			t.Errorf("its %s is %v\n%s", format, err, got)
		}
	}
	// Early commits have little history to read, whatever comes after them.
	if _, err := v.Compare(runs[3].Manifest.Commit, runs[5].Manifest.Commit); err != nil || len(loaded) > 25 {
		t.Errorf("comparing two early commits read %d files: %v", len(loaded), err)
	}
}

func TestLargeRunsUseUpTheAllowancesSooner(t *testing.T) {
	runs := make([]*stored, 40)
	for i := range runs {
		runs[i] = &stored{Run: new(store.Run)}
		runs[i].Manifest.Records = 6000
	}
	allot(runs)
	firstPage := slices.IndexFunc(runs, func(s *stored) bool { return s.wholePage })
	firstDownload := slices.IndexFunc(runs, func(s *stored) bool { return s.listed.Downloads })
	if firstPage != 40-5 || firstDownload != 40-17 {
		t.Errorf("whole pages start at %d, and records at %d", firstPage, firstDownload)
	}
}

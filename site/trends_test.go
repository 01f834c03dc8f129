package site

import (
	"encoding/json"
	"fmt"
	"math"
	"regexp"
	"strings"
	"testing"

	"benchpub/internal/stats"
	"benchpub/internal/store"
	"benchpub/internal/testkit"
	"benchpub/internal/testkit/fixture"
	"benchpub/site/output"
	"benchpub/site/page"
	"benchpub/site/slug"
)

func loadData(t *testing.T, files map[string]string, path string, value any) {
	t.Helper()
	if err := json.Unmarshal([]byte(strings.TrimPrefix(files[path], "window.benchpubData=")), value); err != nil {
		t.Fatalf("%s: %v", path, err)
	}
}

// It follows each chart's data as the page script does, across two shards and two blocks of runs.
func TestEveryTrendChartHasItsOwnPointsAndNoOthers(t *testing.T) {
	var runs []*store.Run
	want := map[string][]float64{}
	for index := range 132 {
		run := fixture.Run(1, index, 2, "app")
		if index%60 == 1 { // another job, which the first has no point for
			run = fixture.Run(1, index, 70, "app")
			run.Manifest.Key = "arm"
		}
		for _, r := range run.Records {
			want[run.Manifest.Key+r.Case] = append(want[run.Manifest.Key+r.Case], float64(index), stats.Median(r.Values))
		}
		runs = append(runs, run)
	}
	p := newProject(t, runs...)
	if _, err := Build(p.Options); err != nil {
		t.Fatal(err)
	}
	files := testkit.Tree(t, p.Out)
	chart := regexp.MustCompile(`(arm)?</span></p><h1>(case_\d+)</h1>.*"id":"([^"]+)","shard":"([^"]+)"`)
	for _, html := range files {
		match := chart.FindStringSubmatch(html)
		if match == nil {
			continue
		}
		name, id, shard := match[1]+match[2], match[3], match[4]
		var heads map[string]struct{ Blocks []int }
		loadData(t, files, shard+".js", &heads)
		var got []float64
		for _, number := range heads[id].Blocks {
			var block map[string][]float64
			loadData(t, files, fmt.Sprintf("%s-%d.js", shard, number), &block)
			run, multiple := 0.0, 0.0
			for i, steps := 1, block[id]; i < len(steps); i += 2 {
				run, multiple = run+steps[i], multiple+steps[i+1]
				got = append(got, run, multiple*math.Pow(10, steps[0]))
			}
		}
		for i, value := range want[name] {
			if len(got) != len(want[name]) || math.Abs(got[i]-value) > 1e-3*value {
				t.Fatalf("%s has the runs and values %v, want %v", name, got, want[name])
			}
		}
		delete(want, name)
	}
	if len(want) > 0 {
		t.Errorf("%d series have no chart", len(want))
	}
}

func TestALaterGainDoesNotHideARegression(t *testing.T) {
	runs := nightly(45)
	for i, run := range runs[15:] {
		fixture.Slow(fixture.Slow(run, "case_0", 1.5), "case_1", []float64{1000, 900}[i/15])
	}
	files := newProject(t, runs...).build()
	for _, path := range []string{page.HomePath, page.TrendsPath} {
		if !regexp.MustCompile(`id="open".*?>case_1<.*? (89|90)\d× regressed.*?>case_0<`).MatchString(files[path]) {
			t.Errorf("%s does not list both, worst first:\n%s", path, files[path])
		}
	}
	contains(t, files[page.HomePath], "case_1 has been slower since", ">project<", runs[44].Manifest.Commit)
}

func TestATrendsAddressFromFormatVersion1LeadsOn(t *testing.T) {
	p := newProject(t, nightly(2)...)
	old := "trends/" + slug.Hashed("case_1", "parse\x00ci\x00case_1") + ".html"
	p.write("public/"+old, "old")
	p.write("public/"+output.LedgerFile, "trends\tkey\t"+old+":3\t\n")
	if _, err := Build(p.Options); err != nil {
		t.Fatal(err)
	}
	files := testkit.Tree(t, p.Out)
	checkLinks(t, files)
	contains(t, files[old], `content="0;url=../trends/case-1--`)
}

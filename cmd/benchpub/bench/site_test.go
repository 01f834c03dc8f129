//go:build bench

package bench

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"benchpub/internal/atomicfile"
	"benchpub/internal/testkit"
	"benchpub/internal/testkit/fixture"
	"benchpub/site/page"
)

const siteRuns, siteCases = 1000, 50

// BenchmarkBuild sets a cold build of 1,000 runs of 50 benchmarks beside Hugo
// on as many tables, and then a build after one more run beside the cold one.
func BenchmarkBuild(b *testing.B) {
	hugo, dir, peer, seed := testkit.Tool(b, "hugo"), b.TempDir(), b.TempDir(), freshSeed(b)
	write := func(name, text string) {
		if err := atomicfile.Write(filepath.Join(peer, name), []byte(text)); err != nil {
			b.Fatal(err)
		}
	}
	write("hugo.toml", "title = 'Benchmarks'\ndisableKinds = ['taxonomy', 'term']\n")
	write("layouts/_default/single.html", "<!doctype html><html><head><title>{{.Title}}</title></head><body><h1>{{.Title}}</h1>{{.Content}}</body></html>")
	write("layouts/_default/list.html", `<!doctype html><html><body>{{range .Pages}}<a href="{{.RelPermalink}}">{{.Title}}</a>{{end}}</body></html>`)
	for index := range siteRuns {
		run := fixture.Run(seed, index, siteCases, "app")
		fixture.Save(b, dir, run)
		var table strings.Builder
		for _, r := range run.Records {
			fmt.Fprintf(&table, "| %s | %s | %s | %g | %g | %g |\n", r.Case, r.Metric, r.Unit, r.Values[0], r.Values[1], r.Values[2])
		}
		write(fmt.Sprintf("content/runs/%d.md", index), fmt.Sprintf("---\ntitle: Run %d\n---\n| a | b | c | d | e | f |\n|-|-|-|-|-|-|\n%s", index, &table))
	}
	costs := testkit.SideBySide(b, 3,
		func() *exec.Cmd { os.RemoveAll(filepath.Join(dir, "public")); return testkit.Command(b, dir, "build") },
		func() *exec.Cmd {
			os.RemoveAll(filepath.Join(peer, "public"))
			return exec.Command(hugo, "--minify", "--source", peer)
		},
	)
	cold, theirs, size := costs[0], costs[1], folderBytes(b, filepath.Join(dir, "public"))
	index := siteRuns
	more := testkit.SideBySide(b, 5, func() *exec.Cmd {
		fixture.Save(b, dir, fixture.Run(seed, index, siteCases, "app"))
		index++
		return testkit.Command(b, dir, "build")
	})[0]
	b.ReportMetric(cold.CPU.Seconds(), "cpu-s")
	b.ReportMetric(cold.CPU.Seconds()/theirs.CPU.Seconds(), "cpu/hugo")
	b.ReportMetric(float64(cold.PeakBytes)/float64(theirs.PeakBytes), "memory/hugo")
	b.ReportMetric(more.CPU.Seconds()/cold.CPU.Seconds(), "one-more/cold")
	b.ReportMetric(float64(size)/1e6, "site-MB")
}

// BenchmarkPages gives the main-thread time to open the largest pages, which should be under a second.
func BenchmarkPages(b *testing.B) {
	dir, seed := b.TempDir(), freshSeed(b)
	charts, cells := fixture.Charted(fixture.Run(seed, 0, 200, "a", "b")), fixture.Run(seed, 1, 10_000, "a", "b")
	fixture.Save(b, dir, charts, cells)
	testkit.Run(b, dir, 0, "build")
	for name, path := range map[string]string{
		"200-charts-s":            page.RunPath(charts.Manifest.ID, ".html"),
		"10000-cell-run-s":        page.RunPath(cells.Manifest.ID, ".html"),
		"10000-cell-comparison-s": page.TargetsPath(cells.Manifest.ID),
	} {
		var seconds float64
		if _, err := fmt.Sscan(testkit.Browser(b, "main-thread.js", filepath.Join(dir, "public", path)), &seconds); err != nil {
			b.Fatal(err)
		}
		b.ReportMetric(seconds, name)
	}
}

func folderBytes(b *testing.B, dir string) (total int64) {
	err := filepath.Walk(dir, func(_ string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			total += info.Size()
		}
		return err
	})
	if err != nil {
		b.Fatal(err)
	}
	return total
}

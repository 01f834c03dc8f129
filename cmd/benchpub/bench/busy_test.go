//go:build bench

package bench

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"benchpub/internal/store"
	"benchpub/internal/testkit"
	"benchpub/internal/testkit/fixture"
	"benchpub/site/page"
)

// BenchmarkBusyProject builds, publishes and reads a history of 500 runs of 2,000 benchmarks × 3 metrics × 10 samples,
// and then doubles it on the branch. BENCHPUB_RUNS sets another number.
func BenchmarkBusyProject(b *testing.B) {
	runs, err := strconv.Atoi(cmp.Or(os.Getenv("BENCHPUB_RUNS"), "500"))
	if err != nil || runs < 2 {
		b.Fatal("BENCHPUB_RUNS must be 2 or more")
	}
	p := &busyProject{B: b, seed: freshSeed(b), dir: b.TempDir(), bare: b.TempDir()}
	testkit.Git(b, p.bare, "init", "-q", "--bare")
	testkit.Git(b, p.dir, "init", "-q", "-b", "main")
	testkit.Git(b, p.dir, "commit", "-q", "--allow-empty", "-m", "first")
	oldest, newest := p.add(runs)
	p.cost("build", func() *exec.Cmd {
		os.RemoveAll(filepath.Join(p.dir, "public"))
		return testkit.Command(b, p.dir, "build")
	})
	trend, _ := filepath.Glob(filepath.Join(p.dir, "public", "trends", "benchmarkdecode99-*.html"))
	p.page("first-page", filepath.Join(p.dir, "public", page.HomePath))
	p.page("trend", trend[0])
	p.page("comparison", filepath.Join(p.dir, "public", page.JudgedPath(newest)))
	p.page("any-pair", filepath.Join(p.dir, "public", page.ComparePath), "?base="+oldest+"&candidate="+newest)

	testkit.Run(b, p.dir, 0, "publish", "--repo", "file://"+p.bare)
	p.cost("publish", func() *exec.Cmd {
		p.add(1)
		return testkit.Command(b, p.dir, "publish", "--repo", "file://"+p.bare)
	})
	push := exec.Command("git", "-C", p.bare, "pack-objects", "--revs", "--thin", "--stdout")
	push.Stdin = strings.NewReader("gh-pages\n^gh-pages~1\n")
	b.ReportMetric(float64(len(testkit.Exec(b, push).Stdout))/1e6, "pushed-MB")
	p.against("against")

	p.add(2*runs - p.count)
	testkit.Run(b, p.dir, 0, "publish", "--repo", "file://"+p.bare)
	p.against("against-doubled")
	total := 0.0
	for line := range strings.Lines(testkit.Git(b, p.bare, "ls-tree", "-r", "--long", "gh-pages")) {
		size, _ := strconv.ParseFloat(strings.Fields(line)[3], 64)
		total += size
	}
	b.ReportMetric(total/1e6, "branch-doubled-MB")
}

type busyProject struct {
	*testing.B
	seed      uint64
	dir, bare string
	count     int
}

// add replaces the local runs by some new ones, each of a commit of its own, and names the first and the last.
func (p *busyProject) add(runs int) (first, last string) {
	os.RemoveAll(filepath.Join(p.dir, "results"))
	for range max(runs, 1) {
		run := fixture.Busy(p.seed, p.count)
		testkit.Git(p, p.dir, "commit", "-q", "--allow-empty", "-m", fmt.Sprint(p.count))
		run.Manifest.Commit = testkit.Git(p, p.dir, "rev-parse", "HEAD")
		fixture.Save(p, p.dir, run)
		first, last = cmp.Or(first, run.Manifest.ID), run.Manifest.ID
		p.count++
	}
	return first, last
}

func (p *busyProject) cost(name string, command func() *exec.Cmd) {
	cost := testkit.SideBySide(p, 1, command)[0]
	p.ReportMetric(cost.CPU.Seconds(), name+"-cpu-s")
	p.ReportMetric(float64(cost.PeakBytes)/1e6, name+"-MB")
}

func (p *busyProject) page(name string, address ...string) {
	var seconds, bytes float64
	if _, err := fmt.Sscan(testkit.Browser(p, "main-thread.js", address...), &seconds, &bytes); err != nil {
		p.Fatal(err)
	}
	p.ReportMetric(seconds, name+"-s")
	p.ReportMetric(bytes/1e6, name+"-data-MB")
}

// against judges a pull request's run by the published history. Its CPU includes that of git, at both ends.
func (p *busyProject) against(name string) {
	candidate := fixture.Busy(p.seed, p.count)
	candidate.Manifest.Commit, candidate.Manifest.PullRequest = testkit.Git(p, p.dir, "rev-parse", "HEAD"), 1
	if _, err := store.Save(p.TempDir(), candidate); err != nil {
		p.Fatal(err)
	}
	p.cost(name, func() *exec.Cmd {
		return testkit.Command(p, p.dir, "compare", candidate.Dir, "--against", "main", "--published", "--repo", "file://"+p.bare, "--fail-on", "never")
	})
}

//go:build bench

package bench

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"benchpub/internal/checkout"
	"benchpub/internal/store"
	"benchpub/internal/testkit"
	"benchpub/internal/testkit/fixture"
)

// BenchmarkLargeHistory gives the cost of each question to a published history of 6,000
// series. It has 50 commits for each trial, so 1,000 by default.
func BenchmarkLargeHistory(b *testing.B) {
	const series = 6000
	dir, seed, count := b.TempDir(), freshSeed(b), 50*trialCount(b)
	testkit.Git(b, dir, "init", "-q", "-b", "main")
	var script strings.Builder
	for index := range count + 1 {
		fmt.Fprintf(&script, "commit refs/heads/main\ncommitter test <test@example.com> %d +0000\ndata 0\n", 1767225600+3600*index)
	}
	if _, err := (checkout.Git{Dir: dir, Stdin: strings.NewReader(script.String())}).Run(b.Context(), "fast-import", "--quiet"); err != nil {
		b.Fatal(err)
	}
	results, candidate := filepath.Join(dir, "results"), ""
	folder := store.PackedFolder(results)
	for index, commit := range strings.Fields(testkit.Git(b, dir, "rev-list", "--reverse", "main")) {
		run := fixture.Run(seed, index, series, "app")
		run.Manifest.Commit, run.Folder, candidate = commit, folder, run.Manifest.ID
		if err := store.SavePacked(results, run); err != nil {
			b.Fatal(err)
		}
	}
	for name, args := range map[string][]string{
		"against": {"compare", "--against", "main", candidate},
		"commits": {"compare", "HEAD~10", "HEAD"},
		"trend":   {"trend"},
		"prune":   {"prune", "--older-than", "1", "--dry-run"},
	} {
		cost := testkit.SideBySide(b, 1, func() *exec.Cmd { return testkit.Command(b, dir, args...) })[0]
		b.ReportMetric(cost.CPU.Seconds(), name+"-cpu-s")
		b.ReportMetric(float64(cost.PeakBytes)/1e6, name+"-MB")
	}
}

//go:build bench

package bench

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"benchpub/internal/testkit"
	"benchpub/internal/testkit/simulate"
)

// benchstat returns the path of the program itself, so that the go command's own cost is not counted.
func benchstat(b *testing.B) string {
	find := exec.Command("go", "tool", "-n", "benchstat")
	find.Dir = testkit.Root()
	return strings.TrimSpace(string(must[[]byte](b)(find.Output())))
}

// goLogs writes two logs of the same benchmarks, each with three units that all vary.
func goLogs(b *testing.B, benchmarks, samples int) []string {
	r, dir := simulate.Seeded(freshSeed(b)), b.TempDir()
	paths := []string{filepath.Join(dir, "old.txt"), filepath.Join(dir, "new.txt")}
	for _, path := range paths {
		log := bytes.NewBufferString("goos: linux\ngoarch: amd64\npkg: example.com/codec\n")
		for i := range benchmarks {
			for range samples {
				near := func(level int) float64 { return float64(level) * simulate.Heavy(r, 0.02) }
				fmt.Fprintf(log, "BenchmarkEncode%d/size=%d-8 \t1000000\t%.1f ns/op\t%.0f B/op\t%.0f allocs/op\n",
					i/10, i%10, near(500+i), near(6400*(1+i%50)), near(100*(1+i%7)))
			}
		}
		log.WriteString("PASS\n")
		if err := os.WriteFile(path, log.Bytes(), 0o644); err != nil {
			b.Fatal(err)
		}
	}
	return paths
}

// BenchmarkCompare reports compare's cost as a share of benchstat's on the same two files.
func BenchmarkCompare(b *testing.B) {
	for _, format := range []string{"text", "markdown", "json"} {
		b.Run("10000-benchmarks/"+format, func(b *testing.B) { besideBenchstat(b, 3, format, goLogs(b, 10_000, 10)) })
	}
	b.Run("nightly", func(b *testing.B) { besideBenchstat(b, 3, "text", nightlyLogs(b)[:2]) })
}

func besideBenchstat(b *testing.B, rounds int, format string, files []string) {
	// By default benchstat puts logs whose time stamps differ in separate tables, and compares nothing.
	peer, dir := benchstat(b), b.TempDir()
	quiet := func(cmd *exec.Cmd) *exec.Cmd {
		cmd.Stdout = io.Discard
		return cmd
	}
	for b.Loop() {
		costs := testkit.SideBySide(b, rounds,
			func() *exec.Cmd {
				return quiet(testkit.Command(b, dir, "compare", "--format", format, files[0], files[1]))
			},
			func() *exec.Cmd { return quiet(exec.Command(peer, "-table", "pkg", files[0], files[1])) })
		ours, theirs := costs[0], costs[1]
		b.Logf("benchpub %+v, benchstat %+v", ours, theirs)
		b.ReportMetric(float64(ours.CPU)/float64(theirs.CPU), "cpu/benchstat")
		b.ReportMetric(float64(ours.Wall)/float64(theirs.Wall), "wall/benchstat")
		b.ReportMetric(float64(ours.PeakBytes)/float64(theirs.PeakBytes), "memory/benchstat")
	}
}

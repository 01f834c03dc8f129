//go:build bench

package bench

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"benchpub/internal/store"
	"benchpub/internal/testkit"
	"benchpub/internal/testkit/fixture"
	"benchpub/schemas"
)

// In these, OLD and NEW are Go logs, and the working folder holds stored runs. Only the folder "scratch" is written.
var everyCommand = []string{
	"import OLD --results scratch", "validate OLD", "export OLD", "export --format csv OLD",
	"compare OLD NEW --results scratch", "compare --format markdown OLD NEW --results scratch",
	"compare --format html OLD NEW --results scratch", "compare --format json OLD NEW --results scratch",
	"report OLD", "report --format markdown OLD --out scratch/report.md",
	"trend", "trend --format markdown", "trend --format json",
	"build --out scratch", "release v1 --force --out scratch", "prune --older-than 1 --dry-run",
	"merge shards/1 shards/2 --results scratch", "publish --repo scratch",
}

// workload is one size of input for every command.
type workload struct {
	dir  string
	logs []string
}

func newWorkload(b *testing.B, benchmarks, samples, runs, cases int) workload {
	w, seed := workload{b.TempDir(), goLogs(b, benchmarks, samples)}, freshSeed(b)
	for index := range runs {
		fixture.Save(b, w.dir, fixture.Run(seed, index, cases, "app"))
	}
	for index := 1; index <= 2; index++ {
		shard := fixture.Run(seed, 0, benchmarks, "app")
		shard.Records = shard.Records[(index-1)*benchmarks/2 : index*benchmarks/2]
		shard.Manifest.ID, shard.Manifest.ShardCount, shard.Manifest.Shards = strconv.Itoa(index), 2, []schemas.Shard{{Index: index}}
		must[bool](b)(store.Save(filepath.Join(w.dir, "shards"), shard))
	}
	return w
}

func (w workload) command(b *testing.B, line string) func() *exec.Cmd {
	return func() *exec.Cmd {
		os.RemoveAll(filepath.Join(w.dir, "scratch"))
		os.RemoveAll(filepath.Join(w.dir, "results", "releases"))
		args := strings.Fields(line)
		if args[0] == "publish" {
			testkit.Git(b, w.dir, "init", "-q", "--bare", "scratch")
		}
		for i, arg := range args {
			args[i] = strings.NewReplacer("OLD", w.logs[0], "NEW", w.logs[1]).Replace(arg)
		}
		cmd := testkit.Command(b, w.dir, args...)
		cmd.Stdout = io.Discard
		return cmd
	}
}

// eachCommand names its sub-benchmarks after the command and its format.
func eachCommand(b *testing.B, measure func(b *testing.B, line string)) {
	for _, line := range everyCommand {
		words := strings.Fields(line)
		if name := words[0]; len(words) > 2 && words[1] == "--format" {
			b.Run(name+"-"+words[2], func(b *testing.B) { measure(b, line) })
		} else {
			b.Run(name, func(b *testing.B) { measure(b, line) })
		}
	}
}

// BenchmarkTenTimes reports the cost of 20,000 benchmarks or 2,000 runs as a multiple of that of a tenth as many.
func BenchmarkTenTimes(b *testing.B) {
	usual, large := newWorkload(b, 2000, 10, 200, 50), newWorkload(b, 20_000, 10, 2000, 50)
	eachCommand(b, func(b *testing.B, line string) {
		costs := testkit.SideBySide(b, 3, usual.command(b, line), large.command(b, line))
		b.ReportMetric(costs[0].CPU.Seconds(), "usual-cpu-s")
		b.ReportMetric(costs[1].CPU.Seconds(), "large-cpu-s")
		b.ReportMetric(float64(costs[1].PeakBytes)/1e6, "large-MB")
		b.ReportMetric(float64(costs[1].CPU)/float64(costs[0].CPU), "cpu-x")
		b.ReportMetric(float64(costs[1].PeakBytes)/float64(costs[0].PeakBytes), "memory-x")
	})
}

// BenchmarkServe gives the time from the start of serve to its first page, and that of a reload, for 200 and 2,000 runs.
func BenchmarkServe(b *testing.B) {
	for _, runs := range []int{200, 2000} {
		cmd := testkit.Command(b, newWorkload(b, 2, 1, runs, 50).dir, "serve", "--port", "0")
		output, start := bufio.NewScanner(must[io.ReadCloser](b)(cmd.StdoutPipe())), time.Now()
		if err := cmd.Start(); err != nil {
			b.Fatal(err)
		}
		for output.Scan() && !strings.HasPrefix(output.Text(), "http") {
		}
		for _, name := range []string{"first", "reload"} {
			page := must[*http.Response](b)(http.Get(output.Text()))
			must[int64](b)(io.Copy(io.Discard, page.Body))
			page.Body.Close()
			b.ReportMetric(time.Since(start).Seconds(), fmt.Sprintf("%s-%d-s", name, runs))
			start = time.Now()
		}
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	}
}

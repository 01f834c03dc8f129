//go:build live

package live

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"benchpub/internal/testkit"
	"benchpub/internal/testkit/sample"
)

// Each benchmark logs when its process's set-up and its timed loop began and ended.
const loggingBenchmarks = `package text

import (
	"fmt"
	"os"
	"syscall"
	"testing"
	"time"
)

var loaded = time.Now()

// unseenNow goes past package time, whose use would keep the sides apart.
func unseenNow() time.Time {
	var now syscall.Timeval
	syscall.Gettimeofday(&now)
	return time.Unix(now.Unix())
}

func logged(b *testing.B, step func()) {
	time.Sleep(20 * time.Millisecond)
	ready := time.Now()
	var began time.Time
	for b.Loop() {
		if began.IsZero() {
			began = unseenNow()
		}
		step()
	}
	ended := began.Add(b.Elapsed())
	log, _ := os.OpenFile(os.Getenv("LOG"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o644)
	fmt.Fprintln(log, "set-up", loaded.UnixNano(), ready.UnixNano())
	fmt.Fprintln(log, b.Name(), began.UnixNano(), ended.UnixNano())
	loaded = time.Now()
}

func BenchmarkChecksum(b *testing.B) { logged(b, func() { Checksum(1) }) }

func BenchmarkSleep(b *testing.B) {
	calls := 0
	logged(b, func() {
		Checksum(1)
		if calls++; calls%100 == 1 {
			time.Sleep(time.Millisecond)
		}
	})
}

func BenchmarkSpin(b *testing.B) {
	logged(b, func() {
		for start := time.Now(); time.Since(start) < 5*time.Millisecond; {
		}
	})
}

func BenchmarkRead(b *testing.B) { logged(b, func() { os.ReadFile("text.go") }) }

func BenchmarkOwnMetric(b *testing.B) {
	logged(b, func() { Checksum(1) })
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "sums/s")
}
`

// overlapping counts, by name, the logged spans that began before an earlier one had ended.
func overlapping(t *testing.T, log string) map[string]int {
	t.Helper()
	type span struct {
		name         string
		began, ended int64
	}
	text, _ := os.ReadFile(log)
	var spans []span
	for line := range strings.Lines(string(text)) {
		var s span
		if _, err := fmt.Sscan(line, &s.name, &s.began, &s.ended); err != nil {
			t.Fatal(err)
		}
		spans = append(spans, s)
	}
	slices.SortFunc(spans, func(a, b span) int { return int(a.began - b.began) })
	counts := map[string]int{}
	for i := 1; i < len(spans); i++ {
		if spans[i].began < spans[i-1].ended {
			counts[spans[i].name]++
		}
	}
	return counts
}

func TestCheckGoOverlapsOnlyWhatComputes(t *testing.T) {
	t.Parallel()
	p, log := sample.New(t, "go"), filepath.Join(t.TempDir(), "log")
	p.Env = append(p.Env, "LOG="+log)
	testkit.WriteFile(t, p.Dir, p.Benchmarks, loggingBenchmarks)
	p.Commit()
	p.Slow(50)
	// On one processor a busy machine cannot make the runtime change threads, which would keep the sides apart.
	v := p.Check("--rounds=8", "--cpu=1", "--benchtime=100ms", "--profile-time=0")
	if got := overlapping(t, log); got["BenchmarkChecksum"] == 0 || len(got) != 1 {
		t.Errorf("spans that overlapped: %v", got)
	}
	for _, cell := range v.Cells {
		if cell.Case == "BenchmarkChecksum" && cell.Metric != "time" && *cell.Candidate != 0 {
			t.Errorf("the clock adds %v %s", *cell.Candidate, cell.Metric)
		}
	}
	if spin := *v.Cell("spin").Candidate; spin < 0.005 {
		t.Errorf("a spin of 5 ms took %v s", spin)
	}
	if change := *v.Cell("checksum").DeltaPct; change < 35 || change > 65 {
		t.Errorf("half as much work again took %+.0f%%", change)
	}
}

func TestCheckVitestGivesEachRoundNewWorkersInTurn(t *testing.T) {
	t.Parallel()
	p, log := sample.New(t, "vitest"), filepath.Join(t.TempDir(), "log")
	p.Env = append(p.Env, "LOG="+log)
	p.Replace(p.Benchmarks, "let sink", `(await import("node:fs")).appendFileSync(process.env.LOG,
  [sample.checksum(1), process.pid, process.ppid].join(" ") + "\n");
let sink`)
	p.Install()
	p.Slow(50)
	p.Check("--rounds=4", "--bench=checksum", "--profile-time=0")
	text, _ := os.ReadFile(log)
	lines := strings.Split(strings.TrimSpace(string(text)), "\n")
	lines = lines[len(lines)-8:]
	order, workers, starts := "", map[string]bool{}, map[string]bool{}
	for _, line := range lines {
		fields := strings.Fields(line)
		order += map[bool]string{true: "a", false: "b"}[fields[0] == strings.Fields(lines[0])[0]]
		workers[fields[1]], starts[fields[2]] = true, true
	}
	if order != "abbaabba" || len(workers) != 8 || len(starts) != 2 {
		t.Errorf("the sides ran as %s, in %d workers of %d starts", order, len(workers), len(starts))
	}
}

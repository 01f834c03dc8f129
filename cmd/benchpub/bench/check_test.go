//go:build bench

package bench

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/perf/benchmath"

	"benchpub/internal/store"
	"benchpub/internal/testkit/sample"
	"benchpub/schemas"
)

// BenchmarkCheckVerdicts counts, beside two bursty neighbours, how often check calls an unrelated change a regression,
// and how often it finds a real slowdown in one benchmark of six. A trial is one check of each kind, each with at most a
// minute of measuring. Some rows get less, since their noisiest benchmarks would use it all.
// BENCHPUB_TRIALS sets their number.
func BenchmarkCheckVerdicts(b *testing.B) {
	for _, study := range []struct {
		harness          string
		slowdown, budget int
		// maxTime leaves room for the round that is under way.
		maxTime string
	}{
		{"go", 6, 2, "15s"}, {"pytest", 6, 2, "55s"}, {"criterion", 6, 2, "55s"}, {"vitest", 6, 2, "55s"},
		{"go", 3, 1, "20s"}, {"criterion", 3, 1, "25s"},
	} {
		b.Run(fmt.Sprintf("%s/slowdown=%d/budget=%d", study.harness, study.slowdown, study.budget), func(b *testing.B) {
			p, trials := sample.New(b, study.harness), trialCount(b)
			p.Install()
			defer burstyNeighbours(2)()
			var falseAlarms, found, longest, total float64
			check := func(trial int) sample.Verdict {
				defer p.Reset()
				v := p.Check("--budget", strconv.Itoa(study.budget), "--max-time", study.maxTime, "--seed", strconv.Itoa(trial), "--measure-identical",
					"--profile-time=0")
				seconds := measuringTime(b, v).Seconds()
				longest, total = max(longest, seconds), total+seconds
				b.Logf("trial %d: %s in %.0f s: %s", trial, v.Verdict, seconds, changes(v))
				return v
			}
			for trial := range trials {
				p.Grow(trial + 1)
				if check(trial).Verdict == schemas.VerdictRegressed {
					falseAlarms++
				}
				p.Slow(study.slowdown)
				if check(trial).Cell("checksum").Verdict == schemas.CellRegressed {
					found++
				}
			}
			b.ReportMetric(falseAlarms, "false-alarms")
			b.ReportMetric(found, "found")
			b.ReportMetric(float64(trials), "trials")
			b.ReportMetric(total/float64(2*trials), "mean-s")
			b.ReportMetric(longest, "longest-s")
		})
	}
}

// burstyNeighbours copy memory in bursts of about 0.7 s, with pauses as long, until they are stopped.
func burstyNeighbours(count int) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var neighbours sync.WaitGroup
	for seed := range uint64(count) {
		neighbours.Go(func() {
			random := rand.New(rand.NewPCG(seed, 0))
			spell := func() time.Duration { return time.Duration(random.ExpFloat64() * 0.7 * float64(time.Second)) }
			from, to := slices.Repeat([]byte{1}, 64<<20), make([]byte, 64<<20)
			for ctx.Err() == nil {
				for end := time.Now().Add(spell()); time.Now().Before(end); {
					copy(to, from)
				}
				time.Sleep(spell())
			}
		})
	}
	return func() {
		cancel()
		neighbours.Wait()
	}
}

// measuringTime leaves out building and listing, which end before a run begins.
func measuringTime(b *testing.B, v sample.Verdict) time.Duration {
	runs, err := store.List(v.Results)
	if err != nil || len(runs) != 1 {
		b.Fatalf("%d runs: %v", len(runs), err)
	}
	return runs[0].Manifest.FinishedAt.Sub(runs[0].Manifest.StartedAt)
}

func changes(v sample.Verdict) string {
	var parts []string
	for _, word := range []string{"checksum", "parse", "sort", "count", "format", "search"} {
		if cell := v.Cell(word); cell != nil && cell.DeltaPct != nil {
			parts = append(parts, fmt.Sprintf("%s %+.1f%% %s", word, *cell.DeltaPct, cell.Verdict))
		}
	}
	return strings.Join(parts, ", ")
}

// A usualRun runs a harness with its usual settings and saves its results. Given the baseline's, it also makes the
// comparison that the harness's users make, and reports whether that calls some benchmark slower.
type usualRun func(p *sample.Project, save, baseline string) (slower bool)

// BenchmarkCheckTime times a whole check of an unrelated change at the default budget, builds included, against running
// the harness once on each side. It wants a quiet machine. Since no timed code changed, every alarm is an error.
// A trial of JMH takes most of two hours with its defaults, so that one runs only the benchmark checksum, once.
func BenchmarkCheckTime(b *testing.B) {
	usual := map[string]usualRun{"go": usualGo, "pytest": usualPytest, "criterion": usualCriterion, "vitest": usualVitest, "jmh": usualJMH}
	for _, harness := range []string{"go", "pytest", "criterion", "vitest", "jmh"} {
		b.Run(harness, func(b *testing.B) {
			p, trials, args := sample.New(b, harness), trialCount(b), []string{"--measure-identical"}
			if harness == "jmh" {
				trials, args = 1, append(args, "--bench=checksum")
			}
			p.Install()
			var ours, theirs time.Duration
			var ourAlarms, theirAlarms float64
			for trial := range trials {
				before, after := filepath.Join(b.TempDir(), "before"), filepath.Join(b.TempDir(), "after")
				start := time.Now()
				usual[harness](p, before, "")
				p.Grow(trial + 1)
				if usual[harness](p, after, before) {
					theirAlarms++
				}
				theirs += time.Since(start)
				v := p.Check(args...)
				if v.Verdict == schemas.VerdictRegressed {
					ourAlarms++
				}
				ours += v.Result.Wall
				p.Reset()
			}
			b.ReportMetric(ours.Seconds()/float64(trials), "s/check")
			b.ReportMetric(ours.Seconds()/theirs.Seconds(), "x-harness")
			b.ReportMetric(ourAlarms, "false-alarms")
			b.ReportMetric(theirAlarms, "harness-false-alarms")
			b.ReportMetric(float64(trials), "trials")
		})
	}
}

// usualGo compares as benchstat does, with its library.
func usualGo(p *sample.Project, save, baseline string) bool {
	p.Shell("go test -run '^$' -bench . -count 10 ./... > " + save)
	before := goTimes(baseline)
	for name, times := range goTimes(save) {
		if baseline == "" {
			break
		}
		old := benchmath.NewSample(before[name], &benchmath.DefaultThresholds)
		now := benchmath.NewSample(times, &benchmath.DefaultThresholds)
		test := benchmath.AssumeNothing.Compare(old, now)
		if test.P < test.Alpha && benchmath.AssumeNothing.Summary(now, 0.95).Center > benchmath.AssumeNothing.Summary(old, 0.95).Center {
			return true
		}
	}
	return false
}

func goTimes(file string) map[string][]float64 {
	text, _ := os.ReadFile(file)
	times := map[string][]float64{}
	for _, match := range regexp.MustCompile(`(?m)^(Benchmark\S+)\s+\d+\s+(\S+) ns/op`).FindAllStringSubmatch(string(text), -1) {
		nanos, _ := strconv.ParseFloat(match[2], 64)
		times[match[1]] = append(times[match[1]], nanos)
	}
	return times
}

// usualPytest has pytest-benchmark, which has no test of its own, apply check's default budget to the mean.
func usualPytest(p *sample.Project, save, baseline string) bool {
	line := ".venv/bin/pytest -o addopts= --benchmark-only --benchmark-json " + save + ".json"
	if baseline == "" {
		p.Shell(line)
		return false
	}
	result := p.Shell(line + " --benchmark-compare " + baseline + ".json --benchmark-compare-fail mean:10% 2>&1; test -s " + save + ".json")
	return strings.Contains(result.Stdout, "Performance has regressed")
}

// usualCriterion relies on criterion's comparing every run with the one before.
func usualCriterion(p *sample.Project, _, _ string) bool {
	return strings.Contains(p.Shell("cargo bench --bench speed").Stdout, "Performance has regressed")
}

// usualVitest reads the ratios of speed that vitest prints, which has no test either, against check's default budget.
func usualVitest(p *sample.Project, save, baseline string) bool {
	line := "NO_COLOR=1 npx vitest bench --run --outputJson " + save
	if baseline != "" {
		line += " --compare " + baseline
	}
	ratios := regexp.MustCompile(`\[([\d.]+)x\]`).FindAllStringSubmatch(p.Shell(line).Stdout, -1)
	return slices.ContainsFunc(ratios, func(match []string) bool {
		ratio, _ := strconv.ParseFloat(match[1], 64)
		return ratio < 1/1.1
	})
}

// usualJMH compares as JMH's users do: by whether the intervals that it prints overlap.
// BENCHPUB_JMH_FLAGS, such as "-f 1 -wi 1 -i 3 -r 1", shortens it for a try.
func usualJMH(p *sample.Project, save, baseline string) bool {
	p.Shell("mvn --batch-mode --quiet -Dmdep.outputFile=target/path compile dependency:build-classpath")
	p.Shell(`java -cp "speed/target/classes:$(cat speed/target/path)" org.openjdk.jmh.Main checksum ` +
		`$BENCHPUB_JMH_FLAGS -rf csv -rff ` + save)
	interval := func(file string) (low, high float64) {
		text, _ := os.ReadFile(file)
		fields := strings.Split(string(text), ",")
		score, _ := strconv.ParseFloat(fields[len(fields)-3], 64)
		margin, _ := strconv.ParseFloat(fields[len(fields)-2], 64)
		return score - margin, score + margin
	}
	_, highBefore := interval(cmp.Or(baseline, save))
	lowAfter, _ := interval(save)
	return lowAfter > highBefore
}

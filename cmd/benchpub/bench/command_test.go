//go:build bench

package bench

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/go-json-experiment/json"

	"benchpub/internal/stats"
	"benchpub/internal/testkit"
	"benchpub/schemas"
)

// countingCommand takes time in proportion to its steps, so 5% more of them is a real slowdown of about 5%.
func countingCommand(steps int) string {
	return fmt.Sprintf("awk 'BEGIN { for (i = 0; i < %d; i++) sum += i }'", steps)
}

// BenchmarkCommandVerdicts is the live study: how often each tool calls an unchanged command slower, and how often it
// finds a real 5% slowdown, at a budget of 2%. BENCHPUB_TRIALS sets the trials of each kind. One takes up to 35 s.
func BenchmarkCommandVerdicts(b *testing.B) {
	const steps, budgetPct = 1_000_000, 2
	trials := trialCount(b)
	baseline := countingCommand(steps)
	for unit, candidate := range map[string]string{"false-alarms": baseline, "found": countingCommand(steps * 105 / 100)} {
		var ours, theirs, seconds float64
		for trial := range trials {
			times := hyperfineTimes(b, 60, baseline, candidate)
			if slowerByWelch(times[0], times[1], budgetPct) {
				theirs++
			}
			analysis, run := judgeCommands(b, "--budget", strconv.Itoa(budgetPct), "--seed", strconv.Itoa(trial), "a="+baseline, "b="+candidate)
			if seconds += run.Wall.Seconds(); analysis.Verdict == "regressed" {
				ours++
			}
		}
		b.ReportMetric(ours, unit)
		b.ReportMetric(theirs, "hyperfine-"+unit)
		b.ReportMetric(seconds/float64(trials), unit+"-s/trial")
	}
	b.ReportMetric(float64(trials), "trials")
}

// BenchmarkCommandOverhead compares the times that the two tools report for a program that does nothing.
func BenchmarkCommandOverhead(b *testing.B) {
	const runs = 1000
	theirs := stats.Median(hyperfineTimes(b, runs, "true")[0])
	analysis, _ := judgeCommands(b, "--rounds", strconv.Itoa(runs), "a=true", "b=true")
	for _, cell := range analysis.Cells {
		if cell.Metric == "wall_time" {
			b.ReportMetric(*cell.Baseline*1e6, "µs/run")
			b.ReportMetric(*cell.Baseline/theirs, "x-hyperfine")
		}
	}
}

func judgeCommands(b *testing.B, args ...string) (analysis schemas.Analysis, collect testkit.Result) {
	dir := b.TempDir()
	collect = testkit.Run(b, dir, 0, append([]string{"collect", "command"}, args...)...)
	report := testkit.Run(b, dir, 0, "compare", "--format", "json", "--fail-on", "never", collect.LastLine())
	if err := json.Unmarshal([]byte(report.Stdout), &analysis); err != nil {
		b.Fatal(err)
	}
	return analysis, collect
}

func hyperfineTimes(b *testing.B, runs int, commands ...string) (times [][]float64) {
	file := filepath.Join(b.TempDir(), "times.json")
	args := append([]string{"--shell=none", "--warmup=3", "--runs=" + strconv.Itoa(runs), "--export-json=" + file}, commands...)
	result := testkit.Exec(b, exec.Command(testkit.Tool(b, "hyperfine"), args...))
	var export struct {
		Results []struct {
			Times []float64 `json:"times"`
		} `json:"results"`
	}
	text, _ := os.ReadFile(file)
	if err := json.Unmarshal(text, &export); err != nil {
		b.Fatalf("hyperfine: %v\n%s", err, result.Stderr)
	}
	for _, command := range export.Results {
		times = append(times, command.Times)
	}
	return times
}

// slowerByWelch is how hyperfine's users decide: Welch's two-sided test at 5%, and a mean over the budget.
func slowerByWelch(baseline, candidate []float64, budgetPct float64) bool {
	n := float64(len(baseline))
	meanA, sdA := stats.MeanStddev(baseline)
	meanB, sdB := stats.MeanStddev(candidate)
	varA, varB := sdA*sdA/n, sdB*sdB/n
	df := (varA + varB) * (varA + varB) / (varA*varA + varB*varB) * (n - 1)
	return meanB > meanA*(1+budgetPct/100) && meanB-meanA > new(stats.Student).Tail(0.025).Critical(df)*math.Sqrt(varA+varB)
}

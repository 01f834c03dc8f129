//go:build bench

package bench

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"benchpub/internal/store"
	"benchpub/internal/testkit/sample"
	"benchpub/schemas"
)

// BenchmarkCauses plants a slowdown of twice the default budget in one of ten functions, and counts how often check names
// that function first, and how often it names any other. A trial in which check finds no regression counts as a miss.
// It also gives the longest time that profiling added, and the largest profile. BENCHPUB_TRIALS sets the number of trials.
func BenchmarkCauses(b *testing.B) {
	const slowdown = 20
	for _, harness := range []string{"go", "pytest", "vitest", "criterion", "jmh", "google-benchmark"} {
		b.Run(harness, func(b *testing.B) {
			p, trials, random := sample.Staged(b, harness), trialCount(b), rand.New(rand.NewPCG(1, 0))
			p.Install()
			var regressed, first, others, longest, largest float64
			for trial := range trials {
				planted, _ := p.SlowStage(random.IntN(sample.StageCount), slowdown)
				v := p.Check("--bench=(?i)checksum")
				p.Reset()
				cell := v.Cell("checksum")
				b.Logf("trial %d: %s in %s: %+v", trial, cell.Verdict, planted, cell.Causes)
				if cell.Verdict != schemas.CellRegressed {
					continue
				}
				regressed++
				for i, cause := range cell.Causes {
					if !strings.HasSuffix(cause.Function, planted) {
						others++
					} else if i == 0 {
						first++
					}
				}
				seconds, size := profileCost(b, v, cell)
				longest, largest = max(longest, seconds), max(largest, size)
			}
			b.ReportMetric(first, "named-first")
			b.ReportMetric(others, "others-named")
			b.ReportMetric(regressed, "regressed")
			b.ReportMetric(float64(trials), "trials")
			b.ReportMetric(longest, "longest-profiling-s")
			b.ReportMetric(largest, "largest-profile-B")
		})
	}
}

// profileCost gives the seconds from the end of the run until its profile was stored, and the profile's size.
func profileCost(b *testing.B, v sample.Verdict, cell *schemas.Cell) (seconds, size float64) {
	if cell.Profile.File == "" {
		b.Log(cell.Profile.Note)
		return 0, 0
	}
	runs, listErr := store.List(v.Results)
	info, err := os.Stat(filepath.Join(v.Results, cell.Profile.File))
	if err != nil || listErr != nil {
		b.Fatal(err, listErr)
	}
	return info.ModTime().Sub(runs[0].Manifest.FinishedAt).Seconds(), float64(info.Size())
}

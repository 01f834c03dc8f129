package trend

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"benchpub/internal/store"
	"benchpub/schemas"
)

// checked is a history of checks, each on a runner of its own speed. Commit i takes times[i], and is measured beside base(i).
func checked(times []float64, base func(commit int) int) (runs []*store.Run) {
	random := rand.New(rand.NewPCG(18, 0))
	hash := func(commit int) string { return fmt.Sprintf("%07x%033d", commit+1, 0) }
	for commit := range times {
		speed := math.Exp(random.NormFloat64() / 3)
		run := &store.Run{Manifest: schemas.Manifest{
			ID: fmt.Sprint("run", commit), Suite: "s", Status: schemas.RunFinished, StartedAt: time.Unix(int64(commit+1)*86400, 0),
			Origin:  schemas.Origin{Commit: hash(commit)},
			Check:   &schemas.Check{Reproduce: "cd lib && benchpub check --base abc --build 'make b' --budget 5 -- ./b --budget 1"},
			Targets: []schemas.Target{{Label: "base", Facts: map[string]string{"commit": hash(base(commit))}}, {Label: "head"}},
		}}
		for side, measured := range []int{base(commit), commit} {
			label := run.Manifest.Targets[side].Label
			record := schemas.Record{Suite: "s", Target: label, Case: "Parse", Metric: "time", Unit: "s", Better: schemas.Lower, Paired: true}
			for range 12 {
				record.Values = append(record.Values, speed*times[measured]*(1+0.002*random.NormFloat64()))
			}
			run.Records = append(run.Records, record)
		}
		runs = append(runs, run)
	}
	return runs
}

func parent(commit int) int { return max(commit-1, 0) }

func describeChanges(t *testing.T, runs []*store.Run) (report schemas.Trend, steps string) {
	t.Helper()
	trends, err := Analyze(runs, Options{})
	if err != nil {
		t.Fatal(err)
	}
	for _, change := range trends.Report.Changes {
		steps += fmt.Sprintf("%s..%s %+.0f%% %s; ", change.PreviousRun, change.Run, *change.DeltaPct, change.Verdict)
	}
	return trends.Report, steps
}

func TestAChecksStepNamesItsCommitOnAnyRunner(t *testing.T) {
	report, steps := describeChanges(t, checked([]float64{1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1.08}, parent))
	if steps != "run10..run11 +8% regressed; " || len(report.Creep)+len(report.Warnings) > 0 {
		t.Errorf("%s%+v", steps, report)
	}
	want := "cd lib && benchpub bisect --good 000000b00000 --bad 000000c00000 --case 'Parse' --build 'make b' -- ./b --budget 1"
	if got := report.Changes[0].Bisect; got != want {
		t.Errorf("the command is %q", got)
	}
}

func TestOneRoundIsAStepOnlyBeyondItsNoise(t *testing.T) {
	runs := checked([]float64{1, 1.12, 1, 1.09, 0.98, 4}, parent)
	for _, run := range runs {
		run.Manifest.Judging.Thresholds = "[default]\nbudget_pct = 1\n"
		for i := range run.Records {
			run.Records[i].Values = run.Records[i].Values[:1]
		}
	}
	_, steps := describeChanges(t, runs)
	if !strings.HasPrefix(steps, "run4..run5 +3") || strings.Count(steps, ";") != 1 {
		t.Error(steps)
	}
}

func TestAStepThatIsMeasuredTwiceCountsOnce(t *testing.T) {
	// Commits 2 and 3 were merged at once, and 5 is a tag that was measured beside the last one.
	bases := []int{0, 0, 1, 1, 3, 0}
	_, steps := describeChanges(t, checked([]float64{1, 1, 1.3, 1.3, 1.3, 2.6}, func(commit int) int { return bases[commit] }))
	if steps != "run2..run5 +100% regressed; run1..run2 +30% regressed; " {
		t.Error(steps)
	}
}

func TestSmallPairedChangesAddUpToCreep(t *testing.T) {
	report, steps := describeChanges(t, checked([]float64{1, 1.02, 1.04, 1.06, 1.08, 1.10, 1.12}, parent))
	if steps != "" || len(report.Creep) != 1 || math.Abs(*report.Creep[0].DeltaPct-12) > 1 {
		t.Fatalf("%s%+v", steps, report.Creep)
	}
	if report.Creep[0].SinceTime.IsZero() {
		t.Error("the creep has no date")
	}
}

func TestAnAcceptedStepStaysWithItsReason(t *testing.T) {
	runs := checked([]float64{1, 1.3, 2}, parent)
	runs[1].Manifest.Accepted = []schemas.Acceptance{{Pattern: "Parse", Reason: "it validates now"}}
	report, steps := describeChanges(t, runs)
	if !strings.HasSuffix(steps, "regressed; run0..run1 +30% accepted; ") || report.Changes[1].Reason != "it validates now" {
		t.Error(steps)
	}
}

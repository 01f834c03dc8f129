package text

import (
	"regexp"
	"strings"
	"testing"

	"benchpub/internal/testkit/simulate"
	"benchpub/schemas"
	"benchpub/transform/compare"
)

func report(t *testing.T, benchmarks int, factor float64, accepted []schemas.Acceptance) string {
	t.Helper()
	m := simulate.Machine{Rand: simulate.Seeded(1), Noise: simulate.Normal, Sigma: 0.1, Factor: func(int) float64 { return factor }}
	a, err := compare.Targets(m.Interleaved(benchmarks, 10, nil), compare.Options{Accepted: accepted})
	if err != nil {
		t.Fatal(err)
	}
	a.Baseline.Commit, a.Candidate.Commit = "1a2b3c", "4d5e6f"
	var out strings.Builder
	if err := Comparison(&out, a, Options{}); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestTheSuggestedTrailersAcceptEveryRegression(t *testing.T) {
	for benchmarks, lines := range map[int]int{1: 1, 2: 2, 7: 7, 30: 1} {
		var accepted []schemas.Acceptance
		for _, trailer := range regexp.MustCompile(`Benchpub-Accept: (.+)`).FindAllStringSubmatch(report(t, benchmarks, 3, nil), -1) {
			accepted = append(accepted, schemas.ParseAcceptance(trailer[1], "intended"))
		}
		if again := report(t, benchmarks, 3, accepted); len(accepted) != lines || !strings.HasPrefix(again, "Pass") {
			t.Errorf("with %v:\n%s", accepted, again)
		}
	}
}

func TestAChangeAndItsBoundsShareANotation(t *testing.T) {
	text := report(t, 20, 3, nil)
	percent, ratio := regexp.MustCompile(`% +\+[\d.]+% to \+\d+% `), regexp.MustCompile(`× +[\d.]+× to [\d.]+× `)
	inPercent, asRatio := len(percent.FindAllString(text, -1)), len(ratio.FindAllString(text, -1))
	if inPercent == 0 || asRatio == 0 || inPercent+asRatio != 20 {
		t.Error(text)
	}
}

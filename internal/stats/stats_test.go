package stats

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mathext"
	"pgregory.net/rapid"

	"benchpub/internal/testkit/property"
)

func near(a, b, share float64) bool { return math.Abs(a-b) <= share*math.Abs(b) }

func TestCriticalMatchesClosedForms(t *testing.T) {
	var s Student
	for _, tail := range []float64{0.025, 1e-4, 1e-9} {
		if got, want := s.Tail(tail).Critical(1), 1/math.Tan(math.Pi*tail); !near(got, want, 1e-4) {
			t.Errorf("one degree of freedom, tail %g: %g, want %g", tail, got, want)
		}
		if got, want := s.Tail(tail).Critical(2), (1-2*tail)/math.Sqrt(2*tail*(1-tail)); !near(got, want, 1e-4) {
			t.Errorf("two degrees of freedom, tail %g: %g, want %g", tail, got, want)
		}
		if got, normal := s.Tail(tail).Critical(math.Inf(1)), -mathext.NormalQuantile(tail); got < normal || !near(got, normal, 0.01) {
			t.Errorf("known variance, tail %g: %g, want just over %g", tail, got, normal)
		}
	}
}

func TestCriticalFallsAsMoreIsKnown(t *testing.T) {
	var s Student
	for _, tail := range []float64{0.025, 1e-5, 1e-10} {
		for df := 1.0; df < 2000; df *= 1.07 {
			if now, next := s.Tail(tail).Critical(df), s.Tail(tail).Critical(df*1.07); !(next <= now && next > 0) {
				t.Fatalf("tail %g: %g at %g degrees of freedom, then %g", tail, now, df, next)
			}
		}
	}
}

func TestTrimmedMeanByHand(t *testing.T) {
	// Winsorized, the values are 2 2 3 4 4, whose squares about their mean sum to 4.
	if got, want := TrimmedMean([]float64{1, 2, 3, 4, 100}, 0.2), (Estimate{3, Variance{4.0 / 6, 2}}); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
	if got := TrimmedMean([]float64{0.1, 0.1, 0.1}, 0); got.Center != 0.1 || got.Error.Value != 0 {
		t.Errorf("equal values gave %v", got)
	}
}

func TestEstimatesIgnoreOrderAndOneOutlier(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		values := rapid.SliceOfN(rapid.Float64Range(-100, 100), 5, 90).Draw(t, "values")
		given, sorted := slices.Clone(values), slices.Sorted(slices.Values(values))
		if Median(values) != Quantile(sorted, 0.5) || !slices.Equal(values, given) {
			t.Fatal("Median depends on the order, or changes it")
		}
		before := TrimmedMean(sorted, 0.2)
		sorted[len(sorted)-1] = 1e12
		if after := TrimmedMean(sorted, 0.2); after != before {
			t.Fatalf("an outlier moved %v to %v", before, after)
		}
	})
}

func TestAutocorrelationByHand(t *testing.T) {
	// Clamped, the values lie -1, -1, 1, 1 from their mean.
	if got := Autocorrelation([]float64{0, -50, 2, 9}, 0, 2); got != 0.25 {
		t.Errorf("got %g", got)
	}
}

func TestMarginsAddInSquares(t *testing.T) {
	tail := new(Student).Tail(0.025)
	if got := tail.Margin(Variance{9, 2}, Known(16), Variance{}); !near(got, math.Hypot(3*4.303, 4*1.96), 0.001) {
		t.Errorf("got %g", got)
	}
}

func TestStep(t *testing.T) {
	if step, tied := Step([]float64{1, 1, 1.5, 3}); step != 0.5 || !tied {
		t.Errorf("got %g and %v", step, tied)
	}
	if _, tied := Step([]float64{1, 1.5, 3}); tied {
		t.Error("distinct values are tied")
	}
}

func TestFitPriorRecoversHowAlikeVariancesAre(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	meanSquare := func(df int) (sum float64) {
		for range df {
			sum += math.Pow(r.NormFloat64(), 2) / float64(df)
		}
		return sum
	}
	variances := make([]Variance, 20_000)
	for i := range variances {
		variances[i] = Variance{7 / meanSquare(3) * meanSquare(4), 4}
	}
	prior := FitPrior(variances)
	if !near(prior.DF, 3, 0.15) || !near(prior.Value, 7, 0.1) {
		t.Errorf("got %v, want about {7 3}", prior)
	}
	if low, high := (Variance{0, 4}).Moderated(prior), (Variance{50, 4}).Moderated(prior); low.Value < 2 || high.Value != 50 {
		t.Errorf("moderation gave %v and %v: it must raise a small variance and keep a large one", low, high)
	}
}

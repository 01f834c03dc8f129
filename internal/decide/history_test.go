package decide

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"benchpub/schemas"
)

// recorded has one cell for each series of single values. The last is the candidate, and the one before it the baseline.
func recorded(series ...[]float64) report {
	runs := len(series[0]) - 1
	r := report{history: History{Machines: make([]string, runs), Through: runs}}
	for _, values := range series {
		levels := make([]float64, runs)
		for run := range levels {
			levels[run] = math.Log(values[run])
		}
		r.pairs = append(r.pairs, [2]*schemas.Record{timingOf(values[runs-1]), timingOf(values[runs])})
		r.history.Levels = append(r.history.Levels, levels)
	}
	return r
}

// past is sixty runs with normal noise, then five at the usual level, then the given ones.
func past(seed uint64, sigma float64, then ...float64) []float64 {
	random, values := rand.New(rand.NewPCG(seed, 1)), make([]float64, 60)
	for run := range values {
		values[run] = math.Exp(sigma * random.NormFloat64())
	}
	return slices.Concat(values, same(1, 5), then)
}

// onMachine gives eight calm series that all follow a machine's speed. The first one's candidate is slower by a factor.
func onMachine(speeds []float64, factor float64) [][]float64 {
	var series [][]float64
	for cell := range uint64(8) {
		values := past(cell+10, 0.005, same(1, len(speeds)-65)...)
		for run := range values {
			values[run] *= speeds[run]
		}
		series = append(series, values)
	}
	series[0][len(speeds)-1] *= factor
	return series
}

func TestHistory(t *testing.T) {
	spiky := onMachine(past(1, 0, 1), 1.2)
	for run := 5; run < 55; run += 5 {
		spiky[1+run%7][run] *= 1.4
	}
	// Twenty runs, in which some commits made some series three times as slow, and were reverted.
	reverted := func(series []int, runs ...int) report {
		all := onMachine(past(1, 0, 1), 1.3)
		for _, cell := range series {
			for _, run := range runs {
				all[cell][run] *= 3
			}
		}
		for cell := range all {
			all[cell] = all[cell][45:]
		}
		return recorded(all...)
	}
	withSamples := func(r report) report {
		for i, pair := range r.pairs {
			for side, record := range pair {
				r.pairs[i][side] = timingOf(around(record.Values[0], 0.005, 5)...)
			}
		}
		return r
	}
	unplaced := recorded(past(1, 0.04, 1.2))
	unplaced.history.Through = 0
	sampled := recorded(past(1, 0.04, 1.2))
	sampled.pairs[0] = [2]*schemas.Record{timingOf(around(1, 0.04, 5)...), timingOf(around(1.2, 0.04, 5)...)}
	check(t, []example{
		{"a small step on a calm machine", recorded(past(1, 0.01, 1.12)), "regressed"},
		{"no step", recorded(past(1, 0.01, 1.01)), "unchanged"},
		{"a large one on a wild machine", recorded(past(1, 0.3, 1.5)), "inconclusive"},
		{"a short history leans on the default", recorded([]float64{1, 1, 1, 1, 1, 1.12}), "look"},
		{"a lucky baseline", recorded(past(1, 0.01, 0.7, 1)), "inconclusive"},
		{"an improvement undone", recorded(past(1, 0.01, 0.7, 0.7, 1)), "regressed"},
		{"a step just before the baseline", recorded(past(1, 0.04, 2, 2.25)), "look"},
		{"an earlier step is not noise", recorded(slices.Concat(same(1, 10), same(2, 10), same(1, 10), same(2, 10), []float64{2.3})), "regressed"},
		{"against the usual level", recorded(past(1, 0.04, 1.2)), "regressed"},
		{"against one run", unplaced, "look"},
		{"samples whose noise the history holds", sampled, "regressed"},
		{"a baseline that was a little slow", recorded(past(1, 0.04, 1.08, 1.2)), "regressed"},
		{"one cell on a wild machine", recorded(onMachine(past(1, 0.2, 1), 1.15)...), "regressed"},
		{"all cells on that machine", recorded(onMachine(past(1, 0.2, 1.3), 1)...), "inconclusive"},
		{"all cells on a calm one", recorded(onMachine(past(1, 0.01, 1.15), 1)...), "regressed"},
		{"another cell's regression that was reverted", withSamples(reverted([]int{1}, 50)), "regressed"},
		{"the same with one value a run, which may be a spike", reverted([]int{1}, 50), "look"},
		{"one that slowed three cells for two runs", withSamples(reverted([]int{1, 2, 3}, 50, 51)), "regressed"},
		{"another cell that is flaky", withSamples(reverted([]int{1}, 48, 55)), "regressed"},
		{"a cell's own spike", withSamples(reverted([]int{0}, 50)), "look"},
		{"what other cells do now and then", recorded(spiky...), "look"},
	})
}

func TestAHistoryGivesTheNoiseThatMadeIt(t *testing.T) {
	const sigma, series = 0.1, 200
	sum := 0.0
	for seed := range uint64(series) {
		sum += recorded(past(seed, sigma, 1)).width() / 2 / series
	}
	if sum < 2*sigma || sum > 2.6*sigma {
		t.Errorf("the margin is %.2f standard deviations", sum/sigma)
	}
}

func TestTwoCPUs(t *testing.T) {
	pool := func(isSlow func(run int) bool, candidate float64) report {
		values := past(1, 0.01, candidate)
		machines := slices.Repeat([]string{"fast"}, len(values)-1)
		for run := range machines {
			if isSlow(run) {
				machines[run], values[run] = "slow", values[run]*1.4
			}
		}
		r := recorded(values)
		r.history.Machines, r.history.From, r.history.To = machines, "slow", "fast"
		return r.onOtherCPU()
	}
	often := func(run int) bool { return run%3 == 1 }
	check(t, []example{
		{"the history knows both", pool(often, 1), "unchanged"},
		{"a slowdown that the faster one hides", pool(often, 1.15), "regressed"},
		{"one move cannot tell the CPU from the code", pool(func(run int) bool { return run > 50 }, 1), "inconclusive"},
	})
}

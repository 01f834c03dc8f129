package trend

import (
	"math"
	"slices"

	"benchpub/internal/stats"
)

const (
	// evidence is the log of the odds that a step must have in its favour, beyond
	// the allowance for the number of places where it could be.
	evidence = 6.0
	// runsPerStep is how many runs' worth of surprise pay for a step. Just over
	// two, so a new level takes three runs to count, and a passing one five.
	runsPerStep = 2.1
	// fewestRuns hold two levels of three runs each.
	fewestRuns = 6
	// mostLevels bounds the work on a series that spans many times its noise.
	mostLevels = 256
	// refits is how often the noise is learnt again from the latest fit.
	refits = 2
)

// findSteps returns the index of the first value after each lasting step, in part of a series of so many runs.
//
// It fits flat levels with a penalty for each step. The first fit assumes
// heavy-tailed noise; later ones use the shape of the noise that the fit before
// left over, so that a machine with a fast and a slow mood is not taken for a
// change each time its mood lasts a few runs.
func findSteps(values []float64, runs int) []int {
	if len(values) < fewestRuns {
		return nil
	}
	scale := max(noiseScale(values), leastNoise)
	levels := candidateLevels(values, scale)
	penalty := math.Log(float64(runs)) + evidence
	noise := assumedNoise(scale)
	var steps []int
	for fit := 0; ; fit++ {
		steps = bestFit(values, levels, noise, penalty/runsPerStep, penalty)
		if fit == refits {
			break
		}
		noise = learntNoise(residuals(values, steps), scale)
	}
	return dropGradual(values, settle(values, steps), noise)
}

// settle moves each step past the values after it that lie far outside the new level's own band, as long as they are
// nearer the old level. Where a noisy era ends, the noise of the whole series would let the new level have them.
func settle(values []float64, steps []int) []int {
	edges := bounds(steps, len(values))
	for i, step := range steps {
		before := stats.Median(values[edges[i]:step])
		low, after, high := band(values[step:edges[i+2]])
		gain, best := 0.0, 0.0
		for j := step; j < edges[i+2]-1 && math.Abs(values[j]-after) > 2*(high-low); j++ {
			gain += math.Abs(values[j]-after) - math.Abs(values[j]-before)
			if gain > best {
				best, steps[i] = gain, j+1
			}
		}
		edges[i+1] = steps[i]
	}
	return steps
}

// noiseScale estimates the noise's standard deviation from the differences
// between neighbours, which a step disturbs only once.
func noiseScale(values []float64) float64 {
	gaps := make([]float64, len(values)-1)
	for i := range gaps {
		gaps[i] = math.Abs(values[i+1] - values[i])
	}
	const medianGapOfNormalNoise = 0.954
	return stats.Median(gaps) / medianGapOfNormalNoise
}

// candidateLevels thins the values to a quarter of the noise apart.
func candidateLevels(values []float64, scale float64) []float64 {
	sorted := slices.Clone(values)
	slices.Sort(sorted)
	for spacing := scale / 4; ; spacing *= 1.5 {
		levels := []float64{sorted[0]}
		for _, value := range sorted {
			if value-levels[len(levels)-1] >= spacing {
				levels = append(levels, value)
			}
		}
		if len(levels) <= mostLevels {
			return levels
		}
	}
}

// bestFit finds the cheapest way to explain the values by levels, by dynamic programming.
//
// No value costs more than most, which is how a spike is ignored. Costs are counted down from
// that, so a level that is far from a value gains nothing, and is not visited for it.
func bestFit(values, levels []float64, noise *noiseModel, most, penalty float64) []int {
	below, above := noise.reach(most)
	cost := make([]float64, len(levels)) // of the best fit so far that ends on each level
	since := make([]int, len(levels))    // where that fit came to the level
	lastStep := make([]int, len(values)) // of the best fit that ends at each value
	// The best fit so far explains no value from unexplained on, so its next step may as well come there.
	cheapest, latest, unexplained := 0.0, 0, 0
	for i, value := range values {
		afterStep, stepAt := cheapest+penalty, unexplained
		first, _ := slices.BinarySearch(levels, value-above)
		for l := first; l < len(levels) && value-levels[l] >= below; l++ {
			if cost[l] > afterStep {
				cost[l], since[l] = afterStep, stepAt
			}
			if surprise := noise.surprise(value - levels[l]); surprise < most {
				if cost[l] += surprise - most; cost[l] < cheapest {
					cheapest, latest, unexplained = cost[l], since[l], i+1
				}
			}
		}
		lastStep[i] = latest
	}
	var steps []int
	for step := lastStep[len(values)-1]; step > 0; step = lastStep[step-1] {
		steps = append(steps, step)
	}
	slices.Reverse(steps)
	return steps
}

// bounds lists the start of each stretch between steps, and then the end.
func bounds(steps []int, length int) []int { return slices.Concat([]int{0}, steps, []int{length}) }

// residuals returns what each stretch leaves over: around its level or, where
// that leaves clearly less, around a slope, so that creep is not learnt as noise.
func residuals(values []float64, steps []int) []float64 {
	left := make([]float64, 0, len(values))
	edges := bounds(steps, len(values))
	for i, end := range edges[1:] {
		stretch := values[edges[i]:end]
		best, size := around(stretch, 0)
		if half := len(stretch) / 2; half >= 3 {
			slope := (stats.Median(stretch[len(stretch)-half:]) - stats.Median(stretch[:half])) / float64(len(stretch)-half)
			if sloped, slopedSize := around(stretch, slope); slopedSize < 0.8*size {
				best = sloped
			}
		}
		left = append(left, best...)
	}
	return left
}

// around returns the distances from the best line of a given slope, and the sum of their sizes.
func around(stretch []float64, slope float64) (distances []float64, size float64) {
	distances = make([]float64, len(stretch))
	for i, value := range stretch {
		distances[i] = value - slope*float64(i)
	}
	level := stats.Median(distances)
	for i := range distances {
		distances[i] -= level
		size += math.Abs(distances[i])
	}
	return distances, size
}

// dropGradual leaves out the steps, alone or two in a row, that a slope explains
// better. Flat levels fit a slope as a staircase, whose steps would blame
// commits that did nothing special.
func dropGradual(values []float64, steps []int, noise *noiseModel) []int {
	edges := bounds(steps, len(values))
	gradual := map[int]bool{}
	for i, step := range steps {
		if slopeAdvantage(values, edges[i:i+3], noise) > 1 {
			gradual[step] = true
		}
		// Two steps are a longer explanation than one line, so they must do clearly better.
		if i > 0 && slopeAdvantage(values, edges[i-1:i+3], noise) > -evidence/2 {
			gradual[steps[i-1]], gradual[step] = true, true
		}
	}
	// The stair on which a slope starts or ends fits no line, but is like the one beside it.
	height := func(i int) float64 {
		return stats.Median(values[edges[i+1]:edges[i+2]]) - stats.Median(values[edges[i]:edges[i+1]])
	}
	var sharp []int
	for i, step := range steps {
		isLike := func(j int) bool {
			return j >= 0 && j < len(steps) && gradual[steps[j]] && height(i)*height(j) > 0 && height(i)/height(j) < 2
		}
		if !gradual[step] && !isLike(i-1) && !isLike(i+1) {
			sharp = append(sharp, step)
		}
	}
	return sharp
}

// slopeAdvantage is the log of the odds that one line made the stretches between edges, rather than a level each.
func slopeAdvantage(values []float64, edges []int, noise *noiseModel) float64 {
	levels, middles := make([]float64, len(edges)-1), make([]float64, len(edges)-1)
	for i := range levels {
		levels[i], middles[i] = stats.Median(values[edges[i]:edges[i+1]]), float64(edges[i]+edges[i+1]-1)/2
	}
	last := len(levels) - 1
	slope := (levels[last] - levels[0]) / (middles[last] - middles[0])
	advantage := 0.0
	for stretch, level := range levels {
		for i := edges[stretch]; i < edges[stretch+1]; i++ {
			line := levels[0] + slope*(float64(i)-middles[0])
			advantage += noise.surprise(values[i]-level) - noise.surprise(values[i]-line)
		}
	}
	return advantage
}

package trend

import (
	"math"
	"slices"

	"benchpub/internal/stats"
)

// The noise is tabulated in cells an eighth of its scale wide, out to 48 scales each way.
const (
	cellsPerScale = 8
	halfTable     = 48 * cellsPerScale
)

// A noiseModel says how surprising it is for a value to lie some distance from
// its level: minus the log of the noise's density, zero at its peak.
type noiseModel struct {
	cellsPerUnit float64
	table        [2*halfTable + 1]float64
}

func (n *noiseModel) cell(distance float64) int {
	// Comparisons, since min and max of floats are slow for the sake of NaN, and this is the search's inner loop.
	switch at := distance*n.cellsPerUnit + halfTable + 0.5; {
	case at >= 2*halfTable:
		return 2 * halfTable
	case at > 0:
		return int(at)
	}
	return 0
}

func (n *noiseModel) surprise(distance float64) float64 { return n.table[n.cell(distance)] }

// reach returns the distances beyond which every value is at least this surprising.
func (n *noiseModel) reach(surprise float64) (below, above float64) {
	first, last := 0, len(n.table)-1
	for n.table[first] >= surprise {
		first++
	}
	for n.table[last] >= surprise {
		last--
	}
	below, above = float64(first-halfTable-1)/n.cellsPerUnit, float64(last-halfTable+1)/n.cellsPerUnit
	// The cells at the ends stand for all that lies past them.
	if first == 0 {
		below = math.Inf(-1)
	}
	if last == len(n.table)-1 {
		above = math.Inf(1)
	}
	return below, above
}

// assumedNoise is Student's t with three degrees of freedom.
func assumedNoise(scale float64) *noiseModel { return learntNoise(nil, scale) }

// assumedWeight is how many values' worth of the assumed noise stays in a learnt one.
const assumedWeight = 10

// learntNoise smooths the residuals into a density.
func learntNoise(residuals []float64, scale float64) *noiseModel {
	n := &noiseModel{cellsPerUnit: cellsPerScale / scale}
	var density, counts [len(n.table)]float64
	for i := range density {
		t := float64(i-halfTable) / cellsPerScale
		spread := 1 + t*t/3
		density[i] = assumedWeight * 2 / (math.Pi * math.Sqrt(3)) / (spread * spread) / cellsPerScale
	}
	for _, residual := range residuals {
		counts[n.cell(residual)]++
	}
	for at, count := range counts {
		if count == 0 {
			continue
		}
		// Far residuals are few, so each is spread more widely.
		distance := math.Abs(float64(at - halfTable))
		width := max(cellsPerScale*1.3*math.Pow(float64(len(residuals)), -0.2), distance/8)
		for i := max(at-int(3*width), 0); i <= min(at+int(3*width), 2*halfTable); i++ {
			z := float64(i-at) / (3 * width)
			density[i] += count * 35 / 32 * (1 - z*z) * (1 - z*z) * (1 - z*z) / (3 * width) // the triweight kernel
		}
	}
	peak := slices.Max(density[:])
	for i := range density {
		n.table[i] = math.Log(peak / density[i])
	}
	return n
}

// band returns the median of values and the range that holds the middle 80% of them.
func band(values []float64) (low, level, high float64) {
	own := slices.Clone(values)
	return stats.Select(own, 0.1), stats.Select(own, 0.5), stats.Select(own, 0.9)
}

package status

import (
	"math"
	"slices"

	"benchpub/internal/units"
	"benchpub/schemas"
	"benchpub/transform/trend"
)

// Overall is a chained index of a project's cost: 1 at its first run, and lower when it is better.
type Overall struct {
	// Runs holds an index into the history's runs for each of Values.
	Runs   []int32
	Values []float64
	// Speed says that it is of times and rates. Only a history that has none uses its other series.
	Speed bool
}

// NewOverall moves the index at each run by the mean change of the series that are measured at
// that time. A series that starts or ends therefore moves nothing. Runs is the history's length.
func NewOverall(series []*trend.Series, runs int) Overall {
	isSpeed := func(s *trend.Series) bool { return units.IsSpeed(s.Unit) }
	overall := Overall{Speed: slices.ContainsFunc(series, isSpeed)}
	moves, measured := make([]float64, runs), make([]bool, runs)
	// joining[i] is how many more series count at run i than at the one before.
	joining := make([]int, runs+1)
	for _, s := range series {
		if isSpeed(s) != overall.Speed || len(s.Values) < 2 || slices.Min(s.Values) <= 0 {
			continue
		}
		sign, end := 1.0, runs
		if s.Better == schemas.Higher {
			sign = -1
		}
		if s.Ended {
			end = int(s.Runs[len(s.Runs)-1]) + 1
		}
		joining[s.Runs[0]+1]++
		joining[end]--
		measured[s.Runs[0]] = true
		for i, run := range s.Runs[1:] {
			moves[run] += sign * math.Log(s.Values[i+1]/s.Values[i])
			measured[run] = true
		}
	}
	level, count := 0.0, 0
	for run := range runs {
		count += joining[run]
		level += moves[run] / float64(max(count, 1))
		if measured[run] {
			overall.Runs, overall.Values = append(overall.Runs, int32(run)), append(overall.Values, math.Exp(level))
		}
	}
	return overall
}

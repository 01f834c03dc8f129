package trend

import (
	"benchpub/schemas"
	"benchpub/transform/history"
)

// Series is a history.Series, and what was found in it.
type Series struct {
	schemas.SeriesID
	Better schemas.Direction
	// Runs holds an index into Trends.Runs for each of Values, which are medians over rounds.
	Runs   []int32
	Values []float64
	// Stretches lie between its Changes, oldest first.
	Stretches []Stretch
	Changes   []schemas.Change
	Creep     *schemas.Creep
	Ended     bool
}

// Stretch is Values[From:To], with its median and the band that holds 80% of it.
type Stretch struct {
	From, To         int
	Level, Low, High float64
}

func gather(line *history.Line) ([]*Series, error) {
	points, err := line.Series()
	series := make([]*Series, len(points))
	for i, s := range points {
		series[i] = &Series{SeriesID: s.SeriesID, Better: s.Better, Runs: s.Runs, Values: s.Values, Ended: s.Ended}
	}
	return series, err
}

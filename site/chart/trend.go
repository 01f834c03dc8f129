package chart

import (
	"math"

	"benchpub/internal/units"
	"benchpub/schemas"
	"benchpub/transform/trend"
	"benchpub/transform/view"
)

// A trend's points are kept in blocks of runs, so that a new run changes only the last block.
const blockRuns = 128

// TrendSpec is what a page holds of a trend. It stays the same as runs arrive.
type TrendSpec struct {
	Trend struct {
		// ID finds the series in the files whose paths start with Shard.
		ID    string `json:"id"`
		Shard string `json:"shard"`
		// Root leads from the page to the top of the site.
		Root  string `json:"root"`
		Color string `json:"color"`
	} `json:"trend"`
	Value Ladder `json:"value"`
}

// NewTrendSpec describes the chart of a series whose data is in a shard.
func NewTrendSpec(id, shard, root, unit string, look Look) *TrendSpec {
	spec := &TrendSpec{Value: NewLadder(unit, 1)}
	spec.Trend.ID, spec.Trend.Shard, spec.Trend.Root, spec.Trend.Color = id, shard, root, look.color()
	return spec
}

// TrendHead is what a series' chart needs beside its points.
type TrendHead struct {
	// Blocks are those that hold its points.
	Blocks []int `json:"blocks"`
	// Each of Bands is its number of points, and then its low end, high end and median.
	Bands [][]any `json:"bands,omitempty"`
	// Each of Marks is a change's first point, its text and its tone.
	Marks [][]any `json:"marks,omitempty"`
}

// NewTrendData returns a series' head, and the points of each of its blocks.
func NewTrendData(s *trend.Series) (head TrendHead, blocks [][]int64) {
	for from := 0; from < len(s.Runs); {
		block, to := int(s.Runs[from])/blockRuns, from
		for to < len(s.Runs) && int(s.Runs[to])/blockRuns == block {
			to++
		}
		head.Blocks, blocks = append(head.Blocks, block), append(blocks, encodePoints(s.Runs[from:to], s.Values[from:to]))
		from = to
	}
	for _, stretch := range s.Stretches {
		head.Bands = append(head.Bands, []any{stretch.To - stretch.From, numbers{stretch.Low, stretch.High, stretch.Level}})
	}
	for i, change := range s.Changes {
		text, tone := "✓", "good"
		switch change.Verdict {
		case schemas.CellRegressed:
			text, tone = "✕", "bad"
		case schemas.CellAccepted:
			text, tone = "▼ accepted", "warn"
		}
		if change.DeltaPct != nil {
			text += " " + units.FormatChange(*change.DeltaPct)
		}
		head.Marks = append(head.Marks, []any{s.Stretches[i+1].From, text, tone})
	}
	return head, blocks
}

// encodePoints gives a power of ten, and then each point's steps from the one before: in runs, and in units of that power.
// The least value keeps four digits, one more than a page spells.
func encodePoints(runs []int32, values []float64) []int64 {
	var span view.Span
	for _, value := range values {
		span.Add(math.Abs(value))
	}
	power := 0
	if span.Most > 0 {
		const keptDigits, exactDigits = 4, 15
		power = int(math.Floor(max(math.Log10(span.LeastPositive)+1-keptDigits, math.Log10(span.Most)+1-exactDigits, -300)))
	}
	points := append(make([]int64, 0, 1+2*len(values)), int64(power))
	var lastRun, lastMultiple int64
	for i, value := range values {
		run, multiple := int64(runs[i]), int64(math.Round(value*math.Pow10(-power)))
		points = append(points, run-lastRun, multiple-lastMultiple)
		lastRun, lastMultiple = run, multiple
	}
	return points
}

package rank

import (
	"benchpub/internal/units"
	"benchpub/schemas"
	"benchpub/transform/view"
)

// Memory is a target's highest figure of the leaderboard's memory metric.
type Memory struct {
	Value       float64
	Unit, Basis string
	// Ratio is to the least of the same basis. It is zero where no other target shares the basis.
	Ratio float64
}

func (b *Board) addMemory(cell *view.Cell) {
	for i, figure := range cell.Figures {
		if memory := &b.Entries[i].Memory; figure.Outcome == view.Measured && figure.Value > memory.Value {
			*memory = Memory{Value: figure.Value, Unit: cell.Records[i].Unit, Basis: cell.Records[i].Detail().Basis}
		}
	}
}

func (b *Board) relateMemory() {
	for i := range b.Entries {
		own := &b.Entries[i].Memory
		for j, other := range b.Entries {
			if j != i && own.Value > 0 && other.Memory.Value > 0 && other.Memory.Basis == own.Basis {
				own.Ratio = max(own.Ratio, 1, own.Value/other.Memory.Value)
			}
		}
	}
}

// TradeoffsTitle heads the charts of Tradeoffs.
const TradeoffsTitle = "Score against memory"

// Tradeoffs charts each target's score against its memory, one chart for each basis.
func (b *Board) Tradeoffs() []*view.Chart {
	var charts []*view.Chart
	byBasis := map[string]*view.Chart{}
	for _, entry := range b.Entries {
		memory := entry.Memory
		if memory.Ratio == 0 || entry.Completed == 0 {
			continue
		}
		if byBasis[memory.Basis] == nil {
			byBasis[memory.Basis] = &view.Chart{
				Title: TradeoffsTitle, Subject: view.Join(b.Params.String(), view.Words(memory.Basis)), Params: b.Params,
				X:     view.Axis{Label: "memory", Unit: memory.Unit, Better: schemas.Lower, Log: true},
				Value: view.Axis{Label: "score", Unit: units.Count, Better: schemas.Lower, Log: true},
			}
			charts = append(charts, byBasis[memory.Basis])
		}
		point := view.Point{X: memory.Value, Y: entry.Score, Mark: entry.Target}
		chart := byBasis[memory.Basis]
		chart.Lines = append(chart.Lines, view.Line{Name: entry.Target, Target: entry.Target, Points: []view.Point{point}})
	}
	return charts
}

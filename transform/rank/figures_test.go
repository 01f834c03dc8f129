package rank

import (
	"testing"

	"benchpub/schemas"
	"benchpub/transform/view"
)

func TestACoarseClockWinsNothingThatItCannotSee(t *testing.T) {
	for _, c := range []struct {
		coarse, fine float64
		text         string
		ranked       bool
	}{{0, 0.0002, "< 1.00 ms", false}, {0.001, 0.0015, "1.00 ms", false}, {0.05, 0.2, "50.0 ms", true}} {
		run := race([]float64{c.coarse}, []float64{c.fine})
		run.Records[0].Values, run.Records[0].Edit().Resolution = schemas.Values{c.coarse}, 0.001
		for cell := range view.NewTable(run).AllCells {
			ratios, _ := Ratios(cell)
			if text := cell.Figures[0].Text("s"); text != c.text || ratios != nil != c.ranked {
				t.Errorf("%v is shown as %q, with the ratios %v", c, text, ratios)
			}
		}
	}
}

func TestACaseWithoutTheTabsParameterIsUnderNoTab(t *testing.T) {
	run := race([]float64{1, 1, 100}, []float64{2, 2, 1})
	run.Manifest.Leaderboard = &schemas.Leaderboard{Tabs: "concurrency"}
	for i := range run.Records {
		if level := i % 3; level < 2 {
			run.Records[i].Params = schemas.Params{}.With("concurrency", level+1)
		}
	}
	boards := Boards(view.NewTable(run))
	for _, board := range boards {
		if len(boards) != 2 || board.Cells != 1 || places(&board) != "1a 2b" {
			t.Errorf("%s ranks %d cells as %s", board.Params, board.Cells, places(&board))
		}
	}
}

func TestAPooledPercentileIsTheFigure(t *testing.T) {
	run := race([]float64{3})
	run.Records[0].Edit().Pooled = new(9.0)
	if figure := view.FigureOf(&run.Records[0]); figure.Value != 9 || figure.High != 9 {
		t.Errorf("%+v", figure)
	}
}

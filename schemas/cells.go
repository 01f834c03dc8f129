package schemas

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// Name spells the cell's case and parameters for people.
func (c *Cell) Name() string {
	if len(c.Params) == 0 {
		return c.Case
	}
	return c.Case + " " + c.Params.String()
}

// Measured reports whether the cell's verdict rests on comparing two measurements.
func (c *Cell) Measured() bool { return c.Method != "" }

// Worsening is the cell's change as the logarithm of a ratio, positive when
// the candidate is worse. It is infinite for a change from or to zero.
func (c *Cell) Worsening() float64 {
	if c.Baseline == nil || c.Candidate == nil || c.DeltaPct == nil && *c.Baseline == *c.Candidate {
		return 0
	}
	change := math.Copysign(math.Inf(1), *c.Candidate-*c.Baseline)
	if c.DeltaPct != nil {
		change = math.Log1p(math.Max(-1, *c.DeltaPct/100))
	}
	if c.Better == Higher {
		return -change
	}
	return change
}

// CellVerdicts lists the verdicts, the most pressing first.
func CellVerdicts() []CellVerdict {
	return []CellVerdict{
		CellDiverged, CellFailed, CellRegressed, CellAccepted, CellSlower, CellFaster, CellInconclusive, CellRemoved,
		CellNotApplicable, CellImproved, CellAdded, CellSkipped, CellTied, CellUnchanged,
	}
}

// WorstFirst returns the cells that keep accepts, the most pressing first.
func (a *Analysis) WorstFirst(keep func(*Cell) bool) []*Cell {
	type ranked struct {
		cell     *Cell
		position int
		class    int
		size     float64
	}
	verdicts, effects := CellVerdicts(), []Verdict{VerdictRegressed, VerdictAdvisory, ""}
	var kept []ranked
	for i := range a.Cells {
		c := &a.Cells[i]
		if !keep(c) {
			continue
		}
		group := slices.Index(effects, c.Effect)
		if c.Context && c.Effect == "" {
			group++
		}
		size := c.Worsening()
		if c.Verdict == CellImproved || c.Verdict == CellFaster {
			size = -size
		}
		kept = append(kept, ranked{c, i, group*len(verdicts) + slices.Index(verdicts, c.Verdict), size})
	}
	slices.SortFunc(kept, func(x, y ranked) int {
		return cmp.Or(x.class-y.class, cmp.Compare(y.size, x.size), x.position-y.position)
	})
	cells := make([]*Cell, len(kept))
	for i := range kept {
		cells[i] = kept[i].cell
	}
	return cells
}

// GatedMetrics spells the metrics that gate: those chosen, or else the first few that some cell gates on.
func (a *Analysis) GatedMetrics() string {
	const most = 8
	var metrics []string
	for i := 0; i < len(a.Cells) && len(metrics) <= most; i++ {
		if c := &a.Cells[i]; !c.Context && !slices.Contains(metrics, c.Metric) {
			metrics = append(metrics, c.Metric)
		}
	}
	if len(metrics) > most {
		metrics[most] = "…"
	}
	return cmp.Or(a.Gate.GatedMetric, strings.Join(metrics, ","))
}

// ByCase splits the cells into those of each case. The parts share the analysis's memory.
func (a *Analysis) ByCase() [][]Cell {
	var cases [][]Cell
	for start, end := 0, 1; start < len(a.Cells); end++ {
		if end == len(a.Cells) || a.Cells[end].Case != a.Cells[start].Case || a.Cells[end].Suite != a.Cells[start].Suite {
			cases, start = append(cases, a.Cells[start:end]), end
		}
	}
	return cases
}

// CaseNotes returns a look-up of the note on a cell's case, zero where it has none.
func (a *Analysis) CaseNotes() func(*Cell) CaseNote {
	notes := make(map[[2]string]CaseNote, len(a.Cases))
	for _, note := range a.Cases {
		notes[[2]string{note.Suite, note.Case}] = note
	}
	return func(c *Cell) CaseNote { return notes[[2]string{c.Suite, c.Case}] }
}

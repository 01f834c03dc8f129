package view

import (
	"slices"
	"strings"

	"benchpub/internal/natural"
	"benchpub/internal/store"
	"benchpub/schemas"
)

// Table is a run's records by case, cell and target, in the order recorded.
type Table struct {
	Manifest *schemas.Manifest
	Targets  []string
	Cases    []*Case
	// Common holds the parameters that every cell has alike, which a page says once.
	Common schemas.Params
}

// Case is the cells of one case.
type Case struct {
	Suite, Name string
	Cells       []Cell
}

// Cell is one parameter set and metric on every target.
type Cell struct {
	// Record describes the cell: it is one of Records, a valid one if any is.
	*schemas.Record
	// Records and Figures follow the table's targets. A record is nil where its target has none.
	Records []*schemas.Record
	Figures []Figure
}

// NewTable arranges a loaded run. The table points into the run's records.
func NewTable(run *store.Run) *Table {
	t := &Table{Manifest: &run.Manifest, Targets: run.Manifest.Labels()}
	column := make(map[string]int, len(t.Targets))
	for i, label := range t.Targets {
		column[label] = i
	}
	type caseKey struct{ suite, name string }
	type cellKey struct {
		of             *Case
		params, metric string
	}
	cases, cells := map[caseKey]*Case{}, map[cellKey]int{}
	var c *Case
	for i := range run.Records {
		record := &run.Records[i]
		if c == nil || c.Name != record.Case || c.Suite != record.Suite {
			c = cases[caseKey{record.Suite, record.Case}]
		}
		if c == nil {
			c = &Case{Suite: record.Suite, Name: record.Case}
			cases[caseKey{record.Suite, record.Case}], t.Cases = c, append(t.Cases, c)
		}
		if i == 0 {
			t.Common = record.Params
		}
		t.Common = Shared(t.Common, record.Params)
		index := len(c.Cells)
		if len(t.Targets) > 1 { // one target's records are all of different cells
			key := cellKey{c, record.Params.Key(), record.Metric}
			if _, known := cells[key]; !known {
				cells[key] = index
			}
			index = cells[key]
		}
		if index == len(c.Cells) {
			c.Cells = append(c.Cells, newCell(record, len(t.Targets)))
		}
		cell := &c.Cells[index]
		cell.Records[column[record.Target]], cell.Figures[column[record.Target]] = record, FigureOf(record)
		if record.OK() && !cell.OK() {
			cell.Record = record
		}
	}
	// A tool that sorts its cases as text has put 64k before 8k.
	if slices.IsSortedFunc(t.Cases, func(a, b *Case) int { return strings.Compare(a.Name, b.Name) }) {
		slices.SortStableFunc(t.Cases, func(a, b *Case) int { return natural.Compare(a.Name, b.Name) })
	}
	return t
}

// Shared returns the parameters that two sets have alike.
func Shared(a, b schemas.Params) schemas.Params {
	lacked := func(p schemas.Param) bool { return !slices.Contains(b, p) }
	if !slices.ContainsFunc(a, lacked) || b.Contains(a) {
		return a
	}
	return slices.DeleteFunc(slices.Clone(a), func(p schemas.Param) bool { return !b.Contains(schemas.Params{p}) })
}

// Telling spells the parameters that are not among the common ones.
func Telling(params, common schemas.Params) string {
	var parts []string
	for _, p := range params {
		if _, isCommon := common.Get(p.Name); !isCommon {
			parts = append(parts, p.Name+"="+p.Text())
		}
	}
	return strings.Join(parts, " ")
}

func newCell(record *schemas.Record, targets int) Cell {
	cell := Cell{record, make([]*schemas.Record, targets), make([]Figure, targets)}
	for i := range cell.Figures {
		cell.Figures[i].Outcome = NotRun
	}
	return cell
}

// AllCells yields the cells of every case.
func (t *Table) AllCells(yield func(*Cell) bool) {
	for _, c := range t.Cases {
		for i := range c.Cells {
			if !yield(&c.Cells[i]) {
				return
			}
		}
	}
}

// Comparable reports whether the cell's figures can be set against each other:
// they have one unit and one basis.
func (c *Cell) Comparable() bool {
	for _, record := range c.Records {
		if record != nil && record.OK() && (record.Unit != c.Unit || record.Detail().Basis != c.Detail().Basis) {
			return false
		}
	}
	return true
}

// ClocksDiffer reports whether a time is within ten steps of a clock that is coarser than another target's. Cut down
// to whole steps, it would win against a time that was truly shorter.
func (c *Cell) ClocksDiffer() bool {
	const fewSteps = 10
	return slices.ContainsFunc(c.Figures, func(coarse Figure) bool {
		finer := func(other Figure) bool { return other.Outcome == Measured && other.Step < coarse.Step }
		return coarse.Step > 0 && coarse.Value < fewSteps*coarse.Step && slices.ContainsFunc(c.Figures, finer)
	})
}

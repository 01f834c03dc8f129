package display

import (
	"fmt"
	"net/url"

	"benchpub/internal/phrase"
	"benchpub/internal/units"
	"benchpub/schemas"
	"benchpub/site/wording"
	"benchpub/transform/rank"
	"benchpub/transform/view"
)

// Results is a table of a run's figures, with a column for each target.
type Results struct {
	Label   string
	Columns []Column
	Rows    []Result
	// Controls lets the page search, sort and page the table.
	Controls bool
	// Many says that the figures have no room for their remarks beside them.
	Many bool
	// Context counts the rows that show only on request.
	Context int
}

// Column is one target's.
type Column struct{ Label, Name, Look string }

// Result is one row.
type Result struct {
	Class string
	Scope Scope
	Case  Link
	// Code is the metric's name in the records, where Metric says it in other words.
	Params, Metric, Code, Remark string
	Figures                      []Figure
}

// Scope is the tab and toggle under which something shows. Empty means any.
type Scope struct{ Tab, Toggle string }

// ScopeOf reads a scope from parameters. A run with no leaderboard has none.
func ScopeOf(params schemas.Params, board *schemas.Leaderboard) (scope Scope) {
	if board == nil {
		return scope
	}
	if p, ok := params.Get(board.Tabs); ok {
		scope.Tab = p.Text()
	}
	if p, ok := params.Get(board.Toggle); ok {
		scope.Toggle = p.Text()
	}
	return scope
}

// Figure is one target's result, or the Gap that stands for it.
type Figure struct {
	Number
	// Column names the target on a narrow screen, which has no columns.
	Column, Heat, Calls, Wobble, Ratio string
	Gap, Flag                          *Pill
	Reason                             string
	Remarks                            []Note
}

// ResultsOptions choose what a table shows.
type ResultsOptions struct {
	// Keep is nil for every cell.
	Keep func(*view.Cell) bool
	// Known are the parameters that the reader has been told, beside those of the whole run.
	Known schemas.Params
	// Controls is as in Results. Linked makes each case lead to a view of it alone.
	Controls, Linked bool
	// Look returns the class of a target's colour.
	Look func(label string) string
}

// fewColumns is the most targets whose figures have room for their remarks beside them.
const fewColumns = 4

// NewResults words a run's cells.
func NewResults(t *view.Table, options ResultsOptions) *Results {
	table := &Results{Label: "Table of results", Controls: options.Controls, Many: len(t.Targets) > fewColumns}
	for _, label := range t.Targets {
		table.Columns = append(table.Columns, Column{label, wording.Column(t, label), options.Look(label)})
	}
	someGate := false
	for cell := range t.AllCells {
		someGate = someGate || cell.Gates()
	}
	var pager Pager
	known := t.Common.Merge(options.Known)
	for cell := range t.AllCells {
		if options.Keep != nil && !options.Keep(cell) {
			continue
		}
		row := newResult(cell, table.Columns)
		row.Params = view.Telling(cell.Params, known)
		if options.Linked {
			row.Case.URL = "?case=" + url.QueryEscape(cell.Case)
		}
		if options.Controls {
			row.Class, row.Scope = pager.Class(someGate && !cell.Gates()), ScopeOf(cell.Params, t.Manifest.Leaderboard)
		}
		table.Rows = append(table.Rows, row)
	}
	table.Context = pager.Context
	return table
}

func newResult(cell *view.Cell, columns []Column) Result {
	row := Result{Case: Link{Text: cell.Case}, Metric: view.Metric(cell.Metric), Figures: make([]Figure, len(columns))}
	if row.Metric != view.Words(cell.Metric) {
		row.Code = cell.Metric
	}
	if cell.IsTimeline() {
		row.Remark = "peak"
	} else if cell.Better == schemas.Higher {
		row.Remark = "higher is better"
	}
	var ratios []float64
	var outcomes []view.Outcome
	if len(columns) > 1 {
		ratios, outcomes = rank.Ratios(cell)
	}
	for i, record := range cell.Records {
		shown, figure := &row.Figures[i], cell.Figures[i]
		if len(columns) > 1 {
			shown.Column = columns[i].Name
		}
		if figure.Outcome != view.Measured {
			shown.Gap = OutcomeSign(figure.Outcome).Pill(string(figure.Outcome))
			if record != nil {
				shown.Reason = phrase.Clip(record.Detail().Reason, longestReason)
			}
			continue
		}
		shown.Number = NewNumber(figure.Text(record.Unit), &figure.Value)
		shown.Wobble, shown.Calls = wording.Wobble(figure, record.Unit), calls(record)
		shown.Remarks = remarks(cell, record, figure, len(columns) > 1 && ratios == nil)
		if ratios != nil && ratios[i] > 0 {
			shown.Heat, shown.Ratio = heat(ratios[i]), rank.Times(ratios[i])
		} else if ratios != nil {
			shown.Flag = OutcomeSign(outcomes[i]).Pill(string(outcomes[i]))
		}
	}
	return row
}

// remarks qualify a figure. Apart says that it has no ratio to the others.
func remarks(cell *view.Cell, record *schemas.Record, figure view.Figure, apart bool) (notes []Note) {
	add := func(tone, message string) { notes = append(notes, Note{Tone: tone, Message: message}) }
	detail := record.Detail()
	if detail.Goal != nil && view.MeetsGoal(record, figure) {
		add("calm", "✓ goal: "+wording.Goal(record))
	} else if detail.Goal != nil {
		add("bad", "✕ misses its goal: "+wording.Goal(record))
	}
	if detail.Reason != "" { // On a measured figure, it names the settings that were chosen for it.
		add("calm", phrase.Clip(detail.Reason, longestReason))
	}
	if failed := detail.Errors + detail.Timeouts; failed > 0 {
		add("calm", phrase.Count(int(failed), "failed call"))
	}
	if apart && !cell.Comparable() {
		add("calm", view.Words(detail.Basis))
	} else if apart && !rank.Agreed(cell) {
		add("calm", "≠ answers differ")
	} else if apart && figure.Step > 0 && cell.ClocksDiffer() {
		add("calm", "clock too coarse to compare")
	}
	return notes
}

// heat shades a figure by how many times worse than the best it is.
func heat(ratio float64) string {
	switch {
	case ratio == 1:
		return "h0"
	case ratio >= 10:
		return "h4"
	case ratio >= 3:
		return "h3"
	case ratio >= 1.5:
		return "h2"
	}
	return ""
}

func calls(record *schemas.Record) string {
	d := record.Extra
	if d == nil || d.Calls == 0 {
		return ""
	}
	text := fmt.Sprintf("%d calls in %s", d.Calls, phrase.Count(len(record.Values), "round"))
	if d.Stddev > 0 {
		spread := units.Format(d.Stddev, record.Unit)
		text += fmt.Sprintf(", σ %s, CV %.0f%%, %d mild and %d severe outliers", spread, 100*d.CV, d.OutliersMild, d.OutliersSevere)
	}
	return text
}

// longestReason is what fits in a table. The records hold all of it.
const longestReason = 300

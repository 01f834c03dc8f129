package page

import (
	"cmp"
	"fmt"
	"html/template"
	"strconv"

	"benchpub/internal/units"
	"benchpub/schemas"
	"benchpub/site/prose"
	"benchpub/site/wording"
	"benchpub/transform/rank"
	"benchpub/transform/view"
)

// fewColumns is the most targets whose figures have room for their remarks beside them.
const fewColumns = 4

// results renders the cells that keep accepts, and counts the context rows
// among them. A table with controls is searched and paged by the script.
func (r *Renderer) results(t *view.Table, keep func(*view.Cell) bool, controls bool) (template.HTML, int) {
	var table rows
	table.Grow(200 * len(t.Cases))
	table.raw(`<div class="sheet" tabindex="0" role="region" aria-label="Table of results"><table class="results`)
	if len(t.Targets) > fewColumns {
		table.raw(" many")
	}
	if table.raw(`"`); controls {
		table.raw(` data-rows=""`)
	}
	table.raw("><thead><tr><th>Case</th><th>Metric</th>")
	for _, target := range t.Targets {
		table.raw(`<th class="n `, r.look(target), `"`).attribute("data-column", target).raw(`><i class="swatch"></i>`).text(wording.Column(t, target)).raw("</th>")
	}
	table.raw("</tr></thead><tbody>")
	notes, headed := wording.CaseNotes(t)
	someGate := false
	for cell := range t.AllCells {
		someGate = someGate || cell.Gates()
	}
	for i, c := range t.Cases {
		first := true
		for j := range c.Cells {
			cell := &c.Cells[j]
			if keep != nil && !keep(cell) {
				continue
			}
			if first && headed {
				writeCase(&table, c, notes[i], len(t.Targets)+2)
			}
			if first = false; !controls {
				table.shown = 0
			}
			table.open(controls && someGate && !cell.Gates()).raw(scope(cell.Params, t.Manifest.Leaderboard), "><th>")
			if headed {
				table.text(cmp.Or(view.Telling(cell.Params, t.Common), c.Name))
			} else {
				table.text(c.Name).small(view.Telling(cell.Params, t.Common))
			}
			writeCell(&table.markup, cell)
		}
	}
	return table.raw("</tbody></table></div>").html(), table.context
}

func writeCase(table *rows, c *view.Case, note wording.CaseNote, columns int) {
	if table.raw(`<tr class="case`); table.shown >= firstRows {
		table.raw(" extra")
	}
	table.raw(`"`).attribute("data-name", c.Name).raw(`><th colspan="`, strconv.Itoa(columns), `">`)
	if !note.Expands() {
		table.text(c.Name).raw("</th></tr>")
		return
	}
	table.raw("<details><summary>").text(c.Name).small(note.Tier).raw("</summary>")
	if note.Explanation != "" {
		table.raw("<p>").text(note.Explanation).raw("</p>")
	} else if note.Markdown != "" {
		table.raw(`<div class="prose">`, prose.HTML(note.Markdown), "</div>")
	}
	if note.Query != "" {
		table.raw("<pre>").text(note.Query).raw("</pre>")
	}
	policy := ""
	for _, fact := range wording.SortedFacts(note.Policy) {
		policy = view.Join(policy, view.Words(fact.Name)+" "+fact.Value)
	}
	table.why(policy).raw("</details></th></tr>")
}

// writeCell finishes a row with its metric and each target's figure.
func writeCell(m *markup, cell *view.Cell) {
	m.raw("</th><td>").text(cell.Metric)
	if cell.IsTimeline() {
		m.small("peak")
	} else if cell.Better == schemas.Higher {
		m.small("higher is better")
	}
	m.raw("</td>")
	var ratios []float64
	var outcomes []view.Outcome
	if len(cell.Records) > 1 {
		ratios, outcomes = rank.Ratios(cell)
	}
	for i, record := range cell.Records {
		figure := cell.Figures[i]
		if figure.Outcome != view.Measured {
			writeGap(m, figure.Outcome, record)
			continue
		}
		m.raw(`<td class="n`)
		if ratios != nil && ratios[i] > 0 {
			m.raw(heat(ratios[i]))
		}
		if m.raw(`"`); record.Extra != nil && record.Extra.Calls > 0 {
			m.attribute("title", calls(record))
		}
		m.raw(">").text(figure.Text(record.Unit)).raw(" <small>").text(wording.Wobble(figure, record.Unit)).raw("</small>")
		if ratios != nil && ratios[i] > 0 {
			m.small(rank.Times(ratios[i]))
		} else if ratios != nil {
			m.raw(" ", string(outcomeSign(outcomes[i]).pill(string(outcomes[i]))))
		} else if len(cell.Records) > 1 {
			m.raw(" <small></small>") // keeps the column's figures in line
		}
		writeRemarks(m, cell, record, figure, len(cell.Records) > 1 && ratios == nil)
		m.raw("</td>")
	}
	m.raw("</tr>")
}

// writeGap writes the cell of a target with no figure. It opens to the reason.
func writeGap(m *markup, outcome view.Outcome, record *schemas.Record) {
	pill := string(outcomeSign(outcome).pill(string(outcome)))
	if record == nil || record.Detail().Reason == "" {
		m.raw(`<td class="n">`, pill, "</td>")
		return
	}
	m.raw(`<td class="n"><details><summary>`, pill, "</summary>").why(clip(record.Detail().Reason)).raw("</details></td>")
}

// writeRemarks adds what qualifies a figure. Apart says that it has no ratio to the others.
func writeRemarks(m *markup, cell *view.Cell, record *schemas.Record, figure view.Figure, apart bool) {
	detail := record.Detail()
	if detail.Goal != nil && view.MeetsGoal(record, figure) {
		m.why("✓ goal: " + wording.Goal(record))
	} else if detail.Goal != nil {
		m.raw(`<small class="why bad toned">✕ misses its goal: `).text(wording.Goal(record)).raw("</small>")
	}
	if failed := detail.Errors + detail.Timeouts; failed > 0 {
		m.why(wording.Count(int(failed), "failed call"))
	}
	if apart && !cell.Comparable() {
		m.why(view.Words(detail.Basis))
	} else if apart && !rank.Agreed(cell) {
		m.why("≠ answers differ")
	} else if apart && figure.Step > 0 && cell.ClocksDiffer() {
		m.why("clock too coarse to compare")
	}
}

// heat shades a figure by how many times worse than the best it is.
func heat(ratio float64) string {
	switch {
	case ratio == 1:
		return " h0"
	case ratio >= 10:
		return " h4"
	case ratio >= 3:
		return " h3"
	case ratio >= 1.5:
		return " h2"
	}
	return ""
}

func calls(record *schemas.Record) string {
	d := record.Extra
	text := fmt.Sprintf("%d calls in %s", d.Calls, wording.Count(len(record.Values), "round"))
	if d.Stddev > 0 {
		text += fmt.Sprintf(", σ %s, CV %.0f%%, %d mild and %d severe outliers", units.Format(d.Stddev, record.Unit), 100*d.CV, d.OutliersMild, d.OutliersSevere)
	}
	return text
}

// clip keeps a reason to what fits in a cell. The records hold all of it.
func clip(text string) string {
	const most = 300
	if letters := []rune(text); len(letters) > most {
		return string(letters[:most]) + "…"
	}
	return text
}

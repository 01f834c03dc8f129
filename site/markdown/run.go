package markdown

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"benchpub/content"
	"benchpub/internal/phrase"
	"benchpub/internal/units"
	"benchpub/schemas"
	"benchpub/site/wording"
	"benchpub/transform/history"
	"benchpub/transform/rank"
	"benchpub/transform/view"
)

// Run renders a run for a README or a release note, in the order of its page.
// Targets may be nil. Image gives the address of a chart's picture; where it is
// nil, there are no charts.
func Run(t *view.Table, targets *schemas.Analysis, image func(*view.Chart) string) string {
	var out strings.Builder
	m := t.Manifest
	var boards []rank.Board
	if !history.IsChange(m) {
		boards = rank.Boards(t)
	}
	headline, lede := wording.RunHeadline(t, rank.Main(t, boards))
	subject := phrase.Join(", ", "Suite "+wording.Suite(m), wording.Moment(m.StartedAt))
	fmt.Fprintf(&out, "# %s\n\n%s\n\n", Escape(headline), Escape(phrase.Join(". ", subject, lede)))
	if targets != nil && wording.OneEngine(m) {
		fmt.Fprintf(&out, "**%s**\n\n", Escape(targets.Headline))
	}
	writeEnvironment(&out, t)
	writeDoubts(&out, t)
	var tradeoffs []*view.Chart
	for i := range boards {
		writeBoard(&out, &boards[i])
		writeWinningSettings(&out, t, &boards[i])
		tradeoffs = append(tradeoffs, boards[i].Tradeoffs()...)
	}
	for _, section := range append(view.Resolve(t, nil), view.Section{Title: rank.TradeoffsTitle, Charts: tradeoffs}) {
		if image != nil && len(section.Charts) > 0 {
			writeCharts(&out, section, image)
		}
	}
	out.WriteString("## Results\n\nEach figure is the median of its rounds, and ± spans the middle 80% of them or, " +
		"with one round, its source's own interval.\n\n")
	writeCells(&out, t, true, "")
	writeCells(&out, t, false, "Context metrics")
	writeCases(&out, t)
	return strings.TrimSpace(out.String()) + "\n"
}

func header(left int, names ...string) string {
	return Row(names...) + "|" + strings.Repeat("---|", left) + strings.Repeat("--:|", len(names)-left) + "\n"
}

func escapeAll(texts []string) []string {
	escaped := make([]string, len(texts))
	for i, text := range texts {
		escaped[i] = Escape(text)
	}
	return escaped
}

func writeEnvironment(out *strings.Builder, t *view.Table) {
	m := t.Manifest
	out.WriteString("## Environment\n\n")
	for _, fact := range append(wording.Environment(t), wording.Facts(wording.Fact{Name: "Commit", Value: m.Commit})...) {
		fmt.Fprintf(out, "- %s: %s\n", fact.Name, Escape(fact.Value))
	}
	if columns, values := wording.Engines(m); len(columns) > 0 {
		out.WriteString("\n" + header(len(columns)+1, append([]string{"Target"}, escapeAll(columns)...)...))
		for i, target := range m.Targets {
			out.WriteString(Row(escapeAll(append([]string{target.Label}, values[i]...))...))
		}
	}
	writeSettings(out, m.Targets)
}

// writeSettings tabulates the settings in which the targets differ, folded if they are many.
func writeSettings(out *strings.Builder, targets []schemas.Target) {
	const mostUnfolded = 12
	names := []string{"Setting"}
	for _, target := range targets {
		names = append(names, target.Label)
	}
	var rows []string
	for _, row := range wording.DifferingSettings(targets) {
		rows = append(rows, Row(escapeAll(row)...))
	}
	table := header(len(names), escapeAll(names)...) + strings.Join(rows, "")
	if len(rows) > mostUnfolded {
		fmt.Fprintf(out, "\n<details><summary>%d settings differ</summary>\n\n%s\n</details>\n", len(rows), table)
	} else if len(rows) > 0 {
		out.WriteString("\nThe settings that differ:\n\n" + table)
	}
}

func writeDoubts(out *strings.Builder, t *view.Table) {
	out.WriteString("\n## Validity\n\n")
	findings := wording.Findings(t)
	if len(findings) == 0 {
		out.WriteString(wording.NoFindings + "\n")
	}
	for _, finding := range findings {
		out.WriteString("- ")
		if finding.Severe {
			out.WriteString("**Severe:** ")
		}
		out.WriteString(Escape(phrase.Join(": ", view.Join(finding.Target, finding.Case), finding.Message)) + "\n")
	}
	out.WriteString("\n")
	if len(t.Manifest.Notes)+len(t.Manifest.References) > 0 {
		out.WriteString("## Known asymmetries\n\n")
	}
	for _, name := range t.Manifest.Notes {
		if note, found := content.Note(name); found {
			// Its headings go two levels down, under this one.
			out.WriteString(strings.TrimSpace(strings.ReplaceAll("\n"+note, "\n#", "\n###")) + "\n\n")
		}
	}
	for _, reference := range t.Manifest.References {
		out.WriteString("Published elsewhere, " + Escape(reference.Label+": "+wording.Reference(reference)) + "\n\n")
	}
}

func writeBoard(out *strings.Builder, board *rank.Board) {
	fmt.Fprintf(out, "## %s\n\n", Escape(view.Join("Leaderboard", board.Params.String())))
	names := []string{"Rank", "Target", "Completed", "Score", "Peak memory"}
	if !slices.ContainsFunc(board.Entries, func(entry rank.Entry) bool { return entry.Memory.Value > 0 }) {
		names = names[:len(names)-1]
	}
	out.WriteString(header(3, names...))
	for _, entry := range board.Entries {
		completed, memory := fmt.Sprintf("%d of %d", entry.Completed, board.Cells), wording.None
		for _, outcome := range slices.Sorted(maps.Keys(entry.Gaps)) {
			completed += ", " + strconv.Itoa(entry.Gaps[outcome]) + " " + string(outcome)
		}
		if entry.Memory.Value > 0 {
			memory = view.Join(units.Format(entry.Memory.Value, entry.Memory.Unit), view.Words(entry.Memory.Basis))
		}
		cells := []string{wording.Place(entry), Escape(entry.Target), completed, wording.Score(entry.Score), Escape(memory)}
		out.WriteString(Row(cells[:len(names)]...))
	}
	out.WriteString("\n")
}

// writeWinningSettings lists a board's figures that were each chosen from several settings, which their reasons name.
func writeWinningSettings(out *strings.Builder, t *view.Table, board *rank.Board) {
	var rows strings.Builder
	for cell := range t.AllCells {
		if !slices.Contains(board.Metrics, cell.Metric) || !cell.Params.Contains(board.Params) || !cell.OK() || cell.Detail().Reason == "" {
			continue
		}
		row := []string{Escape(phrase.Join(" ", cell.Metric, view.Telling(cell.Params, t.Common.Merge(board.Params))))}
		for i, figure := range cell.Figures {
			text := Escape(figureText(cell.Records[i], figure))
			if cell.Records[i] != nil {
				text += small(cell.Records[i].Detail().Reason, proseLength)
			}
			row = append(row, text)
		}
		rows.WriteString(Row(row...))
	}
	if rows.Len() > 0 {
		out.WriteString(header(1, escapeAll(append([]string{"Ranked"}, t.Targets...))...) + rows.String() + "\n")
	}
}

func writeCharts(out *strings.Builder, section view.Section, image func(*view.Chart) string) {
	fmt.Fprintf(out, "## %s\n\n", Escape(cmp.Or(section.Title, "Charts")))
	for i, chart := range section.Charts {
		if chart.Caption != "" && (i == 0 || chart.Caption != section.Charts[i-1].Caption) {
			out.WriteString(Escape(chart.Caption) + "\n\n")
		}
		fmt.Fprintf(out, "![%s](%s)\n\n", Escape(view.Join(chart.Title, chart.Subject)), image(chart))
	}
}

// writeCells tabulates the cells that gate, or the others, folded under a summary if there is one.
func writeCells(out *strings.Builder, t *view.Table, gating bool, summary string) {
	var rows strings.Builder
	for cell := range t.AllCells {
		if cell.Gates() != gating {
			continue
		}
		texts := []string{phrase.Join(" ", cell.Case, view.Telling(cell.Params, t.Common)), cell.Metric}
		if cell.IsTimeline() {
			texts[1] += " (peak)"
		}
		for i, figure := range cell.Figures {
			texts = append(texts, figureText(cell.Records[i], figure))
		}
		rows.WriteString(Row(escapeAll(texts)...))
	}
	if rows.Len() == 0 {
		return
	}
	names := []string{"Case", "Metric"}
	for _, target := range t.Targets {
		names = append(names, Escape(wording.Column(t, target)))
	}
	table := header(2, names...) + rows.String()
	if summary != "" {
		table = "<details><summary>" + summary + "</summary>\n\n" + table + "\n</details>\n"
	}
	out.WriteString(table + "\n")
}

func figureText(record *schemas.Record, figure view.Figure) string {
	if figure.Outcome != view.Measured {
		return string(figure.Outcome)
	}
	text := phrase.Join(" ", figure.Text(record.Unit), wording.Wobble(figure, record.Unit))
	switch {
	case record.Detail().Goal == nil:
		return text
	case view.MeetsGoal(record, figure):
		return text + ", meets " + wording.Goal(record)
	}
	return text + ", misses " + wording.Goal(record)
}

func writeCases(out *strings.Builder, t *view.Table) {
	notes, some := wording.CaseNotes(t)
	if !some {
		return
	}
	out.WriteString("## Cases\n\n")
	for i, note := range notes {
		if !note.Expands() {
			continue
		}
		fmt.Fprintf(out, "<details><summary>%s</summary>\n\n%s\n\n", Escape(t.Cases[i].Name), cmp.Or(note.Markdown, Escape(note.Explanation)))
		if note.Query != "" {
			out.WriteString(Preformatted(note.Query) + "\n\n")
		}
		out.WriteString("</details>\n\n")
	}
}

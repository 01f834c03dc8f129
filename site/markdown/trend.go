package markdown

import (
	"fmt"
	"slices"
	"strings"

	"benchpub/schemas"
	"benchpub/site/wording"
)

// Trend renders a trend report.
func Trend(t *schemas.Trend) string {
	var out strings.Builder
	fmt.Fprintf(&out, "## Trends\n\n%s\n", Escape(wording.TrendHeadline(t)))
	for _, warning := range t.Warnings {
		fmt.Fprintf(&out, "\n> %s\n", Escape(warning))
	}
	for _, table := range wording.TrendTables(t) {
		fmt.Fprintf(&out, "\n### %s\n\n%s%s", table.Title, Row(table.Header...), Row(slices.Repeat([]string{"---"}, len(table.Header))...))
		for i, row := range table.Rows {
			for column := range row {
				row[column] = Escape(row[column])
			}
			row[len(row)-1] = link(row[len(row)-1], table.Links[i], row[len(row)-1])
			out.WriteString(Row(row...))
		}
	}
	if commands := wording.BisectCommands(t); len(commands) > 0 {
		fmt.Fprintf(&out, "\nTo find the commit behind a step:\n\n%s\n", Preformatted(strings.Join(commands, "\n")))
	}
	return out.String()
}

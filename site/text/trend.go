package text

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"benchpub/schemas"
	"benchpub/site/wording"
)

// Trend writes a trend report, with its summary last.
func Trend(w io.Writer, t *schemas.Trend) error {
	out := bufio.NewWriter(w)
	for _, part := range wording.TrendTables(t) {
		fmt.Fprintf(out, "%s\n\n", part.Title)
		table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
		for _, row := range append([][]string{part.Header}, part.Rows...) {
			for i := range row {
				row[i] = Printable(row[i])
			}
			fmt.Fprintln(table, strings.Join(row, "\t"))
		}
		_ = table.Flush() // out keeps the error
		fmt.Fprintln(out)
	}
	if commands := wording.BisectCommands(t); len(commands) > 0 {
		fmt.Fprint(out, "To find the commit behind a step:\n\n")
		for _, command := range commands {
			fmt.Fprintln(out, "  "+Printable(command))
		}
		fmt.Fprintln(out)
	}
	fmt.Fprintln(out, Printable(wording.TrendHeadline(t)))
	return out.Flush()
}

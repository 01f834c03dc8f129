package text

import (
	"fmt"
	"io"
	"text/tabwriter"

	"benchpub/internal/phrase"
	"benchpub/schemas"
	"benchpub/site/wording"
)

// writeCauses names the functions that grew.
func writeCauses(out io.Writer, a *schemas.Analysis) {
	const mostCauses = 5
	cells := wording.Profiled(a)
	for _, c := range cells {
		causes := wording.Causes(c, mostCauses)
		if len(causes) == 0 {
			continue
		}
		benchmark := phrase.Shorten(wording.NewTable(a).Name(c), longestName)
		fmt.Fprintf(out, "\nWhere %s grew, in %s:\n", Printable(benchmark), wording.ProfileSubject(c))
		writer := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
		for _, f := range causes {
			name, place := Printable(phrase.Shorten(f.Function, longestName)), Printable(phrase.Shorten(f.Place, longestName))
			if f.InLibraries {
				name += ", " + wording.InLibraries
			}
			if f.Changed {
				place += " (" + wording.Changed + ")"
			}
			fmt.Fprintf(writer, "  %s\t%s → %s\t%s\t%s\n", f.Growth, f.Before, f.After, name, place)
		}
		_ = writer.Flush() // out keeps the error
	}
	for _, note := range wording.ProfileNotes(a, cells) {
		fmt.Fprintln(out, "\n"+Printable(note))
	}
}

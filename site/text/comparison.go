// Package text renders analyses for a terminal or a log.
package text

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"unicode"

	"benchpub/internal/phrase"
	"benchpub/internal/units"
	"benchpub/schemas"
	"benchpub/site/wording"
)

// screenRows is the most rows after which the first line is still in view.
const screenRows = 20

// Options choose what a comparison shows.
type Options struct {
	// All lists every cell, context included.
	All bool
	// Again is the command to which --all can be added, where the reader's own would measure everything again.
	Again string
	// OmitWarnings is for a reader who has just seen them.
	OmitWarnings bool
}

// Comparison writes an analysis: its verdict, the rows that matter, and how to see it again.
func Comparison(w io.Writer, a *schemas.Analysis, options Options) error {
	out := bufio.NewWriter(w)
	fmt.Fprintln(out, Printable(a.Headline))
	if a.OtherCPU {
		fmt.Fprintln(out, wording.OtherCPU(a))
	}
	// With nothing gated, the context is all there is to see.
	all := options.All || len(a.Counts) == 0
	var cells []*schemas.Cell
	if a.Verdict != schemas.VerdictNotComparable || options.All {
		cells = a.WorstFirst(func(c *schemas.Cell) bool { return all || wording.Matters(a, c) })
	}
	if len(cells) > 0 {
		writeCells(out, a, cells, all)
		writeCauses(out, a)
	}
	fmt.Fprintln(out)
	before, after := wording.SideTitles(a)
	baseline, candidate := wording.SideLines(a)
	width := max(len(before), len(after)) + len(":")
	fmt.Fprintf(out, "%-*s %s\n", width, before+":", Printable(baseline))
	fmt.Fprintf(out, "%-*s %s\n", width, after+":", Printable(candidate))
	if settings := wording.SettingsThatDiffer(a); settings != "" {
		fmt.Fprintln(out, Printable("Settings that differ: "+phrase.Shorten(settings, longestName)))
	}
	if !options.OmitWarnings {
		for _, warning := range a.Warnings {
			fmt.Fprintln(out, "warning:", Printable(warning))
		}
	}
	if elapsed := wording.Elapsed(a); elapsed != "" {
		fmt.Fprintln(out, "Measuring and reporting took", elapsed+".")
	}
	if a.Reproduce != "" && a.Verdict != schemas.VerdictPass {
		fmt.Fprintln(out, "To measure it again:", Printable(a.Reproduce))
	}
	if trailers := wording.ToAccept(a); len(trailers) > 0 {
		fmt.Fprintln(out, "If it is intended, put this in a commit's message:")
		for _, trailer := range trailers {
			fmt.Fprintln(out, "  "+Printable(trailer))
		}
	}
	if hidden := len(a.Cells) - len(cells); hidden > 0 && a.Verdict != schemas.VerdictNotComparable && !wording.SameCode(a) {
		fmt.Fprintln(out, howToListAll(hidden, options.Again))
	}
	if len(cells) > screenRows {
		fmt.Fprintln(out, "\n"+Printable(a.Headline))
	}
	return out.Flush()
}

func howToListAll(hidden int, again string) string {
	if again == "" {
		return fmt.Sprintf("Add --all for the %s not listed.", phrase.Count(hidden, "result"))
	}
	return fmt.Sprintf("For the %s not listed: %s --all", phrase.Count(hidden, "result"), Printable(again))
}

func writeCells(out io.Writer, a *schemas.Analysis, cells []*schemas.Cell, withMeans bool) {
	fmt.Fprintln(out)
	writer, table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0), wording.NewTable(a)
	row := func(columns ...string) {
		for i := range columns {
			columns[i] = Printable(phrase.Shorten(columns[i], longestName))
		}
		fmt.Fprintln(writer, strings.Join(columns, "\t"))
	}
	row(table.Heading()...)
	var notes []string
	numbers := map[string]int{}
	for _, c := range cells {
		short := *c
		short.Case = phrase.Shorten(c.Case, longestCase)
		columns := table.Row(&short)
		if c.Reason != "" {
			if numbers[c.Reason] == 0 {
				notes = append(notes, c.Reason)
				numbers[c.Reason] = len(notes)
			}
			columns[len(columns)-1] += fmt.Sprintf(" [%d]", numbers[c.Reason])
		}
		row(columns...)
	}
	for i := 0; withMeans && i < len(a.Geomeans); i++ {
		m := a.Geomeans[i]
		row(phrase.Join(": ", wording.Target(a, m.CandidateTarget), fmt.Sprintf("geomean of %d", m.Cells)), m.Metric,
			units.Format(m.Baseline, m.Unit), units.Format(m.Candidate, m.Unit), units.FormatChange(m.DeltaPct))
	}
	_ = writer.Flush() // out keeps the error
	for i, note := range notes {
		fmt.Fprintf(out, "[%d] %s\n", i+1, Printable(note))
	}
}

// A name has room beyond its case for every parameter, since any one may be what tells two rows apart.
const longestCase, longestName = 120, 400

// Printable keeps users' text from steering a terminal, or a CI runner, for which a line that begins with two colons is a command.
func Printable(text string) string {
	if rest, found := strings.CutPrefix(strings.TrimSpace(text), "::"); found {
		text = "∷" + rest
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}

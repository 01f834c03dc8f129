// Package text renders analyses for a terminal or a log.
package text

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"unicode"

	"benchpub/internal/units"
	"benchpub/schemas"
	"benchpub/site/wording"
)

// mostQuietRows is the most unchanged or undecided cells that are listed unasked.
const mostQuietRows = 200

// Options choose what a comparison shows.
type Options struct {
	// All lists every cell, context included.
	All bool
	// OmitWarnings is for a reader who has just seen them.
	OmitWarnings bool
}

// Comparison writes an analysis, with its verdict last, where a terminal leaves it in view.
func Comparison(w io.Writer, a *schemas.Analysis, options Options) error {
	out := bufio.NewWriter(w)
	if a.OtherCPU {
		fmt.Fprintln(out, wording.OtherCPU(a))
	}
	fmt.Fprintln(out, Printable("baseline:  "+wording.Join(" · ", append([]string{a.Baseline.Label}, wording.Side(&a.Baseline)...)...)))
	fmt.Fprintln(out, Printable("candidate: "+wording.Join(" · ", append([]string{a.Candidate.Label}, wording.Side(&a.Candidate)...)...)))
	if a.Verdict != schemas.VerdictNotComparable {
		writeCells(out, a, options.All)
	}
	fmt.Fprintln(out)
	if !options.OmitWarnings {
		for _, warning := range a.Warnings {
			fmt.Fprintln(out, "warning:", Printable(warning))
		}
	}
	if elapsed := wording.Elapsed(a); elapsed != "" {
		fmt.Fprintln(out, "Measuring and reporting took", elapsed+".")
	}
	fmt.Fprintln(out, Printable(a.Headline))
	return out.Flush()
}

func writeCells(out io.Writer, a *schemas.Analysis, all bool) {
	quiet := !all && a.Counts[schemas.CellUnchanged]+a.Counts[schemas.CellInconclusive] > mostQuietRows
	// With nothing gated, the context is all there is to see.
	all = all || len(a.Counts) == 0
	cells := a.WorstFirst(func(c *schemas.Cell) bool {
		return all || !c.Context && (!quiet || !isQuiet(c))
	})
	fmt.Fprintln(out)
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	row := func(columns ...string) {
		for i := range columns {
			columns[i] = Printable(columns[i])
		}
		fmt.Fprintln(table, strings.Join(columns, "\t"))
	}
	row("case", "metric", "baseline", "candidate", "change", fmt.Sprintf("%g%% interval", a.ConfidencePct), "budget", "verdict")
	var notes []string
	numbers := map[string]int{}
	for _, c := range cells {
		verdict := wording.CellVerdict(c)
		if c.Context {
			verdict += " (context)"
		}
		if c.Reason != "" {
			if numbers[c.Reason] == 0 {
				notes = append(notes, c.Reason)
				numbers[c.Reason] = len(notes)
			}
			verdict += fmt.Sprintf(" [%d]", numbers[c.Reason])
		}
		name := wording.Join(": ", wording.Target(a, cmp.Or(c.CandidateTarget, c.BaselineTarget)), c.Name())
		row(shorten(name), c.Metric, wording.Value(c.Baseline, c.Unit), wording.Value(c.Candidate, c.Unit),
			wording.Change(c), wording.Interval(c), wording.Guard(c), verdict)
	}
	for _, m := range a.Geomeans {
		row(wording.Join(": ", wording.Target(a, m.CandidateTarget), fmt.Sprintf("geomean of %d", m.Cells)), m.Metric,
			units.Format(m.Baseline, m.Unit), units.Format(m.Candidate, m.Unit), units.FormatChange(m.DeltaPct))
	}
	_ = table.Flush() // out keeps the error
	fmt.Fprintln(out)
	for i, note := range notes {
		fmt.Fprintf(out, "[%d] %s\n", i+1, Printable(note))
	}
	tally := "Gated cells: " + cmp.Or(wording.Counts(a.Counts), "none") + "."
	if hidden := len(a.Cells) - len(cells); hidden > 0 {
		tally += fmt.Sprintf(" Add --all for the %d not listed, context included.", hidden)
	}
	fmt.Fprintln(out, tally)
}

func isQuiet(c *schemas.Cell) bool {
	return c.Verdict == schemas.CellUnchanged || c.Verdict == schemas.CellInconclusive && c.Effect == ""
}

// shorten cuts the middle of a long name, which would pad every other row to its width.
func shorten(name string) string {
	const most = 120
	if len(name) <= most {
		return name
	}
	runes := []rune(name)
	if len(runes) <= most {
		return name
	}
	return string(slices.Concat(runes[:most/3], []rune("…"), runes[len(runes)-2*most/3:]))
}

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

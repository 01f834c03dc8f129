package markdown

import (
	"fmt"
	"strings"

	"benchpub/schemas"
	"benchpub/site/wording"
)

// The most rows of a case's brief and full sections.
const briefRows, fullRows = 12, 400

// section is the collapsed part of a report that holds one case.
type section struct {
	cells []schemas.Cell
	worst *schemas.Cell
	text  string
	full  bool
}

func (s *section) notable() bool {
	return s.worst.Effect != "" || s.worst.Verdict == schemas.CellImproved && !s.worst.Context
}

// cases returns as much of each case as there is room for. Those that fail the comparison come
// first, in brief and then in full, then those with another finding; the rest get what is left.
func (r *report) cases() string {
	const heading, wrapping = "### Cases\n\nUnder each value: n / σ / CV within its run.\n\n", 120
	sections := r.sections()
	if len(sections) == 0 || r.fit("the cases", heading+strings.Repeat(" ", wrapping)) == "" {
		return ""
	}
	notable, quiet := leading(sections, (*section).notable)
	failing, doubtful := leading(notable, func(s *section) bool { return s.worst.Effect == schemas.VerdictRegressed })
	noteOn := r.CaseNotes()
	for _, group := range [][]section{failing, doubtful, quiet} {
		if !r.grow(group, noteOn, false) {
			break
		}
		r.grow(group, noteOn, true)
	}
	text, _ := r.joinSections("cases with findings", notable)
	rest, shown := r.joinSections("cases without findings", quiet)
	if shown > 0 && len(sections) > otherRows {
		rest = fmt.Sprintf("<details><summary>Cases without findings (%d)</summary>\n\n%s</details>\n\n", shown, rest)
	}
	if text+rest == "" {
		return ""
	}
	return heading + text + rest
}

// leading splits off the first sections that are of a kind.
func leading(sections []section, is func(*section) bool) (these, rest []section) {
	end := 0
	for end < len(sections) && is(&sections[end]) {
		end++
	}
	return sections[:end], sections[end:]
}

// sections orders the cases by their worst cells, those with a finding first.
func (r *report) sections() []section {
	cases := r.ByCase()
	owner := make(map[*schemas.Cell]int, len(r.Cells))
	for i, cells := range cases {
		for j := range cells {
			owner[&cells[j]] = i
		}
	}
	var notable, quiet []section
	for _, cell := range r.WorstFirst(func(*schemas.Cell) bool { return true }) {
		cells := &cases[owner[cell]]
		if s := (section{cells: *cells, worst: cell}); *cells != nil && s.notable() {
			notable = append(notable, s)
		} else if *cells != nil {
			quiet = append(quiet, s)
		}
		*cells = nil
	}
	return append(notable, quiet...)
}

// grow writes sections in brief or in full until the room runs out, and reports whether it lasted.
func (r *report) grow(sections []section, noteOn func(*schemas.Cell) schemas.CaseNote, full bool) bool {
	for i := range sections {
		s := &sections[i]
		text := r.section(s, noteOn(s.worst), full)
		if !r.take(len(text) - len(s.text)) {
			return false
		}
		s.text, s.full = text, full
	}
	return true
}

func (r *report) joinSections(what string, sections []section) (text string, shown int) {
	var out strings.Builder
	brief := 0
	for _, s := range sections {
		if out.WriteString(s.text); s.text != "" {
			shown++
			if !s.full {
				brief++
			}
		}
	}
	if brief > 0 {
		r.dropped = append(r.dropped, fmt.Sprintf("the spread, context and queries of %d %s", brief, what))
	}
	if shown < len(sections) {
		r.dropped = append(r.dropped, fmt.Sprintf("all of %d %s", len(sections)-shown, what))
	}
	return out.String(), shown
}

func (r *report) section(s *section, note schemas.CaseNote, full bool) string {
	var out strings.Builder
	gist := wording.Verdict(s.worst.Verdict)
	if s.worst.Context {
		gist = "context"
	} else if s.worst.Measured() {
		gist += ", " + s.worst.Metric + " " + wording.Change(s.worst)
	}
	fmt.Fprintf(&out, "<details><summary>%s <b>%s</b> · %s</summary>\n\n", icon(s.worst), Clip(s.worst.Case, nameLength), Clip(wording.Join(" · ", gist, note.Tier), nameLength))
	gated := (&schemas.Analysis{Cells: s.cells}).WorstFirst(func(c *schemas.Cell) bool { return !c.Context })
	most := briefRows
	if full {
		most = fullRows
	}
	r.writeRows(&out, gated, most, full)
	if full {
		r.writeContext(&out, s.cells)
		if note.Query != "" {
			out.WriteString("Example query:\n\n" + Preformatted(clip(note.Query, queryLength)) + "\n\n")
		}
	}
	return out.String() + "</details>\n\n"
}

func (r *report) writeRows(out *strings.Builder, cells []*schemas.Cell, most int, withSpread bool) {
	if len(cells) == 0 {
		return
	}
	out.WriteString(r.header("Cell"))
	for _, c := range cells[:min(len(cells), most)] {
		var spread func(schemas.Spread) string
		if withSpread {
			spread = func(s schemas.Spread) string { return small(wording.Spread(s, c.Unit), nameLength) }
		}
		name := Clip(wording.Join(": ", r.target(c), c.Metric), nameLength) + small(c.Params.String(), proseLength)
		out.WriteString(Row(append([]string{name}, figures(c, spread)...)...))
	}
	if len(cells) > most {
		fmt.Fprintf(out, "\n… and %d more.\n", len(cells)-most)
	}
	out.WriteString("\n")
}

// writeContext lists what is not gated, such as tails and throughput, on a line for each parameter set.
func (r *report) writeContext(out *strings.Builder, cells []schemas.Cell) {
	var names []string
	lines := map[string][]string{}
	for i := range cells {
		c := &cells[i]
		if !c.Context || c.Baseline == nil && c.Candidate == nil {
			continue
		}
		name := wording.Join(" ", r.target(c), c.Params.String())
		if lines[name] == nil {
			names = append(names, name)
		}
		item := fmt.Sprintf("%s %s → %s", c.Metric, wording.Value(c.Baseline, c.Unit), wording.Value(c.Candidate, c.Unit))
		if c.DeltaPct != nil {
			item += " (" + wording.Change(c) + ")"
		}
		lines[name] = append(lines[name], Clip(item, nameLength))
	}
	if len(names) == 0 {
		return
	}
	out.WriteString("Context, not gated:\n\n")
	for _, name := range names {
		out.WriteString("- <sub>" + wording.Join(": ", Clip(name, proseLength), strings.Join(lines[name], " · ")) + "</sub>\n")
	}
	out.WriteString("\n")
}

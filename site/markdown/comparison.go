package markdown

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"benchpub/internal/units"
	"benchpub/schemas"
	"benchpub/site/wording"
)

// MaxBytes fits a pull request's comment, its description and a check's output.
const MaxBytes = 65_535

// The most characters of users' text that are shown, and the most rows of the opening tables.
const (
	nameLength   = 160
	shortLength  = 60
	proseLength  = 400
	queryLength  = 600
	offenderRows = 20
	otherRows    = 10
	listedRules  = 40
)

// Options fit a comparison to the place where it is posted.
type Options struct {
	// MaxBytes lowers or raises the limit on size from MaxBytes.
	MaxBytes int
	// ReportURL is the web address of the full report.
	ReportURL string
}

// report is a comparison being fitted into a limit.
type report struct {
	*schemas.Analysis
	// room is the number of bytes still free.
	room int
	// dropped names what was left out.
	dropped []string
}

// Comparison renders an analysis for a pull request, always within the limit:
// the least important detail is dropped first, and a last line says so. The
// analysis may be untrusted.
func Comparison(a *schemas.Analysis, options Options) string {
	const lastLine = 400
	limit := cmp.Or(options.MaxBytes, MaxBytes)
	fullReport := reportLink(options.ReportURL)
	r := &report{Analysis: a, room: limit - lastLine}
	title := r.fit("the title", r.title())
	headline := r.fit("the headline", r.headline())
	fullReport = r.fit("the link", fullReport)
	var offenders, doubts, gains, means, cases string
	comparable := a.Verdict != schemas.VerdictNotComparable
	if comparable {
		offenders = r.cellTable("Worst offenders", offenderRows, func(c *schemas.Cell) bool { return c.Effect == schemas.VerdictRegressed })
	}
	warnings := r.warnings()
	sides := r.fit("the sides", r.sides())
	rules := r.thresholds()
	if comparable {
		offenders += r.cellTable("Rivals", offenderRows, func(c *schemas.Cell) bool {
			return !c.Context && (c.Verdict == schemas.CellFaster || c.Verdict == schemas.CellSlower || c.Verdict == schemas.CellTied)
		})
		doubts = r.cellTable("Undecided", otherRows, func(c *schemas.Cell) bool { return c.Effect == schemas.VerdictAdvisory })
		gains = r.cellTable("Improved", otherRows, func(c *schemas.Cell) bool { return !c.Context && c.Verdict == schemas.CellImproved })
		means = r.geomeans()
		cases = r.cases()
	}
	text := title + headline + fullReport + offenders + warnings + doubts + gains + means + sides + rules + cases
	if len(r.dropped) > 0 {
		note := fmt.Sprintf("Left out to keep this report short: %s. `benchpub compare --format html` and `--cells` hold everything.\n", clip(strings.Join(r.dropped, "; "), lastLine-120))
		if len(text)+len(note) <= limit {
			text += note
		}
	}
	return text
}

// take claims room for some text, if there is enough.
func (r *report) take(bytes int) bool {
	if bytes > r.room {
		return false
	}
	r.room -= bytes
	return true
}

func (r *report) fit(what, text string) string {
	if r.take(len(text)) {
		return text
	}
	r.dropped = append(r.dropped, what)
	return ""
}

// list returns a heading and as many of count lines as there is room for, up to most.
func (r *report) list(what, heading string, count, most int, line func(int) string) string {
	const more = 40
	if count == 0 || r.fit(what, heading+strings.Repeat(" ", more)) == "" {
		return ""
	}
	text, shown := heading, 0
	for ; shown < min(count, most); shown++ {
		next := line(shown)
		if !r.take(len(next)) {
			r.dropped = append(r.dropped, "some of "+what)
			break
		}
		text += next
	}
	if shown < count {
		text += fmt.Sprintf("\n… and %d more.\n", count-shown)
	}
	return text + "\n"
}

func (r *report) title() string {
	icon := "⚠️"
	switch r.Verdict {
	case schemas.VerdictPass:
		icon = "🟢"
	case schemas.VerdictRegressed:
		icon = "🔴"
	case schemas.VerdictNotComparable:
		icon = "⛔"
	}
	title := fmt.Sprintf("## %s Benchmarks: %s against %s", icon, Clip(r.Candidate.Label, shortLength), Clip(r.Baseline.Label, shortLength))
	if r.OtherCPU {
		title += ", on different CPUs"
	}
	return title + "\n\n"
}

func (r *report) headline() string {
	verdict, reason, _ := strings.Cut(r.Headline, ": ")
	return "**" + Clip(cmp.Or(verdict, string(r.Verdict)), shortLength) + "**: " + Clip(reason, 2*proseLength) + "\n\n"
}

func reportLink(address string) string {
	if linked := link("Full report", address, ""); linked != "" {
		return linked + "\n\n"
	}
	return ""
}

func icon(c *schemas.Cell) string {
	switch {
	case c.Effect == schemas.VerdictRegressed:
		return "🔴"
	case c.Effect == schemas.VerdictAdvisory:
		return "⚠️"
	case c.Verdict == schemas.CellImproved && !c.Context:
		return "🚀"
	case c.Verdict == schemas.CellUnchanged && !c.Context:
		return "🟢"
	case c.Verdict == schemas.CellSkipped:
		return "⏭️"
	}
	return "⚪"
}

func (r *report) header(first ...string) string {
	titles := append(first, "Baseline", "Candidate", "Δ", fmt.Sprintf("%.4g%% interval", r.ConfidencePct), "Guard", "Verdict")
	return Row(titles...) + "|" + strings.Repeat(":--|", len(first)) + "--:|--:|--:|--:|--:|:--|\n"
}

// figures gives the columns that every table of cells ends with.
func figures(c *schemas.Cell, under func(schemas.Spread) string) []string {
	change, verdict := Escape(wording.Change(c)), icon(c)+" "+Clip(wording.CellVerdict(c), shortLength)
	if c.Verdict == schemas.CellRegressed || c.Verdict == schemas.CellImproved {
		change = "**" + change + "**"
	}
	if under != nil || c.Guard != nil && c.Guard.Floor > 0 {
		change += small(wording.Difference(c), shortLength)
	}
	before, after := Clip(wording.Value(c.Baseline, c.Unit), shortLength), Clip(wording.Value(c.Candidate, c.Unit), shortLength)
	if under != nil {
		before, after = before+under(c.BaselineSpread), after+under(c.CandidateSpread)
	}
	return []string{before, after, change, Escape(wording.Interval(c)), Clip(wording.Guard(c), nameLength), verdict + small(c.Reason, proseLength)}
}

// small returns a second, smaller line for a table's cell.
func small(text string, characters int) string {
	if text == "" || text == wording.None {
		return ""
	}
	return "<br><sub>" + Clip(text, characters) + "</sub>"
}

func (r *report) target(c *schemas.Cell) string {
	return wording.Target(r.Analysis, cmp.Or(c.CandidateTarget, c.BaselineTarget))
}

func (r *report) cellTable(title string, most int, keep func(*schemas.Cell) bool) string {
	cells := r.WorstFirst(keep)
	heading := "### " + title + "\n\n" + r.header("Case", "Metric")
	return r.list("the table \""+title+"\"", heading, len(cells), most, func(i int) string {
		c := cells[i]
		name := Clip(wording.Join(": ", r.target(c), c.Case), nameLength) + small(c.Params.String(), nameLength)
		return Row(append([]string{name, Clip(c.Metric, shortLength)}, figures(c, nil)...)...)
	})
}

func (r *report) warnings() string {
	return r.list("the warnings", "### Warnings\n\n", len(r.Warnings), offenderRows, func(i int) string {
		return "- " + Clip(r.Warnings[i], proseLength) + "\n"
	})
}

func (r *report) geomeans() string {
	heading := "### Geometric means\n\n| Metric | Cells | Baseline | Candidate | Δ |\n|:--|--:|--:|--:|--:|\n"
	return r.list("the geometric means", heading, len(r.Geomeans), offenderRows, func(i int) string {
		m := r.Geomeans[i]
		return Row(Clip(wording.Join(": ", wording.Target(r.Analysis, m.CandidateTarget), m.Metric), nameLength), fmt.Sprint(m.Cells),
			Clip(units.Format(m.Baseline, m.Unit), shortLength), Clip(units.Format(m.Candidate, m.Unit), shortLength), units.FormatChange(m.DeltaPct))
	})
}

func (r *report) sides() string {
	line := func(title, text string) string {
		if text == "" {
			return ""
		}
		return "- **" + title + ":** " + Clip(text, proseLength) + "\n"
	}
	side := func(s *schemas.Side) string {
		return wording.Join(" · ", slices.Insert(wording.Side(s), 0, s.Label)...)
	}
	return "### What was compared\n\n" + line("Baseline", side(&r.Baseline)) + line("Candidate", side(&r.Candidate)) +
		line("Gated cells", wording.Counts(r.Counts)) + line("Gate", wording.Gate(r.Analysis)) + line("Compute time", wording.Elapsed(r.Analysis)) + "\n"
}

func (r *report) thresholds() string {
	heading := "**Thresholds.** A cell regresses when it is worse by more than its guard, and noise cannot explain that.\n\n"
	return r.list("the thresholds", heading, len(r.Gate.Thresholds), listedRules, func(i int) string {
		t := r.Gate.Thresholds[i]
		return "- " + Clip(t.Scope, nameLength) + ": " + Clip(wording.Threshold(t), nameLength) + "\n"
	})
}

package markdown

import (
	"cmp"
	"strings"

	"benchpub/internal/phrase"
	"benchpub/schemas"
	"benchpub/site/wording"
)

// MaxBytes fits a pull request's comment, its description and a check's output.
const MaxBytes = 65_535

// The most characters of users' text that are shown, and the most rows above the fold.
const (
	nameLength  = 160
	shortLength = 60
	proseLength = 400
	queryLength = 600
	openRows    = 20
)

// Options fit a comparison to the place where it is posted.
type Options struct {
	// MaxBytes lowers or raises the limit on size from MaxBytes.
	MaxBytes int
	// ReportURL is the web address of the full report.
	ReportURL string
	// Key names the job in the title, in place of the analysis's own key.
	Key string
}

// report is a comparison being fitted into a limit.
type report struct {
	*schemas.Analysis
	table wording.Table
	// room is the number of bytes still free.
	room int
	// cut says that something was left out.
	cut bool
}

// Comparison renders an analysis for a pull request: the verdict, the rows that matter, and one fold with the rest.
// It is always within the limit, for which the least important detail goes first. The analysis may be untrusted.
func Comparison(a *schemas.Analysis, options Options) string {
	const (
		foldStart = "<details><summary>All results, and what was compared</summary>\n\n"
		foldEnd   = "</details>\n"
		cutNote   = "Some was left out to keep this short. `--format html` and `--cells` hold everything.\n\n"
	)
	limit := cmp.Or(options.MaxBytes, MaxBytes)
	r := &report{Analysis: a, table: wording.NewTable(a), room: limit - len(foldStart+foldEnd+cutNote)}
	text := r.fit(r.opening(cmp.Or(options.Key, a.Key), options.ReportURL))
	var shown []*schemas.Cell
	if a.Verdict != schemas.VerdictNotComparable {
		shown = a.WorstFirst(func(c *schemas.Cell) bool {
			// A pass says in its one line what improved.
			return wording.Matters(a, c) && (a.Verdict != schemas.VerdictPass || c.Verdict != schemas.CellImproved)
		})
		shown = shown[:min(len(shown), openRows)]
		text += r.rows(shown) + r.causes()
	}
	warnings := r.list("", len(a.Warnings), func(i int) string { return "- ⚠️ " + Clip(a.Warnings[i], proseLength) + "\n" })
	if a.Verdict != schemas.VerdictPass {
		text, warnings = text+warnings+r.fit(r.reproduce())+r.fit(r.howToAccept()), ""
	}
	fold := warnings + r.fold(shown)
	if r.cut {
		fold += cutNote
	}
	if whole := text + foldStart + fold + foldEnd; len(whole) <= limit {
		return whole
	}
	return text
}

// fit returns text if there is room for it.
func (r *report) fit(text string) string {
	if len(text) > r.room {
		r.cut = true
		return ""
	}
	r.room -= len(text)
	return text
}

// list returns a heading and as many of count lines as there is room for.
func (r *report) list(heading string, count int, line func(int) string) string {
	if count == 0 || r.fit(heading+"\n") == "" {
		return ""
	}
	var text strings.Builder
	for i := range count {
		next := r.fit(line(i))
		if next == "" {
			break
		}
		text.WriteString(next)
	}
	return heading + text.String() + "\n"
}

var verdictIcons = map[schemas.Verdict]string{schemas.VerdictPass: "🟢", schemas.VerdictRegressed: "🔴", schemas.VerdictNotComparable: "⛔"}

// opening is the title and the headline: one line for a pass.
func (r *report) opening(key, reportURL string) string {
	verdict, story, _ := strings.Cut(r.Headline, ": ")
	title := "Benchmarks"
	if key != "" && key != "default" {
		title += " (" + Clip(key, shortLength) + ")"
	}
	verdict = cmp.Or(verdict, string(r.Verdict))
	title += ": " + Clip(strings.ToLower(verdict[:min(1, len(verdict))])+verdict[min(1, len(verdict)):], shortLength)
	icon, story := cmp.Or(verdictIcons[r.Verdict], "⚠️"), phrase.Join(" ", Clip(story, 2*proseLength), link("Full report", reportURL, ""))
	if r.Verdict == schemas.VerdictPass {
		return icon + " **" + title + ".** " + story + "\n\n"
	}
	return "### " + icon + " " + title + "\n\n" + story + "\n\n"
}

func (r *report) reproduce() string {
	if r.Reproduce == "" {
		return ""
	}
	return "To measure it on your own machine:\n\n" + Preformatted(phrase.Clip(r.Reproduce, queryLength)) + "\n\n"
}

func (r *report) howToAccept() string {
	trailers := wording.ToAccept(r.Analysis)
	if len(trailers) == 0 {
		return ""
	}
	return "If it is intended, add the label `benchpub-accept` and run the job again, or put this in a commit's message:\n\n" +
		Preformatted(strings.Join(trailers, "\n")) + "\n\n"
}

func icon(c *schemas.Cell) string {
	switch {
	case c.Effect == schemas.VerdictRegressed:
		return "🔴 "
	case c.Effect == schemas.VerdictAdvisory:
		return "⚠️ "
	case c.Verdict == schemas.CellImproved && !c.Context:
		return "🚀 "
	}
	return ""
}

// rows returns a table of cells.
func (r *report) rows(cells []*schemas.Cell) string {
	heading := r.table.Heading()
	for i := range heading {
		heading[i] = Clip(heading[i], shortLength)
	}
	return r.list(Row(heading...)+"|:--|:--|--:|--:|--:|--:|--:|:--|\n", len(cells), func(i int) string {
		c := cells[i]
		columns := r.table.Row(c)
		for j := range columns {
			columns[j] = Clip(columns[j], proseLength) // a name needs room for every parameter
		}
		result := &columns[len(columns)-1]
		*result = icon(c) + *result
		// What would decide a cell is worth its space only where somebody has to look.
		if c.Effect != "" || c.Verdict != schemas.CellInconclusive {
			*result += small(c.Reason, proseLength)
		}
		return Row(columns...)
	})
}

// small returns a second, smaller line for a table's cell.
func small(text string, characters int) string {
	if text == "" || text == wording.None {
		return ""
	}
	return "<br><sub>" + Clip(text, characters) + "</sub>"
}

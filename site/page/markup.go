package page

import (
	"html"
	"html/template"
	"strconv"
	"strings"
	"time"

	"benchpub/schemas"
	"benchpub/site/chart"
	"benchpub/transform/history"
	"benchpub/transform/view"
)

// firstRows is how many rows of a table a page lays out until the reader asks for more. The script agrees.
const firstRows = 200

// markup builds HTML. Only constants and finished markup may go through raw.
type markup struct{ strings.Builder }

func (m *markup) raw(parts ...string) *markup {
	for _, part := range parts {
		m.WriteString(part)
	}
	return m
}

func (m *markup) text(text string) *markup { return m.raw(html.EscapeString(text)) }

func (m *markup) attribute(name, value string) *markup {
	return m.raw(" ", name, `="`).text(value).raw(`"`)
}

// small adds a quiet remark, if there is one.
func (m *markup) small(text string) *markup {
	if text == "" {
		return m
	}
	return m.raw(" <small>").text(text).raw("</small>")
}

// why adds an explanation on a line of its own, if there is one.
func (m *markup) why(text string) *markup {
	if text == "" {
		return m
	}
	return m.raw(`<small class="why">`).text(text).raw("</small>")
}

func (m *markup) link(link Link) *markup {
	if link.URL == "" {
		return m.text(link.Text)
	}
	return m.raw("<a").attribute("href", link.URL).raw(">").text(link.Text).raw("</a>")
}

// sortable opens a cell that sorts by a number.
func (m *markup) sortable(class string, value *float64) *markup {
	m.raw(`<td class="`, class, `"`)
	if value != nil {
		m.raw(` data-n="`, strconv.FormatFloat(*value, 'g', 5, 64), `"`)
	}
	return m.raw(">")
}

func (m *markup) html() template.HTML { return template.HTML(m.String()) }

// rows opens the rows of a table, marking those that the page does not show at first.
type rows struct {
	markup
	shown, context int
}

// open leaves the tag unclosed, for more attributes.
func (r *rows) open(context bool) *markup {
	if context {
		r.context++
		return r.raw(`<tr class="context extra"`)
	}
	if r.shown++; r.shown > firstRows {
		return r.raw(`<tr class="extra"`)
	}
	return r.raw("<tr")
}

// sign is a state's colour, and the glyph that says the same without colour.
type sign struct{ Tone, Glyph string }

func (s sign) pill(text string) template.HTML {
	var m markup
	return m.raw(`<span class="pill `, s.Tone, `"><span aria-hidden="true">`, s.Glyph, "</span> ").text(text).raw("</span>").html()
}

var (
	badSign  = sign{"bad", "✕"}
	warnSign = sign{"warn", "!"}
	goodSign = sign{"good", "✓"}
	calmSign = sign{"calm", "–"}
)

func verdictSign(verdict schemas.Verdict) sign {
	switch verdict {
	case schemas.VerdictPass:
		return goodSign
	case schemas.VerdictAdvisory:
		return warnSign
	case schemas.VerdictRegressed:
		return badSign
	}
	return sign{"odd", "≠"}
}

func verdictPill(verdict schemas.Verdict) template.HTML {
	if verdict == "" {
		return ""
	}
	return verdictSign(verdict).pill(view.Words(string(verdict)))
}

func cellSign(verdict schemas.CellVerdict) sign {
	switch verdict {
	case schemas.CellRegressed, schemas.CellFailed:
		return badSign
	case schemas.CellImproved, schemas.CellFaster:
		return goodSign
	case schemas.CellInconclusive:
		return sign{"warn", "?"}
	case schemas.CellDiverged:
		return sign{"odd", "≠"}
	case schemas.CellSlower, schemas.CellAccepted:
		return sign{"warn", "▼"}
	case schemas.CellUnchanged, schemas.CellTied:
		return sign{"calm", "="}
	case schemas.CellAdded:
		return sign{"calm", "+"}
	}
	return calmSign
}

func outcomeSign(outcome view.Outcome) sign {
	s := sign{"odd", chart.Glyph(outcome)}
	switch outcome {
	case view.Timeout, view.Invalid:
		s.Tone = "warn"
	case view.Error, view.OutOfMemory:
		s.Tone = "bad"
	case view.NotRun, view.Skipped, view.Unsupported:
		s.Tone = "calm"
	}
	return s
}

// finding is one line of a list of doubts.
type finding struct {
	sign
	Subject, Message string
}

func warnings(messages []string) []finding {
	findings := make([]finding, len(messages))
	for i, message := range messages {
		findings[i] = finding{warnSign, "", view.Sentence(message)}
	}
	return findings
}

// signal is a link that a pill may precede.
type signal struct {
	Pill template.HTML
	Link
}

// option is one value of a control.
type option struct {
	Value, Text string
	Checked     bool
}

// segments is a group of options of which one holds.
type segments struct {
	Name, Legend string
	Options      []option
}

func axisSwitch() segments {
	return segments{"axis", "Axis", []option{{"auto", "Auto", true}, {"linear", "Linear", false}, {"log", "Log", false}}}
}

func date(t time.Time) string { return t.UTC().Format("2 Jan 2006") }

// commitLink leads to a commit only under a web address, since a manifest may come from anywhere.
func commitLink(origin *schemas.Origin) Link {
	link := Link{Text: history.Short(origin.Commit)}
	if origin.Commit != "" && isWeb(origin.Repository) {
		link.URL = origin.Repository + "/commit/" + origin.Commit
	}
	return link
}

func isWeb(address string) bool {
	return strings.HasPrefix(address, "https://") || strings.HasPrefix(address, "http://")
}

// links drops those with no text.
func links(all ...Link) []Link {
	var kept []Link
	for _, link := range all {
		if link.Text != "" {
			kept = append(kept, link)
		}
	}
	return kept
}

// gistAndDetail splits a comparison's headline, leaving out the verdict that
// starts it, since a pill says that.
func gistAndDetail(headline string) (gist, detail string) {
	_, gist, _ = strings.Cut(headline, ": ")
	if end := strings.IndexAny(gist, ";:"); end >= 0 && strings.HasPrefix(gist[end+1:], " ") {
		gist, detail = gist[:end], view.Sentence(gist[end+2:])
	}
	return view.Sentence(strings.TrimSuffix(gist, ".")), detail
}

func gist(headline string) string {
	gist, _ := gistAndDetail(headline)
	return gist
}

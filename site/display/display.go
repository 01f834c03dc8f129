// Package display words the tables and comparisons that pages show. What it returns is plain
// text for the templates of shared.html, which Go fills in a build and the page script in a browser.
package display

import (
	"net/url"
	"slices"
	"strconv"
	"strings"

	"benchpub/schemas"
	"benchpub/site/slug"
	"benchpub/transform/history"
	"benchpub/transform/view"
)

// Link is text that may lead somewhere.
type Link struct{ Text, URL string }

// Links drops those with no text.
func Links(all ...Link) []Link {
	var kept []Link
	for _, link := range all {
		if link.Text != "" {
			kept = append(kept, link)
		}
	}
	return kept
}

// Web returns an address only if it is a web address, since a manifest may come from anywhere.
func Web(address string) string {
	if strings.HasPrefix(address, "https://") || strings.HasPrefix(address, "http://") {
		return address
	}
	return ""
}

// Commit leads to a commit, where its repository is known.
func Commit(origin *schemas.Origin) Link {
	link := Link{Text: history.Short(origin.Commit)}
	if origin.Commit != "" {
		link.URL = Web(origin.Repository + "/commit/" + url.PathEscape(origin.Commit))
	}
	return link
}

// RunPath returns the path of one of a run's files within its site: .html, .jsonl or .csv.
func RunPath(id, extension string) string { return "runs/" + slug.Run(id) + extension }

// Sign is a state's colour, and the glyph that says the same without colour.
type Sign struct{ Tone, Glyph string }

// The signs that many states share.
var (
	Bad  = Sign{"bad", "✕"}
	Warn = Sign{"warn", "!"}
	Good = Sign{"good", "✓"}
	Calm = Sign{"calm", "–"}
)

// Pill is a state in a word or two.
type Pill struct{ Tone, Glyph, Text string }

// Pill puts the sign before a text.
func (s Sign) Pill(text string) *Pill { return &Pill{s.Tone, s.Glyph, text} }

// Note is one line of a list of doubts.
type Note struct{ Tone, Glyph, Subject, Message string }

// Note puts the sign before a message, which is about a subject or else starts its own sentence.
func (s Sign) Note(subject, message string) Note {
	if subject == "" {
		message = view.Sentence(message)
	}
	return Note{s.Tone, s.Glyph, subject, message}
}

// Warnings makes a note of each message.
func Warnings(messages []string) []Note {
	notes := make([]Note, len(messages))
	for i, message := range messages {
		notes[i] = Warn.Note("", message)
	}
	return notes
}

// Findings makes a note of each of a run's.
func Findings(t *view.Table, findings []schemas.Finding) (notes []Note) {
	for _, f := range findings {
		sign := Warn
		if f.Severe {
			sign = Bad
		}
		notes = append(notes, sign.Note(view.Join(t.Name(f.Target), f.Case), f.Message))
	}
	return notes
}

// Verdict returns the pill of a comparison's outcome, or nil for none.
func Verdict(verdict schemas.Verdict) *Pill {
	switch verdict {
	case "":
		return nil
	case schemas.VerdictPass:
		return Good.Pill("pass")
	case schemas.VerdictAdvisory:
		return Warn.Pill("worth a look")
	case schemas.VerdictRegressed:
		return Bad.Pill("regressed")
	}
	return Sign{"odd", "≠"}.Pill(view.Words(string(verdict)))
}

// CellSign returns the sign of one figure's verdict.
func CellSign(verdict schemas.CellVerdict) Sign {
	switch verdict {
	case schemas.CellRegressed, schemas.CellFailed:
		return Bad
	case schemas.CellImproved, schemas.CellFaster:
		return Good
	case schemas.CellInconclusive:
		return Sign{"warn", "?"}
	case schemas.CellDiverged:
		return Sign{"odd", "≠"}
	case schemas.CellSlower, schemas.CellAccepted:
		return Sign{"warn", "▼"}
	case schemas.CellUnchanged, schemas.CellTied:
		return Sign{"calm", "="}
	case schemas.CellAdded:
		return Sign{"calm", "+"}
	}
	return Calm
}

// OutcomeSign returns the sign of a reason for having no figure.
func OutcomeSign(outcome view.Outcome) Sign {
	s := Sign{"odd", outcome.Glyph()}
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

// Headline is a page's first line.
type Headline struct {
	Text string
	// Long ones are set smaller.
	Long bool
}

// NewHeadline measures a headline. One long name makes it long, since a name cannot wrap well.
func NewHeadline(text string) Headline {
	const mostLetters, mostInWord = 75, 40
	longWord := slices.ContainsFunc(strings.Fields(text), func(word string) bool { return len(word) > mostInWord })
	return Headline{text, len(text) > mostLetters || longWord}
}

// firstRows is how many rows of a table a page lays out until the reader asks for more. The script agrees.
const firstRows = 200

// Pager gives rows the classes that hide them at first.
type Pager struct {
	shown int
	// Context counts the rows that show only on request.
	Context int
}

// Class is called for each row in turn.
func (p *Pager) Class(context bool) string {
	if context {
		p.Context++
		return "context extra"
	}
	p.shown++
	if p.shown > firstRows {
		return "extra"
	}
	return ""
}

// Number is a figure as it reads, and as it sorts.
type Number struct{ Text, Sort string }

// NewNumber takes a value that may be absent.
func NewNumber(text string, value *float64) Number {
	if value == nil {
		return Number{Text: text}
	}
	return Number{text, strconv.FormatFloat(*value, 'g', 5, 64)}
}

// Gist is a comparison's headline without its detail.
func Gist(headline string) string {
	gist, _ := GistAndDetail(headline)
	return gist
}

// GistAndDetail splits a comparison's headline after its first clause. It leaves out the verdict that starts it, since a pill says that.
func GistAndDetail(headline string) (gist, detail string) {
	_, story, _ := strings.Cut(headline, ": ")
	gist, detail, _ = strings.Cut(story, ". ")
	// The verdict's own sentence may go on to name a benchmark, whose letter case must stay.
	if first, rest, found := strings.Cut(gist, "; "); found {
		gist, detail = first, strings.TrimSpace("Also, "+rest+". "+detail)
	}
	return strings.TrimSuffix(gist, "."), detail
}

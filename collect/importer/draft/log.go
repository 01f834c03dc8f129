package draft

import (
	"bytes"
	"io"
	"regexp"
	"sync"

	"benchpub/internal/textfile"
)

var colourCodes = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\x1b(?:\[[0-9;?]*[ -/]*[@-~]|\(B)`) })

// ciPrefix matches what CI systems put before each line: a job and step (gh run
// view --log), a date or time, GitLab's stream marker, Docker's step or Compose's container.
var ciPrefix = sync.OnceValue(func() *regexp.Regexp {
	const clock = `\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?`
	const stamp = `(?:[^\t]+\t[^\t]+\t\x{FEFF}?)?\[?(?:\d{4}[-/]\d\d[-/]\d\d[T ])?` + clock + `\]?:?(?: \d\d[OE][ +]|[ \t]|$)`
	return regexp.MustCompile(`^(?:` + stamp + `|#\d+ \d+\.\d+ |[\w.-]+[-_]\d+ +\|(?: |$))`)
})

// Clean returns a line of a log without colour codes, a CI timestamp or surrounding space.
func Clean(line []byte) []byte {
	if bytes.IndexByte(line, 0x1b) >= 0 {
		line = colourCodes().ReplaceAll(line, nil)
	}
	line = bytes.TrimSpace(line)
	if hasActionsStamp(line) {
		return bytes.TrimSpace(line[len(actionsStamp):])
	}
	if mayHavePrefix(line) {
		line = bytes.TrimSpace(line[len(ciPrefix().Find(line)):])
	}
	return line
}

// actionsStamp is the commonest prefix, with zeros for its digits. It is spared the expression.
const actionsStamp = "0000-00-00T00:00:00.0000000Z "

func hasActionsStamp(line []byte) bool {
	for i, want := range []byte(actionsStamp) {
		if i == len(line) || line[i] != want && (want != '0' || !isDigit(line[i])) {
			return false
		}
	}
	return true
}

// mayHavePrefix spares ordinary lines the regular expression.
func mayHavePrefix(line []byte) bool {
	head := line[:min(len(line), 200)]
	if len(head) == 0 || head[0] == '{' || head[0] == '|' {
		return false
	}
	if bar := bytes.IndexByte(head, '|'); head[0] == '#' || bar > 0 && bytes.IndexByte(bytes.TrimRight(head[:bar], " "), ' ') < 0 {
		return true
	}
	return hasClock(head)
}

// hasClock looks for a digit on each side of a colon.
func hasClock(text []byte) bool {
	for {
		colon := bytes.IndexByte(text, ':')
		if colon < 0 || colon == len(text)-1 {
			return false
		}
		if colon > 0 && isDigit(text[colon-1]) && isDigit(text[colon+1]) {
			return true
		}
		text = text[colon+1:]
	}
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// Line is a cleaned line of a log. Text is valid until the next is read.
type Line struct {
	Text   []byte
	Number int
	// Unended is set on a last line that has no newline, and so may be incomplete.
	Unended bool
	// Job numbers the prefixes of jobs whose lines may be interleaved. It is zero for a line that has none.
	Job int
}

// Each passes on a raw line, cleaned and unless it is empty. Progress that a
// carriage return overwrote counts as a line of its own.
func (l Line) Each(read func(Line)) {
	for rest, more := l.Text, true; more; {
		var part []byte
		part, rest, more = bytes.Cut(rest, []byte("\r"))
		if text := Clean(part); len(text) > 0 {
			read(Line{Text: text, Number: l.Number, Unended: l.Unended && !more})
		}
	}
}

// EachLine streams the input's cleaned lines, leaving out the empty ones.
func (in *Input) EachLine(read func(Line)) error {
	return in.Wrap(ScanLog(in.Text, func() bool { return true }, read))
}

// ScanLog passes on the cleaned lines of a text for as long as more is true.
func ScanLog(text io.Reader, more func() bool, read func(Line)) error {
	var jobs prefixes
	unprefixed := func(line Line) {
		line.Text, line.Job = jobs.cut(line.Text)
		if len(line.Text) > 0 {
			read(line)
		}
	}
	lines := textfile.NewLines(text)
	for more() && lines.Scan() {
		Line{Text: lines.Bytes(), Number: lines.Number, Unended: lines.Unended}.Each(unprefixed)
	}
	return lines.Err()
}

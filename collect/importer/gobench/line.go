package gobench

import (
	"bytes"
	"io"
	"unicode"
	"unicode/utf8"

	"golang.org/x/perf/benchfmt"

	"benchpub/schemas"
)

// lineParser hands benchfmt one line at a time. Left to read the log itself, it
// would hide failures, and give up at any line of noise over 64 KiB.
type lineParser struct {
	reader  benchfmt.Reader
	pending []byte
	newline bool
	started bool
}

// Read serves the pending line to benchfmt, which asks for no more until that has given its record.
func (p *lineParser) Read(into []byte) (int, error) {
	n := copy(into, p.pending)
	p.pending = p.pending[n:]
	if n < len(into) && p.newline {
		into[n], p.newline = '\n', false
		n++
	}
	if n == 0 {
		return 0, io.EOF
	}
	return n, nil
}

func (p *lineParser) scan(line []byte) bool {
	if !p.started {
		p.reader.Reset(p, "")
	}
	p.pending, p.newline = line, true
	p.started = p.reader.Scan()
	return p.started
}

// result parses a result line, or says why it cannot. The result is valid until the next call.
func (p *lineParser) result(line []byte) (result *benchfmt.Result, problem string) {
	if name, _ := cutField(line); len(name) > schemas.MaxNameBytes {
		return nil, "the name is longer than the limit of 4 KiB"
	}
	if !p.scan(line) {
		return nil, "it is too long"
	}
	if syntax, failed := p.reader.Result().(*benchfmt.SyntaxError); failed {
		return nil, syntax.Msg
	}
	return p.reader.Result().(*benchfmt.Result), ""
}

// unit takes in a line such as "Unit text-bytes assume=exact".
func (p *lineParser) unit(line []byte) {
	for more := p.scan(line); more; {
		more = p.reader.Scan()
	}
	p.started = false
}

func hasPrefix(text []byte, prefix string) bool {
	return len(text) >= len(prefix) && string(text[:len(prefix)]) == prefix
}

func isBlank(c byte) bool { return c == ' ' || c == '\t' }

func cutField(text []byte) (field, rest []byte) {
	end := 0
	for end < len(text) && !isBlank(text[end]) {
		end++
	}
	next := end
	for next < len(text) && isBlank(text[next]) {
		next++
	}
	return text[:end], text[next:]
}

// isName follows go test: after "Benchmark" comes no lower-case letter. Other
// tools that write this format break the rule, so only words of prose are left out.
func isName(field []byte) bool {
	if !hasPrefix(field, "Benchmark") {
		return false
	}
	rest := field[len("Benchmark"):]
	if first, _ := utf8.DecodeRune(rest); !unicode.IsLower(first) {
		return !hasPrefix(rest, ":") && !hasPrefix(rest, "DotNet")
	}
	word := string(bytes.TrimRight(rest, ":.,"))
	return word != "s" && word != "ing" && word != "ed"
}

func isNumber(text []byte) bool {
	if len(text) > 1 && (text[0] == '-' || text[0] == '+') {
		text = text[1:]
	}
	return len(text) > 0 && '0' <= text[0] && text[0] <= '9'
}

func isCount(field []byte) bool {
	for _, c := range field {
		if c < '0' || c > '9' {
			return false
		}
	}
	return len(field) > 0
}

// startsWithResult reports whether text starts with a count, a number and a unit.
func startsWithResult(text []byte) bool {
	count, text := cutField(text)
	return isCount(count) && isNumber(text) && bytes.ContainsAny(text, " \t")
}

// looksLikeResult tells what follows a name from something that the benchmark printed.
func looksLikeResult(text []byte) bool {
	return startsWithResult(text) || bytes.Contains(text, []byte(" ns/op"))
}

// fromName drops what was printed before a benchmark's name on the same line.
// Only the tab that go test puts after the name tells it from a mention.
func fromName(line []byte) []byte {
	start := bytes.Index(line, []byte("Benchmark"))
	if start <= 0 || hasPrefix(line, "#") || hasPrefix(line, "//") || hasPrefix(line, "--- ") || bytes.Contains(line[:start], []byte(".go:")) {
		return line
	}
	if name, _ := cutField(line[start:]); hasPrefix(bytes.TrimLeft(line[start+len(name):], " "), "\t") {
		return line[start:]
	}
	return line
}

// figures returns a line from the iteration count before its ns/op, or nil if it has none.
func figures(line []byte) []byte {
	unit := bytes.Index(line, []byte(" ns/op"))
	if unit < 0 {
		return nil
	}
	beforeValue := bytes.TrimRight(bytes.TrimRight(line[:unit], "0123456789.Na"), " \t")
	beforeCount := bytes.TrimRight(beforeValue, "0123456789")
	if len(beforeCount) == len(beforeValue) {
		return nil
	}
	return line[len(beforeCount):]
}

// isTabbed reports whether text starts with a count and the tab that go test puts after it.
func isTabbed(text []byte) bool { return hasPrefix(bytes.TrimLeft(text, "0123456789"), "\t") }

func isCrash(text []byte) bool {
	return hasPrefix(text, "panic: ") || hasPrefix(text, "fatal error: ") || hasPrefix(text, "signal: ") || hasPrefix(text, "*** Test killed")
}

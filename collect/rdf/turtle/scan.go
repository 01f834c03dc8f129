package turtle

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode/utf8"

	"benchpub/schemas"
)

const endOfInput = -1

// scanner reads tokens. After the first error it sees only the end of the
// input, so that the parser's loops end without checking.
type scanner struct {
	input *bufio.Reader
	line  int
	token []byte
	err   error
}

func (s *scanner) fail(format string, args ...any) {
	if s.err == nil {
		s.err = &SyntaxError{s.line, fmt.Sprintf(format, args...)}
	}
}

// peek returns the byte that is ahead bytes past the next.
func (s *scanner) peek(ahead int) int {
	if s.err != nil {
		return endOfInput
	}
	window, err := s.input.Peek(ahead + 1)
	if err != nil {
		if err != io.EOF {
			s.err = err
		}
		return endOfInput
	}
	return int(window[ahead])
}

func (s *scanner) skip(n int) { _, _ = s.input.Discard(n) }

// takeWhile moves bytes to the token for as long as they pass the test.
func (s *scanner) takeWhile(test func(c int) bool) {
	for s.peek(0) != endOfInput {
		window, _ := s.input.Peek(s.input.Buffered())
		n := 0
		for n < len(window) && test(int(window[n])) {
			n++
		}
		s.take(n)
		if n < len(window) {
			return
		}
	}
}

func (s *scanner) take(n int) {
	window, _ := s.input.Peek(n)
	s.token = append(s.token, window...)
	if len(s.token) > schemas.MaxLineBytes {
		s.fail("a term is longer than the limit of 64 MiB")
	}
	s.skip(n)
}

func (s *scanner) finish() string {
	if !utf8.Valid(s.token) {
		s.fail("the text is not UTF-8: save the file as UTF-8")
	}
	text := string(s.token)
	s.token = s.token[:0]
	return text
}

// skipSpace passes white space and comments, and returns the byte after them.
func (s *scanner) skipSpace() int {
	for inComment := false; ; s.skip(1) {
		switch c := s.peek(0); {
		case c == '\n':
			s.line++
			inComment = false
		case c == '\r':
			inComment = false
		case c == '#':
			inComment = true
		case c == endOfInput || !inComment && c != ' ' && c != '\t':
			return c
		}
	}
}

func (s *scanner) accept(c int) bool {
	if s.skipSpace() != c {
		return false
	}
	s.skip(1)
	return true
}

func (s *scanner) expect(c int) {
	if !s.accept(c) {
		s.unexpected(strconv.QuoteRune(rune(c)))
	}
}

func (s *scanner) unexpected(want string) {
	if s.peek(0) == endOfInput {
		s.fail("expected %s, but the text ends: it may be cut short", want)
		return
	}
	rest, _ := s.input.Peek(min(20, s.input.Buffered()))
	rest, _, _ = bytes.Cut(rest, []byte("\n"))
	s.fail("expected %s, but found %q", want, rest)
}

func isDigit(c int) bool { return '0' <= c && c <= '9' }

func isNameByte(c int) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || isDigit(c) || c == '_' || c == '-' || c == ':' || c == '%' || c >= utf8.RuneSelf
}

// name reads a keyword, a prefixed name, a blank node's label or a language tag.
func (s *scanner) name() string {
	for {
		s.takeWhile(isNameByte)
		dots := 0
		for s.peek(dots) == '.' {
			dots++
		}
		// A dot at the end of a name ends the statement instead.
		if c := s.peek(dots); c == '\\' {
			s.take(dots)
			s.skip(1)
			s.take(1)
		} else if dots > 0 && isNameByte(c) {
			s.take(dots)
		} else {
			break
		}
	}
	if len(s.token) == 0 {
		s.unexpected("a term")
	}
	return s.finish()
}

func (s *scanner) numeral() string {
	signedDigits := func() {
		if c := s.peek(0); c == '+' || c == '-' {
			s.take(1)
		}
		s.takeWhile(isDigit)
	}
	exponentAt := func(i int) bool {
		c := s.peek(i + 1)
		return s.peek(i)|0x20 == 'e' && (isDigit(c) || c == '+' || c == '-')
	}
	signedDigits()
	if s.peek(0) == '.' && (isDigit(s.peek(1)) || exponentAt(1)) {
		s.take(1)
		s.takeWhile(isDigit)
	}
	if !bytes.ContainsAny(s.token, "0123456789") {
		s.unexpected("a term")
	}
	if exponentAt(0) {
		s.take(1)
		signedDigits()
	}
	return s.finish()
}

func (s *scanner) bracketed() string {
	s.expect('<')
	for {
		s.takeWhile(func(c int) bool { return c > ' ' && c != '>' && c != '\\' && c != '<' && c != '"' })
		if s.peek(0) != '\\' {
			break
		}
		s.escape()
	}
	if s.peek(0) != '>' {
		s.unexpected("the > that ends an IRI")
	}
	s.skip(1)
	return s.finish()
}

func (s *scanner) quoted() string {
	quote := s.peek(0)
	tripled := func() bool { return s.peek(1) == quote && s.peek(2) == quote }
	width := 1
	if tripled() {
		width = 3
	}
	s.skip(width)
	for s.err == nil {
		s.takeWhile(func(c int) bool { return c != quote && c != '\\' && c != '\n' })
		switch c := s.peek(0); {
		case c == '\\':
			s.escape()
		case c == quote && (width == 1 || tripled()):
			s.skip(width)
			return s.finish()
		case c == endOfInput || width == 1:
			s.fail("a string has no closing quote")
		default:
			if c == '\n' {
				s.line++
			}
			s.take(1)
		}
	}
	return s.finish()
}

func (s *scanner) escape() {
	c := s.peek(1)
	if i := strings.IndexByte(`tbnrf"'\`, byte(c)); i >= 0 {
		s.token = append(s.token, "\t\b\n\r\f\"'\\"[i])
		s.skip(2)
		return
	}
	window, _ := s.input.Peek(len(`\U0010FFFF`))
	r, _, rest, err := strconv.UnquoteChar(string(window), 0)
	if c|0x20 != 'u' || err != nil {
		s.unexpected("an escape")
		return
	}
	s.token = utf8.AppendRune(s.token, r)
	s.skip(len(window) - len(rest))
}

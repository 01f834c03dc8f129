package draft

import (
	"bytes"
	"regexp"
	"slices"
	"sync"
)

// Task runners each have their own prefix for a job's lines, such as "[CI/bench] | ", "api:bench: " or
// "3: ". Most could as well be a line's own text, so one is known only by standing before a line
// with which a harness opens its output.
var opening = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(.{0,120}?[|:\]>\d])\s+(?:goos: \w+$|pkg: \S+$|FAIL\t\S+ \[|running \d+ tests?$|` +
		`Running (?:benches|unittests)|Benchmarking .*: Warming up for |# JMH version: |Run on \(\d|BenchmarkDotNet v\d|` +
		`Benchmark  .* (?:Units|Iterations)|\S+ is a Catch2? v\d|Timer precision: |transaction type: |┌─)`)
})

// mayOpen spares ordinary lines the regular expression.
func mayOpen(line []byte) bool {
	words := [...]string{"goos: ", "pkg: ", "FAIL\t", "unning ", "# JMH", "Run on (", "Benchmark", " Catch", "Timer ", "n type: ", "┌"}
	for _, word := range words {
		if len(line) > 1 && line[0] != '{' && bytes.Contains(line[1:], []byte(word)) {
			return true
		}
	}
	return false
}

// prefixes are those that a log has shown so far.
type prefixes []prefix

type prefix struct {
	text []byte
	// timed is set where it holds a time, and so any number may differ.
	timed bool
}

// cut takes a job's prefix off a line, and numbers the job from 1.
func (known *prefixes) cut(line []byte) (rest []byte, job int) {
	for i, p := range *known {
		if rest, found := p.cut(line); found {
			return Clean(rest), i + 1
		}
	}
	const most = 100
	if len(*known) == most || !mayOpen(line) {
		return line, 0
	}
	match := opening().FindSubmatch(line)
	if match == nil || bytes.Contains(match[1], []byte(".go:")) { // something that a Go test logged
		return line, 0
	}
	text := slices.Clone(match[1])
	*known = append(*known, prefix{text, hasClock(text) || bytes.ContainsRune(text, '.')})
	return Clean(line[len(text):]), len(*known)
}

func (p prefix) cut(line []byte) (rest []byte, found bool) {
	const number = "0123456789"
	for text := p.text; len(text) > 0; {
		switch {
		case len(line) == 0:
			return nil, false
		case p.timed && isDigit(text[0]) && isDigit(line[0]):
			text, line = bytes.TrimLeft(text, number), bytes.TrimLeft(line, number)
		case text[0] == ' ' && line[0] == ' ':
			text, line = bytes.TrimLeft(text, " "), bytes.TrimLeft(line, " ")
		case text[0] == line[0]:
			text, line = text[1:], line[1:]
		default:
			return nil, false
		}
	}
	return line, len(line) == 0 || line[0] == ' ' || line[0] == '\t'
}

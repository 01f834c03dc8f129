package cpp

import (
	"bytes"
	"cmp"
	"math"
	"strings"

	"benchpub/collect/importer/draft"
	"benchpub/schemas"
)

// IsCatchHeader reports whether a line is the header of a table of Catch2's benchmarks.
func IsCatchHeader(line []byte) bool {
	return bytes.HasPrefix(line, []byte("benchmark name ")) && bytes.Contains(line, []byte(" samples ")) &&
		bytes.Contains(line, []byte(" iterations "))
}

// catchConsole follows the console reporter, which prints for each test case:
//
//	a rule, its name and sections, a rule, its source line, a row of dots;
//	the table's header, a rule, and for each benchmark:
//	NAME  samples  iterations  estimate, then mean  low  high, then the same for its standard deviation.
type catchConsole struct {
	catchRun
	// block has the lines since the last rule, and between those between the last two.
	block, between []string
	titles         []string
	// wrapped has the lines that may start the next benchmark's name.
	wrapped []draft.Line
	// analysed is unset under --benchmark-no-analysis, where a benchmark's one row ends in its mean.
	inHeader, inTable, analysed, awaitsMean, ended bool
}

// ReadCatchConsole reads what Catch2 prints by default.
func ReadCatchConsole(in *draft.Input) error {
	console := catchConsole{catchRun: catchRun{failedTests: map[string]bool{}}}
	err := in.EachLine(console.read)
	run := in.NewRun(catchSuite)
	console.store(run)
	run.Manifest.Unended = !console.ended
	if console.awaitsMean {
		run.CutShort(0, "its last benchmark has no mean")
	}
	return err
}

func isRule(line, of string) bool { return len(line) > 40 && strings.Trim(line, of) == "" }

func (c *catchConsole) read(line draft.Line) {
	switch text := string(line.Text); {
	case isRule(text, "-"):
		c.inTable, c.inHeader, c.wrapped = c.inHeader, false, nil
		c.between, c.block = c.block, nil
	case isRule(text, "."):
		c.titles, c.ended = c.between, false
	case IsCatchHeader(line.Text):
		c.inHeader, c.analysed = true, !strings.HasSuffix(text, " mean")
	case strings.HasSuffix(text, ": FAILED:") && len(c.titles) > 0:
		c.failedTests[c.titles[0]] = true
		c.inTable, c.awaitsMean = false, false
	case strings.HasPrefix(text, "test cases: "), strings.HasPrefix(text, "All tests passed"):
		c.inTable, c.ended = false, true
	case c.inTable:
		c.row(text, line.Number, line.Unended)
	case len(c.block) < 100:
		c.block = append(c.block, text)
	}
}

func (c *catchConsole) row(text string, lineNumber int, mayBeCut bool) {
	if name, message, failed := strings.Cut(text, "Benchmark failed ("); failed {
		if !c.awaitsMean {
			c.start(c.name(strings.TrimSpace(name), lineNumber), c.titles)
		}
		c.last().failure, c.awaitsMean = cmp.Or(strings.TrimSuffix(message, ")"), "it threw an exception"), false
		return
	}
	rest, last := cutDuration(text)
	before, middle := cutDuration(rest)
	before, first := cutDuration(before)
	if !math.IsNaN(first+middle+last) && len(c.results) > 0 {
		result := c.last()
		if before != "" { // a name may also run on beside the figures
			result.name += " " + before
		}
		if c.awaitsMean { // else they are of the standard deviation
			result.mean, result.low, result.high, c.awaitsMean = first, middle, last, false
		}
		return
	}
	c.awaitsMean = c.awaitsMean && mayBeCut
	rest, iterations := cutField(rest)
	rest, samples := cutField(rest)
	if math.IsNaN(last+number(iterations)+number(samples)) || mayBeCut && !c.analysed {
		c.wrapped = append(c.wrapped[max(len(c.wrapped)-100, 0):], draft.Line{Text: []byte(text), Number: lineNumber})
		return
	}
	result := c.start(c.name(rest, lineNumber), c.titles)
	c.awaitsMean = c.analysed
	if !c.analysed {
		result.mean = last
	}
}

// name puts together a name that was wrapped to fit its column. What a test itself printed
// just above is told from that by length: a line is wrapped only when the next word would not fit.
func (c *catchConsole) name(name string, lineNumber int) string {
	const width = 35
	for i := len(c.wrapped) - 1; i >= 0 && c.wrapped[i].Number == lineNumber-1; i-- {
		part := string(c.wrapped[i].Text)
		word, _, _ := strings.Cut(name, " ")
		if len(part) > width+1 || len(part)+len(word) < width-1 {
			break
		}
		switch last := part[len(part)-1:]; {
		case last == "-" && len(part) >= width-1 && !strings.Contains(part, " "):
			part = part[:len(part)-1] // the hyphen of a word that was split
		case !strings.Contains(`-/\.`, last) && !strings.HasSuffix(part, "::") && !strings.HasPrefix(name, "<"):
			part += " "
		}
		name, lineNumber = part+name, lineNumber-1
	}
	c.wrapped = c.wrapped[:0]
	return name
}

// cutField takes the last word off a text.
func cutField(text string) (rest, field string) {
	at := strings.LastIndexByte(text, ' ')
	return strings.TrimRight(text[:at+1], " "), text[at+1:]
}

// cutDuration takes a figure such as "26.1 us" off the end of a text, in nanoseconds. It is missing where there is none.
func cutDuration(text string) (rest string, nanos float64) {
	rest, unit := cutField(text)
	var factor float64
	switch unit {
	case "ns":
		factor = 1
	case "us":
		factor = 1e3
	case "ms":
		factor = 1e6
	case "s":
		factor = 1e9
	case "m":
		factor = 60e9
	default:
		return text, schemas.Missing()
	}
	rest, digits := cutField(rest)
	return rest, draft.Scale(number(digits), factor)
}

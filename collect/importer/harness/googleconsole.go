package harness

import (
	"bytes"
	"math"
	"slices"
	"strconv"
	"strings"

	"benchpub/collect/importer/draft"
	"benchpub/collect/importer/table"
)

// IsGoogleConsole reports whether a line is the header of the table that Google Benchmark prints.
func IsGoogleConsole(line []byte) bool {
	return table.HasHeadings(line, "benchmark time cpu iterations") && !bytes.ContainsAny(line, ",;|")
}

// googleConsole follows what Google Benchmark prints.
type googleConsole struct {
	*Google
	run *draft.Run
	// counters are the headings after Iterations, under --benchmark_counters_tabular.
	counters []string
	// previous is the line before, and announced is set once a program has named itself.
	previous           string
	announced, inTable bool
}

// ReadGoogleConsole reads the table that Google Benchmark prints, alone or in a log.
func ReadGoogleConsole(in *draft.Input) error {
	run := in.NewRun(GoogleSuite)
	c := &googleConsole{Google: NewGoogle(draft.Case{Run: run}), run: run}
	err := in.EachLine(c.read)
	c.Close()
	return err
}

func (c *googleConsole) read(line draft.Line) {
	text := string(line.Text)
	switch {
	case strings.HasPrefix(text, "Run on ("):
		c.endTable()
		c.announced = true
		_, c.program, _ = strings.Cut(c.previous, "Running ")
	case IsGoogleConsole(line.Text):
		counters := slices.DeleteFunc(strings.Fields(text), func(h string) bool { return h == "UserCounters..." })
		counters = counters[min(len(counters), 4):]
		// The header also comes again whenever the counters change.
		if !c.announced && slices.Equal(counters, c.counters) {
			c.endTable()
		}
		c.counters, c.inTable = counters, true
	case strings.Contains(text, "Library was built as DEBUG"):
		noteDebugBuild(c.run)
	case strings.Contains(text, "CPU scaling is enabled"):
		noteCPUScaling(c.run)
	case c.inTable:
		c.readRow(line, text)
	}
	c.previous = text
}

func (c *googleConsole) readRow(line draft.Line, text string) {
	if name, message, found := strings.Cut(text, " ERROR OCCURRED: "); found {
		c.addUnmarked(&GoogleRow{Name: strings.TrimSpace(name), ErrorOccurred: true, ErrorMessage: strings.Trim(message, "'")})
		return
	}
	if name, message, found := strings.Cut(text, " SKIPPED: "); found {
		c.addUnmarked(&GoogleRow{Name: strings.TrimSpace(name), Skipped: true, SkipMessage: strings.Trim(message, "'")})
		return
	}
	// A name may hold spaces, so the figures are found by their units.
	fields := strings.Fields(text)
	for at := 1; at+1 < len(fields); at++ {
		unit := fields[at+1]
		if !slices.Contains([]string{"ns", "us", "ms", "s", "%"}, unit) || !startsWithDigit(fields[at]) {
			continue
		}
		if at+4 < len(fields) && fields[at+3] == unit && startsWithDigit(fields[at+4]) {
			c.addRow(line, strings.Join(fields[:at], " "), fields[at:])
			return
		}
		if line.Unended && unit != "%" {
			c.run.CutShort(line.Number, "its last line is incomplete")
		}
	}
}

// addRow takes the time, its unit, the CPU time, its unit, the iterations, and then counters and a label.
func (c *googleConsole) addRow(line draft.Line, name string, fields []string) {
	r := GoogleRow{Name: name, TimeUnit: fields[1], digits: fields[0]}
	for i, number := range [...]*draft.Number{&r.RealTime, &r.CPUTime, &r.Iterations} {
		value, err := strconv.ParseFloat(fields[2*i], 64)
		if err != nil {
			c.run.Faultf(line.Number, "cannot read %.100q as a result", line.Text)
			value = math.NaN()
		}
		*number = draft.Known(value)
	}
	for i, field := range fields[5:] {
		counter, text, named := strings.Cut(field, "=")
		if !named && i < len(c.counters) {
			counter, text = c.counters[i], field
		}
		if value, isNumber := readCounter(text); isNumber {
			r.setCounter(counter, value)
		}
	}
	c.addUnmarked(&r)
}

func startsWithDigit(text string) bool { return text != "" && '0' <= text[0] && text[0] <= '9' }

var counterPrefixes = map[string]float64{
	"": 1, "k": 1e3, "M": 1e6, "G": 1e9, "T": 1e12, "Ki": 1 << 10, "Mi": 1 << 20, "Gi": 1 << 30, "Ti": 1 << 40,
	"m": 1e-3, "u": 1e-6, "n": 1e-9, "p": 1e-12,
}

// readCounter reads a value such as "2.048k", "117.2Mi/s" or, for an inverted rate, "1.5us".
func readCounter(text string) (value float64, isNumber bool) {
	text = strings.TrimSuffix(strings.TrimSuffix(text, "s"), "/")
	digits := strings.TrimRight(text, "kMGTKimunp")
	value, err := strconv.ParseFloat(digits, 64)
	factor, known := counterPrefixes[text[len(digits):]]
	if err != nil || !known {
		return 0, false
	}
	return draft.Scale(value, factor), true
}

package harness

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"benchpub/collect/importer/draft"
	"benchpub/collect/importer/table"
	"benchpub/schemas"
)

// IsJMHConsole reports whether a line opens JMH's log, or is the header of the table at its end.
func IsJMHConsole(line []byte) bool { return isJMHStart(line) || isJMHTable(line) }

func isJMHStart(line []byte) bool { return bytes.HasPrefix(line, []byte("# JMH version: ")) }

func isJMHTable(line []byte) bool {
	return table.HasHeadings(line, "benchmark") && bytes.HasSuffix(line, []byte("Units")) &&
		bytes.Contains(line, []byte("Mode")) && bytes.Contains(line, []byte("Score")) && !bytes.ContainsAny(line, ",;|")
}

// jmhConsole follows what JMH prints.
type jmhConsole struct {
	jmhLog
	// params are the table's parameters. Ends has the column at which each of them ends, and then the mode.
	params []string
	ends   []int
	// own and runes are the current row's parameters and text.
	own   map[string]any
	runes []rune
}

// ReadJMHConsole reads JMH's table of results. The log before it, if it is there, adds
// the full names, the threads, the iterations and the benchmarks that threw.
func ReadJMHConsole(in *draft.Input) error {
	c := &jmhConsole{jmhLog: jmhLog{run: in.NewRun(JMHSuite), trials: map[jmhKey][]*jmhTrial{}}, own: map[string]any{}}
	err := in.EachLine(func(line draft.Line) {
		switch {
		case isJMHTable(line.Text):
			c.readHeader(string(line.Text))
		case c.ends == nil || line.Text[0] == '#':
			c.ends = nil
			c.readLog(line)
		default:
			c.readRow(line)
		}
	})
	c.end()
	return err
}

func (c *jmhConsole) readHeader(text string) {
	c.params, c.ends, c.unreported = nil, nil, 0
	for _, heading := range strings.Fields(text) {
		name, isParam := strings.CutPrefix(strings.TrimSuffix(heading, ")"), "(")
		if isParam {
			c.params = append(c.params, name)
		}
		if isParam || heading == "Mode" {
			c.ends = append(c.ends, utf8.RuneCountInString(text[:strings.LastIndex(text, heading)]+heading))
		}
	}
}

func isJMHMode(field string) bool {
	return field == "thrpt" || field == "avgt" || field == "sample" || field == "ss"
}

func (c *jmhConsole) readRow(line draft.Line) {
	text := string(line.Text)
	fields := strings.Fields(text)
	at := len(fields) - 1
	for at > 0 && !isJMHMode(fields[at]) {
		at--
	}
	if at == 0 || !strings.Contains(fields[0], ".") {
		return
	}
	m, approximate, ok := readJMHScore(fields[at+1:])
	if line.Unended && !strings.Contains(m.Unit, "/") {
		c.run.CutShort(line.Number, "its last line is incomplete")
		return
	}
	if !ok || !c.readParams(text, fields[:at+1]) {
		c.run.Faultf(line.Number, "cannot read %.100q as a result: run JMH with -rf json", text)
		return
	}
	benchmark, secondary, _ := strings.Cut(fields[0], ":")
	mode, threads := fields[at], int64(1)
	if trial := c.find(benchmark, mode, c.own, secondary == ""); trial != nil {
		benchmark, threads = trial.benchmark, trial.threads
		if secondary == "" {
			m.RawData = trial.forks
		}
	}
	into := c.run.Case(benchmark, JMHParams(c.own, threads))
	if approximate && secondary == "" {
		into.Fail(jmhPrimary(mode, m.Unit), schemas.StatusInvalid, "JMH printed no figure for it: run it with another -tu, or with -rf json")
		return
	}
	m.add(into, mode, secondary)
}

// readParams takes the values between a row's name and its mode. They may be empty or hold spaces,
// so they are cut by column, unless the table lost its alignment when it was pasted.
func (c *jmhConsole) readParams(text string, fields []string) bool {
	clear(c.own)
	if len(c.params) == 0 {
		return len(fields) == 2
	}
	values := fields[1 : len(fields)-1]
	c.runes = c.runes[:0]
	for _, r := range text {
		c.runes = append(c.runes, r)
	}
	runes, start, end := c.runes, utf8.RuneCountInString(fields[0]), c.ends[len(c.ends)-1]
	aligned := start < c.ends[0] && end < len(runes) && slices.IsSorted(c.ends) &&
		strings.HasSuffix(string(runes[max(end-8, 0):end+1]), "  "+fields[len(fields)-1]+" ")
	if aligned {
		values = nil
		for _, end := range c.ends[:len(c.ends)-1] {
			values, start = append(values, strings.TrimSpace(string(runes[start:end]))), end
		}
	}
	if len(values) != len(c.params) {
		return false
	}
	for i, value := range values {
		if value != "N/A" {
			c.own[c.params[i]] = value
		}
	}
	return true
}

// readJMHScore reads "[COUNT] SCORE [± ERROR] UNIT", where the score may be "≈ 10⁻⁴". A
// console that is not UTF-8 garbles both signs, so they are known by their places.
func readJMHScore(fields []string) (m jmhMetric, approximate, ok bool) {
	if len(fields) < 2 || len(fields) > 5 {
		return m, false, false
	}
	m.Unit, fields = fields[len(fields)-1], fields[:len(fields)-1]
	if len(fields) == 4 {
		m.Error, fields = jmhNumber(fields[3]), fields[:2]
	}
	m.digits = fields[len(fields)-1]
	m.Score = jmhNumber(m.digits)
	if len(fields) > 1 && !startsWithDigit(fields[len(fields)-2]) {
		m.Score, m.digits = draft.Known(0), ""
		return m, true, true
	}
	return m, false, len(fields) < 3 && !startsWithDigit(m.Unit) && (m.Score.Known || m.digits == "NaN")
}

// jmhNumber reads a number in any locale. JMH groups no digits, so a comma marks decimals.
func jmhNumber(text string) draft.Number {
	value, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
	if err != nil {
		return draft.Number{}
	}
	return draft.Known(value)
}

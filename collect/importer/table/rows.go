// Package table reads the rows of CSV, TSV and Markdown as programs and spreadsheets write them,
// for the readers of each tool's table. Its own reader takes any other table by its headings.
package table

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"benchpub/collect/importer/draft"
	"benchpub/internal/sheet"
	"benchpub/internal/textfile"
	"benchpub/schemas"
)

// HeadBytes is how much of a file is looked at to find its header and its decimal mark.
const HeadBytes = 256 << 10

// layout is what a file's first rows show.
type layout struct {
	separator rune
	// headerLine counts from 1; titles and blank rows may come before it.
	headerLine int
	header     []string
	sample     [][]string
}

// Recognise reports whether a file's start is a table of results.
func Recognise(head []byte) bool {
	l := findLayout(head)
	return l != nil && (slices.ContainsFunc(l.header, isKnownHeading) || l.headerLine == 1 && l.isRegular())
}

// isRegular reports whether every row is as wide as the header, which prose with commas is not.
func (l *layout) isRegular() bool {
	return !slices.ContainsFunc(l.sample, func(row []string) bool { return len(row) != len(l.header) }) &&
		slices.ContainsFunc(l.sample, func(row []string) bool { return slices.ContainsFunc(row, isFigure) })
}

type rowReader interface {
	Read() ([]string, error)
	FieldPos(field int) (line, column int)
}

func newReader(lines *textfile.Lines, separator rune) rowReader {
	if separator == '|' {
		return markdownReader{lines}
	}
	reader := csv.NewReader(&limitedLines{Lines: lines})
	reader.Comma, reader.FieldsPerRecord, reader.LazyQuotes = separator, -1, true
	reader.TrimLeadingSpace, reader.ReuseRecord = separator != '\t', true
	return reader
}

// findLayout tries each separator, and keeps the one under which the header is widest.
func findLayout(head []byte) (best *layout) {
	if len(head) >= HeadBytes {
		head = head[:bytes.LastIndexByte(head, '\n')+1]
	}
	for _, separator := range ",\t;|" {
		if l := layoutUnder(head, separator); l != nil && (best == nil || l.rank() > best.rank()) {
			best = l
		}
	}
	return best
}

func (l *layout) rank() (rank int) {
	for _, heading := range l.header {
		rank++
		if isKnownHeading(heading) && !strings.ContainsAny(heading, "\t;|") {
			rank += 10
		}
	}
	return rank
}

func layoutUnder(head []byte, separator rune) *layout {
	const titleRows, sampleRows = 20, 200
	reader := newReader(textfile.NewLines(bytes.NewReader(head)), separator)
	var rows [][]string
	var lines []int
	for len(rows) < titleRows+sampleRows {
		row, err := reader.Read()
		if err != nil {
			break
		}
		if line, _ := reader.FieldPos(0); cleanRow(row) && !isComment(row) {
			rows, lines = append(rows, slices.Clone(row)), append(lines, line)
		}
	}
	// The header is the row with the most known headings before the figures start.
	header := -1
	for i, row := range rows[:min(len(rows), titleRows)] {
		switch {
		case header >= 0 && len(row) > 1 && slices.ContainsFunc(row, isResult) && filled(row) > filled(rows[header])/3:
			return &layout{separator, lines[header], rows[header], rows[header+1:]}
		case filled(row) > 1 && (known(row) > 2 || !slices.ContainsFunc(row, isFigure)) && (header < 0 || known(row) > known(rows[header])):
			header = i
		}
	}
	if header < 0 || known(rows[header]) < 2 {
		return nil
	}
	return &layout{separator, lines[header], rows[header], rows[header+1:]}
}

// cleanRow takes the padding off each cell, and reports whether any has text.
// A cell keeps a leading apostrophe until it is known to be text.
func cleanRow(row []string) bool {
	for i, cell := range row {
		if !strings.HasPrefix(cell, "'") {
			row[i] = strings.TrimSpace(cell)
		}
	}
	return filled(row) > 0
}

// isComment also passes over the rule under a Markdown table's header.
func isComment(row []string) bool {
	isText := func(cell string) bool {
		return cell != "" && (!strings.Contains(cell, "--") || strings.Trim(cell, ":-+") != "")
	}
	return strings.HasPrefix(row[0], "# ") || !slices.ContainsFunc(row, isText)
}

func countCells(row []string, matches func(string) bool) (n int) {
	for _, cell := range row {
		if matches(cell) {
			n++
		}
	}
	return n
}

func filled(row []string) int { return countCells(row, func(cell string) bool { return cell != "" }) }
func known(row []string) int  { return countCells(row, isKnownHeading) }

// Rows streams the rows below a table's header.
type Rows struct {
	*layout
	Figures
	run    *draft.Run
	reader rowReader
	lines  *textfile.Lines
	// Line is that of the current row.
	Line int
	// Part counts how often the header has come again, as in files joined end to end.
	Part int
	// title is the line of text above the latest header, and note the latest such line anywhere.
	title, note string
	// sum adds up the figures of so many rows. With anyTotal, a row named as a total is one whatever its figure.
	sum      float64
	summed   int
	anyTotal bool
}

// Open finds the header of an input's table. Rows that cannot be read are reported to the run.
func Open(in *draft.Input, run *draft.Run) (*Rows, error) {
	text := bufio.NewReaderSize(in.Text, HeadBytes)
	head, _ := text.Peek(HeadBytes) // an error comes again when the rows are read
	if bytes.Count(head, []byte("\r")) > 1 && !bytes.Contains(head, []byte("\n")) {
		return nil, in.Wrap(errors.New("its lines end in a bare carriage return: save the file as CSV UTF-8"))
	}
	l := findLayout(head)
	if l == nil {
		return nil, in.Wrap(errors.New("no header above rows of figures: name the columns, as in case,metric,unit,value"))
	}
	rows := &Rows{layout: l, run: run, lines: textfile.NewLines(text)}
	rows.decimal = decimalMark(l.sample, func(int) bool { return true })
	rows.reader = newReader(rows.lines, l.separator)
	return rows, nil
}

// Header returns the headings.
func (r *Rows) Header() []string { return r.header }

// Column finds a column by its heading in any letter case, or gives -1.
func (r *Rows) Column(heading string) int {
	return slices.IndexFunc(r.header, func(h string) bool { return strings.EqualFold(h, heading) })
}

// Columns finds the columns that a tool's table always has.
func (r *Rows) Columns(headings ...string) ([]int, error) {
	columns := make([]int, len(headings))
	for i, heading := range headings {
		columns[i] = r.Column(heading)
		if columns[i] < 0 {
			return nil, fmt.Errorf("%s:%d: no column is headed %q: keep the columns that the tool wrote", r.run.File, r.headerLine, heading)
		}
	}
	return columns, nil
}

// Optional reads a cell's number, which is missing for an empty cell and the column -1. Text is reported to the run.
func (r *Rows) Optional(row []string, column int) float64 {
	if column < 0 || row[column] == "" {
		return schemas.Missing()
	}
	value, _, err := r.Figure(row[column])
	if err != nil {
		r.run.Faultf(r.Line, "%s: %v", r.header[column], err)
		return schemas.Missing()
	}
	return value
}

// Each passes on every row that has a cell for each heading. The row is valid until the next.
func (r *Rows) Each(read func(row []string) error) error {
	for {
		row, err := r.reader.Read()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("%s: %w", r.run.File, err)
		}
		r.Line, _ = r.reader.FieldPos(0)
		hasText := cleanRow(row)
		r.noteTitle(row)
		switch width := len(r.header); {
		case r.Line >= r.headerLine && slices.ContainsFunc(row, func(cell string) bool { return !utf8.ValidString(cell) }):
			return fmt.Errorf("%s:%d: the row is not UTF-8, so a unit such as µs would be misread: save the file as CSV UTF-8",
				r.run.File, r.Line)
		case r.Line <= r.headerLine || !hasText || isComment(row):
		case slices.Equal(row, r.header):
			r.Part++
		case len(row) == 1 && !isFigure(row[0]) && !r.lines.Unended:
			// a note between or below the rows
		case len(row) < width && r.lines.Unended:
			r.run.CutShort(r.Line, "its last row is incomplete")
		case len(row) > width && filled(row[width:]) > 0:
			return fmt.Errorf("%s:%d: the row has %d cells and the header %d: put quotes around a cell that holds %q",
				r.run.File, r.Line, len(row), width, r.separator)
		default:
			if err := read(append(row, make([]string, max(width-len(row), 0))...)); err != nil {
				return fmt.Errorf("%s:%d: %w", r.run.File, r.Line, err)
			}
		}
	}
}

// noteTitle takes a Markdown table's title from the line before its header. In a CSV, such lines tell of the run.
func (r *Rows) noteTitle(row []string) {
	switch {
	case r.separator != '|':
	case len(row) == 1 && row[0] != "" && !strings.HasPrefix(row[0], "```"):
		r.note = row[0]
	case slices.Equal(row, r.header):
		r.title = r.note
	}
}

// HasHeadings reports whether a line starts with these words, however they are separated and in any letter case.
func HasHeadings(line []byte, words string) bool {
	line = bytes.TrimLeft(line[:min(len(line), 200)], `"|*' `)
	if len(line) == 0 || line[0]|0x20 != words[0] { // spares most lines of a log the rest
		return false
	}
	return strings.HasPrefix(strings.Join(draft.Words(string(line)), " ")+" ", words+" ")
}

// HasColumns reports whether a line of CSV or TSV has all these headings, in any order and letter case.
func HasColumns(line []byte, headings ...string) bool {
	const longest = 1 << 16
	if len(line) > longest || !bytes.ContainsAny(line, ",;\t") {
		return false
	}
	isSeparator := func(r rune) bool { return r == ',' || r == ';' || r == '\t' }
	has := func(heading string) bool {
		for cell := range bytes.FieldsFuncSeq(line, isSeparator) {
			cell = bytes.Trim(cell, `" `)
			if len(cell) == len(heading) && strings.EqualFold(string(cell), heading) {
				return true
			}
		}
		return false
	}
	return !slices.ContainsFunc(headings, func(heading string) bool { return !has(heading) })
}

// Text returns a cell as text, or is empty for the column -1.
func Text(row []string, column int) string {
	if column < 0 {
		return ""
	}
	return sheet.Unescape(row[column])
}

// limitedLines serves text a line at a time, which holds encoding/csv to the limit on a line's length.
type limitedLines struct {
	*textfile.Lines
	pending []byte
	buffer  []byte
}

func (l *limitedLines) Read(into []byte) (int, error) {
	if len(l.pending) == 0 {
		if !l.Scan() {
			return 0, cmp.Or(l.Err(), io.EOF)
		}
		l.buffer = append(append(l.buffer[:0], l.Bytes()...), '\n')
		l.pending = l.buffer
	}
	n := copy(into, l.pending)
	l.pending = l.pending[n:]
	return n, nil
}

// Package csvfile streams a CSV file that has a header, and finds the type of each column.
package csvfile

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"benchpub/internal/textfile"
)

// A File is read once by Survey, and then as often as needed by Each. It keeps no rows.
type File struct {
	Path    string
	Columns []*Column
	// Rows and Hash are set by Survey. The hash covers the cells, and not how the file spells them.
	Rows int64
	Hash [sha256.Size]byte

	separator rune
}

// A Visit takes one row, which has a cell for each column and is valid until the next.
type Visit func(row []string) error

// Open reads the header.
func Open(path string) (*File, error) {
	f := &File{Path: path}
	err := f.withText(func(text io.Reader) error {
		const headBytes = 64 << 10
		buffered := bufio.NewReaderSize(text, headBytes)
		head, _ := buffered.Peek(headBytes) // an error comes again when the rows are read
		if bytes.Contains(bytes.TrimSpace(head), []byte("\r")) && !bytes.Contains(head, []byte("\n")) {
			return fmt.Errorf("%s: its lines end in a bare carriage return: save it as CSV UTF-8", path)
		}
		f.separator = findSeparator(head)
		rows := f.newRows(buffered)
		header, err := rows.next()
		if errors.Is(err, io.EOF) {
			return fmt.Errorf("%s is empty: it needs a header and at least one row", path)
		}
		if err == nil {
			f.Columns, err = parseHeader(header, f.separator == ';')
		}
		return rows.locate(err)
	})
	return f, err
}

// findSeparator takes the one that the first line with any text holds most of. If that has none, the lines below decide,
// so that a title is refused rather than read as the header of a single column.
func findSeparator(head []byte) rune {
	const separators = ",\t;|"
	text, _, _ := bytes.Cut(bytes.TrimSpace(head), []byte("\n"))
	if !bytes.ContainsAny(text, separators) {
		text = head
	}
	return slices.MaxFunc([]rune(separators), func(a, b rune) int {
		return cmp.Compare(bytes.Count(text, []byte(string(a))), bytes.Count(text, []byte(string(b))))
	})
}

// Survey checks every row, and settles the columns' types.
func (f *File) Survey(ctx context.Context, visit Visit) (err error) {
	f.Hash, err = f.read(ctx, func(row []string, line int) error {
		f.Rows++
		for i, column := range f.Columns {
			if err := column.observe(row[i], line); err != nil {
				return err
			}
		}
		return visit(row)
	})
	if err == nil && f.Rows == 0 {
		return fmt.Errorf("%s has no rows below its header", f.Path)
	}
	return err
}

// Each reads a surveyed file again.
func (f *File) Each(ctx context.Context, visit Visit) error {
	hash, err := f.read(ctx, func(row []string, _ int) error { return visit(row) })
	if err == nil && hash != f.Hash {
		return fmt.Errorf("%s changed during the run", f.Path)
	}
	return err
}

func (f *File) read(ctx context.Context, visit func(row []string, line int) error) (sum [sha256.Size]byte, err error) {
	hash := sha256.New()
	var cells []byte
	err = f.withText(func(text io.Reader) error {
		rows := f.newRows(text)
		for isHeader := true; ctx.Err() == nil; isHeader = false {
			row, err := rows.next()
			if errors.Is(err, io.EOF) {
				return nil
			}
			if err == nil {
				row, err = f.fit(row)
			}
			if err == nil && !isHeader {
				err = visit(row, rows.line)
			}
			if err != nil {
				return rows.locate(err)
			}
			cells = cells[:0]
			for _, cell := range row {
				cells = append(append(cells, cell...), 0)
			}
			hash.Write(cells)
		}
		return ctx.Err()
	})
	return [sha256.Size]byte(hash.Sum(nil)), err
}

// fit drops empty cells beyond the header's, as spreadsheets write them. A short row may be a file that was cut short.
func (f *File) fit(row []string) ([]string, error) {
	width := len(f.Columns)
	switch {
	case len(row) < width:
		return nil, fmt.Errorf("the row has %d of the header's %d cells: give each row all of them, empty or not", len(row), width)
	case slices.ContainsFunc(row[width:], isFilled):
		return nil, fmt.Errorf("the row has %d cells and the header %d: the header must be the first line, "+
			"and a cell that holds %q needs quotes",
			len(row), width, f.separator)
	}
	return row[:width], nil
}

func isFilled(cell string) bool { return cell != "" }

func (f *File) withText(read func(io.Reader) error) error {
	// A pipe could be read only once.
	if info, err := os.Stat(f.Path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a regular file", f.Path)
	}
	file, err := textfile.Open(f.Path)
	if err != nil {
		return err
	}
	defer file.Close()
	return read(file)
}

// mostRowBytes keeps a quote that is never closed from taking the rest of the file into memory.
const mostRowBytes = 16 << 20

type rows struct {
	path   string
	budget *io.LimitedReader
	reader *csv.Reader
	// line is where the current row begins.
	line int
}

func (f *File) newRows(text io.Reader) *rows {
	r := &rows{path: f.Path, budget: &io.LimitedReader{R: text}}
	r.reader = csv.NewReader(r.budget)
	r.reader.Comma, r.reader.FieldsPerRecord, r.reader.ReuseRecord = f.separator, -1, true
	r.reader.TrimLeadingSpace = f.separator != '\t'
	return r
}

// next returns the next row that has any text, without the space around its cells.
func (r *rows) next() ([]string, error) {
	for {
		r.budget.N = mostRowBytes
		row, err := r.reader.Read()
		malformed, isMalformed := errors.AsType[*csv.ParseError](err)
		switch {
		case isMalformed:
			r.line = malformed.StartLine
			return nil, fmt.Errorf(`%w: put quotes around such a cell, and write a quote within it as ""`, malformed.Err)
		case err != nil:
			return nil, err
		}
		r.line, _ = r.reader.FieldPos(0)
		if r.budget.N == 0 {
			return nil, errors.New("the row is longer than the limit of 16 MiB")
		}
		for i, cell := range row {
			if !utf8.ValidString(cell) || strings.Contains(cell, "\x00") {
				return nil, errors.New("the row is not UTF-8 text: save the file as CSV UTF-8")
			}
			row[i] = strings.TrimSpace(cell)
		}
		if slices.ContainsFunc(row, isFilled) {
			return row, nil
		}
	}
}

func (r *rows) locate(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s:%d: %w", r.path, max(r.line, 1), err)
}

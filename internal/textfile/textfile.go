// Package textfile reads text as people save it (UTF-8 or, with a byte order
// mark, UTF-16), within the limits on input.
package textfile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"benchpub/schemas"
)

// The errors for input past a limit.
var (
	ErrLineTooLong = errors.New("the line is longer than the limit of 64 MiB")
	ErrTooLarge    = errors.New("the document is larger than the limit of 1 GiB: split it")
)

// Decode returns r as UTF-8 with no byte order mark.
func Decode(r io.Reader) io.Reader {
	const readSize = 64 << 10 // the transformer asks for 4 KiB at a time
	return transform.NewReader(bufio.NewReaderSize(r, readSize), unicode.BOMOverride(transform.Nop))
}

// ReadAll reads a whole document that Decode has not yet seen. Size is its
// length in bytes where that is known, else zero.
func ReadAll(r io.Reader, size int64) ([]byte, error) {
	if size > schemas.MaxDocumentBytes {
		return nil, ErrTooLarge
	}
	buffer := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	n, err := buffer.ReadFrom(io.LimitReader(Decode(r), schemas.MaxDocumentBytes+1))
	if n > schemas.MaxDocumentBytes {
		return nil, ErrTooLarge
	}
	return buffer.Bytes(), err
}

// ReadFile reads a whole document from a file.
func ReadFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	data, err := ReadAll(file, info.Size())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return data, nil
}

// Lines scans decoded text line by line, without the line endings.
type Lines struct {
	*bufio.Scanner
	// Number is that of the current line, from 1.
	Number int
	// Unended is set when the current line is the last and has no newline.
	Unended bool
}

// NewLines scans r, which must already be UTF-8.
func NewLines(r io.Reader) *Lines {
	lines := &Lines{Scanner: bufio.NewScanner(r)}
	lines.Buffer(make([]byte, 16<<10), schemas.MaxLineBytes+len("\r\n"))
	searched := 0 // a long line arrives in small reads, and searching it anew after each takes quadratic time
	lines.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		if searched > 0 && !atEOF && bytes.IndexByte(data[searched:], '\n') < 0 {
			searched = len(data)
			return 0, nil, nil
		}
		advance, line, err := bufio.ScanLines(data, atEOF)
		searched = len(data)
		if advance > 0 {
			searched = 0
			lines.Number++
			lines.Unended = data[advance-1] != '\n'
		}
		return advance, line, err
	})
	return lines
}

// Err returns what ended the scan early, with the line's number.
func (l *Lines) Err() error {
	err := l.Scanner.Err()
	if errors.Is(err, bufio.ErrTooLong) {
		return fmt.Errorf("line %d: %w", l.Number+1, ErrLineTooLong)
	}
	return err
}

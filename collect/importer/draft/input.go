// Package draft is what every format's reader works with: the input, and the
// runs that it builds from it.
package draft

import (
	"fmt"
	"io"

	"benchpub/internal/textfile"
)

// EncodingRemedy is for text that was saved or piped through another code page.
const EncodingRemedy = "save the output as UTF-8; in PowerShell, first set [Console]::OutputEncoding = [Text.Encoding]::UTF8"

// Input is one file on its way to becoming runs.
type Input struct {
	// Name is the file's name in messages.
	Name string
	// Path is where the file or folder lies, or empty for a stream.
	Path string
	// Text is the content, already decoded to UTF-8.
	Text io.Reader
	// Size is the length in bytes where that is known, else zero.
	Size int64
	// Runs are those that NewRun has started. Most formats hold one.
	Runs []*Run

	// offset is how many of Size bytes have become records.
	offset int64
	// document is the text that JSON decoded.
	document []byte
}

// Track returns the file's bytes, and notes how far they have been read.
func (in *Input) Track(file io.Reader) io.Reader { return tracker{file, &in.offset} }

// Progress notes that a reader has come to the given one of so many like parts of a document.
func (in *Input) Progress(part, parts int) { in.offset = in.Size * int64(part+1) / int64(parts) }

type tracker struct {
	io.Reader
	offset *int64
}

func (t tracker) Read(into []byte) (int, error) {
	n, err := t.Reader.Read(into)
	*t.offset += int64(n)
	return n, err
}

// NewRun starts a run whose records belong to the given suite.
func (in *Input) NewRun(suite string) *Run {
	run := &Run{File: in.Name, input: in}
	run.Manifest.Suite = suite
	in.Runs = append(in.Runs, run)
	return run
}

// Document reads the whole input, within the limit on a document.
func (in *Input) Document() ([]byte, error) {
	data, err := textfile.ReadAll(in.Text, in.Size)
	return data, in.Wrap(err)
}

// UnknownLayout is the error for a file whose tool has marked it with a layout version that its reader was not written for.
func (in *Input) UnknownLayout(tool, version string) error {
	return fmt.Errorf("%s: it is in version %.40s of %s's layout, which this benchpub does not know: "+
		"upgrade benchpub, or use an earlier %[3]s", in.Name, version, tool)
}

// Wrap puts the file's name before an error, if there is one.
func (in *Input) Wrap(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", in.Name, err)
}

package importer

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"benchpub/collect/importer/draft"
	"benchpub/internal/store"
	"benchpub/internal/suggest"
	"benchpub/internal/textfile"
	"benchpub/schemas"
)

// Options say how to read an input.
type Options struct {
	// Format is one of Formats, or empty to recognise it by content.
	Format string
	// Target labels the records that name no target. By default it is the file's base name.
	Target string
	// Directions says which way metrics are better, by name or pattern.
	Directions map[string]string
}

// Result is what an input held.
type Result struct {
	// Name is the input in messages.
	Name string
	// History is set for a file of past runs, each with its own commit and time.
	History bool
	// Runs has one run, or a whole history from the oldest to the newest. Their
	// manifests depend on the input alone, never on the clock or this machine.
	Runs []*store.Run
	// Faults name the parts that could not be read. They are also the runs' Warnings.
	Faults []string
}

// ReadPath reads a file or folder in any format.
func ReadPath(path string, options Options) (*Result, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	in := &draft.Input{Name: path, Path: path}
	switch {
	case info.IsDir():
		return read(in, nil, options)
	case !info.Mode().IsRegular():
		return Read(file, path, options)
	}
	in.Text, in.Size = textfile.Decode(bufio.NewReaderSize(in.Track(file), 32<<10)), info.Size()
	return read(in, func() io.Reader { return textfile.Decode(io.NewSectionReader(file, 0, in.Size)) }, options)
}

// Read reads a stream in any format. Name stands for it in messages and labels.
func Read(stream io.Reader, name string, options Options) (*Result, error) {
	text := &replay{rest: textfile.Decode(stream)}
	return read(&draft.Input{Name: name, Text: text.all()}, text.peek, options)
}

// read takes, for a file, a way to read it from the start that leaves in.Text alone.
func read(in *draft.Input, peek func() io.Reader, options Options) (*Result, error) {
	f, err := choose(in, peek, options.Format)
	if err != nil {
		return nil, in.Wrap(err)
	}
	if in.Size == 0 || in.Size > largeInput { // a folder or a stream may be of any size
		defer limitGarbage()()
	}
	if err := f.read(in); err != nil {
		return nil, err
	}
	if options.Target == "" {
		options.Target = Label(in.Name)
	}
	result := &Result{Name: in.Name, History: f.history}
	for _, run := range in.Runs {
		result.Faults = append(result.Faults, run.Faults...)
		if len(run.Records) == 0 {
			continue
		}
		if err := finish(run, f.name, options); err != nil {
			return nil, in.Wrap(err)
		}
		run.Close()
		result.Runs = append(result.Runs, &run.Run)
	}
	if len(result.Runs) == 0 {
		problem := fmt.Sprintf("%s: read as %s, it holds no benchmark results: check that the benchmarks ran", in.Name, f.name)
		return nil, &store.Faults{File: in.Name, Lines: append(result.Faults, problem)}
	}
	if r := unmeasured(in.Runs); r != nil {
		problem := fmt.Sprintf("%s: read as %s, it holds no valid measurement (%.80q of %.80q: %s): check that the benchmarks ran, "+
			"and that this is the file's format; --input-format names another", in.Name, f.name, r.Metric, r.Case, r.Detail().Reason)
		return nil, &store.Faults{File: in.Name, Lines: append(result.Faults, problem)}
	}
	slices.SortStableFunc(result.Runs, func(a, b *store.Run) int { return a.Manifest.StartedAt.Compare(b.Manifest.StartedAt) })
	return result, nil
}

// unmeasured returns an invalid record if the runs have nothing else to judge, as when a file only looks
// like its format. A benchmark that failed is a result.
func unmeasured(runs []*draft.Run) (invalid *schemas.Record) {
	for _, run := range runs {
		for i := range run.Records {
			switch r := &run.Records[i]; {
			case run.Verbatim, r.Status == schemas.StatusFailed, r.Status == schemas.StatusTimeout, r.OK() && !r.Context:
				return nil
			case r.Status == schemas.StatusInvalid && invalid == nil:
				invalid = r
			}
		}
	}
	return invalid
}

func choose(in *draft.Input, peek func() io.Reader, name string) (format, error) {
	isFolder := in.Text == nil
	if name == "" && !isFolder {
		return detect(peek)
	}
	for _, f := range formats() {
		switch {
		case f.name == name && isFolder && f.folder == nil:
			return f, fmt.Errorf("it is a folder, and the %s format is a file", name)
		case f.name == name && !isFolder && f.folder != nil && f.keys == nil:
			return f, fmt.Errorf("it is a file, and the %s format is a folder", name)
		case f.name == name, name == "" && f.folder != nil && f.folder(in.Path):
			return f, nil
		}
	}
	if name != "" {
		return format{}, suggest.Unknown("format", name, Formats())
	}
	return format{}, errors.New("this folder is neither a run nor the results of a known tool: name the files in it")
}

// Label is the default label of a file's results: its base name, less the extension.
func Label(path string) string {
	base := filepath.Base(path)
	if stem := strings.TrimSuffix(base, filepath.Ext(base)); stem != "" {
		return stem
	}
	return base
}

// Claims reports whether a folder is another tool's. One of them names its files as a run does.
func Claims(folder string) bool {
	return slices.ContainsFunc(formats(), func(f format) bool { return f.folder != nil && f.folder(folder) })
}

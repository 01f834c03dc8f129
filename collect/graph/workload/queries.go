package workload

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/go-json-experiment/json"

	"benchpub/collect/graph/shape"
	"benchpub/internal/suggest"
	"benchpub/internal/textfile"
)

const queriesFormat = "benchpub graph queries 1"

// Header is the first line of a query file.
type Header struct {
	Format     string  `json:"format"`
	Seed       uint64  `json:"seed"`
	Queries    int64   `json:"queries"`
	WriteRatio float64 `json:"write_ratio"`
	// Dataset is the hash of the graph that the parameters and answers belong to.
	Dataset string        `json:"dataset,omitempty"`
	Shapes  shape.Catalog `json:"shapes"`
}

type queryLine struct {
	Shape  string       `json:"shape"`
	Params shape.Params `json:"params"`
	Answer string       `json:"answer,omitempty"`
}

// Request is one query of the file.
type Request struct {
	// Number counts from 1, and Shape is an index into Header.Shapes.
	Number int64
	Shape  int
	Params shape.Params
	// Answer is the fingerprint of the right answer, where that is known.
	Answer string
}

// Stream reads a query file a line at a time.
type Stream struct {
	Header
	file  *os.File
	lines *textfile.Lines
	names []string
	read  int64
}

// OpenStream reads the header. The caller must Close the stream.
func OpenStream(path string) (*Stream, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	s := &Stream{file: file, lines: textfile.NewLines(textfile.Decode(file))}
	if err := s.readHeader(); err != nil {
		s.Close()
		return nil, fmt.Errorf("%s:%d: %w; make a query file with benchpub graph queries", path, max(s.lines.Number, 1), err)
	}
	return s, nil
}

func (s *Stream) readHeader() error {
	if !s.scan() {
		return cmp.Or(s.lines.Err(), errors.New("the file is empty"))
	}
	if json.Unmarshal(s.lines.Bytes(), &s.Header) != nil || s.Format != queriesFormat || s.Queries < 1 || slices.Contains(s.Shapes, nil) {
		return fmt.Errorf("the first line is not a header in the format %q", queriesFormat)
	}
	s.names = s.Shapes.Names()
	for _, each := range s.Shapes {
		if err := each.Check(); err != nil {
			return err
		}
	}
	return nil
}

func (s *Stream) scan() bool {
	for s.lines.Scan() {
		if len(bytes.TrimSpace(s.lines.Bytes())) > 0 {
			return true
		}
	}
	return false
}

// Next returns io.EOF after the last query.
func (s *Stream) Next() (Request, error) {
	if !s.scan() {
		if err := s.lines.Err(); err != nil {
			return Request{}, fmt.Errorf("%s: %w", s.file.Name(), err)
		} else if s.read != s.Queries {
			return Request{}, fmt.Errorf("%s has %d queries, where its header says %d: it was cut short or edited",
				s.file.Name(), s.read, s.Queries)
		}
		return Request{}, io.EOF
	}
	var line queryLine
	err := json.Unmarshal(s.lines.Bytes(), &line, json.RejectUnknownMembers(true))
	index := slices.Index(s.names, line.Shape)
	if err == nil && index < 0 {
		err = suggest.Unknown("shape", line.Shape, s.names)
	}
	if err != nil {
		return Request{}, fmt.Errorf("%s:%d: %w", s.file.Name(), s.lines.Number, err)
	}
	s.read++
	return Request{s.read, index, line.Params, line.Answer}, nil
}

// Close releases the file.
func (s *Stream) Close() { _ = s.file.Close() }

// Survey is what one pass over a query file finds.
type Survey struct {
	Header
	Path, Hash string
	// Answered says that every request comes with its right answer.
	Answered bool
	// Examples holds the first request of each shape that occurs.
	Examples []Request
}

// ParamsOf reads the parameters of one shape's first requests again, as far as the file can still be read.
func (s *Survey) ParamsOf(shapeIndex, most int) (all []shape.Params) {
	stream, err := OpenStream(s.Path)
	if err != nil {
		return nil
	}
	defer stream.Close()
	for len(all) < most {
		request, err := stream.Next()
		if err != nil {
			break
		}
		if request.Shape == shapeIndex {
			all = append(all, request.Params)
		}
	}
	return all
}

// SurveyQueries checks every line, so that a fault is found before any engine starts.
func SurveyQueries(ctx context.Context, path string) (*Survey, error) {
	stream, err := OpenStream(path)
	if err != nil {
		return nil, err
	}
	defer stream.Close()
	survey, hash, seen := &Survey{Header: stream.Header, Path: path, Answered: true}, sha256.New(), make([]bool, len(stream.Shapes))
	for ctx.Err() == nil {
		hash.Write(bytes.TrimSpace(stream.lines.Bytes()))
		request, err := stream.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		survey.Answered = survey.Answered && request.Answer != ""
		if !seen[request.Shape] {
			survey.Examples, seen[request.Shape] = append(survey.Examples, request), true
		}
	}
	survey.Hash = fmt.Sprintf("sha256:%x", hash.Sum(nil))
	return survey, ctx.Err()
}

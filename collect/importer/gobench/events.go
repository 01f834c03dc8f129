package gobench

import (
	"bytes"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"benchpub/collect/importer/draft"
	"benchpub/internal/textfile"
	"benchpub/schemas"
)

type event struct{ Action, Package, Output string }

// stream is one package's output. Packages interleave, and a result line is often split across events.
type stream struct {
	*log
	partial []byte
}

// IsEvent reports whether a line is one of go test -json.
func IsEvent(line []byte) bool {
	return hasPrefix(line, "{") && bytes.Contains(line, []byte(`"Action":`))
}

// ReadEvents reads the output of go test -json.
func ReadEvents(in *draft.Input) error {
	results := newResults(in.NewRun(Suite))
	streams := map[string]*stream{}
	var tooLong error
	lastLine := 0
	err := in.EachLine(func(line draft.Line) {
		var e event
		lastLine = line.Number
		if IsBuildFailure(line.Text) { // before Go 1.24, it is no event
			newLog(results, "").read(line)
		}
		if !hasPrefix(line.Text, "{") || tooLong != nil {
			return
		}
		if err := json.Unmarshal(line.Text, &e, jsontext.AllowInvalidUTF8(true)); err != nil {
			if line.Unended {
				results.run.CutShort(line.Number, "its last event is incomplete")
			} else if IsEvent(line.Text) {
				results.run.Faultf(line.Number, "cannot read %.100q as an event", line.Text)
			}
			return
		}
		if e.Action != "output" {
			return
		}
		if streams[e.Package] == nil {
			streams[e.Package] = &stream{log: newLog(results, e.Package)}
		}
		tooLong = streams[e.Package].write(e.Output, line.Number)
	})
	for _, name := range draft.Keys(streams) {
		s := streams[name]
		draft.Line{Text: s.partial, Number: lastLine, Unended: true}.Each(s.read)
		// Nobody pastes events, so here a package without an end was cut short.
		if s.end(); s.open {
			results.run.CutShort(lastLine, "a package has no PASS or FAIL")
		}
	}
	results.finish()
	if err != nil {
		return err
	}
	return in.Wrap(tooLong)
}

func (s *stream) write(output string, number int) error {
	searched := len(s.partial)
	s.partial = append(s.partial, output...)
	if end := bytes.LastIndexByte(s.partial[searched:], '\n'); end >= 0 {
		for text := range bytes.Lines(s.partial[:searched+end]) {
			draft.Line{Text: text, Number: number}.Each(s.read)
		}
		s.partial = append(s.partial[:0], s.partial[searched+end+1:]...)
	}
	if len(s.partial) > schemas.MaxLineBytes {
		return textfile.ErrLineTooLong
	}
	return nil
}

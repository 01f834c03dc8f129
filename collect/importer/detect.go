package importer

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"benchpub/collect/importer/draft"
	"benchpub/collect/importer/table"
	"benchpub/schemas"
)

var detectable = sync.OnceValue(func() []format { return append(formats(), lookalikes()...) })

// replay lets a stream be read from its start again, by keeping what has been read of it.
type replay struct {
	rest io.Reader
	kept bytes.Buffer
}

// peek reads from the start and keeps what it reads.
func (r *replay) peek() io.Reader {
	more := io.LimitReader(r.rest, int64(schemas.MaxDocumentBytes-r.kept.Len()))
	return io.MultiReader(bytes.NewReader(r.kept.Bytes()), io.TeeReader(more, &r.kept))
}

// all reads from the start for the last time.
func (r *replay) all() io.Reader { return io.MultiReader(&r.kept, r.rest) }

// detect recognises a format by content, reading no further than it must. Peek reads from the start.
func detect(peek func() io.Reader) (format, error) {
	if found := detectShape(peek()); found != nil {
		return *found, nil
	}
	found, keys, err := detectJSON(io.LimitReader(peek(), schemas.MaxLineBytes))
	if err != nil && len(keys) > 0 { // a bare NaN may have come before the names that mark the format
		head, _ := io.ReadAll(io.LimitReader(peek(), schemas.MaxLineBytes))
		found, keys, err = detectJSON(bytes.NewReader(draft.NullNonFinite(head)))
	}
	if found != nil {
		return *found, nil
	}
	if errors.Is(err, errTooDeep) {
		return format{}, err
	}
	const early = 50
	log := detectLog(peek(), early)
	var embedded *format
	if log.marked == nil {
		embedded = detectEmbedded(peek())
	}
	if log.marked == nil && log.hinted == nil && embedded == nil && log.err == nil && len(keys) == 0 {
		log.marked = detectHead(peek())
	}
	if log.marked == nil && log.err == nil {
		log = detectLog(peek(), math.MaxInt)
	}
	found, seen := cmp.Or(log.marked, embedded, log.hinted), log.seen
	switch {
	case found != nil:
		return *found, nil
	case log.err != nil:
		return format{}, log.err
	case len(keys) > 0 && err != nil:
		return format{}, fmt.Errorf("it starts as JSON, but is cut short or broken: %w", err)
	case len(keys) > 0:
		seen = fmt.Sprintf("JSON with the fields %.200s", strings.Join(keys, ", "))
	}
	return format{}, fmt.Errorf("no benchmark results in any known format; found %s.\nThe formats are %s; --input-format names one",
		seen, strings.Join(Formats(), ", "))
}

func detectHead(text io.Reader) *format {
	head, _ := io.ReadAll(io.LimitReader(text, table.HeadBytes))
	for _, f := range formats() {
		if f.head != nil && f.head(head) {
			return &f
		}
	}
	return nil
}

// detectShape looks at no more than a stream's first few benchmarks take.
func detectShape(text io.Reader) *format {
	head, _ := io.ReadAll(io.LimitReader(text, 32<<10))
	for _, f := range detectable() {
		if f.shape != nil && f.shape(head) {
			return &f
		}
	}
	return nil
}

var errTooDeep = fmt.Errorf("JSON nests deeper than the limit of %d", schemas.MaxJSONDepth)

// detectJSON walks the first JSON value until its member names mark a format.
// Failing that, it returns the first few names at the top.
func detectJSON(text io.Reader) (found *format, top []string, err error) {
	known := detectable()
	seen := map[string]bool{}
	for _, f := range known {
		for _, path := range strings.Split(strings.Join(f.keys, "+"), "+") {
			seen[path] = false
		}
	}
	decoder := jsontext.NewDecoder(text, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	var path []string // the latest name in each open object
	for {
		token, err := decoder.ReadToken()
		switch kind, length := decoder.StackIndex(decoder.StackDepth()); {
		case err != nil || decoder.StackDepth() == 0:
			return nil, top, err
		case decoder.StackDepth() > schemas.MaxJSONDepth:
			return nil, top, errTooDeep
		case token.Kind() == '{':
			path = append(path, "")
		case token.Kind() == '}':
			path = path[:len(path)-1]
		case kind == '{' && length%2 == 1 && len(path) <= 3:
			path[len(path)-1] = token.String()
			if len(path) == 1 && len(top) < 12 && !slices.Contains(top, path[0]) {
				top = append(top, path[0])
			}
			key := strings.Join(path, "/")
			if already, wanted := seen[key]; wanted && !already {
				seen[key] = true
				if i := slices.IndexFunc(known, func(f format) bool { return f.hasKeys(seen) }); i >= 0 {
					return &known[i], nil, nil
				}
			}
		}
	}
}

func (f format) hasKeys(seen map[string]bool) bool {
	return slices.ContainsFunc(f.keys, func(paths string) bool {
		return !slices.ContainsFunc(strings.Split(paths, "+"), func(path string) bool { return !seen[path] })
	})
}

// logEvidence is what the lines of a text say of its format.
type logEvidence struct {
	marked, hinted *format
	// seen describes the text, for a message.
	seen string
	err  error
}

// hintLines bounds the search for hints, which are many and only improve a message or name a failure.
const hintLines = 20_000

// detectLog reads up to so many lines, until one marks a format.
func detectLog(text io.Reader, most int) (log logEvidence) {
	known := detectable()
	var first []byte
	lines, binary := 0, false
	more := func() bool { return log.marked == nil && lines < most && !binary }
	log.err = draft.ScanLog(text, more, func(line draft.Line) {
		lines = line.Number
		if first == nil {
			first = bytes.Clone(line.Text[:min(len(line.Text), 200)])
			binary = bytes.IndexByte(line.Text, 0) >= 0
		}
		for i := range known {
			switch f := &known[i]; {
			case log.marked == nil && f.line != nil && f.line(line.Text):
				log.marked = f
			case log.hinted == nil && lines <= hintLines && f.hint != nil && f.hint(line.Text):
				log.hinted = f
			}
		}
	})
	if binary {
		return logEvidence{err: errors.New("it is binary data, or UTF-16 without a byte order mark: unpack it, or save it as UTF-8")}
	}
	log.seen = "an empty file"
	if first != nil {
		log.seen = fmt.Sprintf("%d line(s) of text, starting %.80q", lines, first)
	}
	return log
}

package importer

import (
	"bytes"
	"errors"
	"io"

	"github.com/go-json-experiment/json/jsontext"

	"benchpub/collect/importer/draft"
	"benchpub/collect/importer/table"
)

// detectEmbedded recognises JSON that other lines precede, as when npm run or
// a harness's own log shares standard output with it, or it was pasted in a Markdown fence.
func detectEmbedded(text io.Reader) *format {
	head, _ := io.ReadAll(io.LimitReader(text, table.HeadBytes))
	start, found := findJSON(head)
	if found == nil || start == 0 {
		return nil
	}
	whole := *found
	whole.read = func(in *draft.Input) error {
		data, err := in.Document()
		if err != nil {
			return err
		}
		document := data[start:]
		// JSON that is broken is passed on whole, for its reader to say where.
		value, err := jsontext.NewDecoder(bytes.NewBuffer(document), jsontext.AllowInvalidUTF8(true)).ReadValue()
		if err == nil {
			if _, another := findJSON(document[len(value):]); another != nil {
				return in.Wrap(errors.New("it holds several JSON results among other text: give each its own file"))
			}
			document = document[:len(value)]
		}
		// Blank lines stand for those left out, so that messages count lines as the file does.
		blank := bytes.Repeat([]byte("\n"), bytes.Count(data[:start], []byte("\n")))
		in.Text = io.MultiReader(bytes.NewReader(blank), bytes.NewReader(document))
		return found.read(in)
	}
	return &whole
}

// findJSON finds the first line that opens JSON in a known format which is one document, and not a line for each result.
func findJSON(text []byte) (start int, found *format) {
	tries := 0
	for line := range bytes.Lines(text) {
		if (line[0] == '{' || line[0] == '[') && tries < 1000 {
			tries++
			found = detectShape(bytes.NewReader(text[start:]))
			if found == nil {
				found, _, _ = detectJSON(bytes.NewReader(text[start:]))
			}
			if found != nil && found.line == nil {
				return start, found
			}
		}
		start += len(line)
	}
	return 0, nil
}

package corpus

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"benchpub/internal/testkit/property"
)

func readText(t *testing.T, text string) (*Corpus, []Question, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "own.jsonl")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return ReadFiles(path)
}

const ownCorpus = `{"question": "which?", "evidence": [9007199254740993, "b", "copy"], "type": "pair"}
{"id": 9007199254740992, "text": "zero"}
{"id": "9007199254740993", "title": "Café", "text": "one", "wing": "w", "other": {"x": 1}}
{"_id": "b", "Text": "two"}
{"id": "copy", "text": "two"}
{"id": "q2", "question": "that?", "evidence": "copy"}
`

func TestOwnCorpusAsPeopleSaveIt(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(ownCorpus)
	for _, text := range []string{ownCorpus, "\ufeff" + strings.ReplaceAll(ownCorpus, "\n", "\r\n \r\n"), utf16} {
		c, questions, err := readText(t, text)
		if err != nil {
			t.Fatal(err)
		}
		want := []Question{{"which?", "pair", []int{1, 2}}, {"that?", "", []int{2}}}
		if len(c.Drawers) != 3 || c.Drawers[1].Text != "Café\none" || c.Drawers[1].Wing != "w" || !reflect.DeepEqual(questions, want) {
			t.Errorf("%+v, %+v", c.Drawers, questions)
		}
	}
}

func TestABadLineIsNamedWithItsCause(t *testing.T) {
	for last, want := range map[string]string{
		`{"id": "b", "text": "again"}`:         `an earlier document has the id "b"`,
		`{"id": "c", "body": "text"}`:          `a document needs "id" and "text"`,
		`{"id": {"a": 1}, "text": "x"}`:        "an id is a string or a number",
		`{"question": "x?"}`:                   `lacks "evidence"`,
		`{"question": "x?", "evidence": "zz"}`: `no document has the id "zz"`,
		`{"id": "c", "text": "cut`:             "one JSON object",
		`[{"id": "c", "text": "x"}]`:           "one JSON object",
	} {
		_, _, err := readText(t, ownCorpus+"\n"+last)
		if message := fmt.Sprint(err); !strings.Contains(message, "own.jsonl:8: ") || !strings.Contains(message, want) {
			t.Errorf("%s: %v", last, err)
		}
	}
}

func TestADamagedCorpusIsRefusedOrConsistent(t *testing.T) {
	property.Check(t, func(r *rapid.T) {
		text := []byte(ownCorpus)
		text[rapid.IntRange(0, len(text)-1).Draw(r, "at")] = rapid.Byte().Draw(r, "byte")
		c, questions, err := readText(t, string(text))
		if err != nil && !strings.Contains(err.Error(), "own.jsonl:") {
			r.Fatal(err)
		}
		for _, q := range questions {
			if len(q.Evidence) == 0 || q.Evidence[len(q.Evidence)-1] >= len(c.Drawers) {
				r.Fatal(q)
			}
		}
	})
}

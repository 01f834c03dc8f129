package corpus

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"benchpub/internal/textfile"
)

// maxQuestionTypes bounds the breakdown, each row of which is some thirty records.
const maxQuestionTypes = 100

// A line of a user's file is a document or a question. Names match in any letter case, and _id is id.
type line struct {
	ID       ids    `json:"id"`
	Title    string `json:"title"`
	Text     string `json:"text"`
	Wing     string `json:"wing"`
	Room     string `json:"room"`
	Question string `json:"question"`
	Evidence ids    `json:"evidence"`
	Type     string `json:"type"`
}

// ids are one string or number, or a list of them. 7 and "7" are the same id.
type ids []string

func (list *ids) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if decoder.PeekKind() == '[' {
		var elements []ids
		err := json.UnmarshalDecode(decoder, &elements)
		*list = slices.Concat(elements...)
		return err
	}
	token, err := decoder.ReadToken()
	switch {
	case err != nil || token.Kind() == 'n':
		return err
	case token.Kind() != '"' && token.Kind() != '0':
		return errors.New("an id is a string or a number")
	}
	*list = ids{token.String()}
	return nil
}

// A reader gathers the lines of a corpus and of its questions.
type reader struct {
	corpus Corpus
	// byID and byText number the drawers. Documents with one text are one drawer, since no search can tell them apart.
	byID, byText map[string]int
	// pending questions wait for the last document, so that they may come first.
	pending []pendingQuestion
}

type pendingQuestion struct {
	line
	where string
}

// ReadFiles reads a user's documents and questions, as JSONL. Either kind of line may be in any of the files.
func ReadFiles(paths ...string) (*Corpus, []Question, error) {
	r := &reader{byID: map[string]int{}, byText: map[string]int{}}
	for _, path := range paths {
		if err := r.readFile(path); err != nil {
			return nil, nil, err
		}
	}
	switch {
	case len(r.corpus.Drawers) == 0:
		return nil, nil, fmt.Errorf(`%s: there are no documents, which are lines like {"id": "a", "text": "..."}`, paths[0])
	case len(r.pending) == 0:
		return nil, nil, fmt.Errorf(`%s: there are no questions; add lines like {"question": "...", "evidence": ["a"]}, `+
			"or name a file of them with --questions", paths[len(paths)-1])
	}
	r.corpus.Shape = Shape{Name: filepath.Base(paths[0]), Drawers: len(r.corpus.Drawers)}
	questions, err := r.questions()
	return &r.corpus, questions, err
}

func (r *reader) readFile(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	lines := textfile.NewLines(textfile.Decode(file))
	for lines.Scan() {
		where := fmt.Sprintf("%s:%d", path, lines.Number)
		if err := r.add(bytes.TrimSpace(lines.Bytes()), where); err != nil {
			return fmt.Errorf("%s: %w", where, err)
		}
	}
	if err := lines.Err(); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func (r *reader) add(text []byte, where string) error {
	if len(text) == 0 {
		return nil
	}
	if text[0] == '[' {
		return errors.New("each line must be one JSON object, and this is a list; jq -c '.[]' converts it")
	}
	var l line
	if err := json.Unmarshal(text, &l, json.MatchCaseInsensitiveNames(true)); err != nil {
		return fmt.Errorf("each line must be one JSON object, in UTF-8: %w", err)
	}
	if strings.TrimSpace(l.Question) != "" {
		l.Type = strings.ToLower(strings.TrimSpace(l.Type))
		r.pending = append(r.pending, pendingQuestion{l, where})
		return nil
	}
	if strings.TrimSpace(l.Text) == "" || len(l.ID) != 1 {
		return errors.New(`a document needs "id" and "text", and a question needs "question" and "evidence"`)
	}
	if _, taken := r.byID[l.ID[0]]; taken {
		return fmt.Errorf("an earlier document has the id %.80q too", l.ID[0])
	}
	content := strings.TrimSpace(l.Title + "\n" + l.Text)
	drawer, repeated := r.byText[content]
	if !repeated {
		drawer = len(r.corpus.Drawers)
		r.corpus.Drawers = append(r.corpus.Drawers, Drawer{
			Text: content, Wing: cmp.Or(l.Wing, "documents"), Room: cmp.Or(l.Room, "general"),
			Closet: "general", Source: "file", Importance: 0.5,
		})
	}
	r.byID[l.ID[0]], r.byText[content] = drawer, drawer
	if len(r.corpus.Drawers) > maxDrawers {
		return fmt.Errorf("there are more than the limit of %d documents", maxDrawers)
	}
	return nil
}

func (r *reader) questions() ([]Question, error) {
	questions := make([]Question, len(r.pending))
	types := map[string]bool{}
	for i, pending := range r.pending {
		types[pending.Type] = true
		switch {
		case len(pending.Evidence) == 0:
			return nil, fmt.Errorf(`%s: the question lacks "evidence", the ids of the documents that answer it`, pending.where)
		case len(types) > maxQuestionTypes || len(pending.Type) > 100:
			return nil, fmt.Errorf(`%s: "type" is for up to %d short names of kinds of question`, pending.where, maxQuestionTypes)
		}
		var evidence []int
		for _, id := range pending.Evidence {
			drawer, found := r.byID[id]
			if !found {
				return nil, fmt.Errorf("%s: no document has the id %.80q", pending.where, id)
			}
			evidence = append(evidence, drawer)
		}
		slices.Sort(evidence)
		questions[i] = Question{pending.Question, pending.Type, slices.Compact(evidence)}
	}
	return questions, nil
}

// Package longmemeval streams the question files of LongMemEval (Wu and others, 2024).
package longmemeval

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"benchpub/internal/textfile"
	"benchpub/schemas"
)

// Question is one instance, with its haystack as documents.
type Question struct {
	ID, Type, Text string
	// Sessions holds the user's turns of each session that has any, as both ways of scoring index them.
	Sessions []string
	// Evidence lists the answer sessions, which MemPalace scores against.
	Evidence []int
	// OfficialEvidence keeps those with the answer in a turn of the user. It is
	// empty for the questions that official scoring skips, abstentions among them.
	OfficialEvidence []int
}

type instance struct {
	ID         string   `json:"question_id"`
	Type       string   `json:"question_type"`
	Question   string   `json:"question"`
	AnswerIDs  []string `json:"answer_session_ids"`
	SessionIDs []string `json:"haystack_session_ids"`
	Sessions   [][]turn `json:"haystack_sessions"`
}

type turn struct {
	Role      string `json:"role"`
	Content   string `json:"content"`
	HasAnswer bool   `json:"has_answer"`
}

// Read yields a file's questions, holding one at a time. An error is the last thing that it yields.
func Read(path string) iter.Seq2[Question, error] {
	return func(yield func(Question, error) bool) {
		file, err := os.Open(path)
		if err != nil {
			yield(Question{}, err)
			return
		}
		defer file.Close()
		if err := decode(textfile.Decode(file), func(q Question) bool { return yield(q, nil) }); err != nil {
			yield(Question{}, fmt.Errorf("%s: %w", path, err))
		}
	}
}

// decode reads a JSON list of instances, or instances one after another.
func decode(text io.Reader, visit func(Question) bool) error {
	limited := &io.LimitedReader{R: text, N: schemas.MaxLineBytes}
	dec := jsontext.NewDecoder(limited, jsontext.AllowInvalidUTF8(true))
	if dec.PeekKind() == '[' {
		_, _ = dec.ReadToken()
	}
	for number := 1; ; number++ {
		limited.N = schemas.MaxLineBytes
		if dec.PeekKind() == ']' {
			_, _ = dec.ReadToken()
		}
		var in instance
		err := json.UnmarshalDecode(dec, &in)
		switch {
		case limited.N == 0:
			return fmt.Errorf("question %d is larger than the limit of 64 MiB", number)
		case errors.Is(err, io.EOF) && number == 1:
			return errors.New("the file holds no questions")
		case errors.Is(err, io.EOF):
			return nil
		case errors.Is(err, io.ErrUnexpectedEOF):
			return fmt.Errorf("the file is cut short in question %d: download it again", number)
		case err == nil:
			err = in.check()
		}
		if err != nil {
			return fmt.Errorf("question %d is not a LongMemEval instance: %w", number, err)
		}
		if !visit(in.question()) {
			return nil
		}
	}
}

func (in *instance) check() error {
	switch {
	case in.ID == "" || in.Type == "" || in.Question == "":
		return errors.New("it needs question_id, question_type and question")
	case len(in.Type) > schemas.MaxNameBytes:
		return errors.New("its question_type is longer than the limit of 4 KiB")
	case len(in.Sessions) == 0 || len(in.Sessions) != len(in.SessionIDs):
		return fmt.Errorf("it has %d haystack_sessions and %d haystack_session_ids, and needs as many of each, at least one",
			len(in.Sessions), len(in.SessionIDs))
	case !in.abstains() && !slices.ContainsFunc(in.AnswerIDs, func(id string) bool { return slices.Contains(in.SessionIDs, id) }):
		return errors.New("none of its answer_session_ids is among its haystack_session_ids")
	}
	for _, t := range slices.Concat(in.Sessions...) {
		// Only the user's turns are stored, so a role spelt another way would silently lose them.
		if t.Role != "user" && t.Role != "assistant" {
			return fmt.Errorf("a turn's role is %.40q, not user or assistant", t.Role)
		}
	}
	return nil
}

func (in *instance) abstains() bool { return strings.HasSuffix(in.ID, "_abs") }

func (in *instance) question() Question {
	q := Question{ID: in.ID, Type: strings.ReplaceAll(in.Type, "-", "_"), Text: in.Question}
	seen := map[string]bool{}
	for i, id := range in.SessionIDs {
		var said []string
		answered := false
		for _, t := range in.Sessions[i] {
			if t.Role == "user" && strings.TrimSpace(t.Content) != "" {
				said, answered = append(said, t.Content), answered || t.HasAnswer
			}
		}
		if len(said) == 0 || seen[id] {
			continue
		}
		seen[id] = true
		if slices.Contains(in.AnswerIDs, id) {
			q.Evidence = append(q.Evidence, len(q.Sessions))
			if answered && !in.abstains() {
				q.OfficialEvidence = append(q.OfficialEvidence, len(q.Sessions))
			}
		}
		q.Sessions = append(q.Sessions, strings.Join(said, "\n"))
	}
	return q
}

package longmemeval

import (
	"io"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"benchpub/internal/testkit/property"
)

const sample = `{"question_id":"q1","question_type":"multi-session","question":"How many?","answer":3,
 "answer_session_ids":["answer_1","answer_2"],"haystack_session_ids":["mute","chat","answer_1","chat","answer_2"],
 "haystack_sessions":[
  [{"role":"assistant","content":"hello"}],
  [{"role":"user","content":"one"},{"role":"assistant","content":"left out"},{"role":"user","content":"two"}],
  [{"role":"user","content":"mine","has_answer":true}],
  [{"role":"user","content":"one"}],
  [{"role":"user","content":"yours","has_answer":false},{"role":"assistant","content":"here","has_answer":true}]]}`

func readAll(text io.Reader) (questions []Question, err error) {
	err = decode(text, func(q Question) bool {
		questions = append(questions, q)
		return true
	})
	return questions, err
}

func TestEvidenceForEachWayOfScoring(t *testing.T) {
	answered := Question{"q1", "multi_session", "How many?", []string{"one\ntwo", "mine", "yours"}, []int{1, 2}, []int{1}}
	abstained := answered
	abstained.ID, abstained.OfficialEvidence = "q1_abs", nil
	second := strings.Replace(sample, "q1", "q1_abs", 1)
	for _, text := range []string{"[" + sample + "," + second + "]", sample + "\n" + second} {
		if got, err := readAll(strings.NewReader(text)); err != nil || !reflect.DeepEqual(got, []Question{answered, abstained}) {
			t.Errorf("got %+v, %v", got, err)
		}
	}
}

func TestAFileCutAnywhereIsRefused(t *testing.T) {
	whole := "[" + sample + "," + sample + "]"
	for end := range len(whole) {
		if _, err := readAll(strings.NewReader(whole[:end])); err == nil {
			t.Fatalf("accepted %s", whole[:end])
		}
	}
}

func TestDamageNeverGivesEvidenceOutsideTheHaystack(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		from := rapid.IntRange(0, len(sample)).Draw(t, "from")
		to := rapid.IntRange(from, len(sample)).Draw(t, "to")
		questions, _ := readAll(strings.NewReader(sample[:from] + sample[to:]))
		for _, q := range questions {
			for _, session := range append(q.Evidence, q.OfficialEvidence...) {
				if session >= len(q.Sessions) {
					t.Fatalf("%+v", q)
				}
			}
		}
	})
}

func TestFaultsAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		strings.Replace(sample, `"user"`, `"User"`, 1): `role is "User"`,
		"[]":                  "no questions",
		"[" + sample + ",{}]": "question 2 is not a LongMemEval instance: it needs question_id",
		"name,value\n":        "question 1 is not a LongMemEval instance",
		strings.Replace(sample, `"mute",`, "", 1):                  "5 haystack_sessions and 4 haystack_session_ids",
		strings.Replace(sample, `"answer_1","answer_2"`, `"x"`, 1): "none of its answer_session_ids",
		`[{"question":"` + strings.Repeat("a", 65<<20):             "larger than the limit of 64 MiB",
	} {
		if _, err := readAll(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

package draft

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"benchpub/internal/stats"
	"benchpub/internal/textfile"
	"benchpub/schemas"
)

// JSON decodes the whole input into a value, ignoring members that it lacks. It may be called again, for a second pass.
func (in *Input) JSON(into any) error {
	if in.document == nil {
		data, err := in.Document()
		if err != nil {
			return err
		}
		if err := schemas.CheckDepth(data); err != nil {
			return fmt.Errorf("%s:1: %w", in.Name, err)
		}
		in.document = NullNonFinite(data)
	}
	return decode(in.Name, 1, in.document, into)
}

// DecodeJSON decodes text that starts on the given line of a file, and says where a fault lies.
func DecodeJSON(file string, line int, data []byte, into any) error {
	if err := schemas.CheckDepth(data); err != nil {
		return fmt.Errorf("%s:%d: %w", file, line, err)
	}
	return decode(file, line, NullNonFinite(data), into)
}

func decode(file string, line int, data []byte, into any) error {
	if err := json.Unmarshal(data, into, jsontext.AllowInvalidUTF8(true)); err != nil {
		return explain(file, line, data, err)
	}
	return nil
}

// explain words an error of the JSON library, with its line.
func explain(file string, line int, data []byte, err error) error {
	offset, problem := int64(0), err.Error()
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		offset, problem = syntax.ByteOffset, "not valid JSON: "+syntax.Err.Error()
		if errors.Is(err, io.ErrUnexpectedEOF) {
			problem = "the JSON is cut short: check that the tool finished writing it"
		}
	} else if semantic, ok := errors.AsType[*json.SemanticError](err); ok {
		kinds := map[jsontext.Kind]string{'"': "a string", '0': "a number", '{': "an object", '[': "an array"}
		reason := cmp.Or(semantic.Err, fmt.Errorf("%s does not belong here in this format", cmp.Or(kinds[semantic.JSONKind], "this value")))
		place := cmp.Or(strings.TrimPrefix(string(semantic.JSONPointer), "/"), "the top")
		offset, problem = semantic.ByteOffset, fmt.Sprintf("%.200s: %v", place, reason)
	}
	return fmt.Errorf("%s:%d: %s", file, line+bytes.Count(data[:min(offset, int64(len(data)))], []byte("\n")), problem)
}

// NullNonFinite turns the bare NaN and Infinity that Python and Google Benchmark write into null.
func NullNonFinite(data []byte) []byte { return ReplaceNonFinite(data, "null") }

// ReplaceNonFinite puts a JSON value in the place of each bare NaN and Infinity.
func ReplaceNonFinite(data []byte, with string) []byte {
	if !bytes.Contains(data, []byte("NaN")) && !bytes.Contains(data, []byte("Infinity")) {
		return data
	}
	valid, inString := make([]byte, 0, len(data)), false
	for i := 0; i < len(data); i++ {
		if c := data[i]; inString && c == '\\' && i+1 < len(data) {
			valid = append(valid, c)
			i++
		} else if c == '"' {
			inString = !inString
		} else if n := nonFiniteLength(data[i:]); n > 0 && !inString {
			valid = append(valid, with...)
			i += n - 1
			continue
		}
		valid = append(valid, data[i])
	}
	return valid
}

func nonFiniteLength(text []byte) int {
	for _, word := range [...]string{"NaN", "Infinity", "-Infinity"} {
		if text[0] == word[0] && bytes.HasPrefix(text, []byte(word)) {
			return len(word)
		}
	}
	return 0
}

// ParseGrouped reads a number that may have commas between its thousands. Other text gives a missing value and false.
func ParseGrouped(text string) (float64, bool) {
	number, err := strconv.ParseFloat(strings.ReplaceAll(text, ",", ""), 64)
	if err != nil {
		return schemas.Missing(), false
	}
	return number, true
}

// Number is a JSON number that may also be quoted, null or left out.
type Number struct {
	value float64
	Known bool
}

// Known makes a Number of a value. One that is not finite is not known.
func Known(value float64) Number {
	if !stats.IsFinite(value) {
		return Number{}
	}
	return Number{value, true}
}

// Value is the number, or missing.
func (n Number) Value() float64 {
	if !n.Known {
		return schemas.Missing()
	}
	return n.value
}

// Int is the number as a count, or zero.
func (n Number) Int() int64 { return int64(min(max(n.value, 0), 1<<53)) }

// Text spells the number, or is empty.
func (n Number) Text() string {
	if !n.Known {
		return ""
	}
	return strconv.FormatFloat(n.value, 'f', -1, 64)
}

// UnmarshalJSONFrom reads a number. One that is not finite is not known.
func (n *Number) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	text, err := dec.ReadValue()
	*n = Number{}
	if err != nil || text.Kind() == 'n' {
		return err
	}
	digits := text
	if text.Kind() == '"' {
		digits = text[1 : len(text)-1]
	}
	value, err := strconv.ParseFloat(string(digits), 64)
	if err != nil {
		return fmt.Errorf("%.40s is not a number", text)
	}
	*n = Known(value)
	return nil
}

// FirstKnown returns the first of the numbers that is known, or missing.
func FirstKnown(numbers ...Number) float64 { return cmp.Or(numbers...).Value() }

// Numbers gives the values of a JSON array.
func Numbers(numbers []Number) schemas.Values {
	values := make(schemas.Values, len(numbers))
	for i, n := range numbers {
		values[i] = n.Value()
	}
	return values
}

// Text spells any JSON value as a fact: null is empty, and a string loses its quotes.
func Text(value any) string {
	switch value.(type) {
	case nil:
		return ""
	case string, float64, bool:
		return schemas.Param{Value: value}.Text()
	}
	text, _ := json.Marshal(value, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	return string(text)
}

// Facts spells the named members of a JSON object, leaving out those that it lacks.
func Facts(object map[string]any, names ...string) map[string]string {
	var facts map[string]string
	for _, name := range names {
		text := Text(object[name])
		if text == "" {
			continue
		}
		if facts == nil {
			facts = map[string]string{}
		}
		facts[name] = text
	}
	return facts
}

// Value makes a parameter's value of any JSON value. It is the empty string for null.
func Value(value any) any {
	switch v := value.(type) {
	case float64:
		return value
	case string:
		if number, isNumber := schemas.ExactNumber(v); isNumber {
			return number
		}
		return value
	}
	return Text(value)
}

// Params makes a parameter set of a JSON object's members that are not null.
func Params(object map[string]any) schemas.Params {
	params := slices.Grow(schemas.Params(nil), len(object))
	for _, name := range Keys(object) {
		if value := object[name]; value != nil && name != "" {
			params = append(params, schemas.Param{Name: name, Value: Value(value)})
		}
	}
	return params
}

// Keys lists a map's keys in order, so that a file always gives the same records.
func Keys[V any](object map[string]V) []string {
	keys := make([]string, 0, len(object))
	for key := range object {
		keys = append(keys, key)
	}
	slices.Sort(keys)
	return keys
}

// ParseTime reads a date as tools write one, taking UTC where it names no zone. It is zero for other text.
func ParseTime(text string) time.Time {
	if len(text) < len(time.DateOnly) || text[4] != '-' {
		return time.Time{}
	}
	text = strings.Replace(text, " ", "T", 1)
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05", time.DateOnly} {
		if at, err := time.Parse(layout, text); err == nil {
			return at.UTC()
		}
	}
	return time.Time{}
}

// Epoch reads the number as so many units since 1970. It is the zero time when there is none.
func (n Number) Epoch(unit time.Duration) time.Time {
	if millis := n.value * float64(unit/time.Millisecond); millis > 0 && millis < 2.5e14 {
		return time.UnixMilli(int64(millis)).UTC()
	}
	return time.Time{}
}

// ReadJSON decodes one file of a format that is a folder.
func ReadJSON(path string, into any) error {
	data, err := textfile.ReadFile(path)
	if err != nil {
		return err
	}
	return DecodeJSON(path, 1, data, into)
}

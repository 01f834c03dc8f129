package schemas

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Param is one named scalar. Value is a string, a float64 or a bool.
type Param struct {
	Name  string
	Value any
}

// Scalar makes a parameter's value of text: a number where that spells the same, so that 8 can be on an axis and 3.10 stays a version.
func Scalar(text string) any {
	if number, isNumber := ExactNumber(text); isNumber {
		return number
	}
	return text
}

// ExactNumber reads a finite number that a parameter would spell as this very text.
func ExactNumber(text string) (float64, bool) {
	// Looking at the ends first spares ParseFloat building an error for most other text.
	isDigit := func(c byte) bool { return '0' <= c && c <= '9' }
	if text == "" || !isDigit(text[len(text)-1]) || !isDigit(text[0]) && text[0] != '-' {
		return 0, false
	}
	number, err := strconv.ParseFloat(text, 64)
	return number, err == nil && strconv.FormatFloat(number, 'f', -1, 64) == text
}

// Text spells the value as users see it. Parameters that spell alike are equal,
// so 8 from JSON meets "8" from a command line.
func (p Param) Text() string {
	switch v := p.Value.(type) {
	case string:
		return v
	case float64:
		return strconv.FormatFloat(v, 'f', -1, 64)
	default:
		return fmt.Sprint(v)
	}
}

// Params is a parameter set, sorted by name; in JSON, an object. Sets are
// shared between records, so build them with With and never change one in place.
type Params []Param

// With returns a copy of the set in which name has the given value. Integers
// become float64, and any other type its text.
func (ps Params) With(name string, value any) Params {
	switch v := value.(type) {
	case string, float64, bool:
	case int:
		value = float64(v)
	case int64:
		value = float64(v)
	default:
		value = fmt.Sprint(v)
	}
	out := append(make(Params, 0, len(ps)+1), ps...)
	i, found := out.search(name)
	if found {
		out[i].Value = value
		return out
	}
	return slices.Insert(out, i, Param{name, value})
}

// Merge returns the set with all of other's parameters added.
func (ps Params) Merge(other Params) Params {
	for _, p := range other {
		ps = ps.With(p.Name, p.Value)
	}
	return ps
}

// Without returns a copy of the set that lacks the named parameters.
func (ps Params) Without(names ...string) Params {
	return slices.DeleteFunc(slices.Clone(ps), func(p Param) bool { return slices.Contains(names, p.Name) })
}

// Get finds a parameter by name.
func (ps Params) Get(name string) (Param, bool) {
	if i, found := ps.search(name); found {
		return ps[i], true
	}
	return Param{}, false
}

// Contains reports whether the set has every parameter of other, with the same value.
func (ps Params) Contains(other Params) bool {
	for _, want := range other {
		if got, ok := ps.Get(want.Name); !ok || got != want && got.Text() != want.Text() {
			return false
		}
	}
	return true
}

func (ps Params) search(name string) (int, bool) {
	return slices.BinarySearchFunc(ps, name, func(p Param, name string) int { return strings.Compare(p.Name, name) })
}

// Key is equal for equal sets and for no others.
func (ps Params) Key() string {
	key, digits := make([]byte, 0, 256), make([]byte, 0, 32) // both stay on the stack
	for _, p := range ps {
		key = appendSized(key, p.Name)
		if number, isNumber := p.Value.(float64); isNumber {
			key = appendSized(key, strconv.AppendFloat(digits, number, 'f', -1, 64))
		} else {
			key = appendSized(key, p.Text())
		}
	}
	return string(key)
}

func appendSized[Text string | []byte](key []byte, text Text) []byte {
	return append(append(strconv.AppendInt(key, int64(len(text)), 10), ':'), text...)
}

// String spells the set for people: "cache=cached concurrency=8".
func (ps Params) String() string {
	parts := make([]string, len(ps))
	for i, p := range ps {
		parts[i] = p.Name + "=" + p.Text()
	}
	return strings.Join(parts, " ")
}

// IsZero lets an empty set be left out of JSON.
func (ps Params) IsZero() bool { return len(ps) == 0 }

// MarshalJSONTo writes the set as an object.
func (ps Params) MarshalJSONTo(enc *jsontext.Encoder) error {
	if err := enc.WriteToken(jsontext.BeginObject); err != nil {
		return err
	}
	for _, p := range ps {
		if err := enc.WriteToken(jsontext.String(p.Name)); err != nil {
			return err
		}
		if err := json.MarshalEncode(enc, p.Value); err != nil {
			return err
		}
	}
	return enc.WriteToken(jsontext.EndObject)
}

// UnmarshalJSONFrom reads an object of scalars.
func (ps *Params) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	*ps = nil
	if present, err := readOpening(dec, '{', "an object"); !present {
		return err
	}
	for dec.PeekKind() != '}' {
		token, err := dec.ReadToken()
		if err != nil {
			return err
		}
		p := Param{Name: token.String()}
		if err := json.UnmarshalDecode(dec, &p.Value); err != nil {
			return err
		}
		switch p.Value.(type) {
		case string, float64, bool:
			*ps = append(*ps, p)
		default:
			return errors.New("a parameter is a string, a number or a boolean")
		}
	}
	slices.SortFunc(*ps, func(a, b Param) int { return strings.Compare(a.Name, b.Name) })
	_, err := dec.ReadToken()
	return err
}

// MarshalJSON serves encoding/json.
func (ps Params) MarshalJSON() ([]byte, error) { return json.Marshal(ps) }

// UnmarshalJSON serves encoding/json.
func (ps *Params) UnmarshalJSON(data []byte) error { return json.Unmarshal(data, ps) }

// readOpening consumes the start of an object or array. A null is absent, with no error.
func readOpening(dec *jsontext.Decoder, kind jsontext.Kind, want string) (present bool, err error) {
	token, err := dec.ReadToken()
	if err != nil || token.Kind() == 'n' {
		return false, err
	}
	if token.Kind() != kind {
		return false, errors.New("expected " + want)
	}
	return true, nil
}

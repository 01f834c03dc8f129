package draft

import (
	"errors"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Array stands for a JSON array in what Input.JSON decodes. It passes on each element
// and keeps none, so that a large file is never held both decoded and as records.
type Array[T any] struct {
	in   *Input
	read func(*T) error
}

// Elements makes an Array. An element is valid until read returns, though what it points to may be kept.
func Elements[T any](in *Input, read func(*T) error) Array[T] { return Array[T]{in, read} }

// UnmarshalJSONFrom reads the array. Null is an empty one.
func (a *Array[T]) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if dec.PeekKind() != '[' {
		return json.UnmarshalDecode(dec, new([]struct{})) // null, or the usual error
	}
	if _, err := dec.ReadToken(); err != nil {
		return err
	}
	var element, zero T
	for dec.PeekKind() != ']' {
		element = zero
		if err := json.UnmarshalDecode(dec, &element); err != nil {
			return err
		}
		a.in.offset = dec.InputOffset()
		if err := a.read(&element); err != nil {
			return err
		}
	}
	_, err := dec.ReadToken()
	return err
}

// Object stands for a JSON object whose members are alike. It keeps them undecoded until Each is called.
type Object[T any] struct {
	members []member
	pointer jsontext.Pointer
}

type member struct {
	name       string
	start, end int64
}

// UnmarshalJSONFrom notes where each member lies.
func (o *Object[T]) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if dec.PeekKind() != '{' {
		return json.UnmarshalDecode(dec, new(struct{})) // null, or the usual error
	}
	if _, err := dec.ReadToken(); err != nil {
		return err
	}
	o.pointer = dec.StackPointer()
	for dec.PeekKind() != '}' {
		token, err := dec.ReadToken()
		if err != nil {
			return err
		}
		name := token.String()
		value, err := dec.ReadValue()
		if err != nil {
			return err
		}
		o.members = append(o.members, member{name, dec.InputOffset() - int64(len(value)), dec.InputOffset()})
	}
	slices.SortFunc(o.members, func(a, b member) int { return strings.Compare(a.name, b.name) })
	_, err := dec.ReadToken()
	return err
}

// Has reports whether any member's name matches.
func (o *Object[T]) Has(matches func(name string) bool) bool {
	return slices.ContainsFunc(o.members, func(m member) bool { return matches(m.name) })
}

// Each decodes the members one at a time, in the order of their names. In is the input whose JSON method found them.
func (o *Object[T]) Each(in *Input, read func(name string, value *T)) error {
	var value, zero T
	for i, m := range o.members {
		value = zero
		err := json.Unmarshal(in.document[m.start:m.end], &value, jsontext.AllowInvalidUTF8(true))
		if semantic, ok := errors.AsType[*json.SemanticError](err); ok {
			semantic.ByteOffset += m.start
			semantic.JSONPointer = o.pointer.AppendToken(m.name) + semantic.JSONPointer
		}
		if err != nil {
			return explain(in.Name, 1, in.document, err)
		}
		in.Progress(i, len(o.members))
		read(m.name, &value)
	}
	return nil
}

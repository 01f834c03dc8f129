// Package answer compares and digests the results of SPARQL queries by value,
// so that engines which spell one result differently still agree.
package answer

import (
	"cmp"
	"math"
	"math/big"
	"strconv"
	"strings"

	"benchpub/collect/rdf/turtle"
	"benchpub/internal/stats"
)

// tolerance is the relative gap within which numbers are equal: engines add in different orders.
const tolerance = 1e-9

const blankText = "_:"

// Value is a term in a form that every engine's spelling of it shares.
type Value struct {
	// Text is empty for an unbound variable. Blank nodes share one text, because their labels are arbitrary.
	Text string
	// numberType is the XML Schema type of a number, and empty for other terms.
	numberType string
	number     float64
}

// ValueOf returns the canonical form of a term.
func ValueOf(term turtle.Term) Value {
	switch {
	case term.Kind == turtle.Unbound:
		return Value{}
	case term.Kind == turtle.IRI:
		return Value{Text: "<" + term.Value + ">"}
	case term.Kind == turtle.Blank:
		return Value{Text: blankText}
	case term.Language != "":
		return Value{Text: strconv.Quote(term.Value) + "@" + strings.ToLower(term.Language)}
	case term.Datatype == "" || term.Datatype == turtle.XSD+"string":
		return Value{Text: strconv.Quote(term.Value)}
	}
	xsdType := strings.TrimPrefix(term.Datatype, turtle.XSD)
	if value, ok := numberOf(strings.TrimSpace(term.Value), xsdType); ok {
		return value
	}
	text, xsdType := canonicalLiteral(term.Value, xsdType)
	return Value{Text: strconv.Quote(text) + "^^" + xsdType}
}

// IRI returns the value of an IRI.
func IRI(iri string) Value { return ValueOf(turtle.Resource(iri)) }

// String returns the value of a plain literal.
func String(text string) Value { return ValueOf(turtle.Term{Kind: turtle.Literal, Value: text}) }

// Integer returns the value of an xsd:integer.
func Integer(n int) Value { return ValueOf(turtle.Typed(strconv.Itoa(n), "integer")) }

// Double returns the value of an xsd:double.
func Double(x float64) Value { return Value{rounded(x), "double", x} }

func isWhole(xsdType string) bool {
	switch xsdType {
	case "integer", "long", "int", "short", "byte", "unsignedLong", "unsignedInt", "unsignedShort", "unsignedByte",
		"positiveInteger", "negativeInteger", "nonPositiveInteger", "nonNegativeInteger":
		return true
	}
	return false
}

func numberOf(text, xsdType string) (Value, bool) {
	whole := isWhole(xsdType)
	if !whole && xsdType != "double" && xsdType != "decimal" && xsdType != "float" {
		return Value{}, false
	}
	x, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return Value{}, false
	}
	if whole { // every digit counts: it may be an identifier
		n, ok := new(big.Int).SetString(text, 10)
		return Value{n.String(), xsdType, x}, ok
	}
	if xsdType == "float" { // some engines print a float with the digits of a double
		x, _ = strconv.ParseFloat(strconv.FormatFloat(float64(float32(x)), 'e', -1, 32), 64)
	}
	return Value{rounded(x), xsdType, x}, true
}

// rounded spells x to nine significant digits. It rounds to twelve first, so that
// a sum of prices that ends in 5 goes the same way whatever noise lies beyond.
func rounded(x float64) string {
	if x == 0 {
		return "0"
	}
	if text := strconv.FormatFloat(x, 'f', -1, 64); len(text) <= 9 {
		return text
	}
	for _, digits := range [...]int{12, 9} {
		x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'e', digits-1, 64), 64)
	}
	return strconv.FormatFloat(x, 'f', -1, 64)
}

func (v Value) isNumber() bool { return v.numberType != "" }

// Equal reports whether two values are the same. Whole numbers must match exactly.
func (v Value) Equal(other Value) bool {
	if !v.isNumber() || !other.isNumber() || isWhole(v.numberType) && isWhole(other.numberType) {
		return v.Text == other.Text
	}
	gap := math.Abs(v.number - other.number)
	if !stats.IsFinite(gap) {
		return v.Text == other.Text
	}
	return gap <= tolerance*max(math.Abs(v.number), math.Abs(other.number))
}

// String is for messages, in which an IRI's last segment says enough.
func (v Value) String() string {
	if last := strings.LastIndexByte(v.Text, '/'); last > 0 && v.Text[0] == '<' {
		return "<…" + v.Text[last:]
	}
	if v.isNumber() && !isWhole(v.numberType) {
		return strconv.FormatFloat(v.number, 'g', 12, 64)
	}
	return cmp.Or(v.Text, "unbound")
}

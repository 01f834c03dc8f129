package turtle

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"

	"benchpub/internal/testkit/property"
)

func parseAll(document string) ([]Triple, error) {
	var triples []Triple
	err := Parse(iotest.OneByteReader(strings.NewReader(document)), func(t Triple) { triples = append(triples, t) })
	return triples, err
}

func TestShorthandsMeanTheirLongForms(t *testing.T) {
	const head = "@prefix : <x:> . PREFIX xsd: <" + XSD + ">\r\n"
	for short, long := range map[string]string{
		`:s a :C ; :p :a , :b ;; .`:           `<x:s> <` + RDF + `type> <x:C> . <x:s> <x:p> <x:a> . <x:s> <x:p> <x:b> .`,
		`:s :p 1, -2.5, 3E0, 4.e+1, true, 5.`: `:s :p "1"^^xsd:integer, "-2.5"^^xsd:decimal, "3E0"^^xsd:double, "4.e+1"^^xsd:double, "true"^^xsd:boolean, "5"^^xsd:integer .`,
		`:a.b :p\,q :c.# comment`:             `<x:a.b> <x:p,q> <x:c> .`,
		":s :p '''a\n'b\"''', ''.":            `:s :p "a\u000A'b\"", "" .`,
		`[ :p [] ] . `:                        `[] :p [] .`,
		`:s :p () .`:                          `:s :p <` + RDF + `nil> .`,
		`BASE <http://h/a/b> @prefix n: <c#> . <../d> n:e <> .`: `<http://h/d> <http://h/a/c#e> <http://h/a/b> .`,
	} {
		got, err := parseAll(head + short)
		want, wantErr := parseAll(head + long)
		if err != nil || wantErr != nil || len(got) == 0 || !slices.Equal(got, want) {
			t.Errorf("%s\n got %v, %v\nwant %v, %v", short, got, err, want, wantErr)
		}
	}
}

func TestListsAreChained(t *testing.T) {
	got, err := parseAll(`<x:s> <x:p> (1 "two"@en) .`)
	if err != nil || len(got) != 5 || got[1][2] != got[2][0] || got[2][2].Language != "en" || got[3][2] != Resource(RDF+"nil") || got[4][2] != got[0][0] {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestFaultsNameTheirLineAndCause(t *testing.T) {
	for document, want := range map[string]string{
		"<x:s> <x:p> <x:o> .\n<x:s> <x:p> <x:":     "line 2: expected the > that ends an IRI, but the text ends",
		"<x:s> <x:p> <x:o>":                        "line 1: expected '.', but the text ends",
		"\n\nex:s ex:p 1 .":                        `line 3: the prefix "ex:" is not declared`,
		"<s> <x:p> 1 .":                            "declare a @base",
		"<x:s> <x:p> \"open\n.":                    "no closing quote",
		"<x:s> <x:p> \"\\q\" .":                    "expected an escape",
		"<x:s> <x:p> \"\xe9\" .":                   "not UTF-8",
		"<x:s> <x:p> .":                            "expected a term",
		"name,age":                                 "expected a subject",
		"<x:s> <x:p> " + strings.Repeat("(", 1000): "nest deeper",
	} {
		if _, err := parseAll(document); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %s", document, err, want)
		}
	}
}

func TestAnyStringSurvivesEscaping(t *testing.T) {
	var terms TermReader
	property.Check(t, func(t *rapid.T) {
		text := rapid.String().Draw(t, "text")
		var spelled strings.Builder
		for _, r := range text {
			if strings.ContainsRune("\"\\\n", r) || rapid.Bool().Draw(t, "escape") {
				fmt.Fprintf(&spelled, `\U%08X`, r)
			} else {
				spelled.WriteRune(r)
			}
		}
		if got, err := terms.Read(`"` + spelled.String() + `"`); err != nil || got.Value != text {
			t.Fatalf("got %q, %v", got.Value, err)
		}
	})
}

func TestAnyInputEnds(t *testing.T) {
	pieces := strings.Fields(`<x:a> _:b :c a . ; , [ ] ( ) " ' """ \ \u00 ^^ @ @prefix 1 e - # < >`)
	property.Check(t, func(t *rapid.T) {
		document := strings.Join(rapid.SliceOf(rapid.SampledFrom(append(pieces, " ", "\n"))).Draw(t, "pieces"), "")
		triples, _ := parseAll(document)
		for _, triple := range triples {
			if triple[0].Kind == Literal || triple[1].Kind != IRI {
				t.Fatalf("%q gave %v", document, triple)
			}
		}
	})
}

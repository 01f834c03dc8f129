package sparql

import (
	"reflect"
	"testing"

	"pgregory.net/rapid"

	"benchpub/collect/rdf/answer"
	"benchpub/internal/testkit/property"
)

func TestParseReadsOnlyTheOutermostQuery(t *testing.T) {
	for _, c := range []struct {
		text  string
		form  Form
		order answer.Order
	}{
		{"# DELETE\nprefix select: <x:#>\nselect * { ?s ?p '}' } order by desc( ?a ) $b STR(?c) ?d limit 5", Select, answer.Order{By: []string{"a", "b"}, Limit: 5}},
		{"SELECT ?limit { { SELECT * { FILTER(?a < 1 && ?b > 2) } ORDER BY ?x LIMIT 3 } } OFFSET 10", Select, answer.Order{Offset: true}},
		{"BASE <x:> PREFIX : <y:> ASK {}", Ask, answer.Order{}},
		{"CONSTRUCT { ?s ?p ?o } { ?s ?p ?o } ORDER BY ?s LIMIT 1", Construct, answer.Order{}},
		{`PREFIX : <x:> INSERT DATA { :a :b """ SELECT """ }`, Update, answer.Order{}},
	} {
		query, order, err := Parse(c.text)
		if err != nil || query.Form != c.form || !reflect.DeepEqual(order, c.order) {
			t.Errorf("%s: got %s, %+v, %v", c.text, query.Form, order, err)
		}
	}
	for _, text := range []string{"", "MATCH (n) RETURN n", "CONSTRUCT WHERE { ?s ?p ?o } LIMIT 3"} {
		if _, _, err := Parse(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}

func TestNothingInAStringChangesTheReading(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		inside := rapid.StringMatching(`( LIMIT 9| ORDER BY \?z|[{}#<>']|\\")*`).Draw(t, "inside")
		_, order, err := Parse(`SELECT * { ?s ?p "` + inside + `" } ORDER BY ?s LIMIT 2`)
		if err != nil || !reflect.DeepEqual(order, answer.Order{By: []string{"s"}, Limit: 2}) {
			t.Fatalf("got %+v, %v", order, err)
		}
	})
}

func TestParseFindsFunctionsThatMayVary(t *testing.T) {
	for text, want := range map[string]string{
		"SELECT (group_concat (?o) AS ?all) { ?s ?p ?o }":            "GROUP_CONCAT",
		"INSERT { ?s :at ?t } WHERE { BIND(NOW() AS ?t) }":           "NOW",
		"SELECT ?now (1 AS ?n) { ?s :sample (1), 'RAND()' } # NOW()": "",
	} {
		if query, _, err := Parse(text); err != nil || query.Varies != want {
			t.Errorf("%s: got %q, %v", text, query.Varies, err)
		}
	}
}

package answer

import (
	"fmt"
	"strings"

	"benchpub/collect/rdf/turtle"
)

// Row is one solution, or one triple.
type Row []Value

// RowOf returns the values of terms.
func RowOf(terms []turtle.Term) Row {
	row := make(Row, len(terms))
	for i, term := range terms {
		row[i] = ValueOf(term)
	}
	return row
}

func (r Row) String() string {
	parts := make([]string, len(r))
	for i, value := range r {
		parts[i] = value.String()
	}
	return fmt.Sprintf("(%.300s)", strings.Join(parts, ", "))
}

// Answer is the result of a query. A graph has the columns s, p and o, and an ASK the one column boolean.
type Answer struct {
	Columns []string
	Rows    []Row
}

// Graph collects triples as a set.
type Graph struct {
	seen map[string]bool
	rows []Row
}

// Add adds a triple unless the graph has it.
func (g *Graph) Add(triple turtle.Triple) {
	row := RowOf(triple[:])
	key := string(appendLabels(row.appendKey(nil), triple))
	if g.seen == nil {
		g.seen = map[string]bool{}
	}
	if !g.seen[key] {
		g.seen[key] = true
		g.rows = append(g.rows, row)
	}
}

// Answer returns the triples as rows.
func (g *Graph) Answer() Answer { return Answer{[]string{"s", "p", "o"}, g.rows} }

// Boolean returns the answer to an ASK.
func Boolean(holds bool) Answer {
	return Answer{[]string{"boolean"}, []Row{{ValueOf(turtle.Typed(fmt.Sprint(holds), "boolean"))}}}
}

// Count returns the number that is the whole of an answer.
func (a Answer) Count() (int, error) {
	if len(a.Rows) != 1 || len(a.Rows[0]) != 1 || !a.Rows[0][0].isNumber() {
		return 0, fmt.Errorf("expected a count, but got %d rows of %v", len(a.Rows), a.Columns)
	}
	return int(a.Rows[0][0].number), nil
}

func (r Row) appendKey(key []byte) []byte {
	for _, value := range r {
		key = append(append(key, value.Text...), 0)
	}
	return key
}

// appendLabels tells apart triples that differ only in their blank nodes.
func appendLabels(key []byte, triple turtle.Triple) []byte {
	for _, term := range triple {
		if term.Kind == turtle.Blank {
			key = append(append(key, term.Value...), 0)
		}
	}
	return key
}

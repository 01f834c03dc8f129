// Package sparql holds what the rdf suite and its two drivers share: file formats and queries.
package sparql

import (
	"context"
	"errors"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"benchpub/collect/rdf/answer"
)

// Format is a syntax for RDF files.
type Format struct{ Name, Extension, MediaType string }

// The formats that are read and written.
var (
	Turtle   = Format{"turtle", ".ttl", "text/turtle"}
	NTriples = Format{"ntriples", ".nt", "application/n-triples"}
)

// Form says what a query returns.
type Form string

// The forms. A DESCRIBE is a Construct, since both give a graph.
const (
	Select    Form = "select"
	Construct Form = "construct"
	Ask       Form = "ask"
	Update    Form = "update"
)

// Query is a query or an update.
type Query struct {
	Form Form
	Text string
	// Describes marks a DESCRIBE, whose result the standard leaves to each engine.
	Describes bool
	// Varies is a function in the query, such as NOW, that may rightly give each engine or each call another value.
	Varies string
	// Confinable marks an update of ours, which a WITH before its DELETE keeps to one graph.
	Confinable bool
}

// Result reads the answer to a query that has run. It is apart from the query so that it is neither timed nor sampled.
type Result func(ctx context.Context) (answer.Answer, error)

// Count returns the query that counts all triples.
func Count() Query { return Query{Form: Select, Text: "SELECT (COUNT(*) AS ?n) WHERE { ?s ?p ?o }"} }

type grammar struct{ opaque, keyword, orderBy, sortKey, limit, offset, varying *regexp.Regexp }

var patterns = sync.OnceValue(func() grammar {
	return grammar{
		// Strings, IRIs and comments may hold anything, braces and keywords included.
		opaque:  regexp.MustCompile(`(?s)"""(\\.|[^\\])*?"""|'''(\\.|[^\\])*?'''|"(\\.|[^"\\])*"|'(\\.|[^'\\])*'|<[^<>"{}\s]*>|\\.|#[^\n]*`),
		keyword: regexp.MustCompile(`(?i)^(?:\s*(?:BASE|VERSION|PREFIX\s+[^\s:]*:))*\s*([a-z]+)`),
		orderBy: regexp.MustCompile(`(?i)[\s})]ORDER\s+BY`),
		sortKey: regexp.MustCompile(`(?i)^\s*(?:(?:ASC|DESC)\s*\(\s*[?$]([\pL\pN_]+)\s*\)|[?$]([\pL\pN_]+))`),
		limit:   regexp.MustCompile(`(?i)[\s})]LIMIT\s+(\d+)`),
		offset:  regexp.MustCompile(`(?i)[\s})]OFFSET\s+0*[1-9]`),
		varying: regexp.MustCompile(`(?i)[^\pL\pN_:?$](RAND|NOW|UUID|STRUUID|SAMPLE|GROUP_CONCAT)\s*\(`),
	}
})

// Parse finds a query's form, and what it says of the order of its rows. The rest of its syntax is left to the engines.
func Parse(text string) (Query, answer.Order, error) {
	p := patterns()
	code := p.opaque.ReplaceAllString(text, " ")
	outline := withoutGroups(code)
	query, order := Query{Text: text}, parseOrder(outline)
	if match := p.varying.FindStringSubmatch(code); match != nil {
		query.Varies = strings.ToUpper(match[1])
	}
	var keyword string
	if match := p.keyword.FindStringSubmatch(outline); match != nil {
		keyword = strings.ToUpper(match[1])
	}
	switch keyword {
	case "SELECT":
		query.Form = Select
		return query, order, nil
	case "ASK":
		query.Form = Ask
	case "CONSTRUCT", "DESCRIBE":
		query.Form, query.Describes = Construct, keyword == "DESCRIBE"
		if (order.Limit > 0 || order.Offset) && !p.orderBy.MatchString(outline) {
			return query, order, errors.New("each engine may keep other triples under this LIMIT or OFFSET, so none could be checked: " +
				"add an ORDER BY")
		}
	case "INSERT", "DELETE", "WITH", "CLEAR", "DROP", "CREATE", "LOAD", "COPY", "MOVE", "ADD":
		query.Form = Update
	default:
		return query, order, errors.New("this is not SPARQL: expected SELECT, CONSTRUCT, DESCRIBE, ASK or an update after the prefixes")
	}
	return query, answer.Order{}, nil
}

// withoutGroups empties all braces, which leaves the modifiers of the outermost query.
func withoutGroups(text string) string {
	depth := 0
	return strings.Map(func(r rune) rune {
		switch r {
		case '{':
			depth++
		case '}':
			depth--
		}
		if depth > 0 {
			return -1
		}
		return r
	}, text)
}

func parseOrder(outline string) answer.Order {
	p := patterns()
	order := answer.Order{Offset: p.offset.MatchString(outline)}
	if match := p.limit.FindStringSubmatch(outline); match != nil {
		order.Limit, _ = strconv.Atoi(match[1])
	}
	if at := p.orderBy.FindStringIndex(outline); at != nil {
		for rest := outline[at[1]:]; ; {
			match := p.sortKey.FindStringSubmatch(rest)
			if match == nil {
				break
			}
			order.By, rest = append(order.By, match[1]+match[2]), rest[len(match[0]):]
		}
	}
	return order
}

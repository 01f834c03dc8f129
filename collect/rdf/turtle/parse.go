package turtle

import (
	"bufio"
	"fmt"
	"io"
	"net/url"
	"strconv"
	"strings"
)

// maxDepth bounds the nesting of blank nodes and lists, and with it the stack.
const maxDepth = 200

// SyntaxError says where a document stops being Turtle.
type SyntaxError struct {
	Line    int
	Message string
}

func (e *SyntaxError) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Message) }

// Parse calls emit for each triple of a document, in constant memory.
func Parse(r io.Reader, emit func(Triple)) error {
	p := newParser(r, emit)
	for p.skipSpace() != endOfInput {
		p.statement()
	}
	return p.err
}

type parser struct {
	scanner
	emit      func(Triple)
	prefixes  map[string]string
	base      *url.URL
	anonymous int
	depth     int
}

func newParser(r io.Reader, emit func(Triple)) *parser {
	return &parser{scanner: scanner{input: bufio.NewReaderSize(r, 64<<10), line: 1}, emit: emit, prefixes: map[string]string{}}
}

func (p *parser) statement() {
	var subject Term
	switch c := p.skipSpace(); {
	case p.accept('@'):
		p.directive(p.name())
		p.expect('.')
		return
	case c == '[':
		subject = p.object()
		if p.accept('.') {
			return
		}
	case c == '<' || c == '(':
		subject = p.object()
	default:
		name := p.name()
		if !strings.Contains(name, ":") {
			p.directive(strings.ToLower(name))
			return
		}
		subject = p.named(name)
	}
	p.properties(subject)
	p.expect('.')
}

func (p *parser) directive(keyword string) {
	switch keyword {
	case "prefix":
		p.skipSpace()
		prefix, ok := strings.CutSuffix(p.name(), ":")
		if !ok {
			p.fail("expected a prefix and its colon")
		}
		p.prefixes[prefix] = p.iri()
	case "base":
		base, err := url.Parse(p.iri())
		if err != nil {
			p.fail("the base is not an IRI")
		}
		p.base = base
	default:
		p.fail("expected a subject, a prefix or a base, but found %.40q", keyword)
	}
}

func (p *parser) properties(subject Term) {
	for {
		predicate := p.predicate()
		for more := true; more; more = p.accept(',') {
			p.add(subject, predicate, p.object())
		}
		if !p.accept(';') {
			return
		}
		for p.accept(';') {
		}
		if c := p.skipSpace(); c == '.' || c == ']' {
			return
		}
	}
}

func (p *parser) add(subject, predicate, object Term) {
	if p.err == nil {
		p.emit(Triple{subject, predicate, object})
	}
}

func (p *parser) predicate() Term {
	if p.skipSpace() == '<' {
		return Resource(p.iri())
	}
	name := p.name()
	if name == "a" {
		return Resource(RDF + "type")
	}
	return Resource(p.expand(name))
}

func (p *parser) object() Term {
	switch c := p.skipSpace(); {
	case c == '<':
		return Resource(p.iri())
	case c == '"' || c == '\'':
		return p.literal()
	case c == '[':
		return p.nested(p.anonymousNode)
	case c == '(':
		return p.nested(p.list)
	case isDigit(c) || c == '+' || c == '-' || c == '.':
		return p.number()
	}
	name := p.name()
	if name == "true" || name == "false" {
		return Typed(name, "boolean")
	}
	return p.named(name)
}

func (p *parser) named(name string) Term {
	if label, ok := strings.CutPrefix(name, "_:"); ok {
		return Term{Kind: Blank, Value: label}
	}
	return Resource(p.expand(name))
}

func (p *parser) expand(name string) string {
	prefix, local, isPrefixed := strings.Cut(name, ":")
	namespace, declared := p.prefixes[prefix]
	if !isPrefixed {
		p.fail("expected an IRI or a literal, but found %.40q", name)
	} else if !declared {
		p.fail("the prefix %.40q is not declared", prefix+":")
	}
	return namespace + local
}

func (p *parser) iri() string {
	iri := p.bracketed()
	if i := strings.IndexAny(iri, ":/?#"); i > 0 && iri[i] == ':' {
		return iri
	}
	relative, err := url.Parse(iri)
	if p.base == nil || err != nil {
		p.fail("engines would resolve the relative IRI <%.80s> differently: declare a @base", iri)
		return iri
	}
	resolved := p.base.ResolveReference(relative).String()
	if strings.HasSuffix(iri, "#") { // net/url drops an empty fragment, which ends many namespaces
		resolved += "#"
	}
	return resolved
}

func (p *parser) literal() Term {
	term := Term{Kind: Literal, Value: p.quoted()}
	if p.accept('@') {
		term.Language = p.name()
	} else if p.accept('^') {
		p.expect('^')
		term.Datatype = p.predicate().Value
	}
	return term
}

func (p *parser) number() Term {
	text := p.numeral()
	switch {
	case strings.ContainsAny(text, "eE"):
		return Typed(text, "double")
	case strings.Contains(text, "."):
		return Typed(text, "decimal")
	}
	return Typed(text, "integer")
}

// nested skips an opening bracket and reads what it holds.
func (p *parser) nested(read func() Term) Term {
	p.skip(1)
	p.depth++
	if p.depth > maxDepth {
		p.fail("brackets nest deeper than the limit of %d", maxDepth)
	}
	term := read()
	p.depth--
	return term
}

// fresh makes a blank node whose label, having a space, no document can use.
func (p *parser) fresh() Term {
	p.anonymous++
	return Term{Kind: Blank, Value: " " + strconv.Itoa(p.anonymous)}
}

func (p *parser) anonymousNode() Term {
	node := p.fresh()
	if !p.accept(']') {
		p.properties(node)
		p.expect(']')
	}
	return node
}

func (p *parser) list() Term {
	next := func() Term {
		if p.accept(')') || p.err != nil {
			return Resource(RDF + "nil")
		}
		return p.fresh()
	}
	head := next()
	for node := head; node.Kind == Blank; {
		p.add(node, Resource(RDF+"first"), p.object())
		rest := next()
		p.add(node, Resource(RDF+"rest"), rest)
		node = rest
	}
	return head
}

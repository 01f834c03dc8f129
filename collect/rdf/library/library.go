// Package library drives an RDF library through its runner: a process that takes
// one JSON request a line on its standard input, and answers each with one line
// on its standard output. docs/extending.md is the specification.
package library

import (
	"context"
	"errors"
	"fmt"
	"time"

	"benchpub/collect/measure"
	"benchpub/collect/rdf/answer"
	"benchpub/collect/rdf/sparql"
	"benchpub/collect/rdf/turtle"
	"benchpub/collect/runner"
	"benchpub/schemas"
)

const (
	protocolVersion = 1
	// fetchRows keeps a reply far below the limit on a line.
	fetchRows = 2000
)

type request struct {
	Op       string      `json:"op"`
	Protocol int         `json:"protocol,omitzero"`
	Path     string      `json:"path,omitempty"`
	Format   string      `json:"format,omitempty"`
	Form     sparql.Form `json:"form,omitempty"`
	Text     string      `json:"text,omitempty"`
	Limit    int         `json:"limit,omitzero"`
}

type reply struct {
	runner.Status
	runner.Identity
	Seconds *float64   `json:"seconds"`
	Columns []string   `json:"columns"`
	Rows    [][]string `json:"rows"`
}

// Runner is the connection to one runner process.
type Runner struct {
	runner.Identity
	conn *runner.Conn
}

// Connect waits until the runner has started, so that none of its start-up is timed.
func Connect(ctx context.Context, conn *runner.Conn) (*Runner, error) {
	r := &Runner{conn: conn}
	hello, err := r.call(ctx, request{Op: "hello", Protocol: protocolVersion})
	r.Identity = hello.Identity
	return r, err
}

// Read adds a file's triples to the store. It returns no time if the runner only noted the file, to query it later.
func (r *Runner) Read(ctx context.Context, path string, format sparql.Format) (time.Duration, error) {
	done, err := r.call(ctx, request{Op: "read", Path: path, Format: format.Name})
	if err != nil || done.Seconds == nil {
		return 0, err
	}
	return done.took()
}

// Write saves the store's triples.
func (r *Runner) Write(ctx context.Context, path string, format sparql.Format) (time.Duration, error) {
	return r.timed(ctx, request{Op: "write", Path: path, Format: format.Name})
}

// Update changes the store.
func (r *Runner) Update(ctx context.Context, update sparql.Query) (time.Duration, error) {
	return r.timed(ctx, request{Op: "update", Text: update.Text})
}

// Query runs a query to its last row. The runner holds the rows until the next query.
func (r *Runner) Query(ctx context.Context, query sparql.Query) (time.Duration, sparql.Result, error) {
	took, err := r.timed(ctx, request{Op: "query", Form: query.Form, Text: query.Text})
	return took, func(ctx context.Context) (answer.Answer, error) { return r.fetch(ctx, query.Form) }, err
}

func (r *Runner) fetch(ctx context.Context, form sparql.Form) (answer.Answer, error) {
	var table answer.Answer
	var graph answer.Graph
	var reader turtle.TermReader
	for {
		page, err := r.call(ctx, request{Op: "fetch", Limit: fetchRows})
		if err != nil {
			return table, err
		}
		if len(page.Rows) == 0 {
			break
		}
		table.Columns = page.Columns
		for _, texts := range page.Rows {
			terms, err := readTerms(&reader, texts)
			switch {
			case err != nil:
				return table, err
			case form == sparql.Construct && len(terms) == len(turtle.Triple{}):
				graph.Add(turtle.Triple(terms))
			case form != sparql.Construct && len(terms) == len(page.Columns):
				table.Rows = append(table.Rows, answer.RowOf(terms))
			default:
				return table, fmt.Errorf("the runner sent a row of %d terms for the columns %v", len(terms), page.Columns)
			}
		}
	}
	if form == sparql.Construct {
		return graph.Answer(), nil
	}
	return table, nil
}

func readTerms(reader *turtle.TermReader, texts []string) (terms []turtle.Term, err error) {
	terms = make([]turtle.Term, len(texts))
	for i, text := range texts {
		if text == "" { // JSON's null
			continue
		}
		if terms[i], err = reader.Read(text); err != nil {
			return nil, fmt.Errorf("the runner sent %.80q, which is not an N-Triples term: %w", text, err)
		}
	}
	return terms, nil
}

func (r *Runner) timed(ctx context.Context, ask request) (time.Duration, error) {
	done, err := r.call(ctx, ask)
	if err != nil {
		return 0, err
	}
	return done.took()
}

func (r reply) took() (time.Duration, error) {
	if r.Seconds == nil || *r.Seconds <= 0 {
		return 0, errors.New(`the runner's reply lacks "seconds", or they are not above zero`)
	}
	return max(time.Duration(*r.Seconds*float64(time.Second)), 1), nil
}

// call gives up when ctx ends. After that, or anything but a reply, the runner is out of step and must be replaced.
func (r *Runner) call(ctx context.Context, ask request) (reply, error) {
	var done reply
	err := r.conn.Call(ctx, ask, &done)
	if r.conn.Broken() != nil && ctx.Err() == nil {
		return done, &measure.Failure{Status: schemas.StatusFailed, Broken: true, Err: err}
	}
	return done, err
}

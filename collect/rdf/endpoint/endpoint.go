// Package endpoint drives an RDF server through the SPARQL and Graph Store protocols, within one named graph.
package endpoint

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"benchpub/collect/measure"
	"benchpub/collect/rdf/answer"
	"benchpub/collect/rdf/sparql"
)

// Options say how a server is used.
type Options struct {
	// Graph is the IRI of the graph that we may fill and remove.
	Graph string
	// Timeout is passed on to servers that can stop a query themselves.
	Timeout time.Duration
	// Owned says that we started the server, so it holds nobody's data.
	Owned bool
}

// Endpoint is one graph on a server. Query is safe for concurrent use.
type Endpoint struct {
	// Version is the one in the Server header, if that names the dialect.
	Version string
	address Address
	options Options
	client  *client
}

// Connect recognises the server, checks that it keeps our graph apart from its other data, and empties that graph.
func Connect(ctx context.Context, address Address, options Options) (*Endpoint, error) {
	if login := address.dialect.FirstLogin; options.Owned && len(login) == 2 {
		address.login = url.UserPassword(login[0], login[1])
	}
	e := &Endpoint{address: address, options: options, client: newClient(address.login)}
	if err := e.recognise(ctx); err != nil {
		return nil, err
	}
	if err := e.checkIsolation(ctx); err != nil {
		return nil, err
	}
	return e, e.Clear(ctx)
}

// Dialect returns the one that the URL named or the server was recognised as.
func (e *Endpoint) Dialect() Dialect { return e.address.dialect }

func anyTriple(pattern string) sparql.Query {
	return sparql.Query{Form: sparql.Select, Text: "SELECT ?o WHERE { " + pattern + " ?o } LIMIT 1"}
}

func (e *Endpoint) recognise(ctx context.Context) error {
	reply, err := e.client.send(ctx, e.queryPost(anyTriple("?s ?p"), e.options.Graph))
	if err == nil {
		_, err = decode(sparql.Select, reply.body)
	}
	if err != nil {
		return fmt.Errorf("no SPARQL endpoint answered: %w", err)
	}
	if e.address.dialect.Name == "" {
		evidence := fmt.Sprint(reply.Header["Server"], slices.Collect(maps.Keys(reply.Header)), e.address.query.Path)
		e.address.dialect, err = recogniseDialect(evidence, string(reply.body))
	}
	product := regexp.MustCompile(`(?i)` + e.address.dialect.Name + `[/ (]+(\d[\w.-]*)`)
	if match := product.FindStringSubmatch(reply.Header.Get("Server")); match != nil {
		e.Version = match[1]
	}
	return err
}

// Alive returns an error if the server no longer answers at all.
func (e *Endpoint) Alive(ctx context.Context) error {
	_, err := e.client.sendOnce(ctx, e.queryPost(anyTriple("<urn:benchpub:none> ?p"), e.options.Graph))
	return err
}

// checkIsolation writes one triple by each protocol, and looks for it in our graph and in another. A server
// without named graphs would mix our data into its own, and might take dropping our graph to mean all of them.
func (e *Endpoint) checkIsolation(ctx context.Context) error {
	graph := "<" + e.options.Graph + ">"
	updated, stored := graph+" <urn:benchpub:updated>", graph+" <urn:benchpub:stored>"
	if _, err := e.update(ctx, "INSERT DATA { GRAPH "+graph+" { "+updated+` "probe" } }`); err != nil {
		return fmt.Errorf("cannot make a named graph of our own (if updates go to another path, end the URL with #update=PATH): %w", err)
	}
	err := errors.Join(e.expect(ctx, updated, e.options.Graph, true), e.expect(ctx, updated, e.options.Graph+":unused", false))
	if err == nil {
		if _, err = e.client.send(ctx, textPost(e.address.storeURL(e.options.Graph), sparql.Turtle.MediaType, stored+` "probe" .`)); err == nil {
			err = e.expect(ctx, stored, e.options.Graph, true)
		}
		if err != nil {
			err = fmt.Errorf("cannot load a graph (if the Graph Store has another path, end the URL with #store=PATH): %w", err)
		}
	}
	if err != nil {
		probes := "{ " + updated + ` "probe" . ` + stored + ` "probe" }`
		for _, where := range []string{"{ GRAPH " + graph + probes + "}", probes} {
			_, _ = e.update(ctx, "DELETE DATA "+where)
		}
	}
	return err
}

func (e *Endpoint) expect(ctx context.Context, pattern, graph string, present bool) error {
	reply, err := e.client.send(ctx, e.queryPost(anyTriple(pattern), graph))
	if err != nil {
		return err
	}
	found, err := decode(sparql.Select, reply.body)
	switch {
	case err != nil || len(found.Rows) > 0 == present:
		return err
	case present:
		return errors.New("the server accepted a triple, but it is not in our graph: check that the user may write")
	}
	return errors.New("the server does not keep named graphs apart, so its own data would not be safe: use a quad store")
}

// Clear removes our graph, and checks that it has gone.
func (e *Endpoint) Clear(ctx context.Context) error {
	_, err := e.update(ctx, "DROP SILENT GRAPH <"+e.options.Graph+">")
	if err == nil && e.expect(ctx, "?s ?p", e.options.Graph, false) != nil {
		err = errors.New("its triples are still there")
	}
	if err != nil {
		return fmt.Errorf("cannot remove the graph <%s>: %w", e.options.Graph, err)
	}
	return nil
}

// Disconnect closes the connections and leaves the graph.
func (e *Endpoint) Disconnect() { e.client.http.CloseIdleConnections() }

// Read adds a file's triples to our graph, in one request.
func (e *Endpoint) Read(ctx context.Context, path string, format sparql.Format) (time.Duration, error) {
	file, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return 0, err
	}
	if format == sparql.NTriples {
		format.MediaType = cmp.Or(e.address.dialect.NTriplesType, format.MediaType)
	}
	reply, err := e.client.send(ctx, post{e.address.storeURL(e.options.Graph), format.MediaType, "*/*", file, info.Size()})
	return reply.took, err
}

// Write is not something that a server does.
func (e *Endpoint) Write(context.Context, string, sparql.Format) (time.Duration, error) {
	return 0, measure.Unsupported("a server does not write files")
}

// Update changes our graph. It refuses an update that might change anything else.
func (e *Endpoint) Update(ctx context.Context, update sparql.Query) (time.Duration, error) {
	switch {
	case update.Confinable:
		return e.update(ctx, strings.Replace(update.Text, "DELETE", "WITH <"+e.options.Graph+">\nDELETE", 1))
	case e.options.Owned && e.address.dialect.UpdateGraph != "":
		return e.update(ctx, update.Text, url.Values{e.address.dialect.UpdateGraph: {e.options.Graph}}.Encode())
	}
	return 0, measure.Skipped("an update from a file could change the server's own data")
}

func (e *Endpoint) update(ctx context.Context, text string, parameters ...string) (time.Duration, error) {
	form := strings.Join(append(parameters, "update="+url.QueryEscape(text)), "&")
	reply, err := e.client.send(ctx, formPost(e.address.updateURL(), form))
	return reply.took, err
}

// Query runs a query on our graph, and reads the reply to its last byte.
func (e *Endpoint) Query(ctx context.Context, query sparql.Query) (time.Duration, sparql.Result, error) {
	if form := e.address.dialect.ClearCache; form != "" {
		if _, err := e.client.send(ctx, formPost(&e.address.query, form)); err != nil {
			return 0, nil, fmt.Errorf("cannot clear the result cache: %w", err)
		}
	}
	reply, err := e.client.send(ctx, e.queryPost(query, e.options.Graph))
	return reply.took, func(context.Context) (answer.Answer, error) {
		for _, name := range e.address.dialect.PartialHeaders {
			if value := reply.Header.Get(name); value != "" {
				return answer.Answer{}, measure.WrongAnswer("the server cut the result short (%s: %s)", name, value)
			}
		}
		return decode(query.Form, reply.body)
	}, err
}

func (e *Endpoint) queryPost(query sparql.Query, graph string) post {
	// The comment defeats any cache that is keyed on the text, such as a proxy's.
	form := url.Values{"query": {query.Text + "\n# " + rand.Text() + "\n"}, "default-graph-uri": {graph}}.Encode()
	// The server's limit falls just after ours, so that it stops the work but we decide the outcome.
	seconds := strconv.Itoa(int(e.options.Timeout.Seconds()) + 2)
	for _, more := range []string{e.address.dialect.Parameters, strings.ReplaceAll(e.address.dialect.Timeout, "{seconds}", seconds)} {
		if more != "" {
			form += "&" + more
		}
	}
	p := formPost(&e.address.query, form)
	p.accept = "application/sparql-results+json"
	if query.Form == sparql.Construct {
		p.accept = sparql.Turtle.MediaType
	}
	return p
}

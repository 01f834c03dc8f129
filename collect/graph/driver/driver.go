// Package driver talks to FalkorDB over Redis's protocol and to Neo4j and
// Memgraph over Bolt. It never retries, and decodes rows only when asked, so
// that decoding stays outside the timer where the protocol allows.
package driver

import (
	"context"
	_ "embed"
	"errors"
	"net/url"
	"os"
	"strings"
	"sync"
	"time"

	"benchpub/collect/graph/answer"
	"benchpub/collect/graph/shape"
	"benchpub/internal/config"
	"benchpub/internal/suggest"
)

// Query is one request.
type Query struct {
	Text   string
	Params shape.Params
	// Write lets the query change the graph; the server refuses any other that tries.
	Write bool
	// Timeout, if set, is enforced by the server.
	Timeout time.Duration
}

// A Call sends a prepared query once and reads the whole reply.
type Call func(ctx context.Context) (Reply, error)

// Conn is one connection. Only where Dialect.Pipelines is set may several calls use it at once.
type Conn interface {
	Prepare(Query) Call
	Close()
}

// Reply is a complete, successful answer.
type Reply interface {
	Stats() Stats
	// Columns names the values of each row.
	Columns() []string
	// Rows decodes the rows for visit, which must not keep its slice.
	Rows(ctx context.Context, visit func(row []any)) error
}

// Stats is what a server says about a query.
type Stats struct {
	answer.Effects
	// Time is negative where the server does not report it.
	Time time.Duration
	// Cached means something only where Dialect.ReportsCache is set.
	Cached bool
}

// Refusal is an error that the server sent, so the connection still works.
type Refusal struct {
	Message  string
	TimedOut bool
}

func (r *Refusal) Error() string { return r.Message }

// Refused reports whether err is a Refusal.
func Refused(err error) bool { return errors.As(err, new(*Refusal)) }

// Dialect is an engine's table in dialects.toml.
type Dialect struct {
	Engine       string `toml:"-"`
	Pipelines    bool   `toml:"pipelines"`
	ReportsCache bool   `toml:"reports_cache"`
	// ForcesPlanning says that Uncached uses an option of the engine's own, which needs no checking.
	ForcesPlanning bool `toml:"forces_planning"`
	// ClockSeconds is the step of the time that the server reports, where that is coarse.
	ClockSeconds float64 `toml:"clock_seconds"`

	Uncached            string   `toml:"uncached"`
	Vector              string   `toml:"vector"`
	Indexes             []string `toml:"indexes"`
	SearchIndexes       []string `toml:"search_indexes"`
	DropIndexes         []string `toml:"drop_indexes"`
	CountSearchIndexes  string   `toml:"count_search_indexes"`
	CountPendingIndexes string   `toml:"count_pending_indexes"`
	ScratchIndex        string   `toml:"scratch_index"`
	DropScratchIndex    string   `toml:"drop_scratch_index"`
	LabelIndex          string   `toml:"label_index"`
	PropertyIndex       string   `toml:"property_index"`
	DropPropertyIndex   string   `toml:"drop_property_index"`
	Procedures          string   `toml:"procedures"`
	Version             string   `toml:"version"`
}

//go:embed dialects.toml
var dialectsTOML []byte

var dialects = sync.OnceValue(func() (all map[string]*Dialect) {
	if err := config.Decode("dialects.toml", dialectsTOML, &all); err != nil {
		panic(err) // the file is part of the program, and tested
	}
	for engine, dialect := range all {
		dialect.Engine = engine
	}
	return all
})

// DefeatCache rewrites a query so that it is planned afresh. Token is a name that was never used before.
func (d *Dialect) DefeatCache(query, token string) string {
	before, after, _ := strings.Cut(strings.Replace(d.Uncached, "{token}", token, 1), "{query}")
	return before + strings.TrimSuffix(query, ";") + after
}

// A protocol is what differs between Redis and Bolt beyond the text of queries.
type protocol interface {
	dial(ctx context.Context) (Conn, error)
	// describe fills in the server's Dialect, Version, Settings and Facts.
	describe(ctx context.Context, s *Server) error
	holdsGraph(ctx context.Context, s *Server) (bool, error)
	dropGraph(ctx context.Context, s *Server, data Data) error
}

const dialTimeout = 10 * time.Second

// CheckURL refuses a scheme that no graph engine speaks.
func CheckURL(address *url.URL) error {
	return suggest.Check("URL scheme", address.Scheme, []string{
		"falkor", "falkors", "redis", "rediss", "neo4j", "neo4j+s", "neo4j+ssc", "bolt", "bolt+s", "bolt+ssc", "memgraph",
	})
}

// credentials takes each part from the URL, or else from the first of PREFIX_USERNAME and PREFIX_PASSWORD that is set.
func credentials(address *url.URL, prefixes ...string) (user, password string) {
	user = address.User.Username()
	password, _ = address.User.Password()
	for _, prefix := range prefixes {
		if user == "" {
			user = os.Getenv(prefix + "_USERNAME")
		}
		if password == "" {
			password = os.Getenv(prefix + "_PASSWORD")
		}
	}
	return user, password
}

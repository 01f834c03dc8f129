package driver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/neo4j/neo4j-go-driver/v5/neo4j"
	"github.com/neo4j/neo4j-go-driver/v5/neo4j/config"

	"benchpub/collect/graph/answer"
	"benchpub/collect/graph/shape"
)

type bolt struct {
	target, database string
	auth             neo4j.AuthToken
	// memgraph is set by its own scheme, for a server that was told to pass for Neo4j.
	memgraph bool
}

func newBolt(address *url.URL) *bolt {
	b := &bolt{database: strings.Trim(address.Path, "/"), auth: neo4j.NoAuth(), memgraph: address.Scheme == shape.Memgraph}
	scheme, prefixes := address.Scheme, []string{"NEO4J", "MEMGRAPH"}
	if b.memgraph {
		scheme, prefixes = "bolt", prefixes[1:]
	}
	b.target = scheme + "://" + address.Host
	if user, password := credentials(address, prefixes...); user != "" || password != "" {
		b.auth = neo4j.BasicAuth(cmp.Or(user, "neo4j"), password, "")
	}
	return b
}

// A boltConn is a driver with a pool of one, which is the only way to own a connection.
type boltConn struct {
	driver   neo4j.DriverWithContext
	database string
	// A session holds the connection until it is closed, so there is one at a time, for reads or for writes.
	session neo4j.SessionWithContext
	writing bool
}

func (b *bolt) dial(ctx context.Context) (Conn, error) {
	driver, err := neo4j.NewDriverWithContext(b.target, b.auth, func(c *config.Config) {
		c.MaxConnectionPoolSize, c.MaxConnectionLifetime, c.SocketConnectTimeout = 1, 0, dialTimeout
		c.FetchSize, c.TelemetryDisabled = neo4j.FetchAll, true
	})
	if err != nil {
		return nil, err
	}
	c := &boltConn{driver: driver, database: b.database}
	if err := driver.VerifyConnectivity(ctx); err != nil {
		c.Close()
		if refusal, ok := errors.AsType[*neo4j.Neo4jError](err); ok && refusal.HasSecurityCode() {
			err = fmt.Errorf("%w; give the user and password in the URL, or in NEO4J_USERNAME and NEO4J_PASSWORD", err)
		}
		return nil, err
	}
	return c, nil
}

func (c *boltConn) Close() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	if c.session != nil { // the driver would leave its connection open
		_ = c.session.Close(ctx)
	}
	_ = c.driver.Close(ctx)
}

func (c *boltConn) sessionFor(ctx context.Context, write bool) neo4j.SessionWithContext {
	if c.session != nil && c.writing == write {
		return c.session
	} else if c.session != nil {
		_ = c.session.Close(ctx)
	}
	settings := neo4j.SessionConfig{AccessMode: neo4j.AccessModeRead, DatabaseName: c.database}
	if write {
		settings.AccessMode = neo4j.AccessModeWrite
	}
	c.session, c.writing = c.driver.NewSession(ctx, settings), write
	return c.session
}

// Prepare uses an auto-commit transaction, since managed ones retry.
func (c *boltConn) Prepare(q Query) Call {
	var options []func(*neo4j.TransactionConfig)
	if q.Timeout > 0 {
		options = append(options, neo4j.WithTxTimeout(q.Timeout))
	}
	return func(ctx context.Context) (Reply, error) {
		reply := new(boltReply)
		result, err := c.sessionFor(ctx, q.Write).Run(ctx, q.Text, q.Params, options...)
		if err == nil {
			reply.columns, err = result.Keys()
		}
		if err == nil {
			// Collect fails if the stream does, however many rows came first.
			reply.records, err = result.Collect(ctx)
		}
		if err == nil {
			reply.summary, err = result.Consume(ctx)
		}
		if refusal, ok := errors.AsType[*neo4j.Neo4jError](err); ok {
			timedOut := strings.Contains(refusal.Code, "TransactionTimedOut") || strings.Contains(refusal.Msg, "transaction timeout")
			err = &Refusal{Message: refusal.Title() + ": " + refusal.Msg, TimedOut: timedOut}
		}
		return reply, err
	}
}

type boltReply struct {
	columns []string
	records []*neo4j.Record
	summary neo4j.ResultSummary
}

func (r *boltReply) Stats() Stats {
	c := r.summary.Counters()
	stats := Stats{Time: -1, Effects: answer.Effects{
		NodesCreated: c.NodesCreated(), NodesDeleted: c.NodesDeleted(),
		EdgesCreated: c.RelationshipsCreated(), EdgesDeleted: c.RelationshipsDeleted(),
		LabelsRemoved: c.LabelsRemoved(), PropertiesSet: c.PropertiesSet(),
	}}
	// Memgraph sends its times under keys that the driver drops.
	if first, rest := r.summary.ResultAvailableAfter(), r.summary.ResultConsumedAfter(); first >= 0 && rest >= 0 {
		stats.Time = first + rest
	}
	return stats
}

func (r *boltReply) Columns() []string { return r.columns }

func (r *boltReply) Rows(_ context.Context, visit func([]any)) error {
	for _, record := range r.records {
		visit(portableList(record.Values))
	}
	return nil
}

func portable(value any) any {
	const day = 24 * 3600
	switch v := value.(type) {
	case []any:
		return portableList(v)
	case map[string]any:
		return portableMap(v)
	case neo4j.Node:
		return answer.Node{Labels: v.Labels, Properties: portableMap(v.Props)}
	case neo4j.Relationship:
		return answer.Edge{Type: v.Type, Properties: portableMap(v.Props)}
	case neo4j.Path:
		return answer.Path{Nodes: portableList(v.Nodes), Edges: portableList(v.Relationships)}
	case neo4j.Point2D:
		return answer.Point{Longitude: float32(v.X), Latitude: float32(v.Y)}
	case neo4j.Date:
		return answer.Temporal{Kind: answer.Date, Seconds: wallSeconds(v.Time())}
	case neo4j.LocalTime:
		return answer.Temporal{Kind: answer.Time, Seconds: (wallSeconds(v.Time())%day + day) % day}
	case neo4j.LocalDateTime:
		return answer.Temporal{Kind: answer.DateTime, Seconds: wallSeconds(v.Time())}
	case neo4j.Duration: // as FalkorDB keeps one: the time at which it ends if it starts in 1970
		end := time.Unix(0, 0).UTC().AddDate(0, int(v.Months), int(v.Days))
		return answer.Temporal{Kind: answer.Duration, Seconds: end.Unix() + v.Seconds}
	}
	return value
}

// wallSeconds reads a clock as if it were in UTC: the driver puts times without a zone in the local one.
func wallSeconds(t time.Time) int64 {
	_, offset := t.Zone()
	return t.Unix() + int64(offset)
}

func portableList[T any](items []T) []any {
	list := make([]any, len(items))
	for i, item := range items {
		list[i] = portable(item)
	}
	return list
}

func portableMap(entries map[string]any) map[string]any {
	for key, value := range entries {
		entries[key] = portable(value)
	}
	return entries
}

func (b *bolt) describe(ctx context.Context, s *Server) error {
	info, err := s.admin.(*boltConn).driver.GetServerInfo(ctx)
	if err != nil {
		return err
	}
	s.Dialect = dialects()[shape.Neo4j]
	if b.memgraph || strings.Contains(info.Agent(), "Memgraph") {
		s.Dialect = dialects()[shape.Memgraph]
	}
	rows, err := s.Read(ctx, s.Dialect.Version, nil)
	for _, row := range rows {
		s.Version = fmt.Sprint(row[0])
		if len(row) > 1 {
			s.Facts["edition"] = fmt.Sprint(row[1])
		}
	}
	return err
}

func (b *bolt) holdsGraph(ctx context.Context, s *Server) (bool, error) {
	return s.HoldsOtherNodes(ctx, 0)
}

func (b *bolt) dropGraph(ctx context.Context, s *Server, data Data) error {
	labels, dropIndexes := data.extent(s.Dialect)
	for _, statement := range dropIndexes {
		// Memgraph has no IF EXISTS.
		if err := s.Write(ctx, nil, statement); err != nil && !Refused(err) {
			return err
		}
	}
	for _, label := range labels {
		if err := s.DeleteNodes(ctx, label); err != nil {
			return err
		}
	}
	return nil
}

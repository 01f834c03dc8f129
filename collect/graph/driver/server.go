package driver

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"benchpub/collect/graph/shape"
)

// Server is one graph on one server, with a connection for the work around the measuring.
type Server struct {
	*Dialect
	Version string
	// Settings and Facts are what the server says about itself.
	Settings, Facts map[string]string

	protocol protocol
	admin    Conn
}

// Connect reaches a server and finds out which engine it is. Graph is FalkorDB's key; a Bolt URL's path names its database.
func Connect(ctx context.Context, address *url.URL, graph string) (*Server, error) {
	s := &Server{Settings: map[string]string{}, Facts: map[string]string{}, protocol: newBolt(address)}
	if strings.HasPrefix(address.Scheme, "falkor") || strings.HasPrefix(address.Scheme, "redis") {
		s.protocol = newFalkor(address, graph)
	}
	ctx, cancel := context.WithTimeout(ctx, 3*dialTimeout)
	defer cancel()
	var err error
	if s.admin, err = s.Dial(ctx); err == nil {
		if err = s.protocol.describe(ctx, s); err == nil {
			return s, nil
		}
		s.Close()
	}
	// The cause is flattened, so that a dial that ran out of time is not taken for a slow query.
	return nil, fmt.Errorf("cannot use %s://%s: %s", address.Scheme, address.Host, err.Error())
}

// Dial opens another connection.
func (s *Server) Dial(ctx context.Context) (Conn, error) { return s.protocol.dial(ctx) }

// Close ends the server's own connection.
func (s *Server) Close() { s.admin.Close() }

// Ping reports whether the server still accepts connections.
func (s *Server) Ping(ctx context.Context) error {
	conn, err := s.Dial(ctx)
	if err == nil {
		conn.Close()
	}
	return err
}

// Write runs statements that may change the graph, in order, skipping empty ones.
func (s *Server) Write(ctx context.Context, params shape.Params, statements ...string) error {
	for _, text := range statements {
		if text == "" {
			continue
		}
		if _, err := s.admin.Prepare(Query{Text: text, Params: params, Write: true})(ctx); err != nil {
			return fmt.Errorf("%.60s: %w", text, err)
		}
	}
	return nil
}

// Read returns the rows of a query.
func (s *Server) Read(ctx context.Context, text string, params shape.Params) (rows [][]any, err error) {
	reply, err := s.admin.Prepare(Query{Text: text, Params: params})(ctx)
	if err == nil {
		err = reply.Rows(ctx, func(row []any) { rows = append(rows, slices.Clone(row)) })
	}
	if err != nil {
		return nil, fmt.Errorf("%.60s: %w", text, err)
	}
	return rows, nil
}

// Numbers reads the one row of an aggregate query into whole numbers. A null is zero.
func (s *Server) Numbers(ctx context.Context, text string, into ...*int64) error {
	rows, err := s.Read(ctx, text, nil)
	if err != nil {
		return err
	}
	if len(rows) != 1 || len(rows[0]) != len(into) {
		return fmt.Errorf("%.60s: expected one row of %d numbers", text, len(into))
	}
	for i, value := range rows[0] {
		*into[i], _ = value.(int64)
		if sum, isFloat := value.(float64); isFloat { // FalkorDB sums in floating point
			*into[i] = int64(sum)
		}
	}
	return nil
}

// HasProcedure looks a procedure up in the server's own list.
func (s *Server) HasProcedure(ctx context.Context, name string) (bool, error) {
	rows, err := s.Read(ctx, s.Procedures, nil)
	return slices.ContainsFunc(rows, func(row []any) bool { return strings.EqualFold(fmt.Sprint(row[0]), name) }), err
}

// HasSearchIndexes reports whether the graph was loaded with its full-text and vector indexes.
func (s *Server) HasSearchIndexes(ctx context.Context) (bool, error) {
	var count int64
	err := s.Numbers(ctx, s.CountSearchIndexes, &count)
	return count > 0, err
}

// HoldsGraph reports whether loading would touch data that is already there.
func (s *Server) HoldsGraph(ctx context.Context) (bool, error) { return s.protocol.holdsGraph(ctx, s) }

// DropGraph deletes FalkorDB's graph key, or a Bolt database's nodes that have the data's labels, and the indexes that Load names.
func (s *Server) DropGraph(ctx context.Context, data Data) error {
	return s.protocol.dropGraph(ctx, s, data)
}

// DeleteNodes removes the nodes of a label, with their edges, in transactions of a bounded size.
func (s *Server) DeleteNodes(ctx context.Context, label string) error {
	query := Query{Text: "MATCH (n:" + label + ") WITH n LIMIT 2000 DETACH DELETE n", Write: true}
	for {
		reply, err := s.admin.Prepare(query)(ctx)
		if err != nil || reply.Stats().NodesDeleted == 0 {
			return err
		}
	}
}

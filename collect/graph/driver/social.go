package driver

import (
	"context"
	"iter"
	"strings"

	"benchpub/collect/graph/dataset"
	"benchpub/collect/graph/shape"
)

// social is a graph of users and their friends.
type social struct {
	graph  *dataset.Graph
	census Census
}

// Social returns a generated graph, or Pokec, as Data.
func Social(g *dataset.Graph) Data { return social{g, censusOf(g)} }

func (d social) Census() Census { return d.census }

func (social) Count(ctx context.Context, s *Server) (Census, error) { return s.Census(ctx) }

func (social) extent(d *Dialect) (labels, dropIndexes []string) {
	return []string{"User"}, d.DropIndexes
}

const (
	createUsers = "UNWIND $rows AS r CREATE (:User {id: r[0], age: r[1], completion_percentage: r[2], gender: r[3]})"
	createEdges = "UNWIND $rows AS r MATCH (a:User {id: r[0]}) MATCH (b:User {id: r[1]}) CREATE (a)-[:Friend {bench_capacity: r[2]}]->(b)"
	embedding   = "[(n.id % 10 + 1) / 10.0, ((n.id + 3) % 10 + 1) / 10.0, ((n.id + 6) % 10 + 1) / 10.0]"
	markUsers   = "MATCH (n:User) WHERE n.id % $every = 0 SET n.ft_text = 'fixture_alice user_' + toString(n.id), n.embedding = "
	markEdges   = "MATCH (a:User) WHERE a.id % $every = 0 MATCH (a)-[e:Friend]->(b) " +
		"SET e.ft_text = 'fixture_blue edge_' + toString(a.id) + '_' + toString(b.id)"
)

func (d social) fill(ctx context.Context, l *loader) error {
	s := l.server
	if err := sendAll(ctx, l, createUsers, d.userRows); err != nil {
		return err
	}
	if err := s.CreateIndexes(ctx, s.Indexes...); err != nil {
		return err
	}
	if err := sendAll(ctx, l, createEdges, d.edgeRows); err != nil {
		return err
	}
	fixture := []string{markUsers + strings.Replace(s.Vector, "{list}", embedding, 1), markEdges}
	if err := s.Write(ctx, shape.Params{"every": int64(dataset.FixtureEvery)}, fixture...); err != nil || !l.Search {
		return err
	}
	return s.CreateIndexes(ctx, s.SearchIndexes...)
}

func (d social) userRows(yield func([]any) bool) {
	for _, user := range d.graph.Users {
		if !yield(user.Row()) {
			return
		}
	}
}

func (d social) edgeRows(yield func([]any) bool) {
	for from, to := range d.graph.Edges() {
		if !yield([]any{d.graph.ID(from), d.graph.ID(to), d.graph.Capacity(from, to)}) {
			return
		}
	}
}

func sendAll(ctx context.Context, l *loader, statement string, rows iter.Seq[[]any]) error {
	var batch []any
	for row := range rows {
		batch = append(batch, row)
		if len(batch) < l.BatchSize {
			continue
		}
		if err := l.send(ctx, statement, batch); err != nil {
			return err
		}
		batch = batch[:0]
	}
	if len(batch) == 0 {
		return nil
	}
	return l.send(ctx, statement, batch)
}

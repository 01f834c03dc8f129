package driver

import (
	"context"
	"errors"
	"fmt"

	"benchpub/collect/graph/dataset"
	"benchpub/collect/graph/shape"
)

// Census sums up a graph. The server computes it, so it suits any size and any limit on rows.
type Census struct {
	Nodes, Edges int64
	// The checksums move with an age, an edge's ends, or the number of labels and properties.
	ages, nodeKeys, ends, edgeKeys int64
}

func (c Census) String() string {
	return fmt.Sprintf("%d nodes and %d edges (checksum %x)", c.Nodes, c.Edges, c.ages^c.ends<<8^c.nodeKeys<<16^c.edgeKeys<<24)
}

// Census reads the census of the server's users and their friends.
func (s *Server) Census(ctx context.Context) (c Census, err error) {
	err = s.Numbers(ctx, "MATCH (n:User) RETURN count(n), sum((n.id % 1009 + 1) * n.age), sum(size(keys(n)) + size(labels(n)))",
		&c.Nodes, &c.ages, &c.nodeKeys)
	if err == nil {
		err = s.Numbers(ctx, "MATCH (a:User)-[e:Friend]->(b:User) RETURN count(e), sum((a.id % 1009 + 1) * (b.id % 1013 + 1)), "+
			"sum(size(keys(e)))", &c.Edges, &c.ends, &c.edgeKeys)
	}
	return c, err
}

// censusOf returns what Census gives for a graph that was just loaded.
func censusOf(g *dataset.Graph) Census {
	c := Census{Nodes: int64(len(g.Users)), Edges: int64(g.EdgeCount()), edgeKeys: int64(g.EdgeCount())}
	for i, user := range g.Users {
		from := int32(i)
		weight := g.ID(from)%1009 + 1
		c.ages += weight * int64(max(user.Age, 0))
		c.nodeKeys += int64(len(g.Properties(from))) + 1
		for _, to := range g.Friends(from) {
			c.ends += weight * (g.ID(to)%1013 + 1)
		}
		if g.InFixture(from) {
			c.edgeKeys += int64(len(g.Friends(from)))
		}
	}
	return c
}

// HoldsOtherNodes reports whether there are more nodes than the graph's own, which a query without a label would meet.
func (s *Server) HoldsOtherNodes(ctx context.Context, own int64) (bool, error) {
	var all int64
	err := s.Numbers(ctx, "MATCH (n) RETURN count(n)", &all)
	return all > own, err
}

// sampledIDs is about the most ids that Population reads.
const sampledIDs = 10_000

// Population samples the users' ids evenly. Equal graphs give equal samples on every engine.
func (s *Server) Population(ctx context.Context) (people shape.Population, err error) {
	if err := s.Numbers(ctx, "MATCH (n:User) RETURN count(n)", &people.Users); err != nil || people.Users == 0 {
		return people, err
	}
	rows, err := s.Read(ctx,
		"MATCH (n:User) WITH DISTINCT n.id AS id ORDER BY id WITH collect(id) AS ids RETURN [i IN range(0, size(ids) - 1, $step) | ids[i]]",
		shape.Params{"step": (people.Users + sampledIDs - 1) / sampledIDs})
	if err != nil || len(rows) == 0 {
		return people, err
	}
	values, _ := rows[0][0].([]any)
	for _, value := range values {
		if id, isWhole := value.(int64); isWhole {
			people.IDs = append(people.IDs, id)
		}
	}
	return people, nil
}

// ErrScatteredIDs says that a user's position does not give its internal id.
var ErrScatteredIDs = errors.New("the users' internal ids are not consecutive and in the order of their id property, " +
	"so the shape would do other work here")

// FirstInternalID returns the internal id of the first user, from which the others follow in order.
func (s *Server) FirstInternalID(ctx context.Context) (int64, error) {
	var first, astray int64
	err := s.Numbers(ctx, "MATCH (n:User) WITH id(n) AS internal ORDER BY n.id WITH collect(internal) AS ids "+
		"RETURN ids[0], size([i IN range(0, size(ids) - 1) WHERE ids[i] <> ids[0] + i])", &first, &astray)
	if err == nil && astray > 0 {
		err = ErrScatteredIDs
	}
	return first, err
}

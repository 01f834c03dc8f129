package driver

import (
	"context"
	"fmt"
	"strings"

	"github.com/cespare/xxhash/v2"

	"benchpub/collect/graph/own"
	"benchpub/collect/graph/shape"
)

type ownData struct{ graph *own.Graph }

// Own returns the user's files as Data.
func Own(g *own.Graph) Data { return ownData{g} }

func (d ownData) Census() Census {
	return Census{Nodes: d.graph.Nodes, Edges: d.graph.Edges, nodeKeys: d.graph.NodeProperties, edgeKeys: d.graph.EdgeProperties}
}

func (d ownData) Count(ctx context.Context, s *Server) (total Census, err error) {
	for _, label := range d.graph.Labels {
		var c Census
		nodes := "MATCH (n:" + shape.Quote(label.Name) + ")"
		if err := s.Numbers(ctx, nodes+" RETURN count(n), sum(size(keys(n)))", &c.Nodes, &c.nodeKeys); err != nil {
			return total, err
		}
		if err := s.Numbers(ctx, nodes+"-[e]->() RETURN count(e), sum(size(keys(e)))", &c.Edges, &c.edgeKeys); err != nil {
			return total, err
		}
		total.Nodes += c.Nodes
		total.Edges += c.Edges
		total.nodeKeys += c.nodeKeys
		total.edgeKeys += c.edgeKeys
	}
	return total, nil
}

func (d ownData) extent(dialect *Dialect) (labels, dropIndexes []string) {
	for _, label := range d.graph.Labels {
		labels = append(labels, shape.Quote(label.Name))
	}
	return labels, d.forEachIndex(dialect.DropPropertyIndex)
}

// forEachIndex fills in a dialect's statement for each of the graph's indexes.
func (d ownData) forEachIndex(template string) (statements []string) {
	for _, index := range d.graph.Indexes {
		name := fmt.Sprintf("benchpub_%x", xxhash.Sum64String(index.Label+"\x00"+index.Property))
		fill := strings.NewReplacer("{name}", name, "{label}", shape.Quote(index.Label), "{property}", shape.Quote(index.Property))
		statements = append(statements, fill.Replace(template))
	}
	return statements
}

func (d ownData) fill(ctx context.Context, l *loader) error {
	err := d.graph.EachNodeBatch(ctx, l.BatchSize, func(b own.NodeBatch) error {
		statement := fmt.Sprintf("UNWIND $rows AS r CREATE (:%s {%s})", shape.Quote(b.Label.Name), entries(0, b.Properties...))
		return l.send(ctx, statement, b.Rows)
	})
	if err != nil {
		return err
	}
	indexes := d.forEachIndex(l.server.PropertyIndex)
	for _, label := range d.graph.Labels {
		indexes = append(indexes, strings.ReplaceAll(l.server.LabelIndex, "{label}", shape.Quote(label.Name)))
	}
	if err := l.server.CreateIndexes(ctx, indexes...); err != nil {
		return err
	}
	return d.graph.EachEdgeBatch(ctx, l.BatchSize, func(b own.EdgeBatch) error {
		statement := fmt.Sprintf("UNWIND $rows AS r MATCH (a:%s {%s}) MATCH (b:%s {%s}) CREATE (a)-[:%s {%s}]->(b)",
			shape.Quote(b.From.Name), entries(0, b.From.Key), shape.Quote(b.To.Name), entries(1, b.To.Key),
			shape.Quote(b.Type), entries(2, b.Properties...))
		return l.send(ctx, statement, b.Rows)
	})
}

// entries spells a map that takes the properties from the row r, beginning at a position.
func entries(first int, properties ...string) string {
	parts := make([]string, len(properties))
	for i, name := range properties {
		parts[i] = fmt.Sprintf("%s: r[%d]", shape.Quote(name), first+i)
	}
	return strings.Join(parts, ", ")
}

package own

import (
	"context"
	"slices"
)

// A NodeBatch has rows of values for its Properties, the first of which is the id. An absent value is nil.
type NodeBatch struct {
	Label      *Label
	Properties []string
	Rows       []any
}

// An EdgeBatch has rows that hold the ids of both ends, and then values for its Properties.
type EdgeBatch struct {
	EdgeKind
	Properties []string
	Rows       []any
}

// EachNodeBatch streams the nodes, at most size at a time.
func (g *Graph) EachNodeBatch(ctx context.Context, size int, send func(NodeBatch) error) error {
	for _, f := range g.nodeFiles {
		properties := slices.Insert(f.propertyNames(), 0, f.key)
		b := batcher[*Label]{size: size, send: func(label *Label, rows []any) error { return send(NodeBatch{label, properties, rows}) }}
		err := b.run(ctx, f.table, func(row []string) (*Label, []any, error) {
			label, err := g.labelFor(f, f.nameOf(row))
			if err != nil {
				return nil, nil, err
			}
			return label, f.values(row, label.id(row[f.idAt])), nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// EachEdgeBatch streams the edges, at most size at a time.
func (g *Graph) EachEdgeBatch(ctx context.Context, size int, send func(EdgeBatch) error) error {
	for _, f := range g.edgeFiles {
		properties := f.propertyNames()
		b := batcher[EdgeKind]{size: size, send: func(kind EdgeKind, rows []any) error { return send(EdgeBatch{kind, properties, rows}) }}
		err := b.run(ctx, f.table, func(row []string) (EdgeKind, []any, error) {
			kind, err := g.kindOf(f, row)
			if err == nil {
				err = g.addType(kind.Type) // the file may have changed since it was checked
			}
			if err != nil {
				return kind, nil, err
			}
			return kind, f.values(row, kind.From.id(row[f.fromAt]), kind.To.id(row[f.toAt])), nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// A batcher gathers a file's rows by kind, and sends each kind's when there are enough.
type batcher[Kind comparable] struct {
	size int
	send func(Kind, []any) error
}

func (b batcher[Kind]) run(ctx context.Context, t table, convert func(row []string) (Kind, []any, error)) error {
	pending := map[Kind][]any{}
	var order []Kind // so that every engine is sent the same statements
	err := t.Each(ctx, func(row []string) error {
		kind, values, err := convert(row)
		if err != nil {
			return err
		}
		rows, known := pending[kind]
		if !known {
			order = append(order, kind)
		}
		rows = append(rows, values)
		if len(rows) == b.size {
			err = b.send(kind, rows)
			rows = nil
		}
		pending[kind] = rows
		return err
	})
	for _, kind := range order {
		if err == nil && len(pending[kind]) > 0 {
			err = b.send(kind, pending[kind])
		}
	}
	return err
}

package own

import (
	"context"
	"fmt"
	"slices"

	"benchpub/collect/graph/csvfile"
)

type edgeFile struct {
	table
	fromAt, toAt int
}

func (g *Graph) addEdges(ctx context.Context, source string) error {
	t, err := openTable(source, DefaultType, csvfile.Type)
	if err != nil {
		return err
	}
	f := &edgeFile{table: t, fromAt: t.find(csvfile.StartID, 0), toAt: t.find(csvfile.EndID, 1)}
	if len(f.Columns) < 2 || f.fromAt == f.toAt {
		return fmt.Errorf("%s: the header must be the first line, and its first two columns the ids of an edge's ends", f.Path)
	}
	isNode := func(at int) bool { return g.ids.labelsOf(f.Columns[at].Name, g.Labels) != nil }
	if isNode(f.fromAt) && isNode(f.toAt) {
		return fmt.Errorf("%s: the first line is an edge: add a header that names the columns, such as from,to", f.Path)
	}
	if err := f.takeProperties(f.fromAt, f.toAt); err != nil {
		return err
	}
	g.edgeFiles = append(g.edgeFiles, f)
	return f.Survey(ctx, func(row []string) error {
		kind, err := g.kindOf(f, row)
		if err != nil {
			return err
		}
		if g.Start == nil {
			g.Start = kind.From
		}
		g.Edges++
		f.tally(row)
		return g.addType(kind.Type)
	})
}

func (g *Graph) addType(name string) error {
	switch {
	case slices.Contains(g.types, name):
		return nil
	case len(g.types) == mostNames:
		return fmt.Errorf("there are more types of edge than the limit of %d", mostNames)
	}
	g.types = append(g.types, name)
	return checkName("type of edge", name)
}

// An EdgeKind is the edges that one statement can create.
type EdgeKind struct {
	Type     string
	From, To *Label
}

func (g *Graph) kindOf(f *edgeFile, row []string) (kind EdgeKind, err error) {
	kind.Type = f.nameOf(row)
	if kind.From, err = g.end(row[f.fromAt], f.Columns[f.fromAt].Group, csvfile.StartID); err != nil {
		return kind, err
	}
	kind.To, err = g.end(row[f.toAt], f.Columns[f.toAt].Group, csvfile.EndID)
	return kind, err
}

// end returns the label of the one node that an id stands for, within a group if the heading names one.
func (g *Graph) end(id, group string, role csvfile.Role) (found *Label, err error) {
	for _, label := range g.ids.labelsOf(id, g.Labels) {
		if group != "" && !slices.Contains(label.groups, group) {
			continue
		}
		if found != nil {
			return nil, fmt.Errorf("both %s and %s have a node with the id %.40q: say which is meant, by heading the column :%s(%[1]s)",
				found.Name, label.Name, id, role)
		}
		found = label
	}
	switch {
	case found != nil:
		return found, nil
	case slices.ContainsFunc(g.nodeFiles, func(f *nodeFile) bool { return f.key == id }):
		return nil, fmt.Errorf("the id %.40q stands in the first line of a file of nodes: add a header that names its columns", id)
	case group != "":
		return nil, fmt.Errorf("no node of %s has the id %.40q: add the node, or remove the edge", group, id)
	}
	return nil, fmt.Errorf("no node has the id %.40q: add the node, or remove the edge", id)
}

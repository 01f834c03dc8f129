// Package own reads a user's graph from CSV files of nodes and edges. It checks every row before any engine starts,
// and then streams the files for each load, keeping only a hash of each node's id.
package own

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"benchpub/collect/graph/sample"
	"benchpub/collect/graph/shape"
	"benchpub/internal/suggest"
	"benchpub/schemas"
)

// The label and the type of a file that is given none are those of the built-in graphs, so that their shapes can run.
const (
	DefaultLabel = "User"
	DefaultType  = "Friend"
)

// mostNames bounds the labels and the types, each of which has a statement and a batch of its own.
const mostNames = 1000

// Sources are the flags that name the graph.
type Sources struct {
	// NodeFiles are [LABEL=]FILE, EdgeFiles [TYPE=]FILE, and Indexes LABEL.PROPERTY.
	NodeFiles, EdgeFiles, Indexes []string
}

// Given reports whether any of the flags is.
func (s Sources) Given() bool { return len(s.NodeFiles)+len(s.EdgeFiles)+len(s.Indexes) > 0 }

// A Graph is a checked set of files.
type Graph struct {
	Labels []*Label
	// Start is the label that the first edge leaves, or without edges the first label.
	Start *Label
	// Indexes has one for each label's id, and then those that the user asked for.
	Indexes      []Index
	Nodes, Edges int64
	// NodeProperties and EdgeProperties count the values that are present.
	NodeProperties, EdgeProperties int64

	nodeFiles []*nodeFile
	edgeFiles []*edgeFile
	types     []string
	ids       idIndex
}

// A Label is the nodes that share one. Their ids are unique among them.
type Label struct {
	Name string
	// Key is the property that holds the id.
	Key   string
	Nodes int64

	// textIDs is set once any id is not a whole number.
	textIDs bool
	// groups are the names by which a file of edges may refer to the label, and properties all that its nodes may have.
	groups, properties []string
	sample             sample.Sample[string]
}

// An Index is on one property of one label.
type Index struct{ Label, Property string }

func (l *Label) id(text string) any {
	if l.textIDs {
		return text
	}
	n, _ := strconv.ParseInt(text, 10, 64)
	return n
}

// Open checks the files, and tells the log what it found in each.
func Open(ctx context.Context, sources Sources, log io.Writer) (*Graph, error) {
	if len(sources.NodeFiles) == 0 {
		return nil, errors.New("--edges-file and --index need --nodes-file; a bare list of edges between numbers goes to --dataset-file")
	}
	g := new(Graph)
	for _, source := range sources.NodeFiles {
		if err := g.addNodes(ctx, source); err != nil {
			return nil, err
		}
	}
	for _, source := range sources.EdgeFiles {
		if err := g.addEdges(ctx, source); err != nil {
			return nil, err
		}
	}
	if g.Start == nil {
		g.Start = g.Labels[0]
	}
	if err := g.addIndexes(sources.Indexes); err != nil {
		return nil, fmt.Errorf("--index: %w", err)
	}
	for _, f := range g.nodeFiles {
		g.NodeProperties += f.Rows + f.countValues()
		fmt.Fprintln(log, f.summary("nodes", f.idSummary()))
	}
	for _, f := range g.edgeFiles {
		g.EdgeProperties += f.countValues()
		fmt.Fprintln(log, f.summary("edges"))
	}
	return g, nil
}

func (g *Graph) addIndexes(wanted []string) error {
	var names []string
	known := map[string]Index{}
	for _, label := range g.Labels {
		g.Indexes = append(g.Indexes, Index{label.Name, label.Key})
		for _, property := range label.properties {
			names = append(names, label.Name+"."+property)
			known[label.Name+"."+property] = Index{label.Name, property}
		}
	}
	for _, name := range slices.Sorted(slices.Values(wanted)) {
		if err := suggest.Check("LABEL.PROPERTY", name, names); err != nil {
			return err
		}
		if !slices.Contains(g.Indexes, known[name]) {
			g.Indexes = append(g.Indexes, known[name])
		}
	}
	return nil
}

// Label returns the label of that name, or nil.
func (g *Graph) Label(name string) *Label {
	if i := slices.IndexFunc(g.Labels, func(l *Label) bool { return l.Name == name }); i >= 0 {
		return g.Labels[i]
	}
	return nil
}

// Population returns a sample of each label's ids, for parameters to be drawn from.
func (g *Graph) Population() (people shape.Population) {
	for _, label := range g.Labels {
		nodes := shape.Nodes{Label: label.Name}
		for _, text := range label.sample.Items() {
			nodes.IDs = append(nodes.IDs, label.id(text))
		}
		people.Nodes = append(people.Nodes, nodes)
	}
	if users := g.Label(DefaultLabel); users != nil {
		people.Users = users.Nodes
	}
	return people
}

// Describe returns the graph's entry in a manifest. Its hash covers the content and the indexes, but not the paths.
func (g *Graph) Describe() schemas.Dataset {
	hash := sha256.New()
	var names []string
	add := func(t table) {
		fmt.Fprintf(hash, "%q %x\n", t.name, t.Hash)
		names = append(names, filepath.Base(t.Path))
	}
	for _, f := range g.nodeFiles {
		add(f.table)
	}
	for _, f := range g.edgeFiles {
		add(f.table)
	}
	fmt.Fprintf(hash, "%q", g.Indexes)
	const named = 3
	if len(names) > named {
		names = append(names[:named-1], fmt.Sprintf("%d more files", len(names)-named+1))
	}
	facts := map[string]string{"nodes": strconv.FormatInt(g.Nodes, 10), "edges": strconv.FormatInt(g.Edges, 10)}
	return schemas.Dataset{Name: strings.Join(names, ", "), Hash: fmt.Sprintf("sha256:%x", hash.Sum(nil)), Facts: facts}
}

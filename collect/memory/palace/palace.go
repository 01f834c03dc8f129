// Package palace is benchpub's own reference memory palace: a graph of wings,
// rooms, closets and drawers, with vector search, Semantic A*, pheromones and a swarm.
// It follows GraphPalace's published design but shares no code with it.
package palace

import (
	"context"

	"benchpub/collect/memory/corpus"
	"benchpub/collect/memory/embed"
	"benchpub/collect/memory/hnsw"
)

// Options configure a palace.
type Options struct {
	// BruteForce palaces keep no index, and compare a query with every drawer.
	BruteForce              bool
	BuildWidth, SearchWidth int
	// Threshold is the least cosine similarity that a search result may have.
	Threshold float64
	Weights   Weights
	// MaxIterations is the number of queue pops after which a path search gives up.
	MaxIterations int
}

// level is a node's depth in the hierarchy.
type level uint8

const (
	wing level = iota
	room
	closet
	drawer
)

// relation is the kind of an edge.
type relation uint8

const (
	holds relation = iota
	hall
	tunnel
)

func (r relation) cost() float64 { return [...]float64{holds: 0.3, hall: 0.5, tunnel: 0.7}[r] }

const noNode = -1

type node struct {
	level  level
	parent int32
	// text is a place's name or a drawer's content.
	text       string
	source     string
	importance float64
	vector     []float32
	edges      []int32
	nodeScents
}

// Edges are directed and made in pairs, so edge i^1 is the way back along edge i.
type edge struct {
	to       int32
	relation relation
	edgeScents
}

type placeKey struct {
	parent int32
	name   string
}

// Palace holds drawers, numbered from zero in the order they were added. It is not safe for concurrent use.
type Palace struct {
	options  Options
	embedder embed.Embedder
	nodes    []node
	edges    []edge
	places   map[placeKey]int32
	drawers  []int32 // the node of each drawer
	index    *hnsw.Index
	routes   map[[2]int]Route
	walk     walk
}

// New returns an empty palace, which takes over the embedder.
func New(embedder embed.Embedder, options Options) *Palace {
	p := &Palace{options: options, embedder: embedder, places: map[placeKey]int32{}, routes: map[[2]int]Route{}}
	if !options.BruteForce {
		p.index = new(hnsw.Index)
	}
	return p
}

// Size counts the palace's drawers, its nodes of every kind, and its directed edges.
func (p *Palace) Size() (drawers, nodes, edges int) {
	return len(p.drawers), len(p.nodes), len(p.edges)
}

// Add embeds, files and indexes drawers, creating the places that they name.
// After an error the palace is fit only to be thrown away.
func (p *Palace) Add(ctx context.Context, drawers ...corpus.Drawer) error {
	p.ForgetRoutes()
	first := len(p.nodes)
	for _, d := range drawers {
		parent := p.place(closet, p.place(room, p.place(wing, noNode, d.Wing), d.Room), d.Closet)
		p.addNode(node{level: drawer, parent: parent, text: d.Text, source: d.Source, importance: d.Importance})
	}
	added := p.nodes[first:]
	texts := textsOf(added)
	p.embedder.Learn(texts...)
	vectors, err := p.embedder.Embed(ctx, texts...)
	if err != nil {
		return err
	}
	for i := range added {
		if err := ctx.Err(); err != nil {
			return err
		}
		added[i].vector = vectors[i]
		if added[i].level == drawer && p.index != nil {
			p.index.Add(vectors[i], p.options.BuildWidth)
		}
	}
	return nil
}

func textsOf(nodes []node) []string {
	texts := make([]string, len(nodes))
	for i := range nodes {
		texts[i] = nodes[i].text
	}
	return texts
}

func (p *Palace) place(at level, parent int32, name string) int32 {
	if id, known := p.places[placeKey{parent, name}]; known {
		return id
	}
	return p.addNode(node{level: at, parent: parent, text: name})
}

func (p *Palace) addNode(n node) int32 {
	id := p.register(n)
	if n.parent != noNode {
		p.join(n.parent, id, holds)
	}
	return id
}

func (p *Palace) register(n node) int32 {
	id := int32(len(p.nodes))
	p.nodes = append(p.nodes, n)
	if n.level == drawer {
		p.drawers = append(p.drawers, id)
	} else {
		p.places[placeKey{n.parent, n.text}] = id
	}
	return id
}

func (p *Palace) join(a, b int32, r relation) {
	id := int32(len(p.edges))
	p.edges = append(p.edges, edge{to: b, relation: r}, edge{to: a, relation: r})
	p.nodes[a].edges, p.nodes[b].edges = append(p.nodes[a].edges, id), append(p.nodes[b].edges, id+1)
}

func (p *Palace) origin(edge int32) int32 { return p.edges[edge^1].to }

// Fill adds a generated palace: its drawers, halls and tunnels.
func (p *Palace) Fill(ctx context.Context, c *corpus.Corpus) error {
	if err := p.Add(ctx, c.Drawers...); err != nil {
		return err
	}
	roomNode := func(r corpus.Room) int32 { return p.places[placeKey{p.places[placeKey{noNode, r.Wing}], r.Name}] }
	for kind, passages := range [][]corpus.Passage{hall: c.Halls, tunnel: c.Tunnels} {
		for _, passage := range passages {
			p.join(roomNode(c.Rooms[passage.From]), roomNode(c.Rooms[passage.To]), relation(kind))
		}
	}
	return nil
}

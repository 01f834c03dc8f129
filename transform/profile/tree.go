package profile

import (
	"maps"
	"slices"
	"strings"

	"benchpub/internal/stacks"
)

// A stored profile keeps so many calls, so deep. What is smaller or deeper is added to an entry called Rest.
const (
	mostNodes = 1500
	mostDepth = 100
	Rest      = "(smaller calls)"
)

// A Node is a function as called through one stack: a box of the flame graph.
type Node struct {
	stacks.Frame
	// Values are each side's total for one operation, with that of the Children.
	Values   [2]float64
	children map[string]*Node
}

// Children returns the calls that the node made, by name.
func (n *Node) Children() []*Node {
	children := make([]*Node, 0, len(n.children))
	for _, key := range slices.SortedFunc(maps.Keys(n.children), strings.Compare) {
		children = append(children, n.children[key])
	}
	return children
}

func (n *Node) child(key string) *Node {
	if n.children == nil {
		n.children = map[string]*Node{}
	}
	if n.children[key] == nil {
		n.children[key] = new(Node)
	}
	return n.children[key]
}

func (n *Node) add(frames []stacks.Frame, identity func(stacks.Frame) string, side int, value float64) {
	n.Values[side] += value
	for _, frame := range frames {
		n = n.child(identity(frame))
		n.Frame = frame
		n.Values[side] += value
	}
}

func (n *Node) size() float64 { return max(n.Values[stacks.Base], n.Values[stacks.Head]) }

// own is what the node's children leave of its values.
func (n *Node) own() [2]float64 {
	own := n.Values
	for _, child := range n.Children() {
		for side := range own {
			own[side] -= child.Values[side]
		}
	}
	return own
}

// walk visits every node below n, with the stack that ends in it.
func (n *Node) walk(above []*Node, visit func(stack []*Node)) {
	for _, child := range n.Children() {
		stack := append(above, child)
		visit(stack)
		child.walk(stack, visit)
	}
}

// trim merges the calls that are no larger than least.
func (n *Node) trim(least float64, depth int) {
	var rest [2]float64
	for _, key := range slices.Sorted(maps.Keys(n.children)) {
		child := n.children[key]
		if child.size() > least && depth < mostDepth {
			child.trim(least, depth+1)
			continue
		}
		rest[stacks.Base] += child.Values[stacks.Base]
		rest[stacks.Head] += child.Values[stacks.Head]
		delete(n.children, key)
	}
	if rest != [2]float64{} {
		*n.child(Rest) = Node{Frame: stacks.Frame{Function: Rest}, Values: rest}
	}
}

// tree merges the rounds.
func (d *Difference) tree() *Node {
	root, latest := new(Node), map[string]stacks.Frame{}
	d.each(func(_, side int, frames []stacks.Frame, value float64) {
		root.add(frames, d.identity, side, value/float64(len(d.rounds)))
		for _, frame := range frames {
			latest[d.identity(frame)] = frame
		}
	})
	var sizes []float64
	root.walk(nil, func(stack []*Node) {
		node := stack[len(stack)-1]
		node.Frame = latest[d.identity(node.Frame)]
		sizes = append(sizes, node.size())
	})
	least := 0.0
	slices.Sort(sizes)
	if len(sizes) > mostNodes {
		least = sizes[len(sizes)-mostNodes-1]
	}
	root.trim(least, 0)
	return root
}

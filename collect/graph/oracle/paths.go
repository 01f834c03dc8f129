package oracle

import (
	"math"
	"slices"

	"benchpub/collect/graph/dataset"
)

// reached is a user and the number of ways to get there.
type reached struct {
	user int32
	ways int64
}

// hop follows every edge from a frontier. It counts walks without listing them.
func (o *Oracle) hop(frontier []reached) (next []reached) {
	for _, from := range frontier {
		for _, to := range o.graph.Friends(from.user) {
			if o.counts[to] == 0 {
				next = append(next, reached{user: to})
			}
			o.counts[to] += from.ways
		}
	}
	for i, end := range next {
		next[i].ways, o.counts[end.user] = o.counts[end.user], 0
	}
	return next
}

func (q *question) walks(hops int, keep filter) []reached {
	frontier := []reached{{q.user("id"), 1}}
	for range hops {
		frontier = q.hop(frontier)
	}
	return slices.DeleteFunc(frontier, func(end reached) bool { return !keep(q.graph.Users[end.user]) })
}

func everyWalk(hops int, keep filter, project projection) solver {
	return func(q *question) {
		for _, end := range q.walks(hops, keep) {
			q.tally.AddTimes(end.ways, project(q, end.user)...)
		}
	}
}

func distinctEnds(hops int, keep filter) solver {
	return func(q *question) {
		for _, end := range q.walks(hops, keep) {
			q.row(q.id(end.user))
		}
	}
}

func walkCount(hops int) solver {
	return func(q *question) {
		var count int64
		for _, end := range q.walks(hops, anyone) {
			count += end.ways
		}
		q.row(count)
	}
}

// shortest returns the length and number of the shortest paths from $from to $to, or -1 and 0.
func (q *question) shortest(limit int64) (length, paths int64) {
	frontier, goal := []reached{{q.user("from"), 1}}, q.user("to")
	seen := make([]bool, len(q.graph.Users))
	for ; len(frontier) > 0 && length <= limit; length++ {
		for _, end := range frontier {
			seen[end.user] = true
			if end.user == goal {
				return length, end.ways
			}
		}
		frontier = slices.DeleteFunc(q.hop(frontier), func(end reached) bool { return seen[end.user] })
	}
	return -1, 0
}

func boundedPath(q *question) {
	length, _ := q.shortest(6)
	q.row(length)
}

func pathLength(nullWhenNone bool) solver {
	return func(q *question) {
		if length, _ := q.shortest(math.MaxInt32); length > 0 {
			q.row(length)
		} else if nullWhenNone {
			q.row(nil)
		}
	}
}

func allShortestPaths(q *question) {
	length, paths := q.shortest(4)
	q.tally.AddTimes(paths, length)
}

func triangles(q *question) {
	a := q.user("id")
	for _, b := range q.graph.Friends(a) {
		for _, c := range q.graph.Friends(b) {
			if _, closes := slices.BinarySearch(q.graph.Friends(c), a); closes {
				q.row(q.id(a), q.id(b), q.id(c))
			}
		}
	}
}

// widePaths counts the walks of one to three wide edges that never return to
// their start. In a simple graph none of them can repeat an edge.
func widePaths(q *question) {
	start, least := q.user("id"), q.params.Int("min_capacity")
	var count func(from int32, hops int) int64
	count = func(from int32, hops int) (paths int64) {
		for _, to := range q.graph.Friends(from) {
			if to != start && q.graph.Capacity(from, to) >= least {
				paths++
				if hops > 1 {
					paths += count(to, hops-1)
				}
			}
		}
		return paths
	}
	q.row(count(start, 3))
}

// maxFlow augments along shortest paths until none is left (Edmonds and Karp).
func maxFlow(g *dataset.Graph, source, sink int32) (flow int64) {
	type arc struct {
		to   int32
		room int64
	}
	var arcs []arc // arc i^1 is the reverse of arc i
	leaving := make([][]int, len(g.Users))
	for from, to := range g.Edges() {
		leaving[from], leaving[to] = append(leaving[from], len(arcs)), append(leaving[to], len(arcs)+1)
		arcs = append(arcs, arc{to, g.Capacity(from, to)}, arc{from, 0})
	}
	for {
		arrivedBy, room := make([]int, len(g.Users)), make([]int64, len(g.Users))
		room[source] = math.MaxInt64
		for queue := []int32{source}; len(queue) > 0 && room[sink] == 0; queue = queue[1:] {
			for _, i := range leaving[queue[0]] {
				if a := arcs[i]; a.room > 0 && room[a.to] == 0 {
					arrivedBy[a.to], room[a.to], queue = i, min(room[queue[0]], a.room), append(queue, a.to)
				}
			}
		}
		if room[sink] == 0 || source == sink {
			return flow
		}
		flow += room[sink]
		for at := sink; at != source; at = arcs[arrivedBy[at]^1].to {
			arcs[arrivedBy[at]].room -= room[sink]
			arcs[arrivedBy[at]^1].room += room[sink]
		}
	}
}

// spanningForest ignores direction and takes the narrowest edges first (Kruskal).
func spanningForest(g *dataset.Graph) (edges, weight int64) {
	parent := make([]int32, len(g.Users))
	for i := range parent {
		parent[i] = int32(i)
	}
	root := func(at int32) int32 {
		for parent[at] != at {
			parent[at] = parent[parent[at]]
			at = parent[at]
		}
		return at
	}
	for capacity := int64(1); capacity <= dataset.MaxCapacity; capacity++ {
		for from, to := range g.Edges() {
			if g.Capacity(from, to) == capacity && root(from) != root(to) {
				parent[root(from)] = root(to)
				edges, weight = edges+1, weight+capacity
			}
		}
	}
	return edges, weight
}

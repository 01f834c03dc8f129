// Package dataset holds the social graph that is loaded into each engine:
// generated from a seed, or read from Pokec's files.
package dataset

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"iter"
	"slices"
	"strconv"

	"benchpub/schemas"
)

// Absent marks a number that a user lacks.
const Absent = -1

// User is a node. Only Pokec's have Completion and Gender.
type User struct {
	ID, Age, Completion int32
	Gender              string
}

// Row returns id, age, completion_percentage and gender, with nil for what is absent.
func (u User) Row() []any {
	row := []any{int64(u.ID), nil, nil, nil}
	if u.Age != Absent {
		row[1] = int64(u.Age)
	}
	if u.Completion != Absent {
		row[2] = int64(u.Completion)
	}
	if u.Gender != "" {
		row[3] = u.Gender
	}
	return row
}

// Graph is a simple directed graph: no loops and no parallel edges. Users are
// sorted by id and known by their position.
type Graph struct {
	Name  string
	Facts map[string]string
	// Warnings say where the graph departs from its source.
	Warnings []string
	Users    []User

	// The friends of the user at position i are targets[offsets[i]:offsets[i+1]].
	offsets []int
	targets []int32
}

// Pair is an edge by the ids of its ends, packed so that edges sort as numbers.
type Pair uint64

// NewPair packs two ids, which must not be negative.
func NewPair(from, to int32) Pair { return Pair(from)<<32 | Pair(to) }

func (p Pair) ends() (from, to int32) { return int32(p >> 32), int32(p) }

// New builds a graph, reordering both slices. It drops repeated users, and
// edges that repeat, loop or lack an end, and warns of each kind.
func New(name string, users []User, pairs []Pair) *Graph {
	slices.SortStableFunc(users, func(a, b User) int { return cmp.Compare(a.ID, b.ID) })
	g := &Graph{Name: name, Facts: map[string]string{}, Users: slices.CompactFunc(users, func(a, b User) bool { return a.ID == b.ID })}
	g.offsets, g.targets = make([]int, len(g.Users)+1), make([]int32, 0, len(pairs))
	slices.Sort(pairs)
	for _, pair := range slices.Compact(pairs) {
		fromID, toID := pair.ends()
		from, hasFrom := g.Position(int64(fromID))
		to, hasTo := g.Position(int64(toID))
		if hasFrom && hasTo && from != to {
			g.offsets[from+1]++
			g.targets = append(g.targets, to)
		}
	}
	for i := range g.Users {
		g.offsets[i+1] += g.offsets[i]
	}
	if dropped := len(users) - len(g.Users); dropped > 0 {
		g.Warnings = append(g.Warnings, fmt.Sprintf("%d users repeat an earlier id and were left out.", dropped))
	}
	if dropped := len(pairs) - len(g.targets); dropped > 0 {
		g.Warnings = append(g.Warnings,
			fmt.Sprintf("%d edges were left out: they repeat, loop, or name a user who is not in the data.", dropped))
	}
	return g
}

// Position finds a user by id.
func (g *Graph) Position(id int64) (int32, bool) {
	if guess := id - 1; guess >= 0 && guess < int64(len(g.Users)) && int64(g.Users[guess].ID) == id {
		return int32(guess), true
	}
	i, found := slices.BinarySearchFunc(g.Users, id, func(u User, id int64) int { return cmp.Compare(int64(u.ID), id) })
	return int32(i), found
}

// ID returns the id of the user at a position.
func (g *Graph) ID(position int32) int64 { return int64(g.Users[position].ID) }

// IDs lists the users' ids in order.
func (g *Graph) IDs() []int64 {
	ids := make([]int64, len(g.Users))
	for i, user := range g.Users {
		ids[i] = int64(user.ID)
	}
	return ids
}

// Friends returns the positions that a user's edges lead to, in order.
func (g *Graph) Friends(position int32) []int32 {
	return g.targets[g.offsets[position]:g.offsets[position+1]]
}

// EdgeCount returns the number of edges.
func (g *Graph) EdgeCount() int { return len(g.targets) }

// Edges visits each edge by the positions of its ends, in order.
func (g *Graph) Edges() iter.Seq2[int32, int32] {
	return func(yield func(int32, int32) bool) {
		for from := range int32(len(g.Users)) {
			for _, to := range g.Friends(from) {
				if !yield(from, to) {
					return
				}
			}
		}
	}
}

// MaxCapacity is the greatest bench_capacity; the least is 1.
const MaxCapacity = 20

// Capacity returns the bench_capacity of the edge between two positions.
func (g *Graph) Capacity(from, to int32) int64 { return 1 + (31*g.ID(from)+17*g.ID(to))%MaxCapacity }

// Describe returns the graph's entry in a manifest. Its hash covers the content
// alone, so one graph has one hash whichever file it came from.
func (g *Graph) Describe() schemas.Dataset {
	hash := sha256.New()
	buffered := bufio.NewWriter(hash)
	var line []byte
	for i, user := range g.Users {
		line = fmt.Appendf(line[:0], "%d %d %d %q %d ", user.ID, user.Age, user.Completion, user.Gender, len(g.Friends(int32(i))))
		for _, friend := range g.Friends(int32(i)) {
			line = binary.AppendVarint(line, g.ID(friend))
		}
		_, _ = buffered.Write(line)
	}
	_ = buffered.Flush()
	facts := map[string]string{"nodes": strconv.Itoa(len(g.Users)), "edges": strconv.Itoa(g.EdgeCount())}
	for key, value := range g.Facts {
		facts[key] = value
	}
	return schemas.Dataset{Name: g.Name, Hash: fmt.Sprintf("sha256:%x", hash.Sum(nil)), Facts: facts}
}

// Package workload fixes what is sent to the engines before any is contacted:
// a graph and each shape's commands, which can be recorded as a bundle, and
// the query file of a mixed run. None of it depends on an engine.
package workload

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"

	"benchpub/collect/graph/answer"
	"benchpub/collect/graph/dataset"
	"benchpub/collect/graph/shape"
)

// Workload is a graph and the commands to measure on it.
type Workload struct {
	// Graph is nil for the user's own files, and when servers are measured with the data that they hold.
	Graph *dataset.Graph
	Ops   []*Op
	// OracleEngine names the engine whose Outcomes were recorded, if any were.
	OracleEngine string
}

// Op is a shape and its parameter sets.
type Op struct {
	*shape.Shape
	Commands []shape.Params
	// Outcomes are a write's effects when its commands run in order on the pristine graph.
	Outcomes []answer.Effects
}

// Draw gives each shape a corpus of about the size that it is due.
func Draw(shapes shape.Catalog, seed uint64, people shape.Population, size func(*shape.Shape) int) ([]*Op, error) {
	ops := make([]*Op, len(shapes))
	for i, s := range shapes {
		commands, err := s.Commands(seed, people, size(s))
		if err != nil {
			return nil, err
		}
		ops[i] = &Op{Shape: s, Commands: commands}
	}
	return ops, nil
}

// PopulationOf returns all of a graph's users.
func PopulationOf(g *dataset.Graph) shape.Population {
	return shape.Population{IDs: g.IDs(), Users: int64(len(g.Users))}
}

// Hash fingerprints the queries and their parameters, but not the policy under which they are measured.
func (op *Op) Hash() string {
	hash := sha256.New()
	_ = json.MarshalWrite(hash, []any{op.Text, op.Dialects, op.Rule, op.Commands}, json.Deterministic(true))
	return fmt.Sprintf("sha256:%x", hash.Sum(nil))
}

// HasOracle reports whether an op's effects repeat exactly, and so can be recorded.
func (op *Op) HasOracle() bool { return op.Kind == shape.Write && !op.Random }

// Shapes lists the ops' shapes.
func (w *Workload) Shapes() shape.Catalog {
	shapes := make(shape.Catalog, len(w.Ops))
	for i, op := range w.Ops {
		shapes[i] = op.Shape
	}
	return shapes
}

// CanHaveOracle reports whether any op's effects can be recorded.
func (w *Workload) CanHaveOracle() bool { return slices.ContainsFunc(w.Ops, (*Op).HasOracle) }

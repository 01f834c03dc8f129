// Package oracle computes the right answers to the built-in reads in Go, since
// engines that agree with each other can still be wrong together.
package oracle

import (
	"benchpub/collect/graph/answer"
	"benchpub/collect/graph/dataset"
	"benchpub/collect/graph/shape"
)

// MaxEdges is the size beyond which computing the answers would take longer than measuring.
const MaxEdges = 2_000_000

// Oracle answers for one graph. It is not safe for concurrent use.
type Oracle struct {
	graph   *dataset.Graph
	solvers map[string]solver
	counts  []int64 // all zero between uses
}

// A solver adds the rows of one answer.
type solver func(q *question)

// A question is one command being answered.
type question struct {
	*Oracle
	params shape.Params
	tally  *answer.Tally
}

// New returns the graph's oracle, or nil, which knows nothing, for no graph or one beyond MaxEdges.
func New(graph *dataset.Graph) *Oracle {
	if graph == nil || graph.EdgeCount() > MaxEdges {
		return nil
	}
	return &Oracle{graph: graph, solvers: solvers(), counts: make([]int64, len(graph.Users))}
}

// Expected is the right answer to a command.
type Expected struct {
	answer.Fingerprint
	// Among holds the rows that a query which picks some may pick from. It is nil for other queries.
	Among map[uint64]bool
}

// solverFor returns nil for a shape that the oracle does not know.
func (o *Oracle) solverFor(s *shape.Shape) solver {
	if o == nil || !s.BuiltIn {
		return nil
	}
	if solve, known := o.solvers[s.Kind+" "+s.Name]; known {
		return solve
	}
	return o.solvers[s.Name]
}

// List returns the rows of the right answer, for a shape that Answer knows.
func (o *Oracle) List(s *shape.Shape, params shape.Params) *answer.Listing {
	tally := &answer.Tally{Rule: s.Rule, Listing: new(answer.Listing)}
	o.solverFor(s)(&question{o, params, tally})
	return tally.Listing
}

// Answer returns the right answer, if the oracle knows the shape.
func (o *Oracle) Answer(s *shape.Shape, params shape.Params) (Expected, bool) {
	solve := o.solverFor(s)
	if solve == nil {
		return Expected{}, false
	}
	tally := &answer.Tally{Rule: s.Rule}
	if s.Rule.Check == answer.ByCount {
		tally.Members = map[uint64]bool{}
	}
	solve(&question{o, params, tally})
	expected := Expected{tally.Take(), tally.Members}
	if s.Limit > 0 {
		expected.Rows = min(expected.Rows, s.Limit)
	}
	return expected, true
}

// Fault says what is wrong with an answer and the rows that it picked, or nothing.
func (e Expected) Fault(got answer.Fingerprint, picked map[uint64]bool) string {
	if got != e.Fingerprint {
		return got.Differ(e.Fingerprint)
	}
	for row := range picked {
		if !e.Among[row] {
			return "a row that does not belong to the answer"
		}
	}
	return ""
}

func (q *question) row(values ...any) { q.tally.AddTimes(1, values...) }

// user returns the position of the user that a parameter names.
func (q *question) user(param string) int32 {
	position, _ := q.graph.Position(q.params.Int(param))
	return position
}

func (q *question) id(position int32) any { return q.graph.ID(position) }

func (q *question) age(position int32) any { return q.graph.Users[position].Row()[1] }

func (q *question) node(position int32) any {
	return answer.Node{Labels: []string{"User"}, Properties: q.graph.Properties(position)}
}

// where lists the positions of the users that keep accepts.
func (q *question) where(keep filter) (positions []int32) {
	for i, user := range q.graph.Users {
		if keep(user) {
			positions = append(positions, int32(i))
		}
	}
	return positions
}

type filter func(dataset.User) bool

func anyone(dataset.User) bool  { return true }
func adult(u dataset.User) bool { return u.Age >= 18 }

// Package shape holds the queries as data: each one's text in every dialect,
// how its parameters are drawn, and how its answers are compared.
package shape

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"benchpub/collect/graph/answer"
	"benchpub/internal/suggest"
)

// The kinds of shape.
const (
	// Operation is a read of the small catalog that --op, --tier and --all-reads select from.
	Operation = "operation"
	// Scratch is a write that touches only nodes of its own.
	Scratch   = "scratch"
	Read      = "read"
	Algorithm = "algorithm"
	// Write changes the graph, which is restored afterwards.
	Write = "write"
)

// The coverage profiles. Each includes those before it.
const (
	Baseline         = "baseline"
	ExtendedCore     = "extended-core"
	FixtureDependent = "fixture-dependent"
)

// The tiers. Full includes Core.
const (
	Core = "core"
	Full = "full"
)

// The engines, which name the dialects.
const (
	FalkorDB = "falkordb"
	Neo4j    = "neo4j"
	Memgraph = "memgraph"
)

// Engines lists them.
func Engines() []string { return []string{FalkorDB, Neo4j, Memgraph} }

// The cases of a run that are not shapes, and whose names no shape may take.
const (
	LoadCase = "load"
	// MixedCase holds all requests of a mixed run, and PerQueryCase each shape's.
	MixedCase    = "mixed"
	PerQueryCase = "mixed_query"
	// SimulatedCase keeps a simulation from being taken for an engine's result.
	SimulatedCase = "simulated"
)

// Shape is one query.
type Shape struct {
	Name    string `toml:"name" json:"name"`
	Kind    string `toml:"kind" json:"kind"`
	Tier    string `toml:"tier" json:"tier"`
	Profile string `toml:"profile" json:"profile"`
	// Explanation is for users' shapes; the built-in ones are explained in content/graph.
	Explanation string `toml:"explanation" json:"explanation,omitempty"`
	// Draws says how each parameter is drawn: see Drawer.
	Draws map[string]any `toml:"params" json:"-"`
	// ParamsFile is a CSV file, and ParamsQuery a read, whose columns give the parameters that Draws leaves out.
	ParamsFile  string `toml:"params_file" json:"-"`
	ParamsQuery string `toml:"params_query" json:"-"`
	// rows are the parameter sets from either, once they have been read.
	rows []Params
	// Corpus, if set, is the number of parameter sets.
	Corpus int `toml:"corpus" json:"-"`
	// Slow shapes get fewer of a profile's samples.
	Slow bool `toml:"slow" json:"slow,omitzero"`
	Text
	Dialects map[string]Text `toml:"dialect" json:"dialect,omitempty"`
	answer.Rule
	Policy Policy `toml:"policy" json:"policy,omitzero"`
	// InternalIDs names the parameters that are a user's position, and are sent as that user's internal id.
	InternalIDs []string `toml:"-" json:"internal_ids,omitempty"`
	// Random writes pick their own victim, so their effects cannot be recorded.
	Random bool `toml:"random" json:"random,omitzero"`
	// Populated scratch writes need a node for each key beforehand.
	Populated bool `toml:"populated" json:"populated,omitzero"`
	// Expect is the effect of each scratch write.
	Expect answer.Effects `toml:"expect" json:"expect,omitzero"`
	// BuiltIn shapes mean what the oracle takes their names to mean.
	BuiltIn bool `toml:"-" json:"built_in,omitzero"`
}

// Text is a shape as one engine spells it.
type Text struct {
	Query string `toml:"query" json:"query,omitempty"`
	// Requires names a procedure without which the shape is skipped.
	Requires string `toml:"requires" json:"requires,omitempty"`
	// Setup and Teardown run untimed, before and after the shape.
	Setup    string `toml:"setup" json:"setup,omitempty"`
	Teardown string `toml:"teardown" json:"teardown,omitempty"`
}

// In returns the shape in an engine's dialect. Its Query is empty when it has none.
func (s *Shape) In(engine string) Text {
	own := s.Dialects[engine]
	return Text{
		Query: strings.TrimSpace(cmp.Or(own.Query, s.Query)), Requires: cmp.Or(own.Requires, s.Requires),
		Setup: cmp.Or(own.Setup, s.Setup), Teardown: cmp.Or(own.Teardown, s.Teardown),
	}
}

// Example returns the query in the first dialect that has one.
func (s *Shape) Example() string {
	return cmp.Or(s.In(FalkorDB).Query, s.In(Neo4j).Query, s.In(Memgraph).Query)
}

// Writes reports whether the shape changes anything.
func (s *Shape) Writes() bool { return s.Kind == Write || s.Kind == Scratch }

// Within reports whether a coverage profile includes the shape.
func (s *Shape) Within(profile string) bool {
	return slices.Index(Profiles(), s.Profile) <= slices.Index(Profiles(), profile)
}

// Profiles lists the coverage profiles, the narrowest first.
func Profiles() []string { return []string{Baseline, ExtendedCore, FixtureDependent} }

// Check refuses a shape that cannot be run.
func (s *Shape) Check() error {
	if !IsName(s.Name) {
		return fmt.Errorf("the name %.40q is not lower snake case of up to 100 characters, such as my_query", s.Name)
	}
	faults := []error{
		suggest.Check("kind", s.Kind, []string{Read, Write, Algorithm, Operation, Scratch}),
		suggest.Check("tier", s.Tier, []string{Core, Full}),
		suggest.Check("profile", s.Profile, Profiles()),
		suggest.Check("check", cmp.Or(s.Rule.Check, answer.ByRows),
			[]string{answer.ByRows, answer.ByOrder, answer.ByCount, answer.Unchecked}),
		s.Policy.Check(),
	}
	for _, engine := range slices.Sorted(maps.Keys(s.Dialects)) {
		faults = append(faults, suggest.Check("dialect", engine, Engines()))
	}
	if s.Example() == "" {
		faults = append(faults, errors.New("it has no query"))
	}
	if min(s.Corpus, s.Columns, s.Digits, int(s.Limit)) < 0 || s.Corpus > MaxCorpus || s.Digits > 15 {
		faults = append(faults,
			fmt.Errorf("corpus, columns, limit and digits must not be negative, corpus is at most %d and digits at most 15", MaxCorpus))
	}
	if s.Kind == Write && slices.ContainsFunc(s.Policy.Concurrency, func(c int) bool { return c != 1 }) {
		faults = append(faults, errors.New("a write runs on one connection, since its commands depend on their order"))
	}
	if err := errors.Join(faults...); err != nil {
		return fmt.Errorf("shape %s: %w", s.Name, err)
	}
	return nil
}

// IsName reports whether text can stand unquoted in a query or a file name.
func IsName(text string) bool {
	return text != "" && len(text) <= 100 && text[0] >= 'a' && strings.Trim(text, "abcdefghijklmnopqrstuvwxyz0123456789_") == ""
}

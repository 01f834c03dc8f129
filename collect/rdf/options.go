// Package rdf is the suite for RDF stores: it reads and writes Turtle and N-Triples, runs SPARQL queries
// cold and warm, and checks every answer.
package rdf

import (
	"cmp"
	"embed"
	"errors"
	"slices"
	"time"

	"benchpub/collect/fleet"
	"benchpub/collect/profile"
	"benchpub/collect/rdf/shop"
	"benchpub/internal/suggest"
)

// Options are the suite's flags. A zero value leaves the choice to the profile.
type Options struct {
	Profile string
	Scales  []string
	// Cases are names or their beginnings, such as q3 or read.
	Cases    []string
	Extended bool
	// Data and Queries are the user's own files; a folder stands for the queries in it.
	Data    string
	Queries []string
	// Samples is the number of warm calls in a round.
	Samples     int
	Concurrency []int
	Timeout     time.Duration
	Fleet       fleet.Flags
	// Restart is RestartQuery or RestartRound.
	Restart string
}

// When the engine is started anew.
const (
	RestartQuery = "query"
	RestartRound = "round"
)

// A Profile holds the defaults for what the flags leave out.
type Profile struct {
	Description string   `toml:"description"`
	Scales      []string `toml:"scales" comment:"The sizes of the generated graph."`
	Restart     string   `toml:"restart" comment:"Start the engine anew for each query, or for each round."`
	MaxSeconds  float64  `toml:"max_seconds" comment:"The time in which further rounds are added to undecided results."`
}

//go:embed profiles/*.toml
var profileFiles embed.FS

// Profiles returns the suite's profiles.
func Profiles() profile.Catalog[Profile] {
	return profile.Catalog[Profile]{Files: profileFiles, Names: []string{"standard", "dev", "full"}}
}

// Check refuses values that cannot be measured with.
func (p *Profile) Check() error {
	const year = 365 * 86400
	if len(p.Scales) == 0 {
		return errors.New("scales is empty: name at least one")
	}
	return errors.Join(
		suggest.Check("restart", p.Restart, []string{RestartQuery, RestartRound}),
		profile.Within("max_seconds", 0.001, year, p.MaxSeconds),
	)
}

func (o *Options) check() error {
	switch {
	case o.Samples < 1:
		return errors.New("--samples must be at least 1")
	case o.Timeout <= 0:
		return errors.New("--timeout must be positive, such as 5m")
	case slices.ContainsFunc(o.Concurrency, func(n int) bool { return n < 1 || n > 1024 }):
		return errors.New("--concurrency takes numbers of clients from 1 to 1024")
	case o.Data != "" && (len(o.Scales) > 0 || o.Extended || len(o.Concurrency) > 0):
		return errors.New("--scale, --extended and --concurrency apply to the generated graph, so not with --data")
	case len(o.Queries) > 0 && (o.Extended || len(o.Concurrency) > 0):
		return errors.New("--extended and --concurrency add built-in queries, so not with --queries")
	}
	return nil
}

// graphs returns the chosen scales, the smallest first, so that an engine that dies on a large one has been through the others.
func (o *Options) graphs(p *Profile, seed uint64) ([]shop.Graph, error) {
	names := o.Scales
	if len(names) == 0 {
		names = p.Scales
	}
	graphs := make([]shop.Graph, len(names))
	for i, name := range names {
		scale, err := shop.FindScale(name)
		if err != nil {
			return nil, err
		}
		graphs[i] = shop.Graph{Seed: seed, Scale: scale}
	}
	slices.SortFunc(graphs, func(a, b shop.Graph) int { return cmp.Compare(a.Nominal, b.Nominal) })
	return slices.Compact(graphs), nil
}

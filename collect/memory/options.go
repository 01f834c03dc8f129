// Package memory is the memory suite: how well an agent's memory recalls what it
// was told, finds paths between memories, and keeps up.
package memory

import (
	"cmp"
	"embed"
	"errors"
	"math"
	"slices"
	"time"

	"benchpub/collect/fleet"
	"benchpub/collect/memory/corpus"
	"benchpub/collect/profile"
	"benchpub/internal/suggest"
)

//go:embed profiles/*.toml
var profileFiles embed.FS

// MostCount bounds each count of a profile.
const MostCount = 100_000

// Profile says how much to measure. The comment tags become the comments of a printed profile.
type Profile struct {
	Scale       string `toml:"scale" comment:"The generated palace: tiny (100 drawers), small, medium or large (100,000)."`
	Queries     int    `toml:"queries" comment:"The most generated questions to score."`
	Pairs       int    `toml:"pairs" comment:"Pairs of drawers to find paths between."`
	SwarmCycles int    `toml:"swarm_cycles" comment:"The most cycles for which the swarm warms the palace."`
	Samples     int    `toml:"samples" comment:"The least calls that a round times..."`
	Warmup      int    `toml:"warmup" comment:"...and those that it makes first."`
}

// Check lists the values that are out of range.
func (p *Profile) Check() error {
	return errors.Join(
		suggest.Check("scale", p.Scale, corpus.ScaleNames()), profile.Within("queries", 1, MostCount, p.Queries),
		profile.Within("pairs", 1, MostCount, p.Pairs), profile.Within("swarm_cycles", 1, MostCount, p.SwarmCycles),
		profile.Within("samples", 1, MostCount, p.Samples), profile.Within("warmup", 0, MostCount, p.Warmup),
	)
}

// Profiles lists the built-in profiles, the default first. Each but dev is the scale of its name.
func Profiles() profile.Catalog[Profile] {
	return profile.Catalog[Profile]{Files: profileFiles, Names: []string{"small", "dev", "tiny", "medium", "large"}}
}

// Options are the suite's flags. A zero count or an empty name takes the profile's.
type Options struct {
	Profile string
	// Scale or Structure shapes the generated palace. LongMemEval, or Corpus and Questions, name files to score instead.
	Scale, Structure, LongMemEval, Corpus, Questions string
	Parts                                            []string

	Queries, Pairs, SwarmCycles int
	// Samples and Warmup count the calls of each round.
	Samples, Warmup int
	// Embedder and Model are the defaults for every target.
	Embedder, Model, APIKey string
	// Timeout bounds each call to a server or an endpoint.
	Timeout time.Duration
	NoGoals bool
	Fleet   fleet.Flags
}

// Parts lists the parts of the suite.
func Parts() []string { return []string{"recall", "pathfinding", "throughput"} }

// resolve fills in the profile's values.
func (o *Options) resolve() error {
	chosen, name, err := Profiles().Load(o.Profile)
	if err != nil {
		return err
	}
	o.Profile = name
	for _, part := range o.Parts {
		if err := suggest.Check("part", part, Parts()); err != nil {
			return err
		}
	}
	switch {
	case o.Timeout < 0:
		return errors.New("--timeout must be positive")
	case o.Scale != "" && o.Structure != "":
		return errors.New("--scale and --structure both shape the palace: give one")
	case o.LongMemEval != "" && (o.Scale != "" || o.Structure != "" || len(o.Parts) > 0):
		return errors.New("--longmemeval replaces the generated palace and measures only recall: leave out --scale, --structure and --parts")
	case o.Corpus != "" && (o.Scale != "" || o.Structure != "" || o.LongMemEval != ""):
		return errors.New("--corpus replaces the generated palace: leave out --scale, --structure and --longmemeval")
	case o.Corpus != "" && slices.Contains(o.Parts, "pathfinding"):
		return errors.New("a corpus of your own has no layout to find paths in: give --parts recall or throughput")
	case o.Corpus == "" && o.Questions != "":
		return errors.New("--questions are asked of your own documents: name those with --corpus")
	}
	if o.LongMemEval != "" || o.Corpus != "" {
		chosen.Queries = math.MaxInt
	}
	o.Scale, o.Timeout = cmp.Or(o.Scale, chosen.Scale), cmp.Or(o.Timeout, time.Minute)
	o.Queries, o.Pairs = cmp.Or(o.Queries, chosen.Queries), cmp.Or(o.Pairs, chosen.Pairs)
	o.SwarmCycles = cmp.Or(o.SwarmCycles, chosen.SwarmCycles)
	o.Samples, o.Warmup = cmp.Or(o.Samples, chosen.Samples), cmp.Or(o.Warmup, chosen.Warmup)
	if len(o.Parts) == 0 {
		o.Parts = Parts()
	}
	return nil
}

func (o *Options) shape() (corpus.Shape, error) {
	if o.Structure != "" {
		return corpus.Structure(o.Structure)
	}
	return corpus.Scale(o.Scale)
}

// goal returns an absolute target, unless they are turned off.
func (o *Options) goal(value float64) *float64 {
	if o.NoGoals {
		return nil
	}
	return &value
}

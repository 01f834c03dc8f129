package graph

import (
	"embed"
	"errors"

	"benchpub/collect/graph/shape"
	"benchpub/collect/profile"
	"benchpub/internal/suggest"
)

// A Profile holds the defaults for everything that the flags leave out.
type Profile struct {
	Description     string  `toml:"description"`
	Dataset         string  `toml:"dataset" comment:"generated, pokec-small, pokec-medium or pokec-large."`
	Corpus          int     `toml:"corpus" comment:"The parameter sets drawn for each shape."`
	SweepOperations bool    `toml:"sweep_operations" comment:"A run that selects nothing measures the operations before its mixed run."`
	BriefUncached   bool    `toml:"brief_uncached" comment:"Make a quarter as many uncached calls, since planning is slow."`
	MaxSeconds      float64 `toml:"max_seconds" comment:"The time in which further rounds are added to undecided results."`

	Operations shape.Policy `toml:"operations" comment:"How the nine operations are measured. Being few, they can afford a wider sweep."`
	Shapes     shape.Policy `toml:"shapes" comment:"All other shapes. A client_deadline_ms of 0 is the server's timeout plus 1000."`
	Mix        mixProfile   `toml:"mix" comment:"The mixed run."`
}

type mixProfile struct {
	Tier      string  `toml:"tier" comment:"The reads in the mix: core or full."`
	Queries   int64   `toml:"queries"`
	Rate      float64 `toml:"mps"`
	Parallel  int     `toml:"parallel"`
	Rounds    int     `toml:"rounds" comment:"Passes over the queries when targets are compared; 0 adds them until the result is decided."`
	TimeoutMS int     `toml:"server_timeout_ms"`
}

// The generated graph's size when none is given.
const defaultNodes, defaultEdgesPerNode = 2000, 5

//go:embed profiles/*.toml
var profileFiles embed.FS

// Profiles returns the suite's profiles.
func Profiles() profile.Catalog[Profile] {
	return profile.Catalog[Profile]{Files: profileFiles, Names: []string{"dev", "small", "medium", "large"}}
}

// Check refuses values that cannot be measured with.
func (p *Profile) Check() error {
	const most, year = 1_000_000_000, 365 * 86400
	return errors.Join(
		suggest.Check("dataset", p.Dataset, DatasetNames()),
		profile.Within("corpus", 1, shape.MaxCorpus, p.Corpus),
		profile.Within("max_seconds", 0.001, year, p.MaxSeconds),
		p.Operations.Check(),
		p.Shapes.Check(),
		profile.Within("samples", 1, most, p.Operations.Samples, p.Shapes.Samples),
		profile.Within("the length of concurrency", 1, shape.MaxConcurrency, len(p.Operations.Concurrency), len(p.Shapes.Concurrency)),
		profile.Within("server_timeout_ms", 1, most, p.Operations.ServerTimeoutMS, p.Shapes.ServerTimeoutMS, p.Mix.TimeoutMS),
		suggest.Check("mix.tier", p.Mix.Tier, []string{shape.Core, shape.Full}),
		profile.Within("mix.queries", 1, most, p.Mix.Queries),
		profile.Within("mix.mps", 0.01, most, p.Mix.Rate),
		profile.Within("mix.parallel", 1, shape.MaxConcurrency, p.Mix.Parallel),
		profile.Within("mix.rounds", 0, 10_000, p.Mix.Rounds),
	)
}

// policyFor resolves a shape's policy: its own, then the flags', then the profile's.
func (p *Profile) policyFor(s *shape.Shape, flags shape.Policy) shape.Policy {
	return p.policyIn(shape.Cached, s, flags)
}

// policyIn is policyFor in one state of the plan cache.
func (p *Profile) policyIn(cache string, s *shape.Shape, flags shape.Policy) shape.Policy {
	const slowDivisor = 4
	base := p.Shapes
	if s.Kind == shape.Operation || s.Kind == shape.Scratch {
		base = p.Operations
	}
	if s.Slow || p.BriefUncached && cache == shape.Uncached {
		base.Samples, base.Warmup = max(base.Samples/slowDivisor, 1), new(*base.Warmup/slowDivisor)
	}
	policy := s.Policy.Over(flags.Over(base.Over(shape.Policy{})))
	if s.Kind == shape.Write {
		policy.Concurrency = []int{1}
	}
	return policy
}

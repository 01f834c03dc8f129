// Package simulate makes runs whose true changes are known, to measure how
// often verdicts are wrong.
package simulate

import (
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"benchpub/internal/decide"
	"benchpub/internal/store"
	"benchpub/schemas"
)

// Noise gives the factor by which one measurement is off, for a typical error of sigma.
type Noise func(r *rand.Rand, sigma float64) float64

// Normal is log-normal noise.
func Normal(r *rand.Rand, sigma float64) float64 { return math.Exp(sigma * r.NormFloat64()) }

// Heavy has the tails of Student's t with three degrees of freedom.
func Heavy(r *rand.Rand, sigma float64) float64 {
	z := r.NormFloat64()
	return math.Exp(sigma * r.NormFloat64() / math.Sqrt((z*z+2*r.ExpFloat64())/3))
}

// Spiky stalls one measurement in twenty, by up to six times.
func Spiky(r *rand.Rand, sigma float64) float64 {
	if r.IntN(20) == 0 {
		return 1 + 5*r.Float64()
	}
	return Normal(r, sigma)
}

// Tied reads a clock whose step is twice the noise, so most measurements take one of two values.
func Tied(r *rand.Rand, sigma float64) float64 {
	return math.Exp(2 * sigma * (math.Floor(r.NormFloat64()/2) + 0.5))
}

// Machine measures simulated code.
type Machine struct {
	*rand.Rand
	Noise Noise
	// Sigma is the noise of a typical cell. Cells range from half of it to twice.
	Sigma float64
	// Drift, if set, is the noise of a cell's level from one run to the next, and DriftSigma its size.
	Drift      Noise
	DriftSigma float64
	// Speed is the noise of the machine's own speed from one run to the next, which all cells share.
	Speed float64
	// Pool gives each run one of two CPU models. The second is a quarter slower, give or take 10% by the cell.
	Pool bool
	// Correlation is that of each measurement's noise with the one before, on its own side.
	Correlation float64
	// Factor gives a cell's true candidate over its baseline. Without it nothing changes.
	Factor func(cell int) float64
}

// Seeded returns a source of randomness that repeats.
func Seeded(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0x5eed)) }

func (m Machine) sigma(cell int) float64 {
	_, fraction := math.Modf(0.5 + float64(cell)*math.Phi)
	return m.Sigma * math.Exp2(2*fraction-1)
}

func (m Machine) factor(cell int) float64 {
	if m.Factor == nil {
		return 1
	}
	return m.Factor(cell)
}

// rounds returns a function that gives the noise of each next measurement of a cell.
func (m Machine) rounds(cell int) func() float64 {
	sigma, last := m.sigma(cell), math.NaN()
	return func() float64 {
		fresh := math.Log(m.Noise(m.Rand, sigma))
		if !math.IsNaN(last) {
			fresh = m.Correlation*last + math.Sqrt(1-m.Correlation*m.Correlation)*fresh
		}
		last = fresh
		return math.Exp(last)
	}
}

// NewRun returns an empty, finished run with these targets.
func NewRun(id string, labels ...string) *store.Run {
	run := &store.Run{Manifest: schemas.Manifest{ID: id, Status: schemas.RunFinished, StartedAt: time.Unix(0, 0)}}
	for _, label := range labels {
		run.Manifest.Targets = append(run.Manifest.Targets, schemas.Target{Label: label})
	}
	return run
}

func timing(target string, cell int) schemas.Record {
	return schemas.Record{Target: target, Case: fmt.Sprint("case", cell), Metric: "time", Unit: "s", Better: schemas.Lower}
}

// Run measures one target on its own: the baseline or, when changed, the candidate.
func (m Machine) Run(id string, cells, rounds int, changed bool) *store.Run {
	run, common := NewRun(id, id), Normal(m.Rand, m.Speed)
	slowCPU := m.Pool && m.IntN(2) == 0
	if m.Pool {
		run.Manifest.Shards = []schemas.Shard{{Host: schemas.Host{CPU: map[bool]string{false: "fast", true: "slow"}[slowCPU]}}}
	}
	suitability := Seeded(0)
	run.Records = make([]schemas.Record, cells)
	for cell := range cells {
		level, record := common, timing(id, cell)
		if m.Drift != nil {
			level *= m.Drift(m.Rand, m.DriftSigma)
		}
		if slowCPU {
			level *= 1.25 * Normal(suitability, 0.1)
		}
		if changed {
			level *= m.factor(cell)
		}
		record.Values = make(schemas.Values, rounds)
		noise := m.rounds(cell)
		for round := range rounds {
			record.Values[round] = level * noise()
		}
		run.Records[cell] = record
	}
	return run
}

// Interleaved measures two targets in the same rounds, while the machine's
// speed wanders. With a judge, a cell stops as it does under collect: it is
// looked at from the sixth round on, each time its rounds have grown by a tenth.
func (m Machine) Interleaved(cells, rounds int, judge *decide.Judge) *store.Run {
	run := NewRun("interleaved", "a", "b")
	for cell := range cells {
		a, b := timing("a", cell), timing("b", cell)
		a.Paired, b.Paired, a.Adaptive, b.Adaptive = true, true, judge != nil, judge != nil
		speed, nextLook := 1.0, min(6, rounds)
		noiseA, noiseB := m.rounds(cell), m.rounds(cell)
		for round := 1; round <= rounds; round++ {
			speed = math.Pow(speed, 0.9) * Normal(m.Rand, 0.1)
			a.Values = append(a.Values, speed*noiseA())
			b.Values = append(b.Values, speed*noiseB()*m.factor(cell))
			if judge != nil && round >= nextLook {
				nextLook = round + round/10
				if judge.Decided(&a, &b, cells) {
					break
				}
			}
		}
		run.Records = append(run.Records, a, b)
	}
	return run
}

//go:build bench

package bench

import (
	"fmt"
	"testing"

	"benchpub/internal/budget"
	"benchpub/internal/decide"
	"benchpub/internal/stats"
	"benchpub/internal/store"
	"benchpub/internal/testkit/simulate"
	"benchpub/schemas"
	"benchpub/transform/compare"
)

// design is a way of measuring, on a kind of machine.
type design struct {
	name      string
	budgetPct float64
	// cost is roughly the work of one cell, so that each design takes about as long.
	cost    int
	machine simulate.Machine
	rounds  int
	// earlier counts the stored runs before the baseline, for a design of separate runs.
	earlier          int
	paired, adaptive bool
}

func (d design) analyze(b *testing.B, m simulate.Machine, cells int) *schemas.Analysis {
	options := compare.Options{Judging: schemas.Judging{BudgetPct: &d.budgetPct}}
	if d.paired {
		var judge *decide.Judge
		if d.adaptive {
			judge = &decide.Judge{Budgets: must[*budget.Budgets](b)(budget.New(options.Judging, ""))}
		}
		return must[*schemas.Analysis](b)(compare.Targets(m.Interleaved(cells, d.rounds, judge), options))
	}
	var past []*store.Run
	for i := range d.earlier + 1 {
		past = append(past, m.Run(fmt.Sprint(i), cells, d.rounds, false))
	}
	options.History = compare.NewHistory(func() []*store.Run { return past })
	return must[*schemas.Analysis](b)(compare.Runs(past[d.earlier], m.Run("candidate", cells, d.rounds, true), options))
}

func (d design) on(noise simulate.Noise, seed uint64) simulate.Machine {
	m := d.machine
	m.Rand, m.Noise, m.Sigma = simulate.Seeded(seed), noise, 0.05
	return m
}

// Most budgets are small beside the noise of 5%, so that they hide no error of the statistics.
func designs() []design {
	drifting := func(drift simulate.Noise, speed float64) simulate.Machine {
		return simulate.Machine{Drift: drift, DriftSigma: 0.03, Speed: speed}
	}
	correlated, pool := simulate.Machine{Correlation: 0.5}, drifting(simulate.Normal, 0.05)
	pool.Pool = true
	return []design{
		{name: "paired-6", budgetPct: 2, cost: 1, rounds: 6, paired: true},
		{name: "paired-30", budgetPct: 2, cost: 2, rounds: 30, paired: true},
		{name: "adaptive", budgetPct: 10, cost: 5, rounds: 400, paired: true, adaptive: true},
		{name: "correlated-6", budgetPct: 2, cost: 1, rounds: 6, paired: true, machine: correlated},
		{name: "correlated-30", budgetPct: 2, cost: 2, rounds: 30, paired: true, machine: correlated},
		{name: "correlated-adaptive", budgetPct: 10, cost: 5, rounds: 400, paired: true, adaptive: true, machine: correlated},
		{name: "separate-3", budgetPct: 2, cost: 1, rounds: 3},
		{name: "separate-10", budgetPct: 2, cost: 1, rounds: 10},
		{name: "drift", budgetPct: 10, cost: 1, rounds: 10, machine: drifting(simulate.Normal, 0.01)},
		{name: "heavy-drift", budgetPct: 10, cost: 1, rounds: 10, machine: drifting(simulate.Heavy, 0.01)},
		{name: "machine-5%", budgetPct: 10, cost: 1, rounds: 10, machine: simulate.Machine{Speed: 0.05}},
		{name: "machine-10%", budgetPct: 10, cost: 1, rounds: 10, machine: simulate.Machine{Speed: 0.1}},
		{name: "two-cpus", budgetPct: 10, cost: 1, rounds: 10, machine: pool},
		{name: "history-8", budgetPct: 2, cost: 4, rounds: 1, earlier: 8, machine: drifting(simulate.Normal, 0.01)},
		{name: "history-40", budgetPct: 2, cost: 10, rounds: 1, earlier: 40, machine: drifting(simulate.Heavy, 0.01)},
		{name: "history-machine-10%", budgetPct: 10, cost: 15, rounds: 5, earlier: 40, machine: drifting(simulate.Normal, 0.1)},
		{name: "history-two-cpus", budgetPct: 10, cost: 15, rounds: 5, earlier: 40, machine: pool},
	}
}

func noises() map[string]simulate.Noise {
	return map[string]simulate.Noise{"normal": simulate.Normal, "heavy": simulate.Heavy, "spiky": simulate.Spiky, "tied": simulate.Tied}
}

// rate is a count of events among trials.
type rate struct{ events, trials int }

func (r *rate) add(event bool) {
	if r.trials++; event {
		r.events++
	}
}

func (r rate) pct() float64 { return 100 * float64(r.events) / float64(max(r.trials, 1)) }

func must[T any](b *testing.B) func(T, error) T {
	return func(value T, err error) T {
		if err != nil {
			b.Fatal(err)
		}
		return value
	}
}

// BenchmarkVerdictSimulated holds each design to the promise. Of unchanged code, it reports the share of reports that regress, of
// those that pass, and of intervals that hold zero; of code that is worse by half the budget in every cell, the share that regress.
// More iterations add more reports.
func BenchmarkVerdictSimulated(b *testing.B) {
	for _, d := range designs() {
		for _, name := range []string{"normal", "heavy", "spiky", "tied"} {
			b.Run(d.name+"/"+name, func(b *testing.B) { studyPromise(b, d, noises()[name]) })
		}
	}
}

func studyPromise(b *testing.B, d design, noise simulate.Noise) {
	unchanged, half := d.on(noise, 1), d.on(noise, 2)
	half.Factor = func(int) float64 { return 1 + d.budgetPct/200 }
	sizes := []struct{ cells, reports int }{{1, 600}, {3, 400}, {10, 400}, {100, 100}, {1000, 10}, {10_000, 1}}
	bySize := make([]rate, len(sizes))
	var alarms, halfAlarms, passes, covered rate
	for b.Loop() {
		for i, size := range sizes {
			for range size.reports / d.cost {
				analysis := d.analyze(b, unchanged, size.cells)
				alarms.add(analysis.Verdict == schemas.VerdictRegressed)
				passes.add(analysis.Verdict == schemas.VerdictPass)
				for _, cell := range analysis.Cells[:min(size.cells, 10)] {
					covered.add(cell.DeltaLowPct == nil || *cell.DeltaLowPct <= 0 && *cell.DeltaHighPct >= 0)
				}
				alarm := d.analyze(b, half, size.cells).Verdict == schemas.VerdictRegressed
				halfAlarms.add(alarm)
				bySize[i].add(alarm)
			}
		}
	}
	b.Logf("at half the budget, regressed of all reports of 1, 3, 10, 100, 1,000 and 10,000 cells: %v", bySize)
	b.ReportMetric(alarms.pct(), "regressed-%")
	b.ReportMetric(halfAlarms.pct(), "half-regressed-%")
	b.ReportMetric(passes.pct(), "pass-%")
	b.ReportMetric(covered.pct(), "covered-%")
}

// BenchmarkVerdictPower slows one cell in twenty, under heavy tails. It reports how often that is found
// at twice the budget and at the sensitivity that an unchanged report gave the cell, and the median of the latter.
func BenchmarkVerdictPower(b *testing.B) {
	const cells = 20
	for _, d := range designs() {
		b.Run(d.name, func(b *testing.B) {
			var twice, claimed rate
			var sensitivities, rounds []float64
			m := d.on(simulate.Heavy, 3)
			for b.Loop() {
				for range 400 / d.cost {
					slowed := m.IntN(cells)
					by := func(pct float64) schemas.Cell {
						m.Factor = func(cell int) float64 { return 1 + map[bool]float64{true: pct / 100}[cell == slowed] }
						return d.analyze(b, m, cells).Cells[slowed]
					}
					twice.add(by(2*d.budgetPct).Verdict == schemas.CellRegressed)
					if cell := by(0); cell.SensitivityPct != nil {
						claimed.add(by(*cell.SensitivityPct).Verdict == schemas.CellRegressed)
						sensitivities, rounds = append(sensitivities, *cell.SensitivityPct), append(rounds, float64(cell.CandidateSpread.Rounds))
					}
				}
			}
			b.ReportMetric(twice.pct(), "twice-budget-found-%")
			b.ReportMetric(claimed.pct(), "sensitivity-found-%")
			b.ReportMetric(stats.Median(sensitivities), "sensitivity-%")
			b.ReportMetric(stats.Median(rounds), "rounds")
		})
	}
}

package decide

import (
	"math"
	"slices"
	"testing"

	"benchpub/internal/budget"
	"benchpub/schemas"
)

// A report is like cells, judged together at a budget of 10%. Its tests look at the first.
type report struct {
	pairs    [][2]*schemas.Record
	otherCPU bool
	history  History
}

func timingOf(values ...float64) *schemas.Record {
	return &schemas.Record{Metric: "time", Unit: "s", Better: schemas.Lower, Values: values}
}

// around gives n values about a level, which stray from it by up to a share in no particular order.
func around(level, share float64, n int) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = level * math.Exp(share*math.Sin(2.4*float64(i)+1))
	}
	return values
}

// separate has ten steady samples a side, in one cell for each factor.
func separate(factors ...float64) report {
	var r report
	for _, factor := range factors {
		r.pairs = append(r.pairs, [2]*schemas.Record{timingOf(around(1, 0.002, 10)...), timingOf(around(factor, 0.002, 10)...)})
	}
	return r
}

// paired has one cell for each list of the rounds' ratios.
func paired(cells ...[]float64) report {
	var r report
	for _, ratios := range cells {
		before, after := timingOf(slices.Repeat([]float64{1}, len(ratios))...), timingOf(ratios...)
		before.Paired, after.Paired = true, true
		r.pairs = append(r.pairs, [2]*schemas.Record{before, after})
	}
	return r
}

// among returns a first factor, and then others up to a number of cells.
func among(first float64, others []float64) []float64 { return append([]float64{first}, others...) }

func same(factor float64, n int) []float64 { return slices.Repeat([]float64{factor}, n) }

func (r report) edit(change func(*schemas.Record)) report {
	for _, pair := range r.pairs {
		change(pair[0])
		change(pair[1])
	}
	return r
}

func (r report) onOtherCPU() report {
	r.otherCPU = true
	return r
}

func (r report) decide() Decision {
	var weigher Weigher
	var decider Decider
	cells := make([]*Cell, len(r.pairs))
	for i, pair := range r.pairs {
		cells[i] = &Cell{Evidence: weigher.Weigh(pair[0], pair[1], true)}
		cells[i].Limit(budget.Limits{Pct: 10, Points: 1, Gates: true})
	}
	decider.Learn(cells, r.otherCPU, r.history)
	decider.Test(cells)
	return decider.Decide(cells[0])
}

// outcome is a cell's verdict, or "look" for an undecided one that a person should see.
func (r report) outcome() string {
	d := r.decide()
	if d.Look {
		return "look"
	}
	return string(d.Verdict)
}

func (r report) width() float64 {
	d := r.decide()
	return d.High - d.Low
}

type example struct {
	name string
	report
	want string
}

func check(t *testing.T, examples []example) {
	t.Helper()
	for _, e := range examples {
		if got := e.outcome(); got != e.want {
			t.Errorf("%s: %s, want %s: %+v", e.name, got, e.want, e.decide())
		}
	}
}

func TestAllocationsThatStayAtZero(t *testing.T) {
	allocating := func(bytes ...float64) report {
		r := paired(bytes).edit(func(r *schemas.Record) { r.Metric, r.Unit = "bytes_per_op", "bytes" })
		r.pairs[0][0].Values = same(0, len(bytes))
		return r
	}
	check(t, []example{
		{"the runtime starts a thread", allocating(0, 0, 1773, 0, 0, 0), "unchanged"},
		{"every round allocates", allocating(64, 64, 1837, 64, 64, 64), "regressed"},
		{"half of them do", allocating(64, 0, 64, 0, 64, 0), "look"},
	})
}

func TestPairedRounds(t *testing.T) {
	adaptive := func(r *schemas.Record) { r.Adaptive = true }
	steadyPeers := slices.Repeat([][]float64{around(1, 0.02, 3)}, 20)
	noisyPeers := slices.Repeat([][]float64{around(1, 0.07, 30)}, 999)
	stalled := append(around(1, 0.01, 8), 50, 50)
	check(t, []example{
		{"unchanged", paired(around(1, 0.02, 6)), "unchanged"},
		{"slower", paired(around(1.2, 0.02, 6)), "regressed"},
		{"faster", paired(around(0.8, 0.02, 6)), "improved"},
		{"surely slower, but within the budget", paired(around(1.09, 0.002, 30)), "unchanged"},
		{"surely slower, but perhaps by under half the budget", paired(around(1.11, 0.15, 30)), "look"},
		{"over the budget, as noise often is", paired(around(1.12, 0.3, 6)), "inconclusive"},
		{"twice as bad, however noisy", paired([]float64{0.5, 2.2, 9}), "look"},
		{"one stall is trimmed", paired(append(around(1, 0.01, 9), 50)), "unchanged"},
		{"a fifth of the rounds", paired(stalled), "look"},
		{"alone it stands out", paired(around(1.13, 0.07, 30)), "regressed"},
		{"but not among a thousand", paired(append([][]float64{around(1.13, 0.07, 30)}, noisyPeers...)...), "look"},
		{"unless many are with it", paired(slices.Repeat([][]float64{around(1.13, 0.07, 30)}, 1000)...), "regressed"},
		{"it stands out at one look", paired(around(1.12, 0.1, 30)), "regressed"},
		{"but not after many", paired(around(1.12, 0.1, 30)).edit(adaptive), "look"},
		{"two rounds, beyond a wild machine", paired([]float64{9, 11}), "regressed"},
		{"three rounds alone", paired(around(1.3, 0.02, 3)), "look"},
		{"three rounds whose noise like cells confirm", paired(append([][]float64{around(1.3, 0.02, 3)}, steadyPeers...)...), "regressed"},
		{"four equal readings of a coarse clock", paired(same(1.15, 4)), "inconclusive"},
		{"forty of them", paired(same(1.15, 40)), "regressed"},
		{"a known step of the clock", paired(around(1.2, 0.001, 40)).edit(func(r *schemas.Record) { r.Edit().Resolution = 0.3 }), "inconclusive"},
		{"one process a side", paired(around(1.11, 0.001, 40)).edit(func(r *schemas.Record) { r.Edit().Instances = 1 }), "look"},
		{"forty", paired(around(1.11, 0.001, 40)).edit(func(r *schemas.Record) { r.Edit().Instances = 40 }), "regressed"},
	})
	both := paired(stalled, around(1, 0.01, 10))
	if both.pairs[1][0].Values = stalled; both.outcome() != "unchanged" {
		t.Errorf("stalls that another cell's baseline has too: %s", both.outcome())
	}
}

func TestCorrelatedRoundsCountAsFewer(t *testing.T) {
	mixed := around(1, 0.05, 30)
	var weigher Weigher
	pair := paired(slices.Sorted(slices.Values(mixed))).pairs[0]
	if ratio := paired(pair[1].Values).width() / paired(mixed).width(); ratio < 3 || weigher.Weigh(pair[0], pair[1], true).sampling.DF > 5 {
		t.Errorf("the same rounds in order are only %.1f times as unsure", ratio)
	}
}

func TestAdaptiveIntervalsAllowForTheirLooks(t *testing.T) {
	fixed, adaptive := paired(around(1, 0.05, 30)), paired(around(1, 0.05, 30)).edit(func(r *schemas.Record) { r.Adaptive = true })
	if ratio := adaptive.width() / fixed.width(); ratio < 1.2 {
		t.Errorf("%.2f times as wide", ratio)
	}
}

func TestSeparateRuns(t *testing.T) {
	single := func(r *schemas.Record) { r.Values = r.Values[:1] }
	size := func(r *schemas.Record) { r.Unit, r.Values = "bytes", r.Values[:1] }
	recall := func(r *schemas.Record) {
		r.Unit, r.Better, r.Values = "ratio", schemas.Higher, []float64{0.9 * r.Values[0]}
	}
	wild := among(1.6, around(1, 0.03, 199))
	copy(wild[1:], []float64{0.6, 0.7, 0.8})
	noisy := separate(1.3)
	noisy.pairs[0][1].Values = around(1.3, 0.4, 10)
	ties := separate(among(1.2, same(1, 59))...)
	for _, pair := range ties.pairs[1:] {
		pair[0].Values, pair[1].Values = around(1, 0.1, 3), around(1, 0.1, 3)
	}
	ties.pairs[0] = [2]*schemas.Record{timingOf(same(1, 3)...), timingOf(same(1.2, 3)...)}
	check(t, []example{
		{"all by 15%", separate(same(1.15, 3)...), "look"},
		{"a thousand by 15%", separate(same(1.15, 1000)...), "look"},
		{"all by 50%", separate(same(1.5, 3)...), "regressed"},
		{"a thousand by 50%", separate(same(1.5, 1000)...), "regressed"},
		{"one of two by 20%", separate(1.2, 1), "look"},
		{"one of two by 30%", separate(1.3, 1), "regressed"},
		{"one of twenty steady cells by 15%", separate(among(1.15, same(1, 19))...), "regressed"},
		{"the same, when the others rose by 12%", separate(among(1.15, same(1.12, 19))...), "look"},
		{"unchanged beside twenty that improved", separate(among(1, same(0.5, 19))...), "inconclusive"},
		{"one of twenty scattered cells by 30%", separate(among(1.3, around(1, 0.04, 19))...), "look"},
		{"a doubling among cells that all changed", separate(2, 0.5, 0.6, 0.8, 1, 1.2, 1.4), "regressed"},
		{"many cells show light tails", separate(among(1.6, around(1, 0.03, 199))...), "regressed"},
		{"or heavy ones", separate(wild...), "look"},
		{"noisy samples", noisy, "look"},
		{"samples that are steady by luck", ties, "inconclusive"},
		{"ten samples by 30%", separate(1.3), "regressed"},
		{"one value by 30%", separate(1.3).edit(single), "look"},
		{"a score by two points", separate(0.98).edit(recall), "look"},
		{"a file by 12%", separate(1.12).edit(size), "regressed"},
		{"all doubled on another CPU", separate(same(2.1, 20)...).onOtherCPU(), "look"},
		{"one by 25% there", separate(among(1.25, same(1, 9))...).onOtherCPU(), "look"},
		{"one far out from the others there", separate(among(2, same(1.25, 19))...).onOtherCPU(), "regressed"},
	})
}

func TestTheErrorOfTwoMediansByHand(t *testing.T) {
	// Winsorized, the logarithms are 2 2 3 4 4: Yuen's variance is 4/6, and a lone value counts as five times as much.
	five := timingOf(math.Exp(1), math.Exp(2), math.Exp(3), math.Exp(4), math.Exp(9))
	for sides, other := range map[float64]*schemas.Record{2: five, 6: timingOf(1)} {
		if got := new(Weigher).Weigh(five, other, false).sampling.Value; math.Abs(got-sides*1.4*4/6) > 1e-9 {
			t.Errorf("got %g, want %g times that of a median", got, sides)
		}
	}
}

// The worked example of docs/verdicts.md.
func TestOneCellByHand(t *testing.T) {
	r := report{pairs: [][2]*schemas.Record{{timingOf(same(412, 10)...), timingOf(same(556, 10)...)}}}
	d, change, margin := r.decide(), math.Log(556.0/412), math.Hypot(3.182*0.025, 1.962*0.0707)
	if d.Verdict != schemas.CellRegressed || math.Abs(d.Low-(change-margin)) > 1e-3 || math.Abs(d.High-(change+margin)) > 1e-3 {
		t.Errorf("%+v, want %.3f ± %.3f", d, change, margin)
	}
}

func TestASlowdownOfTheSensitivityIsFound(t *testing.T) {
	for name, slowed := range map[string]func(float64) report{
		"paired":   func(factor float64) report { return paired(around(factor, 0.1, 10)) },
		"separate": func(factor float64) report { return separate(among(factor, around(1, 0.03, 9))...) },
	} {
		sensitivity := slowed(1).decide().Sensitivity
		if slowed(math.Exp(0.85*sensitivity)).outcome() != "regressed" || slowed(math.Exp(sensitivity/3)).outcome() == "regressed" {
			t.Errorf("%s: %.3f is not near the least change that is found", name, sensitivity)
		}
	}
}

func TestRoundsStopWhenTheyCannotHelp(t *testing.T) {
	budgets, err := budget.New(schemas.Judging{}, "")
	if err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		ratios []float64
		stop   bool
	}{
		"six quiet rounds":     {around(1, 0.02, 6), true},
		"six noisy ones":       {around(1, 0.2, 6), false},
		"six that doubled":     {around(2, 0.02, 6), true},
		"some at the budget":   {around(1.0999, 0.02, 10), false},
		"plenty at the budget": {around(1.0999, 0.02, 100), true},
	} {
		pair := paired(c.ratios).pairs[0]
		if got := (&Judge{Budgets: budgets}).Decided(pair[0], pair[1], 10); got != c.stop {
			t.Errorf("%s: decided is %v", name, got)
		}
	}
}

func TestACellIsSuspectWhenItSeemsOverItsBudget(t *testing.T) {
	budgets, err := budget.New(schemas.Judging{}, "")
	if err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		ratios  []float64
		suspect bool
	}{
		"over, and not yet found": {around(1.12, 0.15, 30), true},
		"over, within its noise":  {around(1.12, 0.4, 6), false},
		"surely slower, but less": {around(1.08, 0.02, 30), false},
		"faster":                  {around(0.8, 0.15, 30), false},
	} {
		pair := paired(c.ratios).pairs[0]
		if got := (&Judge{Budgets: budgets}).Suspects(pair[0], pair[1]); got != c.suspect {
			t.Errorf("%s: suspect is %v", name, got)
		}
	}
}

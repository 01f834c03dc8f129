package rank

import (
	"math"

	"benchpub/internal/budget"
	"benchpub/internal/decide"
	"benchpub/internal/stats"
	"benchpub/schemas"
	"benchpub/transform/view"
)

// widestMargin keeps intervals finite. As a logarithm, it is a factor of about a thousand.
const widestMargin = 7

// place numbers the sorted entries, and bounds their scores. One shares the rank
// of the first of the rank above it when noise could explain the gap between them.
func (b *Board) place(cells []*view.Cell) {
	leader := 0
	for i := range b.Entries {
		entry, first := &b.Entries[i], &b.Entries[leader]
		if i > 0 && entry.Completed == first.Completed && math.Log(entry.Score/first.Score) <= margin(cells, first.column, entry.column) {
			entry.Tied, first.Tied = true, true
		} else {
			leader = i
		}
		entry.Rank = leader + 1
		// Two scores' intervals overlap just where noise could explain the gap, so each takes half the margin.
		other := b.Entries[0].column
		if i == 0 {
			other = b.Entries[1].column
		}
		half := margin(cells, other, entry.column) / 2
		entry.Low, entry.High = entry.Score*math.Exp(-half), entry.Score*math.Exp(half)
	}
}

// measureLead leaves out the charges for missing figures, which say nothing of speed.
func (b *Board) measureLead(cells []*view.Cell) {
	first, second := b.Entries[0].column, b.Entries[1].column
	sum, shared := 0.0, 0
	for _, cell := range cells {
		if ratios, _ := Ratios(cell); ratios != nil && ratios[first] > 0 && ratios[second] > 0 {
			sum, shared = sum+math.Log(ratios[second]/ratios[first]), shared+1
		}
	}
	if shared == 0 {
		return
	}
	mean, noise := sum/float64(shared), margin(cells, first, second)
	b.LeadLow, b.LeadHigh = math.Exp(mean-noise), math.Exp(mean+noise)
	if mean > noise {
		b.Lead = math.Exp(mean)
	}
}

// margin bounds the error of the mean change between two targets. The cells' errors would average out if they
// were independent, but a slow process or a busy machine moves them together, so it is no less than a typical cell's.
func margin(cells []*view.Cell, first, second int) float64 {
	var weigher decide.Weigher
	var decider decide.Decider
	var margins []float64
	squares := 0.0
	for _, cell := range cells {
		a, b := cell.Records[first], cell.Records[second]
		if a == nil || b == nil || !a.OK() || !b.OK() {
			continue
		}
		c := decide.Cell{Evidence: weigher.Weigh(a, b, a.Run == b.Run)}
		own := sampling(a, b)
		if !c.Exact {
			c.Limit(budget.Limits{Pct: budget.DefaultPct})
			decider.Learn([]*decide.Cell{&c}, false, decide.History{})
			decision := decider.Decide(&c)
			own = min((decision.High-decision.Low)/2, widestMargin)
		}
		margins, squares = append(margins, own), squares+own*own
	}
	if len(margins) == 0 {
		return 0
	}
	return max(math.Sqrt(squares)/float64(len(margins)), stats.Median(margins))
}

// sampling is the margin between two figures that repeat exactly. It is zero unless they have
// intervals of their own, as a score has whose questions are a sample of those that could be asked.
func sampling(a, b *schemas.Record) float64 {
	x, y := a.Detail(), b.Detail()
	if x.Low == nil || x.High == nil || y.Low == nil || y.High == nil || *x.High+*y.High <= 0 {
		return 0
	}
	return 2 * math.Hypot(*x.High-*x.Low, *y.High-*y.Low) / (*x.Low + *x.High + *y.Low + *y.High)
}

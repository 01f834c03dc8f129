// Package rank orders a run's targets by the geometric mean of their figures,
// so that failing or skipping a case never helps and noise never picks a winner.
package rank

import (
	"cmp"
	"math"
	"slices"

	"benchpub/internal/units"
	"benchpub/schemas"
	"benchpub/transform/view"
)

// penalty multiplies the worst ratio of a cell, for a target that has no figure there.
const penalty = 2

// Differs is the outcome of a target whose answer is not that of most others.
const Differs view.Outcome = "different answer"

// Board is one ranking.
type Board struct {
	// Params hold the values of the leaderboard's Tabs and Toggle that the board is for.
	Params schemas.Params
	// Cells counts those that a target could complete, and Excluded those whose
	// figures are not ranked, since their answers or bases differ.
	Cells, Excluded int
	// Speed says that only times and rates are ranked.
	Speed   bool
	Metrics []string
	Entries []Entry
	// Lead is how many times better the first entry is than the second, over the
	// cells that both completed. It is zero where noise could explain that.
	Lead float64
	// LeadLow and LeadHigh bound that ratio, whether or not noise could explain it.
	LeadLow, LeadHigh float64
}

// Entry is one target's place.
type Entry struct {
	Target string
	// Rank counts from 1. Targets that noise cannot tell apart share one, and are Tied.
	Rank int
	Tied bool
	// Score is the geometric mean of the ratios to each cell's best figure: 1 is best at everything.
	// It is zero for a target that completed nothing.
	Score float64
	// Low and High bound Score.
	Low, High float64
	// Completed counts the cells with a valid figure, and Best those where none is better.
	Completed, Best int
	Gaps            map[view.Outcome]int
	Memory          Memory
	column          int
}

// Boards ranks the targets once for each value of the leaderboard's Tabs and
// Toggle. A run of one target has none.
func Boards(t *view.Table) []Board {
	if len(t.Targets) < 2 {
		return nil
	}
	settings := cmp.Or(t.Manifest.Leaderboard, new(schemas.Leaderboard))
	var boards []Board
	for _, tab := range orAny(Values(t, settings.Tabs)) {
		for _, toggle := range orAny(Values(t, settings.Toggle)) {
			board := Board{Params: schemas.Params{}.Merge(tab).Merge(toggle)}
			board.fill(t, settings)
			if board.Cells > 0 {
				boards = append(boards, board)
			}
		}
	}
	return boards
}

// Opening returns the tab and toggle that a page opens on: those that the
// leaderboard asks for, else the last of each, such as the largest scale.
func Opening(t *view.Table) schemas.Params {
	var opening schemas.Params
	if settings := t.Manifest.Leaderboard; settings != nil {
		for _, name := range []string{settings.Tabs, settings.Toggle} {
			values := Values(t, name)
			for i, p := range values {
				if i == len(values)-1 || settings.Opening.Contains(schemas.Params{p}) {
					opening = opening.With(name, p.Value)
					break
				}
			}
		}
	}
	return opening
}

// Main returns the board that a page opens on, or nil where there is none.
func Main(t *view.Table, boards []Board) *Board {
	if len(boards) == 0 {
		return nil
	}
	opening := Opening(t)
	return &boards[max(slices.IndexFunc(boards, func(b Board) bool { return opening.Contains(b.Params) }), 0)]
}

// Values lists the values that a parameter takes in the run.
func Values(t *view.Table, name string) []schemas.Param {
	var values []schemas.Param
	for cell := range t.AllCells {
		p, ok := cell.Params.Get(name)
		if ok && !slices.ContainsFunc(values, func(seen schemas.Param) bool { return seen.Text() == p.Text() }) {
			values = append(values, p)
		}
	}
	slices.SortStableFunc(values, view.CompareParams)
	return values
}

func orAny(values []schemas.Param) []schemas.Params {
	sets := make([]schemas.Params, max(len(values), 1))
	for i, p := range values {
		sets[i] = schemas.Params{p}
	}
	return sets
}

// covers reports whether the cell has the board's parameter values, or lacks those parameters.
func (b *Board) covers(cell *view.Cell) bool {
	return !slices.ContainsFunc(b.Params, func(want schemas.Param) bool {
		got, has := cell.Params.Get(want.Name)
		return has && got.Text() != want.Text()
	})
}

// inTab keeps a cell that lacks the tabs' parameter out of them, where it would count under every one.
func (b *Board) inTab(cell *view.Cell, tabs string) bool {
	_, tabbed := b.Params.Get(tabs)
	_, has := cell.Params.Get(tabs)
	return has || !tabbed
}

// Shows reports whether a cell is one of the board's, whether or not its figures could be ranked.
func (b *Board) Shows(cell *view.Cell, settings *schemas.Leaderboard) bool {
	inView := b.covers(cell) && b.inTab(cell, settings.Tabs)
	return inView && !cell.IsTimeline() && slices.Contains(b.Metrics, cell.Metric) && settings.Selects(cell.Case, cell.Params)
}

func (b *Board) fill(t *view.Table, settings *schemas.Leaderboard) {
	b.Speed = true
	for column, label := range t.Targets {
		b.Entries = append(b.Entries, Entry{Target: label, column: column, Gaps: map[view.Outcome]int{}})
	}
	var cells []*view.Cell
	for cell := range t.AllCells {
		if !b.covers(cell) || cell.IsTimeline() || !settings.Selects(cell.Case, cell.Params) {
			continue
		}
		if cell.Metric == settings.Memory {
			b.addMemory(cell)
		}
		if ranks(settings, cell.Record) && cell.OK() && cell.Better != schemas.Neither && b.inTab(cell, settings.Tabs) {
			cells = append(cells, cell)
		}
	}
	// A mean of times and of counts of errors would answer no question.
	if len(settings.Metrics) == 0 && slices.ContainsFunc(cells, isSpeed) {
		cells = slices.DeleteFunc(cells, func(cell *view.Cell) bool { return !isSpeed(cell) })
	}
	ranked := slices.DeleteFunc(cells, func(cell *view.Cell) bool { return !b.add(cell) })
	for i := range b.Entries {
		b.Entries[i].Score = math.Exp(b.Entries[i].Score / float64(max(b.Cells, 1)))
	}
	// No charge for a missing figure can exceed what the true one might have
	// been, so only completing more cells is sure never to rank lower.
	slices.SortStableFunc(b.Entries, func(x, y Entry) int { return cmp.Or(y.Completed-x.Completed, cmp.Compare(x.Score, y.Score)) })
	b.place(ranked)
	b.measureLead(ranked)
	b.relateMemory()
	for i := range b.Entries {
		if b.Entries[i].Completed == 0 {
			b.Entries[i].Score, b.Entries[i].Low, b.Entries[i].High = 0, 0, 0
		}
	}
}

// ranks reports whether a record counts under a leaderboard's settings.
func ranks(settings *schemas.Leaderboard, record *schemas.Record) bool {
	chosen := slices.Contains(settings.Metrics, record.Metric) || len(settings.Metrics) == 0 && record.Gates()
	return chosen && settings.Selects(record.Case, record.Params)
}

func isSpeed(cell *view.Cell) bool {
	return units.IsSpeed(cell.Unit)
}

// add charges each entry the logarithm of its ratio in one cell, and reports whether the figures could be ranked.
func (b *Board) add(cell *view.Cell) bool {
	ratios, outcomes := Ratios(cell)
	ranked := ratios != nil
	if !ranked {
		b.Excluded++
		// Those that answered count as equals. Dropping the cell would spare those that did not.
		for _, figure := range cell.Figures {
			ratios, outcomes = append(ratios, 1), append(outcomes, figure.Outcome)
		}
		if !slices.ContainsFunc(outcomes, func(outcome view.Outcome) bool { return outcome != view.Measured }) {
			return false
		}
	}
	b.Cells++
	worst := slices.Max(ratios)
	for i := range b.Entries {
		entry := &b.Entries[i]
		if outcomes[i] != view.Measured {
			entry.Gaps[outcomes[i]]++
			entry.Score += math.Log(penalty * worst)
			continue
		}
		entry.Completed++
		entry.Score += math.Log(ratios[i])
		if ranked && ratios[i] == 1 {
			entry.Best++
		}
	}
	b.Speed = b.Speed && isSpeed(cell)
	if !slices.Contains(b.Metrics, cell.Metric) {
		b.Metrics = append(b.Metrics, cell.Metric)
	}
	return ranked
}

// Ratios returns how many times worse than the cell's best each target is, or
// zero beside the outcome that says why it has no ratio. Both are nil for a
// cell whose figures cannot be set against each other.
func Ratios(cell *view.Cell) (ratios []float64, outcomes []view.Outcome) {
	answer, agreed := commonAnswer(cell)
	if !agreed || !cell.Comparable() || cell.ClocksDiffer() || cell.Better == schemas.Neither || cell.IsTimeline() {
		return nil, nil
	}
	var span view.Span
	step := 0.0
	for i, figure := range cell.Figures {
		outcomes = append(outcomes, figure.Outcome)
		if figure.Outcome != view.Measured {
			continue
		}
		if digest := cell.Records[i].Digest; digest != "" && digest != answer {
			outcomes[i] = Differs
			continue
		}
		span.Add(figure.Value)
		step = max(step, cell.Records[i].Detail().Resolution)
	}
	if span.Least < 0 || !slices.Contains(outcomes, view.Measured) {
		return nil, nil
	}
	if span.Least > 0 {
		step = 0
	} else { // a zero has no ratio, so every figure gets one step more
		step = cmp.Or(step, span.LeastPositive, 1)
	}
	ratios = make([]float64, len(outcomes))
	for i, figure := range cell.Figures {
		switch {
		case outcomes[i] != view.Measured:
		case cell.Better == schemas.Lower:
			ratios[i] = (figure.Value + step) / (span.Least + step)
		default:
			ratios[i] = (span.Most + step) / (figure.Value + step)
		}
	}
	return ratios, outcomes
}

// Agreed reports whether most of the targets that answered in a cell gave one answer.
func Agreed(cell *view.Cell) bool {
	_, agreed := commonAnswer(cell)
	return agreed
}

// commonAnswer returns the digest that more than half of the answering targets gave.
func commonAnswer(cell *view.Cell) (digest string, agreed bool) {
	var digests []string
	for _, record := range cell.Records {
		if record != nil && record.OK() && record.Digest != "" {
			digests = append(digests, record.Digest)
		}
	}
	if len(digests) == 0 {
		return "", true
	}
	slices.Sort(digests)
	digest = digests[len(digests)/2]
	others := len(slices.DeleteFunc(slices.Clone(digests), func(d string) bool { return d == digest }))
	return digest, 2*others < len(digests)
}

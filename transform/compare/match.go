package compare

import (
	"cmp"
	"slices"

	"benchpub/internal/store"
	"benchpub/schemas"
)

// pair is the two records of a cell. Either may be absent.
type pair struct {
	baseline, candidate *schemas.Record
	// matchup indexes the comparison's matchups, and position orders its cases.
	matchup, position int32
}

// record returns the one that describes the cell best.
func (p pair) record() *schemas.Record {
	if p.candidate != nil && (p.baseline == nil || p.candidate.OK() || !p.baseline.OK()) {
		return p.candidate
	}
	return p.baseline
}

// shareDirection lets a side that does not know which way is better take the other's word.
func (p *pair) shareDirection() {
	if !p.measured() || p.baseline.Better == p.candidate.Better {
		return
	}
	before, after := *p.baseline, *p.candidate
	if before.Better == schemas.Neither {
		before.Better = after.Better
	} else if after.Better == schemas.Neither {
		after.Better = before.Better
	}
	p.baseline, p.candidate = &before, &after
}

type caseKey struct{ suite, name string }

func caseOf(r *schemas.Record) caseKey { return caseKey{r.Suite, r.Case} }

// match pairs the records of each matchup, and brings those of one case together.
func (c *comparison) match() {
	for i, m := range c.matchups {
		first := len(c.pairs)
		c.pairs = appendPairs(c.pairs, recordsOf(c.baseline, m.baseline), recordsOf(c.candidate, m.candidate), int32(i))
		c.pairs = append(c.pairs[:first], spreadOutcomes(c.pairs[first:])...)
	}
	positions := map[caseKey]int32{}
	for i := range c.pairs {
		c.pairs[i].shareDirection()
		key := caseOf(c.pairs[i].record())
		position, seen := positions[key]
		if !seen {
			position = int32(len(positions))
			positions[key] = position
		}
		c.pairs[i].position = position
	}
	slices.SortStableFunc(c.pairs, func(a, b pair) int { return cmp.Compare(a.position, b.position) })
}

func recordsOf(run *store.Run, target *schemas.Target) []*schemas.Record {
	if target == nil {
		return nil
	}
	records := make([]*schemas.Record, 0, len(run.Records)/len(run.Manifest.Targets))
	for i := range run.Records {
		if r := &run.Records[i]; (r.Target == target.Label || r.Target == "") && !r.IsTimeline() {
			records = append(records, r)
		}
	}
	return records
}

func appendPairs(pairs []pair, baseline, candidate []*schemas.Record, matchup int32) []pair {
	pairs = slices.Grow(pairs, len(baseline))
	// Both sides nearly always list their cells in one order, which needs no index.
	for len(baseline) > 0 && len(candidate) > 0 && sameCell(baseline[0], candidate[0]) {
		pairs = append(pairs, pair{baseline: baseline[0], candidate: candidate[0], matchup: matchup})
		baseline, candidate = baseline[1:], candidate[1:]
	}
	index := make(map[string]int, len(baseline))
	for _, record := range baseline {
		index[record.CellKey()] = len(pairs)
		pairs = append(pairs, pair{baseline: record, matchup: matchup})
	}
	for _, record := range candidate {
		if i, found := index[record.CellKey()]; found {
			pairs[i].candidate = record
		} else {
			pairs = append(pairs, pair{candidate: record, matchup: matchup})
		}
	}
	return pairs
}

func sameCell(a, b *schemas.Record) bool {
	return a.Metric == b.Metric && caseOf(a) == caseOf(b) && slices.Equal(a.Params, b.Params)
}

// spreadOutcomes deals with a case that failed or was skipped as a whole. Its
// one record stands in for all that the other side measured, which would
// otherwise look removed or added.
func spreadOutcomes(pairs []pair) []pair {
	type sided struct {
		caseKey
		inBaseline bool
	}
	outcomes := map[sided][]*schemas.Record{}
	for _, p := range pairs {
		for _, r := range [...]*schemas.Record{p.baseline, p.candidate} {
			if r != nil && !r.OK() {
				key := sided{caseOf(r), r == p.baseline}
				outcomes[key] = append(outcomes[key], r)
			}
		}
	}
	if len(outcomes) == 0 {
		return pairs
	}
	used := map[*schemas.Record]bool{}
	for i := range pairs {
		p := &pairs[i]
		present, absent := p.record(), &p.candidate
		if p.baseline == nil {
			absent = &p.baseline
		}
		if *absent != nil || !present.OK() {
			continue
		}
		for _, outcome := range outcomes[sided{caseOf(present), p.baseline == nil}] {
			if present.Params.Contains(outcome.Params) {
				*absent, used[outcome] = outcome, true
				break
			}
		}
	}
	return slices.DeleteFunc(pairs, func(p pair) bool { return (p.baseline == nil || p.candidate == nil) && used[p.record()] })
}

// eachCase calls visit with the bounds in c.pairs of each case on each matchup.
func (c *comparison) eachCase(visit func(start, end int)) {
	for start, end := 0, 1; start < len(c.pairs); end++ {
		if end == len(c.pairs) || c.pairs[end].position != c.pairs[start].position || c.pairs[end].matchup != c.pairs[start].matchup {
			visit(start, end)
			start = end
		}
	}
}

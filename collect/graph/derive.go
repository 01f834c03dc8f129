package graph

import (
	"fmt"
	"slices"
	"strings"

	"benchpub/collect/graph/shape"
	"benchpub/internal/stats"
	"benchpub/internal/units"
	"benchpub/schemas"
)

// kneeShare is the part of its peak at which throughput counts as having stopped growing.
const kneeShare = 0.9

// derive adds each sweep's knee and each level's compilation time, and reports what only the whole run shows.
func (s *suite) derive(records []schemas.Record) []schemas.Record {
	knees := findKnees(records)
	for _, subject := range s.servers.subjects {
		s.reportUnsaturated(subject, knees)
		if s.queries != nil {
			s.schedule(shape.MixedCase).judgePace(records, subject.Target)
		}
	}
	return append(knees, compilationTimes(records)...)
}

// reportUnsaturated names each sweep that has no knee by its state of the cache too, since the other state may have one.
func (s *suite) reportUnsaturated(subject *subject, knees []schemas.Record) {
	var sweeps []string
	highest := 0
	for _, op := range s.work.Ops {
		for _, knee := range knees {
			if knee.Target == subject.Label && knee.Case == op.Name && !knee.OK() {
				cache, _ := knee.Params.Get("cache")
				sweeps = append(sweeps, fmt.Sprintf("%s (%s)", op.Name, cache.Text()))
				highest = max(highest, slices.Max(s.profile.policyFor(op.Shape, s.options.Policy).Concurrency))
			}
		}
	}
	const named = 4
	if more := len(sweeps) - named; more > 0 {
		sweeps = append(sweeps[:named], fmt.Sprintf("%d more", more))
	}
	if len(sweeps) > 0 {
		subject.report("never_saturated", false, "Throughput was still rising at the most connections tried on %s. "+
			"To find its peak there, try --concurrency 1,%d,%d,%d.", strings.Join(sweeps, ", "), highest, 2*highest, 4*highest)
	}
}

// groupBy gathers the measured records of a metric that differ only in one parameter, in their stored order.
func groupBy(records []schemas.Record, metric, param string) (groups [][]schemas.Record) {
	index := map[string]int{}
	for _, record := range records {
		if _, closedLoop := record.Params.Get("cache"); record.Metric != metric || !record.OK() || !closedLoop {
			continue
		}
		key := record.Target + "\x00" + record.Case + "\x00" + record.Params.Without(param).Key()
		if _, known := index[key]; !known {
			index[key], groups = len(groups), append(groups, nil)
		}
		groups[index[key]] = append(groups[index[key]], record)
	}
	return groups
}

func derived(from schemas.Record, without, metric, unit string, better schemas.Direction) schemas.Record {
	return schemas.Record{
		Run: from.Run, Suite: from.Suite, Target: from.Target, Case: from.Case, Params: from.Params.Without(without),
		Metric: metric, Unit: unit, Better: better, Status: schemas.StatusOK, Context: true,
	}
}

// findKnees takes the lowest concurrency that comes near the peak throughput. If only the highest does, the knee lies beyond the sweep.
func findKnees(records []schemas.Record) (knees []schemas.Record) {
	for _, sweep := range groupBy(records, "throughput", "concurrency") {
		if len(sweep) < 2 {
			continue
		}
		levels, rates := make([]float64, len(sweep)), make([]float64, len(sweep))
		for i, record := range sweep {
			level, _ := record.Params.Get("concurrency")
			levels[i], _ = level.Value.(float64)
			rates[i] = stats.Median(record.Values.Present())
		}
		highest := slices.Max(levels)
		knee := highest
		for i, rate := range rates {
			if rate >= kneeShare*slices.Max(rates) {
				knee = min(knee, levels[i])
			}
		}
		record := derived(sweep[0], "concurrency", "knee", units.Count, schemas.Neither)
		record.Values = schemas.Values{knee}
		if knee == highest {
			record.Status, record.Values = schemas.StatusSkipped, nil
			record.Edit().Reason = fmt.Sprintf("the sweep never saturates: throughput was still rising at %g connections", highest)
		}
		knees = append(knees, record)
	}
	return knees
}

// compilationTimes subtracts the cached server time from the uncached, round by round.
func compilationTimes(records []schemas.Record) (times []schemas.Record) {
	for _, pair := range groupBy(records, "server_p50", "cache") {
		if len(pair) != 2 {
			continue
		}
		cached, uncached := pair[0], pair[1]
		if mode, _ := cached.Params.Get("cache"); mode.Value == shape.Uncached {
			cached, uncached = uncached, cached
		}
		record := derived(cached, "cache", "compilation_time", units.Seconds, schemas.Lower)
		record.Edit().Resolution = cached.Detail().Resolution
		for round := range min(len(cached.Values), len(uncached.Values)) {
			record.Values = append(record.Values, uncached.Values[round]-cached.Values[round])
		}
		times = append(times, record)
	}
	return times
}

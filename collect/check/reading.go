package check

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"benchpub/collect/importer"
	"benchpub/collect/measure"
	"benchpub/internal/scrub"
	"benchpub/internal/stats"
	"benchpub/schemas"
)

func (r result) byCase() map[string][]schemas.Record {
	byCase := map[string][]schemas.Record{}
	for _, record := range r.records {
		byCase[record.Case] = append(byCase[record.Case], record)
	}
	return byCase
}

// split gives each of a job's rounds its own value of every record. A record that lacks one is left out, unless it is a failure.
func (r result) split(rounds int) []result {
	if rounds == 1 {
		return []result{r}
	}
	parts := slices.Repeat([]result{r}, rounds)
	for i := range parts {
		parts[i].records = nil
		for _, record := range r.records {
			if record.OK() && len(record.Values) != rounds {
				continue
			}
			if record.OK() {
				record.Values = record.Values[i : i+1]
			}
			parts[i].records = append(parts[i].records, record)
		}
	}
	return parts
}

// explained reports whether some benchmark's failure accounts for that of the process.
func (r result) explained() bool {
	return slices.ContainsFunc(r.records, func(record schemas.Record) bool { return record.Status == schemas.StatusFailed })
}

// reading picks one benchmark's figures from a process's results.
func (r result) reading(b *benchmark, byCase map[string][]schemas.Record) (read reading) {
	// What befell a parent befell its sub-benchmarks.
	for parent := b.name; strings.Contains(parent, "/") && len(byCase[b.name]) == 0; {
		parent = parent[:strings.LastIndexByte(parent, '/')]
		for _, record := range byCase[parent] {
			if !record.OK() {
				return reading{err: failureOf(record)}
			}
		}
	}
	records := byCase[b.name]
	if records == nil { // An import withholds a secret that is part of a name.
		records = byCase[scrub.Name(b.name)]
	}
	_, timedOut := errors.AsType[*measure.Failure](r.err)
	switch {
	case timedOut && len(records) == 0:
		return reading{err: r.err}
	case r.err != nil && (len(records) == 0 || !r.explained()):
		return reading{err: r.failure()}
	case len(records) == 0:
		return reading{err: measure.Invalid("it gave no result, as when its name differs from run to run")}
	case !slices.ContainsFunc(records, func(record schemas.Record) bool { return record.OK() }):
		return reading{err: failureOf(records[0])}
	}
	for _, record := range records {
		if !record.IsTimeline() {
			read.outcome.Readings = append(read.outcome.Readings, readingOf(record))
			read.outcome.Digest = cmp.Or(read.outcome.Digest, record.Digest)
		}
	}
	return read
}

// readingOf makes one round of all that a process sampled. It takes their median, which a burst of other work moves least.
func readingOf(record schemas.Record) measure.Reading {
	detail := record.Detail()
	read := measure.Reading{Metric: metricOf(record), Params: record.Params, Errors: detail.Errors, Timeouts: detail.Timeouts}
	if record.Target != "" && record.Target != importer.DefaultTarget {
		read.Params = read.Params.With("target", record.Target)
	}
	if !record.OK() {
		read.Err = failureOf(record)
	}
	read.Value = schemas.Missing()
	if values := record.Values.Present(); len(values) > 0 {
		read.Value = stats.Median(values)
	}
	return read
}

func metricOf(record schemas.Record) measure.Metric {
	detail := record.Detail()
	return measure.Metric{
		Name: record.Metric, Unit: record.Unit, Better: record.Better, Exact: record.Exact, Context: record.Context,
		Basis: detail.Basis, Resolution: detail.Resolution, Goal: detail.Goal,
	}
}

func failureOf(record schemas.Record) error {
	detail := record.Detail()
	return &measure.Failure{Status: record.Status, Cause: detail.Cause, Err: errors.New(cmp.Or(detail.Reason, string(record.Status)))}
}

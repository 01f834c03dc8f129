package measure

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"benchpub/schemas"
)

// A tally gathers one step's rounds on one target.
type tally struct {
	target  *Target
	series  []*series
	byKey   map[string]*series
	digest  string
	failure *Failure
	// sessions counts those that served its rounds, the last of which was number lastSession.
	sessions, lastSession int
}

// A series becomes one record.
type series struct {
	key     string
	record  schemas.Record
	calls   pool
	failure *Failure
}

func (t *tally) find(step *Step[Session], reading Reading) *series {
	record := schemas.Record{
		Target: t.target.Label, Case: cmp.Or(reading.Case, step.Case), Params: step.Params.Merge(reading.Params),
		Metric: reading.Name, Unit: reading.Unit, Better: reading.Better, Exact: reading.Exact, Context: reading.Context,
		Extra: &schemas.Detail{Basis: reading.Basis, Resolution: reading.Resolution, Goal: reading.Goal},
	}
	return t.seriesLike(record)
}

func (t *tally) seriesLike(record schemas.Record) *series {
	key := record.CellKey()
	if t.byKey[key] == nil {
		t.byKey[key] = &series{key: key, record: record}
		t.series = append(t.series, t.byKey[key])
	}
	return t.byKey[key]
}

// add takes in one round. What a failed round read is kept only when the failure is Invalid.
func (t *tally) add(step *Step[Session], round int, outcome Outcome, failure *Failure) {
	if failure == nil && outcome.Digest != "" && t.digest != "" && outcome.Digest != t.digest {
		failure = classify(WrongAnswer("the answers changed between rounds"))
	}
	t.digest, t.failure = cmp.Or(outcome.Digest, t.digest), failure
	if !keepsValues(failure) {
		return
	}
	pools := map[*Distribution]*Distribution{}
	for _, reading := range outcome.Readings {
		s := t.find(step, reading)
		s.add(round, reading)
		if reading.Calls == nil {
			continue
		}
		if pools[reading.Calls] == nil {
			pools[reading.Calls] = cmp.Or(s.calls.Distribution, new(Distribution))
			pools[reading.Calls].Merge(reading.Calls)
		}
		s.calls = pool{pools[reading.Calls], reading.Percentile}
	}
}

func keepsValues(failure *Failure) bool {
	return failure == nil || failure.Status == schemas.StatusInvalid
}

func (s *series) add(round int, reading Reading) {
	if reading.Err != nil {
		s.failure = classify(reading.Err)
		if !keepsValues(s.failure) {
			return
		}
	}
	detail := s.record.Extra
	detail.Errors += reading.Errors
	detail.Timeouts += reading.Timeouts
	detail.Low, detail.High = reading.Low, reading.High
	if len(reading.At) > 0 {
		detail.At, s.record.Values = reading.At, reading.Timeline
		return
	}
	s.padTo(round + 1)
	if !math.IsInf(reading.Value, 0) {
		s.record.Values[round] = reading.Value
	}
}

func (s *series) padTo(rounds int) {
	for len(s.record.Values) < rounds && !s.record.IsTimeline() {
		s.record.Values = append(s.record.Values, schemas.Missing())
	}
}

// cover gives a failed target a record for all that the step declares or that
// another target read, so that no cell is merely absent.
func (t *tally) cover(step *Step[Session], others []*tally) {
	for _, other := range others {
		for _, s := range other.series {
			if record := s.record; !record.IsTimeline() {
				record.Target, record.Values, record.Extra = t.target.Label, nil, &schemas.Detail{Basis: record.Extra.Basis}
				t.seriesLike(record)
			}
		}
	}
	for _, metric := range step.Metrics {
		if !slices.ContainsFunc(t.series, func(s *series) bool { return s.record.Metric == metric.Name }) {
			t.find(step, metric.Of(0))
		}
	}
}

// record returns a series as it stands after the given number of rounds.
func (t *tally) record(s *series, rounds int) schemas.Record {
	s.padTo(rounds)
	record := s.record
	record.Extra, record.Digest, record.Status = new(*record.Extra), t.digest, schemas.StatusOK
	record.Extra.Model = t.target.Model
	failure := cmp.Or(s.failure, t.failure)
	if failure == nil && len(record.Values.Present()) == 0 {
		failure = classify(errors.New("no round gave a finite value"))
	}
	if failure != nil {
		record.Status, record.Extra.Cause, record.Extra.Reason = failure.Status, failure.Cause, t.target.clean(failure.Error())
		if failure.Status == schemas.StatusSkipped || failure.Status == schemas.StatusUnsupported {
			record.Values, record.Extra.At = nil, nil
		}
	}
	return record
}

// Package schemas is the contract between benchpub's stages and with outside
// tools: the JSON Schemas of its files and their Go types.
package schemas

import "math"

// Record is one line of records.jsonl: one target, case, parameter set and metric.
type Record struct {
	Run    string    `json:"run,omitempty"`
	Suite  string    `json:"suite,omitempty"`
	Target string    `json:"target,omitempty"`
	Case   string    `json:"case"`
	Params Params    `json:"params,omitzero"`
	Metric string    `json:"metric"`
	Unit   string    `json:"unit"`
	Better Direction `json:"better"`
	Status Status    `json:"status,omitzero"`
	Values Values    `json:"values"`
	Digest string    `json:"digest,omitempty"`
	// Exact marks a count, which repeats exactly, rather than a timing.
	Exact bool `json:"exact,omitzero"`
	// Context marks a metric that is shown but never decides a verdict.
	Context bool `json:"context,omitzero"`
	// Paired says that entry i of Values comes from the same round as entry i
	// of the run's other targets.
	Paired bool `json:"paired,omitzero"`
	// Adaptive says that rounds were added until the cell was decided, so only
	// an interval that allows for repeated looks is valid.
	Adaptive bool `json:"adaptive,omitzero"`
	// Extra is nil on most imported records, which halves their size. Read it
	// through Detail and write it through Edit. In JSON its fields are flat.
	Extra *Detail `json:",embed"`
}

// Detail holds the optional fields of a record. None of them counts as a round.
type Detail struct {
	Reason string `json:"reason,omitempty"`
	Cause  Cause  `json:"cause,omitzero"`
	// Basis says what a size measures. Sizes compare only within one basis.
	Basis string `json:"basis,omitempty"`
	// Model names the model that the figure depends on, such as an embedder. It is no part of the cell's identity.
	Model string `json:"model,omitempty"`
	// Resolution is the step of the clock behind a timing, in the record's unit.
	Resolution float64 `json:"resolution,omitzero"`
	// Instances counts the long-lived processes that served the rounds. Each has
	// a bias of its own, which more rounds on it cannot average out. Zero means
	// that no process outlived a round, or that it is not known.
	Instances int `json:"instances,omitzero"`
	// Goal is the least value hoped for where higher is better, else the most. It gates only on request.
	Goal *float64 `json:"goal,omitzero"`
	// Low and High bound the value as its source estimated it.
	Low  *float64 `json:"low,omitzero"`
	High *float64 `json:"high,omitzero"`
	// Pooled is a percentile over the calls of all rounds, where Values has each round's own. It is the figure to show.
	Pooled *float64 `json:"pooled,omitzero"`
	// At makes the record a timeline: the seconds at which each value was read.
	At Values `json:"at,omitzero"`

	Calls    int64 `json:"calls,omitzero"`
	Errors   int64 `json:"errors,omitzero"`
	Timeouts int64 `json:"timeouts,omitzero"`
	// Stddev and CV (a ratio) describe the single calls of all rounds.
	Stddev float64 `json:"stddev,omitzero"`
	CV     float64 `json:"cv,omitzero"`
	// Calls outside Tukey's fences at 1.5 and 3 interquartile ranges. They are
	// counted, never dropped.
	OutliersMild   int64  `json:"outliers_mild,omitzero"`
	OutliersSevere int64  `json:"outliers_severe,omitzero"`
	Samples        Values `json:"samples,omitzero"`
	// HistogramCounts[i] calls took at most HistogramBounds[i], and more than the bound before.
	HistogramBounds Values `json:"histogram_bounds,omitzero"`
	HistogramCounts Values `json:"histogram_counts,omitzero"`
}

// Detail returns the record's optional fields, zero where it has none.
func (r *Record) Detail() Detail {
	if r.Extra == nil {
		return Detail{}
	}
	return *r.Extra
}

// Edit returns the record's optional fields for writing.
func (r *Record) Edit() *Detail {
	if r.Extra == nil {
		r.Extra = new(Detail)
	}
	return r.Extra
}

// OK reports whether the record holds a measurement.
func (r *Record) OK() bool { return r.Status == StatusOK || r.Status == "" }

// IsTimeline reports whether Values runs along time rather than rounds. A timeline is never judged.
func (r *Record) IsTimeline() bool { return r.Extra != nil && len(r.Extra.At) > 0 }

// Gates reports whether the record can decide a verdict.
func (r *Record) Gates() bool { return !r.Context && r.Better != Neither && !r.IsTimeline() }

// CellKey identifies the record's suite, case, parameter set and metric, whatever its run and target.
func (r *Record) CellKey() string {
	return r.Suite + "\x00" + r.Case + "\x00" + r.Params.Key() + "\x00" + r.Metric
}

// Missing is the entry of Values for a round that failed; JSON spells it null.
func Missing() float64 { return math.NaN() }

package view

import (
	"slices"
	"strings"

	"benchpub/internal/phrase"
	"benchpub/internal/stats"
	"benchpub/internal/units"
	"benchpub/schemas"
)

// Outcome says, in the words that pages use, why a cell has no figure.
type Outcome string

// The outcomes.
const (
	Measured    Outcome = ""
	NotRun      Outcome = "not run"
	Skipped     Outcome = "skipped"
	Unsupported Outcome = "unsupported"
	Timeout     Outcome = "timeout"
	Error       Outcome = "error"
	OutOfMemory Outcome = "out of memory"
	WrongAnswer Outcome = "wrong answer"
	Invalid     Outcome = "invalid"
)

// Failed reports whether the target tried the case and did not succeed.
func (o Outcome) Failed() bool {
	return o != Measured && o != NotRun && o != Skipped && o != Unsupported
}

// Glyph returns the sign that tells an outcome from the others without colour.
func (o Outcome) Glyph() string {
	switch o {
	case NotRun, Skipped:
		return "–"
	case Unsupported:
		return "∅"
	case Timeout:
		return "◷"
	case Error:
		return "✕"
	case OutOfMemory:
		return "▣"
	case Invalid:
		return "?"
	}
	return "≠"
}

// OutcomeOf returns a record's outcome. A nil record was not run.
func OutcomeOf(record *schemas.Record) Outcome {
	switch {
	case record == nil:
		return NotRun
	case record.OK():
		return Measured
	case record.Detail().Cause == schemas.CauseWrongAnswer:
		return WrongAnswer
	case record.Detail().Cause == schemas.CauseOutOfMemory:
		return OutOfMemory
	case record.Status == schemas.StatusFailed:
		return Error
	}
	return Outcome(record.Status)
}

// Figure is a record reduced to what a page shows.
type Figure struct {
	Outcome Outcome
	// Value is the record's central value, and Low to High the middle 80% of its rounds, or
	// the source's own interval. For a timeline, all three are its peak.
	Value, Low, High float64
	// Step is that of the clock behind a timing, where it is known.
	Step float64
}

// FigureOf summarises a record, which may be nil. Only a valid one has numbers.
func FigureOf(record *schemas.Record) Figure {
	if outcome := OutcomeOf(record); outcome != Measured {
		return Figure{Outcome: outcome}
	}
	values := record.Values.Present()
	if record.IsTimeline() {
		values = []float64{slices.Max(values)}
	}
	figure := summarize(values)
	if d := record.Extra; d != nil && d.Low != nil && d.High != nil && figure.Low == figure.High {
		figure.Low, figure.High = *d.Low, *d.High
	}
	if d := record.Extra; d != nil && d.Pooled != nil {
		figure.Value, figure.Low, figure.High = *d.Pooled, min(figure.Low, *d.Pooled), max(figure.High, *d.Pooled)
	}
	if record.Extra != nil {
		figure.Step = record.Extra.Resolution
	}
	return figure
}

func summarize(values []float64) Figure {
	if len(values) == 0 {
		return Figure{Outcome: NotRun}
	}
	sorted := append(make([]float64, 0, 32), values...)
	slices.Sort(sorted)
	return Figure{Value: stats.Quantile(sorted, 0.5), Low: stats.Quantile(sorted, 0.1), High: stats.Quantile(sorted, 0.9)}
}

// Text spells the figure's value, or its outcome.
func (f Figure) Text(unit string) string {
	if f.Outcome != Measured {
		return string(f.Outcome)
	}
	if f.Value >= 0 && f.Value < f.Step {
		return "< " + units.Format(f.Step, unit)
	}
	return units.Format(f.Value, unit)
}

// MeetsGoal reports whether a measured record with an absolute target reaches it.
func MeetsGoal(record *schemas.Record, figure Figure) bool {
	if record.Better == schemas.Higher {
		return figure.Value >= *record.Extra.Goal
	}
	return figure.Value <= *record.Extra.Goal
}

// Words spells a snake case name for a title or an axis.
func Words(name string) string { return strings.ReplaceAll(name, "_", " ") }

// Join puts the parts that are not empty on one line.
func Join(parts ...string) string { return phrase.Join(" · ", parts...) }

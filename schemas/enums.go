package schemas

import (
	"fmt"
	"slices"
)

// Direction says which way a metric is better.
type Direction string

// The directions.
const (
	Lower   Direction = "lower"
	Higher  Direction = "higher"
	Neither Direction = "neither"
)

// Enum lists the valid values.
func (Direction) Enum() []string { return []string{"lower", "higher", "neither"} }

// UnmarshalText refuses an unknown direction.
func (d *Direction) UnmarshalText(text []byte) error { return parseEnum(d, d.Enum(), text) }

// Status says whether a record holds a measurement. Empty means ok.
type Status string

// The statuses.
const (
	StatusOK          Status = "ok"
	StatusFailed      Status = "failed"
	StatusTimeout     Status = "timeout"
	StatusSkipped     Status = "skipped"
	StatusUnsupported Status = "unsupported"
	StatusInvalid     Status = "invalid"
)

// Enum lists the valid values.
func (Status) Enum() []string {
	return []string{"ok", "failed", "timeout", "skipped", "unsupported", "invalid"}
}

// UnmarshalText refuses an unknown status.
func (s *Status) UnmarshalText(text []byte) error { return parseEnum(s, s.Enum(), text) }

// Cause tells the kinds of failure apart. Empty means a plain error.
type Cause string

// The causes.
const (
	CauseWrongAnswer Cause = "wrong_answer"
	CauseOutOfMemory Cause = "out_of_memory"
	// CauseLost means that the target died or could not be reached.
	CauseLost Cause = "lost"
	// CauseIdentical goes with the status skipped: both sides of a check are the same code, so it is unchanged without measuring.
	CauseIdentical Cause = "identical"
)

// Enum lists the valid values.
func (Cause) Enum() []string { return []string{"wrong_answer", "out_of_memory", "lost", "identical"} }

// UnmarshalText refuses an unknown cause.
func (c *Cause) UnmarshalText(text []byte) error { return parseEnum(c, c.Enum(), text) }

// parseEnum stores the constant rather than a copy of the text, so a million
// records share one string.
func parseEnum[T ~string](into *T, valid []string, text []byte) error {
	for _, name := range valid {
		if name == string(text) {
			*into = T(name)
			return nil
		}
	}
	return fmt.Errorf("%q is not one of %q", text, slices.Clone(valid))
}

package answer

import (
	"cmp"
	"crypto/sha256"
	"fmt"

	"github.com/cespare/xxhash/v2"
)

// The ways to compare answers.
const (
	// ByRows compares the rows in any order, duplicates counted. It is the default.
	ByRows = "rows"
	// ByOrder compares the rows and their order.
	ByOrder = "ordered"
	// ByCount compares the number of rows, for a query that may pick any of several.
	ByCount = "count"
	// Unchecked compares nothing.
	Unchecked = "none"
)

const defaultDigits = 9

// Rule says what part of an answer must be the same everywhere.
type Rule struct {
	Check string `toml:"check" json:"check,omitempty"`
	// Limit is the number of rows that a ByCount query picks.
	Limit int64 `toml:"limit" json:"limit,omitzero"`
	// Columns is the number of leading columns that are compared; zero means all.
	Columns int `toml:"columns" json:"columns,omitzero"`
	// Digits is the number of significant digits of a float that are compared.
	Digits int `toml:"digits" json:"digits,omitzero"`
}

// Fingerprint stands for one answer.
type Fingerprint struct {
	Rows int64
	Sum  uint64
}

func (f Fingerprint) String() string { return fmt.Sprintf("%d:%x", f.Rows, f.Sum) }

// Differ explains how an answer departs from the one expected.
func (f Fingerprint) Differ(want Fingerprint) string {
	if f.Rows != want.Rows {
		return fmt.Sprintf("%d rows instead of %d", f.Rows, want.Rows)
	}
	return "the right number of rows, but other values or another order"
}

// Tally takes in the rows of one answer. It needs no sorting and keeps no
// rows, so it is cheap enough to check every timed call.
type Tally struct {
	Rule Rule
	// Members, if not nil, collects the hash of each row.
	Members map[uint64]bool
	// Listing, if not nil, collects the rows as text.
	Listing *Listing

	print  Fingerprint
	buffer []byte
}

// Add takes in one row, which it does not keep.
func (t *Tally) Add(row []any) { t.AddTimes(1, row...) }

// AddTimes takes in a row that repeats.
func (t *Tally) AddTimes(times int64, row ...any) {
	if t.Rule.Check == Unchecked {
		return
	}
	if t.Rule.Columns > 0 {
		row = row[:min(len(row), t.Rule.Columns)]
	}
	t.buffer = t.buffer[:0]
	for _, value := range row {
		t.buffer = appendValue(t.buffer, value, cmp.Or(t.Rule.Digits, defaultDigits))
	}
	hash := xxhash.Sum64(t.buffer)
	if t.Members != nil {
		t.Members[hash] = true
	}
	if t.Listing != nil {
		t.Listing.add(hash, times, row)
	}
	t.print.Rows += times
	switch t.Rule.Check {
	case ByCount:
	case ByOrder:
		const oddMultiplier = 0x9e3779b97f4a7c15
		for range times {
			t.print.Sum = t.print.Sum*oddMultiplier + hash
		}
	default:
		t.print.Sum += hash * uint64(times)
	}
}

// Take returns the fingerprint of the rows so far, and starts a new answer.
func (t *Tally) Take() Fingerprint {
	taken := t.print
	t.print = Fingerprint{}
	return taken
}

// Digest hashes a list of answers or effects, in order, for a record.
func Digest[T any](items []T) string {
	hash := sha256.New()
	for _, item := range items {
		fmt.Fprintln(hash, item)
	}
	return fmt.Sprintf("sha256:%x", hash.Sum(nil))
}

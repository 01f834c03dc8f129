// Package central gives the one number that stands for a record, so that pages, comparisons and trends agree.
package central

import (
	"benchpub/internal/stats"
	"benchpub/schemas"
)

// Value is a percentile's figure over the calls of all rounds, and for any other record the median of its rounds.
// The median of the rounds' p99s would hide every stall that fewer than half of the rounds met.
func Value(record *schemas.Record) float64 {
	if record.Extra != nil && record.Extra.Pooled != nil {
		return *record.Extra.Pooled
	}
	return stats.Median(record.Values.Present())
}

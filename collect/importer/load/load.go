// Package load reads load tests: Locust, JMeter, hey and pgbench. A test is one round,
// and a request that failed never counts towards its speed.
package load

import (
	"bytes"
	"fmt"
	"math"
	"slices"

	"benchpub/collect/importer/draft"
	"benchpub/collect/importer/table"
	"benchpub/internal/units"
	"benchpub/schemas"
)

// tally counts the requests or transactions of a case.
type tally struct{ calls, errors int64 }

func (t tally) successRate() float64 { return float64(t.calls-t.errors) / float64(t.calls) }

// add stores a figure of the calls that succeeded. Where half failed, the rest are no fair sample.
func (t tally) add(c draft.Case, metric draft.Metric, value, resolution float64) {
	if 2*t.errors >= t.calls {
		c.Fail(metric, schemas.StatusFailed, fmt.Sprintf("%d of %d calls failed", t.errors, t.calls))
		return
	}
	c.Add(metric, &schemas.Detail{Calls: t.calls, Errors: t.errors, Resolution: resolution}, value)
}

// addSuccessRate gates on the share that succeeded. On the share that failed, one error in a million would be a regression from zero.
func (t tally) addSuccessRate(c draft.Case) {
	c.Optional(draft.Higher("success_rate", units.Ratio).AsExact(), t.successRate())
}

// requests are those of one name.
type requests struct {
	tally
	// quantile gives the response time of the requests that succeeded, or missing.
	quantile func(q float64) float64
	// unit is that of times, and resolution the step in which the tool writes them.
	unit       string
	resolution float64
}

const responseTime = "response_time"

func (r requests) store(c draft.Case) {
	metric := draft.Lower(responseTime, r.unit)
	if r.calls == 0 {
		c.Fail(metric, schemas.StatusFailed, "no request was answered")
		return
	}
	r.add(c, metric, r.quantile(0.5), r.resolution)
	r.addSuccessRate(c)
	if 2*r.errors < r.calls {
		c.Optional(draft.Lower("p95", r.unit).AsContext(), r.quantile(0.95))
		c.Optional(draft.Lower("p99", r.unit).AsContext(), r.quantile(0.99))
	}
}

func rateMetric() draft.Metric { return draft.Higher(draft.Throughput, "ops/s") }

// log gathers requests from a file with a row for each.
type log struct {
	tally
	// times are those of the requests that succeeded.
	times []float64
}

func (l *log) note(time float64, succeeded bool) {
	l.calls++
	if succeeded {
		l.times = append(l.times, time)
	} else {
		l.errors++
	}
}

func (l *log) requests(unit string, resolution float64) requests {
	slices.Sort(l.times)
	quantile := func(q float64) float64 {
		if len(l.times) == 0 {
			return schemas.Missing()
		}
		at, fraction := math.Modf(q * float64(len(l.times)-1))
		return between(l.times[int(at)], l.times[min(int(at)+1, len(l.times)-1)], fraction)
	}
	return requests{l.tally, quantile, unit, resolution}
}

// between interpolates to the nearest millionth, which spares a figure the digits of a rounding error.
func between(low, high, fraction float64) float64 {
	if fraction == 0 {
		return low
	}
	return math.Round((low+fraction*(high-low))*1e6) / 1e6
}

// percentile is a time within which a share q of requests were answered.
type percentile struct{ q, time float64 }

// ofSuccesses makes quantiles from a summary that has mixed in the times of a share of requests that failed.
// It takes those to have been the fastest, so that they cannot make the rest look faster than they were.
func ofSuccesses(known []percentile, failedShare float64) func(float64) float64 {
	return func(q float64) float64 {
		q = failedShare + q*(1-failedShare)
		for i, high := range known {
			if high.q < q {
				continue
			}
			if i == 0 || high.q == q {
				return high.time
			}
			low := known[i-1]
			return between(low.time, high.time, (q-low.q)/(high.q-low.q))
		}
		return schemas.Missing()
	}
}

// hasAll finds a header whose columns were moved or left out.
func hasAll(line []byte, headings ...string) bool {
	for _, heading := range headings {
		if !bytes.Contains(line, []byte(heading)) {
			return false
		}
	}
	return line[0] != '{'
}

// figures reads the numbers of one row, and keeps the first fault.
type figures struct {
	rows *table.Rows
	row  []string
	err  error
}

// at reads a figure that cannot be negative.
func (f *figures) at(column int) float64 {
	value, unit, err := f.rows.Figure(f.row[column])
	if err == nil && (unit != "" || !(value >= 0 && value < 1<<53)) {
		err = fmt.Errorf("%.40q is not a plain number of zero or more", f.row[column])
	}
	if err != nil && f.err == nil {
		f.err = fmt.Errorf("%s: %w", f.rows.Header()[column], err)
	}
	return value
}

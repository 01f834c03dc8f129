package measure

import (
	"math"
	"slices"
	"sort"
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"

	"benchpub/internal/units"
	"benchpub/schemas"
)

// exactCalls is the number of calls that are kept one by one.
const exactCalls = 1 << 15

const longestCall = 24 * time.Hour

// Distribution holds the durations of calls: exactly while they are few, then
// to three significant digits in constant memory. None is ever dropped as an
// outlier. The zero value is empty; it is not safe for concurrent use.
type Distribution struct {
	exact     []time.Duration
	histogram *hdrhistogram.Histogram
}

// Add records one call.
func (d *Distribution) Add(took time.Duration) { d.add(took, 1) }

func (d *Distribution) add(took time.Duration, times int64) {
	took = min(max(took, 0), longestCall)
	if d.histogram == nil && times == 1 && len(d.exact) < exactCalls {
		d.exact = append(d.exact, took)
		return
	}
	if d.histogram == nil {
		d.histogram = hdrhistogram.New(1, int64(longestCall), 3)
		for _, earlier := range d.exact {
			_ = d.histogram.RecordValue(int64(earlier))
		}
		d.exact = nil
	}
	_ = d.histogram.RecordValues(int64(took), times) // in range, by the clamp above
}

// Merge adds all of other's calls.
func (d *Distribution) Merge(other *Distribution) {
	other.each(d.add)
}

// Count returns the number of calls.
func (d *Distribution) Count() int64 {
	if d.histogram != nil {
		return d.histogram.TotalCount()
	}
	return int64(len(d.exact))
}

// each visits the calls from the fastest to the slowest.
func (d *Distribution) each(visit func(took time.Duration, times int64)) {
	slices.Sort(d.exact)
	for _, took := range d.exact {
		visit(took, 1)
	}
	if d.histogram != nil {
		for _, bar := range d.histogram.Distribution() {
			if bar.Count > 0 {
				visit(time.Duration(bar.From+bar.To)/2, bar.Count)
			}
		}
	}
}

// Percentiles returns each percentile (0 to 100) in seconds, interpolated
// linearly between ranks. With no calls they are missing.
func (d *Distribution) Percentiles(percents ...float64) []float64 {
	var seconds []float64
	var through []int64 // the number of calls up to and including each value
	var count int64
	d.each(func(took time.Duration, times int64) {
		count += times
		seconds, through = append(seconds, took.Seconds()), append(through, count)
	})
	atRank := func(rank float64) float64 {
		return seconds[sort.Search(len(through), func(i int) bool { return float64(through[i]) > rank })]
	}
	values := make([]float64, len(percents))
	for i, percent := range percents {
		values[i] = schemas.Missing()
		if count > 0 {
			rank := percent / 100 * float64(count-1)
			below, above := atRank(math.Floor(rank)), atRank(math.Ceil(rank))
			values[i] = below + (above-below)*(rank-math.Floor(rank))
		}
	}
	return values
}

// LatencyMetrics returns NAME_p50, which gates, and NAME_p90, NAME_p95 and NAME_p99 as context.
func LatencyMetrics(name string) []Metric {
	metrics := make([]Metric, 4)
	for i, suffix := range []string{"_p50", "_p90", "_p95", "_p99"} {
		metrics[i] = Metric{Name: name + suffix, Unit: units.Seconds, Better: schemas.Lower, Context: i > 0}
	}
	return metrics
}

// Readings returns the LatencyMetrics of the calls, or none when there were no calls.
func (d *Distribution) Readings(name string) []Reading {
	return d.PercentileReadings(LatencyMetrics(name), 50, 90, 95, 99)
}

// PercentileReadings returns a reading of each metric, which is the percentile in the same place.
func (d *Distribution) PercentileReadings(metrics []Metric, percents ...float64) []Reading {
	if d.Count() == 0 {
		return nil
	}
	readings := make([]Reading, len(percents))
	for i, value := range d.Percentiles(percents...) {
		readings[i] = Reading{Metric: metrics[i], Value: value, Calls: d, Percentile: percents[i]}
	}
	return readings
}

// A pool is the calls of all rounds behind one record. The percentiles of the same calls share its Distribution.
type pool struct {
	*Distribution
	percentile float64
}

// describe fills in a record's percentile. The calls themselves are described once, on their median's record.
func (p pool) describe(detail *schemas.Detail) {
	if p.Distribution == nil || p.Count() == 0 {
		return
	}
	if p.percentile > 0 {
		detail.Pooled = &p.Percentiles(p.percentile)[0]
	}
	if p.percentile == 0 || p.percentile == 50 {
		p.Distribution.describe(detail)
	}
}

// bucketsPerDoubling sets the stored histogram's grain: bounds are 19% apart.
const bucketsPerDoubling = 4

// describe fills in a record's count, spread, outliers and histogram.
func (d *Distribution) describe(detail *schemas.Detail) {
	detail.Calls = d.Count()
	if detail.Calls == 0 {
		return
	}
	quartiles := d.Percentiles(25, 75)
	spread := quartiles[1] - quartiles[0]
	var seen, mean, squares float64
	d.each(func(took time.Duration, times int64) {
		x, weight := took.Seconds(), float64(times)
		seen += weight
		step := x - mean
		mean += step * weight / seen
		squares += weight * step * (x - mean)

		switch beyond := max(quartiles[0]-x, x-quartiles[1]); {
		case spread == 0: // a coarse clock: there are no fences
		case beyond > 3*spread:
			detail.OutliersSevere += times
		case beyond > 1.5*spread:
			detail.OutliersMild += times
		}

		bound := math.Ceil(math.Exp2(math.Ceil(math.Log2(float64(took))*bucketsPerDoubling)/bucketsPerDoubling)) / 1e9
		if last := len(detail.HistogramBounds) - 1; last >= 0 && detail.HistogramBounds[last] == bound {
			detail.HistogramCounts[last] += weight
		} else {
			detail.HistogramBounds, detail.HistogramCounts = append(detail.HistogramBounds, bound), append(detail.HistogramCounts, weight)
		}
	})
	if seen > 1 && mean > 0 {
		detail.Stddev = math.Sqrt(max(squares, 0) / (seen - 1))
		detail.CV = detail.Stddev / mean
	}
}

package graph

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"benchpub/collect/engine"
	"benchpub/collect/graph/shape"
	"benchpub/collect/measure"
	"benchpub/internal/units"
	"benchpub/schemas"
)

func contextMetric(name, unit string, better schemas.Direction) measure.Metric {
	return measure.Metric{Name: name, Unit: unit, Better: better, Context: true}
}

// readings sums up an open loop.
func (c schedule) readings(load *measure.OpenLoad) []measure.Reading {
	readings := load.Latency.Readings("total")
	if len(readings) == 0 {
		return nil
	}
	readings[0].Errors, readings[0].Timeouts = load.Errors, load.Timeouts
	calls := float64(load.Latency.Count())
	lags := []measure.Metric{
		contextMetric(usualLagMetric, units.Seconds, schemas.Lower), contextMetric(worstLagMetric, units.Seconds, schemas.Lower),
	}
	readings = append(readings, load.Lag.PercentileReadings(lags, 50, 99)...)
	return append(readings,
		measure.Throughput().Of(load.Rate()),
		contextMetric(backlogMetric, units.Seconds, schemas.Lower).Of(max(load.LastSent-load.Planned, 0).Seconds()),
		contextMetric(rateHeldMetric, units.Ratio, schemas.Higher).Of(load.Rate()/c.rate),
		c.errorRate().Of(float64(load.Errors)/calls),
		contextMetric("timeout_rate", units.Ratio, schemas.Lower).Of(float64(load.Timeouts)/calls),
		contextMetric("worker_min_calls", units.Count, schemas.Neither).Of(float64(slices.Min(load.ByWorker))),
		contextMetric("worker_max_calls", units.Count, schemas.Neither).Of(float64(slices.Max(load.ByWorker))),
		contextMetric("worker_cv", units.Ratio, schemas.Lower).Of(variation(load.ByWorker, calls)),
	)
}

// errorRate gates where no request should fail, since the median hides a minority that does. Concurrent writes may deadlock by chance.
func (c schedule) errorRate() measure.Metric {
	return measure.Metric{Name: "error_rate", Unit: units.Ratio, Better: schemas.Lower, Exact: c.checked(), Context: !c.checked()}
}

// variation returns the standard deviation of counts over their mean.
func variation(counts []int64, sum float64) float64 {
	mean, squares := sum/float64(len(counts)), 0.0
	for _, count := range counts {
		squares += (float64(count) - mean) * (float64(count) - mean)
	}
	return math.Sqrt(squares/float64(len(counts))) / mean
}

func perQueryMetrics() (percents []float64, names []string) {
	percents = []float64{10, 20, 30, 40, 50, 60, 70, 80, 90, 95, 99}
	for _, percent := range percents {
		names = append(names, fmt.Sprintf("latency_p%g", percent))
	}
	return percents, names
}

func (c schedule) perQuery(load *measure.OpenLoad, missing map[string]error) (readings []measure.Reading) {
	percents, names := perQueryMetrics()
	metrics := make([]measure.Metric, len(names))
	for i, name := range names {
		metrics[i] = contextMetric(name, units.Seconds, schemas.Lower)
	}
	add := func(query string, own ...measure.Reading) {
		for _, r := range own {
			r.Case, r.Params = shape.PerQueryCase, schemas.Params{}.With("query", query)
			readings = append(readings, r)
		}
	}
	median := slices.Index(percents, 50)
	for _, query := range slices.Sorted(maps.Keys(load.Classes)) {
		served := load.Classes[query]
		own := served.Latency.PercentileReadings(metrics, percents...)
		own[median].Errors, own[median].Timeouts = served.Errors, served.Timeouts
		add(query, own...)
	}
	for _, query := range slices.Sorted(maps.Keys(missing)) {
		add(query, measure.Reading{Metric: metrics[median], Err: missing[query]})
	}
	return readings
}

// watchUsage returns a function that reads the server's CPU and memory from now until it is called.
func watchUsage(sampler *engine.Sampler) func() []measure.Reading {
	if sampler == nil {
		return func() []measure.Reading { return nil }
	}
	sampler.ResetPeak()
	start := sampler.Now()
	return func() []measure.Reading {
		end := sampler.Now()
		cpu := measure.Reading{Metric: contextMetric("cpu_timeline", "cores", schemas.Neither)}
		memory := measure.Reading{Metric: memoryMetric("memory_timeline")}
		last := start
		for _, point := range append(sampler.Timeline(), end) {
			// CPU time moves in ticks of 10 ms, so a short span would give a wild rate.
			if point.At-last.At >= engine.SampleInterval/2 || len(cpu.At) == 0 && point == end {
				cpu.At, cpu.Timeline = append(cpu.At, (point.At-start.At).Seconds()), append(cpu.Timeline, cores(last, point))
				memory.At, memory.Timeline, last = cpu.At, append(memory.Timeline, float64(point.Memory)), point
			}
		}
		return []measure.Reading{
			cpu, memory, memoryMetric("peak_memory").Of(float64(sampler.Peak())),
			contextMetric("cpu", "cores", schemas.Lower).Of(cores(start, end)),
		}
	}
}

func cores(from, to engine.Sample) float64 {
	return float64(to.CPU-from.CPU) / float64(max(to.At-from.At, 1))
}

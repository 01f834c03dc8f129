package harness

import (
	"cmp"
	"math"
	"strings"

	"benchpub/collect/importer/draft"
	"benchpub/internal/units"
	"benchpub/schemas"
)

type jmhResult struct {
	Benchmark  string               `json:"benchmark"`
	Mode       string               `json:"mode"`
	Threads    draft.Number         `json:"threads"`
	Params     map[string]any       `json:"params"`
	Primary    jmhMetric            `json:"primaryMetric"`
	Secondary  map[string]jmhMetric `json:"secondaryMetrics"`
	JMHVersion string               `json:"jmhVersion"`
	JDKVersion string               `json:"jdkVersion"`
	VMName     string               `json:"vmName"`
	VMVersion  string               `json:"vmVersion"`
}

type jmhMetric struct {
	Score draft.Number `json:"score"`
	Error draft.Number `json:"scoreError"`
	Unit  string       `json:"scoreUnit"`
	// RawData is by fork and iteration.
	RawData [][]draft.Number `json:"rawData"`
	// Histogram takes its place in sample mode, with pairs of a time and a count for each iteration.
	Histogram [][][][2]draft.Number `json:"rawDataHistogram"`

	// digits spells the score where the console rounded it.
	digits string
}

// ReadJMH reads the JSON of the Java Microbenchmark Harness.
func ReadJMH(in *draft.Input) error {
	run := in.NewRun(JMHSuite)
	return in.JSON(new(draft.Elements(in, func(r *jmhResult) error {
		run.Fact("jmh_version", r.JMHVersion)
		run.Fact("jdk_version", r.JDKVersion)
		run.Fact("vm", strings.TrimSpace(r.VMName+" "+r.VMVersion))
		c := run.Case(r.Benchmark, JMHParams(r.Params, r.Threads.Int()))
		r.Primary.add(c, r.Mode, "")
		for _, name := range draft.Keys(r.Secondary) {
			if name != "" {
				r.Secondary[name].add(c, r.Mode, name)
			}
		}
		return nil
	})))
}

// JMHParams are a benchmark's own parameters, and its threads when it has several.
func JMHParams(own map[string]any, threads int64) schemas.Params {
	params := draft.Params(own)
	if threads <= 1 {
		return params
	}
	if _, taken := params.Get("threads"); taken {
		return params.With("jmh_threads", threads)
	}
	return params.With("threads", threads)
}

// jmhPrimary names the metric by mode, so that one benchmark can run in several.
func jmhPrimary(mode, unit string) draft.Metric {
	switch mode {
	case "thrpt":
		return draft.Higher(draft.Throughput, unit)
	case "sample":
		return draft.Lower("sample_time", unit)
	case "ss":
		return draft.Lower("single_shot_time", unit)
	}
	return draft.Unnamed(unit)
}

func jmhSecondary(name string, m jmhMetric) draft.Metric {
	// Before 1.37, a profiler's metrics start with a middle dot, which a console may garble.
	name = strings.TrimLeft(name, "·?Â")
	metric := draft.Guess(name, m.Unit)
	if name == draft.Time || name == draft.Throughput || name == "" {
		metric.Name += "_secondary"
	}
	if m.Unit == "counts" || m.Unit == "#" {
		metric.Unit = units.Count
	}
	// Code that allocates nothing scores a fraction of a byte, which is all noise.
	metric.Context = name != "gc.alloc.rate.norm" || m.Score.Value() < 1
	return metric
}

// add stores a benchmark's score or, if one is named, a secondary metric.
func (m jmhMetric) add(c draft.Case, mode, secondary string) {
	metric := jmhPrimary(mode, m.Unit)
	if secondary != "" {
		if math.IsNaN(m.Score.Value()) {
			return // a profiler that gives only text
		}
		c, metric = c.With("mode", mode), jmhSecondary(secondary, m)
	}
	var forks []schemas.Values
	for _, iterations := range m.RawData {
		forks = append(forks, draft.Numbers(iterations))
	}
	for _, iterations := range m.Histogram {
		forks = append(forks, histogramMeans(iterations))
	}
	rounds, samples := draft.Processes(forks)
	// A profiler's score may be a sum or a maximum of its iterations.
	if len(rounds.Present()) == 0 || metric.Context {
		rounds = schemas.Values{m.Score.Value()}
	}
	detail := draft.Around(m.Score.Value(), m.Error.Value())
	if rounded := draft.Rounded(m.Score.Value(), m.digits); m.digits != "" && rounded != nil {
		detail = cmp.Or(detail, rounded)
		detail.Resolution = rounded.Resolution
	}
	if len(samples) > 0 {
		detail = cmp.Or(detail, &schemas.Detail{})
		detail.Samples = samples
	}
	c.Add(metric, detail, rounds...)
}

func histogramMeans(iterations [][][2]draft.Number) schemas.Values {
	means := make(schemas.Values, len(iterations))
	for i, buckets := range iterations {
		var sum, calls float64
		for _, bucket := range buckets {
			sum, calls = sum+bucket[0].Value()*bucket[1].Value(), calls+bucket[1].Value()
		}
		means[i] = sum / calls
	}
	return means
}

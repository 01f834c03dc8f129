package draft

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"benchpub/internal/stats"
	"benchpub/internal/units"
	"benchpub/schemas"
)

// Metric describes what a reader found. Unit is as the file has it.
type Metric struct {
	Name, Unit     string
	Better         schemas.Direction
	Exact, Context bool
}

// Lower is a metric of which less is better.
func Lower(name, unit string) Metric { return Metric{Name: name, Unit: unit, Better: schemas.Lower} }

// Higher is a metric of which more is better.
func Higher(name, unit string) Metric { return Metric{Name: name, Unit: unit, Better: schemas.Higher} }

// Guess is a metric whose direction only its name and unit can tell.
func Guess(name, unit string) Metric {
	return Metric{Name: name, Unit: cmp.Or(unit, NoUnit), Better: Direction(name, unit)}
}

// Unnamed is the metric of a figure that has only a unit. It is named for the
// kind of quantity, so that a change from ms to s keeps its history.
func Unnamed(unit string) Metric {
	m := Guess("value", unit)
	switch stored, _ := units.Normalize(unit); {
	case stored == units.Seconds:
		m.Name = Time
	case stored == units.Bytes:
		m.Name = "size"
	case m.Better == schemas.Higher:
		m.Name = Throughput
	}
	return m
}

// AsContext returns the metric as one that is shown and never gates.
func (m Metric) AsContext() Metric {
	m.Context = true
	return m
}

// AsExact returns the metric as a count that repeats exactly.
func (m Metric) AsExact() Metric {
	m.Exact = true
	return m
}

// Case adds the records of one target, case and parameter set to a run.
type Case struct {
	Run          *Run
	Target, Name string
	Params       schemas.Params
	Digest       string
}

// Case starts on a case of the run's only target.
func (r *Run) Case(name string, params schemas.Params) Case {
	return Case{Run: r, Name: name, Params: params}
}

// With returns the case with one more parameter.
func (c Case) With(name string, value any) Case {
	c.Params = c.Params.With(name, value)
	return c
}

// Distinct is for a tool that reports each benchmark once, and lets two have one name. If the
// run already has this metric of the case, it returns the case as "NAME #2", "NAME #3" and so on.
func (c Case) Distinct(metric string) Case {
	if !c.Has(metric) {
		return c
	}
	if c.Run.uses == nil {
		c.Run.uses = map[[3]string]int{}
	}
	name, key := c.Name, [3]string{c.Target, c.Name, c.Params.Key() + metric}
	for c.Has(metric) {
		c.Run.uses[key]++
		c.Name = name + " #" + strconv.Itoa(c.Run.uses[key]+1)
	}
	return c
}

// Has reports whether the run holds this metric of the case.
func (c Case) Has(metric string) bool {
	record := c.Record(Metric{Name: metric})
	position, _ := c.Run.index.find(c.Run.Records, &record)
	return position >= 0
}

// Record describes the metric's rounds, for a reader that has more to add before Run.Add.
func (c Case) Record(m Metric, rounds ...float64) schemas.Record {
	return schemas.Record{
		Target: c.Target, Case: c.Name, Params: c.Params, Digest: c.Digest, Values: rounds,
		Metric: m.Name, Unit: m.Unit, Better: m.Better, Exact: m.Exact, Context: m.Context,
	}
}

// Add stores a metric's rounds with whatever else is known of them. With no number, the record is invalid.
func (c Case) Add(m Metric, detail *schemas.Detail, rounds ...float64) {
	c.Run.add(c.Record(m), detail, rounds)
}

// Optional stores one round of a metric that a file need not have.
func (c Case) Optional(m Metric, value float64) {
	if !math.IsNaN(value) {
		c.Add(m, nil, value)
	}
}

// Fail stores that a metric has no result, with any rounds that it did finish.
func (c Case) Fail(m Metric, status schemas.Status, reason string, rounds ...float64) {
	record := c.Record(m, rounds...)
	record.Status, record.Edit().Reason = status, reason
	c.Run.Add(record)
}

// Around is the detail of a value that its tool gave as plus or minus a margin.
func Around(value, margin float64) *schemas.Detail {
	if math.IsNaN(margin) {
		return nil
	}
	return &schemas.Detail{Low: new(value - margin), High: new(value + margin)}
}

// Rounded is the detail of a value that its tool printed with these digits, such as "0.002", or nil
// if they are enough. From 0.001 to 0.002 is then no doubling.
func Rounded(value float64, digits string) *schemas.Detail {
	step := 1.0
	if mark := strings.LastIndexAny(digits, ".,"); mark >= 0 {
		step = math.Pow10(mark + 1 - len(digits))
	}
	if math.Abs(value) >= 100*step || strings.ContainsAny(digits, "eE") {
		return nil
	}
	return &schemas.Detail{Resolution: step}
}

// Stretches makes rounds of calls that one process timed back to back: the
// medians of ten consecutive stretches. The calls are no independent evidence,
// but how the stretches differ shows how the machine drifted.
func Stretches(calls schemas.Values) []float64 {
	present := calls.Present()
	rounds := make([]float64, min(len(present), 10))
	for i := range rounds {
		rounds[i] = stats.Median(present[i*len(present)/len(rounds) : (i+1)*len(present)/len(rounds)])
	}
	return rounds
}

// Processes makes rounds of iterations grouped by the process that ran them. With
// several processes each is one round, since its iterations share its compiled
// code and memory layout; their values are then returned as samples.
func Processes(iterations []schemas.Values) (rounds, samples schemas.Values) {
	if len(iterations) == 1 {
		return iterations[0], nil
	}
	for _, values := range iterations {
		mean := schemas.Missing()
		if present := values.Present(); len(present) > 0 {
			mean, _ = stats.MeanStddev(present)
		}
		rounds = append(rounds, mean)
	}
	return rounds, slices.Concat(iterations...)
}

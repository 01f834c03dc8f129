// Package harness reads what benchmark harnesses write, with a file for each tool and each of its tables.
// All forms of one tool's results give the same names.
package harness

import (
	"cmp"
	"slices"
	"strings"

	"benchpub/collect/importer/draft"
	"benchpub/internal/units"
	"benchpub/schemas"
)

// The suites, which a history imported from elsewhere shares.
const (
	GoogleSuite = "google-benchmark"
	PytestSuite = "pytest"
	JMHSuite    = "jmh"
	DotNetSuite = "benchmarkdotnet"
)

// GoogleRow is a repetition of a benchmark, or an aggregate of its repetitions.
type GoogleRow struct {
	Name          string       `json:"name"`
	Family        int          `json:"family_index"`
	Instance      int          `json:"per_family_instance_index"`
	RunName       string       `json:"run_name"`
	RunType       string       `json:"run_type"`
	AggregateName string       `json:"aggregate_name"`
	Iterations    draft.Number `json:"iterations"`
	RealTime      draft.Number `json:"real_time"`
	CPUTime       draft.Number `json:"cpu_time"`
	TimeUnit      string       `json:"time_unit"`
	ErrorOccurred bool         `json:"error_occurred"`
	ErrorMessage  string       `json:"error_message"`
	Skipped       bool         `json:"skipped"`
	SkipMessage   string       `json:"skip_message"`
	// These are numbers, and no counters.
	Threads     draft.Number `json:"threads"`
	Repetitions draft.Number `json:"repetitions"`
	Repetition  draft.Number `json:"repetition_index"`
	// Rest holds the counters, among other members.
	Rest map[string]any `json:",embed"`

	// digits spells RealTime where the console rounded it.
	digits string
}

// googleID tells apart the benchmarks of one name.
type googleID struct {
	name, program    string
	family, instance int
}

// Google makes records of Google Benchmark's rows, which must come in the order that it wrote them.
type Google struct {
	into  draft.Case
	names map[googleID]string
	// aggregates are those of the benchmarks that have shown no repetition.
	aggregates map[googleID]map[string]*GoogleRow
	order      []googleID
	unmarked
}

// NewGoogle starts on a run's target. Call Close after the last row.
func NewGoogle(into draft.Case) *Google {
	return &Google{into: into, names: map[googleID]string{}, aggregates: map[googleID]map[string]*GoogleRow{}}
}

// ReadGoogle reads Google Benchmark's JSON.
func ReadGoogle(in *draft.Input) error {
	run := in.NewRun(GoogleSuite)
	g := NewGoogle(draft.Case{Run: run})
	file := struct {
		Context    map[string]any         `json:"context"`
		Benchmarks draft.Array[GoogleRow] `json:"benchmarks"`
	}{Benchmarks: draft.Elements(in, g.Add)}
	err := in.JSON(&file)
	if version := draft.Text(file.Context["json_schema_version"]); version != "" && version != "1" {
		return in.UnknownLayout("Google Benchmark", version)
	}
	g.Close()
	run.Manifest.StartedAt = draft.ParseTime(draft.Text(file.Context["date"]))
	run.Host.Facts = draft.Facts(file.Context,
		"num_cpus", "mhz_per_cpu", "cpu_scaling_enabled", "aslr_enabled", "load_avg", "library_version", "library_build_type")
	if file.Context["library_build_type"] == "debug" {
		noteDebugBuild(run)
	}
	if file.Context["cpu_scaling_enabled"] == true {
		noteCPUScaling(run)
	}
	return err
}

func noteDebugBuild(run *draft.Run) {
	run.Finding("debug_build", "The benchmark library was built for debugging, which may affect the timings.")
}

func noteCPUScaling(run *draft.Run) {
	run.Finding("cpu_scaling", "CPU frequency scaling was on, which makes timings noisier.")
}

// Add takes the next row.
func (g *Google) Add(r *GoogleRow) error {
	id := googleID{name: r.Name, family: r.Family, instance: r.Instance}
	switch r.RunType {
	case "iteration":
		r.add(g.caseOf(id), nil)
	case "aggregate":
		aggregate := cmp.Or(r.AggregateName, r.Name[strings.LastIndexByte(r.Name, '_')+1:], "unnamed")
		id.name = cmp.Or(r.RunName, strings.TrimSuffix(r.Name, "_"+aggregate))
		g.addAggregate(id, aggregate, r)
	default:
		g.addUnmarked(r)
	}
	return nil
}

func (g *Google) caseOf(id googleID) draft.Case {
	c := g.into
	name, named := g.names[id]
	if !named {
		c.Name = id.name
		name = c.Distinct(draft.Time).Name
		g.names[id] = name
	}
	c.Name = name
	return c
}

func (g *Google) addAggregate(id googleID, name string, r *GoogleRow) {
	if _, repeated := g.names[id]; repeated || name == "BigO" || name == "RMS" { // the last two fit a curve to other rows
		return
	}
	if g.aggregates[id] == nil {
		g.aggregates[id], g.order = map[string]*GoogleRow{}, append(g.order, id)
	}
	g.aggregates[id][name] = new(*r)
}

// Close adds what was held back to see which rows would follow.
func (g *Google) Close() {
	g.endTable()
	for _, id := range g.order {
		if _, repeated := g.names[id]; !repeated {
			addAggregates(g.caseOf(id), g.aggregates[id])
		}
	}
	g.numberByFamily()
}

// addAggregates makes one round of the typical value of a benchmark whose repetitions are not in the file.
func addAggregates(c draft.Case, rows map[string]*GoogleRow) {
	row, spread := cmp.Or(rows["median"], rows["mean"]), rows["stddev"]
	switch {
	case row == nil:
		reason := "the file has only these aggregates of it: " + strings.Join(draft.Keys(rows), ", ")
		c.Fail(draft.Lower(draft.Time, units.Seconds), schemas.StatusInvalid, reason)
	case spread != nil && spread.TimeUnit == row.TimeUnit:
		row.add(c, &schemas.Detail{Stddev: spread.RealTime.Value()})
	default:
		row.add(c, nil)
	}
}

// numberByFamily numbers the benchmarks of one name as they were registered, since they may have run in a random order.
func (g *Google) numberByFamily() {
	shared := map[string][]googleID{}
	for id, name := range g.names {
		if name != id.name && id.program == "" {
			shared[id.name] = nil
		}
	}
	for id := range g.names {
		if ids, isShared := shared[id.name]; isShared {
			shared[id.name] = append(ids, id)
		}
	}
	renamed := map[string]string{}
	for _, ids := range shared {
		slices.SortFunc(ids, func(a, b googleID) int {
			return cmp.Or(strings.Compare(a.program, b.program), a.family-b.family, a.instance-b.instance)
		})
		var names []string
		for _, id := range ids {
			names = append(names, g.names[id])
		}
		slices.SortFunc(names, func(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) })
		for i, id := range ids {
			renamed[g.names[id]] = names[i]
		}
	}
	for i := range g.into.Run.Records {
		r := &g.into.Run.Records[i]
		r.Case = cmp.Or(renamed[r.Case], r.Case)
	}
}

func (r *GoogleRow) add(c draft.Case, detail *schemas.Detail) {
	unit := cmp.Or(r.TimeUnit, "ns")
	time := draft.Lower(draft.Time, unit)
	switch {
	case r.Skipped:
		c.Fail(time, schemas.StatusSkipped, r.SkipMessage)
	case r.ErrorOccurred || r.ErrorMessage != "":
		c.Fail(time, schemas.StatusFailed, r.ErrorMessage, schemas.Missing())
	default:
		if r.digits != "" {
			detail = cmp.Or(draft.Rounded(r.RealTime.Value(), r.digits), detail)
		}
		c.Add(time, detail, r.RealTime.Value())
		c.Optional(draft.Lower("cpu_time", unit).AsContext(), r.CPUTime.Value())
		for _, name := range draft.Keys(r.Rest) {
			if value, isNumber := r.Rest[name].(float64); isNumber && name != "" {
				c.Optional(googleCounter(name), value)
			}
		}
	}
}

func googleCounter(name string) draft.Metric {
	switch name {
	case "bytes_per_second", "items_per_second": // the time again, upside down
		return draft.Higher(name, strings.TrimSuffix(name, "_per_second")+"/s").AsContext()
	case "allocs_per_iter":
		return draft.Lower(name, units.Count)
	case "max_bytes_used":
		return draft.Lower(name, units.Bytes)
	case "total_allocated_bytes", "net_heap_growth": // these grow with the number of iterations
		return draft.Lower(name, units.Bytes).AsContext()
	case draft.Time:
		name = "time_counter"
	}
	if strings.HasSuffix(name, "_per_second") {
		return draft.Higher(name, "ops/s").AsContext()
	}
	// Whatever its name, a counter may be a total, which grows with the number of iterations.
	return draft.Metric{Name: name, Unit: draft.NoUnit, Better: schemas.Neither}
}

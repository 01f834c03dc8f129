package harness

import (
	"cmp"
	"slices"
	"strings"

	"benchpub/collect/importer/draft"
	"benchpub/internal/units"
	"benchpub/schemas"
)

type dotNetBenchmark struct {
	DisplayInfo, Namespace, Type, Method, Parameters, FullName string
	// Statistics is null for a benchmark that failed.
	Statistics *struct {
		OriginalValues                  []draft.Number
		Median, Mean, StandardDeviation draft.Number
	}
	Memory       struct{ BytesAllocatedPerOperation draft.Number }
	Measurements []struct {
		IterationMode, IterationStage string
		LaunchIndex                   int
		Operations, Nanoseconds       draft.Number
	}
}

// ReadDotNet reads BenchmarkDotNet's JSON, full or brief.
func ReadDotNet(in *draft.Input) error {
	var results []*dotNetResult
	file := struct {
		HostEnvironmentInfo map[string]any
		Benchmarks          draft.Array[dotNetBenchmark]
	}{Benchmarks: draft.Elements(in, func(b *dotNetBenchmark) error {
		results = append(results, b.result())
		return nil
	})}
	if err := in.JSON(&file); err != nil {
		return err
	}
	run := in.NewRun(DotNetSuite)
	run.Host = dotNetHost(file.HostEnvironmentInfo)
	run.Expect(2 * len(results))
	addDotNet(run, results)
	return nil
}

func dotNetHost(info map[string]any) schemas.Host {
	cpu := info["ProcessorName"]
	if lazy, old := cpu.(map[string]any); old {
		cpu = lazy["Value"]
	}
	count := func(name string) int {
		n, _ := info[name].(float64)
		return int(min(max(n, 0), 1e6))
	}
	return schemas.Host{
		CPU: draft.Text(cpu), Arch: draft.Text(info["Architecture"]), OS: draft.Text(info["OsVersion"]),
		Cores: cmp.Or(count("LogicalCoreCount"), count("ProcessorCount")), PhysicalCores: count("PhysicalCoreCount"),
		Facts: draft.Facts(info, "BenchmarkDotNetVersion", "RuntimeVersion", "ClrVersion", "DotNetCliVersion", "Configuration"),
	}
}

func (b *dotNetBenchmark) result() *dotNetResult {
	name, arguments, _ := strings.Cut(b.FullName, "(")
	r := &dotNetResult{name: cmp.Or(name, dotted(b.Namespace, b.Type, b.Method)), bytes: b.Memory.BytesAllocatedPerOperation.Value()}
	r.params = DotNetParams(b.Parameters, "&", "=")
	for i, p := range r.params {
		if strings.Contains(p.Text(), "(...)") {
			r.params[i].Value = schemas.Scalar(cmp.Or(wholeArgument(arguments, p.Name, r.params), p.Text()))
		}
	}
	// As in "Codec.Pack: Short(LaunchCount=1) [Size=10]". A title in quotes may hold anything.
	_, job, _ := strings.Cut(b.DisplayInfo[strings.Index(b.DisplayInfo, "': ")+1:], ": ")
	job, _, _ = strings.Cut(job, " [")
	r.job, r.settings, _ = strings.Cut(job, "(")
	r.settings = strings.TrimSuffix(r.settings, ")")
	if b.Statistics == nil {
		return r
	}
	rounds, samples := draft.Processes(b.launches())
	switch {
	case len(samples) > 0:
		r.detail = &schemas.Detail{Samples: samples}
	case len(b.Statistics.OriginalValues) > 0:
		rounds = draft.Numbers(b.Statistics.OriginalValues)
	case len(rounds) == 0:
		rounds = schemas.Values{draft.FirstKnown(b.Statistics.Median, b.Statistics.Mean)}
		r.detail = &schemas.Detail{Stddev: b.Statistics.StandardDeviation.Value()}
	}
	r.rounds, r.unit = rounds, "ns"
	return r
}

func dotted(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ".")
}

// wholeArgument finds a value in the full name's list, such as `Path: "a/b", N: 3)`. Elsewhere a long value is shortened.
func wholeArgument(list, name string, all schemas.Params) string {
	_, value, _ := strings.Cut(", "+strings.TrimSuffix(list, ")"), ", "+name+": ")
	for _, p := range all {
		value, _, _ = strings.Cut(value, ", "+p.Name+": ")
	}
	value = strings.TrimSuffix(strings.TrimPrefix(value, `"`), `"`)
	if len(value) > schemas.MaxNameBytes/4 {
		return strings.ToValidUTF8(value[:100], "") + "(...) " + draft.Fingerprint(value)
	}
	return value
}

// DotNetParams reads a list such as "N=10&Text=a&b". Values are not escaped, so
// a part that starts with no name belongs to the value before it.
func DotNetParams(list, separator, equals string) schemas.Params {
	if list == "" {
		return nil
	}
	object := map[string][]string{}
	last := "parameters"
	for part := range strings.SplitSeq(list, separator) {
		name, value, named := strings.Cut(part, equals)
		if named && name != "" && object[name] == nil {
			last, part = name, value
		}
		object[last] = append(object[last], part)
	}
	var params schemas.Params
	for _, name := range draft.Keys(object) {
		params = append(params, schemas.Param{Name: name, Value: schemas.Scalar(strings.Join(object[name], separator))})
	}
	return params
}

// launches groups the final results, free of warm-up and overhead, by process.
func (b *dotNetBenchmark) launches() (launches []schemas.Values) {
	last := -1
	for _, m := range b.Measurements {
		if m.IterationStage != "Result" && m.IterationMode != "Result" {
			continue
		}
		if m.LaunchIndex != last || launches == nil {
			last, launches = m.LaunchIndex, append(launches, nil)
		}
		launches[len(launches)-1] = append(launches[len(launches)-1], m.Nanoseconds.Value()/m.Operations.Value())
	}
	return launches
}

// dotNetResult is a benchmark as any of the tool's files gives it.
type dotNetResult struct {
	name   string
	params schemas.Params
	// job is the job's name, and settings is a list such as "Runtime=.NET 8.0, LaunchCount=1".
	job, settings string
	// rounds is empty for a benchmark that failed.
	rounds schemas.Values
	unit   string
	detail *schemas.Detail
	bytes  float64
	// isMean marks a result of a table, which has no other figure of the time.
	isMean bool
}

// jobLabel leaves out the name of an unnamed job, which is "Job-" and six letters that may change with each process.
func (r *dotNetResult) jobLabel() string {
	letters, isGenerated := strings.CutPrefix(r.job, "Job-")
	if isGenerated && len(letters) == 6 && strings.Trim(letters, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") == "" {
		return cmp.Or(r.settings, "unnamed")
	}
	if r.job == "" || r.settings == "" {
		return cmp.Or(r.job, r.settings, "unnamed")
	}
	return r.job + "(" + r.settings + ")"
}

// addDotNet stores results. A job's name changes with each runtime, so it is a parameter only where it tells results apart.
func addDotNet(run *draft.Run, results []*dotNetResult) {
	first, several := map[[2]string]string{}, map[[2]string]bool{}
	if slices.ContainsFunc(results, func(r *dotNetResult) bool { return r.job != results[0].job || r.settings != results[0].settings }) {
		for _, r := range results {
			key, label := [2]string{r.name, r.params.Key()}, r.jobLabel()
			if other, seen := first[key]; !seen {
				first[key] = label
			} else if other != label {
				several[key] = true
			}
		}
	}
	for i, r := range results {
		c := run.Case(r.name, r.params)
		if len(several) > 0 && several[[2]string{r.name, r.params.Key()}] {
			c = c.With("job", r.jobLabel())
		}
		r.add(c.Distinct(draft.Time))
		results[i] = nil
	}
}

func (r *dotNetResult) add(c draft.Case) {
	if len(r.rounds) == 0 {
		c.Fail(draft.Lower(draft.Time, units.Seconds), schemas.StatusFailed, "BenchmarkDotNet has no statistics for it: see its log")
		return
	}
	c.Add(draft.Lower(draft.Time, r.unit), r.detail, r.rounds...)
	if r.isMean {
		c.Add(draft.Lower("mean", r.unit).AsContext(), nil, r.rounds...)
	}
	// Exact, since it is the only count of allocation here, and must be able to regress from zero.
	c.Optional(draft.Lower("bytes_per_op", units.Bytes).AsExact(), r.bytes)
}

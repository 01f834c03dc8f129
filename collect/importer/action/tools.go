package action

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"

	"benchpub/collect/importer/draft"
	"benchpub/collect/importer/gobench"
	"benchpub/collect/importer/harness"
	"benchpub/collect/importer/rust"
	"benchpub/schemas"
)

// addBenches stores an entry's results and returns their suite. They get the
// names that their tool's own reader gives, so that later imports continue the series.
func addBenches(c draft.Case, tool string, benches []bench) (suite string) {
	switch tool {
	case "go":
		addGo(c, benches)
		return gobench.Suite
	case "googlecpp":
		addGoogle(c, benches)
		return harness.GoogleSuite
	}
	suite = cmp.Or(tool, customSuite)
	seen := namesakes{}
	for _, b := range benches {
		c.Name, c.Params = b.Name, nil
		metric := b.metric("")
		switch tool {
		case "cargo", "criterion":
			suite, metric = rust.Suite, rust.Metric(b.Unit)
		case "jmh":
			c.Name, c.Params = b.jmhCase()
		case "benchmarkdotnet":
			name, arguments, _ := strings.Cut(b.Name, "(")
			arguments = strings.ReplaceAll(strings.TrimSuffix(arguments, ")"), `"`, "")
			c.Name, c.Params = name, harness.DotNetParams(arguments, ", ", ": ")
		case "customSmallerIsBetter":
			suite, metric = customSuite, b.metric(schemas.Lower)
		case "customBiggerIsBetter":
			suite, metric = customSuite, b.metric(schemas.Higher)
		}
		if suite == customSuite {
			c = seen.caseOf(c, &b, metric)
		} else { // these tools report each benchmark once
			c = c.Distinct(metric.Name)
		}
		b.add(c, metric)
	}
	return suite
}

// jmhCase splits a name such as `a.B.run ( {"size":"10"} )`.
func (b bench) jmhCase() (string, schemas.Params) {
	var own map[string]any
	name, rest, found := strings.Cut(b.Name, " ( ")
	if found && json.Unmarshal([]byte(strings.TrimSuffix(rest, " )")), &own) != nil {
		name, own = b.Name, nil
	}
	threads, _ := strconv.ParseInt(b.extra("threads:"), 10, 32)
	return name, harness.JMHParams(own, threads)
}

// addGoogle leaves out the aggregates, which the action stores as if they were benchmarks.
func addGoogle(c draft.Case, benches []bench) {
	g := harness.NewGoogle(c)
	for _, b := range benches {
		iterations, _ := strconv.ParseFloat(b.extra("iterations:"), 64)
		_ = g.Add(&harness.GoogleRow{Name: b.Name, Iterations: draft.Known(iterations), RealTime: b.Value, TimeUnit: b.Unit})
	}
	g.Close()
}

// addGo reads a result line as the action stores it: once with all its figures
// in the unit, and, in newer versions, once more for each as "NAME - UNIT".
func addGo(c draft.Case, benches []bench) {
	whole, procs := map[string]bool{}, map[string]map[string]bool{}
	for _, b := range benches {
		name := strings.TrimSuffix(b.Name, " - "+b.Unit)
		whole[name] = whole[name] || len(strings.Fields(b.Unit)) > 1
		if procs[name] == nil {
			procs[name] = map[string]bool{}
		}
		procs[name][b.procs()] = true
	}
	for _, b := range benches {
		name := strings.TrimSuffix(b.Name, " - "+b.Unit)
		fields := append([]string{b.Value.Text()}, strings.Fields(b.Unit)...)
		if whole[name] && len(fields) <= 2 {
			continue
		}
		c.Name, c.Params = name, nil
		if bare, pkg, found := strings.Cut(name, " ("); found {
			c.Name, c.Params = bare, c.Params.With("pkg", strings.TrimSuffix(pkg, ")"))
		}
		if len(procs[name]) > 1 {
			c = c.With("cpu", schemas.Scalar(b.procs()))
		}
		for ; len(fields) >= 2; fields = fields[2:] {
			value, err := strconv.ParseFloat(fields[0], 64)
			if err != nil {
				value = schemas.Missing()
			}
			metric := gobench.MetricOf(fields[1])
			metric.Context = metric.Name == draft.Throughput
			c.Add(metric.Metric, nil, metric.Convert(value))
		}
	}
}

func (b bench) procs() string {
	if before, found := strings.CutSuffix(draft.Text(b.Extra), " procs"); found {
		return before[strings.LastIndexByte(before, '\n')+1:]
	}
	return "1"
}

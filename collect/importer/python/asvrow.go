package python

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"benchpub/collect/importer/draft"
	"benchpub/schemas"
)

// asvRow is one benchmark. It has a result for each combination of its parameters, the last of which varies fastest.
type asvRow struct {
	results []any
	params  [][]string
	// version is a hash of the benchmark's code.
	version string
}

// cells finds a benchmark's result, params and version, any of which may be absent.
func (f *asvFile) cells(name string, isLayout1 bool) (cells [3]jsontext.Value, err error) {
	value := f.Results[name]
	switch {
	case isLayout1 && value.Kind() == '{':
		var members map[string]jsontext.Value
		err = json.Unmarshal(value, &members, jsontext.AllowInvalidUTF8(true))
		cells[0], cells[1] = members["result"], members["params"]
	case isLayout1:
		cells[0] = value
	default:
		var all []jsontext.Value
		err = json.Unmarshal(value, &all, jsontext.AllowInvalidUTF8(true))
		for i, column := range [...]string{"result", "params", "version"} {
			if at := slices.Index(f.Columns, column); at >= 0 && at < len(all) {
				cells[i] = all[at]
			}
		}
	}
	if kind := cells[0].Kind(); kind == '0' || kind == '"' {
		cells[0] = slices.Concat([]byte("["), cells[0], []byte("]"))
	}
	return cells, err
}

func (f *asvFile) row(name string, isLayout1 bool) (asvRow, error) {
	row := asvRow{version: f.Hashes[name]}
	cells, err := f.cells(name, isLayout1)
	for i, into := range [...]any{&row.results, &row.params, &row.version} {
		if err == nil && cells[i] != nil {
			err = json.Unmarshal(cells[i], into, jsontext.AllowInvalidUTF8(true))
		}
	}
	if err != nil {
		return row, errors.New("its result, params or version is not as asv writes it")
	}
	combinations := 1.0
	for _, values := range row.params {
		combinations *= float64(len(values))
	}
	const most = 1e4
	if row.results == nil && combinations <= most { // all failed
		row.results = make([]any, int(combinations))
	}
	if float64(len(row.results)) != combinations {
		return row, fmt.Errorf("it has %d results for %.0f combinations of parameters", len(row.results), combinations)
	}
	return row, nil
}

func (r asvRow) add(run *draft.Run, benchmark string, metric draft.Metric) {
	for i, result := range r.results {
		c := run.Case(benchmark+r.arguments(i), nil).Distinct(metric.Name)
		if r.version != "" {
			run.Manifest.Cases = slices.Grow(run.Manifest.Cases, cap(run.Records)-len(run.Records))
			run.Manifest.Cases = append(run.Manifest.Cases, schemas.Case{Name: c.Name, WorkloadHash: r.version})
		}
		switch value := result.(type) {
		case float64:
			c.Add(metric, nil, value)
		case nil:
			c.Fail(metric, schemas.StatusFailed, "it failed or timed out")
		case string:
			c.Fail(metric, schemas.StatusSkipped, "it was skipped")
		default:
			c.Add(metric, nil, math.NaN())
		}
	}
}

// arguments spells a combination as asv compare does. The parameters' names are in another
// file, and only for the latest commit, so a benchmark would not keep its identity by them.
func (r asvRow) arguments(combination int) string {
	if len(r.params) == 0 {
		return ""
	}
	values := make([]string, len(r.params))
	for i, choices := range slices.Backward(r.params) {
		values[i], combination = choices[combination%len(choices)], combination/len(choices)
	}
	return "(" + strings.Join(values, ", ") + ")"
}

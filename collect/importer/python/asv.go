package python

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"benchpub/collect/importer/draft"
	"benchpub/internal/textfile"
	"benchpub/internal/units"
	"benchpub/schemas"
)

// asvFile holds what one machine measured at one commit, in one environment.
type asvFile struct {
	Version     any            `json:"version"`
	Commit      string         `json:"commit_hash"`
	CommitTime  draft.Number   `json:"date"`
	Environment string         `json:"env_name"`
	Machine     map[string]any `json:"params"`
	// Each of Results is an array of the cells that Columns names, less any nulls at its end.
	Columns []string                  `json:"result_columns"`
	Results map[string]jsontext.Value `json:"results"`
}

// asvCatalogue is benchmarks.json, which describes the benchmarks of the latest commit.
type asvCatalogue struct {
	Version    any `json:"version"`
	Benchmarks map[string]struct {
		Type string `json:"type"`
		Unit string `json:"unit"`
	} `json:",embed"`
}

// IsASVFolder reports whether a folder is asv's results, the one above it, or that of one machine.
func IsASVFolder(folder string) bool { return len(asvFiles(folder)) > 0 }

func asvFiles(folder string) (files []string) {
	for _, pattern := range []string{"machine.json", "*/machine.json", "results/*/machine.json"} {
		machines, _ := fs.Glob(os.DirFS(folder), pattern)
		for _, machine := range machines {
			dir := filepath.Join(folder, path.Dir(machine))
			names, _ := fs.Glob(os.DirFS(dir), "*-*.json") // COMMIT-ENVIRONMENT.json
			for _, name := range names {
				files = append(files, filepath.Join(dir, name))
			}
		}
	}
	return files
}

// ReadASVFolder reads each file of results as a run. One that cannot be read is reported, and the rest are kept.
func ReadASVFolder(in *draft.Input) error {
	var catalogue *asvCatalogue
	for _, file := range asvFiles(in.Path) {
		if catalogue == nil {
			catalogue = catalogueBeside(file)
		}
		one := &draft.Input{Name: file}
		data, err := textfile.ReadFile(file)
		if err == nil {
			err = readASV(one, data, catalogue)
		}
		if err != nil {
			in.NewRun("").Fault(err.Error())
			continue
		}
		one.Runs[0].Close()
		in.Runs = append(in.Runs, one.Runs...)
	}
	return nil
}

// ReadASV reads one file of asv's results.
func ReadASV(in *draft.Input) error {
	data, err := in.Document()
	if err != nil {
		return err
	}
	return readASV(in, data, catalogueBeside(in.Path))
}

// catalogueBeside is empty for a file that was copied out of its folder. Only the units of track_ benchmarks are then lost.
func catalogueBeside(file string) *asvCatalogue {
	var catalogue asvCatalogue
	if file == "" || draft.ReadJSON(filepath.Join(filepath.Dir(file), "..", "benchmarks.json"), &catalogue) != nil {
		return &asvCatalogue{}
	}
	return &catalogue
}

// asvSkipped stands for NaN, by which asv tells a benchmark that it skipped from the null of one that failed.
const asvSkipped = `"NaN"`

func readASV(in *draft.Input, data []byte, catalogue *asvCatalogue) error {
	var file asvFile
	if err := draft.DecodeJSON(in.Name, 1, draft.ReplaceNonFinite(data, asvSkipped), &file); err != nil {
		return err
	}
	switch version := draft.Text(file.Version); version {
	case "2":
	case "1":
		return in.Wrap(errors.New("it is in the layout of asv before 0.5: run asv update"))
	default:
		return in.UnknownLayout("asv", cmp.Or(version, "0"))
	}
	run := in.NewRun("asv")
	file.describe(run)
	for _, name := range draft.Keys(file.Results) {
		row, err := file.row(name)
		if err != nil {
			return in.Wrap(fmt.Errorf("results/%.200s: %w", name, err))
		}
		row.add(run, name, catalogue.metric(name))
	}
	return nil
}

func (f *asvFile) describe(run *draft.Run) {
	m := &run.Manifest
	// asv often measures old commits long afterwards, so a run takes its commit's time.
	m.StartedAt = f.CommitTime.Epoch(time.Millisecond)
	m.Origin = schemas.Origin{Commit: f.Commit, CommitTime: m.StartedAt}
	// An existing environment is named after the path of its interpreter.
	if !strings.HasPrefix(f.Environment, "existing") {
		m.Key = f.Environment
	}
	cores, _ := draft.Scalar(draft.Text(f.Machine["num_cpu"])).(float64)
	system, _, _ := strings.Cut(draft.Text(f.Machine["os"]), " ")
	run.Host = schemas.Host{CPU: draft.Text(f.Machine["cpu"]), Arch: draft.Text(f.Machine["arch"]), OS: system}
	run.Host.Cores = int(min(max(cores, 0), 1e6))
}

// metric goes by a benchmark's type, which is also how its function's name starts.
func (c *asvCatalogue) metric(name string) draft.Metric {
	known := c.Benchmarks[name]
	function := name[strings.LastIndexByte(name, '.')+1:]
	switch kind := strings.ToLower(cmp.Or(known.Type, function)); {
	case strings.HasPrefix(kind, "time"):
		return draft.Lower(draft.Time, units.Seconds)
	case strings.HasPrefix(kind, "peakmem"):
		return draft.Lower("peak_memory", units.Bytes)
	case strings.HasPrefix(kind, "mem"):
		return draft.Lower("memory", units.Bytes)
	}
	metric := draft.Guess(function, known.Unit)
	metric.Name = "value"
	return metric
}

// asvRow is one benchmark. It has a result for each combination of its parameters, the last of which varies fastest.
type asvRow struct {
	results []any
	params  [][]string
	// version is a hash of the benchmark's code.
	version string
}

func (f *asvFile) row(name string) (row asvRow, err error) {
	var cells []jsontext.Value
	if json.Unmarshal(f.Results[name], &cells, jsontext.AllowInvalidUTF8(true)) != nil {
		return row, errors.New("it is no array")
	}
	for column, into := range map[string]any{"result": &row.results, "params": &row.params, "version": &row.version} {
		at := slices.Index(f.Columns, column)
		if at >= 0 && at < len(cells) && json.Unmarshal(cells[at], into, jsontext.AllowInvalidUTF8(true)) != nil {
			return row, errors.New("its result, params or version is not as asv writes it")
		}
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

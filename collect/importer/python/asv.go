package python

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"benchpub/collect/importer/draft"
	"benchpub/internal/scrub"
	"benchpub/internal/textfile"
	"benchpub/internal/units"
	"benchpub/schemas"
)

// asvFile holds what one machine measured at one commit, in one environment.
type asvFile struct {
	Version      any            `json:"version"`
	Commit       string         `json:"commit_hash"`
	CommitTime   draft.Number   `json:"date"`
	Environment  string         `json:"env_name"`
	Python       string         `json:"python"`
	Requirements map[string]any `json:"requirements"`
	Variables    map[string]any `json:"env_vars"`
	Machine      map[string]any `json:"params"`
	// Each of Results is an array of the cells that Columns names, less any nulls at its end.
	Columns []string                  `json:"result_columns"`
	Results map[string]jsontext.Value `json:"results"`
	// Hashes is in layout 1, from before asv 0.5, whose oldest files also lack Environment.
	Hashes map[string]string `json:"benchmark_version"`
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
	var faults []string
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
			faults = append(faults, err.Error())
			continue
		}
		if run := one.Runs[0]; len(run.Records) > 0 {
			run.Close()
			in.Runs = append(in.Runs, run)
		}
	}
	if len(in.Runs) == 0 {
		in.NewRun("asv")
	}
	for _, fault := range faults {
		in.Runs[0].Fault(fault)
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
	version := draft.Text(file.Version)
	if version != "1" && version != "2" {
		return in.UnknownLayout("asv", cmp.Or(version, "0"))
	}
	run := in.NewRun("asv")
	file.describe(run)
	names := draft.Keys(file.Results)
	for i, name := range names {
		in.Progress(i, len(names))
		row, err := file.row(name, version == "1")
		if err != nil {
			return in.Wrap(fmt.Errorf("results/%.200s: %w", name, err))
		}
		delete(file.Results, name)
		row.add(run, name, catalogue.metric(name))
	}
	return nil
}

func (f *asvFile) describe(run *draft.Run) {
	m := &run.Manifest
	// asv often measures old commits long afterwards, so a run takes its commit's time.
	m.StartedAt = f.CommitTime.Epoch(time.Millisecond)
	m.Origin = schemas.Origin{Commit: f.Commit, CommitTime: m.StartedAt}
	m.Key = f.key()
	cores, _ := schemas.Scalar(draft.Text(f.Machine["num_cpu"])).(float64)
	system, _, _ := strings.Cut(draft.Text(f.Machine["os"]), " ")
	run.Host = schemas.Host{CPU: draft.Text(f.Machine["cpu"]), Arch: draft.Text(f.Machine["arch"]), OS: system}
	run.Host.Cores = int(min(max(cores, 0), 1e6))
}

// key keeps the histories of environments apart. asv names one after its type, its Python, and its requirements and variables.
func (f *asvFile) key() string {
	name := f.Environment
	var requirements string
	for _, requirement := range draft.Keys(f.Requirements) {
		requirements += "-" + requirement + draft.Text(f.Requirements[requirement])
	}
	if name == "" && f.Python != "" {
		name = "py" + f.Python + requirements
	}
	// An existing environment is named after the path of its interpreter.
	if strings.HasPrefix(name, "existing") || strings.ContainsAny(f.Python, `/\`) {
		return ""
	}
	// A variable's value, or a requirement that is an address, may be a secret.
	if len(f.Variables) > 0 || strings.ContainsAny(requirements, `:@/\`) {
		return "py" + f.Python + " " + scrub.Value("secret", name)
	}
	return name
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

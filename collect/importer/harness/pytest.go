package harness

import (
	"cmp"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"benchpub/collect/importer/draft"
	"benchpub/internal/scrub"
	"benchpub/internal/units"
	"benchpub/schemas"
)

type pytestFile struct {
	Machine map[string]any `json:"machine_info"`
	Commit  struct {
		ID     string `json:"id"`
		Time   string `json:"time"`
		Branch string `json:"branch"`
		Dirty  bool   `json:"dirty"`
	} `json:"commit_info"`
	Benchmarks draft.Array[pytestBenchmark] `json:"benchmarks"`
	Datetime   string                       `json:"datetime"`
}

type pytestBenchmark struct {
	Name     string         `json:"name"`
	FullName string         `json:"fullname"`
	Params   map[string]any `json:"params"`
	Stats    pytestStats    `json:"stats"`
}

// name withholds any secret among the parameters, whose values pytest writes into it.
func (b *pytestBenchmark) name() string {
	name := cmp.Or(b.FullName, b.Name)
	for _, parameter := range draft.Keys(b.Params) {
		name = hideInID(name, parameter, draft.Text(b.Params[parameter]))
	}
	return name
}

// hideInID leaves alone the file and function before the bracket.
func hideInID(name, parameter, value string) string {
	id := strings.IndexByte(name, '[') + 1
	if id == 0 {
		return name
	}
	return name[:id] + scrub.InName(name[id:], parameter, value)
}

type pytestStats struct {
	Min    draft.Number `json:"min"`
	Mean   draft.Number `json:"mean"`
	Median draft.Number `json:"median"`
	Stddev draft.Number `json:"stddev"`
	Ops    draft.Number `json:"ops"`
	Rounds draft.Number `json:"rounds"`
	Data   pytestData   `json:"data"`
}

// pytestData holds the timed calls. People trim the long array, leaving a note in it.
type pytestData schemas.Values

func (d *pytestData) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	array, err := dec.ReadValue()
	if err != nil || json.Unmarshal(array, (*schemas.Values)(d)) == nil {
		return err
	}
	var items []any
	*d, err = nil, json.Unmarshal(array, &items)
	for _, item := range items {
		if seconds, isNumber := item.(float64); isNumber {
			*d = append(*d, seconds)
		}
	}
	return err
}

// ReadPytest reads pytest-benchmark's JSON.
func ReadPytest(in *draft.Input) error {
	run := in.NewRun(PytestSuite)
	file := pytestFile{Benchmarks: draft.Elements(in, func(b *pytestBenchmark) error {
		b.Stats.add(run.Case(b.name(), nil).Distinct(draft.Time))
		return nil
	})}
	err := in.JSON(&file)
	file.describe(run)
	return err
}

func (s *pytestStats) add(c draft.Case) {
	calls := schemas.Values(s.Data)
	rounds := draft.Stretches(calls)
	if len(calls) == 0 || int64(len(calls)) < s.Rounds.Int() {
		rounds = []float64{draft.FirstKnown(s.Median, s.Mean)}
	}
	detail := &schemas.Detail{Calls: s.Rounds.Int(), Stddev: s.Stddev.Value(), Samples: calls}
	c.Add(draft.Lower(draft.Time, units.Seconds), detail, rounds...)
	c.Optional(draft.Lower("mean", units.Seconds).AsContext(), s.Mean.Value())
	c.Optional(draft.Lower("min", units.Seconds).AsContext(), s.Min.Value())
	c.Optional(draft.Higher(draft.Throughput, "iter/s").AsContext(), s.Ops.Value())
}

func (f *pytestFile) describe(run *draft.Run) {
	run.Manifest.StartedAt = draft.ParseTime(f.Datetime)
	cpu, _ := f.Machine["cpu"].(map[string]any)
	run.Host = schemas.Host{
		CPU: cmp.Or(draft.Text(cpu["brand_raw"]), draft.Text(cpu["brand"])), Arch: draft.Text(f.Machine["machine"]),
		OS: draft.Text(f.Machine["system"]), Kernel: draft.Text(f.Machine["release"]),
		Facts: draft.Facts(f.Machine, "python_implementation", "python_version", "python_compiler"),
	}
	if cores, known := cpu["count"].(float64); known && cores > 0 && cores < 1e6 {
		run.Host.Cores = int(cores)
	}
	// Outside a repository the id is a word such as "unversioned", and off a branch that is "(detached head)".
	if commit := f.Commit; commit.ID != "" && strings.Trim(commit.ID, "0123456789abcdef") == "" {
		run.Manifest.Origin = schemas.Origin{Commit: commit.ID, CommitTime: draft.ParseTime(commit.Time), Dirty: commit.Dirty}
		if !strings.HasPrefix(commit.Branch, "(") {
			run.Manifest.Branch = commit.Branch
		}
	}
}

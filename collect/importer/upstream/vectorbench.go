package upstream

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"benchpub/collect/importer/draft"
	"benchpub/collect/vector/best"
	"benchpub/internal/textfile"
	"benchpub/internal/units"
	"benchpub/schemas"
)

const (
	vectorSuite    = "vector"
	vectorRecords  = "records.jsonl"
	vectorManifest = "run-manifest.json"
)

// IsVectorBench reports whether a folder is a run of vector-bench.
func IsVectorBench(folder string) bool {
	_, err := os.Stat(filepath.Join(folder, vectorManifest))
	return err == nil
}

// ReadVectorBench reads vector-bench's records, or their folder, with the manifest that lies beside or above them.
func ReadVectorBench(in *draft.Input) error {
	run := in.NewRun(vectorSuite)
	folder := filepath.Dir(in.Path)
	if in.Text == nil {
		folder = in.Path
		file, err := openVectorRecords(folder)
		if err != nil {
			return err
		}
		defer file.Close()
		in.Text, run.File = textfile.Decode(file), file.Name()
	} else if !IsVectorBench(folder) {
		folder = filepath.Join(folder, "..")
	}
	v := &vectorReader{run: run, phases: map[[3]string]string{}}
	if in.Path == "" || !IsVectorBench(folder) {
		run.Warnings = append(run.Warnings,
			fmt.Sprintf("%s has no %s beside it, so its machine and settings are not known", in.Name, vectorManifest))
	} else if err := draft.ReadJSON(filepath.Join(folder, vectorManifest), &v.manifest); err != nil {
		return err
	}
	record := vectorRecord{}
	err := in.EachLine(func(line draft.Line) {
		clear(record)
		switch err := draft.DecodeJSON(run.File, line.Number, line.Text, &record); {
		case err == nil:
			v.add(record, line.Number)
		case line.Unended && !jsontext.Value(line.Text).IsValid():
			run.CutShort(line.Number, "its last line is torn")
		default:
			run.Fault(err.Error())
		}
	})
	v.manifest.describe(run)
	rankByRecall(run, "ef_search", "m", "ef_construction", "build_mode")
	return err
}

func openVectorRecords(folder string) (*os.File, error) {
	file, err := os.Open(filepath.Join(folder, vectorRecords))
	if below, _ := fs.Glob(os.DirFS(folder), "*/"+vectorRecords); errors.Is(err, fs.ErrNotExist) && len(below) == 1 {
		return os.Open(filepath.Join(folder, below[0]))
	}
	return file, err
}

// rankByRecall draws and ranks what these benchmarks are run for: the trade of recall against speed.
func rankByRecall(run *draft.Run, along string, across ...string) {
	for _, record := range best.AtRecalls(run.Records, []float64{0.90, 0.95, 0.99}, append(across, along, "storage_engine")...) {
		run.Add(record)
	}
	run.Manifest.Leaderboard = best.Leaderboard()
	run.Manifest.Views = []schemas.View{{
		Kind: schemas.ViewScatter, Title: "Recall against QPS", Cases: []string{best.Case},
		Metric: best.QPS, XMetric: best.Recall, Along: along, Across: across, Frontier: true, LogY: true,
	}}
}

// vectorRecord is a flat object, most of whose members any one phase leaves out.
type vectorRecord map[string]any

// figure is a number's place in a record of the file, and the metric that it becomes.
type figure struct {
	member string
	metric draft.Metric
}

// Recall is exact: the same index gives the same answers, so one value can be held to its budget.
func recallMetric() draft.Metric { return draft.Higher(best.Recall, units.Ratio).AsExact() }
func qpsMetric() draft.Metric    { return draft.Higher(best.QPS, "queries/s") }

func queryFigures() []figure {
	return []figure{
		{"recall_at_k", recallMetric()},
		{"qps", qpsMetric()},
		{"latency_p50_ms", draft.Lower("latency_p50", "ms").AsContext()},
		{"latency_p95_ms", draft.Lower("latency_p95", "ms").AsContext()},
		{"latency_p99_ms", draft.Lower("latency_p99", "ms").AsContext()},
		{"scaling_efficiency", draft.Higher("efficiency", units.Ratio).AsContext()},
	}
}

func buildFigures() []figure {
	return []figure{
		{"build_wall_s", draft.Lower("build_time", units.Seconds)},
		{"index_wall_s", draft.Lower("index_time", units.Seconds).AsContext()},
		{"ingest_wall_s", draft.Lower("ingest_time", units.Seconds).AsContext()},
		{"ingest_rows_per_s", draft.Higher("ingest_rate", "rows/s").AsContext()},
		{"peak_rss_bytes", draft.Lower("peak_memory", units.Bytes).AsContext()},
		{"index_bytes", draft.Lower("index_size", units.Bytes)},
		{"table_bytes", draft.Lower("table_size", units.Bytes).AsContext()},
	}
}

type vectorReader struct {
	run      *draft.Run
	manifest vectorManifestFile
	// engine is that of the record before.
	engine string
	// phases has the phase that first gave each figure of a build. Its two phases repeat figures, which are not rounds.
	phases map[[3]string]string
}

func (v *vectorReader) add(r vectorRecord, line int) {
	run := v.run
	engine, phase := draft.Text(r["engine"]), draft.Text(r["phase"])
	if engine == "" || phase == "" {
		run.Faultf(line, "the record names no engine or no phase")
		return
	}
	extra, _ := r["extra"].(map[string]any)
	r["scaling_efficiency"], r["iterative_scan"] = extra["scaling_efficiency"], extra["iterative_scan"]
	if engine != v.engine {
		v.engine = run.AddTarget(v.manifest.target(engine, r))
	}
	c := draft.Case{Run: run, Target: engine, Name: phase}
	settings, figures := querySettings, queryFigures()
	isBuild := phase == "ingest" || phase == "index_build"
	if isBuild {
		c.Name, settings, figures = "build", buildSettings, buildFigures()
		r.includeLoad(extra["separable_build"] == true)
	}
	c.Params = r.params(settings)
	for _, f := range figures {
		value, isNumber := r[f.member].(float64)
		// A size that could not be read is zero.
		if !isNumber || value == 0 && f.metric.Unit == units.Bytes || isBuild && !v.isFirstPhase(c, f.member, phase) {
			continue
		}
		if r["vector_index_used"] == false {
			c.Fail(f.metric, schemas.StatusInvalid, "the engine scanned the table instead of using its index", value)
		} else {
			c.Add(f.metric, nil, value)
		}
	}
}

func (v *vectorReader) isFirstPhase(c draft.Case, member, phase string) bool {
	cell := [3]string{c.Target, c.Params.Key(), member}
	v.phases[cell] = cmp.Or(v.phases[cell], phase)
	return v.phases[cell] == phase
}

// The members that are parameters, in the order of their names.
var (
	buildSettings = []string{"build_mode", "dataset", "ef_construction", "m", "resource_pass", "storage_engine"}
	querySettings = []string{
		"build_mode", "churn_fraction", "clients", "dataset", "ef_construction", "ef_search", "iterative_scan", "k", "m",
		"resource_pass", "selectivity", "storage_engine",
	}
)

func (r vectorRecord) params(names []string) schemas.Params {
	params := make(schemas.Params, 0, 16)
	for _, name := range names {
		if value := draft.Value(r[name]); value != "" {
			params = append(params, schemas.Param{Name: name, Value: value})
		}
	}
	return slices.Clone(params)
}

// includeLoad makes a bulk build's time include its load, as an incremental one's does.
func (r vectorRecord) includeLoad(separable bool) {
	build, built := r["build_wall_s"].(float64)
	if ingest, loaded := r["ingest_wall_s"].(float64); built && loaded && (separable || r["build_mode"] == "post") {
		r["index_wall_s"], r["build_wall_s"] = build, build+ingest
	}
}

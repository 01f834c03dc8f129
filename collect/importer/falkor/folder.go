package falkor

import (
	"cmp"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"benchpub/collect/importer/draft"
	"benchpub/internal/textfile"
	"benchpub/schemas"
)

const metricsFile = "metrics.prom"

// IsFolder reports whether a folder holds one engine's results, or a folder of them for each engine.
func IsFolder(folder string) bool { return len(findMetrics(folder)) > 0 }

func findMetrics(folder string) []string {
	own, _ := fs.Glob(os.DirFS(folder), metricsFile)
	below, _ := fs.Glob(os.DirFS(folder), "*/"+metricsFile)
	return append(own, below...)
}

type meta struct {
	Vendor    string       `json:"vendor"`
	Label     string       `json:"target_label"`
	Version   string       `json:"engine_version"`
	Dataset   string       `json:"dataset"`
	Parallel  draft.Number `json:"parallel"`
	Rate      draft.Number `json:"mps"`
	Simulated draft.Number `json:"simulate_ms"`
	StartedAt draft.Number `json:"started_at_epoch_secs"`
	Elapsed   draft.Number `json:"elapsed_ms"`
}

// ReadFolder reads each meta.json and metrics.prom as one target.
func ReadFolder(in *draft.Input) error {
	run := in.NewRun(suite)
	for _, found := range findMetrics(in.Path) {
		path := filepath.Join(in.Path, found)
		var about meta
		if err := draft.ReadJSON(filepath.Join(filepath.Dir(path), "meta.json"), &about); err != nil {
			return err
		}
		metrics, err := readMetrics(path)
		if err != nil {
			return err
		}
		about.add(run, filepath.Dir(found), metrics)
	}
	return nil
}

func (about meta) add(run *draft.Run, folder string, all metrics) {
	t := target(about.Vendor, about.Version)
	t.Label = cmp.Or(about.Label, t.Label)
	if slices.Contains(run.Manifest.Labels(), t.Label) {
		t.Label = folder
	}
	if run.Manifest.StartedAt.IsZero() {
		run.Manifest.StartedAt = about.StartedAt.Epoch(time.Second)
	}
	if about.Simulated.Known {
		run.Finding("simulated", "The requests to "+t.Label+" were simulated by sleeping, so its figures say nothing of the engine.")
	}
	c := draft.Case{Run: run, Target: run.AddTarget(t), Params: mixedParams(about.Parallel, about.Rate, draft.Number{})}
	if about.Dataset != "" {
		c = c.With("dataset", about.Dataset)
	}
	m := all.mixed(t.Engine + "_")
	clear(all)
	run.Expect(len(m.queries) + 8)
	m.throughput = float64(m.successes) / about.Elapsed.Value() * 1e3
	if !(m.p50 > 0) && m.errors == 0 {
		c.Name = mixedCase
		c.Fail(draft.Lower("latency_p50", "s"), schemas.StatusFailed, "its metrics hold no request")
	}
	m.add(c)
}

// metrics holds the samples of Prometheus text by metric name.
type metrics map[string][]sample

type sample struct {
	// labels is the text from the opening brace.
	labels string
	value  float64
}

func (s sample) label(wanted string) (text string) {
	skipLabels(s.labels, func(name, quoted string) {
		if name == wanted {
			text, _ = strconv.Unquote(quoted)
		}
	})
	return text
}

func (all metrics) value(name string) float64 {
	if len(all[name]) == 0 {
		return 0
	}
	return all[name][0].value
}

func (all metrics) mixed(prefix string) *mixed {
	const successes = "response_time_success_histogram"
	latency := func(percent int) float64 {
		if micros := all.value(fmt.Sprintf("%slatency_p%d_us", prefix, percent)); micros > 0 {
			return micros / 1e6
		}
		return bucketOf(all[prefix+successes+"_bucket"], float64(percent)/100*all.value(prefix+successes+"_count"))
	}
	count := func(name string) int64 { return int64(min(max(all.value(prefix+name+"_count"), 0), 1<<53)) }
	m := &mixed{
		p50: latency(50), p95: latency(95), p99: latency(99), successes: count(successes), errors: count("response_time_error_histogram"),
		memory: cmp.Or(all.value(prefix+"graph_memory_usage_mb")*1e6,
			all.value(prefix+"storage_memory_tracked_bytes"), all.value(prefix+"jvm_heap_used_bytes")),
		queries: map[string]*latencies{},
	}
	for _, s := range all[prefix+"query_latency_pct_us"] {
		name := s.label("query")
		percent, _ := strconv.Atoi(s.label("pct"))
		if at := slices.Index(percentiles[:], percent); at >= 0 && name != "" {
			if m.queries[name] == nil {
				m.queries[name] = &latencies{}
			}
			m.queries[name][at] = s.value / 1e6
		}
	}
	m.timeouts = map[string]draft.Number{}
	for _, s := range all[prefix+"query_timeout_rate_pct"] {
		m.timeouts[s.label("query")] = draft.Known(s.value)
	}
	return m
}

// bucketOf returns the upper edge of the histogram bucket that holds the given rank.
func bucketOf(buckets []sample, rank float64) float64 {
	for _, bucket := range buckets {
		if edge, err := strconv.ParseFloat(bucket.label("le"), 64); err == nil && rank > 0 && bucket.value >= rank && !math.IsInf(edge, 0) {
			return edge
		}
	}
	return schemas.Missing()
}

// readMetrics reads lines such as `name{label="text"} 1.5`.
func readMetrics(path string) (metrics, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	all, lines := metrics{}, textfile.NewLines(textfile.Decode(file))
	for lines.Scan() {
		line := strings.TrimSpace(lines.Text())
		if line == "" || line[0] == '#' {
			continue
		}
		end := max(strings.IndexAny(line, "{ \t"), 0)
		rest := skipLabels(line[end:], func(string, string) {})
		figure, _, _ := strings.Cut(strings.TrimSpace(rest), " ")
		value, err := strconv.ParseFloat(figure, 64)
		if err != nil || end == 0 {
			return nil, fmt.Errorf("%s:%d: cannot read %.100q as a Prometheus sample", path, lines.Number, line)
		}
		if !math.IsNaN(value) {
			all[line[:end]] = append(all[line[:end]], sample{strings.Clone(line[end : len(line)-len(rest)]), value})
		}
	}
	return all, (&draft.Input{Name: path}).Wrap(lines.Err())
}

// skipLabels passes on each label, and returns the text after them. That is empty if they cannot be read.
func skipLabels(text string, visit func(name, quoted string)) (rest string) {
	rest, found := strings.CutPrefix(text, "{")
	for found {
		rest = strings.TrimLeft(rest, ", ")
		if strings.HasPrefix(rest, "}") {
			return rest[1:]
		}
		name, after, _ := strings.Cut(rest, "=")
		quoted, err := strconv.QuotedPrefix(after)
		if err != nil {
			return ""
		}
		visit(name, quoted)
		rest = after[len(quoted):]
	}
	return text
}

// Package falkor reads what FalkorDB's benchmark tool writes: synthetic reports,
// dashboard summaries and results folders.
package falkor

import (
	"cmp"
	"fmt"
	"maps"
	"time"

	"benchpub/collect/importer/draft"
	"benchpub/internal/units"
	"benchpub/schemas"
)

const suite = "graph"

type syntheticReport struct {
	Version draft.Number `json:"schema_version"`
	Meta    struct {
		Label     string         `json:"label"`
		StartedAt draft.Number   `json:"started_at_epoch_secs"`
		Server    map[string]any `json:"server"`
		Dataset   map[string]any `json:"dataset"`
		Oracle    map[string]any `json:"oracle_verified"`
		Host      struct {
			OS            string       `json:"os"`
			Kernel        string       `json:"kernel"`
			Arch          string       `json:"arch"`
			CPU           string       `json:"cpu"`
			PhysicalCores uint16       `json:"physical_cores"`
			LogicalCores  uint16       `json:"logical_cores"`
			Memory        draft.Number `json:"total_memory_bytes"`
		} `json:"host"`
		Rest map[string]any `json:",embed"`
	} `json:"meta"`
	Operations draft.Object[operation] `json:"operations"`
}

type operation struct {
	Levels []struct {
		Concurrency draft.Number `json:"concurrency"`
		Cached      *mode        `json:"cached"`
		Uncached    *mode        `json:"uncached"`
		Compilation draft.Number `json:"compilation_ms_median"`
	} `json:"levels"`
	Digest  string         `json:"result_digest"`
	Policy  map[string]any `json:"policy"`
	Skipped any            `json:"skipped"`
	Query   string         `json:"example_query"`
}

type mode struct {
	Throughput draft.Number `json:"throughput_ops_per_sec"`
	Metrics    struct {
		Server   clock        `json:"server_ms"`
		Total    clock        `json:"total_ms"`
		MissRate draft.Number `json:"cached_false_rate"`
	} `json:"metrics"`
}

// clock holds one clock's statistics in milliseconds.
type clock struct {
	N       draft.Number `json:"n"`
	Removed draft.Number `json:"removed"`
	Mean    draft.Number `json:"mean"`
	Stddev  draft.Number `json:"stddev"`
	Median  draft.Number `json:"median"`
	P90     draft.Number `json:"p90"`
	P95     draft.Number `json:"p95"`
	P99     draft.Number `json:"p99"`
}

// ReadSynthetic reads a synthetic report, with all that its guards need.
func ReadSynthetic(in *draft.Input) error {
	var report syntheticReport
	err := in.JSON(&report)
	if report.Version.Value() > 2 {
		return in.UnknownLayout("FalkorDB benchmark", report.Version.Text())
	}
	if err != nil {
		return err
	}
	run := in.NewRun(suite)
	report.describe(run)
	return report.Operations.Each(in, func(name string, op *operation) {
		c := draft.Case{Run: run, Target: report.Meta.Label, Name: name, Digest: op.Digest}
		if op.Skipped != nil && op.Skipped != false {
			c.Fail(draft.Lower("server_p50", units.Seconds), schemas.StatusUnsupported, draft.Text(op.Skipped))
			return
		}
		run.Manifest.Cases = append(run.Manifest.Cases, schemas.Case{Name: name, Query: op.Query, Policy: report.policy(name, op)})
		for _, level := range op.Levels {
			at := c.With("concurrency", level.Concurrency.Int())
			level.Cached.add(at.With("cache", "cached"))
			level.Uncached.add(at.With("cache", "uncached"))
			at.Optional(draft.Lower("compilation", "ms").AsContext(), level.Compilation.Value())
		}
	})
}

func (r *syntheticReport) describe(run *draft.Run) {
	meta, host, m := &r.Meta, r.Meta.Host, &run.Manifest
	m.StartedAt, m.Label = meta.StartedAt.Epoch(time.Second), meta.Label
	m.WorkloadHash = cmp.Or(draft.Text(meta.Dataset["workload_hash"]), draft.Text(meta.Dataset["corpus_hash"]))
	m.Dataset.Facts = draft.Facts(meta.Dataset, "seed", "nodes", "edges")
	run.Host = schemas.Host{
		CPU: host.CPU, Arch: host.Arch, OS: host.OS, Kernel: host.Kernel, MemoryBytes: host.Memory.Int(),
		Cores: int(host.LogicalCores), PhysicalCores: int(host.PhysicalCores), Facts: draft.Facts(meta.Rest, "tool_version"),
	}
	target := schemas.Target{
		Label: meta.Label, Engine: "falkordb",
		Settings: draft.Facts(meta.Server, "cache_size", "max_queued_queries"),
		Facts:    draft.Facts(meta.Server, "redis_version", "server_image", "os"),
	}
	if version, known := meta.Server["module_graph_ver"].(float64); known {
		n := int(version)
		target.Version = fmt.Sprintf("%d.%d.%d", n/10000, n/100%100, n%100)
		if n == 999999 {
			run.Finding("placeholder_version", "FalkorDB reports the placeholder version 999999, so the build is not known: use a tagged image.")
		}
	}
	m.Targets = []schemas.Target{target}
}

// policy is how an operation was measured. Sides that differ in it are not judged.
func (r *syntheticReport) policy(name string, op *operation) map[string]string {
	settings := map[string]any{"oracle_verified": r.Meta.Oracle[name]}
	maps.Copy(settings, r.Meta.Rest)
	maps.Copy(settings, op.Policy)
	return draft.Facts(settings, "samples", "warmup", "concurrency", "cache", "server_timeout_ms", "client_deadline_ms", "oracle_verified")
}

func (m *mode) add(c draft.Case) {
	if m == nil {
		return
	}
	m.Metrics.Server.add(c, draft.Lower("server", "ms"))
	m.Metrics.Total.add(c, draft.Lower("total", "ms").AsContext())
	c.Optional(draft.Higher(draft.Throughput, "ops/s").AsContext(), m.Throughput.Value())
	c.Optional(draft.Metric{Name: "cache_miss_rate", Unit: units.Ratio, Better: schemas.Neither, Context: true}, m.Metrics.MissRate.Value())
}

func (k *clock) add(c draft.Case, median draft.Metric) {
	name := median.Name
	median.Name += "_p50"
	if !(k.Median.Value() > 0) {
		c.Fail(median, schemas.StatusInvalid, "the report has no valid "+name+" time")
		return
	}
	stddev := k.Stddev.Value()
	detail := &schemas.Detail{Calls: k.N.Int(), OutliersSevere: k.Removed.Int(), Stddev: stddev, CV: stddev / k.Mean.Value()}
	c.Add(median, detail, k.Median.Value())
	c.Optional(draft.Lower(name+"_p90", "ms").AsContext(), k.P90.Value())
	c.Optional(draft.Lower(name+"_p95", "ms").AsContext(), k.P95.Value())
	c.Optional(draft.Lower(name+"_p99", "ms").AsContext(), k.P99.Value())
}

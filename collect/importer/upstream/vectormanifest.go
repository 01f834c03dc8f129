package upstream

import (
	"cmp"
	"fmt"

	"benchpub/collect/importer/draft"
	"benchpub/internal/units"
	"benchpub/schemas"
)

type vectorManifestFile struct {
	StartedAt string   `json:"started_at"`
	Status    string   `json:"status"`
	Warnings  []string `json:"warnings"`
	Host      struct {
		Memory draft.Number `json:"total_ram_bytes"`
		Kernel string       `json:"kernel"`
		OS     any          `json:"os_release"`
		CPU    struct {
			Model         string   `json:"model"`
			Arch          string   `json:"arch"`
			LogicalCPUs   uint16   `json:"logical_cpus"`
			PhysicalCores uint16   `json:"physical_cores"`
			Hybrid        bool     `json:"hybrid"`
			SIMD          []string `json:"simd_flags"`
		} `json:"cpu"`
	} `json:"host"`
	Engines map[string]struct {
		Source map[string]any `json:"source"`
	} `json:"engines"`
	Phases []struct {
		Phase   string `json:"phase"`
		Engine  string `json:"engine"`
		Dataset string `json:"dataset"`
		Pass    string `json:"resource_pass"`
		Status  string `json:"status"`
	} `json:"phases"`
	Config struct {
		Profile   any            `json:"profile"`
		Resources map[string]any `json:"resolved_resources"`
	} `json:"config"`
}

func (f *vectorManifestFile) target(engine string, first vectorRecord) schemas.Target {
	return schemas.Target{
		Label: engine, Engine: engine, Facts: draft.Facts(first, "march", "engine_tag"),
		Version: cmp.Or(draft.Text(first["engine_version"]), draft.Text(f.Engines[engine].Source["tag"])),
		Settings: draft.Facts(f.Config.Resources,
			"server_cpu_count", "server_memory_bytes", "buffer_bytes", "graph_cache_bytes", "maintenance_bytes", "build_threads"),
	}
}

func (f *vectorManifestFile) describe(run *draft.Run) {
	cpu := f.Host.CPU
	run.Manifest.StartedAt = draft.ParseTime(f.StartedAt)
	run.Manifest.Profile, _ = f.Config.Profile.(string)
	run.Host = schemas.Host{
		CPU: cpu.Model, Arch: cpu.Arch, SIMD: cpu.SIMD, Cores: int(cpu.LogicalCPUs), PhysicalCores: int(cpu.PhysicalCores), Hybrid: cpu.Hybrid,
		MemoryBytes: f.Host.Memory.Int(), OS: draft.Text(f.Host.OS), Kernel: f.Host.Kernel,
	}
	for _, warning := range f.Warnings {
		run.Finding("source_warning", warning)
	}
	if f.Status == "running" {
		run.CutShort(0, "its manifest says that it is still running")
	}
	// A phase that failed leaves no record of its own.
	for _, phase := range f.Phases {
		status := map[string]schemas.Status{"failed": schemas.StatusFailed, "timeout": schemas.StatusTimeout}[phase.Status]
		if status == "" || phase.Engine == "" {
			continue
		}
		c := draft.Case{Run: run, Target: run.AddTarget(f.target(phase.Engine, nil)), Name: cmp.Or(phase.Phase, "phase")}
		c = c.With("dataset", phase.Dataset).With("resource_pass", phase.Pass)
		c.Fail(draft.Lower("phase_time", units.Seconds), status, fmt.Sprintf("the manifest marks the phase as %s", phase.Status))
	}
}

// Package python reads Python's harnesses other than pytest-benchmark: asv, pyperf and pytest-codspeed.
package python

import (
	"cmp"
	"slices"
	"strings"

	"benchpub/collect/importer/draft"
	"benchpub/internal/units"
	"benchpub/schemas"
)

type pyperfFile struct {
	Version any `json:"version"`
	// Metadata holds what all benchmarks have in common: with only one, even its name.
	Metadata   pyperfMetadata `json:"metadata"`
	Benchmarks []struct {
		Metadata pyperfMetadata `json:"metadata"`
		// Runs are processes. The one that calibrates has no values.
		Runs []struct {
			Metadata struct {
				Date string `json:"date"`
			} `json:"metadata"`
			Values schemas.Values `json:"values"`
		} `json:"runs"`
	} `json:"benchmarks"`
}

type pyperfMetadata struct {
	Name     string       `json:"name"`
	Unit     string       `json:"unit"`
	CPU      string       `json:"cpu_model_name"`
	Cores    draft.Number `json:"cpu_count"`
	Platform string       `json:"platform"`
	Python   string       `json:"python_version"`
}

// ReadPyperf reads the JSON of pyperf and pyperformance.
func ReadPyperf(in *draft.Input) error {
	var file pyperfFile
	if err := in.JSON(&file); err != nil {
		return err
	}
	if version := draft.Text(file.Version); version != "1.0" && version != "6" {
		return in.UnknownLayout("pyperf", cmp.Or(version, "0"))
	}
	run := in.NewRun("pyperf")
	file.Metadata.describe(run)
	for _, b := range file.Benchmarks {
		var processes []schemas.Values
		for _, process := range b.Runs {
			if len(process.Values) > 0 {
				processes = append(processes, process.Values)
			}
			if run.Manifest.StartedAt.IsZero() {
				run.Manifest.StartedAt = draft.ParseTime(process.Metadata.Date)
			}
		}
		rounds, samples := draft.Processes(processes)
		metric := pyperfMetric(cmp.Or(b.Metadata.Unit, file.Metadata.Unit))
		c := run.Case(cmp.Or(b.Metadata.Name, file.Metadata.Name), nil).Distinct(metric.Name)
		c.Add(metric, &schemas.Detail{Samples: samples}, rounds...)
	}
	return nil
}

func pyperfMetric(unit string) draft.Metric {
	switch unit {
	case "", "second":
		return draft.Lower(draft.Time, units.Seconds)
	case "byte":
		return draft.Lower("peak_memory", units.Bytes)
	}
	return draft.Guess("value", units.Count)
}

// describe reads the machine from a platform such as Linux-6.8.0-x86_64-with-glibc2.39.
func (m pyperfMetadata) describe(run *draft.Run) {
	words := strings.Split(m.Platform, "-")
	run.Host = schemas.Host{CPU: m.CPU, Cores: int(min(m.Cores.Int(), 1e6)), OS: words[0]}
	for _, word := range words {
		if slices.Contains([]string{"x86_64", "aarch64", "arm64", "i686", "ppc64le", "s390x", "riscv64"}, word) {
			run.Host.Arch = word
		}
	}
	run.Fact("python_version", m.Python)
}

package view

import (
	"cmp"
	_ "embed"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"

	"benchpub/schemas"
)

//go:embed names.toml
var namesFile []byte

type nameTables struct{ Engines, Metrics, Percentiles map[string]string }

var plainNames = sync.OnceValue(func() (tables nameTables) {
	_ = toml.Unmarshal(namesFile, &tables) // a test reads it
	return tables
})

// EngineName returns an engine's own spelling, or else the text as it is.
func EngineName(engine string) string { return cmp.Or(plainNames().Engines[engine], engine) }

// TargetName is what a reader sees for a target: its label, with the engine's own spelling where the label is only that.
func TargetName(target *schemas.Target) string {
	rest, found := strings.CutPrefix(target.Label, target.Engine)
	if !found || target.Engine == "" || rest != "" && rest[0] != ' ' {
		return target.Label
	}
	return EngineName(target.Engine) + rest
}

// Name returns the TargetName of a label.
func (t *Table) Name(label string) string {
	for i := range t.Manifest.Targets {
		if target := &t.Manifest.Targets[i]; target.Label == label {
			return TargetName(target)
		}
	}
	return label
}

// Metric spells a metric's name for a stranger: "total_p50" is "median time".
func Metric(name string) string {
	family, percentile, ok := splitPercentile(name)
	if !ok || family == "" {
		return cmp.Or(plainNames().Metrics[name], Words(name))
	}
	if percentile == "p50" {
		percentile = "median"
	}
	return percentile + " " + cmp.Or(plainNames().Percentiles[family], Words(family))
}

package wording

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"benchpub/internal/phrase"
	"benchpub/internal/units"
	"benchpub/schemas"
	"benchpub/transform/view"
)

// Fact is one named value.
type Fact struct{ Name, Value string }

// Facts drops those with no value.
func Facts(all ...Fact) []Fact {
	return slices.DeleteFunc(all, func(fact Fact) bool { return fact.Value == "" })
}

// SortedFacts lists a map by name.
func SortedFacts(values map[string]string) []Fact {
	var facts []Fact
	for _, name := range slices.Sorted(maps.Keys(values)) {
		facts = append(facts, Fact{name, values[name]})
	}
	return Facts(facts...)
}

// Environment lists the main facts of where a run was measured, and on what.
func Environment(t *view.Table) []Fact {
	m := t.Manifest
	var machines []string
	for _, shard := range m.Shards {
		if text := Machine(shard.Host); !slices.Contains(machines, text) {
			machines = append(machines, text)
		}
	}
	facts := []Fact{
		{"Machine", cmp.Or(phrase.Join("; ", machines...), m.Machine, "not recorded")},
		{"System", phrase.Join(" ", m.Host().OS, m.Host().Kernel, m.Host().Arch)},
		{"Dataset", m.Dataset.Name}, {"Parameters", t.Common.String()}, {"Profile", m.Profile}, {"Imported from", m.Source}, {"Branch", m.Branch},
	}
	if took := m.FinishedAt.Sub(m.StartedAt).Round(time.Second); took > 0 {
		facts = append(facts, Fact{"Took", took.String()})
	}
	if Moment(m.StartedAt) != "" {
		facts = append(facts, Fact{"Run", m.ID})
	}
	return Facts(facts...)
}

// Machine spells a host's hardware.
func Machine(h schemas.Host) string {
	text := h.CPU
	if h.Cores > 0 {
		text = phrase.Join(", ", text, phrase.Count(h.Cores, "core"))
	}
	if h.MemoryBytes > 0 {
		text = phrase.Join(", ", text, units.Format(float64(h.MemoryBytes), units.Bytes))
	}
	return text
}

// Engines tabulates what the targets are: a row of values for each, under the
// columns that say something. Facts that are long or rare are left for a page's details.
func Engines(m *schemas.Manifest) (columns []string, values [][]string) {
	const mostColumns, longestValue = 6, 40
	values = make([][]string, len(m.Targets))
	add := func(name string, value func(schemas.Target) string) {
		said, long, known := false, false, 0
		for _, target := range m.Targets {
			if value(target) != "" {
				known++
			}
			said, long = said || value(target) != "" && value(target) != view.TargetName(&target), long || len(value(target)) > longestValue
		}
		if !said || (long || 2*known <= len(m.Targets)) && name != "version" || len(columns) == mostColumns {
			return
		}
		columns = append(columns, view.Sentence(view.Words(name)))
		for i, target := range m.Targets {
			values[i] = append(values[i], cmp.Or(value(target), None))
		}
	}
	add("engine", func(t schemas.Target) string { return view.EngineName(t.Engine) })
	add("version", func(t schemas.Target) string { return t.Version })
	facts := map[string]string{}
	for _, target := range m.Targets {
		maps.Copy(facts, target.Facts)
	}
	for _, name := range slices.Sorted(maps.Keys(facts)) {
		add(name, func(t schemas.Target) string { return t.Facts[name] })
	}
	return columns, values
}

package wording

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"benchpub/internal/phrase"
	"benchpub/schemas"
	"benchpub/transform/view"
)

// Subject says in one sentence what a run measured, on what data, and on what machine.
func Subject(t *view.Table) string {
	m := t.Manifest
	const mostNamed = 4
	who := strconv.Itoa(len(m.Targets)) + " engines"
	if len(m.Targets) <= mostNamed {
		names := make([]string, len(m.Targets))
		for i := range m.Targets {
			names[i] = versioned(&m.Targets[i])
		}
		who = phrase.List(names)
	}
	text := who + " ran " + phrase.Count(len(t.Cases), Suite(m)+" benchmark")
	if m.Dataset.Name != "" {
		text += " on the dataset “" + m.Dataset.Name + "”"
	}
	if sizes := datasetSizes(m.Dataset.Facts); sizes != "" {
		text += " (" + sizes + ")"
	}
	if len(m.Shards) == 1 {
		text = phrase.Join(", using ", text, Machine(m.Host()))
	}
	return text + "."
}

func versioned(target *schemas.Target) string {
	name := view.TargetName(target)
	switch {
	case target.Version == "" || strings.Contains(name, target.Version):
		return name
	case target.Engine == "" || target.Engine == target.Label:
		return name + " " + target.Version
	}
	return name + " (" + view.EngineName(target.Engine) + " " + target.Version + ")"
}

// datasetSizes spells the largest counts among a dataset's facts.
func datasetSizes(facts map[string]string) string {
	type size struct {
		name  string
		count int
	}
	var sizes []size
	for name, value := range facts {
		if count, err := strconv.Atoi(value); err == nil && name != "seed" {
			sizes = append(sizes, size{name, count})
		}
	}
	slices.SortFunc(sizes, func(a, b size) int { return cmp.Or(b.count-a.count, cmp.Compare(a.name, b.name)) })
	const most = 2
	var parts []string
	for _, s := range sizes[:min(len(sizes), most)] {
		parts = append(parts, strconv.Itoa(s.count)+" "+view.Words(s.name))
	}
	return strings.Join(parts, ", ")
}

// Project names a repository as its host does: "hyperium/hyper".
func Project(repository string) string {
	_, address, _ := strings.Cut(repository, "://")
	_, path, _ := strings.Cut(address, "/")
	return strings.Trim(path, "/")
}

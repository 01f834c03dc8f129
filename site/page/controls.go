package page

import (
	"maps"
	"slices"

	"github.com/go-json-experiment/json"

	"benchpub/schemas"
	"benchpub/transform/rank"
	"benchpub/transform/view"
)

// option is one value of a control.
type option struct {
	Value, Text string
	Checked     bool
}

// segments is a group of options of which one holds.
type segments struct {
	Name, Legend string
	Options      []option
}

// presets lists the groups of the run's targets: its own, then those of the settings.
func (r *Renderer) presets(m *schemas.Manifest) []option {
	names, members := []string{"All"}, map[string][]string{"All": m.Labels()}
	add := func(name, label string) {
		if members[name] == nil {
			names = append(names, name)
		}
		if !slices.Contains(members[name], label) {
			members[name] = append(members[name], label)
		}
	}
	for _, target := range m.Targets {
		for _, group := range target.Groups {
			add(view.Sentence(group), target.Label)
		}
		for _, name := range slices.Sorted(maps.Keys(r.Site.Presets)) {
			if slices.ContainsFunc(r.Site.Presets[name], func(pattern string) bool {
				return view.Matches(pattern, target.Label) || view.Matches(pattern, target.Engine)
			}) {
				add(name, target.Label)
			}
		}
	}
	var presets []option
	for i, name := range names {
		if i == 0 || len(members[name]) < len(m.Targets) {
			labels, _ := json.Marshal(members[name])
			presets = append(presets, option{Value: string(labels), Text: name})
		}
	}
	if len(presets) == 1 && len(m.Targets) < 4 {
		return nil
	}
	return presets
}

// switches returns the run's tabs and toggle, open at the values of its main board.
func switches(t *view.Table) []segments {
	var groups []segments
	if settings := t.Manifest.Leaderboard; settings != nil {
		opening := rank.Opening(t)
		for _, group := range []segments{{Name: "tab", Legend: settings.Tabs}, {Name: "toggle", Legend: settings.Toggle}} {
			for _, p := range rank.Values(t, group.Legend) {
				group.Options = append(group.Options, option{p.Text(), p.Text(), opening.Contains(schemas.Params{p})})
			}
			group.Legend = view.Sentence(view.Words(group.Legend))
			if len(group.Options) > 1 {
				groups = append(groups, group)
			}
		}
	}
	return groups
}

package wording

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"benchpub/schemas"
)

// DifferingSettings returns a row for each setting that the targets do not share: its name, then each one's value.
func DifferingSettings(targets []schemas.Target) (rows [][]string) {
	all := map[string]string{}
	for _, target := range targets {
		maps.Copy(all, target.Settings)
	}
	for _, name := range slices.Sorted(maps.Keys(all)) {
		row := []string{name}
		for _, target := range targets {
			row = append(row, cmp.Or(target.Settings[name], None))
		}
		if slices.ContainsFunc(row[1:], func(value string) bool { return value != row[1] }) {
			rows = append(rows, row)
		}
	}
	return rows
}

// SettingsThatDiffer spells them for the targets of one run; between runs they are a warning. Of different engines it
// gives those that all have, since the rest say nothing.
func SettingsThatDiffer(a *schemas.Analysis) string {
	if a.Baseline.Run != a.Candidate.Run || a.Baseline.Run == "" {
		return ""
	}
	var parts []string
	for _, row := range DifferingSettings(slices.Concat(a.Baseline.Targets, a.Candidate.Targets)) {
		if !a.Rivals || !slices.Contains(row, None) {
			parts = append(parts, row[0]+" "+strings.Join(row[1:], " → "))
		}
	}
	return strings.Join(parts, "; ")
}

package wording

import (
	"cmp"
	"maps"
	"slices"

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

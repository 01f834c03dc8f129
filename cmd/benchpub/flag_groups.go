package main

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// A flagGroup is a heading in a command's help, and the flags under it, with spaces between their names.
type flagGroup struct{ title, names string }

const flagGroupKey = "help-group"

// groupSuiteFlags orders a suite's help: its own groups, and then those that every suite with engines has.
// A flag stays in the first group that names it.
func groupSuiteFlags(cmd *cobra.Command, own ...flagGroup) *cobra.Command {
	groups := append(own,
		flagGroup{"Engines", "set memory-mb server-cpus client-cpus client-threads server-pid server-cgroup server-image"},
		flagGroup{"The run", "print-profile max-time seed label machine key shard resume run-id fail-fast"},
		flagGroup{"Judging", "budget thresholds budget-profile gated-metric"},
	)
	position := 0
	for _, group := range groups {
		for name := range strings.FieldsSeq(group.names) {
			position++
			if cmd.Flags().Lookup(name).Annotations[flagGroupKey] == nil {
				_ = cmd.Flags().SetAnnotation(name, flagGroupKey, []string{group.title, strconv.Itoa(position)})
			}
		}
	}
	return cmd
}

// groupOf returns a flag's heading, and its position in the help. A flag of no group comes last.
func groupOf(flag *pflag.Flag) (title string, position int) {
	const last = 1 << 30
	group := flag.Annotations[flagGroupKey]
	if group == nil {
		return "", last
	}
	position, _ = strconv.Atoi(group[1])
	return group[0], position
}

// groupedUsages lists the flags under their headings.
func groupedUsages(flags *pflag.FlagSet) string {
	var all []*pflag.Flag
	flags.VisitAll(func(flag *pflag.Flag) { all = append(all, flag) })
	slices.SortStableFunc(all, func(a, b *pflag.Flag) int {
		_, first := groupOf(a)
		_, second := groupOf(b)
		return cmp.Compare(first, second)
	})
	var titles []string
	groups := map[string]*pflag.FlagSet{}
	for _, flag := range all {
		title, _ := groupOf(flag)
		if groups[title] == nil {
			titles, groups[title] = append(titles, title), &pflag.FlagSet{}
		}
		groups[title].AddFlag(flag)
	}
	rest := "Other flags"
	if len(titles) == 1 {
		rest = "Flags"
	}
	sections := make([]string, len(titles))
	for i, title := range titles {
		sections[i] = cmp.Or(title, rest) + ":\n" + plainSwitches(groups[title].FlagUsages())
	}
	return strings.Join(sections, "\n")
}

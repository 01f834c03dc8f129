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

// The groups that several commands share. A command need not have every flag of a group.
var (
	harnessGroup = flagGroup{"Building and running benchmarks", "harness bench build build-flag share benchtime cpu timeout"}
	engineGroup  = flagGroup{"Engines", "set memory-mb server-cpus client-cpus client-threads server-pid server-cgroup server-image"}
	runGroup     = flagGroup{"The run", "print-profile rounds max-time seed label machine key shard resume run-id fail-fast"}
	judgingGroup = flagGroup{"Judging", "budget thresholds budget-profile gated-metric accept gate-goals divergence-policy strict"}
	reportGroup  = flagGroup{"The report", "all summary cells elapsed-secs"}
	historyGroup = flagGroup{"Stored history", "key machine published repo published-branch published-dir"}

	ownGraphGroup     = flagGroup{"Your own graph", "nodes-file edges-file index shapes"}
	builtInGraphGroup = flagGroup{"Built-in graphs", "profile dataset dataset-file dataset-form nodes edges degrees query-profile seed"}
	builtInQueryGroup = flagGroup{"Built-in queries", "op all-reads tier repo-reads query-profile repo-algorithms repo-writes corpus"}
)

// helpGroups orders the long help texts, by the command's path. The suites with engines use groupSuiteFlags.
var helpGroups = map[string][]flagGroup{
	"check": {
		{"Main flags", "base bench budget max-time format fail-on"},
		harnessGroup,
		{"Measuring", "rounds measure-identical profile-time"},
		judgingGroup, reportGroup, historyGroup, runGroup,
	},
	"compare": {
		{"Main flags", "against budget format fail-on"},
		judgingGroup, reportGroup, historyGroup,
		{"Reading files", "input-format"},
	},
	"bisect": {
		{"Main flags", "good bad case format"},
		{"The search", "gated-metric min-change first-parent max-time"},
		harnessGroup,
	},
	"collect command": {
		{"Main flags", "target param case warmup rounds"},
		{"Hooks", "setup prepare cleanup"},
		{"Running the commands", "input shell cpus timeout ok-exit compare-output show-output"},
		runGroup, judgingGroup,
	},
	"collect gotest": {{"Main flags", "base bench rounds"}, harnessGroup, runGroup, judgingGroup},
	"graph load":     {{"Main flags", "target graph generate batch-size recording"}, ownGraphGroup, builtInGraphGroup},
	"graph record": {
		builtInQueryGroup, builtInGraphGroup, ownGraphGroup,
		{"Recording the effects of writes", "oracle graph generate batch-size"},
	},
	"graph queries": {
		{"The mix", "queries write-ratio algo-pagerank algo-max-flow algo-msf algo-harmonic"},
		builtInQueryGroup, builtInGraphGroup, ownGraphGroup,
	},
}

// groupLongHelps applies helpGroups to the commands under root.
func groupLongHelps(root *cobra.Command) {
	for path, groups := range helpGroups {
		cmd, _, _ := root.Find(strings.Fields(path))
		groupFlags(cmd, groups)
	}
}

// groupSuiteFlags orders a suite's help: its own groups, and then those that every suite with engines has.
func groupSuiteFlags(cmd *cobra.Command, own ...flagGroup) *cobra.Command {
	groupFlags(cmd, append(own, engineGroup, runGroup, judgingGroup))
	return cmd
}

// groupFlags puts each flag in the first group that names it.
func groupFlags(cmd *cobra.Command, groups []flagGroup) {
	position := 0
	for _, group := range groups {
		for name := range strings.FieldsSeq(group.names) {
			position++
			flag := cmd.Flags().Lookup(name)
			if flag != nil && flag.Annotations[flagGroupKey] == nil {
				_ = cmd.Flags().SetAnnotation(name, flagGroupKey, []string{group.title, strconv.Itoa(position)})
			}
		}
	}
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

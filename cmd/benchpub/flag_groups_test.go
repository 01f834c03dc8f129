package main

import (
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

func TestLongHelpsPutEveryFlagUnderAHeading(t *testing.T) {
	const longestPlainList = 15
	var visit func(*cobra.Command)
	visit = func(cmd *cobra.Command) {
		var listed int
		var ungrouped []string
		cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
			if flag.Hidden {
				return
			}
			listed++
			if title, _ := groupOf(flag); title == "" {
				ungrouped = append(ungrouped, flag.Name)
			}
		})
		if listed > longestPlainList && len(ungrouped) > 0 && !cmd.Hidden {
			t.Errorf("%s has %d flags, and flag_groups.go gives no heading to %v", cmd.CommandPath(), listed, ungrouped)
		}
		for _, sub := range cmd.Commands() {
			visit(sub)
		}
	}
	visit(rootCommand(&app{}))
}

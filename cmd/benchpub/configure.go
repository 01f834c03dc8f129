package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"benchpub/internal/config"
	"benchpub/internal/scrub"
	"benchpub/internal/suggest"
)

// configure loads benchpub.toml and sets from it each flag that the command
// line left out. A command's own table wins over the tables around it.
func (a *app) configure(cmd *cobra.Command, path string) (err error) {
	if a.config, err = config.Load(path); err != nil {
		return err
	}
	scrub.Keep(a.config.Private.Keep)
	if err = checkKeys(cmd.Root(), a.config.Flags); err == nil {
		err = applyTables(cmd, a.config.Flags)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func applyTables(cmd *cobra.Command, top map[string]any) error {
	tables := []map[string]any{top}
	for _, name := range strings.Fields(cmd.CommandPath())[1:] {
		table, _ := tables[len(tables)-1][name].(map[string]any)
		tables = append(tables, table)
	}
	for _, table := range slices.Backward(tables) {
		for _, key := range slices.Sorted(maps.Keys(table)) {
			if err := setFlag(cmd.Flags(), key, table[key]); err != nil {
				return err
			}
		}
	}
	return nil
}

func flagName(key string) string { return strings.ReplaceAll(key, "_", "-") }

func setFlag(flags *pflag.FlagSet, key string, value any) error {
	flag := flags.Lookup(flagName(key))
	if _, isTable := value.(map[string]any); isTable || flag == nil {
		return nil
	}
	if flag.Annotations[commandLineOnlyKey] != nil {
		return fmt.Errorf("%s is accepted only on the command line, for safety: remove it from the file", key)
	}
	if flag.Changed {
		return nil
	}
	values, isList := value.([]any)
	if !isList {
		values = []any{value}
	}
	for _, value := range values {
		if err := flags.Set(flag.Name, fmt.Sprint(value)); err != nil {
			return err
		}
	}
	return nil
}

// checkKeys refuses a key that names neither a subcommand nor a flag that cmd or any below it takes.
func checkKeys(cmd *cobra.Command, table map[string]any) error {
	for _, key := range slices.Sorted(maps.Keys(table)) {
		inner, isTable := table[key].(map[string]any)
		if !isTable {
			if err := suggest.Check("key", strings.ReplaceAll(key, "-", "_"), flagKeys(cmd)); err != nil {
				return err
			}
			continue
		}
		names := subcommandNames(cmd)
		index := slices.Index(names, key)
		if index < 0 {
			if !cmd.HasParent() {
				names = append(names, config.SectionNames()...)
			}
			return suggest.Unknown("table", key, names)
		}
		if err := checkKeys(cmd.Commands()[index], inner); err != nil {
			return fmt.Errorf("[%s]: %w", key, err)
		}
	}
	return nil
}

func flagKeys(cmd *cobra.Command) []string {
	keys := slices.Concat(flagNames(cmd.LocalFlags(), ""), flagNames(cmd.InheritedFlags(), ""))
	for i, key := range keys {
		keys[i] = strings.ReplaceAll(key, "-", "_")
	}
	for _, sub := range cmd.Commands() {
		keys = append(keys, flagKeys(sub)...)
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

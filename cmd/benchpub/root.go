package main

import (
	"errors"
	"fmt"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"benchpub/internal/config"
	"benchpub/internal/suggest"
)

// The linker sets these in release builds. Repository is benchpub's own on GitHub, as OWNER/NAME.
var version, repository string

func rootCommand(a *app) *cobra.Command {
	root := &cobra.Command{
		Use:   "benchpub",
		Short: "Measure, judge and publish benchmarks",
		Long: `benchpub measures, judges and publishes benchmarks.

Exit codes: 0 done, 1 regressed, 2 bad usage, bad input or a failure, 3 not comparable.`,
		Example: `  benchpub demo                        # the whole pipeline, with no server
  benchpub check                       # is this branch slower than main?
  benchpub compare old.txt new.txt     # judge results from a tool you already use
  benchpub collect graph --profile dev --target a=falkordb --target b=falkordb
  benchpub build && benchpub serve     # the site, from every stored run`,
		Version:       buildVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetIn(a.stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.SetFlagErrorFunc(explainFlagError)
	cobra.AddTemplateFunc("plainSwitches", plainSwitches)
	cobra.AddTemplateFunc("groupedUsages", groupedUsages)
	root.SetUsageTemplate(strings.NewReplacer(
		"Flags:\n{{.LocalFlags.FlagUsages", "{{groupedUsages .LocalFlags",
		".FlagUsages", ".FlagUsages | plainSwitches",
	).Replace(root.UsageTemplate()))
	root.PersistentFlags().StringVar(&a.results, "results", "results", "the `folder` of stored runs")
	configFile := root.PersistentFlags().String("config", config.DefaultFile, "the configuration `file`")
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error { return a.configure(cmd, *configFile) }

	addGroup(root, "Get results",
		demoCommand(a),
		collectCommand(a),
		importCommand(a),
		mergeCommand(a),
		exportCommand(a),
		engineCommand(a),
		graphCommand(a),
	)
	addGroup(root, "Judge them",
		checkCommand(a),
		compareCommand(a),
		trendCommand(a),
		bisectCommand(a),
		validateCommand(a),
	)
	addGroup(root, "Show them",
		reportCommand(a),
		buildCommand(a),
		serveCommand(a),
		releaseCommand(a),
		initCommand(a),
	)
	addGroup(root, "Publish them",
		publishCommand(a),
		commentCommand(a),
		pruneCommand(a),
	)
	root.AddCommand(actionCommand(a), versionCommand(a))
	groupLongHelps(root)
	return root
}

// plainSwitches blanks the value that pflag shows after every switch, and keeps the columns.
func plainSwitches(usages string) string {
	const value = "[=true|false]"
	return strings.ReplaceAll(usages, value, strings.Repeat(" ", len(value)))
}

func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
	for _, cmd := range commands {
		cmd.GroupID = title
	}
	root.AddCommand(commands...)
}

// requireSubcommand is the RunE of a command that only holds others. Left to
// itself, cobra answers a misspelt one with help and exit code 0.
func requireSubcommand(kind string) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return fmt.Errorf("name a %s: one of %q; see %s --help", kind, subcommandNames(cmd), cmd.CommandPath())
		}
		return suggest.Unknown(kind, args[0], subcommandNames(cmd))
	}
}

func subcommandNames(cmd *cobra.Command) []string {
	var names []string
	for _, sub := range cmd.Commands() {
		names = append(names, sub.Name())
	}
	return names
}

func flagNames(flags *pflag.FlagSet, prefix string) []string {
	var names []string
	flags.VisitAll(func(flag *pflag.Flag) { names = append(names, prefix+flag.Name) })
	return names
}

func explainFlagError(cmd *cobra.Command, err error) error {
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok && unknown.GetSpecifiedShortnames() == "" {
		if args := cmd.Flags().Args(); cmd.HasSubCommands() && len(args) > 0 {
			return suggest.Unknown("command", args[0], subcommandNames(cmd))
		}
		return suggest.Unknown("flag", "--"+unknown.GetSpecifiedName(), flagNames(cmd.Flags(), "--"))
	}
	return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
}

// versionCommand is what many type for --version.
func versionCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:    "version",
		Hidden: true,
		Args:   argumentCount(0, 0),
		Run:    func(*cobra.Command, []string) { fmt.Fprintln(a.stdout, "benchpub version", buildVersion()) },
	}
}

func buildVersion() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "dev"
}

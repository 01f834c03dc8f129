package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"benchpub/collect/engine"
	"benchpub/internal/process"
	"benchpub/internal/suggest"
)

func engineCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "engine",
		Short: "List, install, start and stop the engines that suites measure",
		Long: `List, install, start and stop the engines that suites measure.

collect does all this by itself. Use these commands to install ahead of time, to keep a
server running between runs, or to run engines under Docker. Engines go into your cache
folder, or into BENCHPUB_CACHE.`,
		Example: `  benchpub engine list
  url=$(benchpub engine start falkordb)
  benchpub collect graph --profile dev --target "$url"
  benchpub engine stop falkordb`,
		RunE: requireSubcommand("command"),
	}
	cmd.AddCommand(engineList(a), engineInstall(a), engineStart(a), engineStop(a), engineCompose(a), engineClean(a))
	return cmd
}

// withManager gives a command the engines' manager, and a context that Ctrl-C ends.
func withManager(a *app, run func(*cobra.Command, *engine.Manager, []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		manager, err := engine.NewManager(a.stderr)
		if err != nil {
			return err
		}
		ctx, stop := interruptible(cmd.Context())
		defer stop()
		cmd.SetContext(ctx)
		return run(cmd, manager, args)
	}
}

func completeEngines(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	return engine.Names(), cobra.ShellCompDirectiveNoFileComp
}

func lookupEngines(specs []string) ([]*engine.Recipe, error) {
	recipes := make([]*engine.Recipe, len(specs))
	for i, spec := range specs {
		var err error
		if recipes[i], err = engine.Lookup(spec); err != nil {
			return nil, err
		}
	}
	return recipes, nil
}

func engineList(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "list",
		Short:   "List the known engines, and those left running",
		Example: "  benchpub engine list",
		Args:    argumentCount(0, 0),
		RunE: withManager(a, func(_ *cobra.Command, manager *engine.Manager, _ []string) error {
			recipes, err := engine.Recipes("")
			if err != nil {
				return err
			}
			table := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
			fmt.Fprintln(table, "ENGINE\tVERSION\tSUITES\tLICENCE\tSTATE")
			for _, r := range recipes {
				fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n",
					r.Name, cmp.Or(r.Version, "-"), strings.Join(r.Suites, ","), r.Facts["licence"], engineState(manager, r))
			}
			for i, running := range manager.Running() {
				if i == 0 {
					fmt.Fprintln(table, "\nRUNNING\tVERSION\tPID\tURL")
				}
				fmt.Fprintf(table, "%s\t%s\t%d\t%s\n", running.ID, running.Version, running.Process.PID, running.URL)
			}
			return table.Flush()
		}),
	}
}

func engineState(manager *engine.Manager, r *engine.Recipe) string {
	switch {
	case !r.Managed():
		return "by URL only"
	case manager.Installed(r):
		return "installed"
	}
	return "not installed"
}

func engineInstall(a *app) *cobra.Command {
	return &cobra.Command{
		Use:               "install ENGINE[@VERSION]...",
		Short:             "Install engines into the cache, and print their folders",
		Example:           "  benchpub engine install falkordb neo4j@5.26.30",
		Args:              argumentCount(1, -1),
		ValidArgsFunction: completeEngines,
		RunE: withManager(a, func(cmd *cobra.Command, manager *engine.Manager, args []string) error {
			recipes, err := lookupEngines(args)
			for _, r := range recipes {
				dir, installErr := manager.Install(cmd.Context(), r)
				if err = errors.Join(err, installErr); installErr == nil {
					fmt.Fprintln(a.stdout, dir)
				}
				if cmd.Context().Err() != nil {
					break
				}
			}
			return err
		}),
	}
}

func engineStart(a *app) *cobra.Command {
	var options engine.Options
	var settings []string
	var cpus string
	var memoryMB uint32
	var port uint16
	cmd := &cobra.Command{
		Use:   "start ENGINE[@VERSION]",
		Short: "Start a server with empty data, leave it running, and print its URL",
		Example: `  benchpub engine start falkordb --port 6379 --set THREAD_COUNT=4
  benchpub engine start pgvector --memory-mb 8192 --cpus 0-3`,
		Args:              argumentCount(1, 1),
		ValidArgsFunction: completeEngines,
		RunE: withManager(a, func(cmd *cobra.Command, manager *engine.Manager, args []string) error {
			recipe, err := engine.Lookup(args[0])
			if err != nil {
				return err
			}
			if options.CPUs, err = process.ParseCPUs(cpus); err != nil {
				return err
			}
			if options.Settings, err = engine.ParseSettings(settings); err != nil {
				return err
			}
			options.Port, options.Memory = int(port), int64(memoryMB)<<20
			running, err := manager.StartDetached(cmd.Context(), recipe, options)
			if err != nil {
				return err
			}
			fmt.Fprintf(a.stderr, "%s is running as process %d, with its log in %s\nTo stop it and remove its data: benchpub engine stop %s\n",
				recipe, running.Process.PID, running.Log, running.ID)
			fmt.Fprintln(a.stdout, running.URL)
			return nil
		}),
	}
	cmd.Flags().Uint16Var(&port, "port", 0, "the loopback `port` (default: a free one)")
	cmd.Flags().StringArrayVar(&settings, "set", nil, "one of the engine's own settings, as `NAME=VALUE`; repeatable")
	cmd.Flags().StringVar(&cpus, "cpus", "", "pin the server to this `list` of CPUs, such as 0-3")
	cmd.Flags().Uint32Var(&memoryMB, "memory-mb", 0, "the `MiB` from which its heap and buffers are sized (default: the engine's recipe)")
	return cmd
}

func engineStop(a *app) *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:     "stop ENGINE|ID|URL...",
		Short:   "Stop servers that engine start left running, and remove their data",
		Example: "  benchpub engine stop falkordb\n  benchpub engine stop --all",
		RunE: withManager(a, func(_ *cobra.Command, manager *engine.Manager, args []string) error {
			if all == (len(args) > 0) {
				return errors.New("name the engines to stop, or give --all; benchpub engine list shows what is running")
			}
			chosen, err := chooseRunning(manager.Running(), args)
			for _, running := range chosen {
				stopErr := running.Stop()
				if err = errors.Join(err, stopErr); stopErr == nil {
					fmt.Fprintln(a.stderr, "stopped", running.ID)
				}
			}
			return err
		}),
	}
	cmd.Flags().BoolVar(&all, "all", false, "stop every one")
	commandLineOnly(cmd, "all")
	return cmd
}

// chooseRunning keeps the engines that answer to one of the names, or all when there are none.
func chooseRunning(running []engine.Running, names []string) ([]engine.Running, error) {
	if len(names) == 0 {
		return running, nil
	}
	var chosen []engine.Running
	var valid []string
	for _, r := range running {
		aliases := []string{r.Engine, r.Engine + "@" + r.Version, r.ID, r.URL}
		valid = append(valid, aliases...)
		if slices.ContainsFunc(names, func(name string) bool { return slices.Contains(aliases, name) }) {
			chosen = append(chosen, r)
		}
	}
	for _, name := range names {
		if len(running) == 0 {
			return nil, fmt.Errorf("cannot stop %s: engine start has left nothing running", name)
		}
		if err := suggest.Check("running engine", name, valid); err != nil {
			return nil, err
		}
	}
	return chosen, nil
}

func engineCompose(a *app) *cobra.Command {
	var monitoring bool
	cmd := &cobra.Command{
		Use:   "compose [ENGINE[@VERSION]...]",
		Short: "Print a Docker Compose file with pinned images on loopback ports",
		Long:  "Print a Docker Compose file for the named engines, or for all that have an image.",
		Example: `  benchpub engine compose memgraph neo4j > compose.yaml && docker compose up --detach
  benchpub engine compose falkordb --monitoring > compose.yaml`,
		ValidArgsFunction: completeEngines,
		RunE: func(_ *cobra.Command, args []string) error {
			recipes, err := lookupEngines(args)
			if len(args) == 0 {
				recipes, err = engine.Recipes("")
				recipes = slices.DeleteFunc(recipes, func(r *engine.Recipe) bool { return r.Compose.Image == "" })
			}
			if err != nil {
				return err
			}
			if monitoring {
				services, err := engine.Monitoring()
				if err != nil {
					return err
				}
				recipes = append(recipes, services...)
			}
			file, err := engine.Compose(recipes)
			fmt.Fprint(a.stdout, file)
			return err
		},
	}
	cmd.Flags().BoolVar(&monitoring, "monitoring", false, "add Prometheus and Grafana, which chart a run while it lasts")
	return cmd
}

func engineClean(a *app) *cobra.Command {
	var installs bool
	cmd := &cobra.Command{
		Use:     "clean",
		Short:   "Remove the data that killed runs left behind",
		Example: "  benchpub engine clean\n  benchpub engine clean --installs",
		Args:    argumentCount(0, 0),
		RunE: withManager(a, func(cmd *cobra.Command, manager *engine.Manager, _ []string) (err error) {
			removed := manager.Sweep()
			if installs {
				var uninstalled []string
				uninstalled, err = manager.Uninstall(cmd.Context())
				removed = append(removed, uninstalled...)
			}
			for _, dir := range removed {
				fmt.Fprintln(a.stdout, "removed", dir)
			}
			if len(removed) == 0 && err == nil {
				fmt.Fprintln(a.stderr, "nothing to remove")
			}
			return err
		}),
	}
	cmd.Flags().BoolVar(&installs, "installs", false, "remove the installed engines too")
	commandLineOnly(cmd, "installs")
	return cmd
}

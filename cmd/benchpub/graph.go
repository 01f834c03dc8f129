package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"benchpub/collect/graph"
	"benchpub/collect/measure"
)

func graphCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "graph",
		Short: "List the graph suite's queries, load its data, or record its workloads",
		Long:  "The steps of collect graph that can be taken alone.",
		Example: `  benchpub graph list
  benchpub graph record recordings/core --repo-reads core
  benchpub collect graph --recording recordings/core --target falkordb`,
		RunE: requireSubcommand("command"),
	}
	cmd.AddCommand(graphList(a), graphLoad(a), graphRecord(a), graphQueries(a))
	return cmd
}

// A graphAction gets a command's targets, options and arguments.
type graphAction func(context.Context, measure.Request, graph.Options, []string) error

// graphTask makes a command call run with its options, and with the targets that specs returns.
func graphTask(a *app, f *graphFlags, specs func() []string, run graphAction) *cobra.Command {
	request := measure.Request{Log: a.stderr}
	f.cmd.Flags().Uint64Var(&request.Seed, "seed", 42, "the seed of the generated graph and of the parameters")
	f.cmd.RunE = func(cmd *cobra.Command, args []string) error {
		options, err := f.options()
		if err == nil && specs != nil {
			request.Targets, err = measure.ParseTargets(specs())
		}
		if err != nil {
			return err
		}
		ctx, stop := interruptible(cmd.Context())
		defer stop()
		return run(ctx, request, options, args)
	}
	return f.cmd
}

func graphList(a *app) *cobra.Command {
	f := &graphFlags{cmd: &cobra.Command{
		Use:     "list",
		Short:   "List the shapes with their tiers and queries",
		Example: "  benchpub graph list --repo-reads core",
		Args:    argumentCount(0, 0),
	}}
	f.addSelection()
	f.cmd.RunE = func(*cobra.Command, []string) error { return graph.List(a.stdout, f.Selection) }
	return f.cmd
}

func graphLoad(a *app) *cobra.Command {
	f := newGraphFlags(&cobra.Command{
		Use:   "load --target URL...",
		Short: "Load a dataset into running servers, and leave it there",
		Long:  "Load a dataset into running servers, verify it, and leave it there. A graph that exists is replaced only with --generate.",
		Example: `  url=$(benchpub engine start falkordb)
  benchpub graph load --target "$url" --nodes 100000 --batch-size 5000
  benchpub collect graph --target "$url" --nodes 100000 --no-load --tier core`,
		Args: argumentCount(0, 0),
	})
	f.addLoading()
	targets := f.cmd.Flags().StringArray("target", nil, "the `URL` of a running server; repeat it for several")
	f.cmd.Flags().StringVar(&f.Recording, "recording", "", "load the graph of the bundle in this `folder`")
	specs := func() []string { return *targets }
	return graphTask(a, f, specs, func(ctx context.Context, request measure.Request, options graph.Options, _ []string) error {
		return graph.Load(ctx, request, options)
	})
}

func graphRecord(a *app) *cobra.Command {
	f := newGraphFlags(&cobra.Command{
		Use:   "record FOLDER",
		Short: "Write a graph and its commands as a bundle, and print its hash",
		Long: `Write a graph and the selected shapes' commands as a bundle for collect graph --recording, and print its hash.

The same options give the same bytes. No engine is needed, except for --oracle.`,
		Example: `  benchpub graph record recordings/reads --repo-reads full --seed 7 --nodes 10000 --edges 50000
  benchpub graph record recordings/writes --repo-writes --oracle falkordb`,
		Args: argumentCount(1, 1),
	})
	f.addSelection()
	f.addLoading()
	oracle := f.cmd.Flags().String("oracle", "", "record the effect of every write on this engine or URL, as a `SPEC`")
	specs := func() []string {
		if *oracle == "" {
			return nil
		}
		return []string{"oracle=" + *oracle}
	}
	return graphTask(a, f, specs, func(ctx context.Context, request measure.Request, options graph.Options, args []string) error {
		hash, err := graph.Record(ctx, request, options, args[0])
		if err == nil {
			fmt.Fprintln(a.stdout, hash)
		}
		return err
	})
}

func graphQueries(a *app) *cobra.Command {
	f := newGraphFlags(&cobra.Command{
		Use:   "queries FILE",
		Short: "Write the query file of a mixed run",
		Long: "Write the query file of a mixed run, for collect graph --queries-file. One file serves every engine, " +
			"and the same options give the same bytes.",
		Example: `  benchpub graph queries mix.jsonl --queries 100000 --write-ratio 0.05
  benchpub collect graph --queries-file mix.jsonl --mps 4000 --parallel 40 --target falkordb`,
		Args: argumentCount(1, 1),
	})
	f.addSelection()
	f.addMix()
	return graphTask(a, f, nil, func(ctx context.Context, request measure.Request, options graph.Options, args []string) error {
		return graph.WriteQueries(ctx, request, options, args[0])
	})
}

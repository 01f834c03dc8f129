package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"benchpub/collect/graph"
	"benchpub/collect/graph/shape"
	"benchpub/collect/measure"
)

func collectGraphCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "graph --target [LABEL=]SPEC...",
		Short: "Cypher queries on FalkorDB, Neo4j and Memgraph",
		Long: `Measure Cypher queries on FalkorDB, Neo4j and Memgraph, and check every answer.

Selected shapes are measured one at a time, over a sweep of concurrency. --mixed, or any flag
of the mixed run, sends a mix of them at a fixed rate instead. With neither, the profile decides.

A SPEC is falkordb or neo4j, with an optional @VERSION, or a falkor://, neo4j:// or bolt:// URL.
Passwords come from the URL, FALKORDB_PASSWORD, NEO4J_PASSWORD or MEMGRAPH_PASSWORD. A running
server's graph is measured as it is, and is replaced only with --generate.`,
		Example: `  benchpub collect graph --nodes-file Person=people.csv --edges-file KNOWS=knows.csv --target falkordb --target neo4j
  benchpub collect graph --profile dev --target old=falkordb@4.16.3 --target new=falkordb@4.22.1
  benchpub collect graph --repo-reads full --target falkordb --target neo4j
  benchpub collect graph --target falkor://127.0.0.1:6379 --graph social --op expand_1_hop --concurrency 1,4,16
  benchpub collect graph --target falkordb --mps 2000 --parallel 8 --queries 20000 --write-ratio 0.05
  benchpub collect graph --simulate 1 --mps 50000 --queries 500000`,
	}
	f, flags := newGraphFlags(cmd), cmd.Flags()
	f.addLoading()
	flags.BoolVar(&f.NoLoad, "no-load", false, "the running server already holds the dataset: verify it instead of loading it")
	f.addSelection()
	list := flags.Bool("list", false, "list the shapes, and stop")
	flags.StringVar(&f.Recording, "recording", "", "replay the bundle in this `folder`; see benchpub graph record")
	flags.BoolVar(&f.RequireOracle, "require-oracle", false, "refuse a bundle that has no recorded effects of its writes")
	warmup := addClosedLoopFlags(f)
	simulate := addMixedRunFlags(f)
	addFleetFlags(cmd, &f.Fleet)
	flags.StringVar(&f.MetricsListen, "metrics-listen", "",
		"serve Prometheus metrics during the run at this `address`, such as 127.0.0.1:8080")
	printProfile := addPrintProfileFlag(cmd)
	readUpstreamKeys(a, cmd)
	plan := func(ctx context.Context, request measure.Request, _ []string) (*measure.Plan, error) {
		options, err := f.options()
		switch {
		case err != nil:
			return nil, err
		case *list:
			return nil, graph.List(a.stdout, options.Selection)
		case *printProfile:
			return nil, graph.Profiles().Print(a.stdout, options.Profile)
		}
		if flags.Changed("warmup") {
			options.Policy.Warmup = warmup
		}
		if flags.Changed("simulate") {
			options.Simulate = simulate
		}
		return graph.Plan(ctx, request, options)
	}
	return groupSuiteFlags(suiteCommand(a, cmd, suite{plan: plan}),
		flagGroup{"Main flags", "target nodes-file edges-file index shapes profile concurrency rounds"},
		flagGroup{"Built-in graphs", "dataset dataset-file dataset-form nodes edges degrees"},
		flagGroup{"Built-in queries", "list op all-reads tier repo-reads query-profile repo-algorithms repo-writes"},
		flagGroup{"Loading, and running servers", "graph generate no-load batch-size"},
		flagGroup{"The sweep", "samples warmup corpus cache pipeline-depth reset-every server-timeout-ms client-deadline-ms"},
		flagGroup{"The mixed run", "mixed mps parallel queries write-ratio algo-pagerank algo-max-flow algo-msf algo-harmonic " +
			"queries-file simulate metrics-listen"},
		flagGroup{"Replay", "recording require-oracle"},
	)
}

func addClosedLoopFlags(f *graphFlags) (warmup *int) {
	flags := f.cmd.Flags()
	flags.IntVar(&f.Policy.Samples, "samples", 0, "measure `N` calls on each connection in each round (default: the profile's)")
	warmup = flags.Int("warmup", 0, "discard `N` calls on each connection first (default: the profile's)")
	flags.IntSliceVar(&f.Policy.Concurrency, "concurrency", nil,
		"the `numbers` of connections to sweep, such as 1,4,16 (default: the profile's)")
	f.optionalChoice(&f.Policy.Cache, "cache", "the state of the plan cache (default: the profile's)",
		shape.Cached, shape.Uncached, shape.Both)
	flags.IntVar(&f.PipelineDepth, "pipeline-depth", 1, "keep `K` reads in flight on each connection")
	flags.IntVar(&f.ResetEvery, "reset-every", 50000, "reset a connection's scratch nodes after `N` isolated writes")
	flags.IntVar(&f.Policy.ServerTimeoutMS, "server-timeout-ms", 0,
		"have the server stop a query after this many `ms` (default: the profile's)")
	flags.IntVar(&f.Policy.ClientDeadlineMS, "client-deadline-ms", 0,
		"give up on a reply after this many `ms` (default: 1000 more than the server)")
	return warmup
}

func addMixedRunFlags(f *graphFlags) (simulate *float64) {
	flags := f.cmd.Flags()
	flags.BoolVar(&f.Mixed, "mixed", false, "send a mix of queries at a fixed rate")
	flags.Float64Var(&f.Rate, "mps", 0, "the mix's `rate`, in requests a second (default: the profile's)")
	flags.IntVarP(&f.Parallel, "parallel", "p", 0, "send the mix on `N` connections (default: the profile's)")
	f.addMix()
	flags.StringVar(&f.QueriesFile, "queries-file", "", "stream the mix from this `file`; see benchpub graph queries")
	return flags.Float64("simulate", 0, "contact no engine and sleep this many `ms` for each request, to see what rate the client holds")
}

// readUpstreamKeys lets --config read a synthetic-bench.toml, whose other keys are already our flags' names.
func readUpstreamKeys(a *app, cmd *cobra.Command) {
	flags := cmd.Flags()
	endpoint, out := flags.String("endpoint", "", ""), flags.String("out", "", "")
	_, _ = flags.MarkHidden("endpoint"), flags.MarkHidden("out")
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if strings.HasSuffix(*out, ".json") {
			a.warn("out is not used: a run is a folder under --results, which benchpub export and report turn into one file")
		}
		if *endpoint == "" || flags.Changed("target") {
			return nil
		}
		return flags.Set("target", *endpoint)
	}
}

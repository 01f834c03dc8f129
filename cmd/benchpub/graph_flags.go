package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"benchpub/collect/graph"
	"benchpub/collect/graph/shape"
)

// graphFlags declares the groups of flags that collect graph shares with the graph commands.
type graphFlags struct {
	graph.Options
	cmd           *cobra.Command
	degrees, form string
	algorithms    map[string]*bool
	// operations is synthetic-bench.toml's name for --op. Any selection on the command line wins over it.
	operations []string
}

func newGraphFlags(cmd *cobra.Command) *graphFlags {
	f, flags := &graphFlags{cmd: cmd}, cmd.Flags()
	flags.SortFlags = false
	addProfileFlag(cmd, &f.Profile, graph.Profiles().Names)
	flags.StringArrayVar(&f.Own.NodeFiles, "nodes-file", nil,
		"your own nodes, as `[LABEL=]FILE`: CSV with a header, the id first; repeatable")
	flags.StringArrayVar(&f.Own.EdgeFiles, "edges-file", nil,
		"your own edges, as `[TYPE=]FILE`: CSV with a header, the ends first; repeatable")
	flags.StringSliceVar(&f.Own.Indexes, "index", nil, "also index this `LABEL.PROPERTY` of your own nodes; their ids always are")
	f.optionalChoice(&f.Dataset, "dataset", "the graph (default: the profile's)", graph.DatasetNames()...)
	flags.StringArrayVar(&f.Files, "dataset-file", nil,
		"read the graph from this `file` or URL, as Cypher or SNAP's tables; repeat it for several")
	choiceFlag(cmd, &f.form, "dataset-form", "the form in which Pokec is downloaded", "cypher", "snap")
	flags.IntVar(&f.Nodes, "nodes", 0, "generate a graph of `N` users (default 2000)")
	flags.IntVar(&f.Edges, "edges", 0, "generate a graph of `N` edges (default: 5 for each user)")
	choiceFlag(cmd, &f.degrees, "degrees", "how a generated graph's edges are spread", "uniform", "skewed")
	f.optionalChoice(&f.QueryProfile, "query-profile", "the widest set of reads to cover; the last needs the search indexes",
		shape.Profiles()...)
	return f
}

func (f *graphFlags) optionalChoice(value *string, name, usage string, valid ...string) {
	f.cmd.Flags().Var(choice{value, valid}, name, usage)
	completeFlag(f.cmd, name, func() []string { return valid })
}

func (f *graphFlags) addSelection() {
	flags := f.cmd.Flags()
	flags.StringSliceVar(&f.Ops, "op", nil, "shapes by `name`; see benchpub graph list")
	flags.BoolVar(&f.AllReads, "all-reads", false, "the nine read operations")
	f.optionalChoice(&f.Tier, "tier", "the read operations of a tier", shape.Core, shape.Full)
	f.optionalChoice(&f.RepoReads, "repo-reads", "the 13 core read shapes, or all 50", shape.Core, shape.Full)
	flags.BoolVar(&f.RepoAlgorithms, "repo-algorithms", false, "the four whole-graph algorithms")
	flags.BoolVar(&f.RepoWrites, "repo-writes", false, "the ten write shapes")
	flags.StringVar(&f.ShapesFile, "shapes", "", "a TOML `file` of your own shapes, or of policies for the built-in ones")
	onlyOnce(f.cmd, "shapes")
	flags.IntVar(&f.Corpus, "corpus", 0, "draw `N` parameter sets for each shape (default: the profile's)")
	flags.StringSliceVar(&f.operations, "operations", nil, "")
	_ = flags.MarkHidden("operations")
	completeFlag(f.cmd, "op", func() []string { return shape.BuiltIn().Names() })
}

func (f *graphFlags) addLoading() {
	flags := f.cmd.Flags()
	flags.StringVar(&f.Graph, "graph", "", "the `name` of the graph on FalkorDB (default \""+graph.DefaultGraph+"\")")
	flags.BoolVar(&f.Generate, "generate", false, "replace a running server's graph with the dataset")
	flags.IntVar(&f.BatchSize, "batch-size", 1000, "load `N` rows with each statement")
	commandLineOnly(f.cmd, "generate")
}

func (f *graphFlags) addMix() {
	flags := f.cmd.Flags()
	flags.Int64Var(&f.Queries, "queries", 0, "put `N` queries in the mix (default: the profile's)")
	flags.Float64Var(&f.WriteRatio, "write-ratio", 0, "the `share` of the mix that writes, from 0 to 1")
	f.algorithms = map[string]*bool{}
	for _, name := range []string{"algo_pagerank_summary", "algo_max_flow_single_pair", "algo_msf_summary", "algo_harmonic_summary"} {
		toggle := flagName(strings.TrimSuffix(strings.TrimSuffix(name, "_summary"), "_single_pair"))
		f.algorithms[name] = flags.Bool(toggle, false, "give "+name+" 1% of the mix")
	}
}

// options returns the flags' values once they are parsed.
func (f *graphFlags) options() (graph.Options, error) {
	// These take zero to mean that they were not given.
	for _, name := range []string{
		"nodes", "edges", "corpus", "queries", "samples", "mps", "parallel", "server-timeout-ms", "client-deadline-ms", "client-threads",
	} {
		if flag := f.cmd.Flags().Lookup(name); flag != nil && flag.Changed && flag.Value.String() == "0" {
			return f.Options, fmt.Errorf("--%s must be more than 0", name)
		}
	}
	f.Skewed, f.SNAP = f.degrees == "skewed", f.form == "snap"
	if !f.Selects() && f.Recording == "" {
		f.Ops = f.operations
	}
	for name, on := range f.algorithms {
		if *on {
			f.Algorithms = append(f.Algorithms, name)
		}
	}
	return f.Options, nil
}

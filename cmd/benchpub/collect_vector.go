package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"benchpub/collect/measure"
	"benchpub/collect/profile"
	"benchpub/collect/vector"
	"benchpub/collect/vector/best"
	"benchpub/collect/vector/dataset"
	"benchpub/internal/store"
	"benchpub/internal/suggest"
	"benchpub/internal/units"
)

// vectorFlags are the flags that are not the suite's Options as they stand.
type vectorFlags struct {
	vector.Options
	profile, precision              string
	datasets                        []string
	rows, queries, builds           int
	list, fetch, clean, withoutHTML bool
	print                           *bool
}

func collectVectorCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "vector --target [LABEL=]SPEC...",
		Short: "Measure vector search: recall against QPS, builds, concurrency, filters and churn",
		Long: `Measure HNSW vector search in pgvector, MariaDB, AliSQL, faiss and LanceDB.

A SPEC is pgvector, mariadb, faiss or lancedb, which are installed, started and stopped; the postgres:// or
mysql:// URL of a running server, where the suite works in a table of its own; stdio:COMMAND for a runner of
your own; or exact, a scan that needs no server. --set also takes precision and ef_construction, for any engine.`,
		Example: `  benchpub collect vector --profile dev --target pgvector --target mariadb
  benchpub collect vector --profile smoke --datasets embeddings.npy --metric angular --target pgvector --target faiss
  benchpub collect vector --target full=pgvector --target half=pgvector --set half:precision=half
  benchpub collect vector --profile smoke --target postgres://bench@127.0.0.1:5432/bench
  benchpub collect vector --profile main --datasets sift-128-euclidean --phases ann --target pgvector --dry-run`,
	}
	f := &vectorFlags{Options: vector.Options{Out: a.stdout}}
	f.declare(cmd)
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
		if !f.Force || cmd.Flags().Changed("run-id") {
			return nil
		}
		return cmd.Flags().Set("resume", "false")
	}
	suiteCommand(a, cmd, suite{
		plan: func(ctx context.Context, request measure.Request, _ []string) (*measure.Plan, error) {
			return f.plan(ctx, cmd, request)
		},
		after: func(run *store.Run) error { return f.report(a, run) },
	})
	return groupSuiteFlags(cmd,
		flagGroup{"Main flags", "target datasets metric profile phases rows rounds dry-run"},
		flagGroup{"Data", "query-file column list-datasets fetch mirror"},
		flagGroup{"Indexes and searches", "precision resource-pass queries builds query-metric march"},
		flagGroup{"Caches and reports", "force no-report clean"},
	)
}

func (f *vectorFlags) declare(cmd *cobra.Command) {
	flags := cmd.Flags()
	addProfileFlag(cmd, &f.profile, vector.Profiles().Names)
	flags.StringArrayVar(&f.datasets, "datasets", nil,
		"`paths` of .npy, Parquet, HDF5, fvecs or IDX files, or names from --list-datasets (default: the profile's)")
	flags.StringVar(&f.QueryFile, "query-file", "", "the `file` of queries (default: the dataset's own, or else rows held out at random)")
	flags.StringVar(&f.Column, "column", "", "the `name` of the Parquet column of vectors (default: the only one)")
	flags.Var(metricFlag{&f.Metric}, "metric", "the distance for files that declare none (default: euclidean)")
	flags.Var(choice{&f.precision, vector.Precisions()}, "precision", "how engines that can choose store vectors (default: auto)")
	flags.StringSliceVar(&f.Phases, "phases", nil,
		"`names` from recall_qps, build, concurrency, filtered and churn; ann is the first and ops the rest (default: all)")
	flags.Var(choice{&f.ResourcePass, vector.ResourcePasses()}, "resource-pass", "what the engines may use (default: the profile's)")
	flags.IntVar(&f.rows, "rows", 0, "load at most `N` rows of each dataset (default: the profile's)")
	flags.IntVar(&f.queries, "queries", 0, "ask `N` queries in each round (default: the profile's)")
	flags.IntVar(&f.builds, "builds", 0, "build and time each index `N` times (default: the profile's)")
	flags.Var(metricFlag{&f.QueryMetric}, "query-metric", "search with this distance whatever the index's, to see a mismatch caught")
	flags.StringVar(&f.Mirror, "mirror", "", "download datasets from this `URL`, which serves NAME.hdf5")
	flags.StringToStringVar(&f.March, "march", nil, "the -march that a target was built with, as `LABEL=VALUE`")
	addFleetFlags(cmd, &f.Fleet)
	flags.BoolVar(&f.Force, "force", false, "reuse nothing: compute ground truth again, and start a new run even with --resume")
	flags.BoolVar(&f.withoutHTML, "no-report", false, "do not write the HTML report at the end")
	flags.BoolVar(&f.DryRun, "dry-run", false, "print the estimate of time and disk, and stop")
	flags.BoolVar(&f.list, "list-datasets", false, "list the datasets, and stop")
	flags.BoolVar(&f.fetch, "fetch", false, "download the datasets, and stop")
	f.print = addPrintProfileFlag(cmd)
	flags.BoolVar(&f.clean, "clean", false, "remove the tables that killed runs left on the targets' servers, and stop")
	cmd.MarkFlagsMutuallyExclusive("dry-run", "list-datasets", "fetch", "print-profile", "clean")
	commandLineOnly(cmd, "clean")
	onlyOnce(cmd, "query-file")
	completeFlag(cmd, "metric", dataset.Metrics)
	completeFlag(cmd, "precision", vector.Precisions)
	completeFlag(cmd, "phases", vector.PhaseNames)
	completeFlag(cmd, "resource-pass", vector.ResourcePasses)
}

// metricFlag is a distance, under any of its usual names.
type metricFlag struct{ metric *dataset.Metric }

func (m metricFlag) String() string { return string(*m.metric) }
func (m metricFlag) Type() string   { return strings.Join(dataset.Metrics(), "|") }

func (m metricFlag) Set(name string) error {
	*m.metric = dataset.MetricNamed(name)
	return suggest.Check("value", m.String(), dataset.Metrics())
}

func (f *vectorFlags) plan(ctx context.Context, cmd *cobra.Command, request measure.Request) (_ *measure.Plan, err error) {
	var name string
	if f.Profile, name, err = vector.Profiles().Load(f.profile); err != nil {
		return nil, err
	}
	f.Profile.Name, f.Profile.Precision = name, cmp.Or(f.precision, f.Profile.Precision)
	if f.datasets != nil {
		f.Profile.Datasets = splitDatasets(f.datasets)
	}
	for name, into := range map[string]*int{"rows": &f.Profile.Rows, "queries": &f.Profile.Queries, "builds": &f.Profile.Builds} {
		if value, _ := cmd.Flags().GetInt(name); value != 0 || cmd.Flags().Changed(name) {
			*into = value
		}
	}
	f.Profile.QueryPool = max(f.Profile.QueryPool, f.queries*max(request.Rounds, f.Profile.Rounds))
	switch {
	case f.list:
		return nil, f.listDatasets()
	case f.fetch:
		return nil, vector.Fetch(ctx, f.Options, request.Log)
	case *f.print:
		return nil, profile.Write(f.Out, f.Profile)
	case f.clean:
		return nil, vector.Clean(ctx, request, f.Out)
	}
	return vector.Plan(ctx, request, f.Options)
}

// splitDatasets cuts each value at its commas, unless it is the path of a file.
func splitDatasets(values []string) (names []string) {
	for _, value := range values {
		if _, err := os.Stat(value); err == nil {
			names = append(names, value)
		} else {
			names = append(names, strings.Split(value, ",")...)
		}
	}
	return names
}

// report writes beside the runs, because a finished run's folder never changes.
func (f *vectorFlags) report(a *app, run *store.Run) error {
	best.Write(a.stderr, run.Records)
	if f.withoutHTML {
		return nil
	}
	path := filepath.Join(a.results, "reports", run.Manifest.ID+".html")
	if err := a.htmlReport(run, path); err != nil {
		return err
	}
	fmt.Fprintln(a.stderr, "Report:", path)
	return nil
}

func (f *vectorFlags) listDatasets() error {
	table := tabwriter.NewWriter(f.Out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "dataset\trows\tdimensions\tsize\trole\tstate")
	for _, d := range dataset.Catalog() {
		state := "not fetched"
		if _, present, _ := d.Path(); present {
			state = "fetched"
		}
		fmt.Fprintf(table, "%s\t%d\t%d\t%s\t%s\t%s\n", d.Name, d.Rows, d.Dim, units.Format(float64(d.FileBytes), units.Bytes), d.Role, state)
	}
	fmt.Fprintf(table, "%s\tany\tany\t\tdev\tgenerated, in any such shape\n", dataset.GeneratedExample)
	return table.Flush()
}

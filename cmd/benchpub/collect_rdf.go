package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"benchpub/collect/measure"
	"benchpub/collect/rdf"
	"benchpub/collect/rdf/shop"
	"benchpub/internal/suggest"
)

func collectRDFCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "rdf --target [LABEL=]SPEC...",
		Short: "Measure RDF stores reading, writing and answering SPARQL, with every answer checked",
		Long: `Measure RDF stores: reading and writing Turtle and N-Triples, and SPARQL queries cold and warm,
with the peak memory of each. Every answer is checked, and a wrong one has no time.

A SPEC is an engine (oxigraph, oxigraph-disk, rdflib, maplib, jena, rdf4j, comunica, virtuoso), the URL of a
SPARQL endpoint, or stdio:COMMAND for a runner of your own. On an endpoint, benchpub works in a new named graph
and removes it afterwards.

Profiles: dev is 10K triples, standard is 100K, and full is 100K, 1M and 10M.`,
		Example: `  benchpub collect rdf --profile dev --target oxigraph --target rdflib
  benchpub collect rdf --scale 100K,1M --target jena --target rdf4j --case read,q3
  benchpub collect rdf --target oxigraph --target mine=http://127.0.0.1:7878/query
  benchpub collect rdf --data graph.ttl --queries queries --target oxigraph --target jena
  benchpub collect rdf --scale 1M --write-data data`,
	}
	var options rdf.Options
	var writeTo string
	flags := cmd.Flags()
	addProfileFlag(cmd, &options.Profile, rdf.Profiles().Names)
	printProfile := addPrintProfileFlag(cmd)
	flags.StringSliceVar(&options.Scales, "scale", nil,
		"the `sizes` of the generated graph: "+strings.Join(shop.ScaleNames(), ", ")+" (default: the profile's)")
	completeFlag(cmd, "scale", shop.ScaleNames)
	flags.StringSliceVar(&options.Cases, "case", nil, "measure only these `cases`, by name or first word, such as read,q3")
	flags.BoolVar(&options.Extended, "extended", false, "add a property path, a subquery and a lookup whose parameter varies")
	flags.IntSliceVar(&options.Concurrency, "concurrency", nil,
		"also run the lookup on servers with these numbers of `clients`, such as 1,4,16")
	flags.StringVar(&options.Data, "data", "", "your own graph, as a .ttl or .nt `file`, plain or gzipped")
	flags.StringArrayVar(&options.Queries, "queries", nil,
		"your own queries: a file, or a folder of .rq and .ru files; repeat the `path` for more")
	flags.IntVar(&options.Samples, "samples", 3, "the `number` of warm calls in each round")
	flags.DurationVar(&options.Timeout, "timeout", 5*time.Minute, "stop any one operation after this `long`")
	addFleetFlags(cmd, &options.Fleet)
	flags.StringVar(&options.Restart, "restart", "", "start the engine anew for each `query|round` (default: round in dev, else query)")
	flags.StringVar(&writeTo, "write-data", "", "save the generated graph and the queries in this `folder`, and measure nothing")
	commandLineOnly(cmd, "write-data")
	onlyOnce(cmd, "data")
	plan := func(_ context.Context, request measure.Request, _ []string) (*measure.Plan, error) {
		if *printProfile {
			return nil, rdf.Profiles().Print(a.stdout, options.Profile)
		}
		if options.Restart != "" {
			if err := suggest.Check("--restart", options.Restart, []string{rdf.RestartQuery, rdf.RestartRound}); err != nil {
				return nil, err
			}
		}
		if writeTo == "" {
			return rdf.Plan(request, options)
		}
		if flags.Changed("target") || options.Data != "" {
			return nil, errors.New("--write-data only saves the generated graph: leave out --target and --data")
		}
		paths, err := rdf.WriteWorkload(writeTo, options, request.Seed)
		for _, path := range paths {
			fmt.Fprintln(a.stdout, path)
		}
		return nil, err
	}
	return groupSuiteFlags(suiteCommand(a, cmd, suite{plan: plan}),
		flagGroup{"Main flags", "target data queries profile case rounds"},
		flagGroup{"The generated graph", "scale extended concurrency write-data"},
		flagGroup{"Calls", "samples restart timeout"},
	)
}

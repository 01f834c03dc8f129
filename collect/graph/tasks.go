package graph

import (
	"context"
	"errors"
	"fmt"
	"io"
	"text/tabwriter"

	"benchpub/collect/graph/driver"
	"benchpub/collect/graph/shape"
	"benchpub/collect/graph/workload"
	"benchpub/collect/measure"
	"benchpub/internal/units"
)

// List prints the selected shapes, or all of them.
func List(w io.Writer, selection Selection) error {
	catalog, err := selection.Catalog()
	if err == nil && selection.Selects() {
		catalog, err = selection.Pick(catalog)
	}
	if err != nil {
		return err
	}
	selectors := map[string]string{
		shape.Operation: "--all-reads", shape.Scratch: "--op", shape.Read: "--repo-reads",
		shape.Algorithm: "--repo-algorithms", shape.Write: "--repo-writes",
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "NAME\tKIND\tTIER\tPROFILE\tSELECTED BY\tQUERY")
	for _, s := range catalog {
		selector := selectors[s.Kind]
		if !s.BuiltIn {
			selector = "--shapes"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\n", s.Name, s.Kind, s.Tier, s.Profile, selector, s.Example())
	}
	return table.Flush()
}

// offline returns a suite that has its dataset and has contacted no engine.
func offline(ctx context.Context, request measure.Request, options Options) (*suite, error) {
	s, err := newSuite(request, options)
	if err == nil {
		err = s.openData(ctx)
	}
	for _, finding := range s.manifest.Findings {
		fmt.Fprintln(request.Log, "warning:", finding.Message)
	}
	return s, err
}

// Load puts the dataset, or a bundle's graph, on running servers and leaves it there.
func Load(ctx context.Context, request measure.Request, options Options) (err error) {
	f, err := newServers(request, options.Servers)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, f.release()) }()
	for _, s := range f.subjects {
		if s.Managed() {
			return fmt.Errorf("a graph can only be left on a running server: start one with benchpub engine start %s, and give its URL",
				s.Recipe)
		}
	}
	if err := loadable(ctx, request, options, &f.loading); err != nil {
		return err
	}
	f.temporary = true
	size := f.loading.Data.Census()
	for _, s := range f.subjects {
		if _, err := s.open(ctx); err != nil {
			return fmt.Errorf("target %s: %w", s.Label, err)
		}
		s.borrowed = false
		took := units.Format(s.loadTime.Seconds(), units.Seconds)
		fmt.Fprintf(request.Log, "%s: loaded %d nodes and %d edges in %s\n", s.Label, size.Nodes, size.Edges, took)
	}
	return nil
}

// loadable fills in the dataset, or a bundle's graph.
func loadable(ctx context.Context, request measure.Request, options Options, loading *driver.Loading) error {
	loading.Search = options.QueryProfile == shape.FixtureDependent
	if options.Recording == "" {
		request.Targets = nil // nothing is asked of them, so one is as good as two
		s, err := offline(ctx, request, options)
		loading.Data = s.data
		return err
	}
	if options.Data.chosen() {
		return errors.New("--recording brings its own graph: leave out the flags that choose a dataset")
	}
	work, _, err := workload.Open(options.Recording)
	if err != nil {
		return err
	}
	loading.Data = driver.Social(work.Graph)
	loading.Search = loading.Search || work.Shapes().NeedSearch()
	return nil
}

// Record writes a bundle and returns its hash. The request's target, if it has one, supplies the oracle of the writes.
func Record(ctx context.Context, request measure.Request, options Options, dir string) (string, error) {
	if options.Own.Given() {
		return "", errors.New("a bundle cannot hold your own graph: its files, shapes and --seed already fix the workload")
	}
	catalog, err := options.Catalog()
	if err != nil {
		return "", err
	}
	shapes, err := options.Pick(catalog)
	if err = errors.Join(err, workload.CheckDestination(dir)); err != nil {
		return "", err
	}
	if len(shapes) == 0 {
		shapes = catalog.Of(shape.Operation, shape.Full)
	}
	s, err := offline(ctx, request, options)
	if err != nil {
		return "", err
	}
	const recordedCorpus = 256
	if err := s.drawOps(ctx, shapes, recordedCorpus); err != nil {
		return "", err
	}
	if len(request.Targets) > 0 {
		if err := s.recordOracle(ctx); err != nil {
			return "", fmt.Errorf("--oracle: %w", err)
		}
	}
	return s.work.Save(dir)
}

func (s *suite) recordOracle(ctx context.Context) (err error) {
	if !s.work.CanHaveOracle() {
		return errors.New("only writes have an oracle: select them with --repo-writes")
	}
	if s.servers, err = newServers(s.request, s.options.Servers); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.close()) }()
	s.servers.temporary, s.servers.loading.Data = true, s.data
	subject, err := s.servers.subjects[0].open(ctx)
	if err != nil {
		return err
	}
	s.work.OracleEngine = subject.server.Engine
	for _, op := range s.work.Ops {
		if !op.HasOracle() {
			continue
		}
		l := level{suite: s, op: op, policy: s.profile.policyFor(op.Shape, s.options.Policy)}
		if err := l.recordOutcomes(ctx, subject); err != nil {
			return fmt.Errorf("%s: %w", op.Name, err)
		}
	}
	return nil
}

// WriteQueries draws a mixed run's query file.
func WriteQueries(ctx context.Context, request measure.Request, options Options, path string) error {
	if err := options.Mix.check(); err != nil {
		return err
	}
	options.Mixed = true
	s, err := offline(ctx, request, options)
	if err != nil {
		return err
	}
	_, shapes, err := s.choose()
	if err != nil {
		return err
	}
	return s.drawQueries(ctx, shapes, path)
}

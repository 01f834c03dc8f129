package graph

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"benchpub/collect/graph/dataset"
	"benchpub/collect/graph/driver"
	"benchpub/collect/graph/oracle"
	"benchpub/collect/graph/own"
	"benchpub/collect/graph/shape"
	"benchpub/collect/graph/workload"
	"benchpub/schemas"
)

// prepare settles the graph, the ops and the mixed run's file.
func (s *suite) prepare(ctx context.Context) error {
	prepare := s.draw
	if s.options.Recording != "" {
		prepare = s.replay
	}
	if err := prepare(ctx); err != nil {
		return err
	}
	shapes := s.work.Shapes()
	if s.queries != nil {
		shapes = append(shapes, s.queries.Shapes...)
	}
	return s.arrangeLoading(shapes)
}

// arrangeLoading tells the servers what to load for some shapes, and refuses those that they could not be restored from.
func (s *suite) arrangeLoading(shapes shape.Catalog) error {
	s.servers.loading.Data = s.data
	s.servers.loading.Search = shapes.NeedSearch() && s.own == nil
	s.servers.social = s.work.Graph != nil
	if i := slices.IndexFunc(shapes, changesGraph); i >= 0 && !s.servers.loads() {
		return fmt.Errorf("%s changes the graph, which must then be loaded again: that needs --generate, and rules out --no-load",
			shapes[i].Name)
	}
	return nil
}

// choose returns the shapes of the closed loop and of the mixed run.
func (s *suite) choose() (closed, mixed shape.Catalog, err error) {
	catalog, err := s.options.Catalog()
	if err != nil {
		return nil, nil, err
	}
	if s.own != nil && s.options.ShapesFile == "" && s.options.QueriesFile == "" {
		catalog = append(catalog, shape.General(s.own.Start.Name, s.own.Start.Key, s.own.Edges > 0)...)
	}
	picked, err := s.options.Pick(catalog)
	switch {
	case err != nil:
		return nil, nil, err
	case s.options.Mix.chosen():
	case len(picked) > 0:
		return picked, nil, s.checkFit(picked)
	case s.profile.SweepOperations:
		closed = catalog.Of(shape.Operation, shape.Full)
	}
	mixed, err = s.mixShapes(catalog, picked)
	if err != nil || s.options.QueriesFile != "" {
		return closed, nil, err
	}
	return closed, mixed, s.checkFit(slices.Concat(closed, mixed))
}

// checkFit refuses the built-in shapes on a user's graph in which they would find nothing.
func (s *suite) checkFit(shapes shape.Catalog) error {
	if s.own == nil {
		return nil
	}
	if users := s.own.Label(own.DefaultLabel); users != nil && users.Key == "id" {
		return nil
	}
	if i := slices.IndexFunc(shapes, func(sh *shape.Shape) bool { return sh.BuiltIn && sh.Kind != shape.Scratch }); i >= 0 {
		return fmt.Errorf("%s is written for (:User {id})-[:Friend]->(:User), which your graph is not: "+
			"give queries of your own with --shapes",
			shapes[i].Name)
	}
	return nil
}

// draw chooses the shapes before it opens a dataset, which may be a long download. Those for a user's graph depend on it.
func (s *suite) draw(ctx context.Context) error {
	if s.options.Own.Given() {
		if err := s.openData(ctx); err != nil {
			return err
		}
	}
	closed, mixed, err := s.choose()
	if err != nil {
		return err
	}
	if s.own == nil {
		if err := s.findGraph(ctx); err != nil {
			return err
		}
	}
	if err := s.arrangeLoading(slices.Concat(closed, mixed)); err != nil {
		return err
	}
	if err := s.drawOps(ctx, closed, s.profile.Corpus); err != nil || mixed == nil && s.options.QueriesFile == "" {
		return err
	}
	return s.openQueries(ctx, mixed)
}

func (s *suite) drawOps(ctx context.Context, shapes shape.Catalog, usualCorpus int) (err error) {
	if err := s.provideRows(ctx, shapes); err != nil {
		return err
	}
	s.work.Ops, err = workload.Draw(shapes, s.request.Seed, s.people, func(sh *shape.Shape) int { return s.corpus(sh, usualCorpus) })
	return err
}

// findGraph takes a running server's own graph, or else the dataset.
func (s *suite) findGraph(ctx context.Context) error {
	asIs, err := s.sampleHeldGraph(ctx)
	if err != nil || asIs {
		return err
	}
	return s.openData(ctx)
}

func (s *suite) openData(ctx context.Context) error {
	if s.options.Own.Given() {
		return s.openOwn(ctx)
	}
	graph, err := s.options.open(ctx, s.profile, s.request.Seed, s.request.Log)
	if err == nil {
		s.adopt(graph)
	}
	return err
}

func (s *suite) openOwn(ctx context.Context) (err error) {
	if s.options.choosesSocial() {
		return errors.New("--nodes-file brings your own graph: leave out --dataset, --dataset-file, --nodes, --edges and --degrees")
	}
	if s.own, err = own.Open(ctx, s.options.Own, s.request.Log); err != nil {
		return err
	}
	s.data, s.people, s.manifest.Dataset = driver.Own(s.own), s.own.Population(), s.own.Describe()
	if len(s.request.Targets) == 1 {
		s.find("answers_unchecked", "The right answers on your own graph are not known, so a second --target is needed to check them.")
	}
	return nil
}

func (s *suite) adopt(graph *dataset.Graph) {
	s.work.Graph, s.people, s.oracle, s.manifest.Dataset = graph, workload.PopulationOf(graph), oracle.New(graph), graph.Describe()
	s.data = driver.Social(graph)
	for _, warning := range graph.Warnings {
		s.find("dataset_differs", "%s", warning)
	}
	if s.oracle == nil {
		s.find("no_oracle", "The graph has over %d edges, so answers are compared between targets but not computed independently.",
			oracle.MaxEdges)
	}
}

func (s *suite) replay(context.Context) error {
	work, hash, err := workload.Open(s.options.Recording)
	if err != nil {
		return err
	}
	switch {
	case s.options.RequireOracle && !work.CanHaveOracle():
		return errors.New("--require-oracle: the bundle has no writes, and only writes have an oracle")
	case s.options.RequireOracle && work.OracleEngine == "":
		return errors.New("--require-oracle: the bundle has no oracle; record it with --oracle")
	case work.CanHaveOracle() && work.OracleEngine == "":
		s.find("no_write_oracle",
			"The bundle has no oracle, so the effects of its writes are compared between targets only. Record it with --oracle.")
	}
	s.work, s.servers.temporary = work, true
	s.adopt(work.Graph)
	s.manifest.Dataset.Facts["bundle"] = hash
	return nil
}

// sampleHeldGraph reports whether the running servers' own graph is to be measured, and if so draws its users.
func (s *suite) sampleHeldGraph(ctx context.Context) (bool, error) {
	f := s.servers
	if f.Generate || f.NoLoad {
		return false, nil
	}
	for _, holder := range f.subjects {
		if holder.Managed() {
			continue
		}
		server, err := driver.Connect(ctx, holder.Address(), f.Graph)
		if err != nil {
			continue // it is recorded as lost when its turn comes
		}
		held, err := server.HoldsGraph(ctx)
		if held {
			err = s.sample(ctx, holder, server)
		}
		server.Close()
		if held {
			return true, err
		}
	}
	return false, nil
}

func (s *suite) sample(ctx context.Context, holder *subject, server *driver.Server) (err error) {
	if i := slices.IndexFunc(s.servers.subjects, (*subject).Managed); i >= 0 {
		return fmt.Errorf("%s holds a graph of its own, which %s would not have: add --generate to give both the same",
			holder.Label, s.servers.subjects[i].Label)
	}
	if s.people, err = server.Population(ctx); err != nil {
		return fmt.Errorf("target %s: %w", holder.Label, err)
	}
	if s.options.Data.chosen() || s.profile.Dataset != Generated {
		fmt.Fprintf(s.request.Log,
			"warning: %s already holds a graph, so the chosen dataset is not used; add --generate to replace the graph\n", holder.Label)
	}
	s.manifest.Dataset = schemas.Dataset{Name: "existing graph", Facts: map[string]string{"nodes": strconv.FormatInt(s.people.Users, 10)}}
	s.find("existing_graph",
		"The server's own graph was measured as it is. It has no workload hash, and its answers are compared between targets only.")
	return nil
}

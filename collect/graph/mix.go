package graph

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"

	"benchpub/collect/graph/shape"
	"benchpub/collect/graph/workload"
)

// Mix holds the flags of the mixed run. Giving any of them asks for one, in place of the closed loop.
type Mix struct {
	Mixed bool
	// QueriesFile is replayed; without it a file of Queries queries is drawn for the run.
	QueriesFile string
	Queries     int64
	WriteRatio  float64
	// Algorithms are the names of those in the mix.
	Algorithms []string
	Rate       float64
	Parallel   int
	// Simulate replaces each call with a sleep of that many milliseconds.
	Simulate *float64
}

func (m Mix) drawn() bool { return m.Queries != 0 || m.WriteRatio != 0 || len(m.Algorithms) > 0 }

func (m Mix) chosen() bool {
	return m.Mixed || m.QueriesFile != "" || m.drawn() || m.Rate != 0 || m.Parallel != 0 || m.Simulate != nil
}

func (m Mix) check() error {
	const mostQueries, longestSleepMS = 1_000_000_000, 60_000
	switch {
	case m.Queries < 0 || m.Queries > mostQueries:
		return fmt.Errorf("--queries must be from 1 to %d", mostQueries)
	case !(m.WriteRatio >= 0 && m.WriteRatio <= 1):
		return errors.New("--write-ratio must be from 0 to 1")
	case m.Rate != 0 && (!(m.Rate >= 0.01) || math.IsInf(m.Rate, 0)):
		return errors.New("--mps must be at least 0.01")
	case m.Parallel < 0 || m.Parallel > shape.MaxConcurrency:
		return fmt.Errorf("--parallel must be from 1 to %d", shape.MaxConcurrency)
	case m.Simulate != nil && !(*m.Simulate >= 0 && *m.Simulate <= longestSleepMS):
		return fmt.Errorf("--simulate is in milliseconds, from 0 to %d", longestSleepMS)
	case m.QueriesFile != "" && m.drawn():
		return errors.New("--queries-file fixes the mix: give --queries, " +
			"--write-ratio and the algorithms to benchpub graph queries instead")
	}
	return nil
}

// mixShapes completes the picked shapes with the profile's reads, the writes and the algorithms.
func (s *suite) mixShapes(catalog, picked shape.Catalog) (shape.Catalog, error) {
	o := s.options
	if o.QueriesFile != "" && len(picked) > 0 {
		return nil, errors.New("--queries-file fixes the mix: select shapes when you make it, with benchpub graph queries")
	}
	isWrite := func(each *shape.Shape) bool { return each.Kind == shape.Write }
	if o.WriteRatio == 0 && slices.ContainsFunc(picked, isWrite) {
		return nil, errors.New("writes are selected for the mix: give their share with --write-ratio")
	}
	mixed := slices.Clone(picked)
	if !slices.ContainsFunc(picked, func(each *shape.Shape) bool { return each.Kind == shape.Read || each.Kind == shape.Operation }) {
		tier := s.profile.Mix.Tier
		if o.QueryProfile != "" {
			tier = shape.Full
		}
		mixed = append(mixed, reads(catalog, tier, cmp.Or(o.QueryProfile, shape.Baseline))...)
	}
	if o.WriteRatio > 0 && !slices.ContainsFunc(picked, isWrite) {
		mixed = append(mixed, catalog.Of(shape.Write, shape.Full)...)
	}
	if o.WriteRatio > 0 { // deleting users and loading them again moves the internal ids, differently on each engine
		mixed = mixed.Where(func(each *shape.Shape) bool { return len(each.InternalIDs) == 0 || slices.Contains(o.Ops, each.Name) })
	}
	return append(mixed, catalog.Where(func(each *shape.Shape) bool {
		return slices.Contains(o.Algorithms, each.Name) && !slices.Contains(picked, each)
	})...), nil
}

func (s *suite) drawQueries(ctx context.Context, shapes shape.Catalog, path string) error {
	if err := s.provideRows(ctx, shapes); err != nil {
		return err
	}
	header := workload.Header{
		Seed: s.request.Seed, Queries: cmp.Or(s.options.Queries, s.profile.Mix.Queries), WriteRatio: s.options.WriteRatio,
		Dataset: s.manifest.Dataset.Hash, Shapes: shapes,
	}
	mix := workload.Mix{Header: header, People: s.people, Corpus: cmp.Or(s.options.Corpus, s.profile.Corpus), Oracle: s.oracle}
	return mix.Write(ctx, path)
}

func (s *suite) openQueries(ctx context.Context, shapes shape.Catalog) (err error) {
	path := s.options.QueriesFile
	if path == "" {
		if s.scratch, err = os.MkdirTemp("", "benchpub-graph-"); err != nil {
			return err
		}
		path = filepath.Join(s.scratch, "queries.jsonl")
		if err := s.drawQueries(ctx, shapes, path); err != nil {
			return err
		}
	}
	survey, err := workload.SurveyQueries(ctx, path)
	if err != nil {
		return err
	}
	if hash := s.manifest.Dataset.Hash; hash != "" && survey.Dataset != hash && s.options.Simulate == nil {
		return fmt.Errorf("%s was drawn for another graph: give the same --profile, dataset flags and --seed as when it was made", path)
	}
	s.queries = survey
	return nil
}

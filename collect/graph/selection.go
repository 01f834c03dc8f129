package graph

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"benchpub/collect/graph/shape"
)

// Selection chooses the shapes.
type Selection struct {
	// Ops are names of any shapes; "all" and "*" stand for the nine read operations.
	Ops      []string
	AllReads bool
	// Tier and RepoReads are a tier, or empty.
	Tier, RepoReads            string
	RepoAlgorithms, RepoWrites bool
	// QueryProfile, if set, leaves out the reads beyond it.
	QueryProfile string
	// ShapesFile adds the user's own shapes, which are all selected when nothing else is.
	ShapesFile string
	// Corpus is the number of parameter sets of a shape that does not set its own.
	Corpus int
}

// Selects reports whether any flag names shapes.
func (s Selection) Selects() bool { return len(s.selectors()) > 0 }

// selectors lists the flags that were given, of which only one may be.
func (s Selection) selectors() (given []string) {
	for flag, set := range map[string]bool{
		"--op": len(s.Ops) > 0, "--all-reads": s.AllReads, "--tier": s.Tier != "",
		"--repo-reads or --repo-algorithms": s.RepoReads != "" || s.RepoAlgorithms, "--repo-writes": s.RepoWrites,
	} {
		if set {
			given = append(given, flag)
		}
	}
	slices.Sort(given)
	return given
}

// Catalog returns every shape that can be selected.
func (s Selection) Catalog() (shape.Catalog, error) {
	if s.ShapesFile == "" {
		return shape.BuiltIn(), nil
	}
	return shape.BuiltIn().Extend(s.ShapesFile)
}

// Pick returns the selected shapes, or none when nothing selects any.
func (s Selection) Pick(catalog shape.Catalog) (picked shape.Catalog, err error) {
	if given := s.selectors(); len(given) > 1 {
		return nil, fmt.Errorf("%s cannot be combined: give one, or name every shape with --op", strings.Join(given, " and "))
	}
	if s.Corpus < 0 || s.Corpus > shape.MaxCorpus {
		return nil, fmt.Errorf("--corpus must be from 1 to %d", shape.MaxCorpus)
	}
	switch {
	case len(s.Ops) > 0:
		return named(catalog, s.Ops)
	case s.AllReads || s.Tier != "":
		return catalog.Of(shape.Operation, cmp.Or(s.Tier, shape.Full)), nil
	case s.RepoWrites:
		return catalog.Of(shape.Write, shape.Full), nil
	case !s.Selects():
		return catalog.Where(func(own *shape.Shape) bool { return !own.BuiltIn }), nil
	}
	if s.RepoReads != "" {
		picked = reads(catalog, s.RepoReads, cmp.Or(s.QueryProfile, shape.FixtureDependent))
	}
	if s.RepoAlgorithms {
		picked = append(picked, catalog.Of(shape.Algorithm, shape.Full)...)
	}
	return picked, nil
}

func reads(catalog shape.Catalog, tier, profile string) shape.Catalog {
	return catalog.Of(shape.Read, tier).Where(func(s *shape.Shape) bool { return s.Within(profile) })
}

func named(catalog shape.Catalog, names []string) (picked shape.Catalog, err error) {
	for _, name := range names {
		matches := catalog.Of(shape.Operation, shape.Full)
		name = strings.TrimSpace(name)
		if name != "all" && name != "*" {
			found, unknown := catalog.Find(name)
			if unknown != nil {
				err = errors.Join(err, unknown)
				continue
			}
			matches = shape.Catalog{found}
		}
		picked = append(picked, matches.Where(func(s *shape.Shape) bool { return !slices.Contains(picked, s) })...)
	}
	return picked, err
}

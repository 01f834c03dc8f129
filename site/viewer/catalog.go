// Package viewer is the part of benchpub that runs in a visitor's browser, as WebAssembly (see cmd/viewer).
// It judges any two runs, commits or releases with the code of benchpub compare, and reads the runs that no
// longer have a page of their own. It takes the site's packed files, and gives text for the page's templates.
package viewer

import (
	"fmt"
	"math"
	"path/filepath"

	"benchpub/internal/checkout"
	"benchpub/internal/store"
	"benchpub/schemas"
	"benchpub/transform/compare"
	"benchpub/transform/history"
)

// CatalogPath is where a site keeps its Catalog.
const CatalogPath = "compare/catalog.js"

// Place is where a site keeps a packed run: in the subfolder Name of Folder.
type Place struct{ Folder, Name string }

// Catalog is what a history needs to know of a site's runs before it reads any.
type Catalog struct {
	Judging                          schemas.Judging
	ThresholdsName, DivergencePolicy string
	GateGoals                        bool
	Renames                          history.Renames
	// Graph has only the commits that were measured or released or that accept a regression, and the main branch's tips.
	Graph    checkout.Graph
	Runs     []Run
	Releases []Release
	// Cases holds each distinct list of how cases were measured.
	Cases [][]schemas.Case

	casesIndex map[string]int
}

// Run is a run without its figures.
type Run struct {
	Place
	// Outline is its manifest, less what only its page shows. Cases is the place of its own in the catalog's.
	Outline schemas.Manifest
	Cases   int
	// Cells names its cells, and Missing lists those that have no median.
	Cells   string
	Missing []int `json:",omitempty"`
	// Released says that only a release has it, so that it is no part of the history.
	Released bool `json:",omitzero"`
}

// Release names its runs by their ids.
type Release struct {
	Name, Commit string
	Runs         []string
}

// NewCatalog starts the catalog of a history, which is to be judged under some rules.
func NewCatalog(h *history.History, releases []*store.Release, rules compare.Options) *Catalog {
	c := &Catalog{Judging: rules.Judging, DivergencePolicy: rules.DivergencePolicy, GateGoals: rules.GateGoals, Renames: h.Renames}
	if rules.ThresholdsName != "" {
		c.ThresholdsName = filepath.Base(rules.ThresholdsName)
	}
	var commits []string
	for _, run := range h.Runs {
		commits = append(commits, h.Commit(run))
	}
	for _, release := range releases {
		c.Releases, commits = append(c.Releases, Release{release.Name, release.Commit, release.RunIDs()}), append(commits, release.Commit)
	}
	c.Graph, c.casesIndex = h.Graph.Only(commits, "main", "master", h.MainBranch()), map[string]int{}
	return c
}

// Add lists a run that has its medians.
func (c *Catalog) Add(run *store.Run, place Place, released bool) {
	listed := Run{Place: place, Outline: outline(&run.Manifest), Cells: run.Medians.Cells.Name(), Released: released}
	for i, median := range run.Medians.Values {
		if math.IsNaN(median) {
			listed.Missing = append(listed.Missing, i)
		}
	}
	var cases []schemas.Case
	for _, one := range run.Manifest.Cases {
		if one.WorkloadHash != "" || len(one.Policy) > 0 {
			one.Tier, one.Query, one.Explanation = "", "", ""
			cases = append(cases, one)
		}
	}
	key := fmt.Sprint(cases)
	if _, known := c.casesIndex[key]; !known {
		c.casesIndex[key], c.Cases = len(c.Cases), append(c.Cases, cases)
	}
	listed.Cases = c.casesIndex[key]
	c.Runs = append(c.Runs, listed)
}

func outline(whole *schemas.Manifest) schemas.Manifest {
	m := *whole
	m.Cases, m.Findings, m.Notes, m.References, m.Leaderboard, m.Progress = nil, nil, nil, nil, nil, nil
	m.Targets, m.Shards, m.Views, m.Dataset.Facts, m.Judging = nil, nil, nil, nil, schemas.Judging{}
	for _, target := range whole.Targets {
		commit := target.Facts["commit"]
		target.Settings, target.Facts, target.Groups = nil, nil, nil
		if commit != "" {
			target.Facts = map[string]string{"commit": commit}
		}
		m.Targets = append(m.Targets, target)
	}
	for _, shard := range whole.Shards {
		shard.Host.SIMD, shard.Host.Facts = nil, nil
		m.Shards = append(m.Shards, shard)
	}
	return m
}

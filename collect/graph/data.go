package graph

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"

	"benchpub/collect/graph/dataset"
	"benchpub/collect/graph/own"
	"benchpub/internal/suggest"
)

// Generated names the seeded graph.
const Generated = "generated"

// Data chooses the graph. What it leaves out comes from the profile.
type Data struct {
	Dataset string
	// Files are local copies or mirrors of the dataset, or without one, any graph in its formats.
	Files []string
	// SNAP downloads Pokec in SNAP's own form rather than as Cypher.
	SNAP         bool
	Nodes, Edges int
	Skewed       bool
	// Own is the user's graph, in place of all the above.
	Own own.Sources
}

// DatasetNames lists the datasets.
func DatasetNames() []string {
	names := []string{Generated}
	for _, size := range dataset.PokecSizes() {
		names = append(names, size.Name)
	}
	return names
}

func (d Data) shapesGenerator() bool { return d.Nodes != 0 || d.Edges != 0 || d.Skewed }

func (d Data) choosesSocial() bool { return d.shapesGenerator() || d.Dataset != "" || len(d.Files) > 0 }

func (d Data) chosen() bool { return d.choosesSocial() || d.Own.Given() }

func (d Data) open(ctx context.Context, p *Profile, seed uint64, log io.Writer) (*dataset.Graph, error) {
	name := cmp.Or(d.Dataset, p.Dataset)
	if err := suggest.Check("dataset", name, DatasetNames()); err != nil {
		return nil, err
	}
	asksGenerated := d.shapesGenerator() || d.Dataset == Generated
	asksRead := len(d.Files) > 0 || cmp.Or(d.Dataset, Generated) != Generated
	if asksGenerated && asksRead {
		return nil, errors.New("--nodes, --edges and --degrees are for a generated graph, " +
			"while --dataset-file and the Pokec datasets bring their own: give one kind")
	}
	if d.shapesGenerator() || name == Generated && len(d.Files) == 0 {
		nodes := cmp.Or(d.Nodes, defaultNodes)
		return dataset.Generate(seed, nodes, cmp.Or(d.Edges, nodes*min(defaultEdgesPerNode, nodes-1)), d.Skewed)
	}
	var pokec dataset.Pokec
	if i := slices.IndexFunc(dataset.PokecSizes(), func(size dataset.Pokec) bool { return size.Name == name }); i >= 0 {
		pokec = dataset.PokecSizes()[i]
	}
	if len(d.Files) > 0 {
		return pokec.Open(ctx, d.Files, log)
	}
	return pokec.Open(ctx, pokec.Sources(d.SNAP), log)
}

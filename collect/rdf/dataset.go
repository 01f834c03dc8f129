package rdf

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"benchpub/collect/rdf/answer"
	"benchpub/collect/rdf/shop"
	"benchpub/collect/rdf/sparql"
	"benchpub/internal/atomicfile"
	"benchpub/internal/textfile"
	"benchpub/schemas"
)

// A dataset is one graph, as files in the run's scratch folder.
type dataset struct {
	name   string
	params schemas.Params
	// graph is nil for the user's own data.
	graph *shop.Graph
	// formats are those that it can be read in. Queries run on the last.
	formats []sparql.Format
	// stem is the files' path without the extension.
	stem string
	// A store that has read the data holds from fewest to most triples.
	fewest, most int
	// prepare makes the files, the first time that it is called.
	prepare     func() error
	fingerprint func() (answer.Fingerprint, error)
}

func (d *dataset) path(format sparql.Format) string { return d.stem + format.Extension }

func (d *dataset) queryFormat() sparql.Format { return d.formats[len(d.formats)-1] }

func (d *dataset) pricesPath() string { return d.stem + "-prices" + sparql.NTriples.Extension }

func allFormats() []sparql.Format { return []sparql.Format{sparql.Turtle, sparql.NTriples} }

func generatedDataset(graph shop.Graph, dir string) *dataset {
	d := &dataset{
		name: graph.Name, params: schemas.Params{}.With(scaleParam, graph.Nominal), graph: &graph, formats: allFormats(),
		stem: filepath.Join(dir, "shop-"+graph.Name), fewest: graph.Triples(), most: graph.Triples(),
	}
	d.prepare = sync.OnceValue(func() error {
		return errors.Join(d.writeGraph(), atomicfile.WriteFunc(d.pricesPath(), graph.WritePrices))
	})
	d.fingerprint = sync.OnceValues(func() (answer.Fingerprint, error) { return fingerprintOf(d.path(sparql.Turtle)) })
	return d
}

func (d *dataset) writeGraph() error {
	if err := atomicfile.WriteFunc(d.path(sparql.Turtle), d.graph.WriteTurtle); err != nil {
		return err
	}
	return atomicfile.WriteFunc(d.path(sparql.NTriples), d.graph.WriteNTriples)
}

func fingerprintOf(path string) (answer.Fingerprint, error) {
	file, err := os.Open(path)
	if err != nil {
		return answer.Fingerprint{}, err
	}
	defer file.Close()
	return answer.ReadFingerprint(file)
}

// contrast shows, as the end of a sentence, a triple in which a written file departs from the data.
func (d *dataset) contrast(path string) string {
	want, err := os.Open(d.path(d.queryFormat()))
	if err != nil {
		return ""
	}
	defer want.Close()
	got, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer got.Close()
	if difference := answer.Contrast(want, got); difference != "" {
		return "; " + difference
	}
	return ""
}

// ownDataset checks the user's file as it copies it. Engines get the copy, which is plain UTF-8 and cannot change.
func ownDataset(path, dir string) (*dataset, error) {
	d := &dataset{name: filepath.Base(path), stem: filepath.Join(dir, "data"), prepare: func() error { return nil }}
	plainName := strings.TrimSuffix(strings.ToLower(path), ".gz")
	for _, format := range allFormats() {
		if filepath.Ext(plainName) == format.Extension {
			d.formats = []sparql.Format{format}
		}
	}
	if d.formats == nil {
		return nil, fmt.Errorf("%s: --data takes Turtle (.ttl) or N-Triples (.nt), plain or gzipped: convert or unpack the file", path)
	}
	file, err := textfile.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var found answer.Fingerprint
	var fault error
	err = atomicfile.WriteFunc(d.path(d.queryFormat()), func(duplicate io.Writer) error {
		found, fault = answer.ReadFingerprint(io.TeeReader(file, duplicate))
		return fault
	})
	switch {
	case fault != nil:
		return nil, fmt.Errorf("%s: %w", path, fault)
	case err == nil && found.Triples == 0:
		return nil, fmt.Errorf("%s holds no triples", path)
	}
	d.fewest, d.most, d.fingerprint = found.Triples, found.Statements, func() (answer.Fingerprint, error) { return found, nil }
	return d, err
}

// WriteWorkload saves the generated graphs and the queries under dir, for use with other tools. It returns the graphs' paths.
func WriteWorkload(dir string, options Options, seed uint64) (paths []string, err error) {
	profile, _, err := Profiles().Load(options.Profile)
	if err != nil {
		return nil, err
	}
	graphs, err := options.graphs(profile, seed)
	if err != nil {
		return nil, err
	}
	for _, graph := range graphs {
		d := generatedDataset(graph, dir)
		if err := d.writeGraph(); err != nil {
			return nil, err
		}
		paths = append(paths, d.path(sparql.Turtle), d.path(sparql.NTriples))
	}
	for _, question := range shop.Questions() {
		if err := atomicfile.Write(filepath.Join(dir, "queries", question.File), []byte(question.Text)); err != nil {
			return nil, err
		}
	}
	return paths, nil
}

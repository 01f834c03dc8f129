package dataset

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"benchpub/internal/cache"
	"benchpub/internal/download"
	"benchpub/internal/suggest"
)

// Published is a dataset that can be fetched by name.
type Published struct {
	Shape
	Role string
	// FileBytes is approximate. A download is held to the length that its server
	// announces, and then to the length and shape that the file itself declares.
	FileBytes int64
	site      string
}

// Catalog lists the published datasets.
func Catalog() []Published {
	const annBenchmarks = "https://ann-benchmarks.com"
	return []Published{
		{Shape{"fashion-mnist-784-euclidean", Euclidean, 60_000, 10_000, 784}, "smoke", 228e6, annBenchmarks},
		{Shape{"glove-100-angular", Angular, 1_183_514, 10_000, 100}, "main", 485e6, annBenchmarks},
		{Shape{"sift-128-euclidean", Euclidean, 1_000_000, 10_000, 128}, "main", 525e6, annBenchmarks},
		{Shape{"gist-960-euclidean", Euclidean, 1_000_000, 1_000, 960}, "stress", 3.8e9, annBenchmarks},
		{
			Shape{"dbpedia-openai-1000k-angular", Angular, 990_000, 10_000, 1536}, "mariadb-blog", 6.2e9,
			"https://storage.googleapis.com/ann-datasets/ann-benchmarks",
		},
	}
}

// Names lists the catalog's names.
func Names() []string {
	var names []string
	for _, p := range Catalog() {
		names = append(names, p.Name)
	}
	return names
}

// Find looks a name up in the catalog.
func Find(name string) (Published, bool) {
	for _, p := range Catalog() {
		if p.Name == name {
			return p, true
		}
	}
	return Published{}, false
}

// Path returns where the file is kept, and whether it is there.
func (p Published) Path() (path string, present bool, err error) {
	if path, err = cache.Dir("datasets", p.Name+".hdf5"); err != nil {
		return "", false, err
	}
	_, missing := os.Stat(path)
	return path, missing == nil, nil
}

// Fetch downloads the dataset unless it is cached, from mirror if that is given, and opens it.
func (p Published) Fetch(ctx context.Context, mirror string, log io.Writer) (*Source, error) {
	path, _, err := p.Path()
	if err != nil {
		return nil, err
	}
	address := strings.TrimSuffix(cmp.Or(mirror, p.site), "/") + "/" + p.Name + ".hdf5"
	if err := download.Fetch(ctx, download.File{URL: address, Path: path}, log); err != nil {
		return nil, fmt.Errorf("%w; or give --datasets the path of a copy", err)
	}
	source, err := openFile(path, Reading{})
	if err == nil && (source.Rows != p.Rows || source.Dim != p.Dim || source.Metric != p.Metric) {
		err = fmt.Errorf("%s: holds %d × %d, %s, and %s is %d × %d, %s",
			path, source.Rows, source.Dim, source.Metric, p.Name, p.Rows, p.Dim, p.Metric)
	}
	if err != nil {
		return nil, fmt.Errorf("%w; delete the file to download it again", err)
	}
	return source, nil
}

// Reading holds what a file may not say for itself. Every field may be left empty.
type Reading struct {
	Metric Metric
	// QueryFile holds the queries, and Column names the Parquet column of vectors.
	QueryFile, Column string
	// Seed generates data, and picks the rows that are held out as queries.
	Seed uint64
}

// Open finds a dataset that needs no download: a generated one by its name, or a file or folder by its path.
func Open(spec string, reading Reading) (*Source, error) {
	_, err := os.Stat(spec)
	switch {
	case err == nil:
		return openFile(spec, reading)
	case strings.ContainsAny(spec, `/\.`):
		return nil, inFile(spec, err)
	case strings.HasPrefix(spec, generatedPrefix):
		return generated(spec, reading.Seed)
	}
	return nil, suggest.Unknown("dataset", spec, append(Names(), GeneratedExample))
}

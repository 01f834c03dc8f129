package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// vectors are those of one file, not yet read.
type vectors struct {
	path      string
	rows, dim int
	// read streams the first count of them.
	read func(count int, into destination) error
}

// A destination gives the place for a file's vector, by its number.
type destination func(row int) []float32

// A split is the rows or the queries of a dataset: the vectors of its files, one after another.
type split []*vectors

func (s split) count() (rows int) {
	for _, file := range s {
		rows += file.rows
	}
	return rows
}

// read streams the first count vectors, and refuses those that have no distance.
func (s split) read(count int, metric Metric, into destination) error {
	first := 0
	for _, file := range s {
		rows := min(file.rows, count-first)
		if rows == 0 {
			break
		}
		if err := file.read(rows, func(row int) []float32 { return into(first + row) }); err != nil {
			return inFile(file.path, err)
		}
		for row := range rows {
			if problem := metric.check(into(first + row)); problem != "" {
				return fmt.Errorf("%s: row %d (counting from 0) %s; remove it from the file", file.path, row, problem)
			}
		}
		first += rows
	}
	return nil
}

// openFile reads the headers of a dataset's file, or of the one dataset in a folder.
func openFile(path string, reading Reading) (*Source, error) {
	rowFiles, queryFiles, err := findFiles(path)
	if err != nil {
		return nil, err
	}
	var train, test split
	var declared Metric
	for _, name := range rowFiles {
		rows, queries, metric, err := openVectors(name, reading.Column)
		if err != nil {
			return nil, err
		}
		train, declared = append(train, rows), metric
		if queries != nil {
			test = append(test, queries)
		}
	}
	if reading.QueryFile != "" {
		test, queryFiles = nil, []string{reading.QueryFile}
	}
	for _, name := range queryFiles {
		rows, queries, _, err := openVectors(name, reading.Column)
		if err != nil {
			return nil, err
		}
		test = append(test, cmp.Or(queries, rows))
	}
	for _, file := range slices.Concat(train, test) {
		if file.dim != train[0].dim {
			return nil, fmt.Errorf("%s: the vectors have %d dimensions, and those of %s have %d",
				file.path, file.dim, train[0].path, train[0].dim)
		}
	}
	switch {
	case declared != "" && !slices.Contains(Metrics(), string(declared)):
		return nil, fmt.Errorf("%s: the distance %.40q is not supported, only %s", path, declared, strings.Join(Metrics(), ", "))
	case declared != "" && reading.Metric != "" && declared != reading.Metric:
		return nil, fmt.Errorf("%s: the file's distance is %s, not %s; leave out --metric", path, declared, reading.Metric)
	}
	shape := Shape{datasetName(path), cmp.Or(declared, reading.Metric, Euclidean), train.count(), test.count(), train[0].dim}
	if err := checkSize(shape.Rows, shape.Dim); err != nil {
		return nil, inFile(path, err)
	}
	if test == nil {
		return holdOut(train, shape, path, reading.Seed), nil
	}
	return &Source{Shape: shape, Where: path, fill: func(rows, queries Matrix) error {
		return cmp.Or(train.read(rows.Len(), shape.Metric, rows.Row), test.read(queries.Len(), shape.Metric, queries.Row))
	}}, nil
}

// holdOut makes queries of up to a tenth of the rows, which are then never loaded: a query that is in the index finds
// itself. They are picked at random, because files are often sorted by topic or by time.
func holdOut(all split, shape Shape, path string, seed uint64) *Source {
	shape.Queries = max(1, shape.Rows/10)
	shape.Rows -= shape.Queries
	return &Source{Shape: shape, Where: path, HeldOut: true, fill: func(rows, queries Matrix) error {
		// A place is a row's number, or for a query the complement of its number.
		places := make([]int32, rows.Len()+queries.Len())
		for i := range queries.Len() {
			places[i] = ^int32(i)
		}
		random := rand.New(rand.NewPCG(seed, streamHeldOut))
		random.Shuffle(len(places), func(i, j int) { places[i], places[j] = places[j], places[i] })
		next := int32(0)
		for i, place := range places {
			if place == 0 {
				places[i], next = next, next+1
			}
		}
		return all.read(len(places), shape.Metric, func(i int) []float32 {
			if places[i] < 0 {
				return queries.Row(int(^places[i]))
			}
			return rows.Row(int(places[i]))
		})
	}}
}

func datasetName(path string) string {
	absolute, _ := filepath.Abs(path)
	name, _, _ := strings.Cut(filepath.Base(absolute), ".")
	return cmp.Or(name, "dataset")
}

// The formats, as a file's name shows them.
const (
	formatHDF5    = "HDF5"
	formatNumPy   = "NumPy"
	formatParquet = "Parquet"
	formatFvecs   = "fvecs"
	formatIDX     = "IDX"
)

const fileExamples = "NAME.npy, NAME.parquet, NAME.hdf5, NAME.fvecs or train-images-idx3-ubyte.gz"

func formatOf(path string) string {
	name := strings.ToLower(filepath.Base(path))
	switch extension := filepath.Ext(name); {
	case extension == ".hdf5" || extension == ".h5":
		return formatHDF5
	case extension == ".npy":
		return formatNumPy
	case extension == ".parquet" || extension == ".pq":
		return formatParquet
	case strings.Contains(name, ".fvecs"):
		return formatFvecs
	case strings.Contains(name, "idx3-ubyte") || strings.Contains(name, ".idx"):
		return formatIDX
	}
	return ""
}

// openVectors reads a file's header. Only HDF5 has queries and a distance beside its rows.
func openVectors(path, column string) (rows, queries *vectors, declared Metric, err error) {
	switch formatOf(path) {
	case formatHDF5:
		rows, queries, declared, err = openHDF5(path)
	case formatNumPy:
		rows, err = openNumPy(path)
	case formatParquet:
		rows, err = openParquet(path, column)
	case formatFvecs:
		rows, err = openFvecs(path)
	case formatIDX:
		rows, err = openIDX(path)
	default:
		err = errors.New("not a dataset's file; its name should be like " + fileExamples)
	}
	if err != nil {
		return nil, nil, "", inFile(path, err)
	}
	return rows, queries, declared, nil
}

// findFiles lists the files of a dataset's rows, and those of its queries if it has any.
func findFiles(path string) (rows, queries []string, err error) {
	entries, notFolder := os.ReadDir(path)
	if notFolder != nil {
		return []string{path}, queriesBeside(path), nil
	}
	var named, unnamed []string
	for _, entry := range entries {
		file := filepath.Join(path, entry.Name())
		switch {
		case formatOf(file) == "" || strings.HasPrefix(entry.Name(), "."):
		case formatOf(file) == formatHDF5 || hasWord(file, "train", "base"):
			named = append(named, file)
		case hasWord(file, "test", "t10k", "query", "queries"):
			queries = append(queries, file)
		default:
			unnamed = append(unnamed, file)
		}
	}
	rows = named
	if rows == nil {
		rows = unnamed
	}
	// A folder of Parquet files is one table.
	if len(rows) == 0 || len(rows) > 1 && slices.ContainsFunc(rows, func(file string) bool { return formatOf(file) != formatParquet }) {
		return nil, nil, fmt.Errorf("%s: the folder holds %d datasets; name one file, such as %s", path, len(rows), fileExamples)
	}
	return rows, slices.DeleteFunc(queries, func(file string) bool {
		return formatOf(file) != formatOf(rows[0]) || formatOf(file) == formatHDF5
	}), nil
}

func hasWord(path string, words ...string) bool {
	parts := strings.FieldsFunc(strings.ToLower(filepath.Base(path)), func(r rune) bool { return strings.ContainsRune("-_. ", r) })
	return slices.ContainsFunc(parts, func(part string) bool { return slices.Contains(words, part) })
}

// queriesBeside finds the file that is named like the rows' with one word changed.
func queriesBeside(path string) []string {
	folder, name := filepath.Split(path)
	for _, words := range [][2]string{{"base", "query"}, {"base", "queries"}, {"train", "test"}, {"train", "t10k"}} {
		at := strings.LastIndex(name, words[0])
		if at < 0 || formatOf(path) == formatHDF5 {
			continue
		}
		other := folder + name[:at] + words[1] + name[at+len(words[0]):]
		if _, err := os.Stat(other); err == nil {
			return []string{other}
		}
	}
	return nil
}

func checkSize(rows, dim int) error {
	if dim < 1 || dim > MaxDim || rows < 1 || rows > maxRows {
		return fmt.Errorf("%d vectors of %d dimensions; the limits are 1 to %d and 1 to %d", rows, dim, maxRows, MaxDim)
	}
	return nil
}

func inFile(path string, err error) error {
	if pathErr, ok := errors.AsType[*os.PathError](err); ok {
		err = pathErr.Err
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = errors.New("the file is empty or cut short")
	}
	return fmt.Errorf("%s: %w", path, err)
}

// recoverDamage is deferred around the NumPy and Parquet libraries, which panic on some damaged files.
func recoverDamage(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("the file is damaged or cut short (%v)", cause)
	}
}

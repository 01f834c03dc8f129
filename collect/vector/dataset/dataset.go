// Package dataset finds, fetches, reads and generates the vector suite's data,
// and derives from it the rows that are loaded: their tags, and their replacements under churn.
package dataset

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/tphakala/simd/f32"
)

// Metric is a distance, under ann-benchmarks' name for it.
type Metric string

// The metrics.
const (
	Euclidean Metric = "euclidean"
	// Angular is one minus the cosine.
	Angular Metric = "angular"
	// InnerProduct is minus the dot product, so that less is nearer, as with the others.
	InnerProduct Metric = "inner_product"
)

// Metrics lists the valid values.
func Metrics() []string { return []string{string(Euclidean), string(Angular), string(InnerProduct)} }

// MetricNamed also knows the names that engines and other benchmarks use. It returns an unknown one as it is.
func MetricNamed(name string) Metric {
	switch strings.ToLower(name) {
	case "l2", "euclidean":
		return Euclidean
	case "cosine", "angular":
		return Angular
	case "ip", "dot", "inner-product", "inner_product":
		return InnerProduct
	}
	return Metric(name)
}

// MaxDim is the most dimensions that any of the engines stores.
const MaxDim = 16383

// Matrix holds vectors back to back.
type Matrix struct {
	Dim  int
	Data []float32
}

// Len counts the vectors.
func (m Matrix) Len() int { return len(m.Data) / m.Dim }

// Row returns vector i, not a copy.
func (m Matrix) Row(i int) []float32 { return m.Data[i*m.Dim : (i+1)*m.Dim] }

// Shape is what is known of a dataset without reading it.
type Shape struct {
	// Name holds no folder, so it can be stored.
	Name               string
	Metric             Metric
	Rows, Queries, Dim int
}

// Source is a dataset that has not been read yet.
type Source struct {
	Shape
	// Where is the path of its file, or the name of a generated one.
	Where string
	// HeldOut says that the queries are taken from among the rows.
	HeldOut bool
	// fill reads as many of the first vectors as the matrices have room for.
	fill func(train, test Matrix) error
}

// Set is a dataset in memory.
type Set struct {
	Shape
	Train, Test Matrix
	// Hash covers the metric and every vector, whatever format they came in.
	Hash string
	// Largest is the greatest magnitude of any number in them.
	Largest float32
}

// Limit keeps the first rows and queries; zero keeps all.
func (s Shape) Limit(rows, queries int) Shape {
	if rows > 0 {
		s.Rows = min(s.Rows, rows)
	}
	if queries > 0 {
		s.Queries = min(s.Queries, queries)
	}
	return s
}

// Keep limits the source to its first rows and queries; zero keeps all. Queries that need not be held out are rows again.
func (s *Source) Keep(rows, queries int) {
	if s.HeldOut {
		s.Rows += s.Queries - s.Limit(0, queries).Queries
	}
	s.Shape = s.Limit(rows, queries)
}

// Bytes is the size of the rows as float32.
func (s Shape) Bytes() int64 { return 4 * int64(s.Rows) * int64(s.Dim) }

// Load reads the rows and queries that the source's Shape counts, straight into their one copy.
func (s *Source) Load() (*Set, error) {
	set := &Set{
		Shape: s.Shape,
		Train: Matrix{s.Dim, make([]float32, s.Rows*s.Dim)},
		Test:  Matrix{s.Dim, make([]float32, s.Queries*s.Dim)},
	}
	if err := s.fill(set.Train, set.Test); err != nil {
		return nil, err
	}
	set.seal()
	return set, nil
}

func (s *Set) seal() {
	hash := sha256.New()
	fmt.Fprintln(hash, s.Metric, s.Dim, s.Rows, s.Queries)
	var encoded []byte
	for _, matrix := range []Matrix{s.Train, s.Test} {
		for i := range matrix.Len() {
			encoded = AppendFloats(encoded[:0], matrix.Row(i))
			hash.Write(encoded)
		}
		s.Largest = max(s.Largest, f32.Max(matrix.Data), -f32.Min(matrix.Data))
	}
	s.Hash = "sha256:" + hex.EncodeToString(hash.Sum(nil))
}

// check says why a vector has no distance.
func (m Metric) check(vector []float32) (problem string) {
	// Beyond this, a squared distance overflows the float32 in which engines add it up.
	const largest = 1e16
	if slices.ContainsFunc(vector, func(x float32) bool { return !(x > -largest && x < largest) }) {
		return "holds NaN, an infinity or a number beyond 1e16"
	}
	if m == Angular && !slices.ContainsFunc(vector, func(x float32) bool { return x != 0 }) {
		return "is all zeros, which has no angle"
	}
	return ""
}

// AppendFloats appends the vector as little-endian float32.
func AppendFloats(out []byte, vector []float32) []byte {
	for _, x := range vector {
		out = binary.LittleEndian.AppendUint32(out, math.Float32bits(x))
	}
	return out
}

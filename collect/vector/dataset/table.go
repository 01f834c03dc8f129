package dataset

import (
	"cmp"
	"fmt"
	"iter"
	"math"
	"math/rand/v2"
	"slices"
)

// Tags is the number of tag values. Each is on one row in a hundred, so `tag < n` keeps n% of the rows.
const Tags = 100

// A FilterKind says which tag a filter tests.
type FilterKind string

// The kinds of filter.
const (
	// Uncorrelated tags are the row's number modulo 100, so the matches lie all over the space.
	Uncorrelated FilterKind = "uncorrelated"
	// Correlated tags rank rows by their distance from the first row, so the matches lie together, and away from most queries.
	Correlated FilterKind = "correlated"
)

// FilterKinds lists the valid values.
func FilterKinds() []string { return []string{string(Uncorrelated), string(Correlated)} }

// A Filter keeps the rows whose tag is below Percent. The zero value keeps all.
type Filter struct {
	Kind    FilterKind
	Percent int
}

// Column names the tag that the filter tests, in the measured table.
func (f Filter) Column() string {
	if f.Kind == Correlated {
		return "region"
	}
	return "tag"
}

// Keeps reports whether the row passes the filter.
func (f Filter) Keeps(row Row) bool {
	return f.Kind == "" || f.Kind == Uncorrelated && int(row.Tag) < f.Percent || f.Kind == Correlated && int(row.Region) < f.Percent
}

// Row is one row of the measured table. Its Vector is valid until the next row is asked for.
type Row struct {
	ID, Tag, Region int32
	Vector          []float32
}

// A Table is the content of the measured table at one moment: a Set's rows, some
// of them replaced by churn. It computes what it adds, and copies no vector.
type Table struct {
	*Set
	regions []uint8
	mean    []float32
	// victims is the order in which churn replaces rows, and turn is each row's place in it.
	// The row that replaces victims[i] has the id Rows+i.
	victims, turn []int32
	churned       int
}

// NewTable returns the table as it is first loaded.
func NewTable(set *Set) *Table {
	t := &Table{Set: set, regions: make([]uint8, set.Rows), victims: make([]int32, set.Rows), turn: make([]int32, set.Rows)}
	sums, distances := make([]float64, set.Dim), make([]float64, set.Rows)
	for i := range set.Rows {
		t.victims[i], distances[i] = int32(i), set.Metric.Distance(set.Train.Row(0), set.Train.Row(i))
		for j, x := range set.Train.Row(i) {
			sums[j] += float64(x)
		}
	}
	for _, sum := range sums {
		t.mean = append(t.mean, float32(sum/float64(set.Rows)))
	}
	slices.SortFunc(t.victims, func(a, b int32) int { return cmp.Or(cmp.Compare(distances[a], distances[b]), cmp.Compare(a, b)) })
	for rank, id := range t.victims {
		t.regions[id] = uint8(rank * Tags / set.Rows)
	}
	for i, id := range rand.New(rand.NewPCG(0, streamChurn)).Perm(set.Rows) {
		t.victims[i], t.turn[id] = int32(id), int32(i)
	}
	return t
}

// Churned returns the table after the given percentage of its first rows has been replaced.
func (t *Table) Churned(percent int) *Table {
	later := *t
	later.churned = t.Rows * percent / 100
	return &later
}

// Since lists the ids that were deleted after an earlier state, and the rows that took their place.
func (t *Table) Since(earlier *Table) (deleted []int32, inserted iter.Seq[Row]) {
	return t.victims[earlier.churned:t.churned], t.rows(t.Rows+earlier.churned, Filter{})
}

// Select yields the rows that pass the filter, in the order of their ids.
func (t *Table) Select(filter Filter) iter.Seq[Row] { return t.rows(0, filter) }

func (t *Table) rows(from int, filter Filter) iter.Seq[Row] {
	return func(yield func(Row) bool) {
		scratch := make([]float32, t.Dim)
		for id := int32(from); int(id) < t.Rows+t.churned; id++ {
			if !t.Holds(id) {
				continue
			}
			if row := t.tagged(id); filter.Keeps(row) && !yield(Row{id, row.Tag, row.Region, t.vector(id, scratch)}) {
				return
			}
		}
	}
}

// Holds reports whether the table has a row of that id.
func (t *Table) Holds(id int32) bool {
	if int(id) >= t.Rows {
		return int(id) < t.Rows+t.churned
	}
	return id >= 0 && int(t.turn[id]) >= t.churned
}

// Lookup returns a row if it is in the table and passes the filter. Its vector may be held in scratch.
func (t *Table) Lookup(id int32, filter Filter, scratch []float32) (row Row, found bool) {
	if !t.Holds(id) || !filter.Keeps(t.tagged(id)) {
		return Row{}, false
	}
	row = t.tagged(id)
	row.Vector = t.vector(id, scratch)
	return row, true
}

// tagged returns a row without its vector. A new row has the tags of the one that it replaces.
func (t *Table) tagged(id int32) Row {
	original := id
	if int(id) >= t.Rows {
		original = t.victims[int(id)-t.Rows]
	}
	return Row{ID: id, Tag: original % Tags, Region: int32(t.regions[original])}
}

func (t *Table) vector(id int32, scratch []float32) []float32 {
	if int(id) < t.Rows {
		return t.Train.Row(int(id))
	}
	return t.blend(int(id)-t.Rows, scratch)
}

// blend makes a vector like the row that it replaces, with a little of another mixed in. The squares of the
// weights add up to one, so new rows have the mean and covariance of the old, and are no easier to find.
func (t *Table) blend(turn int, into []float32) []float32 {
	const most, rest = 0.96, 0.28
	row, other := t.Train.Row(int(t.victims[turn])), t.Train.Row(int(t.victims[(turn+1)%t.Rows]))
	for i, mean := range t.mean {
		// The conversions forbid fused multiplication, which rounds differently between processors.
		into[i] = mean + float32(most*(row[i]-mean)) + float32(rest*(other[i]-mean))
	}
	return into
}

// Key identifies by content the rows that Select yields.
func (t *Table) Key(filter Filter) string { return fmt.Sprint(t.Hash, " ", t.churned, " ", filter) }

// Distance is the exact distance between two vectors, in double precision.
func (m Metric) Distance(a, b []float32) float64 {
	var squares, product, normA, normB float64
	b = b[:len(a)]
	if m == Euclidean {
		for i, x := range a {
			difference := float64(x) - float64(b[i])
			squares += float64(difference * difference)
		}
		return math.Sqrt(squares)
	}
	for i := range a {
		x, y := float64(a[i]), float64(b[i])
		product, normA, normB = product+x*y, normA+x*x, normB+y*y
	}
	if m == InnerProduct {
		return -product
	}
	return max(0, 1-product/math.Sqrt(normA*normB))
}

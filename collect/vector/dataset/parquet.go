package dataset

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"iter"
	"maps"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/tphakala/simd/f16"

	"benchpub/internal/suggest"
)

// A parquetColumn holds a list of numbers in each row.
type parquetColumn struct {
	path, name string
	index, dim int
}

// openParquet finds the column of that name or, with none, the only one that holds lists of floats.
func openParquet(path, name string) (*vectors, error) {
	var found *vectors
	err := withParquet(path, func(file *parquet.File) error {
		column, err := chooseColumn(file.Schema(), name)
		if err != nil {
			return err
		}
		column.path = path
		for row, err := range column.rows(file) {
			if err != nil {
				return err
			}
			column.dim = len(row)
			break
		}
		if err := checkSize(int(file.NumRows()), column.dim); err != nil {
			return err
		}
		found = &vectors{path, int(file.NumRows()), column.dim, column.read}
		var values int64
		for _, group := range file.RowGroups() {
			values += group.ColumnChunks()[column.index].NumValues()
		}
		if values == int64(found.rows)*int64(found.dim) {
			return nil
		}
		// Some row is of another length. It is found now, before memory is set aside.
		scratch := make([]float32, column.dim)
		return column.read(found.rows, func(int) []float32 { return scratch })
	})
	return found, err
}

func withParquet(path string, use func(*parquet.File) error) (err error) {
	defer recoverDamage(&err)
	source, size, err := openSized(path)
	if err != nil {
		return err
	}
	defer source.Close()
	file, err := parquet.OpenFile(source, size,
		parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true), parquet.ReadBufferSize(readBuffer))
	if err != nil {
		return fmt.Errorf("not a Parquet file, or one that is cut short: %w", err)
	}
	return use(file)
}

func chooseColumn(schema *parquet.Schema, name string) (*parquetColumn, error) {
	lists := map[string]int{}
	var floats []string
	for _, path := range schema.Columns() {
		leaf, _ := schema.Lookup(path...)
		kind := leaf.Node.Type().Kind()
		isHalf := kind == parquet.FixedLenByteArray && leaf.Node.Type().Length() == 2
		isFloat := kind == parquet.Float || kind == parquet.Double || isHalf
		if leaf.MaxRepetitionLevel != 1 || !isFloat && kind != parquet.Int32 && kind != parquet.Int64 {
			continue
		}
		// Spark stores a vector as a record of its indices and its values, which come last.
		lists[path[0]] = leaf.ColumnIndex
		if isFloat {
			floats = append(floats, path[0])
		}
	}
	names := slices.Sorted(maps.Keys(lists))
	switch {
	case len(lists) == 0:
		return nil, errors.New("no column holds lists of numbers; store each vector as one list, not as text or across columns")
	case name == "" && len(floats) == 1:
		name = floats[0]
	case name == "" && len(lists) == 1:
		name = names[0]
	case name == "":
		return nil, fmt.Errorf("the columns %.200q all hold lists of numbers; choose one with --column", names)
	}
	return &parquetColumn{name: name, index: lists[name]}, suggest.Check("column of lists", name, names)
}

func (c *parquetColumn) read(count int, into destination) error {
	return withParquet(c.path, func(file *parquet.File) error {
		done := 0
		for row, err := range c.rows(file) {
			if err != nil {
				return err
			}
			if len(row) != c.dim {
				return fmt.Errorf("row %d (counting from 0) of the column %s has %d numbers, and the first has %d",
					done, c.name, len(row), c.dim)
			}
			copy(into(done), row)
			done++
			if done == count {
				return nil
			}
		}
		return io.ErrUnexpectedEOF
	})
}

// rows yields each row's list, which is valid until the next. It holds one page of the file at a time.
func (c *parquetColumn) rows(file *parquet.File) iter.Seq2[[]float32, error] {
	return func(yield func([]float32, error) bool) {
		var row []float32
		done := 0
		for values, err := range c.values(file) {
			if err != nil {
				yield(nil, err)
				return
			}
			for _, value := range values {
				if value.RepetitionLevel() == 0 && len(row) > 0 {
					if !yield(row, nil) {
						return
					}
					row, done = row[:0], done+1
				}
				if value.IsNull() {
					yield(nil, fmt.Errorf("row %d (counting from 0) of the column %s is empty or holds a null; remove it", done, c.name))
					return
				}
				row = append(row, parquetNumber(value))
			}
		}
		if len(row) > 0 {
			yield(row, nil)
		}
	}
}

func (c *parquetColumn) values(file *parquet.File) iter.Seq2[[]parquet.Value, error] {
	return func(yield func([]parquet.Value, error) bool) {
		buffer := make([]parquet.Value, 4096)
		more := func(chunk parquet.ColumnChunk) bool {
			reader := parquet.NewColumnChunkValueReader(chunk)
			defer reader.Close()
			for {
				count, err := reader.ReadValues(buffer)
				if errors.Is(err, io.EOF) {
					return yield(buffer[:count], nil)
				}
				if !yield(buffer[:count], err) {
					return false
				}
			}
		}
		for _, group := range file.RowGroups() {
			if !more(group.ColumnChunks()[c.index]) {
				return
			}
		}
	}
}

func parquetNumber(value parquet.Value) float32 {
	switch value.Kind() {
	case parquet.Float:
		return value.Float()
	case parquet.Double:
		return float32(value.Double())
	case parquet.Int32:
		return float32(value.Int32())
	case parquet.Int64:
		return float32(value.Int64())
	}
	return f16.ToFloat32(binary.LittleEndian.Uint16(value.ByteArray()))
}

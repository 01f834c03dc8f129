package dataset

import (
	"bufio"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"codeberg.org/sbinet/npyio/npy"
	"github.com/tphakala/simd/f16"

	"benchpub/collect/vector/hdf5"
)

// A stored matrix is rows of equal length at some offset of a file, which is what HDF5, fvecs, IDX and .npy come down to.
type stored struct {
	path      string
	offset    int64
	rows, dim int
	element   element
	// prefixed rows each begin with their dimension, as in fvecs.
	prefixed bool
	// byColumn is Fortran's order, in which NumPy saves a transposed array or a data frame's.
	byColumn bool
}

type element struct {
	size   int
	decode func([]byte) float32
}

func elementOf(name string, order binary.ByteOrder) (element, error) {
	switch name {
	case "float16":
		return element{2, func(b []byte) float32 { return f16.ToFloat32(order.Uint16(b)) }}, nil
	case "float32":
		return element{4, func(b []byte) float32 { return math.Float32frombits(order.Uint32(b)) }}, nil
	case "float64":
		return element{8, func(b []byte) float32 { return float32(math.Float64frombits(order.Uint64(b))) }}, nil
	case "uint8":
		return element{1, func(b []byte) float32 { return float32(b[0]) }}, nil
	case "int8":
		return element{1, func(b []byte) float32 { return float32(int8(b[0])) }}, nil
	}
	return element{}, fmt.Errorf("elements of the type %.40s are not supported; convert them to float32", name)
}

// openHDF5 also returns the queries, if the file has any, and the distance that it declares.
func openHDF5(path string) (train, test *vectors, declared Metric, err error) {
	source, size, err := openSized(path)
	if err != nil {
		return nil, nil, "", err
	}
	defer source.Close()
	file, err := hdf5.Open(source, size)
	if err != nil {
		return nil, nil, "", err
	}
	matrix := func(name string) (*vectors, error) {
		m, err := file.Matrix(name)
		if err != nil {
			return nil, err
		}
		element, err := elementOf(m.Element, binary.LittleEndian)
		if err != nil {
			return nil, err
		}
		return stored{path: path, offset: m.Offset, rows: m.Rows, dim: m.Columns, element: element}.vectors()
	}
	train, err = matrix("train")
	if err == nil && slices.Contains(file.Names(), "test") {
		test, err = matrix("test")
	}
	if err != nil {
		return nil, nil, "", err
	}
	distance, err := file.Attribute("distance")
	return train, test, MetricNamed(distance), err
}

func openNumPy(path string) (_ *vectors, err error) {
	defer recoverDamage(&err)
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	const longestHeader = 1 << 20
	reader, err := npy.NewReader(io.LimitReader(file, longestHeader))
	if err != nil {
		return nil, err
	}
	header := reader.Header.Descr
	if len(header.Shape) != 2 {
		return nil, fmt.Errorf("the array's shape is %v; save a matrix with one vector in each row, as numpy.stack gives", header.Shape)
	}
	s := stored{path: path, rows: header.Shape[0], dim: header.Shape[1], byColumn: header.Fortran}
	if s.element, err = numPyElement(strings.Trim(header.Type, "'")); err != nil {
		return nil, err
	}
	if s.offset, err = file.Seek(0, io.SeekCurrent); err != nil {
		return nil, err
	}
	return s.vectors()
}

// numPyElement reads a type such as <f4: the byte order, the kind and the size.
func numPyElement(code string) (element, error) {
	var order binary.ByteOrder = binary.LittleEndian
	if strings.HasPrefix(code, ">") {
		order = binary.BigEndian
	}
	names := map[string]string{"f2": "float16", "f4": "float32", "f8": "float64", "u1": "uint8", "i1": "int8"}
	if name, known := names[strings.TrimLeft(code, "<>|=")]; known {
		code = name
	}
	return elementOf(code, order)
}

func openFvecs(path string) (*vectors, error) {
	if gzipped(path) {
		return nil, errors.New("a compressed fvecs file does not tell its length; decompress it")
	}
	file, size, err := openSized(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var dim uint32
	if err := binary.Read(file, binary.LittleEndian, &dim); err != nil {
		return nil, err
	}
	rowSize := 4 + 4*int64(dim)
	if size%rowSize != 0 {
		return nil, fmt.Errorf("%d bytes are not a whole number of vectors of %d dimensions; it is cut short, or not fvecs", size, dim)
	}
	element, _ := elementOf("float32", binary.LittleEndian)
	return stored{path: path, rows: int(size / rowSize), dim: int(dim), element: element, prefixed: true}.vectors()
}

func openIDX(path string) (*vectors, error) {
	const unsignedBytes = 0x08
	file, err := openStream(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var magic [4]byte
	if _, err := io.ReadFull(file, magic[:]); err != nil {
		return nil, err
	}
	if magic[0] != 0 || magic[1] != 0 || magic[2] != unsignedBytes || magic[3] < 2 {
		return nil, errors.New("not an IDX file of unsigned bytes with two or more dimensions")
	}
	sizes := make([]uint32, magic[3])
	if err := binary.Read(file, binary.BigEndian, sizes); err != nil {
		return nil, err
	}
	dim := 1
	for _, size := range sizes[1:] {
		dim = min(dim*int(size), math.MaxInt32)
	}
	element, _ := elementOf("uint8", binary.BigEndian)
	return stored{path: path, offset: int64(4 + 4*len(sizes)), rows: int(sizes[0]), dim: dim, element: element}.vectors()
}

// vectors refuses a header's claims before memory is set aside for them.
func (s stored) vectors() (*vectors, error) {
	const bestDeflateRatio = 1032
	if err := checkSize(s.rows, s.dim); err != nil {
		return nil, err
	}
	info, err := os.Stat(s.path)
	if err != nil {
		return nil, err
	}
	room := info.Size()
	if gzipped(s.path) {
		room *= bestDeflateRatio
	}
	if s.offset+int64(s.rows)*int64(s.dim*s.element.size) > room {
		return nil, io.ErrUnexpectedEOF
	}
	if s.byColumn {
		return &vectors{s.path, s.rows, s.dim, s.readColumns}, nil
	}
	return &vectors{s.path, s.rows, s.dim, s.readRows}, nil
}

const readBuffer = 256 << 10

func (s stored) readRows(count int, into destination) error {
	file, err := openStream(s.path)
	if err != nil {
		return err
	}
	defer file.Close()
	if seeker, ok := file.(io.Seeker); ok {
		_, err = seeker.Seek(s.offset, io.SeekStart)
	} else {
		_, err = io.CopyN(io.Discard, file, s.offset)
	}
	if err != nil {
		return err
	}
	prefix := 0
	if s.prefixed {
		prefix = 4
	}
	buffered, raw := bufio.NewReaderSize(file, readBuffer), make([]byte, prefix+s.dim*s.element.size)
	for i := range count {
		if _, err := io.ReadFull(buffered, raw); err != nil {
			return err
		}
		if s.prefixed && int(binary.LittleEndian.Uint32(raw)) != s.dim {
			return fmt.Errorf("vector %d has %d dimensions and the first has %d", i, binary.LittleEndian.Uint32(raw), s.dim)
		}
		row := into(i)
		for j := range row {
			row[j] = s.element.decode(raw[prefix+j*s.element.size:])
		}
	}
	if gzipped(s.path) {
		_, err = io.Copy(io.Discard, buffered) // The checksum is at the end.
	}
	return err
}

// readColumns takes a block of rows at a time, so that what it writes to stays in the processor's cache.
func (s stored) readColumns(count int, into destination) error {
	const blockRows = 4096
	file, err := os.Open(s.path)
	if err != nil {
		return err
	}
	defer file.Close()
	size := s.element.size
	raw := make([]byte, blockRows*size)
	for first := 0; first < count; first += blockRows {
		rows := min(blockRows, count-first)
		for column := range s.dim {
			if _, err := file.ReadAt(raw[:rows*size], s.offset+(int64(column)*int64(s.rows)+int64(first))*int64(size)); err != nil {
				return err
			}
			for i := range rows {
				into(first + i)[column] = s.element.decode(raw[i*size:])
			}
		}
	}
	return nil
}

func gzipped(path string) bool { return strings.EqualFold(filepath.Ext(path), ".gz") }

func openSized(path string) (*os.File, int64, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, 0, err
	}
	file, err := os.Open(path)
	return file, info.Size(), err
}

func openStream(path string) (io.ReadCloser, error) {
	file, err := os.Open(path)
	if err != nil || !gzipped(path) {
		return file, err
	}
	unzipped, err := gzip.NewReader(file)
	if err != nil {
		_ = file.Close()
		return nil, err
	}
	return struct {
		io.Reader
		io.Closer
	}{unzipped, file}, nil
}

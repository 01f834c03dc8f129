package dataset

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"io"
	"math"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"
)

const h5pyFiles = "../hdf5/testdata/"

func load(spec string, metric Metric) (*Set, error) {
	source, err := Open(spec, Reading{Metric: metric, Seed: 42})
	if err != nil {
		return nil, err
	}
	return source.Load()
}

func mustLoad(t *testing.T, spec string) *Set {
	t.Helper()
	set, err := load(spec, "")
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func fvecs(m Matrix) (data []byte) {
	for i := range m.Len() {
		data = AppendFloats(binary.LittleEndian.AppendUint32(data, uint32(m.Dim)), m.Row(i))
	}
	return data
}

func idx(m Matrix) []byte {
	data := []byte{0, 0, 8, 3}
	for _, size := range []int{m.Len(), m.Dim, 1} {
		data = binary.BigEndian.AppendUint32(data, uint32(size))
	}
	for _, x := range m.Data {
		data = append(data, byte(x))
	}
	return data
}

func zipped(data []byte) []byte {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write(data)
	_ = w.Close()
	return out.Bytes()
}

func folder(t *testing.T, files map[string][]byte) string {
	t.Helper()
	dir := t.TempDir()
	for name, data := range files {
		if err := os.WriteFile(filepath.Join(dir, name), data, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestFormatsGiveTheSameSet(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	matrix := func(dim int) Matrix {
		m := Matrix{dim, make([]float32, dim*(1+random.IntN(30)))}
		for i := range m.Data {
			m.Data[i] = float32(random.IntN(256))
		}
		return m
	}
	for range 20 {
		dim := 1 + random.IntN(40)
		train, test := matrix(dim), matrix(dim)
		want := mustLoad(t, folder(t, map[string][]byte{"a_base.fvecs": fvecs(train), "a_query.fvecs": fvecs(test)}))
		if !slices.Equal(want.Train.Data, train.Data) || !slices.Equal(want.Test.Data, test.Data) {
			t.Fatal("fvecs did not read back")
		}
		for _, files := range []map[string][]byte{
			{"train.idx": idx(train), "test.idx": idx(test)},
			{"train-images-idx3-ubyte.gz": zipped(idx(train)), "t10k-images-idx3-ubyte.gz": zipped(idx(test)), "train-labels-idx1-ubyte.gz": nil},
		} {
			if got := mustLoad(t, folder(t, files)); got.Hash != want.Hash {
				t.Fatalf("IDX gave %+v, fvecs %+v", got.Shape, want.Shape)
			}
		}
	}
}

func TestHDF5(t *testing.T) {
	single, double := mustLoad(t, h5pyFiles+"default.hdf5"), mustLoad(t, h5pyFiles+"float64.hdf5")
	if single.Shape != (Shape{"default", Angular, 20, 4, 3}) || double.Metric != Euclidean {
		t.Fatal(single.Shape, double.Shape)
	}
	if !slices.Equal(single.Train.Row(19), []float32{14.25, 14.5, 14.75}) || !slices.Equal(single.Test.Data, double.Test.Data) {
		t.Error(single.Train.Row(19), single.Test.Data, double.Test.Data)
	}
}

func TestBadInputNamesItsCause(t *testing.T) {
	good := Matrix{2, []float32{1, 2, 3, 4}}
	pair := func(train, test []byte) string {
		return folder(t, map[string][]byte{"a_base.fvecs": train, "a_query.fvecs": test})
	}
	ragged, huge, corrupt := fvecs(good), idx(good), zipped(idx(good))
	ragged[12], huge[4], corrupt[len(corrupt)-6] = 3, 0x30, corrupt[len(corrupt)-6]+1
	for _, c := range []struct {
		spec   string
		metric Metric
		want   string
	}{
		{"sift-128-eucldean", "", `did you mean "sift-128-euclidean"`},
		{"clustered-100-angular", "", "is named like"},
		{"absent.hdf5", "", "absent.hdf5: "},
		{"dataset.go", "", "not a dataset's file"},
		{h5pyFiles, "", "the folder holds 8 datasets"},
		{h5pyFiles + "hamming.hdf5", "", `"hamming" is not supported`},
		{h5pyFiles + "default.hdf5", Euclidean, "distance is angular"},
		{"testdata/flat.npy", "", "flat.npy: the array's shape is [120]"},
		{"testdata/complex.npy", "", "the type <c8 are not supported"},
		{"testdata/two-columns.parquet", "", `["body" "title"] all hold lists of numbers; choose one with --column`},
		{"testdata/null.parquet", "", "null.parquet: row 7 (counting from 0) of the column emb is empty or holds a null"},
		{"testdata/ragged.parquet", "", "row 9 (counting from 0) of the column emb has 2 numbers, and the first has 4"},
		{"testdata/wide.parquet", "", "no column holds lists"},
		{pair(nil, fvecs(good)), "", "empty or cut short"},
		{pair(fvecs(good)[:20], fvecs(good)), "", "not a whole number of vectors"},
		{pair(ragged, fvecs(good)), "", "vector 1 has 3 dimensions"},
		{pair(fvecs(good), fvecs(Matrix{4, good.Data})), "", "a_query.fvecs: the vectors have 4 dimensions"},
		{pair(fvecs(Matrix{2, []float32{1, 2, 3, float32(math.NaN())}}), fvecs(good)), "", "row 1 (counting from 0) holds NaN"},
		{pair(fvecs(good), fvecs(Matrix{2, []float32{0, 0}})), Angular, "a_query.fvecs: row 0 (counting from 0) is all zeros"},
		{folder(t, map[string][]byte{"train.idx": huge, "test.idx": idx(good)}), "", "cut short"},
		{folder(t, map[string][]byte{"train.idx.gz": corrupt, "test.idx.gz": zipped(idx(good))}), "", "checksum"},
	} {
		if _, err := load(c.spec, c.metric); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func TestLoadingHoldsOneCopy(t *testing.T) {
	set := mustLoad(t, "clustered-20000x128-euclidean")
	dir := folder(t, map[string][]byte{"a_base.fvecs": fvecs(set.Train), "a_query.fvecs": fvecs(Matrix{128, set.Test.Row(0)})})
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	NewTable(mustLoad(t, dir))
	runtime.ReadMemStats(&after)
	if copies := float64(after.TotalAlloc-before.TotalAlloc) / float64(set.Bytes()); copies > 1.2 {
		t.Errorf("loading allocated %.2f copies of the vectors", copies)
	}
}

func TestFetchResumesAndChecksTheShape(t *testing.T) {
	t.Setenv("BENCHPUB_CACHE", t.TempDir())
	file, err := os.ReadFile(h5pyFiles + "default.hdf5")
	if err != nil {
		t.Fatal(err)
	}
	ranges := make(chan string, 10)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ranges <- r.Header.Get("Range")
		if len(ranges) > 1 {
			http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(file))
			return
		}
		w.Header().Set("Content-Length", "8736")
		_, _ = w.Write(file[:3000])
	}))
	defer server.Close()

	tiny := Published{Shape: Shape{"tiny", Angular, 20, 4, 3}}
	if _, err := tiny.Fetch(t.Context(), server.URL, io.Discard); err == nil {
		t.Fatal("a cut transfer was accepted")
	}
	if _, present, _ := tiny.Path(); present {
		t.Fatal("a part was kept under the dataset's name")
	}
	if source, err := tiny.Fetch(t.Context(), server.URL, io.Discard); err != nil || source.Shape != tiny.Shape {
		t.Fatal(source, err)
	}
	tiny.Rows++
	if _, err := tiny.Fetch(t.Context(), server.URL, io.Discard); err == nil || !strings.Contains(err.Error(), "holds 20 × 3") {
		t.Error(err)
	}
	if first, second := <-ranges, <-ranges; first != "" || second != "bytes=3000-" || len(ranges) > 0 {
		t.Errorf("asked for %q, then %q, then %d more times", first, second, len(ranges))
	}
}

func TestFewerGeneratedRowsAreAPrefix(t *testing.T) {
	few, many := mustLoad(t, "clustered-50x8-angular"), mustLoad(t, "clustered-90x8-angular")
	if !slices.Equal(few.Train.Data, many.Train.Data[:400]) || !slices.Equal(few.Test.Data, many.Test.Data) || few.Hash == many.Hash {
		t.Error("the generator is not repeatable")
	}
}

func TestFiltersAndChurn(t *testing.T) {
	loaded := NewTable(mustLoad(t, "clustered-2000x16-euclidean"))
	describe := func(table *Table, filter Filter) (count int, fromFirstRow float64) {
		for row := range table.Select(filter) {
			count, fromFirstRow = count+1, fromFirstRow+Euclidean.Distance(table.Train.Row(0), row.Vector)
		}
		return count, fromFirstRow / float64(count)
	}
	scattered, far := describe(loaded, Filter{Uncorrelated, 10})
	together, near := describe(loaded, Filter{Correlated, 10})
	if scattered != 200 || together != 200 || near > 0.8*far {
		t.Errorf("%d rows at %.2f, %d rows at %.2f", scattered, far, together, near)
	}

	early, late := loaded.Churned(10), loaded.Churned(25)
	_, before := describe(loaded, Filter{})
	if count, after := describe(loaded.Churned(100), Filter{}); count != 2000 || math.Abs(after/before-1) > 0.01 {
		t.Errorf("churn left %d rows at %.3f, from %.3f", count, after, before)
	}
	deleted, inserted := late.Since(early)
	scratch, count := make([]float32, 16), 0
	for row := range inserted {
		old, wasThere := early.Lookup(deleted[count], Filter{}, nil)
		_, stillThere := late.Lookup(old.ID, Filter{}, nil)
		_, tooSoon := early.Lookup(row.ID, Filter{}, scratch)
		if count++; !wasThere || stillThere || tooSoon || row.Tag != old.Tag || slices.Equal(row.Vector, old.Vector) {
			t.Fatalf("row %d does not replace row %d", row.ID, old.ID)
		}
	}
	if count != 300 || len(deleted) != 300 {
		t.Errorf("%d deleted, %d inserted", len(deleted), count)
	}
}

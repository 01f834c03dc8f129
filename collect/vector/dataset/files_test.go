package dataset

import (
	"cmp"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// counting is the content of the files in testdata, at any length.
func counting(rows int) Matrix {
	m := Matrix{4, make([]float32, 4*rows)}
	for i := range m.Data {
		m.Data[i] = float32(i + 1)
	}
	return m
}

func sample(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestNumPyAndParquetAsTheirOwnToolsWriteThem(t *testing.T) {
	files, _ := filepath.Glob("testdata/same-*")
	if len(files) != 9 {
		t.Fatal(files)
	}
	for _, path := range append(files, "testdata/two-columns.parquet") {
		reading := Reading{QueryFile: "testdata/same-uint8.npy"}
		if strings.Contains(path, "two") {
			reading.Column = "body"
		}
		for _, rows := range []int{30, 17} {
			source, err := Open(path, reading)
			if err != nil {
				t.Fatal(err)
			}
			source.Keep(rows, 0)
			set, err := source.Load()
			if err != nil || !slices.Equal(set.Train.Data, counting(rows).Data) || set.Queries != 30 || set.Largest != 120 {
				t.Errorf("%s: %+v, %v", path, set, err)
			}
		}
	}
}

func TestQueriesAreHeldOutOfTheRows(t *testing.T) {
	path := filepath.Join(folder(t, map[string][]byte{"sorted.fvecs": fvecs(counting(1000))}), "sorted.fvecs")
	for _, c := range []struct{ mostRows, mostQueries, rows, queries int }{{0, 0, 900, 100}, {0, 40, 960, 40}, {200, 40, 200, 40}} {
		source, err := Open(path, Reading{Seed: 1})
		if err != nil {
			t.Fatal(err)
		}
		source.Keep(c.mostRows, c.mostQueries)
		set, err := source.Load()
		if err != nil || !source.HeldOut || set.Rows != c.rows || set.Queries != c.queries {
			t.Fatalf("%+v: %+v, %v", c, source, err)
		}
		all := slices.Sorted(slices.Values(slices.Concat(set.Train.Data, set.Test.Data)))
		if !slices.Equal(all, counting(c.rows+c.queries).Data) || !slices.IsSorted(set.Train.Data) {
			t.Errorf("%+v: a vector is lost, repeated or out of order", c)
		}
		// The first few queries, which one round asks, come from all over the file.
		if first := set.Test.Data[:4*20]; slices.Max(first)-slices.Min(first) < float32(len(all))/2 {
			t.Errorf("%+v: the queries lie together: %v", c, first)
		}
	}
	if first, again := mustLoad(t, path), mustLoad(t, path); first.Hash != again.Hash {
		t.Error("one seed held out different queries")
	}
}

func TestFoldersAndNeighbouringQueries(t *testing.T) {
	table, array := sample(t, "same-doubles.parquet"), sample(t, "same-float32.npy")
	for _, c := range []struct {
		files         []string
		open          string
		rows, queries int
	}{
		{[]string{"train-0.parquet", "train-1.parquet", "test.parquet", "neighbors.parquet"}, "", 60, 30},
		{[]string{"part-0.parquet", "part-1.parquet", ".part-0.parquet"}, "", 54, 6},
		{[]string{"docs.npy", "Queries.NPY"}, "", 30, 30},
		{[]string{"x_train.npy", "x_test.npy"}, "x_train.npy", 30, 30},
		{[]string{"latest.npy"}, "", 27, 3},
	} {
		files := map[string][]byte{}
		for _, name := range c.files {
			files[name] = map[string][]byte{formatParquet: table, formatNumPy: array}[formatOf(name)]
		}
		if set := mustLoad(t, filepath.Join(folder(t, files), c.open)); set.Rows != c.rows || set.Queries != c.queries {
			t.Errorf("%v: %+v", c.files, set.Shape)
		}
	}
}

func TestABadRowIsNumberedAsInItsFile(t *testing.T) {
	bad := counting(100)
	bad.Row(77)[2] = float32(math.Inf(1))
	_, err := load(folder(t, map[string][]byte{"a.fvecs": fvecs(bad)}), "")
	if err == nil || !strings.Contains(err.Error(), "a.fvecs: row 77 (counting from 0) holds NaN, an infinity") {
		t.Error(err)
	}
}

func TestDamagedFilesGiveAnErrorThatNamesThem(t *testing.T) {
	for _, name := range []string{"same-float32.npy", "same-fortran.npy", "same-fixed-zstd.parquet"} {
		whole := sample(t, name)
		path := filepath.Join(t.TempDir(), name)
		try := func(data []byte) error {
			err := os.WriteFile(path, data, 0o644)
			_, loadErr := load(path, "")
			return cmp.Or(err, loadErr)
		}
		for at := 0; at < len(whole); at += 3 {
			if err := try(whole[:at]); err == nil || !strings.Contains(err.Error(), name) {
				t.Fatalf("%s cut at %d: %v", name, at, err)
			}
			changed := slices.Clone(whole)
			changed[at] ^= 0x11
			if err := try(changed); err != nil && !strings.Contains(err.Error(), name) {
				t.Fatalf("%s changed at %d: %v", name, at, err)
			}
		}
	}
}

package workload

import (
	"bytes"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"benchpub/collect/graph/answer"
	"benchpub/collect/graph/dataset"
	"benchpub/collect/graph/shape"
	"benchpub/internal/testkit"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func drawn(t *testing.T, seed uint64, shapes shape.Catalog) *Workload {
	t.Helper()
	g, err := dataset.Generate(seed, 4, 7, false)
	must(t, err)
	ops, err := Draw(shapes, seed, PopulationOf(g), func(*shape.Shape) int { return 2 })
	must(t, err)
	return &Workload{Graph: g, Ops: ops}
}

// withOracle is the smallest bundle that has every part.
func withOracle(t *testing.T, seed uint64) *Workload {
	s, _ := shape.BuiltIn().Find("detach_delete_user")
	w := drawn(t, seed, shape.Catalog{s})
	w.OracleEngine, w.Ops[0].Outcomes = shape.FalkorDB, []answer.Effects{{NodesDeleted: 1, EdgesDeleted: 3}, {}}
	return w
}

func save(t *testing.T, w *Workload) (dir string, files map[string][]byte) {
	t.Helper()
	dir, files = filepath.Join(t.TempDir(), "bundle"), map[string][]byte{}
	_, err := w.Save(dir)
	must(t, err)
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name], err = os.ReadFile(filepath.Join(dir, name))
		}
		return err
	}))
	return dir, files
}

func TestABundleIsTheSameBytesForASeed(t *testing.T) {
	_, first := save(t, withOracle(t, 1))
	_, again := save(t, withOracle(t, 1))
	_, other := save(t, withOracle(t, 2))
	if len(first) != 3 || !maps.EqualFunc(first, again, bytes.Equal) || bytes.Equal(first[manifestFile], other[manifestFile]) {
		t.Errorf("%s", first)
	}
}

func TestABundleGivesBackAllThatWasRecorded(t *testing.T) {
	catalog := shape.BuiltIn()
	for _, w := range []*Workload{drawn(t, 1, append(catalog.Of(shape.Read, shape.Full), catalog.Of(shape.Algorithm, shape.Full)...)), withOracle(t, 1)} {
		dir, _ := save(t, w)
		back, _, err := Open(dir)
		must(t, err)
		if !reflect.DeepEqual(back.Graph.Describe(), w.Graph.Describe()) || back.OracleEngine != w.OracleEngine || len(back.Ops) != len(w.Ops) {
			t.Fatalf("%+v", back)
		}
		for i, op := range w.Ops {
			op.Draws, op.Corpus = nil, 0 // the commands stand for these
			if !reflect.DeepEqual(back.Ops[i], op) || back.Ops[i].Hash() != op.Hash() {
				t.Errorf("%+v came back as %+v", op.Shape, back.Ops[i].Shape)
			}
		}
	}
}

func TestAnyEditOfABundleIsDetected(t *testing.T) {
	dir, files := save(t, withOracle(t, 1))
	for name, content := range files {
		edits := [][]byte{nil, content[:len(content)-1], append(bytes.Clone(content), '\n'), bytes.ReplaceAll(content, []byte("\n"), []byte("\r\n"))}
		for i := range content {
			edits = append(edits, bytes.Clone(content))
			edits[len(edits)-1][i] ^= 1
		}
		for _, edit := range edits {
			testkit.WriteFile(t, dir, name, string(edit))
			if _, _, err := Open(dir); err == nil || !strings.Contains(err.Error(), filepath.Base(name)) {
				t.Fatalf("%s as %s: %v", name, edit, err)
			}
		}
		must(t, os.Remove(filepath.Join(dir, name)))
		if _, _, err := Open(dir); err == nil {
			t.Fatalf("%s was not missed", name)
		}
		testkit.WriteFile(t, dir, name, string(content))
	}
	_, _, err := Open(dir)
	must(t, err)
}

func TestAnOracleMustCoverEveryWrite(t *testing.T) {
	w := withOracle(t, 1)
	w.Ops[0].Outcomes = nil
	dir, _ := save(t, w)
	if _, _, err := Open(dir); err == nil || !strings.Contains(err.Error(), "0 recorded outcomes, where 2 are due") {
		t.Error(err)
	}
}

func TestSavingReplacesABundleAndNothingElse(t *testing.T) {
	for _, own := range []string{"notes.txt", "commands/notes.txt"} {
		dir, _ := save(t, withOracle(t, 1))
		hash, err := withOracle(t, 2).Save(dir)
		must(t, err)
		notes := testkit.WriteFile(t, dir, own, "mine")
		if _, err := withOracle(t, 3).Save(dir); err == nil {
			t.Errorf("a folder with %s was replaced", own)
		}
		_, err = os.Stat(notes)
		must(t, err)
		if _, got, err := Open(dir); err != nil || got != hash {
			t.Error(got, err)
		}
	}
}

package importer

import (
	"bytes"
	"cmp"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/rogpeppe/go-internal/txtar"
	"golang.org/x/text/encoding/unicode"

	"benchpub/internal/store"
	"benchpub/schemas"
)

var update = flag.Bool("update", false, "rewrite the .want sections of testdata")

// samples opens a format's archive: input files, and for each path to read, PATH.want.
func samples(t testing.TB, format string) (archive *txtar.Archive, path string) {
	t.Helper()
	path = filepath.Join("testdata", format+".txtar")
	archive, err := txtar.ParseFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return archive, path
}

// recognisable lists the formats that content alone can show.
func recognisable() []format {
	return slices.DeleteFunc(formats(), func(f format) bool {
		return f.keys == nil && f.shape == nil && f.line == nil && f.head == nil && f.folder == nil
	})
}

func TestSamplesReadTheSameHoweverTheyAreSaved(t *testing.T) {
	utf16 := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	crlf := func(data []byte) []byte { return bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n")) }
	savings := []func([]byte) []byte{
		bytes.Clone,
		func(data []byte) []byte { return append([]byte("\ufeff"), data...) },
		func(data []byte) []byte { data, _ = utf16.NewEncoder().Bytes(crlf(data)); return data },
	}
	for _, f := range recognisable() {
		archive, path := samples(t, f.name)
		for way, save := range savings {
			dir, saved := t.TempDir(), &txtar.Archive{}
			for _, file := range archive.Files {
				saved.Files = append(saved.Files, txtar.File{Name: file.Name, Data: save(file.Data)})
			}
			if err := txtar.Write(saved, dir); err != nil {
				t.Fatal(err)
			}
			for i, file := range archive.Files {
				input, isWant := strings.CutSuffix(file.Name, ".want")
				if !isWant {
					continue
				}
				result, err := ReadPath(filepath.Join(dir, input), Options{})
				got := filepath.ToSlash(strings.ReplaceAll(describe(t, result, err), dir+string(filepath.Separator), ""))
				if *update && way == 0 {
					archive.Files[i].Data = []byte(got)
				} else if got != string(file.Data) {
					t.Errorf("%s: %s, saved in way %d, gives\n%s\nwant\n%s", f.name, input, way, got, file.Data)
				}
			}
		}
		if *update {
			if err := os.WriteFile(path, txtar.Format(archive), 0o644); err != nil {
				t.Fatal(err)
			}
		}
	}
}

// describe spells out runs, and checks that they would be valid if stored.
func describe(t testing.TB, result *Result, err error) string {
	if err != nil {
		first, _, _ := strings.Cut(err.Error(), "\nThe formats are")
		return "error: " + first + "\n"
	}
	var out strings.Builder
	for _, run := range result.Runs {
		requireValid(t, run)
		m := run.Manifest
		m.ID, m.Status, m.SchemaVersion, m.Views = "", "", 0, nil
		manifest, _ := json.Marshal(m, json.Deterministic(true))
		fmt.Fprintln(&out, strings.NewReplacer(`"schema_version":0,"id":"",`, "", `"status":"",`, "", `"started_at":"1970-01-01T00:00:00Z",`, "").Replace(string(manifest)))
		for _, warning := range run.Warnings {
			fmt.Fprintln(&out, "warning:", warning)
		}
		for _, r := range run.Records {
			words := []string{"", r.Case, r.Params.String(), r.Metric, fmt.Sprint(r.Values), r.Unit, string(r.Better), r.Digest}
			for _, mark := range []struct {
				word string
				set  bool
			}{{"exact", r.Exact}, {"context", r.Context}, {strings.ToUpper(string(r.Status)), !r.OK()}} {
				if mark.set {
					words = append(words, mark.word)
				}
			}
			if len(m.Targets) > 1 {
				words[0] = r.Target + ":"
			}
			detail, _ := json.Marshal(cmp.Or(r.Extra, &schemas.Detail{}))
			fmt.Fprintln(&out, strings.Join(slices.DeleteFunc(append(words, string(detail)), func(w string) bool { return w == "" || w == "{}" }), " "))
		}
	}
	return out.String()
}

// requireValid holds a run to what the store and the schemas ask.
func requireValid(t testing.TB, run *store.Run) {
	t.Helper()
	var lines bytes.Buffer
	if err := store.WriteRecords(&lines, run.Records); err != nil {
		t.Fatal(err)
	}
	if _, err := store.ReadRecords(&lines, "records"); err != nil {
		t.Fatal(err)
	}
	cells := map[string]bool{}
	for _, r := range run.Records {
		key := r.Target + "\x00" + r.CellKey()
		if cells[key] || !slices.Contains(run.Manifest.Labels(), r.Target) {
			t.Fatalf("%q is there twice, or its target is not among %q", key, run.Manifest.Labels())
		}
		cells[key] = true
	}
	manifest, err := json.Marshal(run.Manifest, jsontext.AllowInvalidUTF8(true))
	if faults := schemas.Validate(schemas.ManifestSchema, manifest); err != nil || faults != nil {
		t.Fatalf("manifest %s: %v %v", manifest, err, faults)
	}
}

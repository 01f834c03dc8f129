package profile

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"testing/fstest"
)

type sizes struct {
	Rows   int   `toml:"rows" comment:"How many."`
	Levels []int `toml:"levels"`
}

func (s *sizes) Check() error { return Within("rows", 1, 100, s.Rows) }

func catalog() Catalog[sizes] {
	return Catalog[sizes]{Names: []string{"dev", "full"}, Files: fstest.MapFS{
		"profiles/base.toml": {Data: []byte("rows = 10\nlevels = [1, 2, 4]")},
		"profiles/dev.toml":  {Data: []byte("levels = [1]")},
		"profiles/full.toml": {Data: []byte("rows = 100")},
	}}
}

func saved(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "mine.toml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestAProfileOverridesTheBase(t *testing.T) {
	var printed strings.Builder
	if err := catalog().Print(&printed, "full"); err != nil || !strings.Contains(printed.String(), "# How many.") {
		t.Fatalf("%q, %v", printed.String(), err)
	}
	for _, c := range []struct {
		choice, name string
		want         sizes
	}{
		{"", "dev", sizes{10, []int{1}}},
		{"full", "full", sizes{100, []int{1, 2, 4}}},
		{saved(t, "\ufeffrows = 7\r\n"), "mine", sizes{7, []int{1, 2, 4}}},
		{saved(t, printed.String()), "mine", sizes{100, []int{1, 2, 4}}},
	} {
		got, name, err := catalog().Load(c.choice)
		if err != nil || name != c.name || !reflect.DeepEqual(*got, c.want) {
			t.Errorf("%q gave %v, %q, %v", c.choice, got, name, err)
		}
	}
}

func TestABadProfileIsRefusedWithItsCause(t *testing.T) {
	for choice, want := range map[string]string{
		"ful":                    `did you mean "full"`,
		"base":                   "unknown profile",
		saved(t, "\nrow = 1"):    `mine.toml:2: unknown key "row"`,
		saved(t, "rows = 10000"): "mine.toml: rows is 10000, and must be from 1 to 100",
	} {
		if _, _, err := catalog().Load(choice); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", choice, err, want)
		}
	}
}

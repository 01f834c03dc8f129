package checkout

import (
	"maps"
	"os"
	"path/filepath"
	"testing"
)

func TestRenamedModules(t *testing.T) {
	type step struct{ folder, module string }
	for name, c := range map[string]struct {
		steps []step
		want  map[string]string
	}{
		"no rename":       {[]step{{".", "x/a"}}, nil},
		"a new host":      {[]step{{".", "x/a"}, {".", "y/a"}}, map[string]string{"x/a": "y/a"}},
		"major versions":  {[]step{{".", "a"}, {".", "a/v2"}, {".", "a/v3"}}, map[string]string{"a": "a/v3", "a/v2": "a/v3"}},
		"there and back":  {[]step{{".", "a"}, {".", "b"}, {".", "a"}}, map[string]string{"b": "a"}},
		"a nested module": {[]step{{".", "a"}, {"pkg", "a/p"}, {"pkg", "a/q"}}, map[string]string{"a/p": "a/q"}},
		"a path in use":   {[]step{{".", "a"}, {".", "a/v2"}, {"pkg", "a"}}, nil},
		"one left behind": {[]step{{".", "a"}, {"pkg", "a/p"}, {".", "b"}}, nil},
	} {
		r := newRepository(t)
		for _, s := range c.steps {
			if err := os.WriteFile(filepath.Join(r.Dir, s.folder, "go.mod"), []byte("module "+s.module+"\n\ngo 1.24\n"), 0o644); err != nil {
				t.Fatal(err)
			}
			r.commit()
		}
		if got := r.RenamedModules(t.Context()); !maps.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

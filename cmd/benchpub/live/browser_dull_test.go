//go:build live

package live

import (
	"path/filepath"
	"testing"

	"benchpub/internal/store"
	"benchpub/internal/testkit"
	"benchpub/internal/testkit/fixture"
)

// TestBrowserDull opens every page that the dullest results make, since those are what each new user has.
func TestBrowserDull(t *testing.T) {
	history := func(runs, cases int, targets ...string) (made []*store.Run) {
		for index := range runs {
			made = append(made, fixture.Run(1, index, cases, targets...))
		}
		return made
	}
	constant := func(value float64, runs []*store.Run) []*store.Run {
		for _, run := range runs {
			for i := range run.Records {
				run.Records[i].Values = []float64{value}
			}
		}
		return runs
	}
	root := t.TempDir()
	for name, runs := range map[string][]*store.Run{
		"no-run":        nil,
		"one-run":       history(1, 2, "app"),
		"two-runs":      history(2, 2, "app"),
		"no-change":     history(12, 2, "app"),
		"one-benchmark": history(2, 1, "app"),
		"one-sample":    constant(0.5, history(2, 1, "app")),
		"always-zero":   constant(0, history(2, 1, "app")),
		"two-engines":   history(1, 1, "a", "b"),
	} {
		dir := filepath.Join(root, name)
		testkit.WriteFile(t, dir, "results/.keep", "")
		fixture.Save(t, dir, runs...)
		if len(runs) > 0 {
			testkit.Run(t, dir, 0, "report", runs[0].Dir, "--out", "report.html")
		}
		if name == "two-runs" {
			testkit.Run(t, dir, 0, "release", "v1")
			compared := testkit.Run(t, dir, 0, "compare", runs[0].Dir, runs[1].Dir, "--format", "html")
			testkit.WriteFile(t, dir, "comparison.html", compared.Stdout)
		}
		testkit.Run(t, dir, 0, "build")
	}
	t.Log(testkit.Browser(t, "dull.test.js", root))
}

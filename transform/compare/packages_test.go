package compare

import (
	"strings"
	"testing"

	"benchpub/schemas"
)

func TestNamesLeaveOutTheStartThatAllPackagesShare(t *testing.T) {
	for paths, want := range map[string]string{
		"x.org/m/a":             "B",
		"x.org/m/a x.org/m/b/c": "B pkg=a, B pkg=b/c",
		"x.org/m/a x.org/m":     "B pkg=m/a, B pkg=m",
		"x.org/m/a x.org/mm/a":  "B pkg=m/a, B pkg=mm/a",
		"x.org/a y.org/a":       "B pkg=x.org/a, B pkg=y.org/a",
	} {
		var a schemas.Analysis
		for path := range strings.FieldsSeq(paths) {
			var cell schemas.Cell
			cell.Case, cell.Params = "B", schemas.Params{}.With(packageParam, path)
			a.Cells = append(a.Cells, cell)
		}
		var names []string
		for i := range a.Cells {
			names = append(names, NamesOf(&a).Of(&a.Cells[i]))
		}
		if got := strings.Join(names, ", "); got != want {
			t.Errorf("%s: got %s, want %s", paths, got, want)
		}
	}
}

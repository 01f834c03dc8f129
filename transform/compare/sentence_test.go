package compare

import (
	"slices"
	"testing"

	"benchpub/schemas"
)

func TestPytestsFileAndClassAreShownOnlyToTellBenchmarksApart(t *testing.T) {
	var a schemas.Analysis
	for _, name := range []string{"bench/a.py::Codec::test_decode[x::y]", "bench/a.py::test_open", "bench/b.py::test_open", "crate::parse"} {
		a.Cells = append(a.Cells, schemas.Cell{Case: name})
	}
	var got []string
	for i := range a.Cells {
		got = append(got, NamesOf(&a).Of(&a.Cells[i]))
	}
	want := []string{"test_decode[x::y]", "bench/a.py::test_open", "bench/b.py::test_open", "crate::parse"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

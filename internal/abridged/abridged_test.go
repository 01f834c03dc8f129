package abridged

import (
	"testing"

	"benchpub/schemas"
)

func record(name string, pairs ...string) schemas.Record {
	r := schemas.Record{Suite: "jmh", Case: name}
	for i := 0; i < len(pairs); i += 2 {
		r.Params = r.Params.With(pairs[i], pairs[i+1])
	}
	return r
}

func TestANameIsExpandedOnlyWhereNoOtherCouldBeMeant(t *testing.T) {
	type records = []schemas.Record
	const cut, small, large = "data/(...).json [30]", "data/orders/small/2026-01.json", "data/orders/large/2026-01.json"
	for _, c := range []struct {
		table, others records
		want          string
	}{
		{records{record("B.run")}, records{record("org.a.B.run")}, "org.a.B.run "},
		{records{record("o.a.B.run")}, records{record("org.a.B.run"), record("org.b.B.run")}, "org.a.B.run "},
		{records{record("B.run")}, records{record("org.a.B.run"), record("org.b.B.run")}, "B.run "},
		{records{record("B.run")}, records{record("org.Big.run")}, "B.run "},
		{records{record("run")}, records{record("a.B.rerun")}, "run "},
		{records{record("run"), record("B.run")}, records{record("a.B.run")}, "run "},
		{records{record("B.run", "n", "1")}, records{record("a.B.run", "n", "1", "threads", "4")}, "a.B.run n=1 threads=4"},
		{records{record("B.run", "n", "1")}, records{record("a.B.run", "n", "2")}, "B.run n=1"},
		{records{record("B.run")}, records{record("a.B.run", "n", "2")}, "B.run "},
		{records{record("run", "p", cut)}, records{record("B.run", "p", small)}, "B.run p=" + small},
		{records{record("run", "p", cut)}, records{record("B.run", "p", small), record("B.run", "p", large)}, "run p=" + cut},
		{
			records{record("run", "job", "Short(Runtime=8)")},
			records{record("B.run", "job", "Short(Runtime=8, LaunchCount=1)"), record("B.run", "job", "Short(Runtime=9, LaunchCount=1)")},
			"B.run job=Short(Runtime=8, LaunchCount=1)",
		},
	} {
		before := c.table[0].Case
		first := Expand(c.table, c.others)[0]
		if got := first.Case + " " + first.Params.String(); got != c.want || c.table[0].Case != before {
			t.Errorf("%s among %v is %q, want %q", before, c.others, got, c.want)
		}
	}
}

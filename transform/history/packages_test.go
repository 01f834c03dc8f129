package history

import (
	"fmt"
	"strings"
	"testing"

	"benchpub/internal/checkout"
	"benchpub/internal/store"
)

// goRunOn is runOn for Go benchmarks, each written as NAME or NAME@PACKAGE.
func goRunOn(day int, source string, cases ...string) *store.Run {
	run := runOn(day, cases...)
	run.Manifest.Source = source
	for i := range run.Records {
		r := &run.Records[i]
		name, path, found := strings.Cut(r.Case, "@")
		r.Suite, r.Case = goSuite, name
		if found {
			r.Params = r.Params.With(packageParam, path)
		}
	}
	return run
}

func TestASeriesGoesOnWhenItsPackageIsNamed(t *testing.T) {
	longAfter := []*store.Run{goRunOn(1, "old", "A"), goRunOn(2, "old", "A@p")}
	for day := 3; day <= 14; day++ {
		longAfter = append(longAfter, goRunOn(day, "", "B@q"))
	}
	for name, c := range map[string]struct {
		runs []*store.Run
		want string
	}{
		"several packages": {[]*store.Run{goRunOn(1, "old", "A", "B"), goRunOn(2, "", "A@p", "B@q")}, "A pkg=p[1 2]; B pkg=q[1 2]"},
		"a name in two":    {[]*store.Run{goRunOn(1, "old", "A"), goRunOn(2, "", "A@p", "A@q")}, "A [1]; A pkg=p[2]; A pkg=q[2]"},
		"a name in two jobs": {
			[]*store.Run{goRunOn(1, "old", "A"), goRunOn(2, "", "A@p"), goRunOn(3, "", "A@q")},
			"A [1]; A pkg=p[2]; A pkg=q[3]",
		},
		"a renamed module and case": {
			[]*store.Run{goRunOn(1, "old", "Former"), goRunOn(2, "old", "A@former/p"), goRunOn(3, "", "A@present/p")},
			"A pkg=present/p[1 2 3]",
		},
		"a benchmark that has ended": {longAfter, "A pkg=p[1 2]; B pkg=q[3 4 5 6 7 8 9 10 11 12 13 14]"},
	} {
		series, err := New(c.runs, checkout.Graph{}, Renames{"former": "present", "Former": "A"}).Branch("").Series()
		var parts []string
		for _, s := range series {
			parts = append(parts, fmt.Sprint(s.Case, " ", s.Params.String(), s.Values))
		}
		if got := strings.Join(parts, "; "); err != nil || got != c.want {
			t.Errorf("%s: got %s, want %s: %v", name, got, c.want, err)
		}
	}
}

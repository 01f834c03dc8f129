package compare

import (
	"strings"
	"testing"
)

func TestHeadlines(t *testing.T) {
	const noisy, failed = `"values":[60,140,100,70,130,100]`, `"status":"failed","values":[]`
	const wild = `"values":[20,400,100,30,300,100]`
	named := func(name, members string) string { return `"case":"` + name + `",` + members }
	for _, c := range []struct {
		names, before, after [2]string
		want                 string
	}{
		{[2]string{"a", "b"}, [2]string{steady, steady}, [2]string{`"values":[200,201,199,200,200,200]`, muchSlower},
			"Regressed: a is 100% slower (100 s → 200 s). The other benchmark got worse."},
		{[2]string{"a", "b"}, [2]string{steady, steady}, [2]string{failed, failed}, ". The other benchmark failed."},
		{[2]string{"a", "b"}, [2]string{steady, noisy}, [2]string{steady, noisy}, "Pass: No regression in 2 benchmarks; 1 is too noisy to tell. "},
		{[2]string{"a", "b"}, [2]string{wild, wild}, [2]string{wild, wild}, "too noisy to tell. Even twice the time could have been missed"},
		{[2]string{"x.bench.ts > g > a", "x.bench.ts > b"}, [2]string{steady, steady}, [2]string{muchSlower, steady}, "Regressed: g > a is 50%"},
		{[2]string{"x.bench.ts > a", "y.bench.ts > a"}, [2]string{steady, steady}, [2]string{muchSlower, steady}, "Regressed: x.bench.ts > a is"},
		{[2]string{"bench/x.py::Case::test_a[p::q]", "bench/x.py::test_b"}, [2]string{steady, steady}, [2]string{muchSlower, steady},
			"Regressed: test_a[p::q] is 50% slower"},
		{[2]string{"x.py::test_a", "y.py::test_a"}, [2]string{steady, steady}, [2]string{muchSlower, steady}, "Regressed: x.py::test_a is 50% slower"},
	} {
		before := runOf(t, "old", named(c.names[0], c.before[0]), named(c.names[1], c.before[1]))
		after := runOf(t, "new", named(c.names[0], c.after[0]), named(c.names[1], c.after[1]))
		if got := judged(t, before, after, Options{}).Headline; !strings.Contains(got, c.want) {
			t.Errorf("%q lacks %q", got, c.want)
		}
	}
}

package casename

import "testing"

func TestPatternsCoverWholeParts(t *testing.T) {
	for _, c := range []struct {
		pattern, name string
		want          bool
	}{
		{"Parse", "BenchmarkParse", true}, {"BenchmarkParse", "BenchmarkParse/large", true}, {"test_parse", "tests/test_a.py::test_parse[1]", true},
		{"sort", "a.bench.js > lists > sort", true}, {"parse", "org.example.Bench.parse", true}, {"*", "anything", true}, {"Par*", "ParseAll", true},
		{"Parse|Encode", "BenchmarkEncode", true}, {"^BenchmarkP.*$", "BenchmarkParse", true}, {"a+b (c)", "a+b (c)", true},
		{"Parse", "BenchmarkParseAll", false}, {"Parse", "BenchmarkReParse", false}, {"", "BenchmarkParse", false}, {"x)|(", "BenchmarkParse", false},
	} {
		if got := Matcher(c.pattern)(c.name); got != c.want {
			t.Errorf("%q on %q: %t", c.pattern, c.name, got)
		}
	}
}

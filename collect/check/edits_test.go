package check

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"benchpub/internal/testkit/property"
)

func mustLoad(t testing.TB, name string) *Harness {
	t.Helper()
	h, err := loadHarness(name)
	if err != nil {
		t.Fatal(err)
	}
	return h
}

// In each file OWN belongs to the benchmark, SHARED to all, and OTHER to another benchmark or to nothing that runs.
var sourceFiles = []struct{ harness, name, text string }{
	{"go", "BenchmarkParse/small", `package p

import (
	"OTHER"
)

var input = "SHARED"

// OTHER
func BenchmarkParse(b *testing.B) {
	b.Run("small", func(b *testing.B) { parse("OWN") })
}

func BenchmarkParseAll(b *testing.B) {
	if true {

		parse("OTHER")
	}
}
func TestParse(t *testing.T) { parse("OTHER") }
`},
	{"pytest", "tests/test_x.py::TestText::test_parse[1]", `from OTHER import x

@pytest.mark.parametrize(
    "n", ["OTHER"],
)
@pytest.mark.slow("OTHER")
def test_other(
    benchmark, n
):
    benchmark(f, "OTHER")

def helper():
    return "SHARED"

class TestText:
    @pytest.mark.parametrize("n", ["OWN"])
    def test_parse(self, benchmark, n):
        benchmark(f, n)

    def test_parse_all(self, benchmark):
        benchmark(f, "OTHER")
`},
	{"criterion", "text/parse/8", `use OTHER::{a,
    b};
fn benches(c: &mut Criterion) {
    let input = "SHARED";
    group.bench_with_input(BenchmarkId::new("parse", n), &n, |b, n| {
        b.iter(|| parse("OWN"))
    });
    c.bench_function("sort", |b| {
        b.iter(|| sort("OTHER"))
    });
}
criterion_group!(all, benches, OTHER);
`},
	{"vitest", "x.bench.ts > large > parse", `import { OTHER } from "vitest";
const input = "SHARED";
describe("small", () => {
  bench("parse", () => parse("OTHER"));
});
describe('large', () => {
  bench("parse", () => {
    parse("OWN");
  });
  bench("sort", () => {
    sort("OTHER");
  });
});
`},
	{"jmh", "a.Speed.parse", `import OTHER.*;
public class Speed {
    @Setup
    public void setUp() { input = "SHARED"; }

    @Benchmark
    public int parse() {
        return parse("OWN");
    }

    /** OTHER */
    @Benchmark
    @Fork(OTHER)
    public List<String> sort(Blackhole hole)
    {
        return sort("OTHER");
    }
}
`},
	{"google-benchmark", "BM_Parse/8", `#include <OTHER>
static auto input = "SHARED";
static void BM_Parse(benchmark::State& state) {
  parse(input);
}
BENCHMARK(BM_Parse)->Arg(OWN);
static void BM_Sort(benchmark::State& state) {
  sort("OTHER");
}
BENCHMARK(BM_Sort)
    ->Arg(OTHER);
`},
}

func TestOnlyABenchmarksOwnCodeCountsAsItsSource(t *testing.T) {
	for _, file := range sourceFiles {
		code, defines := withoutOthers(file.text, mustLoad(t, file.harness).Source.Definition, file.name)
		if !defines || !strings.Contains(code, "OWN") || !strings.Contains(code, "SHARED") || strings.Contains(code, "OTHER") {
			t.Errorf("%s: defines %v, kept: %s", file.harness, defines, code)
		}
	}
}

// Files that are half written, as in a working tree, only ever lose text.
func TestAnyShuffleOfLinesIsRead(t *testing.T) {
	for _, file := range sourceFiles {
		definition := mustLoad(t, file.harness).Source.Definition
		property.Check(t, func(t *rapid.T) {
			lines := rapid.SliceOf(rapid.SampledFrom(strings.Split(file.text, "\n"))).Draw(t, "lines")
			text := strings.Join(lines, rapid.SampledFrom([]string{"\n", "\r\n", ""}).Draw(t, "end"))
			if code, _ := withoutOthers(text, definition, file.name); len(code) > len(text) {
				t.Fatalf("%q became %q", text, code)
			}
		})
	}
}

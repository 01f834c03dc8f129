//go:build live

package live

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"benchpub/collect/check"
	"benchpub/internal/store"
	"benchpub/internal/testkit"
	"benchpub/internal/testkit/sample"
	"benchpub/schemas"
)

// findsSlowdown makes checksum ten times as slow, which shows on any machine, but only if each side runs its own code.
func findsSlowdown(t *testing.T, p *sample.Project, args ...string) sample.Verdict {
	t.Helper()
	p.Slow(900)
	defer p.Reset()
	before := checkoutState(t, p)
	v := p.Check(append([]string{"--rounds=2", "--fail-on=never"}, args...)...)
	if cell := v.Cell("checksum"); cell == nil || cell.Baseline == nil || cell.Candidate == nil || *cell.Candidate < 3**cell.Baseline {
		t.Fatalf("checksum is not several times as slow:\n%s\n%s", v.Result.Stdout, v.Result.Stderr)
	}
	for _, cell := range v.Cells {
		if cell.Baseline == nil || cell.Candidate == nil {
			t.Errorf("%s was not measured on both sides: %s", cell.Case, cell.Reason)
		}
	}
	if after := checkoutState(t, p); after != before {
		t.Errorf("the checkout changed from\n%s\nto\n%s", before, after)
	}
	return v
}

// checkoutState lists every file of the checkout, ignored ones too, but for Python's caches of its dependencies.
func checkoutState(t *testing.T, p *sample.Project) string {
	t.Helper()
	return p.Shell(`find . -name __pycache__ -path './.venv/*' -prune -o ! -type d -printf '%p %s %T@ %l\n' | sort | cksum`).Stdout
}

func refuses(t *testing.T, p *sample.Project, naming string, args ...string) {
	t.Helper()
	result := p.Run(append([]string{"check", "--rounds=1", "--results", t.TempDir()}, args...)...)
	if result.Code != 2 || !strings.Contains(result.Stderr, "is not its own") || !strings.Contains(result.Stderr, naming) {
		t.Errorf("exit %d, want a refusal that names %s:\n%s%s", result.Code, naming, result.Stdout, result.Stderr)
	}
}

func caseNames(v sample.Verdict) (names []string) {
	for _, cell := range v.Cells {
		names = append(names, cell.Suite+": "+cell.Case)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// namedAsImported requires that a check and an import of the harness's own report would share a history.
func namedAsImported(t *testing.T, p *sample.Project, v sample.Verdict, harness string) {
	t.Helper()
	file := filepath.Join(t.TempDir(), "report.json")
	p.Shell(harness + file)
	results := t.TempDir()
	testkit.Run(t, p.Dir, 0, "import", "--results", results, file)
	var imported []string
	for _, record := range onlyRun(t, results).Records {
		imported = append(imported, record.Suite+": "+record.Case)
	}
	slices.Sort(imported)
	if imported = slices.Compact(imported); !slices.Equal(imported, caseNames(v)) {
		t.Errorf("check gives %q, import %q", caseNames(v), imported)
	}
}

func onlyRun(t *testing.T, results string) *store.Run {
	t.Helper()
	runs, err := store.List(results)
	if err != nil || len(runs) != 1 || runs[0].Load() != nil {
		t.Fatalf("%d runs in %s: %v", len(runs), results, err)
	}
	return runs[0]
}

// expectEdit requires that exactly the benchmark with this word in its name is said to have changed.
func expectEdit(t *testing.T, v sample.Verdict, word string) {
	t.Helper()
	var edited []string
	for _, finding := range onlyRun(t, v.Results).Manifest.Findings {
		if finding.Code == check.BenchmarkChanged {
			edited = append(edited, finding.Case)
		}
	}
	if len(edited) != 1 || !strings.Contains(strings.ToLower(edited[0]), word) {
		t.Errorf("changed benchmarks: %q, want only %s", edited, word)
	}
}

// expectFailure requires that one benchmark fails the check, and that another is still measured.
func expectFailure(t *testing.T, v sample.Verdict, broken, sound string) {
	t.Helper()
	if v.Result.Code != 1 || v.Cell(broken).Verdict != schemas.CellFailed || v.Cell(sound).Candidate == nil {
		t.Errorf("exit %d, want only %s to fail:\n%s\n%s", v.Result.Code, broken, v.Result.Stdout, v.Result.Stderr)
	}
}

func expectUnmeasured(t *testing.T, v sample.Verdict) {
	t.Helper()
	for _, record := range onlyRun(t, v.Results).Records {
		if record.Detail().Cause != schemas.CauseIdentical {
			t.Errorf("%s was measured, though the binaries should be the same", record.Case)
		}
	}
	if v.Verdict != schemas.VerdictPass {
		t.Errorf("the same binaries are %s", v.Verdict)
	}
}

func TestCheckPytest(t *testing.T) {
	t.Parallel()
	p := sample.New(t, "pytest")
	p.Install()
	v := findsSlowdown(t, p)
	namedAsImported(t, p, v, ".venv/bin/pytest -o addopts= --benchmark-max-time=0.01 --benchmark-json ")
	command := "'" + p.Dir + "/.venv/bin/pytest' -o addopts= -k checksum --benchmark-max-time=0.02 --benchmark-json {out}"
	findsSlowdown(t, p, "--", command)

	// Both sides make as many calls in a round, though one is slower.
	calls := filepath.Join(t.TempDir(), "calls")
	p.Replace(p.Benchmarks, "benchmark(sample.checksum, 12345)", "benchmark(sample.checksum, 12345)\n"+
		"    print(benchmark.stats.iterations, benchmark.stats.stats.rounds, file=open("+strconv.Quote(calls)+", 'a'))")
	p.Commit()
	findsSlowdown(t, p, "--bench=checksum", "--profile-time=0")
	if text, _ := os.ReadFile(calls); len(slices.Compact(strings.Split(strings.TrimSpace(string(text)), "\n")[2:])) != 1 {
		t.Errorf("after calibration the iterations and samples differ:\n%s", text)
	}

	p.Replace(p.Benchmarks, "== NUMBERS", "== []")
	p.Replace(p.Library, "return sorted(numbers)", "__import__('os').abort()")
	v = p.Check("--rounds=1")
	expectFailure(t, v, "parse", "checksum")
	expectFailure(t, v, "sort", "search")
	expectEdit(t, v, "parse")
	p.Reset()

	p.Replace(p.Benchmarks, "import sample", "import sys\nsys.path.insert(0, "+strconv.Quote(p.Dir+"/src")+")\nimport sample")
	refuses(t, p, "src/sample/__init__.py")
	p.Reset()

	p.Replace(p.Benchmarks, "import sample", "import atexit, os, sample\natexit.register(os._exit, 0)")
	result := p.Run("check", "--rounds=1", "--bench=sort", "--results", t.TempDir())
	if !strings.Contains(result.Stderr, "cannot tell whether") {
		t.Errorf("results were accepted without the list of loaded modules:\n%s", result.Stderr)
	}
	p.Reset()

	// An installed copy, and a layout that an editable install reaches through an import hook.
	p.Shell(".venv/bin/pip install --quiet .")
	findsSlowdown(t, p, "--", command)
	p.Shell("git mv src/sample code && rm -r src build")
	p.Replace("pyproject.toml", "[project]", "[tool.setuptools]\npackages = ['sample']\npackage-dir = {sample = 'code'}\n\n[project]")
	p.Library = "code/__init__.py"
	p.Commit()
	refuses(t, p, "site-packages/sample/__init__.py")
	p.Install()
	findsSlowdown(t, p, "--bench=checksum")
}

func TestCheckPythonExtension(t *testing.T) {
	t.Parallel()
	testkit.Tool(t, "cc")
	p := sample.New(t, "pytest")
	testkit.WriteFile(t, p.Dir, ".gitignore", ".venv\nbuild\n*.egg-info\n*.so\n")
	testkit.WriteFile(t, p.Dir, "setup.py", "from setuptools import *\nsetup(ext_modules=[Extension('sample.fast', ['fast.c'])])\n")
	testkit.WriteFile(t, p.Dir, "fast.c", `#include <Python.h>
static PyObject *checksum(PyObject *self, PyObject *seed) {
	unsigned long sum = PyLong_AsUnsignedLong(seed);
	for (int i = 0; i < 10000; i++) sum = sum * 1664525 ^ sum >> 13;
	return PyLong_FromUnsignedLong(sum);
}
static PyMethodDef methods[] = {{"checksum", checksum, METH_O}, {0}};
static PyModuleDef module = {PyModuleDef_HEAD_INIT, "fast", 0, -1, methods};
PyMODINIT_FUNC PyInit_fast(void) { return PyModule_Create(&module); }
`)
	p.Replace(p.Library, "def parse", "from sample.fast import checksum\n\n\ndef parse")
	p.Library = "fast.c"
	p.Install()
	findsSlowdown(t, p, "--bench=checksum")
}

func TestCheckVitest(t *testing.T) {
	t.Parallel()
	p := sample.New(t, "vitest")
	p.Install()
	v := findsSlowdown(t, p)
	namedAsImported(t, p, v, "npx vitest bench --run --outputJson ")
	findsSlowdown(t, p, "--rounds=1", "--", "npx", "vitest", "bench", "--run", "-t", "checksum", "--outputJson", "{out}")

	p.Replace(p.Benchmarks, "sample.search(text)", "sample.search(null)")
	v = p.Check("--rounds=1")
	expectFailure(t, v, "search", "sort")
	expectEdit(t, v, "search")
	p.Reset()

	// Node finds a dependency's own imports from where it really lies, which is in the user's checkout.
	testkit.WriteFile(t, p.Dir, "node_modules/plugin/package.json", `{"type": "module", "main": "index.js"}`)
	testkit.WriteFile(t, p.Dir, "node_modules/plugin/index.js", `export * from "@sample/text";`)
	p.Replace(p.Benchmarks, `"@sample/text"`, `"plugin"`)
	refuses(t, p, "packages/text/index.js")
	p.Reset()

	// The package is used as it is built, and the checkout holds a build.
	p.Replace("packages/text/package.json", "index.js", "dist/index.js")
	p.Replace("package.json", `"type"`, `"scripts": {"build": "cd packages/text && mkdir -p dist && cp index.js dist"}, "type"`)
	p.Shell("npm run build")
	p.Commit()
	findsSlowdown(t, p, "--bench=checksum")

	testkit.WriteFile(t, p.Dir, "scripts/settings.mjs", `export default { resolve: { alias: { text: "@sample/text" } } };`)
	p.Replace(p.Benchmarks, `"@sample/text"`, `"text"`)
	p.Commit()
	findsSlowdown(t, p, "--rounds=1", "--bench=checksum", "--build=npm run build", "--build-flag=--config=scripts/settings.mjs")
}

// newNode returns the folder of a Node that vitest 5 runs on.
func newNode(t *testing.T) string {
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if exec.Command(filepath.Join(dir, "node"), "-e", "process.exit(parseInt(process.versions.node) < 22 ? 1 : 0)").Run() == nil {
			return dir
		}
	}
	testkit.Missing(t, "Node 22 or later is not installed")
	return ""
}

func TestCheckVitest5(t *testing.T) {
	t.Parallel()
	p := sample.New(t, "vitest")
	p.Env = append(p.Env, "PATH="+newNode(t)+string(filepath.ListSeparator)+os.Getenv("PATH"))
	p.Replace("package.json", `"^4"`, `"^5", "vite": "*"`)
	testkit.WriteFile(t, p.Dir, p.Benchmarks, `import { describe, expect, test } from "vitest";
import { checksum, input, parse, sort } from "@sample/text";

let sink = 12345;

test("checksum", async ({ bench }) => {
  await bench("checksum", () => void (sink = checksum(sink) | 1)).run({ time: 20 });
});

describe("lists", () => {
  test("both", async ({ bench }) => {
    const text = input(500);
    await bench.compare(bench("parse", () => parse(text)), bench("sort", () => sort([3, 1, 2])), { time: 20 });
    expect(sort([3, 1, 2])).toEqual([1, 2, 3]);
  });
});
`)
	p.Install()
	v := findsSlowdown(t, p)
	namedAsImported(t, p, v, "npx vitest bench --run --reporter=json --outputFile=")
	p.Replace(p.Library, "a - b", "b - a")
	expectFailure(t, p.Check("--rounds=1"), "sort", "checksum")
}

func TestCheckCriterion(t *testing.T) {
	t.Parallel()
	p := sample.New(t, "criterion")
	// The sides inherit one target folder, which holds a build of the base. Without optimisation it builds sooner.
	p.Env = append(p.Env, "CARGO_TARGET_DIR="+t.TempDir(), "CARGO_PROFILE_BENCH_OPT_LEVEL=0")
	p.Install()
	v := findsSlowdown(t, p)
	want := []string{"checksum", "lists/count", "lists/format", "lists/sort", "parse (words)", "search"}
	if got := strings.ReplaceAll(strings.Join(caseNames(v), ","), "cargo: ", ""); got != strings.Join(want, ",") {
		t.Errorf("cases %s, want %s", got, want)
	}

	p.Replace("Cargo.toml", "[dev-dependencies]", "# Only for benchmarks.\n[dev-dependencies]")
	expectUnmeasured(t, p.Check())
	p.Reset()

	// A group's own times, here of ten minutes, overrule criterion's flags.
	p.Replace(p.Benchmarks, `c.benchmark_group("lists");`, `c.benchmark_group("lists");
    group.warm_up_time(std::time::Duration::from_secs(600));`)
	p.Commit()
	p.Replace(p.Benchmarks, "sample::search(black_box(&text))", "sample::search(&text[9999..])")
	v = p.Check("--rounds=1", "--bench=search|sort")
	expectFailure(t, v, "search", "sort")
	expectEdit(t, v, "search")
	p.Reset()

	testkit.WriteFile(t, p.Dir, "helper/Cargo.toml", "[package]\nname = 'helper'\nversion = '1.0.0'\n")
	testkit.WriteFile(t, p.Dir, "helper/src/lib.rs", "")
	p.Replace("Cargo.toml", "[dev-dependencies]", "[dev-dependencies]\nhelper = { path = '"+p.Dir+"/helper' }")
	refuses(t, p, "helper/Cargo.toml")
}

func TestCheckJMH(t *testing.T) {
	t.Parallel()
	p := sample.New(t, "jmh")
	p.Install()
	findsSlowdown(t, p, "--bench=checksum", "--benchtime=250ms")

	p.Replace(p.Library, "grows here", "may grow here")
	expectUnmeasured(t, p.Check())
	p.Reset()

	p.Replace(p.Benchmarks, "Text.search(text)", "Text.search(null)")
	v := p.Check("--rounds=1", "--bench=search|sort", "--benchtime=50ms")
	expectFailure(t, v, "search", "sort")
	expectEdit(t, v, "search")
	p.Reset()

	// Outside the reactor, the benchmarks get the library from Maven's repository.
	p.Replace("pom.xml", "<module>speed</module>", "")
	repository := filepath.Join(t.TempDir(), "com", "example", "sample", "text", "1.0-SNAPSHOT")
	p.Shell("mkdir -p '" + repository + "' && jar cf '" + repository + "/text-1.0-SNAPSHOT.jar' -C text/target/classes .")
	p.Replace("speed/pom.xml", "<artifactId>text</artifactId>",
		"<artifactId>text</artifactId><scope>system</scope><systemPath>"+repository+"/text-1.0-SNAPSHOT.jar</systemPath>")
	refuses(t, p, "text-1.0-SNAPSHOT.jar")
}

func TestCheckGoogleBenchmark(t *testing.T) {
	t.Parallel()
	p := sample.New(t, "google-benchmark")
	p.Install()
	// Both sides' executables are the same file, and the loader is told of a library that is neither's.
	installed := t.TempDir()
	p.Shell("cp build/libtext.so '" + installed + "'")
	p.Env = append(p.Env, "LD_LIBRARY_PATH="+installed)
	p.Slow(900)
	if v := p.Check("--bench=Checksum", "--max-time=1s"); v.Cell("checksum").Candidate == nil {
		t.Errorf("a change to a shared library was not measured:\n%s", v.Result.Stderr)
	}
	p.Reset()
	if v := findsSlowdown(t, p); len(caseNames(v)) != 6 {
		t.Errorf("cases: %q", caseNames(v))
	}

	p.Replace(p.Library, "grows here", "may grow here")
	expectUnmeasured(t, p.Check())
	p.Reset()

	p.Replace(p.Benchmarks, "  std::string text", `  state.SkipWithError("no input");`+"\n  std::string text")
	v := p.Check("--rounds=1", "--bench=Checksum|/4$")
	expectFailure(t, v, "parse", "checksum")
	expectEdit(t, v, "parse")
	p.Reset()

	p.Replace("CMakeLists.txt", "speed text", `speed "`+p.Dir+`/build/libtext.so"`)
	refuses(t, p, "build/libtext.so")
}

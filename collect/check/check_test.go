package check

import (
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"benchpub/collect/measure"
	"benchpub/internal/testkit"
)

func repository(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := realPath(t.TempDir())
	for name, text := range files {
		testkit.WriteFile(t, dir, name, text)
	}
	testkit.Git(t, dir, "init", "--quiet", "--initial-branch=main")
	commit(t, dir)
	return dir
}

func commit(t *testing.T, dir string) {
	testkit.Git(t, dir, "add", "--all")
	testkit.Git(t, dir, "commit", "--quiet", "--allow-empty", "--message=change")
}

func open(t *testing.T, options Options) (w *Workspace, base, head *Side) {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("the commands are written for sh")
	}
	w, err := Open(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(w.Close)
	if base, err = w.Checkout(t.Context(), "main"); err != nil {
		t.Fatal(err)
	}
	if head, err = w.Checkout(t.Context(), ""); err != nil {
		t.Fatal(err)
	}
	return w, base, head
}

func TestEveryHarnessIsComplete(t *testing.T) {
	variable := regexp.MustCompile(`\{[a-z/0-9]+\}`)
	known := strings.Fields("home drivers flags cpu program sources pattern count seconds seconds/4 milliseconds/5 out request")
	for _, name := range Harnesses() {
		h := mustLoad(t, name)
		if h.Title == "" || h.Suite == "" || h.Engine == "" || h.Format == "" || h.BenchTime == "" || tools()[h.Build.Tool] == nil ||
			h.Detect.Files == nil || h.Detect.Contains == nil || h.List.Names == nil || h.Source.Definition == nil {
			t.Errorf("%s lacks a field: %+v", name, h)
		}
		if h.Run[len(h.Run)-1].Patience != 0 {
			t.Errorf("%s has no way left when its patience runs out", name)
		}
		words := slices.Clone(h.List.Command)
		for _, run := range h.Run {
			words = slices.Concat(words, run.Command, run.Timed, run.Counted)
		}
		for _, used := range variable.FindAllString(strings.Join(words, " "), -1) {
			if !slices.Contains(known, strings.Trim(used, "{}")) {
				t.Errorf("%s uses %s", name, used)
			}
		}
	}
}

func TestDetect(t *testing.T) {
	const goFile, pyFile = "package a\nfunc BenchmarkA(b *testing.B) {}\n", "def test_a(\n    tmp_path, benchmark\n): pass\n"
	for want, files := range map[string]map[string]string{
		"":          {"a_test.go": "package a\n", "test_a.py": "def test_a(): benchmark()\n", "vendor/b/b_test.go": goFile},
		"go":        {"a/a_test.go": goFile, "third_party/benchmark/a.cc": "BENCHMARK(BM_A);\n"},
		"go pytest": {"a_test.go": goFile, "bench/bench_a.py": pyFile},
		"vitest":    {"a.bench.ts": `import { bench } from "vitest";`, "b.bench.ts": `Deno.bench("b", () => {});`},
	} {
		found, err := Detect(t.Context(), repository(t, files))
		var names []string
		for _, h := range found {
			names = append(names, h.Name)
		}
		if got := strings.Join(names, " "); got != want || err != nil {
			t.Errorf("found %q, %v; want %q", got, err, want)
		}
	}
}

func TestDefaultBase(t *testing.T) {
	origin := repository(t, nil)
	testkit.Git(t, origin, "branch", "--move", "next")
	testkit.Git(t, origin, "branch", "release")
	dir := t.TempDir()
	testkit.Git(t, dir, "clone", "--quiet", origin, ".")
	expect := func(situation, want, target string) {
		t.Helper()
		getenv := func(name string) string { return map[string]string{"GITHUB_BASE_REF": target}[name] }
		if got, err := DefaultBase(t.Context(), dir, getenv); got != want || err != nil {
			t.Errorf("%s: %q, %v; want %s", situation, got, err, want)
		}
	}
	commit(t, dir)
	expect("on the main branch, with a commit to push", "origin/next", "")
	testkit.Git(t, dir, "checkout", "--quiet", "-b", "feature")
	expect("on a branch from that commit", "next", "")
	expect("in a pull request", "origin/release", "release")
	testkit.WriteFile(t, origin, "news", "")
	commit(t, origin)
	testkit.Git(t, dir, "fetch", "--quiet")
	testkit.Git(t, dir, "reset", "--quiet", "--hard", "origin/next")
	expect("with a local main branch that is behind", "origin/next", "")
}

func TestSidesHoldTheCodeAndNothingMadeFromIt(t *testing.T) {
	dir := repository(t, map[string]string{
		".gitignore": "*.so\nbig.bin\n", "kept": "1", "edited": "1", "deleted": "1", "testdata/small": "",
	})
	testkit.Git(t, dir, "tag", "v1")
	if err := os.Symlink(filepath.Join(dir, "edited"), filepath.Join(dir, "link")); err != nil {
		t.Skip(err)
	}
	commit(t, dir)
	for _, name := range []string{
		"edited", "new", "built.so", "testdata/big.bin", "env/pyvenv.cfg", "env/lib/a.py", "results/run/manifest.json", "results/code.go",
	} {
		testkit.WriteFile(t, dir, name, "2")
	}
	os.RemoveAll(filepath.Join(dir, "deleted"))
	const build = "git describe --tags --abbrev=0 > version"
	_, base, head := open(t, Options{Dir: dir, Results: "results", Command: []string{"true"}, Build: build})

	if got, want := Changed(base, head), []string{"deleted", "edited", "new", "results/code.go"}; !slices.Equal(got, want) {
		t.Errorf("changed %q, want %q", got, want)
	}
	for s, content := range map[*Side]string{base: "1", head: "2"} {
		if err := s.Build(t.Context()); err != nil {
			t.Fatal(err)
		}
		files := testkit.Tree(t, s.Root)
		if files["link"] != content || files["testdata/big.bin"] != "2" || files["built.so"] != "" || files["version"] != "v1\n" {
			t.Errorf("%s has %q", s, files)
		}
	}
	if len(base.Root) != len(head.Root) {
		t.Errorf("the paths differ in length: %s, %s", base.Root, head.Root)
	}
}

func TestASideIsBuiltOnceHoweverOftenItIsMeasured(t *testing.T) {
	dir := repository(t, map[string]string{"results.txt": "BenchmarkA 1 5 ns/op\nBenchmarkB 1 5 ns/op\n"})
	log := filepath.Join(t.TempDir(), "builds")
	w, base, head := open(t, Options{Dir: dir, Command: []string{"cat", "results.txt"}, Build: "echo >> " + log})
	for _, name := range []string{"BenchmarkA", "BenchmarkB"} {
		plan, err := w.Plan(t.Context(), base, head, Selection{Identical: true, Cases: func(other string) bool { return other == name }})
		if err != nil {
			t.Fatal(err)
		}
		run, err := measure.Run(t.Context(), plan, measure.Options{Results: t.TempDir(), Rounds: 2})
		if err != nil || len(run.Records) != 2 || run.Records[0].Case != name || !run.Records[0].Paired {
			t.Fatalf("%v: %+v", err, run.Records)
		}
	}
	if builds, _ := os.ReadFile(log); len(builds) != 2 {
		t.Errorf("%d builds of two sides", len(builds))
	}
}

func TestOutputIsNotHeldInMemory(t *testing.T) {
	const printed = 40 << 20
	dir := repository(t, nil)
	w, _, head := open(t, Options{Dir: dir, Command: []string{"yes $(seq 200) | head -c 41943040; echo; echo 'BenchmarkA 1 5 ns/op'"}})
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	plan, err := w.Plan(t.Context(), nil, head, Selection{})
	runtime.ReadMemStats(&after)
	if err != nil || len(plan.Manifest.Cases) != 1 {
		t.Fatalf("%v: %+v", err, plan)
	}
	if grown := after.HeapSys - before.HeapSys; after.HeapSys > before.HeapSys && grown > printed/2 {
		t.Errorf("the heap grew by %d bytes for %d of output", grown, printed)
	}
}

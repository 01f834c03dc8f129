//go:build live

package live

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"benchpub/internal/testkit"
	"benchpub/internal/testkit/sample"
)

// overlaps has the benchmarks note in the file LOG when they are loaded (+) and when they end (-), and reports whether
// two processes were alive at once in a check that found a slowdown.
func overlaps(t *testing.T, p *sample.Project, benchmarks string) bool {
	t.Helper()
	dir := t.TempDir()
	testkit.WriteFile(t, dir, "log", "")
	log := filepath.Join(dir, "log")
	testkit.WriteFile(t, p.Dir, p.Benchmarks, strings.ReplaceAll(benchmarks, "LOG", strconv.Quote(log)))
	p.Commit()
	findsSlowdown(t, p, "--rounds=3", "--profile-time=0")
	text, _ := os.ReadFile(log)
	return strings.Contains(string(text), "++")
}

func TestPytestSidesAlternateOnlyWhereThatIsSafe(t *testing.T) {
	t.Parallel()
	p := sample.New(t, "pytest")
	p.Install()
	const head = `import atexit, fcntl, inspect, sample
def note(sign):
    with open(LOG, "a") as log:
        log.write(sign)
note("+")
atexit.register(note, "-")
def test_checksum(benchmark):
`
	const computes = "    benchmark(sample.checksum, 1)\n"
	if !overlaps(t, p, head+computes) {
		t.Error("the sides of a benchmark that only computes did not alternate")
	}
	// Were both alive, both would time the code of the side that wrote last.
	const sharesAFile = `    with open(LOG + ".py", "w") as file:
        file.write(inspect.getsource(sample.checksum) + "checksum(1)")
    benchmark(lambda: exec(open(LOG + ".py").read(), {}))
`
	if overlaps(t, p, head+sharesAFile) {
		t.Error("the sides of a benchmark that reads a file alternated")
	}
	// A lock that is refused, or waited for, must not fail the benchmark.
	for _, mode := range []string{"fcntl.LOCK_EX | fcntl.LOCK_NB", "fcntl.LOCK_EX"} {
		overlaps(t, p, head+"    lock = open(LOG)\n    fcntl.flock(lock, "+mode+")\n"+computes)
	}
}

func TestVitestSidesAlternateOnlyWhereThatIsSafe(t *testing.T) {
	t.Parallel()
	for version, layout := range map[string]string{
		`"^4"`: `vitest.bench("checksum", () => BODY, { teardown: (_, mode) => mode === "run" && note("-"), setup });`,
		`"^5", "vite": "*"`: `vitest.test("checksum", async ({ bench }) => {
  note("+");
  await bench("checksum", () => BODY).run();
  note("-");
});`,
	} {
		p := sample.New(t, "vitest")
		p.Env = append(p.Env, "PATH="+newNode(t)+string(filepath.ListSeparator)+os.Getenv("PATH"))
		p.Replace("package.json", `"^4"`, version)
		p.Install()
		layout = `import * as vitest from "vitest";
import { appendFileSync, readFileSync } from "node:fs";
import { checksum } from "@sample/text";
const note = (sign) => appendFileSync(LOG, sign);
const setup = (_, mode) => mode === "run" && note("+");
let sink = 1;
` + layout
		if !overlaps(t, p, strings.Replace(layout, "BODY", "void (sink = checksum(sink) | 1)", 1)) {
			t.Errorf("%s: the sides of a benchmark that only computes did not alternate", version)
		}
		const reads = "{ readFileSync(LOG); for (let i = 0; i < 10; i++) sink = checksum(sink) | 1; }"
		if overlaps(t, p, strings.Replace(layout, "BODY", reads, 1)) {
			t.Errorf("%s: the sides of a benchmark that reads a file alternated", version)
		}
	}
}

//go:build live

package live

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"benchpub/internal/testkit"
	"benchpub/internal/testkit/sample"
	"benchpub/schemas"
	"benchpub/transform/profile"
)

// checkSlower checks a change that is gross enough to regress on any machine, and gives the profiler time on a slow one.
func checkSlower(t *testing.T, p *sample.Project, args ...string) (sample.Verdict, *schemas.Cell) {
	t.Helper()
	v := p.Check(append([]string{"--bench=(?i)checksum", "--max-time=5m", "--profile-time=3m"}, args...)...)
	cell := v.Cell("checksum")
	if v.Result.Code != 1 || cell == nil || cell.Profile == nil {
		t.Fatalf("exit %d, want a profiled regression:\n%s\n%s", v.Result.Code, v.Result.Stdout, v.Result.Stderr)
	}
	return v, cell
}

// namesStage makes one of ten functions slower, and requires that the report and go tool pprof both put it first.
func namesStage(t *testing.T, p *sample.Project, args ...string) sample.Verdict {
	t.Helper()
	p.Install()
	function, line := p.SlowStage(7, 300)
	v, cell := checkSlower(t, p, args...)
	t.Logf("%+v, %+v", cell.Causes, cell.Profile.LibraryCalls)
	if len(cell.Causes) == 0 {
		t.Fatalf("no cause: %s\n%s", cell.Profile.Note, v.Result.Stderr)
	}
	first := cell.Causes[0]
	if !strings.HasSuffix(first.Function, function) || first.File != p.Library || first.Line != line || !first.Changed {
		t.Errorf("the first cause is %+v, want %s at %s:%d, changed", first, function, p.Library, line)
	}
	if totals, _ := profile.TotalsOf(cell); first.Candidate < totals.Head/3 || first.Candidate > 1.5*totals.Head {
		t.Errorf("it takes %g s, and the whole operation %g s", first.Candidate, totals.Head)
	}
	for _, other := range cell.Causes[1:] {
		if other.Changed {
			t.Errorf("%s is marked as changed", other.Function)
		}
	}
	file := filepath.Join(v.Results, cell.Profile.File)
	if top := p.Shell("go tool pprof -top -nodecount=1 '" + file + "'").Stdout; !strings.Contains(top, function) {
		t.Errorf("pprof does not put %s first:\n%s", function, top)
	}
	plain := p.Shell("gzip -dc '" + file + "'").Stdout
	if len(plain) > 100_000 || strings.Contains(plain, os.TempDir()) || strings.Contains(plain, "/usr/") {
		t.Errorf("the profile has %d bytes, or a full path: %q", len(plain), plain)
	}
	return v
}

func TestCausesGo(t *testing.T) {
	p, dir := sample.Staged(t, "go"), t.TempDir()
	v := namesStage(t, p)
	report := testkit.Run(t, dir, 1, "compare", onlyRun(t, v.Results).Dir, "--format=html")
	testkit.WriteFile(t, dir, "report.html", report.Stdout)
	t.Log(testkit.Browser(t, "flame.test.js", dir, filepath.Join(v.Results, v.Cell("checksum").Profile.File)))
}

func TestCausesGoWaiting(t *testing.T) {
	p := sample.Staged(t, "go")
	p.Install()
	p.Replace(p.Library, `"strings"`, "\"strings\"\n\t\"time\"")
	p.Replace(p.Library, "sum = stage3(sum)", "time.Sleep(2 * time.Millisecond)\n\tsum = stage3(sum)")
	_, cell := checkSlower(t, p)
	if len(cell.Causes) == 0 || cell.Causes[0].Function != profile.Waiting {
		t.Errorf("a sleep is blamed on %+v", cell.Causes)
	}
}

func TestCausesGoOnABusyMachine(t *testing.T) {
	p := sample.Staged(t, "go")
	p.Install()
	function, _ := p.SlowStage(7, 1400)
	p.Check("--bench=(?i)checksum", "--rounds=1", "--profile-time=0") // fills the build cache while the machine is free
	for range 6 * runtime.NumCPU() {
		spin := exec.CommandContext(t.Context(), "sh", "-c", "while :; do :; done")
		if err := spin.Start(); err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = spin.Wait() })
	}
	_, cell := checkSlower(t, p, "--profile-time=20s")
	if len(cell.Causes) == 0 || !strings.HasSuffix(cell.Causes[0].Function, function) {
		t.Errorf("the work of %s is blamed on %+v", function, cell.Causes)
	}
}

func TestCausesPython(t *testing.T) {
	t.Parallel()
	namesStage(t, sample.Staged(t, "pytest"))
}

func TestCausesNode(t *testing.T) {
	t.Parallel()
	p := sample.Staged(t, "vitest")
	// Types vanish as vitest loads a file, which moves its lines.
	p.Shell("git mv packages/text/index.js packages/text/index.ts")
	p.Library = "packages/text/index.ts"
	p.Replace("packages/text/package.json", "index.js", "index.ts")
	p.Replace(p.Library, "export function input", "export interface Unused {\n  a: number;\n  b: number;\n}\n\nexport function input")
	namesStage(t, p)
}

func TestCausesVitest5(t *testing.T) {
	t.Parallel()
	p := sample.Staged(t, "vitest")
	p.Env = append(p.Env, "PATH="+newNode(t)+string(filepath.ListSeparator)+os.Getenv("PATH"))
	p.Replace("package.json", `"^4"`, `"^5", "vite": "*"`)
	testkit.WriteFile(t, p.Dir, p.Benchmarks, `import { test } from "vitest";
import { checksum } from "@sample/text";

let sink = 12345;
test("checksum", ({ bench }) => bench("checksum", () => void (sink = checksum(sink) | 1)).run({ time: 20 }));
`)
	namesStage(t, p)
}

func TestCausesJVM(t *testing.T) { namesStage(t, sample.Staged(t, "jmh")) }

func needPerf(t *testing.T) {
	testkit.Tool(t, "perf")
	testkit.Tool(t, "addr2line")
}

// The compiler inlines the stages, so that only the debug information tells them apart.
func TestCausesRust(t *testing.T) {
	t.Parallel()
	needPerf(t)
	p := sample.Staged(t, "criterion")
	p.Replace("Cargo.toml", "[[bench]]", "[profile.bench.package.'*']\nopt-level = 0\n\n[[bench]]")
	namesStage(t, p)
}

func TestCausesCPlusPlus(t *testing.T) {
	t.Parallel()
	needPerf(t)
	p := sample.Staged(t, "google-benchmark")
	namesStage(t, p)

	// A perf that may not record is as good as none.
	bin := t.TempDir()
	if err := os.WriteFile(filepath.Join(bin, "perf"), []byte("#!/bin/sh\nexit 255\n"), 0o755); err != nil {
		t.Fatal(err)
	}
	p.Env = append(p.Env, "PATH="+bin+string(filepath.ListSeparator)+os.Getenv("PATH"))
	v, cell := checkSlower(t, p)
	if v.Verdict != schemas.VerdictRegressed || cell.Causes != nil || !strings.Contains(cell.Profile.Note, "install perf") {
		t.Errorf("without perf: %s, %+v, %+v", v.Verdict, cell.Causes, cell.Profile)
	}
}

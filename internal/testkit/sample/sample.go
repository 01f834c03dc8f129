// Package sample makes small git projects that use each real harness, for the tests and benchmarks of check.
//
// Each has six benchmarks. The time of the one called checksum is in proportion to a number in the library, and the
// project is set up as its users would, with whatever could make two versions run the same code.
package sample

import (
	"embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/rogpeppe/go-internal/txtar"

	"benchpub/internal/testkit"
	"benchpub/schemas"
)

// The comment of each archive names its library and its benchmarks' file, and gives a statement to add to the library.
//
//go:embed testdata/*.txtar
var archives embed.FS

// steps is the number in the library that sets the work of checksum.
const steps = 10000

// A Project is a checkout, on a branch that has not yet left main.
type Project struct {
	Dir string
	// Library and Benchmarks are the paths of its two source files.
	Library, Benchmarks string
	// Env is added to the environment of its commands.
	Env []string

	t        testing.TB
	settings map[string]string
}

// New writes the project of that name and commits it.
func New(t testing.TB, name string) *Project {
	t.Helper()
	text, err := archives.ReadFile("testdata/" + name + ".txtar")
	if err != nil {
		t.Fatal(err)
	}
	archive := txtar.Parse(text)
	p := &Project{Dir: filepath.Join(t.TempDir(), "my project"), t: t, settings: map[string]string{}}
	for line := range strings.Lines(string(archive.Comment)) {
		key, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), ": ")
		p.settings[key] = value
	}
	p.Library, p.Benchmarks = p.settings["library"], p.settings["benchmarks"]
	p.Env = []string{"BENCHPUB_CACHE=" + t.TempDir(), "GITHUB_BASE_REF="}
	for tool := range strings.FieldsSeq(p.settings["needs"]) {
		testkit.Tool(t, tool)
	}
	for _, file := range archive.Files {
		testkit.WriteFile(t, p.Dir, file.Name, string(file.Data))
	}
	testkit.Git(t, p.Dir, "init", "--quiet", "--initial-branch=main")
	p.Commit()
	return p
}

// Install sets the project up as its users would, and commits any lock file that this writes.
func (p *Project) Install() {
	p.t.Helper()
	p.Shell(p.settings["install"])
	p.Commit()
}

// Commit makes the working tree the tip of main, and starts a branch there.
func (p *Project) Commit() {
	p.t.Helper()
	testkit.Git(p.t, p.Dir, "add", "--all")
	testkit.Git(p.t, p.Dir, "commit", "--quiet", "--allow-empty", "--message=change")
	testkit.Git(p.t, p.Dir, "checkout", "--quiet", "-B", "feature")
	testkit.Git(p.t, p.Dir, "branch", "--force", "main")
}

// Reset undoes uncommitted edits.
func (p *Project) Reset() { testkit.Git(p.t, p.Dir, "checkout", "--quiet", "--", ".") }

// Shell runs a command line in the project, which must succeed.
func (p *Project) Shell(line string) testkit.Result {
	p.t.Helper()
	cmd := exec.Command("sh", "-c", line)
	cmd.Dir, cmd.Env = p.Dir, append(os.Environ(), p.Env...)
	result := testkit.Exec(p.t, cmd)
	if result.Code != 0 {
		p.t.Fatalf("%s: exit %d\n%s\n%s", line, result.Code, result.Stdout, result.Stderr)
	}
	return result
}

// Replace edits the first place in a file that has the old text.
func (p *Project) Replace(file, old, replacement string) {
	p.t.Helper()
	text, err := os.ReadFile(filepath.Join(p.Dir, file))
	if err != nil || !strings.Contains(string(text), old) {
		p.t.Fatalf("%s lacks %q: %v", file, old, err)
	}
	testkit.WriteFile(p.t, p.Dir, file, strings.Replace(string(text), old, replacement, 1))
}

// Slow gives checksum so many percent more work.
func (p *Project) Slow(percent int) {
	p.Replace(p.Library, strconv.Itoa(steps), strconv.Itoa(steps+steps*percent/100))
}

// Grow adds statements to a function that no benchmark times. In compiled code that moves the other functions.
func (p *Project) Grow(statements int) {
	var added strings.Builder
	for i := range statements {
		fmt.Fprintf(&added, "\n"+p.settings["statement"], 2*i+3)
	}
	p.Replace(p.Library, "grows here", "grows here"+added.String())
}

// Run runs benchpub in the project, whatever its exit code.
func (p *Project) Run(args ...string) testkit.Result {
	p.t.Helper()
	cmd := testkit.Command(p.t, p.Dir, args...)
	cmd.Env = append(os.Environ(), p.Env...)
	return testkit.Exec(p.t, cmd)
}

// A Verdict is what a check gave.
type Verdict struct {
	schemas.Analysis
	Result testkit.Result
	// Results is the folder that holds its run.
	Results string
}

// Check runs benchpub check, which must reach a verdict.
func (p *Project) Check(args ...string) Verdict {
	p.t.Helper()
	v := Verdict{Results: p.t.TempDir()}
	v.Result = p.Run(append([]string{"check", "--format=json", "--results", v.Results}, args...)...)
	if err := json.Unmarshal([]byte(v.Result.Stdout), &v.Analysis); err != nil {
		p.t.Fatalf("check %s: exit %d, %v\n%s", strings.Join(args, " "), v.Result.Code, err, v.Result.Stderr)
	}
	return v
}

// Cell returns the first gated cell of the benchmark whose name has this word, in any letter case, or nil.
func (v Verdict) Cell(word string) *schemas.Cell {
	for i, cell := range v.Cells {
		if strings.Contains(strings.ToLower(cell.Case), word) && (cell.Metric == "time" || cell.Metric == "throughput") && !cell.Context {
			return &v.Cells[i]
		}
	}
	return nil
}

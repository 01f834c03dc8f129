//go:build live

package live

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"benchpub/internal/testkit"
)

// readersProject makes what the manual takes for granted: a Go project in git, with
// stored and published runs, two logs to compare, and the files that its pages show.
func readersProject(t *testing.T) string {
	dir, bare := t.TempDir(), t.TempDir()
	testkit.Git(t, bare, "init", "-q", "--bare")
	testkit.Git(t, dir, "init", "-q", "-b", "main")
	testkit.Git(t, dir, "remote", "add", "origin", bare)
	// The logs differ, since a file is never judged against the run that was imported from it.
	var before, after strings.Builder
	for i := range 10 {
		fmt.Fprintf(&before, "BenchmarkParse/size=1-8 1000 %d ns/op\n", 1000+i)
		fmt.Fprintf(&after, "BenchmarkParse/size=1-8 1000 %d ns/op\n", 1001+i)
	}
	for name, content := range map[string]string{
		".gitignore": "*\n", "README.md": strings.Repeat("Some text to compress.\n", 5000),
		"old.txt": before.String() + "PASS\n", "new.txt": after.String() + "PASS\n",
		"go.mod":        "module parse\n\ngo 1.24\n",
		"parse_test.go": "package parse\n\nimport \"testing\"\n\nfunc BenchmarkParse(b *testing.B) {\n\tfor b.Loop() {\n\t}\n}\n",
		"benchpub.toml": "[collect]\nrounds = 2\n[collect.graph]\nprofile = 'dev'\nsamples = 10\n",
		"dev/bench/data.js": `window.BENCHMARK_DATA = {"entries":{"Old":[{"commit":{"id":"` + strings.Repeat("a1", 20) +
			`"},"date":1700000000000,"tool":"customSmallerIsBetter","benches":[{"name":"load","value":3,"unit":"ms"}]}]}}`,
	} {
		testkit.WriteFile(t, dir, name, content)
	}
	testkit.Git(t, dir, "add", "--force", ".")
	testkit.Git(t, dir, "commit", "-qm", "start")
	testkit.Git(t, dir, "push", "-q", "origin", "main", "main:gh-pages")
	testkit.Run(t, dir, 0, "import", "old.txt")
	testkit.Run(t, dir, 0, "publish")
	return dir
}

// A block fenced as plain sh is run, after those above it on its page. Any other word
// after sh says why it is not. A block fenced with file=NAME is first saved under that name.
func TestManualsExamplesRun(t *testing.T) {
	for _, tool := range []string{"jq", "duckdb", "hyperfine", "micromamba"} {
		testkit.Tool(t, tool)
	}
	t.Setenv("PATH", filepath.Dir(testkit.Binary(t))+string(os.PathListSeparator)+os.Getenv("PATH"))
	for _, page := range testkit.Manual(t) {
		t.Run(page.Path, func(t *testing.T) {
			script, files := "", map[string]string{}
			for _, code := range page.Code {
				if _, name, isFile := strings.Cut(code.Info, " file="); isFile {
					files[name] = code.Text
				} else if code.Info == "sh" {
					script += code.Text
				}
			}
			if script == "" {
				return
			}
			cmd := exec.Command("bash", "-c", prelude+script)
			cmd.Dir = readersProject(t)
			for name, content := range files {
				testkit.WriteFile(t, cmd.Dir, name, content)
			}
			if result := testkit.Exec(t, cmd); result.Code != 0 {
				t.Errorf("exit %d:\n%s", result.Code, result.Stderr[max(0, len(result.Stderr)-2000):])
			}
		})
	}
}

// An example may use $run, and may find a regression, for which benchpub exits 1.
const prelude = `set -euo pipefail
run=$(benchpub collect command a=true b=true)
benchpub() { echo "+ benchpub $*" >&2; command benchpub "$@" || [ $? = 1 ]; }
`

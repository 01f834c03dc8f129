//go:build live

package live

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"benchpub/internal/testkit"
	"benchpub/schemas"
)

// commit stores a Go benchmark that hashes this many bytes, and fails if it can see the action's token.
func (r *runner) commit(bytes int) string {
	testkit.WriteFile(r.t, r.work, "go.mod", "module hashing\n\ngo 1.24\n")
	testkit.WriteFile(r.t, r.work, "size.go", fmt.Sprintf("package work\n\nconst size = %d\n", bytes))
	testkit.WriteFile(r.t, r.work, "work_test.go", `package work

import ("crypto/sha256"; "os"; "strings"; "testing")

func BenchmarkHash(b *testing.B) {
	if strings.Contains(strings.Join(os.Environ(), " "), "ghs_") { b.Fatal("the token is in the environment") }
	data := make([]byte, size)
	for b.Loop() { sha256.Sum256(data) }
}
`)
	testkit.Git(r.t, r.work, "add", ".")
	testkit.Git(r.t, r.work, "commit", "-q", "--allow-empty", "-m", fmt.Sprint("hash ", bytes))
	return testkit.Git(r.t, r.work, "rev-parse", "HEAD")
}

func (r *runner) release(name string) (release schemas.Release) {
	r.t.Helper()
	if err := json.Unmarshal([]byte(testkit.Git(r.t, r.bare, "show", "gh-pages:bench/releases/"+name+"/release.json")), &release); err != nil {
		r.t.Fatal(err)
	}
	return release
}

func TestActionChecksAMatrixFromItsFirstMergeToATag(t *testing.T) {
	t.Parallel()
	r := newRunner(t)
	// bothLegs runs the job with each key, and returns the commit that they measured against.
	bothLegs := func(what string, code int, verdict string, e event) (base string) {
		t.Helper()
		for _, key := range []string{"plain", "purego"} {
			inputs := map[string]string{"key": key, "budget": "50", "check": "--benchtime=10ms\n--max-time=20s\n--build-flag=-tags=" + key}
			var analysis schemas.Analysis
			cells, _ := os.ReadFile(r.expect(what, code, verdict, e, inputs, nil).outputs["cells"])
			if err := json.Unmarshal(cells, &analysis); err != nil {
				t.Fatal(err)
			}
			base = analysis.Baseline.Commit
		}
		return base
	}
	const quiet = "pass|advisory"
	first := r.commit(1000)
	bothLegs("the first commit", 0, quiet, push("refs/heads/main"))
	r.github.PagesBranch = "gh-pages"
	bothLegs("a first tag", 0, quiet, push("refs/tags/v1.0.0"))

	testkit.Git(t, r.work, "checkout", "-q", "--detach")
	r.commit(1000)
	bothLegs("an empty pull request", 0, "pass", pullRequest())
	slow := r.commit(20_000)
	bothLegs("a slow pull request", 1, "regressed", pullRequest())
	bodies := r.github.Bodies()
	if len(bodies) != 2 || !strings.Contains(bodies[0], "(plain)") || !strings.Contains(bodies[1], "(purego)") || !strings.Contains(bodies[1], "as slow") {
		t.Errorf("comments: %q", bodies)
	}
	published := testkit.Git(t, r.bare, "rev-parse", "gh-pages")
	bothLegs("a merge queue", 1, "regressed", mergeQueue(first))
	if testkit.Git(t, r.bare, "rev-parse", "gh-pages") != published || !slices.Equal(r.github.Bodies(), bodies) {
		t.Error("the merge queue published or commented")
	}

	// The slow commit is merged with one after it, so the last published commit is not the parent.
	r.commit(20_000)
	if base := bothLegs("a merge", 0, "regressed", push("refs/heads/main")); base != first {
		t.Errorf("the merge was measured against %s, want %s and not %s", base, first, slow)
	}
	r.commit(20_000)
	if base := bothLegs("a second tag", 0, "regressed", push("refs/tags/v1.1.0")); base != first {
		t.Errorf("the tag was measured against %s, want the last release's %s", base, first)
	}
	if release := r.release("v1.1.0"); release.Verdict != schemas.VerdictRegressed || release.Previous != "v1.0.0" || len(release.Runs) != 2 {
		t.Errorf("the second release is %+v", release)
	}
	if r.github.Builds() != 6 {
		t.Errorf("%d Pages builds were asked for, want one for each job that published once there was a site", r.github.Builds())
	}
}

func TestActionAcceptsARegressionByALabel(t *testing.T) {
	t.Parallel()
	r := newRunner(t)
	inputs := map[string]string{"budget": "50", "check": "--benchtime=10ms\n--max-time=20s\n--gated-metric=time"}
	first := r.commit(1000)
	r.expect("the first commit", 0, "pass|advisory", push("refs/heads/main"), inputs, nil)
	r.expect("a first tag", 0, "pass|advisory", push("refs/tags/v1.0.0"), inputs, nil)
	slow := r.commit(20_000)
	r.github.Labels = []string{"bug", "benchpub-accept: Other"}
	r.expect("another benchmark's label", 1, "regressed", pullRequest(), inputs, nil)
	if comment := r.github.Bodies()[0]; !strings.Contains(comment, "Benchpub-Accept: BenchmarkHash") {
		t.Errorf("the comment does not say how to accept it: %s", comment)
	}
	r.github.Labels = []string{"benchpub-accept: Hash"}
	r.expect("the label", 0, "pass", pullRequest(), inputs, nil)
	r.expect("the merge queue", 0, "pass", mergeQueue(first), inputs, nil)
	r.github.MergedAs = slow
	r.expect("the merge", 0, "pass", push("refs/heads/main"), inputs, nil)
	r.expect("a second tag", 0, "pass", push("refs/tags/v1.1.0"), inputs, nil)

	const reason = "Hash the whole block"
	trend := testkit.Run(t, r.work, 0, "trend", "--published").Stdout
	for what, text := range map[string]string{"comment": r.github.Bodies()[0], "trend": trend, "release": r.release("v1.1.0").Headline} {
		if !strings.Contains(text, "accepted") || !strings.Contains(text, reason) {
			t.Errorf("the %s does not show the acceptance: %s", what, text)
		}
	}
	r.commit(400_000)
	r.github.Labels = nil
	r.expect("the next change", 1, "regressed", pullRequest(), inputs, nil)
}

func TestActionTakesResultFilesAndCollectsArguments(t *testing.T) {
	t.Parallel()
	r := newRunner(t)
	file := map[string]string{"input": "my results; $(false).*"}
	measure := func(dir string) {
		cmd := exec.Command("go", "test", "-bench", ".", "-benchtime", "20ms", "-count", "10")
		cmd.Dir = dir
		testkit.WriteFile(t, dir, "my results; $(false).txt", testkit.Exec(t, cmd).Stdout)
	}
	r.commit(1000)
	testkit.Git(t, r.work, "push", "-q", "origin", "main")
	r.expect("a pull request before any baseline", 0, "", pullRequest(), file, measure)
	if end := r.expect("a merge", 0, "", push("refs/heads/main"), file, measure); !strings.Contains(end.log, "under Pages") {
		t.Errorf("the first merge does not say how to serve the site: %s", end.log)
	}
	r.expect("another branch", 0, "", push("refs/heads/topic"), file, measure)
	r.expect("a first tag", 0, "", push("refs/tags/v1.0.0"), file, measure)

	testkit.Git(t, r.work, "checkout", "-q", "--detach")
	r.commit(20_000)
	r.expect("a slower pull request", 1, "regressed", pullRequest(), file, measure)
	r.expect("the same, interleaved", 1, "regressed", pullRequest(), map[string]string{"collect": "gotest\n--base=origin/main\n--benchtime=20ms\n./...\n"}, nil)
	r.expect("the same, as a command", 1, "regressed", pullRequest(),
		map[string]string{"build": "go test -c -o bench.test", "command": "./bench.test -test.bench . -test.benchtime 20ms"}, nil)
	if bodies := r.github.Bodies(); len(bodies) != 1 || !strings.Contains(bodies[0], "Hash") {
		t.Errorf("comments: %q", bodies)
	}
	r.expect("a second tag", 0, "", push("refs/tags/v1.1.0"), file, measure)
	if release := r.release("v1.1.0"); release.Verdict != schemas.VerdictRegressed || release.Previous != "v1.0.0" {
		t.Errorf("the second release is %+v", release)
	}
}

// install runs the action's first step from a copy of its files in actionPath, and returns its exit code and outputs.
func install(t *testing.T, actionPath, temp string, environment ...string) (int, string) {
	outputs := testkit.WriteFile(t, temp, "outputs", "")
	cmd := exec.Command("bash", filepath.Join(testkit.Root(), "site", "action", "install.sh"), "download")
	cmd.Env = slices.Concat(os.Environ(), environment, []string{
		"GITHUB_ACTION_PATH=" + actionPath, "RUNNER_TEMP=" + temp, "GITHUB_OUTPUT=" + outputs, "RUNNER_OS=macOS", "RUNNER_ARCH=ARM64", "no_proxy=127.0.0.1",
	})
	code := testkit.Exec(t, cmd).Code
	written, _ := os.ReadFile(outputs)
	return code, string(written)
}

func actionSource(t *testing.T, dir string) string {
	for _, name := range []string{"go.mod", "go.sum", "cmd/a", "collect/a", "content/a", "internal/a", "schemas/a", "site/a b", "templates/a", "transform/a"} {
		testkit.WriteFile(t, dir, name, name)
	}
	return dir
}

func TestActionTakesOnlyAReleaseThatMatchesItsChecksum(t *testing.T) {
	testkit.Tool(t, "curl")
	served := t.TempDir()
	for _, tag := range []string{"v1.0.0", "v1.0.1"} {
		dir := filepath.Join(served, "o/benchpub/releases/download", tag)
		testkit.WriteFile(t, dir, "benchpub_darwin_arm64/benchpub", "released")
		testkit.Exec(t, exec.Command("tar", "-C", dir, "-czf", dir+"/benchpub_darwin_arm64.tar.gz", "benchpub_darwin_arm64"))
		archive, _ := os.ReadFile(dir + "/benchpub_darwin_arm64.tar.gz")
		if tag == "v1.0.1" {
			archive = []byte("another")
		}
		testkit.WriteFile(t, dir, "SHA256SUMS", fmt.Sprintf("%x  benchpub_darwin_arm64.tar.gz\n", sha256.Sum256(archive)))
	}
	server := httptest.NewServer(http.FileServer(http.Dir(served)))
	defer server.Close()
	for ref, want := range map[string]struct {
		code              int
		downloads, builds bool
	}{"v1.0.0": {0, true, false}, "v1.0.1": {1, false, false}, "main": {0, false, true}} {
		temp := t.TempDir()
		code, outputs := install(t, actionSource(t, filepath.Join(t.TempDir(), "_actions/o/benchpub", ref)), temp, "GITHUB_SERVER_URL="+server.URL)
		binary, _ := os.ReadFile(filepath.Join(temp, "benchpub-bin", "benchpub"))
		if code != want.code || (string(binary) == "released") != want.downloads || strings.Contains(outputs, "source-hash=") != want.builds {
			t.Errorf("%s: exit %d, binary %q, outputs %q", ref, code, binary, outputs)
		}
	}
}

func TestActionsCacheKeyFollowsItsSourceInASubfolder(t *testing.T) {
	top := t.TempDir()
	testkit.Git(t, top, "init", "-q")
	dir := actionSource(t, filepath.Join(top, "benchpub"))
	_, before := install(t, dir, t.TempDir())
	testkit.WriteFile(t, dir, "site/a b", "changed")
	_, after := install(t, dir, t.TempDir(), "PATH="+toolsAlone(t, "bash", "find", "sort", "xargs", "cksum", "sha256sum", "cut"))
	hash, lacksGo := strings.CutSuffix(after, "lacks-go=true\n")
	if !strings.HasPrefix(hash, "source-hash=") || hash == before || !lacksGo || strings.Contains(before, "lacks-go") {
		t.Errorf("outputs before: %q; after a change, and without Go: %q", before, after)
	}
}

// toolsAlone returns a PATH that has only the named programs.
func toolsAlone(t *testing.T, names ...string) string {
	dir := t.TempDir()
	for _, name := range names {
		if err := os.Symlink(testkit.Tool(t, name), filepath.Join(dir, name)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestWorkflowsPassActionlint(t *testing.T) {
	examples, _ := filepath.Glob(filepath.Join(testkit.Root(), "docs", "workflows", "*.yml"))
	files := append(examples, filepath.Join(testkit.Root(), ".github", "workflows", "release.yml"))
	// What init writes for a project with several harnesses, in a subfolder.
	project := t.TempDir()
	testkit.Git(t, project, "init", "-q", "-b", "trunk")
	for name, content := range map[string]string{
		"go.mod": "module m\n", "a_test.go": "func BenchmarkA(", "requirements.txt": "", "test_a.py": "def test_a(benchmark):\n",
		"package.json": `{"devDependencies": {"vitest": "4"}}`, "a.bench.js": "import { bench } from 'vitest'\nbench('a', () => {})\n",
	} {
		testkit.WriteFile(t, project, "my lib/"+name, content)
	}
	testkit.Run(t, project, 0, "init", "my lib")
	written := filepath.Join(project, ".github", "workflows", "benchmarks.yml")
	if text, _ := os.ReadFile(written); strings.Count(string(text), "OWNER/benchpub@main") != 3 || !strings.Contains(string(text), `["trunk"]`) {
		t.Errorf("init wrote\n%s", text)
	}
	// Pointed at the action itself, actionlint also checks the names of its inputs and outputs.
	dir := t.TempDir()
	testkit.Git(t, dir, "init", "-q")
	for i, file := range append(files, written) {
		text, _ := os.ReadFile(file)
		testkit.WriteFile(t, dir, fmt.Sprintf(".github/workflows/%d-%s", i, filepath.Base(file)), strings.ReplaceAll(string(text), "OWNER/benchpub@main", "./benchpub"))
	}
	definition, _ := os.ReadFile(filepath.Join(testkit.Root(), "action.yml"))
	testkit.WriteFile(t, dir, "benchpub/action.yml", string(definition))
	cmd := exec.Command(testkit.Tool(t, "actionlint"))
	cmd.Dir = dir
	if result := testkit.Exec(t, cmd); result.Code != 0 || len(examples) == 0 {
		t.Errorf("%d workflows: %s%s", len(files), result.Stdout, result.Stderr)
	}
}

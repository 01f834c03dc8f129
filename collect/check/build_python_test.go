package check

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"benchpub/internal/testkit"
)

func TestPythonKeepsBytecodeOutsideAnEnvironmentThatWantsNone(t *testing.T) {
	python := testkit.Tool(t, "python3")
	installed := t.TempDir()
	testkit.WriteFile(t, installed, "dependency.py", "")
	t.Setenv("PYTHONPATH", installed)
	t.Setenv("PYTHONDONTWRITEBYTECODE", "1")
	_, _, head := open(t, Options{Dir: repository(t, map[string]string{"test_a.py": "def test_a(benchmark): pass\n"})})
	if err := head.isolatePython(); err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command(python, "-c", "import dependency; print(dependency.__spec__.cached)")
	cmd.Env = head.env
	cached, err := cmd.Output()
	if err != nil || !exists(strings.TrimSpace(string(cached))) {
		t.Errorf("no bytecode at %s: %v", cached, err)
	}
	if exists(filepath.Join(installed, "__pycache__")) {
		t.Error("bytecode was written beside the dependency")
	}
}

func TestAMissingPluginGetsOneRemedyForTheProjectsPackageManager(t *testing.T) {
	// This hides the plugin of any Python.
	withoutPlugin := t.TempDir()
	testkit.WriteFile(t, withoutPlugin, "pytest_benchmark.py", "raise ImportError")
	t.Setenv("PYTHONPATH", withoutPlugin)
	for lock, remedy := range map[string]string{
		"uv.lock": "uv run --with pytest-benchmark benchpub check", "poetry.lock": "poetry run benchpub check",
		"requirements.txt": "python3 -m pip install pytest-benchmark",
	} {
		dir := repository(t, map[string]string{"test_a.py": "def test_a(benchmark): pass\n", lock: "", ".gitignore": "made\n"})
		testkit.WriteFile(t, dir, "made", "")
		_, _, head := open(t, Options{Dir: dir})
		err := head.Build(t.Context())
		if err == nil || !strings.HasSuffix(err.Error(), remedy) {
			t.Errorf("with %s: %v", lock, err)
		}
	}
}

package action

import (
	"strings"
	"testing"

	"benchpub/internal/testkit"
)

func TestAPythonJobInstallsWhatItsBenchmarksNeed(t *testing.T) {
	const project = "[project]\nname = 'p'\n"
	const extras = project + "[project.optional-dependencies]\ntest = []\nbench = []\ndev = []\ndocs = []\nlatest = []\n"
	for name, c := range map[string]struct {
		files map[string]string
		want  string
	}{
		"nothing declared": {nil, "uv pip install pytest-benchmark\n"},
		"only tools' settings": {
			map[string]string{"pyproject.toml": "[tool.ruff]\n", "requirements.txt": ""},
			"uv pip install -r requirements.txt pytest-benchmark\n",
		},
		"extras": {map[string]string{"pyproject.toml": extras}, "uv pip install -e '.[bench,test]' pytest-benchmark\n"},
		"groups, none for tests": {
			map[string]string{"pyproject.toml": project + "[dependency-groups]\ndev = []\nlint = []\nbenchmarks = []\n"},
			"uv pip install -e . --group benchmarks --group dev pytest-benchmark\n",
		},
		"a project and its requirements": {
			map[string]string{"pyproject.toml": project, "requirements-dev.txt": "", "docs/requirements.txt": "", "bench/requirements.txt": ""},
			"uv pip install -e . -r requirements-dev.txt -r bench/requirements.txt pytest-benchmark\n",
		},
		"a folder of requirements": {
			map[string]string{"requirements/tests.txt": "", "requirements/docs.txt": "", "requirements/test $(x).txt": ""},
			"uv pip install -r requirements/tests.txt pytest-benchmark\n",
		},
		"setup.py": {
			map[string]string{"setup.py": `setup(extras_require={"testing": ["a"], "gpu": ["b"]})`},
			"uv pip install -e '.[testing]' pytest-benchmark\n",
		},
		"setup.cfg": {
			map[string]string{"setup.py": "setup()", "setup.cfg": "[options]\ntest_suite = t\n[options.extras_require]\ndev =\n  a\n"},
			"uv pip install -e '.[dev]' pytest-benchmark\n",
		},
		"uv": {
			map[string]string{"pyproject.toml": extras, "uv.lock": ""},
			"uv sync --frozen --all-packages --all-groups --all-extras && uv pip install pytest-benchmark\n",
		},
		"uv, with extras that exclude each other": {
			map[string]string{"pyproject.toml": extras + "[tool.uv]\nconflicts = [[{extra = 'docs'}, {extra = 'latest'}]]\n", "uv.lock": ""},
			"uv sync --frozen --all-packages --extra bench --extra test && uv pip install pytest-benchmark\n",
		},
		"Poetry": {map[string]string{"pyproject.toml": project, "poetry.lock": ""}, "poetry run pip install pytest-benchmark\n"},
	} {
		dir := t.TempDir()
		testkit.Git(t, dir, "init", "-q")
		for file, text := range c.files {
			testkit.WriteFile(t, dir, file, text)
		}
		_, text, err := Workflow(t.Context(), Project{Dir: dir, Harnesses: []string{"pytest"}, Action: "o/benchpub@v1"})
		if err != nil || !strings.Contains(string(text), c.want) {
			t.Errorf("%s: %v: want %q in\n%s", name, err, c.want, text)
		}
	}
}

func TestABrokenPyprojectIsNamed(t *testing.T) {
	dir := t.TempDir()
	testkit.WriteFile(t, dir, "pyproject.toml", "[project")
	_, err := fillPythonSteps(dir, nil)
	if err == nil || !strings.Contains(err.Error(), "pyproject.toml") {
		t.Errorf("got %v", err)
	}
}

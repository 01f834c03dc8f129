package check

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
)

var (
	pythonProjectFile = regexp.MustCompile(`(^|/)(pyproject\.toml|setup\.py|setup\.cfg)$`)
	pythonProjectName = regexp.MustCompile(`(?m)(?:^\s*|setup\(\s*)name\s*=\s*["']?([\w.-]+)`)
	pythonSeparators  = regexp.MustCompile(`[-._]+`)
	// compilesExtensions recognises a project that does not run from its sources alone.
	compilesExtensions = regexp.MustCompile(`ext[_-]modules|Extension\(|cythonize|cffi_modules|mypycify|` +
		`maturin|mesonpy|scikit[_-]build|setuptools[_-]rust`)
)

// importRoots are the folders of a project that may hold its packages.
func importRoots(dir string) (roots []string) {
	for _, name := range []string{"src", "python", "lib", "."} {
		root := filepath.Join(dir, name)
		if exists(root) && (name == "." || !exists(filepath.Join(root, "__init__.py"))) {
			roots = append(roots, root)
		}
	}
	return roots
}

// pythonProjects returns the folders of the side's Python projects, by their names as installers spell them.
func (s *Side) pythonProjects() map[string]string {
	projects := map[string]string{}
	for _, file := range s.files() {
		if !pythonProjectFile.MatchString(file) || elsewhere.MatchString(file) {
			continue
		}
		text, _ := os.ReadFile(filepath.Join(s.Root, file))
		if match := pythonProjectName.FindSubmatch(text); match != nil {
			name := pythonSeparators.ReplaceAllString(strings.ToLower(string(match[1])), "_")
			projects[name] = cmp.Or(projects[name], filepath.Join(s.Root, path.Dir(file)))
		}
	}
	return projects
}

// isolatePython has drivers/python/sitecustomize.py run in every Python process of the side.
func (s *Side) isolatePython() error {
	w := s.workspace
	roots := map[string][]string{}
	for name, dir := range s.pythonProjects() {
		roots[name] = importRoots(dir)
	}
	anySide := regexp.QuoteMeta(w.temp) + `.\d+.src.` + regexp.QuoteMeta(filepath.Base(w.top))
	anyCopy := `(` + anySide + `|` + regexp.QuoteMeta(w.top) + `)(?=[/\\]|$)`
	settings, err := json.Marshal(map[string]any{"root": s.Root, "any_copy": anyCopy, "projects": roots}, json.Deterministic(true))
	s.env = append(s.env, "BENCHPUB_PYTHON="+string(settings), s.prepended("PYTHONPATH", filepath.Join(w.temp, "drivers", "python")))
	// Without bytecode, every round would compile pytest and all else that it imports again, which takes far longer than
	// the round. The user's wish is still met, since the bytecode goes to a folder of ours.
	if s.getenv("PYTHONDONTWRITEBYTECODE") != "" {
		s.env = append(s.env, "PYTHONDONTWRITEBYTECODE=", "PYTHONPYCACHEPREFIX="+filepath.Join(s.home, "bytecode"))
	}
	return err
}

// buildPython runs the side's sources in the user's environment, which supplies the dependencies.
func buildPython(ctx context.Context, s *Side, p project) ([]*program, error) {
	python, err := s.findPython(ctx, p)
	if err != nil {
		return nil, err
	}
	// The project need not be installed, and its benchmarks may be a project of their own within it.
	searchPath := []string{filepath.Join(s.workspace.temp, "drivers", "python")}
	for dir := p.dir; dir != filepath.Dir(s.Root); dir = filepath.Dir(dir) {
		if dir != p.dir && !exists(filepath.Join(dir, "pyproject.toml")) && !exists(filepath.Join(dir, "setup.py")) {
			continue
		}
		built, err := s.buildExtensions(ctx, dir, python)
		if err != nil {
			return nil, err
		}
		searchPath = slices.Concat(searchPath, importRoots(dir), built)
	}
	env := []string{s.prepended("PYTHONPATH", searchPath...)}
	return []*program{{name: p.name, dir: p.dir, command: python, env: env, sources: p.sources}}, nil
}

// findPython picks the active environment, else one in the checkout, else the first Python on PATH.
func (s *Side) findPython(ctx context.Context, p project) ([]string, error) {
	w := s.workspace
	environments := []string{s.getenv("VIRTUAL_ENV")}
	for _, dir := range []string{filepath.Join(w.top, p.name), w.top, p.dir} {
		environments = append(environments, filepath.Join(dir, ".venv"), filepath.Join(dir, "venv"))
	}
	var candidates []string
	for _, environment := range environments {
		if exists(filepath.Join(environment, "pyvenv.cfg")) {
			candidates = append(candidates, filepath.Join(environment, "bin", "python"))
			candidates = append(candidates, filepath.Join(environment, "Scripts", "python.exe"))
		}
	}
	for _, python := range append(candidates, "python3", "python") {
		if executable, err := s.step(ctx, s.home, "probe", variables{"program": {python}}); err == nil {
			return []string{executable}, nil
		}
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return nil, missingToolError("no Python here has pytest-benchmark: activate the project's environment, or run: " +
		s.installPytestBenchmark(p))
}

// installPytestBenchmark is the command that gives a project's environment the plugin, in the words of its package manager.
func (s *Side) installPytestBenchmark(p project) string {
	has := func(file string) bool {
		return exists(filepath.Join(p.dir, file)) || exists(filepath.Join(s.Root, file))
	}
	switch {
	case has("uv.lock"):
		return "uv run --with pytest-benchmark benchpub check"
	case has("poetry.lock"):
		return "poetry run pip install pytest-benchmark && poetry run benchpub check"
	}
	return "python3 -m pip install pytest-benchmark"
}

// buildExtensions builds a project that has compiled parts, and puts them beside its sources as an editable install
// would. It returns the folder of whatever has no such place.
func (s *Side) buildExtensions(ctx context.Context, dir string, python []string) ([]string, error) {
	project, _ := os.ReadFile(filepath.Join(dir, "pyproject.toml"))
	setup, _ := os.ReadFile(filepath.Join(dir, "setup.py"))
	if !compilesExtensions.Match(project) && !compilesExtensions.Match(setup) {
		return nil, nil
	}
	way, _ := relative(s.Root, dir)
	folder := filepath.Join(s.home, "built", way, "site")
	if exists(folder) {
		return []string{folder}, nil
	}
	installer := "pip"
	if _, err := s.lookPath(dir, "uv"); err == nil { // The environments that it makes have no pip.
		installer = "uv"
	}
	if _, err := s.step(ctx, dir, installer, variables{"program": python, "folder": {folder}}); err != nil {
		return nil, err
	}
	return []string{folder}, fs.WalkDir(os.DirFS(folder), ".", func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.HasSuffix(file, ".pyc") {
			return err
		}
		top, _, _ := strings.Cut(file, "/")
		for _, root := range importRoots(dir) {
			if exists(filepath.Join(root, top)) && !exists(filepath.Join(root, file)) {
				return copyFile(filepath.Join(folder, file), filepath.Join(root, file))
			}
		}
		return nil
	})
}

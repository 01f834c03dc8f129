package action

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

var (
	// These recognise the names of extras, groups and requirements files.
	namesBenchmarks  = regexp.MustCompile(`(?i)(^|[^a-z])(bench(marks?|marking)?|perf)([^a-z]|$)`)
	namesTests       = regexp.MustCompile(`(?i)(^|[^a-z])test(s|ing)?([^a-z]|$)`)
	namesDevelopment = regexp.MustCompile(`(?i)(^|[^a-z])dev(el|elop|elopment)?([^a-z]|$)`)
	// plainName is safe in YAML and in a shell without quotes.
	plainName = regexp.MustCompile(`^\w[\w./-]*$`)
	// setupExtra finds what may be an extra in setup.py or setup.cfg. An installer only warns of one that is not.
	setupExtra = regexp.MustCompile(`(?m)["']([\w-]+)["']\s*:|^([a-z-]+)\s*=`)
)

// pyproject is what pyproject.toml says of how to install a project.
type pyproject struct {
	BuildSystem map[string]any `toml:"build-system"`
	Project     struct {
		Name   string
		Extras map[string]any `toml:"optional-dependencies"`
	}
	Groups map[string]any `toml:"dependency-groups"`
	Tool   struct {
		UV struct{ Conflicts []any }
	}
}

// fillPythonSteps puts into the steps what the project in dir needs installed to run its benchmarks.
func fillPythonSteps(dir string, steps []string) ([]string, error) {
	file := filepath.Join(dir, "pyproject.toml")
	text, _ := os.ReadFile(file) // A project need not have one.
	var project pyproject
	if err := toml.Unmarshal(text, &project); err != nil {
		return nil, fmt.Errorf("read %s: %w", file, err)
	}
	values := strings.NewReplacer(
		" {groups}", arguments(project.syncFlags()),
		" {requirements}", arguments(project.requirements(os.DirFS(dir))))
	var filled []string
	for _, step := range steps {
		filled = append(filled, values.Replace(step))
	}
	return filled, nil
}

func arguments(words []string) string { return strings.Join(slices.Insert(words, 0, ""), " ") }

// syncFlags ask uv sync for all that is locked, unless the project says that some of it cannot be installed together.
func (p pyproject) syncFlags() []string {
	if len(p.Tool.UV.Conflicts) == 0 {
		return []string{"--all-groups", "--all-extras"}
	}
	extras := forBenchmarks(slices.Sorted(maps.Keys(p.Project.Extras)))
	return slices.Concat(flagged("--extra", extras), p.groupFlags())
}

func (p pyproject) groupFlags() []string {
	return flagged("--group", forBenchmarks(slices.Sorted(maps.Keys(p.Groups))))
}

// requirements are the arguments of uv pip install, for a project with no lock file.
func (p pyproject) requirements(files fs.FS) []string {
	setupScript, scriptErr := fs.ReadFile(files, "setup.py")
	setupConfig, _ := fs.ReadFile(files, "setup.cfg")
	var words []string
	// A pyproject.toml may hold only the settings of tools.
	if scriptErr == nil || p.Project.Name != "" || p.BuildSystem != nil {
		words = append(words, "-e", editable(p.extras(string(setupScript)+"\n"+string(setupConfig))))
	}
	return slices.Concat(words, p.groupFlags(), flagged("-r", requirementsFiles(files)), []string{"pytest-benchmark"})
}

func (p pyproject) extras(setup string) []string {
	names := slices.Collect(maps.Keys(p.Project.Extras))
	if strings.Contains(setup, "extras_require") {
		for _, match := range setupExtra.FindAllStringSubmatch(setup, -1) {
			names = append(names, match[1]+match[2])
		}
	}
	slices.Sort(names)
	return forBenchmarks(slices.Compact(names))
}

func editable(extras []string) string {
	if len(extras) == 0 {
		return "."
	}
	return "'.[" + strings.Join(extras, ",") + "]'"
}

// requirementsFiles are the project's own, and those of its tests and benchmarks.
func requirementsFiles(files fs.FS) []string {
	var all []string
	for _, pattern := range []string{"*requirements*.txt", "requirements/*.txt", "*/requirements.txt"} {
		found, _ := fs.Glob(files, pattern)
		all = append(all, found...)
	}
	chosen := forBenchmarks(all)
	if slices.Contains(all, "requirements.txt") {
		return slices.Insert(chosen, 0, "requirements.txt")
	}
	return chosen
}

// forBenchmarks picks the names that are for benchmarks or tests, whose conftest.py and plugins the benchmarks also load.
// Those for development, which bring linters and more, stand in where none is for tests.
func forBenchmarks(names []string) []string {
	tests := namesDevelopment
	if slices.ContainsFunc(names, namesTests.MatchString) {
		tests = namesTests
	}
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		isWanted := namesBenchmarks.MatchString(name) || tests.MatchString(name)
		return !isWanted || !plainName.MatchString(name)
	})
}

func flagged(flag string, values []string) (words []string) {
	for _, value := range values {
		words = append(words, flag, value)
	}
	return words
}

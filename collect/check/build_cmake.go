package check

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
)

// cmakeTarget holds what CMake's file API says of a target.
type cmakeTarget struct {
	Name, Type         string
	Artifacts, Sources []struct{ Path string }
	Paths              struct{ Source string }
	CompileGroups      []struct{ Includes []struct{ Path string } }
	Link               struct{ CommandFragments []struct{ Fragment string } }
}

var (
	// benchmarkOption matches a project's switch for its benchmarks, such as FOO_BUILD_BENCHMARKS.
	benchmarkOption = regexp.MustCompile(`(?im)^\s*(?:cmake_dependent_)?option\(\s*(\w*BENCH(?:MARK(?:S|ING)?|ES)?)\s`)
	cmakeProject    = regexp.MustCompile(`(?im)^\s*project\(\s*"?([\w.+-]+)`)
)

// buildCMake builds, in a folder of the side's own, the executables that have benchmarks among their sources.
func buildCMake(ctx context.Context, s *Side, p project) (programs []*program, _ error) {
	if !exists(filepath.Join(p.dir, "CMakeLists.txt")) {
		return nil, errors.New("only CMake projects are built without help; for this one, give the commands:\n" +
			"benchpub check --build 'make bench' -- ./bench --benchmark_min_time=0.05s --benchmark_out={out}")
	}
	folder := filepath.Join(s.home, "build", p.name, "release")
	targets, err := s.configureCMake(ctx, p, folder)
	if err != nil {
		return nil, err
	}
	var names, libraries []string
	for _, target := range targets {
		if err := s.requireOwn(target.inputs()...); err != nil {
			return nil, err
		}
		if len(target.Artifacts) == 0 {
			continue
		}
		file := within(folder, target.Artifacts[0].Path)
		if target.Type == "SHARED_LIBRARY" || target.Type == "MODULE_LIBRARY" {
			libraries = append(libraries, file)
		}
		found := &program{name: target.Name, dir: within(p.dir, target.Paths.Source), command: []string{file}}
		for _, source := range target.Sources {
			if way, _ := relative(s.Root, within(p.dir, source.Path)); slices.Contains(p.sources, way) {
				found.sources = append(found.sources, way)
			}
		}
		if target.Type == "EXECUTABLE" && len(found.sources) > 0 {
			names, programs = append(names, target.Name), append(programs, found)
		}
	}
	if len(programs) == 0 {
		return nil, nil
	}
	if _, err := s.step(ctx, p.dir, "compile", variables{"folder": {folder}, "targets": names}); err != nil {
		return nil, err
	}
	return programs, s.useLibraries(programs, slices.DeleteFunc(libraries, func(file string) bool { return !exists(file) }))
}

// useLibraries counts the side's shared libraries as part of each program, and puts them ahead of installed copies.
func (s *Side) useLibraries(programs []*program, libraries []string) (err error) {
	var folders []string
	for _, library := range libraries {
		folders = append(folders, filepath.Dir(library))
	}
	for _, p := range programs {
		if p.digest, err = digestCode(append(p.command[:1:1], libraries...)...); err != nil {
			return err
		}
		if len(folders) > 0 {
			p.env = []string{s.prepended("LD_LIBRARY_PATH", folders...), s.prepended("DYLD_LIBRARY_PATH", folders...)}
		}
	}
	return nil
}

func within(dir, file string) string {
	if filepath.IsAbs(file) {
		return file
	}
	return filepath.Join(dir, file)
}

// inputs are the sources, folders of headers and libraries that a target is made from.
func (t cmakeTarget) inputs() (files []string) {
	for _, source := range t.Sources {
		files = append(files, source.Path)
	}
	for _, group := range t.CompileGroups {
		for _, include := range group.Includes {
			files = append(files, include.Path)
		}
	}
	for _, part := range t.Link.CommandFragments {
		files = append(files, strings.TrimPrefix(strings.Trim(part.Fragment, `"`), "-L"))
	}
	return files
}

func (s *Side) configureCMake(ctx context.Context, p project, folder string) ([]cmakeTarget, error) {
	api := filepath.Join(folder, ".cmake", "api", "v1")
	query := filepath.Join(api, "query", "codemodel-v2")
	if err := cmp.Or(os.MkdirAll(filepath.Dir(query), 0o755), os.WriteFile(query, nil, 0o644)); err != nil {
		return nil, err
	}
	if runtime.GOOS != "windows" {
		for _, name := range []string{"CFLAGS", "CXXFLAGS"} {
			s.env = append(s.env, name+"="+cFlags()+" "+s.getenv(name))
		}
	}
	options, projects := s.readCMakeLists()
	if _, err := s.step(ctx, p.dir, "configure", variables{"folder": {folder}, "options": options}); err != nil {
		return nil, err
	}
	// find_package notes where it found each package. If that is one of the project's own, it is an installed copy.
	settings, _ := os.ReadFile(filepath.Join(folder, "CMakeCache.txt"))
	for _, name := range projects {
		match := regexp.MustCompile(`(?im)^` + regexp.QuoteMeta(name) + `_DIR:\w+=(.*\S)`).FindSubmatch(settings)
		if match == nil || !filepath.IsAbs(string(match[1])) {
			continue
		}
		if _, isOwn := relative(s.home, string(match[1])); !isOwn {
			return nil, &IsolationError{s, string(match[1])}
		}
	}
	return readCMakeTargets(filepath.Join(api, "reply"))
}

func readCMakeTargets(reply string) (targets []cmakeTarget, _ error) {
	read := func(name string, into any) error {
		text, err := os.ReadFile(filepath.Join(reply, name))
		return cmp.Or(err, json.Unmarshal(text, into, json.MatchCaseInsensitiveNames(true)))
	}
	models, _ := fs.Glob(os.DirFS(reply), "codemodel-v2-*.json")
	if len(models) == 0 {
		return nil, errors.New("CMake did not describe its targets: use version 3.15 or later")
	}
	var model struct {
		Configurations []struct {
			Name    string
			Targets []struct{ JSONFile string }
		}
	}
	if err := read(models[0], &model); err != nil {
		return nil, err
	}
	for _, configuration := range model.Configurations {
		if len(model.Configurations) > 1 && configuration.Name != "Release" {
			continue
		}
		targets = make([]cmakeTarget, len(configuration.Targets))
		for i, target := range configuration.Targets {
			if err := read(target.JSONFile, &targets[i]); err != nil {
				return nil, err
			}
		}
	}
	return targets, nil
}

// readCMakeLists returns the flags that turn the side's benchmarks on, and the names of its projects.
func (s *Side) readCMakeLists() (options, projects []string) {
	for _, file := range s.files() {
		if path.Base(file) != "CMakeLists.txt" && path.Ext(file) != ".cmake" || elsewhere.MatchString(file) {
			continue
		}
		text, _ := os.ReadFile(filepath.Join(s.Root, file))
		for _, match := range benchmarkOption.FindAllStringSubmatch(string(text), -1) {
			if !notForBenchmarks.MatchString(match[1]) {
				options = append(options, "-D"+match[1]+"=ON")
			}
		}
		for _, match := range cmakeProject.FindAllStringSubmatch(string(text), -1) {
			if !strings.EqualFold(match[1], "benchmark") {
				projects = append(projects, match[1])
			}
		}
	}
	return options, projects
}

// notForBenchmarks matches switches that turn benchmarks off, or say where the library comes from.
var notForBenchmarks = regexp.MustCompile(`(?i)(^|_)(NO|SKIP|DISABLE|WITHOUT|SYSTEM|EXTERNAL|BUNDLED|FETCH|DOWNLOAD|INSTALL)_`)

package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"

	"benchpub/internal/checkout"
	"benchpub/internal/shell"
)

// A Side is one version of the code, in a folder of its own. All sides of a workspace have paths of one length.
type Side struct {
	// Commit is empty for the working tree.
	Commit string
	// Root holds the side's files.
	Root string

	workspace *Workspace
	// home holds Root, and beside it what is built from it.
	home    string
	env     []string
	digests map[string]string

	built    bool
	buildErr error
	version  string
	programs []*program
	// released names those of the project's own packages of which its benchmarks use a published version.
	released []string
	// verified are the files that its programs have loaded and may load.
	verified map[string]bool
}

// A program runs benchmarks: a test binary, a class path, or a project's interpreter.
type program struct {
	// name is the same on every side.
	name string
	// dir is the folder to run it in, and command what {program} stands for.
	dir     string
	command []string
	env     []string
	// digest covers all the code that it runs, and is empty if nothing short of the whole tree does.
	digest string
	// hasClock says that it was built with the clock of drivers/gotesting.
	hasClock bool
	// sources may define its benchmarks. They are paths from the side's root.
	sources []string

	listing *listing
}

// A project is a folder that a build tool works in.
type project struct {
	// name is its path from the side's root, and dir its full one.
	name, dir string
	sources   []string
}

// A tool builds one project of a side, and checks that it took no code from another version.
type tool func(ctx context.Context, s *Side, p project) ([]*program, error)

func tools() map[string]tool {
	return map[string]tool{
		"command": buildCommand, "go": buildGo, "python": buildPython, "cargo": buildCargo,
		"node": buildNode, "jvm": buildJVM, "cmake": buildCMake,
	}
}

// Checkout returns the side of a commit, or of the working tree with its uncommitted changes if ref is empty.
// Each is copied once.
func (w *Workspace) Checkout(ctx context.Context, ref string) (_ *Side, err error) {
	var commit string
	if ref != "" {
		if commit, err = (checkout.Git{Dir: w.top}).Commit(ctx, ref); err != nil {
			return nil, err
		}
	}
	for _, s := range w.sides {
		if s.Commit == commit {
			return s, nil
		}
	}
	home := filepath.Join(w.temp, fmt.Sprintf("%04d", len(w.sides)))
	s := &Side{Commit: commit, Root: filepath.Join(home, "src", filepath.Base(w.top)), workspace: w, home: home}
	if commit == "" {
		err = s.copyWorkingTree()
	} else {
		err = export(ctx, w.top, commit, s.Root)
	}
	if err == nil {
		err = cmp.Or(os.MkdirAll(s.dir(), 0o755), s.index(), s.share())
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("copy %s: %w", s, err), os.RemoveAll(home))
	}
	s.env = s.isolatedEnv()
	w.sides = append(w.sides, s)
	return s, nil
}

func (s *Side) String() string {
	if s.Commit == "" {
		return "the working tree"
	}
	return fmt.Sprintf("commit %.10s", s.Commit)
}

// dir is the side's counterpart of the folder that the user is in.
func (s *Side) dir() string { return filepath.Join(s.Root, s.workspace.prefix) }

// A BuildError says that a side's code does not build, or that its benchmarks do not load.
type BuildError struct {
	Side *Side
	Err  error
}

func (e *BuildError) Error() string {
	message := fmt.Sprintf("build %s: %v", e.Side, e.Err)
	if len(e.Side.workspace.ignored) == 0 || errors.As(e.Err, new(missingToolError)) {
		return message
	}
	return message + "\nThe sides are copies without the files that git ignores: --build CMD makes such files, and --share PATH lends them."
}

func (e *BuildError) Unwrap() error { return e.Err }

// A missingToolError says what to install. No file of the project would help.
type missingToolError string

func (e missingToolError) Error() string { return string(e) }

// Build builds the side, unless that was done. Its error is a *BuildError, or the context's.
func (s *Side) Build(ctx context.Context) error {
	if s.built {
		return s.buildErr
	}
	s.workspace.say("building %s", s)
	err := s.build(ctx)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	s.built = true
	if err != nil {
		s.buildErr = &BuildError{s, err}
	}
	return s.buildErr
}

func (s *Side) build(ctx context.Context) error {
	w := s.workspace
	s.programs, s.verified = nil, map[string]bool{}
	if w.top != "" {
		if err := cmp.Or(s.addRepository(ctx), s.isolateRuntimes(ctx)); err != nil {
			return err
		}
	}
	if err := s.runUserBuild(ctx); err != nil {
		return err
	}
	for _, p := range s.projects() {
		programs, err := tools()[w.harness.Build.Tool](ctx, s, p)
		if err != nil {
			return err
		}
		s.programs = append(s.programs, programs...)
	}
	s.version = s.toolchainVersion(ctx)
	return nil
}

// isolateRuntimes keeps the tools that share state between checkouts to the side's code. A command may use any of them.
func (s *Side) isolateRuntimes(ctx context.Context) error {
	switch s.workspace.harness.Build.Tool {
	case "python":
		return s.isolatePython()
	case "node":
		return s.isolateNode(ctx)
	case "command":
		if exists(filepath.Join(s.Root, "Cargo.toml")) || os.Getenv("CARGO_TARGET_DIR") != "" {
			target := filepath.Join(s.Root, "target")
			s.env = append(s.env, "CARGO_TARGET_DIR="+target, "CARGO_BUILD_BUILD_DIR="+target)
		}
		return cmp.Or(s.isolatePython(), s.isolateNode(ctx))
	}
	return nil
}

func (s *Side) runUserBuild(ctx context.Context) error {
	w := s.workspace
	if w.options.Build == "" {
		return nil
	}
	_, err := s.capture(ctx, s.dir(), shell.Command(s.redirectText(w.options.Build)))
	return err
}

// projects lists the folders to build in. With a command or packages, that is the one that the user is in.
func (s *Side) projects() []project {
	w := s.workspace
	if len(w.options.Command) > 0 || len(w.options.Packages) > 0 {
		return []project{{name: path.Clean(w.prefix), dir: s.dir()}}
	}
	sources := map[string][]string{}
	for _, file := range w.harness.Detect.benchmarkFiles(s.Root, w.prefix, s.files()) {
		name := w.harness.Detect.project(s.Root, w.prefix, file)
		sources[name] = append(sources[name], file)
	}
	var projects []project
	for _, name := range slices.Sorted(maps.Keys(sources)) {
		projects = append(projects, project{name, filepath.Join(s.Root, name), sources[name]})
	}
	return projects
}

var versionNumber = regexp.MustCompile(`\d+(\.\d+)+`)

func (s *Side) toolchainVersion(ctx context.Context) string {
	command := s.workspace.harness.Version
	if len(command) == 0 || len(s.programs) == 0 {
		return ""
	}
	p := s.programs[0]
	text, _ := s.capture(ctx, p.dir, s.variables(variables{"program": p.command}).expand(command))
	return versionNumber.FindString(text)
}

// variables adds to a command's own those that every command has.
func (s *Side) variables(own variables) variables {
	w := s.workspace
	all := variables{
		"home": {s.home}, "drivers": {filepath.Join(w.temp, "drivers")},
		"flags": w.options.BuildFlags, "cpu": {strconv.Itoa(w.options.CPU)},
	}
	maps.Copy(all, own)
	return all
}

// step runs one of the harness's build steps, and returns what it printed.
func (s *Side) step(ctx context.Context, dir, name string, own variables) (string, error) {
	return s.capture(ctx, dir, s.variables(own).expand(s.workspace.harness.Build.Steps[name]))
}

func (s *Side) program(name string) *program {
	for _, p := range s.programs {
		if p.name == name {
			return p
		}
	}
	return nil
}

func buildCommand(_ context.Context, _ *Side, p project) ([]*program, error) {
	return []*program{{name: p.name, dir: p.dir}}, nil
}

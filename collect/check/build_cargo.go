package check

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"benchpub/internal/cache"
)

var (
	cargoPackageName = regexp.MustCompile(`(?m)^\[package\][^\[]*?^name\s*=\s*["']([\w-]+)`)
	cargoPackageID   = regexp.MustCompile(`#([\w-]+)@`)
)

type cargoTarget struct {
	Name     string   `json:"name"`
	Kind     []string `json:"kind"`
	Source   string   `json:"src_path"`
	Features []string `json:"required-features"`
}

// cargoArtifact is Cargo's report on one thing that it built or found up to date.
type cargoArtifact struct {
	Reason     string      `json:"reason"`
	Package    string      `json:"package_id"`
	Manifest   string      `json:"manifest_path"`
	Target     cargoTarget `json:"target"`
	Executable string      `json:"executable"`
	Fresh      bool        `json:"fresh"`
}

// buildCargo builds a package's benchmarks into a target folder of the side's own. In a shared one Cargo would take one
// side's build for the other's, since it tells them apart only by the times of their files.
func buildCargo(ctx context.Context, s *Side, p project) (programs []*program, _ error) {
	name, targets, err := s.cargoTargets(ctx, p)
	if err != nil || len(targets) == 0 {
		return nil, err
	}
	seeded, err := s.seedTarget(ctx)
	if err != nil {
		return nil, err
	}
	if err := s.alignRust(); err != nil {
		return nil, err
	}
	events, err := s.step(ctx, p.dir, "compile", variables{"targets": targets})
	if err != nil {
		return nil, err
	}
	builtDependency, own := false, s.declared("Cargo.toml", cargoPackageName)
	for line := range strings.Lines(events) {
		var artifact cargoArtifact
		if json.Unmarshal([]byte(line), &artifact) != nil || artifact.Reason != "compiler-artifact" {
			continue // Macros may print too.
		}
		if !strings.Contains(artifact.Package, "path+file:") {
			builtDependency = builtDependency || !artifact.Fresh
			match := cargoPackageID.FindStringSubmatch(artifact.Package)
			if match != nil && slices.Contains(own, match[1]) && match[1] != name {
				s.released = append(s.released, match[1])
			}
			continue
		}
		if err := s.checkArtifact(artifact, seeded); err != nil {
			return nil, err
		}
		if !slices.Contains(artifact.Target.Kind, "bench") {
			continue
		}
		source, _ := relative(s.Root, artifact.Target.Source)
		found := &program{
			name: name + "/" + artifact.Target.Name, dir: p.dir, command: []string{artifact.Executable},
			env: []string{"CARGO_MANIFEST_DIR=" + p.dir}, sources: []string{source},
		}
		if found.digest, err = digestCode(artifact.Executable); err != nil {
			return nil, err
		}
		programs = append(programs, found)
	}
	s.workspace.buildCache = s.target()
	if builtDependency {
		s.keepTarget(ctx)
	}
	return programs, nil
}

// alignRust starts every function of the project on a cache line, for the reason given at goAlignment.
func (s *Side) alignRust() error {
	const variable = "RUSTC_WORKSPACE_WRAPPER"
	if runtime.GOOS == "windows" || s.getenv(variable) != "" {
		return nil
	}
	script := filepath.Join(s.workspace.temp, "drivers", "rust", "align.sh")
	s.env = append(s.env, variable+"="+script)
	return os.Chmod(script, 0o755)
}

// cargoTargets returns the package's name, and the flags that select its benchmarks with the features that they need.
func (s *Side) cargoTargets(ctx context.Context, p project) (name string, flags []string, _ error) {
	text, err := s.step(ctx, p.dir, "metadata", nil)
	if err != nil {
		return "", nil, err
	}
	var metadata struct {
		Packages []struct {
			ID      string        `json:"id"`
			Name    string        `json:"name"`
			Targets []cargoTarget `json:"targets"`
		} `json:"packages"`
	}
	if err := json.Unmarshal([]byte(text), &metadata); err != nil {
		return "", nil, err
	}
	for _, pkg := range metadata.Packages {
		for _, target := range pkg.Targets {
			source, _ := relative(s.Root, target.Source)
			if !slices.Contains(target.Kind, "bench") || !slices.Contains(p.sources, source) {
				continue
			}
			if name == "" {
				name, flags = pkg.Name, []string{"--package=" + cargoSpec(pkg.ID, pkg.Name)}
			}
			flags = append(flags, "--bench="+target.Name)
			for _, feature := range target.Features {
				flags = append(flags, "--features="+feature)
			}
		}
	}
	return name, flags, nil
}

// cargoSpec selects a package. Its name is ambiguous when criterion depends on a release of it, but before Cargo 1.77
// its id is no specification.
func cargoSpec(id, name string) string {
	if strings.HasPrefix(id, "path+") {
		return id
	}
	return name
}

// checkArtifact refuses a crate from the checkout, and one of the side's own that Cargo took from a seeded target folder.
func (s *Side) checkArtifact(artifact cargoArtifact, seeded bool) error {
	source := artifact.Target.Source
	_, isOwn := relative(s.Root, source)
	s.verified[source] = s.verified[source] || !artifact.Fresh
	if isOwn && seeded && !s.verified[source] {
		return &IsolationError{s, "an earlier build of " + artifact.Target.Name}
	}
	return s.requireOwn(artifact.Manifest, source)
}

func (s *Side) target() string { return filepath.Join(s.home, "target") }

// keptTarget is where the dependencies that were built for this checkout stay from one check to the next.
func (w *Workspace) keptTarget() (string, error) {
	return cache.Dir("check", fmt.Sprintf("target-%.8x", sha256.Sum256([]byte(w.top))))
}

// seedTarget starts the side's target folder as a copy of another's, so that dependencies are built once, and then
// makes the side's sources newer than anything in it. It reports whether the folder began as a copy.
func (s *Side) seedTarget(ctx context.Context) (bool, error) {
	w, mark := s.workspace, filepath.Join(s.home, "seeded")
	if exists(s.target()) {
		return exists(mark), nil
	}
	kept, err := w.keptTarget()
	if err != nil {
		return false, err
	}
	unlock, err := cache.Lock(ctx, kept, w.options.Log)
	if err != nil {
		return false, err
	}
	defer unlock()
	usersTarget := cmp.Or(os.Getenv("CARGO_TARGET_DIR"), filepath.Join(w.top, "target"))
	for _, source := range []string{w.buildCache, kept, usersTarget} {
		if source == "" || !exists(filepath.Join(source, "release")) {
			continue
		}
		if err := copyBuild(filepath.Join(source, "release"), filepath.Join(s.target(), "release")); err != nil {
			return false, err
		}
		return true, cmp.Or(os.WriteFile(mark, nil, 0o644), s.touch())
	}
	return false, nil
}

// keepTarget saves the side's build for later checks. Failing that only costs them time.
func (s *Side) keepTarget(ctx context.Context) {
	kept, err := s.workspace.keptTarget()
	if err != nil {
		return
	}
	unlock, err := cache.Lock(ctx, kept, s.workspace.options.Log)
	if err != nil {
		return
	}
	defer unlock()
	partial := kept + ".partial"
	defer os.RemoveAll(partial)
	if copyBuild(filepath.Join(s.target(), "release"), filepath.Join(partial, "release")) == nil && os.RemoveAll(kept) == nil {
		_ = os.Rename(partial, kept)
	}
}

// copyBuild copies a folder with the times of its files, by which a build tool knows what is up to date.
func copyBuild(from, to string) error {
	return fs.WalkDir(os.DirFS(from), ".", func(file string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		copied := filepath.Join(to, file)
		return cmp.Or(copyFile(filepath.Join(from, file), copied), os.Chtimes(copied, time.Time{}, info.ModTime()))
	})
}

func (s *Side) touch() error {
	now := time.Now()
	return filepath.WalkDir(s.Root, func(file string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		return os.Chtimes(file, now, now)
	})
}

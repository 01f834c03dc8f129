package check

import (
	"bytes"
	"context"
	"errors"
	"go/version"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/sync/errgroup"
)

// buildGo makes a test binary of each package that has benchmarks.
func buildGo(ctx context.Context, s *Side, p project) ([]*program, error) {
	programs, err := s.goPackages(ctx, p)
	if err != nil || len(programs) == 0 {
		return nil, err
	}
	settings, err := s.goSettings(ctx, p)
	if err != nil {
		return nil, err
	}
	clock, err := s.goClock(settings)
	if err != nil {
		return nil, err
	}
	builds, buildCtx := errgroup.WithContext(ctx)
	builds.SetLimit(runtime.GOMAXPROCS(0))
	var names []string
	for _, pkg := range programs {
		names = append(names, pkg.name)
		pkg.command = []string{filepath.Join(s.home, "bin", pkg.name, "bench.test.exe")}
		pkg.hasClock = clock != nil
		builds.Go(func() (err error) {
			own := variables{"package": {pkg.name}, "program": pkg.command, "alignment": settings.alignment(), "clock": clock}
			if _, err := s.step(buildCtx, p.dir, "compile", own); err != nil {
				return err
			}
			pkg.digest, err = digestFiles(pkg.command[0])
			return err
		})
	}
	if err := builds.Wait(); err != nil {
		return nil, err
	}
	return programs, s.checkGoSources(ctx, p, names)
}

var goModuleName = regexp.MustCompile(`(?m)^module\s+"?([^\s"]+)`)

// checkGoSources looks at where each package that was linked came from.
func (s *Side) checkGoSources(ctx context.Context, p project, packages []string) error {
	sources, err := s.step(ctx, p.dir, "sources", variables{"packages": packages})
	if err != nil {
		return err
	}
	own := s.declared("go.mod", goModuleName)
	for line := range strings.SplitSeq(sources, "\n") {
		folder, downloaded, _ := strings.Cut(line, "\t")
		if slices.Contains(own, downloaded) {
			s.released = append(s.released, downloaded)
		}
		if err := s.requireOwn(folder); err != nil {
			return err
		}
	}
	return nil
}

// goSettings are the values of go env that the build depends on.
type goSettings struct {
	Version  string `json:"GOVERSION"`
	Flags    string `json:"GOFLAGS"`
	Root     string `json:"GOROOT"`
	ModCache string `json:"GOMODCACHE"`
}

func (s *Side) goSettings(ctx context.Context, p project) (settings goSettings, _ error) {
	text, err := s.step(ctx, p.dir, "settings", nil)
	if err != nil {
		return settings, err
	}
	err = json.Unmarshal([]byte(text), &settings)
	return settings, err
}

func (g goSettings) isBefore(release string) bool {
	return version.Compare("go"+versionNumber.FindString(g.Version), release) < 0
}

// alignment returns the flag that starts every function on a cache line, unless it would replace the user's own linker
// flags. Without it a change to one function shifts the loops of others across lines, which can cost a tight one 60%.
func (g goSettings) alignment() []string {
	if g.isBefore("go1.25") || strings.Contains(g.Flags, "-ldflags") {
		return nil
	}
	return []string{"-ldflags=-funcalign=64"}
}

func (s *Side) goPackages(ctx context.Context, p project) (programs []*program, _ error) {
	dir, patterns := p.dir, s.workspace.options.Packages
	if len(patterns) == 0 {
		patterns = []string{"./..."}
	}
	if _, inside := relative(p.dir, s.dir()); inside {
		dir = s.dir()
	}
	if s.Commit != "" { // A package that a commit lacks is new, and no error.
		patterns = append([]string{"-e"}, patterns...)
	}
	listing, err := s.step(ctx, dir, "packages", variables{"packages": patterns})
	if err != nil {
		return nil, err
	}
	for decoder := jsontext.NewDecoder(strings.NewReader(listing)); decoder.PeekKind() == '{'; {
		var pkg struct {
			ImportPath, Dir           string
			TestGoFiles, XTestGoFiles []string
		}
		if err := json.UnmarshalDecode(decoder, &pkg); err != nil {
			return nil, err
		}
		if pkg.ImportPath == "command-line-arguments" {
			return nil, errors.New("name packages, such as ./..., not files")
		}
		found := &program{name: pkg.ImportPath, dir: pkg.Dir}
		for _, name := range slices.Concat(pkg.TestGoFiles, pkg.XTestGoFiles) {
			full := filepath.Join(pkg.Dir, name)
			if text, _ := os.ReadFile(full); bytes.Contains(text, []byte("func Benchmark")) {
				file, _ := relative(s.Root, full)
				found.sources = append(found.sources, file)
			}
		}
		if len(found.sources) > 0 {
			programs = append(programs, found)
		}
	}
	return programs, nil
}

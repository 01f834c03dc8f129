package check

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
)

// A hook has a file of Go's standard library call a driver. It adds no line, so that stack traces stay true.
type hook struct {
	file, pattern, replacement string
	// places is how many it matches in every Go that it is known to suit.
	places int
}

var clockHooks = []hook{
	{"testing/benchmark.go", `^(\s+)(b\.start = .+)$`, "${1}BenchpubStart(); $2; time.BenchpubWasRead()", 2},
	{"testing/benchmark.go", `^(\s+b\.duration \+= )(.+\(b\.start\))$`, "${1}BenchpubStop(time.BenchpubWasRead(), $2); defer BenchpubResume()", 1},
	{"time/time.go", `^func (Now|Since|Until)\(.*\{$`, "$0 BenchpubNoteRead();", 3},
	{"time/sleep.go", `^func when\(.*\{$`, "$0 BenchpubNoteRead();", 1},
}

// clockDrivers are the files that the hooks call, by the name that they get in the library.
var clockDrivers = map[string]string{"testing/benchpub_linux.go": "gotesting/clock_linux.go", "time/benchpub.go": "gotime/read.go"}

// goClock returns the flag that compiles the drivers' clock into the standard library, or none where that cannot be done.
// Go refuses an overlay within its module cache, where it keeps downloaded toolchains, and takes only one.
func (s *Side) goClock(settings goSettings) ([]string, error) {
	w := s.workspace
	isAlone := w.top == ""
	_, isDownloaded := relative(settings.ModCache, settings.Root)
	hasOverlay := slices.ContainsFunc(append([]string{settings.Flags}, w.options.BuildFlags...), func(flags string) bool {
		return strings.Contains(flags, "-overlay")
	})
	if runtime.GOOS != "linux" || isAlone || settings.isBefore("go1.21") || isDownloaded || hasOverlay {
		return nil, nil
	}
	library := filepath.Join(settings.Root, "src")
	hooked := applyHooks(library, clockHooks)
	if hooked == nil {
		return nil, nil
	}
	replace := map[string]string{}
	for name, driver := range clockDrivers {
		replace[filepath.Join(library, name)] = filepath.Join(w.temp, "drivers", driver)
	}
	for name, text := range hooked {
		file := filepath.Join(s.home, strings.ReplaceAll(name, "/", "-"))
		if err := os.WriteFile(file, text, 0o644); err != nil {
			return nil, err
		}
		replace[filepath.Join(library, name)] = file
	}
	file := filepath.Join(s.home, "overlay.json")
	overlay, err := json.Marshal(map[string]any{"Replace": replace})
	return []string{"-overlay=" + file}, cmp.Or(err, os.WriteFile(file, overlay, 0o644))
}

// applyHooks returns the changed files by name, or nil for a library that some hook does not suit.
func applyHooks(library string, hooks []hook) map[string][]byte {
	files := map[string][]byte{}
	for _, h := range hooks {
		if files[h.file] == nil {
			files[h.file], _ = os.ReadFile(filepath.Join(library, h.file))
		}
		pattern := regexp.MustCompile("(?m)" + h.pattern)
		if len(pattern.FindAll(files[h.file], -1)) != h.places {
			return nil
		}
		files[h.file] = pattern.ReplaceAll(files[h.file], []byte(h.replacement))
	}
	return files
}

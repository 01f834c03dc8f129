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

// The statements with which Go's testing package starts and stops a benchmark's timer.
var (
	timerStart = regexp.MustCompile(`(?m)^(\s+)(b\.start = .+)$`)
	timerStop  = regexp.MustCompile(`(?m)^(\s+b\.duration \+= )(.+\(b\.start\))$`)
)

// goClock returns the flag that compiles the clock of drivers/go into package testing, or none where that cannot be done.
// Go refuses an overlay within its module cache, where it keeps downloaded toolchains, and takes only one.
func (s *Side) goClock(settings goSettings) ([]string, error) {
	w := s.workspace
	_, isDownloaded := relative(settings.ModCache, settings.Root)
	hasOverlay := slices.ContainsFunc(append([]string{settings.Flags}, w.options.BuildFlags...), func(flags string) bool {
		return strings.Contains(flags, "-overlay")
	})
	if runtime.GOOS != "linux" || w.top == "" || isDownloaded || hasOverlay {
		return nil, nil
	}
	folder := filepath.Join(settings.Root, "src", "testing")
	source, err := os.ReadFile(filepath.Join(folder, "benchmark.go"))
	if err != nil {
		return nil, err
	}
	hooked, isKnown := hookTimer(source)
	if !isKnown {
		return nil, nil
	}
	hookedFile, overlayFile := filepath.Join(s.home, "benchmark.go"), filepath.Join(s.home, "overlay.json")
	overlay, err := json.Marshal(map[string]map[string]string{"Replace": {
		filepath.Join(folder, "benchmark.go"):      hookedFile,
		filepath.Join(folder, "benchpub_linux.go"): filepath.Join(w.temp, "drivers", "go", "clock_linux.go"),
	}})
	err = cmp.Or(err, os.WriteFile(hookedFile, hooked, 0o644), os.WriteFile(overlayFile, overlay, 0o644))
	return []string{"-overlay=" + overlayFile}, err
}

// hookTimer has the timer call the clock, on the same lines so that stack traces stay true.
// It knows a timer that starts in StartTimer and ResetTimer, and stops in StopTimer.
func hookTimer(source []byte) (hooked []byte, isKnown bool) {
	isKnown = len(timerStart.FindAll(source, -1)) == 2 && len(timerStop.FindAll(source, -1)) == 1
	hooked = timerStart.ReplaceAll(source, []byte("${1}BenchpubStart(); $2"))
	return timerStop.ReplaceAll(hooked, []byte("${1}BenchpubStop($2); defer BenchpubResume()")), isKnown
}

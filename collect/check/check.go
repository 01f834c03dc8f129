// Package check measures two versions of a project against each other through the project's own benchmark harness.
//
// A Workspace holds copies of the project, its Sides. Each is built once, and any two make a Plan. What differs between
// harnesses is data, in the harnesses folder; what differs between build tools is a function, in the build_ files.
package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"benchpub/internal/checkout"
	"benchpub/internal/process"
)

// Options say how to build and run a project's benchmarks.
type Options struct {
	// Dir is the folder whose benchmarks are measured.
	Dir string
	// Harness is one of Harnesses. Without it or a Command, the project's files tell.
	Harness string
	// Command prints results in any format, or writes them to {out}.
	Command []string
	// Build is a shell line that runs on each side before the harness's own build.
	Build string
	// BuildFlags go to the harness's build tool, and Packages to Go's.
	BuildFlags, Packages []string
	// Share names files and folders that git ignores and both sides need.
	Share []string
	// Bench is a regular expression that selects benchmarks; empty selects all.
	Bench string
	// BenchTime is the time for one benchmark in one round, or a count such as 500x; empty is the harness's own.
	BenchTime string
	// CPU is Go's GOMAXPROCS; zero is every core.
	CPU int
	// Timeout bounds each process that runs benchmarks.
	Timeout time.Duration
	// Directions is the configuration's table of that name.
	Directions map[string]string
	// Results is the folder of stored runs, which is no part of the code.
	Results string
	Log     io.Writer
}

// A Workspace is a temporary folder of sides. The user's checkout is only read.
type Workspace struct {
	// options are the given ones with their defaults filled in.
	given, options Options
	harness        *Harness
	filter         *regexp.Regexp
	// A round gives each benchmark roundTime, or roundCount iterations where that is set.
	roundTime  time.Duration
	roundCount int

	// top is the checkout's root, and prefix leads from there to Options.Dir, with slashes.
	top, prefix string
	// listed are the working tree's files, and ignored what git leaves out of it; a folder ends in a slash.
	listed, ignored []string

	temp       string
	removeTemp func()
	group      *process.Group
	sides      []*Side
	// buildCache is the build folder of the side that was built last.
	buildCache string
}

// Open finds the harness of the project in a git checkout. Close the workspace when its sides are no longer needed.
func Open(ctx context.Context, options Options) (*Workspace, error) {
	git := checkout.Git{Dir: options.Dir}
	top, err := git.Top(ctx)
	if err != nil {
		return nil, fmt.Errorf("two versions of a project are compared through git, so run this in a checkout: %w", err)
	}
	prefix, err := git.Run(ctx, "rev-parse", "--show-prefix")
	if err != nil {
		return nil, err
	}
	w := &Workspace{options: options, top: filepath.Clean(top), prefix: prefix}
	if err := w.listWorkingTree(ctx); err != nil {
		return nil, err
	}
	return w, w.start()
}

// OpenInPlace returns a workspace whose one side is Options.Dir itself, for measuring with no base. It needs no git.
func OpenInPlace(options Options) (*Workspace, *Side, error) {
	dir, err := filepath.Abs(options.Dir)
	if err != nil {
		return nil, nil, err
	}
	w := &Workspace{options: options}
	if err := w.start(); err != nil {
		return nil, nil, err
	}
	return w, &Side{Root: dir, workspace: w, home: w.temp, env: os.Environ()}, nil
}

func (w *Workspace) start() (err error) {
	w.given = w.options
	w.options.CPU = cmp.Or(w.options.CPU, runtime.GOMAXPROCS(0))
	w.options.Log = cmp.Or(w.options.Log, io.Discard)
	if w.harness, err = w.chooseHarness(); err != nil {
		return err
	}
	if err := w.readOptions(); err != nil {
		return err
	}
	w.removeTemp = func() {}
	if w.group, err = process.NewGroup(); err != nil {
		return err
	}
	if err := w.makeTemp(); err != nil {
		w.Close()
		return err
	}
	return nil
}

func (w *Workspace) makeTemp() error {
	temp, remove, err := process.TempDir("benchpub-check-")
	if err != nil {
		return err
	}
	w.removeTemp = remove
	// Tools report real paths, and on macOS the temporary folder is behind a link.
	if w.temp, err = filepath.EvalSymlinks(temp); err != nil {
		return err
	}
	return os.CopyFS(filepath.Join(w.temp, "drivers"), drivers())
}

func (w *Workspace) readOptions() (err error) {
	o := w.options
	if w.filter, err = regexp.Compile(o.Bench); err != nil {
		return fmt.Errorf("--bench %q is not a regular expression; . matches every benchmark", o.Bench)
	}
	if o.CPU < 0 || o.Timeout < 0 {
		return errors.New("--cpu and --timeout cannot be negative")
	}
	for _, pattern := range o.Packages {
		if strings.HasPrefix(pattern, "-") {
			return fmt.Errorf("%s is not a package; pass flags to the compiler with --build-flag", pattern)
		}
	}
	if len(o.Command) > 0 {
		if o.BenchTime != "" || len(o.BuildFlags) > 0 {
			return errors.New("--benchtime and --build-flag do not apply to a COMMAND: give it, or --build, such flags directly")
		}
		return nil
	}
	w.options.BenchTime = cmp.Or(o.BenchTime, w.harness.BenchTime)
	if count, isCount := strings.CutSuffix(w.options.BenchTime, "x"); isCount {
		w.roundCount, _ = strconv.Atoi(count)
	} else {
		w.roundTime, _ = time.ParseDuration(w.options.BenchTime)
	}
	if w.roundTime <= 0 && w.roundCount <= 0 {
		return fmt.Errorf("--benchtime %q: give a time such as 100ms, or a count such as 500x", o.BenchTime)
	}
	if w.roundCount > 0 && !slices.ContainsFunc(w.harness.Run, Invocation.counts) {
		return fmt.Errorf("--benchtime %s: %s takes no count, so give a time such as 100ms", o.BenchTime, w.harness.Title)
	}
	return nil
}

// Close ends whatever the sides left running, and removes them.
func (w *Workspace) Close() {
	w.group.Close()
	w.removeTemp()
}

func (w *Workspace) say(format string, args ...any) { fmt.Fprintf(w.options.Log, format+"\n", args...) }

package check

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"benchpub/internal/checkout"
	"benchpub/internal/shell"
)

// elsewhere matches the folders that hold other projects' code, whose benchmarks are not this project's.
var elsewhere = regexp.MustCompile(`(^|/)(vendor|(third|3rd)[_-]?party|extern(al)?|_?deps|node_modules|testdata|\.[^/]+)/`)

// Detect returns the harnesses that the benchmarks in a folder of a git checkout are written for.
func Detect(ctx context.Context, dir string) ([]*Harness, error) {
	files, err := listFiles(ctx, dir)
	if err != nil {
		return nil, err
	}
	return detect(dir, "", files)
}

func detect(root, prefix string, files []string) (found []*Harness, _ error) {
	for _, name := range Harnesses() {
		h, err := loadHarness(name)
		if err != nil {
			return nil, err
		}
		if len(h.Detect.benchmarkFiles(root, prefix, files)) > 0 {
			found = append(found, h)
		}
	}
	return found, nil
}

func (w *Workspace) chooseHarness() (*Harness, error) {
	o := w.options
	switch {
	case len(o.Command) > 0 && o.Harness != "":
		return nil, errors.New("give --harness or a COMMAND, not both")
	case len(o.Command) > 0:
		return commandHarness(o.Command), nil
	case o.Harness != "":
		return loadHarness(o.Harness)
	}
	found, err := detect(w.top, w.prefix, w.listed)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, h := range found {
		names = append(names, h.Name)
	}
	switch len(found) {
	case 0:
		return nil, fmt.Errorf("found no benchmarks here for any of %s.\nFor another harness, name its command: "+
			"benchpub check --build 'make bench' -- ./bench --json {out}", strings.Join(Harnesses(), ", "))
	case 1:
		return found[0], nil
	}
	return nil, fmt.Errorf("this project has benchmarks for %s: check each in turn, as with --harness %s",
		strings.Join(names, " and "), names[0])
}

// isShellLine reports whether a command is one quoted line, rather than a program's name that has a space.
func isShellLine(command []string) bool {
	return len(command) == 1 && strings.ContainsAny(command[0], " \t\n") && !exists(command[0])
}

// commandHarness runs the user's command, which measures all its benchmarks every time.
func commandHarness(command []string) *Harness {
	if isShellLine(command) {
		command = shell.Command(command[0])
	}
	return &Harness{
		Name: "command", Title: "the command", Engine: "command", Batch: math.MaxInt, SecondsEach: 10,
		Build: Building{Tool: "command"}, Run: []Invocation{{Command: command}},
	}
}

// benchmarkFiles picks from a tree's files those under prefix that define benchmarks.
func (d Detection) benchmarkFiles(root, prefix string, files []string) (found []string) {
	for _, file := range files {
		below, isBelow := strings.CutPrefix(file, prefix)
		if !isBelow || !matches(d.Files, file) || elsewhere.MatchString(below) {
			continue
		}
		text, err := os.ReadFile(filepath.Join(root, file))
		if err == nil && d.Contains.Match(text) {
			found = append(found, file)
		}
	}
	return found
}

// project returns the folder to build a benchmark's file in, or prefix if no file marks one.
func (d Detection) project(root, prefix, file string) string {
	found := path.Clean(prefix)
	for dir := file; dir != "."; {
		dir = path.Dir(dir)
		if !slices.ContainsFunc(d.Projects, func(name string) bool { return exists(filepath.Join(root, dir, name)) }) {
			continue
		}
		found = dir
		if !d.Outermost {
			break
		}
	}
	return found
}

// DefaultBase returns the branch that the checkout in dir is headed for: a pull request's target, or the main branch.
func DefaultBase(ctx context.Context, dir string, getenv func(string) string) (string, error) {
	git := checkout.Git{Dir: dir}
	for _, name := range []string{"GITHUB_BASE_REF", "CI_MERGE_REQUEST_TARGET_BRANCH_NAME"} {
		if branch := getenv(name); branch != "" {
			return nearer(ctx, git, branch), nil
		}
	}
	remoteDefault, _ := git.Run(ctx, "symbolic-ref", "--quiet", "refs/remotes/origin/HEAD")
	remoteDefault = strings.TrimPrefix(remoteDefault, "refs/remotes/origin/")
	candidates := []string{remoteDefault, getenv("CI_DEFAULT_BRANCH"), "main", "master", "trunk", "develop"}
	for _, branch := range candidates {
		if _, err := git.Commit(ctx, branch); branch != "" && err == nil {
			return nearer(ctx, git, branch), nil
		}
	}
	return "", errors.New("cannot tell which branch this one is headed for: name it with --base " +
		"(in GitHub Actions, check out with fetch-depth: 0)")
}

// nearer picks a branch or its copy on origin, whichever HEAD left later: either may be out of date. On the branch
// itself it picks origin's, so that commits which are not pushed yet are checked.
func nearer(ctx context.Context, git checkout.Git, branch string) string {
	remote := "origin/" + branch
	remoteBase, err := git.MergeBase(ctx, remote)
	if err != nil {
		return branch
	}
	current, _ := git.Run(ctx, "symbolic-ref", "--quiet", "--short", "HEAD")
	localBase, err := git.MergeBase(ctx, branch)
	if err != nil || current == branch {
		return remote
	}
	if _, err := git.Run(ctx, "merge-base", "--is-ancestor", localBase, remoteBase); err == nil {
		return remote
	}
	return branch
}

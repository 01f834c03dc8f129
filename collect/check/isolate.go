package check

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// dependencyFolder matches the paths under which package managers keep other people's code.
var dependencyFolder = regexp.MustCompile(`(^|/)(node_modules|(site|dist)-packages|registry/src|git/checkouts|pkg/mod|\.m2|\.gradle)(/|$)`)

func isDependency(file string) bool { return dependencyFolder.MatchString(filepath.ToSlash(file)) }

// dropped are variables that would make the sides share what they build, or work on the user's repository.
var dropped = []string{"CARGO_TARGET_DIR", "CARGO_BUILD_TARGET_DIR", "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "OLDPWD"}

// isolatedEnv is our environment, with every path into the checkout's code leading to the side's.
func (s *Side) isolatedEnv() (env []string) {
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		if slices.Contains(dropped, name) {
			continue
		}
		paths := strings.Split(value, string(filepath.ListSeparator))
		for i, file := range paths {
			// Of the checkout's ignored folders, a search path may hold what a build made; a cache stays where it is.
			isSearchPath := strings.HasSuffix(name, "PATH") && name != "GOPATH"
			if own := s.redirect(file); isSearchPath || exists(own) {
				paths[i] = own
			}
		}
		env = append(env, name+"="+strings.Join(paths, string(filepath.ListSeparator)))
	}
	return env
}

// redirect turns a path into the checkout into the side's counterpart. Other paths, and those of installed
// dependencies, stay as they are.
func (s *Side) redirect(file string) string {
	way, inside := s.workspace.ownCode(file)
	if !inside {
		return file
	}
	return filepath.Join(s.Root, way)
}

// redirectText redirects the paths within a command line or one of its words.
func (s *Side) redirectText(text string) string {
	w := s.workspace
	if w.top == "" {
		return text
	}
	roots := regexp.QuoteMeta(w.top)
	// The user's shell may know the checkout by way of a link.
	if typed, err := filepath.Abs(w.options.Dir); err == nil {
		roots += "|" + regexp.QuoteMeta(typed)
	}
	return regexp.MustCompile(`(`+roots+`)[^\s'":;,]*`).ReplaceAllStringFunc(text, s.redirect)
}

// ownCode reports whether a path leads into the checkout and not to a dependency or toolchain that is installed there.
func (w *Workspace) ownCode(file string) (way string, is bool) {
	if w.top == "" || !filepath.IsAbs(file) {
		return "", false
	}
	way, inside := relative(w.top, file)
	if !inside {
		way, inside = relative(w.top, realPath(file))
	}
	if !inside || isDependency(way) {
		return "", false
	}
	for dir := filepath.Join(w.top, way); dir != w.top; dir = filepath.Dir(dir) {
		if dir == w.temp || exists(filepath.Join(dir, "pyvenv.cfg")) || exists(filepath.Join(dir, "conda-meta")) {
			return "", false
		}
	}
	return way, true
}

// realPath follows the links in as much of a path as exists.
func realPath(file string) string {
	if resolved, err := filepath.EvalSymlinks(file); err == nil {
		return resolved
	}
	if dir := filepath.Dir(file); dir != file {
		return filepath.Join(realPath(dir), filepath.Base(file))
	}
	return file
}

// An IsolationError says that a side used code which is not its own, so that a verdict would mean nothing.
type IsolationError struct {
	Side *Side
	File string
}

func (e *IsolationError) Error() string {
	return fmt.Sprintf("%s would run code that is not its own, so both sides could measure the same: %s\n"+
		"Refer to the project's code by relative paths, and let --build CMD make what git ignores", e.Side, e.File)
}

// requireOwn refuses any of the files that lies in the user's checkout or in another side.
func (s *Side) requireOwn(files ...string) error {
	w := s.workspace
	for _, file := range files {
		if !filepath.IsAbs(file) {
			continue
		}
		resolved := realPath(file)
		way, foreign := w.ownCode(resolved)
		foreign = foreign && !w.isLent(way)
		for _, other := range w.sides {
			if _, inside := relative(other.home, resolved); inside && other != s {
				foreign = true
			}
		}
		if foreign {
			return &IsolationError{s, resolved}
		}
	}
	return nil
}

// declared returns the names that the side's manifests of one kind give their packages.
func (s *Side) declared(manifest string, name *regexp.Regexp) (names []string) {
	for _, file := range s.files() {
		if filepath.Base(file) != manifest || elsewhere.MatchString(file) {
			continue
		}
		text, _ := os.ReadFile(filepath.Join(s.Root, file))
		if match := name.FindSubmatch(text); match != nil {
			names = append(names, string(match[1]))
		}
	}
	return names
}

// isLent reports whether --share names a file of the checkout.
func (w *Workspace) isLent(file string) bool {
	return slices.ContainsFunc(w.options.Share, func(typed string) bool {
		lent, _ := w.inCheckout(typed)
		return file == lent || strings.HasPrefix(file, lent+"/")
	})
}

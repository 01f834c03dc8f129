package check

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"benchpub/internal/checkout"
)

// byProducts keeps what tools leave behind out of the working tree's copy, even where nobody told git to ignore it.
var byProducts = []string{
	"--exclude=node_modules", "--exclude=__pycache__", "--exclude=*.egg-info", "--exclude=.pytest_cache", "--exclude=.benchmarks",
}

// productMarks are files by which a tool marks a whole folder as its product.
var productMarks = []string{"pyvenv.cfg", "CACHEDIR.TAG", "CMakeCache.txt"}

// data matches the folders where projects keep what their benchmarks read.
var data = regexp.MustCompile(`(^|/)(testdata|test[_-]data|fixtures|data|datasets|corpus)/`)

func gitList(ctx context.Context, dir string, args ...string) ([]string, error) {
	out, err := checkout.Git{Dir: dir}.Run(ctx, slices.Concat([]string{"ls-files", "-z"}, args)...)
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 }), err
}

// listFiles lists the files under dir that git tracks or would add, with those of submodules.
func listFiles(ctx context.Context, dir string) ([]string, error) {
	tracked, trackedErr := gitList(ctx, dir, "--cached")
	untracked, untrackedErr := gitList(ctx, dir, append([]string{"--others", "--exclude-standard"}, byProducts...)...)
	if err := cmp.Or(trackedErr, untrackedErr); err != nil {
		return nil, err
	}
	var files []string
	for _, file := range slices.Concat(slices.Compact(tracked), withoutProducts(untracked)) {
		full := filepath.Join(dir, file)
		info, err := os.Lstat(full)
		switch {
		case err != nil: // deleted
		case !info.IsDir():
			files = append(files, file)
		case exists(filepath.Join(full, ".git")):
			inner, err := listFiles(ctx, full)
			if err != nil {
				return nil, err
			}
			for _, name := range inner {
				files = append(files, path.Join(file, name))
			}
		}
	}
	slices.Sort(files)
	return files, nil
}

func withoutProducts(untracked []string) []string {
	for _, file := range slices.Clone(untracked) {
		if folder, name := path.Split(file); folder != "" && slices.Contains(productMarks, name) {
			untracked = slices.DeleteFunc(untracked, func(other string) bool { return strings.HasPrefix(other, folder) })
		}
	}
	return untracked
}

func (w *Workspace) listWorkingTree(ctx context.Context) (err error) {
	if w.listed, err = listFiles(ctx, w.top); err != nil {
		return err
	}
	w.ignored, err = gitList(ctx, w.top, append([]string{"--others", "--ignored", "--directory", "--exclude-standard"}, byProducts...)...)
	return err
}

// isResult reports whether a file belongs to a stored run.
func (w *Workspace) isResult(file string) bool {
	results, inside := w.inCheckout(w.options.Results)
	below, isBelow := strings.CutPrefix(file, results+"/")
	if w.options.Results == "" || !inside || !isBelow {
		return false
	}
	run, _, _ := strings.Cut(below, "/")
	return strings.HasPrefix(run, ".") || exists(filepath.Join(w.top, results, run, "manifest.json"))
}

// inCheckout turns a path as the user typed it into one from the checkout's root.
func (w *Workspace) inCheckout(typed string) (string, bool) {
	if !filepath.IsAbs(typed) {
		typed = filepath.Join(w.top, w.prefix, typed)
	}
	return relative(w.top, typed)
}

// relative returns the way from root to a path below it, with slashes.
func relative(root, file string) (string, bool) {
	way, err := filepath.Rel(root, file)
	return filepath.ToSlash(way), err == nil && filepath.IsLocal(way)
}

func exists(file string) bool {
	_, err := os.Lstat(file)
	return err == nil
}

func (s *Side) copyWorkingTree() error {
	w := s.workspace
	for _, file := range w.listed {
		if w.isResult(file) {
			continue
		}
		if err := copyFile(filepath.Join(w.top, file), filepath.Join(s.Root, file)); err != nil {
			return err
		}
	}
	return nil
}

// copyFile copies a file with its permissions, or a link as a link.
func copyFile(from, to string) error {
	info, err := os.Lstat(from)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o755); err != nil {
		return err
	}
	if target, err := os.Readlink(from); err == nil {
		return link(target, to)
	}
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	copied, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, info.Mode().Perm()|0o200)
	if err != nil {
		return err
	}
	_, err = io.Copy(copied, source)
	return errors.Join(err, copied.Close())
}

// link makes a symbolic link, in place of any that is there.
func link(target, name string) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	_ = os.Remove(name)
	return os.Symlink(target, name)
}

// index notes the digest of each of the side's files, and turns links into the checkout towards the side itself.
func (s *Side) index() error {
	s.digests = map[string]string{}
	return filepath.WalkDir(s.Root, func(full string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		file, _ := relative(s.Root, full)
		if s.workspace.isResult(file) {
			return nil
		}
		if entry.Type().IsRegular() {
			s.digests[file], err = digestFiles(full)
			return err
		}
		if s.digests[file], err = os.Readlink(full); err != nil {
			return err
		}
		return link(s.redirect(s.digests[file]), full)
	})
}

// digestFiles hashes the files' contents, and whether they can be run.
func digestFiles(files ...string) (string, error) {
	hash := sha256.New()
	for _, name := range files {
		file, err := os.Open(name)
		if err != nil {
			return "", err
		}
		info, statErr := file.Stat()
		_, readErr := io.Copy(hash, file)
		if err := errors.Join(statErr, readErr, file.Close()); err != nil {
			return "", err
		}
		fmt.Fprint(hash, info.Size(), info.Mode()&0o100 != 0)
	}
	return string(hash.Sum(nil)), nil
}

func (s *Side) files() []string { return slices.Sorted(maps.Keys(s.digests)) }

// fingerprint stands for all of the side's files that can bear on a result.
func (s *Side) fingerprint() string {
	hash := sha256.New()
	for _, file := range s.files() {
		if !s.workspace.isProse(file) {
			fmt.Fprintf(hash, "%q%q", file, s.digests[file])
		}
	}
	return fmt.Sprintf("%.6x", hash.Sum(nil))
}

// Changed lists the files in which two sides differ, by their paths from the root.
func Changed(base, head *Side) []string {
	files := slices.Concat(base.files(), head.files())
	slices.Sort(files)
	return slices.DeleteFunc(slices.Compact(files), func(file string) bool { return base.digests[file] == head.digests[file] })
}

var prose = regexp.MustCompile(`^([^/]+\.(md|rst)|(LICEN[CS]E|COPYING|NOTICE|AUTHORS)(-[A-Z0-9]+)?(\.txt)?|docs?/.*\.(md|rst|png|svg)|\.github/.*)$`)

// isProse reports whether a file is for people or for CI, and so no input of a known harness. A command may read anything.
func (w *Workspace) isProse(file string) bool {
	return len(w.options.Command) == 0 && prose.MatchString(file)
}

// share gives the side those ignored files that are the same for any version of the code. The other ignored files were
// made from the working tree, so the base must not see them.
func (s *Side) share() error {
	w := s.workspace
	var shared []string
	for _, file := range w.ignored {
		isData := data.MatchString(file) && !matches(w.harness.Source.Compiled, file) && !isDependency(file) && !strings.Contains(file, "__pycache__")
		if isData || matches(w.harness.Build.Share, file) {
			shared = append(shared, file)
		}
	}
	for _, typed := range w.options.Share {
		file, inside := w.inCheckout(typed)
		if !inside || file == "." || !exists(filepath.Join(w.top, file)) {
			return fmt.Errorf("--share %s: no such file or folder within the checkout", typed)
		}
		shared = append(shared, file)
	}
	for _, file := range shared {
		if err := s.adopt(path.Clean(file)); err != nil {
			return err
		}
	}
	return nil
}

// adopt adds what the side lacks of a file or folder of the checkout. Folders are linked, since they may be large.
func (s *Side) adopt(file string) error {
	from, to := filepath.Join(s.workspace.top, file), filepath.Join(s.Root, file)
	entries, err := os.ReadDir(from)
	isFolder := err == nil
	switch {
	case !exists(to) && isFolder:
		return link(from, to)
	case !exists(to):
		return copyFile(from, to)
	}
	for _, entry := range entries {
		inner := path.Join(file, entry.Name())
		if _, isCode := slices.BinarySearch(s.workspace.listed, inner); isCode {
			continue
		}
		if err := s.adopt(inner); err != nil {
			return err
		}
	}
	return nil
}

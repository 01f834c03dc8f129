package check

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"benchpub/internal/checkout"
)

// byProducts keeps what tools leave behind out of the working tree's copy, even where nobody told git to ignore it.
var byProducts = []string{
	"--exclude=node_modules", "--exclude=__pycache__", "--exclude=*.egg-info", "--exclude=.pytest_cache", "--exclude=.benchmarks",
}

// productMarks are files by which a tool marks a whole folder as its product.
var productMarks = []string{"pyvenv.cfg", "CACHEDIR.TAG", "CMakeCache.txt"}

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
	files := slices.DeleteFunc(slices.Clone(w.listed), w.isResult)
	return onAllCores(len(files), func(i int) error {
		return copyFile(filepath.Join(w.top, files[i]), filepath.Join(s.Root, files[i]))
	})
}

// onAllCores gives each core one stretch of the indexes, so that they seldom work in the same folder.
func onAllCores(count int, work func(i int) error) error {
	var group errgroup.Group
	cores := runtime.GOMAXPROCS(0)
	for core := range cores {
		group.Go(func() error {
			for i := count * core / cores; i < count*(core+1)/cores; i++ {
				if err := work(i); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return group.Wait()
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

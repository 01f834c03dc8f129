package check

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// dataFolder matches the folders where projects keep what their benchmarks read.
var dataFolder = regexp.MustCompile(`(^|/)(testdata|test[_-]data|fixtures|data|datasets|corpus)/`)

// share gives the side those ignored files that are the same for any version of the code. The other ignored files were
// made from the working tree, so the base must not see them.
func (s *Side) share() error {
	w := s.workspace
	var shared []string
	for _, file := range w.ignored {
		isCode := matches(w.harness.Source.Compiled, file) || isDependency(file) || strings.Contains(file, "__pycache__")
		if dataFolder.MatchString(file) && !isCode || matches(w.harness.Build.Share, file) {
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

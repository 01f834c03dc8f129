package check

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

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

// fingerprint stands for all of the side's files.
func (s *Side) fingerprint() string {
	hash := sha256.New()
	for _, file := range s.files() {
		fmt.Fprintf(hash, "%q%q", file, s.digests[file])
	}
	return fmt.Sprintf("%.6x", hash.Sum(nil))
}

// Changed lists the files in which two sides differ, by their paths from the root.
func Changed(base, head *Side) []string {
	files := slices.Concat(base.files(), head.files())
	slices.Sort(files)
	return slices.DeleteFunc(slices.Compact(files), func(file string) bool { return base.digests[file] == head.digests[file] })
}

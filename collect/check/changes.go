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
	var regular []string
	err := filepath.WalkDir(s.Root, func(full string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		file, _ := relative(s.Root, full)
		if s.workspace.isResult(file) {
			return nil
		}
		if entry.Type().IsRegular() {
			regular = append(regular, file)
			return nil
		}
		if s.digests[file], err = os.Readlink(full); err != nil {
			return err
		}
		return link(s.redirect(s.digests[file]), full)
	})
	if err != nil {
		return err
	}
	digests := make([]string, len(regular))
	err = onAllCores(len(regular), func(i int) (err error) {
		digests[i], err = digestFiles(filepath.Join(s.Root, regular[i]))
		return err
	})
	for i, file := range regular {
		s.digests[file] = digests[i]
	}
	return err
}

// digestFiles hashes the files' contents, and whether they can be run.
func digestFiles(files ...string) (string, error) {
	hash := sha256.New()
	for _, name := range files {
		file, err := os.Open(name)
		if err != nil {
			return "", err
		}
		info, err := file.Stat()
		if err == nil {
			_, err = io.CopyN(hash, file, info.Size()) // a known size keeps the buffer small
		}
		if err := errors.Join(err, file.Close()); err != nil {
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

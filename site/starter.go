package site

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"benchpub/internal/atomicfile"
	"benchpub/templates"
)

// Init writes a starter configuration and page into dir, and any more files at their own paths, and lists them all.
// More text for a starter goes at its end. A file that is already there is kept.
func Init(dir string, more map[string][]byte) (written, kept []string, err error) {
	files := map[string][]byte{}
	starter, _ := fs.Sub(templates.Files, "starter")
	err = fs.WalkDir(starter, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[filepath.Join(dir, name)], err = fs.ReadFile(starter, name)
		}
		return err
	})
	if err != nil {
		return nil, nil, err
	}
	for path, text := range more {
		files[path] = append(files[path], text...)
	}
	for _, path := range slices.Sorted(maps.Keys(files)) {
		if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
			kept = append(kept, path)
			continue
		}
		if err := atomicfile.Write(path, files[path]); err != nil {
			return written, kept, err
		}
		written = append(written, path)
	}
	return written, kept, nil
}

// Package output writes a site into a folder that may hold other people's
// files. It touches only what it wrote, leaves unchanged files alone, and
// changes nothing until everything is ready.
package output

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"benchpub/internal/atomicfile"
)

// These exist only while a build runs, or after one was killed.
const (
	lockFile   = ".benchpub-lock"
	stagingDir = ".benchpub-staging"
	// claimsFile lists the files that a build is moving into place, which are
	// ours even if it dies before the ledger says so.
	claimsFile = ".benchpub-claims"
)

// Folder is a build in progress. It serves any number of goroutines until Commit.
type Folder struct {
	dir    string
	unlock func()
	last   ledger
	// owned has the files of earlier builds, and unsure those that a killed one may have changed.
	owned, unsure map[string]bool

	mutex  sync.Mutex
	next   ledger
	staged []string
}

// Changes counts what a build did to the folder.
type Changes struct{ Files, Written, Removed int }

// Open waits for any other build in dir to end. Close the folder when done.
func Open(dir string) (_ *Folder, err error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	f := &Folder{dir: dir, next: ledger{}}
	if f.unlock, err = Lock(f.path(lockFile)); err != nil {
		return nil, err
	}
	var claims ledger
	if f.last, err = readLedger(f.path(LedgerFile)); err == nil {
		claims, err = readLedger(f.path(claimsFile))
	}
	if err = errors.Join(err, os.RemoveAll(f.path(stagingDir))); err != nil {
		f.Close()
		return nil, err
	}
	f.owned, f.unsure = f.last.paths(), claims.paths()
	for path := range f.unsure {
		f.owned[path] = true
	}
	return f, nil
}

// Close drops whatever was not committed.
func (f *Folder) Close() {
	os.RemoveAll(f.path(stagingDir))
	f.unlock()
}

func (f *Folder) path(name string) string {
	return f.dir + string(filepath.Separator) + filepath.FromSlash(name)
}

// Memo returns what the last build remembered of a unit.
func (f *Folder) Memo(name string) []byte {
	if unit := f.last[name]; unit != nil {
		return unit.memo
	}
	return nil
}

// Had reports whether an earlier build wrote a file.
func (f *Folder) Had(path string) bool { return f.owned[path] }

// Paths returns the files that the build has so far. No unit may be at work.
func (f *Folder) Paths() map[string]bool { return f.next.paths() }

// Keep carries a unit over from the last build, if that made it from the same
// key and its files are still there.
func (f *Folder) Keep(name, key string) bool {
	unit := f.last[name]
	if unit == nil || unit.key != key {
		return false
	}
	for _, file := range unit.files {
		if info, err := os.Lstat(f.path(file.path)); err != nil || info.Size() != file.size || f.unsure[file.path] {
			return false
		}
	}
	f.add(name, unit)
	return true
}

func (f *Folder) add(name string, unit *entry) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.next[name] = unit
}

// Unit is a group of files that are made together. It serves one goroutine.
type Unit struct {
	folder *Folder
	*entry
}

// Make begins a unit. Its name and key hold no white space, and its key
// changes whenever its files would.
func (f *Folder) Make(name, key string) *Unit {
	unit := &Unit{f, &entry{key: key}}
	f.add(name, unit.entry)
	return unit
}

// Remember keeps one line of text for the next build.
func (u *Unit) Remember(memo []byte) { u.memo = memo }

// Write adds a file, unless making its data failed. It refuses a path that holds someone else's file.
func (u *Unit) Write(path string, data []byte, err error) error {
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if !validPath(path) {
		return fmt.Errorf("%q cannot be a file of a site", path)
	}
	f := u.folder
	u.files = append(u.files, file{path, int64(len(data))})
	info, err := os.Lstat(f.path(path))
	switch {
	case err != nil:
	case !f.owned[path]:
		return foreign(f.path(path))
	case info.Size() == int64(len(data)):
		if old, _ := os.ReadFile(f.path(path)); bytes.Equal(old, data) {
			return nil
		}
	}
	f.mutex.Lock()
	f.staged = append(f.staged, path)
	f.mutex.Unlock()
	return writeFile(f.path(stagingDir+"/"+path), data)
}

func foreign(path string) error {
	return fmt.Errorf("%s is in the way, and benchpub did not write it: move it, or build in another folder", path)
}

// writeFile does not sync: a file that a power cut empties has the wrong size, and is made again.
func writeFile(path string, data []byte) error {
	err := os.WriteFile(path, data, 0o666)
	if errors.Is(err, fs.ErrNotExist) {
		if err = os.MkdirAll(filepath.Dir(path), 0o777); err == nil {
			err = os.WriteFile(path, data, 0o666)
		}
	}
	return err
}

// Commit moves the new files into place, and removes those of the last build that this one lacks.
func (f *Folder) Commit() (Changes, error) {
	current := f.next.paths()
	changes := Changes{Files: len(current), Written: len(f.staged)}
	var stale []string
	for path := range f.owned {
		if !current[path] {
			stale = append(stale, path)
		}
	}
	encoded := f.next.encode()
	if len(f.staged)+len(stale)+len(f.unsure) == 0 && bytes.Equal(encoded, f.last.encode()) {
		return changes, nil
	}
	root, err := os.OpenRoot(f.dir)
	if err != nil {
		return changes, err
	}
	defer root.Close()
	// All that takes space or can be refused comes before the first change.
	if err := writeFile(f.path(stagingDir+"/"+LedgerFile), encoded); err != nil {
		return changes, err
	}
	moves, err := f.plan("")
	if err == nil {
		err = f.claim()
	}
	for i := 0; err == nil && i < len(moves); i++ {
		err = os.Rename(f.path(stagingDir+"/"+moves[i]), f.path(moves[i]))
	}
	for i := 0; err == nil && i < len(stale); i++ {
		err = remove(root, stale[i])
	}
	if err == nil {
		err = errors.Join(os.Rename(f.path(stagingDir+"/"+LedgerFile), f.path(LedgerFile)), os.Remove(f.path(claimsFile)))
	}
	changes.Removed = len(stale)
	return changes, err
}

// plan lists what to move out of a staged folder: whole folders where they are
// new, and folders before the pages beside them, which link to their files.
func (f *Folder) plan(folder string) ([]string, error) {
	entries, err := os.ReadDir(f.path(stagingDir + "/" + folder))
	if err != nil {
		return nil, err
	}
	var moves, files []string
	for _, entry := range entries {
		path := folder + entry.Name()
		info, err := os.Lstat(f.path(path))
		switch {
		case path == LedgerFile:
		case err == nil && info.IsDir() != entry.IsDir():
			return nil, foreign(f.path(path))
		case !entry.IsDir():
			files = append(files, path)
		case err != nil:
			moves = append(moves, path)
		default:
			inner, err := f.plan(path + "/")
			if err != nil {
				return nil, err
			}
			moves = append(moves, inner...)
		}
	}
	return append(moves, files...), nil
}

func (f *Folder) claim() error {
	claims := &entry{}
	for _, path := range f.staged {
		claims.files = append(claims.files, file{path: path})
	}
	for path := range f.unsure {
		claims.files = append(claims.files, file{path: path})
	}
	// Written among the staged files, whose leftovers the next build removes.
	staged := f.path(stagingDir + "/" + claimsFile)
	if err := atomicfile.Write(staged, ledger{"claims": claims}.encode()); err != nil {
		return err
	}
	return os.Rename(staged, f.path(claimsFile))
}

// remove deletes a file, and the folders that this leaves empty.
func remove(root *os.Root, path string) error {
	if err := root.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	parts := strings.Split(path, "/")
	for depth := range slices.Backward(parts[1:]) {
		folder := strings.Join(parts[:depth+1], "/")
		if info, err := root.Lstat(folder); err != nil || !info.IsDir() || root.Remove(folder) != nil {
			break
		}
	}
	return nil
}

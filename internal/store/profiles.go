package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"benchpub/internal/atomicfile"
)

// A check that finds a regression adds profiles to its run, as ProfilesDir/NAME + ProfileExtension.
const (
	ProfilesDir      = "profiles"
	ProfileExtension = ".pb.gz"
)

// mostProfileBytes is many times the size of any profile that benchpub writes.
const mostProfileBytes = 1 << 20

// ProfileFiles returns the paths of the profiles in a run's folder.
func ProfileFiles(dir string) (paths []string) {
	folder := filepath.Join(dir, ProfilesDir)
	if info, err := os.Lstat(folder); dir == "" || err != nil || !info.IsDir() {
		return nil
	}
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if entry.Type().IsRegular() && strings.HasSuffix(entry.Name(), ProfileExtension) {
			paths = append(paths, filepath.Join(folder, entry.Name()))
		}
	}
	return paths
}

// ReadProfile reads one of ProfileFiles.
func ReadProfile(path string) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && info.Size() > mostProfileBytes {
		return nil, fmt.Errorf("%s is larger than any profile that benchpub writes: remove it", path)
	}
	return os.ReadFile(path)
}

// SaveProfile adds a profile to a run's folder, and returns its path.
func SaveProfile(dir, name string, data []byte) (string, error) {
	path := filepath.Join(dir, ProfilesDir, name)
	return path, atomicfile.Write(path, data)
}

func removeProfiles(dir string) error {
	paths := ProfileFiles(dir)
	for _, path := range paths {
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	if len(paths) > 0 {
		_ = os.Remove(filepath.Join(dir, ProfilesDir)) // It stays if it holds other files.
	}
	return nil
}

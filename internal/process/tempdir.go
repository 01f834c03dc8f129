package process

import (
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// lockSuffix names the file beside a scratch folder that its user holds locked. The lock dies with the process.
const lockSuffix = ".lock"

// TempDir makes a scratch folder that is removed however this program ends: by remove, by a guard process if it is
// killed, or by the next call with the same prefix if the guard was killed too.
func TempDir(prefix string) (dir string, remove func(), err error) {
	sweep(prefix)
	if dir, err = os.MkdirTemp("", prefix); err != nil {
		return "", nil, err
	}
	lock := flock.New(dir + lockSuffix)
	dismiss := func() {}
	if err = lock.Lock(); err == nil {
		dismiss, err = guardFolder(dir)
	}
	remove = func() {
		os.RemoveAll(dir)
		_ = lock.Unlock()
		os.RemoveAll(lock.Path())
		dismiss()
	}
	if err != nil {
		remove()
		return "", nil, err
	}
	return dir, remove, nil
}

// sweep removes the scratch folders whose users have died.
func sweep(prefix string) {
	locks, _ := filepath.Glob(filepath.Join(os.TempDir(), prefix+"*"+lockSuffix))
	for _, path := range locks {
		// A lock file that was made a moment ago may be about to be locked.
		if info, err := os.Lstat(path); err != nil || time.Since(info.ModTime()) < time.Second {
			continue
		}
		lock := flock.New(path)
		if held, _ := lock.TryLock(); held {
			os.RemoveAll(path[:len(path)-len(lockSuffix)])
			_ = lock.Unlock()
			os.RemoveAll(path)
		}
	}
}

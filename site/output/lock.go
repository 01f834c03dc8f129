package output

import (
	"os"
	"runtime"

	"github.com/gofrs/flock"
)

// Lock waits for sole use of whatever the file at path guards, and returns the
// function that gives it up. The file is there only while it is held, so that
// it is never published.
func Lock(path string) (unlock func(), err error) {
	for {
		lock := flock.New(path)
		if err := lock.Lock(); err != nil {
			return nil, err
		}
		// The last holder may have removed the file while this one waited for it.
		held, err := lock.Stat()
		if current, statErr := os.Stat(path); err == nil && statErr == nil && os.SameFile(held, current) {
			return func() {
				if runtime.GOOS == "windows" { // which removes no open file
					_ = lock.Close()
				}
				_ = os.Remove(path)
				_ = lock.Close()
			}, nil
		}
		_ = lock.Close()
		if err != nil {
			return nil, err
		}
	}
}

package check

import (
	"os"
	"syscall"
)

// newNamedPipe holds both ends of the pipe open, so that no other process blocks on opening it.
func newNamedPipe(path string) (*os.File, error) {
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		return nil, &os.PathError{Op: "mkfifo", Path: path, Err: err}
	}
	return os.OpenFile(path, os.O_RDWR, 0)
}

//go:build !linux

package check

import (
	"errors"
	"os"
)

// Sides alternate on Linux alone, where a driver can tell what a benchmark does.
func newNamedPipe(string) (*os.File, error) { return nil, errors.ErrUnsupported }

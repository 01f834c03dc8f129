// Package shell writes words and command lines for the system's shell.
package shell

import (
	"runtime"
	"strings"
)

// Command returns the arguments that run a line in the system's shell.
func Command(line string) []string {
	if runtime.GOOS == "windows" {
		return []string{"cmd", "/C", line}
	}
	return []string{"/bin/sh", "-c", line}
}

// Quote makes one word of any text for a POSIX shell. It uses single quotes, which are easier to read than backslashes.
func Quote(text string) string {
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

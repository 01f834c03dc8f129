//go:build !linux

package process

// Only Linux has a tag that a daemon keeps. On Windows the job object holds it.

func newTag() uint64 { return 0 }

func withTag(_ uint64, start func() error) error { return start() }

func hasTag(int, uint64) bool { return false }

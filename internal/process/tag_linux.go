package process

import (
	"math/rand/v2"
	"sync"

	"golang.org/x/sys/unix"
)

// A daemon leaves its group, its session and its parent, and may overwrite its environment. It does keep its resource
// limits. So a group's members carry a random number as their limit on file locks, which Linux has ignored since 2.4.

// newTag returns a number too large to limit anything.
func newTag() uint64 { return 1<<61 | rand.Uint64()>>3 }

var tagging sync.Mutex

// withTag calls start, whose child inherits the tag. Zero is no tag, for a child that must not get another's by chance.
func withTag(tag uint64, start func() error) error {
	tagging.Lock()
	defer tagging.Unlock()
	var own unix.Rlimit
	if tag != 0 && unix.Getrlimit(unix.RLIMIT_LOCKS, &own) == nil {
		// This fails only under a hard limit, and then daemons go untraced.
		_ = unix.Setrlimit(unix.RLIMIT_LOCKS, &unix.Rlimit{Cur: tag, Max: own.Max})
		defer func() { _ = unix.Setrlimit(unix.RLIMIT_LOCKS, &own) }()
	}
	return start()
}

func hasTag(pid int, tag uint64) bool {
	var limit unix.Rlimit
	return tag != 0 && unix.Prlimit(pid, unix.RLIMIT_LOCKS, nil, &limit) == nil && limit.Cur == tag
}

package importer

import (
	"runtime/debug"
	"sync"
)

const largeInput = 16 << 20

// largeReads counts the large inputs being read, since the collector's setting is one for the process.
var largeReads struct {
	sync.Mutex
	count, usualPercent int
}

// limitGarbage has the collector run more often while a large input is read. Nearly all that a reader
// keeps stays alive, so the usual allowance of as much again would double the peak.
func limitGarbage() (restore func()) {
	const percent = 12
	largeReads.Lock()
	defer largeReads.Unlock()
	largeReads.count++
	if largeReads.count == 1 {
		largeReads.usualPercent = debug.SetGCPercent(percent)
	}
	return func() {
		largeReads.Lock()
		defer largeReads.Unlock()
		largeReads.count--
		if largeReads.count == 0 {
			debug.SetGCPercent(largeReads.usualPercent)
		}
	}
}

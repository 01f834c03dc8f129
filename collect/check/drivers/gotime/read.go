// Package time is compiled into Go's own package of that name, which is made to call it. It tells whether a benchmark
// looked at the time: one that spins until a deadline would do less work on a CPU that it shares.
package time

var benchpubRead bool

// BenchpubNoteRead precedes each reading of the time, and each setting of a timer.
// It writes only once, so that threads which read the time do not contend.
//
//go:norace
func BenchpubNoteRead() {
	if !benchpubRead {
		benchpubRead = true
	}
}

// BenchpubWasRead reports whether there was one since it was last called.
//
//go:norace
func BenchpubWasRead() bool {
	was := benchpubRead
	benchpubRead = false
	return was
}

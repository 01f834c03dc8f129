// Package testing is compiled into Go's own package of that name, whose timer is made to call it. It lets both sides
// run a benchmark's timed interval at once on one CPU, each charged only with the time that its own thread ran.
//
// It must build with Go 1.21, and allocates nothing after init, since that would count as the benchmark's.
package testing

import (
	"bytes"
	"os"
	"runtime"
	"strconv"
	"syscall"
	"time"
	"unsafe"
)

// benchpubClock holds all the state, to keep the names in the package few.
var benchpubClock struct {
	report, io, ask, grant *os.File
	// starts counts the timer's starts, and the one numbered shared begins the interval that overlaps the other side's.
	starts, shared int
	running        bool
	// procs is the value of GOMAXPROCS to restore, or zero outside that interval.
	procs  int
	before benchpubUsage
	buffer [512]byte
}

type benchpubUsage struct {
	thread, sleeps, transfers, kilobytes int64
	threadTime, processTime              time.Duration
}

func init() {
	c := &benchpubClock
	report, turns := os.Getenv("BENCHPUB_INTERVALS"), os.Getenv("BENCHPUB_TURNS")
	if report == "" {
		return
	}
	_ = os.Unsetenv("BENCHPUB_INTERVALS") // A benchmark may start its own binary.
	c.report, _ = os.Create(report)
	c.io, _ = os.Open("/proc/self/io")
	if turns != "" {
		c.shared, _ = strconv.Atoi(os.Getenv("BENCHPUB_SHARED_START"))
		c.ask, _ = os.OpenFile(turns+"/ask", os.O_WRONLY, 0)
		c.grant, _ = os.Open(turns + "/grant")
	}
}

// BenchpubStart precedes each start or reset of a benchmark's timer.
func BenchpubStart() {
	// A benchmark that starts its timer more often does so in every iteration.
	const mostStarts = 32
	c := &benchpubClock
	if c.report == nil {
		return
	}
	BenchpubResume()
	c.starts++
	c.running = c.starts <= mostStarts
	if !c.running {
		benchpubReport(0)
		c.report = nil
		return
	}
	if c.starts == c.shared {
		// With a second processor the runtime would move the benchmark to another thread whenever it is preempted.
		c.procs = runtime.GOMAXPROCS(1)
		benchpubWait(syscall.Gettid(), " overlap\n")
	}
	c.before.count()
	c.before.threadTime = benchpubThreadTime()
}

// BenchpubStop takes whether the benchmark looked at the time, and how much has passed. It returns the time to charge.
func BenchpubStop(readTime bool, elapsed time.Duration) time.Duration {
	c := &benchpubClock
	if !c.running {
		return elapsed
	}
	c.running = false
	after := benchpubUsage{threadTime: benchpubThreadTime()}
	after.count()
	ran := after.uninterruptedSince(&c.before)
	if readTime {
		ran = 0
	}
	benchpubReport(ran)
	if c.procs == 0 || ran == 0 {
		return elapsed
	}
	return ran
}

// BenchpubResume ends any overlap. It may allocate, so it follows the timer's count of allocations.
func BenchpubResume() {
	c := &benchpubClock
	if c.procs > 0 {
		benchpubWait(0, "\n")
		runtime.GOMAXPROCS(c.procs)
		c.procs = 0
	}
}

// uninterruptedSince returns how long the thread ran, if that is what the interval would have taken on an idle machine:
// it never slept, read or wrote, and no other thread helped. Otherwise, or if two such processes may not fit, it is zero.
func (u *benchpubUsage) uninterruptedSince(before *benchpubUsage) time.Duration {
	// The runtime's own threads use a little. A kernel that misses our own read does not count, and is not trusted.
	const othersShare, ownReads, mostKilobytes = 10, 1, 1 << 20
	ran := u.threadTime - before.threadTime
	others := u.processTime - before.processTime - ran
	isQuiet := u.thread == before.thread && u.sleeps == before.sleeps && u.transfers == before.transfers+ownReads
	if !isQuiet || others > ran/othersShare || u.kilobytes > mostKilobytes {
		return 0
	}
	return ran
}

func (u *benchpubUsage) count() {
	const processClock, ownThread = 2, 1
	c := &benchpubClock
	size, _ := syscall.Pread(int(c.io.Fd()), c.buffer[:], 0)
	u.transfers = 0
	if size > 0 {
		u.transfers = benchpubCounter(c.buffer[:size], "syscr: ") + benchpubCounter(c.buffer[:size], "syscw: ")
	}
	var usage syscall.Rusage
	_ = syscall.Getrusage(ownThread, &usage)
	u.thread, u.processTime = int64(syscall.Gettid()), benchpubTime(processClock)
	u.sleeps, u.kilobytes = int64(usage.Nvcsw), int64(usage.Maxrss) //nolint:unconvert // They have 32 bits on some machines.
}

func benchpubCounter(text []byte, label string) (value int64) {
	_, rest, _ := bytes.Cut(text, []byte(label))
	for i := 0; i < len(rest) && rest[i] != '\n'; i++ {
		value = 10*value + int64(rest[i]-'0')
	}
	return value
}

func benchpubThreadTime() time.Duration {
	const threadClock = 3
	return benchpubTime(threadClock)
}

func benchpubTime(clock uintptr) time.Duration {
	var now syscall.Timespec
	_, _, _ = syscall.RawSyscall(syscall.SYS_CLOCK_GETTIME, clock, uintptr(unsafe.Pointer(&now)), 0)
	return time.Duration(now.Nano())
}

// benchpubReport adds a line of the interval's number and its uninterrupted nanoseconds.
func benchpubReport(ran time.Duration) {
	c := &benchpubClock
	line := strconv.AppendInt(c.buffer[:0], int64(c.starts), 10)
	line = strconv.AppendInt(append(line, ' '), int64(ran), 10)
	_, _ = c.report.Write(append(line, '\n'))
}

// benchpubWait asks for a turn. A raw read keeps the thread, and lets no other goroutine take its place.
func benchpubWait(thread int, ending string) {
	c := &benchpubClock
	_, _ = syscall.Write(int(c.ask.Fd()), append(strconv.AppendInt(c.buffer[:0], int64(thread), 10), ending...))
	for err := syscall.EINTR; err == syscall.EINTR; {
		_, _, err = syscall.RawSyscall(syscall.SYS_READ, c.grant.Fd(), uintptr(unsafe.Pointer(&c.buffer)), 1)
	}
}

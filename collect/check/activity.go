package check

import (
	"os"
	"strings"

	"github.com/go-json-experiment/json"

	"benchpub/internal/process"
)

// An activity is a driver's account of what a benchmark's thread did over some of its calls.
type activity struct {
	Name   string   `json:"name"`
	Calls  int64    `json:"calls"`
	Before snapshot `json:"before"`
	After  snapshot `json:"after"`
}

type snapshot struct {
	// Proc is the text of /proc/thread-self/io and status.
	Proc string `json:"proc"`
	// Clock and CPU are in seconds. CPU covers all the process's threads.
	Clock float64 `json:"clock"`
	CPU   float64 `json:"cpu"`
}

// isSelfContained reports whether the benchmark only computes, on one thread and in modest memory. One that reads, writes
// or waits could reach the other side's server or file, and would then time the wrong code. Busy threads would run on
// through the other side's turn, and two large processes might not fit.
func (a activity) isSelfContained() bool {
	// A compiler's threads use up to about half a core, and a runtime makes a few contacts, as with its garbage collector.
	const mostCores, callsPerContact = 1.75, 2
	const snapshotReads, mostKilobytes = 2, 1 << 20
	before, after := process.Counters([]byte(a.Before.Proc)), process.Counters([]byte(a.After.Proc))
	var contacts int64
	for _, name := range []string{"syscr", "syscw", "voluntary_ctxt_switches"} {
		contacts += after[name] - before[name]
	}
	// A kernel that missed the snapshots' own reads does not count.
	isQuiet := contacts >= snapshotReads && (contacts-snapshotReads)*callsPerContact < a.Calls
	isSerial := a.After.CPU-a.Before.CPU <= mostCores*(a.After.Clock-a.Before.Clock)
	return isQuiet && isSerial && after["VmHWM"] <= mostKilobytes
}

// selfContained reads a driver's activities, one a line, and marks the benchmarks that are.
func selfContained(file string) map[string]bool {
	text, _ := os.ReadFile(file)
	names := map[string]bool{}
	for line := range strings.Lines(string(text)) {
		var a activity
		if json.Unmarshal([]byte(line), &a) == nil {
			names[a.Name] = a.isSelfContained()
		}
	}
	return names
}

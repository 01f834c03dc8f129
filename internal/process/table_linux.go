package process

import (
	"bytes"
	"os"
	"strconv"
	"strings"
	"time"
)

// tick is the unit of CPU time in /proc, the same on every architecture that Go supports.
const tick = 10 * time.Millisecond

func procFile(pid int, name string) string { return "/proc/" + strconv.Itoa(pid) + "/" + name }

func listPIDs() []int {
	dir, err := os.Open("/proc")
	if err != nil {
		return nil
	}
	defer func() { _ = dir.Close() }()
	names, _ := dir.Readdirnames(0)
	var pids []int
	for _, name := range names {
		if pid, err := strconv.Atoi(name); err == nil {
			pids = append(pids, pid)
		}
	}
	return pids
}

func readEntry(pid int) (entry, bool) {
	stat, err := os.ReadFile(procFile(pid, "stat"))
	if err != nil {
		return entry{}, false
	}
	return parseStat(pid, stat)
}

// parseStat reads /proc/PID/stat. The numbers are the field numbers of proc(5).
func parseStat(pid int, stat []byte) (entry, bool) {
	// Field 2 is the program's name in brackets, and may hold spaces and brackets itself.
	const first, last = 3, 39
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) <= last-first {
		return entry{}, false
	}
	field := func(n int) int64 {
		value, _ := strconv.ParseInt(fields[n-first], 10, 64)
		return value
	}
	return entry{
		Handle:  Handle{PID: pid, Started: field(22)},
		parent:  int(field(4)),
		group:   int(field(5)),
		lastCPU: int(field(39)),
		// The main thread turns zombie while the others may still hold files and ports.
		exited: (fields[0] == "Z" || fields[0] == "X") && field(20) <= 1,
		cpu:    time.Duration(field(14)+field(15)+field(16)+field(17)) * tick,
	}, true
}

func readMemory(pid int) memory {
	status, _ := os.ReadFile(procFile(pid, "status"))
	kib := Counters(status)
	return memory{
		private: kib["RssAnon"] << 10, files: kib["RssFile"] << 10, shared: kib["RssShmem"] << 10,
		highWater: kib["VmHWM"] << 10,
	}
}

func resetHighWater(pid int) bool {
	return os.WriteFile(procFile(pid, "clear_refs"), []byte("5"), 0) == nil
}

package process

import (
	"fmt"
	"os"
	"slices"
	"time"
)

// A Handle names one process for good: a process id alone is reused once its owner exits.
type Handle struct {
	PID int `json:"pid"`
	// Started is the system's own stamp of the start, good only for comparing.
	Started int64 `json:"started"`
}

// entry is one row of the system's process table.
type entry struct {
	Handle
	parent, group int
	lastCPU       int
	exited        bool
	cpu           time.Duration // with that of the children it has reaped, where the system tells
}

const (
	pollInterval = 5 * time.Millisecond
	// killPatience bounds the wait for killed processes: one stuck in the kernel may never go.
	killPatience = 10 * time.Second
)

// Find returns the handle of a running process.
func Find(pid int) (Handle, error) {
	e, ok := readEntry(pid)
	if !ok || e.exited {
		return Handle{}, fmt.Errorf("no process has the id %d", pid)
	}
	return e.Handle, nil
}

// Alive reports whether the process is still running.
func (h Handle) Alive() bool {
	now, err := Find(h.PID)
	return err == nil && now == h
}

// Stop sends sig, waits up to grace for the exit, then kills the process and its descendants.
func (h Handle) Stop(sig os.Signal, grace time.Duration) {
	// Listed first, because a descendant in a session of its own cannot be traced once its parent is gone.
	before := family(func(e entry) bool { return e.Handle == h })
	if h.signal(sig) {
		await(grace, func() bool { return !h.Alive() })
	}
	killAll(func(e entry) bool { return slices.Contains(before, e.Handle) })
}

func (h Handle) signal(sig os.Signal) bool {
	p, err := os.FindProcess(h.PID)
	if err != nil {
		return false
	}
	defer func() { _ = p.Release() }()
	return h.Alive() && p.Signal(sig) == nil
}

// killAll kills the matching processes and their descendants, again and again in case one was forking.
func killAll(match func(entry) bool) {
	seen := map[Handle]bool{}
	await(killPatience, func() bool {
		left := 0
		for _, h := range family(func(e entry) bool { return seen[e.Handle] || match(e) }) {
			seen[h] = true
			if h.signal(os.Kill) {
				left++
			}
		}
		return left == 0
	})
}

func await(limit time.Duration, done func() bool) {
	for deadline := time.Now().Add(limit); !done() && time.Now().Before(deadline); {
		time.Sleep(pollInterval)
	}
}

// family lists the running processes that match, and their descendants.
func family(match func(entry) bool) []Handle {
	var table []entry
	for _, pid := range listPIDs() {
		if e, ok := readEntry(pid); ok {
			table = append(table, e)
		}
	}
	var handles []Handle
	for _, e := range descend(table, match) {
		if !e.exited {
			handles = append(handles, e.Handle)
		}
	}
	return handles
}

// descend keeps the rows that match and the rows that descend from those.
func descend(table []entry, match func(entry) bool) []entry {
	var found []entry
	children := map[int][]entry{}
	for _, e := range table {
		if match(e) {
			found = append(found, e)
		} else {
			children[e.parent] = append(children[e.parent], e)
		}
	}
	for i := 0; i < len(found); i++ {
		found = append(found, children[found[i].PID]...)
		delete(children, found[i].PID)
	}
	return found
}

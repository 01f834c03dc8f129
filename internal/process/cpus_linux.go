package process

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strconv"

	"golang.org/x/sys/unix"
)

// AllowedCPUs lists the CPUs that this program may run on, or nil where CPUs cannot be pinned.
func AllowedCPUs() []int {
	var set unix.CPUSet
	if unix.SchedGetaffinity(0, &set) != nil {
		return nil
	}
	var cpus []int
	for cpu := range maxCPUs {
		if set.IsSet(cpu) {
			cpus = append(cpus, cpu)
		}
	}
	return cpus
}

// PinSelf moves this whole program to cpus. Children started later inherit them, unless given their own.
func PinSelf(cpus []int) error {
	if len(cpus) == 0 {
		return nil
	}
	// A thread made during one pass may copy an old mask, so go on until a pass finds no new thread.
	for pinned, before := map[string]bool{}, -1; len(pinned) > before; {
		before = len(pinned)
		threads, err := os.ReadDir("/proc/self/task")
		if err != nil {
			return err
		}
		for _, thread := range threads {
			id, _ := strconv.Atoi(thread.Name())
			if err := pinThread(id, cpus); err != nil && !errors.Is(err, unix.ESRCH) {
				return err
			}
			pinned[thread.Name()] = true
		}
	}
	return nil
}

// startPinned pins the forking thread, so that the child is on its CPUs from its first instruction.
func startPinned(cmd *exec.Cmd, cpus []int) error {
	if len(cpus) == 0 {
		return cmd.Start()
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var own unix.CPUSet
	if err := unix.SchedGetaffinity(0, &own); err != nil {
		return err
	}
	defer func() { _ = unix.SchedSetaffinity(0, &own) }()
	if err := pinThread(0, cpus); err != nil {
		return err
	}
	return cmd.Start()
}

func pinThread(id int, cpus []int) error {
	var want, got unix.CPUSet
	for _, cpu := range cpus {
		want.Set(cpu)
	}
	err := unix.SchedSetaffinity(id, &want)
	if err == nil {
		err = unix.SchedGetaffinity(id, &got)
	}
	// The kernel silently drops CPUs that it does not have, as long as one is left.
	if errors.Is(err, unix.EINVAL) || err == nil && got != want {
		return fmt.Errorf("cannot pin to CPUs %s: not all of them are available (this machine offers %d, numbered from 0)",
			FormatCPUs(cpus), runtime.NumCPU())
	}
	return err
}

// LastCPU returns the CPU on which a thread last ran.
func LastCPU(thread int) (cpu int, known bool) {
	e, known := readEntry(thread)
	return e.lastCPU, known
}

// Pin keeps one thread of a member on a CPU until release is called. Any other thread is left alone: a member in a
// container knows its threads by other numbers.
func (g *Group) Pin(thread, cpu int) (release func()) {
	var own unix.CPUSet
	if groupOf(thread) != g.guard.Process.Pid || unix.SchedGetaffinity(thread, &own) != nil || !own.IsSet(cpu) {
		return func() {}
	}
	_ = pinThread(thread, []int{cpu})
	return func() { _ = unix.SchedSetaffinity(thread, &own) }
}

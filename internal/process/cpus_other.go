//go:build !linux

package process

import (
	"errors"
	"os/exec"
)

// AllowedCPUs lists the CPUs that this program may run on, or nil where CPUs cannot be pinned.
func AllowedCPUs() []int { return nil }

// PinSelf moves this whole program to cpus, which only Linux allows.
func PinSelf(cpus []int) error {
	if len(cpus) > 0 {
		return errors.New("pinning to CPUs works on Linux only; leave the CPU list out")
	}
	return nil
}

func startPinned(cmd *exec.Cmd, cpus []int) error {
	if err := PinSelf(cpus); err != nil {
		return err
	}
	return cmd.Start()
}

// LastCPU returns the CPU on which a thread last ran, which only Linux tells.
func LastCPU(int) (cpu int, known bool) { return 0, false }

// Pin does nothing where CPUs cannot be pinned.
func (g *Group) Pin(int, int) (release func()) { return func() {} }

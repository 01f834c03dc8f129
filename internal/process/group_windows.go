package process

import (
	"fmt"
	"os/exec"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// A Group holds children that all end when it is closed or this program dies. It is a job object.
type Group struct{ job windows.Handle }

// NewGroup starts an empty group.
func NewGroup() (*Group, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, fmt.Errorf("create a job object: %w", err)
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	if _, err := windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits))); err != nil {
		_ = windows.CloseHandle(job)
		return nil, fmt.Errorf("configure a job object: %w", err)
	}
	return &Group{job}, nil
}

// Start starts cmd inside the group. The caller waits for it.
func (g *Group) Start(cmd *exec.Cmd, opts Options) error {
	if err := startPinned(cmd, opts.CPUs); err != nil {
		return err
	}
	// Joining fails only for a child that has already exited.
	return cmd.Process.WithHandle(func(child uintptr) { _ = windows.AssignProcessToJobObject(g.job, windows.Handle(child)) })
}

// Kill ends every member and leaves the group usable.
func (g *Group) Kill() { _ = windows.TerminateJobObject(g.job, 1) }

// Close ends every member and the group itself.
func (g *Group) Close() { _ = windows.CloseHandle(g.job) }

// guardFolder does nothing on Windows, where the next TempDir sweeps up.
func guardFolder(string) (dismiss func(), err error) { return func() {}, nil }

func detach(cmd *exec.Cmd, _ *User) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP | windows.DETACHED_PROCESS}
}

// Unprivileged returns nil: Windows has no root to step down from.
func Unprivileged() *User { return nil }

func groupOf(int) int { return 0 }

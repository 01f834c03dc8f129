// Package process starts children that cannot outlive this program, and reads what a process tree uses.
package process

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"time"
)

// Options say how a child runs. The zero value runs it as we run.
type Options struct {
	// CPUs pins the child and its descendants (Linux only).
	CPUs []int
	// User runs the child under another account; see Unprivileged.
	User *User
}

// A User is an account by its numeric ids.
type User struct{ UID, GID int }

// A Process is a running child in a Group of its own.
type Process struct {
	cmd  *exec.Cmd
	done chan struct{}
	err  error
}

// Start starts cmd. When it exits, is stopped, or this program dies in any way, its descendants end too.
// The child does not get the terminal's Ctrl-C: callers stop it when their context ends.
func Start(cmd *exec.Cmd, opts Options) (*Process, error) {
	group, err := NewGroup()
	if err != nil {
		return nil, err
	}
	// A descendant that holds the child's output open must not delay the notice of the child's death.
	cmd.WaitDelay = time.Second
	if err := group.Start(cmd, opts); err != nil {
		group.Close()
		return nil, err
	}
	return watch(cmd, group.Close), nil
}

// StartDetached starts cmd so that it does outlive this program. Its Handle can stop it later.
func StartDetached(cmd *exec.Cmd, opts Options) (*Process, error) {
	detach(cmd, opts.User)
	if err := withTag(0, func() error { return startPinned(cmd, opts.CPUs) }); err != nil {
		return nil, err
	}
	return watch(cmd, func() {}), nil
}

func watch(cmd *exec.Cmd, cleanUp func()) *Process {
	p := &Process{cmd: cmd, done: make(chan struct{})}
	go func() {
		p.err = cmd.Wait()
		if errors.Is(p.err, exec.ErrWaitDelay) {
			p.err = nil
		}
		cleanUp()
		close(p.done)
	}()
	return p
}

// Run runs cmd to its end, or kills it with its descendants when ctx ends.
func Run(ctx context.Context, cmd *exec.Cmd, opts Options) error {
	p, err := Start(cmd, opts)
	if err != nil {
		return err
	}
	select {
	case <-p.Done():
		return p.Err()
	case <-ctx.Done():
		p.Stop(os.Kill, 0)
		return context.Cause(ctx)
	}
}

// PID is the child's process id.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Done is closed once the child and its descendants have ended.
func (p *Process) Done() <-chan struct{} { return p.done }

// Err waits for the child's end and returns what exec.Cmd.Wait did.
func (p *Process) Err() error {
	<-p.done
	return p.err
}

// Stop sends the child sig, gives it grace to exit, and kills whatever is left. It may be called again.
func (p *Process) Stop(sig os.Signal, grace time.Duration) {
	select {
	case <-p.done:
		return
	default:
	}
	if handle, err := Find(p.PID()); err == nil {
		handle.Stop(sig, grace)
	} else {
		_ = p.cmd.Process.Kill() // It has most likely just exited.
	}
	<-p.done
}

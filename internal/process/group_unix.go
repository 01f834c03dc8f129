//go:build unix

package process

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"os/user"
	"runtime"
	"slices"
	"strconv"
	"syscall"
	"time"
)

// guardName is the argv[0] under which this program acts as a guard. It leaves out the program's own name so that
// killing that by name spares the guard.
const guardName = "process-guard"

// The variables that tell a guard its group's tag, and any folder to remove.
const (
	tagVariable    = "GUARD_TAG"
	folderVariable = "GUARD_FOLDER"
)

// A guard leads a process group and waits on a pipe that only its parent holds. The kernel closes the pipe however
// the parent dies, SIGKILL included, and the guard then ends the group. This runs from init so that it works in
// every binary that starts children, test binaries too.
func init() {
	if len(os.Args) != 1 || os.Args[0] != guardName {
		return
	}
	signal.Ignore(syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	_ = os.Stdout.Close()
	_, _ = io.Copy(io.Discard, os.Stdin)
	tag, _ := strconv.ParseUint(os.Getenv(tagVariable), 10, 64)
	endGroup(os.Getpid(), tag)
	if dir := os.Getenv(folderVariable); dir != "" {
		// The parent's children, such as git, may write there for a moment longer.
		await(killPatience, func() bool {
			err := os.RemoveAll(dir)
			time.Sleep(200 * time.Millisecond)
			_, statErr := os.Lstat(dir)
			return err == nil && statErr != nil
		})
		os.RemoveAll(dir + lockSuffix)
	}
	syscall.Exit(0)
}

// A Group holds children that all end when it is closed or this program dies.
type Group struct {
	guard    *exec.Cmd
	lifeline io.Closer
	tag      uint64
}

// NewGroup starts an empty group.
func NewGroup() (*Group, error) { return newGroup("") }

// guardFolder has dir removed if this program dies before it calls dismiss.
func guardFolder(dir string) (dismiss func(), err error) {
	group, err := newGroup(dir)
	if err != nil {
		return func() {}, err
	}
	return group.Close, nil
}

func newGroup(dir string) (*Group, error) {
	guard, err := Self(guardName)
	if err != nil {
		return nil, err
	}
	tag := newTag()
	guard.Env = append(os.Environ(), tagVariable+"="+strconv.FormatUint(tag, 10), folderVariable+"="+dir)
	guard.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	lifeline, err := guard.StdinPipe()
	if err != nil {
		return nil, err
	}
	ready, err := guard.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := withTag(0, guard.Start); err != nil {
		return nil, fmt.Errorf("start the guard process: %w", err)
	}
	// Waiting keeps the guard's start-up out of whatever the caller measures next.
	_, _ = io.Copy(io.Discard, ready)
	return &Group{guard, lifeline, tag}, nil
}

// Self returns a command that runs this program again with name as its argv[0].
func Self(name string) (*exec.Cmd, error) {
	// Unlike the path, this link still works after the binary has been replaced.
	if runtime.GOOS == "linux" {
		return &exec.Cmd{Path: "/proc/self/exe", Args: []string{name}}, nil
	}
	path, err := os.Executable()
	return &exec.Cmd{Path: path, Args: []string{name}}, err
}

// Start starts cmd inside the group. The caller waits for it.
func (g *Group) Start(cmd *exec.Cmd, opts Options) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: g.guard.Process.Pid, Credential: credential(opts.User)}
	return withTag(g.tag, func() error { return startPinned(cmd, opts.CPUs) })
}

// Kill ends every member and leaves the group usable.
func (g *Group) Kill() { endGroup(g.guard.Process.Pid, g.tag) }

// Close ends every member and the group itself.
func (g *Group) Close() {
	g.Kill()
	_ = g.guard.Process.Kill()
	_ = g.lifeline.Close()
	_ = g.guard.Wait()
}

// endGroup kills a guard's group, and also descendants that left it, as PostgreSQL's backends and daemons do.
func endGroup(guard int, tag uint64) {
	self := os.Getpid() // has the tag while it starts a member
	isMember := func(pid, group int) bool { return pid != guard && pid != self && (group == guard || hasTag(pid, tag)) }
	// Mostly no member is left, which is far cheaper to see than the whole table of processes.
	if slices.ContainsFunc(listPIDs(), func(pid int) bool { return isMember(pid, groupOf(pid)) }) {
		killAll(func(e entry) bool { return isMember(e.PID, e.group) })
	}
}

func detach(cmd *exec.Cmd, as *User) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Credential: credential(as)}
}

func credential(as *User) *syscall.Credential {
	if as == nil {
		return nil
	}
	return &syscall.Credential{Uid: uint32(as.UID), Gid: uint32(as.GID)}
}

// Unprivileged returns the account "nobody" when we are root, and nil otherwise.
func Unprivileged() *User {
	if os.Geteuid() != 0 {
		return nil
	}
	const conventionalID = 65534
	nobody := &User{conventionalID, conventionalID}
	if account, err := user.Lookup("nobody"); err == nil {
		uid, uidErr := strconv.Atoi(account.Uid)
		gid, gidErr := strconv.Atoi(account.Gid)
		if uidErr == nil && gidErr == nil {
			nobody = &User{uid, gid}
		}
	}
	return nobody
}

func groupOf(pid int) int {
	group, _ := syscall.Getpgid(pid)
	return group
}

package check

import (
	"bufio"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"benchpub/internal/process"
)

// A turnTaker is a driver's process that runs only in its turn. It has two named pipes in dir. To end a turn it writes a
// line to ask: the thread that will take samples in the next one, or 0, and the word overlap if that turn is to be
// shared with the other side. It then waits for a byte on grant.
type turnTaker struct {
	dir        string
	group      *process.Group
	ask, grant *os.File
	asked      *bufio.Scanner
	// waits says that it has asked for a turn, or ended, since its last one.
	waits, ended bool
	// thread and overlaps are what it asked last.
	thread   int
	overlaps bool
	// release undoes the pinning of that thread.
	release func()
}

func newTurnTaker(dir string, group *process.Group) (*turnTaker, error) {
	if err := os.Mkdir(dir, 0o700); err != nil {
		return nil, err
	}
	ask, askErr := newNamedPipe(filepath.Join(dir, "ask"))
	grant, grantErr := newNamedPipe(filepath.Join(dir, "grant"))
	t := &turnTaker{dir: dir, group: group, ask: ask, grant: grant, asked: bufio.NewScanner(ask)}
	if err := errors.Join(askErr, grantErr); err != nil {
		t.remove()
		return nil, err
	}
	return t, nil
}

func (t *turnTaker) remove() {
	_ = t.ask.Close()
	_ = t.grant.Close()
	_ = os.RemoveAll(t.dir)
}

// leave says that the process has ended.
func (t *turnTaker) leave() { _, _ = t.ask.WriteString("ended\n") }

// await waits until the process asks for a turn, or ends.
func (t *turnTaker) await() (ended bool) {
	if t.waits {
		return t.ended
	}
	t.asked.Scan()
	number, overlaps := strings.CutSuffix(t.asked.Text(), " overlap")
	thread, err := strconv.Atoi(number)
	t.waits, t.ended, t.overlaps = true, err != nil, overlaps
	if t.ended {
		return true
	}
	if thread != t.thread && t.release != nil {
		t.release()
		t.release = nil
	}
	t.thread = thread
	return false
}

// grantTurns waits until every process has asked or ended. From then on it lets one run at a time, until all have ended.
// All take their samples on one CPU, the scheduler's choice for the first, since two CPUs of a shared host can differ twofold.
func grantTurns(takers []*turnTaker) {
	queue := slices.DeleteFunc(slices.Clone(takers), (*turnTaker).await)
	cpu, chosen := 0, false
	for len(queue) > 0 {
		var running []*turnTaker
		running, queue = nextTurn(queue)
		for _, next := range running {
			if next.thread != 0 && !chosen {
				cpu, chosen = process.LastCPU(next.thread)
			}
			if next.thread != 0 && chosen && next.release == nil {
				next.release = next.group.Pin(next.thread, cpu)
			}
		}
		for _, next := range running {
			next.waits = false
			_, _ = next.grant.WriteString("\n")
		}
		queue = append(queue, slices.DeleteFunc(running, (*turnTaker).await)...)
	}
}

// nextTurn picks the first that wants to run alone. Those that want to overlap wait until all do.
func nextTurn(queue []*turnTaker) (running, waiting []*turnTaker) {
	i := slices.IndexFunc(queue, func(t *turnTaker) bool { return !t.overlaps })
	if i < 0 {
		return queue, nil
	}
	return []*turnTaker{queue[i]}, slices.Concat(queue[:i], queue[i+1:])
}

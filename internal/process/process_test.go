//go:build linux

package process

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"
	"pgregory.net/rapid"

	"benchpub/internal/testkit/property"
)

// stubbornFamily prints the ids of a child in the group, a child in a session of its own, and itself. All ignore TERM.
const stubbornFamily = `trap '' TERM; sleep 600 & a=$!; setsid sleep 600 & echo $a $! $$; wait`

func TestMain(m *testing.M) {
	switch os.Getenv("PROCESS_TEST_ROLE") {
	case "owner":
		cmd := exec.Command("sh", "-c", stubbornFamily)
		cmd.Stdout = os.Stdout
		_ = Run(context.Background(), cmd, Options{})
	case "tempdir":
		holdTempDir()
	case "spike":
		spike()
	default:
		os.Exit(m.Run())
	}
}

const spikeBytes = 64 << 20

// spike answers each line of input by touching memory and giving it back.
func spike() {
	for input := bufio.NewScanner(os.Stdin); input.Scan(); {
		memory, _ := unix.Mmap(-1, 0, spikeBytes, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE|unix.MAP_POPULATE)
		if input.Text() != "keep" {
			_ = unix.Munmap(memory)
		}
		fmt.Println("done")
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func readFamily(t *testing.T, out io.Reader) []Handle {
	t.Helper()
	var a, b, c int
	must(fmt.Fscan(out, &a, &b, &c))
	await(time.Minute, func() bool { e, _ := readEntry(b); return e.group == b })
	return []Handle{must(Find(a)), must(Find(b)), must(Find(c))}
}

func TestStopEndsEveryDescendant(t *testing.T) {
	cmd := exec.Command("sh", "-c", stubbornFamily)
	out := must(cmd.StdoutPipe())
	p := must(Start(cmd, Options{}))
	members := readFamily(t, out)
	p.Stop(syscall.SIGTERM, 10*time.Millisecond)
	if slices.ContainsFunc(members, Handle.Alive) {
		t.Fatal("a descendant survived")
	}
	p.Stop(syscall.SIGTERM, 0)
}

func TestNothingSurvivesTheOwnersSIGKILL(t *testing.T) {
	owner := exec.Command(os.Args[0])
	owner.Env = append(os.Environ(), "PROCESS_TEST_ROLE=owner")
	out := must(owner.StdoutPipe())
	must(0, owner.Start())
	members := readFamily(t, out)
	guard, _ := readEntry(members[0].PID)
	members = append(members, must(Find(guard.group)))
	must(0, owner.Process.Kill())
	_ = owner.Wait()
	await(time.Minute, func() bool { return !slices.ContainsFunc(members, Handle.Alive) })
	if slices.ContainsFunc(members, Handle.Alive) {
		t.Fatal("a descendant or the guard survived")
	}
}

func TestStopLetsTheChildFinish(t *testing.T) {
	cmd := exec.Command("sh", "-c", `trap 'exit 7' TERM; echo; sleep 600 & wait`)
	out := must(cmd.StdoutPipe())
	p := must(Start(cmd, Options{}))
	must(out.Read(make([]byte, 1)))
	p.Stop(syscall.SIGTERM, time.Minute)
	if exit, _ := errors.AsType[*exec.ExitError](p.Err()); exit == nil || exit.ExitCode() != 7 {
		t.Fatalf("got %v, want the handler's exit code", p.Err())
	}
}

func TestAnExitEndsWhatWasLeftBehind(t *testing.T) {
	var out strings.Builder
	cmd := exec.Command("sh", "-c", `sleep 600 >/dev/null & echo $!`)
	cmd.Stdout = &out
	must(0, Run(t.Context(), cmd, Options{}))
	var pid int
	must(fmt.Sscan(out.String(), &pid))
	if _, err := Find(pid); err == nil {
		t.Fatal("the orphan survived")
	}
}

func TestAReusedIDIsLeftAlone(t *testing.T) {
	p := must(Start(exec.Command("sleep", "600"), Options{}))
	defer p.Stop(os.Kill, 0)
	current := must(Find(p.PID()))
	Handle{current.PID, current.Started - 1}.Stop(os.Kill, 0)
	if !current.Alive() {
		t.Fatal("a stale handle killed another process")
	}
}

func TestPinningAndSteppingDown(t *testing.T) {
	allowed := AllowedCPUs()
	last := allowed[len(allowed)-1]
	var out strings.Builder
	cmd := exec.Command("cat", "/proc/self/status")
	cmd.Dir, cmd.Stdout = "/", &out
	must(0, Run(t.Context(), cmd, Options{CPUs: []int{last}, User: Unprivileged()}))
	if !strings.Contains(out.String(), fmt.Sprintf("Cpus_allowed_list:\t%d\n", last)) || Counters([]byte(out.String()))["Uid"] == 0 {
		t.Errorf("not pinned, or still root:\n%s", &out)
	}
	if err := Run(t.Context(), exec.Command("true"), Options{CPUs: []int{last, maxCPUs - 1}}); err == nil {
		t.Error("a CPU that is not there was accepted")
	}
	must(0, PinSelf([]int{last}))
	pinned := AllowedCPUs()
	must(0, PinSelf(allowed))
	if !slices.Equal(pinned, []int{last}) || !slices.Equal(AllowedCPUs(), allowed) {
		t.Errorf("pinned to %v, then %v", pinned, AllowedCPUs())
	}
}

func TestTreeUsage(t *testing.T) {
	cmd := exec.Command("sh", "-c", `"$0"; exit`, os.Args[0]) // The memory is a descendant's.
	cmd.Env = append(os.Environ(), "PROCESS_TEST_ROLE=spike")
	in, out := must(cmd.StdinPipe()), bufio.NewReader(must(cmd.StdoutPipe()))
	p := must(Start(cmd, Options{}))
	defer p.Stop(os.Kill, 0)
	tree := must(NewTree(p.PID()))
	ask := func(word string) Usage {
		must(fmt.Fprintln(in, word))
		must(out.ReadString('\n'))
		return must(tree.Usage())
	}
	if use := ask("free"); use.Memory >= spikeBytes || use.HighWater < spikeBytes {
		t.Errorf("after a spike: %+v", use)
	}
	tree.ResetHighWater()
	if use := must(tree.Usage()); use.HighWater >= spikeBytes {
		t.Errorf("after a reset: %+v", use)
	}
	if use := ask("keep"); use.Memory < spikeBytes || use.Memory > 2*spikeBytes {
		t.Errorf("while held: %+v", use)
	}
	p.Stop(os.Kill, 0)
	if _, err := tree.Usage(); err == nil {
		t.Error("a dead tree gave a reading")
	}
}

func TestParseStat(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		name := rapid.StringMatching(`[a-z() \nZ0-9]{0,15}`).Draw(t, "name")
		got, ok := parseStat(9, []byte("9 ("+name+") S 4 5 6 0 -1 0 0 0 0 0 10 20 30 40 20 0 1 0 777"+strings.Repeat(" 0", 16)+" 3 0\n"))
		if want := (entry{Handle: Handle{9, 777}, parent: 4, group: 5, lastCPU: 3, cpu: time.Second}); !ok || got != want {
			t.Fatalf("got %+v", got)
		}
	})
}

func TestCgroupUsage(t *testing.T) {
	dir := t.TempDir()
	if _, err := CgroupUsage(dir); err == nil {
		t.Error("an empty folder passed for a cgroup")
	}
	must(0, os.WriteFile(filepath.Join(dir, "cpu.stat"), []byte("usage_usec 1500000\nuser_usec 1\n"), 0o644))
	must(0, os.WriteFile(filepath.Join(dir, "memory.stat"), []byte("anon 100\nfile 9000\nfile_mapped 20\n"), 0o644))
	if got := must(CgroupUsage(dir)); got != (Usage{CPU: 1500 * time.Millisecond, Memory: 120}) {
		t.Errorf("got %+v", got)
	}
}

func TestCPULists(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		cpus := rapid.SliceOfDistinct(rapid.IntRange(0, 20), rapid.ID).Draw(t, "cpus")
		slices.Sort(cpus)
		if got, err := ParseCPUs(FormatCPUs(cpus)); err != nil || !slices.Equal(got, cpus) {
			t.Fatalf("%v came back as %v, %v", cpus, got, err)
		}
	})
	for _, bad := range []string{"3-1", "-1", "a", "1,,2", "0-99999999", "1-", "0--1"} {
		if _, err := ParseCPUs(bad); err == nil {
			t.Errorf("%q was accepted", bad)
		}
	}
}

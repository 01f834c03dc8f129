//go:build linux

package process

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestClosingAGroupEndsItsDaemonsAlone(t *testing.T) {
	daemon := func(group *Group) Handle {
		cmd := exec.Command("sh", "-c", "env -i setsid sleep 600 >/dev/null 2>&1 & echo $!")
		out := must(cmd.StdoutPipe())
		var pid int
		if err := group.Start(cmd, Options{}); err != nil {
			t.Fatal(err)
		}
		must(fmt.Fscan(out, &pid))
		_ = cmd.Wait()
		await(time.Minute, func() bool { e, _ := readEntry(pid); return e.group == pid })
		return must(Find(pid))
	}
	first, second := must(NewGroup()), must(NewGroup())
	defer second.Close()
	ended, spared := daemon(first), daemon(second)
	first.Close()
	if ended.Alive() || !spared.Alive() {
		t.Errorf("the group's daemon is alive: %t; the other group's: %t", ended.Alive(), spared.Alive())
	}
}

func holdTempDir() {
	dir, _, _ := TempDir("held-")
	_ = os.WriteFile(filepath.Join(dir, "file"), nil, 0o666)
	fmt.Println(dir)
	time.Sleep(time.Hour)
}

func TestTempDirGoesWhenItsOwnerIsKilled(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	owner := exec.Command(os.Args[0])
	owner.Env = append(os.Environ(), "PROCESS_TEST_ROLE=tempdir")
	out := must(owner.StdoutPipe())
	if err := owner.Start(); err != nil {
		t.Fatal(err)
	}
	dir := strings.TrimSpace(must(bufio.NewReader(out).ReadString('\n')))

	// Of two folders that are old enough to be swept, only the one without a living owner is.
	stale := filepath.Join(os.TempDir(), "held-stale")
	_ = os.Mkdir(stale, 0o700)
	_ = os.WriteFile(stale+lockSuffix, nil, 0o600)
	for _, lock := range []string{stale + lockSuffix, dir + lockSuffix} {
		_ = os.Chtimes(lock, time.Time{}, time.Now().Add(-time.Hour))
	}
	sweep("held-")
	if left := must(filepath.Glob(filepath.Join(os.TempDir(), "*"))); len(left) != 2 || left[0] != dir {
		t.Errorf("the sweep left %q, want %s and its lock", left, dir)
	}

	_ = owner.Process.Kill()
	_ = owner.Wait()
	isEmpty := func() bool { return len(must(os.ReadDir(os.TempDir()))) == 0 }
	if await(time.Minute, isEmpty); !isEmpty() {
		t.Errorf("%s outlived its owner", dir)
	}
}

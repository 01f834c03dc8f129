package check

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"benchpub/internal/process"
)

// takeTurns runs each script as a driver, and returns the words that they printed. The function turn ends a turn.
func takeTurns(t *testing.T, scripts ...string) []string {
	t.Helper()
	const functions = `turn() { echo "$1" > "$0/ask"; read -r _ < "$0/grant"; }
cpus() { while read -r name list; do [ "$name" = Cpus_allowed_list: ] && echo "$list"; done < /proc/$$/status; }
`
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	var takers []*turnTaker
	for _, script := range scripts {
		group, err := process.NewGroup()
		if err != nil {
			t.Fatal(err)
		}
		defer group.Close()
		taker, err := newTurnTaker(filepath.Join(t.TempDir(), "turns"), group)
		if err != nil {
			t.Fatal(err)
		}
		defer taker.remove()
		takers = append(takers, taker)
		cmd := exec.Command("sh", "-c", functions+script, taker.dir)
		cmd.Stdout = log
		go func() {
			defer taker.leave()
			_ = runAlone(t.Context(), group, cmd)
		}()
	}
	grantTurns(takers)
	text, _ := os.ReadFile(log.Name())
	return strings.Fields(string(text))
}

func TestOneProcessRunsAtATime(t *testing.T) {
	const slow, quick = `sleep 0.1; for i in 1 2; do turn 0; sleep 0.05; echo a$i; done`, `for i in 1 2 3 4; do turn 0; echo b$i; done`
	if got := strings.Join(takeTurns(t, slow, quick), " "); got != "a1 b1 a2 b2 b3 b4" {
		t.Errorf("the order was %s", got)
	}
	if got := strings.Join(takeTurns(t, "exit 1", quick), " "); got != "b1 b2 b3 b4" {
		t.Errorf("beside a process that never asks, the order was %s", got)
	}
}

func TestSamplesAloneAreTakenOnOneCPU(t *testing.T) {
	const script = `turn 0; cpus; turn $$; cpus; turn 0; cpus`
	got := takeTurns(t, script, script)
	if len(got) != 6 {
		t.Fatalf("the CPUs were %q", got)
	}
	if _, err := strconv.Atoi(got[2]); err != nil || got[3] != got[2] || got[4] != got[0] || got[5] != got[0] {
		t.Errorf("before, during and after samples the CPUs were %q", got)
	}
}

func TestAStrangersThreadIsNotPinned(t *testing.T) {
	const list = `grep Cpus_allowed_list /proc/$PPID/status; `
	got := takeTurns(t, `turn 0; `+list+`turn $PPID; `+list)
	if len(got) != 4 || got[1] != got[3] {
		t.Errorf("the CPUs of a process outside the group were %q", got)
	}
}

func TestProcessesOverlapOnlyOnceBothAskTo(t *testing.T) {
	// Each waits in its shared turn for the other to have begun, which would never end if they ran one at a time.
	t.Setenv("MET", t.TempDir())
	const meet = `turn "$$ overlap"; touch "$MET/$$"; until [ "$(ls "$MET" | wc -l)" = 2 ]; do sleep 0.01; done; echo both; turn 0; `
	got := takeTurns(t, meet+`echo a`, `turn 0; sleep 0.05; echo set-up; turn 0; echo more; `+meet+`echo b`)
	if want := "set-up more both both a b"; strings.Join(got, " ") != want {
		t.Errorf("the order was %s, want %s", got, want)
	}
	if got := takeTurns(t, `turn "$$ overlap"; echo a`, `turn 0; echo b`); strings.Join(got, " ") != "b a" {
		t.Errorf("beside a process that ends without overlapping, the order was %s", got)
	}
}

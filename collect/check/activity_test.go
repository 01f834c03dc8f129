package check

import (
	"fmt"
	"testing"
)

func TestOnlyABenchmarkThatJustComputesIsSelfContained(t *testing.T) {
	proc := func(reads, writes, waits, kilobytes int) string {
		const layout = "syscr: %d\nsyscw: %d\nVmHWM:\t%d kB\nvoluntary_ctxt_switches:\t%d\nnonvoluntary_ctxt_switches:\t%[1]d000\n"
		return fmt.Sprintf(layout, reads, writes, kilobytes, waits)
	}
	before := snapshot{Proc: proc(10, 20, 30, 5000), Clock: 7, CPU: 3}
	for name, c := range map[string]struct {
		calls int64
		after snapshot
		want  bool
	}{
		"one call":                  {1, snapshot{proc(12, 20, 30, 5000), 8, 4}, true},
		"a few garbage collections": {100, snapshot{proc(12, 20, 38, 5000), 8, 4.4}, true},
		"a read in its one call":    {1, snapshot{proc(13, 20, 30, 5000), 8, 4}, false},
		"a write in every call":     {100, snapshot{proc(12, 120, 30, 5000), 8, 4}, false},
		"a wait in every call":      {100, snapshot{proc(12, 20, 130, 5000), 8, 3.1}, false},
		"a second busy thread":      {100, snapshot{proc(12, 20, 30, 5000), 8, 5}, false},
		"two gigabytes":             {100, snapshot{proc(12, 20, 30, 2<<20), 8, 4}, false},
		"counters that stand still": {100, snapshot{before.Proc, 8, 4}, false},
	} {
		if got := (activity{Calls: c.calls, Before: before, After: c.after}).isSelfContained(); got != c.want {
			t.Errorf("%s: self-contained is %t", name, got)
		}
	}
}

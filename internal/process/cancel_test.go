//go:build linux

package process

import (
	"context"
	"os/exec"
	"testing"
)

func TestAKillOnCancelSparesTheNextMember(t *testing.T) {
	group, err := NewGroup()
	if err != nil {
		t.Fatal(err)
	}
	defer group.Close()
	start := func(seconds string) *exec.Cmd {
		cmd := exec.Command("sleep", seconds)
		if err := group.Start(cmd, Options{}); err != nil {
			t.Fatal(err)
		}
		return cmd
	}
	for range 10 {
		ctx, cancel := context.WithCancel(t.Context())
		hung, disarm := start("600"), group.KillOnCancel(ctx)
		cancel()
		_ = hung.Wait()
		disarm()
		if err := start("0.05").Wait(); err != nil {
			t.Fatal("the next member ended with", err)
		}
	}
}

package action

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"benchpub/internal/testkit"
)

func TestAGoThatCannotFetchANewerOneIsNamed(t *testing.T) {
	testkit.Tool(t, "bash")
	for version, tooOld := range map[string]bool{"1.9": true, "1.16.15": true, "1.20": true, "1.21.0": false, "1.26.8": false} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, "go"), []byte("#!/bin/sh\necho go version go"+version+" linux/amd64\n"), 0o755); err != nil {
			t.Fatal(err)
		}
		cmd := exec.Command("bash", "install.sh", "build")
		cmd.Env = []string{"PATH=" + dir + ":" + os.Getenv("PATH"), "RUNNER_TEMP=" + dir, "GITHUB_ACTION_PATH=.", "GITHUB_PATH=" + dir + "/path"}
		out, err := cmd.CombinedOutput()
		if (err != nil) != tooOld || strings.Contains(string(out), "Go 1.21 or later") != tooOld {
			t.Errorf("Go %s: %v: %s", version, err, out)
		}
	}
}

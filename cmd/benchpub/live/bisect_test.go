//go:build live

package live

import (
	"bufio"
	"os"
	"strings"
	"testing"

	"benchpub/internal/testkit"
	"benchpub/internal/testkit/sample"
)

func TestBisectPassesABrokenCommitAndAnInterruption(t *testing.T) {
	p := sample.New(t, "go")
	good := p.History(3, 0, 0)[0]
	testkit.WriteFile(t, p.Dir, "text/broken.go", "package text\n\nfunc broken() {")
	p.Shell("git add . && git -c user.name=test -c user.email=test@example.com commit -qm break && git rm -q text/broken.go")
	cause := p.History(4, 3, 200)[3]
	testkit.WriteFile(t, p.Dir, "notes.txt", "mine")
	args := []string{"bisect", "--good", good, "--case", "Checksum", "--benchtime", "10ms"}

	first := testkit.Command(t, p.Dir, args...)
	first.Env = append(os.Environ(), p.Env...)
	progress, _ := first.StderrPipe()
	if err := first.Start(); err != nil {
		t.Fatal(err)
	}
	for lines := bufio.NewScanner(progress); lines.Scan(); {
		if strings.HasPrefix(lines.Text(), "passing over") {
			_ = first.Process.Signal(os.Interrupt)
		}
	}
	if err := first.Wait(); err == nil {
		t.Fatal("the search never met the broken commit")
	}

	result := p.Run(args...)
	if result.Code != 0 || !strings.Contains(result.Stdout, "Commit "+cause[:10]) || !strings.Contains(result.Stderr, "going on with an interrupted search") {
		t.Errorf("want %.10s; exit %d\n%s%s", cause, result.Code, result.Stdout, result.Stderr)
	}
	if strings.Count(result.Stderr, "building commit "+good[:10]) != 1 {
		t.Errorf("the good end was not built just once:\n%s", result.Stderr)
	}
	if status := testkit.Git(t, p.Dir, "status", "--porcelain", "--branch"); status != "## feature\n?? notes.txt" {
		t.Errorf("the checkout is now %q", status)
	}
}

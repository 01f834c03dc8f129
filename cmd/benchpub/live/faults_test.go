//go:build live && linux

package live

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"benchpub/internal/pack"
	"benchpub/internal/store"
	"benchpub/internal/testkit"
	"benchpub/schemas"
	"benchpub/site/frozen"
)

// victim is a folder of results that commands are interrupted in.
type victim struct {
	t         *testing.T
	dir, bare string
	serial    int
	// safe lists the finished runs and releases seen so far.
	safe []string
}

func newVictim(t *testing.T, dir string) *victim {
	v := &victim{t: t, dir: dir, bare: docsRepository(t)}
	testkit.Run(t, dir, 0, v.commands()["import"]()...)
	return v
}

// commands make arguments that always have something new to write.
func (v *victim) commands() map[string]func() []string {
	fresh := func() []string {
		v.serial++
		var lines strings.Builder
		for i := range 30 {
			fmt.Fprintf(&lines, `{"case":"c%d","metric":"time","unit":"s","better":"lower","values":[1,%d]}`+"\n", i, v.serial)
		}
		return []string{"import", testkit.WriteFile(v.t, v.t.TempDir(), "in.jsonl", lines.String())}
	}
	afterImport := func(args ...string) []string {
		testkit.Exec(v.t, testkit.Command(v.t, v.dir, fresh()...))
		return args
	}
	return map[string]func() []string{
		"import": fresh,
		"collect": func() []string {
			return []string{"collect", "command", "--rounds", "10", "--target", "a=true", "--target", "b=true"}
		},
		"build":   func() []string { return afterImport("build") },
		"release": func() []string { return afterImport("release", fmt.Sprint("v1.", v.serial/4), "--force") },
		"publish": func() []string { return afterImport("publish", "--repo", v.bare, "--force") },
	}
}

// check requires that every stored run and release is whole, and that none has gone.
func (v *victim) check(after string) {
	v.t.Helper()
	results := filepath.Join(v.dir, "results")
	runs, err := store.List(results)
	var present []string
	for _, run := range runs {
		if err == nil {
			err = run.Load()
		}
		if run.Manifest.Status == schemas.RunFinished {
			present = append(present, run.Manifest.ID)
		}
	}
	if err != nil {
		v.t.Fatalf("after %s: %v", after, err)
	}
	releases, err := store.Releases(results)
	for _, release := range releases {
		if present = append(present, release.Name); err == nil {
			err = frozen.Read(release, func(string, []byte) error { return nil })
		}
	}
	if lost := slices.DeleteFunc(v.safe, func(name string) bool { return slices.Contains(present, name) }); err != nil || len(lost) > 0 {
		v.t.Fatalf("after %s: lost %q; %v", after, lost, err)
	}
	v.safe = present
}

// sameAsFreshBuild requires that what happened to the site's folder has left no trace in it.
func (v *victim) sameAsFreshBuild() {
	v.t.Helper()
	fresh := v.t.TempDir()
	testkit.Run(v.t, v.dir, 0, "build")
	testkit.Run(v.t, v.dir, 0, "build", "--out", fresh)
	got, want := testkit.Tree(v.t, filepath.Join(v.dir, "public")), testkit.Tree(v.t, fresh)
	for name := range got {
		if got[name] != want[name] {
			v.t.Errorf("public/%s is not as in a fresh build", name)
		}
	}
	if len(got) != len(want) {
		v.t.Errorf("public has %d files, and a fresh build %d", len(got), len(want))
	}
}

// killAfter reports whether the command was still running.
func killAfter(t *testing.T, cmd *exec.Cmd, delay time.Duration) bool {
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	timer := time.AfterFunc(delay, func() { _ = cmd.Process.Kill() })
	defer timer.Stop()
	_ = cmd.Wait()
	return !cmd.ProcessState.Exited()
}

func TestKilledAtRandomMoments(t *testing.T) {
	const killsEach = 40
	random := rand.New(rand.NewPCG(11, 0))
	for _, name := range []string{"collect", "import", "build", "release", "publish"} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("TMPDIR", t.TempDir())
			v := newVictim(t, t.TempDir())
			arguments := v.commands()[name]
			usual := testkit.Run(t, v.dir, 0, arguments()...).Wall
			for kills := 0; kills < killsEach; {
				args := arguments()
				if killAfter(t, testkit.Command(t, v.dir, args...), time.Duration(random.Float64()*float64(usual))) {
					kills++
				}
				usual = testkit.Run(t, v.dir, 0, args...).Wall
				v.check(name)
			}
			v.sameAsFreshBuild()
			if name == "publish" {
				testkit.Git(t, v.bare, "fsck", "--no-dangling")
				listing := testkit.Git(t, v.bare, "ls-tree", "--name-only", "gh-pages:bench/results")
				got := slices.DeleteFunc(strings.Fields(listing), func(name string) bool { return name == pack.CellsDir })
				if !slices.Equal(got, slices.Sorted(slices.Values(v.safe))) {
					t.Errorf("the branch has %d of %d runs", len(got), len(v.safe))
				}
			}
		})
	}
}

func TestKilledCollectLeavesNoEngine(t *testing.T) {
	dir := t.TempDir()
	testkit.Tool(t, "npm")
	args := []string{"collect", "graph", "--profile", "dev", "--op", "match_by_index", "--target", "a=falkordb", "--target", "b=falkordb"}
	usual := testkit.Run(t, dir, 0, append(args, "--rounds", "1")...).Wall
	seen := 0
	for attempt := 0; seen < 3 && attempt < 30; attempt++ {
		cmd := testkit.Command(t, dir, append(args, "--rounds", "1000")...)
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		time.Sleep(min(usual, 2*time.Second) * time.Duration(1+attempt) / 3)
		children := descendants(cmd.Process.Pid)
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		for _, pid := range children {
			for waited := 0; isRunning(pid); waited++ {
				if time.Sleep(50 * time.Millisecond); waited == 200 {
					t.Fatalf("process %d outlived benchpub", pid)
				}
			}
		}
		seen += min(len(children), 1)
	}
	if seen == 0 {
		t.Error("no engine was ever running at the kill")
	}
}

func descendants(pid int) (all []int) {
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	for _, list := range lists {
		text, _ := os.ReadFile(list)
		for field := range strings.FieldsSeq(string(text)) {
			child, _ := strconv.Atoi(field)
			all = append(append(all, child), descendants(child)...)
		}
	}
	return all
}

func isRunning(pid int) bool {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return err == nil && !strings.Contains(string(stat), ") Z ")
}

func TestFullDisk(t *testing.T) {
	dir := t.TempDir()
	if err := syscall.Mount("tmpfs", dir, "tmpfs", 0, "size=32m"); err != nil {
		t.Skipf("cannot make a small disk: %v", err)
	}
	defer func() { _ = syscall.Unmount(dir, syscall.MNT_DETACH) }()
	v := newVictim(t, dir)
	testkit.Run(t, dir, 0, "release", "v1.0")
	for _, name := range []string{"collect", "import", "build", "release"} {
		refusals := 0
		for _, room := range []int64{0, 4 << 10, 8 << 10, 64 << 10, 900 << 10} {
			args, site := v.commands()[name](), testkit.Tree(t, filepath.Join(dir, "public"))
			ballast := filepath.Join(dir, "ballast")
			_ = os.WriteFile(ballast, make([]byte, 32<<20), 0o666) // it stops when the disk is full
			info, _ := os.Stat(ballast)
			_ = os.Truncate(ballast, info.Size()-room)
			result := testkit.Exec(t, testkit.Command(t, dir, args...))
			if result.Code != 0 {
				if refusals++; result.Code != 2 || !strings.Contains(result.Stderr, "no space left") {
					t.Errorf("%s with %d bytes free: exit %d: %s", name, room, result.Code, result.Stderr)
				}
				for file, content := range site {
					if now, _ := os.ReadFile(filepath.Join(dir, "public", file)); string(now) != content {
						t.Errorf("a failed %s changed public/%s", name, file)
					}
				}
			}
			v.check(name + " on a full disk")
			_ = os.Remove(ballast)
			testkit.Run(t, dir, 0, args...)
		}
		if refusals == 0 {
			t.Errorf("%s never met the full disk", name)
		}
	}
	v.sameAsFreshBuild()
}

func TestAllAtOnceInOneFolder(t *testing.T) {
	v := newVictim(t, t.TempDir())
	testkit.Run(t, v.dir, 0, v.commands()["release"]()...)
	for range 3 {
		var commands []*exec.Cmd
		for _, arguments := range v.commands() {
			args := arguments()
			commands = append(commands, testkit.Command(t, v.dir, args...), testkit.Command(t, v.dir, args...))
		}
		var jobs sync.WaitGroup
		for _, cmd := range commands {
			jobs.Go(func() {
				if output, err := cmd.CombinedOutput(); err != nil {
					t.Errorf("%s: %v: %s", cmd.Args[1], err, output)
				}
			})
		}
		jobs.Wait()
		v.check("all at once")
	}
	v.sameAsFreshBuild()
}

package main

import (
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"benchpub/internal/testkit"
	"benchpub/internal/testkit/fakegithub"
)

var update = flag.Bool("update", false, "rewrite the expected output in the scripts")

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"benchpub": main})
}

// TestScripts runs the commands as users do. Beside testscript's own commands, scripts have
//
//	exit CODE PROGRAM ARG...   run a program and require that exit code
//	lastline NAME              set $NAME to the last line of standard output
//
// and the condition [corpus], under which $CORPUS is the folder of real result files.
// $FAKE_GITHUB is the address of a stand-in for GitHub's API.
func TestScripts(t *testing.T) {
	corpus := os.Getenv("BENCHPUB_CORPUS")
	goCache := testkit.Exec(t, exec.Command("go", "env", "GOCACHE")).LastLine()
	github := fakegithub.Start(t)
	testscript.Run(t, testscript.Params{
		Dir:           "testdata/script",
		UpdateScripts: *update,
		Setup: func(env *testscript.Env) error {
			env.Setenv("CORPUS", corpus)
			env.Setenv("TESTDATA", filepath.Join(testkit.Root(), "cmd", "benchpub", "testdata"))
			env.Setenv("FAKE_GITHUB", github.API)
			env.Setenv("GOCACHE", goCache)
			env.Setenv("BENCHPUB_CACHE", filepath.Join(env.WorkDir, ".cache"))
			for _, role := range []string{"AUTHOR", "COMMITTER"} {
				env.Setenv("GIT_"+role+"_NAME", "test")
				env.Setenv("GIT_"+role+"_EMAIL", "test@example.com")
			}
			return nil
		},
		Condition: func(name string) (bool, error) {
			if name != "corpus" {
				return false, errors.New("unknown condition")
			}
			return corpus != "", nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exit": requireExit, "lastline": lastLine},
	})
}

func requireExit(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

func lastLine(ts *testscript.TestScript, _ bool, args []string) {
	out := strings.TrimSpace(ts.ReadFile("stdout"))
	ts.Setenv(args[0], out[strings.LastIndexByte(out, '\n')+1:])
}

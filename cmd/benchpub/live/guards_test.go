//go:build live && linux

package live

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"benchpub/internal/testkit"
)

func TestInputPastALimitIsRefusedUnderAMemoryCap(t *testing.T) {
	dir := t.TempDir()
	sparse := func(name, head string, size int64) string {
		path := testkit.WriteFile(t, dir, name, head)
		if err := os.Truncate(path, size); err != nil {
			t.Fatal(err)
		}
		return path
	}
	record := `{"case":%q,"metric":"m","unit":"s","better":"lower","values":%s}` + "\n"
	first := fmt.Sprintf(record, "a", "[1]")
	for limit, path := range map[string]string{
		"64 MiB": testkit.WriteFile(t, dir, "line.jsonl", first+strings.Repeat("x", 65<<20)),
		"1 GiB":  sparse("document.json", `{"context":{},"benchmarks":[`+strings.Repeat(`{"name":"a","real_time":1,"cpu_time":1,"time_unit":"ns"},`, 9999), 2<<30),
		"200":    testkit.WriteFile(t, dir, "deep.jsonl", first+fmt.Sprintf(record, "b", strings.Repeat("[", 1e6))),
		"4096":   testkit.WriteFile(t, dir, "name.jsonl", fmt.Sprintf(record, strings.Repeat("n", 5000), "[1]")),
	} {
		cmd := exec.Command("sh", "-c", `ulimit -d 500000 && exec "$@"`, "sh", testkit.Binary(t), "import", path)
		cmd.Dir = dir
		result := testkit.Exec(t, cmd)
		if result.Code != 2 || !strings.Contains(result.Stderr, limit) || len(result.Stderr) > 1000 {
			t.Errorf("%s: exit %d: %.1000s", filepath.Base(path), result.Code, result.Stderr)
		}
	}
}

// Each secret is planted wherever users put such things, and then sought in all that is stored or built.
func TestPlantedSecretsAreNeverStored(t *testing.T) {
	const password, token = "pl4nted-passw0rd", "ghp_plantedplantedplantedplanted0123456"
	dir, home := t.TempDir(), filepath.Join(t.TempDir(), "planted-user")
	hostName, _ := os.Hostname()
	tool := testkit.WriteFile(t, home, "tool.sh", "echo \"$0 on $(uname -n) failed with $* and $MY_TOKEN\" >&2\nexit 1\n")
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	closed := listener.Addr().String()
	listener.Close()
	login := "planted-user:" + password + "@" + closed

	var printed strings.Builder
	benchpub := func(code int, args ...string) string {
		t.Helper()
		cmd := testkit.Command(t, dir, args...)
		cmd.Env = append(os.Environ(), "HOME="+home, "MY_TOKEN="+token)
		result := testkit.Exec(t, cmd)
		if printed.WriteString(result.Stdout + result.Stderr); result.Code != code {
			t.Errorf("%q: exit %d, want %d: %s", args, result.Code, code, result.Stderr)
		}
		return result.LastLine()
	}
	testkit.Git(t, dir, "init", "-q", "-b", "main")
	testkit.Git(t, dir, "remote", "add", "origin", "https://planted-user:"+token+"@code.example/o/r.git")
	testkit.Git(t, dir, "commit", "-q", "--allow-empty", "-m", "start")
	run := benchpub(0, "collect", "command", "--rounds", "2", "--label", "by planted@mail.example in "+home,
		"--target", "sh "+tool+" --password "+password, "--target", "echo postgres://planted-user:"+password+"@planted-host.example/db "+home)
	for suite, url := range map[string]string{"graph": "falkor://" + login, "vector": "postgres://" + login + "/db", "rdf": "http://" + login + "/sparql"} {
		benchpub(2, "collect", suite, "--profile", "dev", "--target", url)
	}
	benchpub(2, "collect", "graph", "--profile", "dev", "--target", "neo4j://"+login)
	benchpub(2, "collect", "vector", "--profile", "dev", "--target", "mysql://"+login+"/db")
	benchpub(0, "import", testkit.WriteFile(t, home, "google.json", fmt.Sprintf(`{"context":{"host_name":"planted-host","executable":%q},
		"benchmarks":[{"name":"Read","real_time":1,"cpu_time":1,"time_unit":"ns"}]}`, tool)))
	benchpub(0, "report", run, "--out", "report.html")
	benchpub(0, "compare", run, "--cells", "cells.json", "--format", "markdown", "--fail-on", "never")
	benchpub(0, "release", "v1")

	for _, secret := range []string{password, token} {
		if strings.Contains(printed.String(), secret) {
			t.Errorf("%s was printed", secret)
		}
	}
	private := []string{password, token, "planted-user", "planted-host", "planted@mail", closed}
	if len(hostName) > 8 { // a short one could be any word
		private = append(private, hostName)
	}
	files := testkit.Tree(t, dir)
	for name, content := range files {
		for _, secret := range private {
			if at := strings.Index(name+content, secret); at >= 0 && !strings.HasPrefix(name, ".git/") {
				t.Errorf("%s holds %.200q", name, (name + content)[max(at-60, 0):])
			}
		}
	}
	if !strings.Contains(files["report.html"], "exit status 1") {
		t.Error("the report does not show the failure whose message was planted")
	}
}

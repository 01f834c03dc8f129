package main

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"benchpub/internal/testkit"
)

// planter makes secrets of many shapes, and remembers them.
type planter struct {
	*rand.Rand
	secrets []string
}

func (p *planter) secret() string {
	const lower, upper, digits = "bcdfghjklmnpqrstvwxz", "BCDFGHJKLMNPQRSTVWXZ", "123456789"
	alphabet := []string{lower, upper, digits, lower + digits, lower + upper + digits, "abcdef" + digits}[p.IntN(6)]
	secret := make([]byte, 9+p.IntN(24))
	for i := range secret {
		secret[i] = alphabet[p.IntN(len(alphabet))]
	}
	p.secrets = append(p.secrets, string(secret))
	return string(secret)
}

// fill puts a secret in a few of the forms, in random order.
func (p *planter) fill(forms ...string) string {
	var parts []string
	for range 1 + p.IntN(3) {
		parts = append(parts, strings.ReplaceAll(forms[p.IntN(len(forms))], "%", p.secret()))
	}
	return strings.Join(parts, " ")
}

var (
	argumentForms = []string{
		"%", "-u app:%", "-p%", "-a %", "--frob %", "--frob=%", "-H 'X-Key: %'", `-d '{"a":"%"}'`, "'two words %'", "-D%=1", "app:%@tcp(db:3306)/x",
		"https://%.shop.test/", "https://app:%@localhost/x", "http://localhost/hook/%", "http://localhost/?q=%", "/srv/%/in.csv", "ann@%.test", "<<<%",
	}
	messageForms = []string{"%", "key=%", `"%"`, "(%)", "token: %", "https://%.shop.test/a", "/home/%/x.go:12:", `{"k":"%"}`, "a/%", "[%]", "%@shop.test"}
	paramForms   = [][2]string{{"password", "%"}, {"db_token", "%"}, {"url", "mysql://app:%@db/x"}, {"url", "http://%.test/"}, {"file", "/home/%/x"}}
)

func marshal(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

// inputs returns files of several tools, each with secrets wherever the tool may put other people's text.
func (p *planter) inputs() map[string]string {
	var commands, failures []any
	goLog := "goos: linux\npkg: example/p\nBenchmarkFine-2\t10\t5 ns/op\n"
	for i := range 25 {
		param := paramForms[p.IntN(len(paramForms))]
		commands = append(commands, map[string]any{
			"command": "FROB=" + p.secret() + " ./tool " + p.fill(argumentForms...),
			"mean":    1, "median": 1, "times": []float64{1, 1.1}, "parameters": map[string]string{param[0]: strings.ReplaceAll(param[1], "%", p.secret())},
		})
		failures = append(failures, map[string]any{"name": fmt.Sprint("Case", i), "error_occurred": true, "error_message": p.fill(messageForms...)})
		goLog += fmt.Sprintf("--- FAIL: BenchmarkF%d\n    f_test.go:3: login failed: %s\n", i, p.fill(messageForms...))
		goLog += fmt.Sprintf("BenchmarkG%d-2\t10\t%s ns/op\n", i, "x"+p.secret())
	}
	failures = append(failures, map[string]any{"name": "Fine", "real_time": 1, "cpu_time": 1, "time_unit": "ns"})
	return map[string]string{
		"hyperfine.json": marshal(map[string]any{"results": commands}),
		"google.json":    marshal(map[string]any{"context": map[string]string{"host_name": p.secret()}, "benchmarks": failures}),
		"go.txt":         goLog + "FAIL\n",
	}
}

// formerRun is a run as format version 1 stored it, with what its patterns missed.
func (p *planter) formerRun(t *testing.T, results string) {
	const id = "20200101T000000Z-00000000"
	testkit.WriteFile(t, results, id+"/manifest.json", marshal(map[string]any{
		"schema_version": 1, "id": id, "started_at": "2020-01-01T00:00:00Z", "status": "finished", "suite": "hyperfine", "source": "hyperfine",
		"targets": []any{map[string]string{"label": "default"}}, "repository": "https://" + p.secret() + ".test/home/ann/project",
	}))
	records := ""
	for range 10 {
		records += marshal(map[string]any{
			"case": "./tool " + p.fill(argumentForms...), "params": map[string]string{"password": p.secret()}, "metric": "time", "unit": "s",
			"better": "lower", "values": []float64{1}, "status": "failed", "reason": p.fill(messageForms...),
		}) + "\n"
	}
	testkit.WriteFile(t, results, id+"/records.jsonl", records)
}

func TestPlantedSecretsReachNoFile(t *testing.T) {
	testkit.Tool(t, "git")
	for seed := range uint64(3) {
		p := &planter{Rand: rand.New(rand.NewPCG(seed, 14))}
		work, out := t.TempDir(), t.TempDir()
		home := filepath.Join(t.TempDir(), p.secret())
		testkit.Git(t, work, "init", "-q", "--bare", "site.git")
		testkit.Git(t, work, "init", "-q", "-b", "main")
		testkit.Git(t, work, "remote", "add", "origin", "ann@"+p.secret()+".test:/home/"+p.secret()+"/project.git")
		testkit.Git(t, work, "commit", "-q", "--allow-empty", "-m", "start")
		testkit.WriteFile(t, work, ".git/info/exclude", "*\n")
		testkit.WriteFile(t, work, "content/plan.md", "# Plan\n"+p.secret())
		benchpub := func(args ...string) string {
			t.Helper()
			cmd := exec.Command("benchpub", args...) // TestMain has put it on PATH
			cmd.Dir = work
			result := testkit.Exec(t, cmd)
			if result.Code != 0 {
				t.Fatalf("seed %d: %q: exit %d: %s", seed, args, result.Code, result.Stderr)
			}
			return result.Stdout
		}
		for name, content := range p.inputs() {
			file := testkit.WriteFile(t, home, name, content)
			benchpub("import", file)
			for _, format := range []string{"markdown", "html", "json"} {
				testkit.WriteFile(t, out, name+"."+format, benchpub("compare", "--fail-on", "never", "--format", format, file, file))
			}
		}
		if err := os.CopyFS(filepath.Join(out, "stored"), os.DirFS(filepath.Join(work, "results"))); err != nil {
			t.Fatal(err)
		}
		p.formerRun(t, filepath.Join(work, "results"))
		benchpub("release", "v0", "20200101T000000Z-00000000")
		benchpub("build", "--out", filepath.Join(out, "public"))
		benchpub("publish", "--repo", "site.git", "--release", "v1")
		testkit.Git(t, out, "clone", "-q", "-b", "gh-pages", filepath.Join(work, "site.git"), "branch")

		for name, content := range testkit.Tree(t, out) {
			content = name + unpacked(content)
			for _, secret := range p.secrets {
				if at := strings.Index(content, secret); at >= 0 {
					t.Fatalf("seed %d: %s holds %s: %.160q", seed, name, secret, content[max(at-80, 0):])
				}
			}
		}
	}
}

var base64Text = regexp.MustCompile(`(?:H4sI|base64,)[A-Za-z0-9+/=]+`)

// unpacked adds to a file's text whatever it holds in base64, compressed or not.
func unpacked(text string) string {
	for _, encoded := range base64Text.FindAllString(text, -1) {
		data, _ := base64.StdEncoding.DecodeString(strings.TrimPrefix(encoded, "base64,"))
		if compressed, err := gzip.NewReader(bytes.NewReader(data)); err == nil {
			data, _ = io.ReadAll(compressed)
		}
		text += string(data)
	}
	return text
}

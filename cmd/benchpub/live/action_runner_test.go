//go:build live

package live

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"benchpub/internal/testkit"
	"benchpub/internal/testkit/fakegithub"
)

type compositeAction struct {
	Inputs map[string]struct{ Default string }
	Runs   struct {
		Steps []struct {
			ID, Name, If, Run string
			Env               map[string]string
		}
	}
}

// runner plays action.yml's shell steps as GitHub's runner would, for a repository whose commits are made in work.
type runner struct {
	t                *testing.T
	action           compositeAction
	github           *fakegithub.Server
	work, bare, temp string
}

func newRunner(t *testing.T) *runner {
	r := &runner{t: t, github: fakegithub.Start(t), work: t.TempDir(), bare: t.TempDir(), temp: t.TempDir()}
	definition, _ := os.ReadFile(filepath.Join(testkit.Root(), "action.yml"))
	if err := yaml.Unmarshal(definition, &r.action); err != nil {
		t.Fatal(err)
	}
	testkit.Git(t, r.bare, "init", "-q", "--bare", "-b", "main")
	testkit.Git(t, r.work, "init", "-q", "-b", "main")
	testkit.Git(t, r.work, "remote", "add", "origin", r.bare)
	return r
}

// event is what starts a job, for the commit that work has checked out.
type event struct {
	ref, baseRef string
	payload      map[string]any
}

func push(ref string) event {
	return event{ref: ref, payload: map[string]any{"repository": map[string]any{"default_branch": "main"}}}
}

func pullRequest() event {
	return event{"refs/pull/7/merge", "main", map[string]any{"pull_request": map[string]any{"number": 7}}}
}

func mergeQueue(base string) event {
	group := map[string]any{"base_sha": base, "base_ref": "refs/heads/main"}
	return event{ref: "refs/heads/gh-readonly-queue/main/pr-7-" + base, payload: map[string]any{"merge_group": group}}
}

// finished is a job's end: the exit code of the step that failed, or zero, its outputs and its log.
type finished struct {
	code    int
	outputs map[string]string
	log     string
}

// checkOut does as actions/checkout does by default: one commit, and no other branch.
func (r *runner) checkOut(e event) string {
	testkit.Git(r.t, r.work, "push", "-q", "--force", "origin", "HEAD:"+e.ref)
	dir := r.t.TempDir()
	testkit.Git(r.t, dir, "init", "-q")
	testkit.Git(r.t, dir, "remote", "add", "origin", "file://"+r.bare)
	testkit.Git(r.t, dir, "fetch", "-q", "--no-tags", "--depth=1", "origin", e.ref)
	testkit.Git(r.t, dir, "checkout", "-q", "--detach", "FETCH_HEAD")
	return dir
}

// job checks out, runs the workflow's own step if it has one, and then the action.
func (r *runner) job(e event, inputs map[string]string, before func(dir string)) finished {
	dir := r.checkOut(e)
	if before != nil {
		before(dir)
	}
	context := map[string]string{"toJSON(matrix)": "null"}
	for name, input := range r.action.Inputs {
		context["inputs."+name] = strings.ReplaceAll(input.Default, "${{ github.token }}", fakegithub.Token)
	}
	for name, value := range inputs {
		context["inputs."+name] = value
	}
	payload, _ := json.Marshal(e.payload)
	pathFile := testkit.WriteFile(r.t, r.temp, "path", "")
	environment := append(os.Environ(),
		"RUNNER_TEMP="+r.temp, "GITHUB_PATH="+pathFile, "GITHUB_ACTION_PATH="+testkit.Root(), "GITHUB_ACTIONS=true",
		"GITHUB_API_URL="+r.github.API, "GITHUB_REPOSITORY=o/r", "GITHUB_REF="+e.ref, "GITHUB_REF_NAME="+strings.SplitN(e.ref, "/", 3)[2],
		"GITHUB_BASE_REF="+e.baseRef, "GITHUB_EVENT_PATH="+testkit.WriteFile(r.t, r.temp, "event.json", string(payload)),
		"GITHUB_SHA="+testkit.Git(r.t, dir, "rev-parse", "HEAD"), "GITHUB_STEP_SUMMARY="+testkit.WriteFile(r.t, r.temp, "summary.md", ""))
	end := finished{outputs: map[string]string{}}
	for _, step := range r.action.Runs.Steps {
		if strings.Contains(step.Run, "${{") {
			r.t.Errorf("step %q interpolates into its script", step.Name)
		}
		if step.Run == "" || !holds(step.If, context) || end.code != 0 {
			continue
		}
		added, _ := os.ReadFile(pathFile)
		outputs := testkit.WriteFile(r.t, r.temp, "outputs", "")
		cmd := exec.Command("bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step.Run)
		cmd.Dir = dir
		cmd.Env = append(environment, "PATH="+strings.ReplaceAll(string(added), "\n", ":")+os.Getenv("PATH"), "GITHUB_OUTPUT="+outputs)
		for name, expression := range step.Env {
			cmd.Env = append(cmd.Env, name+"="+context[strings.Trim(expression, "${ }")])
		}
		result := testkit.Exec(r.t, cmd)
		end.code, end.log = result.Code, end.log+result.Stdout+result.Stderr
		written, _ := os.ReadFile(outputs)
		for line := range strings.Lines(string(written)) {
			name, value, _ := strings.Cut(strings.TrimSpace(line), "=")
			end.outputs[name] = value
		}
	}
	return end
}

// expect runs a job, and requires its exit code and verdict.
func (r *runner) expect(what string, code int, verdict string, e event, inputs map[string]string, before func(string)) finished {
	r.t.Helper()
	end := r.job(e, inputs, before)
	if end.code != code || !regexp.MustCompile("^("+verdict+")$").MatchString(end.outputs["verdict"]) {
		r.t.Fatalf("%s: exit %d with verdict %q, want %d and %q\n%s", what, end.code, end.outputs["verdict"], code, verdict, end.log)
	}
	return end
}

// holds evaluates comparisons joined by &&, which is all that the action's conditions use.
func holds(condition string, context map[string]string) bool {
	for _, match := range regexp.MustCompile(`(\S+) ([!=])= '([^']*)'`).FindAllStringSubmatch(condition, -1) {
		if (context[match[1]] == match[3]) != (match[2] == "=") {
			return false
		}
	}
	return true
}

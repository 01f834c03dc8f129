package checkout

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"benchpub/schemas"
)

type repository struct {
	Git
	t *testing.T
}

func newRepository(t *testing.T) repository {
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	r := repository{Git{Dir: t.TempDir(), Env: []string{"GIT_COMMITTER_DATE=2026-01-02T03:04:05+02:00"}}, t}
	r.git("init", "-q", "-b", "main")
	r.git("config", "user.name", "test")
	r.git("config", "user.email", "test@example.com")
	r.write("code.go", "results/run/manifest.json", "stored/run/manifest.json", "pkg/results/code.go")
	r.commit()
	return r
}

func (r repository) git(args ...string) string {
	out, err := r.Run(r.t.Context(), args...)
	if err != nil {
		r.t.Fatal(err)
	}
	return out
}

func (r repository) write(names ...string) {
	for _, name := range names {
		path := filepath.Join(r.Dir, name)
		old, _ := os.ReadFile(path)
		_ = os.MkdirAll(filepath.Dir(path), 0o755)
		if err := os.WriteFile(path, append(old, 'x'), 0o644); err != nil {
			r.t.Fatal(err)
		}
	}
}

func (r repository) commit() string {
	r.write("code.go")
	r.git("add", ".")
	r.git("commit", "-qm", "change")
	return r.git("rev-parse", "HEAD")
}

func environment(pairs string) func(string) string {
	values := map[string]string{}
	for pair := range strings.SplitSeq(pairs, ";") {
		name, value, _ := strings.Cut(pair, "=")
		values[name] = value
	}
	return func(name string) string { return values[name] }
}

func TestDescribe(t *testing.T) {
	r := newRepository(t)
	r.git("remote", "add", "origin", "https://me:hunter2@github.com/team/project.git")
	r.write("untracked", "results/run/manifest.json", "stored/run/manifest.json")
	want := schemas.Origin{
		Commit: r.git("rev-parse", "HEAD"), CommitTime: time.Date(2026, 1, 2, 1, 4, 5, 0, time.UTC),
		Branch: "main", Repository: "https://github.com/team/project",
	}
	if got := Describe(r.Dir, environment(""), "stored"); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	r.write("pkg/results/code.go")
	if !Describe(r.Dir, environment(""), "stored", ".").Dirty {
		t.Error("a changed source file is not dirty")
	}
	if got := Describe(t.TempDir(), environment("")); got != (schemas.Origin{}) {
		t.Errorf("outside a repository: %+v", got)
	}
}

func TestWhatMakesACheckoutDirty(t *testing.T) {
	for _, c := range []struct{ file, environment, want string }{
		{"bench.txt", "", ""},
		{"plot.py", "", ""},
		{"build/deep/generated.go", "", ""},
		{"secret-plan.go", "", "a .go file is untracked, as git status shows"},
		{"fresh/package.go", "", "a .go file is untracked, as git status shows"},
		{"generated.go", "GITHUB_SHA=abc", ""},
		{"deps.lock", "", "deps.lock changed"},
		{"deps.lock", "GITHUB_SHA=abc", ""},
		{"code.go", "GITHUB_SHA=abc", "code.go changed"},
	} {
		r := newRepository(t)
		r.write("deps.lock")
		r.commit()
		r.write(c.file)
		if got := Describe(r.Dir, environment(c.environment)); got.DirtyFiles != c.want || got.Dirty != (c.want != "") {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}

func TestDetachedHeads(t *testing.T) {
	r := newRepository(t)
	onMain := r.git("rev-parse", "HEAD")
	r.git("checkout", "-qb", "a/feature")
	onFeature := r.commit()
	r.git("checkout", "-q", "--detach")
	loose := r.commit()
	event := filepath.Join(t.TempDir(), "event.json")
	_ = os.WriteFile(event, []byte(`{"action":"opened","pull_request":{"number":9}}`), 0o644)
	github := "GITHUB_ACTIONS=true;GITHUB_SHA=" + loose + ";GITHUB_REF=refs/"
	gitlab := "GITLAB_CI=true;CI_COMMIT_SHA=" + loose
	for _, c := range []struct {
		commit, env, branch string
		pullRequest         int
	}{
		{onMain, "", "main", 0},
		{onFeature, "", "a/feature", 0},
		{loose, "", Detached, 0},
		{loose, github + "heads/release/1", "release/1", 0},
		{onFeature, github + "heads/main", "a/feature", 0}, // The job checked out something else.
		{onMain, github + "tags/v1", "main", 0},
		{loose, github + "pull/12/merge;GITHUB_HEAD_REF=fix", "fix", 12},
		{onFeature, github + "heads/main;GITHUB_HEAD_REF=fix;GITHUB_EVENT_PATH=" + event, "fix", 9},
		{loose, gitlab + ";CI_COMMIT_BRANCH=trunk", "trunk", 0},
		{loose, gitlab + ";CI_MERGE_REQUEST_IID=4;CI_MERGE_REQUEST_SOURCE_BRANCH_NAME=fix", "fix", 4},
	} {
		r.git("checkout", "-q", "--detach", c.commit)
		if got := Describe(r.Dir, environment(c.env)); got.Commit != c.commit || got.Branch != c.branch || got.PullRequest != c.pullRequest {
			t.Errorf("with %q: got %+v, want %s, %d", c.env, got, c.branch, c.pullRequest)
		}
	}
}

func TestMergeBase(t *testing.T) {
	r := newRepository(t)
	fork := r.git("rev-parse", "HEAD")
	r.git("update-ref", "refs/remotes/origin/trunk", r.commit())
	r.git("checkout", "-qb", "feature", fork)
	r.write("other")
	r.commit()
	if got, err := r.MergeBase(t.Context(), "trunk"); got != fork {
		t.Errorf("got %s, %v", got, err)
	}
	if _, err := r.MergeBase(t.Context(), "--all"); err == nil || !strings.Contains(err.Error(), "no commit named") {
		t.Errorf("got %v", err)
	}
}

func TestWebURL(t *testing.T) {
	for remote, want := range map[string]string{
		"git@example.com:team/project.git":            "https://example.com/team/project",
		"ssh://git@example.com:2222/team/project.git": "https://example.com/team/project",
		"http://token@example.com:8080/p/?key=secret": "http://example.com:8080/p",
		"/srv/project.git":                            "",
		"file://host/srv/project.git":                 "",
		`C:\project`:                                  "",
		"":                                            "",
	} {
		if got := WebURL(remote); got != want {
			t.Errorf("%s: got %q", remote, got)
		}
	}
}

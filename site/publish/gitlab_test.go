package publish

import (
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"benchpub/internal/testkit"
)

// The server is git's own, behind GitLab's rule: a job's token may read, and only a project's token may write.
func TestPushPassesOverGitLabsJobToken(t *testing.T) {
	git, root, work := testkit.Tool(t, "git"), t.TempDir(), t.TempDir()
	testkit.Git(t, root, "init", "-q", "--bare", "project.git")
	backend := &cgi.Handler{Path: git, Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + root, "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=job"}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, password, given := r.BasicAuth()
		switch {
		case !given:
			w.Header().Set("WWW-Authenticate", `Basic realm="GitLab"`)
			w.WriteHeader(http.StatusUnauthorized)
		case strings.Contains(r.URL.String(), "receive-pack") && password != "project-token":
			w.WriteHeader(http.StatusForbidden)
		default:
			backend.ServeHTTP(w, r)
		}
	}))
	defer server.Close()
	testkit.Git(t, work, "init", "-q")
	testkit.Git(t, work, "config", "url."+strings.Replace(server.URL, "://", "://gitlab-ci-token:job-token@", 1)+".insteadOf", server.URL)
	testkit.Git(t, work, "config", "credential.helper", "!f() { echo username=benchpub; echo password=project-token; }; f")
	t.Chdir(work)
	t.Setenv("no_proxy", "127.0.0.1")

	clone, err := Open(t.Context(), Remote{Repo: server.URL + "/project.git", Branch: "benchmarks", Dir: "public"})
	if err != nil {
		t.Fatal(err)
	}
	defer clone.Close()
	edit := func() (string, error) {
		return "Add a page", write(filepath.Join(clone.Site(), "index.html"), []byte("page"))
	}
	if _, err := clone.Update(t.Context(), false, edit); err != nil {
		t.Fatal(err)
	}
	if page := testkit.Git(t, filepath.Join(root, "project.git"), "show", "benchmarks:public/index.html"); page != "page" {
		t.Errorf("the branch has %q", page)
	}
}

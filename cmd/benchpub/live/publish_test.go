//go:build live

package live

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"benchpub/internal/testkit"
)

// docsRepository is a bare repository whose gh-pages branch holds someone else's site.
func docsRepository(t *testing.T) string {
	work, bare := t.TempDir(), filepath.Join(t.TempDir(), "site.git")
	testkit.WriteFile(t, work, "index.html", "The docs.\r\n")
	testkit.WriteFile(t, work, "guide/_page.md", "A page.")
	testkit.WriteFile(t, work, ".gitattributes", "* text eol=crlf\n")
	testkit.Git(t, work, "init", "-q", "-b", "gh-pages")
	testkit.Git(t, work, "add", ".")
	testkit.Git(t, work, "commit", "-qm", "docs")
	testkit.Git(t, work, "clone", "-q", "--bare", ".", bare)
	testkit.Git(t, bare, "config", "receive.denyNonFastForwards", "true")
	return bare
}

// importOne stores a small run that differs for each number, and returns its id.
func importOne(t *testing.T, dir string, number int) string {
	file := testkit.WriteFile(t, dir, "in.jsonl", fmt.Sprintf(`{"case":"c","metric":"time","unit":"s","better":"lower","values":[1,%d]}`, number))
	return filepath.Base(testkit.Run(t, dir, 0, "import", file).LastLine())
}

func TestEightPublishesAtOnceBesideADocsSite(t *testing.T) {
	bare := docsRepository(t)
	docs := testkit.Git(t, bare, "rev-parse", "gh-pages")
	var ids []string
	var jobs sync.WaitGroup
	for number := range 8 {
		dir := t.TempDir()
		ids = append(ids, importOne(t, dir, number))
		cmd := testkit.Command(t, dir, "publish", "--repo", bare)
		jobs.Go(func() {
			if output, err := cmd.CombinedOutput(); err != nil {
				t.Errorf("%v: %s", err, output)
			}
		})
	}
	jobs.Wait()
	index := testkit.Git(t, bare, "show", "gh-pages:bench/benchpub-files.txt")
	for _, id := range ids {
		if testkit.Git(t, bare, "cat-file", "-e", "gh-pages:bench/results/"+id+"/rounds.js"); !strings.Contains(index, id) {
			t.Errorf("run %s is not in the site", id)
		}
	}
	if outside := testkit.Git(t, bare, "diff", "--name-only", docs, "gh-pages", "--", ":!bench"); outside != "" {
		t.Errorf("changed outside bench: %s", outside)
	}
}

// A CI checkout keeps its token in its own git configuration, as a header.
func TestPublishUsesTheCheckoutsCredentialsAndLeavesItAlone(t *testing.T) {
	bare, work := docsRepository(t), t.TempDir()
	backend := &cgi.Handler{
		Path: testkit.Tool(t, "git"), Args: []string{"http-backend"},
		Env: []string{"GIT_PROJECT_ROOT=" + filepath.Dir(bare), "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=job"},
	}
	const credential = "basic c2VjcmV0LWNyZWRlbnRpYWw="
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != credential {
			http.Error(w, "who are you?", http.StatusForbidden)
			return
		}
		// Git sends a large push in chunks, which package cgi refuses.
		body, _ := io.ReadAll(r.Body)
		r.Body, r.ContentLength, r.TransferEncoding = io.NopCloser(bytes.NewReader(body)), int64(len(body)), nil
		backend.ServeHTTP(w, r)
	}))
	defer server.Close()
	testkit.Git(t, work, "init", "-q")
	testkit.Git(t, work, "remote", "add", "origin", strings.Replace(server.URL, "://", "://job:planted-password@", 1)+"/site.git")
	id := importOne(t, work, 1)
	if refused := testkit.Run(t, work, 2, "publish"); strings.Contains(refused.Stderr, "planted-password") {
		t.Errorf("the password is in %s", refused.Stderr)
	}
	testkit.Git(t, work, "config", "http."+server.URL+"/.extraheader", "AUTHORIZATION: "+credential)
	testkit.Run(t, work, 0, "publish")
	testkit.Git(t, bare, "cat-file", "-e", "gh-pages:bench/results/"+id+"/manifest.json")
	if _, err := os.Stat(filepath.Join(work, ".git", "FETCH_HEAD")); err == nil || !strings.HasPrefix(testkit.Git(t, work, "count-objects"), "0 objects") {
		t.Error("the checkout was fetched into")
	}
}

// Package fakegithub is a loopback server that follows GitHub's documented
// behaviour for the repository o/r: its Pages site, and the comments of pull request 7.
package fakegithub

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync"
	"testing"
	"unicode/utf8"
)

// Token is the one that the server accepts.
const Token = "ghs_0123456789abcdefghijklmnopqrstuvwxyz"

// Server is the fake. Set its fields before any request.
type Server struct {
	// API has the path of GitHub Enterprise Server's.
	API string
	// User is the token's owner; when empty, the token is a job's.
	User string
	// Refusals answer the next writes, in turn.
	Refusals []Refusal
	// PagesAt replaces API in the links to further pages.
	PagesAt string
	// HeadSHA is where the pull request's branch, fork:topic, now is.
	HeadSHA string
	// Labels are the pull request's, and MergedAs the commit that merged it, if one has.
	Labels   []string
	MergedAs string
	// PagesBranch is the branch that the repository's site is served from, if it has one.
	PagesBranch string

	mu       sync.Mutex
	comments []object
	requests int
	builds   int
}

// Refusal is an error reply.
type Refusal struct {
	Code    int
	Message string
	Header  http.Header
	// Stored makes the write take effect all the same.
	Stored bool
}

type object = map[string]any

// Start serves until the test ends.
func Start(t testing.TB) *Server {
	s, mux := new(Server), http.NewServeMux()
	mux.HandleFunc("GET /api/v3/user", s.user)
	mux.HandleFunc("GET /api/v3/repos/o/r/pulls", s.pulls)
	mux.HandleFunc("GET /api/v3/repos/o/r/issues/7/comments", s.list)
	mux.HandleFunc("POST /api/v3/repos/o/r/issues/7/comments", s.write)
	mux.HandleFunc("PATCH /api/v3/repos/o/r/issues/comments/{id}", s.write)
	mux.HandleFunc("GET /api/v3/repos/o/r/pages", s.pages)
	mux.HandleFunc("POST /api/v3/repos/o/r/pages/builds", s.pages)
	mux.HandleFunc("GET /api/v3/repos/o/r/pulls/7", func(w http.ResponseWriter, _ *http.Request) { reply(w, http.StatusOK, s.pull()) })
	mux.HandleFunc("GET /api/v3/repos/o/r/commits/{sha}/pulls", s.pullsOfCommit)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.requests++
		if r.Header.Get("Authorization") != "Bearer "+Token {
			reply(w, http.StatusUnauthorized, object{"message": "Bad credentials"})
			return
		}
		mux.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	s.API = server.URL + "/api/v3"
	return s
}

// Login is who the token's comments are by.
func (s *Server) Login() string { return cmp.Or(s.User, "github-actions[bot]") }

// Add stores a comment.
func (s *Server) Add(author, body string) {
	id := len(s.comments) + 1
	address := fmt.Sprint("https://github.example/o/r/pull/7#issuecomment-", id)
	s.comments = append(s.comments, object{"id": id, "body": body, "user": object{"login": author}, "html_url": address})
}

// Bodies lists the comments.
func (s *Server) Bodies() (bodies []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, comment := range s.comments {
		bodies = append(bodies, fmt.Sprint(comment["body"]))
	}
	return bodies
}

// Requests counts those received.
func (s *Server) Requests() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.requests
}

// Builds counts the Pages builds that were asked for.
func (s *Server) Builds() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.builds
}

func (s *Server) pages(w http.ResponseWriter, r *http.Request) {
	switch {
	case s.PagesBranch == "":
		reply(w, http.StatusNotFound, object{"message": "Not Found"})
	case r.Method == http.MethodPost:
		s.builds++
		reply(w, http.StatusCreated, object{"status": "queued"})
	default:
		reply(w, http.StatusOK, object{
			"html_url": "https://o.github.example/r/", "build_type": "legacy", "source": object{"branch": s.PagesBranch},
		})
	}
}

func reply(w http.ResponseWriter, code int, body any) {
	w.WriteHeader(code)
	_ = json.NewEncoder(w).Encode(body)
}

func (s *Server) user(w http.ResponseWriter, _ *http.Request) {
	if s.User == "" {
		reply(w, http.StatusForbidden, object{"message": "Resource not accessible by integration"})
		return
	}
	reply(w, http.StatusOK, object{"login": s.User})
}

func (s *Server) pulls(w http.ResponseWriter, r *http.Request) {
	pulls := []object{}
	if r.FormValue("head") == "fork:topic" {
		pulls = append(pulls, object{"number": 7, "head": object{"sha": s.HeadSHA}})
	}
	reply(w, http.StatusOK, pulls)
}

func (s *Server) pull() object {
	labels := []object{}
	for _, name := range s.Labels {
		labels = append(labels, object{"name": name})
	}
	pull := object{"number": 7, "title": "Hash the whole block", "labels": labels, "merged_at": nil}
	if s.MergedAs != "" {
		pull["merged_at"] = "2026-01-02T03:04:05Z"
	}
	return pull
}

func (s *Server) pullsOfCommit(w http.ResponseWriter, r *http.Request) {
	pulls := []object{}
	if r.PathValue("sha") == s.MergedAs {
		pulls = append(pulls, s.pull())
	}
	reply(w, http.StatusOK, pulls)
}

func (s *Server) list(w http.ResponseWriter, r *http.Request) {
	page, _ := strconv.Atoi(r.FormValue("page"))
	size, _ := strconv.Atoi(r.FormValue("per_page"))
	page, size = max(page, 1), min(cmp.Or(size, 30), 100)
	if page*size < len(s.comments) {
		address := fmt.Sprintf("%s/repos/o/r/issues/7/comments?per_page=%d&page=", cmp.Or(s.PagesAt, s.API), size)
		w.Header().Set("Link", fmt.Sprintf(`<%s1>; rel="first", <%[1]s%d>; rel="next"`, address, page+1))
	}
	reply(w, http.StatusOK, append([]object{}, s.comments[min((page-1)*size, len(s.comments)):min(page*size, len(s.comments))]...))
}

func (s *Server) write(w http.ResponseWriter, r *http.Request) {
	var sent struct{ Body string }
	var refusal Refusal
	if err := json.NewDecoder(r.Body).Decode(&sent); err != nil || utf8.RuneCountInString(sent.Body) > 65536 {
		refusal = Refusal{Code: http.StatusUnprocessableEntity, Message: "Validation Failed"}
	} else if len(s.Refusals) > 0 {
		refusal, s.Refusals = s.Refusals[0], s.Refusals[1:]
	}
	code := http.StatusOK
	id, _ := strconv.Atoi(r.PathValue("id"))
	if refusal.Code == 0 || refusal.Stored {
		if id == 0 {
			s.Add(s.Login(), "")
			code, id = http.StatusCreated, len(s.comments)
		}
		s.comments[id-1]["body"] = sent.Body
	}
	if refusal.Code != 0 {
		maps.Copy(w.Header(), refusal.Header)
		reply(w, refusal.Code, object{"message": refusal.Message})
		return
	}
	reply(w, code, s.comments[id-1])
}

package endpoint

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/icholy/digest"

	"benchpub/collect/measure"
	"benchpub/collect/rdf/sparql"
	"benchpub/schemas"
)

const ourGraph = "urn:benchpub:test"

// mockServer knows just enough SPARQL for the probes, and logs every request. Real servers are in the live tests.
type mockServer struct {
	// admit may turn a request away, or answer it itself.
	admit func(http.ResponseWriter, *http.Request) bool
	// oneGraph makes it ignore the names of graphs, and readOnly accept updates without applying them.
	oneGraph, readOnly bool
	// member is added to every result.
	member string
	filled bool
	log    []string
}

func (m *mockServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if _ = r.ParseForm(); m.admit != nil && !m.admit(w, r) {
		return
	}
	m.log = append(m.log, r.URL.RequestURI()+" "+fmt.Sprint(r.PostForm))
	if update := r.PostForm.Get("update"); update != "" && !m.readOnly {
		m.filled = strings.HasPrefix(update, "INSERT")
	}
	rows := ""
	if m.filled && (m.oneGraph || r.PostForm.Get("default-graph-uri") == ourGraph) {
		rows = `{"o":{"type":"literal","value":"probe"}}`
	}
	fmt.Fprintf(w, `{"head":{"vars":["o"]},"results":{"bindings":[%s]}%s}`, rows, m.member)
}

// connect fills HOST in the target.
func (m *mockServer) connect(t *testing.T, target string) (*Endpoint, error) {
	server := httptest.NewServer(m)
	t.Cleanup(server.Close)
	parsed, _ := url.Parse(strings.Replace(target, "HOST", server.Listener.Addr().String(), 1))
	address, err := ParseAddress(parsed)
	if err != nil {
		return nil, err
	}
	return Connect(t.Context(), address, Options{Graph: ourGraph, Timeout: time.Minute})
}

func (m *mockServer) saw(text string) bool { return strings.Contains(strings.Join(m.log, "\n"), text) }

func TestDialectsFindTheirServices(t *testing.T) {
	for target, want := range map[string][]string{
		"http://HOST/sparql#update=/u&store=gs": {"/u map[update:", "/gs?graph=urn"},
		"http://HOST/repositories/shop": {"/repositories/shop/statements ",
			"/repositories/shop/rdf-graphs/service?graph=urn", "infer:[false]"},
		"http://HOST/bigdata/sparql": {"/bigdata/sparql?context-uri=urn", "timeout:[62]"},
		"tentris+http://HOST/sparql": {"/update ", "/graph-store?graph=urn"},
		"qlever+http://HOST/":        {"/?graph=urn", "cmd:[clear-cache]", "timeout:[62s]"},
	} {
		server := new(mockServer)
		e, err := server.connect(t, target)
		if err == nil {
			_, _, err = e.Query(t.Context(), sparql.Count())
		}
		for _, text := range want {
			if err != nil || !server.saw(text) {
				t.Errorf("%s: error %v, and no %q in %q", target, err, text, server.log)
			}
		}
	}
}

func TestLoginsFollowTheChallenge(t *testing.T) {
	const challenge = `Digest realm="r", nonce="n", qop="auth", algorithm=MD5`
	for scheme, valid := range map[string]func(*http.Request) bool{
		`Basic realm="r"`: func(r *http.Request) bool {
			user, password, _ := r.BasicAuth()
			return user == "ann" && password == "s3/cret"
		},
		challenge: func(r *http.Request) bool {
			if _, _, plain := r.BasicAuth(); plain {
				t.Error("the password went in plain text to a server that asks for a digest")
			}
			got, err := digest.ParseCredentials(r.Header.Get("Authorization"))
			if err != nil {
				return false
			}
			asked, _ := digest.ParseChallenge(challenge)
			want, _ := digest.Digest(asked, digest.Options{Method: r.Method, URI: r.RequestURI, Count: got.Nc, Cnonce: got.Cnonce,
				Username: "ann", Password: "s3/cret"})
			return got.Response == want.Response
		},
	} {
		server := &mockServer{admit: func(w http.ResponseWriter, r *http.Request) bool {
			if !valid(r) {
				w.Header().Set("WWW-Authenticate", scheme)
				w.WriteHeader(http.StatusUnauthorized)
			}
			return valid(r)
		}}
		for login, want := range map[string]string{"ann:s3%2Fcret@": "<nil>", "ann:wrong@": "refused the login", "": "needs a login"} {
			if _, err := server.connect(t, "http://"+login+"HOST/sparql"); !strings.Contains(fmt.Sprint(err), want) {
				t.Errorf("%s as %q: got %v, want %s", scheme, login, err, want)
			}
		}
	}
}

func TestAServerThatCannotKeepOurGraphApartIsRefusedUnharmed(t *testing.T) {
	for want, server := range map[string]*mockServer{"does not keep named graphs apart": {oneGraph: true}, "check that the user may write": {readOnly: true}} {
		if _, err := server.connect(t, "http://HOST/sparql"); !strings.Contains(fmt.Sprint(err), want) || server.saw("DROP") || server.filled {
			t.Errorf("got %v after %q", err, server.log)
		}
	}
}

func TestOnlyConfinedUpdatesReachARunningServer(t *testing.T) {
	server := new(mockServer)
	e, err := server.connect(t, "virtuoso+http://HOST/sparql")
	if err != nil {
		t.Fatal(err)
	}
	_, err = e.Update(t.Context(), sparql.Query{Text: "CLEAR ALL"})
	if failure, ok := errors.AsType[*measure.Failure](err); !ok || failure.Status != schemas.StatusSkipped || server.saw("CLEAR ALL") {
		t.Errorf("got %v", err)
	}
	if _, err = e.Update(t.Context(), sparql.Query{Text: "DELETE {} WHERE {}", Confinable: true}); err != nil || !server.saw("WITH <"+ourGraph+">\nDELETE") {
		t.Errorf("got %v after %q", err, server.log)
	}
}

func TestARepliedPartIsNotAnAnswer(t *testing.T) {
	for want, reply := range map[string]func(http.ResponseWriter){
		"cut the result short": func(w http.ResponseWriter) { w.Header().Set("X-SPARQL-MaxRows", "10") },
		"not whole SPARQL results": func(w http.ResponseWriter) {
			_, _ = io.WriteString(w, `{"head":{"vars":["o"]},"results":{"bindings":[`)
		},
		"holds no SPARQL results": func(w http.ResponseWriter) { _, _ = io.WriteString(w, `{"status":"busy"}`) },
	} {
		server := &mockServer{admit: func(w http.ResponseWriter, r *http.Request) bool {
			counting := strings.Contains(r.PostForm.Get("query"), "COUNT")
			if counting {
				reply(w)
			}
			return !counting
		}}
		e, err := server.connect(t, "virtuoso+http://HOST/sparql")
		if err != nil {
			t.Fatal(err)
		}
		_, result, _ := e.Query(t.Context(), sparql.Count())
		if _, err := result(t.Context()); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

// The replies are in the form that QLever's source gives them; it has not been run.
func TestQLeverIsKnownByItsResultsAndItsLackOfMemory(t *testing.T) {
	server := &mockServer{member: `,"meta":{"query-time-ms":0,"result-size-total":0}`}
	server.admit = func(w http.ResponseWriter, r *http.Request) bool {
		counting := strings.Contains(r.PostForm.Get("query"), "COUNT")
		if counting {
			http.Error(w, `{"exception":"Tried to allocate 2 GB, but only 1 GB were available","status":"ERROR"}`,
				http.StatusInternalServerError)
		}
		return !counting
	}
	e, err := server.connect(t, "http://HOST/")
	if err != nil {
		t.Fatal(err)
	}
	_, _, err = e.Query(t.Context(), sparql.Count())
	if e.Dialect().Name != "qlever" || !server.saw("cmd:[clear-cache]") || !measure.HasCause(err, schemas.CauseOutOfMemory) {
		t.Errorf("as %s it gave %v after %q", e.Dialect().Name, err, server.log)
	}
}

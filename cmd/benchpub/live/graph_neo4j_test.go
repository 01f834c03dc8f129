//go:build live

package live

import (
	"crypto/tls"
	"encoding/pem"
	"io"
	"net"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/neo4j/neo4j-go-driver/v5/neo4j"

	"benchpub/collect/engine"
	"benchpub/internal/testkit"
	"benchpub/schemas"
)

func TestGraphAllReadsAgreeOnFalkorAndNeo4j(t *testing.T) {
	run := collectGraph(t, t.TempDir(), 0, "--profile dev --repo-reads full --concurrency 1 --target falkordb --target neo4j --memory-mb 768"+quickGraph+" --set falkordb:OMP_THREAD_COUNT=1")
	run.requireAgreement(50)
	if run.hasFinding("always_empty") || run.hasFinding("answers_differ") || run.hasFinding("other_nodes") {
		t.Error(run.Manifest.Findings)
	}
}

// behindTLS returns the address of a TLS front to a server, whose certificate benchpub will trust.
func behindTLS(t *testing.T, server *graphServer) string {
	t.Helper()
	donor := httptest.NewTLSServer(nil)
	donor.Close()
	authority := filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(authority, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: donor.Certificate().Raw}), 0o644); err != nil {
		t.Fatal(err)
	}
	t.Setenv("SSL_CERT_FILE", authority)
	listener, err := tls.Listen("tcp", "127.0.0.1:0", &tls.Config{Certificates: donor.TLS.Certificates})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	backend, _ := url.Parse(server.address)
	forward := func(to, from net.Conn) {
		_, _ = io.Copy(to, from)
		_ = to.Close()
	}
	go func() {
		for front, err := listener.Accept(); err == nil; front, err = listener.Accept() {
			if back, err := net.Dial("tcp", backend.Host); err == nil {
				go forward(back, front)
				go forward(front, back)
			}
		}
	}()
	return listener.Addr().String()
}

func TestGraphFalkorOverTLS(t *testing.T) {
	collectGraph(t, t.TempDir(), 0, "--op match_by_index --nodes 50 --target falkors://"+behindTLS(t, startFalkor(t))+quickGraph).requireAgreement(1)
}

func startNeo4jWithPassword(t *testing.T, password string) *graphServer {
	t.Helper()
	server := startGraphServer(t, "neo4j", engine.Options{Memory: 768 << 20, Settings: map[string]string{"dbms.security.auth_enabled": "true"}})
	client, err := neo4j.NewDriverWithContext(server.address, neo4j.BasicAuth("neo4j", "neo4j", ""))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = client.Close(t.Context()) }()
	_, err = neo4j.ExecuteQuery(t.Context(), client, "ALTER CURRENT USER SET PASSWORD FROM 'neo4j' TO $new", map[string]any{"new": password},
		neo4j.EagerResultTransformer, neo4j.ExecuteQueryWithDatabase("system"))
	if err != nil {
		t.Fatal(err)
	}
	server.address = strings.Replace(server.address, "://", "://neo4j:"+password+"@", 1)
	return server
}

// One server serves all the parts, because Neo4j is slow to start.
func TestGraphAttachedNeo4j(t *testing.T) {
	const password = "correct-horse-9"
	dir, server, falkor := t.TempDir(), startNeo4jWithPassword(t, password), startFalkor(t)
	t.Run("own data", func(t *testing.T) { checkOwnGraphOnBoth(t, " --target "+falkor.address+" --target "+server.address) })
	server.write("", "CREATE (:Invoice {id: -70, total: 3})")
	both := " --nodes 60 --generate --target " + falkor.address + " --target " + server.address + quickGraph

	t.Run("isolated writes", func(t *testing.T) {
		collectGraph(t, dir, 0, "--cache cached"+scratchWrites+both).requireAgreement(6)
	})
	t.Run("writes under another engine's oracle", func(t *testing.T) {
		testkit.Run(t, dir, 0, strings.Fields("graph record writes --repo-writes --nodes 60 --corpus 8 --generate --oracle "+falkor.address)...)
		collectGraph(t, dir, 0, "--recording writes"+strings.Replace(both, "--nodes 60", "", 1)).requireAgreement(10)
	})
	t.Run("errors, skipped algorithms and the documented disagreement", func(t *testing.T) {
		writeShapes(t, dir, failsMidStream+"[[shape]]\nname = 'one_pattern'\nparams = { id = 'user' }\nquery = 'MATCH (:User {id: $id})-->()-->()-->(n:User) RETURN n.id'")
		run := collectGraph(t, dir, 0, "--shapes shapes.toml --op fails_late,one_pattern,algo_msf_summary,expand_hops_5,shortest_path,aggregate_group --concurrency 1"+both)
		requireMidStreamFailure(run)
		verdicts := verdictsOf(t, 0, run.Dir, "--fail-on", "never")
		if verdicts["one_pattern"][0] != schemas.CellDiverged || verdicts["algo_msf_summary"][0] != schemas.CellSkipped {
			t.Error(verdicts)
		}
		for _, name := range []string{"expand_hops_5", "shortest_path", "aggregate_group"} {
			for _, record := range run.find(name, "total_p50") {
				if !record.OK() || record.Digest != run.find(name, "total_p50")[0].Digest {
					t.Errorf("%s on %s: %s %s", name, record.Target, record.Status, record.Detail().Reason)
				}
			}
		}
	})
	t.Run("mixed run", func(t *testing.T) {
		run := collectGraph(t, dir, 0, "--write-ratio 0.3 --queries 40 --parallel 1"+both+" --rounds 2")
		if run.requireAgreement(1); run.hasFinding("failed_calls") || run.hasFinding("mix_incomplete") {
			t.Error(run.Manifest.Findings)
		}
	})
	t.Run("routing, TLS and a password from the environment", func(t *testing.T) {
		const one = "--op match_by_index --concurrency 1 --cache cached --target "
		secure := "bolt+s://" + behindTLS(t, server)
		if denied := collectGraph(t, dir, 2, one+secure); !strings.Contains(denied.stderr, "NEO4J_PASSWORD") {
			t.Error(denied.stderr)
		}
		t.Setenv("NEO4J_PASSWORD", password)
		collectGraph(t, dir, 0, one+secure+" --target "+strings.Replace(server.URL(), "bolt", "neo4j", 1)+quickGraph).requireAgreement(1)
	})
	if others := server.read("", "MATCH (n) WHERE NOT n:User RETURN labels(n), n.total"); others != "[[[Invoice] 3]]" {
		t.Errorf("beside the users, the database now holds %.300s", others)
	}
}

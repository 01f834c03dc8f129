package driver

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"benchpub/collect/graph/answer"
	"benchpub/collect/graph/dataset"
	"benchpub/collect/graph/own"
	"benchpub/collect/graph/shape"
	"benchpub/internal/testkit"
	"benchpub/internal/testkit/tape"
)

// To record a tape again: go test -run Recorded/neo4j -record "$(benchpub engine start neo4j)"
var recordFrom = flag.String("record", "", "record the tape from the empty server at this URL")

func TestRecordedReplies(t *testing.T) {
	for _, c := range []struct{ engine, scheme, version string }{{shape.FalkorDB, "falkor", "4.16.3"}, {shape.Neo4j, "bolt", "5.26.30"}} {
		t.Run(c.engine, func(t *testing.T) {
			path, address := "testdata/"+c.engine+".tape", &url.URL{Scheme: c.scheme}
			if live, _ := url.Parse(*recordFrom); live.Scheme == c.scheme {
				address.Host = tape.Record(t, path, live.Host)
			} else {
				// Bolt's greeting names the client's platform, and its maps have no order.
				address.Host = tape.Replay(t, path, tape.Loose{Greeting: "user_agent", Unordered: "*"})
			}
			s, err := Connect(t.Context(), address, "taped")
			if err != nil {
				t.Fatal(err)
			}
			defer s.Close()
			if s.Engine != c.engine || s.Version != c.version {
				t.Errorf("it is taken for %s %s", s.Engine, s.Version)
			}
			checkSocialGraph(t, s)
			checkOwnGraph(t, s)
		})
	}
}

func checkSocialGraph(t *testing.T, s *Server) {
	ctx := t.Context()
	graph, _ := dataset.Generate(1, 5, 7, false)
	if err := s.Load(ctx, Loading{Data: Social(graph), BatchSize: 4}); err != nil {
		t.Fatal(err)
	}
	people, err := s.Population(ctx)
	if err != nil || !slices.Equal(people.IDs, []int64{1, 2, 3, 4, 5}) {
		t.Errorf("the users are %v: %v", people, err)
	}
	if first, err := s.FirstInternalID(ctx); err != nil || first != 0 {
		t.Errorf("the first internal id is %d: %v", first, err)
	}
	if present, err := s.HasSearchIndexes(ctx); err != nil || present {
		t.Errorf("search indexes: %v, %v", present, err)
	}
	checkValues(t, s)
	checkFailures(t, s)
	err = s.DropGraph(ctx, Social(graph))
	if held, heldErr := s.HoldsGraph(ctx); held || errors.Join(err, heldErr) != nil {
		t.Errorf("after dropping, the graph is held: %v, %v, %v", held, err, heldErr)
	}
}

// checkValues wants the same Go values from every engine.
func checkValues(t *testing.T, s *Server) {
	for _, c := range []struct{ query, want string }{
		{"RETURN null, true, -7, 2.5, $text, [1, ['x']], {k: 1}", `[[<nil> true -7 2.5 a"b\é [1 [x]] map[k:1]]]`},
		{"RETURN date('2024-01-01'), localtime('12:30:00'), duration('P2DT3H')", "[[{date 1704067200} {time 45000} {duration 183600}]]"},
		{"RETURN localdatetime('1970-01-02T00:00:01'), point({latitude: 32.5, longitude: 34.25})", "[[{datetime 86401} {34.25 32.5}]]"},
		{"MATCH (n:User {id: 9}) RETURN n", "[]"},
	} {
		rows, err := s.Read(t.Context(), c.query, shape.Params{"text": `a"b\é`})
		if got := fmt.Sprint(rows); err != nil || got != c.want {
			t.Errorf("%s gave %s, want %s: %v", c.query, got, c.want, err)
		}
	}
}

func checkFailures(t *testing.T, s *Server) {
	const endless = "UNWIND range(1, 99999) AS a UNWIND range(1, 99999) AS b RETURN sum(a % b)"
	for _, c := range []struct {
		query    Query
		want     string
		timedOut bool
	}{
		{Query{Text: "RETRUN 1"}, "Invalid input", false},
		{Query{Text: "UNWIND [2, 1, 0] AS x RETURN 2 / x"}, "by zero", false},
		{Query{Text: "CREATE (:User)"}, "read", false},
		{Query{Text: endless, Timeout: 50 * time.Millisecond}, "time", true},
	} {
		_, err := s.admin.Prepare(c.query)(t.Context())
		refusal, refused := errors.AsType[*Refusal](err)
		if refused && strings.Contains(refusal.Message, "errCtx") {
			t.Errorf("%s: the parser's fields are shown: %s", c.query.Text, err)
		}
		if !refused || !strings.Contains(refusal.Message, c.want) || refusal.TimedOut != c.timedOut {
			t.Errorf("%s: %#v", c.query.Text, err)
		}
	}
}

func checkOwnGraph(t *testing.T, s *Server) {
	ctx, dir := t.Context(), t.TempDir()
	graph, err := own.Open(ctx, own.Sources{
		NodeFiles: []string{"A b=" + testkit.WriteFile(t, dir, "nodes.csv", "key,full name,x\np,\"O'Neil \"\"Q\"\"\",1.5\nq,,2\n")},
		EdgeFiles: []string{"TO=" + testkit.WriteFile(t, dir, "edges.csv", "from,to,w\np,q,3\n")},
	}, io.Discard)
	if err == nil {
		err = s.Load(ctx, Loading{Data: Own(graph), BatchSize: 10})
	}
	if err != nil {
		t.Fatal(err)
	}
	reply, err := s.admin.Prepare(Query{Text: "MATCH path = ()-[e]->(n) RETURN path, e AS edge, n"})(ctx)
	if err != nil {
		t.Fatal(err)
	}
	var got string
	err = reply.Rows(ctx, func(row []any) { got = fmt.Sprint(row) })
	const p, q, edge = `{[A b] map[full name:O'Neil "Q" key:p x:1.5]}`, "{[A b] map[key:q x:2]}", "{TO map[w:3]}"
	if want := fmt.Sprintf("[{[%s %s] [%s]} %[3]s %[2]s]", p, q, edge); err != nil || got != want {
		t.Errorf("got %s, want %s: %v", got, want, err)
	}
	if columns := reply.Columns(); !slices.Equal(columns, []string{"path", "edge", "n"}) || reply.Stats().Time < 0 {
		t.Errorf("the columns are %v, and the statistics %+v", columns, reply.Stats())
	}

	reply, err = s.admin.Prepare(Query{Text: "MATCH (n {key: 'q'}) DETACH DELETE n CREATE (:`A b` {key: 'r'})", Write: true})(ctx)
	if want := (answer.Effects{NodesCreated: 1, NodesDeleted: 1, EdgesDeleted: 1}); err != nil || reply.Stats().Portable() != want {
		t.Fatalf("the write: %v", err)
	}
	if census, err := Own(graph).Count(ctx, s); err != nil || census.Nodes != 2 || census.Edges != 0 {
		t.Errorf("after the write the census is %v: %v", census, err)
	}
	if err := s.DropGraph(ctx, Own(graph)); err != nil {
		t.Error(err)
	}
}

//go:build live

package live

import (
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/icholy/digest"

	"benchpub/internal/store"
	"benchpub/internal/testkit"
	"benchpub/schemas"
	"benchpub/transform/rank"
	"benchpub/transform/view"
)

// collectRDF runs one round, and requires every time to be ok but for the exceptions,
// which map "target case" or its beginning to a status or a cause.
func collectRDF(t *testing.T, dir string, exceptions map[string]string, args ...string) *store.Run {
	t.Helper()
	result := testkit.Run(t, dir, 0, append([]string{"collect", "rdf", "--profile", "dev", "--rounds", "1", "--samples", "1"}, args...)...)
	run := storedRun(t, dir, result)
	digests := map[string]string{}
	for _, record := range run.Records {
		if record.Context {
			continue
		}
		name, want, detail := record.Target+" "+record.Case, "ok", record.Detail()
		for beginning, outcome := range exceptions {
			if strings.HasPrefix(name, beginning) {
				want = outcome
			}
		}
		if string(record.Status) != want && string(detail.Cause) != want {
			t.Errorf("%s %s is %s (%s), want %s", name, record.Params, record.Status, detail.Reason, want)
		}
		if first, seen := digests[record.CellKey()]; record.OK() && seen && first != record.Digest {
			t.Errorf("%s has another digest than the others", name)
		} else if record.OK() {
			digests[record.CellKey()] = record.Digest
		}
	}
	return run
}

func rdfTargets(t *testing.T, engines ...string) (args []string) {
	for _, tool := range []string{"python3", "mvn", "micromamba"} {
		testkit.Tool(t, tool)
	}
	for _, engine := range engines {
		args = append(args, "--target", engine)
	}
	return args
}

func TestRDFEnginesGiveTheRightAnswers(t *testing.T) {
	engines := []string{"oxigraph", "oxigraph-disk", "rdflib", "maplib", "jena", "rdf4j", "comunica", "virtuoso", "blazegraph"}
	run := collectRDF(t, t.TempDir(), map[string]string{
		"comunica read": "unsupported", "comunica write": "unsupported", "comunica q6": "unsupported", "virtuoso write": "unsupported",
		"blazegraph write": "unsupported",
		// A real fault of the pinned version: COUNT(DISTINCT) counts the unbound value.
		"maplib q4": "wrong_answer",
	}, append(rdfTargets(t, engines...), "--extended")...)
	if want := len(engines) * (4 + 2*9) * 2; len(run.Records) != want {
		t.Errorf("%d records, want %d", len(run.Records), want)
	}
	table := view.NewTable(run)
	for _, entry := range rank.Main(table, rank.Boards(table)).Entries {
		if complete := len(entry.Gaps) == 0; complete == (entry.Target == "maplib" || entry.Target == "comunica") {
			t.Errorf("%s is ranked with the gaps %v", entry.Target, entry.Gaps)
		}
	}
	for _, record := range run.Records {
		if record.Metric == "peak_memory" && record.OK() && record.Values[0] < 5<<20 {
			t.Errorf("%s %s peaked at %v bytes", record.Target, record.Case, record.Values)
		}
	}
}

func TestRDFOwnDataIsCheckedBetweenEngines(t *testing.T) {
	dir := t.TempDir()
	const prefix = "PREFIX : <http://example.org/>\n"
	for name, text := range map[string]string{
		"graph.ttl": "\ufeff" + prefix + `:a :name "Åse"@no, """two` + "\n" + `"lines" 😀""" ; :size 1.50, 7 ; :parts ( 1 [ :ok true ] ) . :b :size 7 .`,
		"all.rq":    prefix + "SELECT * { ?s ?p ?o OPTIONAL { ?o :ok ?ok } }",
		"any.rq":    prefix + "ASK { ?s :size 7 }",
		"copy.rq":   prefix + "CONSTRUCT { [] :was ?size } WHERE { ?s :size ?size }",
		"grow.ru":   prefix + "INSERT { ?s :double ?twice } WHERE { ?s :size ?size BIND(2 * ?size AS ?twice) }",
	} {
		testkit.WriteFile(t, dir, name, text)
	}
	run := collectRDF(t, dir, nil, append(rdfTargets(t, "oxigraph", "jena"), "--data", "graph.ttl", "--queries", ".")...)
	if len(run.Manifest.Cases) != 3+4 {
		t.Errorf("the cases are %v", run.Manifest.Cases)
	}
}

// Oxigraph turns xsd:int into xsd:integer, and describes a resource with its blank nodes. Virtuoso does neither.
func TestRDFCorrectStoresAreNotBlamed(t *testing.T) {
	dir := t.TempDir()
	const prefix = "PREFIX : <http://example.org/> PREFIX xsd: <http://www.w3.org/2001/XMLSchema#>\n"
	for name, text := range map[string]string{
		"graph.ttl":   `:a :size "7"^^xsd:int ; :address [ :city "Oslo" ; :owner :b ] . :b :knows :a ; :home [ :at [ :n 1 ] ] .`,
		"describe.rq": "DESCRIBE :a :b",
		"size.rq":     "SELECT ?size { :a :size ?size }",
		"type.rq":     "SELECT (DATATYPE(?size) AS ?type) { :a :size ?size }",
	} {
		testkit.WriteFile(t, dir, name, prefix+text)
	}
	args := strings.Fields("collect rdf --profile dev --rounds 1 --samples 1 --data graph.ttl --queries . --case describe,size,type")
	run := storedRun(t, dir, testkit.Run(t, dir, 0, append(args, rdfTargets(t, "oxigraph", "oxigraph-disk", "virtuoso")...)...))
	for _, record := range run.Records {
		if !record.OK() {
			t.Errorf("%s %s: %s", record.Target, record.Case, record.Detail().Reason)
		}
	}
	var found []string
	for _, f := range run.Manifest.Findings {
		if f.Case != "" || f.Target != "" {
			found = append(found, strings.Join(strings.Fields(f.Case+" "+f.Code+" "+f.Target), " "))
		}
	}
	want := []string{
		"datatype_not_kept oxigraph", "datatype_not_kept oxigraph-disk", "describe descriptions_differ", "size datatype_differs", "type answers_differ",
	}
	if slices.Sort(found); !slices.Equal(slices.Compact(found), want) {
		t.Errorf("the findings are %v", run.Manifest.Findings)
	}
}

// Both stores keep times and durations by value, and spell them in their own ways. RDFLib's Turtle really does cut a double short.
func TestRDFSpellingAndOpenAnswersAreNoFault(t *testing.T) {
	dir := t.TempDir()
	const prefix = "PREFIX : <http://example.org/> PREFIX xsd: <http://www.w3.org/2001/XMLSchema#>\n"
	for name, text := range map[string]string{
		"graph.ttl": `:a :took "PT60M"^^xsd:duration ; :at "10:00:00.500+00:00"^^xsd:time ; :size 1234.56789e0 .`,
		"all.rq":    "SELECT * { ?s ?p ?o }",
		"new.rq":    "SELECT (STRUUID() AS ?id) { ?s ?p ?o }",
	} {
		testkit.WriteFile(t, dir, name, prefix+text)
	}
	args := append(rdfTargets(t, "oxigraph", "rdflib"), "--data", "graph.ttl", "--queries", ".", "--samples", "2")
	run := collectRDF(t, dir, map[string]string{"rdflib write_turtle": "wrong_answer"}, args...)
	if !slices.ContainsFunc(run.Manifest.Findings, func(f schemas.Finding) bool { return f.Code == "answers_vary" && f.Case == "new" }) {
		t.Errorf("the findings are %v", run.Manifest.Findings)
	}
	for _, record := range run.Records {
		if reason := record.Detail().Reason; !record.OK() && !strings.Contains(reason, " in place of ") {
			t.Errorf("no triple is shown: %s", reason)
		}
	}
}

func TestRDFLeavesARunningServerAsItWas(t *testing.T) {
	testkit.Tool(t, "micromamba")
	dir := t.TempDir()
	start := testkit.Run(t, dir, 0, "engine", "start", "virtuoso")
	started := start.LastLine()
	t.Cleanup(func() { testkit.Run(t, dir, 0, "engine", "stop", started) })
	endpoint := strings.TrimPrefix(started, "virtuoso+")
	ask := func(query string) string {
		client := http.Client{Transport: &digest.Transport{Username: "dba", Password: "dba"}}
		reply, err := client.PostForm(endpoint+"-auth", url.Values{"query": {query}, "format": {"text/csv"}})
		if err != nil || reply.StatusCode != http.StatusOK {
			t.Fatal(reply, err)
		}
		defer reply.Body.Close()
		body, _ := io.ReadAll(reply.Body)
		return string(body)
	}
	// The server's own data looks like ours, so a query or an update that strayed would meet it.
	ask(`PREFIX : <http://benchmark.example/> INSERT DATA { GRAPH <urn:theirs> { :Theirs a :Product ; :unitPrice 10.0 ; :category "Software" } }`)
	const contents = `SELECT ?g (COUNT(*) AS ?n) (SUM(IF(?p = <http://benchmark.example/unitPrice>, ?o, 0)) AS ?prices) { GRAPH ?g { ?s ?p ?o } } GROUP BY ?g ORDER BY ?g`
	before := ask(contents)

	withLogin := strings.Replace(endpoint, "://", "://dba:dba@", 1)
	pid := regexp.MustCompile(`as process (\d+)`).FindStringSubmatch(start.Stderr)[1]
	run := collectRDF(t, dir, map[string]string{"http write": "unsupported"},
		"--target", withLogin, "--rounds", "2", "--concurrency", "2", "--server-pid", pid)
	if !slices.ContainsFunc(run.Records, func(r schemas.Record) bool { return r.Metric == "peak_memory" && r.OK() && r.Values[0] > 5<<20 }) {
		t.Error("--server-pid gave no figure of memory")
	}
	if after := ask(contents); after != before || !strings.Contains(before, "urn:theirs") {
		t.Errorf("the server held\n%s\nand now holds\n%s", before, after)
	}
	declared := slices.ContainsFunc(run.Manifest.Findings, func(f schemas.Finding) bool { return f.Code == "not_restarted" })
	if target := run.Manifest.Targets[0]; target.Engine != "virtuoso" || target.Version == "" || !declared {
		t.Errorf("the target is %+v, with the findings %v", target, run.Manifest.Findings)
	}
	if refused := testkit.Run(t, dir, 2, "collect", "rdf", "--profile", "dev", "--target", endpoint); !strings.Contains(refused.Stderr, "needs a login") {
		t.Error(refused.Stderr)
	}
}

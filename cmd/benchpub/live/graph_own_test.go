//go:build live

package live

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"benchpub/internal/testkit"
	"benchpub/schemas"
)

// writeOwnGraph saves a graph with what a loader could trip on: quotes, a backslash, a line break, ids that differ only in
// case, a whole number that no float holds, absent values, a loop and parallel edges. It returns the flags that name it.
func writeOwnGraph(t *testing.T, dir string) string {
	for name, text := range map[string]string{
		"people.csv": "name,age,home city,score\nann,31,Oslo,1.5\n" + `"o'b ""x"" \ y",NA,"New` + "\n" + `York",2` +
			"\nÅse 😀,45,,1e300\nAnn,9007199254740993,\"a,b\",-0.25\nzq9X,5,Oslo,3\n",
		"cities.csv": "id;name\n1;Oslo\n9007199254740993;Far\n9007199254740992;Near\n",
		"knows.csv": "from,to,since\nann,Åse 😀,2001\nann,Åse 😀,2002\nann,ann,\n" + `Ann,"o'b ""x"" \ y",1` +
			"\nÅse 😀,zq9X,3\nzq9X,ann,4\n",
		"lives.csv":  "who,where\nann,1\nAnn,9007199254740993\n",
		"params.csv": "city,least\nOslo,1\nOslo,20\n\"a,b\",3\n",
	} {
		testkit.WriteFile(t, dir, name, text)
	}
	writeShapes(t, dir, `
[[shape]]
name = "from_a_file"
params_file = "params.csv"
query = "MATCH (p:Person) WHERE p.`+"`home city`"+` = $city AND p.age > $least RETURN p"
[[shape]]
name = "from_a_query"
params_query = "MATCH (p:Person)-->(c:City) RETURN p.name AS who, c.id AS id"
query = "MATCH (p:Person {name: $who})-->(c:City {id: $id}) RETURN p.age, c"
[[shape]]
name = "delete_city"
kind = "write"
params = { id = "node:City" }
query = "MATCH (c:City {id: $id}) DETACH DELETE c"
[[shape]]
name = "one_pattern"
params = { id = ["zq9X"] }
query = "MATCH (:Person {name: $id})-->()-->()-->(n) RETURN n.age"
`)
	return " --nodes-file Person=people.csv --nodes-file City=cities.csv --edges-file KNOWS=knows.csv --edges-file LIVES=lives.csv" +
		" --index Person.age --concurrency 1"
}

func (r graphRun) findingOn(name, code string) string {
	r.t.Helper()
	i := slices.IndexFunc(r.Manifest.Findings, func(f schemas.Finding) bool { return f.Code == code && f.Case == name })
	if i < 0 {
		r.t.Fatalf("no %s on %s among %v", code, name, r.Manifest.Findings)
	}
	return r.Manifest.Findings[i].Message
}

// checkOwnGraphOnBoth is a part of TestGraphAttachedNeo4j, whose servers it shares.
func checkOwnGraphOnBoth(t *testing.T, targets string) {
	dir := t.TempDir()
	flags := writeOwnGraph(t, dir) + targets + quickGraph
	collectGraph(t, dir, 0, flags).requireAgreement(5)

	run := collectGraph(t, dir, 0, "--shapes shapes.toml --op from_a_file,from_a_query,delete_city"+flags)
	run.requireAgreement(3)
	if idle := run.findingOn("delete_city", "idle_writes"); !strings.Contains(idle, "3 of a round's 6") || run.hasFinding("always_empty") {
		t.Error(run.Manifest.Findings)
	}

	for name, mode := range map[string]string{"one_pattern": "", "mixed": " --queries 5"} {
		run = collectGraph(t, dir, 0, "--shapes shapes.toml --op one_pattern"+flags+mode)
		stored := run.findingOn(name, "answers_differ")
		printed := strings.Contains(run.stderr, `for id="zq9X", rows: `)
		if !printed || !strings.Contains(stored, "[45] 2 times") || strings.Contains(stored, "zq9X") {
			t.Errorf("the run says %q, and the terminal\n%s", stored, run.stderr)
		}
	}
}

func TestGraphShowsAWriteWhoseEffectsDiffer(t *testing.T) {
	dir := t.TempDir()
	writeShapes(t, dir, `[[shape]]
name = "dice"
kind = "write"
params = { id = "user" }
query = "UNWIND range(0, toInteger(rand() * 200)) AS i CREATE (:Copy {of: $id})"`)
	run := collectGraph(t, dir, 0, "--shapes shapes.toml --nodes 60 --target a=falkordb --target b=falkordb"+quickGraph)
	shown := regexp.MustCompile(`call \d+ .*id=\d+.* had the effect nodes_created=\d+ on [ab], and nodes_created=\d+ on [ab]`)
	if message := run.findingOn("dice", "answers_differ"); !shown.MatchString(message) {
		t.Errorf("the difference is shown as %q", message)
	}
	if verdict := testkit.Run(t, dir, 1, "compare", run.Dir).Stdout; !strings.Contains(verdict, "the answers differ") {
		t.Error(verdict)
	}
}

func TestGraphAMisspeltSettingIsNamed(t *testing.T) {
	testkit.Tool(t, "micromamba")
	result := testkit.Run(t, t.TempDir(), 2, strings.Fields("collect graph --target falkordb --set THREADS=3 --op return_const")...)
	if !strings.Contains(result.Stderr, "check --set THREADS") {
		t.Error(result.Stderr)
	}
}

func TestGraphBuiltInWritesAllDoSomething(t *testing.T) {
	for _, size := range []string{"--nodes 200", "--nodes 30"} {
		run := collectGraph(t, t.TempDir(), 0, "--repo-writes --rounds 1 --target falkordb "+size+oneThread)
		if run.requireAgreement(10); run.hasFinding("idle_writes") || run.hasFinding("always_empty") {
			t.Error(size, run.Manifest.Findings)
		}
	}
}

func TestGraphAnEngineOutOfMemoryFailsOnlyThatShape(t *testing.T) {
	dir := t.TempDir()
	writeShapes(t, dir,
		"[[shape]]\nname = 'hungry'\nquery = 'UNWIND range(1, 9000) AS a UNWIND range(1, 9000) AS b RETURN size(collect([a, b]))'")
	run := collectGraph(t, dir, 0,
		"--shapes shapes.toml --op hungry,match_by_index --nodes 50 --target falkordb --memory-mb 150"+quickGraph+oneThread)
	for name, want := range map[string]schemas.Cause{"hungry": schemas.CauseOutOfMemory, "match_by_index": ""} {
		for _, record := range run.find(name, "total_p50") {
			if record.Detail().Cause != want || record.OK() != (want == "") {
				t.Errorf("%s %s is %s: %s", name, record.Params, record.Status, record.Detail().Reason)
			}
		}
	}
}

package own

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"io"
	"os"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"benchpub/internal/testkit"
	"benchpub/internal/testkit/property"
)

// open saves each text as a file: 1.csv, 2.csv and so on. A text may begin with NAME=.
func open(t *testing.T, nodes, edges []string, indexes ...string) (*Graph, error) {
	t.Helper()
	dir, count := t.TempDir(), 0
	save := func(texts []string) (sources []string) {
		for _, text := range texts {
			count++
			at := strings.Index(text, "=") + 1
			sources = append(sources, text[:at]+testkit.WriteFile(t, dir, fmt.Sprint(count, ".csv"), text[at:]))
		}
		return sources
	}
	return Open(t.Context(), Sources{save(nodes), save(edges), indexes}, io.Discard)
}

// content spells every batch.
func content(t *testing.T, g *Graph, size int) string {
	t.Helper()
	var text strings.Builder
	spell := func(head string, properties []string, rows []any) error {
		fmt.Fprintf(&text, "%s %v", head, properties)
		for _, row := range rows {
			text.WriteString(" " + strings.TrimPrefix(fmt.Sprintf("%#v", row), "[]interface {}"))
		}
		text.WriteString("\n")
		return nil
	}
	err := g.EachNodeBatch(t.Context(), size, func(b NodeBatch) error { return spell(b.Label.Name, b.Properties, b.Rows) })
	if err == nil {
		err = g.EachEdgeBatch(t.Context(), size, func(b EdgeBatch) error {
			return spell(b.From.Name+"-"+b.Type+"-"+b.To.Name, b.Properties, b.Rows)
		})
	}
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(text.String(), "interface {}(nil)", "nil")
}

func TestAFileAsPeopleSaveItGivesOneGraph(t *testing.T) {
	const want = `User [id age score vip zip] {"a", 31, 1.5, true, "0150"} {"7", nil, 2, false, "NA"}` + "\n" +
		`User-Friend-User [] {"a", "7"}` + "\n"
	for _, nodes := range []string{
		"id,age,score,vip,zip\na,31,1.5,true,0150\n7,,2,false,NA\n",
		"\ufeff\r\nid, age, score, vip, zip,,\r\n\r\na, 31, 1.5, TRUE, \"0150\",,\r\n,,,,\r\n7, NULL, 2, False, NA",
		"id;age;score;vip;zip\na;31;1,5;true;0150\n7;\\N;2;false;NA\n",
		"id:ID\tage:int\tscore:double\tvip:boolean\tzip:string\tnote:IGNORE\na\t31\t1.5\t1\t0150\tx\n7\t\t2\t0\tNA\ty\n",
	} {
		g, err := open(t, []string{nodes}, []string{"from,to\na,7\n"})
		if err != nil {
			t.Fatalf("%q: %v", nodes, err)
		}
		if got := content(t, g, 10); got != want || g.NodeProperties != 9 {
			t.Errorf("%q gave %d properties in\n%s", nodes, g.NodeProperties, got)
		}
	}
}

func TestLabelsAndTypesComeFromTheFlagOrTheRow(t *testing.T) {
	g, err := open(t,
		[]string{"Person=no\n1\n2\n3\n", "sku:ID(Item),:LABEL\n1,Book\n2,Pen\n"},
		[]string{"BOUGHT=:START_ID(Person),:END_ID(Item),:TYPE,n\n1,1,,5\n2,2,LOST,\n3,1,,6\n"}, "Book.sku")
	if err != nil {
		t.Fatal(err)
	}
	const want = `Person [no] {1} {2}
Person [no] {3}
Book [sku] {1}
Pen [sku] {2}
Person-BOUGHT-Book [n] {1, 1, 5} {3, 1, 6}
Person-LOST-Pen [n] {2, 2, nil}
`
	if got := content(t, g, 2); got != want || len(g.Indexes) != 3 || g.Start.Name != "Person" || len(g.Population().Nodes[0].IDs) != 3 {
		t.Errorf("with the indexes %v:\n%s", g.Indexes, got)
	}
}

func TestABadRowGetsItsFileLineAndCause(t *testing.T) {
	for _, c := range []struct{ nodes, edges, want string }{
		{"id\na\n\na\n", "", `1.csv:4: an earlier User node also has the id "a"`},
		{"id,x\n,1\n", "", "1.csv:2: the node has no id"},
		{"id,x\na,1\nb", "", "1.csv:3: the row has 1 of the header's 2 cells"},
		{"My people,\nid,x\na,1\n", "", "1.csv:2: the row has 2 cells and the header 1: the header must be the first line"},
		{"Exported today\nid;x\na;1\n", "", "1.csv:2: the row has 2 cells and the header 1"},
		{"id,x\na,\"open\nb,2\n", "", "1.csv:2: extraneous or missing \" in quoted-field"},
		{"id,x:int\na,1\nb,old\n", "", `1.csv:3: "old" is no integer`},
		{"id,x\na,\x00\n", "", "1.csv:2: the row is not UTF-8 text"},
		{"1,31\n2,40\n", "", "1.csv:1: the first line begins with a number"},
		{"id,x,x\n", "", "1.csv:1: two columns are headed"},
		{"id,a`b\n", "", "cannot name a property"},
		{"id\n", "", "1.csv has no rows"},
		{"", "", "1.csv is empty"},
		{"id\na\nb\n", "from,to\na,b\nb,c\n", `2.csv:3: no node has the id "c"`},
		{"ann,31\nbo,45\n", "from,to\nann,bo\n", `2.csv:2: the id "ann" stands in the first line of a file of nodes`},
		{"id\na\nb\n", "a,b\nb,a\n", "2.csv: the first line is an edge"},
		{"id\na\n", "from\na\n", "first two columns"},
		{"id,:LABEL\na,X\na,Y\n", "from,to\na,a\n", "2.csv:2: both X and Y have a node with the id \"a\": say which is meant"},
	} {
		var edges []string
		if c.edges != "" {
			edges = []string{c.edges}
		}
		if _, err := open(t, []string{c.nodes}, edges); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q and %q: got %v, want %s", c.nodes, c.edges, err, c.want)
		}
	}
}

func TestAFileThatChangesDuringTheRunIsNoticed(t *testing.T) {
	g, err := open(t, []string{"id,x\na,1\n"}, nil)
	if err == nil {
		err = os.WriteFile(g.nodeFiles[0].Path, []byte("id,x\na,2\n"), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	err = g.EachNodeBatch(t.Context(), 10, func(NodeBatch) error { return nil })
	if !strings.Contains(fmt.Sprint(err), "changed during the run") {
		t.Error(err)
	}
}

func TestWhatIsWrittenAsCSVIsLoadedAsItWas(t *testing.T) {
	property.Check(t, func(r *rapid.T) {
		var file bytes.Buffer
		writer := csv.NewWriter(&file)
		writer.Comma, writer.UseCRLF = rapid.SampledFrom([]rune(",;\t|")).Draw(r, "separator"), rapid.Bool().Draw(r, "CRLF")
		_ = writer.Write([]string{"id", "count", "size", "text"})
		var want []any
		for i := range rapid.IntRange(1, 5).Draw(r, "rows") {
			count, size := rapid.Int64().Draw(r, "count"), rapid.Float64().Draw(r, "size")
			text := rapid.StringMatching(`x[a-c,;|"'\\\n\té😀 ]{0,6}y`).Draw(r, "text")
			_ = writer.Write([]string{strconv.Itoa(i), strconv.FormatInt(count, 10), strconv.FormatFloat(size, 'e', -1, 64), text})
			want = append(want, []any{int64(i), count, size, text})
		}
		writer.Flush()
		g, err := open(t, []string{file.String()}, nil)
		if err != nil {
			r.Fatal(err)
		}
		var got []any
		err = g.EachNodeBatch(t.Context(), 2, func(b NodeBatch) error {
			got = append(got, b.Rows...)
			return nil
		})
		if err != nil || !reflect.DeepEqual(got, want) {
			r.Fatalf("got %#v, want %#v: %v", got, want, err)
		}
	})
}

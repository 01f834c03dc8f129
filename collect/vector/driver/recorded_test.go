package driver

import (
	"flag"
	"net/url"
	"slices"
	"strings"
	"testing"

	"benchpub/collect/vector/dataset"
	"benchpub/internal/testkit/tape"
)

// To record a tape again: go test -run Recorded/mariadb -record "$(benchpub engine start mariadb)"
var recordFrom = flag.String("record", "", "record the tape from the server at this URL")

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestRecordedReplies(t *testing.T) {
	for _, c := range []struct {
		engine, address, version, setting string
		half                              bool
	}{
		{"pgvector", "postgres://bench@host/bench?sslmode=disable", "0.8.1 on PostgreSQL 17", "shared_buffers", true},
		{"mariadb", "mysql://root@host/bench", "11.8", "mhnsw_max_cache_size", false},
	} {
		t.Run(c.engine, func(t *testing.T) {
			path := "testdata/" + c.engine + ".tape"
			address, _ := url.Parse(c.address)
			if live, _ := url.Parse(*recordFrom); live.Scheme == address.Scheme {
				address.Host = tape.Record(t, path, live.Host)
			} else {
				address.Host = tape.Replay(t, path, tape.Loose{Greeting: "_client_name", Unordered: "database\x00"})
			}
			table := TableName("taped")
			db, err := Open(t.Context(), address, table)
			must(t, err)
			info, err := db.Info(t.Context())
			if err != nil || db.Dialect().Name != c.engine || !strings.HasPrefix(info.Version, c.version) || info.Settings[c.setting] == "" {
				t.Errorf("it is taken for %s, %+v, %v", db.Dialect().Name, info, err)
			}
			checkNotes(t, db)
			checkIndex(t, db, Index{Metric: dataset.Euclidean, Dim: 2, M: 8})
			if c.half {
				checkIndex(t, db, Index{Metric: dataset.Euclidean, Dim: 2, M: 8, Half: true})
			}
			if removed, err := Clean(t.Context(), address); err != nil || len(removed) > 0 {
				t.Errorf("a table in use was cleaned: %v, %v", removed, err)
			}
			must(t, db.Remove(t.Context()))
			if _, err := db.Settle(t.Context()); err == nil || !strings.Contains(err.Error(), table) {
				t.Errorf("counting a removed table: %v", err)
			}
			db.Close()
		})
	}
}

func checkNotes(t *testing.T, db Database) {
	const text = `{"it's": "\ any text"}`
	before, err := db.Note(t.Context(), "state")
	must(t, err)
	must(t, db.SetNote(t.Context(), "state", text))
	if after, err := db.Note(t.Context(), "state"); err != nil || before != "" || after != text {
		t.Errorf("the note was %q and is %q: %v", before, after, err)
	}
}

// checkIndex loads twenty points along a line, whose neighbours are plain to see.
func checkIndex(t *testing.T, db Database, index Index) {
	ctx, mode := t.Context(), db.Dialect().UsualMode()
	var rows []dataset.Row
	for id := range int32(20) {
		rows = append(rows, dataset.Row{ID: id, Tag: id % 2, Region: id, Vector: []float32{float32(id), 1}})
	}
	must(t, db.Create(ctx, index, mode))
	must(t, db.Insert(ctx, index, slices.Values(rows)))
	if mode == Bulk {
		must(t, db.BuildIndex(ctx, index))
	}
	must(t, db.Delete(ctx, []int32{8, 19}))
	if count, err := db.Settle(ctx); err != nil || count != 18 {
		t.Errorf("%d rows: %v", count, err)
	}
	indexBytes, err := db.IndexBytes(ctx, index)
	must(t, err)
	if tableBytes, err := db.TableBytes(ctx, index); err != nil || min(indexBytes, tableBytes) < 8192 {
		t.Errorf("the index takes %d bytes and the table %d: %v", indexBytes, tableBytes, err)
	}

	client, err := db.Searcher(ctx)
	must(t, err)
	defer client.Close()
	query := []float32{7.25, 1}
	for _, c := range []struct {
		metric    dataset.Metric
		filter    dataset.Filter
		want      []int32
		usesIndex bool
	}{
		{dataset.Euclidean, dataset.Filter{}, []int32{7, 6, 9}, true},
		{dataset.Euclidean, dataset.Filter{Kind: dataset.Uncorrelated, Percent: 1}, []int32{6, 10, 4}, true},
		{dataset.Angular, dataset.Filter{Kind: dataset.Correlated, Percent: 5}, []int32{4, 3, 2}, false},
	} {
		search := Search{Metric: c.metric, K: 3, Width: 20, Filter: c.filter, Scan: ScanStrict, ForceIndex: true, Half: index.Half}
		must(t, client.Prepare(ctx, search))
		ids, err := client.Search(ctx, query, nil)
		must(t, err)
		if plan, err := client.Explain(ctx, query); err != nil || !slices.Equal(ids, c.want) || plan.UsesIndex != c.usesIndex {
			t.Errorf("%+v: %v by %+v, %v", c, ids, plan, err)
		}
	}
}

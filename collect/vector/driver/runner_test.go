package driver

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"benchpub/collect/measure"
	"benchpub/collect/runner"
	"benchpub/collect/vector/dataset"
	"benchpub/schemas"
)

// scripted opens a runner that gives these replies, whatever it is asked, and keeps the requests.
func scripted(t *testing.T, replies ...string) (Database, *bytes.Buffer, error) {
	var requests bytes.Buffer
	conn := runner.New(&requests, strings.NewReader(strings.Join(replies, "\n")+"\n"), func() {})
	db, err := OpenRunner(t.Context(), conn, "runner", map[string]string{"threads": "1"})
	return db, &requests, err
}

func TestARunnerIsHeldToWhatItSaysItCanDo(t *testing.T) {
	db, _, err := scripted(t, `{"metrics": ["angular"]}`)
	must(t, err)
	d, index := db.Dialect(), Index{Metric: dataset.Angular, Dim: 3, M: 8}
	if !d.NoDelete || len(d.ScanModes) > 0 || d.MaxHalfDim > 0 || d.UsualMode() != Incremental || d.Refuses(index) != nil {
		t.Errorf("%+v", d)
	}
	for _, index := range []Index{{Metric: dataset.Euclidean, Dim: 3, M: 8}, {Metric: dataset.Angular, Dim: 3, M: 8, EFConstruction: 100}} {
		if d.Refuses(index) == nil {
			t.Errorf("%+v is not refused", index)
		}
	}
	if _, _, err := scripted(t, `{"build_modes": ["bluk"]}`); err == nil || !strings.Contains(err.Error(), `did you mean "bulk"`) {
		t.Error(err)
	}
}

func TestARunnersRequestsAndReplies(t *testing.T) {
	ctx, index := t.Context(), Index{Metric: dataset.Angular, Dim: 1, M: 40, Half: true}
	db, requests, err := scripted(t, `{"engine": "mine", "version": "2", "features": ["ef_construction", "half", "delete"], "later": 1}`,
		`{}`, `{}`, `{}`, `{}`, `{"rows": 1}`, `{"bytes": 70}`, `{}`, `{}`, `{"ids": [5], "seconds": 0.002}`, `{"uses_index": false}`)
	must(t, err)
	must(t, db.Create(ctx, index, Bulk))
	must(t, db.Insert(ctx, index, slices.Values([]dataset.Row{{ID: 5, Tag: 6, Region: 7, Vector: []float32{1}}})))
	must(t, db.BuildIndex(ctx, index))
	must(t, db.Delete(ctx, []int32{4}))
	rows, _ := db.Settle(ctx)
	size, _ := db.IndexBytes(ctx, index)
	_, noSize := db.TableBytes(ctx, index)
	client, _ := db.Searcher(ctx)
	must(t, client.Prepare(ctx, Search{K: 1, Width: 9, Filter: dataset.Filter{Kind: dataset.Correlated, Percent: 10}}))
	ids, _ := client.Search(ctx, []float32{1}, []int32{3})
	took, _ := client.(*librarySearcher).EngineTime()
	plan, err := client.Explain(ctx, []float32{1})
	got := fmt.Sprint(db.Dialect().Name, " ", rows, size, noSize != nil, ids, took, plan.UsesIndex, err)
	if got != "mine 1 70 true [3 5] 2ms false <nil>" {
		t.Error(got)
	}
	for _, want := range []string{
		`"settings":{"threads":"1"}`, `"ef_construction":80`, `"half":true`, `"column":"region"`, `"below":10`,
		`{"op":"insert","ids":[5],"tag":[6],"region":[7],"vectors":"AACAPw=="}`, `{"op":"search","vector":"AACAPw=="}`,
	} {
		if !strings.Contains(requests.String(), want) {
			t.Errorf("no %s in\n%s", want, requests)
		}
	}
}

func TestARunnerThatFails(t *testing.T) {
	for reply, c := range map[string]struct {
		want   string
		broken bool
	}{
		`{"error": "no index"}`: {"no index", false},
		`{"results": [1]}`:      {`lacks "ids"`, false},
		`Loading the model...`:  {"send other output to standard error", true},
		`{"ids": ["a"]}`:        {"not a reply", true},
	} {
		db, _, _ := scripted(t, `{}`, reply)
		client, _ := db.Searcher(t.Context())
		_, err := client.Search(t.Context(), []float32{1}, nil)
		if err == nil || !strings.Contains(err.Error(), c.want) || (db.Ping(t.Context()) != nil) != c.broken {
			t.Errorf("%s: %v", reply, err)
		}
	}
	db, _, _ := scripted(t, `{}`, `{"error": "no", "kind": "unsupported"}`)
	if err := db.Delete(t.Context(), []int32{1}); !measure.HasStatus(err, schemas.StatusUnsupported) {
		t.Error(err)
	}

	silent, _ := io.Pipe()
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	conn := runner.New(io.Discard, silent, func() { silent.Close() })
	if _, err := OpenRunner(ctx, conn, "", nil); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a runner that never answers: %v", err)
	}
}

package driver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"
	"time"

	"benchpub/collect/runner"
	"benchpub/collect/vector/dataset"
	"benchpub/internal/suggest"
)

// The protocol is specified in docs/extending.md.
const (
	runnerProtocol = 1
	// runnerBatchBytes of vectors go in one request.
	runnerBatchBytes = 8 << 20
)

// RunnerDialect is what a runner is taken to be able to do until it has been asked.
func RunnerDialect(name string) *Dialect {
	return &Dialect{
		Name: name, BuildModes: []BuildMode{Incremental}, ScanModes: ScanModes(), Metrics: dataset.Metrics(), OneClient: true,
		EFConstruction: commonEFConstruction, MaxM: math.MaxInt, MaxDim: dataset.MaxDim, MaxHalfDim: dataset.MaxDim, MaxWidth: math.MaxInt,
		RowsPerSecond: map[BuildMode]float64{Incremental: 5000, Bulk: 5000},
	}
}

type object = map[string]any

type helloReply struct {
	runner.Status
	runner.Identity
	Settings   map[string]string `json:"settings"`
	Metrics    []string          `json:"metrics"`
	BuildModes []BuildMode       `json:"build_modes"`
	ScanModes  []string          `json:"scan_modes"`
	Features   []string          `json:"features"`
}

func (h *helloReply) dialect(name string) (*Dialect, error) {
	d := RunnerDialect(cmp.Or(h.Engine, name))
	d.ScanModes, d.NoDelete = h.ScanModes, !slices.Contains(h.Features, "delete")
	if len(h.Metrics) > 0 {
		d.Metrics = h.Metrics
	}
	if len(h.BuildModes) > 0 {
		d.BuildModes = h.BuildModes
	}
	if !slices.Contains(h.Features, "half") {
		d.MaxHalfDim = 0
	}
	if !slices.Contains(h.Features, "ef_construction") {
		d.EFConstruction = 0
	}
	var faults []error
	for _, mode := range d.BuildModes {
		faults = append(faults, suggest.Check("build mode", string(mode), []string{string(Incremental), string(Bulk)}))
	}
	for _, mode := range d.ScanModes {
		faults = append(faults, suggest.Check("scan mode", mode, ScanModes()))
	}
	for _, metric := range d.Metrics {
		faults = append(faults, suggest.Check("metric", metric, dataset.Metrics()))
	}
	return d, errors.Join(faults...)
}

// library is a Database behind a runner. Its data ends with the runner's process.
type library struct {
	memoryNotes
	conn    *runner.Conn
	dialect *Dialect
	info    Info
}

// OpenRunner hands a runner its settings, and waits until it has started, so that none of its start-up is timed.
func OpenRunner(ctx context.Context, conn *runner.Conn, name string, settings map[string]string) (Database, error) {
	var hello helloReply
	if err := conn.Call(ctx, object{"op": "hello", "protocol": runnerProtocol, "settings": settings}, &hello); err != nil {
		return nil, err
	}
	dialect, err := hello.dialect(name)
	if err != nil {
		return nil, fmt.Errorf("the runner's reply to hello: %w", err)
	}
	return &library{memoryNotes{}, conn, dialect, Info{hello.Version, hello.Settings, hello.Facts}}, nil
}

func (l *library) Dialect() *Dialect                  { return l.dialect }
func (l *library) Info(context.Context) (Info, error) { return l.info, nil }
func (l *library) Drop(context.Context) error         { return nil }
func (l *library) Remove(context.Context) error       { return nil }
func (l *library) Ping(context.Context) error         { return l.conn.Broken() }
func (l *library) Close()                             {}

func (l *library) do(ctx context.Context, request object) error {
	return l.conn.Call(ctx, request, new(runner.Status))
}

func (l *library) Create(ctx context.Context, index Index, mode BuildMode) error {
	return l.do(ctx, object{
		"op": "create", "dimensions": index.Dim, "metric": index.Metric, "m": index.M,
		"ef_construction": l.dialect.efConstruction(index), "half": index.Half, "build_mode": mode,
	})
}

type insertRequest struct {
	Op      string  `json:"op"`
	IDs     []int32 `json:"ids"`
	Tags    []int32 `json:"tag"`
	Regions []int32 `json:"region"`
	Vectors []byte  `json:"vectors"`
}

func (l *library) Insert(ctx context.Context, _ Index, rows iter.Seq[dataset.Row]) error {
	batch := insertRequest{Op: "insert"}
	for row := range rows {
		batch.IDs, batch.Tags, batch.Regions = append(batch.IDs, row.ID), append(batch.Tags, row.Tag), append(batch.Regions, row.Region)
		batch.Vectors = dataset.AppendFloats(batch.Vectors, row.Vector)
		if len(batch.Vectors) < runnerBatchBytes {
			continue
		}
		if err := l.conn.Call(ctx, &batch, new(runner.Status)); err != nil {
			return err
		}
		batch = insertRequest{Op: batch.Op, Vectors: batch.Vectors[:0]}
	}
	if len(batch.IDs) == 0 {
		return nil
	}
	return l.conn.Call(ctx, &batch, new(runner.Status))
}

func (l *library) Delete(ctx context.Context, ids []int32) error {
	for batch := range slices.Chunk(ids, deleteBatch) {
		if err := l.do(ctx, object{"op": "delete", "ids": batch}); err != nil {
			return err
		}
	}
	return nil
}

func (l *library) BuildIndex(ctx context.Context, _ Index) error {
	return l.do(ctx, object{"op": "index"})
}

func (l *library) Settle(ctx context.Context) (int, error) {
	var reply struct {
		runner.Status
		Rows int `json:"rows"`
	}
	err := l.conn.Call(ctx, object{"op": "count"}, &reply)
	return reply.Rows, err
}

func (l *library) IndexBytes(ctx context.Context, _ Index) (int64, error) {
	return l.size(ctx, "index")
}
func (l *library) TableBytes(ctx context.Context, _ Index) (int64, error) {
	return l.size(ctx, "table")
}

func (l *library) size(ctx context.Context, part string) (int64, error) {
	var reply struct {
		runner.Status
		Bytes int64 `json:"bytes"`
	}
	err := l.conn.Call(ctx, object{"op": "size", "of": part}, &reply)
	if err == nil && reply.Bytes <= 0 {
		err = errors.New("the runner does not report it")
	}
	return reply.Bytes, err
}

func (l *library) Searcher(context.Context) (Searcher, error) { return &librarySearcher{db: l}, nil }

type librarySearcher struct {
	db      *library
	request struct {
		Op     string `json:"op"`
		Vector []byte `json:"vector"`
	}
	reply searchReply
}

type searchReply struct {
	runner.Status
	IDs     []int32 `json:"ids"`
	Seconds float64 `json:"seconds"`
}

func (s *librarySearcher) Prepare(ctx context.Context, search Search) error {
	request := object{"op": "prepare", "metric": search.Metric, "k": search.K, "width": search.Width}
	if search.Filter.Kind != "" {
		request["filter"] = object{"column": search.Filter.Column(), "below": search.Filter.Percent, "scan_mode": search.Scan}
	}
	return s.db.do(ctx, request)
}

func (s *librarySearcher) Search(ctx context.Context, query []float32, ids []int32) ([]int32, error) {
	s.request.Op, s.request.Vector = "search", dataset.AppendFloats(s.request.Vector[:0], query)
	s.reply = searchReply{}
	err := s.db.conn.Call(ctx, &s.request, &s.reply)
	if err == nil && s.reply.IDs == nil {
		err = errors.New(`the runner's reply to a search lacks "ids"`)
	}
	return append(ids, s.reply.IDs...), err
}

// EngineTime is what the last search took inside the runner.
func (s *librarySearcher) EngineTime() (time.Duration, bool) {
	return time.Duration(s.reply.Seconds * float64(time.Second)), s.reply.Seconds > 0
}

func (s *librarySearcher) Explain(ctx context.Context, query []float32) (Plan, error) {
	var reply struct {
		runner.Status
		UsesIndex *bool `json:"uses_index"`
	}
	if err := s.db.conn.Call(ctx, object{"op": "explain", "vector": dataset.AppendFloats(nil, query)}, &reply); err != nil {
		return Plan{}, err
	}
	if reply.UsesIndex == nil {
		return Plan{}, errors.New(`the runner's reply to explain lacks "uses_index"`)
	}
	return Plan{UsesIndex: *reply.UsesIndex, Summary: "as its runner reports"}, nil
}

func (s *librarySearcher) Close() {}

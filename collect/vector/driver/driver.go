// Package driver speaks to the engines of the vector suite. What differs between
// them in SQL is a Dialect, which is data; what differs on the wire is a conn.
// A library is reached through a runner.
package driver

import (
	"context"
	"iter"

	"benchpub/collect/vector/dataset"
)

// BuildMode says when an index is built.
type BuildMode string

// The build modes.
const (
	// Incremental indexes exist before the rows, and grow with each insert.
	Incremental BuildMode = "incremental"
	// Bulk indexes are built in one go, after loading.
	Bulk BuildMode = "bulk"
)

// The ways for a filtered search to go on when its first candidates fail the filter, as pgvector names them.
const (
	ScanOff     = "off"
	ScanRelaxed = "relaxed_order"
	ScanStrict  = "strict_order"
)

// ScanModes lists them.
func ScanModes() []string { return []string{ScanOff, ScanRelaxed, ScanStrict} }

// Index describes the table and its HNSW index. EFConstruction and Storage are zero for the engine's default.
type Index struct {
	Metric         dataset.Metric
	Dim, M         int
	EFConstruction int
	Storage        string
	// Half stores the vectors in 16-bit floats.
	Half bool
}

// Search describes a nearest-neighbour query.
type Search struct {
	Metric   dataset.Metric
	K, Width int
	Filter   dataset.Filter
	Scan     string
	// ForceIndex keeps the planner from preferring a scan, where the index can serve.
	ForceIndex bool
	// Half is the index's.
	Half bool
}

// Plan is how an engine runs a search.
type Plan struct {
	UsesIndex bool
	// Summary names the steps, and holds nothing of the server or the table.
	Summary string
}

// Info is what an engine says of itself.
type Info struct {
	Version         string
	Settings, Facts map[string]string
}

// A Database holds one table of ours, and notes about it that last as long as the table.
type Database interface {
	Dialect() *Dialect
	Info(ctx context.Context) (Info, error)
	// Create replaces the table with an empty one, which in Incremental mode has its index.
	Create(ctx context.Context, index Index, mode BuildMode) error
	Insert(ctx context.Context, index Index, rows iter.Seq[dataset.Row]) error
	Delete(ctx context.Context, ids []int32) error
	// BuildIndex indexes a table that was created in Bulk mode.
	BuildIndex(ctx context.Context, index Index) error
	// Settle refreshes the planner's statistics, and counts the rows.
	Settle(ctx context.Context) (rows int, err error)
	// IndexBytes and TableBytes are sizes on disk. A size that cannot be found is an error, never zero.
	IndexBytes(ctx context.Context, index Index) (int64, error)
	TableBytes(ctx context.Context, index Index) (int64, error)
	// Searcher opens a connection of its own.
	Searcher(ctx context.Context) (Searcher, error)
	// Note returns a note, empty if it was never set.
	Note(ctx context.Context, name string) (string, error)
	SetNote(ctx context.Context, name, value string) error
	// Drop removes the table, and Remove the notes too.
	Drop(ctx context.Context) error
	Remove(ctx context.Context) error
	Ping(ctx context.Context) error
	Close()
}

// memoryNotes are those of a Database whose table does not outlive this process.
type memoryNotes map[string]string

func (n memoryNotes) Note(_ context.Context, name string) (string, error) { return n[name], nil }

func (n memoryNotes) SetNote(_ context.Context, name, value string) error {
	n[name] = value
	return nil
}

// A Searcher is one client. After an error it can only be closed. It may also have
//
//	EngineTime() (time.Duration, bool)
//
// which gives the engine's own timing of the last search.
type Searcher interface {
	// Prepare sets up the search that the other methods run.
	Prepare(ctx context.Context, search Search) error
	// Search appends the ids of the answer.
	Search(ctx context.Context, query []float32, ids []int32) ([]int32, error)
	Explain(ctx context.Context, query []float32) (Plan, error)
	Close()
}

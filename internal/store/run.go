// Package store keeps runs on disk, one folder each, holding manifest.json and
// records.jsonl. A folder appears whole or not at all, and a finished one never changes.
package store

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"time"

	"benchpub/internal/pack"
	"benchpub/internal/suggest"
	"benchpub/schemas"
)

// The names within a results folder and a run's folder.
const (
	ManifestFile = "manifest.json"
	RecordsFile  = "records.jsonl"
	ReleasesDir  = "releases"
)

// Run is a run in memory, stored or not.
type Run struct {
	// Dir is empty for a run that is not stored.
	Dir      string
	Manifest schemas.Manifest
	// Records is nil for a run from List or Open, until Load.
	Records []schemas.Record
	// Medians is nil until LoadMedians.
	Medians *pack.Medians
	// Folder reads the run if it is packed, and holds the cells that it shares with others. Nil means the folder above Dir.
	Folder *pack.Folder
	// Warnings say what was odd about reading the run. They are not stored.
	Warnings []string
	// Withheld has, for the terminal alone, the whole of any text that was shortened as private.
	Withheld []string

	storedLabels []string
}

// NewID names a run by its start time and its identity: anything that tells it
// from another run of the same second.
func NewID(started time.Time, identity []byte) string {
	sum := sha256.Sum256(identity)
	return started.UTC().Format("20060102T150405Z") + "-" + hex.EncodeToString(sum[:4])
}

// Only returns the run narrowed to one target.
func (r *Run) Only(label string) (*Run, error) {
	index := slices.Index(r.Manifest.Labels(), label)
	if index < 0 {
		return nil, suggest.Unknown("target", label, r.Manifest.Labels())
	}
	narrowed := *r
	narrowed.Manifest.Targets = r.Manifest.Targets[index : index+1]
	narrowed.Manifest.Findings = slices.DeleteFunc(slices.Clone(r.Manifest.Findings), func(f schemas.Finding) bool {
		return f.Target != "" && f.Target != label
	})
	narrowed.Records, narrowed.Medians = nil, nil
	for i := range r.Records {
		if r.Records[i].Target == label {
			narrowed.Records = append(narrowed.Records, r.Records[i])
		}
	}
	return &narrowed, nil
}

// Sort orders runs from the oldest to the newest.
func Sort(runs []*Run) {
	slices.SortFunc(runs, func(a, b *Run) int {
		return cmp.Or(a.Manifest.StartedAt.Compare(b.Manifest.StartedAt), cmp.Compare(a.Manifest.ID, b.Manifest.ID))
	})
}

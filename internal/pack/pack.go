// Package pack stores runs compactly and exactly, in files that both benchpub and a page can load:
//
//	cells/HASH.js  what was measured, once for all runs that measured the same
//	ID/medians.js  the manifest, the name of the cells, and each one's median: all that a history needs
//	ID/rounds.js   each record's values, status and details
package pack

import (
	"cmp"
	"errors"
	"fmt"
	"sync"

	"github.com/go-json-experiment/json"

	"benchpub/schemas"
)

// The names within a packed folder.
const (
	CellsDir    = "cells"
	MediansFile = "medians.js"
	RoundsFile  = "rounds.js"
)

// rest is what a record has beside its cell and values. Most have nothing.
type rest struct {
	Index  int             `json:"i"`
	Status schemas.Status  `json:"status,omitzero"`
	Digest string          `json:"digest,omitempty"`
	Extra  *schemas.Detail `json:"extra,omitzero"`
}

// EncodeMedians returns a run's MediansFile.
func EncodeMedians(manifest *schemas.Manifest, medians *Medians) ([]byte, error) {
	described, err := marshal(manifest)
	var n numbers
	for i := range medians.Values {
		n.add(medians.Values[i : i+1])
	}
	return encodeFile(described, []byte(medians.Cells.name), n.heads, n.steps, n.errors), err
}

// EncodeRounds returns a run's RoundsFile.
func EncodeRounds(records []schemas.Record) ([]byte, error) {
	var n numbers
	var rests []rest
	for i := range records {
		r := &records[i]
		n.add(r.Values)
		if !r.OK() || r.Digest != "" || r.Extra != nil {
			rests = append(rests, rest{i, r.Status, r.Digest, r.Extra})
		}
	}
	described, err := marshal(rests)
	return encodeFile(described, n.heads, n.steps, n.errors), err
}

// EncodeJSON returns the file of any other value that a page loads.
func EncodeJSON(value any) ([]byte, error) {
	text, err := marshal(value)
	return encodeFile(text), err
}

// Folder reads packed runs. It serves any number of goroutines.
type Folder struct {
	*Catalog
	// Lines serves those of the folder's runs that are not packed.
	Lines schemas.RecordDecoder
	read  func(path string) ([]byte, error)
	// readingCells keeps goroutines from all reading the same list.
	readingCells sync.Mutex
}

// NewFolder takes a function that returns the file at a slash-separated path within the folder.
func NewFolder(read func(path string) ([]byte, error)) *Folder {
	return &Folder{Catalog: new(Catalog), read: read}
}

func (f *Folder) decode(path string, parts ...*[]byte) error {
	script, err := f.read(path)
	if err != nil {
		return err
	}
	return damaged(path, decodeFile(script, parts...))
}

func damaged(path string, cause error) error {
	if cause == nil {
		return nil
	}
	return fmt.Errorf("%s cannot be read (%w): restore it", path, cause)
}

// JSON reads a file of EncodeJSON.
func (f *Folder) JSON(path string, value any) error {
	var text []byte
	if err := f.decode(path, &text); err != nil {
		return err
	}
	return damaged(path, json.Unmarshal(text, value))
}

// Manifest reads the copy of a run's manifest that pages use.
func (f *Folder) Manifest(run string) (*schemas.Manifest, error) {
	manifest := new(schemas.Manifest)
	return manifest, f.JSON(run+"/"+MediansFile, manifest)
}

// Medians reads those of the run in the named subfolder.
func (f *Folder) Medians(run string) (*Medians, error) {
	path := run + "/" + MediansFile
	var manifest, name []byte
	var n numbers
	if err := f.decode(path, &manifest, &name, &n.heads, &n.steps, &n.errors); err != nil {
		return nil, err
	}
	cells, err := f.Cells(string(name))
	if err != nil {
		return nil, err
	}
	values := make(schemas.Values, 0, len(cells.Records))
	for len(n.heads) > 0 && err == nil {
		values, err = n.next(values)
	}
	if err == nil && len(values) != len(cells.Records) {
		err = errNumbers
	}
	if err != nil {
		return nil, damaged(path, err)
	}
	return &Medians{cells, values}, nil
}

// Cells reads the list of some name.
func (f *Folder) Cells(name string) (*Cells, error) {
	f.readingCells.Lock()
	defer f.readingCells.Unlock()
	if cells := f.named(name); cells != nil {
		return cells, nil
	}
	var text []byte
	if err := f.decode(cellsPath(name), &text); err != nil {
		return nil, err
	}
	cells, err := f.add(text)
	if err == nil && cells.name != name {
		err = errors.New("it does not match its name")
	}
	return cells, damaged(cellsPath(name), err)
}

// Records reads a run's records as they were packed, but for the name of their run.
func (f *Folder) Records(run string) ([]schemas.Record, error) {
	medians, err := f.Medians(run)
	if err != nil {
		return nil, err
	}
	path := run + "/" + RoundsFile
	var described []byte
	var n numbers
	if err := f.decode(path, &described, &n.heads, &n.steps, &n.errors); err != nil {
		return nil, err
	}
	records, err := assemble(medians.Cells, &n, described)
	return records, damaged(path, err)
}

func assemble(cells *Cells, n *numbers, described []byte) ([]schemas.Record, error) {
	records := make([]schemas.Record, len(cells.Records))
	for i, cell := range cells.Records {
		values, err := n.next(schemas.Values{})
		if err != nil {
			return nil, err
		}
		records[i] = *cell
		records[i].Status, records[i].Values, records[i].Extra = schemas.StatusOK, values, nil
	}
	var rests []rest
	if err := json.Unmarshal(described, &rests); err != nil {
		return nil, err
	}
	for _, rest := range rests {
		if rest.Index < 0 || rest.Index >= len(records) {
			return nil, errors.New("it describes a record that the run lacks")
		}
		r := &records[rest.Index]
		r.Status, r.Digest, r.Extra = cmp.Or(rest.Status, schemas.StatusOK), rest.Digest, rest.Extra
	}
	return records, nil
}

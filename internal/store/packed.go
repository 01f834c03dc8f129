package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"benchpub/internal/atomicfile"
	"benchpub/internal/pack"
	"benchpub/schemas"
)

// A published run keeps its manifest.json, and has the files of package pack in place of records.jsonl.

// PackedFolder reads the packed runs of a results folder.
func PackedFolder(results string) *pack.Folder {
	return pack.NewFolder(func(path string) ([]byte, error) {
		return os.ReadFile(filepath.Join(results, filepath.FromSlash(path)))
	})
}

// folder returns the reader of the folder that the run lies in. The runs of one List share it.
func (r *Run) folder() *pack.Folder {
	if r.Folder == nil {
		r.Folder = PackedFolder(filepath.Dir(r.Dir))
	}
	return r.Folder
}

// IsPacked reports whether a stored run lacks records.jsonl, so that its records can only be packed.
func (r *Run) IsPacked() bool {
	_, err := os.Stat(filepath.Join(r.Dir, RecordsFile))
	return r.Dir != "" && err != nil
}

// LoadMedians sets Medians, if it is nil, and reads no more than that takes. It keeps no records that the run did not have.
func (r *Run) LoadMedians() (err error) {
	if r.Medians != nil {
		return nil
	}
	folder := r.folder()
	if r.Records == nil && r.IsPacked() {
		r.Medians, err = folder.Medians(filepath.Base(r.Dir))
		return r.explainPacked(err)
	}
	loaded := *r
	if r.Records == nil && r.Dir != "" {
		if err := loaded.Load(); err != nil {
			return err
		}
	}
	r.Medians, err = folder.Reduce(loaded.Records)
	return err
}

func (r *Run) explainPacked(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s has no %s, nor all of its packed form: restore it: %w", r.Dir, RecordsFile, err)
	} else if err != nil {
		return fmt.Errorf("%s: %w", r.Dir, err)
	}
	return nil
}

// loadPacked holds packed records to the rules of any others.
func (r *Run) loadPacked() error {
	records, err := r.folder().Records(filepath.Base(r.Dir))
	if err != nil {
		return r.explainPacked(err)
	}
	reader := recordReader{faults: Faults{File: filepath.Join(r.Dir, pack.RoundsFile)}, manifest: &r.Manifest}
	reader.seen = make(map[string]int, len(records))
	for i := 0; i < len(records) && len(reader.faults.Lines) < maxFaults; i++ {
		reader.faults.add(i+1, records[i].Check()...)
		reader.complete(&records[i], i+1)
	}
	r.Records, r.Warnings = records, nil
	cleanRecords(r.Records, &r.Manifest)
	return reader.faults.orNil()
}

// Pack returns a loaded run's packed files by name, and sets its Medians. Its cells are a file of their own.
func (r *Run) Pack() (map[string][]byte, error) {
	if err := r.LoadMedians(); err != nil {
		return nil, err
	}
	manifest := r.Manifest
	manifest.SchemaVersion = schemas.ManifestVersion
	medians, mediansErr := pack.EncodeMedians(&manifest, r.Medians)
	rounds, roundsErr := pack.EncodeRounds(r.Records)
	return map[string][]byte{pack.MediansFile: medians, pack.RoundsFile: rounds}, errors.Join(mediansErr, roundsErr)
}

// SavePacked stores a loaded run in packed form in dir, in place of any that is there. It
// is for a scratch folder, such as a clone: if it is cut short, the run is not whole.
func SavePacked(dir string, run *Run) error {
	files, err := run.Pack()
	if err != nil {
		return err
	}
	cells := filepath.Join(filepath.Dir(dir), filepath.FromSlash(run.Medians.Cells.Path()))
	if _, err := os.Stat(cells); err != nil {
		if err := atomicfile.Write(cells, run.folder().CellsFile(run.Medians.Cells)); err != nil {
			return err
		}
	}
	if files[ManifestFile], err = encodeManifest(run.Manifest); err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	for name, data := range files {
		if err := os.WriteFile(filepath.Join(dir, name), data, 0o666); err != nil {
			return err
		}
	}
	return os.RemoveAll(filepath.Join(dir, RecordsFile))
}

// dropUnusedCells removes the lists of cells that no packed run has any more. While a run cannot be read, all stay.
func dropUnusedCells(results string) error {
	entries, _ := os.ReadDir(filepath.Join(results, pack.CellsDir)) // most folders have none
	if len(entries) == 0 {
		return nil
	}
	runs, unread := List(results)
	used := map[string]bool{}
	for _, run := range runs {
		if unread == nil && run.IsPacked() {
			unread = run.LoadMedians()
		}
		if run.Medians != nil {
			used[run.Medians.Cells.Path()] = true
		}
	}
	var err error
	for _, entry := range entries {
		if name := pack.CellsDir + "/" + entry.Name(); unread == nil && !used[name] && filepath.Ext(name) == ".js" {
			err = errors.Join(err, os.Remove(filepath.Join(results, filepath.FromSlash(name))))
		}
	}
	return err
}

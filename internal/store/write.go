package store

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"benchpub/internal/atomicfile"
	"benchpub/internal/scrub"
	"benchpub/schemas"
)

// Save stores a whole run under its manifest's id, scrubbing it in place, and
// sets its Dir. When the id is already stored, whole, nothing is written and created is false.
func Save(results string, run *Run) (created bool, err error) {
	m := &run.Manifest
	if !validID(m.ID) {
		return false, fmt.Errorf("%q cannot be a run's id", m.ID)
	}
	run.Dir = filepath.Join(results, m.ID)
	_, err = os.Stat(run.Dir)
	exists := err == nil
	if exists && isWhole(run.Dir) {
		return false, nil
	}
	if m.Status == schemas.RunFinished {
		m.Records = len(run.Records)
	}
	scrub.Manifest(m)
	if err := prepare(run.Records, m, map[string]bool{}); err != nil {
		return false, err
	}
	if exists {
		return true, repair(run)
	}
	staging := filepath.Join(results, ".tmp-"+rand.Text())
	defer os.RemoveAll(staging)
	if err := errors.Join(writeManifest(staging, m), writeRecordsFile(staging, run.Records)); err != nil {
		return false, err
	}
	if err := os.Rename(staging, run.Dir); err != nil {
		if IsRun(run.Dir) { // another process stored the same run first
			return false, nil
		}
		return false, err
	}
	return true, nil
}

func isWhole(dir string) bool {
	_, err := Read(dir)
	return err == nil
}

// repair completes the folder of a run that was only partly copied, and leaves any other file in it alone.
func repair(run *Run) error {
	stored, err := Open(run.Dir)
	manifest, readErr := os.ReadFile(filepath.Join(run.Dir, ManifestFile))
	if err != nil && readErr == nil && jsontext.Value(manifest).IsValid() {
		return err // not cut short, so it was edited or is a later version's
	}
	if err := writeRecordsFile(run.Dir, run.Records); err != nil || stored != nil {
		return err
	}
	return writeManifest(run.Dir, &run.Manifest)
}

// prepare scrubs and completes records, and refuses any that could not be read back.
func prepare(records []schemas.Record, m *schemas.Manifest, seen map[string]bool) error {
	labels := make(map[string]bool, len(m.Targets))
	for _, target := range m.Targets {
		labels[target.Label] = true
	}
	scrub.Records(records)
	for i := range records {
		record := &records[i]
		stamp(record, m)
		if record.Status == "" {
			record.Status = schemas.StatusOK
		}
		faults := record.Check()
		key := record.Target + "\x00" + record.CellKey()
		if seen[key] || !labels[record.Target] {
			faults = append(faults, schemas.Fault{Message: "it is there twice, or its target is not in the manifest"})
		}
		if faults != nil {
			return fmt.Errorf("cannot store %.80q %s of %.80q for target %q: %w", record.Metric, record.Params, record.Case, record.Target, faults[0])
		}
		seen[key] = true
	}
	return nil
}

// WriteRecords writes records as JSONL. Bytes that are not UTF-8 become U+FFFD.
func WriteRecords(w io.Writer, records []schemas.Record) error {
	buffered := bufio.NewWriterSize(w, 64<<10)
	encoder := jsontext.NewEncoder(buffered, jsontext.AllowInvalidUTF8(true))
	for i := range records {
		if err := json.MarshalEncode(encoder, &records[i]); err != nil {
			return err
		}
	}
	return buffered.Flush()
}

func writeRecordsFile(dir string, records []schemas.Record) error {
	return atomicfile.WriteFunc(filepath.Join(dir, RecordsFile), func(w io.Writer) error { return WriteRecords(w, records) })
}

func writeManifest(dir string, m *schemas.Manifest) error {
	m.SchemaVersion = schemas.ManifestVersion
	data, err := encodeManifest(*m)
	if err != nil {
		return err
	}
	return atomicfile.Write(filepath.Join(dir, ManifestFile), data)
}

func encodeManifest(m schemas.Manifest) ([]byte, error) {
	m.SchemaVersion = schemas.ManifestVersion
	data, err := json.Marshal(&m, json.Deterministic(true), jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true))
	return append(data, '\n'), err
}

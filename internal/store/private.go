package store

import (
	"bytes"
	"errors"
	"reflect"
	"slices"
	"strings"

	"benchpub/internal/scrub"
	"benchpub/schemas"
)

// cleanManifest applies the rule for private data to a manifest that was read.
func cleanManifest(m *schemas.Manifest) {
	if m.SchemaVersion == 1 {
		scrub.UpgradeManifest(m)
	}
	scrub.Manifest(m)
}

// cleanRecords does the same to its records.
func cleanRecords(records []schemas.Record, m *schemas.Manifest) {
	for i := 0; m.SchemaVersion == 1 && i < len(records); i++ {
		scrub.UpgradeRecord(&records[i], m)
	}
	scrub.Records(records)
}

// HoldsPrivate reports whether the files of a run of format version 1 hold text that is withheld when it is read.
func HoldsPrivate(dir string) (bool, error) {
	raw, err := openRaw(dir)
	if err != nil || raw.Manifest.SchemaVersion != 1 {
		return false, err
	}
	clean, err := Read(dir)
	if err != nil {
		return false, err
	}
	if raw.Records, _, err = raw.readRecords(); err != nil {
		return false, err
	}
	sameText := func(a, b schemas.Record) bool {
		return a.Target == b.Target && a.CellKey() == b.CellKey() && a.Detail().Reason == b.Detail().Reason
	}
	return !reflect.DeepEqual(raw.Manifest, clean.Manifest) || !slices.EqualFunc(raw.Records, clean.Records, sameText), nil
}

// Files returns a loaded run's two files, by name. Whatever copies a run uses these, since its own may hold private text.
func (r *Run) Files() (map[string][]byte, error) {
	var records bytes.Buffer
	recordsErr := WriteRecords(&records, r.Records)
	manifest, manifestErr := encodeManifest(r.Manifest)
	return map[string][]byte{ManifestFile: manifest, RecordsFile: records.Bytes()}, errors.Join(recordsErr, manifestErr)
}

// PublicWarnings returns the warnings in a form that a report may show.
func (r *Run) PublicWarnings() []string {
	warnings := make([]string, len(r.Warnings))
	for i, warning := range r.Warnings {
		var names []string
		for j := range r.Records {
			if name := r.Records[j].Case; strings.Contains(warning, name) {
				names = append(names, name)
			}
		}
		warnings[i] = scrub.Warning(warning, names...)
	}
	return warnings
}

package store

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"benchpub/internal/pack"
	"benchpub/internal/textfile"
	"benchpub/schemas"
)

// List opens every run in a results folder, oldest first, without its records.
// A missing folder holds none. Runs that cannot be opened are named in the
// error, and the others are still returned.
func List(results string) ([]*Run, error) {
	entries, err := os.ReadDir(results)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var runs []*Run
	var broken []error
	folder := PackedFolder(results)
	for _, entry := range entries {
		dir := filepath.Join(results, entry.Name())
		if entry.Type().IsRegular() || strings.HasPrefix(entry.Name(), ".") || !IsRun(dir) {
			continue
		}
		if run, err := Open(dir); err != nil {
			broken = append(broken, err)
		} else {
			run.Folder = folder
			runs = append(runs, run)
		}
	}
	Sort(runs)
	return runs, errors.Join(broken...)
}

// IsRun reports whether dir holds either file of a run.
func IsRun(dir string) bool {
	return slices.ContainsFunc([]string{ManifestFile, RecordsFile}, func(name string) bool {
		_, err := os.Stat(filepath.Join(dir, name))
		return err == nil
	})
}

// Read opens a run and loads its records.
func Read(dir string) (*Run, error) {
	run, err := Open(dir)
	if err != nil {
		return nil, err
	}
	return run, run.Load()
}

// Open reads a run's manifest, without anything private that it holds.
func Open(dir string) (*Run, error) {
	run, err := openRaw(dir)
	if err != nil {
		return nil, err
	}
	run.storedLabels = run.Manifest.Labels()
	cleanManifest(&run.Manifest)
	return run, nil
}

func openRaw(dir string) (*Run, error) {
	path := filepath.Join(dir, ManifestFile)
	data, err := textfile.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s has no %s, and a result without its environment is not a result: restore the manifest", dir, ManifestFile)
	} else if err != nil {
		return nil, err
	}
	run := &Run{Dir: dir}
	if err := decodeManifest(path, data, &run.Manifest); err != nil {
		return nil, err
	}
	return run, nil
}

func decodeManifest(path string, data []byte, m *schemas.Manifest) error {
	faults := &Faults{File: path}
	err := json.Unmarshal(data, m, json.RejectUnknownMembers(true))
	switch {
	case m.SchemaVersion > schemas.ManifestVersion:
		faults.addf(0, "schema_version", "%d is newer than this benchpub reads (%d): upgrade benchpub", m.SchemaVersion, schemas.ManifestVersion)
	case err != nil || m.SchemaVersion < 1 || m.Status == "" || m.StartedAt.IsZero() || len(m.Targets) == 0:
		if faults.add(0, schemas.Validate(schemas.ManifestSchema, data)...); len(faults.Lines) > 0 {
			break
		}
		if err == nil {
			err = errors.New("needs a schema_version from 1, a start time and a target")
		}
		faults.addf(0, "", "%v", err)
	case !validID(m.ID):
		faults.addf(0, "id", "%.80q must be letters, digits, '.', '_' and '-', starting with a letter or digit", m.ID)
	case m.ShardCount > maxShards:
		faults.addf(0, "shard_count", "%d is over the limit of %d", m.ShardCount, maxShards)
	}
	return faults.orNil()
}

const maxShards = 10_000

// validID holds ids to what is safe as a folder's name everywhere.
func validID(id string) bool {
	const alphanumeric = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	return id != "" && len(id) <= 128 && id != ReleasesDir && id != pack.CellsDir &&
		strings.IndexByte(alphanumeric, id[0]) >= 0 && strings.Trim(id, alphanumeric+"._-") == ""
}

// Load reads and validates the records of an opened run. A run that did not
// finish may end in a torn line, which is reported in Warnings and left out.
func (r *Run) Load() error {
	if r.IsPacked() {
		return r.loadPacked()
	}
	var err error
	r.Records, r.Warnings, err = r.readRecords()
	cleanRecords(r.Records, &r.Manifest)
	return err
}

func (r *Run) readRecords() (records []schemas.Record, warnings []string, err error) {
	path := filepath.Join(r.Dir, RecordsFile)
	file, err := os.Open(path)
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	m := &r.Manifest
	finished := m.Status == schemas.RunFinished
	reader := recordReader{faults: Faults{File: path}, manifest: m, storedLabels: r.storedLabels, mayBeTorn: !finished}
	if r.Folder != nil {
		reader.lines = &r.Folder.Lines
	}
	records = reader.read(textfile.Decode(file))
	if reader.tornLine > 0 {
		warnings = []string{fmt.Sprintf("%s:%d: the last line is torn and was left out; the %d records before it are kept",
			path, reader.tornLine, len(records))}
	}
	if finished && len(reader.faults.Lines) == 0 && len(records) < m.Records {
		reader.faults.addf(0, "", "holds %d of the %d records that its manifest counts: the file was cut short; restore it",
			len(records), m.Records)
	}
	return records, warnings, reader.faults.orNil()
}

// ReadRecords reads and validates bare JSONL from UTF-8 text. Name is for messages.
func ReadRecords(text io.Reader, name string) ([]schemas.Record, error) {
	reader := recordReader{faults: Faults{File: name}}
	records := reader.read(text)
	return records, reader.faults.orNil()
}

type recordReader struct {
	faults   Faults
	manifest *schemas.Manifest // nil for bare records
	// storedLabels are the manifest's labels as its file has them, before anything private was taken out.
	storedLabels []string
	// lines is nil for a run that is read alone.
	lines     *schemas.RecordDecoder
	mayBeTorn bool
	tornLine  int
	seen      map[string]int // line by target and cell
}

func (rr *recordReader) read(text io.Reader) []schemas.Record {
	var records []schemas.Record
	if rr.manifest != nil {
		expected := min(max(rr.manifest.Records, 0), 1<<16)
		records, rr.seen = make([]schemas.Record, 0, expected), make(map[string]int, expected)
	}
	var record schemas.Record
	lines := textfile.NewLines(text)
	for lines.Scan() {
		line := bytes.TrimSpace(lines.Bytes())
		if len(line) == 0 {
			continue
		}
		switch faults := rr.decode(line, &record); {
		case faults == nil:
			rr.complete(&record, lines.Number)
			records = append(records, record)
		case rr.mayBeTorn && lines.Unended && !jsontext.Value(line).IsValid():
			rr.tornLine = lines.Number
		default:
			rr.faults.add(lines.Number, faults...)
		}
		if len(rr.faults.Lines) >= maxFaults {
			rr.faults.addf(lines.Number, "", "stopped reading after %d faults", maxFaults)
			break
		}
	}
	if err := lines.Err(); err != nil {
		rr.faults.addf(0, "", "%v", err)
	}
	return records
}

func (rr *recordReader) decode(line []byte, record *schemas.Record) []schemas.Fault {
	if rr.lines == nil {
		return schemas.DecodeRecord(line, record)
	}
	return rr.lines.Decode(line, rr.manifest.ID, record)
}

// complete fills in what a record may leave out, and checks it against its manifest.
func (rr *recordReader) complete(record *schemas.Record, line int) {
	if record.Status == "" {
		record.Status = schemas.StatusOK
	}
	m := rr.manifest
	if m == nil {
		return
	}
	stamp(record, m)
	isListed := slices.ContainsFunc(m.Targets, func(t schemas.Target) bool { return t.Label == record.Target })
	if !isListed && !slices.Contains(rr.storedLabels, record.Target) {
		rr.faults.addf(line, "target", "%.80q is not among the manifest's targets %q", record.Target, m.Labels())
	}
	key := record.Target + "\x00" + record.CellKey()
	if first, repeated := rr.seen[key]; repeated {
		rr.faults.addf(line, "", "repeats the target, case, parameters and metric of line %d: put all rounds in one values array", first)
	}
	rr.seen[key] = line
}

// stamp gives a record its run, and the manifest's suite and only target where it names none.
func stamp(record *schemas.Record, m *schemas.Manifest) {
	record.Run = m.ID
	if record.Suite == "" {
		record.Suite = m.Suite
	}
	if record.Target == "" && len(m.Targets) == 1 {
		record.Target = m.Targets[0].Label
	}
}

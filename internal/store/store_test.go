package store

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"benchpub/schemas"
)

func manifest() schemas.Manifest {
	started := time.Date(2027, 1, 2, 15, 30, 0, 0, time.UTC)
	return schemas.Manifest{
		ID: NewID(started, nil), StartedAt: started, Status: schemas.RunFinished, Suite: "s",
		Targets: []schemas.Target{{Label: "a"}}, Progress: &schemas.Progress{Plan: "p"},
	}
}

func records(cases ...string) []schemas.Record {
	var list []schemas.Record
	for _, name := range cases {
		list = append(list, schemas.Record{Case: name, Metric: "time", Unit: "s", Better: schemas.Lower, Values: schemas.Values{1}})
	}
	return list
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got error %v, want one with %q", err, text)
	}
}

func TestSavedRunIsValidScrubbedAndStoredOnce(t *testing.T) {
	results := t.TempDir()
	run := &Run{Manifest: manifest(), Records: records("GET /home/feed")}
	run.Records[0].Status, run.Records[0].Edit().Reason = schemas.StatusFailed, "login failed: Qx81zv"
	if !must(Save(results, run)) || must(Save(results, &Run{Manifest: manifest()})) {
		t.Fatal("want the first save to create the run, and the second to leave it")
	}
	if faults := schemas.Validate(schemas.ManifestSchema, must(os.ReadFile(filepath.Join(run.Dir, ManifestFile)))); faults != nil {
		t.Error(faults)
	}
	got := must(Read(run.Dir)).Records[0]
	if got.Case != "GET /home/feed" || got.Detail().Reason != "login failed: …" || got.Target != "a" || got.Suite != "s" || got.Run != run.Manifest.ID {
		t.Errorf("read back %+v", got)
	}
}

func TestDamagedFinishedRunsAreRefused(t *testing.T) {
	results := t.TempDir()
	run := &Run{Manifest: manifest(), Records: records("x", "y")}
	must(Save(results, run))
	path := filepath.Join(run.Dir, RecordsFile)
	whole := string(must(os.ReadFile(path)))
	first, _, _ := strings.Cut(whole, "\n")
	for content, want := range map[string]string{
		whole[:len(whole)-9]: "records.jsonl:2: not valid JSON",
		first + "\n":         "holds 1 of the 2 records",
		whole + first:        "records.jsonl:3: repeats",
	} {
		must(0, os.WriteFile(path, []byte(content), 0o644))
		_, err := Read(run.Dir)
		wantError(t, err, want)
	}
	must(0, os.Remove(filepath.Join(run.Dir, ManifestFile)))
	_, err := List(results)
	wantError(t, err, "has no manifest.json")
}

func TestTornRunIsKeptAndResumesFromItsCheckpoint(t *testing.T) {
	journal := must(Begin(t.TempDir(), manifest()))
	dir := journal.Run.Dir
	if _, err := Resume(dir); !errors.Is(err, ErrBusy) {
		t.Errorf("a second writer got %v", err)
	}
	must(0, journal.Append(records("x", "y")))
	journal.Run.Manifest.Progress.Records = 1
	must(journal.file.WriteString(`{"case":"z","met`))
	must(0, journal.Close(schemas.RunInterrupted))

	if run := must(Read(dir)); len(run.Records) != 2 || len(run.Warnings) != 1 || !strings.Contains(run.Warnings[0], ":3: the last line is torn") {
		t.Errorf("kept %d records, with warnings %q", len(run.Records), run.Warnings)
	}
	journal = must(Resume(dir))
	wantError(t, journal.Append(records("x")), "twice")
	must(0, journal.Append(records("y", "z")))
	must(0, journal.Close(schemas.RunFinished))
	if run := must(Read(dir)); len(run.Records) != 3 || run.Warnings != nil || len(must(os.ReadDir(dir))) != 2 {
		t.Errorf("resumed run has %d records and warnings %q", len(run.Records), run.Warnings)
	}
	_, err := Resume(dir)
	wantError(t, err, "never changes")
}

package store

import (
	"os"
	"path/filepath"
	"testing"
)

func TestPruneRemovesProfilesButNotTheUsersFiles(t *testing.T) {
	results := t.TempDir()
	var runs []*Run
	for _, id := range []string{"plain", "noted"} {
		run := &Run{Dir: filepath.Join(results, id)}
		run.Manifest.ID, runs = id, append(runs, run)
		if _, err := SaveProfile(run.Dir, "a"+ProfileExtension, []byte("profile")); err != nil {
			t.Fatal(err)
		}
	}
	note, _ := SaveProfile(runs[1].Dir, "notes.txt", []byte("mine"))
	if err := Prune(results, runs); err != nil {
		t.Fatal(err)
	}
	_, plainErr := os.Stat(runs[0].Dir)
	_, noteErr := os.Stat(note)
	if plainErr == nil || noteErr != nil || ProfileFiles(runs[1].Dir) != nil {
		t.Errorf("the run: %v; the note: %v; profiles: %v", plainErr, noteErr, ProfileFiles(runs[1].Dir))
	}
}

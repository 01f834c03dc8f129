package store_test

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"benchpub/internal/pack"
	"benchpub/internal/store"
	"benchpub/internal/testkit/fixture"
)

func TestPackedRunsReadAsFlatOnesDo(t *testing.T) {
	dir, packed := t.TempDir(), t.TempDir()
	fixture.Save(t, dir, fixture.Run(1, 0, 3, "a", "b"), fixture.Run(1, 1, 3, "a", "b"))
	flat, _ := store.List(filepath.Join(dir, "results"))
	for _, run := range flat {
		if err := run.Load(); err != nil {
			t.Fatal(err)
		}
		if err := store.SavePacked(filepath.Join(packed, run.Manifest.ID), run); err != nil {
			t.Fatal(err)
		}
	}
	runs, err := store.List(packed)
	if err != nil || len(runs) != 2 {
		t.Fatal(runs, err)
	}
	for i, run := range runs {
		if err := run.LoadMedians(); err != nil || run.Records != nil || !reflect.DeepEqual(run.Medians.Values, flat[i].Medians.Values) {
			t.Fatal(run.Medians, err)
		}
		if err := run.Load(); err != nil || !reflect.DeepEqual(run.Records, flat[i].Records) {
			t.Fatal(run.Records, err)
		}
	}
	if runs[0].Medians.Cells != runs[1].Medians.Cells || flat[0].Medians.Cells != flat[1].Medians.Cells {
		t.Error("runs that measure the same things do not share their cells")
	}
	os.Remove(filepath.Join(runs[0].Dir, pack.RoundsFile))
	if err := runs[0].Load(); err == nil || !strings.Contains(err.Error(), "restore it") {
		t.Errorf("a run without its rounds: %v", err)
	}
}

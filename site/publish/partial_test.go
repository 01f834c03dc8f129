package publish

import (
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"benchpub/internal/store"
	"benchpub/internal/testkit"
	"benchpub/internal/testkit/fixture"
	"benchpub/site"
)

func TestAReaderFetchesOnlyWhatItReads(t *testing.T) {
	dir, remote := t.TempDir(), Remote{Repo: t.TempDir(), Branch: "gh-pages", Dir: "bench"}
	testkit.Git(t, remote.Repo, "init", "-q", "--bare")
	local := []*store.Run{fixture.Run(1, 0, 3, "app"), fixture.Run(1, 1, 3, "app"), fixture.Run(1, 2, 4, "app")}
	fixture.Save(t, dir, local...)
	clone, err := Open(t.Context(), remote)
	if err != nil {
		t.Fatal(err)
	}
	defer clone.Close()
	if _, err := clone.Publish(t.Context(), Options{Site: site.Options{Results: filepath.Join(dir, "results")}, Release: "v1"}); err != nil {
		t.Fatal(err)
	}

	reader, err := OpenReader(t.Context(), remote)
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	runs, err := reader.Runs()
	if err != nil || len(runs) != 3 {
		t.Fatal(runs, err)
	}
	if err := runs[1].Load(); err != nil || !reflect.DeepEqual(runs[1].Records, local[1].Records) {
		t.Errorf("%v: %+v", err, runs[1].Records)
	}
	missing, _ := reader.clone.git.Run(t.Context(), "rev-list", "--objects", "--missing=print", reader.clone.head)
	for _, path := range []string{"index.html", "results/" + local[0].Manifest.ID + "/rounds.js"} {
		if hash := testkit.Git(t, remote.Repo, "rev-parse", "gh-pages:bench/"+path); !strings.Contains(missing, "?"+hash) {
			t.Errorf("%s was fetched", path)
		}
	}

	releases, _ := store.Releases(reader.Results())
	for _, folder := range []string{releases[0].Dir, runs[0].Dir} {
		if err := reader.Fetch(folder); err != nil {
			t.Fatal(err)
		}
	}
	for _, folder := range []string{filepath.Join(releases[0].Dir, releases[0].Runs[0].Records), runs[0].Dir} {
		if _, err := store.Read(folder); err != nil {
			t.Error(err)
		}
	}
}

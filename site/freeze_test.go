package site

import (
	"archive/zip"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"benchpub/internal/store"
	"benchpub/internal/testkit"
	"benchpub/internal/testkit/fixture"
	"benchpub/schemas"
	"benchpub/site/frozen"
	"benchpub/site/page"
)

func (p *project) release(name string, runs ...*store.Run) *store.Release {
	p.Helper()
	p.save(runs...)
	release, err := Freeze(p.Options, ReleaseOptions{Name: name})
	if err != nil {
		p.Fatal(err)
	}
	return release.Release
}

func (p *project) freezeError(options ReleaseOptions) error {
	_, err := Freeze(p.Options, options)
	return err
}

func TestAReleaseIsJudgedAgainstTheVersionBefore(t *testing.T) {
	runs, p := nightly(4), newProject(t)
	first := p.release("v1.9.0", runs[0])
	p.release("v2.0.0", runs[1])
	os.RemoveAll(runs[0].Dir) // the release has its own copy
	second := p.release("v1.10.0", fixture.Slow(runs[2], "case_0", 3))
	if first.Verdict != "" || second.Previous != "v1.9.0" || second.Verdict != schemas.VerdictRegressed {
		t.Errorf("got %+v, then %+v", first.Release, second.Release)
	}
	checkLinks(t, testkit.Tree(t, second.Dir))
	p.release("v2.0.0-rc1", runs[3])
	if list := p.build()[page.ReleasesPath]; !regexp.MustCompile(`>v2.0.0</a></li>.*>v2.0.0-rc1</a></li>.*>v1.10.0</a></li>.*>v1.9.0</a></li>`).MatchString(list) {
		t.Errorf("not in version order:\n%s", list)
	}
}

func TestAReleaseChangesOnlyByForce(t *testing.T) {
	runs, p := nightly(2), newProject(t)
	release := p.release("v1", runs[0])
	frozenFiles := testkit.Tree(t, release.Dir)
	p.save(runs[1])
	p.Config.Site.Title = "Another"
	p.refuses(p.freezeError(ReleaseOptions{Name: "v1"}), "--force")
	p.refuses(p.freezeError(ReleaseOptions{Name: "V1", Force: true}), "choose another name")
	p.build()
	for _, dir := range []string{release.Dir, filepath.Join(p.Out, "releases", "v1")} {
		if different := changed(frozenFiles, testkit.Tree(t, dir)); len(different) > 0 && (len(different) > 1 || different[0] != ".gitattributes") {
			t.Errorf("%s changed in %q", dir, different)
		}
	}
	if err := p.freezeError(ReleaseOptions{Name: "v1", Force: true}); err != nil {
		t.Fatal(err)
	}
	contains(t, p.build()["releases/v1/index.html"], "Another", runs[1].Manifest.ID)
}

func TestAReleaseTakesTheLatestRunOfEachJobAndMachine(t *testing.T) {
	runs := nightly(5)
	runs[0].Manifest.Key = "other"
	runs[2].Manifest.Machine, runs[2].Manifest.Commit = "arm", runs[3].Manifest.Commit
	runs[4].Manifest.PullRequest = 3
	ids := newProject(t).release("v1", runs...).RunIDs()
	if len(ids) != 3 || ids[0] != runs[0].Manifest.ID || ids[1] != runs[2].Manifest.ID || ids[2] != runs[3].Manifest.ID {
		t.Errorf("it took %q", ids)
	}
}

func TestAReleaseThatPassesSpeaksForAllItsJobs(t *testing.T) {
	runs, p := nightly(4), newProject(t)
	runs[0].Manifest.Key, runs[0].Manifest.Commit = "other", runs[1].Manifest.Commit
	runs[2].Manifest.Key, runs[2].Manifest.Commit = "other", runs[3].Manifest.Commit
	p.release("v1", runs[:2]...)
	if headline := p.release("v2", runs[2:]...).Headline; headline != "2 jobs pass, against v1" {
		t.Errorf("got %q", headline)
	}
}

func TestBadReleasesAreRefused(t *testing.T) {
	p := newProject(t)
	p.refuses(p.freezeError(ReleaseOptions{Name: "v1"}), "no finished run")
	p.save(nightly(1)...)
	for _, name := range []string{"", "../up", "a/b", ".hidden", "v1.", "con", "index.html"} {
		p.refuses(p.freezeError(ReleaseOptions{Name: name}), "cannot name a release")
	}
	p.refuses(p.freezeError(ReleaseOptions{Name: "v2", Against: "v1"}), "v1")
}

func TestADamagedReleaseIsNoticed(t *testing.T) {
	p := newProject(t)
	testkit.WriteFile(t, p.release("v1", nightly(1)...).Dir, "index.html", "edited")
	_, err := Build(p.Options)
	p.refuses(err, "index.html does not match its checksum")
	p.refuses(p.freezeError(ReleaseOptions{Name: "v2"}), "has changed since it was frozen")
	p.KeepGoing = true
	if result, err := Build(p.Options); err != nil || result.Releases != 0 || len(result.Warnings) != 1 {
		t.Errorf("keeping going: %+v, %v", result, err)
	}
}

func TestAReplacementThatWasCutShortIsUndone(t *testing.T) {
	p := newProject(t)
	release := p.release("v1", nightly(1)...)
	if err := os.Rename(release.Dir, filepath.Join(filepath.Dir(release.Dir), asidePrefix+"v1")); err != nil {
		t.Fatal(err)
	}
	contains(t, p.build()["releases/v1/index.html"], "Release v1")
}

func TestTheZipHoldsTheWholeRelease(t *testing.T) {
	p := newProject(t)
	release, path := p.release("v1", nightly(1)...), filepath.Join(p.dir, "v1.zip")
	if err := frozen.Zip(release, path); err != nil {
		t.Fatal(err)
	}
	archive, err := zip.OpenReader(path)
	if err != nil {
		t.Fatal(err)
	}
	defer archive.Close()
	for name, want := range testkit.Tree(t, release.Dir) {
		if got, _ := fs.ReadFile(archive, "v1/"+name); string(got) != want && name != ".gitattributes" {
			t.Errorf("%s differs in the zip", name)
		}
	}
}

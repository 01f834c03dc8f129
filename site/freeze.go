package site

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"benchpub/internal/natural"
	"benchpub/internal/store"
	"benchpub/internal/suggest"
	"benchpub/schemas"
	"benchpub/site/frozen"
	"benchpub/site/output"
	"benchpub/site/page"
	"benchpub/site/slug"
	"benchpub/site/wording"
	"benchpub/transform/history"
)

const stagingPrefix = ".tmp-"

// ErrReleaseExists is returned for a release that is already frozen, unless Force is set.
var ErrReleaseExists = errors.New("a release is frozen: to replace it, add --force")

// ReleaseOptions say what a release holds.
type ReleaseOptions struct {
	Name string
	// Runs are the folders of its runs; none means the latest of each suite.
	Runs []string
	// Against names the release to compare with; by default, the one before in version order.
	Against string
	Force   bool
}

// Freeze stores a complete site of some runs, judged against the release
// before, in the results folder. It does not use options.Out: Build copies it there.
func Freeze(options Options, release ReleaseOptions) (_ *store.Release, warnings []string, err error) {
	if err := checkReleaseName(release.Name); err != nil {
		return nil, nil, err
	}
	all, err := store.List(options.Results)
	if err != nil && !options.KeepGoing {
		return nil, nil, err
	}
	runs, warnings, err := releaseRuns(all, release.Runs, options.Results)
	if err != nil {
		return nil, nil, err
	}
	dir := filepath.Join(options.Results, store.ReleasesDir, release.Name)
	if err := os.MkdirAll(filepath.Dir(dir), 0o777); err != nil {
		return nil, nil, err
	}
	unlock, err := lockReleases(options.Results)
	if err != nil {
		return nil, nil, err
	}
	defer unlock()
	if err := checkFree(dir, release.Force); err != nil {
		return nil, nil, err
	}
	f := freezer{Release: schemas.Release{SchemaVersion: schemas.ReleaseVersion, Name: release.Name}}
	f.Demo = slices.ContainsFunc(runs, func(run *store.Run) bool { return run.Manifest.Demo })
	if f.previous, err = previousRelease(options, release, f.Demo); err != nil {
		return nil, nil, err
	}
	options.Out = filepath.Join(filepath.Dir(dir), stagingPrefix+rand.Text())
	defer os.RemoveAll(options.Out)
	if err := f.build(options, runs, all); err != nil {
		return nil, nil, err
	}
	return &store.Release{Dir: dir, Release: f.Release}, append(warnings, f.leftOut...), replaceFolder(options.Out, dir)
}

// releaseRuns opens the named runs or else, for each suite, picks the newest
// run and those of the same commit on other machines or targets.
func releaseRuns(all []*store.Run, named []string, results string) (runs []*store.Run, warnings []string, err error) {
	for _, dir := range named {
		run, err := store.Open(dir)
		if err != nil {
			return nil, nil, err
		}
		runs = append(runs, run)
	}
	if len(named) == 0 {
		runs = LatestRuns(all)
	}
	if len(runs) == 0 {
		return nil, nil, fmt.Errorf("%s holds no finished run to release: collect or import one first", results)
	}
	store.Sort(runs)
	newest := &runs[len(runs)-1].Manifest
	for _, run := range runs {
		switch m := &run.Manifest; {
		case m.Status != schemas.RunFinished:
			return nil, nil, fmt.Errorf("%s is %s, and a release takes only finished runs", run.Dir, m.Status)
		case m.Dirty:
			warnings = append(warnings, fmt.Sprintf("run %s measured code with uncommitted changes", m.ID))
		case m.Commit != newest.Commit && m.Commit != "" && newest.Commit != "":
			warnings = append(warnings, fmt.Sprintf("run %s is of commit %s, and the newest of %s", m.ID, history.Short(m.Commit), history.Short(newest.Commit)))
		}
	}
	return runs, warnings, nil
}

// LatestRuns picks the runs of a release that names none.
func LatestRuns(all []*store.Run) (latest []*store.Run) {
	var finished []*stored
	for _, run := range all {
		if run.Manifest.Status == schemas.RunFinished && run.Manifest.PullRequest == 0 {
			finished = append(finished, &stored{Run: run})
		}
	}
	suites, groups := bySuite(representative(finished))
	for _, suite := range suites {
		group, seen := groups[suite], map[track]bool{}
		commit := group[len(group)-1].Manifest.Commit
		for _, s := range slices.Backward(group) {
			if s.Manifest.Commit != commit {
				continue
			}
			if commit != "" { // with none to go by, another family may be older code
				s.Family = family(s.Run)
			}
			if track := s.track(); !seen[track] {
				seen[track], latest = true, append(latest, s.Run)
			}
		}
	}
	return latest
}

// checkFree refuses a name that is taken, also where only letter case tells them apart.
func checkFree(dir string, force bool) error {
	entries, err := os.ReadDir(filepath.Dir(dir))
	for _, entry := range entries {
		if entry.Name() == filepath.Base(dir) && !force {
			return fmt.Errorf("%s exists, and %w", dir, ErrReleaseExists)
		} else if entry.Name() != filepath.Base(dir) && strings.EqualFold(entry.Name(), filepath.Base(dir)) {
			return fmt.Errorf("release %s exists, and some file systems cannot tell it from %s: choose another name", entry.Name(), filepath.Base(dir))
		}
	}
	return err
}

// previousRelease returns nil for a first release. A real one never follows the demo's.
func previousRelease(options Options, release ReleaseOptions, demo bool) (previous *store.Release, err error) {
	releases, err := store.Releases(options.Results)
	if err != nil && !options.KeepGoing && !release.Force {
		return nil, err
	}
	var names []string
	for _, other := range releases {
		if other.Name == release.Name || other.Demo != demo {
			continue
		}
		if names = append(names, other.Name); other.Name == release.Against || release.Against == "" && natural.CompareVersions(other.Name, release.Name) < 0 {
			previous = other
		}
	}
	if release.Against != "" && previous == nil {
		return nil, suggest.Unknown("release", release.Against, names)
	}
	if previous == nil {
		return nil, nil
	}
	return previous, frozen.Read(previous, func(string, []byte) error { return nil })
}

// replaceFolder moves staged to dir. If that is cut short, lockReleases puts the old one back.
func replaceFolder(staged, dir string) error {
	aside := filepath.Join(filepath.Dir(dir), asidePrefix+filepath.Base(dir))
	if err := os.Rename(dir, aside); err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	if err := os.Rename(staged, dir); err != nil {
		_ = os.Rename(aside, dir)
		return err
	}
	return os.RemoveAll(aside)
}

// freezer builds one release's site.
type freezer struct {
	*builder
	schemas.Release
	previous *store.Release
	// own are the release's runs; the builder's also has the previous release's.
	own []*stored
}

func (f *freezer) build(options Options, runs, past []*store.Run) (err error) {
	if f.builder, err = newBuilder(options, f.Name); err != nil {
		return err
	}
	for _, run := range past {
		f.stored = append(f.stored, &stored{Run: run, memo: memo{Outline: outline(&run.Manifest)}})
	}
	if err = f.gather(runs); err == nil {
		err = f.write()
	}
	if f.out.Close(); err != nil {
		return err
	}
	if err := os.Remove(filepath.Join(options.Out, output.LedgerFile)); err != nil {
		return err
	}
	if err := frozen.Seal(options.Out); err != nil {
		return err
	}
	// Git would otherwise change line endings on Windows, and so the checksums.
	return os.WriteFile(filepath.Join(options.Out, ".gitattributes"), []byte("* -text\n"), 0o666)
}

// gather opens the release's runs, and pairs each with the previous release's that is most like it.
func (f *freezer) gather(runs []*store.Run) (err error) {
	var dirs, earlierDirs []string
	for _, run := range runs {
		dirs = append(dirs, run.Dir)
	}
	if f.previous != nil {
		f.Previous = f.previous.Name
		for _, run := range f.previous.Runs {
			earlierDirs = append(earlierDirs, filepath.Join(f.previous.Dir, run.Records))
		}
	}
	if f.own, err = f.open(dirs); err != nil {
		return err
	}
	earlier, err := f.open(earlierDirs)
	if err != nil {
		return err
	}
	for _, s := range f.own {
		s.listed.Release, s.previous = f.Name, mostAlike(s, earlier)
	}
	f.runs = slices.DeleteFunc(earlier, func(s *stored) bool {
		s.listed.Release = f.Previous
		return slices.ContainsFunc(f.own, func(own *stored) bool { return own.Manifest.ID == s.Manifest.ID })
	})
	for _, s := range f.own {
		if !slices.Contains(f.runs, s.previous) {
			s.previous = nil // it is in both releases: nothing was measured since
		}
	}
	f.runs = append(f.runs, f.own...)
	return nil
}

// mostAlike picks among the runs of the same suite, by their family, then dataset, then targets, then machine.
func mostAlike(s *stored, earlier []*stored) (best *stored) {
	want, bestScore := s.track(), -1
	for _, other := range earlier {
		got, score := other.track(), 0
		for _, same := range []bool{got.family == want.family, got.dataset == want.dataset && got.profile == want.profile, got.targets == want.targets, got.machine == want.machine} {
			if score *= 2; same {
				score++
			}
		}
		if wording.Suite(&other.Manifest) == wording.Suite(&s.Manifest) && score >= bestScore {
			best, bestScore = other, score
		}
	}
	return best
}

func (f *freezer) write() error {
	if err := cmp.Or(f.writeAssets(), f.writeRuns()); err != nil {
		return err
	}
	home := page.Home{Runs: listed(f.runs), Against: f.Previous}
	unit := f.out.Make("records", "")
	for _, s := range f.own {
		if s.previous != nil {
			if err := f.judge(s); err != nil {
				return err
			}
		}
		if home.Latest == nil || !page.Graver(home.Latest.Change.Verdict, s.listed.Change.Verdict) {
			home.Latest = &s.listed
		}
		if err := f.copyRun(unit, s); err != nil {
			return err
		}
	}
	f.Verdict, f.Headline = home.Latest.Change.Verdict, page.ReleaseHeadline(home.Latest, f.Previous)
	description, err := json.Marshal(f.Release, jsontext.WithIndent("  "))
	if err := cmp.Or(unit.Write(store.ReleaseFile, append(description, '\n'), err), f.writeOverview(home, f.own)); err != nil {
		return err
	}
	_, err = f.out.Commit()
	return err
}

// copyRun gives the release its own copy of a run, and lists it.
func (f *freezer) copyRun(unit *output.Unit, s *stored) error {
	m := &s.Manifest
	run := schemas.ReleaseRun{ID: m.ID, Title: page.Title(m), Records: "records/" + slug.Run(m.ID), Figures: page.RunPath(m.ID, ".js")}
	if s.listed.Change.Verdict != "" {
		run.Baseline, run.Comparison = s.previous.Manifest.ID, page.JudgedPath(m.ID)
	}
	if f.Runs = append(f.Runs, run); history.When(m).After(f.Time) {
		f.Time = history.When(m).UTC()
	}
	whole, err := s.load()
	if err != nil {
		return err
	}
	files, err := whole.Files()
	for _, name := range []string{store.ManifestFile, store.RecordsFile} {
		if err := unit.Write(run.Records+"/"+name, files[name], err); err != nil {
			return err
		}
	}
	return nil
}

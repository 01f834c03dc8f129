package site

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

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
	"benchpub/transform/history"
)

const stagingPrefix = ".tmp-"

// ReleaseOptions say what a release holds.
type ReleaseOptions struct {
	Name string
	// Runs are the folders of its runs; none means the results as of its commit.
	Runs []string
	// Commit is the one that is tagged Name, if any is. Else the release is of the checkout's, or of its runs'.
	Commit string
	// Brought names the runs that the caller has just added to a history that other jobs share.
	Brought []string
	// Against names the release to compare with; by default, the one before in version order.
	Against string
	Force   bool
}

// Frozen is what Freeze did.
type Frozen struct {
	*store.Release
	// Added counts the runs that the release did not hold before.
	Added    int
	Warnings []string
}

// Freeze stores a complete site of some runs, judged against the release before, in the results folder. A release that
// is there already, for the same commit, gains the jobs that it lacks. It does not use options.Out: Build copies it there.
func Freeze(options Options, release ReleaseOptions) (*Frozen, error) {
	if err := checkReleaseName(release.Name); err != nil {
		return nil, err
	}
	all, err := store.List(options.Results)
	if err != nil && !options.KeepGoing {
		return nil, err
	}
	dir := filepath.Join(options.Results, store.ReleasesDir, release.Name)
	if err := os.MkdirAll(filepath.Dir(dir), 0o777); err != nil {
		return nil, err
	}
	unlock, err := lockReleases(options.Results)
	if err != nil {
		return nil, err
	}
	defer unlock()
	f := freezer{Release: schemas.Release{SchemaVersion: schemas.ReleaseVersion, Name: release.Name}}
	if f.existing, err = existingRelease(dir, release.Force); err != nil {
		return nil, err
	}
	h := options.History(all)
	plan, err := planRelease(h, release, f.existing, options)
	if err != nil {
		return nil, err
	}
	runs, added := plan.Runs, len(plan.Runs)
	if f.existing != nil {
		held, missing, err := completion(h, f.existing, plan, options.Publishing)
		if err != nil || len(missing) == 0 {
			return &Frozen{Release: f.existing}, err
		}
		runs, added, release.Against = append(held, missing...), len(missing), f.existing.Previous
	}
	f.Commit, f.Demo = plan.Commit, slices.ContainsFunc(runs, func(run *store.Run) bool { return run.Manifest.Demo })
	if f.existing == nil || release.Against != "" {
		if f.previous, err = previousRelease(options, release, f.Demo); err != nil {
			return nil, err
		}
	}
	options.Out = filepath.Join(filepath.Dir(dir), stagingPrefix+rand.Text())
	defer os.RemoveAll(options.Out)
	if err := f.build(options, runs, h); err != nil {
		return nil, err
	}
	return &Frozen{&store.Release{Dir: dir, Release: f.Release}, added, append(plan.Warnings, f.leftOut...)}, replaceFolder(options.Out, dir)
}

// planRelease opens the named runs, or else finds those of the release's commit.
func planRelease(h *history.History, release ReleaseOptions, existing *store.Release, options Options) (plan history.Release, err error) {
	var named []*store.Run
	for _, dir := range release.Runs {
		run, err := store.Open(dir)
		if err != nil {
			return plan, err
		}
		if run.Manifest.Status != schemas.RunFinished {
			return plan, fmt.Errorf("%s is %s, and a release takes only finished runs", run.Dir, run.Manifest.Status)
		}
		named = append(named, run)
	}
	switch {
	case len(named) > 0:
		plan = h.ReleaseOf(release.Commit, named)
	case len(release.Brought) > 0:
		plan, err = h.ReleaseFrom(cmp.Or(release.Commit, h.NewestCommit(release.Brought, h.Graph.Head)), release.Brought)
	case existing != nil && options.Publishing:
		plan, err = h.ReleaseAt(ReleaseCommit(existing))
	default:
		plan, err = h.ReleaseAt(cmp.Or(release.Commit, h.Graph.Head))
	}
	if err == nil && len(plan.Runs) == 0 {
		err = fmt.Errorf("%s holds no finished run to release: collect or import one first", options.Results)
	}
	return plan, err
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
		names = append(names, other.Name)
		if other.Name == release.Against || release.Against == "" && natural.CompareVersions(other.Name, release.Name) < 0 {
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
	// existing is the release that is being completed, if one is.
	previous, existing *store.Release
	// own are the release's runs; the builder's also has the previous release's.
	own []*stored
}

func (f *freezer) build(options Options, runs []*store.Run, past *history.History) (err error) {
	if f.builder, err = newBuilder(options, f.Name); err != nil {
		return err
	}
	f.past = past
	for _, run := range past.Runs {
		// They are read now, since the pages are made on all cores. One that cannot be read leaves the noise.
		_ = run.LoadMedians()
		f.stored = append(f.stored, &stored{Run: run})
	}
	if err = f.gather(runs); err == nil {
		err = f.write()
	}
	f.out.Close()
	if err != nil {
		return err
	}
	if err := os.Remove(filepath.Join(options.Out, output.LedgerFile)); err != nil {
		return err
	}
	if err := f.restoreFrozen(options.Out); err != nil {
		return err
	}
	if err := frozen.Seal(options.Out); err != nil {
		return err
	}
	// Git would otherwise change line endings on Windows, and so the checksums.
	return os.WriteFile(filepath.Join(options.Out, ".gitattributes"), []byte("* -text\n"), 0o666)
}

// gather opens the release's runs, and finds the baseline of each in the previous release.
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
	if err := f.pair(earlier); err != nil {
		return err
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
	for _, s := range f.runs {
		s.wholePage, s.listed.Downloads = true, true
	}
	return f.readRuns(f.runs)
}

// pair finds each run's sources among the previous release's. A lone target may be labelled anew for each
// release, so a run that has none takes those that no other run has, whatever their label.
func (f *freezer) pair(earlier []*stored) error {
	line, used := f.past.Order(storeRuns(earlier)), map[*store.Run]bool{}
	for _, relabel := range []bool{false, true} {
		line = line.Where(func(run *store.Run) bool { return !used[run] })
		for _, s := range f.own {
			s.listed.Release = f.Name
			if s.previous != nil || len(line.Runs) == 0 {
				continue
			}
			run, err := history.Load(s.Run)
			if err != nil {
				return err
			}
			if relabel {
				run = history.Unlabelled(run)
			}
			sources, err := line.Sources(run)
			if err == nil && len(f.own) > 1 {
				sources, err = line.Sparing(sources, run, storeRuns(f.own))
			}
			if err != nil {
				return err
			}
			if len(sources) > 0 {
				used[sources[0].Run], s.previous = true, among(earlier, []*store.Run{sources[0].Run})[0]
				s.baseline = func() ([]history.Source, error) { return sources, nil }
			}
		}
	}
	return nil
}

func (f *freezer) write() error {
	home := page.Home{Runs: listed(f.runs), Against: f.Previous}
	unit := f.out.Make("records", "")
	for _, s := range f.own {
		run, held := f.frozenRun(s.Manifest.ID)
		if held && (run.Verdict != "" || run.Comparison == "") {
			s.listed.Change = page.Judgement{Verdict: run.Verdict, Headline: run.Headline}
		} else if s.previous != nil {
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
	if err := cmp.Or(f.writeAssets(), f.writeRuns()); err != nil {
		return err
	}
	f.Verdict, f.Headline = home.Latest.Change.Verdict, f.headline(home.Latest)
	description, err := json.Marshal(f.Release, jsontext.WithIndent("  "))
	if err := cmp.Or(unit.Write(store.ReleaseFile, append(description, '\n'), err), f.writeOverview(home, f.own)); err != nil {
		return err
	}
	_, err = f.out.Commit()
	return err
}

// headline tells of the job with the gravest verdict. Where several pass, no one job's count of benchmarks is the release's.
func (f *freezer) headline(gravest *page.Listed) string {
	passed := 0
	for _, run := range f.Runs {
		if run.Verdict == schemas.VerdictPass {
			passed++
		}
	}
	if gravest.Change.Verdict == schemas.VerdictPass && passed > 1 {
		return fmt.Sprintf("%d jobs pass, against %s", passed, f.Previous)
	}
	return page.ReleaseHeadline(gravest, f.Previous)
}

// copyRun gives the release its own copy of a run, and lists it.
func (f *freezer) copyRun(unit *output.Unit, s *stored) error {
	m := &s.Manifest
	run := schemas.ReleaseRun{ID: m.ID, Title: page.Title(m), Records: "records/" + slug.Run(m.ID)}
	if frozen, held := f.frozenRun(m.ID); held {
		run.Baseline, run.Comparison = frozen.Baseline, frozen.Comparison
	} else if s.listed.Change.Verdict != "" {
		run.Baseline, run.Comparison = s.previous.Manifest.ID, page.JudgedPath(m.ID)
	}
	run.Verdict, run.Headline = s.listed.Change.Verdict, s.listed.Change.Headline
	f.Runs = append(f.Runs, run)
	if history.When(m).After(f.Time) {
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

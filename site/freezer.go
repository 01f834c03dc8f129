package site

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"benchpub/internal/store"
	"benchpub/schemas"
	"benchpub/site/frozen"
	"benchpub/site/output"
	"benchpub/site/page"
	"benchpub/site/slug"
	"benchpub/transform/history"
)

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
		if home.Latest == nil || s.listed.Change.Verdict.Gravity() >= home.Latest.Change.Verdict.Gravity() {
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

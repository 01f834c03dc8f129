package site

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"

	"benchpub/internal/store"
	"benchpub/site/feed"
	"benchpub/site/output"
	"benchpub/site/page"
	"benchpub/transform/trend"
)

// Build makes the site of every stored run and release. It rewrites only what
// has changed, and on an error leaves the last site as it was.
func Build(options Options) (Result, error) {
	if sameFolder(options.Results, options.Out) {
		return Result{}, fmt.Errorf("the site cannot go in the results folder %s itself: choose another --out", options.Out)
	}
	var warnings []string
	skipped := map[string]bool{}
	for {
		result, err := build(options, skipped)
		broken, only := unreadables(err)
		if err == nil || !only {
			result.Warnings = slices.Concat(warnings, result.Warnings)
			return result, err
		}
		if !options.KeepGoing {
			return result, fmt.Errorf("%w\nthe site was not changed; --keep-going builds it without what cannot be read", err)
		}
		// Its neighbours' pages depend on which runs there are, so the build starts again.
		for _, u := range broken {
			if !skipped[u.dir] {
				skipped[u.dir], warnings = true, append(warnings, fmt.Sprintf("left out %s: %v", u.dir, u.error))
			}
		}
	}
}

func sameFolder(a, b string) bool {
	infoA, _ := os.Stat(a)
	infoB, _ := os.Stat(b)
	return os.SameFile(infoA, infoB)
}

// unreadables lists the runs and releases that an error is about, and reports whether it is about nothing else.
func unreadables(err error) (found []unreadable, only bool) {
	joined, isJoined := err.(interface{ Unwrap() []error }) //nolint:errorlint // this walks the tree itself
	if !isJoined {
		u, ok := errors.AsType[unreadable](err)
		return []unreadable{u}, ok
	}
	for _, part := range joined.Unwrap() {
		more, only := unreadables(part)
		if found = append(found, more...); !only {
			return nil, false
		}
	}
	return found, true
}

func build(options Options, skipped map[string]bool) (result Result, err error) {
	b, err := newBuilder(options, "")
	if err != nil {
		return result, err
	}
	defer b.out.Close()
	dirs, err := runDirs(options.Results)
	if err != nil {
		return result, err
	}
	if b.runs, err = b.open(slices.DeleteFunc(dirs, func(dir string) bool { return skipped[dir] })); err != nil {
		return result, err
	}
	b.stored, b.past = b.runs, options.History(storeRuns(b.runs))
	b.history = among(b.runs, b.past.Branch("").Runs)
	allot(b.runs)
	if err := b.readRuns(b.runs); err != nil {
		return result, err
	}
	for _, step := range []func() error{b.linkRuns, b.chooseJudged, b.writeAssets, b.writeRuns} {
		if err := step(); err != nil {
			return result, err
		}
	}
	home := page.Home{Runs: listed(b.runs), Against: "the run before"}
	if home.Releases, result.Warnings, err = b.copyReleases(skipped); err != nil {
		return result, err
	}
	result.Warnings = append(result.Warnings, b.leftOut...)
	if err := b.writeCatalog(home.Releases); err != nil {
		return result, err
	}
	if home.Outlook, err = b.writeTrends(home.Releases); err != nil {
		return result, err
	}
	latest, err := b.telling(b.runs)
	if err != nil {
		return result, err
	}
	if latest != nil {
		home.Latest = &latest.listed
	}
	if err := b.writeOverview(home, b.runs); err != nil {
		return result, err
	}
	result.Runs, result.Releases = len(b.runs), len(home.Releases)
	result.Changes, err = b.out.Commit()
	return result, err
}

func (b *builder) writeTrends(releases []*store.Release) (page.Outlook, error) {
	options := trend.Options{Renames: b.Config.Renames, Graph: b.past.Graph}.Since(releases)
	var labels []string
	for _, s := range b.history {
		labels = append(labels, s.Manifest.Labels()...)
	}
	inputs := append(slices.Concat(hashes(b.runs), hashes(b.history)), options.Release, options.Released.UTC().String(), b.looks(labels))
	b.trends = sync.OnceValues(func() (*page.Trends, error) {
		trends, err := trend.Analyze(storeRuns(b.runs), options)
		if err != nil {
			return nil, err
		}
		return b.renderer.Trends(trends), nil
	})
	return cached(b, "trends", inputs, func(unit *output.Unit) (page.Outlook, error) {
		pages, err := b.trends()
		if err != nil {
			return page.Outlook{}, err
		}
		return pages.Outlook(), cmp.Or(pages.Write(unit.Write), pages.Moved(b.out.Had, unit.Write))
	})
}

// writeOverview makes the pages that tell of the whole site, with standings and embedded results from the given runs.
func (b *builder) writeOverview(home page.Home, runs []*stored) (err error) {
	if home.Standings, err = b.writeStandings(runs); err != nil {
		return err
	}
	if home.Intro, err = b.writeArticles(runs, home.Standings); err != nil {
		return err
	}
	r, unit := b.renderer, b.out.Make("overview", "")
	write := func(path string) func([]byte, error) error {
		return func(data []byte, err error) error { return unit.Write(path, data, err) }
	}
	err = cmp.Or(
		write(page.HomePath)(r.Home(home)),
		write(page.RunsPath)(r.Runs(home.Runs)),
		write(page.ComparePath)(r.Compare(home.Runs, home.Releases)),
		write(page.LeaderboardsPath)(r.Leaderboards(home.Standings)),
		unit.Write(page.NavStylePath, r.NavStyle(home), nil),
		write(page.IndexPath)(feed.Index(&r.Site, home)),
	)
	for _, badge := range feed.Badges(home) {
		err = cmp.Or(err, unit.Write(badge.Path, badge.Data, nil))
	}
	if r.Site.Release != "" {
		return err
	}
	return cmp.Or(err,
		write(page.ReleasesPath)(r.Releases(home.Releases)),
		write(page.FeedPath)(feed.Atom(&r.Site, home, listed(b.history))),
	)
}

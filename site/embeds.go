package site

import (
	"cmp"
	"errors"
	"slices"

	"benchpub/internal/config"
	"benchpub/internal/store"
	"benchpub/internal/suggest"
	"benchpub/site/page"
	"benchpub/site/wording"
	"benchpub/transform/history"
	"benchpub/transform/view"
)

// embed renders a block of a user's page. Root leads from there to the top of the site.
func (a *articles) embed(kind string, settings []byte, root string) (string, error) {
	var e page.Embed
	if err := config.Decode("the "+kind+" block, line", settings, &e); err != nil {
		return "", err
	}
	if len(a.runs) == 0 || kind == "trend" && a.trends == nil {
		return a.renderer.NoResults(kind)
	}
	if kind == "trend" {
		return a.embeddedTrend(e, root)
	}
	html, err := a.embedded(kind, e, root)
	if err != nil && a.renderer.Site.Release != "" {
		return a.renderer.NoResults(kind) // a release may well lack what a page names
	}
	return html, err
}

func (a *articles) embeddedTrend(e page.Embed, root string) (string, error) {
	if e.Run != "" || e.Title != "" {
		return "", errors.New("a trend has no run or title: choose it by suite, key, case and metric")
	}
	if _, err := a.embeddable(e); err != nil {
		return "", err
	}
	trends, err := a.trends()
	if err != nil {
		return "", err
	}
	return trends.Embed(e, root)
}

// embedded shows the latest results of the first suite that has what the block names, whichever job measured it.
func (a *articles) embedded(kind string, e page.Embed, root string) (string, error) {
	runs, err := a.embeddable(e)
	if err != nil {
		return "", err
	}
	var firstErr error
	suites, groups := bySuite(runs)
	for _, suite := range suites {
		choices, err := a.choices(groups[suite], e.Run != "")
		if err != nil {
			return "", err
		}
		for _, choice := range choices {
			run, err := history.Load(choice)
			if err != nil {
				return "", asUnreadable(err)
			}
			html, err := a.renderer.Embed(kind, view.NewTable(run), e, root)
			if err == nil {
				return html, nil
			}
			firstErr = cmp.Or(firstErr, err)
		}
	}
	return "", firstErr
}

// choices lists what a block may show of a suite: its jobs' results together, and then each, the newest first.
func (a *articles) choices(runs []*stored, named bool) ([]*store.Run, error) {
	results, err := a.results(runs)
	if named {
		results, err = a.past.Order(storeRuns(runs)).Results()
	}
	choices := reversed(history.RunsOf(results))
	// A suite that we measured has charts of its own, which are of one run.
	if err != nil || len(choices) < 2 || choices[0].Manifest.Source == "" {
		return choices, err
	}
	combined, err := a.past.Combine(choices)
	if err != nil {
		return nil, asUnreadable(err)
	}
	a.renderer.Palette.Add(combined.Manifest.Labels(), nil)
	return slices.Insert(choices, 0, combined), nil
}

// embeddable returns the runs that a block's suite, key and run leave.
func (a *articles) embeddable(e page.Embed) ([]*stored, error) {
	runs := a.runs
	if e.Suite != "" {
		suites, groups := bySuite(runs)
		runs = groups[e.Suite]
		if runs == nil {
			return nil, suggest.Unknown("suite", e.Suite, suites)
		}
	}
	var keys, names []string
	runs = slices.DeleteFunc(slices.Clone(runs), func(s *stored) bool {
		keys = append(keys, s.Manifest.Key)
		return e.Key != "" && e.Key != s.Manifest.Key
	})
	if len(runs) == 0 && e.Key != "" {
		return nil, suggest.Unknown("key", e.Key, slices.Compact(slices.Sorted(slices.Values(keys))))
	}
	if e.Run == "" {
		// Suites are tried from the last in this list, which must not be an experiment's.
		speaking := among(runs, a.past.Speaking(storeRuns(runs)).Runs)
		suites, _ := bySuite(speaking)
		others := slices.DeleteFunc(runs, func(s *stored) bool { return slices.Contains(suites, wording.Suite(&s.Manifest)) })
		return append(others, speaking...), nil
	}
	named := a.named(e.Run)
	runs = slices.DeleteFunc(runs, func(s *stored) bool {
		names = append(names, cmp.Or(s.Manifest.Label, s.Manifest.ID))
		return e.Run != s.Manifest.ID && e.Run != s.Manifest.Label && !slices.Contains(named, s.Manifest.ID)
	})
	if len(runs) == 0 {
		return nil, suggest.Unknown("run", e.Run, names)
	}
	return runs, nil
}

// named returns the ids of the runs of a release, or of the results as of a measured commit.
func (a *articles) named(name string) (ids []string) {
	releases, _ := store.Releases(a.Results) // the build names one that cannot be read
	for _, release := range releases {
		if release.Name == name {
			return release.RunIDs()
		}
	}
	if commit, found := a.past.FindCommit(name); found {
		results, _ := a.past.AsOf(commit).Results() // likewise
		for _, result := range results {
			ids = append(ids, result.Manifest.ID)
		}
	}
	return ids
}

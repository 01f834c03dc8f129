package site

import (
	"cmp"
	"html/template"
	"slices"

	"benchpub/internal/config"
	"benchpub/internal/store"
	"benchpub/internal/suggest"
	"benchpub/site/page"
	"benchpub/site/wording"
	"benchpub/transform/history"
	"benchpub/transform/view"
)

// embedSettings is a block in a user's page.
type embedSettings struct {
	page.Embed
	// Key picks one job's results.
	Key string `toml:"key"`
}

func (a *articles) embed(kind string, settings []byte) (string, error) {
	var e embedSettings
	if err := config.Decode("the "+kind+" block, line", settings, &e); err != nil {
		return "", err
	}
	html, err := a.embedded(kind, e)
	if len(a.runs) == 0 || err != nil && a.renderer.Site.Release != "" {
		// Before the first run, and in a release, the results that a page names may well be absent.
		return `<p class="empty">This site has no results for the ` + kind + ` here.</p>`, nil
	}
	return string(html), err
}

// embedded shows the latest results of the first suite that has what the block names, whichever job measured it.
func (a *articles) embedded(kind string, e embedSettings) (template.HTML, error) {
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
			html, err := a.renderer.Embed(kind, view.NewTable(run), e.Embed)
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
func (a *articles) embeddable(e embedSettings) ([]*stored, error) {
	runs := a.runs
	if e.Suite != "" {
		suites, groups := bySuite(runs)
		if runs = groups[e.Suite]; runs == nil {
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

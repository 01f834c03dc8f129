package site

import (
	"maps"
	"slices"
	"strings"

	"benchpub/internal/phrase"
	"benchpub/internal/store"
	"benchpub/schemas"
	"benchpub/site/output"
	"benchpub/site/page"
	"benchpub/site/slug"
	"benchpub/site/wording"
	"benchpub/transform/history"
	"benchpub/transform/rank"
	"benchpub/transform/view"
)

// bySuite groups runs, keeping their order. The suite with the newest run comes first.
func bySuite(runs []*stored) (suites []string, groups map[string][]*stored) {
	groups = map[string][]*stored{}
	for _, s := range slices.Backward(runs) {
		suite := wording.Suite(&s.Manifest)
		if groups[suite] == nil {
			suites = append(suites, suite)
		}
		groups[suite] = append(groups[suite], s)
	}
	for _, group := range groups {
		slices.Reverse(group)
	}
	return suites, groups
}

// writeStandings finds each suite's standing among some runs.
func (b *builder) writeStandings(runs []*stored) ([]page.Standing, error) {
	suites, groups := bySuite(runs)
	var standings []page.Standing
	for _, suite := range suites {
		standing, err := b.standing(suite, groups[suite])
		if err != nil {
			return nil, err
		}
		standings = append(standings, standing)
	}
	return standings, nil
}

// lastOfEach keeps, of runs in the order of their code, those of the last commit at which their job and targets were
// measured. The other machines of a pool ran older code, and are no rivals.
func lastOfEach(pool []*stored) (last []*store.Run) {
	commits := map[string]string{}
	for _, s := range slices.Backward(pool) {
		m := &s.Manifest
		targets := slices.Compact(slices.Sorted(maps.Values(history.SeriesTargets(m))))
		job := strings.Join(append(targets, m.Key, m.MeasuredOn(), m.MachineName()), "\x00")
		if commit, seen := commits[job]; !seen || commit == m.Commit {
			commits[job], last = m.Commit, append(last, s.Run)
		}
	}
	return reversed(last)
}

// standing is that of the suite's telling run, unless others add targets or machines to it.
func (b *builder) standing(suite string, all []*stored) (page.Standing, error) {
	pool := among(all, b.past.Speaking(storeRuns(all)).Runs)
	newest, err := b.telling(pool)
	if err != nil {
		return page.Standing{}, err
	}
	standing := page.Standing{Suite: suite, Path: page.RunPath(newest.Manifest.ID, ".html"), Summary: newest.listed.Summary}
	standing.Facts = view.Join(phrase.Count(len(pool), "run"), "latest "+wording.Moment(newest.Manifest.StartedAt))
	standing.Latest, _ = newest.listed.Verdict()
	entrants := rank.Entrants(lastOfEach(pool))
	var runs []*store.Run
	var labels []string
	for _, entrant := range entrants {
		runs, labels = append(runs, entrant.Run), append(labels, entrant.Label)
	}
	sources := among(pool, slices.Compact(runs))
	if len(sources) <= 1 {
		return standing, nil
	}
	b.renderer.Palette.Add(labels, nil)
	path := "leaderboards/" + slug.Name(suite) + ".html"
	inputs := append(hashes(sources), strings.Join(labels, "\x00"), b.looks(labels))
	combined, err := cached(b, path, inputs, func(unit *output.Unit) (page.Summary, error) {
		for _, source := range sources {
			run, err := source.load()
			if err != nil {
				return page.Summary{}, err
			}
			for i := range entrants {
				if e := &entrants[i]; e.Run == source.Run {
					e.Run, e.Target = run, run.Manifest.Targets[max(slices.Index(run.Manifest.Labels(), e.Target.Label), 0)]
				}
			}
		}
		in := page.Run{Path: path, Run: rank.Combine(entrants)}
		for _, source := range sources {
			if slices.ContainsFunc(in.Run.Records, func(r schemas.Record) bool { return r.Run == source.Manifest.ID }) {
				in.Sources = append(in.Sources, &source.Manifest)
			}
		}
		if len(in.Sources) < 2 {
			return page.Summary{}, nil
		}
		in.Table = view.NewTable(in.Run)
		html, summary, err := b.renderer.Run(in)
		return summary, unit.Write(in.Path, html, err)
	})
	if combined.Headline != "" {
		standing.Path, standing.Summary = path, combined
	}
	return standing, err
}

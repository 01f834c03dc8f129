package page

import (
	"html/template"
	"slices"

	"benchpub/internal/casename"
	"benchpub/internal/phrase"
	"benchpub/internal/store"
	"benchpub/internal/units"
	"benchpub/schemas"
	"benchpub/site/display"
	"benchpub/transform/history"
)

// Home is what the first page shows.
type Home struct {
	// Latest is the run that the page opens with, and Against what it was judged against.
	Latest  *Listed
	Against string
	// Runs and Releases are oldest first.
	Runs      []*Listed
	Releases  []*store.Release
	Standings []Standing
	Outlook
	Intro template.HTML
}

// The lengths of the first page's lists.
const (
	homeRuns     = 6
	homeReleases = 5
	homeChanges  = 6
)

// Home renders the first page.
func (r *Renderer) Home(in Home) ([]byte, error) {
	p := struct {
		Latest        *hero
		Intro         template.HTML
		Open, Changes *changeTable
		OpenCount     int
		Overall       *trendFigure
		Standings     []standing
		Releases      []release
		Runs          *runList
		RunsTitle     string
	}{Intro: in.Intro, OpenCount: in.OpenCount, RunsTitle: "Latest runs"}
	p.Open, p.Overall = tabulateOpen(in.Open, ""), overallFigure(&in.Outlook)
	p.Releases = releases(in.Releases[max(len(in.Releases)-homeReleases, 0):], "")
	// A change that is listed as open is not listed again.
	changes := slices.DeleteFunc(slices.Clone(in.Changes), func(c Change) bool {
		same := func(open Change) bool { return open.Run == c.Run && open.Path == c.Path && open.Detail == c.Detail }
		return slices.ContainsFunc(in.Open, same)
	})
	p.Changes = tabulateChanges(changes[:min(len(changes), homeChanges)], "")
	runs := in.Runs[max(len(in.Runs)-homeRuns, 0):]
	if r.Site.Release != "" {
		runs, p.RunsTitle = in.Runs, "Runs"
	}
	p.Runs = runRows(runs, "")
	p.Standings = r.standings(in.Standings, "")
	if in.Latest != nil {
		p.Latest = r.latest(in)
		// A lone suite's card would repeat the top of the page.
		if len(in.Standings) == 1 && (in.Standings[0].Path == RunPath(in.Latest.Manifest.ID, ".html") || p.Standings[0].Podium == nil) {
			p.Standings = nil
		}
	}
	return r.render(HomePath, "", "", "home", p)
}

func (r *Renderer) latest(in Home) *hero {
	l := in.Latest
	runPath := RunPath(l.Manifest.ID, ".html")
	h := &hero{Eyebrow: eyebrow(l.Manifest), Lede: l.Summary.Lede, Podium: r.podium(l.Summary.Places)}
	if r.Site.Release != "" {
		h.Eyebrow = slices.Insert(h.Eyebrow, 0, Link{Text: "Release " + r.Site.Release})
	}
	judgement, path := l.Verdict()
	regressed := judgement.Verdict == schemas.VerdictRegressed
	headline := l.Summary.Headline
	// A ranking is the news, unless the run went wrong or the page is about the change.
	aboutChange := h.Podium == nil || regressed || r.Site.Release != "" && l.Change.Verdict != ""
	if judgement.Verdict != "" && judgement.Verdict != schemas.VerdictNotComparable && aboutChange {
		headline, h.Lede = display.GistAndDetail(judgement.Headline)
	}
	if judgement.Verdict != "" {
		h.Signals = append(h.Signals, signal{display.Verdict(judgement.Verdict), Link{Text: verdictText(in, path), URL: path}})
	}
	switch {
	case in.OpenCount > 0:
		headline, h.Lede = openHeadline(&in.Outlook)
		// The headline is of the whole history, so the pill beside it must say what it is of.
		if judgement.Verdict == schemas.VerdictPass {
			h.Signals[0].Text = "No new regression was found in the latest run"
		} else if judgement.Verdict != "" {
			h.Signals[0].Text = "The latest run: " + display.Gist(judgement.Headline)
		}
	case in.Searched && h.Podium == nil && judgement.Verdict == schemas.VerdictPass:
		headline, h.Lede = "No regression is open", "Any lasting step for the worse has come back or was accepted."
	}
	h.Headline = display.NewHeadline(headline)
	if l.Summary.Doubts > 0 {
		caveats := Link{Text: phrase.Count(l.Summary.Doubts, "caveat"), URL: runPath + "#validity"}
		h.Signals = append(h.Signals, signal{severePill(l.Summary), caveats})
	}
	h.Signals = append(h.Signals, signal{Link: Link{Text: "Charts and results", URL: runPath}})
	return h
}

func verdictText(in Home, path string) string {
	labels := in.Latest.Manifest.Labels()
	switch {
	case path == JudgedPath(in.Latest.Manifest.ID):
		return "The latest run against " + in.Against
	case history.IsChange(in.Latest.Manifest):
		return "The latest run against its base"
	case len(labels) == 2:
		return labels[1] + " against " + labels[0]
	}
	return "The latest run's verdict"
}

// openHeadline names the worst open regression, and counts the rest.
func openHeadline(outlook *Outlook) (headline, lede string) {
	worst := outlook.Open[0]
	how := "worse"
	if units.IsSpeed(worst.Unit) {
		how = "slower"
	}
	name := worst.Case
	// The table beneath has the whole name.
	if test, found := casename.Brief(name); found {
		name = test
	}
	headline = name + " has been " + how + " since " + date(worst.Time)
	lede = "Its " + worst.Detail + " went from " + units.Format(worst.Before, worst.Unit) + " to " + units.Format(worst.After, worst.Unit) +
		" (" + shiftSize(worst.Shift) + "), and has not come back."
	if outlook.OpenCount > 1 {
		lede += " It is the worst of " + phrase.Count(outlook.OpenCount, "open regression") + "."
	}
	return headline, lede
}

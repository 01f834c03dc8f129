package page

import (
	"cmp"
	"fmt"
	"html/template"
	"slices"
	"strings"

	"benchpub/internal/phrase"
	"benchpub/internal/store"
	"benchpub/schemas"
	"benchpub/site/display"
	"benchpub/site/viewer"
	"benchpub/site/wording"
)

// Listed is a run as the pages around it know it.
type Listed struct {
	Manifest *schemas.Manifest
	Summary  Summary
	// Previous is the id of the run before. Change judges this run against it, if that was done.
	Previous string
	Change   Judgement
	// Release names the release that the run belongs to, in a frozen site.
	Release string
	// Place is where a live site keeps the run in packed form. Downloads says that its records are there as text too.
	Place     viewer.Place
	Downloads bool
}

// Verdict returns the run's gravest verdict and the page that gives it, or else its own page.
func (l *Listed) Verdict() (Judgement, string) {
	own, change := l.Summary.Gate, l.Change
	switch {
	case change.Verdict != "" && (own.Verdict == "" || l.Release != "" || change.Verdict.Gravity() > own.Verdict.Gravity()):
		return change, JudgedPath(l.Manifest.ID)
	case own.Verdict != "":
		return own, TargetsPath(l.Manifest.ID)
	}
	return Judgement{}, RunPath(l.Manifest.ID, ".html")
}

// Standing is a suite's latest result: a ranking, where it has several targets or machines.
type Standing struct {
	Suite   string  `json:"suite"`
	Facts   string  `json:"facts"`
	Path    string  `json:"path"`
	Summary Summary `json:"summary"`
	// Latest is the verdict on the suite's newest run.
	Latest Judgement `json:"latest,omitzero"`
}

type standing struct {
	Title, Facts, URL, Headline string
	Pill, Severe                *display.Pill
	Podium                      []place
}

func (r *Renderer) standings(all []Standing, root string) []standing {
	var shown []standing
	for _, s := range all {
		card := standing{Title: s.Suite, Facts: s.Facts, URL: root + s.Path, Headline: s.Summary.Headline}
		card.Podium, card.Severe = r.podium(s.Summary.Places), severePill(s.Summary)
		if card.Podium == nil && s.Latest.Verdict != "" {
			card.Pill, card.Headline = display.Verdict(s.Latest.Verdict), display.Gist(s.Latest.Headline)
		}
		shown = append(shown, card)
	}
	return shown
}

// Leaderboards renders the list of the suites that have a ranking.
func (r *Renderer) Leaderboards(all []Standing) ([]byte, error) {
	return r.render(LeaderboardsPath, "Leaderboards", "", "leaderboards", r.standings(ranked(all), up))
}

func ranked(all []Standing) []Standing {
	return slices.DeleteFunc(slices.Clone(all), func(s Standing) bool { return len(s.Summary.Places) == 0 })
}

// NavStyle hides the navigation's links to empty sections. It is a file apart so that a first release or ranking rewrites no page.
func (r *Renderer) NavStyle(home Home) []byte {
	const hide = ".masthead nav a[href$=%q]:not([aria-current]){display:none}\n"
	var style []byte
	if len(ranked(home.Standings)) == 0 {
		style = fmt.Appendf(style, hide, LeaderboardsPath)
	}
	if !home.Drawn && r.Site.live() {
		style = fmt.Appendf(style, hide, TrendsPath)
	}
	if len(home.Releases) == 0 && r.Site.live() {
		style = fmt.Appendf(style, hide, ReleasesPath)
	}
	return style
}

// Runs renders the list of all runs, which are given oldest first.
func (r *Renderer) Runs(runs []*Listed) ([]byte, error) {
	list := runRows(runs, up)
	if list != nil {
		var pager display.Pager
		for i := range list.Rows {
			list.Rows[i].Class = pager.Class(false)
		}
		list.Searched = true
	}
	return r.render(RunsPath, "Runs", "", "runs", struct {
		Lede string
		Rows *runList
	}{phrase.Count(len(runs), "run") + ", the newest first.", list})
}

// runList is the data of the template "run-list". Searched lets the page search and page it.
type runList struct {
	Rows     []runRow
	Searched bool
}

type runRow struct {
	When, Commit                                 Link
	Class, Release, Suite, Label, Branch, Result string
	// Verdict leads to VerdictURL.
	Unfinished, Verdict, Severe *display.Pill
	VerdictURL                  string
}

func runRows(runs []*Listed, root string) *runList {
	if len(runs) == 0 {
		return nil
	}
	var rows []runRow
	for _, l := range slices.Backward(runs) {
		m := l.Manifest
		row := runRow{
			When:    Link{Text: cmp.Or(wording.Moment(m.StartedAt), m.ID), URL: root + RunPath(m.ID, ".html")},
			Commit:  display.Commit(&m.Origin),
			Release: l.Release, Suite: wording.Suite(m), Label: phrase.Join(" · ", m.Key, cmp.Or(m.Label, wording.Targets(m))),
			Branch: m.Branch, Result: l.Summary.Headline, Severe: severePill(l.Summary),
		}
		if m.Status != schemas.RunFinished {
			row.Unfinished = display.Warn.Pill(string(m.Status))
		}
		if judgement, path := l.Verdict(); judgement.Verdict != "" {
			row.Verdict, row.VerdictURL = display.Verdict(judgement.Verdict), root+path
			if len(l.Summary.Places) == 0 || judgement.Verdict == schemas.VerdictRegressed {
				row.Result = display.Gist(judgement.Headline)
			}
		}
		rows = append(rows, row)
	}
	return &runList{Rows: rows}
}

type release struct {
	Name, URL, Date, Headline string
	Pill                      *display.Pill
}

func releases(all []*store.Release, root string) []release {
	var shown []release
	for _, r := range slices.Backward(all) {
		shown = append(shown, release{r.Name, root + ReleasePath(r.Name, HomePath), date(r.Time), r.Headline, display.Verdict(r.Verdict)})
	}
	return shown
}

// ReleaseHeadline says in a line how a release's telling run stands to the previous release.
func ReleaseHeadline(l *Listed, previous string) string {
	switch {
	case previous == "":
		return "Nothing earlier to compare with"
	case l.Change.Verdict == "":
		return "No new run that " + previous + " has a match for"
	}
	return display.Gist(l.Change.Headline) + ", against " + previous
}

// Releases renders the list of releases, which are given in version order.
func (r *Renderer) Releases(all []*store.Release) ([]byte, error) {
	p := struct {
		Releases []release
		Pair     string
	}{Releases: releases(all, up)}
	if len(all) > 1 {
		p.Pair = up + pairPath(all[len(all)-2].Name, all[len(all)-1].Name)
	}
	return r.render(ReleasesPath, "Releases", "", "releases", p)
}

// Article renders a page of prose. Title is shown as its heading unless the body has its own.
func (r *Renderer) Article(path, title, description string, body template.HTML) ([]byte, error) {
	article := titled{Title: title, Body: body}
	if strings.HasPrefix(string(body), "<h1") {
		article.Title = ""
	}
	return r.render(path, title, description, "article", article)
}

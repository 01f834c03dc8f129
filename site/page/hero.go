package page

import (
	"fmt"

	"benchpub/internal/phrase"
	"benchpub/schemas"
	"benchpub/site/display"
	"benchpub/site/wording"
	"benchpub/transform/history"
	"benchpub/transform/view"
)

type hero struct {
	Eyebrow  []Link
	Headline display.Headline
	Lede     string
	// Follows says that the headline is that of the ranking in view.
	Follows bool
	Signals []signal
	Podium  []place
}

// signal is a link that a pill may precede.
type signal struct {
	Pill *display.Pill
	Link
}

// Title names a run in a few words.
func Title(m *schemas.Manifest) string {
	if m.Label == "" && len(m.Targets) == 1 {
		return view.Join(wording.Suite(m), wording.Targets(m))
	}
	return view.Join(wording.Suite(m), m.Label)
}

func eyebrow(m *schemas.Manifest) []Link {
	project := Link{Text: wording.Project(m.Repository), URL: display.Web(m.Repository)}
	parts := []Link{project, {Text: wording.Suite(m)}, {Text: m.Key}, {Text: m.Label}, {Text: wording.Moment(m.StartedAt)}}
	parts = append(parts, display.Commit(&m.Origin))
	if m.PullRequest > 0 {
		parts = append(parts, Link{Text: fmt.Sprintf("pull request %d", m.PullRequest)})
	}
	if m.Demo && m.Label != "demo" && m.Suite != "demo" {
		parts = append(parts, Link{Text: "demo"})
	}
	return display.Links(parts...)
}

func (r *Renderer) runHero(in Run, summary Summary) hero {
	m := &in.Run.Manifest
	h := hero{Eyebrow: eyebrow(m), Headline: display.NewHeadline(summary.Headline), Lede: summary.Lede}
	if len(summary.Places) > 0 {
		h.Lede, h.Follows = wording.Subject(in.Table), true
	}
	gate := summary.Gate
	// A tie in the mean must not hide that some cells regressed.
	overruled := gate.Verdict == schemas.VerdictRegressed && len(summary.Places) > 0 && summary.Places[0].Rank != "1"
	if overruled {
		h.Headline, h.Follows = display.NewHeadline(display.Gist(gate.Headline)), false
	}
	add := func(verdict schemas.Verdict, text, url string) {
		h.Signals = append(h.Signals, signal{display.Verdict(verdict), Link{Text: text, URL: url}})
	}
	switch {
	case in.Targets == nil:
	case history.IsChange(m) && r.Site.Alone:
		add(gate.Verdict, "Every figure", "#tables")
	case history.IsChange(m):
		add(gate.Verdict, eachVerdict, up+TargetsPath(m.ID))
	case r.Site.Alone && gate.Verdict != "":
		add(gate.Verdict, display.Gist(gate.Headline), "#tables")
	case gate.Verdict != "" && !overruled:
		add(gate.Verdict, display.Gist(gate.Headline), up+TargetsPath(m.ID))
	case !r.Site.Alone:
		add(gate.Verdict, "Each figure against "+view.TargetName(&m.Targets[0]), up+TargetsPath(m.ID))
	}
	if in.Previous != "" && (in.Judged || r.Site.live()) {
		h.Signals = append(h.Signals, signal{Link: previousLink(m.ID, in.Judged)})
	}
	for _, source := range in.Sources {
		add("", "Run of "+wording.Moment(source.StartedAt), up+RunPath(source.ID, ".html"))
	}
	return h
}

// severePill keeps a headline from travelling without the findings that spoil it.
func severePill(summary Summary) *display.Pill {
	if summary.Severe == 0 {
		return nil
	}
	return display.Bad.Pill(phrase.Count(summary.Severe, "serious caveat"))
}

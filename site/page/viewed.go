package page

import (
	"cmp"
	"slices"

	"benchpub/internal/store"
	"benchpub/schemas"
	"benchpub/site/display"
	"benchpub/site/viewer"
	"benchpub/site/wording"
	"benchpub/transform/history"
	"benchpub/transform/view"
)

// The pages of this file are filled in by the viewer, in the visitor's browser.

// viewed is the data of the template "viewed".
type viewed struct {
	// Script is the viewer's address. Request is JSON, and is empty where the page's form makes it.
	Script, Request string
}

func (r *Renderer) viewed(request *viewer.Request) (viewed, error) {
	text, err := marshalForScript(request)
	return viewed{up + r.viewerPath, string(text)}, err
}

// KeptRun renders the page of a run that is kept only in packed form.
func (r *Renderer) KeptRun(l *Listed) ([]byte, error) {
	m := l.Manifest
	request := &viewer.Request{Run: l.Place, Looks: map[string]string{}}
	for _, label := range m.Labels() {
		request.Looks[label] = r.look(label)
	}
	h := hero{Eyebrow: eyebrow(m), Headline: display.NewHeadline(l.Summary.Headline), Lede: l.Summary.Lede}
	h.Podium = r.podium(l.Summary.Places)
	if l.Summary.Judged {
		verdict := Link{Text: eachVerdict, URL: up + TargetsPath(m.ID)}
		h.Signals = append(h.Signals, signal{display.Verdict(l.Summary.Gate.Verdict), verdict})
	}
	if l.Previous != "" {
		h.Signals = append(h.Signals, signal{Link: previousLink(m.ID, l.Change.Verdict != "")})
	}
	body, err := r.viewed(request)
	if err != nil {
		return nil, err
	}
	return r.render(RunPath(m.ID, ".html"), view.Join(Title(m), wording.Moment(m.StartedAt)), l.Summary.Headline, "kept", struct {
		Hero   hero
		Viewed viewed
		ID     string
	}{h, body, m.ID})
}

// KeptTargets renders the page that judges the targets of such a run.
func (r *Renderer) KeptTargets(m *schemas.Manifest) ([]byte, error) {
	body, err := r.viewed(&viewer.Request{Base: m.ID, Candidate: m.ID})
	if err != nil {
		return nil, err
	}
	return r.render(TargetsPath(m.ID), view.Join(Title(m), wording.Moment(m.StartedAt)), "", "viewed", body)
}

// choice is a name that the picker offers, with the words by which it is found.
type choice struct{ Name, Words string }

// Compare renders the picker of any two runs, commits or releases, and the list of the comparisons that have a page.
func (r *Renderer) Compare(runs []*Listed, releases []*store.Release) ([]byte, error) {
	p := struct {
		Choices []choice
		Viewed  viewed
		Judged  *runList
	}{Viewed: viewed{Script: up + r.viewerPath}}
	judged := slices.DeleteFunc(slices.Clone(runs), func(l *Listed) bool { return l.Change.Verdict == "" })
	p.Judged = runRows(judged, up)
	if r.Site.live() && len(runs)+len(releases) > 1 {
		p.Choices = choices(runs, releases)
	}
	return r.render(ComparePath, "Compare", "", "compare", p)
}

func choices(runs []*Listed, releases []*store.Release) []choice {
	var named, commits, ids []choice
	for _, release := range slices.Backward(releases) {
		named = append(named, choice{release.Name, view.Join("release", date(release.Time))})
	}
	seen := map[string]bool{"": true}
	for _, l := range slices.Backward(runs) {
		m, commit := l.Manifest, history.Short(l.Manifest.Commit)
		if history.Clean(m) && !seen[commit] {
			seen[commit], commits = true, append(commits, choice{commit, view.Join("commit", date(history.When(m)), m.Branch)})
		}
		ids = append(ids, choice{m.ID, view.Join("run", cmp.Or(wording.Moment(m.StartedAt), "undated"), Title(m), m.Key, commit, m.Branch)})
	}
	return slices.Concat(named, commits, ids)
}

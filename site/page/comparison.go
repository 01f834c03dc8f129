package page

import (
	"benchpub/internal/phrase"
	"benchpub/schemas"
	"benchpub/site/display"
)

// mostJudgedRows is how many rows a comparison's page holds when the rest are a click away.
const mostJudgedRows = 1000

// comparison adds what the browser's viewer cannot, since it reads no profiles.
type comparison struct {
	*display.Comparison
	Profiles *Profiles
}

// Comparison renders an analysis. In a site, both of its runs must have a page.
func (r *Renderer) Comparison(path string, a *schemas.Analysis) ([]byte, error) {
	root := up
	if r.Site.Alone {
		root = ""
	}
	p := display.NewComparison(a, root)
	if r.Site.live() && a.Baseline.Run != a.Candidate.Run && len(p.Rows) > mostJudgedRows {
		text := "This page has the first " + phrase.Count(mostJudgedRows, "row") + ". See all " + phrase.Count(len(p.Rows), "row")
		p.Rows, p.Rest = p.Rows[:mostJudgedRows], &Link{Text: text, URL: up + pairPath("", a.Candidate.Run)}
	}
	return r.render(path, a.Candidate.Label+" against "+a.Baseline.Label, a.Headline, "comparison", comparison{p, newProfiles(a)})
}

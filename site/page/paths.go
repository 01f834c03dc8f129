package page

import (
	"net/url"

	"benchpub/site/display"
	"benchpub/site/slug"
)

// The fixed paths of a site. Every page but those at the top is one folder deep.
const (
	HomePath         = "index.html"
	MethodPath       = "method.html"
	IndexPath        = "index.json"
	FeedPath         = "regressions.xml"
	RunsPath         = "runs/index.html"
	ComparePath      = "compare/index.html"
	LeaderboardsPath = "leaderboards/index.html"
	TrendsPath       = "trends/index.html"
	ReleasesPath     = "releases/index.html"
	NavStylePath     = "assets/nav.css"
)

// up leads from a page in a folder to the top of the site.
const up = "../"

// RunPath returns the path of one of a run's files: .html, .jsonl or .csv.
func RunPath(id, extension string) string { return display.RunPath(id, extension) }

// TargetsPath is the page that judges a run's targets against its first.
func TargetsPath(id string) string { return "compare/" + slug.Run(id) + ".targets.html" }

// JudgedPath is the page that judges a run against the one before.
func JudgedPath(id string) string { return "compare/" + slug.Run(id) + ".html" }

// ReleasePath returns the path of a file of a frozen release.
func ReleasePath(name, file string) string { return "releases/" + name + "/" + file }

// pairPath has the viewer judge two runs, commits or releases. With no base, it judges a run against the results before it.
func pairPath(base, candidate string) string {
	query := url.Values{"candidate": {candidate}}
	if base != "" {
		query.Set("base", base)
	}
	return ComparePath + "?" + query.Encode()
}

// previousLink leads from a run to its verdict: on a page of its own while the site has one, and then through the viewer.
func previousLink(id string, judged bool) Link {
	link := Link{Text: "Compare with the run before", URL: up + pairPath("", id)}
	if judged {
		link.URL = up + JudgedPath(id)
	}
	return link
}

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

// pairPath has the browser judge two runs. Unlike JudgedPath, it lasts as long as they do.
func pairPath(base, candidate string) string {
	return ComparePath + "?" + url.Values{"base": {base}, "candidate": {candidate}}.Encode()
}

// previousPath opens the verdict on a run: its own page while the site has one, and otherwise as pairPath does.
func (r *Renderer) previousPath(previous, id string) string {
	return pairPath(previous, id) + "&judged=1"
}

package site

import (
	"cmp"
	"net/url"
	"path"
	"strconv"

	"benchpub/internal/config"
	"benchpub/internal/store"
	"benchpub/schemas"
	"benchpub/site/chart"
	"benchpub/site/markdown"
	"benchpub/site/page"
	"benchpub/site/slug"
	"benchpub/transform/judge"
	"benchpub/transform/view"
)

func alone(settings config.Sections) (*page.Renderer, error) {
	return page.New(page.Site{Site: settings.Site, Presets: settings.Leaderboard.Presets, Alone: true})
}

// Report renders a loaded run as one HTML file that needs no other.
func Report(run *store.Run, settings config.Sections) ([]byte, error) {
	renderer, err := alone(settings)
	if err != nil {
		return nil, err
	}
	renderer.Palette.Add(run.Manifest.Labels(), nil)
	in := page.Run{Run: run, Table: view.NewTable(run)}
	var jsonlErr, csvErr error
	in.Targets, err = judgeTargets(run, new(judge.Judge))
	in.JSONL, jsonlErr = recordsJSONL(run)
	in.CSV, csvErr = recordsCSV(run, len(in.JSONL))
	if err := cmp.Or(err, jsonlErr, csvErr); err != nil {
		return nil, err
	}
	html, _, err := renderer.Run(in)
	return html, err
}

// Comparison renders an analysis as one HTML file that needs no other.
func Comparison(analysis *schemas.Analysis, settings config.Sections) ([]byte, error) {
	renderer, err := alone(settings)
	if err != nil {
		return nil, err
	}
	return renderer.Comparison("", analysis)
}

// MarkdownReport renders a loaded run as Markdown, with its charts as SVG files
// in the named folder beside it. With no folder, it has no charts.
func MarkdownReport(run *store.Run, folder string) (text string, charts []page.Asset, err error) {
	targets, err := judgeTargets(run, new(judge.Judge))
	if err != nil {
		return "", nil, err
	}
	palette, taken := chart.Palette{}, map[string]int{}
	palette.Add(run.Manifest.Labels(), nil)
	image := func(c *view.Chart) string {
		name := view.Join(c.Title, c.Subject)
		taken[name]++
		file := page.Asset{Path: path.Join(folder, slug.Hashed(name, name+"\x00"+strconv.Itoa(taken[name]))+".svg"), Data: chart.SVG(c, palette)}
		charts = append(charts, file)
		return (&url.URL{Path: file.Path}).String()
	}
	if folder == "" {
		image = nil
	}
	text = markdown.Run(view.NewTable(run), targets, image)
	return text, charts, nil
}

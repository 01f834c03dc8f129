package page

import (
	"cmp"
	"slices"

	"benchpub/internal/phrase"
	"benchpub/internal/suggest"
	"benchpub/schemas"
	"benchpub/site/display"
	"benchpub/site/wording"
	"benchpub/transform/rank"
	"benchpub/transform/view"
)

// Embed chooses the results that a user's page shows.
type Embed struct {
	// Suite picks that suite's latest run, and Run any run by its id or label.
	Suite string `toml:"suite"`
	Run   string `toml:"run"`
	// Key picks one job's results.
	Key string `toml:"key"`
	// Title is that of a chart. Like Case and Metric, it may be a pattern.
	Title  string `toml:"title"`
	Case   string `toml:"case"`
	Metric string `toml:"metric"`
	// Limit is the most charts or rows; zero means all.
	Limit uint `toml:"limit"`
}

// NoResults renders what stands for an embed that the site has nothing for.
func (r *Renderer) NoResults(kind string) (string, error) {
	html, err := r.part("no-results", kind)
	return string(html), err
}

// Embed renders a chart, table or leaderboard of a run, for a user's page. Root leads from there to the top of the site.
func (r *Renderer) Embed(kind string, t *view.Table, e Embed, root string) (string, error) {
	t, err := narrow(t, e)
	if err != nil {
		return "", err
	}
	m := t.Manifest
	var p struct {
		Board   *board
		Table   *display.Results
		Figures []*figure
		Source  []Link
	}
	run := Link{Text: phrase.Join(" of ", "The run", wording.Moment(m.StartedAt)), URL: root + RunPath(m.ID, ".html")}
	p.Source = display.Links(run, Link{Text: Title(m)}, display.Commit(&m.Origin))
	switch kind {
	case "leaderboard":
		if ranking := rank.Main(t, rank.Boards(t)); ranking != nil {
			p.Board = r.board(t, ranking)
		}
	case "table":
		chosen := func(cell *view.Cell) bool { return view.Matches(cmp.Or(e.Metric, "*"), cell.Metric) }
		p.Table = display.NewResults(t, display.ResultsOptions{Keep: chosen, Look: r.look})
		p.Table.Rows = limited(p.Table.Rows, e.Limit)
	default:
		charts, err := chosenCharts(t, e)
		if err != nil {
			return "", err
		}
		if p.Figures, err = r.figures(t, limited(charts, e.Limit), nil); err != nil {
			return "", err
		}
	}
	html, err := r.part("embedded", p)
	return string(html), err
}

func limited[T any](items []T, limit uint) []T {
	if limit == 0 {
		return items
	}
	return items[:min(uint(len(items)), limit)]
}

// narrow keeps the chosen cases, and refuses a case or metric that the run lacks.
func narrow(t *view.Table, e Embed) (*view.Table, error) {
	narrowed := *t
	narrowed.Cases = nil
	var cases, metrics []string
	for _, c := range t.Cases {
		cases = append(cases, c.Name)
		if view.Matches(cmp.Or(e.Case, "*"), c.Name) {
			narrowed.Cases = append(narrowed.Cases, c)
		}
	}
	if e.Case != "" && narrowed.Cases == nil {
		return nil, suggest.Unknown("case", e.Case, cases)
	}
	for cell := range narrowed.AllCells {
		if view.Matches(cmp.Or(e.Metric, "*"), cell.Metric) {
			return &narrowed, nil
		}
		if !slices.Contains(metrics, cell.Metric) {
			metrics = append(metrics, cell.Metric)
		}
	}
	if e.Metric != "" {
		return nil, suggest.Unknown("metric", e.Metric, metrics)
	}
	return &narrowed, nil
}

// chosenCharts picks among the run's own charts. A metric that has none gets bars.
func chosenCharts(t *view.Table, e Embed) ([]*view.Chart, error) {
	var charts []*view.Chart
	var titles []string
	for _, section := range view.Resolve(t, nil) {
		for _, c := range section.Charts {
			titles = append(titles, c.Title)
			if view.Matches(cmp.Or(e.Title, "*"), c.Title) && view.Matches(cmp.Or(e.Metric, "*"), c.Metric) {
				charts = append(charts, c)
			}
		}
	}
	if charts == nil && e.Title != "" {
		return nil, suggest.Unknown("chart title", e.Title, slices.Compact(titles))
	}
	if charts == nil {
		bars := schemas.View{Kind: schemas.ViewBars, Title: view.Sentence(view.Metric(e.Metric)), Metric: e.Metric, AllCases: true}
		charts = view.Charts(t, bars, nil)
	}
	return charts, nil
}

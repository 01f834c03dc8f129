package page

import (
	"html/template"
	"slices"
	"strconv"
	"strings"

	"benchpub/schemas"
	"benchpub/site/chart"
	"benchpub/site/display"
	"benchpub/transform/view"
)

// figure is the data of the template "chart".
type figure struct {
	Title, Subject string
	Scope          display.Scope
	Legend         []legendItem
	Notes          []string
	Spec           template.JS
	// Rows counts those of a bar chart, so that the page can keep room for it.
	Rows int
	// Wide takes a whole line, and Large more height as well.
	Wide, Large bool
	// Unfold is set on the last chart of a view that has many.
	Unfold *unfold
}

// Label describes the plot to a screen reader, for which the tables hold its numbers.
func (f *figure) Label() string { return "Chart: " + view.Join(f.Title, f.Subject) }

// legendItem is a part of stacked bars if it has an Opacity, and otherwise a line.
type legendItem struct {
	Text, Look, Target, Dash string
	Dashed                   bool
	Opacity                  float32
}

// unfold is the switch that shows all of the Count charts before it.
type unfold struct {
	Title string
	Count int
}

// manyCharts is the most charts of one view that show before the reader asks for the rest. The script agrees.
const manyCharts = 6

// figures prepares charts, each showing under the tab and toggle that its parameters have.
func (r *Renderer) figures(t *view.Table, charts []*view.Chart, board *schemas.Leaderboard) (figures []*figure, err error) {
	for len(charts) > 0 {
		title := charts[0].Title
		end := slices.IndexFunc(charts, func(c *view.Chart) bool { return c.Title != title })
		if end < 0 {
			end = len(charts)
		}
		more, err := r.viewFigures(t, charts[:end], board)
		if err != nil {
			return nil, err
		}
		if end > manyCharts {
			more[end-1].Unfold = &unfold{title, end}
		}
		figures, charts = append(figures, more...), charts[end:]
	}
	return figures, nil
}

func (r *Renderer) viewFigures(t *view.Table, charts []*view.Chart, board *schemas.Leaderboard) (figures []*figure, err error) {
	const longLabel = 34
	byCase := len(charts) > 2 && slices.ContainsFunc(charts, func(c *view.Chart) bool { return c.Case != charts[0].Case })
	captioned := map[display.Scope]bool{}
	for _, c := range charts {
		spec, err := chart.NewSpec(c, r.Palette).JSON()
		if err != nil {
			return nil, err
		}
		f := &figure{
			Title: c.Title, Subject: view.Join(c.Subject, chart.AxisTitle(c.Value)), Scope: display.ScopeOf(c.Params, board),
			Legend: r.legend(t, c), Notes: chart.Notes(c), Spec: template.JS(spec), Rows: len(c.Rows),
			Wide: slices.ContainsFunc(c.Rows, func(row view.Row) bool { return !row.Heading && len(row.Label) > longLabel }),
		}
		if byCase && c.Case != "" { // what tells the charts apart goes first
			f.Title, f.Subject = c.Case, c.Title+strings.TrimPrefix(f.Subject, c.Case)
		}
		// A view's caption is said once under each tab.
		if c.Caption != "" && !captioned[f.Scope] {
			f.Notes, captioned[f.Scope] = slices.Insert(f.Notes, 0, c.Caption), true
		}
		figures = append(figures, f)
	}
	return figures, nil
}

func (r *Renderer) look(target string) string { return "look" + strconv.Itoa(int(r.Palette[target])) }

func (r *Renderer) legend(t *view.Table, c *view.Chart) (items []legendItem) {
	for i, part := range c.Parts {
		items = append(items, legendItem{Text: part, Opacity: chart.PartOpacity(i, len(c.Parts))})
	}
	if len(c.Lines) == 1 && len(t.Targets) == 1 {
		return items
	}
	dashed := slices.ContainsFunc(c.Lines, func(line view.Line) bool { return line.Variant > 0 })
	for _, line := range c.Lines {
		item := legendItem{Text: line.Name, Look: r.look(line.Target), Target: line.Target, Dash: chart.Dash(line.Variant), Dashed: dashed}
		items = append(items, item)
	}
	return items
}

package view

import (
	"maps"
	"slices"
	"strings"

	"benchpub/internal/natural"
	"benchpub/schemas"
)

const (
	// leastSweep is the fewest values of a numeric parameter that make a curve.
	leastSweep = 3
	// mostVariants is the most lines of one target that stay apart in one chart.
	mostVariants = 6
	// mostDefaultCells bounds the cells of one metric that get charts. The table has them all.
	mostDefaultCells = 600
)

// Defaults returns views that fit a run that lists none: curves for a swept
// parameter, percentiles where a case has several, timelines, and bars for the rest.
func Defaults(t *Table) []schemas.View {
	anyGates := false
	for cell := range t.AllCells {
		anyGates = anyGates || cell.Gates()
	}
	var metrics []string
	cells := map[string][][]*Cell{} // by metric, then case
	drawn := map[string]int{}
	var views, percentiles []schemas.View
	for _, c := range t.Cases {
		if len(percentiles) < mostDefaultCells/10 {
			percentiles = append(percentiles, percentileViews(c)...)
		}
		for i := range c.Cells {
			cell := &c.Cells[i]
			if anyGates && !cell.Gates() && !cell.IsTimeline() {
				continue
			}
			cases := cells[cell.Metric]
			if len(cases) == 0 {
				metrics = append(metrics, cell.Metric)
			}
			if len(cases) == 0 || cases[len(cases)-1][0].Case != c.Name {
				if drawn[cell.Metric] >= mostDefaultCells {
					continue
				}
				cases = append(cases, nil)
			}
			cases[len(cases)-1] = append(cases[len(cases)-1], cell)
			cells[cell.Metric] = cases
			drawn[cell.Metric]++
		}
	}
	for _, metric := range metrics {
		views = append(views, metricViews(metric, cells[metric], t.Common)...)
	}
	return append(views, percentiles...)
}

func metricViews(metric string, cases [][]*Cell, common schemas.Params) []schemas.View {
	base := schemas.View{Title: Sentence(Metric(metric)), Metric: metric}
	if cases[0][0].IsTimeline() {
		base.Kind = schemas.ViewTimeline
		return []schemas.View{base}
	}
	bars := base
	bars.Kind, bars.AllCases = schemas.ViewBars, true
	var curves []schemas.View
	var span Span
	for _, cells := range cases {
		values := paramValues(cells)
		if curve, swept := sweep(base, cells, values); swept {
			curves = append(curves, curve)
			continue
		}
		bars.Cases = append(bars.Cases, cells[0].Case)
		for _, name := range slices.Sorted(maps.Keys(values)) {
			if _, isCommon := common.Get(name); !isCommon && !slices.Contains(bars.Series, name) {
				bars.Series = append(bars.Series, name)
			}
		}
		addFigures(&span, cells)
	}
	if span.Least == 0 && span.Most == 0 { // no bar would show
		return curves
	}
	return append([]schemas.View{bars}, curves...)
}

// Wide reports whether the span reads better on a logarithmic axis.
func (s Span) Wide() bool { return s.Least > 0 && s.Most > 100*s.Least }

func addFigures(span *Span, cells []*Cell) {
	for _, cell := range cells {
		for _, figure := range cell.Figures {
			if figure.Outcome == Measured {
				span.Add(figure.Value)
			}
		}
	}
}

// paramValues returns the distinct values of each parameter, by their text.
func paramValues(cells []*Cell) map[string]map[string]schemas.Param {
	var values map[string]map[string]schemas.Param
	for _, cell := range cells {
		for _, p := range cell.Params {
			if values == nil {
				values = map[string]map[string]schemas.Param{}
			}
			if values[p.Name] == nil {
				values[p.Name] = map[string]schemas.Param{}
			}
			values[p.Name][p.Text()] = p
		}
	}
	return values
}

// sweep fits a curve to a case, along its numeric parameter with the most values.
func sweep(view schemas.View, cells []*Cell, values map[string]map[string]schemas.Param) (schemas.View, bool) {
	if len(values) == 0 {
		return view, false
	}
	names := slices.Sorted(maps.Keys(values))
	for _, name := range names {
		var span Span
		numeric := true
		for _, p := range values[name] {
			x, ok := number(p)
			numeric = numeric && ok
			span.Add(x)
		}
		if numeric && len(values[name]) >= max(leastSweep, len(values[view.Along])+1) {
			view.Along, view.LogX = name, span.Least > 0 && span.Most >= 16*span.Least
		}
	}
	variants := 1
	for _, name := range names {
		if count := len(values[name]); name != view.Along && count > 1 && variants*count <= mostVariants {
			view.Series, variants = append(view.Series, name), variants*count
		}
	}
	view.Kind, view.Cases = schemas.ViewCurve, []string{cells[0].Case}
	return view, view.Along != ""
}

// percentileViews gives a view to each family of a case's metrics, such as latency_p50 and latency_p99.
func percentileViews(c *Case) []schemas.View {
	var views []schemas.View
	for _, cell := range c.Cells {
		family, _, ok := splitPercentile(cell.Metric)
		if !ok {
			continue
		}
		title := Sentence(strings.TrimSpace(Words(family) + " percentiles"))
		index := slices.IndexFunc(views, func(v schemas.View) bool { return v.Title == title })
		if index < 0 {
			index = len(views)
			views = append(views, schemas.View{Kind: schemas.ViewPercentiles, Section: "Percentiles", Title: title, Cases: []string{c.Name}})
		}
		if !slices.Contains(views[index].Metrics, cell.Metric) {
			views[index].Metrics = append(views[index].Metrics, cell.Metric)
		}
	}
	for _, view := range views {
		slices.SortFunc(view.Metrics, natural.Compare)
	}
	return slices.DeleteFunc(views, func(v schemas.View) bool { return len(v.Metrics) < 2 })
}

// splitPercentile cuts "server_p99_9" into "server" and "p99.9".
func splitPercentile(metric string) (family, percentile string, ok bool) {
	stem := strings.TrimRight(metric, "0123456789_.")
	family, ok = strings.CutSuffix("_"+stem, "_p")
	if !ok || len(stem) == len(metric) {
		return "", "", false
	}
	return strings.TrimPrefix(family, "_"), "p" + strings.ReplaceAll(metric[len(stem):], "_", "."), true
}

// Sentence starts a text with a capital, unless it is a percentile such as p99.
func Sentence(text string) string {
	if len(text) < 2 || text[0] < 'a' || text[0] > 'z' || text[1] <= '9' && text[1] != ' ' {
		return text
	}
	return strings.ToUpper(text[:1]) + text[1:]
}

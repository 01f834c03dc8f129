package view

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"benchpub/internal/stats"
	"benchpub/internal/units"
	"benchpub/schemas"
)

// Past returns a record's series up to and including its own run, oldest
// first. Trend views need it; it is nil where there is no history.
type Past func(*schemas.Record) []float64

// Resolve returns the charts of the run's views, or of fitting ones where it lists none.
func Resolve(t *Table, past Past) []Section {
	views := t.Manifest.Views
	if len(views) == 0 {
		views = Defaults(t)
	}
	var sections []Section
	for _, view := range views {
		charts := Charts(t, view, past)
		if len(charts) == 0 {
			continue
		}
		index := slices.IndexFunc(sections, func(s Section) bool { return s.Title == view.Section })
		if index < 0 {
			index, sections = len(sections), append(sections, Section{Title: view.Section})
		}
		sections[index].Charts = append(sections[index].Charts, charts...)
	}
	return sections
}

// drawing is one chart in the making.
type drawing struct {
	*Chart
	table   *Table
	view    *schemas.View
	metrics []string
	samples []*sample
	marks   map[string]float64
	past    Past
	// Lines by name, and variants by their text.
	lineIndex, variants map[string]int
}

// Charts returns the charts of one view. One with nothing measured is left out.
func Charts(t *Table, view schemas.View, past Past) []*Chart {
	metrics := view.Metrics
	if len(metrics) == 0 {
		metrics = []string{view.Metric}
	}
	samples, marks := selectSamples(t, &view, metrics)
	var charts []*Chart
	for _, group := range split(samples, &view) {
		d := drawing{table: t, view: &view, metrics: metrics, samples: group, marks: marks, past: past}
		if d.describe() {
			charts = append(charts, d.draw()...)
		}
	}
	// On a linear axis, a figure a hundred times smaller than another would not show.
	for _, c := range charts {
		if _, span := c.Spans(); span.Wide() && len(c.Parts) == 0 && c.Value.Unit != units.Ratio && view.Kind != schemas.ViewTimeline {
			c.Value.Log = true
		}
	}
	return charts
}

// describe fills in what every kind of chart has, and reports whether there is anything to draw.
func (d *drawing) describe() bool {
	index := slices.IndexFunc(d.samples, func(s *sample) bool { return s.firstValid != nil })
	if index < 0 {
		return false
	}
	first := d.samples[index]
	record := first.firstValid
	d.Chart = &Chart{
		Title: d.view.Title, Caption: d.view.Caption, Metric: d.metrics[0], Params: fixedParams(first, d.view),
		Value: Axis{Unit: record.Unit, Better: record.Better, Log: d.view.LogY}, Frontier: d.view.Frontier,
	}
	if len(d.metrics) == 1 && !strings.Contains(strings.ToLower(d.Title), Metric(record.Metric)) {
		d.Value.Label = Metric(record.Metric)
	}
	if !slices.ContainsFunc(d.samples, func(s *sample) bool { return s.name != first.name }) {
		d.Case = first.name
	}
	d.Subject = Join(d.Case, Telling(d.Params, d.table.Common), Words(record.Detail().Basis))
	for _, reference := range d.table.Manifest.References {
		if slices.Contains(d.metrics, reference.Metric) && reference.Unit == record.Unit {
			label := reference.Label
			if !reference.Comparable {
				label += " (not comparable)"
			}
			d.Guides = append(d.Guides, Guide{label, reference.Value})
		}
	}
	d.addLevel()
	return true
}

// addLevel draws the view's Level at the median of what the targets recorded.
func (d *drawing) addLevel() {
	if d.view.Level == "" {
		return
	}
	var values []float64
	for cell := range d.table.AllCells {
		for _, record := range cell.Records {
			if cell.Metric == d.view.Level && d.Params.Contains(cell.Params) && OutcomeOf(record) == Measured {
				values = append(values, record.Values.Present()...)
			}
		}
	}
	if len(values) > 0 {
		d.Guides = append(d.Guides, Guide{Metric(d.view.Level), summarize(values).Value})
	}
}

// mostPercentileBars is the most percentiles that read better as bars than as a curve.
const mostPercentileBars = 5

func (d *drawing) draw() []*Chart {
	switch kind := d.view.Kind; {
	case kind == schemas.ViewBars, kind == schemas.ViewPercentiles && d.view.Along == "" && len(d.metrics) <= mostPercentileBars:
		return d.bars()
	case kind == schemas.ViewPercentiles && d.view.Along == "":
		d.acrossMetrics()
	case kind == schemas.ViewTimeline, kind == schemas.ViewTrend:
		d.overTime()
	default:
		d.alongParameter()
	}
	if !slices.ContainsFunc(d.Lines, func(line Line) bool { return len(line.Points) > 0 }) {
		return nil
	}
	return []*Chart{d.Chart}
}

// variant spells the sample's values of the view's Series.
func (d *drawing) variant(s *sample) string { return s.spell(d.view.Series) }

func (s *sample) spell(names []string) string {
	var parts []string
	for _, name := range names {
		if p, ok := s.params.Get(name); ok {
			parts = append(parts, spell(p))
		}
	}
	return strings.Join(parts, " ")
}

// spell leaves out the name of a parameter whose value speaks for itself, such as "cached".
func spell(p schemas.Param) string {
	text, isText := p.Value.(string)
	if isText && len(text) > 3 && text[0] > '9' && !slices.Contains([]string{"true", "false", "none", "default"}, text) {
		return text
	}
	return p.Name + "=" + p.Text()
}

// targetName is empty in a run of one target, where it would only repeat.
func (d *drawing) targetName(s *sample) string {
	if len(d.table.Targets) == 1 {
		return ""
	}
	return d.table.Name(d.table.Targets[s.target])
}

// caseName is empty where the chart's subject already gives it.
func (d *drawing) caseName(s *sample) string {
	if d.Case != "" {
		return ""
	}
	return s.name
}

// CompareParams orders the values of one parameter: numbers by size, before
// other values, which keep the order in which they were recorded.
func CompareParams(a, b schemas.Param) int {
	size := func(p schemas.Param) float64 {
		if x, ok := number(p); ok {
			return x
		}
		return math.Inf(1)
	}
	return cmp.Compare(size(a), size(b))
}

// number also reads text, which is how most tools report their parameters.
func number(p schemas.Param) (float64, bool) {
	if text, isText := p.Value.(string); isText {
		x, err := strconv.ParseFloat(text, 64)
		return x, err == nil && stats.IsFinite(x)
	}
	x, ok := p.Value.(float64)
	return x, ok
}

package view

import (
	"cmp"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"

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

// sample is the records of one target, case and parameter set that a view uses.
type sample struct {
	target     int
	name       string
	params     schemas.Params
	metrics    []*schemas.Record // follows the view's metrics; nil where absent
	figures    []Figure
	x          *schemas.Record
	firstValid *schemas.Record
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

func selectSamples(t *Table, view *schemas.View, metrics []string) (samples []*sample, marks map[string]float64) {
	marks = map[string]float64{}
	type key struct {
		target int
		params string
	}
	index := map[key]*sample{}
	selects := caseSelector(view.Cases)
	for _, c := range t.Cases {
		if !selects(c.Name) {
			continue
		}
		clear(index)
		for _, cell := range c.Cells {
			slot := slices.Index(metrics, cell.Metric)
			for target, record := range cell.Records {
				if record != nil && cell.Metric == view.Mark && record.OK() {
					marks[markKey(target, c.Name, cell.Params)] = cell.Figures[target].Value
				}
				if record == nil || slot < 0 && cell.Metric != view.XMetric || !cell.Params.Contains(view.Where) ||
					record.OK() && record.IsTimeline() != (view.Kind == schemas.ViewTimeline) {
					continue
				}
				k := key{target, cell.Params.Key()}
				s := index[k]
				if s == nil {
					s = &sample{target: target, name: c.Name, params: cell.Params, metrics: make([]*schemas.Record, len(metrics))}
					s.figures = slices.Repeat([]Figure{{Outcome: NotRun}}, len(metrics))
					index[k], samples = s, append(samples, s)
				}
				s.add(slot, record, cell.Figures[target], view)
			}
		}
	}
	return samples, marks
}

func (s *sample) add(slot int, record *schemas.Record, figure Figure, view *schemas.View) {
	if record.Metric == view.XMetric {
		s.x = record
	}
	if slot >= 0 {
		s.metrics[slot], s.figures[slot] = record, figure
		if s.firstValid == nil && record.OK() {
			s.firstValid = record
		}
	}
}

func markKey(target int, name string, params schemas.Params) string {
	return string(rune(target)) + name + "\x00" + params.Key()
}

// caseSelector looks names up, since a view may list hundreds, and tries only true patterns in turn.
func caseSelector(patterns []string) func(name string) bool {
	named := make(map[string]bool, len(patterns))
	var wild []string
	for _, pattern := range patterns {
		named[pattern] = true
		if strings.ContainsAny(pattern, "*?") {
			wild = append(wild, pattern)
		}
	}
	return func(name string) bool {
		return len(patterns) == 0 || named[name] || slices.ContainsFunc(wild, func(pattern string) bool { return Matches(pattern, name) })
	}
}

// Matches reports whether a name is the pattern itself, or fits its * and ?.
func Matches(pattern, name string) bool {
	if pattern == name || !strings.ContainsAny(pattern, "*?") {
		return pattern == name
	}
	// Slashes are common in case names, and mean nothing special here.
	matches, _ := path.Match(strings.ReplaceAll(pattern, "/", "\x00"), strings.ReplaceAll(name, "/", "\x00"))
	return matches
}

// split gives each chart its samples. Figures of different units or bases
// never share a chart; a failure joins the first chart of its subject.
func split(samples []*sample, view *schemas.View) [][]*sample {
	type subject struct{ name, params string }
	type scale struct {
		subject
		unit, basis string
	}
	subjects := make([]subject, len(samples))
	first := map[subject]*schemas.Record{}
	for i, s := range samples {
		subjects[i] = subject{params: fixedParams(s, view).Key()}
		if !view.AllCases {
			subjects[i].name = s.name
		}
		if first[subjects[i]] == nil {
			first[subjects[i]] = s.firstValid
		}
	}
	var groups [][]*sample
	index := map[scale]int{}
	for i, s := range samples {
		record := cmp.Or(s.firstValid, first[subjects[i]])
		if record == nil {
			continue
		}
		key := scale{subjects[i], record.Unit, record.Detail().Basis}
		if _, known := index[key]; !known {
			index[key], groups = len(groups), append(groups, nil)
		}
		groups[index[key]] = append(groups[index[key]], s)
	}
	return groups
}

func fixedParams(s *sample, view *schemas.View) schemas.Params {
	if len(s.params) == 0 {
		return nil
	}
	return s.params.Without(slices.Concat([]string{view.Along}, view.Series, view.Across)...)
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
		return x, err == nil && !math.IsNaN(x) && !math.IsInf(x, 0)
	}
	x, ok := p.Value.(float64)
	return x, ok
}

package chart

import (
	"encoding/json" // go-echarts' types rely on this package's omitempty
	"math"
	"slices"
	"strconv"
	"sync"

	"github.com/go-echarts/go-echarts/v2/charts"
	"github.com/go-echarts/go-echarts/v2/opts"

	"benchpub/internal/stats"
	"benchpub/internal/units"
	"benchpub/schemas"
	"benchpub/transform/view"
)

// Spec is what a page's script needs to draw one chart: the ECharts option, and
// what functions would add to it. It never holds code, so users' text stays text.
type Spec struct {
	Option map[string]any `json:"option"`
	// Rows describe the categories of a horizontal chart.
	Rows []specRow `json:"rows,omitempty"`
	// Targets gives each series of a line chart its target, for the page's filter.
	Targets []string `json:"targets,omitempty"`
	Value   Ladder   `json:"value"`
	X       Ladder   `json:"x,omitempty"`
	// Log is the view's own choice for the Value axis; Linear forbids the reader another.
	Log    bool `json:"log,omitempty"`
	Linear bool `json:"linear,omitempty"`
	// Reach holds values that the Value axis must cover, beside those drawn.
	Reach numbers `json:"reach,omitempty"`
	// Case is that of a line chart, and of each row that names no other.
	Case string `json:"case,omitempty"`
}

type specRow struct {
	Heading bool   `json:"heading,omitempty"`
	Target  string `json:"target,omitempty"`
	Case    string `json:"case,omitempty"`
	Color   string `json:"color,omitempty"`
	// Marks are the row's low and high ends, then its goal.
	Marks numbers `json:"marks,omitempty"`
}

// JSON is safe inside a script element.
func (s *Spec) JSON() ([]byte, error) { return json.Marshal(s) }

// numbers keeps five digits, which is more than a pixel shows. NaN becomes null.
type numbers []float64

func (n numbers) MarshalJSON() ([]byte, error) {
	out := append(make([]byte, 0, 8*len(n)+2), '[')
	for i, x := range n {
		if i > 0 {
			out = append(out, ',')
		}
		if !stats.IsFinite(x) {
			out = append(out, "null"...)
		} else {
			out = strconv.AppendFloat(out, x, 'g', 5, 64)
		}
	}
	return append(out, ']'), nil
}

// Ladder lists a unit's scales from the smallest, as pairs of size and suffix,
// so that a script can spell values as package units does.
type Ladder [][2]any

// NewLadder returns the scales of a unit, with sizes in multiples of base.
func NewLadder(unit string, base float64) Ladder {
	var ladder Ladder
	for magnitude := 2e-9; magnitude < 1e13; magnitude *= 1000 {
		if scale := units.ScaleFor(magnitude, unit); len(ladder) == 0 || ladder[len(ladder)-1][1] != scale.Suffix {
			ladder = append(ladder, [2]any{scale.Size / base, scale.Suffix})
		}
	}
	return ladder
}

// blank is copied for each chart, because go-echarts sets its defaults by slow reflection.
var blank = sync.OnceValue(charts.NewLine)

// option has go-echarts assemble the axes and series. Its own renderer is never
// used, since it runs text between __f__ marks as script.
func option(x opts.XAxis, y []opts.YAxis, series charts.MultiSeries) map[string]any {
	chart := *blank()
	chart.XAxisList, chart.YAxisList, chart.MultiSeries = []opts.XAxis{x}, y, series
	option := chart.JSON()
	for _, unused := range []string{"title", "legend", "toolbox", "tooltip", "color"} {
		delete(option, unused)
	}
	return option
}

// NewSpec describes a chart for ECharts. Values are given in the scale that
// suits the largest, so that the axis falls on round numbers of it.
func NewSpec(c *view.Chart, palette Palette) *Spec {
	xSpan, span := c.Spans()
	size := scaleOf(span, c.Value.Unit).Size
	spec := &Spec{Value: NewLadder(c.Value.Unit, size), Log: c.Value.Log, Linear: len(c.Parts) > 0 || span.Least < 0, Case: c.Case}
	spec.Reach = numbers{span.LeastPositive / size, span.Most / size}
	if len(c.Rows) > 0 {
		spec.bars(c, palette, span, size)
		return spec
	}
	xSize := 1.0
	x := opts.XAxis{Type: "category", Name: AxisTitle(c.X), Data: c.X.Categories}
	if c.X.Categories == nil {
		xSize = scaleOf(xSpan, c.X.Unit).Size
		x.Type, x.Data, x.Scale, spec.X = "value", nil, opts.Bool(true), NewLadder(c.X.Unit, xSize)
		if c.X.Log && xSpan.Least > 0 {
			x.Type = "log"
		}
	}
	var series charts.MultiSeries
	for _, line := range c.Lines {
		for _, one := range lineSeries(line, palette[line.Target], xSize, size) {
			series, spec.Targets = append(series, one), append(spec.Targets, line.Target)
		}
	}
	series = appendGuides(series, c, span, size, xSpan.Least/xSize)
	spec.Option = option(x, []opts.YAxis{{Type: "value", Scale: opts.Bool(c.Value.Unit == units.Ratio)}}, series)
	return spec
}

func scaleOf(span view.Span, unit string) units.Scale {
	return units.ScaleFor(max(span.Most, -span.Least), unit)
}

// AxisTitle names an axis and says which way is better.
func AxisTitle(axis view.Axis) string {
	if axis.Better == schemas.Lower || axis.Better == schemas.Higher {
		return view.Join(axis.Label, string(axis.Better)+" is better")
	}
	return axis.Label
}

func (s *Spec) bars(c *view.Chart, palette Palette, span view.Span, size float64) {
	labels, texts := make([]string, len(c.Rows)), make([]string, len(c.Rows))
	parts := make([]numbers, max(len(c.Parts), 1))
	s.Rows = make([]specRow, len(c.Rows))
	for i, row := range c.Rows {
		labels[i], s.Rows[i].Heading = row.Label, row.Heading
		drawn := !row.Heading && row.Outcome == view.Measured
		for part := range parts {
			value := math.NaN()
			if drawn && len(c.Parts) > 0 {
				value = row.Parts[part]
			} else if drawn {
				value = row.Value
			}
			parts[part] = append(parts[part], value/size)
		}
		if !row.Heading {
			texts[i] = RowText(row, c.Value.Unit)
			s.Rows[i].Target, s.Rows[i].Color = row.Target, palette[row.Target].color()
		}
		if row.Case != c.Case {
			s.Rows[i].Case = row.Case
		}
		if drawn {
			s.Rows[i].Marks = numbers{row.Low / size, row.High / size}
		}
		if drawn && row.Goal != nil && within(span, *row.Goal) {
			s.Rows[i].Marks = append(s.Rows[i].Marks, *row.Goal/size)
		}
	}
	var series charts.MultiSeries
	for part, data := range parts {
		bar := charts.SingleSeries{Type: "bar", Data: data}
		if len(c.Parts) > 0 {
			bar.Name, bar.Stack, bar.ItemStyle = c.Parts[part], "parts", &opts.ItemStyle{Opacity: opts.Float(PartOpacity(part, len(parts)))}
		}
		series = append(series, bar)
	}
	s.Option = option(opts.XAxis{Type: "value"}, rowAxes(labels, texts), appendGuides(series, c, span, size, 0))
}

func within(span view.Span, level float64) bool { return level >= span.Least && level <= span.Most }

// RowText is what stands at the end of a bar.
func RowText(row view.Row, unit string) string {
	switch {
	case row.Outcome != view.Measured:
		return row.Outcome.Glyph() + " " + string(row.Outcome)
	case row.Goal != nil:
		return row.Text(unit) + " (goal " + units.Format(*row.Goal, unit) + ")"
	}
	return row.Text(unit)
}

// PartOpacity fades each part of a stacked bar further than the one before.
func PartOpacity(part, parts int) float32 { return 1 - 0.7*float32(part)/float32(max(parts-1, 1)) }

// rowAxes puts each row's name on the left and its value on the right.
func rowAxes(labels, texts []string) []opts.YAxis {
	return []opts.YAxis{
		{Type: "category", Inverse: opts.Bool(true), Data: labels},
		{Type: "category", Inverse: opts.Bool(true), Data: texts, Position: "right"},
	}
}

func lineSeries(line view.Line, look Look, xSize, ySize float64) charts.MultiSeries {
	var on, off, marks []opts.LineData
	for _, point := range line.Points {
		data := opts.LineData{Name: point.Label, Value: numbers{point.X / xSize, point.Y / ySize}}
		if point.Off {
			off = append(off, data)
		} else {
			on = append(on, data)
		}
		if point.Mark != "" {
			marks = append(marks, opts.LineData{Name: point.Mark, Value: data.Value})
		}
	}
	symbol, color := look.path(), look.color()
	series := charts.MultiSeries{{
		Type: "line", Name: line.Name, Data: on, Symbol: symbol, SymbolSize: 8, ShowSymbol: opts.Bool(!line.Dense || len(on) == 1),
		ItemStyle: &opts.ItemStyle{Color: color}, LineStyle: &opts.LineStyle{Width: 2, Type: Dash(line.Variant)},
	}}
	if len(off) > 0 {
		series = append(series, charts.SingleSeries{
			Type: "scatter", Name: line.Name, Data: off, Symbol: symbol, SymbolSize: 7,
			ItemStyle: &opts.ItemStyle{Color: "transparent", BorderColor: color, BorderWidth: 1.2},
		})
	}
	if len(marks) > 0 {
		series = append(series, charts.SingleSeries{
			Type: "scatter", Name: line.Name, Data: marks, SymbolSize: 17,
			Label:     &opts.Label{Show: opts.Bool(true), Position: "top", Formatter: "{b}"},
			ItemStyle: &opts.ItemStyle{Color: "transparent", BorderColor: color, BorderWidth: 1.5},
		})
	}
	return series
}

// Dash returns the SVG dash pattern of a line's variant; the first has none.
func Dash(variant int) string { return dashes[variant%len(dashes)] }

// appendGuides adds a series of unseen points, which stretch the axis to the
// guides within reach, and carry their lines.
func appendGuides(series charts.MultiSeries, c *view.Chart, span view.Span, size, x float64) charts.MultiSeries {
	guides := slices.DeleteFunc(slices.Clone(c.Guides), func(guide view.Guide) bool { return !within(span, guide.Value) })
	if len(guides) == 0 {
		return series
	}
	var points []numbers
	lines := &opts.MarkLines{MarkLineStyle: opts.MarkLineStyle{Symbol: []string{"none", "none"}}}
	for _, guide := range guides {
		level := guide.Value / size
		if len(c.Rows) > 0 {
			points, lines.Data = append(points, numbers{level, 0}), append(lines.Data, opts.MarkLineNameXAxisItem{XAxis: level})
		} else {
			points, lines.Data = append(points, numbers{x, level}), append(lines.Data, opts.MarkLineNameYAxisItem{YAxis: level})
		}
	}
	return append(series, charts.SingleSeries{Type: "scatter", Id: "guides", Data: points, Symbol: "none", MarkLines: lines})
}

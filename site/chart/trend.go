package chart

import (
	"math"
	"slices"
	"strings"

	"github.com/go-echarts/go-echarts/v2/charts"
	"github.com/go-echarts/go-echarts/v2/opts"

	"benchpub/internal/units"
	"benchpub/schemas"
	"benchpub/transform/trend"
	"benchpub/transform/view"
)

// fewRuns is the most that get a symbol each.
const fewRuns = 80

// NewTrendSpec plots a series with its bands and change points. Positions
// gives each run of the history its place on the x axis.
func NewTrendSpec(s *trend.Series, positions []int, look Look) *Spec {
	var span view.Span
	span.Add(s.Values...)
	size := scaleOf(span, s.Unit).Size
	first := positions[s.Runs[0]]
	at := func(point int) int { return positions[s.Runs[point]] - first }
	values := slices.Repeat(numbers{math.NaN()}, at(len(s.Values)-1)+1)
	for i, value := range s.Values {
		values[at(i)] = value / size
	}
	spec := &Spec{Value: NewLadder(s.Unit, size), Log: span.Wide(), Linear: span.Least <= 0, First: first}
	for _, stretch := range s.Stretches {
		spec.Bands = append(spec.Bands, []any{at(stretch.From), at(stretch.To - 1), numbers{stretch.Low / size, stretch.High / size, stretch.Level / size}})
	}
	marks := &opts.MarkLines{MarkLineStyle: opts.MarkLineStyle{Symbol: []string{"none", "none"}}}
	for i, change := range s.Changes {
		color, text := "var(--good)", "✓"
		if change.Verdict == schemas.CellRegressed {
			color, text = "var(--bad)", "✕"
		}
		if change.DeltaPct != nil && *change.DeltaPct < 1000 {
			text += " " + units.FormatChange(*change.DeltaPct)
		}
		marks.Data = append(marks.Data, map[string]any{
			"xAxis": at(s.Stretches[i+1].From), "lineStyle": opts.LineStyle{Color: color}, "label": opts.Label{Formatter: text, Color: color},
		})
	}
	if len(marks.Data) == 0 {
		marks = nil // ECharts draws nothing at all for marks without data
	}
	spec.Option = option(opts.XAxis{Type: "category"}, []opts.YAxis{{Type: "value", Scale: opts.Bool(true)}}, charts.MultiSeries{{
		Type: "line", Data: values, ConnectNulls: opts.Bool(true), Symbol: look.path(), SymbolSize: 6, ShowSymbol: opts.Bool(len(s.Values) <= fewRuns),
		ItemStyle: &opts.ItemStyle{Color: look.color()}, LineStyle: &opts.LineStyle{Width: 1.25}, MarkLines: marks,
	}})
	return spec
}

// path spells the look's symbol for ECharts.
func (l Look) path() string { return "path://M" + strings.ReplaceAll(l.symbol(), " ", "L") + "Z" }

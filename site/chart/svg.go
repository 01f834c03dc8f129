package chart

import (
	"encoding/xml"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"benchpub/internal/phrase"
	"benchpub/internal/units"
	"benchpub/transform/view"
)

// The measures of an SVG chart, in pixels.
const (
	svgWidth  = 760
	svgMargin = 18
	svgRow    = 24
	svgPlot   = 240
)

const svgStyle = `text{font:12px system-ui,-apple-system,Segoe UI,Roboto,sans-serif;fill:#171a21;dominant-baseline:middle}` +
	`.title{font-size:15px}.title,.heading{font-weight:600}.muted{fill:#5b6372}.end{text-anchor:end}.middle{text-anchor:middle}` +
	`.card{fill:#fff;stroke:#e3e5e9}.grid{stroke:#e3e5e9}.ink{stroke:#171a21}.guide{stroke:#7a8291;stroke-dasharray:4 3}` +
	`@media(prefers-color-scheme:dark){text{fill:#e9ebef}.muted{fill:#9ea6b5}.card{fill:#191c22;stroke:#2c313a}.grid{stroke:#2c313a}.ink{stroke:#e9ebef}}`

// EscapeXML keeps text as text in an element or an attribute.
func EscapeXML(text string) string {
	var out strings.Builder
	_ = xml.EscapeText(&out, []byte(text))
	return out.String()
}

// TextWidth estimates, with no font at hand, the most that a text takes at 12 pixels.
func TextWidth(text string) int { return utf8.RuneCountInString(text) * 7 }

// shorten fits a text into a width in pixels.
func shorten(text string, width int) string { return phrase.Shorten(text, width/TextWidth("x")) }

// canvas is an SVG file being drawn from the top down.
type canvas struct {
	strings.Builder
	y float64
}

func (c *canvas) text(x, y float64, class, text string) {
	fmt.Fprintf(c, `<text x="%.1f" y="%.1f" class="%s">%s</text>`, x, y, class, EscapeXML(text))
}

func (c *canvas) line(x1, y1, x2, y2 float64, class string) {
	fmt.Fprintf(c, `<path d="M%.1f %.1fL%.1f %.1f" class="%s"/>`, x1, y1, x2, y2, class)
}

func (c *canvas) box(x, y, width, height float64, color string, opacity float32) {
	fmt.Fprintf(c, `<rect x="%.1f" y="%.1f" width="%.1f" height="%.1f" fill="%s" opacity="%.2f"/>`,
		min(x, x+width), y, math.Abs(width), height, color, opacity)
}

func (c *canvas) symbol(x, y float64, look Look, hollow bool) {
	paint := `fill="` + look.color() + `"`
	if hollow {
		paint = `fill="none" stroke-width="14" stroke="` + look.color() + `"`
	}
	fmt.Fprintf(c, `<polygon transform="translate(%.1f %.1f)scale(.08)" points="%s" %s/>`, x-4, y-4, look.symbol(), paint)
}

func (c *canvas) stroke(path string, line *view.Line, look Look) {
	fmt.Fprintf(c, `<path d="M%s" fill="none" stroke="%s" stroke-width="2" stroke-dasharray="%s"/>`, path, look.color(), Dash(line.Variant))
}

// paragraph adds text across the chart, on as many lines as it needs: any word of it may be what tells two charts apart.
func (c *canvas) paragraph(class, text string) {
	const mostLines = 4
	var lines []string
	for word := range strings.FieldsSeq(text) {
		last := len(lines) - 1
		if last >= 0 && (len(lines) == mostLines || TextWidth(lines[last]+" "+word) <= svgWidth) {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	for _, line := range lines {
		c.text(svgMargin, c.y+9, class, shorten(line, svgWidth))
		c.y += 20
	}
}

// legend lays out labels in as many lines as they need, calling mark at the left of each.
func (c *canvas) legend(labels []string, mark func(i int, x, y float64)) {
	x := float64(svgMargin)
	for i, label := range labels {
		label = shorten(label, svgWidth/2)
		width := float64(TextWidth(label) + 38)
		if x+width > svgWidth {
			x, c.y = svgMargin, c.y+18
		}
		mark(i, x, c.y+10)
		c.text(x+28, c.y+10, "", label)
		x += width
	}
	if len(labels) > 0 {
		c.y += 22
	}
}

// SVG draws a chart as a file of its own, in light and dark.
func SVG(chart *view.Chart, palette Palette) []byte {
	c := &canvas{y: svgMargin - 2}
	c.paragraph("title", chart.Title)
	subject := view.Join(chart.Subject, AxisTitle(chart.Value))
	if _, span := chart.Spans(); logarithmic(chart.Value, span) {
		subject = view.Join(subject, "log scale")
	}
	c.paragraph("muted", subject)
	if len(chart.Rows) > 0 {
		c.bars(chart, palette)
	} else {
		c.lines(chart, palette)
	}
	for _, note := range Notes(chart) {
		c.paragraph("muted", note)
	}
	height := int(c.y) + svgMargin/2
	return fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="%[2]d" viewBox="0 0 %[1]d %[2]d" role="img"><title>%[3]s</title>`+
		`<style>%[4]s</style><rect class="card" x=".5" y=".5" width="%[5]d" height="%[6]d" rx="10"/>%[7]s</svg>`+"\n",
		svgWidth, height, EscapeXML(view.Join(chart.Title, chart.Subject)), svgStyle, svgWidth-1, height-1, c.String())
}

func (c *canvas) bars(chart *view.Chart, palette Palette) {
	c.legend(chart.Parts, func(i int, x, y float64) { c.box(x+12, y-5, 10, 10, "#7a8291", PartOpacity(i, len(chart.Parts))) })
	names, values := 0, 0
	for _, row := range chart.Rows {
		if !row.Heading {
			names, values = max(names, TextWidth(row.Label)), max(values, TextWidth(RowText(row, chart.Value.Unit)))
		}
	}
	names = min(names, svgWidth*2/5)
	_, span := chart.Spans()
	x := newScale(span, chart.Value, true, float64(svgMargin+names+10), float64(svgWidth-svgMargin-min(values, svgWidth/3)-10))
	top := c.y + 4
	bottom := top + float64(svgRow*len(chart.Rows))
	for _, tick := range x.ticks {
		c.line(x.at(tick), top, x.at(tick), bottom, "grid")
		c.text(x.at(tick), bottom+12, "muted middle", tickText(tick, chart.Value.Unit))
	}
	for i, row := range chart.Rows {
		y := top + svgRow*(float64(i)+0.5)
		if row.Heading {
			c.text(svgMargin, y+3, "heading", shorten(row.Label, svgWidth-2*svgMargin))
			continue
		}
		c.text(x.from-10, y, "end", shorten(row.Label, names))
		c.text(x.to+10, y, "", RowText(row, chart.Value.Unit))
		if row.Outcome == view.Measured {
			c.bar(row, x, y, palette[row.Target], span)
		}
	}
	for _, guide := range chart.Guides {
		if within(span, guide.Value) {
			c.line(x.at(guide.Value), top, x.at(guide.Value), bottom, "guide")
		}
	}
	c.y = bottom + 26
}

func (c *canvas) bar(row view.Row, x scale, y float64, look Look, span view.Span) {
	parts, start := row.Parts, 0.0
	if parts == nil {
		parts = []float64{row.Value}
	}
	for i, part := range parts {
		c.box(x.at(start), y-7, x.at(start+part)-x.at(start), 14, look.color(), PartOpacity(i, len(parts)))
		start += part
	}
	if row.High > row.Low {
		c.line(x.at(row.Low), y, x.at(row.High), y, "ink")
	}
	if row.Goal != nil && within(span, *row.Goal) {
		c.line(x.at(*row.Goal), y-10, x.at(*row.Goal), y+10, "ink")
	}
}

func (c *canvas) lines(chart *view.Chart, palette Palette) {
	var names []string
	var positions []float64
	for _, line := range chart.Lines {
		names = append(names, line.Name)
		for _, point := range line.Points {
			positions = append(positions, point.X)
		}
	}
	c.legend(names, func(i int, x, y float64) {
		line := &chart.Lines[i]
		c.stroke(fmt.Sprintf("%.1f %.1fh22", x, y), line, palette[line.Target])
		c.symbol(x+11, y, palette[line.Target], false)
	})
	xSpan, span := chart.Spans()
	top := c.y + 20
	y, labels := newScale(span, chart.Value, chart.Value.Unit != units.Ratio, top+svgPlot, top), 0
	for _, tick := range y.ticks {
		labels = max(labels, TextWidth(tickText(tick, chart.Value.Unit)))
	}
	x := newScale(xSpan, chart.X, false, float64(svgMargin+min(labels, svgWidth/3)+14), svgWidth-svgMargin-24)
	slices.Sort(positions)
	if chart.X.Better == "" && len(slices.Compact(slices.Clone(positions))) <= 12 {
		x.ticks = slices.Compact(positions)
		x.least, x.most = xSpan.Least, xSpan.Most
	}
	for _, tick := range y.ticks {
		c.line(x.from-8, y.at(tick), x.to+8, y.at(tick), "grid")
		c.text(x.from-14, y.at(tick), "muted end", tickText(tick, chart.Value.Unit))
	}
	free := 0.0
	for _, tick := range x.ticks {
		text := tickText(tick, chart.X.Unit)
		if chart.X.Categories != nil {
			text = chart.X.Categories[min(int(tick), len(chart.X.Categories)-1)]
		}
		if half := float64(TextWidth(text)) / 2; x.at(tick)-half >= free {
			c.text(x.at(tick), y.from+14, "muted middle", text)
			free = x.at(tick) + half + 4
		}
	}
	c.text((x.from+x.to)/2, y.from+34, "muted middle", AxisTitle(chart.X))
	for _, guide := range chart.Guides {
		if within(span, guide.Value) {
			c.line(x.from-8, y.at(guide.Value), x.to+8, y.at(guide.Value), "guide")
		}
	}
	for i := range chart.Lines {
		c.curve(&chart.Lines[i], x, y, palette[chart.Lines[i].Target])
	}
	c.y = y.from + 48
}

func (c *canvas) curve(line *view.Line, x, y scale, look Look) {
	var path []string
	for _, point := range line.Points {
		px, py := x.at(point.X), y.at(point.Y)
		if !point.Off {
			path = append(path, fmt.Sprintf("%.1f %.1f", px, py))
		}
		if !line.Dense || len(line.Points) == 1 {
			c.symbol(px, py, look, point.Off)
		}
		if point.Mark != "" {
			fmt.Fprintf(c, `<circle cx="%.1f" cy="%.1f" r="8.5" fill="none" stroke="%s" stroke-width="1.5"/>`, px, py, look.color())
			c.text(px, py-18, "middle", point.Mark)
		}
	}
	if len(path) > 1 {
		c.stroke(strings.Join(path, " "), line, look)
	}
}

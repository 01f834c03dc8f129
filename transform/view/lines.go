package view

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"benchpub/internal/central"
	"benchpub/schemas"
)

// line returns the chart's line for a sample's metric, adding it if it is new.
func (d *drawing) line(s *sample, metric string) *Line {
	if len(d.metrics) == 1 {
		metric = ""
	}
	target, variant := d.table.Targets[s.target], Join(d.caseName(s), d.variant(s), Metric(metric))
	name := cmp.Or(Join(d.targetName(s), variant), target)
	if index, known := d.lineIndex[name]; known {
		return &d.Lines[index]
	}
	if d.lineIndex == nil {
		d.lineIndex, d.variants = map[string]int{}, map[string]int{}
	}
	if _, known := d.variants[variant]; !known {
		d.variants[variant] = len(d.variants)
	}
	d.lineIndex[name] = len(d.Lines)
	d.Lines = append(d.Lines, Line{Name: name, Target: target, Variant: d.variants[variant]})
	return &d.Lines[len(d.Lines)-1]
}

// alongParameter draws curves over the parameter Along, or over XMetric in the order of Along.
func (d *drawing) alongParameter() {
	along := func(s *sample) schemas.Param { p, _ := s.params.Get(d.view.Along); return p }
	slices.SortStableFunc(d.samples, func(a, b *sample) int { return cmp.Or(a.target-b.target, CompareParams(along(a), along(b))) })
	d.X = Axis{Label: Words(d.view.Along), Unit: "count", Log: d.view.LogX}
	isText := func(s *sample) bool {
		_, isNumber := number(along(s))
		return !isNumber && along(s).Name != ""
	}
	if d.view.XMetric == "" && slices.ContainsFunc(d.samples, isText) {
		d.X.Categories, d.X.Log = []string{}, false
	}
	for _, s := range d.samples {
		for i, record := range s.metrics {
			if record != nil && (d.view.XMetric != "" || along(s).Name != "") {
				d.addPoint(s, i, along(s))
			}
		}
	}
	d.dropUnsupported()
	for i := range d.Lines {
		line := &d.Lines[i]
		if d.view.Frontier {
			keepFrontier(line.Points, d.X.Better, d.Value.Better)
		} else if d.view.XMetric == "" {
			slices.SortStableFunc(line.Points, func(a, b Point) int { return cmp.Compare(a.X, b.X) })
		}
		if d.view.MinX != 0 {
			line.Points = slices.DeleteFunc(line.Points, func(p Point) bool { return p.X < d.view.MinX })
		}
	}
}

// dropUnsupported takes each line that a target cannot draw at all out of the legend, and says so once.
func (d *drawing) dropUnsupported() {
	d.Lines = slices.DeleteFunc(d.Lines, func(line Line) bool {
		suffix := ": " + string(Unsupported)
		own := func(gap string) bool {
			return strings.HasPrefix(gap, line.Name+" · ") && strings.HasSuffix(gap, suffix)
		}
		if len(line.Points) > 0 || !slices.ContainsFunc(d.Gaps, own) {
			return false
		}
		d.Gaps = append(slices.DeleteFunc(d.Gaps, own), line.Name+suffix)
		return true
	})
}

func (d *drawing) addPoint(s *sample, metric int, along schemas.Param) {
	record, line := s.metrics[metric], d.line(s, d.metrics[metric])
	var point Point
	if along.Name != "" {
		point.Label = Join(s.spell(d.view.Across), along.Name+"="+along.Text())
	}
	y, outcome := plotted(record)
	point.Y = y
	if d.view.XMetric == "" {
		point.X = d.position(along)
	} else {
		x, xOutcome := plotted(s.x)
		point.X, outcome = x, cmp.Or(outcome, xOutcome)
		if xOutcome == Measured {
			d.X.Label, d.X.Unit, d.X.Better = Metric(s.x.Metric), s.x.Unit, s.x.Better
		}
	}
	if outcome != Measured {
		d.Gaps = append(d.Gaps, Join(line.Name, point.Label)+": "+string(outcome))
		point.Off, point.Label = true, Join(point.Label, string(outcome))
	}
	if math.IsNaN(point.X + point.Y) {
		return
	}
	if at, marked := d.marks[markKey(s.target, s.name, s.params.Without(d.view.Along))]; marked && along.Value == any(at) {
		point.Mark = Metric(d.view.Mark)
	}
	d.addGoal(record)
	line.Points = append(line.Points, point)
}

// plotted returns a record's value, or NaN. An invalid one is still shown, off its line.
func plotted(record *schemas.Record) (float64, Outcome) {
	outcome := OutcomeOf(record)
	if outcome != Measured && outcome != Invalid || len(record.Values.Present()) == 0 {
		return math.NaN(), outcome
	}
	return central.Value(record), outcome
}

func (d *drawing) addGoal(record *schemas.Record) {
	if goal := record.Detail().Goal; goal != nil && !slices.Contains(d.Guides, Guide{"goal", *goal}) {
		d.Guides = append(d.Guides, Guide{"goal", *goal})
	}
}

func (d *drawing) position(along schemas.Param) float64 {
	if d.X.Categories == nil {
		x, _ := number(along)
		return x
	}
	if !slices.Contains(d.X.Categories, along.Text()) {
		d.X.Categories = append(d.X.Categories, along.Text())
	}
	return float64(slices.Index(d.X.Categories, along.Text()))
}

// keepFrontier orders the points along x, and takes off the line each that
// another matches or beats on both axes.
func keepFrontier(points []Point, xBetter, yBetter schemas.Direction) {
	gain := func(value float64, better schemas.Direction) float64 {
		if better == schemas.Lower {
			return -value
		}
		return value
	}
	slices.SortStableFunc(points, func(a, b Point) int {
		return cmp.Or(cmp.Compare(gain(b.X, xBetter), gain(a.X, xBetter)), cmp.Compare(gain(b.Y, yBetter), gain(a.Y, yBetter)))
	})
	best := math.Inf(-1)
	for i := range points {
		if y := gain(points[i].Y, yBetter); !points[i].Off && y > best {
			best = y
		} else {
			points[i].Off = true
		}
	}
}

// acrossMetrics draws many percentiles as one curve per target.
func (d *drawing) acrossMetrics() {
	for _, metric := range d.metrics {
		_, percentile, _ := splitPercentile(metric)
		d.X.Categories = append(d.X.Categories, cmp.Or(percentile, Metric(metric)))
	}
	d.X.Label = "percentile"
	for _, s := range d.samples {
		line := d.line(s, "")
		for i, figure := range s.figures {
			if figure.Outcome == Measured {
				line.Points = append(line.Points, Point{X: float64(i), Y: figure.Value})
			}
		}
		if len(line.Points) == 0 {
			d.Gaps = append(d.Gaps, line.Name+": "+string(s.figures[0].Outcome))
		}
	}
}

// overTime draws a timeline's readings, or a series' runs up to this one.
func (d *drawing) overTime() {
	d.X = Axis{Label: "time", Unit: "s"}
	if d.view.Kind == schemas.ViewTrend {
		d.X = Axis{Label: "runs before this one", Unit: "count"}
	}
	for _, s := range d.samples {
		for i, record := range s.metrics {
			if record == nil || !record.OK() {
				continue
			}
			points := d.readings(record)
			line := d.line(s, d.metrics[i])
			line.Points, line.Dense = append(line.Points, points...), true
		}
	}
}

func (d *drawing) readings(record *schemas.Record) []Point {
	values, at := []float64(record.Values), record.Detail().At
	if d.view.Kind == schemas.ViewTrend {
		if d.past == nil {
			return nil
		}
		values, at = d.past(record), nil
		for i := range values {
			at = append(at, float64(i+1-len(values)))
		}
	}
	var points []Point
	for i, y := range values {
		if !math.IsNaN(at[i] + y) {
			points = append(points, Point{X: at[i], Y: y})
		}
	}
	return thin(points)
}

// mostReadings is about as many points as a chart has pixels across.
const mostReadings = 800

// thin shortens a long line to the lowest and highest point of each stretch, so that no peak is lost.
func thin(points []Point) []Point {
	if len(points) <= mostReadings {
		return points
	}
	byY := func(a, b Point) int { return cmp.Compare(a.Y, b.Y) }
	var kept []Point
	for stretch := range slices.Chunk(points, 2*len(points)/mostReadings+1) {
		first, second := slices.MinFunc(stretch, byY), slices.MaxFunc(stretch, byY)
		if second.X < first.X {
			first, second = second, first
		}
		kept = append(kept, first, second)
	}
	return kept
}

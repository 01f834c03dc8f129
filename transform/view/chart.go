// Package view turns a run's records into the data of its charts and tables,
// as its views describe. It draws nothing.
package view

import "benchpub/schemas"

// Section is the charts under one heading.
type Section struct {
	Title  string
	Charts []*Chart
}

// Chart is horizontal bars when it has Rows, else Lines over X.
type Chart struct {
	Title, Caption string
	// Subject tells the chart from the others of its view: its case and Params.
	Subject string
	// Case starts Subject. It is empty where the chart holds several.
	Case   string
	Metric string
	// Params are those that all of the chart's records share.
	Params schemas.Params
	// Value is the axis of the measurements: along the bars, or upwards.
	Value Axis
	Rows  []Row
	// Reach is the range of all the charts that one long list of bars is split over, so that they share an axis.
	Reach Span
	// Parts names the segments of stacked bars.
	Parts []string
	X     Axis
	Lines []Line
	// Guides mark levels on the Value axis.
	Guides []Guide
	// Frontier marks a chart of what each target can reach, which is its suite's chief one.
	Frontier bool
	// Gaps say which points are absent from Lines, and why.
	Gaps []string
}

// Axis describes one dimension of a chart.
type Axis struct {
	Label, Unit string
	Better      schemas.Direction
	Log         bool
	// Categories names the positions 0, 1, … of an axis that is not numeric.
	Categories []string
}

// Row is one bar, or the heading of the bars below it.
type Row struct {
	Label   string
	Heading bool
	Target  string
	Case    string
	Figure
	// Parts add up to the figure's value in a stacked bar.
	Parts []float64
	Goal  *float64
}

// Line is one target's points, in the order that joins them.
type Line struct {
	Name, Target string
	// Variant numbers the lines of one target, alike across targets.
	Variant int
	Points  []Point
	// Dense marks a line of too many readings to show each as a symbol.
	Dense bool
}

// Point is one measurement of a line.
type Point struct {
	X, Y float64
	// Label gives the parameter's value where no axis does.
	Label string
	// Mark names what is special about the point, such as "knee".
	Mark string
	// Off keeps the point off its line: it is invalid, or behind the frontier.
	Off bool
}

// Guide is a level to read the measurements against: a goal or a published figure.
type Guide struct {
	Label string
	Value float64
}

// Span is the range of some numbers.
type Span struct {
	Least, Most float64
	// LeastPositive is where a logarithmic axis must start; zero when none is positive.
	LeastPositive float64
	filled        bool
}

// Add widens the span to hold the values.
func (s *Span) Add(values ...float64) {
	for _, x := range values {
		if !s.filled {
			s.Least, s.Most, s.filled = x, x, true
		}
		s.Least, s.Most = min(s.Least, x), max(s.Most, x)
		if x > 0 && (s.LeastPositive == 0 || x < s.LeastPositive) {
			s.LeastPositive = x
		}
	}
}

// guideReach is how many times beyond the measurements a guide or goal may
// stretch an axis. One further away would flatten them, and is only listed.
const guideReach = 4

// Spans returns the ranges that the chart's axes must cover.
func (c *Chart) Spans() (x, value Span) {
	value = c.Reach
	var levels []float64
	for i := range c.Rows {
		if row := &c.Rows[i]; row.Outcome == Measured && !row.Heading {
			value.Add(row.Value, row.Low, row.High)
			if row.Goal != nil {
				levels = append(levels, *row.Goal)
			}
		}
	}
	for _, line := range c.Lines {
		for _, point := range line.Points {
			x.Add(point.X)
			value.Add(point.Y)
		}
	}
	for _, guide := range c.Guides {
		levels = append(levels, guide.Value)
	}
	measured := value
	for _, level := range levels {
		if level <= measured.Most*guideReach && level >= measured.Least/guideReach {
			value.Add(level)
		}
	}
	return x, value
}

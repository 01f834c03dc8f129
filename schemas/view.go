package schemas

import "slices"

// ViewKind is the shape of a chart.
type ViewKind string

// The view kinds.
const (
	// ViewBars draws Metric as one bar per target; with Metrics, as stacked parts.
	ViewBars ViewKind = "bars"
	// ViewCurve draws Metric against the parameter Along.
	ViewCurve ViewKind = "curve"
	// ViewScatter draws Metric against XMetric, the points joined in the order of Along.
	ViewScatter ViewKind = "scatter"
	// ViewPercentiles draws Metrics side by side for each target.
	ViewPercentiles ViewKind = "percentiles"
	// ViewTimeline draws the timeline Metric.
	ViewTimeline ViewKind = "timeline"
	// ViewTrend draws Metric across the stored history.
	ViewTrend ViewKind = "trend"
)

// Enum lists the valid values.
func (ViewKind) Enum() []string {
	return []string{"bars", "curve", "scatter", "percentiles", "timeline", "trend"}
}

// View describes charts as data. It selects records by Cases, Where and its
// metrics, and gives one chart for each case and each combination of the
// parameters that it does not use as Along or Series.
type View struct {
	Kind  ViewKind `json:"kind"`
	Title string   `json:"title"`
	// Section groups views under one heading.
	Section string `json:"section,omitempty"`
	Caption string `json:"caption,omitempty"`
	// Cases are names or patterns with * and ?; none means all.
	Cases []string `json:"cases,omitempty"`
	// Where fixes parameters.
	Where   Params   `json:"where,omitzero"`
	Metric  string   `json:"metric,omitempty"`
	Metrics []string `json:"metrics,omitempty"`
	XMetric string   `json:"x_metric,omitempty"`
	// Along is the parameter on a curve's x axis, along a scatter's line, or that groups bars.
	Along string `json:"along,omitempty"`
	// Series are parameters that split a target into several lines or bars of one chart.
	Series []string `json:"series,omitempty"`
	// Across are parameters whose points share a line, such as the settings behind a frontier.
	Across []string `json:"across,omitempty"`
	// AllCases puts the selected cases in one chart.
	AllCases bool `json:"all_cases,omitzero"`
	LogX     bool `json:"log_x,omitzero"`
	LogY     bool `json:"log_y,omitzero"`
	// MinX zooms in on the upper end of the x axis.
	MinX float64 `json:"min_x,omitzero"`
	// Frontier joins only the points of a scatter that no other beats on both metrics.
	Frontier bool `json:"frontier,omitzero"`
	// Mark names a metric, recorded without the parameter Along, whose value is
	// the point on Along to highlight, such as a knee.
	Mark string `json:"mark,omitempty"`
	// Level names a metric, recorded with only parameters that a chart fixes, that is drawn as a reference line.
	Level string `json:"level,omitempty"`
}

// Section puts views under one heading, and gives the cases to those that name none.
func Section(title string, cases []string, views ...View) []View {
	for i := range views {
		views[i].Section = title
		if views[i].Cases == nil {
			views[i].Cases = cases
		}
	}
	return views
}

// Leaderboard says how a run's targets are ranked.
type Leaderboard struct {
	// Metrics are ranked over every case that has one; none means all that gate.
	Metrics []string `json:"metrics,omitempty"`
	// Cases, if any are named, and Where, which fixes parameters, narrow what is ranked.
	Cases []string `json:"cases,omitempty"`
	Where Params   `json:"where,omitzero"`
	// Tabs is the parameter that gets a ranking for each value, such as a scale.
	Tabs string `json:"tabs,omitempty"`
	// Toggle is a second such parameter, such as cold or warm. Records without it count under every value.
	Toggle string `json:"toggle,omitempty"`
	// Opening holds the values of Tabs and Toggle that a page opens on; by default, the last of each.
	Opening Params `json:"opening,omitzero"`
	// Memory is the metric shown beside the ranking.
	Memory string `json:"memory,omitempty"`
}

// Selects reports whether a case with those parameters is within Cases and Where.
func (l *Leaderboard) Selects(name string, params Params) bool {
	return (len(l.Cases) == 0 || slices.Contains(l.Cases, name)) && params.Contains(l.Where)
}

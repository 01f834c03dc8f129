package page

import (
	"math"
	"slices"
	"strconv"
	"time"

	"benchpub/internal/phrase"
	"benchpub/internal/stats"
	"benchpub/internal/units"
	"benchpub/schemas"
	"benchpub/site/display"
	"benchpub/site/slug"
	"benchpub/site/wording"
	"benchpub/transform/history"
	"benchpub/transform/status"
	"benchpub/transform/trend"
	"benchpub/transform/view"
)

// Change is a change point, with the page of its series.
type Change struct {
	schemas.Change
	Path string `json:"path"`
	// Detail tells the series from the others of its case.
	Detail string `json:"detail"`
}

// Outlook is what the first page and the feeds take from a history. Builds keep it.
type Outlook struct {
	// Changes are the latest, newest first. Open are the worst of the OpenCount regressions that still stand.
	Changes   []Change `json:"changes"`
	Open      []Change `json:"open"`
	OpenCount int      `json:"open_count"`
	// Drawn says that some series is long enough for a chart.
	Drawn bool `json:"drawn"`
	// Searched says that some series is long enough to show a change.
	Searched bool `json:"searched"`
	// Overall says what the chart of the whole project is of, and is empty without one.
	Overall string `json:"overall"`
}

// Trends renders a searched history.
type Trends struct {
	*trend.Trends
	renderer *Renderer
	open     []status.Regression
	overall  status.Overall
	// Whether series differ in these, so that their names must say.
	manyTargets, manySuites bool
}

// Trends prepares the pages of a history.
func (r *Renderer) Trends(trends *trend.Trends) *Trends {
	t := &Trends{Trends: trends, renderer: r, open: status.Open(trends.Series), overall: status.NewOverall(trends.Series, len(trends.Runs))}
	targets := map[string]string{}
	for _, s := range t.Series {
		if first, known := targets[s.Suite]; !known && !s.Ended {
			targets[s.Suite] = s.Target
		} else if !s.Ended {
			t.manyTargets = t.manyTargets || first != s.Target
		}
		t.manySuites = t.manySuites || s.Suite != t.Series[0].Suite
	}
	return t
}

// seriesPath is the page of all series of one case of one job.
func seriesPath(id *schemas.SeriesID) string {
	return "trends/" + slug.Hashed(id.Case, id.Suite+"\x00"+id.Key+"\x00"+id.Platform+"\x00"+id.Case) + ".html"
}

// variant tells a series from the others of its case and metric.
func (t *Trends) variant(id *schemas.SeriesID) string {
	text := view.Join(id.Params.String(), id.Key)
	if t.manyTargets {
		text = view.Join(text, id.Target)
	}
	if t.manySuites {
		text = view.Join(text, id.Suite)
	}
	if len(t.Report.Platforms) > 1 {
		text = view.Join(text, id.Platform)
	}
	return text
}

func (t *Trends) detail(id *schemas.SeriesID) string {
	return view.Join(view.Metric(id.Metric), t.variant(id))
}

func (t *Trends) listed(changes []schemas.Change) []Change {
	listed := make([]Change, len(changes))
	for i, change := range changes {
		listed[i] = Change{change, seriesPath(&change.SeriesID), t.detail(&change.SeriesID)}
	}
	return listed
}

func (t *Trends) worstOpen(most int) []Change {
	var changes []schemas.Change
	for _, regression := range t.open[:min(len(t.open), most)] {
		changes = append(changes, regression.Change)
	}
	return t.listed(changes)
}

// hasOverall reports whether the chart of the whole project would show more than the noise between a few runs.
func (t *Trends) hasOverall() bool { return len(t.overall.Values) >= 5 }

// Outlook sums the history up.
func (t *Trends) Outlook() Outlook {
	const recentChanges, worstOpen, enoughRuns = 200, 10, 10
	changes := t.Report.Changes
	outlook := Outlook{Changes: t.listed(changes[:min(len(changes), recentChanges)]), Open: t.worstOpen(worstOpen), OpenCount: len(t.open)}
	outlook.Searched = len(changes) > 0 || slices.ContainsFunc(t.Series, func(s *trend.Series) bool { return len(s.Values) >= enoughRuns })
	outlook.Drawn = slices.ContainsFunc(t.Series, func(s *trend.Series) bool { return len(s.Values) > 1 })
	if t.hasOverall() {
		outlook.Overall = "All metrics"
		if t.overall.Speed {
			outlook.Overall = "Time"
		}
	}
	return outlook
}

type changeRow struct {
	Series, When, Commits Link
	Detail, Before, After string
	// Reason is why the change was accepted, and Bisect the command that finds its commit.
	Reason, Bisect string
	Pill           *display.Pill
}

// changeTable is the data of the template "changes". Subject, After and When are the headings of those columns.
type changeTable struct {
	Label, Subject, After, When string
	Rows                        []changeRow
}

// ShiftText spells a move between levels: "+12.0% regressed".
func ShiftText(shift schemas.Shift) string { return shiftSize(shift) + " " + string(shift.Verdict) }

func shiftSize(shift schemas.Shift) string {
	if shift.DeltaPct == nil {
		return "from zero"
	}
	return units.FormatChange(*shift.DeltaPct)
}

func date(t time.Time) string { return t.UTC().Format("2 Jan 2006") }

func tabulateChanges(changes []Change, root string) *changeTable {
	if len(changes) == 0 {
		return nil
	}
	table := &changeTable{Label: "Lasting changes", Subject: "Benchmark", After: "After", When: "When"}
	for _, c := range changes {
		table.Rows = append(table.Rows, changeRow{
			Series: Link{Text: c.Case, URL: root + c.Path}, Detail: c.Detail, Pill: display.CellSign(c.Verdict).Pill(ShiftText(c.Shift)),
			Before: units.Format(c.Before, c.Unit), After: units.Format(c.After, c.Unit), Reason: c.Reason, Bisect: c.Bisect,
			When:    Link{Text: date(c.Time), URL: root + RunPath(c.Run, ".html")},
			Commits: Link{Text: phrase.Join("..", history.Short(c.PreviousCommit), history.Short(c.Commit)), URL: display.Web(c.URL)},
		})
	}
	return table
}

func tabulateOpen(open []Change, root string) *changeTable {
	table := tabulateChanges(open, root)
	if table != nil {
		table.Label, table.After, table.When = "Open regressions", "Now", "Since"
	}
	return table
}

// seriesRow is one line of the list of all series.
type seriesRow struct {
	Class, Detail, Look, When string
	Case                      Link
	// Line is the path of its sparkline, and Marks the places of its changes along that.
	Line   string
	Marks  []sparkMark
	Latest display.Number
	Change display.Number
	Pill   *display.Pill
	Runs   int
}

type sparkMark struct {
	Tone string
	X    int
}

func (t *Trends) index() ([]byte, error) {
	const listed, mostOpen = 8, 100
	report := &t.Report
	p := struct {
		Lede            string
		Warnings, Creep []display.Note
		Open, Changes   *changeTable
		Rows            []seriesRow
		Ended           int
	}{Warnings: display.Warnings(report.Warnings), Open: tabulateOpen(t.worstOpen(mostOpen), up)}
	p.Lede = phrase.Count(report.Series, "series") + " over " + phrase.Count(report.Runs, "run") + " of " + report.Branch +
		", with " + phrase.Count(len(report.Changes), "lasting change") + " and " + phrase.Count(len(t.open), "open regression") + "."
	p.Changes = tabulateChanges(t.listed(report.Changes[:min(len(report.Changes), listed)]), up)
	for _, creep := range report.Creep[:min(len(report.Creep), listed)] {
		since := "its first run"
		if creep.Release != "" {
			since = creep.Release
		}
		message := shiftSize(creep.Shift) + " since " + since + ", in no single step"
		p.Creep = append(p.Creep, display.Warn.Note(view.Join(creep.Case, t.detail(&creep.SeriesID)), message))
	}
	var pager display.Pager
	for _, c := range t.cases() {
		for _, s := range c.series {
			row := t.row(s)
			row.Class, row.Case = pager.Class(s.Ended), Link{Text: s.Case, URL: c.path[len("trends/"):]}
			p.Rows = append(p.Rows, row)
		}
	}
	p.Ended = pager.Context
	return t.renderer.render(TrendsPath, "Trends", p.Lede, "trends", p)
}

func (t *Trends) row(s *trend.Series) seriesRow {
	latest := s.Values[len(s.Values)-1]
	row := seriesRow{Detail: t.detail(&s.SeriesID), Look: t.renderer.look(s.Target), Runs: len(s.Values)}
	row.Latest, row.Change = display.NewNumber(units.Format(latest, s.Unit), &latest), display.Number{Text: wording.None}
	row.Line, row.Marks = sparkline(s)
	if len(s.Changes) > 0 {
		last := s.Changes[len(s.Changes)-1]
		row.Change, row.When = display.NewNumber("", last.DeltaPct), date(last.Time)
		row.Pill = display.CellSign(last.Verdict).Pill(ShiftText(last.Shift))
	} else if s.Creep != nil {
		row.Change, row.Pill = display.NewNumber("", s.Creep.DeltaPct), display.Warn.Pill(shiftSize(s.Creep.Shift)+" little by little")
	}
	return row
}

// sparkline joins the medians of up to 31 stretches of runs, in a box of 90 by 28.
func sparkline(s *trend.Series) (path string, marks []sparkMark) {
	const width, height, most = 90, 28, 31
	points := make([]float64, min(len(s.Values), most))
	var span view.Span
	for i := range points {
		points[i] = stats.Median(s.Values[i*len(s.Values)/len(points) : (i+1)*len(s.Values)/len(points)])
		span.Add(points[i])
	}
	// Noise of a percent or two must not fill the height as a real change would.
	reach := max(span.Most-span.Least, 0.2*math.Abs(span.Most), math.SmallestNonzeroFloat64)
	line := []byte{'M'}
	for i, value := range points {
		y := height/2 - (value-span.Least-(span.Most-span.Least)/2)/reach*(height-2)
		line = append(strconv.AppendInt(line, int64(i*width/(len(points)-1)), 10), ',')
		line = append(strconv.AppendInt(line, int64(math.Round(y)), 10), ' ')
	}
	for i, change := range s.Changes {
		x := (2*s.Stretches[i+1].From - 1) * width / (2 * (len(s.Values) - 1))
		marks = append(marks, sparkMark{display.CellSign(change.Verdict).Tone, x})
	}
	return string(line), marks
}

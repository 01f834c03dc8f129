package view

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"benchpub/internal/store"
	"benchpub/schemas"
)

// measured makes a record of a timing. Params are pairs of name and value.
func measured(target, name, metric string, value float64, params ...any) schemas.Record {
	r := schemas.Record{Target: target, Case: name, Metric: metric, Unit: "s", Better: schemas.Lower, Values: schemas.Values{value}}
	for pair := range slices.Chunk(params, 2) {
		r.Params = r.Params.With(pair[0].(string), pair[1])
	}
	return r
}

func with(r schemas.Record, status schemas.Status, detail schemas.Detail) schemas.Record {
	r.Status, r.Extra = status, &detail
	return r
}

func tableOf(records ...schemas.Record) *Table {
	run := &store.Run{Records: records}
	for _, r := range records {
		if !slices.Contains(run.Manifest.Labels(), r.Target) {
			run.Manifest.Targets = append(run.Manifest.Targets, schemas.Target{Label: r.Target})
		}
	}
	return NewTable(run)
}

// sketch spells what charts show, one line each. A point off its line is in brackets.
func sketch(charts []*Chart) string {
	var lines []string
	for _, c := range charts {
		parts := []string{c.Subject + " |"}
		for _, row := range c.Rows {
			if parts = append(parts, row.Label+":"); row.Outcome != Measured {
				parts = append(parts, string(row.Outcome))
			} else if !row.Heading {
				parts = append(parts, fmt.Sprint(row.Value))
			}
		}
		for _, line := range c.Lines {
			parts = append(parts, line.Name+":")
			for _, p := range line.Points {
				text := fmt.Sprintf("%g,%g%s", p.X, p.Y, p.Mark)
				if p.Off {
					text = "(" + text + ")"
				}
				parts = append(parts, text)
			}
		}
		lines = append(lines, strings.Join(append(parts, c.Gaps...), " "))
	}
	return strings.Join(lines, "\n")
}

func TestViews(t *testing.T) {
	score := func(ef int, recall, time float64) []schemas.Record {
		r := measured("a", "search", "recall", recall, "ef", ef)
		r.Better = schemas.Higher
		return []schemas.Record{r, measured("a", "search", "time", time, "ef", ef)}
	}
	for _, c := range []struct {
		name    string
		view    schemas.View
		records []schemas.Record
		want    string
	}{
		{"bars put the best first and a failure last", schemas.View{Kind: schemas.ViewBars, Metric: "time"}, []schemas.Record{
			with(measured("a", "q", "time", 0), schemas.StatusTimeout, schemas.Detail{}), measured("b", "q", "time", 5), measured("c", "q", "time", 2),
		}, "q | c: 2 b: 5 a: timeout"},
		{"bases never share a chart", schemas.View{Kind: schemas.ViewBars, Metric: "peak"}, []schemas.Record{
			with(measured("a", "q", "peak", 1), "", schemas.Detail{Basis: "rss"}), with(measured("b", "q", "peak", 2), "", schemas.Detail{Basis: "heap"}),
		}, "q · rss | a: 1\nq · heap | b: 2"},
		{"parts are stacked", schemas.View{Kind: schemas.ViewBars, Metrics: []string{"load", "index"}}, []schemas.Record{
			measured("a", "q", "load", 1), measured("a", "q", "index", 2), measured("b", "q", "load", 1),
			with(measured("b", "q", "index", 0), schemas.StatusFailed, schemas.Detail{}),
		}, "q | a: 3 b: error"},
		{"a curve is ordered, marked, and says what it lacks", schemas.View{Kind: schemas.ViewCurve, Metric: "time", Along: "c", Mark: "knee"}, []schemas.Record{
			measured("a", "q", "time", 3, "c", 16), measured("a", "q", "time", 1, "c", 2), measured("a", "q", "knee", 2),
			with(measured("a", "q", "time", 0, "c", 8), schemas.StatusFailed, schemas.Detail{}),
		}, "q | a: 2,1levels off 16,3 a · c=8: error"},
		{"a frontier leaves out beaten points", schemas.View{Kind: schemas.ViewScatter, Metric: "time", XMetric: "recall", Along: "ef", Frontier: true},
			slices.Concat(score(1, 0.5, 1), score(2, 0.7, 5), score(3, 0.9, 4)), "search | a: 0.9,4 (0.7,5) 0.5,1"},
		{"cases and where select", schemas.View{Kind: schemas.ViewBars, Metric: "time", Cases: []string{"x*"}, Where: schemas.Params{}.With("n", 1)}, []schemas.Record{
			measured("a", "x/1", "time", 1, "n", 1), measured("a", "x/1", "time", 2, "n", 2), measured("a", "y", "time", 3, "n", 1),
		}, "x/1 · n=1 | x/1: 1"},
		{"nothing measured gives no chart", schemas.View{Kind: schemas.ViewBars, Metric: "time"}, []schemas.Record{
			with(measured("a", "q", "time", 0), schemas.StatusSkipped, schemas.Detail{}),
		}, ""},
	} {
		if got := sketch(Charts(tableOf(c.records...), c.view, nil)); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.name, got, c.want)
		}
	}
}

func TestDefaultsFitTheRecords(t *testing.T) {
	table := tableOf(
		measured("a", "sort", "time", 1, "n", "10"), measured("a", "sort", "time", 2, "n", "100"), measured("a", "sort", "time", 3, "n", "1000"),
		measured("a", "get", "time", 1), measured("a", "get", "wait_p99_9", 2), measured("a", "get", "wait_p50", 1),
		with(measured("a", "get", "cpu", 1), "", schemas.Detail{At: schemas.Values{0}}),
	)
	var got []string
	for _, v := range Defaults(table) {
		got = append(got, fmt.Sprint(v.Kind, " ", v.Metric, v.Metrics, v.Cases, v.Along, " ", v.LogX))
	}
	for _, want := range []string{"bars time[] [get] false", "curve time[] [sort]n true", "timeline cpu[] [] false", "percentiles [wait_p50 wait_p99_9] [get] false"} {
		if !slices.Contains(got, want) {
			t.Errorf("no %q among %q", want, got)
		}
	}
}

func TestLongBarChartsKeepEveryRowOnce(t *testing.T) {
	for _, size := range [][2]int{{1, 41}, {1, 300}, {2, 33}, {5, 17}, {7, 3}} {
		var records []schemas.Record
		for i := range size[0] * size[1] {
			records = append(records, measured(fmt.Sprint("t", i%size[0]), fmt.Sprint("pkg/case", i/size[0]), "time", float64(i+1)))
		}
		var values []float64
		for _, c := range Resolve(tableOf(records...), nil)[0].Charts {
			if len(c.Rows) > mostRows+size[0] || c.Rows[len(c.Rows)-1].Heading {
				t.Errorf("%v: a chart of %d rows, or one that ends in a heading", size, len(c.Rows))
			}
			for _, row := range c.Rows {
				if !row.Heading {
					values = append(values, row.Value)
				}
			}
		}
		if slices.Sort(values); len(values) != len(records) || len(slices.Compact(values)) != len(records) {
			t.Errorf("%v: %d bars for %d records", size, len(values), len(records))
		}
	}
}

func TestFigures(t *testing.T) {
	rounds := schemas.Record{Values: schemas.Values{11, 1, 2, 3, 4, 5, math.NaN(), 6, 7, 8, 9, 10}}
	for want, record := range map[Figure]schemas.Record{
		{Value: 6, Low: 2, High: 10}:   rounds,
		{Value: 2, Low: 1, High: 3}:    with(measured("", "", "", 2), "", schemas.Detail{Low: new(1.0), High: new(3.0)}),
		{Value: 11, Low: 11, High: 11}: with(rounds, "", schemas.Detail{At: rounds.Values}),
		{Outcome: WrongAnswer}:         with(rounds, schemas.StatusFailed, schemas.Detail{Cause: schemas.CauseWrongAnswer}),
		{Outcome: OutOfMemory}:         with(rounds, schemas.StatusFailed, schemas.Detail{Cause: schemas.CauseOutOfMemory}),
		{Outcome: Unsupported}:         with(rounds, schemas.StatusUnsupported, schemas.Detail{}),
	} {
		if got := FigureOf(&record); got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}

func TestThinningKeepsPeaks(t *testing.T) {
	points := make([]Point, 50_000)
	for i := range points {
		points[i].X = float64(i)
	}
	points[123].Y, points[49_998].Y = 7, -7
	if kept := thin(points); len(kept) > mostReadings || !slices.Contains(kept, points[123]) || !slices.Contains(kept, points[49_998]) {
		t.Errorf("kept %d points, or lost a peak", len(kept))
	}
}

package page

import (
	"cmp"
	"fmt"
	"maps"
	"math/bits"
	"slices"
	"strconv"

	"github.com/cespare/xxhash/v2"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"benchpub/internal/phrase"
	"benchpub/internal/suggest"
	"benchpub/schemas"
	"benchpub/site/chart"
	"benchpub/site/display"
	"benchpub/site/slug"
	"benchpub/transform/history"
	"benchpub/transform/trend"
	"benchpub/transform/view"
)

// A case's page holds no points, so that a new run leaves it as it is. It loads them from this folder:
//
//	runs.js        the time, commit, page and machine of each run of the history
//	SHARD.js       the bands and changes of some series
//	SHARD-BLOCK.js their points within a block of runs
const trendData = "trends/data/"

// seriesPerShard bounds what a page loads beside its own series.
const seriesPerShard = 64

// trendCase is the series on one page.
type trendCase struct {
	path, shard string
	series      []*trend.Series
}

// cases lists the series that have a line to draw, by page.
func (t *Trends) cases() (cases []*trendCase) {
	// A power of two changes seldom as a project grows.
	shards := uint64(1) << bits.Len(uint(len(t.Series)/seriesPerShard))
	byPath := map[string]*trendCase{}
	for _, s := range t.Series {
		if len(s.Values) < 2 {
			continue
		}
		path := seriesPath(&s.SeriesID)
		if byPath[path] == nil {
			byPath[path] = &trendCase{path: path, shard: strconv.FormatUint(xxhash.Sum64String(path)%shards, 10)}
			cases = append(cases, byPath[path])
		}
		byPath[path].series = append(byPath[path].series, s)
	}
	return cases
}

// id tells one of the page's series from all others of its shard. Names would not: a new workload starts a series of the same name.
func (c *trendCase) id(s *trend.Series) string {
	return strconv.FormatUint(xxhash.Sum64String(c.path), 36) + "-" + strconv.Itoa(slices.Index(c.series, s))
}

// overallCase stands for the chart of the whole project.
func overallCase(s *trend.Series) *trendCase {
	return &trendCase{shard: "overall", series: []*trend.Series{s}}
}

// Write gives write the list of all series, a page for each case, and the data that those load.
func (t *Trends) Write(write func(path string, data []byte, err error) error) error {
	cases := t.cases()
	for _, c := range cases {
		data, err := t.casePage(c)
		if err := write(c.path, data, err); err != nil {
			return err
		}
	}
	if t.hasOverall() {
		cases = append(cases, overallCase(&trend.Series{Runs: t.overall.Runs, Values: t.overall.Values}))
	}
	shards := map[string][]*trendCase{}
	for _, c := range cases {
		shards[c.shard] = append(shards[c.shard], c)
	}
	writeData := func(name string, value any) error {
		data, err := dataScript(value)
		return write(trendData+name+".js", data, err)
	}
	for _, shard := range slices.Sorted(maps.Keys(shards)) {
		if err := writeShard(shard, shards[shard], writeData); err != nil {
			return err
		}
	}
	data, err := t.index()
	return cmp.Or(writeData("runs", t.runList()), write(TrendsPath, data, err))
}

func writeShard(shard string, cases []*trendCase, write func(name string, value any) error) error {
	heads := map[string]chart.TrendHead{}
	var blocks []map[string][]int64
	for _, c := range cases {
		for _, s := range c.series {
			id := c.id(s)
			head, points := chart.NewTrendData(s)
			heads[id] = head
			for i, block := range head.Blocks {
				for len(blocks) <= block {
					blocks = append(blocks, map[string][]int64{})
				}
				blocks[block][id] = points[i]
			}
		}
	}
	err := write(shard, heads)
	for block, points := range blocks {
		if len(points) > 0 {
			err = cmp.Or(err, write(fmt.Sprintf("%s-%d", shard, block), points))
		}
	}
	return err
}

// runList gives each run as its time in seconds, its commit, its page, its machine, and the place of its repository.
func (t *Trends) runList() any {
	runs, repositories := make([][]any, len(t.Runs)), []string{}
	for i, run := range t.Runs {
		m := &run.Manifest
		repository := display.Web(m.Repository)
		if !slices.Contains(repositories, repository) {
			repositories = append(repositories, repository)
		}
		machine := cmp.Or(m.Host().CPU, m.Machine)
		runs[i] = []any{history.When(m).Unix(), history.Short(m.Commit), slug.Run(m.ID), machine, slices.Index(repositories, repository)}
	}
	return map[string]any{"runs": runs, "repositories": repositories}
}

// dataScript wraps data as a script, which a page can load from disk too.
func dataScript(value any) ([]byte, error) {
	data, err := marshalForScript(value)
	return slices.Concat([]byte("window.benchpubData="), data, []byte("\n")), err
}

func marshalForScript(value any) ([]byte, error) {
	escaped := json.JoinOptions(jsontext.EscapeForJS(true), jsontext.EscapeForHTML(true), jsontext.AllowInvalidUTF8(true))
	return json.Marshal(value, json.Deterministic(true), escaped)
}

// Moved gives write a page that leads on from each address that a case had when it had a page for each machine.
// Known says whether the site had that address.
func (t *Trends) Moved(known func(path string) bool, write func(path string, data []byte, err error) error) error {
	machines, taken := map[string]bool{}, map[string]bool{}
	for _, run := range t.Runs {
		machines[run.Manifest.Machine] = true
	}
	for _, c := range t.cases() {
		for _, machine := range slices.Sorted(maps.Keys(machines)) {
			s := c.series[0]
			old := "trends/" + slug.Hashed(s.Case, s.Suite+"\x00"+machine+"\x00"+s.Case) + ".html"
			if !known(old) || taken[old] {
				continue
			}
			taken[old] = true
			html, err := t.renderer.part("moved", up+c.path)
			if err := write(old, []byte(html), err); err != nil {
				return err
			}
		}
	}
	return nil
}

// trendFigure is the data of the template "trend".
type trendFigure struct {
	Title, Subject string
	Spec           *chart.TrendSpec
	// Source leads from an embedded chart to its own page.
	Source *Link
}

func (t *Trends) figure(c *trendCase, s *trend.Series, root string) trendFigure {
	subject := view.Join(t.variant(&s.SeriesID), chart.AxisTitle(view.Axis{Better: s.Better}))
	if s.Ended {
		subject = view.Join(subject, "no longer measured")
	}
	spec := chart.NewTrendSpec(c.id(s), trendData+c.shard, root, s.Unit, t.renderer.Palette[s.Target])
	return trendFigure{Title: view.Sentence(view.Metric(s.Metric)), Subject: subject, Spec: spec}
}

func overallFigure(outlook *Outlook) *trendFigure {
	if outlook.Overall == "" {
		return nil
	}
	const blue = 2
	c := overallCase(nil)
	spec := chart.NewTrendSpec(c.id(nil), trendData+c.shard, "", "", blue)
	spec.Value = chart.Ladder{{1, "×"}}
	subject := "The geometric mean of all benchmarks, as a multiple of the first run's · lower is better"
	return &trendFigure{Title: outlook.Overall, Subject: subject, Spec: spec}
}

func (t *Trends) casePage(c *trendCase) ([]byte, error) {
	first := c.series[0]
	p := struct {
		Eyebrow  []Link
		Headline display.Headline
		Lede     string
		Figures  []trendFigure
		Changes  *changeTable
	}{Headline: display.NewHeadline(first.Case), Lede: "No lasting change has been found."}
	section := Link{Text: "Trends", URL: "index.html"}
	p.Eyebrow = display.Links(section, Link{Text: first.Suite}, Link{Text: first.Key}, Link{Text: first.Platform})
	var changes []schemas.Change
	for _, s := range c.series {
		p.Figures, changes = append(p.Figures, t.figure(c, s, up)), append(changes, s.Changes...)
	}
	slices.SortStableFunc(changes, func(a, b schemas.Change) int { return b.Time.Compare(a.Time) })
	p.Changes = tabulateChanges(t.listed(changes), up)
	if len(changes) > 0 {
		p.Changes.Subject = "Metric"
		p.Lede = phrase.Count(len(changes), "lasting change") + ", the latest on " + date(changes[0].Time) + "."
	}
	for i := range changes {
		row := &p.Changes.Rows[i]
		row.Series, row.Detail = Link{Text: row.Detail}, "" // the page is of this case
	}
	return t.renderer.render(c.path, first.Case, "", "series", p)
}

// Embed renders the charts of the live series that e chooses, for a user's page. Root leads from there to the top of the site.
func (t *Trends) Embed(e Embed, root string) (string, error) {
	var figures []trendFigure
	var names, metrics []string
	for _, c := range t.cases() {
		for _, s := range c.series {
			if s.Ended || e.Suite != "" && s.Suite != e.Suite || e.Key != "" && s.Key != e.Key {
				continue
			}
			names = append(names, s.Case)
			if !view.Matches(cmp.Or(e.Case, "*"), s.Case) {
				continue
			}
			metrics = append(metrics, s.Metric)
			if view.Matches(cmp.Or(e.Metric, "*"), s.Metric) && (e.Limit == 0 || uint(len(figures)) < e.Limit) {
				f := t.figure(c, s, root)
				f.Title, f.Subject, f.Source = s.Case, view.Join(f.Title, f.Subject), &Link{Text: "Its own page", URL: root + c.path}
				figures = append(figures, f)
			}
		}
	}
	switch {
	case names == nil: // a trend takes two runs
		return t.renderer.NoResults("trend")
	case metrics == nil:
		return "", suggest.Unknown("case", e.Case, slices.Compact(names))
	case figures == nil:
		return "", suggest.Unknown("metric", e.Metric, slices.Compact(slices.Sorted(slices.Values(metrics))))
	}
	html, err := t.renderer.part("embedded-trends", figures)
	return string(html), err
}

package view

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"benchpub/schemas"
)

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

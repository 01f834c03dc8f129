package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"benchpub/schemas"
)

const (
	// mostRows is the height at which a bar chart continues in another.
	mostRows = 40
	// manyTargets is the number from which each group of bars is a chart of its own.
	manyTargets = 6
)

type barGroup struct {
	label string
	rows  []Row
}

func (d *drawing) bars() []*Chart {
	d.Value.Log = d.view.LogY || d.view.LogX
	var groups []*barGroup
	index := map[string]*barGroup{}
	add := func(label string, row Row) {
		if index[label] == nil {
			index[label] = &barGroup{label: label}
			groups = append(groups, index[label])
		}
		index[label].rows = append(index[label].rows, row)
	}
	stacked := d.view.Kind == schemas.ViewBars && len(d.metrics) > 1
	for _, s := range d.samples {
		row := Row{Label: Join(d.targetName(s), d.variant(s)), Target: d.table.Targets[s.target], Case: s.name}
		group := d.caseName(s)
		if along, ok := s.params.Get(d.view.Along); ok {
			group = Join(group, spell(along))
		}
		if stacked {
			add(group, stack(row, s))
			continue
		}
		for i, record := range s.metrics {
			if record == nil {
				continue
			}
			row.Figure, row.Goal = s.figures[i], record.Detail().Goal
			if len(d.metrics) > 1 {
				add(Join(group, Metric(record.Metric)), row)
			} else {
				add(group, row)
			}
		}
	}
	if stacked {
		d.Value.Log = false // parts do not add up on a logarithmic axis
		for _, metric := range d.metrics {
			d.Parts = append(d.Parts, Metric(metric))
		}
	}
	return d.paginate(groups)
}

func stack(row Row, s *sample) Row {
	for _, figure := range s.figures {
		if figure.Outcome != NotRun {
			row.Outcome = cmp.Or(row.Outcome, figure.Outcome)
		}
		row.Value += figure.Value
		row.Parts = append(row.Parts, figure.Value)
	}
	row.Low, row.High = row.Value, row.Value
	return row
}

// paginate lays the groups out as rows, in as many charts as they need.
func (d *drawing) paginate(groups []*barGroup) []*Chart {
	if prefix := sharedPath(groups); d.Case == "" && prefix != "" {
		d.Subject = Join(prefix+"*", d.Subject)
		for _, group := range groups {
			group.label = group.label[len(prefix):]
		}
	}
	flat := !slices.ContainsFunc(groups, func(group *barGroup) bool { return len(group.rows) > 1 })
	var charts []*Chart
	var rows []Row
	for _, group := range groups {
		d.order(group.rows)
		switch {
		case len(d.table.Targets) >= manyTargets && !flat:
			chart := *d.Chart
			chart.Subject, chart.Rows = Join(group.label, d.Subject), group.rows
			chart.Case = cmp.Or(group.label, d.Case)
			charts = append(charts, &chart)
			continue
		case flat || len(group.rows) == 1 && group.rows[0].Label == "":
			group.rows[0].Label = cmp.Or(Join(group.label, group.rows[0].Label), d.Case)
		case len(groups) == 1:
			d.Subject = Join(d.Subject, group.label)
		default:
			rows = append(rows, Row{Label: group.label, Heading: true})
		}
		rows = append(rows, group.rows...)
	}
	return append(charts, d.pages(rows)...)
}

func (d *drawing) pages(rows []Row) (charts []*Chart) {
	_, reach := (&Chart{Rows: rows}).Spans()
	for len(rows) > 0 {
		chart := *d.Chart
		end := pageEnd(rows)
		chart.Rows, rows = rows[:end], rows[end:]
		charts = append(charts, &chart)
	}
	for i := 0; i < len(charts) && len(charts) > 1; i++ {
		charts[i].Reach, charts[i].Subject = reach, Join(d.Subject, fmt.Sprintf("part %d of %d", i+1, len(charts)))
	}
	return charts
}

// pageEnd splits the rows evenly, at a heading where they have any.
func pageEnd(rows []Row) int {
	pages := (len(rows) + mostRows - 1) / mostRows
	end := (len(rows) + pages - 1) / pages
	if !rows[0].Heading {
		return end
	}
	if next := slices.IndexFunc(rows[end:], func(row Row) bool { return row.Heading }); next >= 0 {
		return end + next
	}
	return len(rows)
}

// order puts the best of many targets first. Few targets, and bars that differ
// in more than their target, keep the run's order.
func (d *drawing) order(rows []Row) {
	if len(rows) < 3 || len(d.view.Series) > 0 || d.Value.Better == schemas.Neither {
		if len(d.table.Targets) > 1 {
			slices.SortStableFunc(rows, func(a, b Row) int {
				return slices.Index(d.table.Targets, a.Target) - slices.Index(d.table.Targets, b.Target)
			})
		}
		return
	}
	slices.SortStableFunc(rows, func(a, b Row) int {
		if d.Value.Better == schemas.Higher {
			a.Value, b.Value = b.Value, a.Value
		}
		return cmp.Or(cmp.Compare(a.Outcome, b.Outcome), cmp.Compare(a.Value, b.Value))
	})
}

// sharedPath returns the package or class that starts every group's label.
func sharedPath(groups []*barGroup) string {
	if len(groups) < 2 {
		return ""
	}
	prefix := groups[0].label
	for _, group := range groups {
		for prefix != "" && (len(prefix) >= len(group.label) || !strings.HasPrefix(group.label, prefix)) {
			prefix = prefix[:strings.LastIndexAny(prefix[:len(prefix)-1], "/.:")+1]
		}
	}
	return prefix
}

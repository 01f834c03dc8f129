package table

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"benchpub/internal/sheet"
	"benchpub/internal/stats"
	"benchpub/schemas"
)

// isExport reports whether a header is that of benchpub's own CSV.
func isExport(header []string) bool {
	has := func(name string) bool {
		return slices.ContainsFunc(header, func(h string) bool { return strings.EqualFold(h, name) })
	}
	return has("round") && has("case") && slices.ContainsFunc(header, func(h string) bool {
		_, isMetric := sheet.ParseHeading(sheet.Unescape(h))
		return isMetric
	})
}

// export reads what sheet.Write wrote.
type export struct {
	*Rows
	fixed   map[string]int
	params  []paramColumn
	metrics []metricColumn
	runID   string
}

func readExport(rows *Rows) error {
	rows.run.Verbatim = true
	e := &export{Rows: rows, fixed: map[string]int{}}
	// Without this column, statuses stand in the metrics' own cells, and these headings are parameters.
	hasStatuses := rows.Column(sheet.StatusOf) >= 0
	for i := range rows.header {
		heading := Text(rows.header, i)
		name, marked := cutMark(heading, sheet.ParamPrefix)
		metric, isMetric := sheet.ParseHeading(heading)
		switch {
		case !marked && isMetric:
			e.metrics = append(e.metrics, metricColumn{index: i, Metric: metric})
		case !marked && sheet.IsFixed(heading) && (hasStatuses || !isOneOf(heading, "status reason")):
			e.fixed[strings.ToLower(heading)] = i
		case name != "":
			e.params = append(e.params, paramColumn{index: i, name: name})
		}
	}
	slices.SortStableFunc(e.params, func(a, b paramColumn) int { return strings.Compare(a.name, b.name) })
	e.params = slices.CompactFunc(e.params, func(a, b paramColumn) bool { return a.name == b.name })
	rows.decimal = decimalMark(rows.sample, func(column int) bool {
		return slices.ContainsFunc(e.metrics, func(m metricColumn) bool { return m.index == column })
	})
	return rows.Each(e.read)
}

func (e *export) text(row []string, heading string) string {
	if column, found := e.fixed[heading]; found {
		return Text(row, column)
	}
	return ""
}

func (e *export) read(row []string) error {
	id := e.text(row, "run")
	e.runID = cmp.Or(e.runID, id)
	if id != "" && id != e.runID {
		return fmt.Errorf("run: %.40q and %.40q are not rounds of one run: split the table", e.runID, id)
	}
	base := schemas.Record{
		Suite: e.text(row, "suite"), Target: e.text(row, "target"), Case: e.text(row, "case"), Digest: e.text(row, "digest"),
	}
	for _, p := range e.params {
		if row[p.index] != "" {
			base.Params = append(base.Params, schemas.Param{Name: p.name, Value: schemas.Scalar(Text(row, p.index))})
		}
	}
	if m, found := sheet.ParseHeading(e.text(row, sheet.StatusOf)); found {
		record := e.record(row, base, m)
		record.Edit().Reason = e.text(row, "reason")
		if err := record.Status.UnmarshalText([]byte(strings.ToLower(e.text(row, "status")))); err != nil {
			return fmt.Errorf("status: %w", err)
		}
		e.run.Add(record)
	}
	for _, m := range e.metrics {
		if cell := row[m.index]; cell != "" {
			if err := e.add(e.record(row, base, m.Metric), cell, e.text(row, "at")); err != nil {
				return fmt.Errorf("%s: %w", e.header[m.index], err)
			}
		}
	}
	return nil
}

func (e *export) record(row []string, r schemas.Record, m sheet.Metric) schemas.Record {
	listed := func(flag string) bool { return sheet.Lists(e.text(row, flag+sheet.FlagSuffix), m.Name) }
	r.Metric, r.Unit, r.Better = m.Name, m.Unit, m.Better
	r.Exact, r.Context, r.Paired = m.Exact || listed("exact"), m.Context || listed("context"), m.Paired || listed("paired")
	return r
}

func (e *export) add(record schemas.Record, cell, at string) error {
	value, _, err := e.Figure(cell)
	if err == nil {
		record.Values = schemas.Values{value}
		e.addTime(&record, at)
	} else {
		record.Status, record.Edit().Reason = readStatus(cell)
	}
	if err != nil && record.Status == "" {
		return err
	}
	e.run.Add(record)
	return nil
}

// addTime makes a record of one value part of a timeline, if the cell holds its seconds.
func (e *export) addTime(record *schemas.Record, cell string) {
	if cell == "" {
		return
	}
	seconds, _, err := e.Figure(cell)
	if err == nil && stats.IsFinite(seconds) {
		record.Edit().At = schemas.Values{seconds}
	}
}

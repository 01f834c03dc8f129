package sheet

import (
	"encoding/csv"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"benchpub/schemas"
)

// Write prints records as CSV: a column per parameter and metric, and a row per target, case,
// parameter set and round. A status other than ok has a row with no round, so a metric's column holds only numbers.
func Write(w io.Writer, records []schemas.Record) error {
	t := newTable(records)
	out := csv.NewWriter(w)
	_ = out.Write(t.headings()) // Error reports any failure
	for _, group := range t.groups {
		t.writeGroup(out, group)
	}
	out.Flush()
	return out.Error()
}

type table struct {
	leading, params, trailing []string
	// metrics have the flags that all their records share.
	metrics []Metric
	column  map[Metric]int
	// A group's records share their rows.
	groups [][]*schemas.Record
}

func metricOf(r *schemas.Record) Metric {
	return Metric{r.Metric, r.Unit, r.Better, r.Exact, r.Context, r.Paired}
}

func columnKey(r *schemas.Record) Metric {
	return Metric{Name: r.Metric, Unit: r.Unit, Better: r.Better}
}

func newTable(records []schemas.Record) *table {
	t := &table{column: map[Metric]int{}}
	params, groups := map[string]bool{}, map[[7]string]int{}
	used := map[string]bool{"run": true, "suite": true, "target": true, "case": true, "round": true}
	for i := range records {
		r := &records[i]
		for _, p := range r.Params {
			params[p.Name] = true
		}
		t.addMetric(r, used)
		key := [7]string{r.Run, r.Suite, r.Target, r.Case, r.Params.Key(), r.Digest}
		if r.IsTimeline() {
			key[6], used["at"] = r.Metric, true
		}
		if r.Digest != "" {
			used["digest"] = true
		}
		if !r.OK() {
			used["status"], used[StatusOf], used["reason"] = true, true, true
		}
		if _, known := groups[key]; !known {
			groups[key] = len(t.groups)
			t.groups = append(t.groups, nil)
		}
		t.groups[groups[key]] = append(t.groups[groups[key]], r)
	}
	unused := func(name string) bool { return !used[name] }
	t.leading = slices.DeleteFunc(slices.Clone(leadingColumns[:]), unused)
	t.trailing = slices.DeleteFunc(slices.Clone(trailingColumns[:]), unused)
	t.params = slices.Sorted(maps.Keys(params))
	return t
}

// addMetric gives a record's metric a column, and marks as used the columns of the flags in which it differs from others there.
func (t *table) addMetric(r *schemas.Record, used map[string]bool) {
	own := metricOf(r)
	column, known := t.column[columnKey(r)]
	if !known {
		t.column[columnKey(r)] = len(t.metrics)
		t.metrics = append(t.metrics, own)
		return
	}
	for i, shared := range t.metrics[column].flags() {
		if *shared != *own.flags()[i] {
			*shared, used[flagNames[i]+FlagSuffix] = false, true
		}
	}
}

func (t *table) headings() []string {
	headings := slices.Clone(t.leading)
	for _, name := range t.params {
		if IsFixed(name) || strings.ContainsAny(name, "(:") {
			name = ParamPrefix + name
		}
		headings = append(headings, Escape(name))
	}
	for _, metric := range t.metrics {
		headings = append(headings, Escape(metric.Heading()))
	}
	return append(headings, t.trailing...)
}

func (t *table) writeGroup(out *csv.Writer, group []*schemas.Record) {
	row := t.startRow(group[0])
	cells, trailing := row[len(t.leading)+len(t.params):][:len(t.metrics)], row[len(row)-len(t.trailing):]
	rounds, columns := 0, make([]int, len(group))
	for i, r := range group {
		rounds, columns[i] = max(rounds, len(r.Values)), t.column[columnKey(r)]
		if !r.OK() {
			fill(trailing, t.trailing, map[string]string{"status": string(r.Status), StatusOf: metricOf(r).Heading(), "reason": r.Detail().Reason})
			_ = out.Write(row)
		}
	}
	fill(trailing, t.trailing, t.listFlags(group, columns))
	at, roundColumn := group[0].Detail().At, slices.Index(t.leading, "round")
	for round := range rounds {
		clear(cells)
		if round < len(at) {
			row[slices.Index(t.leading, "at")] = number(at[round])
		}
		row[roundColumn] = strconv.Itoa(round + 1)
		for i, r := range group {
			if round < len(r.Values) {
				cells[columns[i]] = number(r.Values[round])
			}
		}
		_ = out.Write(row)
	}
}

// listFlags names, under each flag's heading, the group's metrics that have it although their column does not.
func (t *table) listFlags(group []*schemas.Record, columns []int) map[string]string {
	lists := map[string]string{}
	for i, r := range group {
		own := metricOf(r)
		for flag, shared := range t.metrics[columns[i]].flags() {
			if !*own.flags()[flag] || *shared {
				continue
			}
			heading := flagNames[flag] + FlagSuffix
			if lists[heading] != "" {
				lists[heading] += listSeparator
			}
			lists[heading] += r.Metric
		}
	}
	return lists
}

// fill sets each cell to the text for its heading.
func fill(cells, headings []string, texts map[string]string) {
	for i, heading := range headings {
		cells[i] = ""
		if text := texts[heading]; text != "" {
			cells[i] = Escape(text)
		}
	}
}

// startRow fills in the cells that all rows of a group share.
func (t *table) startRow(r *schemas.Record) []string {
	row := make([]string, len(t.leading)+len(t.params)+len(t.metrics)+len(t.trailing))
	fill(row, t.leading, map[string]string{"run": r.Run, "suite": r.Suite, "target": r.Target, "case": r.Case, "digest": r.Digest})
	for _, p := range r.Params {
		text := p.Text()
		if _, isText := p.Value.(string); isText {
			text = Escape(text)
		}
		i, _ := slices.BinarySearch(t.params, p.Name)
		row[len(t.leading)+i] = text
	}
	return row
}

func number(x float64) string {
	switch size := math.Abs(x); {
	case math.IsNaN(x):
		return Missing
	case size == 0 || size >= 1e-4 && size < 1e15:
		return strconv.FormatFloat(x, 'f', -1, 64)
	}
	return strconv.FormatFloat(x, 'e', -1, 64)
}

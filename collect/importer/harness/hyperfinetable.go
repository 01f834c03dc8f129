package harness

import (
	"bytes"
	"fmt"
	"math"
	"strings"

	"benchpub/collect/importer/draft"
	"benchpub/collect/importer/table"
	"benchpub/internal/units"
)

// IsHyperfineHeader reports whether a line is the header of hyperfine's CSV export.
func IsHyperfineHeader(line []byte) bool {
	has := func(headings ...string) bool { return table.HasColumns(line, headings...) }
	return has("command") && (has("mean", "stddev", "median", "user", "system") || has(wallClock+"_unit") || has("memory_peak_resident_unit"))
}

// hyperfineColumn is where a row has a metric. Unit is -1 where the metric's own holds.
type hyperfineColumn struct {
	metric      draft.Metric
	value, unit int
}

// ReadHyperfineCSV reads hyperfine's CSV export, which has neither single runs nor exit codes.
func ReadHyperfineCSV(in *draft.Input) error {
	run := in.NewRun(hyperfineSuite)
	rows, err := table.Open(in, run)
	if err != nil {
		return err
	}
	command, columns, parameters := rows.Column("command"), hyperfineColumns(rows), map[string]any{}
	return rows.Each(func(row []string) error {
		if rows.SumsUp(table.Text(row, command), table.Text(row, columns[0].value)) {
			return nil
		}
		for column, heading := range rows.Header() {
			if len(heading) > len("parameter_") && strings.EqualFold(heading[:len("parameter_")], "parameter_") {
				parameters[heading[len("parameter_"):]] = table.Text(row, column)
			}
		}
		c := hyperfineCase(run, strings.Clone(table.Text(row, command)), parameters)
		for _, column := range columns {
			metric, value := column.metric, rows.Optional(row, column.value)
			// A count is in thousands, millions or billions, and B is otherwise bytes.
			unit := table.Text(row, column.unit)
			if factor := map[string]float64{"k": 1e3, "M": 1e6, "B": 1e9}[unit]; factor > 0 && metric.Name != "peak_memory" {
				value *= factor
			} else if unit != "" {
				metric.Unit = unit
			}
			if !metric.Context || !math.IsNaN(value) {
				c.Add(metric, nil, value)
			}
		}
		return nil
	})
}

func hyperfineColumns(rows *table.Rows) (columns []hyperfineColumn) {
	primary := ""
	for column, heading := range rows.Header() {
		if quantity, found := strings.CutSuffix(strings.ToLower(heading), "_unit"); found && rows.Column(quantity+"_median") >= 0 {
			if primary == "" {
				primary = quantity
			}
			columns = append(columns, hyperfineColumn{hyperfineMetric(quantity, "", primary), rows.Column(quantity + "_median"), column})
		}
	}
	if columns != nil {
		return columns
	}
	for _, pair := range [...][2]string{{wallClock, "median"}, {"time_user", "user"}, {"time_system", "system"}} {
		columns = append(columns, hyperfineColumn{hyperfineMetric(pair[0], units.Seconds, ""), rows.Column(pair[1]), -1})
	}
	return columns
}

// IsHyperfineMarkdown reports whether a line is the header of hyperfine's Markdown export.
func IsHyperfineMarkdown(line []byte) bool {
	return table.HasHeadings(line, "command mean") &&
		(bytes.HasSuffix(line, []byte("| Relative |")) || table.HasHeadings(line, "command mean wall time"))
}

// ReadHyperfineMarkdown reads hyperfine's Markdown export, which has only a rounded mean.
func ReadHyperfineMarkdown(in *draft.Input) error {
	run := in.NewRun(hyperfineSuite)
	rows, err := table.Open(in, run)
	if err != nil {
		return err
	}
	command := rows.Column("command")
	if command < 0 || command+1 == len(rows.Header()) || !strings.Contains(rows.Header()[command+1], "[") {
		return fmt.Errorf("%s: hyperfine's table starts with the columns Command and Mean [UNIT], and this does not", in.Name)
	}
	_, unit, _ := strings.Cut(strings.TrimSuffix(rows.Header()[command+1], "]"), "[")
	return rows.Each(func(row []string) error {
		digits, _, _ := strings.Cut(row[command+1], " ")
		if rows.SumsUp(table.Text(row, command), digits) {
			return nil
		}
		mean, _, err := rows.Figure(digits)
		hyperfineCase(run, table.Text(row, command), nil).Add(draft.Lower(draft.Time, unit), draft.Rounded(mean, digits), mean)
		return err
	})
}

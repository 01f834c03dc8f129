package harness

import (
	"fmt"
	"strings"

	"benchpub/collect/importer/draft"
	"benchpub/collect/importer/table"
)

// IsPytestHeader reports whether a line is the header of pytest-benchmark's CSV, with its usual columns or others.
func IsPytestHeader(line []byte) bool {
	has := func(headings ...string) bool { return table.HasColumns(line, headings...) }
	return has("name") && (has("median") || has("mean")) && (has("iqr", "outliers") || has("ops", "rounds"))
}

// ReadPytestCSV reads what pytest-benchmark compare --csv writes. Its times are in seconds.
func ReadPytestCSV(in *draft.Input) error {
	run := in.NewRun(PytestSuite)
	rows, err := table.Open(in, run)
	if err != nil {
		return err
	}
	var stats pytestStats
	figures := map[int]*draft.Number{
		rows.Column("min"): &stats.Min, rows.Column("mean"): &stats.Mean, rows.Column("median"): &stats.Median,
		rows.Column("stddev"): &stats.Stddev, rows.Column("ops"): &stats.Ops, rows.Column("rounds"): &stats.Rounds,
	}
	name := rows.Column("name")
	return rows.Each(func(row []string) error {
		// The name has the parameters' id, so their own columns only show which are secrets.
		c := run.Case(table.Text(row, name), nil)
		for column, heading := range rows.Header() {
			if parameter, found := strings.CutPrefix(heading, "param:"); found {
				c.Name = hideInID(c.Name, parameter, table.Text(row, column))
			}
		}
		if table.IsTotal(c.Name) {
			return nil
		}
		if c.Has(draft.Time) {
			return fmt.Errorf("%.80q is there twice, so the file holds several runs: export one at a time, or import their JSON", c.Name)
		}
		for column, number := range figures {
			*number = draft.Known(rows.Optional(row, column))
		}
		stats.add(c)
		return nil
	})
}

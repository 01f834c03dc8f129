package harness

import (
	"fmt"
	"strings"

	"benchpub/collect/importer/draft"
	"benchpub/collect/importer/table"
)

// IsJMHHeader reports whether a line is the header of JMH's CSV.
func IsJMHHeader(line []byte) bool {
	return table.HasColumns(line, "score", "benchmark", "mode", "threads", "samples", "unit")
}

// ReadJMHCSV reads JMH's CSV, which has scores and no iterations.
func ReadJMHCSV(in *draft.Input) error {
	run := in.NewRun(JMHSuite)
	rows, err := table.Open(in, run)
	if err != nil {
		return err
	}
	at, err := rows.Columns("Benchmark", "Mode", "Threads", "Score", "Unit")
	if err != nil {
		return err
	}
	margin, own := rows.Column("Score Error (99.9%)"), map[string]any{}
	return rows.Each(func(row []string) error {
		if table.IsTotal(row[at[0]]) {
			return nil
		}
		score, _, err := rows.Figure(row[at[3]])
		if err != nil {
			return fmt.Errorf("under Score: %w", err)
		}
		clear(own)
		for column, heading := range rows.Header() {
			if kind, name, _ := strings.Cut(heading, ": "); strings.EqualFold(kind, "Param") && row[column] != "" {
				own[name] = table.Text(row, column)
			}
		}
		m := jmhMetric{Score: draft.Known(score), Error: draft.Known(rows.Optional(row, margin)), Unit: row[at[4]]}
		benchmark, secondary, _ := strings.Cut(table.Text(row, at[0]), ":")
		threads := draft.Known(rows.Optional(row, at[2])).Int()
		m.add(run.Case(benchmark, JMHParams(own, threads)), row[at[1]], secondary)
		return nil
	})
}

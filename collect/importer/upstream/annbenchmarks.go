package upstream

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"benchpub/collect/importer/draft"
	"benchpub/collect/importer/table"
	"benchpub/collect/vector/best"
	"benchpub/internal/units"
	"benchpub/schemas"
)

// IsANNHeader reports whether a line is the header of ann-benchmarks' CSV export.
func IsANNHeader(line []byte) bool {
	if len(line) > 1000 || !bytes.ContainsAny(line, ",;\t") {
		return false
	}
	line = bytes.ToLower(line)
	return bytes.Contains(line, []byte("algorithm")) && bytes.Contains(line, []byte("k-nn"))
}

// ReadANN reads ann-benchmarks' CSV export. Each algorithm is a target.
func ReadANN(in *draft.Input) error {
	run := in.NewRun(vectorSuite)
	rows, err := table.Open(in, run)
	if err != nil {
		return err
	}
	algorithm := rows.Column("algorithm")
	if algorithm < 0 {
		return in.Wrap(errors.New("ann-benchmarks' export has a column named algorithm, and this has none"))
	}
	dataset, count, parameters := rows.Column("dataset"), rows.Column("count"), rows.Column("parameters")
	figures := []figure{
		{"k-nn", recallMetric()},
		{"qps", qpsMetric()},
		{"p50", draft.Lower("latency_p50", "ms").AsContext()},
		{"p95", draft.Lower("latency_p95", "ms").AsContext()},
		{"p99", draft.Lower("latency_p99", "ms").AsContext()},
		{"p999", draft.Lower("latency_p999", "ms").AsContext()},
		// One build serves many rows, and would be judged once for each.
		{"build", draft.Lower("build_time", units.Seconds).AsContext()},
		{"indexsize", draft.Lower("index_size", "KiB").AsContext()},
	}
	columns := make([]int, len(figures))
	for i, f := range figures {
		columns[i] = rows.Column(f.member)
	}
	uses := map[[2]string]int{}
	err = rows.Each(func(row []string) error {
		c := draft.Case{Run: run, Target: table.Text(row, algorithm), Name: best.Case, Params: make(schemas.Params, 0, 3)}
		for _, p := range [...]struct {
			name   string
			column int
		}{{"dataset", dataset}, {"k", count}, {"parameters", parameters}} {
			if text := table.Text(row, p.column); text != "" {
				c.Params = append(c.Params, schemas.Param{Name: p.name, Value: schemas.Scalar(strings.Clone(text))})
			}
		}
		// Some algorithms give different settings one name.
		if c.Has(best.Recall) {
			key := [2]string{c.Target, c.Params.Key()}
			uses[key]++
			c = c.With("parameters", fmt.Sprintf("%s #%d", table.Text(row, parameters), uses[key]+1))
		}
		for i, f := range figures {
			if cell := table.Text(row, columns[i]); cell != "" {
				value, _, err := rows.Figure(cell)
				if err != nil {
					return fmt.Errorf("%s: %w", f.member, err)
				}
				c.Add(f.metric, nil, value)
			} else if !f.metric.Context {
				c.Add(f.metric, nil)
			}
		}
		return nil
	})
	rankByRecall(run, "parameters")
	return err
}

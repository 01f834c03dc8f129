package best

import (
	"fmt"
	"io"
	"text/tabwriter"

	"benchpub/internal/units"
	"benchpub/schemas"
)

// Write prints a run's headline: each target's best QPS at each recall, and the settings that gave it.
func Write(w io.Writer, records []schemas.Record) {
	var subjects []string
	results := map[string][]*schemas.Record{}
	for i := range records {
		record := &records[i]
		if record.Metric != Metric {
			continue
		}
		subject := record.Params.String()
		if results[subject] == nil {
			subjects = append(subjects, subject)
		}
		results[subject] = append(results[subject], record)
	}
	for _, subject := range subjects {
		fmt.Fprintf(w, "best at %s:\n", subject)
		table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
		for _, record := range results[subject] {
			result := "not reached"
			if record.OK() {
				result = units.Format(median(record), record.Unit) + "\t" + record.Detail().Reason
			}
			fmt.Fprintf(table, "  %s\t%s\n", record.Target, result)
		}
		_ = table.Flush()
	}
}

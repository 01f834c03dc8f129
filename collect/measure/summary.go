package measure

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"benchpub/internal/central"
	"benchpub/internal/store"
	"benchpub/internal/units"
	"benchpub/schemas"
)

// The summary is short; report and compare show everything.
const (
	summaryRows     = 12
	summaryFindings = 5
)

// WriteSummary shows the medians of a run's first gated cells and its findings. Failures and severe findings come first.
func WriteSummary(w io.Writer, run *store.Run) {
	labels := run.Manifest.Labels()
	rows := summaryTable(run.Records, labels)
	if len(rows) > 0 {
		table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
		fmt.Fprintf(table, "\ncase\tmetric\t%s\n", strings.Join(labels, "\t"))
		for _, row := range rows[:min(len(rows), summaryRows)] {
			fmt.Fprintf(table, "%s\t%s\n", row.name, strings.Join(row.values, "\t"))
		}
		_ = table.Flush()
	}
	if more := len(rows) - summaryRows; more > 0 {
		fmt.Fprintf(w, "and %d more cells\n", more)
	}
	var severe, mild []schemas.Finding
	for _, finding := range run.Manifest.Findings {
		if finding.Severe {
			severe = append(severe, finding)
		} else {
			mild = append(mild, finding)
		}
	}
	findings := slices.Concat(severe, mild)
	for _, finding := range findings[:min(len(findings), summaryFindings)] {
		about := strings.TrimSpace(finding.Target + " " + finding.Case)
		fmt.Fprintf(w, "finding (%s): %s\n", cmp.Or(about, "run"), finding.Message)
	}
	if more := len(findings) - summaryFindings; more > 0 {
		fmt.Fprintf(w, "and %d more findings\n", more)
	}
}

type summaryRow struct {
	name      string
	values    []string
	failures  int
	attempted bool
}

// sharedParams names the parameters that are the same on every record, and so tell no two rows apart.
func sharedParams(records []schemas.Record) (names []string) {
	if len(records) == 0 {
		return nil
	}
	for _, p := range records[0].Params {
		if !slices.ContainsFunc(records, func(r schemas.Record) bool { return !r.Params.Contains(schemas.Params{p}) }) {
			names = append(names, p.Name)
		}
	}
	return names
}

func summaryTable(records []schemas.Record, labels []string) []*summaryRow {
	var rows []*summaryRow
	byCell, shared := map[string]*summaryRow{}, sharedParams(records)
	for i := range records {
		record := &records[i]
		if !record.Gates() {
			continue
		}
		row := byCell[record.CellKey()]
		if row == nil {
			name := strings.TrimSpace(record.Case + " " + record.Params.Without(shared...).String())
			row = &summaryRow{name: name + "\t" + record.Metric, values: make([]string, len(labels))}
			rows, byCell[record.CellKey()] = append(rows, row), row
		}
		value := cmp.Or(string(record.Detail().Cause), string(record.Status))
		if record.OK() {
			value = formatMedian(record)
		} else if record.Status != schemas.StatusSkipped && record.Status != schemas.StatusUnsupported {
			row.failures = 1
		}
		row.attempted = row.attempted || record.OK() || row.failures > 0
		row.values[slices.Index(labels, record.Target)] = value
	}
	rows = slices.DeleteFunc(rows, func(row *summaryRow) bool { return !row.attempted })
	slices.SortStableFunc(rows, func(a, b *summaryRow) int { return b.failures - a.failures })
	return rows
}

// formatMedian does not pass off a time below its clock's step as a zero.
func formatMedian(record *schemas.Record) string {
	median, step := central.Value(record), record.Detail().Resolution
	if median < step {
		return "< " + units.Format(step, record.Unit)
	}
	return units.Format(median, record.Unit)
}

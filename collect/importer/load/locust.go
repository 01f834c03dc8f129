package load

import (
	"cmp"
	"errors"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"benchpub/collect/importer/draft"
	"benchpub/collect/importer/table"
	"benchpub/internal/scrub"
	"benchpub/schemas"
)

const locustSuite = "locust"

// addLocust stores one endpoint. Locust's times are whole milliseconds, and include those of failures.
func addLocust(run *draft.Run, method, name string, t tally, quantile func(float64) float64) {
	c := run.Case(scrub.Text(name), nil) // by default a name is the address, with its query
	if method != "" {
		c = c.With("type", method)
	}
	requests{t, quantile, "ms", 1}.store(c.Distinct(responseTime))
}

// IsLocustHeader reports whether a line is the header of Locust's PREFIX_stats.csv.
func IsLocustHeader(line []byte) bool {
	// Its history has the same figures, each headed "Total ...".
	return table.HasHeadings(line, "type name request count") ||
		hasAll(line, "Failure Count", "Median Response Time") && !hasAll(line, "Total Failure Count")
}

// ReadLocustCSV reads Locust's statistics for each endpoint. Of their total it keeps only the rate.
func ReadLocustCSV(in *draft.Input) error {
	run := in.NewRun(locustSuite)
	rows, err := table.Open(in, run)
	if err != nil {
		return err
	}
	at, err := rows.Columns("Type", "Name", "Request Count", "Failure Count", "Median Response Time", "Max Response Time")
	if err != nil {
		return err
	}
	rate, tails := rows.Column("Requests/s"), tailColumns(rows.Header())
	var known []percentile
	return rows.Each(func(row []string) error {
		method, name := table.Text(row, at[0]), table.Text(row, at[1])
		f := figures{rows: rows, row: row}
		t := tally{int64(f.at(at[2])), int64(f.at(at[3]))}
		t.errors = min(t.errors, t.calls)
		if method == "" && (name == "Aggregated" || name == "Total") {
			// The users' waits set the rate as much as the server does.
			run.Case("(all requests)", nil).Optional(rateMetric().AsContext(), rows.Optional(row, rate)*t.successRate())
			return f.err
		}
		known = append(known[:0], percentile{0.5, f.at(at[4])})
		for _, tail := range tails {
			if t.calls > 0 { // else it is N/A
				known = append(known, percentile{tail.q, f.at(tail.column)})
			}
		}
		known = append(known, percentile{1, f.at(at[5])})
		addLocust(run, method, name, t, ofSuccesses(known, 1-t.successRate()))
		return f.err
	})
}

type tailColumn struct {
	q      float64
	column int
}

// tailColumns finds the percentiles above the median, headed as in "99.9%", from the lowest.
func tailColumns(header []string) (tails []tailColumn) {
	for column, heading := range header {
		digits, isPercent := strings.CutSuffix(heading, "%")
		percent, _ := strconv.ParseFloat(strings.Replace(digits, ",", ".", 1), 64)
		if isPercent && percent > 50 && percent <= 100 {
			tails = append(tails, tailColumn{percent / 100, column})
		}
	}
	slices.SortFunc(tails, func(a, b tailColumn) int { return cmp.Compare(a.q, b.q) })
	return tails
}

type locustEntry struct {
	Name     string       `json:"name"`
	Method   string       `json:"method"`
	Requests draft.Number `json:"num_requests"`
	Failures draft.Number `json:"num_failures"`
	// Histogram counts the requests by their time.
	Histogram map[float64]draft.Number `json:"response_times"`
}

// ReadLocust reads what Locust writes under --json or --json-file.
func ReadLocust(in *draft.Input) error {
	run := in.NewRun(locustSuite)
	return in.JSON(new(draft.Elements(in, func(e *locustEntry) error {
		if !e.Requests.Known || !e.Failures.Known {
			return errors.New("an entry needs num_requests and num_failures")
		}
		t := tally{e.Requests.Int(), min(e.Failures.Int(), e.Requests.Int())}
		addLocust(run, e.Method, e.Name, t, e.quantile(1-t.successRate()))
		return nil
	})))
}

// quantile takes the failures to have been the fastest, as ofSuccesses does.
func (e *locustEntry) quantile(failedShare float64) func(float64) float64 {
	times := slices.Sorted(maps.Keys(e.Histogram))
	var timed float64
	for _, count := range e.Histogram {
		timed += float64(count.Int())
	}
	return func(q float64) float64 {
		rank := math.Ceil((failedShare + q*(1-failedShare)) * timed)
		for _, time := range times {
			rank -= float64(e.Histogram[time].Int())
			if rank <= 0 {
				return time
			}
		}
		return schemas.Missing()
	}
}

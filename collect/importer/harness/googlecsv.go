package harness

import (
	"strings"

	"benchpub/collect/importer/draft"
	"benchpub/collect/importer/table"
)

// IsGoogleHeader reports whether a line is the header of Google Benchmark's CSV.
func IsGoogleHeader(line []byte) bool {
	return table.HasColumns(line, "real_time", "cpu_time", "time_unit", "name", "iterations")
}

// ReadGoogleCSV reads Google Benchmark's CSV.
func ReadGoogleCSV(in *draft.Input) error {
	run := in.NewRun(GoogleSuite)
	rows, err := table.Open(in, run)
	if err != nil {
		return err
	}
	g, part := NewGoogle(draft.Case{Run: run}), 0
	var headings []string
	for _, heading := range rows.Header() {
		headings = append(headings, strings.ToLower(heading))
	}
	err = rows.Each(func(row []string) error {
		if rows.Part != part {
			part = rows.Part
			g.endTable()
		}
		var r GoogleRow
		for column, heading := range headings {
			if !r.setText(heading, table.Text(row, column)) {
				r.setFigure(heading, rows.Header()[column], rows.Optional(row, column))
			}
		}
		if table.IsTotal(r.Name) && r.TimeUnit == "" && r.RealTime.Known {
			return nil
		}
		r.Skipped = r.Skipped && !r.RealTime.Known
		return g.Add(&r)
	})
	g.Close()
	return err
}

// setText takes a cell that is no figure, and reports whether it was one such.
func (r *GoogleRow) setText(heading, cell string) bool {
	switch {
	case cell == "" || heading == "label":
	case heading == "name":
		r.Name = cell
	case heading == "time_unit":
		r.TimeUnit = cell
	case heading == "error_occurred":
		r.ErrorOccurred, r.Skipped = strings.EqualFold(cell, "true"), strings.EqualFold(cell, "false")
	case heading == "error_message":
		r.ErrorMessage, r.SkipMessage = cell, cell
	default:
		return false
	}
	return true
}

func (r *GoogleRow) setFigure(heading, spelled string, value float64) {
	switch heading {
	case "iterations":
		r.Iterations = draft.Known(value)
	case "real_time":
		r.RealTime = draft.Known(value)
	case "cpu_time":
		r.CPUTime = draft.Known(value)
	case "bytes_per_second", "items_per_second":
		r.setCounter(heading, value)
	default:
		r.setCounter(spelled, value)
	}
}

func (r *GoogleRow) setCounter(name string, value float64) {
	if r.Rest == nil {
		r.Rest = map[string]any{}
	}
	r.Rest[name] = value
}

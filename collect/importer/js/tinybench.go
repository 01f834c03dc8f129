package js

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"benchpub/collect/importer/draft"
)

const tinybenchSuite = "tinybench"

// tinyRow is a task as {name, result}, or a row of bench.table().
type tinyRow struct {
	Name   string `json:"name"`
	Result *struct {
		State string         `json:"state"`
		Error jsontext.Value `json:"error"`
		// Latency holds the figures from version 3, which before that were at the top.
		Latency *tinyStats `json:"latency"`
		Flat    tinyStats  `json:",embed"`
	} `json:"result"`
	Cells map[string]any `json:",embed"`
}

// ReadTinybench reads an array of tinybench's tasks, or of its table's rows.
func ReadTinybench(in *draft.Input) error {
	var results []result
	rows := draft.Elements(in, func(row *tinyRow) error {
		results = append(results, row.result())
		return nil
	})
	if err := in.JSON(&rows); err != nil {
		return err
	}
	addResults(in.NewRun(tinybenchSuite), "ms", results)
	return nil
}

func (row *tinyRow) result() result {
	r := result{name: row.Name}
	switch outcome := row.Result; {
	case row.Name == "":
		var cells tinyCells
		for heading, value := range row.Cells {
			cells.set(heading, draft.Text(value))
		}
		return cells.result()
	case outcome == nil:
		return r.failed("it was not run")
	case outcome.Error != nil:
		return r.failed("")
	case outcome.State != "" && outcome.State != "completed":
		return r.failed(outcome.State)
	case outcome.Latency != nil:
		return outcome.Latency.fill(r)
	}
	return row.Result.Flat.fill(r)
}

// tinyCells is a row of the table, whose headings have changed with nearly every version.
type tinyCells struct {
	name, problem         string
	mean, median, samples draft.Number
}

func (c *tinyCells) set(heading, cell string) {
	switch heading {
	case "Task name", "Task Name":
		c.name = cell
	case "Latency avg (ns)", "Latency average (ns)", "Average Time (ns)":
		c.mean = leadingNumber(cell, 1e-6)
	case "Latency med (ns)", "Latency median (ns)":
		c.median = leadingNumber(cell, 1e-6)
	case "Samples":
		c.samples = leadingNumber(cell, 1)
	case "Error", "Remarks":
		c.problem += cell
	}
}

// leadingNumber reads the first figure of "5007.0 ± 60.00".
func leadingNumber(cell string, factor float64) draft.Number {
	digits, _, _ := strings.Cut(cell, " ")
	x, err := strconv.ParseFloat(digits, 64)
	if err != nil {
		return draft.Number{}
	}
	return draft.Known(draft.Scale(x, factor))
}

func (c *tinyCells) result() result {
	r := result{name: c.name}
	if c.problem != "" {
		return r.failed(c.problem)
	}
	r.time, r.calls = typical(c.median, c.mean, draft.Number{}), c.samples
	return r
}

// bar parts the cells of console.table.
const bar = "│"

// IsTinybenchHeader reports whether a line is the header of console.table(bench.table()).
func IsTinybenchHeader(line []byte) bool {
	return bytes.HasPrefix(line, []byte(bar)) &&
		(bytes.Contains(line, []byte(" Task name ")) || bytes.Contains(line, []byte(" Task Name ")))
}

// ReadTinybenchTable reads the tables that console.table(bench.table()) printed in a log.
func ReadTinybenchTable(in *draft.Input) error {
	var headings []string
	var results []result
	var last int
	err := in.EachLine(func(line draft.Line) {
		last = line.Number
		switch text := string(line.Text); {
		case IsTinybenchHeader(line.Text):
			headings = splitCells(text)
		case strings.HasPrefix(text, "└"):
			headings = nil
		case headings != nil && strings.HasPrefix(text, bar) && strings.HasSuffix(text, bar):
			var cells tinyCells
			row := splitCells(text)
			for i, cell := range row[:min(len(row), len(headings))] {
				cells.set(headings[i], unquote(cell))
			}
			if len(row) >= len(headings) {
				results = append(results, cells.result())
			}
		}
	})
	run := in.NewRun(tinybenchSuite)
	addResults(run, "ms", results)
	if headings != nil {
		run.CutShort(last, "its last table has no bottom border")
	}
	return err
}

func splitCells(line string) []string {
	cells := strings.Split(strings.TrimSuffix(strings.TrimPrefix(line, bar), bar), bar)
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(cell)
	}
	return cells
}

// unquote takes off the quotes that Node and Deno put around text, and Bun does not.
func unquote(cell string) string {
	if len(cell) < 2 || !strings.Contains("'\"`", cell[:1]) || cell[len(cell)-1] != cell[0] {
		return cell
	}
	return strings.ReplaceAll(cell[1:len(cell)-1], `\\`, `\`)
}

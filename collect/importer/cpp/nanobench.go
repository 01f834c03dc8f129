package cpp

import (
	"bytes"
	"math"
	"strings"

	"benchpub/collect/importer/draft"
	"benchpub/collect/importer/table"
	"benchpub/internal/units"
	"benchpub/schemas"
)

const nanobenchSuite = "nanobench"

// nanoResult holds the medians of one call, which does Batch units of work.
type nanoResult struct {
	Title        string       `json:"title"`
	Name         string       `json:"name"`
	Unit         string       `json:"unit"`
	Batch        draft.Number `json:"batch"`
	Complexity   draft.Number `json:"complexityN"`
	Seconds      draft.Number `json:"median(elapsed)"`
	Instructions draft.Number `json:"median(instructions)"`
}

// add stores the figures for one unit of work, which are the only ones that all three formats have.
func (r *nanoResult) add(run *draft.Run) {
	c := run.Case(r.Name, nil)
	if r.Title != "" && r.Title != "benchmark" {
		c = c.With("title", r.Title)
	}
	if r.Unit != "" && r.Unit != "op" {
		c = c.With("per", r.Unit)
	}
	if n := r.Complexity.Value(); n > 0 {
		c = c.With("n", n)
	}
	metric, batch := draft.Lower("elapsed", units.Seconds), draft.FirstKnown(r.Batch, draft.Known(1))
	c = c.Distinct(metric.Name)
	c.Add(metric, nil, draft.Scale(r.Seconds.Value(), 1/batch))
	// Without access to the CPU's counters this is zero.
	if instructions := r.Instructions.Value(); instructions > 0 {
		c.Add(draft.Lower("instructions", units.Count).AsContext(), nil, instructions/batch)
	}
}

// ReadNanobench reads what nanobench renders with templates::json().
func ReadNanobench(in *draft.Input) error {
	run := in.NewRun(nanobenchSuite)
	var file struct {
		Results draft.Array[nanoResult] `json:"results"`
	}
	file.Results = draft.Elements(in, func(r *nanoResult) error {
		r.add(run)
		return nil
	})
	return in.JSON(&file)
}

// IsNanobenchCSV reports whether a line is the header of templates::csv().
func IsNanobenchCSV(line []byte) bool {
	return table.HasHeadings(line, "title name unit batch elapsed")
}

// ReadNanobenchCSV reads what nanobench renders with templates::csv().
func ReadNanobenchCSV(in *draft.Input) error {
	run := in.NewRun(nanobenchSuite)
	rows, err := table.Open(in, run)
	if err != nil {
		return err
	}
	at, err := rows.Columns("title", "name", "unit", "batch", "elapsed")
	if err != nil {
		return err
	}
	instructions := rows.Column("instructions")
	return rows.Each(func(row []string) error {
		r := nanoResult{Title: table.Text(row, at[0]), Name: table.Text(row, at[1]), Unit: table.Text(row, at[2])}
		r.Batch, r.Seconds = draft.Known(rows.Optional(row, at[3])), draft.Known(rows.Optional(row, at[4]))
		r.Instructions = draft.Known(rows.Optional(row, instructions))
		if !r.Batch.Known { // the time of an unknown amount of work says nothing
			r.Seconds = draft.Number{}
		}
		r.add(run)
		return nil
	})
}

// IsNanobenchHeader reports whether a line is the header of the table that nanobench prints.
func IsNanobenchHeader(line []byte) bool {
	return bytes.HasPrefix(line, []byte("|")) && bytes.Contains(line, []byte(" err% ")) && bytes.Contains(line, []byte(" total "))
}

// nanoTable is what a printed table's header says. Its last column is headed by the title, and holds the names.
type nanoTable struct {
	title, unit string
	// secondsPer converts the column of times, which that of rates follows.
	secondsPer                            float64
	width, time, complexity, instructions int
}

// ReadNanobenchConsole reads the Markdown tables that nanobench prints.
func ReadNanobenchConsole(in *draft.Input) error {
	run := in.NewRun(nanobenchSuite)
	var t *nanoTable
	return in.EachLine(func(line draft.Line) {
		switch text := string(line.Text); {
		case IsNanobenchHeader(line.Text):
			t = nanoHeader(text)
		case t == nil || !strings.HasPrefix(text, "|"):
		case line.Unended && strings.Count(text, "`")%2 == 1, line.Unended && !strings.Contains(text, "`"):
			run.CutShort(line.Number, "its last row is incomplete")
		case strings.Contains(text, "`"):
			if r, ok := t.row(text); ok {
				r.add(run)
			} else {
				run.Faultf(line.Number, "cannot read %.100q as a result", text)
			}
		}
	})
}

func nanoHeader(line string) *nanoTable {
	t := &nanoTable{time: -1, complexity: -1, instructions: -1}
	for heading := ""; heading != "total" && line != ""; t.width++ {
		heading, line, _ = strings.Cut(line, "|")
		heading = strings.TrimSpace(heading)
		top, unit, isRatio := strings.Cut(heading, "/")
		switch {
		case heading == "complexityN":
			t.complexity = t.width
		case isRatio && t.time < 0:
			t.time, t.unit, t.secondsPer = t.width, unit, schemas.Missing()
			if stored, factor := units.Normalize(top); stored == units.Seconds {
				t.secondsPer = factor
			}
		case top == "ins":
			t.instructions = t.width
		}
	}
	t.title = strings.TrimSpace(strings.TrimSuffix(line, "|"))
	return t
}

func (t *nanoTable) row(line string) (r nanoResult, ok bool) {
	cells := strings.SplitN(line, "|", t.width+1)
	if t.time < 0 || len(cells) <= t.width {
		return r, false
	}
	figure := func(column int) float64 {
		if column < 0 {
			return schemas.Missing()
		}
		return number(strings.TrimSpace(cells[column]))
	}
	name, _, _ := strings.Cut(cells[t.width], "(Unstable")
	first, last := strings.IndexByte(name, '`'), strings.LastIndexByte(name, '`')
	// Both columns have two decimals, so the larger figure is the more exact.
	seconds := draft.Scale(figure(t.time), t.secondsPer)
	if rate := figure(t.time + 1); rate > figure(t.time) || math.IsNaN(t.secondsPer) {
		seconds = 1 / rate
	}
	if first == last || math.IsNaN(seconds) {
		return r, false
	}
	return nanoResult{
		Title: t.title, Name: strings.ReplaceAll(name[first+1:last], "``", "`"), Unit: t.unit, Seconds: draft.Known(seconds),
		Complexity: draft.Known(figure(t.complexity)), Instructions: draft.Known(figure(t.instructions)),
	}, true
}

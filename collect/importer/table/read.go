package table

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"benchpub/collect/importer/draft"
	"benchpub/internal/sheet"
	"benchpub/schemas"
)

// Read reads a table of results. Rows of one target, case and parameter set are its rounds.
func Read(in *draft.Input) error {
	run := in.NewRun("")
	rows, err := Open(in, run)
	if err != nil {
		return err
	}
	c, err := classify(rows.layout)
	if err != nil {
		return fmt.Errorf("%s:%d: %w", in.Name, rows.headerLine, err)
	}
	figures := map[int]bool{c.at[roleValue]: true}
	for _, metric := range c.metrics {
		figures[metric.index] = true
	}
	// A parameter such as "1,5" says nothing of how figures are written.
	rows.decimal = decimalMark(rows.sample, func(column int) bool { return figures[column] })
	run.Verbatim = c.exported
	r := &reader{Rows: rows, columns: c, named: map[[2]string]sheet.Metric{}, first: map[scope]string{}}
	return rows.Each(r.read)
}

type reader struct {
	*Rows
	*columns
	// named remembers what a long table's metric and unit cells meant.
	named map[[2]string]sheet.Metric
	// first holds the first run and commit that a row named.
	first map[scope]string
}

type scope struct {
	role   role
	target string
}

func (r *reader) text(row []string, of role) string { return Text(row, r.at[of]) }

func (r *reader) read(row []string) error {
	if err := r.checkOneRun(row); err != nil {
		return err
	}
	if slices.ContainsFunc(r.rounds, func(column int) bool { return isSummary(row[column]) }) {
		return nil
	}
	status, reason := r.outcome(row)
	record := schemas.Record{
		Suite: r.text(row, roleSuite), Target: r.text(row, roleTarget), Case: r.text(row, roleCase), Digest: r.text(row, roleDigest),
	}
	if record.Status = status; status != "" {
		record.Edit().Reason = reason
	}
	if r.at[roleCase] < 0 {
		record.Case = "benchmark"
	} else if record.Case == "" {
		r.run.Faultf(r.Line, "the row has nothing under %q, and was left out", r.header[r.at[roleCase]])
		return nil
	}
	for _, p := range r.params {
		if text := Text(row, p.index); row[p.index] != "" {
			if !r.exported && p.name != "version" {
				text = withoutZeroFraction(text)
			}
			record.Params = append(record.Params, schemas.Param{Name: p.name, Value: draft.Scalar(text)})
		}
	}
	if r.at[roleValue] >= 0 {
		metric, err := r.longMetric(row)
		if err == nil {
			err = r.add(row, record, metric)
		}
		if err != nil {
			return err
		}
	}
	for _, metric := range r.metrics {
		if row[metric.index] != "" || !metric.ours && status != "" {
			if err := r.add(row, record, metric); err != nil {
				return err
			}
		}
	}
	return nil
}

// checkOneRun refuses the rows of several runs or commits, which would be taken for rounds.
// Targets may each have their own commit.
func (r *reader) checkOneRun(row []string) error {
	for _, s := range [...]scope{{roleRun, ""}, {roleCommit, r.text(row, roleTarget)}} {
		switch text, first := r.text(row, s.role), r.first[s]; {
		case text == "" || text == first:
		case first == "":
			r.first[s] = text
		default:
			return fmt.Errorf("%s: %.40q and %.40q are not rounds of one run: split the table, or head that column target to compare them", r.header[r.at[s.role]], first, text)
		}
	}
	return nil
}

// isSummary spots the cell that marks a row as a statistic of the rounds around it.
func isSummary(cell string) bool {
	return cell != "" && !startsWithDigit(cell) && (isStatistic(cell) || isOneOf(cell, "mean average avg median geomean total sum count all summary"))
}

// longMetric reads the metric of the value column from the row's own cells.
func (r *reader) longMetric(row []string) (metricColumn, error) {
	key := [2]string{r.text(row, roleMetric), r.text(row, roleUnit)}
	m, seen := r.named[key]
	if !seen {
		name, unit := key[0], key[1]
		if m, _ = metricOf(name); unit != "" || m.Name == "" {
			m.Name, m.Unit, m.Better = cmp.Or(name, draft.Unnamed(unit).Name), unit, draft.Direction(name, unit)
		}
		r.named[key] = m
	}
	column := metricColumn{index: r.at[roleValue], Metric: m}
	if better := draft.Words(r.text(row, roleBetter)); len(better) > 0 {
		word := strings.NewReplacer("smaller", "lower", "less", "lower", "bigger", "higher", "larger", "higher", "more", "higher").Replace(better[0])
		if err := column.Better.UnmarshalText([]byte(word)); err != nil {
			return column, fmt.Errorf("%s: %w", r.header[r.at[roleBetter]], err)
		}
		column.ours = true
	}
	return column, nil
}

func (r *reader) add(row []string, record schemas.Record, m metricColumn) error {
	cell, unit := row[m.index], ""
	status, reason := readStatus(cell)
	if record.Status != "" {
		status, reason, record.Extra = record.Status, record.Extra.Reason, nil
	} else if status == "" && cell != "" {
		value, written, err := r.Figure(cell)
		if errors.Is(err, errAmbiguous) {
			return fmt.Errorf("%s: %w", r.header[m.index], err)
		} else if err != nil {
			r.run.Faultf(r.Line, "%s: %v", r.header[m.index], err)
			status, reason = schemas.StatusInvalid, "its cell is not a number"
		} else {
			record.Values, unit = schemas.Values{value}, written
		}
	}
	if record.Status = status; status != "" {
		record.Edit().Reason = reason
	}
	if at := r.text(row, roleAt); at != "" && len(record.Values) > 0 {
		if seconds, _, err := r.Figure(at); err == nil && seconds == draft.Scale(seconds, 1) {
			record.Edit().At = schemas.Values{seconds}
		}
	}
	record.Metric, record.Better, record.Exact, record.Context, record.Paired = m.Name, m.Better, m.Exact, m.Context, m.Paired
	record.Unit = cmp.Or(unit, m.Unit, r.text(row, roleUnit), draft.NoUnit)
	if record.Unit != m.Unit && !m.ours {
		record.Better = draft.Direction(m.Name, record.Unit)
	}
	r.run.Add(record)
	return nil
}

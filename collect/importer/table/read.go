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

// Read reads a table of no known tool. Rows of one target, case and parameter set are its rounds.
func Read(in *draft.Input) error {
	run := in.NewRun("")
	rows, err := Open(in, run)
	if err != nil {
		return err
	}
	if isExport(rows.header) {
		return readExport(rows)
	}
	c, err := classify(rows.header)
	if err != nil {
		return fmt.Errorf("%s:%d: %w", in.Name, rows.headerLine, err)
	}
	figures := map[int]bool{c.at[roleValue]: true}
	for _, metric := range c.metrics {
		figures[metric.index] = true
	}
	// A parameter such as "1,5" says nothing of how figures are written.
	rows.decimal = decimalMark(rows.sample, func(column int) bool { return figures[column] })
	r := &reader{Rows: rows, columns: c, named: map[[2]string]sheet.Metric{}, firsts: map[group]string{}}
	r.anyTotal = true
	return rows.Each(r.read)
}

type reader struct {
	*Rows
	*columns
	// named remembers what a long table's metric and unit cells meant.
	named  map[[2]string]sheet.Metric
	firsts map[group]string
	// params and previous are those of this row and the one before, which most rows share.
	params, previous schemas.Params
}

// group is a set of rows that must agree under one heading.
type group struct{ heading, rows string }

// agree refuses a cell that differs from the first of its group, since such rows are not rounds of each other.
func (r *reader) agree(g group, cell, remedy string) error {
	first := cmp.Or(r.firsts[g], cell)
	r.firsts[g] = first
	if cell != "" && cell != first {
		return fmt.Errorf("%s: %.40q and %.40q are not rounds of one %s", g.heading, first, cell, remedy)
	}
	return nil
}

// checkRounds looks for signs that a row is no repeat of the others of its name.
func (r *reader) checkRounds(row []string, record *schemas.Record) (err error) {
	if column := r.at[roleCommit]; column >= 0 {
		err = r.agree(group{r.header[column], record.Target}, row[column],
			"run: split the table, or head that column target to compare them")
	}
	if description := r.text(row, roleDescription); description != "" || r.title != "" {
		cell := record.Target + "\x00" + record.CellKey() + r.text(row, roleMetric)
		err = cmp.Or(err,
			r.agree(group{"description", cell}, description, "benchmark: head that column param:description, or ignore:description"),
			r.agree(group{"title", cell}, r.title, "benchmark: add a column that tells the tables apart, or delete their titles"))
	}
	return err
}

func (r *reader) text(row []string, of role) string { return Text(row, r.at[of]) }

func (r *reader) read(row []string) error {
	record, isResult, err := r.identify(row)
	if !isResult || err != nil {
		return err
	}
	status, reason := r.outcome(row)
	if r.at[roleValue] >= 0 {
		metric, err := r.longMetric(row)
		if err == nil {
			err = r.add(row, record, metric, status, reason)
		}
		if err != nil {
			return err
		}
	}
	for _, metric := range r.metrics {
		if metric.mixed && !isFigure(row[metric.index]) || row[metric.index] == "" && status == "" {
			continue
		}
		if err := r.add(row, record, metric, status, reason); err != nil {
			return err
		}
	}
	return nil
}

// identify reads a row's target, case and parameters, unless it only sums up other rows.
func (r *reader) identify(row []string) (record schemas.Record, isResult bool, err error) {
	record = schemas.Record{
		Suite: r.text(row, roleSuite), Target: r.text(row, roleTarget), Case: r.text(row, roleCase), Digest: r.text(row, roleDigest),
	}
	if column := r.at[roleTarget]; isFigure(record.Target) && !strings.EqualFold(r.header[column], "target") {
		return record, false, unplaced(r.header[column], record.Target)
	}
	r.params = r.params[:0]
	for _, column := range r.columns.params {
		text := Text(row, column.index)
		switch {
		case text == "":
		case column.role == roleRound && isSummary(text):
			return record, false, nil
		case column.role == roleUnknown && (isFigure(text) || isDate(text)):
			return record, false, unplaced(r.header[column.index], text)
		case !column.names(text):
		case r.at[roleCase] < 0 && record.Case == "" && (column.role == roleUnknown || column.role == roleIndex):
			record.Case = text
		case column.name == "version":
			r.params = append(r.params, schemas.Param{Name: column.name, Value: schemas.Scalar(text)})
		default:
			r.params = append(r.params, schemas.Param{Name: column.name, Value: schemas.Scalar(r.plainNumber(text))})
		}
	}
	slices.SortFunc(r.params, func(a, b schemas.Param) int { return strings.Compare(a.Name, b.Name) })
	if !slices.Equal(r.params, r.previous) {
		r.previous = slices.Clone(r.params)
	}
	record.Params = r.previous
	if r.at[roleCase] < 0 {
		record.Case = cmp.Or(record.Case, r.text(row, roleDescription), "benchmark")
	} else if record.Case == "" {
		r.run.Faultf(r.Line, "the row has nothing under %q, and was left out", r.header[r.at[roleCase]])
		return record, false, nil
	}
	figure := r.at[roleValue]
	if figure < 0 {
		figure = r.metrics[0].index
	}
	return record, !r.SumsUp(record.Case, row[figure]), r.checkRounds(row, &record)
}

// names reports whether a cell of the column tells benchmarks apart. A run "cold" does, and a run "3" does not.
func (p paramColumn) names(cell string) bool {
	switch p.role {
	case roleRound:
		return !strings.ContainsAny(cell, "0123456789")
	case roleIndex:
		return !isFigure(cell) && !isDate(cell)
	case roleValue:
		return isFigure(cell)
	}
	return true
}

func isDate(cell string) bool { return !draft.ParseTime(strings.ReplaceAll(cell, "/", "-")).IsZero() }

// longMetric reads the metric of the value column from the row's own cells.
func (r *reader) longMetric(row []string) (metricColumn, error) {
	key := [2]string{r.text(row, roleMetric), r.text(row, roleUnit)}
	m, seen := r.named[key]
	if !seen {
		name, unit := key[0], key[1]
		m, _ = metricOf(name)
		if unit != "" || m.Name == "" {
			m.Name, m.Unit, m.Better = cmp.Or(name, draft.Unnamed(unit).Name), unit, draft.Direction(name, unit)
		}
		r.named[key] = m
	}
	column := metricColumn{index: r.at[roleValue], Metric: m}
	if better := draft.Words(r.text(row, roleBetter)); len(better) > 0 {
		synonyms := map[string]string{"smaller": "lower", "less": "lower", "bigger": "higher", "larger": "higher", "more": "higher"}
		if err := column.Better.UnmarshalText([]byte(cmp.Or(synonyms[better[0]], better[0]))); err != nil {
			return column, fmt.Errorf("%s: %w", r.header[r.at[roleBetter]], err)
		}
		column.stated = true
	}
	return column, nil
}

// add stores a cell. Status and reason are the row's, if it did not succeed.
func (r *reader) add(row []string, record schemas.Record, m metricColumn, status schemas.Status, reason string) error {
	cell, unit := row[m.index], ""
	if status == "" && cell != "" {
		value, written, err := r.Figure(cell)
		if err == nil {
			record.Values, unit = schemas.Values{value}, written
		} else {
			status, reason, err = r.explain(m, cell, err)
		}
		if err != nil {
			return err
		}
	}
	if status != "" {
		record.Status, record.Edit().Reason = status, reason
	}
	record.Metric, record.Better, record.Exact, record.Context, record.Paired = m.Name, m.Better, m.Exact, m.Context, m.Paired
	record.Unit = cmp.Or(unit, m.Unit)
	if shared := r.text(row, roleUnit); record.Unit == "" && shared != "" && takesUnit(m.Name, shared) {
		record.Unit = shared
	}
	if record.Unit != m.Unit && !m.stated {
		record.Better = draft.Direction(m.Name, record.Unit)
	}
	record.Unit = cmp.Or(record.Unit, draft.NoUnit)
	r.run.Add(record)
	return nil
}

// explain finds why a metric's cell is no figure. Words under a heading such as "memory_model" show that it is no metric's.
func (r *reader) explain(m metricColumn, cell string, cause error) (status schemas.Status, reason string, err error) {
	heading := r.header[m.index]
	switch status, reason := readStatus(cell); {
	case status != "":
		return status, reason, nil
	case errors.Is(cause, errAmbiguous):
		return "", "", fmt.Errorf("%s: %w", heading, cause)
	case m.Unit == "" && m.index != r.at[roleValue] && (!startsWithDigit(cell) || isDate(cell)):
		return "", "", unplaced(heading, cell)
	}
	r.run.Faultf(r.Line, "%s: %v", heading, cause)
	return schemas.StatusInvalid, "its cell is not a number", nil
}

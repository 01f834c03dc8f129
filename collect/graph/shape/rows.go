package shape

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"benchpub/collect/graph/csvfile"
	"benchpub/collect/graph/sample"
	"benchpub/internal/suggest"
)

// mostRows is the most rows of a file or a query that parameters are drawn from.
const mostRows = 100_000

// HasRows reports whether the shape takes parameters from a file or a query.
func (s *Shape) HasRows() bool { return s.ParamsFile != "" || s.ParamsQuery != "" }

// DrawsOwnData reports whether the parameters are values from the user's data, which are not for publishing.
func (s *Shape) DrawsOwnData(people Population) bool { return s.HasRows() || len(people.Nodes) > 0 }

// Rows gathers a shape's parameter sets from rows of named columns.
type Rows struct {
	shape *Shape
	// positions says where in a row each parameter is.
	positions map[string]int
	kept      sample.Sample[Params]
}

// NewRows requires a column for each parameter that the query uses and params does not draw.
func (s *Shape) NewRows(columns []string) (*Rows, error) {
	r := &Rows{shape: s, positions: map[string]int{}, kept: sample.Sample[Params]{Size: mostRows}}
	for _, name := range s.undrawn() {
		if err := errors.Join(checkParamName(name), suggest.Check("column", name, columns)); err != nil {
			return nil, fmt.Errorf("the query uses $%s: %w", name, err)
		}
		r.positions[name] = slices.Index(columns, name)
	}
	return r, nil
}

func (r *Rows) params(row []any) (Params, error) {
	params := make(Params, len(r.positions))
	for name, at := range r.positions {
		if row[at] == nil {
			return nil, fmt.Errorf("%s has no value: leave such rows out", name)
		}
		if err := checkValue(row[at]); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		params[name] = row[at]
	}
	return params, nil
}

// Add takes one row of a query. What is kept does not depend on their order, which each engine chooses for itself.
func (r *Rows) Add(row []any) error {
	params, err := r.params(row)
	if err == nil {
		r.kept.Add(params.String(), params)
	}
	return err
}

// Keep gives the rows to the shape.
func (r *Rows) Keep() error {
	r.shape.rows = r.kept.Items()
	if len(r.shape.rows) == 0 {
		return errors.New("it returned no rows")
	}
	return nil
}

// ReadRows reads ParamsFile. It keeps repeated rows, so that a log of real queries keeps its skew.
func (s *Shape) ReadRows(ctx context.Context) error {
	file, err := csvfile.Open(s.ParamsFile)
	if err != nil {
		return err
	}
	var names []string
	for _, column := range file.Columns {
		names = append(names, column.Name)
	}
	rows, err := s.NewRows(names)
	if err != nil {
		return fmt.Errorf("%s: %w", s.ParamsFile, err)
	}
	if err := file.Survey(ctx, func([]string) error { return nil }); err != nil {
		return err
	}
	values, number := make([]any, len(names)), 0
	err = file.Each(ctx, func(row []string) error {
		for i, column := range file.Columns {
			values[i] = column.Value(row[i])
		}
		params, err := rows.params(values)
		number++
		rows.kept.Add(strconv.Itoa(number), params)
		return err
	})
	if err != nil {
		return err
	}
	return rows.Keep()
}

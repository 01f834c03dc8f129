package graph

import (
	"context"
	"errors"
	"fmt"

	"benchpub/collect/graph/driver"
	"benchpub/collect/graph/shape"
	"benchpub/collect/measure"
	"benchpub/schemas"
)

// provideRows reads the parameters of the shapes that take them from a file or a query.
func (s *suite) provideRows(ctx context.Context, shapes shape.Catalog) error {
	for _, sh := range shapes {
		if sh.ParamsFile != "" {
			if err := sh.ReadRows(ctx); err != nil {
				return fmt.Errorf("shape %s: params_file: %w", sh.Name, err)
			}
		}
	}
	asking := shapes.Where(func(sh *shape.Shape) bool { return sh.ParamsQuery != "" })
	switch {
	case len(asking) == 0:
		return nil
	case s.servers == nil || len(s.servers.subjects) == 0:
		return fmt.Errorf("shape %s: params_query needs an engine, and this command has none: use params_file", asking[0].Name)
	}
	// The first target answers for all, so that they get the same commands.
	first, err := s.servers.subjects[0].open(ctx)
	if err != nil {
		return fmt.Errorf("target %s, which is asked for parameters: %w", s.servers.subjects[0].Label, err)
	}
	for _, sh := range asking {
		if err := first.askForRows(ctx, sh, s.profile.policyFor(sh, s.options.Policy)); err != nil {
			return fmt.Errorf("shape %s: params_query on %s: %w", sh.Name, first.Label, err)
		}
	}
	return first.Close()
}

func (s *subject) askForRows(ctx context.Context, sh *shape.Shape, policy shape.Policy) error {
	conns, err := s.connections(ctx, 1)
	if err != nil {
		return err
	}
	reply, err := send(ctx, policy, conns[0], driver.Query{Text: sh.ParamsQuery})
	if measure.HasStatus(classify(err), schemas.StatusTimeout) {
		return fmt.Errorf("%w: give it a LIMIT, or raise --server-timeout-ms", err)
	}
	if err != nil {
		return err
	}
	rows, err := sh.NewRows(reply.Columns())
	if err != nil {
		return fmt.Errorf("%w; name each column as in RETURN n.id AS id", err)
	}
	var fault error
	err = reply.Rows(ctx, func(row []any) {
		if fault == nil {
			fault = rows.Add(row)
		}
	})
	if err := errors.Join(err, fault); err != nil {
		return err
	}
	return rows.Keep()
}

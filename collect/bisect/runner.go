package bisect

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"benchpub/collect/check"
	"benchpub/collect/measure"
	"benchpub/internal/budget"
	"benchpub/internal/casename"
	"benchpub/internal/decide"
	"benchpub/internal/store"
	"benchpub/internal/suggest"
	"benchpub/schemas"
)

// Runner measures commits through a project's harness. Its workspace builds each once.
type Runner struct {
	Workspace *check.Workspace
	// Pattern, if set, names the benchmarks to search among.
	Pattern     string
	GatedMetric string
	// MaxTime bounds a first measurement; zero is the harness's own.
	MaxTime time.Duration
	// Scratch takes the runs, which are not kept.
	Scratch string
	// Judge gives the verdicts on a run, under the budgets that it holds.
	Judge func(*store.Run) (*schemas.Analysis, error)
}

// Measure answers a Question.
func (r *Runner) Measure(ctx context.Context, q Question) ([]schemas.Cell, error) {
	plan, err := r.plan(ctx, q)
	if err != nil {
		return nil, err
	}
	// Rounds go on only for the one metric, while the verdict may be asked for any.
	judging := schemas.Judging{BudgetPct: &q.BudgetPct, GatedMetric: r.GatedMetric}
	steering := judging
	if q.Metric != "" {
		steering.GatedMetric = q.Metric
	}
	budgets, err := budget.New(steering, "")
	if err != nil {
		return nil, err
	}
	if r.MaxTime > 0 {
		plan.MaxTime = r.MaxTime
	}
	plan.MinRounds, plan.MaxTime = measure.DefaultMinRounds<<q.Attempt, plan.MaxTime*time.Duration(1+q.Attempt)
	run, err := measure.Run(ctx, plan, measure.Options{
		Results: r.Scratch, Judging: judging, Judge: &decide.Judge{Budgets: budgets}, Seed: uint64(q.Attempt), Log: io.Discard,
	})
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(run.Dir)
	analysis, err := r.Judge(run)
	if err != nil {
		return nil, err
	}
	return analysis.Cells, nil
}

func (r *Runner) plan(ctx context.Context, q Question) (*measure.Plan, error) {
	base, err := r.Workspace.Checkout(ctx, q.Base)
	if err != nil {
		return nil, err
	}
	head, err := r.Workspace.Checkout(ctx, q.Head)
	if err != nil {
		return nil, err
	}
	var selection check.Selection
	var offered []string
	matches := casename.Matcher(r.Pattern)
	switch {
	case q.Case != "":
		selection.Cases = func(name string) bool { return name == q.Case }
	case r.Pattern != "":
		selection.Cases = func(name string) bool {
			offered = append(offered, name)
			return matches(name)
		}
	}
	plan, err := r.Workspace.Plan(ctx, base, head, selection)
	if broken, ok := errors.AsType[*check.BuildError](err); ok && ctx.Err() == nil {
		if q.Case == "" {
			return nil, broken // an end: the user needs the compiler's own words
		}
		return nil, fmt.Errorf("%s: %w", broken.Side, ErrUnmeasurable)
	}
	if len(offered) > 0 && !slices.ContainsFunc(offered, matches) {
		slices.Sort(offered)
		return nil, fmt.Errorf("--case: %w", suggest.Unknown("benchmark", r.Pattern, slices.Compact(offered)))
	}
	return plan, err
}

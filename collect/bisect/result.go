package bisect

import (
	"context"
	"fmt"

	"benchpub/internal/units"
	"benchpub/schemas"
)

// change spells a cell's change with its interval.
func change(cell schemas.Cell) string {
	switch {
	case isIdentical(cell):
		return "the same code"
	case cell.DeltaPct == nil:
		return "from zero"
	case cell.DeltaLowPct == nil || cell.Method == schemas.MethodBudget:
		return units.FormatChange(*cell.DeltaPct)
	}
	bounds := units.FormatBounds(*cell.DeltaPct, *cell.DeltaLowPct, *cell.DeltaHighPct)
	return fmt.Sprintf("%s (%s)", units.FormatChange(*cell.DeltaPct), bounds)
}

func (s *search) result(outcome schemas.Outcome, cell schemas.Cell) *schemas.Bisection {
	return &schemas.Bisection{
		Outcome: outcome, Case: s.total.Case, Params: s.total.Params, Metric: s.total.Metric, TotalPct: s.total.DeltaPct,
		DeltaPct: cell.DeltaPct, DeltaLowPct: cell.DeltaLowPct, DeltaHighPct: cell.DeltaHighPct,
	}
}

func (s *search) name() string {
	name := "the " + s.total.Metric + " of " + s.total.Case
	if s.severalParams {
		name += " " + s.total.Params.String()
	}
	return name
}

func (s *search) noSlowdown() *schemas.Bisection {
	result := s.result(schemas.OutcomeNoSlowdown, s.total)
	switch {
	case s.total.Case == "":
		result.Message = "There is no slowdown: the two ends run the same code."
	case s.total.Verdict == schemas.CellInconclusive:
		result.Outcome = schemas.OutcomeUndecided
		result.Message = fmt.Sprintf("No slowdown of %g%% could be confirmed between the ends: %s changed by %s. "+
			"A longer --max-time, or a smaller --min-change, may decide it.", s.BudgetPct, s.name(), change(s.total))
	default:
		result.Message = fmt.Sprintf("There is no slowdown of %g%% or more between the ends: %s changed by %s.",
			s.BudgetPct, s.name(), change(s.total))
	}
	return result
}

func (s *search) describe(ctx context.Context, found finding) *schemas.Bisection {
	last := found.commits[len(found.commits)-1]
	result := s.result(found.outcome, s.total)
	total := fmt.Sprintf("Between the ends, %s changed by %s", s.name(), change(s.total))
	switch found.outcome {
	case schemas.OutcomeUnmeasurable:
		result.Candidates = found.commits
		result.Message = fmt.Sprintf("%s. The cause is in %.10s^..%.10s, where commits do not build or lack the benchmark.",
			total, found.commits[0], last)
	case schemas.OutcomeUndecided:
		result.Candidates = found.commits
		result.Message = fmt.Sprintf("%s. %.10s is the likeliest cause, but noise kept it from being confirmed, at %s. Try a longer --max-time.",
			total, last, change(found.step))
	case schemas.OutcomeSpread:
		result.Message = fmt.Sprintf("%s, spread over several commits. Most of it is there by %.10s, whose own part is %s. "+
			"To find the others, bisect on each side of that commit.", total, last, change(found.step))
	default:
		result = s.result(found.outcome, found.step)
		result.Commit, result.Merge = &last, found.merge
		result.Subject, _ = s.Git.Run(ctx, "log", "-1", "--no-show-signature", "--format=%s", last, "--")
		before, after := units.Format(*found.step.Baseline, found.step.Unit), units.Format(*found.step.Candidate, found.step.Unit)
		result.Message = fmt.Sprintf("Commit %.10s (%s) took %s from %s to %s", last, result.Subject, s.name(), before, after)
		if found.step.DeltaPct != nil {
			result.Message += ", a change of " + change(found.step)
		}
		result.Message += "."
		if found.merge != "" {
			result.Message += fmt.Sprintf(" It came with the merge %.10s.", found.merge)
		}
		if leavesSome(found.step, s.total) {
			result.Message += " " + total + ", so the rest is spread over other commits."
		}
	}
	return result
}

// leavesSome reports whether a step is clearly less than the whole slowdown.
func leavesSome(step, total schemas.Cell) bool {
	if step.DeltaLowPct == nil || total.DeltaLowPct == nil || step.Worsening() > 0.9*total.Worsening() {
		return false
	}
	return *step.DeltaHighPct < *total.DeltaLowPct || *step.DeltaLowPct > *total.DeltaHighPct
}

package compare

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"benchpub/internal/budget"
	"benchpub/internal/phrase"
	"benchpub/internal/units"
	"benchpub/schemas"
)

func goalIn(bound *budget.Bound, r *schemas.Record) (*float64, error) {
	if bound == nil {
		return nil, nil
	}
	if bound.Unit != "" && bound.Unit != r.Unit && r.OK() {
		return nil, fmt.Errorf("the absolute target for %s of %s is in %q, but the metric is in %q: "+
			"correct the unit, or narrow the rule", r.Metric, r.Case, bound.Unit, r.Unit)
	}
	return &bound.Value, nil
}

// guardOf gives a cell its floor, absolute targets and goal. A goal that is asked to gate becomes a target.
func (c *comparison) guardOf(cell *schemas.Cell, limits budget.Limits, r *schemas.Record) (*schemas.Guard, error) {
	least, leastErr := goalIn(limits.Min, r)
	most, mostErr := goalIn(limits.Max, r)
	guard := &schemas.Guard{Floor: limits.Floor, Min: least, Max: most}
	switch goal, higher := limits.Goal, r.Better == schemas.Higher; {
	case goal == nil:
	case c.options.GateGoals && higher:
		guard.Min = cmp.Or(least, goal)
	case c.options.GateGoals:
		guard.Max = cmp.Or(most, goal)
	case cell.Candidate != nil:
		guard.Goal = &schemas.Goal{Value: *goal, Met: shortfall(*cell.Candidate, *goal, higher) == 0}
	}
	return guard, cmp.Or(leastErr, mostErr)
}

// shortfall is how far a value misses a target, or zero.
func shortfall(value, target float64, atLeast bool) float64 {
	excess := value - target
	if atLeast {
		excess = -excess
	}
	if excess > 1e-9*math.Abs(target) {
		return excess
	}
	return 0
}

func hasTarget(cell schemas.Cell) bool {
	return cell.Guard != nil && (cell.Guard.Min != nil || cell.Guard.Max != nil)
}

func hasGoal(cell schemas.Cell) bool { return cell.Guard != nil && cell.Guard.Goal != nil }

// checkGoals holds the candidate's figure against its absolute targets, whatever the baseline did.
func checkGoals(cell *schemas.Cell) {
	if !hasTarget(*cell) {
		return
	}
	if cell.Candidate == nil {
		if cell.Context && cell.Verdict != schemas.CellSkipped && cell.ReasonCode != schemas.ReasonIdentical {
			cell.Context, cell.Effect = false, schemas.VerdictAdvisory
		}
		return
	}
	for i, bound := range [...]*float64{cell.Guard.Min, cell.Guard.Max} {
		if bound == nil {
			continue
		}
		target := [...]string{"at least ", "at most "}[i] + units.Format(*bound, cell.Unit)
		if excess := shortfall(*cell.Candidate, *bound, i == 0); excess > 0 {
			missTarget(cell, target, excess)
			return
		}
		if slices.Contains([]schemas.CellVerdict{schemas.CellAdded, schemas.CellUnchanged, schemas.CellImproved}, cell.Verdict) {
			cell.Reason = "meets the absolute target of " + target
		}
	}
}

func missTarget(cell *schemas.Cell, target string, excess float64) {
	verdict := schemas.CellRegressed
	if cell.Verdict == schemas.CellDiverged || cell.Verdict == schemas.CellFailed {
		verdict = cell.Verdict
	}
	by := units.Format(excess, cell.Unit)
	if cell.Unit == units.Ratio {
		by = strings.TrimSuffix(by, "%") + " points"
	}
	cell.Context = false
	settle(cell, verdict, schemas.VerdictRegressed, fmt.Sprintf("misses the absolute target of %s, by %s", target, by))
	cell.ReasonCode = schemas.ReasonMissedTarget
}

// goals spells how the suite's own goals went: "1 of 2 goals met". It is empty where there are none.
func (c *comparison) goals() string {
	met, all := 0, 0
	for _, cell := range c.Cells {
		if hasGoal(cell) {
			all++
		}
		if hasGoal(cell) && cell.Guard.Goal.Met {
			met++
		}
	}
	if all == 0 {
		return ""
	}
	return fmt.Sprintf("the suite's own goals are met in %d of %s", met, phrase.Count(all, "result"))
}

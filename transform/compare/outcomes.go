package compare

import (
	"fmt"

	"benchpub/internal/units"
	"benchpub/schemas"
)

// judgeOutcome judges a cell that lacks a measurement on some side.
func judgeOutcome(cell *schemas.Cell, p pair) {
	const regressed, advisory = schemas.VerdictRegressed, schemas.VerdictAdvisory
	was, is := outcomeOf(p.baseline), outcomeOf(p.candidate)
	switch {
	case is == wrong && was == measured:
		settle(cell, schemas.CellDiverged, regressed, explain("the candidate gave a wrong answer", p.candidate))
	case is == wrong:
		settle(cell, schemas.CellFailed, regressed, explain("the candidate gave a wrong answer", p.candidate))
	case is == failed && (was == failed || was == wrong):
		settle(cell, schemas.CellFailed, advisory, explain("still failing", p.candidate))
	case is == failed:
		settle(cell, schemas.CellFailed, regressed, explain("the candidate "+failure(p.candidate), p.candidate))
	case is == skipped && was == measured && optedOut(p.candidate):
		// Skipping takes a benchmark out of the gate, as removing it does.
		settle(cell, schemas.CellSkipped, advisory, explain("the candidate skipped it", p.candidate))
	case is == skipped:
		settle(cell, schemas.CellSkipped, "", explain("the candidate skipped it", p.candidate))
	case is == unread:
		refuse(cell, schemas.ReasonNotRecorded, "the gated metric was not recorded")
	case is == invalid:
		settle(cell, schemas.CellNotApplicable, advisory, explain("the candidate's measurement is invalid", p.candidate))
	case was == skipped:
		settle(cell, schemas.CellSkipped, "", explain("the baseline skipped it", p.baseline))
	case is == absent:
		settle(cell, schemas.CellRemoved, advisory, "only the baseline has it")
	case was == absent:
		settle(cell, schemas.CellAdded, "", "only the candidate has it")
	case was == wrong:
		settle(cell, schemas.CellDiverged, advisory, explain("the baseline gave a wrong answer", p.baseline))
	case was == unread:
		refuse(cell, schemas.ReasonNotRecorded, "the gated metric was not recorded")
	case was == invalid:
		settle(cell, schemas.CellNotApplicable, advisory, explain("the baseline's measurement is invalid", p.baseline))
	default:
		settle(cell, schemas.CellNotApplicable, advisory, explain("the baseline "+failure(p.baseline), p.baseline))
	}
}

// identical reports whether the cell went unmeasured because both sides run the same code.
func (p pair) identical() bool {
	same := func(r *schemas.Record) bool {
		return r != nil && r.Extra != nil && r.Extra.Cause == schemas.CauseIdentical
	}
	return same(p.baseline) && same(p.candidate)
}

// optedOut tells a benchmark that was skipped from one that cannot run, or whose code is the same as before.
func optedOut(r *schemas.Record) bool {
	return r.Status == schemas.StatusSkipped && r.Detail().Cause != schemas.CauseIdentical
}

type outcome int

const (
	absent outcome = iota
	measured
	skipped
	invalid
	unread
	failed
	wrong
)

func outcomeOf(r *schemas.Record) outcome {
	switch {
	case r == nil:
		return absent
	case r.OK():
		return measured
	case r.Detail().Cause == schemas.CauseWrongAnswer:
		return wrong
	case r.Status == schemas.StatusSkipped || r.Status == schemas.StatusUnsupported:
		return skipped
	case r.Status == notRecorded:
		return unread
	case r.Status == schemas.StatusInvalid:
		return invalid
	}
	return failed
}

func failure(r *schemas.Record) string {
	if r.Status == schemas.StatusTimeout {
		return "timed out"
	}
	return "failed"
}

func explain(what string, r *schemas.Record) string {
	if reason := r.Detail().Reason; reason != "" {
		return what + ": " + reason
	}
	return what
}

// checkFailedCalls keeps a candidate that fails more often from passing on the speed of what remained.
func checkFailedCalls(cell *schemas.Cell, p pair) {
	if !cell.Measured() || cell.Effect == schemas.VerdictRegressed {
		return
	}
	before, after := failedShare(p.baseline), failedShare(p.candidate)
	if after <= 2*before {
		return
	}
	reason := fmt.Sprintf("%s of the candidate's rounds or calls failed", units.Format(after, units.Ratio))
	switch {
	case after >= 0.5:
		settle(cell, schemas.CellFailed, schemas.VerdictRegressed, reason)
	case cell.Verdict != schemas.CellRegressed:
		settle(cell, schemas.CellInconclusive, schemas.VerdictAdvisory, reason+"; measuring without failures would decide it")
		cell.ReasonCode = schemas.ReasonFailedCalls
	}
}

func failedShare(r *schemas.Record) float64 {
	share := 1 - float64(len(r.Values.Present()))/float64(len(r.Values))
	if d := r.Extra; d != nil && d.Errors+d.Timeouts > 0 {
		share = max(share, float64(d.Errors+d.Timeouts)/float64(max(d.Calls, d.Errors+d.Timeouts)))
	}
	return share
}

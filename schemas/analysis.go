package schemas

import (
	"slices"
	"time"
)

// AnalysisVersion is the version of the analysis format.
const AnalysisVersion = 1

// Verdict is the outcome of a whole comparison.
type Verdict string

// The overall verdicts, the one that takes precedence first.
const (
	VerdictNotComparable Verdict = "not_comparable"
	VerdictRegressed     Verdict = "regressed"
	VerdictAdvisory      Verdict = "advisory"
	VerdictPass          Verdict = "pass"
)

// Enum lists the valid values.
func (Verdict) Enum() []string { return []string{"not_comparable", "regressed", "advisory", "pass"} }

// Gravity orders verdicts by how much they matter to a reader. It is least for no verdict. A regression
// in one job outranks another job that cannot be compared.
func (v Verdict) Gravity() int {
	return slices.Index([]Verdict{VerdictPass, VerdictAdvisory, VerdictNotComparable, VerdictRegressed}, v)
}

// CellVerdict is the outcome of one cell.
type CellVerdict string

// The cell verdicts.
const (
	CellRegressed     CellVerdict = "regressed"
	CellImproved      CellVerdict = "improved"
	CellUnchanged     CellVerdict = "unchanged"
	CellInconclusive  CellVerdict = "inconclusive"
	CellDiverged      CellVerdict = "diverged"
	CellFailed        CellVerdict = "failed"
	CellSkipped       CellVerdict = "skipped"
	CellAdded         CellVerdict = "added"
	CellRemoved       CellVerdict = "removed"
	CellNotApplicable CellVerdict = "not_applicable"
	// CellAccepted is a regression that its author has declared, and that fails nothing.
	CellAccepted CellVerdict = "accepted"
	// Between rivals, the candidate is faster (or otherwise better), slower, or tied: known to be within the budget.
	CellFaster CellVerdict = "faster"
	CellSlower CellVerdict = "slower"
	CellTied   CellVerdict = "tied"
)

// Enum lists the valid values.
func (CellVerdict) Enum() []string {
	return []string{
		"regressed", "improved", "unchanged", "inconclusive", "diverged",
		"failed", "skipped", "added", "removed", "not_applicable",
		"accepted", "faster", "slower", "tied",
	}
}

// ReasonCode is a cell's reason for programs. Its Reason says the same to people, in words that may change.
type ReasonCode string

// What an inconclusive cell needs.
const (
	NeedsRounds       ReasonCode = "needs_rounds"
	NeedsInterleaving ReasonCode = "needs_interleaving"
	NeedsRestarts     ReasonCode = "needs_restarts"
	NeedsSameMachine  ReasonCode = "needs_same_machine"
	NeedsFinerClock   ReasonCode = "needs_finer_clock"
	NeedsOtherBudget  ReasonCode = "needs_other_budget"
	// NeedsNewBaseline is for a baseline that is far from its own history.
	NeedsNewBaseline ReasonCode = "needs_new_baseline"
	// ReasonSlowRounds is for a candidate that is far worse in a minority of its rounds.
	ReasonSlowRounds  ReasonCode = "slow_rounds"
	ReasonFailedCalls ReasonCode = "failed_calls"
)

// Why a cell was not judged, or was judged without its baseline.
const (
	ReasonOtherWork       ReasonCode = "other_work"
	ReasonOtherUnit       ReasonCode = "other_unit"
	ReasonOtherDirection  ReasonCode = "other_direction"
	ReasonOtherBasis      ReasonCode = "other_basis"
	ReasonNoDirection     ReasonCode = "no_direction"
	ReasonBelowResolution ReasonCode = "below_resolution"
	ReasonNotRecorded     ReasonCode = "not_recorded"
	ReasonMissedTarget    ReasonCode = "missed_target"
	// ReasonIdentical is for a cell that was not measured, since both sides run the same code.
	ReasonIdentical ReasonCode = "identical"
)

// Enum lists the valid values.
func (ReasonCode) Enum() []string {
	return []string{
		"needs_rounds", "needs_interleaving", "needs_restarts", "needs_same_machine", "needs_finer_clock", "needs_other_budget",
		"needs_new_baseline", "slow_rounds", "failed_calls", "other_work", "other_unit", "other_direction", "other_basis",
		"no_direction", "below_resolution", "not_recorded", "missed_target", "identical",
	}
}

// Analysis is a judged comparison, from which every rendering is made.
type Analysis struct {
	SchemaVersion int     `json:"schema_version"`
	Verdict       Verdict `json:"verdict"`
	// Headline says the verdict and then, after a colon, why, in a sentence or two.
	Headline string `json:"headline"`
	// Key is the candidate's job, where it has one.
	Key string `json:"key,omitempty"`
	// Reproduce is a shell line that measures both sides again.
	Reproduce string `json:"reproduce,omitempty"`
	// Slug names the comparison in a link. It depends only on the sides' labels.
	Slug      string `json:"slug"`
	Baseline  Side   `json:"baseline"`
	Candidate Side   `json:"candidate"`
	Gate      Gate   `json:"gate"`
	// ConfidencePct is how often each cell's interval holds its true change.
	ConfidencePct float64 `json:"confidence_pct"`
	// SensitivityPct is that of the median gated cell.
	SensitivityPct *float64 `json:"sensitivity_pct,omitzero"`
	// Rivals says that the sides are different engines, and that their speed gates nothing.
	Rivals bool `json:"rivals,omitzero"`
	// OtherCPU says that the sides ran on different CPU models.
	OtherCPU bool `json:"other_cpu,omitzero"`
	// ElapsedSecs is the time that measuring and reporting took, as the caller gave it.
	ElapsedSecs *float64 `json:"elapsed_secs,omitzero"`
	// Counts tallies the cells that are not context.
	Counts   Counts    `json:"counts"`
	Geomeans []Geomean `json:"geomeans,omitempty"`
	Warnings []string  `json:"warnings"`
	// Cases lists only the cases that have a tier, a query or a mismatch.
	Cases []CaseNote `json:"cases,omitempty"`
	// Cells are in the inputs' order, with those of one case together.
	Cells []Cell `json:"cells"`
}

// Side is the baseline or the candidate of a comparison.
type Side struct {
	Label string `json:"label"`
	// Run is the id of a stored run.
	Run       string    `json:"run,omitempty"`
	StartedAt time.Time `json:"started_at,omitzero"`
	Origin
	Machine      string   `json:"machine,omitempty"`
	Host         Host     `json:"host,omitzero"`
	Targets      []Target `json:"targets,omitempty"`
	Dataset      Dataset  `json:"dataset,omitzero"`
	WorkloadHash string   `json:"workload_hash,omitempty"`
	// Note says how the side was chosen, where the user did not name it.
	Note string `json:"note,omitempty"`
}

// Gate holds the rules that a comparison was judged under.
type Gate struct {
	BudgetProfile    string `json:"budget_profile"`
	DivergencePolicy string `json:"divergence_policy"`
	// GatedMetric is empty when each record says for itself whether it gates.
	GatedMetric string `json:"gated_metric,omitempty"`
	Strict      bool   `json:"strict,omitzero"`
	// Thresholds are the default, and then each rule that applied to some cell, weakest first.
	Thresholds []Threshold `json:"thresholds"`
}

// Threshold is one rule of a gate. It sets only the fields that it has.
type Threshold struct {
	// Scope says which cells the rule covers, such as "default" or "op.expand_1_hop concurrency=32".
	Scope     string   `json:"scope"`
	BudgetPct *float64 `json:"budget_pct,omitzero"`
	// BudgetPoints is the budget of a score, in hundredths.
	BudgetPoints *float64 `json:"budget_points,omitzero"`
	FloorMs      *float64 `json:"floor_ms,omitzero"`
	// Min and Max are absolute targets, spelled as in the thresholds file.
	Min  string `json:"min,omitempty"`
	Max  string `json:"max,omitempty"`
	Gate *bool  `json:"gate,omitzero"`
}

// Counts tallies cells by verdict. It has no entry for a verdict that none has.
type Counts map[CellVerdict]int

// Geomean is the geometric mean of one metric, over the cells that have a
// positive value and the same work on both sides.
type Geomean struct {
	CandidateTarget string    `json:"candidate_target"`
	Metric          string    `json:"metric"`
	Unit            string    `json:"unit"`
	Better          Direction `json:"better"`
	Cells           int       `json:"cells"`
	Baseline        float64   `json:"baseline"`
	Candidate       float64   `json:"candidate"`
	DeltaPct        float64   `json:"delta_pct"`
}

// CaseNote holds what the cells of one case share.
type CaseNote struct {
	Suite string `json:"suite"`
	Case  string `json:"case"`
	Tier  string `json:"tier,omitempty"`
	// Query is an example of what the candidate was sent.
	Query string `json:"query,omitempty"`
	// Mismatch says how the sides' workload or policy differ, which leaves the case unjudged.
	Mismatch string `json:"mismatch,omitempty"`
}

// Method says where a cell's estimate of noise came from.
type Method string

// The methods.
const (
	// MethodPaired compares interleaved rounds one by one.
	MethodPaired Method = "paired"
	// MethodUnpaired compares separate samples, allowing for drift between them.
	MethodUnpaired Method = "unpaired"
	// MethodHistory takes the noise between runs from the stored history.
	MethodHistory Method = "history"
	// MethodBudget has no noise to go by, and holds the change against the budget alone.
	MethodBudget Method = "budget"
)

// Enum lists the valid values.
func (Method) Enum() []string { return []string{"paired", "unpaired", "history", "budget"} }

// Cell is one suite, case, parameter set and metric on two targets.
type Cell struct {
	Suite           string    `json:"suite"`
	BaselineTarget  string    `json:"baseline_target"`
	CandidateTarget string    `json:"candidate_target"`
	Case            string    `json:"case"`
	Params          Params    `json:"params"`
	Metric          string    `json:"metric"`
	Unit            string    `json:"unit"`
	Better          Direction `json:"better"`
	// Baseline and Candidate are as measured: medians over rounds, or percentiles of all calls. They are absent where a side has no measurement.
	Baseline  *float64 `json:"baseline,omitzero"`
	Candidate *float64 `json:"candidate,omitzero"`
	// DeltaPct estimates 100 × (candidate − baseline) / baseline, whichever way is better. For paired
	// rounds it is the typical change within a round. It is absent for a change from zero.
	DeltaPct *float64 `json:"delta_pct,omitzero"`
	// DeltaLowPct and DeltaHighPct bound the change, where its noise is known.
	DeltaLowPct  *float64 `json:"delta_low_pct,omitzero"`
	DeltaHighPct *float64 `json:"delta_high_pct,omitzero"`
	// SensitivityPct is the slowdown that would be found nine times in ten.
	SensitivityPct *float64 `json:"sensitivity_pct,omitzero"`
	// Ratio is given between rivals.
	Ratio     *Ratio  `json:"ratio,omitzero"`
	BudgetPct float64 `json:"budget_pct"`
	// Guard is absent where BudgetPct says it all.
	Guard   *Guard      `json:"guard,omitzero"`
	Verdict CellVerdict `json:"verdict"`
	// Effect is the overall verdict that the cell forces, regressed or advisory; else absent.
	Effect Verdict `json:"effect,omitempty"`
	Method Method  `json:"method,omitempty"`
	// Reason explains the verdict; for an inconclusive cell, what would decide it.
	Reason     string     `json:"reason,omitempty"`
	ReasonCode ReasonCode `json:"reason_code,omitempty"`
	// Causes are the functions whose own time grew, most first, where a profile was taken.
	Causes          []FunctionTime `json:"causes,omitempty"`
	Profile         *Profile       `json:"profile,omitzero"`
	BaselineSpread  Spread         `json:"baseline_spread,omitzero"`
	CandidateSpread Spread         `json:"candidate_spread,omitzero"`
	// Context cells are shown but do not count towards the overall verdict.
	Context bool `json:"context,omitzero"`
}

// Ratio is the candidate's figure over the baseline's, with its interval.
type Ratio struct {
	Value float64 `json:"value"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
}

// Goal is a figure that a suite or a source hopes for. It gates only on request.
type Goal struct {
	Value float64 `json:"value"`
	Met   bool    `json:"met"`
}

// Guard holds the limits on a cell other than its budget in percent.
type Guard struct {
	// Floor is the change, in the cell's unit, that must also be exceeded.
	Floor float64 `json:"floor,omitzero"`
	// Points is the budget of a score in hundredths, from which BudgetPct is derived.
	Points *float64 `json:"points,omitzero"`
	// Min and Max are absolute targets for the candidate, in the cell's unit.
	Min  *float64 `json:"min,omitzero"`
	Max  *float64 `json:"max,omitzero"`
	Goal *Goal    `json:"goal,omitzero"`
}

// Spread describes one side's measurements: its single calls where they were
// counted, else its rounds.
type Spread struct {
	N      int64   `json:"n"`
	Stddev float64 `json:"stddev,omitzero"`
	// CV is a ratio.
	CV     float32 `json:"cv,omitzero"`
	Rounds int32   `json:"rounds"`
}

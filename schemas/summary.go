package schemas

// SummaryVersion is the version of the summary format.
const SummaryVersion = 1

// Summary is a comparison in brief, for a bot or a badge.
type Summary struct {
	SchemaVersion int     `json:"schema_version"`
	Verdict       Verdict `json:"verdict"`
	// OverallVerdict repeats Verdict, under the name that FalkorDB's tooling reads.
	OverallVerdict      Verdict  `json:"overall_verdict"`
	Headline            string   `json:"headline"`
	NotComparableReason string   `json:"not_comparable_reason,omitempty"`
	BaselineLabel       string   `json:"baseline_label"`
	CandidateLabel      string   `json:"candidate_label"`
	Slug                string   `json:"slug"`
	BudgetProfile       string   `json:"budget_profile"`
	DivergencePolicy    string   `json:"divergence_policy"`
	GatedMetric         string   `json:"gated_metric"`
	ElapsedSecs         *float64 `json:"elapsed_secs,omitzero"`
	// SensitivityPct is the slowdown that the median gated cell would show nine times in ten.
	SensitivityPct *float64 `json:"sensitivity_pct,omitzero"`
	// ComparableCells counts the gated cells that were measured on both sides and judged.
	ComparableCells int `json:"comparable_cells"`
	RegressedCells  int `json:"regressed_cells"`
	// Counts tallies the gated cells, and Totals the cases.
	Counts      Counts       `json:"counts"`
	Totals      Totals       `json:"totals"`
	PerTier     []TierTotals `json:"per_tier"`
	DivergedOps []string     `json:"diverged_ops"`
	// WorstOffenders holds at most five cases.
	WorstOffenders []Offender `json:"worst_offenders"`
	Warnings       []string   `json:"warnings"`
}

// Totals tallies cases, each under the worst outcome among its gated cells.
type Totals struct {
	Pass          int `json:"pass"`
	Regressed     int `json:"regressed"`
	Diverged      int `json:"diverged"`
	Failed        int `json:"failed"`
	Inconclusive  int `json:"inconclusive"`
	Skipped       int `json:"skipped"`
	Added         int `json:"added"`
	Removed       int `json:"removed"`
	NotApplicable int `json:"not_applicable"`
}

// TierTotals tallies the cases of one tier.
type TierTotals struct {
	Tier   string `json:"tier"`
	Counts Totals `json:"counts"`
}

// Offender is a case that fails the comparison.
type Offender struct {
	Op             string `json:"op"`
	Suite          string `json:"suite"`
	Tier           string `json:"tier,omitempty"`
	Diverged       bool   `json:"diverged"`
	RegressedCells int    `json:"regressed_cells"`
	// Metric, Verdict and DeltaPct are those of the case's worst cell.
	Metric   string      `json:"metric"`
	Verdict  CellVerdict `json:"verdict"`
	DeltaPct *float64    `json:"delta_pct,omitzero"`
}

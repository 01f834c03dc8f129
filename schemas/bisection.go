package schemas

// Outcome says how a bisection ended.
type Outcome string

// The outcomes. Only OutcomeFound names a commit.
const (
	OutcomeFound Outcome = "found"
	// OutcomeNoSlowdown means that the ends do not differ.
	OutcomeNoSlowdown Outcome = "no_slowdown"
	// OutcomeSpread means that no one commit holds most of the slowdown.
	OutcomeSpread Outcome = "spread"
	// OutcomeUnmeasurable means that the cause is among commits that do not build, or lack the benchmark.
	OutcomeUnmeasurable Outcome = "unmeasurable"
	// OutcomeUndecided means that noise hid the answer for as long as it was measured.
	OutcomeUndecided Outcome = "undecided"
)

// Bisection is what benchpub bisect found.
type Bisection struct {
	Outcome Outcome `json:"outcome"`
	// Message says the outcome to people.
	Message string `json:"message"`
	// Commit is null unless it was confirmed against its parent.
	Commit  *string `json:"commit"`
	Subject string  `json:"subject,omitempty"`
	// Merge is the merge that brought Commit into the branch, if one did.
	Merge string `json:"merge,omitempty"`
	// Candidates are the commits that are left, the oldest first, where none can be named.
	Candidates []string `json:"candidates,omitempty"`
	Case       string   `json:"case,omitempty"`
	Params     Params   `json:"params,omitzero"`
	Metric     string   `json:"metric,omitempty"`
	// DeltaPct and its interval are Commit's change from its parent or, without a commit, the change between the ends.
	DeltaPct     *float64 `json:"delta_pct"`
	DeltaLowPct  *float64 `json:"delta_low_pct"`
	DeltaHighPct *float64 `json:"delta_high_pct"`
	// TotalPct is the change between the ends.
	TotalPct *float64 `json:"total_pct"`
}

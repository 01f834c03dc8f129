package schemas

import (
	"cmp"
	"strings"
)

// AcceptTrailer starts a line of a commit's message that declares a regression as intended.
const AcceptTrailer = "Benchpub-Accept"

// Acceptance declares the regressions of some benchmarks as intended, for one change.
type Acceptance struct {
	Pattern string `json:"pattern"`
	Reason  string `json:"reason"`
}

// ParseAcceptance reads "PATTERN" or "PATTERN -- REASON".
func ParseAcceptance(text, defaultReason string) Acceptance {
	pattern, reason, _ := strings.Cut(text, " -- ")
	return Acceptance{Pattern: strings.TrimSpace(pattern), Reason: cmp.Or(strings.TrimSpace(reason), defaultReason)}
}

package compare

import (
	"regexp"
	"slices"
	"sync"

	"benchpub/internal/casename"
	"benchpub/internal/scrub"
	"benchpub/schemas"
)

// countsFailures matches the metrics that are failures by another name.
var countsFailures = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)error|fail|success|timeout`) })

// Acceptable reports whether a regression can be declared as intended. A failure or a wrong answer cannot,
// nor a missed absolute target, which every later change would miss too.
func Acceptable(cell *schemas.Cell) bool {
	isFault := cell.ReasonCode == schemas.ReasonMissedTarget || cell.ReasonCode == schemas.ReasonFailedCalls
	return cell.Verdict == schemas.CellRegressed && !isFault && !countsFailures().MatchString(cell.Metric)
}

// Acceptor returns a look-up of the reason for which a cell's regression is accepted, if it is.
func Acceptor(acceptances []schemas.Acceptance) func(*schemas.Cell) (reason string, accepted bool) {
	matchers := make([]func(string) bool, len(acceptances))
	for i, acceptance := range acceptances {
		matchers[i] = casename.Matcher(acceptance.Pattern)
	}
	return func(cell *schemas.Cell) (string, bool) {
		at := slices.IndexFunc(matchers, func(matches func(string) bool) bool { return matches(cell.Case) || matches(cell.Name()) })
		if at < 0 || !Acceptable(cell) {
			return "", false
		}
		return scrub.Text(acceptances[at].Reason), true
	}
}

// accept asks what was declared only if something regressed, since the answer may take a walk through git's history.
func (c *comparison) accept() {
	if !slices.ContainsFunc(c.Cells, func(cell schemas.Cell) bool { return cell.Verdict == schemas.CellRegressed }) {
		return
	}
	acceptances := slices.Concat(c.options.Accepted, c.candidate.Manifest.Accepted)
	if c.options.MoreAccepted != nil {
		acceptances = append(acceptances, c.options.MoreAccepted()...)
	}
	reasonFor := Acceptor(acceptances)
	for i := range c.Cells {
		cell := &c.Cells[i]
		if reason, accepted := reasonFor(cell); accepted {
			cell.Verdict, cell.Effect, cell.Reason = schemas.CellAccepted, "", reason
		}
	}
}

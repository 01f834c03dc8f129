package compare

import (
	"regexp"
	"slices"
	"strconv"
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
	matchers := make([]func(*schemas.Cell) bool, len(acceptances))
	for i, acceptance := range acceptances {
		matchers[i] = namer(acceptance)
	}
	return func(cell *schemas.Cell) (string, bool) {
		at := slices.IndexFunc(matchers, func(names func(*schemas.Cell) bool) bool { return names(cell) })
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
	c.explainUnaccepted(acceptances)
}

// explainUnaccepted says why what was declared leaves a regression. It is silent where none is left, since a pattern
// may be meant for another job.
func (c *comparison) explainUnaccepted(acceptances []schemas.Acceptance) {
	left := c.WorstFirst(func(cell *schemas.Cell) bool { return cell.Effect == schemas.VerdictRegressed })
	if len(left) == 0 {
		return
	}
	var unmatched []string
	for _, acceptance := range acceptances {
		names := namer(acceptance)
		if at := slices.IndexFunc(left, names); at >= 0 {
			c.warn("%s cannot be accepted: it is a failure, a wrong answer or a missed absolute target", NamesOf(c.Analysis).subject(left[at]))
		}
		pattern := strconv.Quote(scrub.Text(acceptance.Pattern))
		if !slices.Contains(unmatched, pattern) && !slices.ContainsFunc(c.Cells, func(cell schemas.Cell) bool { return names(&cell) }) {
			unmatched = append(unmatched, pattern)
		}
	}
	if len(unmatched) > 0 {
		c.warn("nothing is accepted by %s, since no benchmark here has such a name: give it whole, or put * for the rest",
			someOf(unmatched))
	}
}

// namer returns a test for the cells that an acceptance names.
func namer(acceptance schemas.Acceptance) func(*schemas.Cell) bool {
	matches := casename.Matcher(acceptance.Pattern)
	return func(cell *schemas.Cell) bool { return matches(cell.Case) || matches(cell.Name()) }
}

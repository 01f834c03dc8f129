package graph

import (
	"context"
	"fmt"
	"slices"

	"benchpub/collect/graph/answer"
	"benchpub/collect/graph/shape"
	"benchpub/collect/measure"
	"benchpub/internal/scrub"
	"benchpub/schemas"
)

// reportDivergence shows the whole difference on the terminal. Of a user's data, only what is harmless is stored.
func (s *subject) reportDivergence(name string, other *subject, difference string) {
	if !s.social || s.foreign || other.foreign {
		s.Say("%s differs from %s: %s", name, other.Label, difference)
		difference = scrub.Literals(difference)
	}
	message := fmt.Sprintf("%s and %s gave different answers, so their speeds are not compared: %s.", other.Label, s.Label, difference)
	s.ReportShared(schemas.Finding{Code: measure.AnswersDiffer, Case: name, Severe: true, Message: message})
}

// firstDifference returns the first position that two lists both have and in which they differ, or -1.
func firstDifference[T comparable](a, b []T) int {
	for i := range min(len(a), len(b)) {
		if a[i] != b[i] {
			return i
		}
	}
	return -1
}

// firstToAnswer returns another target that has soundly answered a shape already, or nil.
func (s *subject) firstToAnswer(sh *shape.Shape) *subject {
	i := slices.IndexFunc(s.subjects, func(other *subject) bool {
		ref := other.references[sh]
		return other != s && ref != nil && ref.err == nil && ref.digest != ""
	})
	if i < 0 {
		return nil
	}
	return s.subjects[i]
}

// compareReads holds a target's new reference against an earlier target's, and reports the first command that differs.
func (l level) compareReads(ctx context.Context, s *subject) {
	other := s.firstToAnswer(l.op.Shape)
	if other == nil {
		return
	}
	if i := firstDifference(other.references[l.op.Shape].answers, s.references[l.op.Shape].answers); i >= 0 {
		if difference := contrast(ctx, other, s, l.op.Shape, l.op.Commands[i], l.policy); difference != "" {
			s.reportDivergence(l.op.Name, other, difference)
		}
	}
}

// compareWrites does the same for the effects of a write.
func (l level) compareWrites(s *subject) {
	other := s.firstToAnswer(l.op.Shape)
	if other == nil {
		return
	}
	theirs, own := other.references[l.op.Shape].effects, s.references[l.op.Shape].effects
	if i := firstDifference(theirs, own); i >= 0 {
		s.reportDivergence(l.op.Name, other, fmt.Sprintf("call %d%s had the effect %s on %s, and %s on %s",
			i+1, naming(l.op.Commands[i%len(l.op.Commands)]), theirs[i], other.Label, own[i], s.Label))
	}
}

// compareMix finds a request behind a mixed run's differing sums, by asking both targets that shape's requests again.
func (m *mixedRound) compareMix(ctx context.Context, sums []uint64) {
	const mostAsked = 2048
	s := m.subject
	if s.mixSums != nil {
		return
	}
	s.mixSums = sums
	i := slices.IndexFunc(s.subjects, func(other *subject) bool { return other != s && other.mixSums != nil })
	if i < 0 {
		return
	}
	other := s.subjects[i]
	differing := firstDifference(other.mixSums, sums)
	if differing < 0 {
		return
	}
	for _, params := range m.ParamsOf(differing, mostAsked) {
		sh := m.Shapes[differing]
		if difference := contrast(ctx, other, s, sh, params, m.policy); difference != "" {
			s.reportDivergence(shape.MixedCase, other, sh.Name+" "+difference)
			return
		}
	}
}

// contrast asks two targets one command, and says how their rows differ. It is empty if they do not, or if either fails:
// the digests then still tell of the divergence.
func contrast(ctx context.Context, a, b *subject, sh *shape.Shape, params shape.Params, policy shape.Policy) string {
	first, firstPrint, firstErr := a.list(ctx, sh, params, policy)
	second, secondPrint, secondErr := b.list(ctx, sh, params, policy)
	if firstErr != nil || secondErr != nil || firstPrint == secondPrint {
		return ""
	}
	difference := answer.Contrast(a.Label, first, b.Label, second)
	if len(params) == 0 {
		return difference
	}
	return "for " + params.String() + ", " + difference
}

// list asks one command, untimed, on a connection of its own.
func (s *subject) list(ctx context.Context, sh *shape.Shape, params shape.Params, policy shape.Policy) (
	_ *answer.Listing, got answer.Fingerprint, err error,
) {
	if s.server == nil {
		return nil, got, fmt.Errorf("%s is not connected", s.Label)
	}
	locate, err := s.locator(ctx, sh)
	if err != nil {
		return nil, got, err
	}
	conn, err := s.server.Dial(ctx)
	if err != nil {
		return nil, got, err
	}
	defer conn.Close()
	tally := &answer.Tally{Rule: sh.Rule, Listing: new(answer.Listing)}
	got, err = ask(ctx, policy, conn, sh.In(s.server.Engine).Query, locate(params), tally)
	return tally.Listing, got, err
}

// wrongAnswer shows the rows in which a target's answer to a command departs from the oracle's. If the target now gives
// the right one, or none, it gives the fault as it was first seen.
func (s *suite) wrongAnswer(ctx context.Context, on *subject, sh *shape.Shape, params shape.Params, fault string) error {
	rows, got, err := on.list(ctx, sh, params, s.profile.policyFor(sh, s.options.Policy))
	expected, known := s.oracle.Answer(sh, params)
	if err == nil && known && got != expected.Fingerprint && sh.Rule.Check != answer.ByCount {
		fault = answer.Contrast(on.Label, rows, "the dataset", s.oracle.List(sh, params))
	}
	return measure.WrongAnswer("the answer%s is not the one computed from the dataset: %s", naming(params), fault)
}

package rdf

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"benchpub/collect/measure"
	"benchpub/collect/rdf/answer"
	"benchpub/collect/rdf/sparql"
	"benchpub/collect/rdf/turtle"
	"benchpub/internal/scrub"
	"benchpub/schemas"
)

// A poll checks the targets against each other, on a query whose right answer is not known.
// Where most agree, the others are wrong. Without a majority each keeps its own digest, and so they diverge.
type poll struct {
	ownQuery
	data     *dataset
	opinions []*opinion
	taken    bool
	majority *opinion
	// first is the opinion that was first measured, and firstLabel its target.
	first      *opinion
	firstLabel string
	reported   bool
}

// An opinion is one answer, and the targets that gave it when the poll was taken.
type opinion struct {
	answer.Reference
	digest string
	// source is the target whose answer the Reference is.
	source  string
	holders []string
}

// fewestVoters can form a majority against one of them.
const fewestVoters = 3

// take asks every target before any is timed, so that the first to be measured is not taken to be right.
func (p *poll) take(ctx context.Context, u *suite, e *exercise) {
	if p.taken || len(u.targets) < fewestVoters || p.query.Describes || p.query.Varies != "" {
		return
	}
	p.taken = true
	votes := 0
	for _, t := range u.targets {
		// A target that fails has no vote. Its failure is recorded when it is measured.
		s, err := u.openLoaded(ctx, t, p.data)
		if err != nil {
			continue
		}
		if o := p.vote(ctx, s, e); o != nil {
			o.holders = append(o.holders, t.Label)
			votes++
		}
		_ = s.Close() // the next session on a running server removes the same graph, and reports a failure
	}
	for _, o := range p.opinions {
		if len(o.holders) > max(1, votes/2) {
			p.majority = o
		}
	}
}

// vote returns a target's opinion, or nil if it has no vote.
func (p *poll) vote(ctx context.Context, s *session, e *exercise) *opinion {
	if !s.keepsDatatypes(ctx) {
		return nil
	}
	_, got, err := s.run(ctx, e, p.query)
	if err != nil {
		return nil
	}
	return p.opinionOf(s.target, got)
}

// keepsDatatypes finds the stores that turn a type such as xsd:int into xsd:integer. They hold another graph than the
// file's, so however many of them agree, they cannot outvote one that holds it as it is.
func (s *session) keepsDatatypes(ctx context.Context) bool {
	graph, err := s.data.fingerprint()
	if err != nil || graph.DerivedType == "" {
		return true
	}
	probe := "SELECT ?s WHERE { ?s ?p ?o FILTER(DATATYPE(?o) = <" + turtle.XSD + graph.DerivedType + ">) } LIMIT 1"
	_, got, err := s.query(ctx, sparql.Query{Form: sparql.Select, Text: probe})
	if err != nil || len(got.Rows) > 0 {
		return true
	}
	s.target.Report(schemas.Finding{Code: "datatype_not_kept", Message: fmt.Sprintf(
		"It does not keep the data's xsd:%s, so it has no vote on which answer is right.", graph.DerivedType)})
	return false
}

func (p *poll) opinionOf(t *target, got answer.Answer) *opinion {
	if i := slices.IndexFunc(p.opinions, func(o *opinion) bool { return o.Check(got) == nil }); i >= 0 {
		return p.opinions[i]
	}
	o := &opinion{Reference: answer.Reference{Answer: got, Order: p.order}, source: t.Label}
	o.digest, p.opinions = o.Digest(), append(p.opinions, o)
	return o
}

func (p *poll) check(t *target, got answer.Answer) (string, error) {
	if p.query.Varies != "" {
		p.noteVariation(t, got)
		return "", nil
	}
	if p.majority != nil {
		if err := p.majority.Check(got); err != nil {
			return "", measure.WrongAnswer("going by %s: %w", strings.Join(p.majority.holders, " and "), err)
		}
	}
	o := p.opinionOf(t, got)
	p.reportDoubt(t, o)
	if p.query.Describes {
		if len(p.opinions) > 1 {
			t.ReportShared(schemas.Finding{Code: "descriptions_differ", Case: p.name, Message: "The engines describe a resource " +
				"differently, as SPARQL allows, so only descriptions of one size are compared. For the same work everywhere, " +
				"use CONSTRUCT."})
		}
		return "", nil
	}
	p.reportTypes(t, o, got)
	p.reportDivergence(t, o, got)
	return o.digest, nil
}

// noteVariation blames nobody for an answer that differs from the first. It keeps no other, since each call may give a new one.
func (p *poll) noteVariation(t *target, got answer.Answer) {
	if p.first == nil {
		p.first = p.opinionOf(t, got)
	}
	if p.first.Check(got) == nil {
		p.reportDoubt(t, p.first)
		return
	}
	t.ReportShared(schemas.Finding{Code: "answers_vary", Case: p.name, Message: fmt.Sprintf(
		"The answers differ, as %s allows, so their values are not checked, and only answers of one size are compared.", p.query.Varies)})
}

func (p *poll) reportDoubt(t *target, o *opinion) {
	if code, message := p.doubt(o); code != "" {
		t.Report(schemas.Finding{Code: code, Case: p.name, Message: message})
	}
}

// reportTypes blames neither target, since the reference is only whichever answer came first.
func (p *poll) reportTypes(t *target, o *opinion, got answer.Answer) {
	var differences []string
	for _, d := range o.TypeDifferences(got) {
		differences = append(differences,
			fmt.Sprintf("?%s is xsd:%s on %s and xsd:%s on %s", d.Column, d.Reference, o.source, d.Got, t.Label))
	}
	if differences != nil {
		t.ReportShared(schemas.Finding{Code: datatypeDiffers, Case: p.name, Message: valuesAgree(differences)})
	}
}

// reportDivergence shows, once, the first row in which two targets differ. The terminal gets more of it than is stored.
func (p *poll) reportDivergence(t *target, o *opinion, got answer.Answer) {
	if p.first == nil {
		p.first, p.firstLabel = o, t.Label
	}
	if o == p.first || t.Label == p.firstLabel || p.reported {
		return
	}
	difference := p.first.Check(got)
	if difference == nil {
		return
	}
	p.reported = true
	t.Say("%s differs from %s: %v", p.name, p.firstLabel, difference)
	t.ReportShared(schemas.Finding{Code: measure.AnswersDiffer, Case: p.name, Severe: true, Message: fmt.Sprintf(
		"%[1]s and %[2]s gave different answers, so their speeds are not compared. Going by %[1]s, on %[2]s: %s.",
		p.firstLabel, t.Label, scrub.Literals(difference.Error()))})
}

// doubt says why agreeing on an answer would show little.
func (p *poll) doubt(o *opinion) (code, message string) {
	switch {
	case p.query.Form == sparql.Update:
		if before, err := p.data.fingerprint(); err == nil && before.Check(o.Fingerprint()) == nil {
			return "update_without_effect", "The update changed nothing."
		}
	case len(o.Rows) == 0:
		return "empty_answer", "The query returned nothing, so its time says little."
	case o.OnlyCounted():
		return "rows_only_counted", "Only the number of rows is checked, since the LIMIT or OFFSET lets an engine choose them: " +
			"ORDER BY a column of the result."
	}
	return "", ""
}

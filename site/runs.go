package site

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"benchpub/internal/decide"
	"benchpub/internal/store"
	"benchpub/schemas"
	"benchpub/site/output"
	"benchpub/site/page"
	"benchpub/site/slug"
	"benchpub/transform/compare"
	"benchpub/transform/history"
	"benchpub/transform/judge"
	"benchpub/transform/view"
)

// defaultJudgedRuns is how many of a job's latest runs are judged against the
// results before them in a build. The viewer judges the others.
const defaultJudgedRuns = 20

// linkRuns finds the run before each: the one that gives most of its baseline.
func (b *builder) linkRuns() error {
	byRun := make(map[*store.Run]*stored, len(b.runs))
	for _, s := range b.runs {
		byRun[s.Run] = s
	}
	for _, s := range b.runs {
		s.baseline = func() ([]history.Source, error) { return b.past.Previous(s.Run) }
		sources, err := s.baseline()
		if err != nil {
			return asUnreadable(err)
		}
		if len(sources) > 0 {
			s.previous = byRun[sources[0].Run]
		}
	}
	return nil
}

// pastHash changes whenever the history before a run does.
func (b *builder) pastHash(s *stored) string {
	return hash(hashes(among(b.stored, b.past.Before(s.Run).Runs))...)
}

// writeRuns makes each run's pages.
func (b *builder) writeRuns() error {
	rivals := map[string][]string{}
	for _, s := range b.runs {
		labels, suite := s.Manifest.Labels(), s.Manifest.Suite
		b.renderer.Palette.Add(labels, rivals[suite])
		for _, label := range labels {
			if !slices.Contains(rivals[suite], label) {
				rivals[suite] = append(rivals[suite], label)
			}
		}
	}
	judged := slices.DeleteFunc(slices.Clone(b.runs), func(s *stored) bool { return !s.judged })
	if err := each(judged, b.judge); err != nil {
		return err
	}
	return each(b.runs, b.writeRun)
}

func (b *builder) looks(labels []string) string {
	var looks []byte
	for _, label := range labels {
		looks = strconv.AppendInt(append(looks, ','), int64(b.renderer.Palette[label]), 10)
	}
	return string(looks)
}

func (b *builder) writeRun(s *stored) error {
	if s.previous != nil {
		s.listed.Previous = s.previous.Manifest.ID
	}
	inputs := []string{s.hash, fmt.Sprint(s.listed.Previous, s.listed.Place, s.wholePage, s.listed.Change), b.looks(s.Manifest.Labels())}
	if s.wholePage && s.chartsItsPast() {
		inputs = append(inputs, b.pastHash(s))
	}
	_, err := cached(b, "run/"+slug.Run(s.Manifest.ID), inputs, func(unit *output.Unit) (any, error) {
		if s.wholePage {
			return nil, b.renderRun(unit, s)
		}
		return nil, b.renderKept(unit, s)
	})
	return err
}

func (s *stored) chartsItsPast() bool {
	return slices.ContainsFunc(s.Manifest.Views, func(v schemas.View) bool { return v.Kind == schemas.ViewTrend })
}

func (b *builder) renderKept(unit *output.Unit, s *stored) error {
	html, err := b.renderer.KeptRun(&s.listed)
	if err := unit.Write(page.RunPath(s.Manifest.ID, ".html"), html, err); err != nil || !s.listed.Summary.Judged {
		return err
	}
	html, err = b.renderer.KeptTargets(&s.Manifest)
	return unit.Write(page.TargetsPath(s.Manifest.ID), html, err)
}

func (b *builder) renderRun(unit *output.Unit, s *stored) error {
	run, err := s.load()
	if err != nil {
		return err
	}
	id := s.Manifest.ID
	in := page.Run{Path: page.RunPath(id, ".html"), Run: run, Table: view.NewTable(run)}
	in.Previous, in.Judged = s.listed.Previous, s.listed.Change.Verdict != ""
	if s.chartsItsPast() {
		in.Past = b.pastOf(s, run)
	}
	if in.Targets, err = judgeTargets(run, b.newJudge()); err != nil {
		return err
	}
	if in.Targets != nil {
		data, err := b.renderer.Comparison(page.TargetsPath(id), in.Targets)
		if err := unit.Write(page.TargetsPath(id), data, err); err != nil {
			return err
		}
	}
	html, _, err := b.renderer.Run(in)
	return unit.Write(in.Path, html, err)
}

// judgeTargets returns no analysis for a lone target that has no absolute target to meet.
func judgeTargets(run *store.Run, j *judge.Judge) (*schemas.Analysis, error) {
	hasGoal := func(r schemas.Record) bool { return r.Extra != nil && r.Extra.Goal != nil }
	hasThresholds := j.Rules.Judging.Thresholds != "" || run.Manifest.Judging.Thresholds != ""
	if len(run.Manifest.Targets) == 1 && !hasThresholds && !slices.ContainsFunc(run.Records, hasGoal) {
		return nil, nil
	}
	analysis, err := j.Targets(withoutWarnings(run))
	if errors.Is(err, compare.ErrOneTarget) {
		return nil, nil
	}
	return analysis, err
}

// withoutWarnings drops what was odd about reading a run, since that names local paths.
func withoutWarnings(run *store.Run) *store.Run {
	quiet := *run
	quiet.Warnings = nil
	return &quiet
}

// pastOf serves a run's trend views from the medians of the runs before it. It is nil for a first run.
func (b *builder) pastOf(s *stored, run *store.Run) view.Past {
	past := b.past.Before(s.Run).Past(run, decide.MostRuns, func(error) {}) // all have been read
	if len(past) == 0 {
		return nil
	}
	indexes := make(map[[2]string]int, len(run.Records))
	for i := range run.Records {
		indexes[[2]string{run.Records[i].Target, run.Records[i].CellKey()}] = i
	}
	return func(r *schemas.Record) (values []float64) {
		index, found := indexes[[2]string{r.Target, r.CellKey()}]
		for _, earlier := range past {
			if value := earlier.Medians.Values[index]; found && !math.IsNaN(value) {
				values = append(values, value)
			}
		}
		return append(values, view.FigureOf(r).Value)
	}
}

func (b *builder) newJudge() *judge.Judge {
	return &judge.Judge{Rules: b.Compare, Renames: b.Config.Renames, History: func() (*history.History, error) { return b.past, nil }}
}

// chooseJudged picks the runs whose comparison gets a page: the latest of each key and suite, as far as they have
// whole pages themselves. The last of every job gets both, and its records as text, however rarely it runs.
func (b *builder) chooseJudged() error {
	asked := b.Config.Site.JudgedRuns
	most := *cmp.Or(asked, new(uint(defaultJudgedRuns)))
	results, err := b.results(b.runs)
	if err != nil {
		return err
	}
	counts := map[[4]string]uint{}
	for _, s := range slices.Backward(b.runs) {
		m := &s.Manifest
		job := [4]string{m.Key, m.Suite, b.past.Platform(m), strings.Join(m.Labels(), "\x00")}
		isResult := slices.ContainsFunc(results, func(result history.Result) bool { return result.Run == s.Run })
		s.wholePage = s.wholePage || isResult
		if s.wholePage && !s.listed.Downloads {
			s.listed.Downloads = true
			if err := b.writeDownloads(s, s.load); err != nil {
				return err
			}
		}
		if s.previous != nil && most > 0 && (isResult || counts[job] < most && (s.wholePage || asked != nil)) {
			s.judged = true
			counts[job]++
		}
	}
	return nil
}

// judge holds a run against its baseline, by the noise of the history before it.
func (b *builder) judge(s *stored) error {
	sources, err := s.baseline()
	if err != nil {
		return asUnreadable(err)
	}
	inputs := []string{b.pastHash(s), s.previous.hash, s.hash}
	for _, source := range sources {
		inputs = append(inputs, source.Run.Manifest.ID, strconv.Itoa(len(source.Records)))
	}
	path := page.JudgedPath(s.Manifest.ID)
	s.listed.Change, err = cached(b, path, inputs, func(unit *output.Unit) (page.Judgement, error) {
		analysis, err := b.compare(s, sources)
		if err != nil {
			return page.Judgement{}, err
		}
		data, err := b.renderer.Comparison(path, analysis)
		return page.Judgement{Verdict: analysis.Verdict, Headline: analysis.Headline}, unit.Write(path, data, err)
	})
	return err
}

func (b *builder) compare(s *stored, sources []history.Source) (*schemas.Analysis, error) {
	candidate, err := history.Load(s.Run)
	if err != nil {
		return nil, asUnreadable(err)
	}
	analysis, err := b.newJudge().From(b.past, sources, withoutWarnings(candidate), "")
	if err != nil {
		return nil, asUnreadable(err)
	}
	analysis.Baseline.Label = cmp.Or(s.previous.listed.Release, analysis.Baseline.Label)
	analysis.Candidate.Label = cmp.Or(s.listed.Release, analysis.Candidate.Label)
	return analysis, nil
}

func listed(runs []*stored) []*page.Listed {
	all := make([]*page.Listed, len(runs))
	for i, s := range runs {
		all[i] = &s.listed
	}
	return all
}

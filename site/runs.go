package site

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"benchpub/internal/decide"
	"benchpub/internal/sheet"
	"benchpub/internal/store"
	"benchpub/schemas"
	"benchpub/site/output"
	"benchpub/site/page"
	"benchpub/transform/compare"
	"benchpub/transform/history"
	"benchpub/transform/judge"
	"benchpub/transform/view"
)

// defaultJudgedRuns is how many of a job's latest runs are judged against the
// results before them. Judging them all would double the time and size of a build.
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

// writeRuns makes each run's page and files.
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
	inputs := []string{s.Hash, s.listed.Previous, b.looks(s.Manifest.Labels())}
	if s.chartsItsPast() {
		inputs = append(inputs, b.pastHash(s))
	}
	name, key := runUnit(s.Dir), hash(inputs...)
	if !b.out.Keep(name, key) {
		unit := b.out.Make(name, key)
		if err := b.renderRun(unit, s); err != nil {
			return err
		}
		if err := remember(unit, &s.memo); err != nil {
			return err
		}
	}
	s.listed.Summary = s.Summary
	return nil
}

// chartsItsPast relies on an outline's having only trend views.
func (s *stored) chartsItsPast() bool { return len(s.Manifest.Views) > 0 }

func (b *builder) renderRun(unit *output.Unit, s *stored) error {
	run, err := s.load()
	if err != nil {
		return err
	}
	id := s.Manifest.ID
	in := page.Run{Path: page.RunPath(id, ".html"), Run: run, Table: view.NewTable(run), Previous: s.listed.Previous}
	if s.chartsItsPast() {
		in.Past = b.pastOf(s, run)
	}
	if in.Targets, err = judgeTargets(run, b.newJudge()); err != nil {
		return unreadable{s.Dir, fmt.Errorf("%s: %w", s.Dir, err)}
	}
	if in.Targets != nil {
		data, err := b.renderer.Comparison(page.TargetsPath(id), in.Targets)
		if err := unit.Write(page.TargetsPath(id), data, err); err != nil {
			return err
		}
	}
	var html []byte
	html, s.Summary, err = b.renderer.Run(in)
	if err := unit.Write(in.Path, html, err); err != nil {
		return err
	}
	figures, figuresErr := page.Figures(in.Table)
	jsonl, jsonlErr := recordsJSONL(run)
	csv, csvErr := recordsCSV(run, len(jsonl))
	return cmp.Or(
		unit.Write(page.RunPath(id, ".js"), figures, figuresErr),
		unit.Write(page.RunPath(id, ".jsonl"), jsonl, jsonlErr),
		unit.Write(page.RunPath(id, ".csv"), csv, csvErr),
	)
}

// judgeTargets returns no analysis for a lone target that has no absolute target to meet.
func judgeTargets(run *store.Run, j *judge.Judge) (*schemas.Analysis, error) {
	hasGoal := func(r schemas.Record) bool { return r.Extra != nil && r.Extra.Goal != nil }
	if len(run.Manifest.Targets) == 1 && j.Rules.Judging.Thresholds+run.Manifest.Judging.Thresholds == "" && !slices.ContainsFunc(run.Records, hasGoal) {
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

// recordsJSONL encodes the records as they were read, since the run's own file may hold private text.
func recordsJSONL(run *store.Run) ([]byte, error) {
	var out bytes.Buffer
	err := store.WriteRecords(&out, run.Records)
	return out.Bytes(), err
}

func recordsCSV(run *store.Run, sizeHint int) ([]byte, error) {
	out := bytes.NewBuffer(make([]byte, 0, 3*sizeHint))
	err := sheet.Write(out, run.Records)
	return out.Bytes(), err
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

// judgeLatest judges the latest runs of each key and suite, and the last of every job however rarely it runs.
func (b *builder) judgeLatest() error {
	most := *cmp.Or(b.Config.Site.JudgedRuns, new(uint(defaultJudgedRuns)))
	results, err := b.results(b.runs)
	if err != nil || most == 0 {
		return err
	}
	var latest []*stored
	counts := map[[4]string]uint{}
	for _, s := range slices.Backward(b.runs) {
		m := &s.Manifest
		job := [4]string{m.Key, m.Suite, b.past.Platform(m), strings.Join(m.Labels(), "\x00")}
		isResult := slices.ContainsFunc(results, func(result history.Result) bool { return result.Run == s.Run })
		if s.previous != nil && (counts[job] < most || isResult) {
			latest = append(latest, s)
			counts[job]++
		}
	}
	return each(latest, b.judge)
}

// judge holds a run against its baseline, by the noise of the history before it.
func (b *builder) judge(s *stored) error {
	sources, err := s.baseline()
	if err != nil {
		return asUnreadable(err)
	}
	inputs := []string{b.pastHash(s), s.previous.Hash, s.Hash}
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

package site

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"benchpub/internal/sheet"
	"benchpub/internal/store"
	"benchpub/schemas"
	"benchpub/site/output"
	"benchpub/site/page"
	"benchpub/transform/compare"
	"benchpub/transform/history"
	"benchpub/transform/view"
)

// defaultJudgedRuns is how many of a track's latest runs are judged against the
// one before. Judging them all would double the time and size of a build.
const defaultJudgedRuns = 20

// track is what a run shares with those that it is held against.
type track struct {
	suite, machine, profile, dataset, targets, family string
	demo                                              bool
}

func (s *stored) track() track {
	m := &s.Manifest
	return track{m.Suite, m.Machine, m.Profile, m.Dataset.Name, strings.Join(slices.Sorted(slices.Values(m.Labels())), "\x00"), s.Family, m.Demo}
}

// linkRuns finds the run before each: for one in the history, there; for any
// other, among all that finished outside a pull request. The first of a family
// follows any other, since its first case may just be new.
func (b *builder) linkRuns() {
	for _, runs := range [][]*stored{b.runs, b.history} {
		last := map[track]*stored{}
		for _, s := range runs {
			own := s.track()
			anyFamily := own
			anyFamily.family = ""
			if s.previous = cmp.Or(last[own], last[anyFamily]); s.Manifest.Status == schemas.RunFinished && s.Manifest.PullRequest == 0 {
				last[own], last[anyFamily] = s, s
			}
		}
	}
}

// precedents returns the runs that say how noisy a comparison is, as compare would pick them.
func (b *builder) precedents(baseline, candidate *stored) []*stored {
	return among(b.stored, compare.Precedents(storeRuns(b.stored), baseline.Run, candidate.Run, ""))
}

// pastHash changes whenever the precedents of a run could, and costs less than finding them.
func (b *builder) pastHash(s *stored) string {
	var sums []string
	for _, other := range b.stored {
		if !history.When(&other.Manifest).After(history.When(&s.Manifest)) {
			sums = append(sums, other.Hash)
		}
	}
	return hash(sums...)
}

// medians returns runs with their medians, reading any that has no page and so no memo.
func (b *builder) medians(runs []*stored) ([]*store.Run, error) {
	for _, s := range runs {
		if s.Records == nil {
			run, err := s.load()
			if err != nil {
				return nil, err
			}
			b.digest(s, run)
		}
	}
	return storeRuns(runs), nil
}

// writeRuns makes each run's page and files.
func (b *builder) writeRuns() error {
	var plain, charted []*stored
	rivals := map[string][]string{}
	for _, s := range b.runs {
		labels, suite := s.Manifest.Labels(), s.Manifest.Suite
		b.renderer.Palette.Add(labels, rivals[suite])
		for _, label := range labels {
			if !slices.Contains(rivals[suite], label) {
				rivals[suite] = append(rivals[suite], label)
			}
		}
		if len(s.Manifest.Views) == 0 {
			plain = append(plain, s)
		} else {
			charted = append(charted, s)
		}
	}
	err := each(plain, func(s *stored) error { return b.writeRun(s, nil) })
	// A run that charts its own trend waits for those before it.
	for i := 0; err == nil && i < len(charted); i++ {
		err = b.writeRun(charted[i], b.precedents(charted[i], charted[i]))
	}
	return err
}

func (b *builder) looks(labels []string) string {
	var looks []byte
	for _, label := range labels {
		looks = strconv.AppendInt(append(looks, ','), int64(b.renderer.Palette[label]), 10)
	}
	return string(looks)
}

func (b *builder) writeRun(s *stored, earlier []*stored) error {
	if s.previous != nil {
		s.listed.Previous = s.previous.Manifest.ID
	}
	name, key := runUnit(s.Dir), hash(append(hashes(earlier), s.Hash, s.listed.Previous, b.looks(s.Manifest.Labels()))...)
	if s.Shape == "" || !b.restore(s) || !b.out.Keep(name, key) {
		unit := b.out.Make(name, key)
		if err := b.renderRun(unit, s, earlier); err != nil {
			return err
		}
		if err := remember(unit, &s.memo); err != nil {
			return err
		}
	}
	s.listed.Summary = s.Summary
	return nil
}

func (b *builder) renderRun(unit *output.Unit, s *stored, earlier []*stored) error {
	run, err := s.load()
	if err != nil {
		return err
	}
	b.digest(s, run)
	id := s.Manifest.ID
	in := page.Run{Path: page.RunPath(id, ".html"), Run: run, Table: view.NewTable(run), Previous: s.listed.Previous}
	past, err := b.medians(earlier)
	if err != nil {
		return err
	}
	if len(past) > 0 {
		in.Past = pastOf(past)
	}
	if in.Targets, err = judgeTargets(run, b.Compare); err != nil {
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
func judgeTargets(run *store.Run, options compare.Options) (*schemas.Analysis, error) {
	hasGoal := func(r schemas.Record) bool { return r.Extra != nil && r.Extra.Goal != nil }
	if len(run.Manifest.Targets) == 1 && options.Judging.Thresholds+run.Manifest.Judging.Thresholds == "" && !slices.ContainsFunc(run.Records, hasGoal) {
		return nil, nil
	}
	analysis, err := compare.Targets(withoutWarnings(run), options)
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

// pastOf serves a run's trend views from the medians of the runs before it.
func pastOf(earlier []*store.Run) view.Past {
	series := map[[2]string][]float64{}
	for _, run := range earlier {
		for i := range run.Records {
			if r := &run.Records[i]; r.OK() {
				key := [2]string{r.Target, r.CellKey()}
				series[key] = append(series[key], r.Values[0])
			}
		}
	}
	return func(r *schemas.Record) []float64 {
		return append(slices.Clone(series[[2]string{r.Target, r.CellKey()}]), view.FigureOf(r).Value)
	}
}

// judgeLatest judges the latest runs of each track against the run before.
func (b *builder) judgeLatest() error {
	var latest []*stored
	counts := map[track]uint{}
	for _, s := range slices.Backward(b.runs) {
		track := s.track()
		if track.family = ""; s.previous != nil && counts[track] < *cmp.Or(b.Config.Site.JudgedRuns, new(uint(defaultJudgedRuns))) {
			latest = append(latest, s)
			counts[track]++
		}
	}
	return each(latest, b.judge)
}

// judge holds a run against its previous one, by the noise of the history before it.
func (b *builder) judge(s *stored) (err error) {
	path := page.JudgedPath(s.Manifest.ID)
	s.listed.Change, err = cached(b, path, []string{b.pastHash(s), s.previous.Hash, s.Hash}, func(unit *output.Unit) (page.Judgement, error) {
		analysis, err := b.compare(s)
		// Imports with no case in common were never meant as a pair.
		if err != nil || analysis.Verdict == schemas.VerdictNotComparable && s.Family != s.previous.Family {
			return page.Judgement{}, err
		}
		data, err := b.renderer.Comparison(path, analysis)
		return page.Judgement{Verdict: analysis.Verdict, Headline: analysis.Headline}, unit.Write(path, data, err)
	})
	return err
}

func (b *builder) compare(s *stored) (*schemas.Analysis, error) {
	baseline, baselineErr := s.previous.load()
	candidate, candidateErr := s.load()
	past, pastErr := b.medians(b.precedents(s.previous, s))
	if err := cmp.Or(baselineErr, candidateErr, pastErr); err != nil {
		return nil, err
	}
	renames := history.Renames(b.Config.Renames)
	renames.Apply(baseline)
	renames.Apply(candidate)
	options := b.Compare
	options.History = compare.NewHistory(func() []*store.Run { return past })
	analysis, err := compare.Runs(withoutWarnings(baseline), withoutWarnings(candidate), options)
	if err != nil {
		return nil, err
	}
	analysis.Baseline.Run, analysis.Baseline.Label = s.previous.Manifest.ID, cmp.Or(s.previous.listed.Release, analysis.Baseline.Label)
	analysis.Candidate.Run, analysis.Candidate.Label = s.Manifest.ID, cmp.Or(s.listed.Release, analysis.Candidate.Label)
	return analysis, nil
}

func listed(runs []*stored) []*page.Listed {
	all := make([]*page.Listed, len(runs))
	for i, s := range runs {
		all[i] = &s.listed
	}
	return all
}

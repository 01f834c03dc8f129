package viewer

import (
	"errors"
	"fmt"
	"math"
	"path"
	"slices"
	"sync"

	"benchpub/internal/decide"
	"benchpub/internal/pack"
	"benchpub/internal/store"
	"benchpub/schemas"
	"benchpub/transform/compare"
	"benchpub/transform/history"
	"benchpub/transform/judge"
)

// session is one comparison's view of the catalog. Judging changes runs, so none is used twice.
type session struct {
	*Viewer
	*Catalog
	listed  map[string]*Run
	runs    map[string]*store.Run
	history *history.History
}

// Compare judges as Request says.
func (v *Viewer) Compare(base, candidate string) (*schemas.Analysis, error) {
	c, err := v.catalog()
	if err != nil {
		return nil, err
	}
	s := v.newSession(c)
	rules := compare.Options{Judging: c.Judging, ThresholdsName: c.ThresholdsName}
	rules.DivergencePolicy, rules.GateGoals = c.DivergencePolicy, c.GateGoals
	j := &judge.Judge{Rules: rules, Renames: c.Renames, History: func() (*history.History, error) { return s.history, nil }}
	// A verdict that lacks some of its history might not be compare's, so it is not shown.
	var incomplete error
	j.Warn = func(warnings ...string) { incomplete = errors.New(warnings[0]) }
	analysis, err := s.judge(j, base, candidate)
	if err == nil && incomplete != nil {
		return nil, incomplete
	}
	return analysis, err
}

func (v *Viewer) newSession(c *Catalog) *session {
	s := &session{Viewer: v, Catalog: c, listed: map[string]*Run{}, runs: map[string]*store.Run{}}
	var stored []*store.Run
	for i := range c.Runs {
		listed := &c.Runs[i]
		run := &store.Run{Dir: listed.Folder + "/" + listed.Name, Manifest: listed.Outline, Folder: v.folder(listed.Folder)}
		run.Manifest.Cases = c.Cases[listed.Cases]
		s.listed[run.Manifest.ID], s.runs[run.Manifest.ID] = listed, run
		if !listed.Released {
			stored = append(stored, run)
		}
	}
	s.history = history.New(stored, c.Graph, c.Renames)
	return s
}

func (s *session) judge(j *judge.Judge, base, candidate string) (*schemas.Analysis, error) {
	after, err := s.side(candidate)
	if err != nil {
		return nil, err
	}
	if base == candidate {
		return s.judgeTargets(j, after)
	}
	s.readAhead(after)
	if base == "" && after.Run != nil {
		return s.judgeAgainstPrevious(j, after.Run)
	}
	before, err := s.side(base)
	if err != nil {
		return nil, err
	}
	return j.Sides(before, after)
}

func (s *session) judgeTargets(j *judge.Judge, side judge.Side) (*schemas.Analysis, error) {
	run, err := j.Whole(side)
	if err != nil {
		return nil, err
	}
	if len(run.Manifest.Targets) == 1 && side.Run == nil {
		return nil, fmt.Errorf("both sides are %s: choose another for one", side.Name)
	}
	return j.Targets(run)
}

func (s *session) judgeAgainstPrevious(j *judge.Judge, run *store.Run) (*schemas.Analysis, error) {
	sources, err := s.history.Previous(s.runs[run.Manifest.ID])
	if err != nil {
		return nil, err
	}
	if len(sources) == 0 {
		return nil, fmt.Errorf("no earlier run measured what %s did: choose a baseline", run.Manifest.ID)
	}
	for i := range sources {
		if sources[i].Run, err = s.whole(sources[i].Run.Manifest.ID); err != nil {
			return nil, err
		}
	}
	return j.From(s.history, sources, run, "")
}

// whole returns a loaded copy of a run.
func (s *session) whole(id string) (*store.Run, error) {
	run := *s.runs[id]
	return &run, s.load(&run, s.listed[id].Place)
}

// side finds what a name stands for, in the order in which compare does.
func (s *session) side(name string) (side judge.Side, err error) {
	// Earlier sites named a release's run RELEASE/ID.
	if id := path.Base(name); s.runs[id] != nil {
		side.Run, err = s.whole(id)
		return side, err
	}
	var ids []string
	if at := slices.IndexFunc(s.Releases, func(release Release) bool { return release.Name == name }); at >= 0 {
		side, ids = judge.Side{Name: name, Commit: s.Releases[at].Commit}, s.Releases[at].Runs
	} else if side, err = s.atCommit(name); err != nil {
		return side, err
	}
	for _, run := range side.Runs {
		ids = append(ids, run.Manifest.ID)
	}
	side.Runs = make([]*store.Run, len(ids))
	for i, id := range ids {
		if side.Runs[i], err = s.whole(id); err != nil {
			return side, err
		}
	}
	return side, nil
}

// atCommit finds which runs hold the results as of a commit. That depends on what every run
// measured, but not on its figures, so ones stand in for those and spare reading the whole history.
func (s *session) atCommit(name string) (judge.Side, error) {
	rough := s.newSession(s.Catalog).history
	commit, found := rough.FindCommit(name)
	if !found {
		return judge.Side{}, fmt.Errorf("this site has no run, release or measured commit named %q", name)
	}
	ones := map[*pack.Cells][]float64{}
	for _, run := range rough.Runs {
		listed := s.listed[run.Manifest.ID]
		cells, err := run.Folder.Cells(listed.Cells)
		if err != nil {
			return judge.Side{}, err
		}
		if ones[cells] == nil {
			ones[cells] = slices.Repeat([]float64{1}, len(cells.Records))
		}
		run.Medians = &pack.Medians{Cells: cells, Values: ones[cells]}
		if len(listed.Missing) > 0 {
			run.Medians.Values = slices.Clone(ones[cells])
		}
		for _, index := range listed.Missing {
			run.Medians.Values[index] = math.NaN()
		}
	}
	return judge.AtCommit(rough, name, commit)
}

// readAhead loads at once the medians that the judge would otherwise ask the server for one by one.
func (s *session) readAhead(candidate judge.Side) {
	subject := candidate.Run
	if subject == nil {
		subject = candidate.Runs[len(candidate.Runs)-1]
	}
	alike := s.history.Before(subject).Where(func(run *store.Run) bool {
		return run.Manifest.Key == subject.Manifest.Key && run.Manifest.Suite == subject.Manifest.Suite
	}).Runs
	var group sync.WaitGroup
	for _, run := range alike[max(len(alike)-decide.MostRuns, 0):] {
		group.Go(func() { _ = run.LoadMedians() }) // the judge tries again, and reports
	}
	group.Wait()
}

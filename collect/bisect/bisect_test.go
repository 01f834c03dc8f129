package bisect

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"benchpub/internal/checkout"
	"benchpub/internal/testkit"
	"benchpub/schemas"
)

// project is a real repository whose commits' speeds are given, so that the search meets chosen answers.
type project struct {
	t       *testing.T
	dir     string
	commits []string
	speed   map[string]float64
	// lie, if set, may replace a measured ratio, as noise would.
	lie      func(q Question, ratio float64) float64
	measured int
}

func newProject(t *testing.T, commits int) *project {
	p := &project{t: t, dir: t.TempDir(), speed: map[string]float64{}}
	testkit.Tool(t, "git")
	testkit.Git(t, p.dir, "init", "-q", "-b", "main")
	for range commits {
		p.commits = append(p.commits, p.commit(1))
	}
	return p
}

func (p *project) commit(speed float64) string {
	testkit.Git(p.t, p.dir, "commit", "-q", "--allow-empty", "-m", strconv.Itoa(len(p.speed)))
	hash := testkit.Git(p.t, p.dir, "rev-parse", "HEAD")
	p.speed[hash] = speed
	return hash
}

// plant sets each commit's time by its place. Zero does not build.
func (p *project) plant(time func(place int) float64) {
	for place, commit := range p.commits {
		p.speed[commit] = time(place)
	}
}

func stepAt(cause int) func(int) float64 {
	return func(place int) float64 {
		if place >= cause {
			return 1.1
		}
		return 1
	}
}

func (p *project) measure(_ context.Context, q Question) ([]schemas.Cell, error) {
	p.measured++
	before, after := p.speed[q.Base], p.speed[q.Head]
	if before == 0 || after == 0 {
		return nil, ErrUnmeasurable
	}
	ratio := after / before
	if p.lie != nil {
		ratio = p.lie(q, ratio)
	}
	delta := 100 * (ratio - 1)
	cell := schemas.Cell{
		Case: "Parse", Metric: "time", Unit: "s", Better: schemas.Lower, Method: schemas.MethodPaired, Baseline: &before, Candidate: &after,
		DeltaPct: &delta, DeltaLowPct: new(delta - 0.5), DeltaHighPct: new(delta + 0.5), Verdict: schemas.CellInconclusive,
	}
	if delta > q.BudgetPct {
		cell.Verdict = schemas.CellRegressed
	} else if math.Abs(delta)+0.5 < q.BudgetPct {
		cell.Verdict = schemas.CellUnchanged
	}
	return []schemas.Cell{cell}, nil
}

func (p *project) options() Options {
	bad := testkit.Git(p.t, p.dir, "rev-parse", "HEAD")
	return Options{Git: checkout.Git{Dir: p.dir}, Good: p.commits[0], Bad: bad, BudgetPct: 3, Measure: p.measure, Log: io.Discard}
}

func (p *project) expect(options Options, outcome schemas.Outcome, commit string) *schemas.Bisection {
	p.t.Helper()
	result, err := Run(p.t.Context(), options)
	if err != nil {
		p.t.Fatal(err)
	}
	if named := result.Commit != nil; result.Outcome != outcome || named != (commit != "") || named && *result.Commit != commit {
		p.t.Fatalf("got %s: %s; want %s %.10s", result.Outcome, result.Message, outcome, commit)
	}
	return result
}

func TestSearch(t *testing.T) {
	p := newProject(t, 17)
	for _, cause := range []int{1, 7, 16} {
		p.plant(stepAt(cause))
		p.measured = 0
		if result := p.expect(p.options(), schemas.OutcomeFound, p.commits[cause]); math.Abs(*result.DeltaPct-10) > 1e-6 || p.measured > 7 {
			t.Errorf("%s, after %d measurements", result.Message, p.measured)
		}
	}
	p.plant(stepAt(99))
	p.expect(p.options(), schemas.OutcomeNoSlowdown, "")
	p.plant(func(place int) float64 { return math.Pow(1.01, float64(place)) })
	p.expect(p.options(), schemas.OutcomeSpread, "")
	p.plant(func(place int) float64 { return stepAt(4)(place) * stepAt(11)(place) })
	p.expect(p.options(), schemas.OutcomeSpread, "")

	broken := func(cause int, places ...int) {
		p.plant(stepAt(cause))
		for _, place := range places {
			p.speed[p.commits[place]] = 0
		}
	}
	broken(12, 7, 8, 9)
	p.expect(p.options(), schemas.OutcomeFound, p.commits[12])
	broken(9, 8, 9)
	if result := p.expect(p.options(), schemas.OutcomeUnmeasurable, ""); !slices.Equal(result.Candidates, p.commits[8:11]) {
		t.Errorf("the candidates are %q", result.Candidates)
	}
}

func TestOneWrongAnswerIsTakenBack(t *testing.T) {
	p := newProject(t, 17)
	random := rand.New(rand.NewPCG(19, 0))
	for range 20 {
		cause, wrongAt := 1+random.IntN(16), 3+random.IntN(4)
		p.plant(stepAt(cause))
		p.measured = 0
		p.lie = func(_ Question, ratio float64) float64 {
			if p.measured == wrongAt {
				return 2.1 - ratio
			}
			return ratio
		}
		p.expect(p.options(), schemas.OutcomeFound, p.commits[cause])
	}
}

func TestGoesIntoAMerge(t *testing.T) {
	p := newProject(t, 3)
	testkit.Git(t, p.dir, "checkout", "-q", "-b", "topic", p.commits[1])
	p.commit(1)
	cause := p.commit(1.1)
	tip := p.commit(1.1)
	testkit.Git(t, p.dir, "checkout", "-q", "main")
	testkit.Git(t, p.dir, "merge", "-q", "--no-ff", "-m", "merge", "topic")
	merge := testkit.Git(t, p.dir, "rev-parse", "HEAD")
	p.speed[merge] = 1.1
	p.commit(1.1)
	if result := p.expect(p.options(), schemas.OutcomeFound, cause); result.Merge != merge {
		t.Errorf("the merge is %q", result.Merge)
	}
	options := p.options()
	options.FirstParent = true
	p.expect(options, schemas.OutcomeFound, merge)

	// Each branch is fast alone, and they are slow together.
	p.speed[cause], p.speed[tip] = 1, 1
	p.expect(p.options(), schemas.OutcomeFound, merge)
}

func TestGoesOnAfterAnInterruption(t *testing.T) {
	p := newProject(t, 17)
	p.plant(stepAt(5))
	p.speed[p.commits[8]] = 0
	p.expect(p.options(), schemas.OutcomeFound, p.commits[5])
	whole, journal := p.measured, filepath.Join(t.TempDir(), "journal.json")
	p.measured = 0
	options := p.options()
	options.Measure = Journaled(journal, func(ctx context.Context, q Question) ([]schemas.Cell, error) {
		if p.measured == 4 {
			return nil, errors.New("killed")
		}
		return p.measure(ctx, q)
	}, io.Discard)
	if _, err := Run(t.Context(), options); !strings.Contains(fmt.Sprint(err), "killed") {
		t.Fatal(err)
	}
	options.Measure = Journaled(journal, p.measure, io.Discard)
	if p.expect(options, schemas.OutcomeFound, p.commits[5]); p.measured != whole {
		t.Errorf("%d measurements in two sittings, and %d in one", p.measured, whole)
	}
}

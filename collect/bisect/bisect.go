// Package bisect finds the commit that made a benchmark slower, with paired measurements.
//
// Each commit is measured in turn with the good end, until it is known whether it has most of the slowdown. The commit
// at which that changes is named only once it is also confirmed against its own parent.
package bisect

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"benchpub/internal/checkout"
	"benchpub/internal/units"
	"benchpub/schemas"
)

// A Question asks for one paired measurement.
type Question struct {
	Base, Head string
	// Case, Params and Metric pick one cell. Without them every selected benchmark is measured.
	Case, Metric string
	Params       schemas.Params
	// BudgetPct is the change that counts, and so decides how long the measurement goes on.
	BudgetPct float64
	// Attempt counts the earlier measurements of the same thing. Each gets more rounds than the last.
	Attempt int
}

// Measure answers a question with the judged cells, or with ErrUnmeasurable.
type Measure func(context.Context, Question) ([]schemas.Cell, error)

// ErrUnmeasurable says that a commit does not build.
var ErrUnmeasurable = errors.New("it does not build")

// Options say where to search.
type Options struct {
	Git       checkout.Git
	Good, Bad string
	// BudgetPct is the least slowdown between the ends that is searched for.
	BudgetPct float64
	// FirstParent names a merge, and does not go into it.
	FirstParent bool
	Measure     Measure
	Log         io.Writer
}

const (
	// share is the part of the slowdown from which a commit counts as slow. It is over a half, so that neither of two
	// equal steps is named.
	share = 0.6
	// mostAttempts bounds the measurements of one pair that cannot be decided.
	mostAttempts = 3
)

type search struct {
	Options
	// total is the benchmark's change between the ends.
	total schemas.Cell
	// severalParams says that the benchmark's name alone does not tell it from the others.
	severalParams bool
	attempts      map[[2]string]int
}

// Run searches between two commits, given by their hashes.
func Run(ctx context.Context, options Options) (*schemas.Bisection, error) {
	s := &search{Options: options, attempts: map[[2]string]int{}}
	if err := s.checkEnds(ctx); err != nil {
		return nil, err
	}
	confirmed, err := s.confirmEnds(ctx)
	if err != nil {
		return nil, err
	}
	if !confirmed {
		return s.noSlowdown(), nil
	}
	found, err := s.between(ctx, s.Good, s.Bad)
	if err != nil {
		return nil, err
	}
	return s.describe(ctx, found), nil
}

func (s *search) checkEnds(ctx context.Context) error {
	fork, _ := s.Git.Run(ctx, "merge-base", s.Good, s.Bad) // it fails where there is none
	problem := fmt.Sprintf("--good %.10s must be an ancestor of --bad %.10s", s.Good, s.Bad)
	switch {
	case s.Good == s.Bad:
		return fmt.Errorf("--good and --bad are both %.10s: give --good a commit from before the slowdown", s.Good)
	case fork == s.Good:
		return nil
	case fork == s.Bad:
		return fmt.Errorf("%s, but it is the later one: swap them", problem)
	case fork != "":
		return fmt.Errorf("%s, but it is on another branch: try --good %.10s, where they part", problem, fork)
	}
	return fmt.Errorf("%s; if this clone is shallow, %s", problem, checkout.DeepenAdvice)
}

// confirmEnds picks the benchmark that got worst, and measures it again alone: the first figure stopped as soon as it
// stood out, and was the largest of many, so it overstates.
func (s *search) confirmEnds(ctx context.Context) (bool, error) {
	cells, err := s.Measure(ctx, Question{Base: s.Good, Head: s.Bad, BudgetPct: s.BudgetPct})
	if err != nil {
		return false, fmt.Errorf("the two ends cannot be compared: %w", err)
	}
	worst := (&schemas.Analysis{Cells: cells}).WorstFirst(func(c *schemas.Cell) bool { return !c.Context && c.Measured() })
	if len(worst) == 0 && !slices.ContainsFunc(cells, isIdentical) {
		return false, errors.New("no selected benchmark runs at both ends: choose another --case, or a later --good")
	}
	if len(worst) == 0 {
		return false, nil
	}
	// Of equal verdicts, time comes first: a count may have changed in another commit.
	at := slices.IndexFunc(worst, func(c *schemas.Cell) bool { return c.Verdict == worst[0].Verdict && units.IsSpeed(c.Unit) })
	s.total = *worst[max(at, 0)]
	s.severalParams = slices.ContainsFunc(cells, func(c schemas.Cell) bool {
		return c.Case == s.total.Case && c.Params.Key() != s.total.Params.Key()
	})
	if s.total.Worsening() <= 0 || s.total.Verdict == schemas.CellUnchanged {
		return false, nil
	}
	s.attempts[[2]string{s.Good, s.Bad}] = 1
	cell, err := s.decide(ctx, s.Good, s.Bad, s.BudgetPct)
	if err != nil {
		return false, err
	}
	s.total = cell
	return cell.Verdict == schemas.CellRegressed, nil
}

func isIdentical(c schemas.Cell) bool { return c.ReasonCode == schemas.ReasonIdentical }

// threshold is the budget that separates the slow commits from the others.
func (s *search) threshold() float64 {
	size := share * min(s.total.Worsening(), math.Log(100)) // a change from zero has no size
	if s.total.Better == schemas.Higher {
		size = -size
	}
	return 100 * math.Abs(math.Expm1(size))
}

// decide measures the benchmark on two commits, with more rounds for as long as that is undecided.
func (s *search) decide(ctx context.Context, base, head string, budgetPct float64) (cell schemas.Cell, err error) {
	pair := [2]string{base, head}
	for range mostAttempts {
		question := Question{base, head, s.total.Case, s.total.Metric, s.total.Params, budgetPct, min(s.attempts[pair], mostAttempts)}
		s.attempts[pair]++
		cells, err := s.Measure(ctx, question)
		if err != nil {
			return cell, err
		}
		at := slices.IndexFunc(cells, func(c schemas.Cell) bool {
			isSought := c.Case == question.Case && c.Params.Key() == question.Params.Key()
			return isSought && c.Metric == question.Metric && c.Measured() || isIdentical(c) && (isSought || len(cells) == 1)
		})
		if at < 0 {
			return cell, fmt.Errorf("%w, or the benchmark fails or is missing there", ErrUnmeasurable)
		}
		cell = cells[at]
		fmt.Fprintf(s.Log, "%.10s against %.10s: %s\n", head, base, change(cell))
		if cell.Verdict != schemas.CellInconclusive || s.isBetween(cell) {
			break
		}
	}
	return cell, nil
}

// isBetween reports whether an undecided change is known to be neither none nor all of the slowdown, so that more rounds would not help.
func (s *search) isBetween(cell schemas.Cell) bool {
	if cell.DeltaLowPct == nil || s.total.DeltaPct == nil || s.total.Verdict != schemas.CellRegressed {
		return false
	}
	low, high := *cell.DeltaLowPct / *s.total.DeltaPct, *cell.DeltaHighPct / *s.total.DeltaPct
	return min(low, high) > 0.15 && max(low, high) < 0.85
}

// A finding is where the slowdown enters a chain of commits.
type finding struct {
	outcome schemas.Outcome
	// commits holds the one that was found or measured last, or all that are left.
	commits []string
	// step is that commit's change from its parent.
	step  schemas.Cell
	merge string
}

// between searches the first parents that lead from good to bad.
func (s *search) between(ctx context.Context, good, bad string) (finding, error) {
	listed, err := s.Git.Run(ctx, "rev-list", "--first-parent", "--reverse", good+".."+bad, "--")
	if err != nil {
		return finding{}, err
	}
	c := newChain(good, strings.Fields(listed))
	for attempt := 1; ; attempt++ {
		if err := s.narrow(ctx, c); err != nil {
			return finding{}, err
		}
		low, high := c.bracket()
		if high-low > 1 {
			return finding{outcome: schemas.OutcomeUnmeasurable, commits: c.commits[low+1 : high+1]}, nil
		}
		found, err := s.confirm(ctx, c.commits[high])
		if err != nil || found.outcome == schemas.OutcomeFound || found.outcome == schemas.OutcomeUnmeasurable || attempt == mostAttempts {
			return found, err
		}
		// Either the slowdown is spread, or noise misplaced one of these two. Measuring them again tells which.
		for _, at := range []int{low, high} {
			if at == 0 || at == len(c.commits)-1 {
				continue
			}
			if err := s.place(ctx, c, at); err != nil {
				return finding{}, err
			}
		}
		if newLow, newHigh := c.bracket(); newLow == low && newHigh == high {
			return found, nil
		}
	}
}

func (s *search) narrow(ctx context.Context, c *chain) error {
	for {
		next, left := c.next()
		if left == 0 {
			return nil
		}
		fmt.Fprintf(s.Log, "%d commits are left; measuring %.10s\n", left+1, c.commits[next])
		if err := s.place(ctx, c, next); err != nil {
			return err
		}
	}
}

// place measures a commit against the chain's good end.
func (s *search) place(ctx context.Context, c *chain, at int) error {
	cell, err := s.decide(ctx, c.commits[0], c.commits[at], s.threshold())
	switch {
	case errors.Is(err, ErrUnmeasurable):
		fmt.Fprintf(s.Log, "passing over %.10s: %v\n", c.commits[at], err)
		c.states[at] = unmeasurable
	case err != nil:
		return err
	case cell.Verdict == schemas.CellRegressed || cell.Worsening() > share*s.total.Worsening():
		c.states[at] = slow
	default:
		c.states[at] = fast
	}
	return nil
}

// confirm measures a commit against its first parent and, if it is the cause and a merge, searches what it brought in.
func (s *search) confirm(ctx context.Context, commit string) (finding, error) {
	listed, err := s.Git.Run(ctx, "rev-parse", commit+"^@")
	parents := strings.Fields(listed)
	if err != nil || len(parents) == 0 {
		return finding{outcome: schemas.OutcomeUnmeasurable, commits: []string{commit}}, err
	}
	found := finding{outcome: schemas.OutcomeFound, commits: []string{commit}}
	found.step, err = s.decide(ctx, parents[0], commit, s.threshold())
	switch {
	case errors.Is(err, ErrUnmeasurable):
		found.outcome = schemas.OutcomeUnmeasurable
	case err != nil:
		return found, err
	case found.step.Verdict == schemas.CellInconclusive && !s.isBetween(found.step):
		found.outcome = schemas.OutcomeUndecided
	case found.step.Verdict != schemas.CellRegressed:
		found.outcome = schemas.OutcomeSpread
	case len(parents) > 1 && !s.FirstParent:
		return s.intoMerge(ctx, found, parents)
	}
	return found, nil
}

// intoMerge names a commit of a merged branch. If none is the cause by itself, the merge is.
func (s *search) intoMerge(ctx context.Context, merge finding, parents []string) (finding, error) {
	for _, tip := range parents[1:] {
		fork, err := s.Git.Run(ctx, "merge-base", parents[0], tip)
		if err != nil || fork == tip {
			continue
		}
		fmt.Fprintf(s.Log, "%.10s is a merge; searching the branch that it merged\n", merge.commits[0])
		cell, err := s.decide(ctx, fork, tip, s.threshold())
		if err != nil && !errors.Is(err, ErrUnmeasurable) {
			return merge, err
		}
		if err != nil || cell.Verdict != schemas.CellRegressed {
			continue
		}
		inner, err := s.between(ctx, fork, tip)
		if err != nil || inner.outcome == schemas.OutcomeFound {
			inner.merge = merge.commits[0]
			return inner, err
		}
	}
	return merge, nil
}

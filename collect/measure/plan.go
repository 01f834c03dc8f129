// Package measure runs a suite's plan: it interleaves rounds across targets,
// turns every outcome into records, and keeps a run that can be resumed. It
// knows nothing of any suite.
package measure

import (
	"context"
	"io"
	"time"

	"benchpub/schemas"
)

// Request is what the command line asks of any suite.
type Request struct {
	Targets []*Target
	Seed    uint64
	// Rounds is the fixed number of rounds, or zero when they are adaptive.
	Rounds int
	// Log takes messages for the user, such as an install's progress.
	Log io.Writer
}

// Plan is a suite's answer to a Request: what to run, and how to show it.
type Plan struct {
	// Manifest holds the suite's part of the run's manifest: Suite, Profile,
	// Dataset, Cases, Findings, Notes, Views, Leaderboard and References.
	Manifest schemas.Manifest
	Targets  []*Target
	Stages   []AnyStage
	// Inputs, if set, fingerprints whatever else must be the same for a run to resume, such as uncommitted code.
	Inputs string
	// MinRounds is the number of rounds that every step gets; zero means DefaultMinRounds.
	MinRounds int
	// MaxTime bounds the time spent in repeated rounds over the whole run, after
	// which undecided cells get no more than MinRounds. Zero means DefaultMaxTime.
	MaxTime time.Duration
	// Derive, if set, computes further records from all that were measured, such
	// as a knee. It may report findings through the targets.
	Derive func(records []schemas.Record) []schemas.Record
	// Close, if set, releases what outlives stages. It runs however the run ends.
	Close func() error
}

// The defaults for a plan that sets none.
const (
	DefaultMinRounds = 6
	DefaultMaxTime   = 30 * time.Second
)

// A Session is one target, prepared for the steps of a stage. It may also have
//
//	Alive(context.Context) error
//
// which is asked after a step fails, to tell a failed call from a dead target. If its error is
// OutOfMemory the session is replaced; any other loses the target.
type Session interface {
	Close() error
}

// Stage is a list of steps that share what Open prepares.
type Stage[S Session] struct {
	// Name is shown in the progress line. With a step's case and parameters it
	// identifies that step in a checkpoint. A plan's only stage needs none if it opens at once.
	Name string
	// Open readies a target; the session must outlive ctx. Open is not called
	// when a resumed run or a shard has no step left in the stage, and is called
	// again after a timeout. A Failure from it is recorded for the stage's
	// remaining steps; any other error loses the target for the rest of the run.
	Open  func(ctx context.Context, target *Target) (S, error)
	Steps []Step[S]
	// Batch is the number of consecutive steps that share rounds: each round
	// visits all of them. Zero means one, so that each step finishes, and is
	// stored, before the next begins.
	Batch int
	// RoundsAtOnce, if set, is how many rounds may be played before the judge is asked again, for steps
	// that measure several more cheaply than one at a time.
	RoundsAtOnce int
	// FavourSuspects gives extra rounds to the steps of a batch that seem to be over their budget.
	// It suits steps that cost no more alone than beside the others.
	FavourSuspects bool
	// Reopen, if set, says which targets get a new session every round. A new
	// server process each round averages out the bias that each one has.
	Reopen func(target *Target) bool
	// Stateless says that no process outlives a round, so there is no such bias.
	Stateless bool
	// Exclusive stages run one target at a time, for engines that need the whole
	// machine. They are judged unpaired.
	Exclusive bool
}

// Step is one case and parameter set. It must not rely on an earlier step
// having run in this process: a resumed run or a shard may have skipped it.
type Step[S Session] struct {
	Case   string
	Params schemas.Params
	// Metrics are what Run usually reads. They are recorded with the status of a
	// step that fails, and count the run's cells in advance.
	Metrics []Metric
	// Rounds fixes the step's number of rounds. One declares a phase that cannot be repeated.
	Rounds int
	// MostRounds, if set, ends adaptive rounds for a step that has only so much fresh work.
	MostRounds int
	// Timeout, if set, cancels Run's context.
	Timeout time.Duration
	// Run measures one round, counted from zero. After an error the step is not
	// run again on that target; see Failure for the kinds.
	Run func(ctx context.Context, session S, round int) (Outcome, error)
	// Due, if set, announces each round that the step takes part in, before any step of its
	// batch runs. A suite that measures several steps with one process learns from it which remain,
	// and how many rounds are sure to be played, counting this one.
	Due func(rounds int)
	// Silent keeps a step that measures nothing out of the progress line.
	Silent bool
}

// AnyStage is a Stage of any session type.
type AnyStage interface {
	erased() Stage[Session]
}

func (s Stage[S]) erased() Stage[Session] {
	out := Stage[Session]{Name: s.Name, Batch: max(s.Batch, 1), Reopen: s.Reopen, Stateless: s.Stateless, Exclusive: s.Exclusive}
	out.RoundsAtOnce, out.FavourSuspects = s.RoundsAtOnce, s.FavourSuspects
	out.Open = func(ctx context.Context, target *Target) (Session, error) { return s.Open(ctx, target) }
	for _, step := range s.Steps {
		run := func(ctx context.Context, session Session, round int) (Outcome, error) {
			return step.Run(ctx, session.(S), round)
		}
		out.Steps = append(out.Steps, Step[Session]{
			step.Case, step.Params, step.Metrics, step.Rounds, step.MostRounds, step.Timeout, run, step.Due, step.Silent,
		})
	}
	return out
}

// Metric describes a measurement; its fields are those of a record.
type Metric struct {
	Name       string
	Unit       string
	Better     schemas.Direction
	Exact      bool
	Context    bool
	Basis      string
	Resolution float64
	Goal       *float64
}

// Of returns a reading of the metric.
func (m Metric) Of(value float64) Reading { return Reading{Metric: m, Value: value} }

// AsContext returns the metric as one that never decides a verdict.
func (m Metric) AsContext() Metric {
	m.Context = true
	return m
}

// Outcome is what one round of a step read on one target.
type Outcome struct {
	Readings []Reading
	// Digest hashes the answers, in a form that is the same on every engine.
	// Rounds that give one must agree.
	Digest string
}

// Reading is one metric's value in one round.
type Reading struct {
	Metric
	Value float64
	// Case, if set, replaces the step's, and Params add to the step's, for a step that measures several things at once.
	Case   string
	Params schemas.Params
	// Calls are the single calls behind the value. They are pooled over the rounds.
	Calls *Distribution
	// Percentile, from 0 to 100, says that Value is that percentile of Calls. The record then has it for the pool too.
	Percentile float64
	// Errors and Timeouts count the calls that the round survived.
	Errors, Timeouts int64
	// Low and High bound the value; the last round's are kept.
	Low, High *float64
	// At and Timeline replace Value with values over time; the last round's are kept.
	At, Timeline []float64
	// Err fails this reading alone, as an error from Run fails them all.
	Err error
}

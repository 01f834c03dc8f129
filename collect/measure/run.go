package measure

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"time"

	"benchpub/internal/store"
	"benchpub/schemas"
)

// Options are the choices that apply to every suite.
type Options struct {
	Results string
	Label   string
	// Machine overrides the key that the hardware gives.
	Machine string
	// Key names the job, where others measure the same names.
	Key     string
	Host    schemas.Host
	Origin  schemas.Origin
	Judging schemas.Judging
	Demo    bool
	Seed    uint64
	// Rounds fixes the number of rounds. Without it they are added until Judge
	// is satisfied or the time is up; MaxTime overrides the plan's.
	Rounds  int
	MaxTime time.Duration
	Judge   Judge
	Shard   Shard
	// Resume goes on from the run ResumeID, or from the latest unfinished one with the same plan.
	Resume   bool
	ResumeID string
	FailFast bool
	// Log takes the progress.
	Log io.Writer
}

// ErrInterrupted ends a run whose context was cancelled.
var ErrInterrupted = errors.New("interrupted")

type runner struct {
	plan     *Plan
	options  Options
	journal  *store.Journal
	progress *progress
	random   *rand.Rand

	minRounds    int
	cells        int // gated cells in the report that the run will give
	timeLeft     time.Duration
	repeatedLeft int // steps that have yet to take their share of timeLeft

	lost map[*Target]*Failure
	// faults make the run fail. Once there is one, checkpoints stop advancing,
	// so that a resumed run measures everything after it again.
	faults []error
	halted bool
}

// Run carries out a plan and stores it as one run. It returns that run, if one
// was begun, even with an error: a target was lost, or ctx was cancelled.
func Run(ctx context.Context, plan *Plan, options Options) (run *store.Run, err error) {
	if plan.Close != nil {
		defer func() { err = errors.Join(err, plan.Close()) }()
	}
	if len(plan.Targets) == 0 {
		return nil, errors.New("name at least one --target")
	}
	r := &runner{
		plan: plan, options: options, random: rand.New(rand.NewPCG(options.Seed, 0)), lost: map[*Target]*Failure{},
		minRounds: cmp.Or(plan.MinRounds, DefaultMinRounds), timeLeft: cmp.Or(options.MaxTime, plan.MaxTime, DefaultMaxTime),
	}
	passes := schedule(plan, options.Shard, r.random)
	if r.journal, err = openJournal(plan, passes, options); err != nil {
		return nil, err
	}
	r.prepare(passes)
	for _, p := range passes {
		if err = r.runPass(ctx, p); err != nil {
			break
		}
	}
	r.progress.clear()
	return r.journal.Run, r.finish(ctx, err)
}

// prepare counts the work, and drops the steps that a checkpoint has as finished.
func (r *runner) prepare(passes []*pass) {
	m := &r.journal.Run.Manifest
	for _, target := range r.plan.Targets {
		target.Run = m.ID
	}
	r.cells = gatedCells(r.plan)
	steps := 0
	for _, p := range passes {
		p.steps = slices.DeleteFunc(p.steps, func(step *Step[Session]) bool { return slices.Contains(m.Progress.Steps, p.key(step)) })
		steps += len(p.steps)
		r.repeatedLeft += countRepeated(p.steps)
	}
	r.progress = newProgress(r.options.Log, steps)
	for _, target := range r.plan.Targets {
		target.say = r.progress.say
	}
	if done := len(m.Progress.Steps); r.options.Resume {
		r.progress.say(fmt.Sprintf("Resuming %s: %d steps are finished, %d remain.", m.ID, done, steps))
	}
}

// gatedCells counts the cells of all shards, since they are judged as one report.
func gatedCells(plan *Plan) int {
	cells := 0
	for _, stage := range plan.Stages {
		for _, step := range stage.erased().Steps {
			for _, metric := range step.Metrics {
				if !metric.Context && metric.Better != schemas.Neither {
					cells += len(plan.Targets) - 1
				}
			}
		}
	}
	return max(cells, 1)
}

func (r *runner) noteFailure(seat *seat, step *Step[Session], failure *Failure) {
	if failure == nil || failure.Status == schemas.StatusSkipped || failure.Status == schemas.StatusUnsupported || r.lost[seat.target] != nil {
		return
	}
	fault := fmt.Errorf("target %s: %s: %s: %w", seat.target.Label, stepName(step), failure.Status, failure)
	if seat.lost() {
		fault = fmt.Errorf("target %s was lost: %w", seat.target.Label, failure)
		r.lost[seat.target] = failure
	}
	r.progress.say(fault.Error())
	if seat.lost() || r.options.FailFast {
		r.faults, r.halted = append(r.faults, fault), r.options.FailFast
	}
}

var errHalted = errors.New("stopped at the first failure")

func (r *runner) store(steps []string, records []schemas.Record) error {
	if err := r.journal.Append(records); err != nil {
		return err
	}
	r.progress.done += len(steps)
	r.syncManifest()
	if progress := r.journal.Run.Manifest.Progress; len(r.faults) == 0 {
		progress.Steps, progress.Records = append(progress.Steps, steps...), len(r.journal.Run.Records)
	}
	if err := r.journal.Checkpoint(); err != nil || !r.halted {
		return err
	}
	return errHalted
}

func (r *runner) syncManifest() {
	m := &r.journal.Run.Manifest
	for i, target := range r.plan.Targets {
		info, findings := target.snapshot()
		m.Targets[i], m.Findings = mergeTarget(m.Targets[i], info), addFindings(m.Findings, findings...)
	}
}

func (r *runner) finish(ctx context.Context, err error) error {
	run := r.journal.Run
	if err == nil && r.plan.Derive != nil {
		err = r.journal.Append(r.plan.Derive(run.Records))
	}
	r.syncManifest()
	run.Manifest.Findings = addDisagreements(run.Manifest.Findings, run.Records)
	status := schemas.RunFinished
	if err != nil && ctx.Err() != nil {
		status, err = schemas.RunInterrupted, ErrInterrupted
	} else if err != nil || len(r.faults) > 0 {
		status = schemas.RunFailed
	}
	if err = errors.Join(append(r.faults, err, r.journal.Close(status))...); err != nil {
		return fmt.Errorf("%w\nfinished results are kept: the same command with --resume measures the rest", err)
	}
	return nil
}

// AnswersDiffer is the code of the finding that targets answered a case differently. A suite may report it first, with the rows.
const AnswersDiffer = "answers_differ"

// addDisagreements adds the cases that targets answered differently, and that the suite has not explained.
func addDisagreements(findings []schemas.Finding, records []schemas.Record) []schemas.Finding {
	explained := map[string]bool{}
	for _, finding := range findings {
		explained[finding.Case] = explained[finding.Case] || finding.Code == AnswersDiffer
	}
	first := map[string]*schemas.Record{}
	for i := range records {
		record := &records[i]
		if record.Digest == "" || record.Context || !record.OK() || explained[record.Case] {
			continue
		}
		if earlier := first[record.CellKey()]; earlier == nil {
			first[record.CellKey()] = record
		} else if earlier.Digest != record.Digest {
			message := fmt.Sprintf("%s and %s gave different answers, so their speeds are not compared.", earlier.Target, record.Target)
			findings = addFindings(findings, schemas.Finding{Code: AnswersDiffer, Message: message, Case: record.Case, Severe: true})
		}
	}
	return findings
}

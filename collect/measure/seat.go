package measure

import (
	"context"
	"time"

	"benchpub/internal/scrub"
	"benchpub/schemas"
)

// aliveTimeout bounds the question of whether a target is still there.
const aliveTimeout = 10 * time.Second

// A seat is one target's place in a stage: its session, opened when a step needs it.
type seat struct {
	target  *Target
	stage   *Stage[Session]
	session Session
	opened  int      // the number of sessions so far
	failure *Failure // why the target takes no further part in the stage
}

func (s *seat) open(ctx context.Context) {
	if s.session != nil || s.failure != nil {
		return
	}
	session, err := s.stage.Open(ctx, s.target)
	switch {
	case err == nil:
		s.session = session
		s.opened++
	case isClassified(err):
		s.failure = classify(err)
	default:
		s.failure = classify(Lost("%w", err))
	}
}

func (s *seat) close() {
	if s.session == nil {
		return
	}
	if err := s.session.Close(); err != nil && !s.lost() {
		s.target.Say("cleaning up failed: %v", err)
		s.target.Report(schemas.Finding{Code: "cleanup_failed", Message: "Cleaning up failed: " + scrub.Output(err.Error()), Severe: true})
	}
	s.session = nil
}

func (s *seat) lost() bool { return s.failure != nil && s.failure.Cause == schemas.CauseLost }

// run measures one round of a step.
func (s *seat) run(ctx context.Context, step *Step[Session], round int) (outcome Outcome, failure *Failure) {
	s.open(ctx)
	if s.failure != nil {
		return outcome, s.failure
	}
	_, err := Timed(ctx, step.Timeout, func(ctx context.Context) (err error) {
		outcome, err = step.Run(ctx, s.session, round)
		return err
	})
	if err == nil {
		return outcome, nil
	}
	if !isClassified(err) && ctx.Err() == nil {
		dead := s.probe(ctx)
		switch {
		case dead == nil:
		case HasCause(dead, schemas.CauseOutOfMemory):
			err = dead
		default:
			err = Lost("it stopped answering during %s: %w", step.Case, dead)
		}
	}
	failure = classify(err)
	if failure.Cause == schemas.CauseLost {
		s.failure = failure
	}
	if failure.Broken {
		s.close()
	}
	return outcome, failure
}

func (s *seat) probe(ctx context.Context) error {
	prober, ok := s.session.(interface{ Alive(context.Context) error })
	if !ok {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, aliveTimeout)
	defer cancel()
	return prober.Alive(ctx)
}

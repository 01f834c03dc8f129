package measure

import (
	"context"
	"errors"
	"fmt"
	"os"

	"benchpub/schemas"
)

// Failure is an error that says how it is recorded. Any other error from a
// step is a plain failure, or a timeout when a deadline caused it.
type Failure struct {
	Status schemas.Status
	Cause  schemas.Cause
	// Broken says that the session cannot be used again, so a new one is opened.
	Broken bool
	Err    error
}

func (f *Failure) Error() string { return f.Err.Error() }
func (f *Failure) Unwrap() error { return f.Err }

// Unsupported says that the target lacks a capability.
func Unsupported(format string, args ...any) error {
	return &Failure{Status: schemas.StatusUnsupported, Err: fmt.Errorf(format, args...)}
}

// Skipped says that the step was left out on purpose.
func Skipped(format string, args ...any) error {
	return &Failure{Status: schemas.StatusSkipped, Err: fmt.Errorf(format, args...)}
}

// Invalid says that the step ran but did not measure what it claims to. Readings returned with it are kept.
func Invalid(format string, args ...any) error {
	return &Failure{Status: schemas.StatusInvalid, Err: fmt.Errorf(format, args...)}
}

// WrongAnswer says that the target's answer was checked and is not right.
func WrongAnswer(format string, args ...any) error {
	return &Failure{Status: schemas.StatusFailed, Cause: schemas.CauseWrongAnswer, Err: fmt.Errorf(format, args...)}
}

// TimedOut says that the work took too long. The session is replaced, so that the work really stops.
func TimedOut(format string, args ...any) error {
	return &Failure{Status: schemas.StatusTimeout, Broken: true, Err: fmt.Errorf(format, args...)}
}

// OutOfMemory says that the target ran out of memory. The session is replaced.
func OutOfMemory(format string, args ...any) error {
	return &Failure{Status: schemas.StatusFailed, Cause: schemas.CauseOutOfMemory, Broken: true, Err: fmt.Errorf(format, args...)}
}

// Lost says that the target died or cannot be reached. Its remaining steps are
// recorded as failed, the other targets are finished, and the run fails.
func Lost(format string, args ...any) error {
	return &Failure{Status: schemas.StatusFailed, Cause: schemas.CauseLost, Broken: true, Err: fmt.Errorf(format, args...)}
}

// HasStatus reports whether err is a Failure that is recorded with that status.
func HasStatus(err error, status schemas.Status) bool {
	failure, ok := errors.AsType[*Failure](err)
	return ok && failure.Status == status
}

// HasCause reports whether err is a Failure that is recorded with that cause.
func HasCause(err error, cause schemas.Cause) bool {
	failure, ok := errors.AsType[*Failure](err)
	return ok && failure.Cause == cause
}

// classify keeps the whole message of err, whatever wraps the Failure within it.
func classify(err error) *Failure {
	failure := Failure{Status: schemas.StatusFailed}
	if known, ok := errors.AsType[*Failure](err); ok {
		failure = *known
	} else if errors.Is(err, context.DeadlineExceeded) || errors.Is(err, os.ErrDeadlineExceeded) {
		failure = Failure{Status: schemas.StatusTimeout, Broken: true}
	}
	failure.Err = err
	return &failure
}

func isClassified(err error) bool { return errors.As(err, new(*Failure)) }

package fleet

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"benchpub/collect/engine"
	"benchpub/collect/measure"
	"benchpub/internal/process"
	"benchpub/internal/units"
	"benchpub/schemas"
)

// watch kills the current process when it outgrows its limit, before the machine suffers.
func (e *Engine) watch() {
	e.outgrown.Store(false)
	e.kernelKills = kernelKills()
	ended := e.Instance.Done()
	go func() {
		ticker := time.NewTicker(engine.SampleInterval)
		defer ticker.Stop()
		for {
			select {
			case <-ended:
				return
			case <-ticker.C:
				if e.exceeds(e.Sampler.Now().Memory) {
					e.outgrown.Store(true)
					e.Instance.Kill()
					return
				}
			}
		}
	}()
}

func (e *Engine) exceeds(memory int64) bool {
	limit := e.member.fleet.MemoryLimit
	return e.Instance != nil && limit > 0 && memory > limit+e.member.Recipe.RuntimeMB<<20
}

func (e *Engine) overLimit() error {
	limit := units.Format(float64(e.member.fleet.MemoryLimit), units.Bytes)
	return measure.OutOfMemory("out of memory: it grew past the limit of %s (--memory-mb)", limit)
}

// Err returns a measure.Failure if a started engine has ended by itself or at its memory limit: out of memory, or else
// lost. It is nil while the engine runs, and for one that we did not start.
func (e *Engine) Err() error {
	if e.Instance == nil {
		return nil
	}
	if e.outgrown.Load() {
		return e.overLimit()
	}
	death, died := errors.AsType[*engine.DiedError](e.Instance.Err())
	switch {
	case !died:
		return nil
	case e.ranOutOfMemory(death):
		return measure.OutOfMemory("out of memory: %w", death)
	}
	return measure.Lost("%w", death)
}

// Alive is Err for use after a failed call, as in a session's Alive. It waits a moment for a death to be known.
func (e *Engine) Alive(ctx context.Context) error {
	if e.Instance != nil {
		_ = e.Instance.Alive(ctx) // Err tells the cause
	}
	return e.Err()
}

// Diagnose returns the engine's death in place of an error that it caused, and any other error as it is.
func (e *Engine) Diagnose(ctx context.Context, err error) error {
	if err == nil || measure.HasStatus(err, schemas.StatusUnsupported) || errors.Is(err, context.Canceled) {
		return err
	}
	if death := e.Alive(ctx); death != nil {
		return death
	}
	return err
}

// Do carries out one operation under a timeout, and diagnoses its error. It returns the engine's peak memory
// meanwhile, or zero if that is not sampled. A started engine that times out is killed, so that the work stops.
func (e *Engine) Do(ctx context.Context, timeout time.Duration, operation func(context.Context) error) (peak int64, err error) {
	if e.Sampler != nil {
		e.Sampler.ResetPeak()
	}
	_, err = measure.Timed(ctx, timeout, operation)
	if e.Sampler != nil {
		peak = e.Sampler.Peak()
	}
	switch {
	case e.outgrown.Load() || e.exceeds(peak):
		return peak, e.overLimit()
	case !measure.HasStatus(err, schemas.StatusTimeout):
		return peak, e.Diagnose(ctx, err)
	case e.Instance != nil:
		e.Instance.Kill()
		return peak, measure.TimedOut("%w", err)
	case e.member.Attached():
		e.member.Report(schemas.Finding{Code: "work_abandoned", Severe: true, Message: "An operation timed out. The request was " +
			"cancelled, but a server that benchpub did not start may have gone on working, and slowed what followed."})
	}
	return peak, err
}

func (e *Engine) ranOutOfMemory(death *engine.DiedError) bool {
	lastWords := []string{
		"OutOfMemoryError", "heap out of memory", "memory allocation of", "MemoryError", "bad_alloc", "Out of memory", "Out Of Memory",
	}
	return slices.ContainsFunc(lastWords, func(words string) bool { return strings.Contains(death.Log, words) }) ||
		strings.Contains(death.Status, "killed") && kernelKills() != e.kernelKills
}

// kernelKills returns how many processes Linux has killed for want of memory. Elsewhere it is zero.
func kernelKills() int64 {
	counters, _ := os.ReadFile("/proc/vmstat")
	return process.Counters(counters)["oom_kill"]
}

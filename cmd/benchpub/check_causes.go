package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"benchpub/collect/check"
	"benchpub/internal/scrub"
	"benchpub/internal/stacks"
	"benchpub/internal/store"
	"benchpub/schemas"
	"benchpub/transform/history"
	"benchpub/transform/profile"
)

// profiledBenchmarks is how many of the worst benchmarks check profiles.
const profiledBenchmarks = 3

// findCauses profiles the worst regressions, stores the profiles with the run, and names the causes in the analysis.
// Whatever goes wrong, or an interruption, leaves the verdict as it is.
func (a *app) findCauses(ctx context.Context, sides [2]*check.Side, run *store.Run, analysis *schemas.Analysis, limit time.Duration) {
	if analysis.Verdict != schemas.VerdictRegressed || limit <= 0 {
		return
	}
	subjects := profile.Subjects(analysis, run, history.Renames(a.config.Renames).Apply(run))
	for _, benchmark := range profile.Worst(subjects, profiledBenchmarks) {
		deadline := time.Now().Add(limit)
		for _, subject := range benchmark {
			err := a.profile(ctx, sides, run, subject, deadline)
			if ctx.Err() != nil {
				return
			}
			if err == nil {
				continue
			}
			failure, explained := errors.AsType[*check.ProfileError](err)
			if !explained {
				failure = &check.ProfileError{Advice: "Profiling failed, and the log says why.", Err: err}
			}
			subject.Cell.Profile = &schemas.Profile{Note: failure.Advice}
			if failure.Err != nil {
				fmt.Fprintln(a.stderr, "cannot profile:", scrub.Secrets(failure.Err.Error()))
			}
			if failure.Unavailable {
				return
			}
		}
	}
}

func (a *app) profile(ctx context.Context, sides [2]*check.Side, run *store.Run, subject profile.Subject, deadline time.Time) error {
	// Allocations are counted exactly, so they get a second round only if that leaves most of the time for sampling.
	secondRoundBy := time.Now().Add(time.Until(deadline) / 20)
	enough := func(rounds []stacks.Round) bool {
		return rounds[0][stacks.Head].Exact && time.Now().After(secondRoundBy) || profile.Compare(rounds, subject.Totals).Settled()
	}
	rounds, err := check.Profile(ctx, sides, check.ProfileRequest{Run: run, Record: subject.Record, Deadline: deadline, Enough: enough})
	if err != nil {
		return err
	}
	data, err := profile.Compare(rounds, subject.Totals).Encode()
	if err != nil {
		return err
	}
	if err := subject.Explain(run, data); err != nil {
		return err
	}
	path, err := store.SaveProfile(run.Dir, subject.FileName(), data)
	if err == nil {
		fmt.Fprintln(a.stderr, "stored a profile for go tool pprof:", path)
	}
	return err
}

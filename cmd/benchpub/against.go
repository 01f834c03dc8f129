package main

import (
	"context"
	"fmt"
	"time"

	"benchpub/internal/checkout"
	"benchpub/internal/store"
	"benchpub/transform/history"
)

// storedBaseline finds and loads the run for compare --against, and says how it was chosen.
func (a *app) storedBaseline(ctx context.Context, results, ref string, candidate *store.Run) (*store.Run, string, error) {
	stored, err := store.List(results)
	if err != nil {
		return nil, "", err
	}
	ancestry, err := checkout.Git{Dir: "."}.Ancestry(ctx, ref, candidate.Manifest.Commit)
	if err != nil {
		return nil, "", err
	}
	baseline := history.FindBaseline(stored, candidate, ancestry.Commits)
	if baseline.Run == nil {
		problem := fmt.Sprintf("none of the %d stored runs is a clean run of suite %q at %s, the merge base with %s, or at an ancestor",
			len(stored), candidate.Manifest.Suite, history.Short(ancestry.Commits[0]), ref)
		if ancestry.Shallow && len(stored) > 0 {
			return nil, "", fmt.Errorf("%s that this shallow clone has: %s", problem, checkout.DeepenAdvice)
		}
		fmt.Fprintf(a.stderr, "benchpub: %s: store one from that branch first, or add --published to use the published runs\n", problem)
		return nil, "", exitNotComparable
	}
	if err := baseline.Run.Load(); err != nil {
		return nil, "", err
	}
	return baseline.Run, baseline.Describe(ref, time.Now()), nil
}

// Package demo measures a toy project through a short history, as check would. The commits are made up, and the timings real.
package demo

import (
	"context"
	"crypto/sha256"
	"fmt"
	"time"

	"benchpub/collect/measure"
	"benchpub/internal/stats"
	"benchpub/internal/units"
	"benchpub/schemas"
)

// The history has Commits commits, counted from zero, and the one numbered SlowCommit makes Parse slower.
const (
	Commits    = 16
	SlowCommit = 9
)

// A round's figure is the median of several short batches, since a busy machine interrupts one for far longer than it takes.
const batches, iterations = 11, 10

// Origin describes a commit of the main branch. There is one a day, up to now.
func Origin(commit int, now time.Time) schemas.Origin {
	hash := sha256.Sum256(fmt.Append(nil, "demo commit ", commit))
	return schemas.Origin{Commit: fmt.Sprintf("%x", hash[:20]), CommitTime: now.AddDate(0, 0, commit-Commits).UTC().Truncate(time.Second)}
}

// Plan measures a commit against an earlier one.
func Plan(commit, base int) *measure.Plan {
	commits := map[string]int{"base": base, "head": commit}
	open := func(_ context.Context, target *measure.Target) (*project, error) {
		measured := commits[target.Label]
		target.Describe(func(info *schemas.Target) { info.Facts["commit"] = Origin(measured, time.Time{}).Commit })
		return newProject(measured >= SlowCommit), nil
	}
	stage := measure.Stage[*project]{Name: "demo", Open: open, Stateless: true, Batch: len(benchmarks)}
	metric := measure.Metric{Name: "time", Unit: units.Seconds, Better: schemas.Lower}
	for _, benchmark := range benchmarks {
		run := func(_ context.Context, p *project, _ int) (measure.Outcome, error) {
			seconds := make([]float64, batches)
			for i := range seconds {
				began := time.Now()
				for range iterations {
					if benchmark.run(p) == 0 {
						return measure.Outcome{}, measure.WrongAnswer("the result is empty")
					}
				}
				seconds[i] = time.Since(began).Seconds() / iterations
			}
			return measure.Outcome{Readings: []measure.Reading{metric.Of(stats.Median(seconds))}}, nil
		}
		stage.Steps = append(stage.Steps, measure.Step[*project]{Case: benchmark.name, Metrics: []measure.Metric{metric}, Run: run})
	}
	return &measure.Plan{
		Manifest:  schemas.Manifest{Suite: "demo"},
		Targets:   []*measure.Target{{Label: "base"}, {Label: "head"}},
		Stages:    []measure.AnyStage{stage},
		MinRounds: 20, MaxTime: time.Second,
	}
}

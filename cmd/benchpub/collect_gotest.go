package main

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"benchpub/collect/check"
	"benchpub/collect/measure"
)

func collectGotestCommand(a *app) *cobra.Command {
	var base string
	harness := harnessFlags{check.Options{Harness: "go", Packages: []string{"./..."}}}
	options := &harness.options
	cmd := &cobra.Command{
		Use:   "gotest [--base REF] [PACKAGE...]",
		Short: "Go benchmarks: the working tree against its merge base",
		Long: `Build the Go benchmarks of the merge base with REF and of the working tree, once each, and
measure them in interleaved rounds, as the targets base and head. It is benchpub check without the verdict.

Packages default to ./... Without --base, the working tree is measured alone.`,
		Example: `  benchpub compare "$(benchpub collect gotest --base main)"
  benchpub collect gotest --base origin/main --bench 'Parse|Encode' --budget 3 ./codec/...`,
		Args: cobra.ArbitraryArgs,
	}
	flags := cmd.Flags()
	flags.StringVar(&base, "base", "", "compare with the commit at which HEAD left this `branch`, tag or commit")
	flags.StringVar(&options.Bench, "bench", ".", "run the benchmarks that match this `regexp`, as in go test")
	flags.StringVar(&options.BenchTime, "benchtime", "100ms", "the `time` for each benchmark in each round, or a count such as 500x")
	flags.IntVar(&options.CPU, "cpu", 0, "set GOMAXPROCS to `N` (default: every core)")
	flags.StringArrayVar(&options.BuildFlags, "build-flag", nil, "a `flag` for go test -c, such as -tags=purego; repeatable")
	flags.DurationVar(&options.Timeout, "timeout", 10*time.Minute, "kill a benchmark whose round takes this `long`, and record a timeout")
	suiteCommand(a, cmd, suite{plan: func(ctx context.Context, request measure.Request, packages []string) (*measure.Plan, error) {
		if len(packages) > 0 {
			options.Packages = packages
		}
		if len(request.Targets) > 0 {
			return nil, errors.New("gotest takes no --target: it measures the working tree, against --base REF if given")
		}
		return planGotest(ctx, harness.resolve(a, nil), base)
	}})
	_ = flags.MarkHidden("target")
	return cmd
}

func planGotest(ctx context.Context, options check.Options, ref string) (plan *measure.Plan, err error) {
	var workspace *check.Workspace
	var base, head *check.Side
	if ref == "" {
		workspace, head, err = check.OpenInPlace(options)
	} else {
		workspace, err = check.Open(ctx, options)
	}
	if err != nil {
		return nil, err
	}
	if ref != "" {
		base, head, err = checkOutSides(ctx, workspace, ref)
	}
	if err == nil {
		plan, err = workspace.Plan(ctx, base, head, check.Selection{Identical: true})
	}
	if err != nil {
		workspace.Close()
		return nil, err
	}
	plan.Close = func() error {
		workspace.Close()
		return nil
	}
	return plan, nil
}

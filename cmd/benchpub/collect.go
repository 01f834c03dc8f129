package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"benchpub/collect/host"
	"benchpub/collect/measure"
	"benchpub/internal/checkout"
	"benchpub/internal/store"
)

func collectCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "collect SUITE --target [LABEL=]SPEC...",
		Short: "Measure a suite on its targets and store the run",
		Long: `Measure a suite on its targets in interleaved rounds, store the run, and print its folder.

A SPEC is an engine to install, start and stop (falkordb, neo4j@5.26.30), the URL of one
that is running, or, for the command suite, a command line. The first target is the baseline.`,
		Example: `  benchpub collect graph --profile dev --target a=falkordb --target b=falkordb
  benchpub collect command --target 'old=./old input.txt' --target 'new=./new input.txt'`,
		RunE: requireSubcommand("suite"),
	}
	cmd.AddCommand(
		collectGraphCommand(a),
		collectVectorCommand(a),
		collectRDFCommand(a),
		collectMemoryCommand(a),
		collectCommandCommand(a),
		collectGotestCommand(a),
	)
	return cmd
}

// suite is what a suite's command adds to the flags and behaviour that all share.
type suite struct {
	// plan gets the command's arguments too. It returns no plan, and no error,
	// when it was asked for something other than a run, such as a listing.
	plan func(ctx context.Context, request measure.Request, args []string) (*measure.Plan, error)
	// after, if set, gets the stored run before its folder is printed.
	after func(run *store.Run) error
}

// suiteCommand completes a suite's command with the shared flags, and makes it measure.
func suiteCommand(a *app, cmd *cobra.Command, s suite) *cobra.Command {
	var targets []string
	var options measure.Options
	flags := cmd.Flags()
	flags.StringArrayVar(&targets, "target", nil, "what to measure, as `[LABEL=]SPEC`; repeat it to compare")
	flags.StringVar(&options.Machine, "machine", "", "a `name` for this machine (default: a hash of the hardware)")
	keyFlag(cmd, &options.Key)
	addRoundFlags(cmd, &options)
	var judging judgingFlags
	judging.add(cmd)
	takesArguments := cmd.Args != nil
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if !takesArguments && len(args) == 1 && options.Resume {
			options.ResumeID, args = args[0], nil
		}
		if !takesArguments {
			err = argumentCount(0, 0)(cmd, args)
		}
		if err = errors.Join(err, checkCollectOptions(cmd, options)); err != nil {
			return err
		}
		if err = judging.steer(&options); err != nil {
			return err
		}
		ctx, stop := interruptible(cmd.Context())
		defer stop()
		run, err := a.collect(ctx, s, targets, args, options)
		if run == nil {
			return err
		}
		measure.WriteSummary(a.stderr, run)
		a.warnOfHistory(run)
		if err == nil && run.Manifest.ShardCount <= 1 {
			err = measure.NothingSupported(run.Records)
		}
		if err == nil && s.after != nil {
			err = s.after(run)
		}
		if err == nil && len(run.Manifest.Targets) > 1 {
			fmt.Fprintln(a.stderr, "For the verdict: benchpub compare", run.Dir)
		}
		fmt.Fprintln(a.stdout, run.Dir)
		return err
	}
	return cmd
}

// addRoundFlags adds the flags of every command that measures.
func addRoundFlags(cmd *cobra.Command, options *measure.Options) {
	flags := cmd.Flags()
	flags.IntVar(&options.Rounds, "rounds", 0, "measure exactly `N` rounds, instead of until every cell is decided")
	flags.DurationVar(&options.MaxTime, "max-time", 0, "stop adding rounds after this `long`, such as 90s (default: the profile's)")
	flags.Uint64Var(&options.Seed, "seed", 42, "the seed of generated data and of the targets' order")
	flags.StringVar(&options.Label, "label", "", "a `name` for the run")
	flags.Var(&options.Shard, "shard", "measure only this part of the cases")
	flags.BoolVar(&options.Resume, "resume", false, "go on with the latest unfinished run of this same command")
	flags.StringVar(&options.ResumeID, "run-id", "", "with --resume, the `run` to go on with")
	flags.BoolVar(&options.FailFast, "fail-fast", false, "stop at the first failure, and exit 2")
}

func checkCollectOptions(cmd *cobra.Command, options measure.Options) error {
	switch {
	case cmd.Flags().Changed("rounds") && options.Rounds < 1:
		return errors.New("--rounds must be at least 1")
	case options.MaxTime < 0:
		return errors.New("--max-time must be positive")
	case options.ResumeID != "" && !options.Resume:
		return errors.New("--run-id names a run to resume: add --resume")
	}
	return nil
}

// collect plans and measures a suite. It returns the run, if one was begun, even with an error.
func (a *app) collect(ctx context.Context, s suite, targetArgs, args []string, options measure.Options) (*store.Run, error) {
	targets, err := measure.ParseTargets(targetArgs)
	if err != nil {
		return nil, err
	}
	// Described first, so that the suite's own preparation is not taken for competing load.
	options.Host, options.Origin = host.Describe(), checkout.Describe(".", os.Getenv, a.results)
	options.Results, options.Log = a.results, a.stderr
	plan, err := s.plan(ctx, measure.Request{Targets: targets, Seed: options.Seed, Rounds: options.Rounds, Log: a.stderr}, args)
	if plan == nil || err != nil {
		return nil, err
	}
	return measure.Run(ctx, plan, options)
}

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"

	"benchpub/collect/check"
	"benchpub/collect/measure"
	"benchpub/internal/checkout"
	"benchpub/internal/store"
	"benchpub/schemas"
	"benchpub/site/wording"
	"benchpub/transform/judge"
)

// harnessFlags say how to build and run a project's benchmarks.
type harnessFlags struct{ options check.Options }

// add adds the flags of every command that builds benchmarks.
func (f *harnessFlags) add(cmd *cobra.Command) {
	flags, o := cmd.Flags(), &f.options
	flags.StringVar(&o.Harness, "harness", "", "the `name` of the benchmarks' harness (default: the one that the project uses)")
	flags.StringVar(&o.Build, "build", "", "a shell `command` to run on each side first, such as 'make generate'")
	flags.StringArrayVar(&o.BuildFlags, "build-flag", nil, "a `flag` for the build tool, such as -tags=purego; repeatable")
	flags.StringArrayVar(&o.Share, "share", nil, "a `path` that git ignores and both sides need, such as downloaded data; repeatable")
	flags.StringVar(&o.Bench, "bench", "", "run only the benchmarks that match this `regexp`")
	flags.StringVar(&o.BenchTime, "benchtime", "", "the `time` for each benchmark in each round, or a count such as 500x")
	flags.IntVar(&o.CPU, "cpu", 0, "for Go, set GOMAXPROCS to `N` (default: every core)")
	flags.DurationVar(&o.Timeout, "timeout", 10*time.Minute, "kill a benchmark whose round takes this `long`, and record a timeout")
	completeFlag(cmd, "harness", check.Harnesses)
}

// resolve completes the options with the command after --, and with what all commands know.
func (f *harnessFlags) resolve(a *app, command []string) check.Options {
	options := f.options
	options.Dir, options.Command = ".", command
	options.Results, options.Directions, options.Log = a.results, a.config.Directions, a.stderr
	return options
}

// commandAfterDashes accepts arguments only after --.
func commandAfterDashes(cmd *cobra.Command, args []string) error {
	if len(args) > 0 && cmd.ArgsLenAtDash() != 0 {
		return fmt.Errorf("unexpected argument %q: put -- before a command, and pick benchmarks with --bench\nusage: %s",
			args[0], cmd.UseLine())
	}
	return nil
}

// checkFlags are all that check takes.
type checkFlags struct {
	harness     harnessFlags
	verdict     verdictFlags
	rounds      measure.Options
	selection   check.Selection
	base        string
	profileTime time.Duration
}

func checkCommand(a *app) *cobra.Command {
	var f checkFlags
	cmd := &cobra.Command{
		Use:   "check [--base REF] [-- COMMAND...]",
		Short: "Measure the working tree against its merge base, and judge it",
		Long: `Build the project's benchmarks at the merge base and as they are in the working tree, measure
both in interleaved rounds until each is decided, store the run, and print the verdict.
Your checkout is left alone. Git ignores the run, unless you give --results or already commit runs.

It finds Go, pytest-benchmark, criterion, vitest, JMH and Google Benchmark by itself. For another
harness, give a COMMAND that prints results in any format that import reads, or writes them to {out}.

Exit codes: 0 pass or advisory, 1 regressed, 2 bad usage or a side that does not build, 3 not comparable.`,
		Example: `  benchpub check
  benchpub check --base v1.4.0 --bench 'Parse|Encode' --budget 3
  benchpub check --build 'make bench' -- ./bench --json {out}`,
		Args: commandAfterDashes,
		RunE: func(cmd *cobra.Command, command []string) error { return a.check(cmd, &f, command) },
	}
	flags := cmd.Flags()
	flags.StringVar(&f.base, "base", "", "compare with the commit at which HEAD left this `ref` (default: the main branch)")
	flags.BoolVar(&f.selection.Identical, "measure-identical", false, "measure even where both sides are the same code")
	flags.DurationVar(&f.profileTime, "profile-time", 15*time.Second, "profile each of the three worst regressions for at most this `long`; 0 for none")
	f.harness.add(cmd)
	addRoundFlags(cmd, &f.rounds)
	flags.Lookup("max-time").Usage = "stop adding rounds after this `long` (default: 10s for each benchmark, and at least 1m)"
	f.verdict.add(cmd)
	flags.Lookup("machine").Usage = "a `name` for this machine (default: a hash of the hardware)"
	return cmd
}

func (a *app) check(cmd *cobra.Command, f *checkFlags, command []string) (err error) {
	f.rounds.Key, f.rounds.Machine = f.verdict.key, f.verdict.machine
	f.selection.Identical = f.selection.Identical || f.rounds.Rounds > 0
	if err := errors.Join(checkCollectOptions(cmd, f.rounds), f.verdict.steer(&f.rounds)); err != nil {
		return err
	}
	ctx, stop := interruptible(cmd.Context())
	defer stop()
	workspace, err := check.Open(ctx, f.harness.resolve(a, command))
	if err != nil {
		return err
	}
	defer workspace.Close()
	base, head, err := checkOutSides(ctx, workspace, f.base)
	if err != nil {
		return err
	}
	run, err := a.measureSides(ctx, workspace, base, head, f)
	// Most checks are of work in progress, which a careless git add should not put into the project's history.
	if run != nil && !cmd.Flags().Changed("results") && !workingCopy.Tracks(context.WithoutCancel(ctx), a.results) {
		err = errors.Join(err, checkout.Ignore(run.Dir))
	}
	if err != nil {
		return err
	}
	isShard := run.Manifest.ShardCount > 1
	if isShard {
		if len(run.Records) == 0 {
			fmt.Fprintln(a.stderr, "This shard has no benchmark.")
			return nil
		}
		fmt.Fprintln(a.stderr, "This verdict covers one shard. For all of them: benchpub compare \"$(benchpub merge RUN...)\"")
		run.Manifest.ShardCount = 0
	}
	analysis, err := a.judged(ctx, &f.verdict, func(j *judge.Judge) (*schemas.Analysis, error) { return j.Targets(run) })
	if err != nil {
		return err
	}
	a.findCauses(ctx, [2]*check.Side{base, head}, run, analysis, f.profileTime)
	if !isShard {
		f.verdict.again = shellquote.Join(append([]string{"benchpub", "compare", run.Dir}, f.verdictArguments()...)...)
	}
	err = a.reportVerdict(analysis, &f.verdict)
	if f.base == "" && base.Commit == run.Manifest.Commit && wording.SameCode(analysis) {
		a.adviseOnNoChange(ctx)
	}
	return err
}

// verdictArguments are those of the flags that the same verdict depends on.
func (f *checkFlags) verdictArguments() (args []string) {
	given := f.verdict.given
	for _, flag := range [][2]string{
		{"--budget", optionalNumber{value: &given.BudgetPct}.String()}, {"--thresholds", f.verdict.thresholds},
		{"--budget-profile", given.BudgetProfile}, {"--gated-metric", given.GatedMetric},
	} {
		if flag[1] != "" {
			args = append(args, flag[:]...)
		}
	}
	return args
}

// checkOutSides copies the merge base with ref, or with the main branch, and the working tree.
func checkOutSides(ctx context.Context, workspace *check.Workspace, ref string) (base, head *check.Side, err error) {
	if ref == "" {
		if ref, err = check.DefaultBase(ctx, ".", os.Getenv); err != nil {
			return nil, nil, err
		}
	}
	commit, err := checkout.Git{Dir: "."}.MergeBase(ctx, ref)
	if err != nil {
		return nil, nil, err
	}
	if base, err = workspace.Checkout(ctx, commit); err != nil {
		return nil, nil, err
	}
	head, err = workspace.Checkout(ctx, "")
	return base, head, err
}

func (a *app) measureSides(ctx context.Context, workspace *check.Workspace, base, head *check.Side, f *checkFlags) (*store.Run, error) {
	plan := func(ctx context.Context, _ measure.Request, _ []string) (*measure.Plan, error) {
		plan, err := workspace.Plan(ctx, base, head, f.selection)
		if err == nil {
			plan.Manifest.Check = workspace.Describe(base, plan.Manifest.Cases, f.verdictArguments())
			plan.Manifest.Accepted = append(workingCopy.AcceptedSince(ctx, base.Commit), f.verdict.options.Accepted...)
		}
		return plan, err
	}
	run, err := a.collect(ctx, suite{plan: plan}, nil, nil, f.rounds)
	if err == nil {
		fmt.Fprintln(a.stderr, "stored", run.Dir)
	}
	return run, err
}

package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"benchpub/collect/bisect"
	"benchpub/collect/check"
	"benchpub/internal/cache"
	"benchpub/internal/checkout"
	"benchpub/internal/process"
	"benchpub/schemas"
	"benchpub/site/text"
	"benchpub/transform/judge"
)

type bisectFlags struct {
	harness                 harnessFlags
	options                 bisect.Options
	pattern, metric, format string
	maxTime                 time.Duration
}

func bisectCommand(a *app) *cobra.Command {
	var f bisectFlags
	cmd := &cobra.Command{
		Use:   "bisect --good REF [--bad REF] [--case PATTERN] [-- COMMAND...]",
		Short: "Find the commit that made a benchmark slower",
		Long: `Confirm a slowdown between two commits, and narrow it down by measuring commits in pairs, as
check does. A commit is named only once it is confirmed against its parent. Your checkout is
left alone, and the same command goes on after an interruption.

Exit codes: 0 a commit is named, 2 bad usage or an end that does not build, 3 no one commit can be named.`,
		Example: `  benchpub bisect --good v1.4.0 --case Parse
  benchpub bisect --good 1a2b3c4 --bad 5d6e7f8 --build 'make bench' -- ./bench`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 && cmd.ArgsLenAtDash() != 0 && f.options.Good == "" {
				return fmt.Errorf("unexpected argument %q: name the ends with --good and --bad\nusage: %s", args[0], cmd.UseLine())
			}
			return commandAfterDashes(cmd, args)
		},
		RunE: func(cmd *cobra.Command, command []string) error {
			ctx, stop := interruptible(cmd.Context())
			defer stop()
			result, err := a.bisect(ctx, &f, command)
			if err != nil {
				return err
			}
			if f.format == "json" {
				err = writeJSON(a.stdout, result)
			} else {
				_, err = fmt.Fprintln(a.stdout, text.Printable(result.Message))
			}
			if err == nil && result.Commit == nil {
				return exitNotComparable
			}
			return err
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&f.options.Good, "good", "", "a commit, branch or tag (`REF`) from before the slowdown")
	flags.StringVar(&f.options.Bad, "bad", "HEAD", "a later `REF` that has it")
	flags.StringVar(&f.pattern, "case", "", "the benchmark, as a name or `pattern` (default: the one that got worst)")
	flags.StringVar(&f.metric, "gated-metric", "", "the `metric` that got worse (default: time, if that did)")
	flags.Float64Var(&f.options.BudgetPct, "min-change", 3, "the least slowdown to search for, in `PCT`")
	flags.BoolVar(&f.options.FirstParent, "first-parent", false, "name a merge, and do not search the branch that it merged")
	flags.DurationVar(&f.maxTime, "max-time", 0, "give each pair of commits this `long` at first (default: as for check)")
	choiceFlag(cmd, &f.format, "format", "what to print", "text", "json")
	f.harness.add(cmd)
	return cmd
}

func (a *app) bisect(ctx context.Context, f *bisectFlags, command []string) (_ *schemas.Bisection, err error) {
	options := f.options
	if options.Good == "" {
		return nil, errors.New("name a commit from before the slowdown with --good; benchpub trend gives one for each change")
	}
	options.Git, options.Log = checkout.Git{Dir: "."}, a.stderr
	for _, ref := range []*string{&options.Good, &options.Bad} {
		if *ref, err = options.Git.Commit(ctx, *ref); err != nil {
			return nil, err
		}
	}
	workspace, err := check.Open(ctx, f.harness.resolve(a, command))
	if err != nil {
		return nil, err
	}
	defer workspace.Close()
	scratch, remove, err := process.TempDir("benchpub-bisect-")
	if err != nil {
		return nil, err
	}
	defer remove()
	runner := &bisect.Runner{
		Workspace: workspace, Pattern: f.pattern, GatedMetric: f.metric, MaxTime: f.maxTime, Scratch: scratch, Judge: new(judge.Judge).Targets,
	}
	journal, err := f.journal(options, command)
	if err != nil {
		return nil, err
	}
	options.Measure = bisect.Journaled(journal, runner.Measure, a.stderr)
	result, err := bisect.Run(ctx, options)
	if ctx.Err() != nil {
		return nil, errors.New("interrupted: run the same command to go on")
	}
	os.RemoveAll(journal)
	return result, err
}

// journal names the file of this search's measurements, by all that they depend on.
func (f *bisectFlags) journal(options bisect.Options, command []string) (string, error) {
	dir, err := cache.Dir()
	folder, _ := os.Getwd()
	identity := fmt.Sprintf("%q %v", []string{folder, options.Good, options.Bad, f.pattern, f.metric}, []any{f.harness.options, command})
	return filepath.Join(dir, "bisect", fmt.Sprintf("%.16x.json", sha256.Sum256([]byte(identity)))), err
}

package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"benchpub/collect/command"
	"benchpub/collect/measure"
	"benchpub/internal/process"
)

func collectCommandCommand(a *app) *cobra.Command {
	var options command.Options
	var cpus string
	cmd := &cobra.Command{
		Use:   "command --target [LABEL=]COMMAND...",
		Short: "Any command lines: wall time, CPU time and peak memory",
		Long: `Measure command lines in interleaved rounds: wall time, CPU time and peak memory.

The first is the baseline. They may also be given as arguments, without --target. In commands
and hooks, {NAME} is a parameter's value and {target} the target's label. A failing exit code
is recorded as failed, never as fast. The text of a command is never stored.`,
		Example: `  benchpub collect command --target 'old=gzip -c -6 README.md' --target 'new=gzip -c -1 README.md'
  benchpub collect command --param level=1..9 'gzip -c -{level} README.md'
  benchpub collect command --prepare 'make clean' --budget 2 'serial=make' 'parallel=make -j4'`,
		Args: cobra.ArbitraryArgs,
	}
	flags := cmd.Flags()
	flags.StringVar(&options.Case, "case", "command", "the `name` of what the commands do, which keeps its history apart from others")
	flags.StringArrayVar(&options.Params, "param", nil, "sweep a parameter, as `NAME=A,B,C` or NAME=FROM..TO; repeat it for every combination")
	flags.StringVar(&options.Setup, "setup", "", "a `command` to run before each parameter set's rounds")
	flags.StringVar(&options.Prepare, "prepare", "", "a `command` to run, untimed, before every run")
	flags.StringVar(&options.Cleanup, "cleanup", "", "a `command` to run after each parameter set's rounds")
	flags.IntVar(&options.Warmup, "warmup", 1, "discard the first `N` runs of each command")
	flags.DurationVar(&options.Timeout, "timeout", 0, "kill a run that takes this `long`, and record a timeout")
	flags.StringVar(&options.Input, "input", "", "the `file` for the commands' standard input")
	flags.IntSliceVar(&options.OKExits, "ok-exit", []int{0}, "the exit `codes` that count as success")
	flags.StringVar(&options.Shell, "shell", "",
		"run every command and hook through this `program` (default: the system's, where one is needed)")
	flags.StringVar(&cpus, "cpus", "", "pin the commands to this `list` of CPUs, such as 2-3")
	flags.BoolVar(&options.CompareOutput, "compare-output", false, "require the same standard output from every command and round")
	flags.BoolVar(&options.ShowOutput, "show-output", false, "print what each run wrote, to standard error")
	return suiteCommand(a, cmd, suite{plan: func(_ context.Context, request measure.Request, args []string) (_ *measure.Plan, err error) {
		if len(args) > 0 && len(request.Targets) > 0 {
			return nil, errors.New("give commands as --target or as arguments, not both, and put each in quotes")
		}
		if len(args) > 0 {
			if request.Targets, err = measure.ParseTargets(args); err != nil {
				return nil, err
			}
		}
		if options.CPUs, err = process.ParseCPUs(cpus); err != nil {
			return nil, err
		}
		return command.Plan(request, options)
	}})
}

package main

import (
	"cmp"
	"context"
	"errors"
	"runtime/debug"

	"github.com/spf13/cobra"

	"benchpub/internal/store"
	"benchpub/schemas"
	"benchpub/transform/judge"
)

func compareCommand(a *app) *cobra.Command {
	var f verdictFlags
	var against string
	cmd := &cobra.Command{
		Use:   "compare BASE CANDIDATE | RUN | --against REF CANDIDATE",
		Short: "Judge a candidate against a baseline, or the targets of one run",
		Long: `Judge a candidate against a baseline, or the targets of one run against its first.

A cell regresses when it is worse by more than its budget and noise cannot explain that.
Exit codes: 0 pass or advisory, 1 regressed, 2 bad usage or input, 3 not comparable.

` + inputHelp,
		Example: `  benchpub compare old.txt new.txt
  benchpub compare --budget 5 --format markdown old.txt new.txt > comment.md
  benchpub compare "$(benchpub collect command --target 'old=./old' --target 'new=./new')"
  benchpub compare --against main --published new.txt
  benchpub compare --thresholds thresholds.toml --summary summary.json --cells cells.json main.json pr.json`,
		Args: argumentCount(1, 2),
		RunE: func(cmd *cobra.Command, inputs []string) error {
			if len(inputs) == 2 && against != "" {
				return errors.New("--against picks the baseline, so name only the candidate")
			}
			if len(inputs) == 2 && inputs[0] == "-" && inputs[1] == "-" {
				return errors.New("only one input can be standard input")
			}
			analysis, err := a.judged(cmd.Context(), &f, func(j *judge.Judge) (*schemas.Analysis, error) {
				return a.compare(cmd.Context(), j, inputs, against, f.key)
			})
			if err != nil {
				return err
			}
			return a.reportVerdict(analysis, &f)
		},
	}
	f.add(cmd)
	cmd.Flags().StringVar(&against, "against", "", "take as the baseline the stored results as of the merge base with this git `REF`")
	a.inputFormatFlag(cmd)
	return cmd
}

func (a *app) compare(ctx context.Context, j *judge.Judge, inputs []string, against, key string) (_ *schemas.Analysis, err error) {
	runs := make([]*store.Run, len(inputs))
	for i, input := range inputs {
		if runs[i], err = a.readInput(input); err != nil {
			return nil, err
		}
		runs[i].Manifest.Key = cmp.Or(runs[i].Manifest.Key, key)
	}
	if against != "" {
		runs = append(runs, runs[0])
		if runs[0], j.Rules.BaselineNote, err = a.storedBaseline(ctx, j.Results, against, runs[1]); err != nil {
			return nil, err
		}
	}
	releaseMemory(len(runs[0].Records))
	if len(runs) == 1 {
		return j.Targets(runs[0])
	}
	return j.Pair(runs[0], runs[1])
}

// releaseMemory keeps what one stage of a large comparison has finished with from adding to the next one's peak.
func releaseMemory(cells int) {
	if cells > 10_000 {
		debug.FreeOSMemory()
	}
}

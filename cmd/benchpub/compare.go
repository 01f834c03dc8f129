package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"benchpub/collect/importer"
	"benchpub/internal/checkout"
	"benchpub/schemas"
	"benchpub/site/text"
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
  benchpub compare v1.9.0 v1.10.0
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
				return a.compare(cmd.Context(), j, inputs, against, &f)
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

func (a *app) compare(ctx context.Context, j *judge.Judge, inputs []string, against string, f *verdictFlags) (*schemas.Analysis, error) {
	if against != "" {
		return a.compareAgainst(ctx, j, inputs[0], against, f)
	}
	sides := make([]judge.Side, len(inputs))
	for i := range inputs {
		target := ""
		if len(inputs) == 2 && a.isName(inputs[1-i]) {
			target = importer.DefaultTarget // as it would be stored
		}
		var err error
		if sides[i], err = a.readSide(inputs[i], target, f); err != nil {
			return nil, err
		}
	}
	if len(sides) == 1 {
		run, err := j.Whole(sides[0])
		if err != nil {
			return nil, err
		}
		return j.Targets(run)
	}
	if run := sides[0].Run; run != nil {
		releaseMemory(len(run.Records))
	}
	return a.orNotComparable(j.Sides(sides[0], sides[1]))
}

// isName reports whether an input can only be a release or a commit, as a whole.
func (a *app) isName(input string) bool {
	_, _, err := a.locate(input)
	return err != nil && !strings.Contains(input, ":")
}

// readSide reads an input. A key narrows a release or commit to one job, and is that of a run which has none.
func (a *app) readSide(input, target string, f *verdictFlags) (judge.Side, error) {
	if a.isName(input) {
		_, _, notFound := a.locate(input)
		side, err := a.named(input, notFound)
		if err != nil || !f.job.named {
			return side, err
		}
		return side.Only(f.key)
	}
	run, err := a.readNewest(input, target)
	if err != nil {
		return judge.Side{}, err
	}
	m := &run.Manifest
	m.Key = cmp.Or(m.Key, f.key)
	if run.Dir == "" {
		m.Machine = cmp.Or(f.machine, m.Machine)
		m.AssumePlatform(checkout.Platform(os.Getenv))
	}
	if run.Dir == "" && target != "" {
		m.Label = cmp.Or(m.Label, importer.Label(input))
	}
	return judge.Side{Run: run}, nil
}

func (a *app) compareAgainst(ctx context.Context, j *judge.Judge, input, ref string, f *verdictFlags) (*schemas.Analysis, error) {
	side, err := a.readSide(input, importer.DefaultTarget, f)
	if err != nil {
		return nil, err
	}
	tip := side.Commit
	if run := side.Run; run != nil {
		if run.Dir == "" && run.Manifest.Commit == "" {
			run.Manifest.Origin = checkout.Describe(".", os.Getenv, a.results)
		}
		tip = run.Manifest.Commit
	}
	// HEAD stands in for a commit that is not known here.
	if tip, err = workingCopy.Commit(ctx, tip); err != nil {
		tip = "HEAD"
	}
	base, err := workingCopy.MergeBaseOf(ctx, ref, tip)
	if err != nil {
		return nil, err
	}
	if side.Run != nil {
		return a.orNotComparable(j.Against(judge.Base{Ref: ref, Commit: base}, side.Run, time.Now()))
	}
	baseline, err := a.readSide(base, "", f)
	if err != nil {
		return nil, err
	}
	baseline.Name = ref
	return a.orNotComparable(j.Sides(baseline, side))
}

// orNotComparable gives a missing baseline its own exit code.
func (a *app) orNotComparable(analysis *schemas.Analysis, err error) (*schemas.Analysis, error) {
	if errors.As(err, new(judge.NoBaseline)) {
		fmt.Fprintln(a.stderr, "benchpub:", text.Printable(err.Error()))
		return nil, exitNotComparable
	}
	return analysis, err
}

// releaseMemory keeps what one stage of a large comparison has finished with from adding to the next one's peak.
func releaseMemory(cells int) {
	if cells > 10_000 {
		debug.FreeOSMemory()
	}
}

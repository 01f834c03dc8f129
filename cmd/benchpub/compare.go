package main

import (
	"context"
	"errors"
	"io"
	"os"
	"runtime/debug"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"benchpub/internal/atomicfile"
	"benchpub/internal/store"
	"benchpub/schemas"
	"benchpub/site"
	"benchpub/site/markdown"
	"benchpub/site/text"
	"benchpub/transform/compare"
)

// compareFlags are what compare takes beside its inputs.
type compareFlags struct {
	judgingFlags
	options                        compare.Options
	format, failOn, summary, cells string
	machine, against               string
	published                      publishedFlags
	all                            bool
}

func compareCommand(a *app) *cobra.Command {
	var f compareFlags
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
			var analysis *schemas.Analysis
			err := a.withHistory(cmd.Context(), f.published, func(results string) (err error) {
				analysis, err = a.compare(cmd.Context(), results, inputs, &f)
				return err
			})
			if err != nil {
				return err
			}
			releaseMemory(len(analysis.Cells))
			if err := a.writeAnalysis(analysis, &f); err != nil {
				return err
			}
			return verdictExit(analysis, f.failOn)
		},
	}
	f.add(cmd)
	flags := cmd.Flags()
	choiceFlag(cmd, &f.format, "format", "what to print", "text", "markdown", "html", "json")
	choiceFlag(cmd, &f.failOn, "fail-on", "the mildest verdict that exits 1; inconclusive adds any undecided cell",
		"regressed", "advisory", "inconclusive", "never")
	flags.BoolVar(&f.options.GateGoals, "gate-goals", false, "fail when a suite's own goal is missed")
	choiceFlag(cmd, &f.options.DivergencePolicy, "divergence-policy", "whether answers that differ fail the comparison", compare.DivergenceGate, compare.DivergenceAdvisory)
	flags.BoolVar(&f.options.Strict, "strict", false, "refuse, with exit code 3, unless every workload, policy and answer is known to match")
	flags.Var(optionalNumber{&f.options.ElapsedSecs, "s"}, "elapsed-secs", "the `seconds` that measuring took, to show in the report")
	flags.StringVar(&f.summary, "summary", "", "also write a short JSON summary to this `file`")
	flags.StringVar(&f.cells, "cells", "", "also write the whole analysis as JSON to this `file`")
	flags.StringVar(&f.machine, "machine", "", "the machine `key` of the stored history that gives the noise (default: the inputs')")
	flags.BoolVar(&f.all, "all", false, "in text, list every cell, context included")
	flags.StringVar(&f.against, "against", "", "take as the baseline the stored run at the merge base with this git `REF`, or the nearest before it")
	f.published.add(cmd)
	a.inputFormatFlag(cmd)
	return cmd
}

func (a *app) compare(ctx context.Context, results string, inputs []string, f *compareFlags) (_ *schemas.Analysis, err error) {
	if len(inputs) == 2 && f.against != "" {
		return nil, errors.New("--against picks the baseline, so name only the candidate")
	}
	if len(inputs) == 2 && inputs[0] == "-" && inputs[1] == "-" {
		return nil, errors.New("only one input can be standard input")
	}
	options := f.options
	options.ThresholdsName = f.thresholds
	if options.Judging, err = f.judging(); err != nil {
		return nil, err
	}
	runs := make([]*store.Run, len(inputs))
	for i, input := range inputs {
		if runs[i], err = a.readInput(input); err != nil {
			return nil, err
		}
	}
	if f.against != "" {
		runs = append(runs, runs[0])
		if runs[0], options.BaselineNote, err = a.storedBaseline(ctx, results, f.against, runs[1]); err != nil {
			return nil, err
		}
	}
	releaseMemory(len(runs[0].Records))
	options.History = a.noiseHistory(results, runs[0], runs[len(runs)-1], f.machine)
	if len(runs) == 1 {
		return compare.Targets(runs[0], options)
	}
	return compare.Runs(runs[0], runs[1], options)
}

// releaseMemory keeps what one stage of a large comparison has finished with from adding to the next one's peak.
func releaseMemory(cells int) {
	if cells > 10_000 {
		debug.FreeOSMemory()
	}
}

// noiseHistory reads the stored runs only if some cell needs them. One that cannot be read is named and left out.
func (a *app) noiseHistory(results string, baseline, candidate *store.Run, machine string) *compare.History {
	return compare.NewHistory(func() []*store.Run {
		stored, err := store.List(results)
		runs := slices.DeleteFunc(compare.Precedents(stored, baseline, candidate, machine), func(run *store.Run) bool {
			fault := run.Load()
			err = errors.Join(err, fault)
			return fault != nil
		})
		if err != nil {
			a.warn("the history is incomplete: " + err.Error())
		}
		return runs
	})
}

func (a *app) writeAnalysis(analysis *schemas.Analysis, f *compareFlags) error {
	for _, warning := range analysis.Warnings {
		a.warn(text.Printable(warning))
	}
	if f.summary != "" {
		if err := writeJSONFile(f.summary, compare.Summarize(analysis)); err != nil {
			return err
		}
	}
	if f.cells != "" {
		if err := writeJSONFile(f.cells, analysis); err != nil {
			return err
		}
	}
	switch f.format {
	case "json":
		return writeJSON(a.stdout, analysis)
	case "html":
		html, err := site.Comparison(analysis, a.config.Sections)
		if err == nil {
			_, err = a.stdout.Write(html)
		}
		return err
	case "markdown":
		_, err := io.WriteString(a.stdout, markdown.Comparison(analysis, markdown.Options{}))
		return err
	}
	return text.Comparison(a.stdout, analysis, text.Options{All: f.all, OmitWarnings: sameFile(a.stdout, a.stderr)})
}

// sameFile reports whether two streams end in one terminal or log.
func sameFile(a, b io.Writer) bool {
	var infos [2]os.FileInfo
	for i, stream := range [...]io.Writer{a, b} {
		if file, ok := stream.(*os.File); ok {
			infos[i], _ = file.Stat()
		}
	}
	return os.SameFile(infos[0], infos[1])
}

func writeJSON(w io.Writer, value any) error {
	return json.MarshalEncode(jsontext.NewEncoder(w, jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true)), value, json.Deterministic(true))
}

func writeJSONFile(path string, value any) error {
	return atomicfile.WriteFunc(path, func(w io.Writer) error { return writeJSON(w, value) })
}

func verdictExit(analysis *schemas.Analysis, failOn string) error {
	verdict := analysis.Verdict
	switch {
	case failOn == "never":
		return nil
	case verdict == schemas.VerdictNotComparable:
		return exitNotComparable
	case verdict == schemas.VerdictRegressed, verdict == schemas.VerdictAdvisory && failOn != "regressed":
		return exitRegressed
	case failOn == "inconclusive" && analysis.Counts[schemas.CellInconclusive] > 0:
		return exitRegressed
	}
	return nil
}

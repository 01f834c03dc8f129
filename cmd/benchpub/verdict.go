package main

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"benchpub/internal/atomicfile"
	"benchpub/internal/phrase"
	"benchpub/schemas"
	"benchpub/site"
	"benchpub/site/markdown"
	"benchpub/site/text"
	"benchpub/transform/compare"
	"benchpub/transform/judge"
)

// verdictFlags are what the commands that give a verdict share: its rules, its history and its output.
type verdictFlags struct {
	judgingFlags
	options                        compare.Options
	format, failOn, summary, cells string
	key, machine                   string
	job                            *jobKey
	published                      publishedFlags
	all                            bool
	// again is a command that gives the same verdict without measuring.
	again string
}

func (f *verdictFlags) add(cmd *cobra.Command) {
	f.judgingFlags.add(cmd)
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
	flags.StringVar(&f.machine, "machine", "", "the `name` of the machine that measured the files; only its stored runs give the noise")
	f.job = keyFlag(cmd, &f.key)
	flags.BoolVar(&f.all, "all", false, "in text, list every result, and not only those that changed")
	acceptFlag(cmd, &f.options.Accepted)
	f.published.add(cmd)
}

// judged calls decide with a judge that has the flags' rules and the stored or published history.
func (a *app) judged(ctx context.Context, f *verdictFlags, decide func(*judge.Judge) (*schemas.Analysis, error)) (*schemas.Analysis, error) {
	judging, err := f.judging()
	if err != nil {
		return nil, err
	}
	rules := f.options
	rules.Judging, rules.ThresholdsName = judging, f.thresholds
	var analysis *schemas.Analysis
	err = a.withHistory(ctx, f.published, func() (err error) {
		analysis, err = decide(&judge.Judge{Rules: rules, History: a.history, Renames: a.config.Renames, Machine: f.machine, Warn: a.warn})
		return err
	})
	return analysis, err
}

// reportVerdict writes an analysis as the flags ask, and returns its exit code as an error.
func (a *app) reportVerdict(analysis *schemas.Analysis, f *verdictFlags) error {
	releaseMemory(len(analysis.Cells))
	if err := a.writeAnalysis(analysis, f); err != nil {
		return err
	}
	if f.failOn == "inconclusive" {
		a.explainUndecided(analysis)
	}
	return verdictExit(analysis, f.failOn)
}

// explainUndecided names the cause of a failure that the verdict does not show.
func (a *app) explainUndecided(analysis *schemas.Analysis) {
	cells := analysis.WorstFirst(func(cell *schemas.Cell) bool { return !cell.Context && cell.Verdict == schemas.CellInconclusive })
	if len(cells) == 0 || analysis.Verdict != schemas.VerdictPass {
		return
	}
	first := fmt.Sprintf("%s (%s): %s", compare.NamesOf(analysis).Of(cells[0]), cells[0].Metric, cells[0].Reason)
	fmt.Fprintf(a.stderr, "benchpub: --fail-on inconclusive fails on %s, such as %s\n",
		phrase.Count(len(cells), "undecided result"), text.Printable(first))
}

func (a *app) writeAnalysis(analysis *schemas.Analysis, f *verdictFlags) error {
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
	return text.Comparison(a.stdout, analysis, text.Options{All: f.all, Again: f.again, OmitWarnings: sameFile(a.stdout, a.stderr)})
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

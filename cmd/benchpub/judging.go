package main

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"benchpub/collect/measure"
	"benchpub/internal/budget"
	"benchpub/internal/decide"
	"benchpub/internal/textfile"
	"benchpub/schemas"
)

// judgingFlags are the budgets that collect and compare both take.
type judgingFlags struct {
	given      schemas.Judging
	thresholds string
}

func (j *judgingFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.Var(optionalNumber{&j.given.BudgetPct, "%"}, "budget", "the change in `PCT` that a cell must exceed to count (default 10)")
	flags.StringVar(&j.thresholds, "thresholds", "", "a TOML `file` of budgets and absolute targets, by case and metric")
	flags.StringVar(&j.given.BudgetProfile, "budget-profile", "", "the `profile` of the thresholds file: strict (the default) or cross-engine")
	flags.StringVar(&j.given.GatedMetric, "gated-metric", "", "gate on these `metrics` alone: names or patterns, server-ms or total-ms")
	completeFlag(cmd, "budget-profile", func() []string { return []string{budget.Strict, budget.CrossEngine} })
}

// judging returns what the flags ask for, with the text of the thresholds file.
func (j *judgingFlags) judging() (schemas.Judging, error) {
	judging := j.given
	if j.thresholds == "" {
		return judging, nil
	}
	text, err := textfile.ReadFile(j.thresholds)
	if err != nil {
		return judging, fmt.Errorf("--thresholds: %w", err)
	}
	// An empty file is still a file: it asks for the default budget to decide alone.
	judging.Thresholds = string(text)
	if len(text) == 0 {
		judging.Thresholds = "\n"
	}
	return judging, nil
}

// steer makes a run's rounds go on until its cells are decided under these budgets.
func (j *judgingFlags) steer(options *measure.Options) (err error) {
	if options.Judging, err = j.judging(); err != nil {
		return err
	}
	budgets, err := budget.New(options.Judging, j.thresholds)
	options.Judge = &decide.Judge{Budgets: budgets}
	return err
}

// optionalNumber is a flag's value that stays nil until it is set.
type optionalNumber struct {
	value **float64
	// suffix may follow the number.
	suffix string
}

func (optionalNumber) Type() string { return "number" }

func (o optionalNumber) String() string {
	if *o.value == nil {
		return ""
	}
	return fmt.Sprint(**o.value)
}

func (o optionalNumber) Set(text string) error {
	number, err := strconv.ParseFloat(strings.TrimSuffix(text, o.suffix), 64)
	if err != nil {
		return fmt.Errorf("%q is not a number", text)
	}
	*o.value = &number
	return nil
}

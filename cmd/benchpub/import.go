package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"benchpub/collect/importer"
	"benchpub/internal/checkout"
	"benchpub/internal/store"
	"benchpub/schemas"
)

func importCommand(a *app) *cobra.Command {
	var stamp importer.Stamp
	var as, when string
	var params []string
	cmd := &cobra.Command{
		Use:   "import [LABEL=]INPUT...",
		Short: "Store other tools' results as runs",
		Long: `Store other tools' results as runs, and print each run's folder.

The format is recognised by content. In a git checkout or a CI job the commit and branch
are filled in. Importing the same results again stores nothing new. LABEL names the target
of an input; without it, results that name none are stored under the target "default".

` + inputHelp,
		Example: `  go test -bench . -count 10 ./... | benchpub import -
  benchpub import target/criterion --label v1.4.0
  benchpub import --as shards part-*.json        # one run from several jobs
  benchpub import --as targets gcc=a.json clang=b.json
  benchpub import dev/bench/data.js --machine ci # a github-action-benchmark history`,
		Args: argumentCount(1, -1),
		RunE: func(cmd *cobra.Command, inputs []string) (err error) {
			if stamp.Time, stamp.Params, err = parseImportFlags(when, params); err != nil {
				return err
			}
			results, err := a.readImports(inputs, as)
			if err != nil {
				return err
			}
			stamp.Now, stamp.Checkout = time.Now(), checkout.Describe(".", os.Getenv, a.results)
			stamp.Platform, stamp.InCI = checkout.Platform(os.Getenv), checkout.InCI(os.Getenv)
			if stamp.Commit != "" && stamp.Checkout.Commit != "" {
				// A commit that this clone lacks is kept as given.
				if full, err := (checkout.Git{Dir: "."}).Commit(cmd.Context(), stamp.Commit); err == nil {
					stamp.Commit = full
				}
			}
			return a.storeImports(results, stamp)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&stamp.Label, "label", "", "a `name` for the run")
	flags.StringVar(&stamp.Commit, "commit", "", "the `SHA` that was measured (default: the file's, else the checkout's)")
	flags.StringVar(&stamp.Branch, "branch", "", "the `name` of the branch that was measured (default: the file's, else the checkout's)")
	flags.StringVar(&when, "time", "", "when it was measured, as `RFC3339` (default: the file's time, else now)")
	flags.StringVar(&stamp.Machine, "machine", "",
		"a `name` for the machine that measured (default: a hash of the hardware that the file names)")
	keyFlag(cmd, &stamp.Key)
	acceptFlag(cmd, &stamp.Accepted)
	flags.StringArrayVar(&params, "param", nil, "add the parameter `NAME=VALUE` to every record that lacks it")
	choiceFlag(cmd, &as, "as", "store several inputs as separate runs, as the shards of one run, or as its targets",
		"runs", "shards", "targets")
	a.inputFormatFlag(cmd)
	return cmd
}

func parseImportFlags(when string, pairs []string) (at time.Time, params schemas.Params, err error) {
	if when != "" {
		if at, err = time.Parse(time.RFC3339, when); err != nil || at.Year() < 1970 {
			return at, nil, fmt.Errorf("--time %q is not an RFC 3339 time since 1970: write it as 2027-01-02T15:30:00Z", when)
		}
	}
	for _, pair := range pairs {
		name, value, found := strings.Cut(pair, "=")
		if !found || name == "" {
			return at, nil, fmt.Errorf("--param %q: write it as NAME=VALUE", pair)
		}
		params = params.With(name, value)
	}
	return at, params, nil
}

// readImports reads every input before any is stored, so that a bad one stores nothing.
func (a *app) readImports(inputs []string, as string) ([]*importer.Result, error) {
	var results []*importer.Result
	for _, input := range inputs {
		label, path, labelled := strings.Cut(input, "=")
		if _, _, err := a.locate(input); err == nil || !labelled || label == "" {
			label, path = "", input
		}
		fallback := importer.DefaultTarget
		if as == "targets" {
			fallback = ""
		}
		result, err := a.readRuns(path, fallback)
		if err != nil {
			return nil, err
		}
		a.warnOfRuns(result.Runs)
		if err := result.Relabel(label); err != nil {
			return nil, err
		}
		results = append(results, result)
	}
	if as == "runs" {
		return results, nil
	}
	joined, err := importer.Join(results, as == "targets")
	return []*importer.Result{joined}, err
}

func (a *app) storeImports(results []*importer.Result, stamp importer.Stamp) error {
	var runs []*store.Run
	for _, result := range results {
		if err := stamp.Apply(result, a.results); err != nil {
			return err
		}
		runs = append(runs, result.Runs...)
	}
	added, records := 0, 0
	for _, run := range runs {
		created, err := store.Save(a.results, run)
		if err != nil {
			return err
		}
		if created {
			added, records = added+1, records+len(run.Records)
		}
		fmt.Fprintln(a.stdout, run.Dir)
	}
	fmt.Fprintf(a.stderr, "Stored %d new run(s) with %d record(s); %d already stored.\n", added, records, len(runs)-added)
	a.warnOfHistory(runs...)
	if slices.ContainsFunc(runs, func(run *store.Run) bool { return run.Manifest.Truncated }) {
		return errors.New("a log was cut short: its finished results are stored, in a run that can never pass")
	}
	return nil
}

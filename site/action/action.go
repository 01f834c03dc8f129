// Package action is the GitHub Action: it turns a job's event and inputs into benchpub commands.
package action

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"benchpub/internal/store"
	"benchpub/site/github"
)

// The exit codes of the commands that give a verdict.
const (
	exitFailure       = 2
	exitNotComparable = 3
)

// Action runs one job.
type Action struct {
	Job    github.Job
	Inputs Inputs
	// Benchpub runs a command, and returns its exit code.
	Benchpub func(args ...string) int
	// Client speaks for the token, which the benchmarks must not see.
	Client *github.Client

	event github.Event
	// results and cells are this step's own, so that several steps can share a job.
	results, cells string
}

// Run measures or imports, and then gates a proposed change or publishes a finished one. It returns the step's exit code.
func (a *Action) Run(ctx context.Context) (int, error) {
	if a.Inputs.Input != "" && a.Inputs.Collect != "" {
		return 0, errors.New("give the action either input or collect, not both")
	}
	a.event = a.Job.Event()
	scratch, err := os.MkdirTemp(a.Job.Getenv("RUNNER_TEMP"), "benchpub-")
	if err != nil {
		return 0, err
	}
	a.results, a.cells = filepath.Join(scratch, "results"), filepath.Join(scratch, "benchpub-cells.json")
	if err := a.deepen(ctx); err != nil {
		return 0, err
	}
	if a.event.Base != "" {
		return a.gate(ctx)
	}
	return a.record(ctx)
}

// gate judges a pull request or a merge queue's group against its base.
func (a *Action) gate(ctx context.Context) (int, error) {
	verdict := slices.Concat(a.Inputs.budgetFlags(), []string{"--cells=" + a.cells, "--fail-on=" + cmp.Or(a.Inputs.FailOn, "regressed")})
	code, err := a.judge(append(verdict, a.acceptFlags(ctx, a.event.Base)...))
	if err != nil {
		return 0, err
	}
	if _, err := os.Stat(a.cells); err != nil {
		if code == exitNotComparable {
			a.Job.Annotate("notice", "No baseline", "The base branch has no published run yet, so there is nothing to compare with.")
			return 0, nil
		}
		return code, nil
	}
	if err := a.Job.Output("cells", a.cells); err != nil {
		return 0, err
	}
	return cmp.Or(code, a.report(a.event.PullRequest > 0)), nil
}

func (a *Action) judge(verdict []string) (code int, err error) {
	if a.Inputs.checks() {
		_, code, err = a.store(a.checkArgs(a.event.Base, verdict...))
		return code, err
	}
	run, code, err := a.storeGiven()
	if err != nil || code != 0 {
		return code, err
	}
	args := slices.Concat([]string{"compare"}, verdict)
	// A run of several targets holds its own baseline.
	if len(run.Manifest.Targets) == 1 {
		args = append(args, "--against="+a.event.Base, "--published", "--published-branch="+a.Inputs.Branch, "--published-dir="+a.Inputs.Dir)
	}
	return a.Benchpub(append(args, run.Dir)...), nil
}

// report writes the job's summary and outputs and, on a pull request, the comment.
func (a *Action) report(comments bool) int {
	args := []string{"comment", a.cells, "--key=" + a.Inputs.commentKey()}
	if !comments {
		args = append(args, "--summary-only")
	}
	// Set only now, when no code of the project's is left to run.
	_ = os.Setenv("GITHUB_TOKEN", a.Client.Token)
	return a.Benchpub(args...)
}

// record measures a commit that is not a proposal, and publishes it if it is on the default branch or has a tag.
func (a *Action) record(ctx context.Context) (code int, err error) {
	if a.Inputs.checks() {
		code, err = a.checkSinceLast(ctx)
	} else {
		_, code, err = a.storeGiven(a.acceptFlags(ctx, "HEAD^")...)
	}
	if err != nil || code != 0 {
		return code, err
	}
	if !a.event.OnDefaultBranch && a.event.Tag == "" {
		fmt.Fprintln(a.Job.Log, "Only the default branch and tags are published.")
		return 0, nil
	}
	code, err = a.carryOver(ctx)
	if err != nil || code != 0 {
		return code, err
	}
	args := slices.Concat([]string{"publish", "--results=" + a.results, "--branch=" + a.Inputs.Branch, "--dir=" + a.Inputs.Dir}, a.Inputs.budgetFlags())
	if a.event.Tag != "" {
		args = append(args, "--release="+strings.ReplaceAll(a.event.Tag, "/", "-"))
	}
	code = a.Benchpub(args...)
	if code == 0 {
		a.requestPages(ctx)
	}
	return code, nil
}

// checkSinceLast measures the commit beside the last published one, so that the step between them does not depend on the runner.
func (a *Action) checkSinceLast(ctx context.Context) (int, error) {
	base, err := a.lastPublished(ctx)
	if err != nil {
		return 0, err
	}
	// What is merged is merged: a regression is shown, and does not keep the commit from being published.
	flags := slices.Concat(a.Inputs.budgetFlags(), []string{"--cells=" + a.cells, "--fail-on=never", "--measure-identical"})
	_, code, err := a.store(a.checkArgs(base, append(flags, a.acceptFlags(ctx, base)...)...))
	if err != nil || code != 0 {
		return code, err
	}
	return a.report(false), a.Job.Output("cells", a.cells)
}

func (a *Action) checkArgs(base string, flags ...string) []string {
	args := slices.Concat([]string{"check", "--base=" + base}, a.storeFlags(), flags, flag("build", a.Inputs.Build), lines(a.Inputs.Check))
	if command := strings.TrimSpace(a.Inputs.Command); command != "" {
		args = append(args, "--", command)
	}
	return args
}

// storeGiven stores the run that the input or the collect input describes.
func (a *Action) storeGiven(importFlags ...string) (*store.Run, int, error) {
	if words := lines(a.Inputs.Collect); len(words) > 0 {
		return a.store(slices.Concat([]string{"collect", words[0]}, a.storeFlags(), a.Inputs.budgetFlags(), words[1:]))
	}
	args := slices.Concat([]string{"import"}, a.storeFlags(), importFlags)
	files := expand(lines(a.Inputs.Input))
	if len(files) > 1 {
		args = append(args, "--as=shards")
	}
	return a.store(slices.Concat(args, []string{"--"}, files))
}

func (a *Action) storeFlags() []string {
	return slices.Concat([]string{"--results=" + a.results}, flag("machine", a.Inputs.Machine), flag("key", a.Inputs.Key))
}

// store runs a command that stores a run, and names the run as an output.
func (a *Action) store(args []string) (*store.Run, int, error) {
	code := a.Benchpub(args...)
	runs, err := store.List(a.results)
	if err != nil || len(runs) == 0 {
		return nil, cmp.Or(code, exitFailure), err
	}
	run := runs[len(runs)-1]
	return run, code, a.Job.Output("run", run.Dir)
}

// requestPages asks for a Pages build, which GitHub does not promise to start for a push with the job's own token.
func (a *Action) requestPages(ctx context.Context) {
	address, err := a.Client.BuildPages(ctx, a.Job.Getenv("GITHUB_REPOSITORY"), a.Inputs.Branch)
	switch {
	case errors.Is(err, github.ErrNoPages):
		a.Job.Annotate("notice", "The site is not served yet",
			fmt.Sprintf("In the repository's Settings, under Pages, choose to deploy from the branch %s.", a.Inputs.Branch))
	case err != nil:
		fmt.Fprintf(a.Job.Log, "No Pages build was requested, which takes the permission pages: write (%v).\n", err)
	case address != "":
		fmt.Fprintf(a.Job.Log, "The site is at %s/%s/\n", strings.TrimRight(address, "/"), a.Inputs.Dir)
	default:
		fmt.Fprintf(a.Job.Log, "Pages does not serve the branch %s. To show its site, copy the folder %s into yours.\n",
			a.Inputs.Branch, a.Inputs.Dir)
	}
}

package main

import (
	"context"
	"errors"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"benchpub/internal/checkout"
	"benchpub/internal/store"
	"benchpub/transform/history"
)

// defaultKey is how a job that has no key is named, as by the action.
const defaultKey = "default"

// jobKey is the value of --key.
type jobKey struct {
	value *string
	// named says that a job was named, be it the default one.
	named bool
}

func (k *jobKey) String() string { return *k.value }
func (*jobKey) Type() string     { return "string" }

func (k *jobKey) Set(text string) error {
	if len(text) > 200 || strings.ContainsFunc(text, unicode.IsControl) {
		return errors.New("a key is one line of up to 200 bytes, such as linux-gcc")
	}
	*k.value = strings.TrimSpace(text)
	k.named = *k.value != ""
	if *k.value == defaultKey {
		*k.value = ""
	}
	return nil
}

func keyFlag(cmd *cobra.Command, key *string) *jobKey {
	flag := &jobKey{value: key}
	cmd.Flags().Var(flag, "key", "the `NAME` of this job, where others measure the same benchmarks, as the legs of a matrix do")
	return flag
}

// historyDir returns the results folder that holds the history.
func (a *app) historyDir() string {
	if a.published != nil {
		return a.published.Results()
	}
	return a.results
}

// history opens the stored runs. With an error it still gives those that could be opened.
func (a *app) history() (*history.History, error) {
	if a.stored == nil {
		runs, err := a.listRuns(a.historyDir())
		h := history.New(runs, readGraph(history.Commits(runs)), a.config.Renames)
		a.stored = func() (*history.History, error) { return h, err }
	}
	return a.stored()
}

var workingCopy = checkout.Git{Dir: "."}

func readGraph(commits []string) checkout.Graph {
	if len(commits) == 0 {
		return checkout.Graph{}
	}
	return workingCopy.Graph(context.Background(), commits)
}

// taggedCommit returns the commit of the tag with a release's name, or "".
func taggedCommit(ctx context.Context, name string) string {
	commit, _ := workingCopy.Run(ctx, "rev-parse", "--verify", "--quiet", "refs/tags/"+name+"^{commit}")
	return commit
}

// warnOfHistory says why runs that were just stored will not count in the history as the user may expect.
func (a *app) warnOfHistory(runs ...*store.Run) {
	// The runs of an imported history had their own jobs.
	const most = 20
	if len(runs) <= most {
		stored, _ := store.List(a.results) // whatever needs one that cannot be read says so
		a.warn(history.New(stored, checkout.Graph{}, a.config.Renames).Warnings(runs)...)
	}
}

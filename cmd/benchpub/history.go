package main

import (
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"benchpub/internal/store"
)

// defaultKey is how a job that has no key is named, as by the action.
const defaultKey = "default"

// jobKey is the value of --key.
type jobKey struct{ value *string }

func (k jobKey) String() string { return *k.value }
func (jobKey) Type() string     { return "string" }

func (k jobKey) Set(text string) error {
	if len(text) > 200 || strings.ContainsFunc(text, unicode.IsControl) {
		return errors.New("a key is one line of up to 200 bytes, such as linux-gcc")
	}
	*k.value = strings.TrimSpace(text)
	if *k.value == defaultKey {
		*k.value = ""
	}
	return nil
}

func keyFlag(cmd *cobra.Command, key *string) {
	cmd.Flags().Var(jobKey{key}, "key", "the `NAME` of this job, where others measure the same benchmarks, as the legs of a matrix do")
}

// warnOfHistory says why runs that were just stored will not count in the history as the user may expect.
func (a *app) warnOfHistory(runs ...*store.Run) {
	for _, run := range runs {
		if m := &run.Manifest; m.DirtyFiles != "" && !m.Demo && len(m.Targets) == 1 {
			a.warn(fmt.Sprintf("run %s is no baseline and stays out of the history, because the code is not the commit's: %s", m.ID, m.DirtyFiles))
		}
	}
}

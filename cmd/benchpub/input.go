package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"benchpub/collect/importer"
	"benchpub/internal/store"
)

// inputHelp explains INPUT in the help of each command that takes one.
const inputHelp = `An INPUT is a run's folder or id, RUN:LABEL for one of its targets, a file or
folder in any format that import reads, or - for standard input. It may also be
a release, or a commit, tag or branch, for the stored results as of that.`

// inputFormatFlag adds --input-format to a command that calls readInput.
func (a *app) inputFormatFlag(cmd *cobra.Command) {
	cmd.Flags().StringVar(&a.inputFormat, "input-format", "",
		"read files in this `format`, rather than recognise it: "+strings.Join(importer.Formats(), ", "))
	completeFlag(cmd, "input-format", importer.Formats)
}

// readInput turns an INPUT into a run with its records. The caller shows
// the run's Warnings. A file that holds a whole history gives its newest run.
// Several inputs may be read at once.
func (a *app) readInput(input string) (*store.Run, error) {
	return a.readNewest(input, "")
}

func (a *app) readNewest(input, target string) (*store.Run, error) {
	result, err := a.readRuns(input, target)
	if err != nil {
		return nil, err
	}
	run := result.Runs[len(result.Runs)-1]
	if len(result.Runs) > 1 {
		run.Warnings = append(run.Warnings, fmt.Sprintf("%s holds %d runs, and only the newest is used; "+
			"benchpub import stores them all", input, len(result.Runs)))
	}
	return run, nil
}

// readRuns reads every run of an INPUT. Target labels a file's results in place of its base name.
func (a *app) readRuns(input, target string) (*importer.Result, error) {
	options := importer.Options{Format: a.inputFormat, Target: target, Directions: a.config.Directions}
	path, label, err := a.locate(input)
	var result *importer.Result
	switch {
	case err != nil:
		path, label, _ = strings.Cut(input, ":")
		result, err = a.readNamed(path, err)
	case path == "-":
		result, err = importer.Read(a.stdin, "stdin", options)
	case store.IsRun(path) && !importer.Claims(path):
		result, err = readStored(path, options)
	default:
		result, err = importer.ReadPath(path, options)
	}
	if err != nil {
		return nil, err
	}
	a.note(result.Runs[len(result.Runs)-1].Withheld...)
	if label == "" {
		return result, nil
	}
	for i, run := range result.Runs {
		if result.Runs[i], err = run.Only(label); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	return result, nil
}

func readStored(dir string, options importer.Options) (*importer.Result, error) {
	run, err := store.Read(dir)
	if err != nil {
		return nil, err
	}
	return &importer.Result{Name: dir, Runs: []*store.Run{run}}, importer.Direct(run.Records, options.Directions)
}

// locate splits an INPUT into a path and a target's label. Both may hold
// colons, so the longest part that exists is the path.
func (a *app) locate(input string) (path, label string, err error) {
	for end := len(input); end > 0; end = strings.LastIndexByte(input[:end], ':') {
		path, label = input[:end], strings.TrimPrefix(input[end:], ":")
		if _, err := os.Stat(path); path == "-" || err == nil || os.IsPermission(err) {
			return path, label, nil
		}
		for _, results := range []string{a.results, a.historyDir()} {
			if stored := filepath.Join(results, path); store.IsRun(stored) {
				return stored, label, a.fetchPublished(stored)
			}
		}
	}
	return "", "", fmt.Errorf("%s: no such file or folder, nor a run or release in %s, nor a commit", input, a.results)
}

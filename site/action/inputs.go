package action

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
)

// Inputs are those of action.yml, but for the token.
type Inputs struct {
	Input, Collect, History           string
	Check, Command, Build             string
	Budget, Thresholds, FailOn        string
	Key, Machine, Branch, Dir, Matrix string
}

// ReadInputs reads the variables in which action.yml passes them.
func ReadInputs(getenv func(string) string) Inputs {
	get := func(name string) string { return strings.TrimSpace(getenv("BENCHPUB_INPUT_" + name)) }
	return Inputs{
		Input: get("INPUT"), Collect: get("COLLECT"), Check: get("CHECK"), Command: get("COMMAND"), Build: get("BUILD"),
		Budget: get("BUDGET"), Thresholds: get("THRESHOLDS"), FailOn: get("FAIL_ON"),
		Key: get("KEY"), Machine: get("MACHINE"), Branch: get("BRANCH"), Dir: get("DIR"), Matrix: get("MATRIX"), History: get("HISTORY"),
	}
}

// checks reports whether the action measures both sides itself.
func (in Inputs) checks() bool { return in.Input == "" && in.Collect == "" }

func (in Inputs) budgetFlags() []string {
	return slices.Concat(flag("budget", in.Budget), flag("thresholds", in.Thresholds))
}

// commentKey falls back on a matrix's values, so that a leg that passes never replaces the comment of one that fails.
func (in Inputs) commentKey() string {
	var matrix map[string]any
	if in.key() != "" || json.Unmarshal([]byte(in.Matrix), &matrix) != nil || len(matrix) == 0 {
		return in.Key
	}
	var values []string
	for _, name := range slices.Sorted(maps.Keys(matrix)) {
		values = append(values, fmt.Sprint(matrix[name]))
	}
	return strings.Join(values, ", ")
}

// key is the key as a run stores it.
func (in Inputs) key() string {
	if in.Key == "default" {
		return ""
	}
	return in.Key
}

// flag spells a flag, or nothing for an input that was left out.
func flag(name, value string) []string {
	if value == "" {
		return nil
	}
	return []string{"--" + name + "=" + value}
}

func lines(text string) []string {
	var words []string
	for line := range strings.Lines(text) {
		if word := strings.TrimSpace(line); word != "" {
			words = append(words, word)
		}
	}
	return words
}

// expand replaces each pattern by its files. One that matches none stays, for import to name.
func expand(patterns []string) []string {
	var files []string
	for _, pattern := range patterns {
		matches, _ := filepath.Glob(strings.TrimSuffix(pattern, "/"))
		if len(matches) == 0 {
			matches = []string{pattern}
		}
		files = append(files, matches...)
	}
	return files
}

// Package js reads JavaScript's harnesses: vitest, tinybench, benchmark.js, mitata and deno bench.
// Each measures in one process, so a benchmark's result is one round.
package js

import (
	"cmp"
	"path"
	"strings"

	"benchpub/collect/importer/draft"
	"benchpub/schemas"
)

// result is one benchmark's time, or why it has none.
type result struct {
	name string
	// file defines the benchmark, where the harness says so. It is an absolute path.
	file   string
	params schemas.Params
	// time and stddev are in the harness's unit.
	time, stddev, calls draft.Number
	// failure is empty unless the benchmark failed.
	failure string
}

// failed returns the result as a failure, with the first line of a message as its reason.
func (r result) failed(message string) result {
	first, _, _ := strings.Cut(message, "\n")
	r.failure = cmp.Or(first, "it threw an error")
	return r
}

// inFile names a result after its file and the titles that lead to it. The
// folder is left out, since it differs from one checkout to the next.
func inFile(file string, titles ...string) result {
	file = strings.ReplaceAll(file, `\`, "/")
	return result{name: joinTitles(append([]string{path.Base(file)}, titles...)...), file: file}
}

func joinTitles(titles ...string) string {
	var name string
	for _, title := range titles {
		if name != "" && title != "" {
			name += " > "
		}
		name += title
	}
	return name
}

// addResults stores the results. Those of one name from several folders get their folder as a parameter.
func addResults(run *draft.Run, unit string, results []result) {
	// The first folder of each name, and the folder that holds all its files.
	type folders struct{ first, common string }
	homes, shared := map[string]folders{}, map[string]bool{}
	for _, r := range results {
		if r.file == "" {
			continue
		}
		dir := path.Dir(r.file) + "/"
		home, seen := homes[r.name]
		if !seen {
			home = folders{dir, dir}
		}
		for !strings.HasPrefix(dir, home.common) {
			home.common, _ = path.Split(strings.TrimSuffix(home.common, "/"))
		}
		homes[r.name], shared[r.name] = home, shared[r.name] || dir != home.first
	}
	metric := draft.Lower(draft.Time, unit)
	run.Expect(len(results))
	for _, r := range results {
		if shared[r.name] {
			r.params = r.params.With("folder", path.Dir(strings.TrimPrefix(r.file, homes[r.name].common)))
		}
		c := run.Case(r.name, r.params).Distinct(metric.Name)
		if r.failure != "" {
			c.Fail(metric, schemas.StatusFailed, r.failure)
		} else {
			c.Add(metric, &schemas.Detail{Calls: r.calls.Int(), Stddev: r.stddev.Value()}, r.time.Value())
		}
	}
}

// typical picks the median, which a busy machine disturbs least. Where calls
// fell between two ticks of the clock, only the mean says how long they took.
func typical(median, mean, least draft.Number) draft.Number {
	if !median.Known || mean.Known && (median.Value() == 0 || least.Value() == 0) {
		return mean
	}
	return median
}

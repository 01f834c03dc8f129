package harness

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strings"

	"benchpub/collect/importer/draft"
	"benchpub/internal/units"
	"benchpub/schemas"
)

type clickBenchResult struct {
	System   string       `json:"system"`
	Date     string       `json:"date"`
	Machine  string       `json:"machine"`
	Tags     []string     `json:"tags"`
	LoadTime draft.Number `json:"load_time"`
	DataSize draft.Number `json:"data_size"`
	// Result has a row per query: a cold time, then hot ones. Null is a failure.
	Result [][]draft.Number `json:"result"`
	Rest   map[string]any   `json:",embed"`
}

// ReadClickBench reads one of ClickBench's result files, or an array of them. Each system is a target.
func ReadClickBench(in *draft.Input) error {
	data, err := in.Document()
	if err != nil {
		return err
	}
	results := make([]clickBenchResult, 1)
	var into any = &results[0]
	if bytes.HasPrefix(bytes.TrimSpace(data), []byte("[")) {
		into = &results
	}
	if err := draft.DecodeJSON(in.Name, 1, data, into); err != nil {
		return err
	}
	run := in.NewRun("clickbench")
	run.Manifest.Leaderboard = &schemas.Leaderboard{Metrics: []string{draft.Time}, Toggle: "cache"}
	oneMachine := !slices.ContainsFunc(results, func(r clickBenchResult) bool { return r.Machine != results[0].Machine })
	seen := tally{}
	for _, r := range results {
		target := schemas.Target{Label: r.System, Engine: r.System, Groups: r.Tags}
		target.Facts = draft.Facts(r.Rest, "cluster_size", "tuned", "proprietary", "hardware", "comment")
		if oneMachine {
			run.Manifest.Machine = r.Machine
			run.Fact("machine", r.Machine)
		} else {
			target.Label = strings.TrimSpace(r.System + " (" + r.Machine + ")")
		}
		target.Label = seen.distinct(target.Label)
		run.Manifest.StartedAt = draft.ParseTime(r.Date)
		run.Manifest.Targets = append(run.Manifest.Targets, target)
		r.add(draft.Case{Run: run, Target: target.Label})
	}
	return nil
}

func (r *clickBenchResult) add(c draft.Case) {
	// Systems that load nothing give zero for both.
	c.Name = "load"
	if r.LoadTime.Value() > 0 {
		c.Optional(draft.Lower("load_time", units.Seconds), r.LoadTime.Value())
	}
	if r.DataSize.Value() > 0 {
		c.Optional(draft.Lower("data_size", units.Bytes).AsExact(), r.DataSize.Value())
	}
	if len(c.Run.Records) <= 2 {
		c.Run.Expect(2 * len(r.Result))
	}
	for i, row := range r.Result {
		c.Name = fmt.Sprintf("q%d", i)
		times := draft.Numbers(row)
		r.Result[i] = nil
		addClickBenchTimes(c.With("cache", "cold"), times[:min(len(times), 1)])
		if len(times) != 1 {
			addClickBenchTimes(c.With("cache", "hot"), times[min(len(times), 1):])
		}
	}
}

func addClickBenchTimes(c draft.Case, times schemas.Values) {
	time := draft.Lower(draft.Time, units.Seconds)
	if len(times) == 0 || slices.ContainsFunc(times, math.IsNaN) {
		c.Fail(time, schemas.StatusFailed, "the file has null for this query", times...)
		return
	}
	var detail *schemas.Detail
	// Most systems report whole milliseconds, where 0.001 to 0.002 is no doubling.
	if !slices.ContainsFunc(times, func(t float64) bool { return math.Abs(t*1e3-math.Round(t*1e3)) > 1e-6 }) {
		detail = &schemas.Detail{Resolution: 1e-3}
	}
	c.Add(time, detail, times...)
}

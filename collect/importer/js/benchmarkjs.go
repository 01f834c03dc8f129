package js

import (
	"bytes"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"benchpub/collect/importer/draft"
	"benchpub/schemas"
)

// The suite and metric are those of github-action-benchmark's history, which later imports then continue.
const benchmarkJSSuite = "benchmarkjs"

func rateMetric() draft.Metric { return draft.Higher(draft.Throughput, "ops/s") }

// IsBenchmarkJSLine reports whether a line is a result of benchmark.js.
func IsBenchmarkJSLine(line []byte) bool {
	return bytes.HasSuffix(line, []byte(" sampled)")) && bytes.Contains(line, []byte(" ops/sec "))
}

// ReadBenchmarkJS reads lines such as "parse x 11,397 ops/sec ±2.07% (88 runs sampled)" from a log.
func ReadBenchmarkJS(in *draft.Input) error {
	run := in.NewRun(benchmarkJSSuite)
	return in.EachLine(func(line draft.Line) {
		if !IsBenchmarkJSLine(line.Text) {
			if line.Unended && bytes.Contains(line.Text, []byte(" x ")) {
				run.CutShort(line.Number, "its last line is incomplete")
			}
			return
		}
		text := string(line.Text)
		unit := strings.LastIndex(text, " ops/sec ")
		at := strings.LastIndex(text[:unit], " x ")
		if at <= 0 {
			run.Faultf(line.Number, "cannot read %.100q as a result", text)
			return
		}
		c := run.Case(strings.TrimSpace(text[:at]), nil).Distinct(draft.Throughput)
		rate, ok := draft.ParseGrouped(strings.TrimSpace(text[at+len(" x ") : unit]))
		if !ok {
			run.Faultf(line.Number, "cannot read %.100q as a result", text)
			c.Fail(rateMetric(), schemas.StatusInvalid, "its line could not be read")
			return
		}
		c.Add(rateMetric(), nil, rate)
	})
}

// ReadBenchmarkJSON reads an array of benchmark.js's benchmarks, which unlike its lines shows those that threw.
func ReadBenchmarkJSON(in *draft.Input) error {
	var benchmarks []struct {
		Name    string         `json:"name"`
		Rate    draft.Number   `json:"hz"`
		Error   jsontext.Value `json:"error"`
		Aborted bool           `json:"aborted"`
	}
	if err := in.JSON(&benchmarks); err != nil {
		return err
	}
	run := in.NewRun(benchmarkJSSuite)
	for _, b := range benchmarks {
		c := run.Case(b.Name, nil).Distinct(draft.Throughput)
		if b.Aborted || b.Error != nil && b.Error.Kind() != 'n' {
			c.Fail(rateMetric(), schemas.StatusFailed, "it threw an error or was aborted")
		} else {
			c.Add(rateMetric(), nil, b.Rate.Value())
		}
	}
	return nil
}

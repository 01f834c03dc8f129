// Package cpp reads Catch2 and nanobench. Each measures in one process, so a benchmark's result is one round.
package cpp

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"

	"benchpub/collect/importer/draft"
	"benchpub/schemas"
)

// catchResult is one BENCHMARK, in nanoseconds.
type catchResult struct {
	name string
	// test is its test case, and place that with its sections.
	test, place     string
	mean, low, high float64
	failure         string
}

// catchRun gathers results, since a test case can fail after its benchmarks have run.
type catchRun struct {
	results     []catchResult
	failedTests map[string]bool
}

func (r *catchRun) start(name string, titles []string) *catchResult {
	missing := schemas.Missing()
	result := catchResult{name: name, place: strings.Join(titles, " "), mean: missing, low: missing, high: missing}
	if len(titles) > 0 {
		result.test = titles[0]
	}
	r.results = append(r.results, result)
	return r.last()
}

func (r *catchRun) last() *catchResult { return &r.results[len(r.results)-1] }

// store names each case after its benchmark alone, as github-action-benchmark's history does.
// Catch2 runs test cases in a random order, so namesakes are told apart by their place and not by a number.
func (r *catchRun) store(run *draft.Run) {
	places, shared := map[string]string{}, map[string]bool{}
	for _, result := range r.results {
		if first, seen := places[result.name]; !seen {
			places[result.name] = result.place
		} else if first != result.place {
			shared[result.name] = true
		}
	}
	metric := draft.Lower(draft.Time, "ns")
	run.Expect(len(r.results))
	for _, result := range r.results {
		c := run.Case(result.name, nil)
		if shared[result.name] {
			c = c.With("test", result.place)
		}
		c = c.Distinct(metric.Name)
		switch {
		case result.failure != "" || r.failedTests[result.test]:
			c.Fail(metric, schemas.StatusFailed, cmp.Or(result.failure, "its test case failed"))
		case result.low < result.high:
			c.Add(metric, &schemas.Detail{Low: &result.low, High: &result.high}, result.mean)
		default:
			c.Add(metric, nil, result.mean)
		}
	}
}

// catchSuite is also the tool's name in github-action-benchmark's history.
const catchSuite = "catch2"

// IsCatchXML reports whether a line opens the XML of Catch2 3 or 2.
func IsCatchXML(line []byte) bool {
	return bytes.HasPrefix(line, []byte("<")) &&
		(bytes.Contains(line, []byte("<Catch2TestRun ")) || bytes.Contains(line, []byte("<Catch name=")))
}

// catchXML follows the elements of a report.
type catchXML struct {
	catchRun
	// titles name the open test case and sections.
	titles             []string
	inBenchmark, ended bool
	version            string
}

// ReadCatchXML reads what Catch2's XML reporter writes.
func ReadCatchXML(in *draft.Input) error {
	report := catchXML{catchRun: catchRun{failedTests: map[string]bool{}}}
	decoder := xml.NewDecoder(in.Text)
	// The text is UTF-8 by now, whatever its declaration says.
	decoder.CharsetReader = func(_ string, text io.Reader) (io.Reader, error) { return text, nil }
	for {
		token, err := decoder.RawToken()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return in.Wrap(fmt.Errorf("%w: if the tests print, have Catch2 write the file itself, with --out", err))
		}
		switch element := token.(type) {
		case xml.StartElement:
			report.open(element)
		case xml.EndElement:
			report.close(element.Name.Local)
		}
	}
	if report.version != "" && report.version != "2" && report.version != "3" {
		return in.UnknownLayout("Catch2", report.version)
	}
	run := in.NewRun(catchSuite)
	report.store(run)
	if !report.ended {
		run.CutShort(0, "its XML is not closed")
	}
	return nil
}

func (x *catchXML) open(element xml.StartElement) {
	text := func(name string) string {
		for _, attribute := range element.Attr {
			if attribute.Name.Local == name {
				return attribute.Value
			}
		}
		return ""
	}
	switch name := element.Name.Local; {
	case name == "Catch2TestRun":
		x.version, x.ended = text("xml-format-version"), false
	case name == "TestCase" || name == "Section":
		x.titles = append(x.titles, text("name"))
	case name == "BenchmarkResults":
		x.start(text("name"), x.titles)
		x.inBenchmark = true
	case name == "mean" && x.inBenchmark:
		result := x.last()
		result.mean, result.low, result.high = number(text("value")), number(text("lowerBound")), number(text("upperBound"))
	case name == "failed" && x.inBenchmark:
		x.last().failure = cmp.Or(text("message"), "it threw an exception")
	case name == "OverallResult" && len(x.titles) > 0 && text("success") == "false":
		x.failedTests[x.titles[0]] = true
	}
}

func (x *catchXML) close(name string) {
	switch name {
	case "TestCase", "Section":
		x.titles = x.titles[:max(len(x.titles)-1, 0)]
	case "BenchmarkResults":
		x.inBenchmark = false
	case "Catch2TestRun", "Catch":
		x.ended = true
	}
}

// number reads a figure that may have commas between thousands. It is missing for other text.
func number(text string) float64 {
	x, _ := draft.ParseGrouped(text)
	return x
}

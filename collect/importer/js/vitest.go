package js

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"benchpub/collect/importer/draft"
)

// vitestReport takes both layouts: Files is what --outputJson wrote up to
// vitest 4, and TestResults what the JSON reporter writes from vitest 5.
type vitestReport struct {
	Files []struct {
		Path   string `json:"filepath"`
		Groups []struct {
			FullName   string            `json:"fullName"`
			Benchmarks []vitestBenchmark `json:"benchmarks"`
		} `json:"groups"`
	} `json:"files"`
	StartTime   draft.Number `json:"startTime"`
	TestResults []vitestFile `json:"testResults"`
}

type vitestBenchmark struct {
	Name  string    `json:"name"`
	Stats tinyStats `json:",embed"`
}

type vitestFile struct {
	Path    string       `json:"name"`
	Status  string       `json:"status"`
	Message string       `json:"message"`
	Tests   []vitestTest `json:"assertionResults"`
}

type vitestTest struct {
	Ancestors  []string `json:"ancestorTitles"`
	Title      string   `json:"title"`
	Status     string   `json:"status"`
	Failures   []string `json:"failureMessages"`
	Benchmarks []struct {
		Tasks []struct {
			Name    string    `json:"name"`
			Latency tinyStats `json:"latency"`
			// FromStore marks figures that bench.from read from an earlier run.
			FromStore bool `json:"fromStore"`
		} `json:"tasks"`
	} `json:"benchmarks"`
}

// ReadVitest reads the JSON of vitest bench.
func ReadVitest(in *draft.Input) error {
	var report vitestReport
	if err := in.JSON(&report); err != nil {
		return err
	}
	if report.isOfTests() {
		return in.Wrap(errors.New("it is a report of tests, with no benchmarks: " +
			"run vitest bench with --reporter=json --outputFile=out.json, or before vitest 5 with --outputJson out.json"))
	}
	var results []result
	for _, file := range report.Files {
		for _, group := range file.Groups {
			_, suites, _ := strings.Cut(group.FullName, " > ")
			for _, b := range group.Benchmarks {
				results = append(results, b.Stats.fill(inFile(file.Path, suites, b.Name)))
			}
		}
	}
	for _, file := range report.TestResults {
		results = append(results, file.results()...)
	}
	run := in.NewRun("vitest")
	run.Manifest.StartedAt = report.StartTime.Epoch(time.Millisecond)
	addResults(run, "ms", results)
	return nil
}

// isOfTests spots what Jest and vitest's own test runs write, which has the same layout.
func (r *vitestReport) isOfTests() bool {
	var passed bool
	for _, file := range r.TestResults {
		for _, test := range file.Tests {
			if len(test.Benchmarks) > 0 {
				return false
			}
			passed = passed || test.Status == "passed" || test.Benchmarks == nil
		}
	}
	return passed
}

func (f vitestFile) results() (results []result) {
	for _, test := range f.Tests {
		results = append(results, test.results(f.Path)...)
	}
	// The file did not load, a hook threw or its worker died.
	if f.Status == "failed" && !slices.ContainsFunc(f.Tests, func(t vitestTest) bool { return t.Status == "failed" }) {
		results = append(results, inFile(f.Path).failed(f.Message))
	}
	return results
}

func (t vitestTest) results(file string) (results []result) {
	test := inFile(file, joinTitles(t.Ancestors...), t.Title)
	for _, benchmark := range t.Benchmarks {
		for _, task := range benchmark.Tasks {
			r := test
			// A test that only wraps its namesake keeps the name that the benchmark had in vitest 4.
			if task.Name != t.Title {
				r.name = joinTitles(r.name, task.Name)
			}
			if !task.FromStore {
				results = append(results, task.Latency.fill(r))
			}
		}
	}
	if t.Status != "failed" {
		return results
	}
	if results == nil {
		results = []result{test}
	}
	for i, r := range results {
		results[i] = r.failed(strings.Join(t.Failures, "\n"))
	}
	return results
}

// tinyStats are tinybench's statistics in milliseconds, under the names of every version.
type tinyStats struct {
	Mean         draft.Number `json:"mean"`
	Median       draft.Number `json:"median"`
	P50          draft.Number `json:"p50"`
	Min          draft.Number `json:"min"`
	Stddev       draft.Number `json:"sd"`
	SampleCount  draft.Number `json:"sampleCount"`
	SamplesCount draft.Number `json:"samplesCount"`
}

// fill gives a result its figures. A task that threw has none.
func (s tinyStats) fill(r result) result {
	r.time = typical(cmp.Or(s.P50, s.Median), s.Mean, s.Min)
	if !r.time.Known {
		return r.failed("it gave no samples, as when it throws")
	}
	r.calls, r.stddev = cmp.Or(s.SamplesCount, s.SampleCount), s.Stddev
	return r
}

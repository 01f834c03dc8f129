// Package rust reads what cargo bench prints, from libtest, Criterion, divan, iai or gungraun, and Criterion's folder.
package rust

import (
	"bytes"
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"benchpub/collect/importer/draft"
	"benchpub/internal/units"
	"benchpub/schemas"
)

// Suite is the suite of all Rust benchmarks.
const Suite = "cargo"

// IsLine reports whether a line shows that its log is cargo's.
func IsLine(line []byte) bool {
	return bytes.HasPrefix(line, []byte("test ")) && bytes.Contains(line, []byte(" ... bench:")) ||
		bytes.HasPrefix(line, []byte("test result: ")) ||
		bytes.HasPrefix(line, []byte("bench: ")) && bytes.Contains(line, []byte("/iter (+/- ")) ||
		bytes.Contains(line, []byte("time:   [")) || isDivanHeader(line) || isCountLine(line) ||
		bytes.HasPrefix(line, []byte("Benchmarking ")) && bytes.Contains(line, []byte(": Warming up for "))
}

// binaries keeps apart the benchmarks that have one name in several bench targets.
type binaries struct {
	// owners has the first binary that ran each benchmark.
	owners map[string]string
	// files lists the executables of each name. Crates of a workspace may each have a bench target "main".
	files map[string][]string
}

// log follows cargo's output.
type log struct {
	run *draft.Run
	*binaries
	// binary is the bench target that is running.
	binary string
	// started has announced itself and given no result yet; measured is the latest that has.
	started, measured string
	// previous is the line before, where Criterion puts a name too long for its column.
	previous string
	panic    string
	// ignored are the names that libtest passed over in this binary.
	ignored                        []string
	inTests, sawResult, sawFailure bool
	lastLine                       int
	// tree holds divan's open groups, and leaf a benchmark in the last of them that awaits its figures.
	tree     []divanNode
	leaf     *divanNode
	counting counting
	// err refuses the whole log.
	err error
}

// ReadLog reads the output of cargo bench.
func ReadLog(in *draft.Input) error {
	run, shared := in.NewRun(Suite), &binaries{owners: map[string]string{}, files: map[string][]string{}}
	var jobs []*log
	err := in.EachLine(func(line draft.Line) {
		for len(jobs) <= line.Job {
			jobs = append(jobs, &log{run: run, binaries: shared})
		}
		jobs[line.Job].read(line)
	})
	for _, l := range jobs {
		l.end()
		err = cmp.Or(err, l.err)
	}
	return err
}

func (l *log) end() {
	l.endCounts()
	switch {
	case l.started != "" && l.panic != "":
		l.fail()
	case l.started != "":
		l.run.CutShort(l.lastLine, l.started+" started and gave no result")
	case l.inTests:
		l.run.CutShort(l.lastLine, `its last binary has no "test result" line`)
	case len(l.tree) > 0:
		l.run.CutShort(l.lastLine, "divan's tree has no last row")
	}
}

func (l *log) read(line draft.Line) {
	text := string(line.Text)
	first, rest, _ := strings.Cut(text, " ")
	switch {
	case l.readDivan(line, text):
	case strings.HasPrefix(text, "test result: "):
		l.endTests()
	case first == "test" && strings.Contains(rest, " ..."):
		name, outcome, _ := strings.Cut(rest, " ...")
		l.test(line, strings.TrimSpace(name), strings.TrimSpace(outcome))
	case first == "bench:" && l.started != "", text == "FAILED" && l.started != "":
		l.test(line, l.started, text) // something was printed after the name
	case first == "running" && (strings.HasSuffix(rest, " tests") || strings.HasSuffix(rest, " test")):
		l.inTests = true
	case first == "Running":
		l.endCounts()
		l.binary, l.sawFailure = l.name(rest), false
	case first == "Benchmarking" && strings.Contains(rest, ": Warming up for "):
		l.started, _, _ = strings.Cut(rest, ": Warming up for ")
		l.panic = ""
	case strings.Contains(text, "time:") && strings.Contains(text, " ["):
		l.estimate(line, text)
	case first == "thrpt:" && l.measured != "":
		if low, value, high, unit, ok := readEstimate(rest); ok {
			c := l.caseOf(l.measured)
			c.Add(draft.Higher(draft.Throughput, unit).AsContext(), &schemas.Detail{Low: &low, High: &high}, value)
		}
		l.measured = "" // a second line gives the same rate in another unit
	case first == "thread" && strings.Contains(rest, " panicked at "):
		l.panic = text
	case strings.HasPrefix(text, "error: bench failed"), strings.HasPrefix(text, "error: could not compile"):
		l.panic = cmp.Or(l.panic, text)
		l.fail()
	default:
		l.readCounts(line, text)
	}
	l.previous, l.lastLine = text, line.Number
}

// name takes "parse" from "benches/parse.rs (target/release/deps/parse-0123abcd)".
func (b *binaries) name(text string) string {
	file := path.Base(strings.ReplaceAll(strings.TrimSuffix(text, ")"), `\`, "/"))
	name, _, _ := strings.Cut(file, "-")
	if !slices.Contains(b.files[name], file) {
		b.files[name] = append(b.files[name], file)
	}
	if i := slices.Index(b.files[name], file); i > 0 {
		return name + " #" + strconv.Itoa(i+1)
	}
	return name
}

// caseOf keeps one name in two bench targets apart, by a parameter on the later.
func (l *log) caseOf(name string) draft.Case {
	c := l.run.Case(name, nil)
	if owner, seen := l.owners[name]; !seen {
		l.owners[name] = l.binary
	} else if owner != l.binary {
		c = c.With("bench", l.binary)
	}
	return c
}

func timeMetric() draft.Metric { return draft.Lower(draft.Time, units.Seconds) }

// test reads libtest's outcome, as in "bench: 1,234 ns/iter (+/- 56) = 78 MB/s".
func (l *log) test(line draft.Line, name, outcome string) {
	l.started = ""
	switch {
	case strings.Contains(outcome, "bench:"):
		_, figures, _ := strings.Cut(outcome, "bench:")
		if !l.addBench(name, strings.Fields(figures), line.Unended) {
			l.unreadable(line, name)
		}
	case strings.HasPrefix(outcome, "FAILED"):
		l.caseOf(name).Fail(timeMetric(), schemas.StatusFailed, "libtest reported it as FAILED")
		l.sawFailure = true
	case strings.HasPrefix(outcome, "ignored"):
		l.ignored = append(l.ignored, name)
	case outcome != "ok":
		l.started = name
	}
}

func (l *log) addBench(name string, fields []string, mayBeCut bool) bool {
	if len(fields) < 2 || mayBeCut && len(fields) != 4 && len(fields) != 7 {
		return false
	}
	value, ok := draft.ParseGrouped(fields[0])
	if !ok {
		return false
	}
	margin := schemas.Missing()
	if len(fields) >= 4 {
		margin, _ = draft.ParseGrouped(strings.TrimSuffix(fields[3], ")"))
	}
	c := l.caseOf(name)
	c.Add(Metric(fields[1]), draft.Around(value, margin), value)
	if len(fields) >= 7 && fields[4] == "=" {
		rate, _ := draft.ParseGrouped(fields[5])
		c.Optional(draft.Higher(draft.Throughput, fields[6]).AsContext(), rate)
	}
	l.sawResult = true
	return true
}

// Metric is what a unit in cargo's output stands for. Whatever is spent per iteration is a cost.
func Metric(unit string) draft.Metric {
	if unit == "ns/iter" {
		return draft.Lower(draft.Time, unit)
	}
	metric := draft.Unnamed(unit)
	if cost, perIteration := strings.CutSuffix(unit, "/iter"); perIteration && cost != "" && metric.Name == "value" {
		return draft.Lower(cost, unit)
	}
	return metric
}

func (l *log) unreadable(line draft.Line, name string) {
	if line.Unended {
		l.run.CutShort(line.Number, "its last line is incomplete")
		return
	}
	l.run.Faultf(line.Number, "cannot read %.100q as a result", line.Text)
	l.caseOf(name).Fail(timeMetric(), schemas.StatusInvalid, "its line could not be read")
}

// endTests records what a binary with benchmarks ignored. libtest says the same
// of every unit test, so these never gate, and a binary of tests alone is left out.
func (l *log) endTests() {
	for _, name := range l.ignored {
		if l.sawResult {
			l.caseOf(name).Fail(timeMetric().AsContext(), schemas.StatusSkipped, "ignored")
		}
	}
	l.ignored, l.started, l.panic, l.inTests, l.sawResult = nil, "", "", false, false
}

// estimate reads Criterion's "name time: [1.1 µs 1.2 µs 1.3 µs]".
func (l *log) estimate(line draft.Line, text string) {
	at := strings.LastIndex(text, "time:")
	name, figures := strings.TrimSpace(text[:at]), strings.TrimSpace(text[at+len("time:"):])
	if !strings.HasPrefix(figures, "[") || strings.Contains(figures, "%") {
		return // other text, or the change since Criterion's own baseline
	}
	name = cmp.Or(name, l.started, l.previous)
	if name == "" {
		return
	}
	l.started, l.measured = "", name
	low, value, high, unit, ok := readEstimate(figures)
	if !ok {
		l.unreadable(line, name)
		return
	}
	metric := draft.Unnamed(unit)
	metric.Better = schemas.Lower
	l.caseOf(name).Add(metric, &schemas.Detail{Low: &low, High: &high}, value)
}

// readEstimate reads three figures in brackets, all in the unit of the middle one.
func readEstimate(text string) (low, value, high float64, unit string, ok bool) {
	inside, _, closed := strings.Cut(strings.TrimPrefix(strings.TrimSpace(text), "["), "]")
	fields := strings.Fields(inside)
	if !closed || len(fields) != 6 {
		return 0, 0, 0, "", false
	}
	var figures [3]float64
	for i := range figures {
		var factor float64
		if figures[i], ok = draft.ParseGrouped(fields[2*i]); !ok {
			return 0, 0, 0, "", false
		}
		unit, factor = normalize(fields[2*i+1])
		figures[i] = draft.Scale(figures[i], factor)
	}
	return figures[0], figures[1], figures[2], unit, true
}

// normalize adds Criterion's own units to the usual ones.
func normalize(unit string) (string, float64) {
	if prefix, isRate := strings.CutSuffix(unit, "elem/s"); isRate {
		return "elem/s", cmp.Or(map[string]float64{"K": 1e3, "M": 1e6, "G": 1e9}[prefix], 1)
	}
	// A micro sign that went through a legacy code page, as under PowerShell.
	if len(unit) > 1 && unit[0] >= 0x80 && strings.HasSuffix(unit, "s") && !strings.Contains(unit, "/") {
		unit = "us"
	}
	return units.Normalize(unit)
}

// fail records that a binary died, against the benchmark that was running if there is one.
func (l *log) fail() {
	if l.started != "" || !l.sawFailure {
		l.caseOf(cmp.Or(l.started, "(cargo bench)")).Fail(timeMetric(), schemas.StatusFailed, l.panic)
	}
	l.started, l.panic, l.inTests, l.sawFailure = "", "", false, true
	l.tree, l.leaf = nil, nil
}

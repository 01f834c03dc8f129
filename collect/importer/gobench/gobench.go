// Package gobench reads the output of go test -bench, as text or as -json events.
package gobench

import (
	"bytes"
	"cmp"
	"io"
	"math"
	"slices"
	"strings"

	"benchpub/collect/importer/draft"
	"benchpub/internal/store"
	"benchpub/schemas"
)

// Suite is the suite of Go benchmarks, imported or collected, so that the two compare.
const Suite = "gotest"

// Parse reads the UTF-8 output of one test binary that ran with GOMAXPROCS at
// procs. The records name no target, and lines that could not be read are in
// the run's Warnings.
func Parse(text io.Reader, name string, procs int) (*store.Run, error) {
	in := &draft.Input{Name: name, Text: text}
	err := readText(in, procs)
	run := in.Runs[0]
	run.Warnings = run.Faults
	return &run.Run, err
}

// ReadText reads Go's benchmark text.
func ReadText(in *draft.Input) error { return readText(in, 0) }

func readText(in *draft.Input, knownProcs int) error {
	results := newResults(in.NewRun(Suite))
	results.knownProcs = knownProcs
	var jobs []*log
	err := in.EachLine(func(line draft.Line) {
		for len(jobs) <= line.Job {
			jobs = append(jobs, newLog(results, ""))
		}
		jobs[line.Job].read(line)
	})
	for _, log := range jobs {
		log.end()
	}
	results.finish()
	return err
}

// IsLine reports whether a line shows that its log is Go's.
func IsLine(line []byte) bool {
	if hasPrefix(line, "--- FAIL: Benchmark") || hasPrefix(line, "--- SKIP: Benchmark") || hasPrefix(line, "goarch: ") {
		return true
	}
	name, rest := cutField(fromName(line))
	return isName(name) && (startsWithResult(rest) || figures(rest) != nil)
}

// IsBuildFailure reports whether a line is go test's for a package that it could not build or set up.
func IsBuildFailure(line []byte) bool {
	word, rest := cutField(line)
	return string(word) == "FAIL" && bytes.HasSuffix(rest, []byte(" failed]"))
}

// log follows the output of one go test, or of one package of go test -json.
type log struct {
	*results
	pkg string
	// running is the benchmark that has printed its name and not yet its result.
	running string
	// crash is a line that says the binary died, unless results follow it.
	crash string
	// lastMessage is the latest line from b.Fatal or b.Skip, which -v prints before the outcome.
	lastMessage string
	// unexplained is the outcome that the next such line gives the reason for.
	unexplained *outcome
	// open is set by a result and cleared by the PASS, FAIL or ok after it.
	open, sawHeader, sawTrailer, sawFailure bool
	lastLine                                int
	// summaryLine is that of a heading in benchstat's output, which starts as a log does.
	summaryLine int
}

func newLog(results *results, pkg string) *log { return &log{results: results, pkg: pkg} }

func (l *log) read(line draft.Line) {
	l.lastLine = line.Number
	line.Text = fromName(line.Text)
	first, rest := cutField(line.Text)
	switch {
	case isName(first):
		l.benchmark(line, first, rest)
	case l.running != "" && figures(line.Text) != nil:
		// The benchmark printed something between its name and its result.
		line.Text = append([]byte(l.running+" "), figures(line.Text)...)
		l.result(line)
	case startsWithResult(line.Text) && figures(line.Text) != nil:
		l.run.Faultf(line.Number, "cannot tell which benchmark %.100q is the result of", line.Text)
	case string(first) == "---":
		l.outcome(string(rest))
	case string(first) == "Unit":
		l.parser.unit(line.Text)
	case string(line.Text) == "PASS", string(first) == "FAIL", string(first) == "ok" && bytes.HasSuffix(rest, []byte("s")):
		l.trailer(string(first), string(rest))
	case isCrash(line.Text):
		l.crash = string(line.Text)
	case bytes.Contains(first, []byte(".go:")):
		l.message(string(line.Text))
	case bytes.HasSuffix(first, []byte(":")):
		l.configure(first[:len(first)-1], rest)
	case hasPrefix(line.Text, "│"), hasPrefix(line.Text, ",sec/op,"):
		l.summaryLine = line.Number
	}
}

func (l *log) benchmark(line draft.Line, name, rest []byte) {
	l.unexplained = nil
	switch {
	case hasPrefix(rest, "--- "): // it failed after its name was printed
		l.lastMessage = ""
		l.outcome(string(rest[len("--- "):]))
	case looksLikeResult(rest) || line.Unended && len(rest) > 0 && isNumber(rest):
		l.result(line)
	case len(name) > len("Benchmark"):
		l.running, l.lastMessage = string(name), ""
		if line.Unended {
			l.run.CutShort(line.Number, "it ends within a benchmark's line")
		}
		if isCrash(rest) {
			l.crash = string(rest)
		}
	}
}

func (l *log) result(line draft.Line) {
	l.running, l.open = "", true
	result, problem := l.parser.result(line.Text)
	if name, rest := cutField(line.Text); problem != "" && isTabbed(figures(rest)) {
		// The benchmark printed something with no newline between its name and its result.
		result, problem = l.parser.result(slices.Concat(name, []byte(" "), figures(rest)))
	}
	switch {
	case line.Unended && (problem != "" || l.isPartial(result)):
		l.run.CutShort(line.Number, "its last line is incomplete")
	case problem != "":
		name, _ := cutField(line.Text)
		l.run.Faultf(line.Number, "cannot read %.100q as a result: %s", line.Text, problem)
		l.note(l.pkg, string(name), schemas.StatusInvalid, "its line could not be read: "+problem)
	case result.Iters == 0 && math.IsNaN(result.Values[0].Value):
		// go test prints this line for a benchmark that is about to panic.
		l.running = "Benchmark" + string(result.Name)
		l.note(l.pkg, l.running, schemas.StatusInvalid, "it ran no iteration")
	default:
		l.crash = ""
		l.add(l.pkg, result)
	}
}

// outcome reads what follows "--- ", such as "FAIL: BenchmarkX-8".
func (l *log) outcome(text string) {
	word, rest, _ := strings.Cut(text, ": ")
	name, _, _ := strings.Cut(rest, " ")
	status := map[string]schemas.Status{"FAIL": schemas.StatusFailed, "SKIP": schemas.StatusSkipped}[word]
	l.unexplained = nil
	if status == "" || !isName([]byte(name)) {
		return
	}
	l.unexplained = l.note(l.pkg, name, status, l.lastMessage)
	l.running, l.lastMessage, l.open = "", "", true
	l.sawFailure = l.sawFailure || status == schemas.StatusFailed
}

func (l *log) message(text string) {
	if l.unexplained != nil && l.unexplained.reason == "" {
		l.unexplained.reason = text
	} else if l.running != "" {
		l.lastMessage = text
	}
}

// trailer reads the lines that end a package. One that failed with no benchmark
// to blame stopped early, or was never built.
func (l *log) trailer(word, rest string) {
	pkg, detail := cutField([]byte(rest))
	if word == "FAIL" && (len(pkg) > 0 || l.crash != "") {
		l.failPackage(string(pkg), string(detail))
	}
	if word != "FAIL" || len(pkg) > 0 {
		l.sawFailure = false
	}
	l.running, l.crash, l.unexplained, l.open, l.sawTrailer = "", "", nil, false, true
}

func (l *log) failPackage(pkg, detail string) {
	status, reason := schemas.StatusFailed, l.crash
	if strings.Contains(reason, "timed out") || strings.Contains(reason, "ran too long") {
		status = schemas.StatusTimeout
	}
	if reason == "" && strings.HasPrefix(detail, "[") {
		reason = strings.Trim(detail, "[]")
	}
	reason = cmp.Or(reason, "the package failed")
	switch {
	case l.running != "":
		l.note(l.pkg, l.running, status, reason)
	case !l.sawFailure || l.crash != "":
		l.note(cmp.Or(pkg, l.pkg), wholePackage, status, reason)
	}
	l.sawFailure = true
}

func (l *log) configure(key, value []byte) {
	switch string(key) {
	case "pkg":
		if l.pkg != string(value) {
			l.pkg = string(value)
		}
	case "goos":
		l.sawHeader = true
	}
	l.config.set(key, value)
}

// end looks for signs that the log stopped early. A missing PASS is none by
// itself, since people paste and filter result lines.
func (l *log) end() {
	switch {
	case l.summaryLine > 0 && len(l.all) == 0:
		l.run.Faultf(l.summaryLine, "it is benchstat's summary, which has no single results: name the files that benchstat read")
	case l.crash != "" && (l.running != "" || l.pkg != ""):
		l.failPackage("", "")
	case l.running != "" && (l.sawHeader || l.open):
		l.run.CutShort(l.lastLine, l.running+" started and gave no result")
	case l.open && l.sawTrailer && l.sawHeader:
		l.run.CutShort(l.lastLine, "its last package has no PASS or FAIL, unlike those before")
	case l.open && l.sawHeader && l.lastIsShort():
		l.run.CutShort(l.lastLine, "it has no PASS, and its last benchmark ran fewer times than the others")
	case l.open && l.sawHeader:
		l.run.Manifest.Unended = true
	}
}

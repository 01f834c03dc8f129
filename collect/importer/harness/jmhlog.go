package harness

import (
	"slices"
	"strconv"
	"strings"

	"benchpub/collect/importer/draft"
	"benchpub/internal/abridged"
	"benchpub/schemas"
)

// jmhLog follows what JMH prints while it runs.
type jmhLog struct {
	run    *draft.Run
	trials map[jmhKey][]*jmhTrial
	// current is the trial that is running, and reported the one whose rows the table is showing.
	current, reported *jmhTrial
	// unreported is the line at which a trial started that no table has followed.
	unreported int
	warmingUp  bool
	// failed is set from a failure until the line that names its exception.
	failed bool
}

// jmhTrial is one benchmark in one mode with one set of parameters.
type jmhTrial struct {
	benchmark, mode string
	threads         int64
	params          map[string]any
	forks           [][]draft.Number
	listed          bool
}

// jmhKey is what a row of the table shows of a trial.
type jmhKey struct{ method, mode, params string }

func newJMHKey(benchmark, mode string, params map[string]any) jmhKey {
	return jmhKey{benchmark[strings.LastIndexByte(benchmark, '.')+1:], mode, draft.Params(params).Key()}
}

var jmhModes = map[string]string{"Throughput": "thrpt", "Average": "avgt", "Sampling": "sample", "Single": "ss"}

func (l *jmhLog) readLog(line draft.Line) {
	text := string(line.Text)
	key, value, _ := strings.Cut(text, ": ")
	first, _, _ := strings.Cut(strings.TrimSpace(value), " ")
	if key == "# Threads" {
		l.current, l.unreported, l.failed = &jmhTrial{}, line.Number, false
		l.current.threads, _ = strconv.ParseInt(first, 10, 32)
	}
	switch t := l.current; {
	case key == "# JMH version":
		l.run.Fact("jmh_version", value)
	case t == nil:
	case key == "# Benchmark mode":
		t.mode = jmhModes[strings.TrimSuffix(first, ",")]
	case key == "# Benchmark":
		t.benchmark = value
	case key == "# Parameters":
		t.params = map[string]any{}
		for _, p := range DotNetParams(strings.TrimSuffix(strings.TrimPrefix(value, "("), ")"), ", ", " = ") {
			t.params[p.Name] = p.Text()
		}
	case key == "# Fork" || key == "# Warmup Fork":
		l.startFork(key != "# Fork")
	case strings.HasSuffix(text, "<failure>"), strings.HasPrefix(text, "<forked VM failed"):
		l.failed = true
		if text[0] == '<' && text != "<failure>" {
			l.fail(strings.Trim(text, "<>"))
		}
	case l.failed:
		l.fail(text)
	case strings.HasPrefix(key, "Iteration ") && len(t.forks) > 0 && !l.warmingUp:
		last := &t.forks[len(t.forks)-1]
		*last = append(*last, jmhNumber(first))
	}
}

func (l *jmhLog) startFork(warmingUp bool) {
	t := l.current
	l.warmingUp = warmingUp
	if !warmingUp {
		t.forks = append(t.forks, nil)
	}
	if !t.listed {
		key := newJMHKey(t.benchmark, t.mode, t.params)
		t.listed, l.trials[key] = true, append(l.trials[key], t)
	}
}

func (l *jmhLog) fail(reason string) {
	t := l.current
	unit := map[bool]string{true: "ops/s", false: "s"}[t.mode == "thrpt"]
	l.run.Case(t.benchmark, JMHParams(t.params, t.threads)).Fail(jmhPrimary(t.mode, unit), schemas.StatusFailed, reason)
	l.failed = false
}

// find returns the trial of a row of the table, which shortens names. A primary row takes the next trial that fits.
func (l *jmhLog) find(benchmark, mode string, params map[string]any, primary bool) *jmhTrial {
	if !primary || len(l.trials) == 0 && l.reported == nil {
		return l.reported
	}
	key := newJMHKey(benchmark, mode, params)
	l.reported = nil
	if i := slices.IndexFunc(l.trials[key], func(t *jmhTrial) bool { return abridged.Name(benchmark, t.benchmark) }); i >= 0 {
		l.reported = l.trials[key][i]
		l.trials[key] = slices.Delete(l.trials[key], i, i+1)
	}
	return l.reported
}

func (l *jmhLog) end() {
	if l.failed {
		l.fail("it threw an exception")
	}
	if l.unreported > 0 {
		l.run.CutShort(l.unreported, "no table of results follows the benchmark that starts here")
	}
}

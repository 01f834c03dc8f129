package compare

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"

	"benchpub/internal/casename"
	"benchpub/internal/units"
	"benchpub/schemas"
)

// Names calls an analysis's benchmarks what a reader would: without the parameters that all of them share.
type Names struct {
	shared         []string
	severalTargets bool
	// root is the start that all import paths share.
	root string
	// tests counts the benchmarks that each brief name stands for.
	tests map[string]int
}

// NamesOf looks at all of an analysis's cells once.
func NamesOf(a *schemas.Analysis) Names {
	names := Names{severalTargets: len(a.Candidate.Targets) > 1 || len(a.Baseline.Targets) > 1}
	if len(a.Cells) == 0 {
		return names
	}
	names.tests = map[string]int{}
	for _, cells := range a.ByCase() {
		if test, found := casename.Brief(cells[0].Case); found {
			names.tests[test]++
		}
	}
	names.root = packageRoot(a.Cells)
	for _, p := range a.Cells[0].Params {
		isShared, one := true, schemas.Params{p}
		for i := 0; isShared && i < len(a.Cells); i++ {
			isShared = a.Cells[i].Params.Contains(one)
		}
		if isShared {
			names.shared = append(names.shared, p.Name)
		}
	}
	return names
}

// Of names a cell's benchmark.
func (n Names) Of(cell *schemas.Cell) string { return n.around(n.brief(cell.Case), cell) }

// brief leaves out a name's file and class, where the rest names one benchmark.
func (n Names) brief(name string) string {
	test, found := casename.Brief(name)
	if found && n.tests[test] == 1 {
		return test
	}
	return name
}

// inSentence also leaves out Go's prefix.
func (n Names) inSentence(cell *schemas.Cell) string {
	name := n.brief(cell.Case)
	rest, found := strings.CutPrefix(name, "Benchmark")
	if found && cell.Suite == "gotest" && rest != "" && unicode.IsUpper(rune(rest[0])) {
		name = rest
	}
	return fmt.Sprintf("%.200s", n.around(name, cell))
}

func (n Names) around(name string, cell *schemas.Cell) string {
	if len(cell.Params) > len(n.shared) {
		name += " " + belowRoot(cell.Params, n.root).Without(n.shared...).String()
	}
	if n.severalTargets {
		name = cmp.Or(cell.CandidateTarget, cell.BaselineTarget) + ": " + name
	}
	return name
}

var metricWords = map[string]string{
	"wall_time": "time", "cpu_time": "CPU time", "peak_memory": "peak memory", "bytes_per_op": "bytes allocated", "allocs_per_op": "allocations",
}

// MetricName spells one of benchpub's own metrics in words, and any other as it is.
func MetricName(metric string) string { return cmp.Or(metricWords[metric], metric) }

// subject names a cell, with its metric unless that is simply its time.
func (n Names) subject(cell *schemas.Cell) string {
	name := n.inSentence(cell)
	if metric := MetricName(cell.Metric); metric != "time" {
		return fmt.Sprintf("%s (%.80s)", name, metric)
	}
	return name
}

// Sentence says what became of a cell, without the full stop: "Parse is 28% slower (412 ns → 529 ns)".
func (n Names) Sentence(cell *schemas.Cell) string {
	return n.sentence(cell, "is")
}

func (n Names) sentence(cell *schemas.Cell, verb string) string {
	subject, name := n.subject(cell), n.inSentence(cell)
	reason := fmt.Sprintf("%.300s", cell.Reason)
	switch {
	case cell.Verdict == schemas.CellDiverged:
		return name + ": " + cmp.Or(reason, "the answers differ")
	case cell.Verdict == schemas.CellRemoved:
		return subject + " is gone"
	case cell.ReasonCode == schemas.ReasonMissedTarget:
		return subject + " " + reason
	case cell.ReasonCode == schemas.ReasonSlowRounds && units.IsSpeed(cell.Unit):
		return subject + " is far slower some of the time"
	case cell.ReasonCode == schemas.ReasonSlowRounds:
		return subject + " is far worse some of the time"
	case cell.Verdict == schemas.CellFailed || cell.ReasonCode == schemas.ReasonFailedCalls:
		return name + ": " + cmp.Or(reason, "it failed")
	case !cell.Measured() || cell.Baseline == nil || cell.Candidate == nil:
		return subject + " could not be judged" + prefixed(": ", reason)
	}
	values := units.Format(*cell.Baseline, cell.Unit) + " → " + units.Format(*cell.Candidate, cell.Unit)
	if cell.DeltaPct == nil {
		return fmt.Sprintf("%s went from %s", subject, strings.Replace(values, "→", "to", 1))
	}
	return fmt.Sprintf("%s %s %s (%s)", subject, verb, amount(cell), values)
}

// amount spells a change: "28% slower", "12% lower", "5.1 times as slow".
func amount(cell *schemas.Cell) string {
	up, down := "higher", "lower"
	if cell.Unit == units.Seconds && cell.Better == schemas.Lower {
		up, down = "slower", "faster"
	}
	change := *cell.DeltaPct
	switch {
	case change >= units.RatioFromPct:
		return fmt.Sprintf("%s times as %s", roughly(1+change/100), strings.TrimSuffix(up, "er"))
	case change < 0:
		return roughly(-change) + "% " + down
	}
	return roughly(change) + "% " + up
}

// roughly spells a number with two digits or, from 100, as a whole one.
func roughly(x float64) string {
	switch {
	case x >= 1e6:
		return fmt.Sprintf("%.2g", x)
	case x >= 9.95 || x == math.Round(x):
		return fmt.Sprintf("%.0f", x)
	}
	return fmt.Sprintf("%.2g", x)
}

func prefixed(prefix, text string) string {
	if text == "" {
		return ""
	}
	return prefix + text
}

// sameBenchmark reports whether two cells differ only in their metric.
func sameBenchmark(a, b *schemas.Cell) bool {
	return a.Case == b.Case && a.Suite == b.Suite && a.CandidateTarget == b.CandidateTarget && slices.Equal(a.Params, b.Params)
}

package rust

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"benchpub/collect/importer/draft"
	"benchpub/internal/units"
)

// counter is a figure that iai or gungraun (once iai-callgrind) takes from Valgrind, and that repeats exactly.
type counter struct {
	// label is how it is printed, and key how gungraun's JSON names it.
	label, key, name, unit string
	// gates is unset for the simulated cache, whose counts move with the addresses that the linker chose.
	gates bool
}

var counters = [...]counter{
	{"Instructions", "Ir", "instructions", units.Count, true},
	{"Estimated Cycles", "EstimatedCycles", "estimated_cycles", units.Count, false},
	{"RAM Hits", "RamHits", "ram_accesses", units.Count, false},
	{"RAM Accesses", "", "ram_accesses", units.Count, false},
	{"Total bytes", "TotalBytes", "bytes_per_op", units.Bytes, true},
	{"Total blocks", "TotalBlocks", "allocs_per_op", units.Count, true},
	{"At t-gmax bytes", "AtTGmaxBytes", "peak_memory", units.Bytes, true},
	{"Errors", "Errors", "errors", units.Count, true},
}

// metric carries the name of any tool that could give the same counter as another.
func (c counter) metric(tool string) draft.Metric {
	metric := draft.Lower(c.name, c.unit).AsExact()
	metric.Context = !c.gates
	tool = strings.ToLower(tool)
	if tool != "" && tool != "callgrind" && tool != "dhat" {
		metric.Name = tool + "_" + c.name
	}
	return metric
}

func isCountLine(line []byte) bool {
	rest, found := bytes.CutPrefix(line, []byte("Instructions:  "))
	rest = bytes.TrimLeft(rest, " ")
	return found && len(rest) > 0 && '0' <= rest[0] && rest[0] <= '9' ||
		bytes.HasPrefix(line, []byte(gungraunOpening)) || bytes.HasPrefix(line, []byte(gungraunPretty))
}

// counting is the benchmark whose counts are being printed.
type counting struct {
	name, tool string
	metrics    []draft.Metric
	values     []float64
}

// readCounts reads a line if it belongs to iai's or gungraun's output:
//
//	file::group::function id:(arguments)
//	  Instructions:    4167|2572    (+62.0140%)
func (l *log) readCounts(line draft.Line, text string) {
	if strings.HasPrefix(text, gungraunOpening) {
		l.readGungraun(line)
		return
	}
	if strings.HasPrefix(text, gungraunPretty) {
		l.err = fmt.Errorf("%s:%d: gungraun's JSON is spread over several lines: run it with --output-format=json", l.run.File, line.Number)
		return
	}
	if tool, found := strings.CutPrefix(text, "======= "); found {
		l.counting.tool, _, _ = strings.Cut(tool, " ")
		return
	}
	if name := gungraunName(text); name != "" {
		l.endCounts()
		l.counting.name = name
		return
	}
	label, figures, _ := strings.Cut(text, ":  ")
	at := slices.IndexFunc(counters[:], func(c counter) bool { return c.label == label })
	if at < 0 {
		return
	}
	figures = strings.TrimSpace(figures)
	digits, _, _ := strings.Cut(figures, " ")
	digits, _, hasBaseline := strings.Cut(digits, "|")
	if label == "Instructions" && !hasBaseline { // iai, which has only the name above
		l.endCounts()
		l.counting.name = l.previous
	}
	value, ok := draft.ParseGrouped(digits)
	switch {
	case line.Unended && digits == figures && label == "Estimated Cycles":
		// This ends a benchmark in iai's log, which may only have lost its last newline.
	case line.Unended && digits == figures:
		l.run.CutShort(line.Number, "its last line is incomplete")
	case ok && l.counting.name != "":
		l.counting.set(counters[at].metric(l.counting.tool), value)
	}
}

// set keeps a counter's last value: where gungraun lists a benchmark's threads, their total follows.
func (c *counting) set(metric draft.Metric, value float64) {
	if at := slices.Index(c.metrics, metric); at >= 0 {
		c.values[at] = value
		return
	}
	c.metrics, c.values = append(c.metrics, metric), append(c.values, value)
}

func (l *log) endCounts() {
	c := l.counting
	for i, metric := range c.metrics {
		l.caseOf(c.name).Add(metric, nil, c.values[i])
	}
	l.counting = counting{metrics: c.metrics[:0], values: c.values[:0]}
}

// gungraunName takes a benchmark's path and id from its heading, or is empty. The arguments
// are left out, since they are source text that a mere reformatting changes.
func gungraunName(text string) string {
	path, rest, _ := strings.Cut(text, " ")
	if strings.Count(path, "::") < 2 || strings.ContainsAny(path, `()<>{}[],;."'&`) {
		return ""
	}
	id, _, _ := strings.Cut(rest, ":")
	return strings.TrimSpace(path + " " + id)
}
